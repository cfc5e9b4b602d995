//! Which folders must be watched, and what a change in each makes stale. All paths are real ones, as
//! the system reports one folder under one path however many links lead to it.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    scan::{Branch, Scan},
    snapshot::Snapshot,
    state::Stale,
    zones::Zone,
};
use crate::disk;

/// How many folders up from a zone are followed. Outside Linux, watching a folder means hearing of all below it.
const WAY_STEPS: usize = if cfg!(target_os = "linux") { usize::MAX } else { 2 };

#[derive(Clone, PartialEq)]
enum Effect {
    Layout,
    Zone(Arc<Zone>),
    /// The entry of the zone's root that the event names.
    Child(Arc<Zone>),
    Branch(Arc<Zone>, String),
}

impl Effect {
    /// `child` is the entry that the event names, if that is known.
    fn mark(&self, child: Option<&str>, stale: &mut Stale) {
        match (self, child) {
            (Self::Layout, _) => false,
            (Self::Zone(zone), _) | (Self::Child(zone), None) => stale.zones.insert(zone.clone()),
            (Self::Child(zone), Some(name)) => stale.branches.entry(zone.clone()).or_default().insert(name.to_owned()),
            (Self::Branch(zone, name), _) => stale.branches.entry(zone.clone()).or_default().insert(name.clone()),
        };
    }
}

#[derive(Default)]
pub(super) struct Interests {
    /// For any event on an entry of the folder.
    inside: HashMap<PathBuf, Vec<Effect>>,
    /// For an event on that very path.
    at: HashMap<PathBuf, Vec<Effect>>,
}

impl Interests {
    pub fn of(snapshots: &[Arc<Snapshot>], config_files: &[PathBuf]) -> Self {
        let mut interests = Self::default();
        let inputs = snapshots.iter().flat_map(|snapshot| snapshot.layout.inputs.paths());
        for path in inputs.chain(config_files.iter().map(PathBuf::as_path)) {
            disk::way_of(path).iter().for_each(|place| interests.anchor(place, &Effect::Layout));
        }
        let mut seen = HashSet::new();
        let zones = snapshots.iter().flat_map(|snapshot| snapshot.layout.zones.iter().zip(&snapshot.scans));
        for (zone, scan) in zones.filter(|(zone, _)| seen.insert(*zone)) {
            // Moving any folder on the way changes what a path leads to.
            let targets =
                scan.branches.iter().flat_map(|branch| &branch.link_targets).filter_map(|target| target.parent());
            let to_root = disk::way_of(&zone.root);
            let ways: HashSet<&Path> = targets.chain(to_root.iter().map(PathBuf::as_path)).collect();
            let steps = ways
                .iter()
                .flat_map(|way| way.ancestors().take(WAY_STEPS).filter(|step| step.ancestors().nth(2).is_some()));
            for step in steps.collect::<HashSet<_>>() {
                interests.anchor(step, &Effect::Zone(zone.clone()));
            }
            if scan.exists && scan.flaw.is_none() {
                interests.inside.entry(scan.real_root.clone()).or_default().push(Effect::Child(zone.clone()));
            }
            for branch in &scan.branches {
                let effect = Effect::Branch(zone.clone(), branch.name.clone());
                let own = branch.is_folder.then(|| scan.real_root.join(&branch.name));
                for folder in own.into_iter().chain(branch.folders.iter().cloned()) {
                    interests.inside.entry(folder).or_insert_with(|| Vec::with_capacity(1)).push(effect.clone());
                }
                branch.link_targets.iter().for_each(|target| interests.anchor(target, &effect));
            }
        }
        interests
    }

    /// Whether both snapshots give the same interests, as they do after an edit inside a file.
    pub fn are_alike(one: &Snapshot, other: &Snapshot) -> bool {
        let same_branch = |(one, other): (&Arc<Branch>, &Arc<Branch>)| {
            Arc::ptr_eq(one, other)
                || (&one.name, one.is_folder, &one.folders, &one.link_targets)
                    == (&other.name, other.is_folder, &other.folders, &other.link_targets)
        };
        let same_scan = |(one, other): (&Arc<Scan>, &Arc<Scan>)| {
            (&one.real_root, one.exists, &one.flaw, one.branches.len())
                == (&other.real_root, other.exists, &other.flaw, other.branches.len())
                && one.branches.iter().zip(&other.branches).all(same_branch)
        };
        one.layout.zones == other.layout.zones
            && one.layout.inputs.paths().eq(other.layout.inputs.paths())
            && one.scans.iter().zip(&other.scans).all(same_scan)
    }

    /// Notes a path that may come or go: it, or the first missing folder on the way to it, in the folder above.
    fn anchor(&mut self, path: &Path, effect: &Effect) {
        let named =
            path.ancestors().find_map(|path| Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?)));
        if let Some(effects) = named.map(|path| self.at.entry(path).or_default())
            && !effects.contains(effect)
        {
            effects.push(effect.clone());
        }
    }

    /// Each folder, and whether it holds skills rather than only leads to them.
    pub fn folders(&self) -> HashMap<&Path, bool> {
        let leading = self.at.keys().filter_map(|path| Some((path.parent()?, false)));
        leading.chain(self.inside.keys().map(|folder| (folder.as_path(), true))).collect()
    }

    /// Whether making, moving or removing this path can have changed which folders must be watched.
    pub fn depend_on(&self, path: &Path) -> bool {
        let is_known = || self.inside.contains_key(path) || self.at.contains_key(path);
        path.symlink_metadata().map_or_else(|_| is_known(), |found| !found.is_file())
    }

    /// Adds what an event on `path` makes stale, and says whether it matters at all.
    pub fn mark(&self, path: &Path, stale: &mut Stale) -> bool {
        let inside = path.parent().and_then(|folder| self.inside.get(folder));
        let effects: Vec<_> = inside.into_iter().chain(self.at.get(path)).flatten().collect();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        effects.iter().for_each(|effect| effect.mark(Some(&name), stale));
        !effects.is_empty()
    }

    /// Adds what any event in these folders could have made stale.
    pub fn mark_all_in(&self, folders: &HashSet<&Path>, stale: &mut Stale) {
        let inside = folders.iter().filter_map(|folder| self.inside.get(*folder));
        let at = self.at.iter().filter(|(path, _)| path.parent().is_some_and(|folder| folders.contains(folder)));
        inside.chain(at.map(|(_, effects)| effects)).flatten().for_each(|effect| effect.mark(None, stale));
    }
}
