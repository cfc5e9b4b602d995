//! Writing, changing and forgetting records.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{gate, store, viewer};
use crate::{
    config::PrivacyMode,
    error::Result,
    memory::{
        Kind, Store,
        edit::{Editor, Forgotten, Revision},
        privacy::{self, Found, Verdict},
        version::{Placed, Saved, Text},
    },
    ops::{Call, Effect, Op},
};

pub static REMEMBER: Op<RememberParams, Saved> =
    Op::new("memory.remember", "Saves a record, and commits it.", Effect::Writes, remember).for_model(saved_text);
pub static UPDATE: Op<UpdateParams, Saved> =
    Op::new("memory.update", "Saves a new version of a record, which supersedes it.", Effect::Writes, update)
        .for_model(saved_text);
pub static FORGET: Op<IdParams, Forgotten> = Op::new(
    "memory.forget",
    "Moves a record to the archive. A model forgets a global one for its project alone.",
    Effect::Writes,
    |call, params: IdParams| editor(call, &store(call)?).forget(&params.id),
)
.for_model(|forgotten| format!("Forgot {} for this project. The user can restore it.", forgotten.placed.id));
pub static RESTORE: Op<IdParams, Placed> =
    Op::new("memory.restore", "Moves a record back from the archive.", Effect::Writes, |call, params: IdParams| {
        editor(call, &store(call)?).restore(&params.id)
    })
    .for_model(|placed| format!("Restored {}.", placed.id));
pub static SCOPE: Op<ScopeParams, Placed> = Op::new(
    "memory.scope",
    "Makes a record global, or this project's.",
    Effect::Writes,
    |call, params: ScopeParams| editor(call, &store(call)?).rescope(&params.id, params.global),
)
.user_only();
pub static SCREEN: Op<ScreenParams, Screened> =
    Op::new("memory.screen", "Says whether the user should be asked before a text is saved.", Effect::Reads, screen)
        .user_only();

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "MemoryIdParams")]
pub struct IdParams {
    /// A record's id, its first six characters or more, or its file's name.
    pub id: String,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RememberParams {
    pub kind: Kind,
    pub title: String,
    pub content: String,
    #[serde(default)]
    pub tags: Vec<String>,
    /// An ISO 8601 date or time, from which on it is not recalled.
    #[serde(alias = "expiresAt")]
    pub expires_at: Option<String>,
    /// Where it was learned.
    pub source: Option<String>,
    /// For every project, and not only this one. The user's alone.
    #[serde(default)]
    pub global: bool,
    /// The user has agreed to store secrets as they are. It counts only in the privacy mode `ask`.
    #[serde(default)]
    pub keep_secrets: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "MemoryUpdateParams")]
pub struct UpdateParams {
    pub id: String,
    pub content: Option<String>,
    /// Adds the content and tags to the old ones.
    #[serde(default)]
    pub merge: bool,
    /// The same choice, as dsh-evolve-in-git words it.
    pub mode: Option<Mode>,
    pub title: Option<String>,
    pub tags: Option<Vec<String>>,
    /// An empty text lifts the expiry.
    #[serde(alias = "expiresAt")]
    pub expires_at: Option<String>,
    pub source: Option<String>,
    /// As in `memory.remember`.
    #[serde(default)]
    pub keep_secrets: bool,
}

#[derive(PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "MemoryUpdateMode")]
pub enum Mode {
    Overwrite,
    Merge,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScopeParams {
    pub id: String,
    /// False ties it to the project of the call.
    pub global: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScreenParams {
    pub text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Screened {
    pub found: Vec<Found>,
    /// What to ask, if the privacy mode is `ask` and a secret was found. On a yes, pass `keep_secrets`.
    pub question: Option<String>,
}

fn editor<'a>(call: &'a Call, store: &'a Store) -> Editor<'a> {
    Editor { store, shelf: &call.library.memory, viewer: viewer(call) }
}

fn remember(call: &Call, params: RememberParams) -> Result<Saved> {
    let RememberParams { kind, title, content, tags, expires_at, source, global, keep_secrets } = params;
    let (store, text) = (store(call)?, Text { title, content, tags, source });
    editor(call, &store).remember(kind, text, expires_at.as_deref(), global, gate(call, &store, keep_secrets))
}

fn update(call: &Call, params: UpdateParams) -> Result<Saved> {
    let UpdateParams { id, content, merge, mode, title, tags, expires_at, source, keep_secrets } = params;
    let revision = Revision { title, content, tags, source, expires_at, merges: merge || mode == Some(Mode::Merge) };
    let store = store(call)?;
    editor(call, &store).update(&id, revision, gate(call, &store, keep_secrets))
}

fn screen(call: &Call, params: ScreenParams) -> Result<Screened> {
    let store = store(call)?;
    let mut gate = gate(call, &store, false);
    gate.pass("text", &params.text);
    let asks = store.config().privacy_mode == PrivacyMode::Ask && !gate.found().is_empty();
    let question =
        asks.then(|| format!("Found {}. Store that unredacted, in git for good?", privacy::describe(gate.found())));
    Ok(Screened { found: gate.found().to_vec(), question })
}

/// A sentence, or nothing if nothing was taken out.
pub fn redaction_text(verdict: &Verdict) -> String {
    if verdict.redacted.is_empty() {
        String::new()
    } else {
        format!(" Redacted {}.", privacy::describe(&verdict.redacted))
    }
}

fn saved_text(saved: &Saved) -> String {
    format!("Saved for this project as {}.{}", saved.placed.id, redaction_text(&saved.verdict))
}
