//! The one way to change the store: one writer at a time, one commit of its own files, and a journal from which
//! the next writer finishes what a killed one began.

use std::{
    cell::OnceCell,
    collections::HashSet,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant, SystemTime},
};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    record::MAX_FILE_BYTES,
    store::{Store, below},
    uncommitted,
};
use crate::{
    disk::{self, Holds, Lock},
    error::{Code, Error, IoContext, Result},
    git::GitCommand,
};

/// The git of a writer that was killed may still be at work, but not for longer than this.
const ORPHAN_PATIENCE: Duration = Duration::from_secs(2);
/// A lock made later than this after a writer began is someone else's.
const LONGEST_WRITE: Duration = Duration::from_secs(60);
/// For the user's own git, or their editor's.
const GIT_PATIENCE: Duration = Duration::from_secs(5);
const FALLBACK_IDENTITY: [(&str, &str); 2] = [("user.name", "Repertoire"), ("user.email", "repertoire@localhost")];

pub(super) enum Step {
    Write(String, Vec<u8>),
    /// A file or a folder, from and to.
    Move(String, String),
}

#[derive(Clone, Serialize, Deserialize)]
struct Commit {
    message: String,
    paths: Vec<String>,
    /// A hash of each file that we wrote, to tell it from one that the user has edited since.
    #[serde(default)]
    written: Vec<u64>,
}

#[derive(Default, Serialize, Deserialize)]
struct Journal {
    is_writing: bool,
    /// Changes that may be on disk and not yet committed.
    owed: Vec<Commit>,
}

pub(super) struct Writer<'a> {
    pub store: &'a Store<'a>,
    git_folder: PathBuf,
    owed: Vec<Commit>,
    identity: OnceCell<Vec<String>>,
    _lock: Lock,
}

impl<'a> Writer<'a> {
    /// Waits for its turn, and makes the repository if there is none.
    pub fn begin(store: &'a Store<'a>) -> Result<Self> {
        if !store.exists() {
            check_is_free(store)?;
        }
        let git_folder = store.git_folder()?;
        let lock = Lock::acquire(&git_folder.join("repertoire.lock"), store.cancel)?;
        let mut writer = Self { store, git_folder, owed: Vec::new(), identity: OnceCell::new(), _lock: lock };
        writer.recover()?;
        if !store.exists() {
            store.git(["init", "--quiet", "--initial-branch", &store.config().default_branch]).bytes()?;
        }
        Ok(writer)
    }

    fn journal(&self) -> PathBuf {
        self.git_folder.join("repertoire-journal-1.json")
    }

    fn note(&self, is_writing: bool) -> Result<()> {
        let journal = serde_json::json!(Journal { is_writing, owed: self.owed.clone() });
        disk::write(&self.journal(), journal.to_string().as_bytes(), Holds::Cache)
    }

    fn recover(&mut self) -> Result<()> {
        let journal = fs::read(self.journal()).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let Journal { is_writing, owed } = journal.unwrap_or_default();
        self.owed = owed;
        if let Some(began) = modified(&self.journal()).filter(|_| is_writing) {
            self.clear_locks(began)?;
            let paths = self.owed.iter().flat_map(|commit| &commit.paths);
            paths.for_each(|path| remove_scratch_files(&self.store.layout.path(path)));
        }
        self.note(true)?;
        self.pay();
        Ok(())
    }

    /// Removes the locks of a git that died with its writer.
    fn clear_locks(&self, began: SystemTime) -> Result<()> {
        let branch = format!("refs/heads/{}", self.store.branch()?.unwrap_or_default());
        for name in ["index", "HEAD", "ORIG_HEAD", "AUTO_MERGE", "config", "packed-refs", &branch] {
            let lock = self.git_folder.join(format!("{name}.lock"));
            let is_ours = |made: &SystemTime| made.duration_since(began).is_ok_and(|after| after < LONGEST_WRITE);
            while let Some(made) = modified(&lock).filter(is_ours) {
                if made.elapsed().is_ok_and(|age| age < ORPHAN_PATIENCE) {
                    thread::sleep(Duration::from_millis(10));
                } else {
                    disk::optional(fs::remove_file(&lock).on("remove", &lock))?;
                }
            }
        }
        Ok(())
    }

    /// A commit would end a merge that is under way, and one made on no branch would be lost at the next switch.
    fn can_commit(&self) -> bool {
        self.unfinished().is_none() && !matches!(self.store.branch(), Ok(None))
    }

