//! All the records at one moment, and what one caller in one project may see of them.

use std::{
    borrow::Cow,
    cmp::Reverse,
    iter,
    path::{Path, PathBuf},
    sync::Arc,
};

use ahash::AHashMap;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::record::{Record, State};
use crate::{
    disk,
    environment::Environment,
    error::{Code, Error, Result},
    search::{Documents, Heading},
    text::shorten,
};

/// The start of a record says most about it, so it ranks as a skill's description does.
const LEAD_CHARS: usize = 300;
const MIN_ID_PREFIX: usize = 6;
/// Edits by hand can make versions supersede each other in a ring.
const MAX_VERSIONS: usize = 1000;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "UnreadableRecord")]
pub struct Unreadable {
    pub path: PathBuf,
    pub reason: String,
}

#[derive(Default)]
pub struct Records {
    /// Newest first, and the archive after the rest.
    pub all: Vec<Arc<Record>>,
    pub unreadable: Vec<Unreadable>,
    unarchived: usize,
    /// By id, the records that say they supersede it.
    successors: AHashMap<String, Vec<Arc<Record>>>,
}

impl Records {
    pub(super) fn new(mut all: Vec<Arc<Record>>, unreadable: Vec<Unreadable>) -> Self {
        all.sort_by_cached_key(|record| (record.is_archived, Reverse(record.created_ms)));
        let unarchived = all.partition_point(|record| !record.is_archived);
        let mut successors = AHashMap::<_, Vec<_>>::new();
        for record in &all[..unarchived] {
            if let Some(id) = record.supersedes.as_ref().filter(|id| **id != record.id) {
                successors.entry(id.clone()).or_default().push(record.clone());
            }
        }
        Self { all, unreadable, unarchived, successors }
    }
}

impl Documents for Records {
    fn count(&self) -> usize {
        self.unarchived
    }

    fn key(&self, index: usize) -> u128 {
        self.all[index].key
    }

    fn heading(&self, index: usize) -> Heading<'_> {
        let Record { title, content, tags, .. } = &*self.all[index];
        let lead = content.char_indices().nth(LEAD_CHARS).map_or(content.as_str(), |(end, _)| &content[..end]);
        Heading { name: title, description: lead, keywords: tags.join(", ").into() }
    }

    fn body(&self, index: usize) -> Result<Cow<'_, str>> {
        Ok(self.all[index].content.as_str().into())
    }
}

pub struct Viewer {
    /// As records note it.
    pub project: String,
    pub is_model: bool,
}

impl Viewer {
    /// A project below the user's home is noted from `~`, so that it is the same project on their other machines.
    pub fn new(project: &Path, environment: &Environment, is_model: bool) -> Self {
        let real = disk::real(project);
        let project = match real.strip_prefix(disk::real(&environment.user_home())) {
            Ok(below) => disk::slashed(&Path::new("~").join(below)),
            Err(_) => real.to_string_lossy().into_owned(),
        };
        Self { project, is_model }
    }

    pub fn owns(&self, record: &Record) -> bool {
        record.project.as_ref() == Some(&self.project)
    }

    /// Whether the record is global or this project's.
    pub fn is_concerned(&self, record: &Record) -> bool {
        record.project.is_none() || self.owns(record)
    }

    pub fn sees(&self, record: &Record) -> bool {
        !self.is_model || self.is_concerned(record)
    }
}

pub struct View {
    pub records: Arc<Records>,
    pub viewer: Viewer,
    now_ms: i64,
}

impl View {
    pub fn new(records: Arc<Records>, viewer: Viewer) -> Self {
        Self { records, viewer, now_ms: Timestamp::now().as_millisecond() }
    }

    pub fn state(&self, record: &Record) -> State {
        if record.is_archived || record.forgotten_in.contains(&self.viewer.project) {
            State::Forgotten
        } else if !record.is_active || self.successor(record).is_some() {
            State::Superseded
        } else if record.expires_ms.is_some_and(|expiry| expiry <= self.now_ms) {
            State::Expired
        } else {
            State::Active
        }
    }

    /// A project's own version of a global record takes its place in that project alone, until it is forgotten.
    pub fn successor(&self, record: &Record) -> Option<&Record> {
        let next_of = |record: &Record| self.records.successors.get(&record.id);
        let stands = |next: &Arc<Record>| {
            let versions = iter::successors(Some(next), |later| next_of(later)?.first());
            self.viewer.is_concerned(next) && versions.take(MAX_VERSIONS).any(|version| version.is_active)
        };
        next_of(record)?.iter().find(|next| next.project == record.project || stands(next)).map(Arc::as_ref)
    }

    /// The versions after this one, the oldest first.
    pub(super) fn later(&self, record: &Record) -> impl Iterator<Item = &Record> {
        iter::successors(self.successor(record), |next| self.successor(next)).take(MAX_VERSIONS)
    }

    /// The versions before this one, the newest first.
    pub(super) fn earlier<'a>(&'a self, record: &'a Record) -> impl Iterator<Item = &'a Record> {
        let before =
            |later: &&Record| self.find(later.supersedes.as_ref()?, false).ok().filter(|old| old.id != record.id);
        iter::successors(Some(record), before).skip(1).take(MAX_VERSIONS)
    }

    /// The global record whose place this one takes in its project.
    pub(super) fn covered<'a>(&'a self, record: &'a Record) -> Option<&'a Record> {
        let project = record.project.as_ref().filter(|_| record.is_active)?;
        let global = self.earlier(record).find(|old| old.project.is_none());
        global.filter(|old| old.is_active && !old.is_archived && !old.forgotten_in.contains(project))
    }

    pub fn is_live(&self, record: &Record) -> bool {
        self.viewer.sees(record) && self.state(record) == State::Active
    }

    pub fn visible(&self) -> impl Iterator<Item = &Record> {
        self.records.all.iter().map(Arc::as_ref).filter(|record| self.viewer.sees(record))
    }

    pub fn live(&self) -> impl Iterator<Item = &Record> {
        self.visible().filter(|record| self.state(record) == State::Active)
    }

    /// By its id, the start of its id, or its file's name. One in the archive comes second, or first if `archived`.
    pub fn find(&self, id: &str, archived: bool) -> Result<&Record> {
        let id = id.trim();
        let is_file = |record: &Record| {
            let stem = record.path.strip_suffix(".md").unwrap_or(&record.path);
            stem.strip_suffix(id.strip_suffix(".md").unwrap_or(id))
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        let is_meant = |record: &&Record| id.len() >= MIN_ID_PREFIX && record.id.starts_with(id) || is_file(record);
        let mut found: Vec<&Record> = self.visible().filter(|record| record.id == id).collect();
        if found.is_empty() {
            found.extend(self.visible().filter(is_meant));
        }
        if found.iter().any(|record| record.is_archived == archived) {
            found.retain(|record| record.is_archived == archived);
        }
        match found[..] {
            [record] => Ok(record),
            [] => Err(Error::not_found(format!("there is no memory `{}`", shorten(id, 80))).hint("search for its id")),
            _ => {
                let paths: Vec<&str> = found.iter().take(5).map(|record| record.path.as_str()).collect();
                Err(Error::new(Code::Ambiguous, format!("`{id}` fits {} memories", found.len()))
                    .hint(format!("give one of their paths: {}", paths.join(", "))))
            }
        }
    }
}
