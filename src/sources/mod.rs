//! Installing skills from git or a folder, and updating them without losing an edit. See `docs/sources.md`.

pub mod adapters;
mod address;
mod discover;
mod fetch;
mod files;
mod inspect;
pub mod install;
pub mod inventory;
mod k_skill;
pub mod links;
mod merge;
mod moves;
mod plan;
pub mod project;
pub mod registry;
pub mod remove;
pub mod report;
mod revision;
mod scope;
mod standing;
mod transaction;
pub mod trust;
pub mod update;
mod verdict;

use std::{fs, path::Path, time::Duration};

pub use merge::Side;
pub use scope::{Installed, Scope};
use tempfile::TempDir;
pub use transaction::finish_interrupted;

use crate::{
    cancel::Cancel,
    config::{Config, Home},
    error::{IoContext, Result},
    git::Git,
};

/// The file that makes a source's folder a skill, whatever `marker` the user's own zones have.
pub const MARKER: &str = "SKILL.md";
/// An installed skill lies at `<source>/<skill>`.
pub const DEPTH: usize = 2;
/// No call lasts this long, so a scratch folder of this age was left by a killed one.
const ABANDONED_AFTER: Duration = Duration::from_secs(86_400);

/// A stage's name, with how many are done and of how many.
pub type Progress<'a> = dyn Fn(&str, Option<(u64, u64)>) + Sync + 'a;

/// Is told of the skills whose ids are about to change. If it fails, nothing changes.
pub type BeforeMoves<'a> = dyn Fn(&[&report::Move]) -> Result<()> + Sync + 'a;

pub struct Context<'a> {
    pub home: &'a Home,
    pub config: &'a Config,
    pub cwd: &'a Path,
    pub cancel: &'a Cancel,
    pub progress: &'a Progress<'a>,
    pub before_moves: &'a BeforeMoves<'a>,
}

impl<'a> Context<'a> {
    fn git<'b>(&'b self, folder: &'b Path) -> Git<'b> {
        Git { folder, environment: &self.home.environment, cancel: self.cancel }
    }

    /// A folder that goes when it is dropped.
    fn scratch(&self) -> Result<TempDir> {
        let parent = self.home.cache().join("scratch");
        fs::create_dir_all(&parent).on("create", &parent)?;
        for entry in fs::read_dir(&parent).into_iter().flatten().flatten() {
            let age = entry.metadata().and_then(|metadata| metadata.modified()).map(|time| time.elapsed());
            if matches!(age, Ok(Ok(age)) if age > ABANDONED_AFTER) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        tempfile::tempdir_in(&parent).on("write in", &parent)
    }
}

/// Two `/`-separated paths as one, either of which may be empty.
fn join(folder: &str, rest: &str) -> String {
    if folder.is_empty() || rest.is_empty() { [folder, rest].concat() } else { [folder, "/", rest].concat() }
}

/// The folder and the name of a `/`-separated path.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Whether `path` is `folder` or lies below it.
fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
