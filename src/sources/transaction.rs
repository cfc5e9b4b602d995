//! Changing many folders and the files that list them as one step. All is written aside first; then a
//! journal names the renames, and whoever finds a journal left behind finishes them.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    files::{self, Files},
    registry::Registry,
    scope::Scope,
};
use crate::{
    cancel::Cancel,
    config::Home,
    disk::{
        self, Lock,
        stored::{self, Stored},
    },
    error::{IoContext, Result},
};

#[derive(Serialize, Deserialize)]
struct Swap {
    target: PathBuf,
    /// `None` removes the target.
    staged: Option<PathBuf>,
    /// Of the staged folder, which tells whether an exchange has happened.
    inode: Option<u64>,
    retired: PathBuf,
    /// The hash that the target had when it was read. Anything else there is a later edit, and is kept.
    expected: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Journal {
    staging: PathBuf,
    swaps: Vec<Swap>,
    /// From and to.
    renames: Vec<(PathBuf, PathBuf)>,
    unlinks: Vec<PathBuf>,
}

impl Stored for Journal {
    const VERSION: u64 = 1;
}

/// Holds the registry's lock until it is dropped.
pub struct Transaction<'a> {
    home: &'a Home,
    journal: Journal,
    /// Each target's place among the journal's swaps.
    places: HashMap<PathBuf, usize>,
    _lock: Lock,
}

fn journal_path(home: &Home) -> PathBuf {
    home.folder.join("journal.json")
}

fn lock_path(home: &Home) -> PathBuf {
    Registry::path(home).with_extension("lock")
}

/// Completes the change of a process that was killed. One `stat` if there is none.
pub fn finish_interrupted(home: &Home) -> Result<()> {
    if journal_path(home).exists()
        && let Some(_lock) = Lock::try_acquire(&lock_path(home))?
    {
        replay(home)?;
    }
    Ok(())
}

fn replay(home: &Home) -> Result<()> {
    if journal_path(home).exists() {
        stored::load::<Journal>(&journal_path(home))?.carry_out(home)?;
    }
    Ok(())
}

impl<'a> Transaction<'a> {
    pub fn begin(home: &'a Home, scope: &Scope, cancel: &Cancel) -> Result<Self> {
        let lock = Lock::acquire(&lock_path(home), cancel)?;
        replay(home)?;
        // Beside the skills, as a rename cannot cross disks, and where no host looks for one.
        let staging = match scope.project {
            Some(_) => scope.root.with_file_name(".repertoire-staging"),
            None => scope.root.join(".staging"),
        };
        scope.check_inside(&scope.root)?;
        scope.check_inside(&staging.with_file_name(""))?;
        disk::optional(fs::remove_dir_all(&staging).on("remove", &staging))?;
        Ok(Self { home, journal: Journal { staging, ..Journal::default() }, places: HashMap::new(), _lock: lock })
    }

    /// Where to write the folder that will take a target's place.
    pub fn staging_for(&self, target: &Path) -> PathBuf {
        self.journal.staging.join(&files::digest(target.as_os_str().as_encoded_bytes())[..16])
    }

    /// `replaces` says that `staging_for` has been filled; otherwise the target is removed.
    /// A target has one swap: the last call says what comes, and the first what was there.
    pub fn swap(&mut self, target: PathBuf, replaces: bool, expected: Option<String>) {
        let staged = self.staging_for(&target);
        let (retired, inode) = (staged.with_extension("old"), inode(&staged));
        let (staged, swaps) = (replaces.then_some(staged), &mut self.journal.swaps);
        let place = *self.places.entry(target.clone()).or_insert(swaps.len());
        match swaps.get_mut(place) {
            Some(swap) => (swap.staged, swap.inode) = (staged, inode),
            None => swaps.push(Swap { target, staged, inode, retired, expected }),
        }
    }

    /// `follows_link` is for a file of the user's own, which they may keep among their dotfiles.
    pub fn save(&mut self, path: &Path, content: &impl Stored, follows_link: bool) -> Result<()> {
        let target = if follows_link { disk::real(path) } else { path.to_owned() };
        let staged = if follows_link { target.with_extension("pending") } else { self.staging_for(path) };
        stored::save(&staged, content)?;
        self.journal.renames.push((staged, target));
        Ok(())
    }

    pub fn unlink(&mut self, link: PathBuf) {
        self.journal.unlinks.push(link);
    }

    /// Gives each folder that was not as expected, with where it is kept.
    pub fn commit(&mut self) -> Result<Vec<(PathBuf, PathBuf)>> {
        if !self.journal.swaps.is_empty() {
            fs::create_dir_all(&self.journal.staging).on("create", &self.journal.staging)?;
        }
        if !self.journal.swaps.is_empty() || self.journal.renames.len() > 1 {
            stored::save(&journal_path(self.home), &self.journal)?;
        }
        self.journal.carry_out(self.home)
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if !journal_path(self.home).exists() {
            self.journal.clear_away();
        }
    }
}

