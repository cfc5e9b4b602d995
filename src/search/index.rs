//! The index of one kind of document: what callers search.

use std::{
    fs,
    path::PathBuf,
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{
    Documents, Encoder, Hit, Query,
    keywords::Keywords,
    lane::Lane,
    meaning::{self, Meaning, Progress},
    query::{self, Parsed},
    rank,
    store::Store,
};
use crate::{cancel::Cancel, error::Result};

/// How long a suggestion waits for the whole index, for anything at all, and for the model to be loaded.
const WAIT_FOR_BODIES: Duration = Duration::from_millis(40);
const WAIT_AT_MOST: Duration = Duration::from_millis(220);
const WAIT_FOR_MODEL: Duration = Duration::from_millis(30);
/// Less than of a query, which leaves time to score it at any size.
const MESSAGE_END_BYTES: usize = 1 << 10;

pub struct Index {
    folder: PathBuf,
    whole: Lane<Keywords>,
    headings: Lane<Keywords>,
    encoder: Arc<Encoder>,
    meaning: Mutex<Option<Arc<Meaning>>>,
}

impl Index {
    /// `folder` lies under `cache/`, beside those of other indexes. Nothing is read or started yet.
    pub fn new(folder: PathBuf, encoder: Arc<Encoder>) -> Self {
        let urgent = Arc::default();
        let lane = |folder| {
            let store = Mutex::new(Store::new(folder, Arc::clone(&urgent)));
            Lane::new(move |documents, cancel| store.lock().view(&**documents, cancel).map(Keywords::new))
        };
        Self { whole: lane(Some(folder.clone())), headings: lane(None), folder, encoder, meaning: Mutex::default() }
    }

    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The best `limit` of the documents that `keep` accepts. It waits until all of them are indexed.
    pub fn search(
        &self,
        documents: &Arc<dyn Documents>,
        query: Query<'_>,
        keep: impl Fn(usize) -> bool,
        limit: usize,
        cancel: &Cancel,
    ) -> Result<Vec<Hit>> {
        let (keywords, parsed) = (self.whole.job(documents), Parsed::new(query));
        // A model that fails is left out. `Encoder::problem` tells why.
        let closeness = self.meaning().filter(|_| !parsed.terms.is_empty()).and_then(|meaning| {
            meaning.load_fully(documents, cancel).and_then(|loaded| meaning.closeness(&loaded, query)).ok()
        });
        let evidence = keywords.wait(cancel)?.evidence(query.text, &parsed);
        let hits = rank::top(&evidence, closeness.as_deref(), &keep, limit);
        Ok(if hits.is_empty() { rank::by_part_of_name(&**documents, query.text, keep, limit) } else { hits })
    }

    /// Only the hits that are worth an interruption, within 300 ms of `since`: by headings alone until bodies are indexed.
    pub fn suggest(
        &self,
        documents: &Arc<dyn Documents>,
        message: &str,
        since: Instant,
        keep: impl Fn(usize) -> bool,
        limit: usize,
    ) -> Vec<Hit> {
        let (start, whole) = (Instant::now(), self.whole.job(documents));
        let message = query::ends(message, MESSAGE_END_BYTES).join("\n");
        let parsed = Parsed::new(message.as_str().into());
        if parsed.is_vague {
            return Vec::new();
        }
        let (sender, closeness) = mpsc::channel();
        let asked = self.meaning().and_then(|meaning| {
            let (loaded, message) = (meaning.load(documents, start + WAIT_FOR_MODEL)?.ok()?, message.clone());
            // On a thread, as a slow machine must not be waited for.
            let ask = move || drop(sender.send(meaning.closeness(&loaded, message.as_str().into())));
            thread::Builder::new().spawn(ask).ok()
        });
        let ready = whole.wait_until(start + WAIT_FOR_BODIES).or_else(|| {
            let headings = self.headings.job(documents).wait_until(since + WAIT_AT_MOST);
            whole.wait_until(start).or(headings)
        });
        let Some(Ok(keywords)) = ready else { return Vec::new() };
        let evidence = keywords.evidence(&message, &parsed);
        let closeness =
            asked.and_then(|_| closeness.recv_timeout(WAIT_AT_MOST.saturating_sub(since.elapsed())).ok()?.ok());
        rank::confident(&evidence, closeness.as_deref(), keep, limit)
    }

    /// Gives every document its vector, now and on every core. Without a model there is nothing to do.
    pub fn embed(&self, documents: &dyn Documents, progress: Progress<'_>, cancel: &Cancel) -> Result<()> {
        self.meaning().map_or(Ok(()), |meaning| meaning.embed(documents, progress, cancel))
    }

    /// How many documents have a vector.
    pub fn embedded(&self, documents: &dyn Documents) -> usize {
        self.meaning().map_or(0, |meaning| documents.count() - meaning.missing(documents))
    }

    /// Ends the background work, and saves the vectors that it has made.
    pub fn close(&self) {
        drop(self.meaning.lock().take());
        self.whole.close();
        self.headings.close();
    }

    /// For when the model has been removed.
    pub fn forget_vectors(&self) {
        drop(self.meaning.lock().take());
        let _ = fs::remove_dir_all(meaning::vectors_folder(&self.folder));
    }

    fn meaning(&self) -> Option<Arc<Meaning>> {
        let installed = self.encoder.installed().ok().flatten();
        let mut meaning = self.meaning.lock();
        if !meaning.as_ref().zip(installed.as_ref()).is_some_and(|(meaning, installed)| meaning.is_of(installed)) {
            *meaning = installed.map(|installed| Arc::new(Meaning::new(&self.folder, installed)));
        }
        meaning.clone()
    }
}
