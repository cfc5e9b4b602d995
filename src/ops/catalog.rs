//! Listing the catalog, and its figures.

use std::{fmt::Write, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    call::Call,
    item::{Item, Items},
    model::ModelSummary,
    operation::{Effect, NoParams, Op},
    session::MenuSummary,
};
use crate::{
    catalog::{Broken, Entry, Snapshot},
    config::ZONE_NAMES,
    error::{Error, Result},
    ledger::Totals,
    sources,
};

/// The most that a model gets of any list at once.
pub(super) const MODEL_PAGE: usize = 40;
const LISTED_DESCRIPTION: usize = 140;
const MOST_USED: usize = 10;
const NEVER_USED: usize = 50;

pub static LS: Op<LsParams, Listing> =
    Op::new("catalog.ls", "Lists the skills, with the zones and what is broken or shadowed.", Effect::Reads, ls)
        .for_model(listing_text);
/// The same operation, worded with each skill's id and origin in place of its description.
pub(super) static INVENTORY: Op<LsParams, Listing> = LS.for_model(inventory_text);
pub static STATUS: Op<NoParams, Status> = Op::new(
    "catalog.status",
    "Gives the counts, what the menu costs, and which skills are used.",
    Effect::Reads,
    status,
)
.user_only();

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LsParams {
    /// Only this zone's skills.
    pub zone: Option<String>,
    /// At most this many. A model gets 40 at a time.
    pub limit: Option<usize>,
    /// How many to skip.
    pub offset: Option<usize>,
    /// Text that the name or description holds, in any letter case. With `*` or `?`, a pattern for the whole name.
    pub pattern: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Listing {
    /// How many match, before the limit.
    pub count: usize,
    #[schemars(with = "Vec<Item>")]
    pub items: Items,
    /// The `offset` of the next page, if there is one.
    pub next_offset: Option<usize>,
    pub zones: Vec<ZoneSummary>,
    pub broken: Vec<Broken>,
    pub shadows: Vec<Shadow>,
}

#[derive(Serialize, JsonSchema)]
pub struct ZoneSummary {
    pub name: String,
    pub path: PathBuf,
    pub exists: bool,
    pub count: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Shadow {
    pub name: String,
    pub id: String,
    pub zone: String,
    pub path: PathBuf,
    /// The id of the skill that has the name.
    pub shadowed_by: String,
    pub shadowed_by_path: PathBuf,
}

pub(super) fn shadows<'a>(call: &'a Call, snapshot: &'a Snapshot) -> impl Iterator<Item = Shadow> {
    let pairs = snapshot.shadows().map(|shadow| (&shadow.entry, &snapshot.skills[shadow.winner]));
    pairs.filter(|(entry, winner)| call.sees(entry) && call.sees(winner)).map(|(entry, winner)| Shadow {
        name: entry.name().to_owned(),
        id: entry.id.clone(),
        zone: entry.zone.name.clone(),
        path: entry.path(),
        shadowed_by: winner.id.clone(),
        shadowed_by_path: winner.path(),
    })
}

fn zones(call: &Call, snapshot: &Snapshot) -> Vec<ZoneSummary> {
    let counted = snapshot.zones().zip(&snapshot.census(call.is_model()).by_zone);
    counted
        .map(|((zone, exists), &count)| ZoneSummary { name: zone.name.clone(), path: zone.root.clone(), exists, count })
        .collect()
}

/// Refuses a zone's name that is none.
pub(super) fn check_zone(snapshot: &Snapshot, name: &str) -> Result<()> {
    let added: Vec<String> = snapshot.layout.settings.config.added_zones().map(|(name, _)| name).collect();
    let names: Vec<&str> = ZONE_NAMES.into_iter().chain(added.iter().map(String::as_str)).collect();
    if names.contains(&name) {
        return Ok(());
    }
    Err(Error::invalid(format!("there is no zone `{name}`"))
        .hint(format!("use {}", names.join(", ")))
        .suggest(name, names))
}

fn ls(call: &Call, params: LsParams) -> Result<Listing> {
    let snapshot = call.snapshot()?;
    params.zone.as_deref().map(|zone| check_zone(&snapshot, zone)).transpose()?;
    let matches = params.pattern.as_deref().map(matcher).transpose()?;
    let is_wanted = |place: &usize| {
        let entry = &snapshot.skills[*place];
        params.zone.as_ref().is_none_or(|zone| *zone == entry.zone.name)
            && matches.as_ref().is_none_or(|matches| matches(entry))
    };
    let seen = &snapshot.census(call.is_model()).places;
    let is_filtered = params.zone.is_some() || matches.is_some();
    let filtered: Option<Vec<usize>> = is_filtered.then(|| seen.iter().copied().filter(is_wanted).collect());
    let wanted = filtered.as_ref().unwrap_or(seen);
    let page = if call.is_model() { MODEL_PAGE } else { usize::MAX };
    let (offset, limit) = (params.offset.unwrap_or(0), params.limit.unwrap_or(page).min(page));
    Ok(Listing {
        count: wanted.len(),
        items: Items::new(call, snapshot.clone(), wanted.iter().copied().skip(offset).take(limit).collect()),
        next_offset: Some(offset.saturating_add(limit)).filter(|next| limit > 0 && *next < wanted.len()),
        zones: zones(call, &snapshot),
        broken: snapshot.broken.iter().take(page).cloned().collect(),
        shadows: shadows(call, &snapshot).take(page).collect(),
    })
}

fn matcher(pattern: &str) -> Result<impl Fn(&Entry) -> bool + use<>> {
    let (literal, is_glob) = (regex::escape(pattern.trim()), pattern.contains(['*', '?']));
    let expression = if is_glob { format!("^{}$", literal.replace(r"\*", ".*").replace(r"\?", ".")) } else { literal };
    let regex = regex::RegexBuilder::new(&expression).case_insensitive(true).size_limit(1 << 20).build();
    let regex = regex.map_err(|_| Error::invalid("`pattern` is too long").hint("search takes text of any length"))?;
    Ok(move |entry: &Entry| regex.is_match(entry.name()) || (!is_glob && regex.is_match(&entry.card.description)))
}

fn listing_text(listing: &Listing) -> String {
    paged(listing, |item| item.line(LISTED_DESCRIPTION))
}

fn inventory_text(listing: &Listing) -> String {
    paged(listing, |item| {
        let mut line = serde_json::json!({ "name": item.name, "id": item.id, "zone": item.zone, "hot": item.hot });
        item.origin.iter().for_each(|origin| crate::json::merge(&mut line, &serde_json::json!(origin)));
        format!("{line}\n")
    })
}

fn paged(listing: &Listing, line: fn(&Item) -> String) -> String {
    let mut text: String = listing.items.iter().map(|item| line(&item)).collect();
    let _ = write!(text, "{} of {} shown.", listing.items.iter().len(), listing.count);
    if let Some(offset) = listing.next_offset {
        let _ = write!(text, " For more, pass offset {offset}, or search.");
    }
    if listing.count == 0 {
        text += " Try another pattern, or search.";
    }
    if !listing.broken.is_empty() {
        text += " Some skills are broken; `repertoire doctor` tells the user why.";
    }
    text
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "CatalogStats")]
pub struct Stats {
    pub skills: usize,
    pub broken: usize,
    pub shadows: usize,
    pub hot: usize,
    pub disabled: usize,
    /// How many are in the open state.
    pub open: usize,
    pub bytes: u64,
    #[serde(flatten)]
    pub activity: Totals,
}

