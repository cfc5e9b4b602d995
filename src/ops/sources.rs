//! Installing, updating and removing the skills of sources.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    call::Call,
    operation::{Effect, NoParams, Op},
};
use crate::{
    cancel::Cancel,
    catalog::Choices,
    config::Home,
    disk,
    error::{Code, Error, Result},
    sources::{
        self, Context, Installed, Scope, Side,
        install::{self, Offered},
        inventory::{self, Listed},
        links::{self, Host},
        project, remove,
        report::{Item, Move, Report, Status, Visit},
        trust, update,
    },
};

pub static INSTALL: Op<InstallParams, Report> = Op::new(
    "source.install",
    "Installs a source's skills; with no source, those that the project's lock file pins.",
    Effect::Writes,
    install,
)
.user_only();
pub static BROWSE: Op<BrowseParams, Offering> =
    Op::new("source.browse", "Lists the skills that a source has, and installs none.", Effect::Reads, browse)
        .user_only();
pub static LIST: Op<NoParams, Sources> =
    Op::new("source.list", "Lists the user's and the project's sources, with their skills.", Effect::Reads, list)
        .user_only();
pub static RECONCILE: Op<UpdateParams, Report> = Op::new(
    "source.reconcile",
    "Previews what an update would do; with `apply`, does it.",
    Effect::Writes,
    |call, params| reconcile(call, params, "source.reconcile"),
)
.user_only();
pub static UPDATE: Op<UpdateParams, Report> =
    Op::new("source.update", "Updates installed skills, merging the user's edits.", Effect::Writes, |call, params| {
        reconcile(call, UpdateParams { apply: true, ..params }, "source.update")
    })
    .user_only();
pub static RESOLVE: Op<ResolveParams, Report> =
    Op::new("source.resolve", "Settles the conflict that an update found.", Effect::Writes, resolve).user_only();
pub static UNINSTALL: Op<InstalledParams, Report> =
    Op::new("source.uninstall", "Removes an installed skill, and keeps any edits aside.", Effect::Writes, uninstall)
        .user_only();
pub static REMOVE: Op<RemoveParams, Report> =
    Op::new("source.remove", "Uninstalls all of a source's skills.", Effect::Writes, remove_source).user_only();