    /// Makes the commits that are owed, unless they must wait. One that fails stays owed, and stops no other.
    pub fn pay(&mut self) {
        if !self.owed.is_empty() && self.can_commit() {
            let mut owed = self.owed.clone();
            owed.retain(|Commit { message, paths, .. }| {
                self.screen(paths).and_then(|()| self.commit(message, paths)).is_err()
            });
            self.owed = owed;
        }
    }

    fn screen(&self, paths: &[String]) -> Result<()> {
        let written: Vec<u64> = self.owed.iter().flat_map(|commit| &commit.written).copied().collect();
        uncommitted::screen(self.store, paths, &["HEAD"], &written)
    }

    /// What git is in the middle of.
    pub fn unfinished(&self) -> Option<&'static str> {
        let marks = [
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        marks.into_iter().find(|(mark, _)| self.git_folder.join(mark).exists()).map(|(_, name)| name)
    }

    pub fn require_finished(&self) -> Result<()> {
        self.unfinished().map_or(Ok(()), |name| {
            Err(Error::new(Code::Conflict, format!("a {name} is under way in {}", self.store.layout.folder.display()))
                .hint("finish it first; `evolve conflicts` lists what is open"))
        })
    }

    /// Takes the steps and commits them, or leaves everything as it was. Gives the commit, if one was made.
    pub fn apply(&mut self, steps: &[Step], message: &str) -> Result<Option<String>> {
        self.store.cancel.check()?;
        let (commits, paths) = (self.store.config().auto_commit, self.paths_of(steps)?);
        if self.unfinished().is_some()
            && let Some(path) = self.store.unmerged()?.iter().find(|path| paths.contains(path))
        {
            return Err(
                Error::new(Code::Conflict, format!("{path} is in conflict")).hint("settle it with `evolve resolve`")
            );
        }
        if commits {
            self.screen(&paths)?;
            let written = steps.iter().filter_map(|step| match step {
                Step::Write(_, bytes) => Some(xxh3_64(bytes)),
                Step::Move(..) => None,
            });
            self.owe(message, paths, written.collect())?;
        }
        let mut undo = Vec::new();
        let outcome = steps.iter().try_for_each(|step| self.take(step, &mut undo));
        let outcome = outcome.and_then(|()| if commits { self.settle() } else { Ok(None) });
        if outcome.is_err() {
            undo.into_iter().rev().for_each(|reverse| drop(reverse()));
            if commits {
                self.disown();
            }
        }
        outcome
    }

    /// Notes a commit before its files change.
    pub fn owe(&mut self, message: &str, paths: Vec<String>, written: Vec<u64>) -> Result<()> {
        self.owed.push(Commit { message: message.to_owned(), paths, written });
        self.note(true).inspect_err(|_| drop(self.owed.pop()))
    }

    /// Makes the commit that was noted last. If it must wait, it stays owed.
    pub fn settle(&mut self) -> Result<Option<String>> {
        let Some(Commit { message, paths, .. }) = self.owed.last().filter(|_| self.can_commit()) else {
            return Ok(None);
        };
        let commit = self.commit(message, paths)?;
        self.owed.pop();
        Ok(commit)
    }

    /// Drops the commit that was noted last, with whatever of it was staged.
    pub fn disown(&mut self) {
        if let Some(Commit { paths, .. }) = self.owed.pop().filter(|commit| !commit.paths.is_empty()) {
            let reset = self.store.git(["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"]);
            let _ = reset.input(paths.join("\0")).finish();
        }
    }

