//! Finding, listing and exporting records.

use std::{path::PathBuf, sync::Arc};

use jiff::Timestamp;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use super::{records::IdParams, store, view};
use crate::{
    error::{Code, Error, Result},
    frontmatter,
    memory::{Kind, Record, Sensitivity, State, Store, Unreadable, View, privacy},
    ops::{Call, Effect, Op, catalog::MODEL_PAGE},
    search::{Documents, Hit, Query},
    text::shorten,
};

/// How much of each record a list gives a model.
const PREVIEW_CHARS: usize = 200;

pub static RECALL: Op<RecallParams, Recalled> =
    Op::new("memory.recall", "Ranks the live records by title, tags and content.", Effect::Reads, recall)
        .for_model(recalled_text);
pub static SHOW: Op<IdParams, Item> =
    Op::new("memory.show", "Gives one whole record, in any state.", Effect::Reads, show);
pub static TIMELINE: Op<TimelineParams, Timeline> =
    Op::new("memory.timeline", "Lists records, newest first.", Effect::Reads, timeline).for_model(timeline_text);
pub static EXPORT: Op<ExportParams, Export> =
    Op::new("memory.export", "Gives the live records, without the secret ones, as one text.", Effect::Reads, export)
        .for_model(|export| format!("{}\n{} in all; pass `offset` for others.", export.text, export.count));

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Memory")]
pub struct Item {
    pub id: String,
    pub kind: Kind,
    pub title: String,
    pub content: String,
    /// Whether a budget cut the content short.
    pub truncated: bool,
    pub tags: Vec<String>,
    pub status: State,
    /// Null for a global record.
    pub project: Option<String>,
    pub source: Option<String>,
    /// As its file says.
    pub sensitivity: Option<Sensitivity>,
    pub created_at: Option<String>,
    pub updated_at: Option<String>,
    pub expires_at: Option<String>,
    pub supersedes: Option<String>,
    pub superseded_by: Option<String>,
    pub path: PathBuf,
}

impl Item {
    fn of(store: &Store, view: &View, record: &Record, max_chars: usize) -> Self {
        let time = |ms: Option<i64>| Some(format!("{:.3}", Timestamp::from_millisecond(ms?).ok()?));
        let content = if max_chars == 0 { String::new() } else { shorten(&record.content, max_chars).into_owned() };
        Self {
            id: record.id.clone(),
            kind: record.kind,
            title: record.title.clone(),
            truncated: content != record.content,
            content,
            tags: record.tags.clone(),
            status: view.state(record),
            project: record.project.clone(),
            source: record.source.clone(),
            sensitivity: record.sensitivity,
            created_at: time(record.created_ms),
            updated_at: time(record.updated_ms),
            expires_at: time(record.expires_ms),
            supersedes: record.supersedes.clone(),
            superseded_by: record.superseded_by.clone().or_else(|| Some(view.successor(record)?.id.clone())),
            path: store.layout.path(&record.path),
        }
    }

