//! Merging the user's edits with a source's changes three ways, and showing either as a diff.

use std::{collections::BTreeSet, path::Path};

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Context,
    files::{File, Files, canonical},
    is_within,
};
use crate::{disk::Holds, error::Result, git, skill::Document};

const MAX_DIFFED_BYTES: usize = 1 << 20;

/// Whose lines win where both changed the same ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ConflictSide")]
pub enum Side {
    /// The user's.
    Ours,
    /// The source's.
    Theirs,
    /// The marked copy, as the user has edited it.
    Edited,
}

pub struct Merged {
    pub files: Files,
    /// The paths that both changed in ways that do not go together.
    pub conflicts: BTreeSet<String>,
}

/// Without a side, a text in conflict holds git's markers, and any other file stays the user's.
pub fn merge(context: &Context, base: &Files, ours: &Files, theirs: &Files, side: Option<Side>) -> Result<Merged> {
    let (mut files, mut conflicts) = (ours.clone(), BTreeSet::new());
    let winner = if side == Some(Side::Theirs) { theirs } else { ours };
    let take = |files: &mut Files, path: &str, file: Option<File>| match file {
        Some(file) => files.by_path.insert(path.to_owned(), file),
        None => files.by_path.remove(path),
    };
    for path in base.differences(theirs).filter(|path| ours.digest_of(path) != theirs.digest_of(path)) {
        let [was, mine, new] = [base, ours, theirs].map(|files| files.by_path.get(path));
        let merged = match (mine, new) {
            _ if ours.digest_of(path) == base.digest_of(path) => Some((new.cloned(), true)),
            (Some(mine), Some(new)) => merge_text(context, was, mine, new, side)?,
            _ => None,
        };
        let (file, is_clean) = merged.unwrap_or_else(|| (winner.by_path.get(path).cloned(), false));
        take(&mut files, path, file);
        conflicts.extend((!is_clean).then(|| path.to_owned()));
    }
    for (path, file) in &mut files.by_path {
        let [was, new] = [base, theirs].map(|files| files.by_path.get(path).map(|file| file.executable));
        let own = ours.by_path.get(path).map(|file| file.executable);
        let wanted = if was == new || cfg!(not(unix)) { own } else { new }.unwrap_or(file.executable);
        if wanted != file.executable {
            *file = file.bytes().map_or_else(|| file.clone(), |bytes| File::new(&*bytes, wanted));
        }
    }
    // One has a file where the other has a folder.
    let parents = files.by_path.keys().flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..at]));
    let clashes: BTreeSet<String> =
        parents.filter(|path| files.by_path.contains_key(*path)).map(String::from).collect();
    for clash in clashes {
        files.by_path.retain(|path, _| !is_within(path, &clash) || winner.by_path.contains_key(path));
        conflicts.insert(clash);
    }
    // Two sound edits can merge into a file that no longer loads, as when each adds the same key.
    if let Some(path) = files.marker().map(|(path, _)| path.clone())
        && (side.is_some() || !conflicts.contains(&path))
        && !loads(&files)
        && loads(ours)
    {
        take(&mut files, &path, winner.by_path.get(&path).cloned());
        conflicts.insert(path);
    }
    Ok(Merged { files, conflicts })
}

pub fn loads(files: &Files) -> bool {
    files.marker().and_then(|(_, file)| file.text()).is_some_and(|text| Document::parse(&text, "skill").is_ok())
}

/// The merged file in the user's line endings, and whether it merged cleanly. `None` unless all are text.
fn merge_text(
    context: &Context,
    base: Option<&File>,
    ours: &File,
    theirs: &File,
    side: Option<Side>,
) -> Result<Option<(Option<File>, bool)>> {
    let (Some(own), Some(new)) = (ours.bytes(), theirs.bytes()) else { return Ok(None) };
    let old = base.and_then(File::bytes).unwrap_or_default();
    let texts = [("yours", canonical(&own)), ("installed", canonical(&old)), ("upstream", canonical(&new))];
    if texts.iter().any(|(_, text)| text.contains(&0)) {
        return Ok(None);
    }
    let scratch = context.scratch()?;
    let labelled = texts.each_ref().map(|(label, text)| (*label, &text[..]));
    let run = |option| context.git(scratch.path()).merge_texts(labelled, option);
    let (mut merged, is_clean) = run(None)?;
    match side {
        Some(Side::Ours) if !is_clean => merged = run(Some("--ours"))?.0,
        Some(Side::Theirs) if !is_clean => merged = run(Some("--theirs"))?.0,
        _ => {}
    }
    if ours.text().map_or_else(|| own.windows(2).any(|pair| pair == b"\r\n"), |text| text.contains("\r\n")) {
        merged = merged.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
    }
    Ok(Some((Some(File::new(encoded_like(&own, merged), ours.executable)), is_clean)))
}

/// With the byte order mark that the user's file has, and in the encoding that it names.
fn encoded_like(own: &[u8], merged: Vec<u8>) -> Vec<u8> {
    match (own, str::from_utf8(&merged)) {
        ([0xef, 0xbb, 0xbf, ..], _) => [&own[..3], &merged].concat(),
        ([0xff, 0xfe, ..] | [0xfe, 0xff, ..], Ok(text)) => {
            let bytes = if own[0] == 0xff { u16::to_le_bytes } else { u16::to_be_bytes };
            [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(bytes).collect()
        }
        _ => merged,
    }
}

pub fn has_markers(file: &File) -> bool {
    let is_marker = |line: &[u8]| line == b"<<<<<<< yours" || line == b">>>>>>> upstream";
    file.bytes().is_some_and(|bytes| canonical(&bytes).split(|byte| *byte == b'\n').any(is_marker))
}

/// A unified diff. `None` if they are alike.
pub fn diff(context: &Context, old: &Files, new: &Files) -> Result<Option<String>> {
    let paths: Vec<&str> = old.differences(new).filter(|path| !is_within(path, ".git")).collect();
    if paths.is_empty() {
        return Ok(None);
    }
    let scratch = context.scratch()?;
    let write = |files: &Files, folder: &Path| {
        let shown = |file: &File| match file.bytes().filter(|bytes| bytes.len() <= MAX_DIFFED_BYTES) {
            Some(bytes) => File::new(&*canonical(&bytes), false),
            None => File::new(format!("\0{}", file.digest).into_bytes(), false),
        };
        let by_path = paths.iter().filter_map(|path| Some(((*path).to_owned(), shown(files.by_path.get(*path)?))));
        Files { by_path: by_path.collect(), litter: Vec::new() }.write(folder, Holds::Cache)
    };
    write(old, &scratch.path().join("a"))?;
    write(new, &scratch.path().join("b"))?;
    let options = ["--no-index", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames"];
    let command = context.git(scratch.path()).command(["--git-dir=.", "diff"]).arguments(options);
    let finished = command.arguments(["a", "b"]).finish()?;
    if !matches!(finished.exit_code, Some(0 | 1)) {
        return Err(git::failure(&finished));
    }
    let text = String::from_utf8_lossy(&finished.stdout);
    let is_noise = |line: &&str| {
        ["diff --git ", "index ", "new file ", "deleted file "].iter().any(|start| line.starts_with(start))
    };
    Ok(Some(text.split_inclusive('\n').filter(|line| !is_noise(line)).collect()))
}
