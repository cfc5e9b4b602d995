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
            stored::save(&backup_path(home), choices).map(|()| result)
        })
    }

    /// While the file is damaged its last good copy holds, so that no disabled skill comes back.
    pub(super) fn read(home: &Home, inputs: &mut Inputs) -> Self {
        let problems = inputs.problems.len();
        let choices = inputs.read(&Self::path(home), stored::load);
        if inputs.problems.len() == problems { choices } else { inputs.read(&backup_path(home), stored::load) }
    }
}

fn backup_path(home: &Home) -> PathBuf {
    home.folder.join("choices.backup.json")
}
