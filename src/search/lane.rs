//! Prepares something for each set of documents, once, in the background. A thread lives only while it works.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Weak},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};

use super::Documents;
use crate::{
    cancel::Cancel,
    error::{Code, Error, Result},
};

type Work<T> = dyn Fn(&Arc<dyn Documents>, &Cancel) -> Result<T> + Send + Sync;

pub struct Lane<T> {
    work: Arc<Work<T>>,
    entries: Mutex<Vec<Entry<T>>>,
}

struct Entry<T> {
    /// Also keeps the address from being used again.
    documents: Weak<dyn Documents>,
    job: Arc<Job<T>>,
    closing: Cancel,
    thread: Option<JoinHandle<()>>,
}

pub struct Job<T> {
    outcome: Mutex<Option<Result<Arc<T>>>>,
    done: Condvar,
}

impl<T: Send + Sync + 'static> Lane<T> {
    pub fn new(work: impl Fn(&Arc<dyn Documents>, &Cancel) -> Result<T> + Send + Sync + 'static) -> Self {
        Self { work: Arc::new(work), entries: Mutex::default() }
    }

    /// The job for this set, started now unless it was before.
    pub fn job(&self, documents: &Arc<dyn Documents>) -> Arc<Job<T>> {
        let mut entries = self.entries.lock();
        entries.retain(|entry| match &*entry.job.outcome.lock() {
            Some(outcome) => outcome.is_ok() && entry.documents.strong_count() > 0,
            None => true,
        });
        let weak = Arc::downgrade(documents);
        if let Some(entry) = entries.iter().find(|entry| entry.documents.ptr_eq(&weak)) {
            return entry.job.clone();
        }
        let job = Arc::new(Job { outcome: Mutex::new(None), done: Condvar::new() });
        let closing = Cancel::default();
        let (work, cancel, documents, result) = (self.work.clone(), closing.clone(), documents.clone(), job.clone());
        let spawned = thread::Builder::new().name("repertoire-index".into()).spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&documents, &cancel)));
            drop(documents);
            result.finish(outcome.unwrap_or_else(|_| Err(Error::new(Code::Internal, "indexing failed unexpectedly"))));
        });
        let thread =
            spawned.map_err(|error| job.finish(Err(Error::new(Code::Io, format!("cannot start indexing: {error}")))));
        entries.push(Entry { documents: weak, job: job.clone(), closing, thread: thread.ok() });
        job
    }
}

impl<T> Drop for Lane<T> {
    fn drop(&mut self) {
        self.close();
    }
}

impl<T> Lane<T> {
    /// Cancels every job, and waits for its thread to end.
    pub fn close(&self) {
        let entries = std::mem::take(&mut *self.entries.lock());
        entries.iter().for_each(|entry| entry.closing.cancel());
        let threads = entries.into_iter().filter_map(|entry| entry.thread);
        // A job that held the last handle to its documents may be what drops their index.
        threads.filter(|thread| thread.thread().id() != thread::current().id()).for_each(|thread| drop(thread.join()));
    }
}

impl<T> Job<T> {
    fn finish(&self, outcome: Result<T>) {
        *self.outcome.lock() = Some(outcome.map(Arc::new));
        self.done.notify_all();
    }

    pub fn wait_until(&self, deadline: Instant) -> Option<Result<Arc<T>>> {
        let mut outcome = self.outcome.lock();
        self.done.wait_while_until(&mut outcome, |outcome| outcome.is_none(), deadline);
        outcome.clone()
    }

    /// Giving up leaves the work running, for whoever asks next.
    pub fn wait(&self, cancel: &Cancel) -> Result<Arc<T>> {
        loop {
            cancel.check()?;
            if let Some(outcome) = self.wait_until(Instant::now() + Duration::from_millis(20)) {
                return outcome;
            }
        }
    }
}
