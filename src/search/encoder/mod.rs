//! The sentence encoder that every index of a process shares: which model is installed, and loading it on first use.

mod bert;
mod hub;
mod install;
mod model;
mod product;
mod tokenizer;
mod weights;

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

pub use install::{DEFAULT_MODEL, Origin};
pub use model::Model;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{
    disk::{Stamp, stored},
    error::{Code, Error, Result},
};

const MANIFEST: &str = "model.json";
const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";

/// What was installed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    /// Its name on Hugging Face, or the folder that it was copied from.
    pub name: String,
    pub revision: Option<String>,
    /// Names the folder of its files, and its vectors in the cache.
    pub id: String,
    pub bytes: u64,
    /// Whether a text's vector is the mean of its tokens', or else its first token's.
    pub mean_pooling: bool,
    /// The cosine of texts that have nothing to do with each other.
    pub unrelated_cosine: f32,
    /// The XXH3 hash of each file.
    pub checksums: BTreeMap<String, String>,
}

impl stored::Stored for Manifest {
    const VERSION: u64 = 1;
}

pub struct Installed {
    pub manifest: Manifest,
    folder: PathBuf,
    model: OnceLock<Result<Model>>,
}

impl Installed {
    /// Loads it, the first time.
    pub fn model(&self) -> Result<&Model> {
        let model = self.model.get_or_init(|| Model::load(&self.folder, &self.manifest).map_err(damaged));
        model.as_ref().map_err(Error::clone)
    }
}

fn damaged(error: Error) -> Error {
    Error::new(Code::Damaged, format!("the search model is damaged: {}", error.cause))
        .hint("search goes on by keywords; run `repertoire model install` to repair it")
}

pub struct Encoder {
    folder: PathBuf,
    seen: Mutex<Option<Seen>>,
}

struct Seen {
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    installed: Result<Arc<Installed>>,
}

impl Encoder {
    /// `folder` is where the model is kept: `model/` in our home. Nothing is read yet.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, seen: Mutex::default() }
    }

    /// The model as it is on disk now, since another process may install or remove one. Without one, this is one `stat`.
    pub fn installed(&self) -> Result<Option<Arc<Installed>>> {
        let (path, mut seen) = (self.folder.join(MANIFEST), self.seen.lock());
        let Some(stamp) = Stamp::of(&path) else {
            *seen = None;
            return Ok(None);
        };
        seen.take_if(|seen| seen.stamps.iter().any(|(path, stamp)| Stamp::of(path) != *stamp));
        let seen = seen.get_or_insert_with(|| {
            let installed = stored::load(&path).map_err(damaged).map(|manifest: Manifest| {
                Arc::new(Installed { folder: self.folder.join(&manifest.id), manifest, model: OnceLock::new() })
            });
            let files =
                installed.iter().flat_map(|model| [CONFIG, TOKENIZER, WEIGHTS].map(|file| model.folder.join(file)));
            let stamps = files.map(|file| (file.clone(), Stamp::of(&file))).chain([(path, Some(stamp))]).collect();
            Seen { stamps, installed }
        });
        seen.installed.clone().map(Some)
    }

    /// Why the installed model cannot be used, as far as is known without loading it.
    pub fn problem(&self) -> Option<Error> {
        self.installed().map_or_else(Some, |installed| installed?.model.get()?.as_ref().err().cloned())
    }
}
