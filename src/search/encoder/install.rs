//! Installing and removing the model. The manifest is written last, so a search sees the old model or the new.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    CONFIG, Encoder, MANIFEST, Manifest, Model, TOKENIZER, WEIGHTS,
    hub::{Hub, is_commit},
    model::{checksum, each_block, unusable},
};
use crate::{
    cancel::Cancel,
    disk::{self, Lock, stored},
    environment::Environment,
    error::{Code, Error, IoContext, Result},
    search::store::files,
};

pub const DEFAULT_MODEL: &str = "ibm-granite/granite-embedding-107m-multilingual";
const DEFAULT_REVISION: &str = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5";
/// So that a mirror cannot serve anything else in its name.
const DEFAULT_SHA256: [(&str, &str); 4] = [
    (CONFIG, "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf"),
    (POOLING, "7fae3727656cff4a760964a58f1e4b31695c97c75d2e26346df32a87d494bbca"),
    (TOKENIZER, "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78"),
    (WEIGHTS, "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"),
];
const POOLING: &str = "1_Pooling/config.json";
const LOCK: &str = "install.lock";

/// Their cosines show where "unrelated" lies, which differs widely between models.
const UNRELATED: [&str; 6] = [
    "Resize a batch of holiday photos and keep their dates",
    "postgres tuning: Find slow queries and choose indexes for them.",
    "What should we cook for twelve guests on Sunday?",
    "contracts: Point out risky clauses in a lease before it is signed.",
    "给刚学钢琴的孩子安排每天的练习",
    "orbits: Compute when a satellite passes over a ground station.",
];

#[derive(Debug, PartialEq)]
pub enum Origin {
    Hub { name: String, revision: Option<String> },
    Folder(PathBuf),
}

/// Told the file that is being downloaded, how many of its bytes are there, and how many it has.
type Progress<'a> = &'a dyn Fn(&str, u64, u64);

impl Origin {
    /// A folder if there is one by that name, else `owner/name` on Hugging Face.
    pub fn parse(typed: &str, revision: Option<&str>, cwd: &Path, environment: &Environment) -> Result<Self> {
        let folder = environment.resolve(cwd, typed);
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if !typed.is_empty() && folder.is_dir() {
            let unwanted = || Err(Error::invalid("a model in a folder has no revision"));
            return if revision.is_some() { unwanted() } else { Ok(Self::Folder(folder)) };
        }
        if typed.split('/').count() != 2 || !typed.split('/').all(is_plain) {
            return Err(Error::not_found(format!("`{typed}` is neither a folder nor the name of a model"))
                .hint(format!("a name looks like `{DEFAULT_MODEL}`")));
        }
        if let Some(revision) = revision.filter(|revision| !revision.split('/').all(is_plain)) {
            return Err(Error::invalid(format!("`{revision}` is not a commit, a branch or a tag")));
        }
        Ok(Self::Hub { name: typed.into(), revision: revision.map(String::from) })
    }
}

impl Encoder {
    /// Without an origin, it keeps or repairs the installed model, or else takes the default one.
    pub fn install(
        &self,
        origin: Option<Origin>,
        environment: &Environment,
        progress: Progress<'_>,
        cancel: &Cancel,
    ) -> Result<()> {
        let _lock = Lock::acquire(&self.folder.join(LOCK), cancel)?;
        let current = self.installed().ok().flatten();
        let had = current.as_ref().map(|current| match current.manifest.clone() {
            Manifest { name, revision: None, .. } => Origin::Folder(name.into()),
            Manifest { name, revision, .. } => Origin::Hub { name, revision },
        });
        let origin = origin.map(|origin| pin(origin, environment)).transpose()?;
        let is_same =
            origin.as_ref().is_none_or(|origin| matches!(origin, Origin::Hub { .. }) && Some(origin) == had.as_ref());
        if is_same && current.is_some_and(|current| current.model().is_ok()) {
            return Ok(());
        }
        let default = Origin::Hub { name: DEFAULT_MODEL.into(), revision: Some(DEFAULT_REVISION.into()) };
        let origin = origin.or(had).unwrap_or(default);
        let (name, revision) = match &origin {
            Origin::Hub { name, revision } => (name.clone(), revision.clone()),
            Origin::Folder(folder) => (folder.display().to_string(), None),
        };

        let staging = self.folder.join(format!("partial-{:016x}", xxh3_64(format!("{name} {revision:?}").as_bytes())));
        let staged = stage(&origin, &staging, environment, progress, cancel).and_then(|()| examine(&staging));
        let manifest = Manifest {
            name,
            revision,
            ..staged.inspect_err(|error| {
                // What a broken connection or a full disk left is worth resuming.
                if !matches!(error.code, Code::Network | Code::Cancelled | Code::Io) {
                    let _ = fs::remove_dir_all(&staging);
                }
            })?
        };
        let folder = self.folder.join(&manifest.id);
        remove(&folder)?;
        fs::rename(&staging, &folder).on("write", &folder)?;
        stored::save(&self.folder.join(MANIFEST), &manifest)?;
        files(&self.folder).filter(|path| path.is_dir() && *path != folder).try_for_each(|path| remove(&path))
    }