impl Stats {
    pub(super) fn of(call: &Call, snapshot: &Snapshot) -> Self {
        let census = snapshot.census(call.is_model());
        let opened = call.library.opened.lock().clone();
        Self {
            skills: census.places.len(),
            broken: snapshot.broken.len(),
            shadows: shadows(call, snapshot).count(),
            hot: census.hot.len(),
            disabled: census.disabled,
            open: opened.iter().filter_map(|id| snapshot.listed_with_id(id)).filter(|entry| call.sees(entry)).count(),
            bytes: census.bytes,
            activity: call.library.ledger.totals().unwrap_or_default(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "CatalogStatus")]
pub struct Status {
    pub home: PathBuf,
    pub project: PathBuf,
    pub stats: Stats,
    pub zones: Vec<ZoneSummary>,
    pub menu: MenuSummary,
    pub model: ModelSummary,
    pub most_used: Vec<Usage>,
    /// The first 50 by name.
    pub never_used: Vec<String>,
    pub never_used_count: usize,
    /// Why the counts of use are missing, if they are.
    pub ledger_problem: Option<String>,
    /// The project's pinned skills that are not as its lock file says.
    pub drift: Vec<sources::report::Item>,
    /// Why drift cannot be told, if it cannot.
    pub drift_problem: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Usage {
    pub name: String,
    pub id: String,
    /// Opens and runs.
    pub uses: u64,
}

fn status(call: &Call, _: NoParams) -> Result<Status> {
    let snapshot = call.snapshot()?;
    let uses = call.library.ledger.uses();
    let used = uses.as_ref().map(|uses| snapshot.by_use(uses)).unwrap_or_default();
    let unused = snapshot.skills.iter().filter(|entry| !uses.as_ref().is_ok_and(|uses| uses.contains_key(&entry.id)));
    let usage = |&(entry, uses): &(&Entry, u64)| Usage { name: entry.name().to_owned(), id: entry.id.clone(), uses };
    let drift = super::sources::drift(call);
    Ok(Status {
        drift_problem: drift.as_ref().err().map(Error::to_string),
        drift: drift.unwrap_or_default(),
        home: call.library.home.folder.clone(),
        project: snapshot.layout.project.clone(),
        stats: Stats::of(call, &snapshot),
        zones: zones(call, &snapshot),
        menu: MenuSummary::of(call, &snapshot),
        model: ModelSummary::of(call),
        most_used: used.iter().take(MOST_USED).map(usage).collect(),
        never_used: unused.take(NEVER_USED).map(|entry| entry.handle().to_owned()).collect(),
        never_used_count: snapshot.skills.len() - used.len(),
        ledger_problem: uses.as_ref().err().map(Error::to_string),
    })
}
