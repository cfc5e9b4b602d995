//! A source's files at one moment, from git or from a folder. Links are resolved in the listing and
//! never on disk, so none can lead out of the source.

use std::{
    collections::{BTreeMap, HashMap},
    fs, io,
    ops::Bound,
    path::Path,
    sync::{Arc, OnceLock},
};

use walkdir::WalkDir;

use super::{
    Context,
    address::Address,
    fetch::{self, Fetched, Repository},
    files::{self, MAX_SKILL_BYTES},
    is_within, join,
    registry::Kind,
    split,
};
use crate::{
    disk,
    error::{Code, Error, IoContext, Result},
    skill::find::is_tool_folder,
};

const MAX_LINK_HOPS: usize = 40;
const MAX_SKILL_FILES: usize = 100_000;
const MAX_FOLDER_FILES: usize = 2_000_000;

pub enum Node {
    /// `key` is what `Revision::read` takes.
    File {
        size: u64,
        executable: bool,
        key: String,
    },
    Link(String),
    /// With the reason why it cannot be copied.
    Omitted(&'static str),
}

pub struct Revision {
    /// For a folder, the commit that is checked out in it, if any. Its files may differ from that.
    pub commit: Option<String>,
    pub nodes: BTreeMap<String, Node>,
    repository: Option<Repository>,
    /// By key: files that were read to find the skills, and would be read again to install them.
    remembered: OnceLock<HashMap<String, Arc<[u8]>>>,
}

pub struct Listed<'a> {
    /// From the skill's folder.
    pub path: String,
    pub executable: bool,
    pub key: &'a str,
}

/// What one skill's folder holds.
#[derive(Default)]
pub struct Listing<'a> {
    pub files: Vec<Listed<'a>>,
    /// Each path that is left out, with the reason.
    pub omitted: Vec<(String, &'static str)>,
    pub bytes: u64,
    visited: usize,
}

impl Revision {
    pub fn open(context: &Context, address: &Address, reference: Option<&str>) -> Result<Self> {
        if address.kind == Kind::Folder && reference.is_none() {
            let folder = Path::new(&address.url);
            let head = || context.git(folder).command(["--git-dir=.git", "rev-parse", "--verify", "HEAD"]).text().ok();
            let commit = folder.join(".git").exists().then(head).flatten();
            return Ok(Self { commit, nodes: walk(context, folder)?, repository: None, remembered: OnceLock::new() });
        }
        let Fetched { repository, commit, nodes } = fetch::fetch(context, address, reference)?;
        Ok(Self { commit: Some(commit), nodes, repository: Some(repository), remembered: OnceLock::new() })
    }

    pub fn read(&self, context: &Context, keys: &[&str]) -> Result<Vec<Arc<[u8]>>> {
        let known = |key: &str| self.remembered.get()?.get(key).cloned();
        let unknown: Vec<&str> = keys.iter().copied().filter(|key| known(key).is_none()).collect();
        let read = match &self.repository {
            Some(repository) => repository.read(context, &unknown),
            None => unknown.iter().map(|path| disk::read(Path::new(path), MAX_SKILL_BYTES).map(Arc::from)).collect(),
        };
        let mut read = read?.into_iter();
        Ok(keys.iter().filter_map(|key| known(key).or_else(|| read.next())).collect())
    }

    /// Only the first batch is held, which bounds the memory.
    pub fn remember(&self, contents: HashMap<String, Arc<[u8]>>) {
        let _ = self.remembered.set(contents);
    }

    /// Alike for two files only if their bytes are.
    pub fn fingerprint(&self, key: &str) -> String {
        let bytes = self.repository.is_none().then(|| disk::read(Path::new(key), MAX_SKILL_BYTES).ok()).flatten();
        bytes.map_or_else(|| key.to_owned(), |bytes| files::digest(&bytes))
    }

