//! Installing a source's skills.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::{
    Context,
    address::Address,
    discover::{self, Offer},
    fetch, files,
    inspect::{self, Surroundings},
    is_within, join,
    moves::{self, Moves},
    plan::{Arrival, Options, Plan},
    registry::{Kind, Pin, Pins, State},
    report::{Item, Report, Status, Visit},
    revision::{Node, Revision},
    scope::Scope,
};
use crate::{
    disk,
    error::{Code, Error, Result},
    git::without_credentials,
    text::{count, one_line, shorten},
};

pub struct Request<'a> {
    pub source: &'a str,
    pub reference: Option<&'a str>,
    /// Names, paths or ids. None means all.
    pub skills: &'a [String],
    pub force: bool,
}

/// A source at one ref, with its skills.
pub(super) struct Opened {
    pub address: Address,
    pub reference: Option<String>,
    pub revision: Revision,
    pub offers: BTreeMap<String, Offer>,
}

impl Opened {
    pub fn new(context: &Context, scope: &Scope, address: Address, reference: Option<String>) -> Result<Self> {
        (context.progress)(&format!("Fetching {}", address.name), None);
        let revision = Revision::open(context, &address, reference.as_deref())?;
        let mut offers = discover::offers(context, &revision, address.short_name())?;
        // A project may be its own source, and what was installed in it is no offer.
        if let Ok(installed) = scope.root.strip_prefix(&address.url).map(disk::slashed) {
            offers.retain(|path, _| !is_within(path, &installed));
        }
        Ok(Self { address, reference, revision, offers })
    }

    /// What the user typed, under the name and at the ref that it already has in this scope.
    fn typed(context: &Context, scope: &Scope, pins: &Pins, request: &Request) -> Result<Self> {
        let mut address = locate(context, scope, request.source)?;
        let mut reference = request.reference.map(|reference| reference.trim().to_owned());
        if address.starts_with_ref {
            let (named, subfolder) = split_ref(context, &address)?;
            (reference, address.subfolder) = (reference.or(Some(named)), subfolder);
        }
        if let Some((name, known)) = pins.sources.iter().find(|(name, _)| address.is_named(name)) {
            (address.name, reference) = (name.clone(), reference.or_else(|| known.reference.clone()));
        }
        Self::new(context, scope, address, reference.filter(|reference| reference != "HEAD"))
    }

    pub fn id_of(&self, offer: &Offer) -> String {
        join(&self.address.name, &offer.path)
    }

    pub fn visit(&self) -> Visit {
        let (source, commit) = (self.address.name.clone(), self.revision.commit.clone());
        Visit { source, reference: self.reference.clone(), commit, error: None }
    }

    /// The skills in the typed subfolder.
    fn distinct(&self) -> Result<Vec<&Offer>> {
        let Address { name, subfolder, .. } = &self.address;
        Some(discover::distinct(&self.revision, &self.offers, subfolder)).filter(|found| !found.is_empty()).ok_or_else(
            || {
                Error::not_found(format!("there is no skill in {}", join(name, subfolder))).hint(
                    "a skill is a folder with a SKILL.md; submodules and links that leave the source are not followed",
                )
            },
        )
    }

    /// Those inside a skill are among its findings.
    fn note_on_submodules(&self) -> Option<String> {
        let nodes = self.revision.nodes.iter().filter(|(_, node)| matches!(node, Node::Omitted(fetch::SUBMODULE)));
        let mut paths: Vec<&str> = nodes.map(|(path, _)| path.as_str()).collect();
        paths.retain(|path| {
            is_within(path, &self.address.subfolder) && !self.offers.keys().any(|skill| is_within(path, skill))
        });
        let paths = Some(one_line(&shorten(&paths.join(", "), 200))).filter(|paths| !paths.is_empty())?;
        Some(format!("Submodules were not searched for skills ({paths}); install each from its own address."))
    }

    fn choose(&self, wanted: &[String]) -> Result<Vec<&Offer>> {
        let (distinct, mut chosen) = (self.distinct()?, BTreeMap::new());
        if wanted.is_empty() || wanted.iter().any(|name| name == "*") {
            return Ok(distinct);
        }
        for name in wanted.iter().map(|name| name.trim().trim_end_matches('/')) {
            let all = || self.offers.values().filter(|offer| is_within(&offer.path, &self.address.subfolder));
            let path = name.strip_prefix(&self.address.name).map_or(name, |rest| rest.trim_start_matches('/'));
            let readings: [&dyn Fn() -> _; 4] = [
                &|| distinct.iter().copied().filter(|offer| offer.name == name).collect(),
                &|| Vec::from_iter(self.offers.get(path.trim_start_matches("./"))),
                &|| distinct.iter().copied().filter(|offer| offer.folder_name() == name).collect(),
                &|| all().filter(|offer| folded(&offer.name) == folded(name)).collect(),
            ];
            match readings.iter().map(|read| read()).find(|found| !found.is_empty()).as_deref() {
                Some([offer]) => chosen.insert(&offer.path, *offer),
                Some(several) => {
                    let ids: Vec<String> = several.iter().map(|offer| self.id_of(offer)).collect();
                    let cause = format!("{} has {} skills named `{name}`", self.address.name, ids.len());
                    return Err(
                        Error::new(Code::Ambiguous, cause).hint(format!("use one of their ids: {}", ids.join(", ")))
                    );
                }
                None => {
                    let names: Vec<&str> = distinct.iter().map(|offer| offer.name.as_str()).collect();
                    let cause = format!("{} has no skill named `{}`", self.address.name, shorten(name, 200));
                    let hint = format!("it has {}", shorten(&names.join(", "), 400));
                    return Err(Error::not_found(cause).hint(hint).suggest(name, names));
                }
            };
        }
        Ok(chosen.into_values().collect())
    }

