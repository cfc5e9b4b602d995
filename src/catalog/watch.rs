//! The thread that keeps a long-lived catalog current. It sleeps until the system reports a change,
//! and polls only when the system has no watches left to give.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _, event::ModifyKind};

use super::{
    interests::Interests,
    state::{Stale, State},
};
use crate::cancel::Cancel;

/// An editor's save is several events; they are applied together once this long passes without another.
const QUIET: Duration = Duration::from_millis(20);
const LONGEST_BURST: Duration = Duration::from_millis(300);
const POLL: Duration = Duration::from_millis(400);
/// Lets the call that caused the first scan answer before the watches compete with it.
const START_DELAY: Duration = Duration::from_millis(50);
/// inotify watches single folders cheaply. Elsewhere a watch is costly, and covers a tree for free.
const PER_FOLDER: bool = cfg!(target_os = "linux");
/// For more new folders than this, looking at everything is as quick as picking them out.
const FEW_FOLDERS: usize = 64;

enum Signal {
    Event(notify::Result<Event>),
    /// A caller's own refresh may have found new folders.
    Refreshed,
    Stop,
}

pub(super) struct Watcher {
    signals: Sender<Signal>,
    stop: Cancel,
    thread: Option<JoinHandle<()>>,
}

impl Watcher {
    pub fn start(state: Arc<State>) -> Self {
        let ((signals, inbox), stop) = (mpsc::channel(), Cancel::default());
        let (events, stopped) = (signals.clone(), stop.clone());
        let thread = thread::Builder::new().name("repertoire-watch".into()).spawn(move || {
            if let Ok(Signal::Stop) = inbox.recv_timeout(START_DELAY) {
                return;
            }
            let system = notify::recommended_watcher(move |event: notify::Result<Event>| {
                if !event.as_ref().is_ok_and(|event| event.kind.is_access()) {
                    let _ = events.send(Signal::Event(event));
                }
            });
            let mut watches = Watches {
                system: system.ok(),
                active: HashSet::new(),
                is_complete: false,
                was_denied: false,
                stop: stopped,
            };
            follow(&state, &inbox, &mut watches);
        });
        Self { signals, stop, thread: thread.ok() }
    }

