//! The files that two clones changed in different ways, and settling them. Both versions stay in history.

use std::{
    fs,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    drafts::{self, Stage},
    edit::users_alone,
    history::{self, FileChange},
    record::{Sensitivity, readable, set_field},
    records::Viewer,
    store::Store,
    uncommitted,
    writer::Writer,
};
use crate::{
    cancel::Cancel,
    disk::{self, Holds},
    error::{Code, Error, IoContext, Result},
    frontmatter::{self, Frontmatter},
    git::Git,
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
    /// The file as the user has settled it by hand.
    Edited,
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
    let mut paths = store.unmerged()?;
    if viewer.is_model {
        // A draft may have grown from another project's records.
        let promoted = drafts::folder(store, Stage::Enabled);
        let mut seen = history::allowed(store, &paths, &STAGES, &promoted, |record| viewer.sees(record))?.into_iter();
        paths.retain(|_| seen.next() == Some(true));
    }
    let text = |side: &Option<Vec<u8>>| Some(readable(side.as_ref()?));
    let sides = store.blobs(&paths, &STAGES[1..])?;
    let conflict = |(path, sides): (String, &[_])| Conflict { path, ours: text(&sides[0]), theirs: text(&sides[1]) };
    Ok(paths.into_iter().zip(sides.chunks(2)).map(conflict).collect())
}

pub struct Settled {
    pub path: String,
    /// The merge, if this was its last conflict.
    pub commit: Option<String>,
    pub kept: Option<PathBuf>,
}

pub fn resolve(store: &Store, viewer: &Viewer, typed: &str, strategy: Strategy) -> Result<Settled> {
    store.require()?;
    let (mut writer, path, open) = (Writer::begin(store)?, store.inside(typed), store.unmerged()?);
    if !open.contains(&path) {
        return Err(
            Error::not_found(format!("`{}` is not in conflict", shorten(typed, 200))).hint("see `evolve conflicts`")
        );
    }
    let change = FileChange { path: path.clone(), change: "changed" };
    history::require_own(store, viewer, &[change], &STAGES, "settle that conflict")?;
    let (file, mut sides) = (store.layout.path(&path), store.blobs(&[&path], &STAGES)?.into_iter());
    let [base, ours, theirs] = STAGES.map(|_| sides.next().flatten());
    let present = disk::optional(fs::read(&file).on("read", &file))?;
    let kept = match present {
        _ if strategy == Strategy::Edited && viewer.is_model => return Err(users_alone("commit their own edits")),
        Some(bytes) if strategy == Strategy::Edited => {
            require_no_markers(&path, &bytes)?;
            uncommitted::screen(store, std::slice::from_ref(&path), &STAGES, &[])?;
            None
        }
        Some(bytes) if is_edited(store, &path, &bytes, [&ours, &theirs])? => Some(keep(store, &file, &bytes)?),
        _ => None,
    };
    let take = |side: &str| writer.run(["checkout", "--quiet", side, "--", &path]).map(drop);
    match (strategy, ours, theirs) {
        (Strategy::Edited, ..) => {}
        (Strategy::Both, Some(ours), Some(theirs)) => {
            let joined = join(store, [&base.unwrap_or_default(), &ours, &theirs])?;
            disk::write(&file, joined.as_bytes(), Holds::UserData)?;
        }
        (Strategy::Ours | Strategy::Both, Some(_), _) => take("--ours")?,
        (Strategy::Theirs | Strategy::Both, _, Some(_)) => take("--theirs")?,
        _ => drop(disk::optional(fs::remove_file(&file).on("remove", &file))?),
    }
    writer.stage(std::slice::from_ref(&path))?;
    Ok(Settled { path, commit: conclude(&mut writer)?, kept })
}

fn require_no_markers(path: &str, bytes: &[u8]) -> Result<()> {
    if readable(bytes).lines().any(|line| ["<<<<<<<", ">>>>>>>"].iter().any(|marker| line.starts_with(marker))) {
        return Err(Error::new(Code::Conflict, format!("{path} still has conflict markers"))
            .hint("take them out, or choose ours, theirs or both"));
    }
    Ok(())
}

/// Like neither side, nor what git wrote. A git too old to note what it wrote makes each marked file count as edited.
fn is_edited(store: &Store, path: &str, bytes: &[u8], sides: [&Option<Vec<u8>>; 2]) -> Result<bool> {
    let written = store.blobs(&[path], &["AUTO_MERGE"])?;
    let lines =
        |bytes| <[u8]>::split(bytes, |byte| *byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    Ok(!written.iter().chain(sides).flatten().any(|known| lines(known).eq(lines(bytes))))
}

fn keep(store: &Store, file: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let kept = disk::place_to_keep(store.home, file);
    disk::write(&kept, bytes, Holds::UserData).map(|()| kept)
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
    let [base, ours, theirs] = sides.map(|side| text::decode(side).map(|text| text.replace("\r\n", "\n")));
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
    let texts = [("ours", ours), ("base", base), ("theirs", theirs)]
        .map(|(label, text)| (label, format!("{}\n", text.trim_end())));
    let git = Git { folder: &store.git_folder()?, environment: store.environment, cancel: &Cancel::default() };
    let (joined, _) =
        git.merge_texts(texts.each_ref().map(|(label, text)| (*label, text.as_bytes())), Some("--union"))?;
    Ok(String::from_utf8_lossy(&joined).into_owned())
}
