//! Finding the skills that fit a request.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    call::Call,
    catalog::{Item, MODEL_PAGE, check_zone},
    operation::{Effect, Op},
};
use crate::{
    catalog::{Entry, Snapshot},
    error::Result,
    search::{Documents, Query},
};

const DEFAULT_LIMIT: usize = 5;
const SUGGESTIONS: usize = 3;
const FOUND_DESCRIPTION: usize = 400;

pub static SEARCH: Op<SearchParams, Found> =
    Op::new("catalog.search", "Ranks the skills for a request in any language.", Effect::Reads, search)
        .for_model(found_text);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchParams {
    /// Any text.
    pub query: String,
    /// The same request in English, if it is in another language.
    pub english: Option<String>,
    /// 5 if not given.
    pub limit: Option<usize>,
    /// True if not given.
    pub include_hot: Option<bool>,
    /// Only this zone's skills.
    pub zone: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "FoundSkills")]
pub struct Found {
    /// Best first.
    pub items: Vec<Ranked>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "RankedSkill")]
pub struct Ranked {
    #[serde(flatten)]
    pub item: Item,
    /// Above 0 and at most 1.
    pub score: f32,
}

fn search(call: &Call, params: SearchParams) -> Result<Found> {
    let snapshot = call.snapshot()?;
    params.zone.as_deref().map(|zone| check_zone(&snapshot, zone)).transpose()?;
    let keep = |index: usize| {
        let entry = &snapshot.skills[index];
        call.sees(entry)
            && (params.include_hot != Some(false) || !entry.hot)
            && params.zone.as_ref().is_none_or(|zone| *zone == entry.zone.name)
    };
    let limit =
        params.limit.unwrap_or(DEFAULT_LIMIT).min(if call.is_model() { MODEL_PAGE } else { snapshot.skills.len() });
    let query = Query { text: &params.query, english: params.english.as_deref() };
    let hits = call.library.skill_index.search(&documents(&snapshot), query, keep, limit, &call.cancel)?;
    Ok(Found {
        items: hits
            .iter()
            .map(|hit| Ranked { item: Item::of(call, &snapshot.skills[hit.index]), score: hit.score })
            .collect(),
    })
}

/// The few skills that a user's message plainly calls for.
pub(super) fn suggest<'a>(call: &Call, snapshot: &'a Arc<Snapshot>, message: &str) -> Vec<&'a Entry> {
    let hits = call.library.skill_index.suggest(
        &documents(snapshot),
        message,
        |index| snapshot.skills[index].is_offered(),
        SUGGESTIONS,
    );
    hits.iter().map(|hit| &snapshot.skills[hit.index]).collect()
}

fn documents(snapshot: &Arc<Snapshot>) -> Arc<dyn Documents> {
    snapshot.clone()
}

fn found_text(found: &Found) -> String {
    if found.items.is_empty() {
        return "No skill matches. Try other words, or go on without one.".to_owned();
    }
    found.items.iter().map(|ranked| ranked.item.line(FOUND_DESCRIPTION)).collect()
}
