//! Finds or builds the segments for a set of documents, and keeps them in a folder that processes share.
//!
//! Files never change, and any of them may vanish or fail to be written: the worst outcome is indexing again.

use std::{
    cmp::Reverse,
    fs::{self, File},
    panic::resume_unwind,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::{Duration, Instant, SystemTime},
};

use ahash::AHashSet;
use parking_lot::RwLock;

use super::{
    Documents,
    segment::{Builder, MAX_DOCUMENTS, Segment},
    view::{Cover, Part, View},
};
use crate::{
    cancel::Cancel,
    disk::{self, Holds, Lock},
    error::Result,
};

/// Changes with the layout of a segment, and with how text becomes terms.
const EXTENSION: &str = "terms3";
const LOCK: &str = "build.lock";
/// Fewer documents than this are indexed in no time.
const FEW: usize = 128;
const MAX_SMALL_PARTS: usize = 8;
const MAX_THREADS: usize = 8;
const MAX_SEGMENT_BYTES: u64 = 1 << 32;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const KEEP_UNUSED: Duration = DAY.saturating_mul(14);
/// Each edit leaves a small file behind, so those are limited by number too.
const SMALL_FILE_BYTES: u64 = 512 << 10;
const MAX_UNUSED_SMALL_FILES: usize = 64;

pub struct Store {
    /// Without a folder, only headings are indexed.
    folder: Option<PathBuf>,
    loaded: Vec<Arc<Segment>>,
    /// Held while headings are indexed, which someone is waiting for. Indexing bodies pauses meanwhile.
    urgent: Arc<RwLock<()>>,
}

impl Store {
    pub fn new(folder: Option<PathBuf>, urgent: Arc<RwLock<()>>) -> Self {
        Self { folder, loaded: Vec::new(), urgent }
    }

    pub fn view(&mut self, documents: &dyn Documents, cancel: &Cancel) -> Result<View> {
        let mut cover = Cover::new(documents);
        self.loaded.iter().for_each(|segment| cover.take(segment));
        self.load(&mut cover);
        let turn = self.wait_for_other_builder(cover.missing_count(), cancel);
        if turn.is_some() {
            self.load(&mut cover);
        }
        let built = self.build(documents, &cover.missing(), cancel);
        drop(turn);
        cancel.check()?;
        built.iter().for_each(|segment| cover.take(segment));
        self.compact(&mut cover);
        self.remember(cover.parts());

        // Whatever is left could not be read. It gets another try with the next set.
        for indexes in cover.missing().chunks(MAX_DOCUMENTS) {
            let mut builder = Builder::default();
            indexes.iter().for_each(|&index| builder.add(documents.key(index), &documents.heading(index), ""));
            builder.finish().into_iter().for_each(|segment| cover.take(&Arc::new(segment)));
        }
        Ok(cover.finish())
    }

