//! Reading one zone from disk, rereading only the files whose stamps changed.

use std::{
    collections::BTreeSet,
    fs::{self, FileType},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::zones::Zone;
use crate::{
    config::Config,
    disk::{self, Stamp},
    skill::{Card, Flaw, Location, Rule, find},
};

const MAX_SKILLS: usize = 250_000;
/// Below this, starting threads costs more than they save.
const PARALLEL_FROM: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Reading {
    Skill(Arc<Card>),
    Broken(Box<Flaw>),
    /// A flat Markdown file with no frontmatter, such as a README.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Sighting {
    /// From the zone's root, with `/`.
    pub relative: Arc<str>,
    /// Absent when the file must be read again next time.
    stamp: Option<Stamp>,
    pub reading: Reading,
}

/// One entry of a zone's root and all below it: the unit that is read again after a change.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Branch {
    pub name: String,
    pub sightings: Vec<Sighting>,
    /// Whether it is a folder, and no link.
    pub is_folder: bool,
    /// The real paths of the other folders that were looked into.
    pub folders: Vec<PathBuf>,
    /// The further links that its links pass through, and where they lead, or would.
    pub link_targets: Vec<PathBuf>,
    /// The folders at the depth limit that hold no skill but hold folders, from the zone's root.
    pub unexplored: Vec<String>,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Scan {
    pub real_root: PathBuf,
    pub exists: bool,
    /// Why the zone as a whole was not read.
    pub flaw: Option<Flaw>,
    /// By name.
    pub branches: Vec<Arc<Branch>>,
}

pub(super) struct Scanner<'a> {
    pub zone: &'a Zone,
    pub config: &'a Config,
    pub earlier: &'a Scan,
}

impl Scanner<'_> {
    pub fn whole(&self) -> Scan {
        let real_root = disk::real(&self.zone.root);
        let empty = |exists, flaw| Scan { real_root: real_root.clone(), exists, flaw, branches: Vec::new() };
        let mut children = match children(&self.zone.root) {
            Ok(children) => children,
            Err(_)
                if self
                    .zone
                    .root
                    .symlink_metadata()
                    .is_err_and(|error| error.kind() != io::ErrorKind::PermissionDenied) =>
            {
                return empty(false, None);
            }
            Err(error) => return empty(true, Some(unreadable(&error))),
        };
        if let Some(flaw) = self.escape(&real_root).or_else(|| too_many(children.len())) {
            return empty(true, Some(flaw));
        }
        children.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        // Both are sorted, so one pass pairs each entry with its earlier branch.
        let mut earlier = self.earlier.branches.iter().peekable();
        let paired = children.into_iter().map(|(name, kind)| {
            while earlier.next_if(|branch| branch.name < name).is_some() {}
            (earlier.next_if(|branch| branch.name == name), name, kind)
        });
        let children: Vec<_> = paired.collect();
        let read = |(earlier, name, kind)| self.branch(&real_root, name, kind, earlier);
        let branches: Vec<_> = if children.len() < PARALLEL_FROM {
            children.into_iter().filter_map(read).collect()
        } else {
            children.into_par_iter().filter_map(read).collect()
        };
        match too_many(branches.iter().map(|branch| branch.sightings.len()).sum()) {
            None => Scan { branches, ..empty(true, None) },
            flaw => empty(true, flaw),
        }
    }

    /// The earlier scan with only the named entries of the root looked at again.
    pub fn only(&self, names: &BTreeSet<String>) -> Scan {
        let Scan { real_root, exists, flaw, branches } = self.earlier;
        if !exists || flaw.is_some() || names.len() > PARALLEL_FROM {
            return self.whole();
        }
        let mut branches = branches.clone();
        for name in names.iter().filter(|name| !name.starts_with('.')) {
            let place = branches.binary_search_by(|branch| branch.name.cmp(name));
            // A disk that ignores letter case still answers to a name that was just renamed away.
            if place.is_err() && !cfg!(target_os = "linux") {
                return self.whole();
            }
            let kind = fs::symlink_metadata(self.zone.root.join(name)).map(|metadata| metadata.file_type());
            let fresh = kind
                .ok()
                .and_then(|kind| self.branch(real_root, name.clone(), kind, place.ok().map(|at| &branches[at])));
            branches.splice(place.map_or_else(|at| at..at, |at| at..at + 1), fresh);
        }
        Scan { real_root: real_root.clone(), exists: true, flaw: None, branches }
    }

    fn branch(
        &self,
        real_root: &Path,
        name: String,
        kind: FileType,
        earlier: Option<&Arc<Branch>>,
    ) -> Option<Arc<Branch>> {
        let branch = Branch { sightings: Vec::with_capacity(1), is_folder: kind.is_dir(), ..Branch::default() };
        let mut walk = Walk { scanner: self, earlier: earlier.map_or(&[], |branch| &branch.sightings), branch };
        walk.visit(&name, real_root.join(&name), kind, 1);
        let mut branch = Branch { name, ..walk.branch };
        branch.sightings.sort_by(|left, right| left.relative.cmp(&right.relative));
        match earlier {
            Some(earlier) if **earlier == branch => Some(earlier.clone()),
            _ => (!kind.is_file() || !branch.sightings.is_empty()).then(|| Arc::new(branch)),
        }
    }

    fn escape(&self, real: &Path) -> Option<Flaw> {
        let leaves = self.zone.project.as_ref().is_some_and(|project| !real.starts_with(project));
        leaves.then(|| Flaw::new(Rule::LinkLeavesProject, None, "the link leaves the project, so it is not followed"))
    }
}

