//! The long-lived state that every operation works on.

use std::{collections::HashSet, sync::Arc};

use parking_lot::Mutex;

use super::events::Event;
use crate::{
    catalog::{Catalog, Notice},
    config::{Home, Options},
    ledger::{Activity, Ledger},
    memory::Shelf,
    search::{Encoder, Index},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    OneCommand,
    /// Follows the disk as it changes.
    Live,
}

pub struct Library {
    pub home: Arc<Home>,
    pub catalog: Catalog,
    pub ledger: Arc<Ledger>,
    pub skill_index: Index,
    pub memory: Shelf,
    pub memory_index: Index,
    /// The ids of the skills in the open state.
    pub(super) opened: Mutex<HashSet<String>>,
    listener: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Library {
    /// Touches no file. `listener` gets the events that belong to no reply, on any thread.
    pub fn new(options: Options, lifetime: Lifetime, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        let (home, listener) = (Arc::new(Home::new(options)), Arc::new(listener));
        let ledger = Arc::new(Ledger::new(home.folder.join("ledger.db")));
        let (counts, notify) = (ledger.clone(), listener.clone());
        let catalog = Catalog::new(home.clone(), lifetime == Lifetime::Live, move |notice| match notice {
            Notice::Scanned => counts.record(Activity::Scan, ""),
            Notice::Changed(change) => notify(Event::Changed(change)),
            Notice::SettingsChanged => notify(Event::ConfigChanged {}),
        });
        let encoder = Arc::new(Encoder::new(home.folder.join("model")));
        let memory = Shelf::new(home.cache().join("records"), lifetime == Lifetime::Live);
        let memory_index = Index::new(home.cache().join("index").join("memory"), encoder.clone());
        let skill_index = Index::new(home.cache().join("index").join("skills"), encoder);
        Self { home, catalog, ledger, skill_index, memory, memory_index, opened: Mutex::default(), listener }
    }

    pub(super) fn notify(&self, event: Event) {
        (self.listener)(event);
    }

    /// Does all that dropping it would do for the next process, without freeing the memory.
    pub fn close(&self) {
        self.catalog.close();
        self.skill_index.close();
        self.memory_index.close();
        self.ledger.close();
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        self.close();
    }
}