    /// Reads the stored segments that hold missing documents, the most useful first.
    fn load(&self, cover: &mut Cover) {
        let Some(folder) = self.folder.as_ref().filter(|_| cover.missing_count() > 0) else { return };
        let known: Vec<PathBuf> = self.loaded.iter().filter_map(|segment| self.path(segment)).collect();
        let mut stored: Vec<(PathBuf, Vec<u128>)> = files(folder)
            .filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION) && !known.contains(path))
            .filter_map(|path| {
                let keys = Segment::peek_keys(disk::open(&path).ok()?.0);
                Some((path.clone(), or_discard(keys, &path)?))
            })
            .collect();
        stored
            .sort_by_cached_key(|(_, keys)| (Reverse(keys.iter().filter(|key| cover.lacks(key)).count()), keys.len()));
        let mut promised = AHashSet::with_capacity(cover.missing_count());
        stored.retain(|(_, keys)| keys.iter().filter(|key| cover.lacks(key) && promised.insert(**key)).count() > 0);
        let read = |(path, _): &(PathBuf, _)| {
            let (file, metadata) = disk::open(path).ok().filter(|(_, metadata)| metadata.len() < MAX_SEGMENT_BYTES)?;
            or_discard(Segment::read(file, metadata.len() as usize), path).map(Arc::new)
        };
        in_shares(&stored, 1, |share| share.iter().filter_map(read).collect())
            .iter()
            .for_each(|segment| cover.take(segment));
    }

    /// Lets one process do a large build for all. The others wait only about as long as doing it would take.
    fn wait_for_other_builder(&self, missing: usize, cancel: &Cancel) -> Option<Lock> {
        let path = self.folder.as_ref().filter(|_| missing >= FEW)?.join(LOCK);
        let deadline = Instant::now() + Duration::from_millis(missing as u64);
        loop {
            let lock = Lock::try_acquire(&path).ok()?;
            if lock.is_some() || cancel.is_cancelled() || Instant::now() > deadline {
                return lock;
            }
            thread::sleep(Duration::from_millis(5));
        }
    }

    fn build(&self, documents: &dyn Documents, indexes: &[usize], cancel: &Cancel) -> Vec<Arc<Segment>> {
        let _urgent = self.folder.is_none().then(|| self.urgent.write());
        let body = |index| {
            if self.folder.is_none() {
                return Ok("".into());
            }
            drop(self.urgent.read());
            documents.body(index)
        };
        let build_one = |indexes: &[usize]| {
            let mut builder = Builder::default();
            for &index in indexes {
                cancel.check().ok()?;
                if let Ok(body) = body(index) {
                    builder.add(documents.key(index), &documents.heading(index), &body);
                }
            }
            let segment = builder.finish()?;
            self.save(&segment);
            Some(Arc::new(segment))
        };
        in_shares(indexes, 2 * FEW, |share| {
            share.chunks(share.len().div_ceil(share.len().div_ceil(MAX_DOCUMENTS))).filter_map(build_one).collect()
        })
    }

    /// Copies the documents in use out of segments that are mostly unused, or small and many.
    fn compact(&self, cover: &mut Cover) {
        let is_wasteful = |part: &Part| part.segment.documents().len() > 2 * part.used + FEW;
        let too_many = cover.parts().iter().filter(|part| part.used < FEW).count() > MAX_SMALL_PARTS;
        let mut room = MAX_DOCUMENTS;
        let parts = cover.release(|part| {
            let is_picked = (is_wasteful(part) || too_many && part.used < FEW) && part.used <= room;
            room -= if is_picked { part.used } else { 0 };
            is_picked
        });
        let mut builder = Builder::default();
        parts.iter().for_each(|part| builder.copy(&part.segment, |place| part.uses(place)));
        let Some(merged) = builder.finish() else { return };
        self.save(&merged);
        // A segment that holds more than was copied may be another workspace's.
        let copied = parts.iter().filter(|part| part.used == part.segment.documents().len());
        copied.filter_map(|part| self.path(&part.segment)).for_each(|path| drop(fs::remove_file(path)));
        cover.take(&Arc::new(merged));
    }

    /// Keeps in memory what any view still uses, and on disk what any process has used lately.
    fn remember(&mut self, parts: &[Part]) {
        self.loaded.retain(|old| Arc::strong_count(old) > 1 && parts.iter().all(|part| part.segment.id != old.id));
        self.loaded.splice(..0, parts.iter().map(|part| part.segment.clone()));
        let Some(folder) = &self.folder else { return };
        let mut used = vec![folder.join(LOCK)];
        for segment in &self.loaded {
            let Some(path) = self.path(segment) else { continue };
            if mark_used(&path).is_none() {
                self.save(segment);
            }
            used.push(path);
        }
        collect_unused(folder, &used);
    }

    fn path(&self, segment: &Segment) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{:016x}.{EXTENSION}", segment.id)))
    }

    fn save(&self, segment: &Segment) {
        if let Some(path) = self.path(segment) {
            let _ = disk::write(&path, segment.bytes(), Holds::Cache);
        }
    }
}

/// Splits work between threads of its own, so that a scan never queues behind it. Results keep their order.
fn in_shares<T: Sync, R: Send>(items: &[T], least: usize, work: impl Fn(&[T]) -> Vec<R> + Sync) -> Vec<R> {
    if items.len() <= least {
        return items.chunks(least).flat_map(work).collect();
    }
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(threads).max(least));
        let workers: Vec<_> = shares.map(|share| scope.spawn(|| work(share))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
    })
}

pub fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Removes the file that could not be made sense of.
pub fn or_discard<T>(parsed: Option<T>, path: &Path) -> Option<T> {
    if parsed.is_none() {
        let _ = fs::remove_file(path);
    }
    parsed
}

/// A file's modification time is the last day on which it was used. `None` if it is not there.
pub fn mark_used(path: &Path) -> Option<()> {
    if age(&fs::metadata(path).ok()?) > DAY {
        let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
    }
    Some(())
}

fn age(metadata: &fs::Metadata) -> Duration {
    metadata.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}

fn collect_unused(folder: &Path, used: &[PathBuf]) {
    let mut unused: Vec<(Duration, u64, PathBuf)> = files(folder)
        .filter(|path| !used.contains(path))
        .filter_map(|path| fs::metadata(&path).ok().map(|metadata| (age(&metadata), metadata.len(), path)))
        .collect();
    unused.sort_unstable();
    let mut small = 0;
    for (age, bytes, path) in unused {
        small += usize::from(bytes < SMALL_FILE_BYTES);
        if age > KEEP_UNUSED || bytes < SMALL_FILE_BYTES && small > MAX_UNUSED_SMALL_FILES {
            let _ = fs::remove_file(path);
        }
    }
}
