//! Fetching one commit into a bare repository and reading its objects. Nothing is checked out, so no
//! filter, hook or line-ending rule of git's comes into play.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::PathBuf,
    sync::Arc,
};

use rayon::prelude::*;
use tempfile::TempDir;

use super::{
    Context,
    address::{Address, check_ref},
    files::digest,
    revision::Node,
};
use crate::{
    error::{Code, Error, IoContext, Result},
    git::GitCommand,
};

/// Each fetch adds a pack and its index. Past this many files, the cache starts afresh.
const MAX_PACK_FILES: usize = 30;
const MIN_OBJECTS_PER_PROCESS: usize = 200;
const WANTED: &str = "refs/wanted";
pub const SUBMODULE: &str = "it is a git submodule";

/// Taken out of the cache while in use and put back after, so that a killed git leaves no half state there.
pub struct Repository {
    _scratch: TempDir,
    folder: PathBuf,
    /// Where it goes back to, once it has proved sound.
    cached: Option<PathBuf>,
}

pub struct Fetched {
    pub repository: Repository,
    pub commit: String,
    pub nodes: BTreeMap<String, Node>,
}

impl Drop for Repository {
    fn drop(&mut self) {
        let packs = fs::read_dir(self.folder.join("objects").join("pack")).map_or(0, Iterator::count);
        if let Some(cached) = self.cached.as_ref().filter(|_| packs <= MAX_PACK_FILES) {
            let _ = fs::create_dir_all(cached.with_file_name("")).and_then(|()| fs::rename(&self.folder, cached));
        }
    }
}

pub fn cache_of(context: &Context, source: &str) -> PathBuf {
    context.home.cache().join("sources").join(&digest(source.as_bytes())[..16])
}

/// `reference` is a branch, a tag or a commit; without it, the default branch.
pub fn fetch(context: &Context, address: &Address, reference: Option<&str>) -> Result<Fetched> {
    reference.map(check_ref).transpose()?;
    if let Some(fetched) = read_in_place(context, address, reference) {
        return Ok(fetched);
    }
    let cached = cache_of(context, &address.name);
    let attempt = |takes_cache: bool| -> Result<Fetched> {
        let mut repository = Repository::new(context)?;
        if !(takes_cache && fs::rename(&cached, &repository.folder).is_ok()) {
            repository.create()?;
        }
        let commit = repository.download(context, &address.url, reference.unwrap_or("HEAD"))?;
        let nodes = repository.list(context, &commit)?;
        repository.cached = Some(cached.clone());
        Ok(Fetched { repository, commit, nodes })
    };
    let was_cached = cached.exists();
    match attempt(true) {
        Err(error) if was_cached && error.code == Code::Git && !is_denial(&error) => attempt(false),
        fetched => fetched,
    }
    .map_err(|error| explain(error, address, reference))
}

/// The objects of a repository on this machine need no copying. They are borrowed, as by `git clone --shared`,
/// so git does not act on that repository's settings. On any trouble, a fetch does the job or says why not.
fn read_in_place(context: &Context, address: &Address, reference: Option<&str>) -> Option<Fetched> {
    let folder = address.on_this_machine().filter(|_| !reference.is_some_and(is_commit))?;
    let objects = [folder.join(".git").join("objects"), folder.join("objects")].into_iter().find(|one| one.is_dir())?;
    let (commit, repository) = (tip(context, address, reference).ok()??, Repository::new(context).ok()?);
    repository.create().ok()?;
    fs::write(repository.folder.join("objects/info/alternates"), objects.to_str()?).ok()?;
    Some(Fetched { nodes: repository.list(context, &commit).ok()?, repository, commit })
}

/// The remote's refs that match the patterns, each with its commit.
pub fn remote_refs(context: &Context, address: &Address, patterns: &[&str]) -> Result<HashMap<String, String>> {
    // Not in the working folder, whose repository may have settings of its own.
    let scratch = context.scratch()?;
    let command = context.git(scratch.path()).command(["--git-dir=.", "ls-remote", "--", &address.url]);
    let listed = command.arguments(patterns).remote().text().map_err(|error| explain(error, address, None))?;
    // An annotated tag is followed by its commit, which takes its place.
    let pairs = listed.lines().filter_map(|line| line.split_once('\t'));
    Ok(pairs.map(|(commit, name)| (name.trim_end_matches("^{}").to_owned(), commit.to_owned())).collect())
}

