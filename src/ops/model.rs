//! Installing and removing the model that finds by meaning.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    call::Call,
    memory,
    operation::{Effect, NoParams, Op},
};
use crate::{
    error::Result,
    search::encoder::{DEFAULT_MODEL, Origin},
};

pub const OFFER: &str = "`repertoire model install` adds search by meaning and across languages (a 223 MB download)";
const PROGRESS_EVERY: Duration = Duration::from_millis(100);

pub static INSTALL: Op<ModelParams, ModelStatus> = Op::new(
    "model.install",
    "Downloads or copies a model for search by meaning, and embeds the skills that have no vector.",
    Effect::Writes,
    install,
)
.user_only();

pub static STATUS: Op<NoParams, ModelStatus> = Op::new(
    "model.status",
    "Checks the installed model, and counts the skills that it has embedded.",
    Effect::Reads,
    status,
)
.user_only();

pub static REMOVE: Op<NoParams, ModelRemoval> =
    Op::new("model.remove", "Removes the model and its vectors.", Effect::Writes, remove).user_only();

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelParams {
    /// `owner/name` on Hugging Face, or a folder. If not given, the installed model, or else the default one.
    pub name: Option<String>,
    /// A commit, branch or tag on Hugging Face.
    pub revision: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct ModelSummary {
    pub installed: bool,
    pub name: Option<String>,
    /// The commit, for a model from Hugging Face.
    pub revision: Option<String>,
    pub bytes: u64,
    /// Why search goes without it, if it does.
    pub problem: Option<String>,
    /// How to get one, if there is none.
    pub hint: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
pub struct ModelStatus {
    #[serde(flatten)]
    pub model: ModelSummary,
    pub skills: usize,
    /// How many of them have a vector.
    pub embedded: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct ModelRemoval {
    /// False if there was none.
    pub removed: bool,
}

impl ModelSummary {
    /// Without loading the model.
    pub(super) fn of(call: &Call) -> Self {
        let encoder = call.library.skill_index.encoder();
        let found =
            Self { installed: true, problem: encoder.problem().map(|error| error.to_string()), ..Self::default() };
        match encoder.installed() {
            Ok(Some(model)) => {
                let manifest = model.manifest.clone();
                Self { name: Some(manifest.name), revision: manifest.revision, bytes: manifest.bytes, ..found }
            }
            Ok(None) => Self { hint: Some(OFFER), ..Self::default() },
            Err(_) => found,
        }
    }
}

fn install(call: &Call, params: ModelParams) -> Result<ModelStatus> {
    let (index, environment) = (&call.library.skill_index, call.environment());
    let name = params.name.as_deref().or(params.revision.is_some().then_some(DEFAULT_MODEL));
    let origin =
        name.map(|name| Origin::parse(name, params.revision.as_deref(), &call.cwd, environment)).transpose()?;
    let last = Mutex::new(None::<Instant>);
    let progress = |message: &str, done: u64, total: u64| {
        let mut last = last.lock();
        if done == total || last.is_none_or(|last| last.elapsed() >= PROGRESS_EVERY) {
            *last = Some(Instant::now());
            call.progress("model.install", message, Some((done, total)));
        }
    };
    let downloading = |file: &str, done, total| progress(&format!("Downloading {file}"), done, total);
    index.encoder().install(origin, environment, &downloading, &call.cancel)?;
    index.embed(&*call.snapshot()?, &|done, total| progress("Embedding skills", done, total), &call.cancel)?;
    if let Some(records) = memory::documents(call) {
        let embedding = |done, total| progress("Embedding memories", done, total);
        call.library.memory_index.embed(&*records, &embedding, &call.cancel)?;
    }
    status(call, NoParams {})
}

fn status(call: &Call, _: NoParams) -> Result<ModelStatus> {
    let (index, snapshot) = (&call.library.skill_index, call.snapshot()?);
    // Loading it is what finds damage.
    if let Ok(Some(installed)) = index.encoder().installed() {
        let _ = installed.model();
    }
    Ok(ModelStatus {
        model: ModelSummary::of(call),
        skills: snapshot.skills.len(),
        embedded: index.embedded(&*snapshot),
    })
}

fn remove(call: &Call, _: NoParams) -> Result<ModelRemoval> {
    let removed = call.library.skill_index.encoder().remove(&call.cancel)?;
    call.library.skill_index.forget_vectors();
    call.library.memory_index.forget_vectors();
    Ok(ModelRemoval { removed })
}
