//! Writing records: new ones, new versions, and moves to and from the archive.

use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{
    privacy::Gate,
    record::{self, Kind, MAX_FILE_BYTES, Record, Sensitivity, State, time_text},
    records::{View, Viewer},
    shelf::Shelf,
    store::Store,
    version::{self, Placed, Saved, Text, Version, message, new_id},
    writer::{Step, Writer},
};
use crate::{
    disk,
    error::{Code, Error, Result},
    frontmatter::Frontmatter,
};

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
#[schemars(rename = "ForgottenMemory")]
pub struct Forgotten {
    #[serde(flatten)]
    pub placed: Placed,
    /// The id of the global record that it had replaced in its project, which counts there again.
    pub uncovers: Option<String>,
}

pub struct Editor<'a> {
    pub store: &'a Store<'a>,
    pub shelf: &'a Shelf,
    pub viewer: Viewer,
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
        // The new version names the old by its id, and would so supersede a copy of its file too.
        if let Some(copy) = view.live().find(|other| other.id == old.id && other.path != old.path) {
            let cause = format!("{} has the same id as {}", old.path, copy.path);
            return Err(Error::new(Code::Ambiguous, cause).hint("take the `id` line out of one, or forget it"));
        }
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
        let inherited = version::inherited(Frontmatter::parse(&file).map_err(record::unreadable)?.fields, &mut gate);
        // Marking a record by hand as secret says something of its subject, which an update does not change.
        let is_marked = old.sensitivity > Some(Sensitivity::Public) && !old.content.contains("<REDACTED>");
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
        let retire = (project == old.project).then(|| retired(writer.store, old, &id)).transpose()?;
        let version =
            Version { kind: old.kind, text, verdict, project, expires, supersedes: Some(old.id.clone()), inherited };
        version.save(&mut writer, &id, retire)
    }

    /// Moves a record to the archive. A model forgets a global record for its own project alone.
    pub fn forget(self, id: &str) -> Result<Forgotten> {
        let (mut writer, view) = self.begin(id)?;
        let (record, store, viewer) = (view.find(id, false)?, writer.store, &view.viewer);
        if record.is_archived {
            return Err(Error::not_found(format!("the memory `{}` is already forgotten", record.id)));
        } else if viewer.is_model {
            require_current(&view, record)?;
        }
        let hidden = |global: &Record| {
            forgotten_in(store, global, global.forgotten_in.iter().chain([&viewer.project]).collect())
        };
        let mut covered = view.covered(record);
        let (mut steps, mut path) = (Vec::new(), record.path.clone());
        if viewer.is_model && !viewer.owns(record) {
            steps.push(hidden(record)?);
        } else {
            // To a model its version and the global one are one memory. The user forgets it to have theirs back.
            steps.extend(covered.take_if(|_| viewer.is_model).map(hidden).transpose()?);
            path = moved(store, record, &store.layout.archive);
            steps.push(Step::Move(record.path.clone(), path.clone()));
        }
        let commit = writer.apply(&steps, &message("forget", &record.title))?;
        let placed = Placed { commit, ..Placed::of(record, store.layout.path(&path)) };
        Ok(Forgotten { placed, uncovers: covered.map(|global| global.id.clone()) })
    }

    /// Moves a record back from the archive. A global one that models have forgotten comes back here if it is
    /// forgotten here, or else everywhere.
    pub fn restore(self, id: &str) -> Result<Placed> {
        let (mut writer, view) = self.begin(id)?;
        let (record, store, here) = (view.find(id, true)?, writer.store, &view.viewer.project);
        if !record.is_archived && record.forgotten_in.is_empty() {
            return Err(Error::not_found(format!("the memory `{}` is not forgotten", record.id)));
        } else if view.viewer.is_model && !view.viewer.owns(record) {
            return Err(users_alone("restore a global memory"));
        }
        let (mut steps, path) = (Vec::new(), moved(store, record, &store.layout.memory));
        if record.forgotten_in.contains(here) {
            steps.push(forgotten_in(
                store,
                record,
                record.forgotten_in.iter().filter(|other| *other != here).collect(),
            )?);
        } else if !record.is_archived {
            steps.push(forgotten_in(store, record, Vec::new())?);
        }
        steps.extend(record.is_archived.then(|| Step::Move(record.path.clone(), path.clone())));
        let commit = writer.apply(&steps, &message("restore", &record.title))?;
        Ok(Placed { commit, ..Placed::of(record, store.layout.path(&path)) })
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
            steps.push(changed(writer.store, record, &changes)?);
        }
        // A global record that this one replaced in one project is now replaced in all.
        for old in view.earlier(record).take_while(|_| is_global).filter(|old| old.is_active) {
            steps.push(retired(writer.store, old, &record.id)?);
        }
        let commit = writer.apply(&steps, &message(if is_global { "global" } else { "local" }, &record.title))?;
        Ok(Placed { commit, project, ..Placed::of(record, writer.store.layout.path(&record.path)) })
    }

    /// The records are read under the lock, so that two writers never both change the same version.
    fn begin(self, id: &str) -> Result<(Writer<'a>, View)> {
        let writer = self.store.exists().then(|| Writer::begin(self.store)).transpose()?;
        let view = View::new(self.shelf.records(self.store), self.viewer);
        match writer {
            Some(writer) => Ok((writer, view)),
            // A mistyped id makes no repository.
            None => {
                view.find(id, false)?;
                let writer = Writer::begin(self.store)?;
                Ok((writer, View::new(self.shelf.records(self.store), view.viewer)))
            }
        }
    }
}

impl Placed {
    fn of(record: &Record, path: PathBuf) -> Self {
        let Record { id, kind, title, project, .. } = record;
        Self { id: id.clone(), kind: *kind, title: title.clone(), path, project: project.clone(), commit: None }
    }
}

fn read(store: &Store, record: &Record) -> Result<String> {
    disk::read_text(&store.layout.path(&record.path), MAX_FILE_BYTES)
}

fn changed(store: &Store, record: &Record, changes: &[(&str, Value)]) -> Result<Step> {
    Ok(Step::Write(record.path.clone(), record::with_fields(&read(store, record)?, changes)?.into()))
}

fn retired(store: &Store, old: &Record, successor: &str) -> Result<Step> {
    let now = time_text(Timestamp::now());
    changed(
        store,
        old,
        &[("updatedAt", now.into()), ("status", "superseded".into()), ("supersededBy", successor.into())],
    )
}

fn forgotten_in(store: &Store, record: &Record, projects: Vec<&String>) -> Result<Step> {
    changed(store, record, &[("forgottenIn", json!((!projects.is_empty()).then_some(projects)))])
}

/// The record's path under another root.
fn moved(store: &Store, record: &Record, root: &str) -> String {
    format!("{root}/{}", store.layout.record_name(&record.path).unwrap_or_default().0)
}

fn require_current(view: &View, record: &Record) -> Result<()> {
    match view.state(record) {
        State::Active | State::Expired => Ok(()),
        State::Forgotten => {
            Err(Error::not_found(format!("the memory `{}` is forgotten", record.id)).hint("restore it first"))
        }
        State::Superseded => {
            let latest = view.later(record).last().filter(|latest| latest.is_active);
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
