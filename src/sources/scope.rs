//! The two places that skills are installed in, and finding an installed skill by name.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    files::{self, Files, MAX_SKILL_BYTES},
    registry::{LOCK_FILE, Pins, Registry},
};
use crate::{
    config::Home,
    disk::{self, Holds},
    error::{Code, Error, Result},
    text::shorten,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    /// The folder that its skills' folders start at.
    pub root: PathBuf,
    /// The real path of the project; `None` for the user's home.
    pub project: Option<PathBuf>,
    /// The registry, or the lock file.
    pub pins_file: PathBuf,
    /// Holds each skill as its source gave it.
    originals: PathBuf,
}

impl Scope {
    pub fn home(home: &Home) -> Self {
        let originals = home.folder.join("originals").join("home");
        Self { root: home.folder.join("installed"), project: None, pins_file: Registry::path(home), originals }
    }

    pub fn project(home: &Home, project: &Path) -> Self {
        let project = disk::real(project);
        Self {
            root: project.join(".agents").join("skills"),
            pins_file: project.join(LOCK_FILE),
            originals: home.folder.join("originals").join(&files::digest(project.as_os_str().as_encoded_bytes())[..16]),
            project: Some(project),
        }
    }

    pub fn depth(&self) -> usize {
        if self.project.is_some() { 1 } else { super::DEPTH }
    }

    pub fn pins(&self) -> Result<Pins> {
        Pins::load(&self.pins_file, self.depth())
    }

    pub fn path_of(&self, folder: &str) -> PathBuf {
        folder.split('/').fold(self.root.clone(), |path, part| path.join(part))
    }

    /// What the registry files a skill's trust, links and conflict under. A project's skill goes by
    /// its folder, so that nothing granted in one project holds in another.
    pub fn key(&self, id: &str, folder: &str) -> String {
        if self.project.is_some() { self.path_of(folder).display().to_string() } else { id.to_owned() }
    }

    /// What a stored relative source starts at.
    pub(super) fn base(&self) -> &Path {
        self.project.as_ref().unwrap_or(&self.root)
    }

    /// A cloned project must not aim our reads and writes at the user's other files.
    pub(super) fn check_inside(&self, path: &Path) -> Result<()> {
        let Some(project) = &self.project else { return Ok(()) };
        let nearest = path.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(path);
        if dunce::canonicalize(nearest).is_ok_and(|real| real.starts_with(project)) {
            return Ok(());
        }
        Err(Error::new(Code::OutsideSkill, format!("{} leads out of the project by a link", path.display()))
            .hint("make it a plain folder"))
    }

    /// `None` if it is gone or damaged.
    pub(super) fn original(&self, hash: &str) -> Option<Files> {
        let packed = disk::read(&self.original_path(hash), 2 * MAX_SKILL_BYTES).ok()?;
        Files::unpack(&packed).filter(|files| files.hash() == hash)
    }

    pub(super) fn has_original(&self, hash: &str) -> bool {
        self.original_path(hash).exists()
    }

    pub(super) fn save_original(&self, hash: &str, files: &Files) -> Result<()> {
        // It is checked against its hash when read, and the source can give it again. So it is not flushed, and
        // takes a rename only to replace another.
        let (path, packed) = (self.original_path(hash), files.pack());
        files::create(&path, &packed, false, Holds::Cache).or_else(|_| disk::write(&path, &packed, Holds::Cache))
    }

    pub(super) fn retain_originals(&self, is_needed: impl Fn(&str) -> bool) {
        for entry in fs::read_dir(&self.originals).into_iter().flatten().flatten() {
            if !is_needed(&format!("sha256:{}", entry.file_name().to_string_lossy())) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    fn original_path(&self, hash: &str) -> PathBuf {
        self.originals.join(hash.trim_start_matches("sha256:"))
    }
}

/// One skill that came from a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installed {
    pub scope: Scope,
    pub id: String,
    pub name: String,
    pub folder: String,
}

impl Installed {
    pub fn key(&self) -> String {
        self.scope.key(&self.id, &self.folder)
    }

    pub fn path(&self) -> PathBuf {
        self.scope.path_of(&self.folder)
    }

    pub fn all(scope: &Scope, pins: &Pins) -> Vec<Self> {
        let installed = |(id, pin): (&String, &super::registry::Pin)| Self {
            scope: scope.clone(),
            id: id.clone(),
            name: pin.name.clone(),
            folder: pin.folder.clone(),
        };
        pins.skills.iter().map(installed).collect()
    }

    /// By canonical id in the first scope that has it, else by a name that only one skill has.
    pub fn find(scopes: &[Scope], name: &str) -> Result<Self> {
        let (mut all, mut damage) = (Vec::new(), None);
        for scope in scopes {
            match scope.pins() {
                Ok(pins) => all.extend(Self::all(scope, &pins)),
                Err(error) => damage = damage.or(Some(error)),
            }
        }
        if let Some(skill) = all.iter().find(|skill| skill.id == name) {
            return Ok(skill.clone());
        }
        match all.iter().filter(|skill| skill.name == name).collect::<Vec<_>>()[..] {
            [skill] => Ok(skill.clone()),
            [] => Err(damage.unwrap_or_else(|| {
                Error::not_found(format!("no skill named `{}` was installed from a source", shorten(name, 200)))
                    .hint("`repertoire source list` shows those that were")
                    .suggest(name, all.iter().map(|skill| skill.name.as_str()))
            })),
            ref several => {
                let spelt = |skill: &&Self| {
                    [skill.id.as_str(), skill.scope.project.as_ref().map_or("", |_| " --project")].concat()
                };
                let ids: Vec<String> = several.iter().map(spelt).collect();
                Err(Error::new(Code::Ambiguous, format!("{} installed skills are named `{name}`", ids.len()))
                    .hint(format!("use one of their ids: {}", ids.join(", "))))
            }
        }
    }
}
