//! Keeps the records in memory, and reads only the files that have changed.

use std::{
    collections::BTreeMap,
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    changes::Changes,
    record::{MAX_FILE_BYTES, Record},
    records::{Records, Unreadable},
    store::{Layout, Store},
};
use crate::disk::{self, Stamp, cached};

/// Raise it whenever the same file would give another `Record`.
const CACHE_VERSION: u32 = 3;
/// Fewer files are read again as fast as the cache would be written.
const MIN_READS_TO_CACHE: usize = 64;

#[derive(Serialize, Deserialize)]
struct File {
    /// `None` if the file could change and keep its stamp.
    stamp: Option<Stamp>,
    record: Result<Arc<Record>, String>,
}

struct Loaded {
    layout: Layout,
    files: BTreeMap<String, File>,
    changes: Option<Changes>,
    records: Option<Arc<Records>>,
}

pub struct Shelf {
    cache: PathBuf,
    is_live: bool,
    loaded: Mutex<Option<Loaded>>,
}

impl Shelf {
    /// Touches no file. A shelf that `is_live` will be asked again.
    pub fn new(cache: PathBuf, is_live: bool) -> Self {
        Self { cache, is_live, loaded: Mutex::default() }
    }

    /// The records as they are on disk now: the same `Arc` for as long as none changes.
    pub fn records(&self, store: &Store) -> Arc<Records> {
        let layout = &store.layout;
        if matches!(layout.folder.try_exists(), Ok(false)) {
            return Arc::default();
        }
        let key = format!("{CACHE_VERSION} {} {layout:?}", env!("CARGO_PKG_VERSION"));
        let cache = self.cache.join(format!("{:016x}", xxh3_64(key.as_bytes())));
        let mut loaded = self.loaded.lock();
        loaded.take_if(|loaded| loaded.layout != *layout);
        let loaded = loaded.get_or_insert_with(|| Loaded {
            layout: layout.clone(),
            files: cached::load(&cache),
            changes: self.is_live.then(Changes::new),
            records: None,
        });
        match loaded.changes.as_mut().and_then(Changes::take) {
            Some(changed) => drop(loaded.refresh(changed.into_iter().filter(|path| is_record(path)).collect(), true)),
            None if loaded.scan() >= MIN_READS_TO_CACHE => cached::save(&cache, &loaded.files),
            None => {}
        }
        loaded.snapshot()
    }
}

impl Loaded {
    /// Looks at every file, and says how many it had to read.
    fn scan(&mut self) -> usize {
        let Layout { memory, skills, archive, .. } = &self.layout;
        let (mut folders, mut paths, mut closed) = (vec![memory.clone(), archive.clone()], Vec::new(), Vec::new());
        while let Some(folder) = folders.pop() {
            let place = self.layout.path(&folder);
            self.changes.iter_mut().for_each(|changes| changes.follow(&place, &folder));
            let entries = fs::read_dir(&place).inspect_err(|error| {
                if error.kind() != ErrorKind::NotFound {
                    closed.push((folder.clone(), File { stamp: None, record: Err(error.to_string()) }));
                }
            });
            for entry in entries.into_iter().flatten().flatten() {
                let name = entry.file_name();
                let path = format!("{folder}/{}", name.to_string_lossy());
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    paths.extend(is_record(&path).then_some(path));
                } else if ![memory, skills, archive].contains(&&path) && !is_hidden(&path) {
                    folders.push(path);
                }
            }
        }
        paths.par_sort_unstable();
        let before = self.files.len();
        self.files.retain(|path, _| paths.binary_search(path).is_ok());
        self.records.take_if(|_| self.files.len() < before || !closed.is_empty());
        self.files.extend(closed);
        self.refresh(paths, false)
    }

    fn refresh(&mut self, paths: Vec<String>, are_changed: bool) -> usize {
        let look = |path: String| {
            let place = self.layout.path(&path);
            let metadata = place.symlink_metadata();
            let stamp = metadata.as_ref().ok().map(Stamp::from);
            if !are_changed && stamp.is_some() && self.files.get(&path).is_some_and(|file| file.stamp == stamp) {
                return None;
            }
            let stamp = stamp.filter(Stamp::is_settled);
            let record = match metadata {
                Err(_) if !are_changed && path.contains('\u{fffd}') => Err("its name is not UTF-8".to_owned()),
                Err(error) if error.kind() == ErrorKind::NotFound => return Some((path, None)),
                Ok(metadata) if metadata.is_symlink() => Err("it is a link, and links are not followed".to_owned()),
                _ => read(&self.layout, &path, &place),
            };
            Some((path, Some(File { stamp: stamp.filter(|_| record.is_ok()), record })))
        };
        let seen: Vec<_> = paths.into_par_iter().with_min_len(MIN_READS_TO_CACHE).filter_map(look).collect();
        let reads = seen.len();
        for (path, file) in seen {
            if self.files.get(&path).map(|old| &old.record) != file.as_ref().map(|new| &new.record) {
                self.records = None;
            }
            match file {
                Some(file) => self.files.insert(path, file),
                None => self.files.remove(&path),
            };
        }
        reads
    }

    fn snapshot(&mut self) -> Arc<Records> {
        let build = || {
            let (mut records, mut unreadable) = (Vec::with_capacity(self.files.len()), Vec::new());
            for (path, file) in self.files.iter().rev() {
                match &file.record {
                    Ok(record) => records.push(record.clone()),
                    Err(reason) => unreadable.push(Unreadable { path: self.layout.path(path), reason: reason.clone() }),
                }
            }
            Arc::new(Records::new(records, unreadable))
        };
        self.records.get_or_insert_with(build).clone()
    }
}

/// Editors and file systems keep their notes, old versions and trash in hidden files and folders.
fn is_hidden(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with('.'))
}

fn is_record(path: &str) -> bool {
    !is_hidden(path) && path.rsplit_once('.').is_some_and(|(_, suffix)| suffix.eq_ignore_ascii_case("md"))
}

fn read(layout: &Layout, path: &str, place: &Path) -> Result<Arc<Record>, String> {
    let record = disk::read(place, MAX_FILE_BYTES).and_then(|bytes| layout.record(path, &bytes));
    record.map(Arc::new).map_err(|error| error.to_string())
}
