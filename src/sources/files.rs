//! A skill's files as one value, and its content hash, which line endings do not change.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    ffi::OsStr,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::{
    disk::{self, Holds},
    error::{Code, Error, IoContext, Result},
    skill::find::is_tool_folder,
    text,
};

pub const MAX_SKILL_BYTES: u64 = 256 << 20;
const PACKED_VERSION: u32 = 1;

/// Each file's path, whether it is executable, and its length.
type PackedIndex = Vec<(String, bool, usize)>;

#[derive(Clone)]
enum Content {
    Memory(Arc<[u8]>),
    /// A file or a link of the user's: a skill's folder, and the path from there.
    Disk(Arc<Path>, PathBuf),
}

#[derive(Clone)]
pub struct File {
    /// SHA-256 of its canonical bytes.
    pub digest: String,
    pub executable: bool,
    content: Content,
}

impl File {
    pub fn new(bytes: impl Into<Arc<[u8]>>, executable: bool) -> Self {
        let bytes = bytes.into();
        Self { digest: digest(&canonical(&bytes)), executable, content: Content::Memory(bytes) }
    }

    /// `None` for a link, and for what is too large to have come from a source.
    pub fn bytes(&self) -> Option<Cow<'_, [u8]>> {
        match &self.content {
            Content::Memory(bytes) => Some(Cow::Borrowed(bytes)),
            Content::Disk(folder, relative) => {
                let path = Some(folder.join(relative)).filter(|path| !path.is_symlink())?;
                disk::read(&path, MAX_SKILL_BYTES).ok().map(Cow::Owned)
            }
        }
    }

    pub fn text(&self) -> Option<String> {
        text::decode(&self.bytes()?).ok().filter(|text| !text.contains('\0')).map(Cow::into_owned)
    }
}

/// By path from the skill's folder, with `/`.
#[derive(Clone, Default)]
pub struct Files {
    pub by_path: BTreeMap<String, File>,
    /// What tools left there, and empty folders: no edit, but an update carries them over.
    pub litter: Vec<(Arc<Path>, PathBuf)>,
}