/// The commit that a ref is at now, if that can be told without a fetch.
pub fn tip(context: &Context, address: &Address, reference: Option<&str>) -> Result<Option<String>> {
    let name = reference.unwrap_or("HEAD");
    check_ref(name)?;
    if is_commit(name) && name.len() >= 40 {
        return Ok(Some(name.to_ascii_lowercase()));
    }
    let mut refs = remote_refs(context, address, &[name, &format!("{name}^{{}}")])?;
    Ok(["", "refs/", "refs/tags/", "refs/heads/"].iter().find_map(|prefix| refs.remove(&format!("{prefix}{name}"))))
}

pub fn is_commit(reference: &str) -> bool {
    (4..=64).contains(&reference.len()) && reference.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Repository {
    fn new(context: &Context) -> Result<Self> {
        context.scratch().map(|scratch| Self { folder: scratch.path().join("git"), _scratch: scratch, cached: None })
    }

    /// What `git init --bare` would make, without its process or the user's template.
    fn create(&self) -> Result<()> {
        let folders = ["objects/info", "refs"].iter().try_for_each(|name| fs::create_dir_all(self.folder.join(name)));
        folders.and_then(|()| fs::write(self.folder.join("HEAD"), "ref: refs/heads/main\n")).on("write", &self.folder)
    }

    fn command<'a>(&'a self, context: &'a Context, arguments: &[&str]) -> GitCommand<'a> {
        let settings = ["gc.auto=0", "maintenance.auto=false", "fetch.unpackLimit=1", "core.fsync=none"];
        let settings = settings.into_iter().flat_map(|setting| ["-c", setting]);
        context.git(&self.folder).command(["--bare", "--git-dir=."]).arguments(settings).arguments(arguments)
    }

    fn download(&self, context: &Context, url: &str, reference: &str) -> Result<String> {
        let fetch = |depth: &[&str], refspecs: &[&str]| {
            let command =
                self.command(context, &["fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules"]);
            command.arguments(depth).arguments(["--", url]).arguments(refspecs).remote().bytes().map(drop)
        };
        let commit =
            |name: &str| self.command(context, &["rev-parse", "--verify", &format!("{name}^{{commit}}")]).text();
        let refspec = format!("+{reference}:{WANTED}");
        let mut fetched = fetch(&["--depth=1"], &[&refspec]);
        let says = |fetched: &Result<()>, words: &str| fetched.as_ref().is_err_and(|error| error.cause.contains(words));
        if says(&fetched, "mismatched algorithms") {
            let config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";
            fs::write(self.folder.join("config"), config).on("write", &self.folder)?;
            fetched = fetch(&["--depth=1"], &[&refspec]);
        }
        // A server of plain files cannot cut history short.
        if says(&fetched, "support shallow") {
            fetched = fetch(&[], &[&refspec]);
        }
        match fetched {
            Ok(()) => commit(WANTED),
            // A short id cannot be asked for, and some servers give out only what a ref names.
            Err(error) if error.code == Code::Git && is_commit(reference) && !is_denial(&error) => {
                let depth: &[&str] = if self.folder.join("shallow").exists() { &["--unshallow"] } else { &[] };
                fetch(depth, &["+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*"])?;
                commit(reference).map_err(|_| Error::new(Code::Git, "couldn't find remote ref"))
            }
            Err(error) => Err(error),
        }
    }

    fn list(&self, context: &Context, commit: &str) -> Result<BTreeMap<String, Node>> {
        let listing = self.command(context, &["ls-tree", "-r", "-l", "-z", commit]).bytes()?;
        let (mut nodes, mut links) = (BTreeMap::new(), Vec::new());
        for bytes in listing.split(|byte| *byte == 0).filter(|bytes| !bytes.is_empty()) {
            let line = String::from_utf8_lossy(bytes);
            let (about, path) = line.split_once('\t').ok_or_else(garbled)?;
            let [mode, _, object, size] = about.split_whitespace().collect::<Vec<_>>()[..] else {
                return Err(garbled());
            };
            let node = match (mode, size.parse()) {
                _ if line.as_bytes() != bytes => Node::Omitted("its name is not UTF-8"),
                ("160000", _) => Node::Omitted(SUBMODULE),
                ("120000", Ok(..4096)) => {
                    links.push((path.to_owned(), object.to_owned()));
                    continue;
                }
                (_, Ok(size)) => Node::File { size, executable: mode == "100755", key: object.to_owned() },
                _ => return Err(garbled()),
            };
            nodes.insert(path.to_owned(), node);
        }
        let targets = self.read(context, &links.iter().map(|(_, object)| object.as_str()).collect::<Vec<_>>())?;
        for ((path, _), target) in links.into_iter().zip(targets) {
            nodes.insert(path, Node::Link(String::from_utf8_lossy(&target).into_owned()));
        }
        Ok(nodes)
    }

    /// The objects' bytes, in order. Unpacking is the cost, so many are shared out among processes.
    pub fn read(&self, context: &Context, objects: &[&str]) -> Result<Vec<Arc<[u8]>>> {
        let read = |objects: &[&str]| {
            let command = self.command(context, &["cat-file", "--batch", "--buffer"]);
            split_batch(&command.input(objects.join("\n") + "\n").bytes()?, objects.len()).ok_or_else(garbled)
        };
        let share = objects.len().div_ceil(rayon::current_num_threads()).max(MIN_OBJECTS_PER_PROCESS);
        let contents = objects.par_chunks(share).map(read).collect::<Result<Vec<_>>>().map(|shares| shares.concat());
        if contents.is_err() {
            // So that a damaged cache fails once only.
            let _ = fs::remove_dir_all(&self.folder);
        }
        contents
    }
}

/// Each object is `<id> <type> <size>`, a line end, its bytes and a line end.
fn split_batch(mut output: &[u8], count: usize) -> Option<Vec<Arc<[u8]>>> {
    let next = |_| {
        let header = output.split_off(..=memchr::memchr(b'\n', output)?)?;
        let size: usize = str::from_utf8(header).ok()?.trim_end().rsplit(' ').next()?.parse().ok()?;
        Some(Arc::from(&output.split_off(..=size)?[..size]))
    };
    (0..count).map(next).collect()
}

fn garbled() -> Error {
    Error::new(Code::Git, "git could not read all that it fetched").hint("try again")
}

fn is_denial(error: &Error) -> bool {
    let signs = ["could not read Username", "could not read Password", "Authentication failed", "Permission denied ("];
    signs.iter().chain(&["error: 401", "error: 403", "Host key verification"]).any(|sign| error.cause.contains(sign))
}

fn explain(error: Error, address: &Address, reference: Option<&str>) -> Error {
    let name = &address.name;
    match reference {
        _ if error.code != Code::Git => error,
        _ if is_denial(&error) => {
            Error::new(Code::Git, format!("{name} needs a credential, or does not exist ({})", error.cause)).hint(
                "check the address, and set up a git credential helper or an SSH key so that `git clone` asks nothing",
            )
        }
        Some(reference) if error.cause.contains("find remote ref") => {
            Error::not_found(format!("{name} has no branch, tag or commit `{reference}`"))
                .hint("choose another `--ref`")
        }
        None if error.cause.contains("find remote ref") => {
            Error::not_found(format!("{name} is empty, or has no default branch")).hint("name a branch with `--ref`")
        }
        _ => {
            let is_local = address.on_this_machine().is_some();
            Error::new(Code::Git, format!("cannot fetch {name}: {}", error.cause)).hint(if is_local {
                "check that the repository is there"
            } else {
                "check the address and the network"
            })
        }
    }
}
