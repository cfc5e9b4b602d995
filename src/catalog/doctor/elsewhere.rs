//! Looking for a missing skill in the places where people put one by mistake.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

use crate::{
    environment::Environment,
    skill::{Card, Location, find},
};

const MAX_DEPTH: usize = 6;
/// For the project's own tree, which may be of any size.
const MAX_PROJECT_ENTRIES: usize = 50_000;
const FOLDER_SPELLINGS: [&str; 4] = ["skills", "skill", "Skills", "commands"];

/// The files that may be the skill: a SKILL.md of that name anywhere likely, or something near to one.
pub(super) fn look(
    name: &str,
    marker: &str,
    environment: &Environment,
    project: &Path,
    zones: impl Iterator<Item = PathBuf>,
) -> Vec<Location> {
    let user = environment.user_home();
    let mut tool_folders = vec![user.clone(), user.join("Downloads"), environment.dsh_home()];
    tool_folders.extend(folders_in(&user).filter(|folder| file_name(folder).starts_with('.')));
    tool_folders.extend(folders_in(&environment.config_home()));
    let is_one_part = Path::new(name).file_name().is_some_and(|part| part == name);
    let leaves = || FOLDER_SPELLINGS.into_iter().chain(is_one_part.then_some(name));
    let mut roots: BTreeSet<PathBuf> =
        tool_folders.iter().flat_map(|folder| leaves().map(|leaf| folder.join(leaf))).collect();
    roots.extend(zones);

    let walks = roots.iter().map(|root| (root.as_path(), usize::MAX)).chain([(project, MAX_PROJECT_ENTRIES)]);
    let mut found: Vec<Location> = walks
        .flat_map(|(root, most)| {
            let entries = WalkDir::new(root).max_depth(MAX_DEPTH).into_iter();
            let entries = entries.filter_entry(|entry| !find::is_tool_folder(&entry.file_name().to_string_lossy()));
            entries
                .flatten()
                .take(most)
                .filter(|entry| !entry.file_type().is_dir())
                .filter_map(|entry| candidate(entry.into_path(), name, marker))
        })
        .collect();
    found.sort_by(|left, right| left.file.cmp(&right.file));
    found.dedup();
    found
}

fn candidate(file: PathBuf, name: &str, marker: &str) -> Option<Location> {
    let (own_name, name) = (file_name(&file), name.to_lowercase());
    let folder = file.parent()?;
    let is_in_named_folder = file_name(folder) == name;
    let location = |is_flat| Location { file: file.clone(), is_flat };
    if own_name == marker.to_lowercase() {
        let is_named =
            is_in_named_folder || Card::read(&location(false)).is_ok_and(|card| card.name.to_lowercase() == name);
        return is_named.then(|| location(false));
    }
    let is_near_miss = own_name.starts_with("skill") || own_name == "readme.md" || own_name == format!("{name}.md");
    if is_in_named_folder && is_near_miss && find::marker_in(folder, marker).is_none() {
        return Some(location(false));
    }
    let is_among_skills = folder
        .ancestors()
        .take(3)
        .any(|folder| file_name(folder).starts_with("skill") || file_name(folder) == "commands");
    let is_named_file = ["md", "zip", "skill"].iter().any(|suffix| own_name == format!("{name}.{suffix}"));
    (is_named_file && is_among_skills).then(|| location(true))
}

fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).filter(|path| path.is_dir())
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}