pub static LINK: Op<LinkParams, Report> =
    Op::new("source.link", "Links an installed skill into other hosts' folders.", Effect::Writes, link).user_only();

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InstallParams {
    /// `owner/repo`, a GitHub URL, any git URL or a folder.
    pub source: Option<String>,
    /// Names, paths or ids. All of the source's skills if empty.
    #[serde(alias = "skill")]
    pub skills: Vec<String>,
    /// Says outright what an empty `skills` means.
    pub all: bool,
    /// A branch, a tag or a commit.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// Trusts the scripts as they are now.
    pub allow_scripts: bool,
    /// The hosts to link the skills into.
    pub to: Vec<Host>,
    /// Into the project's `.agents/skills`, pinned in its lock file.
    pub project: bool,
    /// Only compares the project's skills with its lock file.
    pub check: bool,
    /// Replaces the user's edits too, and keeps them aside.
    pub force: bool,
    /// Always refused: only `hot.add` makes a skill HOT.
    #[schemars(skip)]
    pub hot: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BrowseParams {
    /// `owner/repo`, a GitHub URL, any git URL or a folder.
    pub source: String,
    /// A branch, a tag or a commit.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// Says which are installed in the project, not the home.
    #[serde(default)]
    pub project: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UpdateParams {
    /// One source, or one skill's name or id. All if not given.
    pub source: Option<String>,
    /// `source.update` always applies.
    pub apply: bool,
    /// Also installs the skills that are new.
    pub new: bool,
    /// Also removes the skills that are missing.
    pub prune: bool,
    /// Gives the text of each change.
    pub diff: bool,
    /// In a conflict, the user's lines win.
    pub ours: bool,
    /// In a conflict, the source's lines win, and the user's version is kept aside.
    pub theirs: bool,
    /// The project's skills, not the user's own.
    pub project: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResolveParams {
    /// An installed skill's name or id.
    pub name: String,
    pub take: Side,
    /// Only among the project's skills.
    #[serde(default)]
    pub project: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InstalledParams {
    /// An installed skill's name or id.
    pub name: String,
    /// Only among the project's skills.
    #[serde(default)]
    pub project: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RemoveParams {
    /// As it was installed, or as `source.list` names it.
    pub source: String,
    /// The project's source, not the user's own.
    #[serde(default)]
    pub project: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkParams {
    /// An installed skill's name or id.
    pub name: String,
    /// May be empty with `remove`, for all hosts.
    #[serde(default)]
    pub to: Vec<Host>,
    /// Takes the links away.
    #[serde(default)]
    pub remove: bool,
    /// Only among the project's skills.
    #[serde(default)]
    pub project: bool,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "SourceOffering")]
pub struct Offering {
    #[serde(flatten)]
    pub visit: Visit,
    pub items: Vec<Offered>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "SourceListing")]
pub struct Sources {
    pub items: Vec<Listed>,
}

pub(super) fn within<T>(call: &Call, operation: &'static str, work: impl FnOnce(&Context) -> Result<T>) -> Result<T> {
    let settings = call.settings()?;
    let progress = |stage: &str, counts| call.progress(operation, stage, counts);
    let (home, config) = (&*call.library.home, &settings.config);
    sources::finish_interrupted(home)?;
    let before_moves = |moves: &[&Move]| copy_switches(home, &call.cancel, moves);
    work(&Context {
        home,
        config,
        cwd: &call.cwd,
        cancel: &call.cancel,
        progress: &progress,
        before_moves: &before_moves,
    })
}

/// Comes before the ids change, so that a kill in between cannot bring a disabled skill back.
fn copy_switches(home: &Home, cancel: &Cancel, moves: &[&Move]) -> Result<()> {
    Choices::update(home, cancel, |choices| moves.iter().for_each(|Move { from, to }| choices.copy(from, to)))
}

/// Beside a project's zones: where skills are installed, and the hosts' folders that they are linked into.
const WRITTEN_ZONES: [&str; 4] = ["installed", "agents", "claude", "codex"];

/// `within`, and then a catalog that this process holds sees the change at once.
fn changing(call: &Call, operation: &'static str, work: impl FnOnce(&Context) -> Result<Report>) -> Result<Report> {
    let mut report = within(call, operation, work)?;
    // The change is made, and only the report says where the user's files were kept.
    if let Err(error) = forget_switches(call, &report) {
        report.notes.push(format!("The HOT and disabled switches of what is gone were not cleared: {error}"));
    }
    if call.library.catalog.has_scanned(&call.project()) {
        call.rescan_zones(|zone| zone.is_workspace() || WRITTEN_ZONES.contains(&zone.name.as_str()))?;
    }
    Ok(report)
}

fn scope(call: &Call, project: bool) -> Scope {
    if project { Scope::project(&call.library.home, &call.project()) } else { Scope::home(&call.library.home) }
}

pub(super) fn scopes(call: &Call) -> [Scope; 2] {
    [scope(call, false), scope(call, true)]
}

/// By its name or canonical id, or by any id that the catalog has for it.
pub(super) fn find(call: &Call, name: &str, project: bool) -> Result<Installed> {
    Installed::find(&scopes(call)[usize::from(project)..], name.trim()).or_else(|error| {
        let Some((_, entry)) = (error.code == Code::NotFound).then(|| call.find(name).ok()).flatten() else {
            return Err(error);
        };
        let owner = trust::owner(&call.library.home, &call.project(), &entry.path())?;
        owner.filter(|skill| !project || skill.scope.project.is_some()).ok_or_else(|| {
            error.hint(format!("the one in the `{}` zone is at {}", entry.zone.name, entry.path().display()))
        })
    })
}

fn install(call: &Call, params: InstallParams) -> Result<Report> {
    if params.hot {
        return Err(Error::invalid("installing never makes a skill HOT")
            .hint("install it, review `repertoire list`, then run `repertoire hot add NAME`"));
    }
    if params.all && !params.skills.is_empty() {
        return Err(Error::invalid("`all` and `skills` contradict each other").hint("give one of them"));
    }
    let scope = scope(call, params.project || params.source.is_none());
    changing(call, "source.install", |context| {
        let (reference, force) = (params.reference.as_deref(), params.force);
        let mut report = match &params.source {
            Some(_) if params.check => return Err(Error::invalid("`check` takes no source")),
            Some(source) => install::install(
                context,
                &scope,
                &install::Request { source, reference, skills: &params.skills, force },
            )?,
            None if reference.is_some() || !params.skills.is_empty() => {
                return Err(Error::invalid("`skills` and `ref` need a source"));
            }
            None if params.check => return project::check(context, &scope),
            None => project::restore(context, &scope, force)?,
        };
        equip(context, &scope, &params, &mut report)?;
        let config = context.config;
        if scope.project.is_none()
            && (config.zone_paths.contains_key("installed")
                || config.disabled_zones.iter().any(|zone| zone == "installed"))
        {
            report
                .notes
                .push("Your settings disable or move the `installed` zone, so these are not listed.".to_owned());
        }
        Ok(report)
    })
}

/// Trusts and links what has just been installed.
fn equip(context: &Context, scope: &Scope, params: &InstallParams, report: &mut Report) -> Result<()> {
    let mut items: Vec<_> =
        report.items.iter_mut().filter(|item| !matches!(item.status, Status::Failed | Status::Removed)).collect();
    let ids: Vec<String> = items.iter().map(|item| item.id.clone()).collect();
    if params.allow_scripts {
        let mut skills = Installed::all(scope, &scope.pins()?);
        // Both are in the order of their ids.
        skills.retain(|skill| ids.binary_search(&skill.id).is_ok());
        trust::set(context, scope, &skills, true)?;
        items.iter_mut().for_each(|item| (item.trusted, item.trust_lapsed) = (true, false));
    }
    if !params.to.is_empty() {
        let linked = links::change(context, scope, &ids, &params.to, false)?;
        report.ok &= linked.ok;
        for (item, linked) in items.into_iter().zip(linked.items).filter(|(item, linked)| item.id == linked.id) {
            (item.links, item.error) = (linked.links, linked.error);
        }
    }
    Ok(())
}

fn browse(call: &Call, params: BrowseParams) -> Result<Offering> {
    let request =
        install::Request { source: &params.source, reference: params.reference.as_deref(), skills: &[], force: false };
    let (visit, items) =
        within(call, "source.browse", |context| install::browse(context, &scope(call, params.project), &request))?;
    Ok(Offering { visit, items })
}

fn list(call: &Call, _: NoParams) -> Result<Sources> {
    sources::finish_interrupted(&call.library.home)?;
    Ok(Sources { items: inventory::list(&call.library.home, &scopes(call))? })
}

fn reconcile(call: &Call, params: UpdateParams, operation: &'static str) -> Result<Report> {
    let UpdateParams { source, apply, new, prune, diff, ours, theirs, project } = params;
    let side = match (ours, theirs) {
        (true, true) => {
            return Err(Error::invalid("`ours` and `theirs` contradict each other").hint("give one of them"));
        }
        _ => ours.then_some(Side::Ours).or(theirs.then_some(Side::Theirs)),
    };
    let request = update::Request { only: source.as_deref(), apply, new, prune, diff, side };
    let mut report = changing(call, operation, |context| update::reconcile(context, &scope(call, project), &request))?;
    if !project && source.is_none() && scope(call, true).pins_file.exists() {
        report.notes.push("This project's pinned skills were not looked at; `--project` does that.".to_owned());
    }
    Ok(report)
}

fn resolve(call: &Call, params: ResolveParams) -> Result<Report> {
    changing(call, "source.resolve", |context| {
        update::resolve(context, &find(call, &params.name, params.project)?, params.take)
    })
}

fn uninstall(call: &Call, params: InstalledParams) -> Result<Report> {
    changing(call, "source.uninstall", |context| remove::uninstall(context, &find(call, &params.name, params.project)?))
}

fn remove_source(call: &Call, params: RemoveParams) -> Result<Report> {
    changing(call, "source.remove", |context| remove::source(context, &scope(call, params.project), &params.source))
}

/// The HOT and disabled switches of an id that is gone go with it, or installing it again would set them.
fn forget_switches(call: &Call, report: &Report) -> Result<()> {
    let removed = report.items.iter().filter(|item| item.status == Status::Removed);
    let mut gone: Vec<String> = removed.clone().map(|item| item.id.clone()).collect();
    gone.extend(report.moves().into_iter().map(|moved| moved.from.clone()));
    if gone.is_empty() || !Choices::path(&call.library.home).exists() {
        return Ok(());
    }
    if report.project.is_some() {
        let (snapshot, root) = (call.snapshot()?, disk::real(&scope(call, true).root));
        let zone = snapshot.layout.zones.iter().find(|zone| disk::real(&zone.root) == root);
        let id = |item: &Item| Some(zone?.id_of(item.path.as_ref()?.file_name()?.to_str()?));
        gone = removed.filter_map(id).collect();
    }
    Choices::update(&call.library.home, &call.cancel, |choices| gone.iter().for_each(|id| choices.forget(id)))
}

fn link(call: &Call, params: LinkParams) -> Result<Report> {
    let hosts = match &params.to[..] {
        [] if params.remove => &Host::ALL[..],
        [] => return Err(Error::invalid("`to` names no host").hint("use claude, codex or agents")),
        hosts => hosts,
    };
    changing(call, "source.link", |context| {
        let skill = find(call, &params.name, params.project)?;
        let report = links::change(context, &skill.scope, &[skill.id], hosts, params.remove)?;
        report.check().map(|()| report)
    })
}

/// The project's skills that are not as its lock file says.
pub(super) fn drift(call: &Call) -> Result<Vec<Item>> {
    let scope = scope(call, true);
    if !scope.pins_file.exists() {
        return Ok(Vec::new());
    }
    let checked = within(call, "catalog.status", |context| project::check(context, &scope))?;
    Ok(checked.items.into_iter().filter(|item| item.status != Status::Unchanged).collect())
}
