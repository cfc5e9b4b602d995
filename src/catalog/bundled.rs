//! The skills that the program carries, unpacked to files so that they open and run like any other.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use include_dir::{Dir, DirEntry, include_dir};
use parking_lot::Mutex;
use tempfile::TempDir;
use xxhash_rust::xxh3::Xxh3;

use crate::config::Home;

static SKILLS: Dir = include_dir!("$CARGO_MANIFEST_DIR/skills");

#[derive(Default)]
pub(super) struct Bundled {
    /// Stands in for a home that cannot be written to.
    scratch: Mutex<Option<TempDir>>,
}

impl Bundled {
    pub fn folder(&self, home: &Home) -> PathBuf {
        if let Some(folder) = &home.bundled_dir {
            return folder.clone();
        }
        let cached = home.cache().join("bundled");
        let in_scratch = || {
            let mut scratch = self.scratch.lock();
            *scratch = scratch.take().or_else(|| tempfile::tempdir().ok());
            unpack(scratch.as_ref()?.path()).ok()
        };
        unpack(&cached).ok().or_else(in_scratch).unwrap_or(cached)
    }

    pub fn remove_scratch(&self) {
        self.scratch.lock().take();
    }
}

/// Each release has a folder of its own, named by its content, which appears whole or not at all.
fn unpack(parent: &Path) -> io::Result<PathBuf> {
    let files = files_of(&SKILLS);
    let mut hasher = Xxh3::new();
    for file in &files {
        hasher.update(file.path().as_os_str().as_encoded_bytes());
        hasher.update(file.contents());
    }
    let folder = parent.join(format!("{:016x}", hasher.digest()));
    let is_whole = || {
        files.iter().all(|file| {
            fs::metadata(folder.join(file.path())).is_ok_and(|found| found.len() == file.contents().len() as u64)
        })
    };
    if !is_whole() {
        fs::create_dir_all(parent)?;
        let staged = tempfile::tempdir_in(parent)?;
        SKILLS.extract(staged.path())?;
        let place = || fs::rename(staged.path(), &folder).or_else(|error| if is_whole() { Ok(()) } else { Err(error) });
        place().or_else(|_| fs::remove_dir_all(&folder).and_then(|()| place()))?;
    }
    Ok(folder)
}

fn files_of(folder: &'static Dir) -> Vec<&'static include_dir::File<'static>> {
    let nested = folder.entries().iter().map(|entry| match entry {
        DirEntry::Dir(folder) => files_of(folder),
        DirEntry::File(file) => vec![file],
    });
    nested.flatten().collect()
}
