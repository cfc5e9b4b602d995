//! The small files that decide a catalog's layout, with what is needed to notice when one changes.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::{
    disk::{self, Stamp},
    error::{Code, Error, Result},
};

const MAX_BYTES: u64 = 16 << 20;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    /// The files that could not be read. The catalog goes on without them, and says so.
    pub problems: Vec<(PathBuf, Error)>,
}

impl Inputs {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.stamps.iter().map(|(path, _)| path.as_path())
    }

    pub fn are_unchanged(&self) -> bool {
        self.stamps.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }

    /// What `load` makes of the file, or the default if it is absent or damaged.
    pub fn read<T: Default>(&mut self, path: &Path, load: impl FnOnce(&Path) -> Result<T>) -> T {
        let stamp = Stamp::of(path);
        self.stamps.push((path.to_owned(), stamp));
        let loaded = if stamp.is_some() { load(path) } else { Ok(T::default()) };
        loaded.unwrap_or_else(|error| {
            self.problems.push((path.to_owned(), error));
            T::default()
        })
    }

    /// While the file is damaged its last good copy holds, so that no disabled skill comes back.
    pub fn read_or_backup<T: Default>(&mut self, path: &Path, load: impl Fn(&Path) -> Result<T>) -> T {
        let problems = self.problems.len();
        let loaded = self.read(path, &load);
        if self.problems.len() == problems { loaded } else { self.read(&disk::stored::backup_of(path), load) }
    }

    pub fn parsed<T: Default>(&mut self, path: &Path, parse: impl FnOnce(&str) -> Result<T, String>) -> T {
        self.read(path, |path| match disk::read_text(path, MAX_BYTES)? {
            text if text.trim().is_empty() => Ok(T::default()),
            text => parse(&text)
                .map_err(|cause| Error::new(Code::Damaged, format!("{} cannot be read: {cause}", path.display()))),
        })
    }

    pub fn json<T: Default + DeserializeOwned>(&mut self, path: &Path) -> T {
        self.parsed(path, |text| serde_json::from_str(text).map_err(|error| error.to_string()))
    }
}