    /// Whether there was anything to remove.
    pub fn remove(&self, cancel: &Cancel) -> Result<bool> {
        let kept = || files(&self.folder).filter(|path| !path.ends_with(LOCK));
        if kept().next().is_none() {
            return Ok(false);
        }
        let _lock = Lock::acquire(&self.folder.join(LOCK), cancel)?;
        remove(&self.folder.join(MANIFEST))?;
        kept().try_for_each(|path| remove(&path))?;
        *self.seen.lock() = None;
        Ok(true)
    }
}

fn pin(origin: Origin, environment: &Environment) -> Result<Origin> {
    let Origin::Hub { name, revision } = origin else { return Ok(origin) };
    let commit = match revision {
        None if name == DEFAULT_MODEL => DEFAULT_REVISION.into(),
        Some(revision) if is_commit(&revision) => revision,
        other => Hub::new(environment)?.commit(&name, other.as_deref().unwrap_or("main"))?,
    };
    Ok(Origin::Hub { name, revision: Some(commit) })
}

fn stage(
    origin: &Origin,
    staging: &Path,
    environment: &Environment,
    progress: Progress<'_>,
    cancel: &Cancel,
) -> Result<()> {
    for (file, sha256) in DEFAULT_SHA256 {
        cancel.check()?;
        let target = staging.join(file);
        fs::create_dir_all(target.parent().unwrap_or(staging)).on("create", staging)?;
        match origin {
            Origin::Folder(folder) => {
                let (mut source, _) = disk::open(&folder.join(file)).map_err(|error| {
                    error.hint(format!("a model's folder holds {CONFIG}, {TOKENIZER}, {WEIGHTS} and {POOLING}"))
                })?;
                fs::File::create(&target)
                    .and_then(|mut copy| std::io::copy(&mut source, &mut copy))
                    .on("write", &target)?;
            }
            Origin::Hub { name, revision } => {
                let revision = revision.as_deref().unwrap_or("main");
                if !target.exists() {
                    let path = format!("{name}/resolve/{revision}/{file}");
                    Hub::new(environment)?.download(
                        &path,
                        &target,
                        &|done, total| progress(file, done, total),
                        cancel,
                    )?;
                }
                if name == DEFAULT_MODEL && revision == DEFAULT_REVISION && sha256_of(&target)? != sha256 {
                    return Err(Error::new(
                        Code::Damaged,
                        format!("the {file} that was downloaded is not the one of {name}"),
                    )
                    .hint("try again, or with another HF_ENDPOINT"));
                }
            }
        }
    }
    Ok(())
}

/// Proves that the files make a model that works, and notes what later loads need to know.
fn examine(folder: &Path) -> Result<Manifest> {
    #[derive(Deserialize)]
    struct Pooling {
        #[serde(default)]
        pooling_mode_cls_token: bool,
        #[serde(default)]
        pooling_mode_mean_tokens: bool,
        #[serde(default)]
        pooling_mode: String,
    }
    let path = folder.join(POOLING);
    let pooling: Pooling =
        serde_json::from_str(&disk::read_text(&path, 1 << 20)?).map_err(|error| unusable(&path, error))?;
    let mean_pooling = pooling.pooling_mode_mean_tokens || pooling.pooling_mode == "mean";
    if mean_pooling == (pooling.pooling_mode_cls_token || pooling.pooling_mode == "cls") {
        return Err(unusable(&path, "only pooling by the first token or by the mean is supported"));
    }
    let mut manifest = Manifest { mean_pooling, ..Manifest::default() };
    let vectors = Model::load(folder, &manifest)?.embed(&UNRELATED, 64, 2)?;
    let pairs = vectors.iter().enumerate().flat_map(|(at, one)| vectors[..at].iter().map(move |other| (one, other)));
    let cosines: Vec<f32> = pairs.map(|(one, other)| one.iter().zip(other).map(|(x, y)| x * y).sum()).collect();
    manifest.unrelated_cosine = cosines.iter().sum::<f32>() / cosines.len() as f32;
    if !manifest.unrelated_cosine.is_finite() {
        return Err(unusable(&folder.join(WEIGHTS), "it gives values that are not numbers"));
    }
    for file in [CONFIG, TOKENIZER, WEIGHTS] {
        manifest.bytes += disk::open(&folder.join(file))?.1.len();
        manifest.checksums.insert(file.into(), checksum(&folder.join(file))?);
    }
    let identity: String = manifest.checksums.values().map(String::as_str).collect();
    manifest.id = format!("{:016x}", xxh3_64(format!("{identity} {mean_pooling}").as_bytes()));
    Ok(manifest)
}

fn sha256_of(path: &Path) -> Result<String> {
    let mut hash = Sha256::new();
    each_block(disk::open(path)?.0, |block| hash.update(block)).on("read", path)?;
    Ok(crate::text::hex(&hash.finalize()))
}

fn remove(path: &Path) -> Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.on("remove", path),
    }
}
