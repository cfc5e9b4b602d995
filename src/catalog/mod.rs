//! Every skill on the machine, as immutable snapshots that a rescan swaps.

pub mod audit;
mod bundled;
mod cache;
mod census;
mod choices;
pub mod conversation;
pub mod doctor;
mod documents;
mod entry;
mod hosts;
mod inputs;
mod interests;
mod layout;
pub mod menu;
mod scan;
mod snapshot;
mod state;
mod watch;
mod zones;

use std::{path::Path, sync::Arc};

pub use choices::Choices;
pub use entry::{Broken, DisabledIn, Entry, Unlisted};
use parking_lot::Mutex;
pub use snapshot::{Change, Snapshot};
pub use state::Notice;
use state::{Stale, State};
use watch::Watcher;
pub use zones::Zone;

use crate::{
    config::Home,
    error::{Code, Error, Result},
};

enum Following {
    Never,
    AfterFirstScan,
    Watching(Watcher),
}

pub struct Catalog {
    state: Arc<State>,
    following: Mutex<Following>,
}

impl Catalog {
    /// A `live` catalog follows the disk from its first scan on.
    pub fn new(home: Arc<Home>, live: bool, observer: impl Fn(Notice) + Send + Sync + 'static) -> Self {
        let following = if live { Following::AfterFirstScan } else { Following::Never };
        Self { state: Arc::new(State::new(home, Box::new(observer))), following: Mutex::new(following) }
    }

    /// The project's catalog, scanned if this is the first time. Settings and choices are never stale.
    pub fn snapshot(&self, project: &Path) -> Result<Arc<Snapshot>> {
        let settings = self.state.home.settings()?;
        let is_current = |view: &Arc<Snapshot>| view.layout.settings == settings && view.layout.inputs.are_unchanged();
        self.state.view(project).filter(is_current).map_or_else(|| self.refresh(project, &Stale::default()), Ok)
    }

    /// Stats every skill now, and reads those that changed.
    pub fn rescan(&self, project: &Path) -> Result<Arc<Snapshot>> {
        self.refresh(project, &Stale { everything: true, ..Stale::default() })
    }

    /// `rescan`, for only the zones that have just been written to.
    pub fn rescan_zones(&self, project: &Path, is_written: impl Fn(&Zone) -> bool) -> Result<Arc<Snapshot>> {
        let known = self.state.view(project).map(|view| view.layout.zones.clone()).unwrap_or_default();
        let zones = known.into_iter().filter(|zone| is_written(zone)).collect();
        self.refresh(project, &Stale { zones, ..Stale::default() })
    }

    /// Whether the disk has been read for this project.
    pub fn has_scanned(&self, project: &Path) -> bool {
        self.state.view(project).is_some()
    }

    fn refresh(&self, project: &Path, stale: &Stale) -> Result<Arc<Snapshot>> {
        let snapshot = self.state.refresh(stale, Some(project))?;
        let mut following = self.following.lock();
        match &*following {
            Following::Never => {}
            Following::AfterFirstScan => *following = Following::Watching(Watcher::start(self.state.clone())),
            Following::Watching(watcher) => watcher.refreshed(),
        }
        snapshot.ok_or_else(|| Error::new(Code::Internal, "the scan gave no catalog"))
    }

    /// Stops watching, and leaves the scans for the next process.
    pub fn close(&self) {
        let following = std::mem::replace(&mut *self.following.lock(), Following::Never);
        drop(following);
        self.state.save();
        self.state.bundled.remove_scratch();
    }
}
