//! The index of one kind of document: what callers search.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{Documents, Encoder, Hit, Query, keywords::Keywords, lane::Lane, store::Store};
use crate::{cancel::Cancel, error::Result};

/// How long a suggestion waits for the whole index, and how long for anything at all.
const WAIT_FOR_BODIES: Duration = Duration::from_millis(60);
const WAIT_FOR_HEADINGS: Duration = Duration::from_millis(220);
const CONFIDENT: f32 = 0.4;

pub struct Index {
    whole: Lane<Keywords>,
    headings: Lane<Keywords>,
    encoder: Arc<Encoder>,
}

impl Index {
    /// `folder` lies under `cache/` and is this index's alone. Nothing is read or started yet.
    pub fn new(folder: PathBuf, encoder: Arc<Encoder>) -> Self {
        let lane = |folder| {
            let store = Mutex::new(Store::new(folder));
            Lane::new(move |documents, cancel| store.lock().view(documents, cancel).map(Keywords::new))
        };
        Self { whole: lane(Some(folder)), headings: lane(None), encoder }
    }

    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// Starts indexing in the background, for a caller that expects a search.
    pub fn prepare(&self, documents: &Arc<dyn Documents>) {
        self.whole.job(documents);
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
        let keywords = self.whole.job(documents).wait(cancel)?;
        Ok(best(&keywords.score(query), keep, limit))
    }

    /// Only the hits that are worth an interruption, within 300 ms: by headings alone until bodies are indexed.
    pub fn suggest(
        &self,
        documents: &Arc<dyn Documents>,
        message: &str,
        keep: impl Fn(usize) -> bool,
        limit: usize,
    ) -> Vec<Hit> {
        let (start, whole) = (Instant::now(), self.whole.job(documents));
        let ready = whole.wait_until(start + WAIT_FOR_BODIES).or_else(|| {
            let headings = self.headings.job(documents).wait_until(start + WAIT_FOR_HEADINGS);
            whole.wait_until(start).or(headings)
        });
        let Some(Ok(keywords)) = ready else { return Vec::new() };
        let mut hits = best(&keywords.score(message.into()), keep, limit);
        hits.retain(|hit| hit.score >= CONFIDENT);
        hits
    }
}

/// Ties go to the earlier document.
fn best(scores: &[f32], keep: impl Fn(usize) -> bool, limit: usize) -> Vec<Hit> {
    let (mut hits, mut floor) = (Vec::new(), 0.0);
    let cut = |hits: &mut Vec<Hit>| {
        hits.sort_by(|one, other| other.score.total_cmp(&one.score));
        hits.truncate(limit);
    };
    for (index, &score) in scores.iter().enumerate() {
        if score > floor && keep(index) {
            hits.push(Hit { index, score });
            if hits.len() / 2 > limit {
                cut(&mut hits);
                floor = hits.last().map_or(f32::MAX, |last| last.score);
            }
        }
    }
    cut(&mut hits);
    hits
}
