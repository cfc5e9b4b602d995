//! Which installed skills' scripts may run. Trust is given to files as they are, and is checked where the
//! files really lie, so no other name or link for a skill gets round it.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Context,
    files::{self, Files, is_markdown},
    is_within,
    plan::{Options, Plan},
    registry::{Grant, LOCK_FILE, Local, REGISTRY_FILE, Registry},
    scope::{Installed, Scope},
};
use crate::{
    config::Home,
    disk,
    error::{Code, Error, Result},
};

/// The installed skill that a path lies in. An error if that cannot be told, or no record has it.
pub fn owner(home: &Home, project: &Path, path: &Path) -> Result<Option<Installed>> {
    let real = disk::real(path);
    let projects = [&real, path].into_iter().flat_map(Path::ancestors).filter(|folder| folder.ends_with(".agents"));
    let projects = projects.filter_map(Path::parent).chain([project]).map(|project| Scope::project(home, project));
    for scope in [Scope::home(home)].into_iter().chain(projects) {
        let inside = real.strip_prefix(disk::real(&scope.root)).or_else(|_| path.strip_prefix(&scope.root));
        let Ok(inside) = inside else { continue };
        let folder = disk::slashed(&inside.iter().take(scope.depth()).collect::<std::path::PathBuf>());
        let skills = Installed::all(&scope, &scope.pins()?);
        // A disk that ignores letter case may spell the folder otherwise.
        let by_place = || skills.iter().find(|skill| real.starts_with(disk::real(&skill.path())));
        if let Some(skill) = skills.iter().find(|skill| skill.folder == folder).or_else(by_place) {
            return Ok(Some(skill.clone()));
        }
        if scope.project.is_none() {
            let cause = format!("{} is among the installed skills, but not in the registry", path.display());
            return Err(Error::new(Code::Damaged, cause).hint("install it again, or move it to one of your own zones"));
        }
        // A pin that has left the lock file does not make a stranger's code the project's own.
        let unpinned = Installed { id: folder.clone(), name: folder.clone(), folder, scope };
        let registry = Registry::load(home);
        if registry.is_ok_and(|registry| registry.local.checkouts.contains_key(&unpinned.key())) {
            return Ok(Some(unpinned));
        }
    }
    let is_other_home = |folder: &&Path| folder.ends_with("installed") && folder.with_file_name(REGISTRY_FILE).exists();
    match real.ancestors().find(is_other_home) {
        Some(folder) => {
            Err(Error::new(Code::Untrusted, format!("it was installed in another home, {}", folder.display()))
                .hint("run it with that `--home`"))
        }
        None => Ok(None),
    }
}

/// Refuses to run anything in the folder if it is an installed skill's and is not trusted as it is now.
/// `handle` is what the user can call it by.
pub fn require(home: &Home, project: &Path, folder: &Path, handle: &str) -> Result<()> {
    let unsure = |error: Error| Error {
        code: Code::Untrusted,
        cause: format!("the scripts of `{handle}` are not trusted: {}", error.cause),
        ..error
    };
    let Some(skill) = owner(home, project, folder).map_err(unsure)? else { return Ok(()) };
    let cause = match Registry::load(home).map_err(unsure)?.local.trust.get(&skill.key()) {
        Some(grant) => match first_change(grant, &skill.scope, &skill.folder).map_err(unsure)? {
            Some(path) => format!("the scripts of `{}` are no longer trusted: {path} has changed", skill.name),
            None => return Ok(()),
        },
        None if skill.scope.project.is_some() => {
            format!("`{}` came from a source through {LOCK_FILE}, and its scripts are not trusted", skill.name)
        }
        None => format!("`{}` was installed from a source, and its scripts are not trusted", skill.name),
    };
    let handle = shlex::try_quote(handle).unwrap_or_default();
    let hint = format!("the user can read {}, then run `repertoire trust add {handle}`", skill.path().display());
    Err(Error::new(Code::Untrusted, cause).hint(hint))
}

/// Every file but Markdown. A `git pull` can put anything in a project's folder, so there litter counts too.
fn code(scope: &Scope, folder: &str) -> Result<Grant> {
    let is_litter = if scope.project.is_some() { files::is_desktop_litter } else { files::is_litter };
    let files = Files::read_without(&scope.path_of(folder), is_litter)?.unwrap_or_default().by_path;
    Ok(files.into_iter().filter(|(path, _)| !is_markdown(path)).map(|(path, file)| (path, file.digest)).collect())
}

/// In the home only the user and the skill itself add files, and a script may keep its data beside it.
fn always_counts(scope: &Scope, path: &str) -> bool {
    scope.project.is_some() || is_within(&path.to_ascii_lowercase(), "scripts")
}

fn first_change(grant: &Grant, scope: &Scope, folder: &str) -> Result<Option<String>> {
    let now = code(scope, folder)?;
    let mut paths = grant.keys().chain(now.keys().filter(|path| always_counts(scope, path)));
    Ok(paths.find(|path| grant.get(*path) != now.get(*path)).cloned())
}

pub fn holds(local: &Local, scope: &Scope, key: &str, folder: &str) -> bool {
    local.trust.get(key).is_some_and(|grant| matches!(first_change(grant, scope, folder), Ok(None)))
}

/// Trusts the skills' files as they are now, or with `on` false ends that. Says whether anything changed.
pub fn set(context: &Context, scope: &Scope, skills: &[Installed], on: bool) -> Result<bool> {
    let mut plan = Plan::begin(context, scope, true, Options::default())?;
    let before = plan.local.trust.clone();
    for skill in skills {
        if !on {
            plan.local.trust.remove(&skill.key());
            continue;
        }
        if !skill.path().is_dir() {
            return Err(
                Error::not_found(format!("the folder of `{}` is not there", skill.name)).hint("install it first")
            );
        }
        let mut grant = code(scope, &skill.folder)?;
        if let Some(original) = plan.pins.skills.get(&skill.id).and_then(|pin| scope.original(&pin.hash)) {
            grant.retain(|path, _| always_counts(scope, path) || original.by_path.contains_key(path));
        }
        plan.local.trust.insert(skill.key(), grant);
    }
    let changed = plan.local.trust != before;
    plan.commit().map(|_| changed)
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "TrustedSkill")]
pub struct Trusted {
    pub name: String,
    pub id: String,
    pub path: std::path::PathBuf,
    /// Whether it is pinned by the project.
    pub project: bool,
    /// False once one of its files has changed.
    pub trusted: bool,
}

impl Trusted {
    pub fn of(local: &Local, skill: &Installed) -> Self {
        Self {
            name: skill.name.clone(),
            id: skill.id.clone(),
            path: skill.path(),
            project: skill.scope.project.is_some(),
            trusted: holds(local, &skill.scope, &skill.key(), &skill.folder),
        }
    }
}