    pub fn refreshed(&self) {
        let _ = self.signals.send(Signal::Refreshed);
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.stop.cancel();
        let _ = self.signals.send(Signal::Stop);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn follow(state: &State, inbox: &Receiver<Signal>, watches: &mut Watches) {
    let (mut interests, mut watched, mut poll) = (Interests::default(), Vec::new(), POLL);
    // What could not be applied, because the settings did not load, waits for the next change.
    let mut stale = Stale::default();
    state.save();
    while !watches.stop.is_cancelled() {
        let snapshots = state.snapshots();
        let is_alike = |(new, old)| Arc::ptr_eq(new, old) || (!watches.was_denied && Interests::are_alike(new, old));
        let is_same = snapshots.len() == watched.len() && snapshots.iter().zip(&watched).all(is_alike);
        let mut has_gap = false;
        if watches.system.is_some() && !(is_same && watches.is_complete) {
            interests = Interests::of(&snapshots, &state.home.config_files());
            has_gap = watches.cover(&interests, &mut stale);
        }
        watched = snapshots;
        if !has_gap {
            let Some(replaced) = wait(inbox, (!watches.is_complete).then_some(poll), &interests, &mut stale) else {
                return;
            };
            if !replaced.is_empty() {
                watches.forget(&replaced);
                watched.clear();
            }
        }
        let start = Instant::now();
        if !watches.stop.is_cancelled() && state.refresh(&stale, None).is_ok() {
            stale = Stale::default();
        }
        poll = POLL.max(start.elapsed() * 4);
    }
}

/// Gathers one burst of changes that matter. Returns the paths that were made, moved or removed, whose
/// old watches follow the wrong folder, or `None` when it is time to stop.
fn wait(
    inbox: &Receiver<Signal>,
    poll: Option<Duration>,
    interests: &Interests,
    stale: &mut Stale,
) -> Option<HashSet<PathBuf>> {
    let (mut replaced, mut burst) = (HashSet::new(), None::<(Instant, Instant)>);
    let poll_at = poll.map(|poll| Instant::now() + poll);
    loop {
        let deadline = burst.map(|(first, last)| (first + LONGEST_BURST).min(last + QUIET)).or(poll_at);
        let signal = match deadline.map(|deadline| deadline.checked_duration_since(Instant::now())) {
            None => inbox.recv().map_err(RecvTimeoutError::from),
            Some(None) => Err(RecvTimeoutError::Timeout),
            Some(Some(patience)) => inbox.recv_timeout(patience),
        };
        let matters = match signal {
            Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return None,
            Err(RecvTimeoutError::Timeout) => {
                stale.everything |= poll.is_some();
                return Some(replaced);
            }
            Ok(Signal::Refreshed) => true,
            Ok(Signal::Event(Ok(event))) if !event.need_rescan() => {
                let moves = matches!(
                    event.kind,
                    EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
                );
                // Some systems report a folder as modified whenever a file in it is.
                let is_echo = |path: &Path| !moves && !PER_FOLDER && path.is_dir();
                let paths: Vec<_> =
                    event.paths.into_iter().filter(|path| !is_echo(path) && interests.mark(path, stale)).collect();
                let matters = !paths.is_empty();
                replaced.extend(paths.into_iter().filter(|path| moves && interests.depend_on(path)));
                matters
            }
            // Events were lost, so no watch can be trusted.
            Ok(Signal::Event(_)) => {
                replaced.insert(PathBuf::new());
                stale.everything = true;
                true
            }
        };
        if matters {
            burst = Some((burst.map_or_else(Instant::now, |(first, _)| first), Instant::now()));
        }
    }
}

struct Watches {
    system: Option<RecommendedWatcher>,
    active: HashSet<PathBuf>,
    is_complete: bool,
    /// A folder could not be watched for want of permission, which a later change may bring.
    was_denied: bool,
    stop: Cancel,
}

impl Watches {
    /// Watches exactly the folders of interest, as far as the system lets it. What changed in a folder before its
    /// watch began sent no event, so this marks it as stale, and says whether there is any such.
    fn cover(&mut self, interests: &Interests, stale: &mut Stale) -> bool {
        let Some(system) = &mut self.system else { return false };
        let mut wanted = interests.folders();
        if !PER_FOLDER {
            let trees = wanted.clone();
            wanted.retain(|folder, _| !folder.ancestors().skip(1).any(|above| trees.get(above) == Some(&true)));
        }
        if wanted.len() == self.active.len() && wanted.keys().all(|folder| self.active.contains(*folder)) {
            self.is_complete = true;
            return false;
        }
        let mut batch = system.paths_mut();
        for folder in self.active.extract_if(|folder| !wanted.contains_key(folder.as_path())) {
            // The system has already dropped the watch of a folder that is gone.
            let _ = batch.remove(&folder);
        }
        let (mut added, mut is_exhausted) = (HashSet::new(), false);
        (self.is_complete, self.was_denied) = (true, false);
        for (folder, holds_skills) in wanted {
            if self.active.contains(folder) || is_exhausted || self.stop.is_cancelled() {
                continue;
            }
            let mode = if holds_skills && !PER_FOLDER { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            match batch.add(folder, mode).map_err(|error| error.kind) {
                Ok(()) => added.extend([folder]),
                Err(notify::ErrorKind::Io(error)) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                    self.was_denied = true
                }
                Err(kind) => {
                    is_exhausted = matches!(kind, notify::ErrorKind::MaxFilesWatch);
                    self.is_complete = false;
                }
            }
        }
        self.is_complete &= batch.commit().is_ok();
        self.active.extend(added.iter().map(PathBuf::from));
        if is_exhausted {
            // Polling covers everything, so the watches go back to the user's other programs.
            self.system = None;
            self.active.clear();
        }
        // On macOS a batch stops every watch for a moment.
        let has_stopped = self.is_complete && !PER_FOLDER;
        stale.everything |= has_stopped || added.len() > FEW_FOLDERS;
        if !stale.everything {
            interests.mark_all_in(&added, stale);
        }
        has_stopped || !added.is_empty()
    }

    /// The empty path stands for all.
    fn forget(&mut self, replaced: &HashSet<PathBuf>) {
        let all = replaced.contains(Path::new(""));
        for folder in self.active.extract_if(|folder| all || folder.ancestors().any(|path| replaced.contains(path))) {
            let _ = self.system.as_mut().map(|system| system.unwatch(&folder));
        }
    }
}