struct Walk<'a> {
    scanner: &'a Scanner<'a>,
    earlier: &'a [Sighting],
    branch: Branch,
}

impl Walk<'_> {
    fn visit(&mut self, relative: &str, path: PathBuf, kind: FileType, depth: usize) {
        let is_misnamed = relative.contains(char::REPLACEMENT_CHARACTER) && path.symlink_metadata().is_err();
        if is_misnamed && (!kind.is_file() || relative.ends_with(".md")) {
            return self
                .broken(relative, Flaw::new(Rule::Unreadable, None, "its name is not UTF-8 text, so rename it"));
        }
        let (is_folder, real) = if kind.is_symlink() {
            let (marker, _) = self.scanner.zone.shape(self.scanner.config);
            match self.follow(relative, &path) {
                // A link back up would only find the same skills again, unless it leads to one.
                Some(real) if !path.starts_with(&real) || real.join(marker).exists() => (real.is_dir(), real),
                _ => return,
            }
        } else {
            (kind.is_dir(), path)
        };
        if is_folder {
            if depth > 1 || kind.is_symlink() {
                self.branch.folders.push(real.clone());
            }
            self.folder(relative, &real, depth);
        } else if depth == 1 && Path::new(relative).extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("md"))
        {
            self.file(relative.to_owned(), fs::metadata(real));
        }
    }

    fn folder(&mut self, relative: &str, real: &Path, depth: usize) {
        let (marker, max_scan_depth) = self.scanner.zone.shape(self.scanner.config);
        // One `stat` settles the usual case; only a folder with no such file is listed.
        if let Ok(metadata) = fs::symlink_metadata(real.join(marker)) {
            return self.marker(relative, real, marker, metadata);
        }
        let mut children = match children(real) {
            Ok(children) => children,
            Err(error) => return self.broken(relative, unreadable(&error)),
        };
        if let Some(name) = children.iter().map(|(name, _)| name).filter(|name| name.eq_ignore_ascii_case(marker)).min()
        {
            return match fs::symlink_metadata(real.join(name)) {
                Ok(metadata) => self.marker(relative, real, name, metadata),
                Err(error) => self.broken(relative, unreadable(&error)),
            };
        }
        children.retain(|(name, kind)| !kind.is_file() && !find::is_tool_folder(name));
        if depth < max_scan_depth {
            let parts = children.par_chunks(PARALLEL_FROM).map(|chunk| {
                let mut walk = Walk { branch: Branch::default(), ..*self };
                for (name, kind) in chunk {
                    walk.visit(&format!("{relative}/{name}"), real.join(name), *kind, depth + 1);
                }
                walk.branch
            });
            for part in parts.collect::<Vec<_>>() {
                self.branch.sightings.extend(part.sightings);
                self.branch.folders.extend(part.folders);
                self.branch.link_targets.extend(part.link_targets);
                self.branch.unexplored.extend(part.unexplored);
            }
        } else if !children.is_empty() {
            self.branch.unexplored.push(relative.to_owned());
        }
    }

    fn marker(&mut self, folder: &str, real_folder: &Path, name: &str, metadata: fs::Metadata) {
        let relative = [folder, "/", name].concat();
        if !metadata.is_symlink() {
            self.file(relative, Ok(metadata));
        } else if let Some(real) = self.follow(&relative, &real_folder.join(name)) {
            self.file(relative, fs::metadata(real));
        }
    }

    fn follow(&mut self, relative: &str, link: &Path) -> Option<PathBuf> {
        let (real, way) = (dunce::canonicalize(link), disk::way_of(link));
        let end = real.as_deref().ok().or(way.last().map(PathBuf::as_path));
        let flaw = match (end.and_then(|end| self.scanner.escape(end)), real) {
            (Some(flaw), _) => flaw,
            (None, real) => {
                self.branch.link_targets.extend(way.into_iter().filter(|place| place != link));
                match real {
                    Ok(real) => return Some(real),
                    Err(error) => Flaw::new(Rule::Unreadable, None, format!("the link leads nowhere: {error}")),
                }
            }
        };
        self.broken(relative, flaw);
        None
    }

    fn file(&mut self, relative: String, metadata: io::Result<fs::Metadata>) {
        let stamp = metadata.ok().map(|metadata| Stamp::from(&metadata));
        let earlier = self
            .earlier
            .binary_search_by(|sighting| (*sighting.relative).cmp(&relative))
            .ok()
            .map(|at| &self.earlier[at]);
        if let Some(earlier) = earlier.filter(|earlier| stamp.is_some() && earlier.stamp == stamp) {
            return self.branch.sightings.push(earlier.clone());
        }
        let mut stamp = stamp.filter(Stamp::is_settled);
        let Scanner { zone, config, .. } = self.scanner;
        let location = Location { file: zone.path_of(&relative), is_flat: zone.is_flat(&relative, &config.marker) };
        let reading = match Card::read(&location) {
            Ok(card) => Reading::Skill(Arc::new(card)),
            Err(flaw) if location.is_no_skill(&flaw) => Reading::Other,
            Err(flaw) => {
                // A failure to read may pass without the file changing.
                stamp = stamp.filter(|_| flaw.rule != Rule::Unreadable);
                Reading::Broken(Box::new(flaw))
            }
        };
        self.branch.sightings.push(Sighting { relative: relative.into(), stamp, reading });
    }

    fn broken(&mut self, relative: &str, flaw: Flaw) {
        self.branch.sightings.push(Sighting {
            relative: relative.into(),
            stamp: None,
            reading: Reading::Broken(Box::new(flaw)),
        });
    }
}

/// A folder's entries that are not hidden, and no more than it takes to know that there are too many.
fn children(folder: &Path) -> io::Result<Vec<(String, FileType)>> {
    let entries = fs::read_dir(folder)?.flatten();
    let named =
        entries.filter_map(|entry| Some((entry.file_name().to_string_lossy().into_owned(), entry.file_type().ok()?)));
    Ok(named.filter(|(name, _)| !name.starts_with('.')).take(MAX_SKILLS + 1).collect())
}

fn too_many(count: usize) -> Option<Flaw> {
    (count > MAX_SKILLS)
        .then(|| Flaw::new(Rule::TooLarge, None, "the zone is over the limit of 250,000 skills, so none of it is read"))
}

fn unreadable(error: &io::Error) -> Flaw {
    Flaw::new(Rule::Unreadable, None, format!("cannot read the folder: {error}"))
}