    /// Reads and audits the offers, and hands them to the plan.
    pub fn deliver(&self, plan: &mut Plan, offers: &[&Offer], moves: &Moves) -> Result<()> {
        let (context, source) = (plan.context, &self.address.name);
        let pinned = plan.pins.of_source(source).map(|(_, pin)| &pin.path);
        let installed: HashSet<String> = pinned.chain(offers.iter().map(|offer| &offer.path)).cloned().collect();
        let around = Surroundings { revision: &self.revision, installed: &installed };
        let mut taken: HashSet<String> = plan.pins.skills.values().map(|pin| folded(&pin.folder)).collect();
        let (stage, mut done) = (format!("Reading {}", count(offers.len(), "skill")), 0);
        discover::load(context, &self.revision, offers, |batch| {
            (context.progress)(&stage, Some((done, offers.len() as u64)));
            done += batch.len() as u64;
            let mut placed = Vec::new();
            for (offer, loaded) in batch {
                let id = moves.get(&offer.path).cloned().unwrap_or_else(|| self.id_of(offer));
                match loaded.and_then(|loaded| Ok((self.place(plan, &id, offer.folder_name(), &mut taken)?, loaded))) {
                    Ok((folder, loaded)) => placed.push((offer, id, folder, loaded)),
                    Err(error) => {
                        let item = Item { name: offer.name.clone(), id, source: source.clone(), ..Item::default() };
                        plan.report.items.push(item.failed(error));
                    }
                }
            }
            let arrivals = placed.into_par_iter().map(|(offer, id, folder, loaded)| {
                let pin = Pin {
                    name: offer.name.clone(),
                    source: source.clone(),
                    path: offer.path.clone(),
                    folder,
                    reference: self.reference.clone(),
                    commit: self.revision.commit.clone(),
                    hash: loaded.files.hash(),
                    adapter: offer.adapter().to_owned(),
                    state: State::Active,
                };
                let mut item = plan.item(&id, &pin);
                if plan.pins.skills.get(&id).is_none_or(|earlier| earlier.hash != pin.hash) {
                    item.findings = inspect::findings(context.config, offer, &loaded, &around);
                }
                Arrival { item, pin, files: loaded.files }
            });
            let arrivals = arrivals.collect();
            plan.receive(arrivals)
        })
    }

    /// The skill's folder from the zone's root: the one that it has, or a free one.
    fn place(&self, plan: &Plan, id: &str, name: &str, taken: &mut HashSet<String>) -> Result<String> {
        match plan.pins.skills.get(id) {
            Some(pin) if pin.source == self.address.name => return Ok(pin.folder.clone()),
            Some(pin) => {
                return Err(Error::new(Code::Conflict, format!("`{id}` is installed already, from {}", pin.source))
                    .hint("update that source, or uninstall the skill first"));
            }
            None => {}
        }
        if plan.scope.project.is_some() {
            return taken.insert(folded(name)).then(|| name.to_owned()).ok_or_else(|| {
                Error::new(Code::Conflict, format!("another skill of this project has the folder `{name}`"))
                    .hint("a project holds one skill of each name; uninstall the other first")
            });
        }
        let label = self.address.short_name().chars().filter(|c| c.is_alphanumeric() || *c == '-').take(40);
        let shelf = format!("{}-{}", String::from_iter(label), &files::digest(self.address.name.as_bytes())[..8]);
        let (mut folder, mut number) = (format!("{shelf}/{name}"), 1);
        while !taken.insert(folded(&folder)) {
            number += 1;
            folder = format!("{shelf}-{number}/{name}");
        }
        Ok(folder)
    }
}

/// As a disk that ignores letter case and Unicode forms compares names.
fn folded(name: &str) -> String {
    name.nfc().flat_map(char::to_lowercase).collect()
}

