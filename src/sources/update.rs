//! Comparing installed skills with their sources, applying the difference, and settling conflicts.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    thread,
};

use parking_lot::Mutex;
use rayon::prelude::*;

use super::{
    Context,
    address::Address,
    discover::{self, Offer},
    fetch,
    install::{Opened, locate},
    join,
    merge::Side,
    moves::{self, Moves},
    plan::{Arrival, Options, Plan},
    registry::{Kind, Pin, Pins, Registry, State},
    report::{Item, Report, Status, Visit},
    scope::{Installed, Scope},
    split,
};
use crate::{
    error::{Code, Error, Result},
    text::shorten,
};

/// Fetches wait for the network, not the processor.
const PARALLEL_FETCHES: usize = 8;

#[derive(Default)]
pub struct Request<'a> {
    /// A source, or one skill. All of them if absent.
    pub only: Option<&'a str>,
    pub apply: bool,
    pub new: bool,
    pub prune: bool,
    pub diff: bool,
    pub side: Option<Side>,
}

/// The skills that follow one ref of one source.
struct Group {
    source: String,
    reference: Option<String>,
    ids: Vec<String>,
    /// Whether it is where the source's new skills are looked for.
    looks_for_new: bool,
    /// Whether a `git pull` has moved one of its pins, and the folder has yet to follow.
    lags: bool,
}

enum Upstream {
    /// Still at this commit, so there was nothing to fetch.
    Same(String),
    Fetched(Box<Opened>),
}

/// The stored name of a source, from any way of writing it.
pub fn find_source(context: &Context, scope: &Scope, pins: &Pins, typed: &str) -> Result<String> {
    let (typed, address) = (typed.trim(), locate(context, scope, typed).ok());
    // A folder that is gone can no longer be parsed.
    let path = context.home.environment.resolve(context.cwd, typed);
    let found = pins.sources.iter().find(|(name, source)| {
        *name == typed
            || scope.base().join(&source.url) == path
            || address.as_ref().is_some_and(|one| one.is_named(name))
    });
    found.map(|(name, _)| name.clone()).ok_or_else(|| {
        let shown = crate::git::without_credentials(typed);
        Error::not_found(format!("nothing is installed from `{}`", shorten(&shown, 200)))
            .hint("`repertoire source list` shows the sources; a project's need `--project`")
            .suggest(typed, pins.sources.keys().map(String::as_str))
    })
}

/// The ids of the skills that were installed from a source; if the address has a subfolder, of those in that.
pub(super) fn skills_of(context: &Context, scope: &Scope, pins: &Pins, name: &str, typed: &str) -> Result<Vec<String>> {
    let address = locate(context, scope, typed).ok().filter(|address| !address.subfolder.is_empty());
    let is_meant = |pin| address.as_ref().is_none_or(|address| address.covers(&pins.sources[name], pin));
    let ids: Vec<String> = pins.of_source(name).filter(|(_, pin)| is_meant(pin)).map(|(id, _)| id.clone()).collect();
    if ids.is_empty() && address.is_some() {
        return Err(Error::not_found(format!("nothing is installed from that folder of {name}"))
            .hint("`repertoire source list` shows what is"));
    }
    Ok(ids)
}

pub fn reconcile(context: &Context, scope: &Scope, request: &Request) -> Result<Report> {
    let pins = scope.pins()?;
    let groups = groups(context, scope, &pins, request.only)?;
    let options = Options { side: request.side, diff: request.diff, resets: false };
    if groups.is_empty() {
        return Ok(Report { ok: true, applied: request.apply, project: scope.project.clone(), ..Report::default() });
    }
    // The network is asked before the lock is taken, so that a slow server holds up no other process.
    let upstreams = in_parallel(&groups, |group| ask(context, scope, &pins, group, request));
    let mut plan = Plan::begin(context, scope, request.apply, options)?;
    for (mut group, upstream) in groups.into_iter().zip(upstreams) {
        // Another process may have moved or removed a skill meanwhile, and knows better.
        group.ids.retain(|id| plan.pins.skills.get(id) == pins.skills.get(id));
        let mut visit =
            Visit { source: group.source.clone(), reference: group.reference.clone(), commit: None, error: None };
        match upstream {
            Ok(Upstream::Same(commit)) => {
                visit.commit = Some(commit);
                follow_unmoved(&mut plan, &group, request)?;
            }
            Ok(Upstream::Fetched(opened)) => {
                visit = opened.visit();
                follow(&mut plan, &group, &opened, request)?;
            }
            Err(error) => visit.error = Some(error.into()),
        }
        plan.report.sources.push(visit);
    }
    plan.commit()
}

