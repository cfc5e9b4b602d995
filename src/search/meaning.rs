//! How close a query is in meaning to each document, and embedding the documents that have no vector yet.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::RwLock;
use xxhash_rust::xxh3::xxh3_128;

use super::{
    Documents, Query,
    encoder::Installed,
    lane::Lane,
    store::files,
    vectors::{Vector, Vectors},
};
use crate::{cancel::Cancel, disk::Lock, error::Result};

const DOCUMENT_TOKENS: usize = 512;
/// Fewer, as a query is waited for.
const QUERY_TOKENS: usize = 128;
/// How many documents each thread embeds between saves, and between looks at whether to stop.
const BATCH: usize = 64;
const STEP: usize = 8;
/// A search waits for this many new documents, so that what was just written is found, also by a one-shot command.
const WORTH_WAITING: usize = 16;
const MAX_WAIT: Duration = Duration::from_millis(400);
/// After this, whoever holds the turn to embed is taken to be stopped.
const MAX_WAIT_FOR_TURN: Duration = Duration::from_secs(30);

/// Told how many documents are done, and of how many.
pub type Progress<'a> = &'a dyn Fn(u64, u64);

/// An index's use of one model.
pub struct Meaning {
    shared: Arc<Shared>,
    loading: Lane<Loaded>,
    embedding: Lane<()>,
}

struct Shared {
    installed: Arc<Installed>,
    /// One lock for every index of every process, so that together they take one core.
    turn: PathBuf,
    vectors: RwLock<Vectors>,
}

pub struct Loaded {
    /// For each document, the key of its vector.
    keys: Vec<u128>,
    /// How many had none at first.
    missing: usize,
    since: Instant,
}

impl Meaning {
    pub fn new(index_folder: &Path, installed: Arc<Installed>) -> Self {
        let (all, turn) = (vectors_folder(index_folder), index_folder.with_file_name("embedding.lock"));
        let folder = all.join(&installed.manifest.id);
        let shared = Arc::new(Shared { installed, turn, vectors: RwLock::new(Vectors::new(folder.clone())) });
        let (loader, embedder) = (shared.clone(), shared.clone());
        let loading = Lane::new(move |documents, _| {
            loader.installed.model()?;
            files(&all).filter(|other| *other != folder).for_each(|other| drop(fs::remove_dir_all(other)));
            let keys = keys(&**documents);
            Ok(Loaded { missing: loader.missing(&keys).len(), keys, since: Instant::now() })
        });
        let embedding = Lane::new(move |documents, closing| {
            // Once no one else holds the set, the job of the next one takes over.
            let go_on = || !closing.is_cancelled() && Arc::strong_count(documents) > 1;
            embedder.embed(&**documents, 1, &|_, _| {}, &go_on)
        });
        Self { shared, loading, embedding }
    }

    pub fn is_of(&self, installed: &Arc<Installed>) -> bool {
        Arc::ptr_eq(&self.shared.installed, installed)
    }

    /// What is loaded by `deadline`. From then on the missing vectors are made in the background.
    pub fn load(&self, documents: &Arc<dyn Documents>, deadline: Instant) -> Option<Result<Arc<Loaded>>> {
        let loaded = self.loading.job(documents).wait_until(deadline)?;
        if loaded.as_ref().is_ok_and(|loaded| loaded.missing > 0) {
            self.embedding.job(documents);
        }
        Some(loaded)
    }

    pub fn load_fully(&self, documents: &Arc<dyn Documents>, cancel: &Cancel) -> Result<Arc<Loaded>> {
        let loaded = self.loading.job(documents).wait(cancel)?;
        if loaded.missing > 0 {
            let patience = if loaded.missing <= WORTH_WAITING { MAX_WAIT } else { Duration::ZERO };
            self.embedding.job(documents).wait_until(loaded.since + patience);
        }
        Ok(loaded)
    }

