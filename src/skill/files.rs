//! A skill's other files: naming them, and reading one without leaving the skill.

use std::{
    io,
    path::{Component, Path},
};

use cap_std::fs::{Dir, OpenOptions};
use walkdir::WalkDir;

use super::{card::Location, find::is_tool_folder};
use crate::{
    disk,
    error::{Code, Error, IoContext, Result},
};

/// A skill may hold a whole data set, and its list goes into a model's context.
pub const MAX_LISTED: usize = 200;

/// The paths beside SKILL.md, sorted, without hidden ones, and at most `MAX_LISTED`.
pub fn list(location: &Location) -> Vec<String> {
    if location.is_flat {
        return Vec::new();
    }
    let folder = location.folder();
    let is_shown = |name: &str| !name.starts_with('.') && !is_tool_folder(name);
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let mut paths: Vec<String> = walk
        .filter_entry(|entry| is_shown(&entry.file_name().to_string_lossy()))
        .flatten()
        .filter(|entry| !entry.file_type().is_dir() && entry.path() != location.file)
        .filter_map(|entry| entry.path().strip_prefix(folder).ok().map(disk::slashed))
        .take(50 * MAX_LISTED)
        .collect();
    // When the list is cut, one deep folder of assets must not push the scripts out.
    paths.sort_by_key(|path| path.matches('/').count());
    paths.truncate(MAX_LISTED);
    paths.sort();
    paths
}

/// One file's bytes. The folder is opened as a capability, so neither `..` nor a link can lead out of it.
pub fn read(location: &Location, typed: &str, max_bytes: u64) -> Result<Vec<u8>> {
    let relative = relative_path(location, typed)?;
    let folder =
        Dir::open_ambient_dir(location.folder(), cap_std::ambient_authority()).on("open", location.folder())?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let file = match folder.open_with(&relative, options.read(true)) {
        // cap-std's own refusal is the one that has no system error behind it.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied && error.raw_os_error().is_none() => {
            return Err(outside(typed));
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(missing(location, typed)),
        opened => opened.on("read", Path::new(typed))?,
    };
    let metadata = file.metadata().on("read", Path::new(typed))?;
    if !metadata.is_file() {
        return Err(Error::invalid(format!("`{typed}` is not a regular file"))
            .hint("name one of the files that opening the skill lists"));
    }
    disk::read_open(file, metadata.len(), Path::new(typed), max_bytes).map_err(|error| match error.code {
        Code::TooLarge => error.hint(format!("read it at {}", location.folder().join(relative).display())),
        _ => error,
    })
}

/// The typed path relative to the skill, if on its face it stays inside. Links are the caller's to check.
pub(super) fn relative_path(location: &Location, typed: &str) -> Result<std::path::PathBuf> {
    if typed.trim().is_empty() || typed.contains('\0') {
        return Err(Error::invalid("the path is empty or holds a NUL character"));
    }
    let slashed = typed.replace('\\', "/");
    // A model is told the skill's folder, so it may well write the path out in full.
    let path = Path::new(&slashed).strip_prefix(location.folder()).unwrap_or(Path::new(&slashed));
    let depth = path.components().try_fold(0_usize, |depth, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    });
    if depth.is_none() || (location.is_flat && location.folder().join(path) != location.file) {
        return Err(outside(typed));
    }
    Ok(path.to_owned())
}

pub(super) fn outside(typed: &str) -> Error {
    Error::new(Code::OutsideSkill, format!("`{typed}` lies outside the skill"))
        .hint("give a path inside the skill's folder, relative to it")
}

pub(super) fn missing(location: &Location, typed: &str) -> Error {
    let files = list(location);
    if files.iter().any(|file| file == typed) {
        return Error::not_found(format!("`{typed}` is not a regular file, or is a link that leads to none"));
    }
    let error = Error::not_found(format!("the skill has no file `{typed}`")).hint("open the skill to see its files");
    error.suggest(typed, files.iter().map(String::as_str))
}
