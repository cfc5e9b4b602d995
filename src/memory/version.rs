//! One version of a record: its text within the limits and through the gate, and the file that it becomes.

use std::{
    hash::{BuildHasher, RandomState},
    path::PathBuf,
};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::{
    privacy::{self, Gate, Verdict},
    record::{self, FORMAT_VERSION, Kind, time_text},
    writer::{Step, Writer},
};
use crate::{
    error::{Code, Error, Result},
    frontmatter,
    text::{one_line, shorten},
};

const MAX_CONTENT_BYTES: usize = 1 << 20;
const MAX_LINE_CHARS: usize = 500;
const MAX_TAGS: usize = 24;
const MAX_SLUG_BYTES: usize = 48;

/// What a record says.
#[derive(Default)]
pub struct Text {
    pub title: String,
    pub content: String,
    pub tags: Vec<String>,
    pub source: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "SavedMemory")]
pub struct Saved {
    #[serde(flatten)]
    pub placed: Placed,
    /// The id of the version that it replaces.
    pub supersedes: Option<String>,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "PlacedMemory")]
pub struct Placed {
    pub id: String,
    pub kind: Kind,
    pub title: String,
    pub path: PathBuf,
    /// Null for a global record.
    pub project: Option<String>,
    /// Null if nothing was committed.
    pub commit: Option<String>,
}

pub(super) struct Version {
    pub kind: Kind,
    pub text: Text,
    pub verdict: Verdict,
    pub project: Option<String>,
    pub expires: Option<Timestamp>,
    pub supersedes: Option<String>,
    /// Keys that the user added to the version before.
    pub inherited: Map<String, Value>,
}

impl Text {
    /// Checked against the limits, and through the gate.
    pub(super) fn screened(self, gate: &mut Gate) -> Result<Self> {
        let mut lines = std::iter::once(&self.title).chain(&self.tags).chain(&self.source);
        let too_large = |cause: &str| Err(Error::new(Code::TooLarge, cause));
        if self.content.len() > MAX_CONTENT_BYTES {
            return too_large("the content is over the limit of 1 MiB");
        } else if lines.any(|line| line.chars().nth(MAX_LINE_CHARS).is_some()) {
            return too_large("a title, tag or source is over the limit of 500 characters");
        }
        let mut tags = Vec::new();
        for tag in self.tags.iter().map(|tag| one_line(tag)).filter(|tag| !tag.is_empty()) {
            let tag = gate.pass("tags", &tag);
            if !tags.contains(&tag) {
                tags.push(tag);
            }
            if tags.len() > MAX_TAGS {
                return too_large("the tags are over the limit of 24");
            }
        }
        let text = Self {
            title: gate.pass("title", &one_line(&self.title)),
            content: gate.pass_under(&one_line(&self.title), "content", &record::tidy(&self.content)),
            source: self.source.map(|source| gate.pass("source", &one_line(&source))),
            tags,
        };
        match [("title", &text.title), ("content", &text.content)].iter().find(|(_, text)| text.trim().is_empty()) {
            Some((field, _)) => Err(Error::invalid(format!("the {field} is empty"))),
            None => Ok(text),
        }
    }
}

const OWN_KEYS: [&str; 16] = [
    "kind",
    "title",
    "branch",
    "source",
    "tags",
    "createdAt",
    "id",
    "updatedAt",
    "status",
    "supersedes",
    "supersededBy",
    "expiresAt",
    "sensitivity",
    "project",
    "forgottenIn",
    "formatVersion",
];

/// The keys of a record's frontmatter that are the user's own, through the gate.
pub(super) fn inherited(mut fields: Map<String, Value>, gate: &mut Gate) -> Map<String, Value> {
    fields.retain(|key, _| !OWN_KEYS.iter().any(|own| own.eq_ignore_ascii_case(key)));
    let mut values: Vec<_> = fields.values_mut().collect();
    while let Some(value) = values.pop() {
        match value {
            Value::String(text) => *text = gate.pass("frontmatter", text),
            Value::Array(items) => values.extend(items),
            Value::Object(fields) => values.extend(fields.values_mut()),
            _ => {}
        }
    }
    fields
}

impl Version {
    /// The new file is written first: should the old one then stay unmarked, the new one still supersedes it.
    pub fn save(self, writer: &mut Writer, id: &str, retire: Option<Step>) -> Result<Saved> {
        let Self { kind, text, verdict, project, expires, supersedes, inherited } = self;
        let (store, now) = (writer.store, Timestamp::now());
        let own = json!({
            "kind": kind, "title": text.title, "branch": store.branch()?, "source": text.source,
            "tags": (!text.tags.is_empty()).then_some(&text.tags), "createdAt": time_text(now), "id": id,
            "updatedAt": time_text(now), "status": "active", "supersedes": supersedes,
            "expiresAt": expires.map(time_text), "sensitivity": verdict.sensitivity, "project": project,
            "formatVersion": FORMAT_VERSION,
        });
        let mut fields = own.as_object().cloned().unwrap_or_default();
        fields.retain(|_, value| !value.is_null());
        fields.extend(inherited);
        let file = frontmatter::render(&fields, &format!("\n{}\n", text.content));
        let slug = Some(slug(&text.title)).filter(|slug| !slug.is_empty()).unwrap_or_else(|| "untitled".into());
        let path =
            format!("{}/{kind}/{}-{slug}-{}.md", store.layout.memory, now.strftime("%Y-%m-%dT%H-%M-%SZ"), &id[..8]);
        store.layout.record(&path, file.as_bytes())?;
        let steps: Vec<Step> = std::iter::once(Step::Write(path.clone(), file.into())).chain(retire).collect();
        let verb = if supersedes.is_some() { "update".into() } else { kind.to_string() };
        let commit = writer.apply(&steps, &message(&verb, &text.title))?;
        let placed =
            Placed { id: id.to_owned(), kind, title: text.title, path: store.layout.path(&path), project, commit };
        Ok(Saved { placed, supersedes, verdict })
    }
}

pub(super) fn message(verb: &str, title: &str) -> String {
    format!("memory({verb}): {}", shorten(&privacy::redact(&one_line(title)), 100))
}

/// The title's ASCII words, without any secret among them. It may be empty.
pub(super) fn slug(title: &str) -> String {
    let plain: String = privacy::redact(title).nfkd().filter(|c| !is_combining_mark(*c) && *c != '\'').collect();
    let words: Vec<&str> = plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut slug = words.join("-").to_ascii_lowercase();
    if slug.len() > MAX_SLUG_BYTES {
        slug.truncate(slug[..=MAX_SLUG_BYTES].rfind('-').unwrap_or(MAX_SLUG_BYTES));
    }
    slug
}

/// A random UUID. The standard library keys each of these hashers from the system's randomness.
pub(super) fn new_id() -> String {
    let [high, low] = [0, 1].map(|half| RandomState::new().hash_one((half, Timestamp::now())));
    let digits = format!("{:016x}{:016x}", high & !0xf000 | 0x4000, low >> 2 | 1 << 63);
    [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &digits[part]).join("-")
}
