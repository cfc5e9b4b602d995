//! One call: who makes it, from where, and the events that it has caused.

use std::{
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
};

use parking_lot::Mutex;
use serde::Deserialize;

use super::{
    events::{Event, Progress},
    library::Library,
};
use crate::{
    cancel::Cancel,
    catalog::{Entry, Snapshot, Zone},
    config::Settings,
    environment::{Environment, project_root},
    error::{Code, Result},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caller {
    #[default]
    User,
    Model,
}

/// What a front knows of a call beside its parameters.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub caller: Caller,
    pub cwd: Option<PathBuf>,
    /// The conversation's sandbox allows no writes.
    pub read_only: bool,
    pub cancel: Cancel,
}

pub struct Call<'a> {
    pub library: &'a Library,
    pub caller: Caller,
    pub cwd: PathBuf,
    pub read_only: bool,
    pub cancel: Cancel,
    /// A person said yes to the question that `memory.screen` had about this call.
    pub(super) is_approved: AtomicBool,
    events: Mutex<Vec<Event>>,
}

impl Library {
    pub fn begin(&self, context: Context) -> Call<'_> {
        let Context { caller, cwd, read_only, cancel } = context;
        let environment = &self.home.environment;
        let cwd = environment.resolve(&environment.cwd, cwd.unwrap_or_default());
        Call {
            library: self,
            caller,
            cwd,
            read_only,
            cancel,
            is_approved: AtomicBool::new(false),
            events: Mutex::default(),
        }
    }
}

impl Call<'_> {
    pub fn is_model(&self) -> bool {
        self.caller == Caller::Model
    }

    pub fn environment(&self) -> &Environment {
        &self.library.home.environment
    }

    pub fn project(&self) -> PathBuf {
        project_root(&self.cwd)
    }

    pub fn settings(&self) -> Result<Arc<Settings>> {
        self.library.home.settings()
    }

    pub fn snapshot(&self) -> Result<Arc<Snapshot>> {
        self.library.catalog.snapshot(&self.project())
    }

    pub fn rescan(&self) -> Result<Arc<Snapshot>> {
        self.library.catalog.rescan(&self.project())
    }

    /// For after a change to skills' files, so that it shows at once.
    pub fn rescan_zones(&self, is_written: impl Fn(&Zone) -> bool) -> Result<Arc<Snapshot>> {
        self.library.catalog.rescan_zones(&self.project(), is_written)
    }

    /// For a report on the disk as it is now, whatever the watcher has yet to see.
    pub fn fresh_snapshot(&self) -> Result<Arc<Snapshot>> {
        if self.library.catalog.has_scanned(&self.project()) { self.rescan() } else { self.snapshot() }
    }

    /// Whether this caller may know of the skill.
    pub fn sees(&self, entry: &Entry) -> bool {
        entry.is_seen(self.is_model())
    }

    /// The skill with that name or id, and the snapshot that it is in.
    pub fn find(&self, name: &str) -> Result<(Arc<Snapshot>, Entry)> {
        let find_in = |snapshot: Arc<Snapshot>| {
            snapshot.find(name, self.is_model()).map(|entry| (snapshot.clone(), entry.clone()))
        };
        let could_be_stale = self.library.catalog.has_scanned(&self.project());
        let found = find_in(self.snapshot()?);
        // A skill written or removed a moment ago may not have reached the watcher yet.
        let is_missing = found
            .as_ref()
            .map_or_else(|error| error.code == Code::NotFound, |(_, entry)| !entry.location().file.exists());
        if is_missing && could_be_stale { find_in(self.rescan()?) } else { found }
    }

    /// Delivered with the reply.
    pub fn emit(&self, event: Event) {
        self.events.lock().push(event);
    }

    pub fn into_events(self) -> Vec<Event> {
        self.events.into_inner()
    }

    /// Delivered at once. `counts` is how many are done, and of how many.
    pub fn progress(&self, operation: &'static str, message: impl Into<String>, counts: Option<(u64, u64)>) {
        let (done, total) = counts.unzip();
        self.library.notify(Event::Progress(Progress { operation, message: message.into(), done, total }));
    }
}