impl Files {
    /// `None` if the folder is not there.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        Self::read_without(folder, is_litter)
    }

    pub fn read_without(folder: &Path, is_litter: fn(&str) -> bool) -> Result<Option<Self>> {
        if !folder.exists() {
            return Ok(None);
        }
        let (mut files, root, mut pending) = (Self::default(), Arc::<Path>::from(folder), vec![PathBuf::new()]);
        while let Some(parent) = pending.pop() {
            let entries = fs::read_dir(folder.join(&parent)).and_then(Iterator::collect::<io::Result<Vec<_>>>);
            let entries = entries.on("read", &folder.join(&parent))?;
            if entries.is_empty() {
                files.litter.push((root.clone(), parent.clone()));
            }
            for entry in entries {
                let (relative, path) = (parent.join(entry.file_name()), entry.path());
                let metadata = entry.metadata().on("read", &path)?;
                if is_litter(&entry.file_name().to_string_lossy()) {
                    files.litter.push((root.clone(), relative));
                } else if metadata.is_dir() {
                    pending.push(relative);
                } else {
                    let digest = if metadata.is_symlink() {
                        digest(format!("\0link {}", fs::read_link(&path).on("read", &path)?.display()).as_bytes())
                    } else if !metadata.is_file() || metadata.len() > MAX_SKILL_BYTES {
                        digest(format!("\0{:?}", (metadata.len(), metadata.modified().ok())).as_bytes())
                    } else {
                        digest(&canonical(&disk::read(&path, MAX_SKILL_BYTES)?))
                    };
                    let (name, content) = (name_of(&relative), Content::Disk(root.clone(), relative));
                    files.by_path.insert(name, File { digest, executable: is_executable(&metadata), content });
                }
            }
        }
        Ok(Some(files))
    }

    pub fn hash(&self) -> String {
        let listing: String = self.by_path.iter().flat_map(|(path, file)| [&file.digest, " ", path, "\0"]).collect();
        format!("sha256:{}", digest(listing.as_bytes()))
    }

    pub fn digest_of(&self, path: &str) -> Option<&str> {
        self.by_path.get(path).map(|file| file.digest.as_str())
    }

    /// The paths that only one of the two has, or that differ in content.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let paths: BTreeSet<&str> = self.by_path.keys().chain(other.by_path.keys()).map(String::as_str).collect();
        paths.into_iter().filter(|path| self.digest_of(path) != other.digest_of(path))
    }

    pub fn differs_in_mode(&self, other: &Self) -> bool {
        let differs = |(path, file): (&String, &File)| {
            other.by_path.get(path).is_some_and(|other| other.executable != file.executable)
        };
        cfg!(unix) && self.by_path.iter().any(differs)
    }

    /// The folders of installed packages, which are no edit but may hold one.
    pub fn packages(&self) -> impl Iterator<Item = &Path> {
        let litter = self.litter.iter().map(|(_, relative)| relative.as_path());
        litter.filter(|path| path.ends_with("node_modules") || path.ends_with(".venv"))
    }

    /// Whether no file lies at the path or above it.
    pub fn has_room_for(&self, relative: &Path) -> bool {
        !relative.ancestors().any(|part| self.by_path.contains_key(&name_of(part)))
    }

    /// The SKILL.md, in any letter case.
    pub fn marker(&self) -> Option<(&String, &File)> {
        let exact = self.by_path.get_key_value(super::MARKER);
        exact.or_else(|| self.by_path.iter().find(|(path, _)| path.eq_ignore_ascii_case(super::MARKER)))
    }

    /// Fills a new folder. The user's own files become hard links, so that their size costs nothing.
    pub fn write(&self, folder: &Path, holds: Holds) -> Result<()> {
        fs::create_dir_all(folder).on("create", folder)?;
        let mut made = "";
        for (name, file) in &self.by_path {
            let (path, parent) = (folder.join(name), super::split(name).0);
            match &file.content {
                Content::Memory(bytes) => {
                    if !parent.is_empty() && std::mem::replace(&mut made, parent) != parent {
                        fs::create_dir_all(folder.join(parent)).on("create", &folder.join(parent))?;
                    }
                    written(create(&path, bytes, file.executable, holds), &path)?;
                }
                Content::Disk(root, relative) => copy(&root.join(relative), &folder.join(relative), true)?,
            }
        }
        let mut litter = self.litter.iter().filter(|(_, relative)| self.has_room_for(relative));
        litter.try_for_each(|(root, relative)| copy(&root.join(relative), &folder.join(relative), true))
    }

    /// As one file, to be the base of a later merge.
    pub fn pack(&self) -> Vec<u8> {
        let (mut index, mut contents) = (Vec::new(), Vec::new());
        for (path, file) in &self.by_path {
            let bytes = file.bytes().unwrap_or_default();
            index.push((path, file.executable, bytes.len()));
            contents.extend_from_slice(&bytes);
        }
        [postcard::to_stdvec(&(PACKED_VERSION, index)).unwrap_or_default(), contents].concat()
    }

    pub fn unpack(packed: &[u8]) -> Option<Self> {
        let ((version, index), mut rest): ((u32, PackedIndex), _) = postcard::take_from_bytes(packed).ok()?;
        let mut files = Self::default();
        for (path, executable, length) in index {
            files.by_path.insert(path, File::new(rest.split_off(..length)?, executable));
        }
        (version == PACKED_VERSION).then_some(files)
    }
}

/// A name that is not UTF-8 is spelt out in bytes, as two such names would otherwise be taken for one file.
fn name_of(relative: &Path) -> String {
    let spelt =
        |part: &OsStr| part.to_str().map_or_else(|| part.as_encoded_bytes().escape_ascii().to_string(), String::from);
    relative.iter().map(spelt).collect::<Vec<_>>().join("/")
}

/// Text without a byte order mark and with LF line ends; anything else as it is.
pub fn canonical(bytes: &[u8]) -> Cow<'_, [u8]> {
    let text = match text::decode(bytes) {
        Ok(Cow::Borrowed(text)) => Cow::Borrowed(text.as_bytes()),
        Ok(Cow::Owned(text)) => Cow::Owned(text.into_bytes()),
        Err(_) => Cow::Borrowed(bytes),
    };
    if memchr::memchr(0, &text).is_some() {
        return bytes.into();
    }
    if memchr::memchr(b'\r', &text).is_none() {
        return text;
    }
    let kept = text.iter().enumerate().filter(|(at, _)| !text[*at..].starts_with(b"\r\n"));
    kept.map(|(_, byte)| *byte).collect()
}

pub fn digest(bytes: &[u8]) -> String {
    crate::text::hex(&Sha256::digest(bytes))
}

/// What running or browsing a skill leaves behind. A repository that the user made in it is their work.
pub fn is_litter(name: &str) -> bool {
    (is_tool_folder(name) && name != ".git") || is_desktop_litter(name)
}