    fn paths_of(&self, steps: &[Step]) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for step in steps {
            match step {
                Step::Write(path, _) => paths.push(path.clone()),
                Step::Move(from, to) if self.store.layout.path(from).is_dir() => {
                    // Untracked files move with their folder, and stay untracked. Those that we owe are ours.
                    let owed = self.owed.iter().flat_map(|commit| &commit.paths);
                    let owed = owed.filter(|path| below(from, path).is_some()).cloned();
                    for file in self.store.list(&["ls-files", "-z", "--", from])?.into_iter().chain(owed) {
                        paths.extend([file.replacen(from, to, 1), file]);
                    }
                }
                Step::Move(from, to) => paths.extend([from.clone(), to.clone()]),
            }
        }
        Ok(paths)
    }

    fn take(&self, step: &Step, undo: &mut Vec<Box<dyn FnOnce() -> Result<()>>>) -> Result<()> {
        let layout = &self.store.layout;
        match step {
            Step::Write(path, bytes) => {
                let path = layout.path(path);
                let before = disk::optional(disk::read(&path, MAX_FILE_BYTES))?;
                disk::write(&path, bytes, Holds::UserData)?;
                undo.push(Box::new(move || match before {
                    Some(bytes) => disk::write(&path, &bytes, Holds::UserData),
                    None => fs::remove_file(&path).on("remove", &path),
                }));
            }
            Step::Move(from, to) => {
                let (from, to) = (layout.path(from), layout.path(to));
                // An empty folder, which git leaves behind, is in nobody's way.
                if fs::remove_dir(&to).is_err() && to.symlink_metadata().is_ok() {
                    return Err(Error::new(Code::Conflict, format!("{} already exists", to.display()))
                        .hint("move it away first"));
                }
                to.parent().map(fs::create_dir_all).transpose().on("create", &to)?;
                fs::rename(&from, &to).on("move", &from)?;
                undo.push(Box::new(move || fs::rename(&to, &from).on("move", &to)));
            }
        }
        Ok(())
    }

    pub fn stage(&self, paths: &[String]) -> Result<()> {
        let update = || self.store.git(["update-index", "--add", "--remove", "-z", "--stdin"]).input(paths.join("\0"));
        self.patiently(update).map(drop)
    }

    fn commit(&self, message: &str, paths: &[String]) -> Result<Option<String>> {
        self.stage(paths)?;
        let paths: HashSet<&String> = paths.iter().collect();
        let (own, others): (Vec<_>, Vec<_>) = self.store.staged()?.into_iter().partition(|path| paths.contains(path));
        if own.is_empty() {
            return Ok(None);
        }
        let identity = self.identity()?;
        self.patiently(|| {
            let commit =
                self.store.git(identity).arguments(["commit", "--quiet", "--no-gpg-sign", "--message", message]);
            // Naming the files makes git build a second index, which is only worth it to keep the user's out.
            if others.is_empty() {
                commit
            } else {
                commit.arguments(["--only", "--pathspec-from-file=-", "--pathspec-file-nul"]).input(own.join("\0"))
            }
        })?;
        self.store.find_commit("HEAD")
    }

    /// Runs a command that changes the repository, in the user's name if git knows it.
    pub fn run(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>> + Clone) -> Result<String> {
        let identity = self.identity()?;
        self.patiently(|| self.store.git(identity).arguments(arguments.clone()))
    }

    fn identity(&self) -> Result<&[String]> {
        if let Some(identity) = self.identity.get() {
            return Ok(identity);
        }
        let known = self.store.lookup(&["config", "--get-regexp", r"^user\.(name|email)$", "."])?.unwrap_or_default();
        let missing = FALLBACK_IDENTITY.iter().filter(|(key, _)| !known.lines().any(|line| line.starts_with(key)));
        Ok(self
            .identity
            .get_or_init(|| missing.flat_map(|(key, value)| ["-c".into(), format!("{key}={value}")]).collect()))
    }

    /// Tries again while another git holds one of the repository's locks.
    fn patiently<'b>(&self, command: impl Fn() -> GitCommand<'b>) -> Result<String> {
        let start = Instant::now();
        loop {
            match command().text() {
                Err(error) if error.cause.contains(".lock': File exists") => {
                    if start.elapsed() > GIT_PATIENCE {
                        return Err(Error { code: Code::Busy, ..error });
                    }
                    thread::sleep(Duration::from_millis(25));
                }
                outcome => return outcome,
            }
        }
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        if self.owed.is_empty() {
            let _ = fs::remove_file(self.journal());
        } else {
            let _ = self.note(false);
        }
    }
}

/// A mistyped `repo_path` must not turn a folder of the user's into a repository.
fn check_is_free(store: &Store) -> Result<()> {
    let layout = &store.layout;
    let is_empty = fs::read_dir(&layout.folder).map_or(true, |mut entries| entries.next().is_none());
    if is_empty || layout.roots().iter().chain(&[".git"]).any(|root| layout.path(root).exists()) {
        return Ok(());
    }
    let cause = format!("{} holds other files and is not a git repository", layout.folder.display());
    Err(Error::new(Code::Conflict, cause).hint("set `memory.repo_path` to an empty folder or a repository"))
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

/// What an atomic write of this file leaves if it is cut short.
fn remove_scratch_files(file: &Path) {
    let entries = file.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let is_scratch = |name: &str| name.len() == ".tmpXXXXXX".len() && name.starts_with(".tmp");
    entries
        .filter(|entry| entry.file_name().to_str().is_some_and(is_scratch))
        .for_each(|entry| drop(fs::remove_file(entry.path())));
}
