//! The repository: where things lie in it, and what git says about it.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::record::Record;
use crate::{
    cancel::Cancel,
    config::{Home, MemoryConfig, Settings},
    disk,
    environment::Environment,
    error::{Error, Result},
    git::{Git, GitCommand},
    text::{self, shorten},
};

/// Paths inside the repository are text with `/` between the parts, as git has them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub folder: PathBuf,
    pub memory: String,
    pub skills: String,
    pub archive: String,
}

impl Layout {
    pub fn path(&self, inside: &str) -> PathBuf {
        let mut path = self.folder.clone();
        path.extend(inside.split('/'));
        path
    }

    /// A record's path below its root, and whether that root is the archive. One root may lie in the other.
    pub(super) fn record_name<'a>(&self, path: &'a str) -> Option<(&'a str, bool)> {
        let names = [(&self.memory, false), (&self.archive, true)].into_iter();
        names
            .filter_map(|(root, is_archived)| Some((below(root, path)?, is_archived)))
            .min_by_key(|(name, _)| name.len())
    }

    pub(super) fn record(&self, path: &str, bytes: &[u8]) -> Result<Record> {
        let (name, is_archived) = self.record_name(path).ok_or_else(|| Error::invalid("it lies outside memory"))?;
        Record::parse(&text::decode(bytes)?, path, name, is_archived)
    }

    pub(super) fn roots(&self) -> [&str; 3] {
        [&self.memory, &self.skills, &self.archive]
    }
}

pub(super) fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(folder)?.strip_prefix('/')
}

pub struct Store<'a> {
    pub layout: Layout,
    pub settings: Arc<Settings>,
    pub(super) home: &'a Path,
    pub(super) environment: &'a Environment,
    pub(super) cancel: &'a Cancel,
    /// Git that is killed leaves its locks behind, so local commands always run to their end.
    never: Cancel,
}

impl<'a> Store<'a> {
    /// Touches none of its files.
    pub fn new(home: &'a Home, cancel: &'a Cancel) -> Result<Self> {
        let settings = home.settings()?;
        if let Some(fault) = &settings.memory_fault {
            return Err(fault.clone());
        }
        let [memory, skills, archive] = settings.config.memory.roots();
        let layout = Layout { folder: settings.config.memory.repository(&home.folder), memory, skills, archive };
        Ok(Self {
            layout,
            settings,
            home: &home.folder,
            environment: &home.environment,
            cancel,
            never: Cancel::default(),
        })
    }

    pub fn config(&self) -> &MemoryConfig {
        &self.settings.config.memory
    }

    pub fn exists(&self) -> bool {
        let git = self.layout.folder.join(".git");
        git.is_file() || ["HEAD", "objects", "refs"].iter().all(|part| git.join(part).exists())
    }

    pub(super) fn require(&self) -> Result<()> {
        let missing = || Error::not_found(format!("there is no memory yet at {}", self.layout.folder.display()));
        self.exists().then_some(()).ok_or_else(|| missing().hint("remember something, or connect to a remote"))
    }

    pub(super) fn git(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> GitCommand<'_> {
        self.git_until(&self.never, arguments)
    }

    pub(super) fn git_until<'b>(
        &'b self,
        cancel: &'b Cancel,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> GitCommand<'b> {
        let folder = &self.layout.folder;
        // With `autocrlf`, a user's `safecrlf` would refuse every file that we write.
        let command = Git { folder, environment: self.environment, cancel }.command(["-c", "core.safecrlf=false"]);
        // A damaged store must not make git turn to a repository around it, such as the user's dotfiles.
        command
            .arguments(arguments)
            .variable("GIT_CEILING_DIRECTORIES", disk::real(folder).parent().unwrap_or(folder))
            .variable("GIT_OPTIONAL_LOCKS", "0")
            .on_users_data()
    }

    pub(super) fn git_folder(&self) -> Result<PathBuf> {
        let usual = self.layout.folder.join(".git");
        if usual.is_file() { self.git(["rev-parse", "--absolute-git-dir"]).text().map(Into::into) } else { Ok(usual) }
    }

