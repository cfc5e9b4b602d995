//! What the user has made HOT or disabled, by skill id.

use std::{collections::BTreeSet, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::{config::Home, disk::stored::Stored};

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
}
