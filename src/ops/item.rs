//! A skill as a result shows it.

use std::{collections::HashSet, path::PathBuf, sync::Arc};

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::call::Call;
use crate::{
    catalog::{DisabledIn, Entry, Snapshot, menu},
    sources::registry::Origin,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "SkillState")]
pub enum State {
    Listed,
    Open,
    Disabled,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "SkillItem")]
pub struct Item {
    pub name: String,
    pub id: String,
    pub description: String,
    pub zone: String,
    /// The skill's folder, or its file if it is a flat one.
    pub path: PathBuf,
    pub bytes: u64,
    pub state: State,
    pub hot: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disabled_in: Option<DisabledIn>,
    /// False if the skill itself asks to be hidden from models.
    pub model_invocable: bool,
    pub user_invocable: bool,
    /// For a skill that came from a source.
    #[serde(flatten)]
    pub origin: Option<Arc<Origin>>,
    #[serde(skip)]
    is_called_by_id: bool,
}

impl Item {
    pub fn of(call: &Call, entry: &Entry) -> Self {
        Self::new(entry, call.library.opened.lock().contains(&entry.id))
    }

    fn new(entry: &Entry, is_open: bool) -> Self {
        let state = match entry.disabled_in {
            Some(_) => State::Disabled,
            None if is_open => State::Open,
            None => State::Listed,
        };
        Self {
            name: entry.card.name.clone(),
            id: entry.id.clone(),
            description: entry.card.description.clone(),
            zone: entry.zone.name.clone(),
            path: entry.path(),
            bytes: entry.card.bytes,
            state,
            hot: entry.hot,
            disabled_in: entry.disabled_in,
            model_invocable: entry.card.model_invocable,
            user_invocable: entry.card.user_invocable,
            origin: entry.origin.clone(),
            is_called_by_id: entry.handle() != entry.name(),
        }
    }

    /// Its name, or its id where the name would not lead to it.
    pub fn handle(&self) -> &str {
        if self.is_called_by_id { &self.id } else { &self.name }
    }

    /// One line for a model.
    pub fn line(&self, max_description_chars: usize) -> String {
        menu::Offer { handle: self.handle(), description: &self.description, group: menu::Group::Other }
            .line(max_description_chars)
    }
}

/// Items that are made as they are read, since a whole catalog's would be a second copy of it.
pub struct Items {
    snapshot: Arc<Snapshot>,
    places: Vec<usize>,
    opened: HashSet<String>,
}

impl Items {
    pub(super) fn new(call: &Call, snapshot: Arc<Snapshot>, places: Vec<usize>) -> Self {
        Self { snapshot, places, opened: call.library.opened.lock().clone() }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Item> {
        self.snapshot.at(&self.places).map(|entry| Item::new(entry, self.opened.contains(&entry.id)))
    }
}

impl Serialize for Items {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
