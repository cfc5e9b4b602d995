//! Writing records: new ones, new versions, and moves to and from the archive.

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
    record::{self, FORMAT_VERSION, Kind, MAX_FILE_BYTES, Record, Sensitivity, State, time_text},
    records::{View, Viewer},
    shelf::Shelf,
    store::Store,
    writer::{Step, Writer},
};
use crate::{
    disk,
    error::{Code, Error, Result},
    frontmatter::{self, Frontmatter},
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

#[derive(Default)]
pub struct Revision {
    pub title: Option<String>,
    pub content: Option<String>,
    pub tags: Option<Vec<String>>,
    pub source: Option<String>,
    pub expires_at: Option<String>,
    /// Content and tags are added to the old ones.
    pub merges: bool,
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

pub struct Editor<'a> {
    pub store: &'a Store<'a>,
    pub shelf: &'a Shelf,
    pub viewer: Viewer,
}

struct Version {
    kind: Kind,
    text: Text,
    verdict: Verdict,
    project: Option<String>,
    expires: Option<Timestamp>,
    supersedes: Option<String>,
    /// Keys that the user added to the version before.
    inherited: Map<String, Value>,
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

impl<'a> Editor<'a> {
    pub fn remember(
        self,
        kind: Kind,
        text: Text,
        expires_at: Option<&str>,
        is_global: bool,
        mut gate: Gate,
    ) -> Result<Saved> {
        if is_global && self.viewer.is_model {
            return Err(users_alone("make a memory global"));
        }
        let expires = expiry(expires_at)?;
        let text = text.screened(&mut gate)?;
        let project = (!is_global).then_some(self.viewer.project);
        let version =
            Version { kind, text, verdict: gate.close()?, project, expires, supersedes: None, inherited: Map::new() };
        version.save(&mut Writer::begin(self.store)?, &new_id(), None)
    }

    pub fn update(self, id: &str, revision: Revision, mut gate: Gate) -> Result<Saved> {
        let Revision { title, content, tags, source, expires_at, merges } = revision;
        if title.is_none()
            && tags.is_none()
            && expires_at.is_none()
            && content.as_ref().is_none_or(|text| text.trim().is_empty())
        {
            return Err(Error::invalid("the update changes nothing").hint("give the new content"));
        }
        let (mut writer, view) = self.begin(id)?;
        let old = view.find(id, false)?;
        require_current(&view, old)?;
        let keeps_content = merges || content.is_none();
        let text = Text {
            title: title.unwrap_or_else(|| old.title.clone()),
            content: match content {
                Some(added) if merges => format!("{}\n\n{}", old.content, record::tidy(&added)),
                content => content.unwrap_or_else(|| old.content.clone()),
            },
            tags: match tags {
                Some(added) if merges => [old.tags.clone(), added].concat(),
                tags => tags.unwrap_or_else(|| old.tags.clone()),
            },
            source: source.or_else(|| old.source.clone()),
        };
        let text = text.screened(&mut gate)?;
        let file = read(writer.store, old)?;
        let mut inherited = Frontmatter::parse(&file).map_err(record::unreadable)?.fields;
        // Marking a record by hand as secret says something of its subject, which an update does not change.
        let is_marked = old.sensitivity > Some(Sensitivity::Public) && !old.content.contains("<REDACTED>");
        screen_values(inherited.iter_mut().filter(|(key, _)| !is_own_key(key)).map(|(_, value)| value), &mut gate);
        let mut verdict = gate.close()?;
        if keeps_content || is_marked {
            verdict.sensitivity = verdict.sensitivity.max(old.sensitivity.unwrap_or_default());
        }
        // What a model writes stays in its project, so the global record goes on serving the others.
        let project = if view.viewer.is_model { Some(view.viewer.project.clone()) } else { old.project.clone() };
        let pending = old.expires_ms.filter(|_| view.state(old) != State::Expired);
        let expires = match expires_at {
            Some(typed) => expiry(Some(&typed))?,
            None => pending.and_then(|time| Timestamp::from_millisecond(time).ok()),
        };
        let id = new_id();
        let retire = (project == old.project).then(|| retired(&file, old, &id)).transpose()?;
        let version =
            Version { kind: old.kind, text, verdict, project, expires, supersedes: Some(old.id.clone()), inherited };
        version.save(&mut writer, &id, retire)
    }

    /// Moves a record to the archive, or back from it. A model forgets a global record for its own project alone.
    pub fn shelve(self, id: &str, archives: bool) -> Result<Placed> {
        let (mut writer, view) = self.begin(id)?;
        let (record, layout) = (view.find(id, !archives)?, &writer.store.layout);
        let is_confined = view.viewer.is_model && !view.viewer.owns(record);
        let is_hidden = !record.is_archived && !record.forgotten_in.is_empty();
        if record.is_archived == archives && !is_hidden {
            let state = if archives { "already" } else { "not" };
            return Err(Error::not_found(format!("the memory `{}` is {state} forgotten", record.id)));
        }
        if !archives && is_confined {
            return Err(users_alone("restore a global memory"));
        }
        if archives && view.viewer.is_model {
            require_current(&view, record)?;
        }
        if is_confined || is_hidden && !archives {
            return hide(&mut writer, record, &view.viewer.project, archives);
        }
        let (root, verb) = if archives { (&layout.archive, "forget") } else { (&layout.memory, "restore") };
        let path = format!("{root}/{}", layout.record_name(&record.path).unwrap_or_default().0);
        let commit = writer.apply(&[Step::Move(record.path.clone(), path.clone())], &message(verb, &record.title))?;
        Ok(Placed { commit, ..Placed::of(record, layout.path(&path)) })
    }

    /// Makes a record global, or this project's.
    pub fn rescope(self, id: &str, is_global: bool) -> Result<Placed> {
        let (mut writer, view) = self.begin(id)?;
        let record = view.find(id, false)?;
        require_current(&view, record)?;
        let project = (!is_global).then(|| view.viewer.project.clone());
        let mut steps = Vec::new();
        if project != record.project {
            let changes = [("project", json!(project)), ("updatedAt", time_text(Timestamp::now()).into())];
            steps.push(Step::Write(
                record.path.clone(),
                record::with_fields(&read(writer.store, record)?, &changes)?.into(),
            ));
        }
        // A global record that this one replaced in one project is now replaced in all.
        let earlier = std::iter::successors(Some(record), |later| view.find(later.supersedes.as_ref()?, false).ok());
        for old in earlier.skip(1).take(1000).filter(|old| is_global && old.is_active && old.id != record.id) {
            steps.push(retired(&read(writer.store, old)?, old, &record.id)?);
        }
        let commit = writer.apply(&steps, &message(if is_global { "global" } else { "local" }, &record.title))?;
        Ok(Placed { commit, project, ..Placed::of(record, writer.store.layout.path(&record.path)) })
    }

    /// The records are read under the lock, so that two writers never both change the same version.
    fn begin(self, id: &str) -> Result<(Writer<'a>, View)> {
        let mut view = View::new(self.shelf.records(self.store), self.viewer);
        if !self.store.exists() {
            view.find(id, false)?;
        }
        let writer = Writer::begin(self.store)?;
        view.records = self.shelf.records(self.store);
        Ok((writer, view))
    }
}

/// Takes a global record out of one project, or brings it back: there if it is hidden there, or else everywhere.
fn hide(writer: &mut Writer, record: &Record, project: &String, hides: bool) -> Result<Placed> {
    let mut projects = record.forgotten_in.clone();
    if hides {
        projects.push(project.clone());
    } else {
        projects.retain(|other| other != project && record.forgotten_in.contains(project));
    }
    let change = ("forgottenIn", json!((!projects.is_empty()).then_some(projects)));
    let step = Step::Write(record.path.clone(), record::with_fields(&read(writer.store, record)?, &[change])?.into());
    let commit = writer.apply(&[step], &message(if hides { "forget" } else { "restore" }, &record.title))?;
    Ok(Placed { commit, ..Placed::of(record, writer.store.layout.path(&record.path)) })
}

impl Placed {
    fn of(record: &Record, path: PathBuf) -> Self {
        let Record { id, kind, title, project, .. } = record;
        Self { id: id.clone(), kind: *kind, title: title.clone(), path, project: project.clone(), commit: None }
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

fn is_own_key(key: &str) -> bool {
    OWN_KEYS.iter().any(|own| own.eq_ignore_ascii_case(key))
}

fn screen_values<'a>(values: impl Iterator<Item = &'a mut Value>, gate: &mut Gate) {
    let mut values: Vec<_> = values.collect();
    while let Some(value) = values.pop() {
        match value {
            Value::String(text) => *text = gate.pass("frontmatter", text),
            Value::Array(items) => values.extend(items),
            Value::Object(fields) => values.extend(fields.values_mut()),
            _ => {}
        }
    }
}

impl Version {
    /// The new file is written first: should the old one then stay unmarked, the new one still supersedes it.
    fn save(self, writer: &mut Writer, id: &str, retire: Option<Step>) -> Result<Saved> {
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
        fields.extend(inherited.into_iter().filter(|(key, _)| !is_own_key(key)));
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

fn read(store: &Store, record: &Record) -> Result<String> {
    disk::read_text(&store.layout.path(&record.path), MAX_FILE_BYTES)
}

fn retired(file: &str, old: &Record, successor: &str) -> Result<Step> {
    let now = time_text(Timestamp::now());
    let changes = [("updatedAt", now.into()), ("status", "superseded".into()), ("supersededBy", successor.into())];
    Ok(Step::Write(old.path.clone(), record::with_fields(file, &changes)?.into()))
}

fn require_current(view: &View, record: &Record) -> Result<()> {
    match view.state(record) {
        State::Active | State::Expired => Ok(()),
        State::Forgotten => {
            Err(Error::not_found(format!("the memory `{}` is forgotten", record.id)).hint("restore it first"))
        }
        State::Superseded => {
            let latest = std::iter::successors(view.successor(record), |next| view.successor(next)).take(1000).last();
            let hint = latest.map_or("search for its newer version".into(), |latest| format!("use `{}`", latest.id));
            Err(Error::new(Code::Conflict, format!("the memory `{}` has been superseded", record.id)).hint(hint))
        }
    }
}

/// Models write an empty text for "none".
fn expiry(typed: Option<&str>) -> Result<Option<Timestamp>> {
    typed.filter(|typed| !typed.trim().is_empty()).map(record::parse_time).transpose()
}

pub(super) fn users_alone(act: &str) -> Error {
    Error::new(Code::Forbidden, format!("only the user may {act}")).hint("ask them to do it")
}

fn message(verb: &str, title: &str) -> String {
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
fn new_id() -> String {
    let [high, low] = [0, 1].map(|half| RandomState::new().hash_one((half, Timestamp::now())));
    let digits = format!("{:016x}{:016x}", high & !0xf000 | 0x4000, low >> 2 | 1 << 63);
    [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &digits[part]).join("-")
}
