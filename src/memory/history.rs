//! Branches, differences and undoing. History is only ever added to.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    drafts::{self, Stage},
    edit::users_alone,
    privacy,
    record::Record,
    records::Viewer,
    store::{Store, below},
    writer::Writer,
};
use crate::{
    error::{Code, Error, Result},
    text::shorten,
};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemoryFileChange")]
pub struct FileChange {
    /// From the top of the repository.
    pub path: String,
    /// `added`, `removed` or `changed`.
    pub change: &'static str,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemoryRollback")]
pub struct Rollback {
    /// The commit that is undone, and its subject.
    pub reverts: String,
    pub subject: String,
    /// What undoing it does.
    pub files: Vec<FileChange>,
    pub dry: bool,
    /// The new commit.
    pub commit: Option<String>,
}

pub fn branches(store: &Store) -> Result<Vec<String>> {
    let mut names = Vec::from_iter(store.branch()?);
    if store.exists() {
        let listed = store.git(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]).text()?;
        names.extend(listed.lines().map(String::from));
    }
    names.sort();
    names.dedup();
    Ok(names)
}

/// Git itself refuses where uncommitted changes would be lost, and carries the others along.
pub fn switch(store: &Store, viewer: &Viewer, name: &str, creates: bool) -> Result<()> {
    if !creates {
        store.require()?;
    } else if viewer.is_model {
        return Err(users_alone("create a branch"));
    }
    let (mut writer, name) = (Writer::begin(store)?, name.trim());
    writer.require_finished()?;
    let is_valid = !name.starts_with('-')
        && !name.contains('\0')
        && store.lookup(&["check-ref-format", &format!("refs/heads/{name}")])?.is_some();
    if !is_valid || privacy::redact(name) != name {
        return Err(Error::invalid(format!("`{}` cannot be a branch's name", shorten(&privacy::redact(name), 80))));
    }
    if store.branch()?.as_deref() == Some(name) {
        return Ok(());
    }
    let local = store.find_commit(&format!("refs/heads/{name}"))?;
    let fetched = store.find_commit(&format!("refs/remotes/{}/{name}", store.config().remote_name))?;
    if let Some(target) = local.as_ref().or(fetched.as_ref()).filter(|_| viewer.is_model) {
        let head = store.commit_of("HEAD")?;
        require_own(
            store,
            viewer,
            &changes(store, Some(&head), Some(target))?,
            &[&head, target],
            "switch to that branch",
        )?;
    }
    let arguments = match (&local, &fetched) {
        (Some(_), _) => vec![name],
        (None, Some(commit)) => vec!["--create", name, commit],
        (None, None) if creates => vec!["--create", name],
        (None, None) => {
            let error = Error::not_found(format!("memory has no branch `{name}`")).hint("add --create to start it");
            return Err(error.suggest(name, branches(store)?.iter().map(String::as_str)));
        }
    };
    let switch = ["switch", "--quiet", "--no-overwrite-ignore"].into_iter().chain(arguments);
    writer.run(switch).map_err(as_conflict).map_err(|error| match store.branch() {
        Ok(None) if error.code == Code::Conflict => {
            error.hint("memory is on no branch; `evolve branch switch NAME --create` keeps your changes on a new one")
        }
        _ => error,
    })?;
    writer.pay();
    Ok(())
}

/// Git's refusal to overwrite the user's changes, under the code that says so.
pub(super) fn as_conflict(error: Error) -> Error {
    if !error.cause.contains("would be overwritten") {
        return error;
    }
    Error { code: Code::Conflict, ..error }.hint("commit your changes with git in the store, then try again")
}

pub fn diff(store: &Store, viewer: &Viewer, from: &str, to: &str) -> Result<Vec<FileChange>> {
    let (from, to) = (store.commit_of(from)?, store.commit_of(to)?);
    let mut files = changes(store, Some(&from), Some(&to))?;
    if viewer.is_model {
        let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
        let mut seen =
            allowed(store, &paths, &[&from, &to], &store.layout.skills, |record| viewer.sees(record))?.into_iter();
        files.retain(|_| seen.next() == Some(true));
    }
    Ok(files)
}

/// `None` is the state before the first commit.
fn trees(store: &Store, commits: [Option<&str>; 2]) -> Result<Vec<String>> {
    let empty = || store.git(["hash-object", "-t", "tree", "--stdin"]).text();
    commits.into_iter().map(|commit| commit.map_or_else(empty, |commit| Ok(commit.to_owned()))).collect()
}