fn groups(context: &Context, scope: &Scope, pins: &Pins, only: Option<&str>) -> Result<Vec<Group>> {
    let (meant, is_whole) = match only.map(str::trim).map(|typed| (typed, find_source(context, scope, pins, typed))) {
        None => (pins.skills.keys().cloned().collect(), true),
        // A GitHub id also reads as its whole source. That of a skill at the root is the source's name.
        Some((typed, _)) if pins.skills.contains_key(typed) && !pins.sources.contains_key(typed) => {
            (vec![typed.to_owned()], false)
        }
        Some((typed, Ok(source))) => {
            let meant = skills_of(context, scope, pins, &source, typed)?;
            let is_whole = meant.len() == pins.of_source(&source).count();
            (meant, is_whole)
        }
        Some((typed, Err(error))) => match Installed::find(std::slice::from_ref(scope), typed) {
            Ok(skill) => (vec![skill.id], false),
            Err(other) => return Err(if other.code == Code::NotFound { error } else { other }),
        },
    };
    let mut ids: BTreeMap<(&String, &Option<String>), Vec<String>> = BTreeMap::new();
    for (id, pin) in meant.iter().filter_map(|id| pins.skills.get_key_value(id)) {
        ids.entry((&pin.source, &pin.reference)).or_default().push(id.clone());
    }
    let checkouts =
        if scope.project.is_some() { Registry::load(context.home)?.local.checkouts } else { BTreeMap::new() };
    let lags = |id: &String| {
        let pin = &pins.skills[id];
        checkouts.get(&scope.key(id, &pin.folder)).is_some_and(|checkout| checkout.pin.hash != pin.hash)
    };
    let group = |((source, reference), ids): ((&String, &Option<String>), Vec<String>)| Group {
        lags: ids.iter().any(lags),
        looks_for_new: is_whole && pins.sources[source].reference == *reference,
        source: source.clone(),
        reference: reference.clone(),
        ids,
    };
    Ok(ids.into_iter().map(group).collect())
}

pub(super) fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (queue, results) = (Mutex::new(items.iter().enumerate()), Mutex::new(BTreeMap::new()));
    let drain = || {
        while let Some((index, item)) = { queue.lock().next() } {
            let result = work(item);
            results.lock().insert(index, result);
        }
    };
    thread::scope(|threads| {
        for _ in 1..items.len().min(PARALLEL_FETCHES) {
            threads.spawn(drain);
        }
        drain();
    });
    results.into_inner().into_values().collect()
}

fn ask(context: &Context, scope: &Scope, pins: &Pins, group: &Group, request: &Request) -> Result<Upstream> {
    let source = &pins.sources[&group.source];
    let address = Address::of(&group.source, source, scope.base())?;
    let skills = || group.ids.iter().map(|id| &pins.skills[id]);
    let seen = if group.looks_for_new { &source.commit } else { &pins.skills[&group.ids[0]].commit };
    let is_settled = |pin: &Pin| match pin.state {
        State::Missing => group.looks_for_new,
        State::Active => pin.commit == *seen && scope.path_of(&pin.folder).exists() && !group.lags,
    };
    let wants_new = group.looks_for_new && !source.new.is_empty() && (request.new || request.diff);
    if let Some(seen) = seen.as_ref().filter(|_| !wants_new && skills().all(is_settled))
        && (source.kind == Kind::Git || group.reference.is_some())
    {
        (context.progress)(&format!("Checking {}", group.source), None);
        if fetch::tip(context, &address, group.reference.as_deref())?.as_ref() == Some(seen) {
            return Ok(Upstream::Same(seen.clone()));
        }
    }
    Opened::new(context, scope, address, group.reference.clone()).map(|opened| Upstream::Fetched(Box::new(opened)))
}

fn follow_unmoved(plan: &mut Plan, group: &Group, request: &Request) -> Result<()> {
    let (missing, active): (Vec<&String>, Vec<&String>) =
        group.ids.iter().partition(|id| plan.pins.skills[*id].state == State::Missing);
    let surveyed: Vec<Item> = active.par_iter().map(|id| plan.survey(id, &plan.pins.skills[*id])).collect();
    for mut item in surveyed {
        if request.apply {
            // The source went back to what is installed.
            plan.drop_conflict(&plan.scope.key(&item.id, &plan.pins.skills[&item.id].folder), &mut item)?;
        }
        plan.report.items.push(item);
    }
    missing.into_iter().try_for_each(|id| miss(plan, id, request))?;
    if group.looks_for_new {
        report_new(plan, &group.source);
    }
    Ok(())
}

