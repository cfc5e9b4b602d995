//! The files that two clones changed in different ways, and settling them. Both versions stay in history.

use std::{fs, io::Write, path::Path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    history::{self, FileChange},
    record::{MAX_FILE_BYTES, Sensitivity, set_field},
    records::Viewer,
    store::Store,
    writer::Writer,
};
use crate::{
    disk::{self, Holds},
    error::{Code, Error, IoContext, Result},
    frontmatter::{self, Frontmatter},
    text::{self, shorten},
};

/// How git names the common ancestor, our side and theirs.
const STAGES: [&str; 3] = [":1", ":2", ":3"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ConflictStrategy")]
pub enum Strategy {
    Ours,
    Theirs,
    Both,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemoryConflict")]
pub struct Conflict {
    /// From the top of the repository.
    pub path: String,
    /// Each side's text; null where that side removed the file.
    pub ours: Option<String>,
    pub theirs: Option<String>,
}

pub fn list(store: &Store, viewer: &Viewer) -> Result<Vec<Conflict>> {
    let mut conflicts = Vec::new();
    for path in store.unmerged()? {
        if !viewer.is_model
            || history::allowed(store, &[&path], &STAGES, &store.layout.skills, |record| viewer.sees(record))?[0]
        {
            let [_, ours, theirs] =
                sides(store, &path)?.map(|side| side.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()));
            conflicts.push(Conflict { path, ours, theirs });
        }
    }
    Ok(conflicts)
}

fn sides(store: &Store, path: &str) -> Result<[Option<Vec<u8>>; 3]> {
    let mut blobs = store.blobs(&STAGES.map(|stage| format!("{stage}:{path}")))?.into_iter();
    Ok(STAGES.map(|_| blobs.next().flatten()))
}

/// Gives the file's path, and the merge's commit if this was its last conflict.
pub fn resolve(store: &Store, viewer: &Viewer, typed: &str, strategy: Strategy) -> Result<(String, Option<String>)> {
    store.require()?;
    let (mut writer, path, open) = (Writer::begin(store)?, store.inside(typed), store.unmerged()?);
    if !open.contains(&path) {
        return Err(
            Error::not_found(format!("`{}` is not in conflict", shorten(typed, 200))).hint("see `evolve conflicts`")
        );
    }
    let change = FileChange { path: path.clone(), change: "changed" };
    history::require_own(store, viewer, &[change], &STAGES, "settle that conflict")?;
    let (file, [base, ours, theirs]) = (store.layout.path(&path), sides(store, &path)?);
    if is_settled_by_hand(&file, [&ours, &theirs]) {
        let error = Error::new(Code::Conflict, format!("{path} has been settled by hand, and is not overwritten"));
        return Err(error.hint("`git add` it in the store, then sync"));
    }
    let take = |side: &str| writer.run(["checkout", "--quiet", side, "--", &path]).map(drop);
    match (strategy, ours, theirs) {
        (Strategy::Both, Some(ours), Some(theirs)) => {
            let joined = join(store, [&base.unwrap_or_default(), &ours, &theirs])?;
            disk::write(&file, joined.as_bytes(), Holds::UserData)?;
        }
        (Strategy::Ours | Strategy::Both, Some(_), _) => take("--ours")?,
        (Strategy::Theirs | Strategy::Both, _, Some(_)) => take("--theirs")?,
        _ => drop(disk::optional(fs::remove_file(&file).on("remove", &file))?),
    }
    writer.stage(std::slice::from_ref(&path))?;
    Ok((path, conclude(&mut writer)?))
}

/// Without git's markers, and like neither side.
fn is_settled_by_hand(file: &Path, sides: [&Option<Vec<u8>>; 2]) -> bool {
    let Ok(text) = disk::read_text(file, MAX_FILE_BYTES) else { return false };
    let is_same = |side: &Vec<u8>| text::decode(side).is_ok_and(|side| side.lines().eq(text.lines()));
    !text.lines().any(|line| line.starts_with("<<<<<<<")) && !sides.into_iter().flatten().any(is_same)
}

/// Commits a merge that has no conflict left, and then the writes that waited for it.
pub(super) fn conclude(writer: &mut Writer) -> Result<Option<String>> {
    if writer.unfinished() != Some("merge") || !writer.store.unmerged()?.is_empty() {
        return Ok(None);
    }
    writer.run(["commit", "--quiet", "--no-gpg-sign", "--no-edit", "--cleanup=strip"])?;
    let commit = writer.store.find_commit("HEAD")?;
    writer.pay();
    Ok(commit)
}

/// Every line of both bodies, under one frontmatter that is still valid.
fn join(store: &Store, sides: [&[u8]; 3]) -> Result<String> {
    let [base, ours, theirs] = sides.map(text::decode);
    let texts = [base?, ours?, theirs?];
    let [base, Ok(ours), Ok(theirs)] = texts.each_ref().map(|text| Frontmatter::parse(text)) else {
        return union(store, texts.each_ref().map(|text| &**text));
    };
    let (base, mut fields) = (base.ok(), ours.fields.clone());
    for (key, value) in &theirs.fields {
        let before = base.as_ref().and_then(|base| base.get(key));
        let level = |value: &Value| Sensitivity::deserialize(value).unwrap_or(Sensitivity::Secret);
        let joined = match (ours.get(key), value) {
            _ if before == Some(value) => continue,
            (own, _) if own == before => value.clone(),
            (Some(Value::Array(own)), Value::Array(other)) => {
                own.iter().chain(other.iter().filter(|item| !own.contains(item))).cloned().collect()
            }
            (Some(own), _) if key == "sensitivity" && level(value) > level(own) => value.clone(),
            _ => continue,
        };
        set_field(&mut fields, key, joined);
    }
    Ok(frontmatter::render(&fields, &union(store, [base.map_or("", |base| base.body), ours.body, theirs.body])?))
}

fn union(store: &Store, [base, ours, theirs]: [&str; 3]) -> Result<String> {
    let folder = store.git_folder()?;
    let scratch = |text: &str| {
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        writeln!(file, "{}", text.trim_end()).map(|()| file.into_temp_path())
    };
    let files = [ours, base, theirs].into_iter().map(scratch).collect::<Result<Vec<_>, _>>().on("write in", &folder)?;
    Ok(store.git(["merge-file", "--stdout", "--union"]).arguments(&files).text()? + "\n")
}
