//! The stored formats: the home's `registry.json` and a project's `repertoire.lock.json`.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::revision::is_safe_name;
use crate::{
    config::Home,
    disk::stored::{self, Stored},
    error::{Code, Error, Result},
};

pub const REGISTRY_FILE: &str = "registry.json";
pub const LOCK_FILE: &str = "repertoire.lock.json";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "SourceKind")]
pub enum Kind {
    #[default]
    Git,
    Folder,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    pub kind: Kind,
    pub url: String,
    /// Where new skills are looked for.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The last one that was looked at.
    pub commit: Option<String>,
    /// The folders that new skills are looked for in; the empty one is the whole source.
    pub subfolders: BTreeSet<String>,
    /// The skills that the user did not choose, or uninstalled. They are never new.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub passed_over: BTreeSet<String>,
    /// The names of the skills that have appeared since, by path.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub new: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "UpstreamState")]
pub enum State {
    #[default]
    Active,
    /// Its source no longer has it.
    Missing,
}

/// One installed skill, and the upstream version that it is at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    pub name: String,
    pub source: String,
    /// In the source.
    pub path: String,
    /// From the zone's root.
    pub folder: String,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub commit: Option<String>,
    pub hash: String,
    pub adapter: String,
    #[serde(default)]
    pub state: State,
}

impl Pin {
    pub fn id(&self) -> String {
        super::join(&self.source, &self.path)
    }
}

/// A whole lock file, and the part of the registry that is like one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pins {
    pub sources: BTreeMap<String, Source>,
    /// By canonical id.
    pub skills: BTreeMap<String, Pin>,
}

impl Stored for Pins {
    const VERSION: u64 = 1;
}

impl Pins {
    /// Reads a lock file, whose folders have one part, or the registry's pins, whose folders have two.
    pub fn load(path: &Path, depth: usize) -> Result<Self> {
        let pins: Self = stored::load(path)?;
        pins.check(path, depth)?;
        Ok(pins)
    }

    /// A lock file comes with a clone, and must not aim a write or a removal anywhere else.
    fn check(&self, path: &Path, depth: usize) -> Result<()> {
        let mut folders = BTreeSet::new();
        for (id, pin) in &self.skills {
            let is_hash = pin.hash.strip_prefix("sha256:").is_some_and(super::fetch::is_commit);
            let fault = if pin.folder.split('/').count() != depth || !pin.folder.split('/').all(is_safe_name) {
                "a folder that is not a plain name"
            } else if !folders.insert(&pin.folder) {
                "another skill's folder"
            } else if !is_hash || !pin.commit.as_deref().is_none_or(super::fetch::is_commit) {
                "a hash or a commit that is none"
            } else if !self.sources.contains_key(&pin.source) || *id != pin.id() {
                "a source that the file does not list, or that its id does not name"
            } else {
                continue;
            };
            let cause = format!("{} is damaged: `{id}` has {fault}", path.display());
            return Err(Error::new(Code::Damaged, cause).hint("repair it, or restore it from a backup"));
        }
        Ok(())
    }

    pub fn of_source<'a>(&'a self, source: &'a str) -> impl Iterator<Item = (&'a String, &'a Pin)> {
        self.skills.iter().filter(move |(_, pin)| pin.source == source)
    }
}

/// An update that waits for the user's choice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conflict {
    /// The version that it would bring.
    pub pin: Pin,
    pub files: Vec<String>,
    pub marked_copy: PathBuf,
    /// Of the marked copy as it was written.
    pub marked_hash: String,
}

/// The version that was last put in a project's folder. A `git pull` moves the lock file's pin, not this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkout {
    pub pin: Pin,
    /// The hash that was pinned before the last update. Its original stays, as git may undo that update.
    pub previous: Option<String>,
}

/// The digest of each file that the user vouched for, by path.
pub type Grant = BTreeMap<String, String>;

/// What holds on this machine alone, by `Installed::key`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Local {
    pub trust: BTreeMap<String, Grant>,
    pub links: BTreeMap<String, BTreeSet<PathBuf>>,
    pub conflicts: BTreeMap<String, Conflict>,
    pub checkouts: BTreeMap<String, Checkout>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registry {
    #[serde(flatten)]
    pub pins: Pins,
    #[serde(flatten)]
    pub local: Local,
}

impl Stored for Registry {
    const VERSION: u64 = 1;
}

impl Registry {
    pub fn path(home: &Home) -> PathBuf {
        home.folder.join(REGISTRY_FILE)
    }

    pub fn load(home: &Home) -> Result<Self> {
        let (path, registry): (_, Self) = (Self::path(home), stored::load(&Self::path(home))?);
        registry.pins.check(&path, super::DEPTH)?;
        Ok(registry)
    }
}

/// Where an installed skill came from, as the catalog shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "SkillOrigin")]
pub struct Origin {
    #[serde(skip)]
    pub id: String,
    pub source: String,
    pub adapter: String,
    /// Whether its source no longer has it.
    pub missing: bool,
}

/// By folder from the zone's root.
pub type Origins = HashMap<String, Arc<Origin>>;

pub fn origins(path: &Path, depth: usize) -> Result<Origins> {
    let origin = |(id, Pin { folder, source, adapter, state, .. })| {
        (folder, Arc::new(Origin { id, source, adapter, missing: state == State::Missing }))
    };
    Ok(Pins::load(path, depth)?.skills.into_iter().map(origin).collect())
}