    /// For each document that has a vector: 0 if it is as far from the query as any text, 1 if it is the same.
    pub fn closeness(&self, loaded: &Loaded, query: Query<'_>) -> Result<Vec<Option<f32>>> {
        let texts: Vec<&str> =
            query.english.into_iter().chain([query.text]).filter(|text| !text.trim().is_empty()).collect();
        let queries = self.shared.installed.model()?.embed(&texts, QUERY_TOKENS, texts.len())?;
        let queries: Vec<Vector> = queries.iter().map(|vector| Vector::new(vector)).collect();
        let (vectors, floor) = (self.shared.vectors.read(), self.shared.installed.manifest.unrelated_cosine);
        let closeness = loaded.keys.iter().map(|key| {
            let vector = vectors.get(key)?;
            let cosine = queries.iter().map(|query| query.cosine(vector)).reduce(f32::max)?;
            Some((cosine - floor) / (1.0 - floor).max(0.01))
        });
        Ok(closeness.collect())
    }

    /// Embeds what is missing, now and on every core.
    pub fn embed(&self, documents: &dyn Documents, progress: Progress<'_>, cancel: &Cancel) -> Result<()> {
        let threads = thread::available_parallelism().map_or(1, usize::from);
        self.shared.embed(documents, threads, progress, &|| !cancel.is_cancelled())?;
        cancel.check()
    }

    pub fn missing(&self, documents: &dyn Documents) -> usize {
        self.shared.missing(&keys(documents)).len()
    }
}

impl Shared {
    fn missing(&self, keys: &[u128]) -> Vec<usize> {
        let mut vectors = self.vectors.write();
        vectors.refresh();
        (0..keys.len()).filter(|index| vectors.get(&keys[*index]).is_none()).collect()
    }

    fn embed(
        &self,
        documents: &dyn Documents,
        threads: usize,
        progress: Progress<'_>,
        go_on: &dyn Fn() -> bool,
    ) -> Result<()> {
        let (model, keys) = (self.installed.model()?, keys(documents));
        self.vectors.write().restore();
        let mut missing = self.missing(&keys);
        let total = missing.len();
        while !missing.is_empty() && go_on() {
            let _turn = self.wait_for_turn(go_on);
            let mut vectors = self.vectors.write();
            vectors.refresh();
            missing.retain(|index| vectors.get(&keys[*index]).is_none());
            drop(vectors);

            let (mut rows, step) = (Vec::new(), if threads == 1 { 1 } else { STEP * threads });
            while rows.len() < BATCH * threads && !missing.is_empty() && go_on() {
                let indexes = missing.split_off(missing.len().saturating_sub(step));
                let (keys, texts): (Vec<u128>, Vec<String>) =
                    indexes.into_iter().map(|index| (keys[index], text(documents, index))).unzip();
                let embedded = model.embed(&texts, DOCUMENT_TOKENS, threads)?;
                rows.extend(keys.into_iter().zip(embedded.iter().map(|vector| Vector::new(vector))));
                progress((total - missing.len()) as u64, total as u64);
            }
            self.vectors.write().add(rows, &keys);
        }
        Ok(())
    }

    fn wait_for_turn(&self, go_on: &dyn Fn() -> bool) -> Option<Lock> {
        let deadline = Instant::now() + MAX_WAIT_FOR_TURN;
        loop {
            let lock = Lock::try_acquire(&self.turn).ok()?;
            if lock.is_some() || !go_on() || Instant::now() > deadline {
                return lock;
            }
            thread::sleep(Duration::from_millis(20));
        }
    }
}

pub fn vectors_folder(index_folder: &Path) -> PathBuf {
    index_folder.join("vectors")
}

/// A document keeps its vector when only its body changes.
fn keys(documents: &dyn Documents) -> Vec<u128> {
    (0..documents.count()).map(|index| xxh3_128(text(documents, index).as_bytes())).collect()
}

fn text(documents: &dyn Documents, index: usize) -> String {
    let heading = documents.heading(index);
    format!("{}: {} {}", heading.name.replace('-', " "), heading.description, heading.keywords)
}
