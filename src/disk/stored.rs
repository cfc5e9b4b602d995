//! The user's state as readable JSON files, each with a format version.

use std::path::{Path, PathBuf};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Holds, Lock};
use crate::{
    cancel::Cancel,
    error::{Code, Error, Result},
};

const MAX_BYTES: u64 = 256 << 20;

/// A file's content apart from its `version` key. A file that is not there reads as the default.
pub trait Stored: Default + Serialize + DeserializeOwned {
    const VERSION: u64;
}

/// Where a copy is kept, of the files that have one.
pub fn backup_of(path: &Path) -> PathBuf {
    path.with_extension("backup.json")
}

/// A damaged file is an error and is left as it is, so that no later write replaces it with an empty one.
pub fn load<T: Stored>(path: &Path) -> Result<T> {
    let Some(text) = super::optional(super::read_text(path, MAX_BYTES))? else { return Ok(T::default()) };
    let damaged = |cause: String| {
        let (error, backup) =
            (Error::new(Code::Damaged, format!("{} is damaged: {cause}", path.display())), backup_of(path));
        if backup.exists() {
            return error.hint(format!("copy {} over it, which is its last good state", backup.display()));
        }
        error.hint("repair it, restore it from a backup, or move it away to start afresh")
    };
    let mut value: Value = serde_json::from_str(&text).map_err(|error| damaged(error.to_string()))?;
    match value.as_object_mut().and_then(|object| object.shift_remove("version")).and_then(|version| version.as_u64()) {
        Some(version) if version == T::VERSION => {
            serde_json::from_value(value).map_err(|error| damaged(error.to_string()))
        }
        Some(version) => {
            let cause =
                format!("{} has format version {version}, and this release reads {}", path.display(), T::VERSION);
            Err(Error::new(Code::Damaged, cause).hint("upgrade Repertoire"))
        }
        None => Err(damaged("it has no version".into())),
    }
}

pub fn save<T: Stored>(path: &Path, content: &T) -> Result<()> {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        version: u64,
        #[serde(flatten)]
        content: &'a T,
    }
    let mut bytes = serde_json::to_vec_pretty(&Versioned { version: T::VERSION, content })
        .map_err(|error| Error::new(Code::Internal, format!("cannot write {}: {error}", path.display())))?;
    bytes.push(b'\n');
    super::write(path, &bytes, Holds::UserData)
}

/// Loads, changes and saves under a lock, so that two processes never lose each other's change.
pub fn update<T: Stored, R>(path: &Path, cancel: &Cancel, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
    let _lock = Lock::acquire(&path.with_extension("lock"), cancel)?;
    let mut content = load(path)?;
    let result = change(&mut content)?;
    save(path, &content)?;
    Ok(result)
}
