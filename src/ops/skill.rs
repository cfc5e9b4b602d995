//! The second and third tiers of disclosure: a skill's text, and its files.

use std::path::PathBuf;

use base64::Engine;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    call::Call,
    events::Event,
    item::State,
    operation::{Effect, NameParams, Op},
};
use crate::{
    catalog::{Entry, Snapshot},
    error::{Code, Error, Result},
    ledger::Activity,
    skill::{files, present},
    sources::adapters::{self, RuntimeMode},
    text,
};

pub static OPEN: Op<OpenParams, Opened> =
    Op::new("skill.open", "Gives a skill's whole text and names its files.", Effect::Reads, open)
        .for_model(Opened::for_model);
pub static INSTRUCTIONS: Op<NameParams, Instructions> = Op::new(
    "skill.instructions",
    "Gives the text after a skill's frontmatter without opening it, for a host's own registry.",
    Effect::Reads,
    instructions,
)
.user_only();
pub static PEEK: Op<PeekParams, Peeked> = Op::new("skill.peek", "Reads one file inside a skill.", Effect::Reads, peek)
    .for_model(|peeked| peeked.content.clone());
pub static DROP: Op<NameParams, Dropped> =
    Op::new("skill.drop", "Takes a skill from the open state back to listed.", Effect::Reads, drop)
        .for_model(|dropped| format!("Released {}; its instructions no longer apply.", text::one_line(&dropped.name)));

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OpenParams {
    /// A skill's name or id.
    pub name: String,
    /// Opens a file over `max_open_bytes` too.
    #[serde(default)]
    pub force: bool,
    /// For a skill whose text depends on the runtime, as a k-skill's does.
    #[serde(default)]
    pub runtime_mode: RuntimeMode,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "OpenedSkill")]
pub struct Opened {
    pub name: String,
    pub id: String,
    pub zone: String,
    /// The whole SKILL.md.
    pub body: String,
    pub bytes: u64,
    /// The skill's folder, or its file if it is a flat one.
    pub path: PathBuf,
    /// The SKILL.md itself.
    pub file: PathBuf,
    /// Its other files, relative to the folder: at most 200.
    pub files: Vec<String>,
    pub state: State,
    #[serde(skip)]
    plugin_root: Option<PathBuf>,
}

impl Opened {
    pub fn for_model(&self) -> String {
        present::for_model(
            &self.name,
            &self.body,
            self.file.parent().unwrap_or(&self.path),
            self.plugin_root.as_deref(),
            &self.files,
        )
    }
}

/// The skill's text as it is on disk now.
pub(super) fn text_of(entry: &Entry) -> Result<String> {
    text_for(entry, RuntimeMode::default())
}

fn text_for(entry: &Entry, mode: RuntimeMode) -> Result<String> {
    let adapter = entry.origin.as_ref().map_or(adapters::STANDARD, |origin| &origin.adapter);
    adapters::text(adapter, &entry.location(), mode)
}

fn open(call: &Call, params: OpenParams) -> Result<Opened> {
    let (snapshot, entry) = call.find(&params.name)?;
    open_entry(call, &snapshot, &entry, &params)
}

pub(super) fn open_entry(call: &Call, snapshot: &Snapshot, entry: &Entry, params: &OpenParams) -> Result<Opened> {
    let (location, body) = (entry.location(), text_for(entry, params.runtime_mode)?);
    let (bytes, limit) = (body.len() as u64, snapshot.layout.settings.config.max_open_bytes);
    if bytes > limit && !params.force {
        let cause = format!("`{}` is {bytes} bytes, over `max_open_bytes` ({limit})", entry.name());
        return Err(Error::new(Code::TooLarge, cause).hint("pass `force` (`--force`) to open it all the same"));
    }
    let (name, id) = (entry.name().to_owned(), entry.id.clone());
    call.library.opened.lock().insert(id.clone());
    call.library.ledger.record(Activity::Open, &id);
    call.emit(Event::Engage { name: name.clone(), id: id.clone(), bytes });
    Ok(Opened {
        name,
        id,
        zone: entry.zone.name.clone(),
        body,
        bytes,
        path: entry.path(),
        files: files::list(&location),
        file: location.file,
        state: State::Open,
        plugin_root: entry.zone.plugin_root.clone(),
    })
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "SkillInstructions")]
pub struct Instructions {
    pub text: String,
    /// Where its relative paths start.
    pub folder: PathBuf,
}

fn instructions(call: &Call, params: NameParams) -> Result<Instructions> {
    let (_, entry) = call.find(&params.name)?;
    Ok(Instructions {
        text: present::instructions(&text_of(&entry)?).to_owned(),
        folder: entry.location().folder().to_owned(),
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PeekParams {
    /// A skill's name or id.
    pub name: String,
    /// Relative to the skill's folder.
    pub path: String,
    /// Gives the bytes as base64, whatever they are.
    #[serde(default)]
    pub binary: bool,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "SkillFile")]
pub struct Peeked {
    pub name: String,
    pub path: String,
    pub content: String,
    pub bytes: u64,
    /// Whether `content` is base64.
    pub binary: bool,
}

/// Images and fonts are rarely under the cap for text, and do not go into a context as text.
const MIN_BINARY_CAP_BYTES: u64 = 8 << 20;

fn peek(call: &Call, params: PeekParams) -> Result<Peeked> {
    let PeekParams { name, path, binary } = params;
    let (snapshot, entry) = call.find(&name)?;
    let cap = snapshot.layout.settings.config.peek_cap_bytes;
    let bytes = files::read(&entry.location(), &path, cap.max(MIN_BINARY_CAP_BYTES))?;
    let as_text = text::decode(&bytes).ok().filter(|text| !text.contains('\0'));
    if as_text.is_some() && !binary && bytes.len() as u64 > cap {
        let cause = format!("`{path}` is {} bytes, over `peek_cap_bytes` ({cap})", bytes.len());
        return Err(Error::new(Code::TooLarge, cause)
            .hint(format!("raise that setting, or read it in {}", entry.path().display())));
    }
    let content = match as_text {
        _ if binary => base64::engine::general_purpose::STANDARD.encode(&bytes),
        Some(text) => text.into_owned(),
        None => {
            return Err(Error::new(Code::NotText, format!("`{path}` is a binary file, not UTF-8 text"))
                .hint("pass `binary` to get it as base64"));
        }
    };
    Ok(Peeked { name: entry.name().to_owned(), path, content, bytes: bytes.len() as u64, binary })
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DroppedSkill")]
pub struct Dropped {
    pub name: String,
    pub id: String,
    pub state: State,
    pub was_open: bool,
}

fn drop(call: &Call, params: NameParams) -> Result<Dropped> {
    let (_, entry) = call.find(&params.name)?;
    let (name, id) = (entry.name().to_owned(), entry.id);
    let was_open = call.library.opened.lock().remove(&id);
    if was_open {
        call.emit(Event::Release { name: name.clone(), id: id.clone() });
    }
    Ok(Dropped { name, id, state: State::Listed, was_open })
}