fn follow(plan: &mut Plan, group: &Group, opened: &Opened, request: &Request) -> Result<()> {
    let (moves, mut wanted) = (moves::find(plan, opened, &group.ids), Vec::new());
    let moved: HashMap<&String, &String> = moves.iter().map(|(path, id)| (id, path)).collect();
    for id in &group.ids {
        match opened.offers.get(moved.get(id).copied().unwrap_or(&plan.pins.skills[id].path)) {
            Some(offer) => wanted.push(offer),
            None => miss(plan, id, request)?,
        }
    }
    let new = if group.looks_for_new { note_new(plan, opened, &moves) } else { Vec::new() };
    if request.apply && request.new {
        wanted.extend(&new);
        opened.deliver(plan, &wanted, &moves)?;
        if group.looks_for_new {
            note_new(plan, opened, &moves);
        }
        return Ok(());
    }
    opened.deliver(plan, &wanted, &moves)?;
    let start = plan.report.items.len();
    if group.looks_for_new {
        report_new(plan, &group.source);
    }
    if request.diff {
        let (context, mut items) = (plan.context, plan.report.items[start..].iter_mut());
        discover::load(context, &opened.revision, &new, |batch| {
            for ((_, loaded), item) in batch.into_iter().zip(&mut items) {
                let Ok(loaded) = loaded else { continue };
                item.diff = super::merge::diff(context, &Default::default(), &loaded.files)?;
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn miss(plan: &mut Plan, id: &str, request: &Request) -> Result<()> {
    if request.apply && request.prune {
        return plan.remove(id);
    }
    let item = Item { status: Status::Missing, ..plan.survey(id, &plan.pins.skills[id]) };
    plan.report.items.push(item);
    plan.pins.skills.entry(id.to_owned()).and_modify(|pin| pin.state = State::Missing);
    Ok(())
}

/// Records the skills that the user has neither installed nor passed over, and gives them by path.
pub(super) fn note_new<'a>(plan: &mut Plan, opened: &'a Opened, moves: &Moves) -> Vec<&'a Offer> {
    let Pins { sources, skills } = &mut plan.pins;
    let Some(source) = sources.get_mut(&opened.address.name) else { return Vec::new() };
    let found: Vec<&Offer> = source
        .subfolders
        .iter()
        .flat_map(|folder| discover::distinct(&opened.revision, &opened.offers, folder))
        .collect();
    // A skill that the user declined stays declined when its folder moves.
    let gone = source.passed_over.iter().filter(|path| !opened.offers.contains_key(*path));
    let gone: HashSet<String> = gone.map(|path| split(path).1.to_owned()).collect();
    let is_unclaimed = |offer: &&&Offer| !moves.contains_key(&offer.path) && !skills.contains_key(&opened.id_of(offer));
    let returned = found.iter().filter(|offer| gone.contains(split(&offer.path).1)).filter(is_unclaimed);
    source.passed_over.extend(returned.map(|offer| offer.path.clone()));
    let is_new =
        |offer: &&Offer| offer.description.is_ok() && !source.passed_over.contains(&offer.path) && is_unclaimed(&offer);
    let new: BTreeMap<&String, &Offer> = found.into_iter().filter(is_new).map(|offer| (&offer.path, offer)).collect();
    source.new = new.values().map(|offer| (offer.path.clone(), offer.name.clone())).collect();
    source.commit.clone_from(&opened.revision.commit);
    new.into_values().collect()
}

fn report_new(plan: &mut Plan, source: &str) {
    for (path, name) in plan.pins.sources.get(source).into_iter().flat_map(|source| &source.new) {
        let (name, id, source) = (name.clone(), join(source, path), source.to_owned());
        plan.report.items.push(Item { name, id, source, status: Status::New, ..Item::default() });
    }
}

/// Finishes the update that a conflict held back. It needs no network.
pub fn resolve(context: &Context, skill: &Installed, side: Side) -> Result<Report> {
    let mut plan = Plan::begin(context, &skill.scope, true, Options { side: Some(side), ..Options::default() })?;
    let is_installed = |id: &str| plan.pins.skills.contains_key(id);
    // Where the skill has moved to, another may have been installed since.
    let is_current = |id: String| is_installed(&skill.id) && (id == skill.id || !is_installed(&id));
    let conflict = plan.local.conflicts.get(&skill.key()).filter(|conflict| is_current(conflict.pin.id()));
    let Some((pin, files)) = conflict.and_then(|one| Some((one.pin.clone(), skill.scope.original(&one.pin.hash)?)))
    else {
        return Err(Error::not_found(format!("`{}` has no conflict to settle", skill.name))
            .hint("`repertoire update` finds them"));
    };
    plan.receive(vec![Arrival { item: plan.item(&skill.id, &pin), pin, files }])?;
    plan.report.check()?;
    plan.commit()
}