/// A folder inside a project goes by its relative path, which holds on every machine.
pub(super) fn locate(context: &Context, scope: &Scope, typed: &str) -> Result<Address> {
    let mut address = Address::parse(typed, context.cwd, &context.home.environment)?;
    if let Some(relative) = inside_project(scope, &address) {
        address.name = format!("local:{relative}");
    }
    Ok(address)
}

fn inside_project(scope: &Scope, address: &Address) -> Option<String> {
    let relative = Path::new(&address.url).strip_prefix(scope.project.as_ref()?).ok()?;
    Some(join(".", &disk::slashed(relative)))
}

/// A branch's name may hold slashes, so only the remote knows where it ends and the subfolder starts.
fn split_ref(context: &Context, address: &Address) -> Result<(String, String)> {
    let whole = address.subfolder.as_str();
    let ends: Vec<usize> = whole.match_indices('/').map(|(at, _)| at).chain([whole.len()]).collect();
    let mut end = ends[0];
    if ends.len() > 1 {
        let refs = fetch::remote_refs(context, address, &["refs/heads/*", "refs/tags/*"])?;
        let is_ref = |end: &usize| {
            ["heads", "tags"].iter().any(|kind| refs.contains_key(&format!("refs/{kind}/{}", &whole[..*end])))
        };
        end = ends.into_iter().rfind(is_ref).unwrap_or(end);
    }
    Ok((whole[..end].to_owned(), whole[end..].trim_start_matches('/').to_owned()))
}

/// A skill that is installed already is updated, so its edits stay.
pub fn install(context: &Context, scope: &Scope, request: &Request) -> Result<Report> {
    let opened = Opened::typed(context, scope, &scope.pins()?, request)?;
    let (address, chosen) = (&opened.address, opened.choose(request.skills)?);
    let mut plan = Plan::begin(context, scope, true, Options { resets: request.force, ..Options::default() })?;
    let moves = moves::find(&plan, &opened, plan.pins.of_source(&address.name).map(|(id, _)| id));
    opened.deliver(&mut plan, &chosen, &moves)?;
    // Of a whole source, what can be had is worth having. A skill that was asked for by name must come.
    let mut failed = plan.report.items.iter().filter_map(|item| Some((item, item.error.as_ref()?))).peekable();
    if let Some((item, failure)) = failed.peek().copied()
        && (!request.skills.is_empty() || failed.count() == chosen.len())
    {
        let cause = format!("cannot install `{}`: {}", item.name, failure.error.cause);
        return Err(Error { cause, ..failure.error.clone() });
    }
    let passed_over: Vec<String> = opened.distinct()?.iter().map(|offer| offer.path.clone()).collect();
    let source = plan.pins.sources.entry(address.name.clone()).or_default();
    let url = inside_project(scope, address).unwrap_or_else(|| without_credentials(&address.url).into_owned());
    (source.kind, source.url, source.reference) = (address.kind, url, opened.reference.clone());
    if source.subfolders.insert(address.subfolder.clone()) {
        source.passed_over.extend(passed_over.into_iter().filter(|path| !moves.contains_key(path)));
    }
    for offer in &chosen {
        source.passed_over.remove(&offer.path);
    }
    super::update::note_new(&mut plan, &opened, &moves);
    // The source now counts as seen at this commit, so an update would not look again for a skill that is back.
    let moved: HashSet<&String> = moves.values().collect();
    for (id, pin) in plan.pins.skills.iter_mut().filter(|(_, pin)| pin.source == address.name) {
        if pin.reference == opened.reference && (opened.offers.contains_key(&pin.path) || moved.contains(id)) {
            pin.state = State::Active;
        }
    }
    if address.kind == Kind::Git && without_credentials(&address.url) != address.url {
        let note = "The credential in the URL was not stored; updates need a git credential helper.";
        plan.report.notes.push(note.to_owned());
    }
    if request.skills.is_empty() {
        plan.report.notes.extend(opened.note_on_submodules());
    }
    plan.report.sources.push(opened.visit());
    let report = plan.commit()?;
    // A source's own broken skill, such as a template, is reported and is no failure of the install.
    let is_fine = |item: &Item| match &item.error {
        Some(failure) => failure.code == Code::Damaged,
        None => item.status != Status::Conflict,
    };
    Ok(Report { ok: report.items.iter().all(is_fine), ..report })
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "OfferedSkill")]
pub struct Offered {
    pub name: String,
    pub id: String,
    pub description: String,
    pub installed: bool,
}

/// The skills that an install could choose from.
pub fn browse(context: &Context, scope: &Scope, request: &Request) -> Result<(Visit, Vec<Offered>)> {
    let pins = scope.pins()?;
    let opened = Opened::typed(context, scope, &pins, request)?;
    let offered = opened.distinct()?.into_iter().filter_map(|offer| {
        let (id, description) = (opened.id_of(offer), offer.description.clone().ok()?);
        Some(Offered { name: offer.name.clone(), installed: pins.skills.contains_key(&id), id, description })
    });
    Ok((opened.visit(), offered.collect()))
}