    /// As JSON, so that no record's text can pass for another record.
    fn line(&self) -> String {
        let date = self.created_at.as_deref().and_then(|time| time.get(..10));
        let mut line =
            json!({ "id": self.id, "kind": self.kind, "date": date, "title": self.title, "content": self.content });
        // A model that took a part for the whole would drop the rest in an update.
        if self.truncated {
            line["truncated"] = true.into();
        }
        format!("{line}\n")
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecallParams {
    /// Any text. Without one, the newest records.
    #[serde(default)]
    pub query: String,
    /// The same request in English, if it is in another language.
    pub english: Option<String>,
    pub kind: Option<Kind>,
    pub tag: Option<String>,
    /// `memory.recall_top_k` if not given.
    #[serde(alias = "topK")]
    pub limit: Option<usize>,
    /// `memory.recall_min_score` if not given.
    #[serde(alias = "minScore")]
    pub min_score: Option<f64>,
    /// For all the content together; `memory.recall_max_chars` if not given.
    #[serde(alias = "maxChars")]
    pub max_chars: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Recalled {
    /// Best first.
    pub items: Vec<Ranked>,
    /// The files that could not be searched. A model is not told of them.
    pub broken: Vec<Unreadable>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "RankedMemory")]
pub struct Ranked {
    #[serde(flatten)]
    pub item: Item,
    /// Above 0 and at most 1.
    pub score: f32,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TimelineParams {
    /// `active` if not given.
    pub status: Option<State>,
    pub kind: Option<Kind>,
    pub tag: Option<String>,
    pub limit: Option<usize>,
    pub offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Timeline {
    /// Before the limit.
    pub count: usize,
    pub items: Vec<Item>,
    pub broken: Vec<Unreadable>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ExportFormat")]
pub enum Format {
    #[default]
    Json,
    Markdown,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExportParams {
    #[serde(default)]
    pub format: Format,
    /// `confidential` if not given. Only the user may ask for `secret`.
    #[serde(alias = "maxSensitivity")]
    pub max_sensitivity: Option<Sensitivity>,
    pub offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemoryExport")]
pub struct Export {
    pub format: Format,
    pub count: usize,
    /// How many were too sensitive.
    pub withheld: usize,
    pub text: String,
    pub broken: Vec<Unreadable>,
}

fn fits(record: &Record, kind: Option<Kind>, tag: Option<&str>) -> bool {
    kind.is_none_or(|kind| kind == record.kind) && tag.is_none_or(|tag| tag.is_empty() || record.has_tag(tag))
}

fn page(call: &Call, limit: Option<usize>) -> usize {
    limit.unwrap_or(usize::MAX).min(if call.is_model() { MODEL_PAGE } else { usize::MAX })
}

/// A file that cannot be read may be any project's, and its name holds its title.
pub(super) fn broken(view: &View) -> Vec<Unreadable> {
    if view.viewer.is_model { Vec::new() } else { view.records.unreadable.clone() }
}

fn recall(call: &Call, params: RecallParams) -> Result<Recalled> {
    let store = store(call)?;
    let (view, config) = (view(call, &store), store.config());
    let all = &view.records.all;
    let keep = |index: usize| fits(&all[index], params.kind, params.tag.as_deref()) && view.is_live(&all[index]);
    let limit = page(call, params.limit.or(Some(config.recall_top_k))).min(all.len());
    let hits = if params.query.trim().is_empty() || limit == 0 {
        (0..all.len()).filter(|index| keep(*index)).take(limit).map(|index| Hit { index, score: 1.0 }).collect()
    } else {
        let documents: Arc<dyn Documents> = view.records.clone();
        let query = Query { text: &params.query, english: params.english.as_deref() };
        call.library.memory_index.search(&documents, query, keep, limit, &call.cancel)?
    };
    let min_score = params.min_score.unwrap_or(config.recall_min_score) as f32;
    let mut room = params.max_chars.unwrap_or(config.recall_max_chars);
    let items = hits.iter().filter(|hit| hit.score >= min_score).map(|hit| {
        let item = Item::of(&store, &view, &all[hit.index], room);
        room -= item.content.chars().count();
        Ranked { item, score: hit.score }
    });
    Ok(Recalled { items: items.collect(), broken: broken(&view) })
}

fn show(call: &Call, params: IdParams) -> Result<Item> {
    let store = store(call)?;
    let view = view(call, &store);
    let record = view.find(&params.id, false)?;
    if view.state(record) == State::Forgotten && call.is_model() {
        return Err(Error::not_found(format!("the memory `{}` is forgotten", record.id)));
    }
    Ok(Item::of(&store, &view, record, usize::MAX))
}

fn timeline(call: &Call, params: TimelineParams) -> Result<Timeline> {
    let store = store(call)?;
    let (view, state) = (view(call, &store), params.status.unwrap_or(State::Active));
    if state == State::Forgotten && call.is_model() {
        return Err(Error::new(Code::Forbidden, "only the user may list forgotten memories"));
    }
    let is_listed = |record: &&Record| fits(record, params.kind, params.tag.as_deref()) && view.state(record) == state;
    let records: Vec<&Record> = view.visible().filter(is_listed).collect();
    let max_chars = if call.is_model() { PREVIEW_CHARS } else { usize::MAX };
    let shown = records.iter().skip(params.offset.unwrap_or(0)).take(page(call, params.limit));
    let items = shown.map(|record| Item::of(&store, &view, record, max_chars)).collect();
    Ok(Timeline { count: records.len(), items, broken: broken(&view) })
}

fn export(call: &Call, params: ExportParams) -> Result<Export> {
    let ceiling = params.max_sensitivity.unwrap_or(Sensitivity::Confidential);
    if ceiling == Sensitivity::Secret && call.is_model() {
        return Err(Error::new(Code::Forbidden, "only the user may export secret memories"));
    }
    let store = store(call)?;
    let view = view(call, &store);
    let live: Vec<&Record> = view.live().collect();
    let allowed: Vec<&Record> =
        live.par_iter().copied().filter(|record| privacy::sensitivity(record) <= ceiling).collect();
    let shown = allowed.iter().skip(params.offset.unwrap_or(0)).take(page(call, None));
    let objects = shown.filter_map(|record| {
        let mut fields = json!(Item::of(&store, &view, record, usize::MAX)).as_object()?.clone();
        fields.retain(|key, value| !value.is_null() && !["path", "truncated"].contains(&key.as_str()));
        Some(fields)
    });
    let text = match params.format {
        Format::Json => {
            // One record at a time: a tree of them all takes several times the memory of its text.
            let mut writer = serde_json::Serializer::pretty(Vec::new());
            writer.collect_seq(objects).map_err(|error| Error::new(Code::Internal, error.to_string()))?;
            String::from_utf8(writer.into_inner()).unwrap_or_default() + "\n"
        }
        Format::Markdown => objects
            .map(|mut fields| {
                let content = fields.shift_remove("content").unwrap_or_default();
                frontmatter::render(&fields, &format!("\n{}\n\n", content.as_str().unwrap_or_default()))
            })
            .collect(),
    };
    Ok(Export {
        format: params.format,
        count: allowed.len(),
        withheld: live.len() - allowed.len(),
        text,
        broken: broken(&view),
    })
}

fn recalled_text(recalled: &Recalled) -> String {
    if recalled.items.is_empty() {
        return "No memory matches.".to_owned();
    }
    recalled.items.iter().map(|ranked| ranked.item.line()).collect()
}

fn timeline_text(timeline: &Timeline) -> String {
    let lines: String = timeline.items.iter().map(Item::line).collect();
    format!("{lines}{} of {} shown.", timeline.items.len(), timeline.count)
}