    /// The answer of a command that fails, saying nothing, if there is none.
    pub(super) fn lookup(&self, arguments: &[&str]) -> Result<Option<String>> {
        let finished = self.git(arguments).finish()?;
        match finished.exit_code {
            Some(0) => Ok(Some(String::from_utf8_lossy(&finished.stdout).trim_end().to_owned())),
            Some(code) if code == 1 || finished.stderr.is_empty() => Ok(None),
            _ => Err(crate::git::failure(&finished)),
        }
    }

    /// What a command prints with `-z`.
    pub(super) fn list(&self, arguments: &[&str]) -> Result<Vec<String>> {
        let bytes = self.git(arguments).bytes()?;
        Ok(String::from_utf8_lossy(&bytes).split_terminator('\0').map(String::from).collect())
    }

    /// `None` if HEAD is detached.
    pub fn branch(&self) -> Result<Option<String>> {
        if !self.exists() {
            return Ok(Some(self.config().default_branch.clone()));
        }
        let head = fs::read_to_string(self.layout.folder.join(".git").join("HEAD")).unwrap_or_default();
        match head.trim_end().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid") {
            Some(name) => Ok(Some(name.to_owned())),
            None => self.lookup(&["symbolic-ref", "--quiet", "--short", "HEAD"]),
        }
    }

    pub fn find_commit(&self, reference: &str) -> Result<Option<String>> {
        if !self.exists() || reference.is_empty() || reference.starts_with('-') || reference.contains('\0') {
            return Ok(None);
        }
        self.lookup(&["rev-parse", "--quiet", "--verify", &format!("{reference}^{{commit}}")])
    }

    pub(super) fn commit_of(&self, reference: &str) -> Result<String> {
        self.require()?;
        self.find_commit(reference.trim())?.ok_or_else(|| {
            Error::not_found(format!("memory has no commit or branch `{}`", shorten(reference, 80)))
                .hint("give a commit that a write reported, HEAD, or a name from `evolve branches`")
        })
    }

    /// The files that differ from the last commit, new ones among them.
    pub fn uncommitted(&self) -> Result<Vec<String>> {
        if !self.exists() {
            return Ok(Vec::new());
        }
        let lines = self.list(&["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"])?;
        Ok(lines.iter().filter_map(|line| line.get(3..)).map(String::from).collect())
    }

    /// The files in conflict.
    pub fn unmerged(&self) -> Result<Vec<String>> {
        let entries = if self.exists() { self.list(&["ls-files", "--unmerged", "-z"])? } else { Vec::new() };
        let mut paths: Vec<String> =
            entries.iter().filter_map(|entry| Some(entry.split_once('\t')?.1.to_owned())).collect();
        paths.dedup();
        Ok(paths)
    }

    pub(super) fn staged(&self) -> Result<Vec<String>> {
        self.list(&["diff", "--cached", "--name-only", "--no-renames", "-z"])
    }

    /// For each path in turn, its content in each commit or `:<stage>` that has it.
    pub(super) fn blobs(&self, paths: &[impl AsRef<str>], revisions: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        let paths = paths.iter().map(|path| path.as_ref().replace('\n', ""));
        let names = paths.flat_map(|path| revisions.iter().map(move |revision| format!("{revision}:{path}\n")));
        let names: Vec<String> = names.collect();
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let output = self.git(["cat-file", "--batch"]).input(names.concat()).bytes()?;
        let mut rest = output.as_slice();
        let mut next = || {
            let (header, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
            rest = after;
            let size: usize = String::from_utf8_lossy(header).trim_end().rsplit(' ').next()?.parse().ok()?;
            let (blob, after) = after.split_at_checked(size + 1)?;
            rest = after;
            Some(blob[..size].to_vec())
        };
        Ok(names.iter().map(|_| next()).collect())
    }

    /// A path that a person typed, as git has it.
    pub(super) fn inside(&self, typed: &str) -> String {
        let typed = Path::new(typed.trim());
        disk::slashed(typed.strip_prefix(&self.layout.folder).unwrap_or(typed))
    }
}
