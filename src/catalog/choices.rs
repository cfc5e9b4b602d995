//! What the user has made HOT or disabled, by skill id.

use std::{collections::BTreeSet, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::inputs::Inputs;
use crate::{
    cancel::Cancel,
    config::Home,
    disk::stored::{self, Stored},
    error::Result,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    pub hot: BTreeSet<String>,
    pub disabled: BTreeSet<String>,
}

impl Stored for Choices {
    const VERSION: u64 = 1;
}

impl Choices {
    pub fn path(home: &Home) -> PathBuf {
        home.folder.join("choices.json")
    }

    pub fn update<T>(home: &Home, cancel: &Cancel, change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        stored::update(&Self::path(home), cancel, |choices| {
            let result = change(choices);
            stored::save(&stored::backup_of(&Self::path(home)), choices).map(|()| result)
        })
    }

    /// Gives the second id the switches of the first.
    pub fn copy(&mut self, from: &str, to: &str) {
        for ids in [&mut self.hot, &mut self.disabled] {
            if ids.contains(from) {
                ids.insert(to.to_owned())
            } else {
                ids.remove(to)
            };
        }
    }

    pub fn forget(&mut self, id: &str) {
        self.hot.remove(id);
        self.disabled.remove(id);
    }

    pub(super) fn read(home: &Home, inputs: &mut Inputs) -> Self {
        inputs.read_or_backup(&Self::path(home), stored::load)
    }
}