    /// Everything below a folder, with its path from there.
    pub fn below<'a>(&'a self, folder: &str) -> impl Iterator<Item = (&'a str, &'a Node)> + use<'a> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from = self.nodes.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        from.map_while(move |(path, node)| Some((path.strip_prefix(&prefix)?, node)))
    }

    pub fn has(&self, path: &str) -> bool {
        self.nodes.contains_key(path) || self.below(path).next().is_some()
    }

    /// The path without links or `..`. `None` if it leaves the source or never ends.
    pub fn resolve(&self, path: &str) -> Option<String> {
        let (mut pending, mut real, mut hops): (Vec<&str>, _, _) = (path.rsplit('/').collect(), String::new(), 0);
        while let Some(part) = pending.pop() {
            match part {
                "" | "." => {}
                ".." if real.is_empty() => return None,
                ".." => real.truncate(split(&real).0.len()),
                _ => match self.nodes.get(&join(&real, part)) {
                    Some(Node::Link(target)) if target.starts_with('/') || hops == MAX_LINK_HOPS => return None,
                    Some(Node::Link(target)) => {
                        hops += 1;
                        pending.extend(target.rsplit('/'));
                    }
                    _ => real = join(&real, part),
                },
            }
        }
        Some(real)
    }

    /// The size and key of the file that a path leads to.
    pub fn file(&self, path: &str) -> Option<(u64, &str)> {
        match self.nodes.get(&self.resolve(path)?)? {
            Node::File { size, key, .. } => Some((*size, key)),
            _ => None,
        }
    }

    /// Adds a folder's files under `into`. A link inside the source counts as a copy of its target.
    pub fn list<'a>(&'a self, folder: &str, into: &str, listing: &mut Listing<'a>) -> Result<()> {
        self.resolve(folder).map_or(Ok(()), |real| self.expand(&real, into, &mut Vec::new(), listing))
    }

    fn expand<'a>(&'a self, folder: &str, into: &str, via: &mut Vec<String>, listing: &mut Listing<'a>) -> Result<()> {
        for (relative, node) in self.below(folder) {
            listing.visited += 1;
            if listing.visited > MAX_SKILL_FILES {
                return Err(Error::new(Code::TooLarge, "it is over the limit of 100,000 files for an installed skill"));
            }
            let (path, own) = (join(into, relative), join(folder, relative));
            if let Some(litter) = relative.split('/').find(|part| files::is_litter(part)) {
                let omitted = (litter.to_owned(), "it is for a package manager to fill");
                if litter == "node_modules" && !listing.omitted.contains(&omitted) {
                    listing.omitted.push(omitted);
                }
                continue;
            }
            if !relative.split('/').all(is_safe_name) {
                listing.omitted.push((path, "its name is not safe to write"));
                continue;
            }
            let real = if matches!(node, Node::Link(_)) { self.resolve(&own) } else { Some(own.clone()) };
            let Some(real) = real.filter(|real| self.has(real)) else {
                listing.omitted.push((path, "it is a link that leaves the source or leads nowhere"));
                continue;
            };
            match self.nodes.get(&real) {
                Some(Node::File { size, executable, key }) => {
                    listing.bytes += size;
                    listing.files.push(Listed { path, executable: *executable, key });
                }
                Some(Node::Omitted(reason)) => listing.omitted.push((path, reason)),
                _ if via.len() > MAX_LINK_HOPS || via.iter().chain([&own]).any(|link| is_within(link, &real)) => {
                    listing.omitted.push((path, "it is a link to a folder that holds it"));
                }
                _ => {
                    via.push(own);
                    self.expand(&real, &path, via, listing)?;
                    via.pop();
                }
            }
            if listing.bytes > MAX_SKILL_BYTES {
                return Err(Error::new(Code::TooLarge, "it is over the limit of 256 MiB for an installed skill"));
            }
        }
        Ok(())
    }
}

/// One part of a path that names a new entry of its folder, and nothing that git would take for its own.
pub fn is_safe_name(name: &str) -> bool {
    let plain: String = name.chars().filter(|c| !matches!(c, '\u{200c}'..='\u{206f}' | '\u{feff}')).collect();
    let plain = plain.trim_end_matches(['.', ' ']).to_ascii_lowercase();
    let is_forbidden = |c: char| c.is_control() || "/\\".contains(c) || (cfg!(windows) && ":*?\"<>|".contains(c));
    !matches!(plain.as_str(), "" | ".git" | "git~1") && name.len() <= 255 && !name.contains(is_forbidden)
}

fn walk(context: &Context, root: &Path) -> Result<BTreeMap<String, Node>> {
    let (root, home) = (dunce::canonicalize(root).on("read", root)?, disk::real(&context.home.folder));
    let is_wanted =
        |entry: &walkdir::DirEntry| !is_tool_folder(&entry.file_name().to_string_lossy()) && entry.path() != home;
    let mut nodes = BTreeMap::new();
    for entry in WalkDir::new(&root).min_depth(1).into_iter().filter_entry(is_wanted) {
        context.cancel.check()?;
        let entry = entry.map_err(|error| Error::new(Code::Io, format!("cannot read the source: {error}")))?;
        let (path, kind) = (entry.path(), entry.file_type());
        let node = if kind.is_dir() {
            continue;
        } else if kind.is_symlink() {
            let target = fs::read_link(path).on("read", path)?;
            Node::Link(match disk::real(path).strip_prefix(&root) {
                _ if !target.has_root() => disk::slashed(&target),
                Ok(inside) => "../".repeat(entry.depth() - 1) + &disk::slashed(inside),
                Err(_) => "/".to_owned(),
            })
        } else if let Some(key) = path.to_str().filter(|_| kind.is_file()) {
            let metadata = entry.metadata().map_err(io::Error::from).on("read", path)?;
            Node::File { size: metadata.len(), executable: files::is_executable(&metadata), key: key.to_owned() }
        } else {
            Node::Omitted("it is not a regular file with a UTF-8 name")
        };
        nodes.insert(disk::slashed(path.strip_prefix(&root).unwrap_or(path)), node);
        if nodes.len() > MAX_FOLDER_FILES {
            let cause = format!("{} is over the limit of 2,000,000 files for a source", root.display());
            return Err(Error::new(Code::TooLarge, cause).hint("name the folder that holds the skills"));
        }
    }
    Ok(nodes)
}