pub fn is_desktop_litter(name: &str) -> bool {
    [".DS_Store", "Thumbs.db"].contains(&name)
}

pub fn is_markdown(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, suffix)| ["md", "markdown"].contains(&&*suffix.to_ascii_lowercase()))
}

pub fn is_executable(metadata: &fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0;
    #[cfg(not(unix))]
    return metadata.is_dir();
}

pub fn create(path: &Path, bytes: &[u8], executable: bool, holds: Holds) -> io::Result<()> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if executable { 0o777 } else { 0o666 });
    #[cfg(not(unix))]
    let _ = executable;
    let mut file = options.write(true).create_new(true).open(path)?;
    file.write_all(bytes)?;
    if holds == Holds::Cache { Ok(()) } else { file.sync_data() }
}

/// Copies a file, a link or a folder, following no link. With `shares`, files are hard links where they can be.
pub fn copy(from: &Path, to: &Path, shares: bool) -> Result<()> {
    for entry in WalkDir::new(from).follow_root_links(false) {
        let entry = entry.map_err(io::Error::from).on("read", from)?;
        let (path, kind) = (entry.path(), entry.file_type());
        let target: PathBuf = to.iter().chain(path.iter().skip(from.iter().count())).collect();
        let folder = if kind.is_dir() { &target } else { target.parent().unwrap_or(to) };
        fs::create_dir_all(folder).on("create", folder)?;
        if kind.is_symlink() {
            super::links::create(&fs::read_link(path).on("read", path)?, &target, path.is_dir())?;
        } else if !kind.is_dir() {
            match shares.then(|| fs::hard_link(path, &target)) {
                Some(Ok(())) => {}
                Some(Err(error)) if error.kind() == io::ErrorKind::AlreadyExists => written(Err(error), &target)?,
                _ if kind.is_file() => drop(fs::copy(path, &target).on("write", &target)?),
                _ => {}
            }
        }
    }
    Ok(())
}

/// In a new folder, a name is taken only where the disk ignores letter case.
fn written(result: io::Result<()>, path: &Path) -> Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            let name = path.file_name().unwrap_or_default().display();
            Err(Error::new(Code::Conflict, format!("this disk cannot tell `{name}` from another file of the skill"))
                .hint("rename one of the two, so that they differ in more than letter case"))
        }
        other => other.on("write", path),
    }
}

/// What the user has closed to others in a folder is closed in its successor too.
#[cfg(unix)]
pub fn stay_private(old: &Path, new: &Path) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    for entry in WalkDir::new(new).into_iter().flatten().filter(|entry| !entry.path_is_symlink()) {
        let earlier = old.join(entry.path().strip_prefix(new).unwrap_or(entry.path()));
        let (Ok(earlier), Ok(now)) = (earlier.metadata(), entry.metadata()) else { continue };
        let (was, mode) = (earlier.permissions().mode(), now.permissions().mode());
        let closed: u32 = [0o070, 0o007].into_iter().filter(|class| was & class == 0).sum();
        if mode & closed != 0 {
            fs::set_permissions(entry.path(), fs::Permissions::from_mode(mode & !closed)).on("write", entry.path())?;
        }
    }
    Ok(())
}

#[cfg(not(unix))]
pub fn stay_private(_: &Path, _: &Path) -> Result<()> {
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_hashes_alike_however_it_was_saved_and_binaries_do_not() {
        let digest = |bytes: &[u8]| File::new(bytes, false).digest;
        for saved in [&b"a\r\nb\r\n"[..], b"\xef\xbb\xbfa\nb\r\n", b"\xff\xfea\0\r\0\n\0b\0\n\0"] {
            assert_eq!(digest(saved), digest(b"a\nb\n"));
        }
        assert_eq!(digest(b"\xd6\xdc\xb1\xa8\r\n"), digest(b"\xd6\xdc\xb1\xa8\n"));
        assert_ne!(digest(b"\0\r\n"), digest(b"\0\n"));
    }

    #[test]
    fn never_writes_over_a_name_that_is_taken() {
        let [own, new] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        fs::write(own.path().join("notes"), "mine").unwrap();
        fs::write(new.path().join("notes"), "first").unwrap();
        let given =
            Files { by_path: [("notes".to_owned(), File::new(&b"theirs"[..], false))].into(), litter: Vec::new() };
        for files in [given, Files::read(own.path()).unwrap().unwrap()] {
            assert_eq!(files.write(new.path(), Holds::Cache).unwrap_err().code, Code::Conflict);
            assert_eq!(fs::read(new.path().join("notes")).unwrap(), b"first");
        }
    }
}