pub(super) fn changes(store: &Store, from: Option<&str>, to: Option<&str>) -> Result<Vec<FileChange>> {
    let trees = trees(store, [from, to])?;
    let listed = store.list(&["diff-tree", "-r", "-z", "--name-status", &trees[0], &trees[1]])?;
    let change = |letter: &str| match letter {
        "A" => "added",
        "D" => "removed",
        _ => "changed",
    };
    Ok(listed.chunks_exact(2).map(|pair| FileChange { path: pair[1].clone(), change: change(&pair[0]) }).collect())
}

/// For each path: whether it lies in `folder`, or is a record that `accepts` takes in each of the `revisions`.
pub(super) fn allowed(
    store: &Store,
    paths: &[impl AsRef<str>],
    revisions: &[&str],
    folder: &str,
    accepts: impl Fn(&Record) -> bool,
) -> Result<Vec<bool>> {
    let blobs = store.blobs(paths, revisions)?;
    let verdicts = paths.iter().map(AsRef::as_ref).zip(blobs.chunks(revisions.len())).map(|(path, versions)| {
        let mut versions = versions.iter().flatten().peekable();
        below(folder, path).is_some()
            || versions.peek().is_some()
                && versions.all(|bytes| store.layout.record(path, bytes).is_ok_and(|record| accepts(&record)))
    });
    Ok(verdicts.collect())
}

/// Through history a model may change only what it could have written itself.
pub(super) fn require_own(
    store: &Store,
    viewer: &Viewer,
    files: &[FileChange],
    revisions: &[&str],
    act: &str,
) -> Result<()> {
    let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
    let drafts = drafts::folder(store, Stage::Draft);
    if viewer.is_model && allowed(store, &paths, revisions, &drafts, |record| viewer.owns(record))?.contains(&false) {
        return Err(users_alone(&format!("{act}: it changes more than drafts and this project's memories")));
    }
    Ok(())
}

pub fn rollback(store: &Store, viewer: &Viewer, reference: &str, dry: bool) -> Result<Rollback> {
    store.require()?;
    let mut writer = (!dry).then(|| Writer::begin(store)).transpose()?;
    let commit = store.commit_of(reference)?;
    let parent = store.find_commit(&format!("{commit}^"))?;
    let files = changes(store, Some(&commit), parent.as_deref())?;
    let head = store.commit_of("HEAD")?;
    let revisions: Vec<&str> = [&commit, &head].into_iter().chain(&parent).map(String::as_str).collect();
    require_own(store, viewer, &files, &revisions, "undo that commit")?;
    let paths: Vec<String> = files.iter().map(|file| file.path.clone()).collect();
    let short = &commit[..8];
    if let Some(path) = paths.iter().find(|path| store.layout.roots().iter().all(|root| below(root, path).is_none())) {
        return Err(
            Error::invalid(format!("{short} changes {path}, which is no memory or skill")).hint("undo it with git")
        );
    }
    if paths.is_empty() {
        return Err(Error::invalid(format!("{short} changes nothing")));
    }
    let uncommitted: HashSet<String> = store.uncommitted()?.into_iter().collect();
    if let Some(path) = paths.iter().find(|path| uncommitted.contains(*path)) {
        return Err(
            Error::new(Code::Conflict, format!("{path} has uncommitted changes")).hint("commit or discard them first")
        );
    }
    let trees = trees(store, [Some(&commit), parent.as_deref()])?;
    let patch = store.git(["diff-tree", "-r", "--patch", "--binary"]).arguments(trees).bytes()?;
    let apply =
        |options: &[&str]| store.git(["apply", "--whitespace=nowarn"]).arguments(options).input(patch.clone()).bytes();
    apply(&["--check"]).map_err(|error| {
        Error::new(
            Code::Conflict,
            format!("{short} cannot be undone, as its files have changed since ({})", error.cause),
        )
        .hint("undo the later commits first, or forget the memory")
    })?;
    let subject = store.git(["log", "-1", "--no-show-signature", "--format=%s", &commit]).text()?;
    let subject = privacy::redact(&subject).into_owned();
    let mut made = None;
    if let Some(writer) = &mut writer {
        writer.require_finished()?;
        writer.owe(&format!("revert({short}): {subject}"), paths, Vec::new())?;
        apply(&[]).inspect_err(|_| writer.disown())?;
        made = writer.settle().inspect_err(|_| {
            let _ = apply(&["--reverse"]);
            writer.disown();
        })?;
    }
    Ok(Rollback { reverts: commit, subject, files, dry, commit: made })
}
