//! Finding the skills that fit a request.

use std::{sync::Arc, time::Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    call::Call,
    catalog::{MODEL_PAGE, check_zone},
    item::Item,
    model::ModelSummary,
    operation::{Effect, Op},
};
use crate::{
    catalog::{Entry, Snapshot},
    error::Result,
    nearest::nearest,
    search::{Documents, Hit, Query},
    text::escape_tags,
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
    /// What to try, if nothing was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// Why the installed model took no part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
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
    let model = ModelSummary::of(call);
    let hint = (hits.is_empty() && limit > 0).then(|| {
        let names = (0..snapshot.skills.len()).filter(|index| keep(*index)).map(|index| snapshot.skills[index].name());
        let near = nearest(params.query.trim(), names).map(|name| format!("did you mean `{name}`?"));
        let offer = model.hint.filter(|_| !call.is_model()).map(String::from);
        near.into_iter().chain(offer).collect::<Vec<_>>().join(" ")
    });
    let ranked = |hit: &Hit| Ranked { item: Item::of(call, &snapshot.skills[hit.index]), score: hit.score };
    let items = hits.iter().map(ranked).collect();
    Ok(Found { items, hint: hint.filter(|hint| !hint.is_empty()), warning: model.problem })
}

/// The few skills that a user's message plainly calls for, within 300 ms of `since`.
pub(super) fn suggest<'a>(call: &Call, snapshot: &'a Arc<Snapshot>, message: &str, since: Instant) -> Vec<&'a Entry> {
    let hits = call.library.skill_index.suggest(
        &documents(snapshot),
        message,
        since,
        |index| snapshot.skills[index].is_offered(),
        SUGGESTIONS,
    );
    hits.iter().map(|hit| &snapshot.skills[hit.index]).collect()
}

pub(super) fn documents(snapshot: &Arc<Snapshot>) -> Arc<dyn Documents> {
    snapshot.clone()
}

fn found_text(found: &Found) -> String {
    if found.items.is_empty() {
        let next = found.hint.as_deref().map_or("try other words, or go on without one.".into(), escape_tags);
        return format!("No skill matches; {next}");
    }
    found.items.iter().map(|ranked| ranked.item.line(FOUND_DESCRIPTION)).collect()
}
