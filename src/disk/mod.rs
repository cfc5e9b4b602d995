//! Reading and writing files safely: bounded reads, atomic writes, locks, change stamps and versioned JSON.

pub mod cached;
mod lock;
mod stamp;
pub mod stored;

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::{Component, Path, PathBuf},
};

pub use lock::Lock;
pub use stamp::Stamp;

use crate::error::{Code, Error, IoContext, Result};

/// Options with which opening a FIFO does not wait for its other end.
fn never_waiting() -> fs::OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has FIFOs among its files"))]
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    options
}

/// Opens a regular file. A FIFO or a device is refused.
pub fn open(path: &Path) -> Result<(File, fs::Metadata)> {
    let file = never_waiting().read(true).open(path).on("read", path)?;
    let metadata = file.metadata().on("read", path)?;
    if !metadata.is_file() {
        return Err(Error::new(Code::Io, format!("{} is not a regular file", path.display())));
    }
    Ok((file, metadata))
}

/// A whole regular file of at most `max_bytes`.
pub fn read(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let (file, metadata) = open(path)?;
    read_open(file, metadata.len(), path, max_bytes)
}

/// The rest of `read`, for a caller that opened the file itself and knows its size.
pub fn read_open(mut file: impl Read, size: u64, path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    if size > max_bytes {
        let cause = format!("{} is {size} bytes, over the limit of {}", path.display(), size_text(max_bytes));
        return Err(Error::new(Code::TooLarge, cause));
    }
    // One read of the known size: `read_to_end` would take a large file in small steps.
    let mut bytes = vec![0; size as usize];
    file.read_exact(&mut bytes).on("read", path)?;
    Ok(bytes)
}

/// `read`, then `text::decode`.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let bytes = read(path, max_bytes)?;
    let text = crate::text::decode(&bytes)
        .map_err(|error| Error { cause: format!("{}: {}", path.display(), error.cause), ..error })?;
    Ok(text.into_owned())
}

/// `None` where the file is not there; every other failure stays one.
pub fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.code == Code::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// What a written file holds, which decides who may read it and whether it must survive a power cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    UserData,
    /// Readable by its owner alone.
    Secret,
    /// Can be made again, so it is not flushed.
    Cache,
}

/// Replaces a file in one step, making its folder first: a reader or a crash sees the old bytes or the new.
pub fn write(path: &Path, bytes: &[u8], holds: Holds) -> Result<()> {
    // Write through a link, as people keep such files among their dotfiles.
    let path = &if path.is_symlink() { real(path) } else { path.to_owned() };
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder).on("create", folder)?;
    #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has permissions to set"))]
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if holds != Holds::Secret {
        let fresh = std::os::unix::fs::PermissionsExt::from_mode(0o666);
        builder.permissions(fs::metadata(path).map_or(fresh, |metadata| metadata.permissions()));
    }
    let mut file = builder.tempfile_in(folder).on("write", path)?;
    file.as_file_mut().write_all(bytes).on("write", path)?;
    if holds != Holds::Cache {
        file.as_file().sync_data().on("write", path)?;
    }
    // On Windows, tempfile's own rename fails while a reader has the target open, and the standard one does not.
    let written = file.into_temp_path().keep().map_err(|error| error.error).on("write", path)?;
    fs::rename(&written, path).inspect_err(|_| drop(fs::remove_file(&written))).on("write", path)
}

/// A free path in the home's `kept/`, under the last part of `named`, for something of the user's that is about to go.
pub fn place_to_keep(home: &Path, named: &Path) -> PathBuf {
    let (name, time) = (named.file_name().unwrap_or_default(), jiff::Timestamp::now().strftime("%Y-%m-%d-%H%M%S"));
    let place = |suffix: String| home.join("kept").join(format!("{time}{suffix}")).join(name);
    let (mut kept, mut count) = (place(String::new()), 1);
    while kept.symlink_metadata().is_ok() {
        count += 1;
        kept = place(format!("-{count}"));
    }
    kept
}

/// The path with every link resolved, or as it is if it does not exist.
pub fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The real place of each link that a path passes through, and last the place where it ends, which need not exist.
pub fn way_of(path: &Path) -> Vec<PathBuf> {
    const MAX_LINKS: usize = 40;
    let (mut way, mut ahead, mut reached) = (Vec::new(), path.to_owned(), PathBuf::new());
    loop {
        let mut parts = ahead.components();
        let link = parts.find_map(|part| {
            if part == Component::ParentDir {
                reached.pop();
                return None;
            }
            reached.push(part);
            fs::read_link(&reached).ok()
        });
        way.push(reached.clone());
        let Some(target) = link.filter(|_| way.len() < MAX_LINKS) else { return way };
        reached.pop();
        ahead = dunce::simplified(&target).join(parts.as_path());
    }
}

/// A relative path with `/` between its parts on every system.
pub fn slashed(path: &Path) -> String {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The absolute path that a `file` URL names.
pub fn path_of_url(url: &str) -> Option<PathBuf> {
    let rest = url.strip_prefix("file://")?;
    let path =
        percent_encoding::percent_decode_str(rest.strip_prefix("localhost").unwrap_or(rest)).decode_utf8().ok()?;
    // Windows has `/C:/work` for a drive, and `server/share` for a share.
    let path = match path.strip_prefix('/') {
        Some(on_drive) if cfg!(windows) => on_drive.to_owned(),
        None if cfg!(windows) => format!("//{path}"),
        _ => path.into_owned(),
    };
    Some(PathBuf::from(path)).filter(|path| path.is_absolute())
}

/// `8 MiB`, `64 KiB`, `300 bytes`.
pub fn size_text(bytes: u64) -> String {
    match bytes {
        1.. if bytes.is_multiple_of(1 << 20) => format!("{} MiB", bytes >> 20),
        1.. if bytes.is_multiple_of(1 << 10) => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}
