//! How the folders on disk stand against their pins: which version each started from, and which have no pin.

use std::{collections::HashSet, path::Path};

use super::{
    address::Address,
    discover,
    files::Files,
    merge,
    plan::Plan,
    registry::{Checkout, Pin},
    report::{Item, Status},
    revision::Revision,
};
use crate::{disk, error::Result};

impl Plan<'_> {
    /// The version that the user's copy, whose hash is `found`, started from.
    pub fn base_pin<'b>(&'b self, id: &str, pin: &'b Pin, found: Option<&str>) -> &'b Pin {
        let Some(Checkout { pin: placed, .. }) = self.local.checkouts.get(&self.scope.key(id, &pin.folder)) else {
            return pin;
        };
        // Git moves a folder that it tracks along with the lock file, and leaves any other behind.
        let follows_pin = placed.hash == pin.hash
            || found.is_some_and(|found| found == pin.hash || (found != placed.hash && self.is_tracked(&pin.folder)));
        if follows_pin { pin } else { placed }
    }

    fn is_tracked(&self, folder: &str) -> bool {
        let list = || {
            // It fails where the project is no repository.
            let listed = self.context.git(&self.scope.root).command(["ls-files", "-z"]).text().unwrap_or_default();
            listed.split('\0').filter_map(|path| path.split('/').next()).map(String::from).collect()
        };
        self.tracked.get_or_init(list).contains(folder)
    }

    /// Notes which version a project's folder now has.
    pub fn note_checkout(&mut self, id: &str, pin: &Pin) {
        if self.scope.project.is_none() {
            return;
        }
        let key = self.scope.key(id, &pin.folder);
        let pinned = self.pins.skills.get(id).map(|earlier| earlier.hash.clone()).filter(|hash| *hash != pin.hash);
        let previous = pinned.or_else(|| self.local.checkouts.get(&key)?.previous.clone());
        self.local.checkouts.insert(key, Checkout { pin: pin.clone(), previous });
    }

    /// What was put in this project and has left its lock file. A folder that git tracks is git's to remove.
    pub fn unpinned(&self) -> Vec<(String, Pin)> {
        let pinned: HashSet<&String> = self.pins.skills.values().map(|pin| &pin.folder).collect();
        let here = self.local.checkouts.iter().filter(|(key, _)| Path::new(key).parent() == Some(&self.scope.root));
        let mut left: Vec<&Pin> = here.map(|(_, checkout)| &checkout.pin).collect();
        left.retain(|pin| !pinned.contains(&pin.folder) && !self.is_tracked(&pin.folder));
        if !left.is_empty() {
            // A disk that ignores letter case may have one folder under two spellings.
            let real = |folder: &String| disk::real(&self.scope.path_of(folder));
            let places: HashSet<_> = pinned.into_iter().map(real).collect();
            left.retain(|pin| !places.contains(&real(&pin.folder)));
        }
        left.into_iter().map(|pin| (pin.id(), pin.clone())).collect()
    }

    /// How an installed skill stands against its own pin, with no word from its source.
    pub fn survey(&self, id: &str, pin: &Pin) -> Item {
        let mut item = self.item(id, pin);
        let surveyed = self.read_folder(pin).and_then(|ours| {
            let Some(ours) = ours else { return Ok(Status::Absent) };
            let found = ours.hash();
            let base = self.base_pin(id, pin, Some(&found));
            item.edited = found != base.hash;
            if item.edited && self.options.diff {
                item.local_diff = merge::diff(self.context, &self.base(base).unwrap_or_default(), &ours)?;
            }
            Ok(match item.edited {
                _ if base.hash != pin.hash => Status::Changed,
                true => Status::Edited,
                false => Status::Unchanged,
            })
        });
        match surveyed {
            Ok(status) => Item { status, ..item },
            Err(error) => item.failed(error),
        }
    }

    /// A version's files: our own copy, or else the source's.
    pub fn base(&self, pin: &Pin) -> Option<Files> {
        self.scope.original(&pin.hash).or_else(|| {
            let address = Address::of(&pin.source, self.pins.sources.get(&pin.source)?, self.scope.base()).ok()?;
            let revision = Revision::open(self.context, &address, pin.commit.as_deref()).ok()?;
            let (offers, mut base) = (discover::offers(self.context, &revision, &pin.name).ok()?, None);
            let take = |mut batch: Vec<(_, Result<discover::Loaded>)>| {
                base = batch.pop().and_then(|(_, loaded)| loaded.ok()).map(|loaded| loaded.files);
                Ok(())
            };
            discover::load(self.context, &revision, &[offers.get(&pin.path)?], take).ok()?;
            base.filter(|files| files.hash() == pin.hash)
        })
    }
}
