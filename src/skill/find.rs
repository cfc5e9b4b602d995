//! Finding skills at any depth below a folder, for checks and diagnoses. The catalog has its own bounded scan.

use std::{fs, path::Path};

use walkdir::WalkDir;

use super::card::Location;

/// The hidden folders in which hosts keep skills.
pub const HOST_FOLDERS: [&str; 4] = [".dsh", ".agents", ".claude", ".codex"];

/// The marker file in a folder, in any letter case.
pub fn marker_in(folder: &Path, marker: &str) -> Option<Location> {
    let exact = folder.join(marker);
    let file = if exact.symlink_metadata().is_ok() {
        exact
    } else {
        fs::read_dir(folder)
            .ok()?
            .flatten()
            .filter(|entry| entry.file_name().eq_ignore_ascii_case(marker))
            .map(|entry| entry.path())
            .min()?
    };
    Some(Location { file, is_flat: false })
}

/// Each skill in or below `root`, by path. A SKILL.md inside another skill is that skill's file.
pub fn below(root: &Path, marker: &str, max_depth: usize, enters: impl Fn(&str) -> bool) -> Vec<Location> {
    let mut walk = WalkDir::new(root).follow_links(true).max_depth(max_depth).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    while let Some(entry) = walk.next() {
        let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else { continue };
        let name = entry.file_name().to_string_lossy();
        if entry.depth() > 0 && (is_tool_folder(&name) || !enters(&name)) {
            walk.skip_current_dir();
        } else if let Some(location) = marker_in(entry.path(), marker) {
            found.push(location);
            walk.skip_current_dir();
        }
    }
    found
}

/// Folders that tools fill, which hold neither skills nor a skill's own files.
pub fn is_tool_folder(name: &str) -> bool {
    [".git", "node_modules", "__pycache__", ".venv"].contains(&name)
}