impl Journal {
    /// Each step may be done again without harm.
    fn carry_out(&self, home: &Home) -> Result<Vec<(PathBuf, PathBuf)>> {
        let close = || {
            disk::optional(fs::remove_file(journal_path(home)).on("remove", &journal_path(home)))?;
            self.clear_away();
            Ok(())
        };
        if let Err(error) = self.swaps.iter().try_for_each(|swap| swap.forward().on("replace", &swap.target)) {
            self.swaps.iter().rev().try_for_each(|swap| swap.backward().on("restore", &swap.target))?;
            return close().and(Err(error));
        }
        for (staged, target) in &self.renames {
            disk::optional(fs::rename(staged, target).on("write", target))?;
        }
        self.unlinks.iter().try_for_each(|link| super::links::remove(link))?;
        let mut kept = Vec::new();
        for Swap { target, retired, expected, staged, .. } in &self.swaps {
            let is_expected = |files: Files| Some(files.hash()) == *expected;
            if !retired.is_symlink() && !Files::read(retired).is_ok_and(|files| files.is_none_or(is_expected)) {
                // A folder that was merged shares files with its successor, which a kept one must not.
                let save = if expected.is_some() { keep } else { move_to_kept };
                kept.push((target.clone(), save(home, retired, target)?));
            }
            if let Some(parent) = target.parent().filter(|parent| staged.is_none() && !self.staging.starts_with(parent))
            {
                // Only if it is empty now.
                let _ = fs::remove_dir(parent);
            }
        }
        close().map(|()| kept)
    }

    fn clear_away(&self) {
        let _ = fs::remove_dir_all(&self.staging);
        for (staged, _) in &self.renames {
            let _ = fs::remove_file(staged);
        }
    }
}

impl Swap {
    fn forward(&self) -> io::Result<()> {
        let (target, retired) = (&self.target, &self.retired);
        if let Some(staged) = &self.staged {
            if (!exists(target) && fs::rename(staged, target).is_ok()) || !exists(staged) {
                return Ok(());
            }
            if (self.inode.is_some() && inode(target) == self.inode) || exchange(staged, target) {
                return fs::rename(staged, retired);
            }
        }
        if exists(target) && !exists(retired) {
            fs::rename(target, retired)?;
        }
        let Some(staged) = &self.staged else { return Ok(()) };
        fs::create_dir_all(target.with_file_name(""))?;
        fs::rename(staged, target)
    }

    fn backward(&self) -> io::Result<()> {
        match &self.staged {
            Some(staged) if !exists(staged) && exists(&self.target) => fs::rename(&self.target, staged)?,
            Some(staged) if self.inode.is_some() && inode(&self.target) == self.inode => {
                return if exchange(staged, &self.target) { Ok(()) } else { Err(io::Error::last_os_error()) };
            }
            _ => {}
        }
        if exists(&self.retired) { fs::rename(&self.retired, &self.target) } else { Ok(()) }
    }
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Swaps two folders in one step where the system can, so that a reader never finds the skill gone.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(left: &Path, right: &Path) -> bool {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    renameat_with(CWD, left, CWD, right, RenameFlags::EXCHANGE).is_ok()
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> bool {
    false
}

#[cfg(unix)]
fn inode(path: &Path) -> Option<u64> {
    path.symlink_metadata().ok().map(|metadata| std::os::unix::fs::MetadataExt::ino(&metadata))
}

#[cfg(not(unix))]
fn inode(_: &Path) -> Option<u64> {
    None
}

/// Copies a folder that is about to go into the home's `kept/`, under the last part of `named`.
pub fn keep(home: &Home, folder: &Path, named: &Path) -> Result<PathBuf> {
    let kept = disk::place_to_keep(&home.folder, named);
    files::copy(&disk::real(folder), &kept, false).inspect_err(|_| drop(fs::remove_dir_all(&kept)))?;
    files::stay_private(folder, &kept).map(|()| kept)
}

/// `keep`, by a rename where the home is on the same disk.
fn move_to_kept(home: &Home, folder: &Path, named: &Path) -> Result<PathBuf> {
    let kept = disk::place_to_keep(&home.folder, named);
    let moved = fs::create_dir_all(kept.with_file_name("")).and_then(|()| fs::rename(folder, &kept));
    moved.map(|()| kept).or_else(|_| keep(home, folder, named))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{config::Options, disk::Holds, sources::files::File};

    #[test]
    fn finishes_from_any_step_and_keeps_an_edit_made_in_between() {
        for steps_done in 0..=2 {
            let folder = tempfile::tempdir().unwrap();
            let home = Home::new(Options { home: Some(folder.path().to_owned()), ..Options::default() });
            let scope = Scope::home(&home);
            let holding = |text: &str| Files {
                by_path: [("file".to_owned(), File::new(text.as_bytes(), false))].into(),
                litter: Vec::new(),
            };
            let targets = ["s/a", "s/b", "s/c"].map(|name| scope.path_of(name));
            let mut transaction = Transaction::begin(&home, &scope, &Cancel::default()).unwrap();
            for target in &targets {
                holding("old").write(target, Holds::Cache).unwrap();
                holding("new").write(&transaction.staging_for(target), Holds::Cache).unwrap();
                transaction.swap(target.clone(), true, Some(holding("old").hash()));
            }
            stored::save(&journal_path(&home), &transaction.journal).unwrap();
            transaction.journal.swaps[..steps_done].iter().for_each(|swap| swap.forward().unwrap());
            let half_done = &transaction.journal.swaps[steps_done];
            if steps_done < 2 && !exchange(half_done.staged.as_ref().unwrap(), &half_done.target) {
                fs::rename(&half_done.target, &half_done.retired).unwrap();
            }
            drop(transaction);
            fs::write(targets[2].join("file"), "edited").unwrap();

            finish_interrupted(&home).unwrap();
            assert_eq!(targets.map(|target| fs::read_to_string(target.join("file")).unwrap()), ["new"; 3]);
            let kept: Vec<_> = fs::read_dir(home.folder.join("kept")).unwrap().flatten().collect();
            assert_eq!(fs::read_to_string(kept[0].path().join("c/file")).unwrap(), "edited");
            assert_eq!(fs::read_dir(kept[0].path()).unwrap().count(), 1);
            assert!(!journal_path(&home).exists() && !scope.root.join(".staging").exists());
        }
    }
}
