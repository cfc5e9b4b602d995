//! Where a skill lies, and the little of it that the catalog keeps in memory.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{
    document::Document,
    rules::{Flaw, Rule},
};
use crate::{disk, error::Result, text};

pub const MAX_BYTES: u64 = 8 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The SKILL.md, or the flat `<name>.md`.
    pub file: PathBuf,
    /// A flat skill is its one file: the folder around it belongs to others.
    pub is_flat: bool,
}

impl Location {
    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(Path::new(""))
    }

    /// The name that the skill has if its frontmatter gives none.
    pub fn folder_name(&self) -> Cow<'_, str> {
        if self.is_flat { self.file.file_stem() } else { self.folder().file_name() }
            .unwrap_or_default()
            .to_string_lossy()
    }

    /// Whether a flat file that does not load was never meant to.
    pub fn is_no_skill(&self, flaw: &Flaw) -> bool {
        self.is_flat
            && (flaw.rule == Rule::FrontmatterMissing || self.folder_name().to_ascii_lowercase().starts_with("readme"))
    }

    pub fn read_text(&self) -> Result<String> {
        disk::read_text(&self.file, MAX_BYTES)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    pub name: String,
    pub description: String,
    pub keywords: String,
    pub model_invocable: bool,
    pub user_invocable: bool,
    pub bytes: u64,
    /// Of the name and the file's bytes.
    pub hash: u128,
    /// The first reason for which `strict` unlists it.
    pub irregularity: Option<Box<Flaw>>,
}

impl Card {
    pub fn hash_of(name: &str, file: &[u8]) -> u128 {
        xxh3_128(file) ^ xxh3_128(name.as_bytes())
    }

    pub fn read(location: &Location) -> Result<Self, Flaw> {
        let bytes = disk::read(&location.file, MAX_BYTES)?;
        let (text, folder_name) = (text::decode(&bytes)?, location.folder_name());
        let document = Document::parse(&text, &folder_name)?;
        Ok(Self {
            keywords: document.keywords(),
            model_invocable: document.is_model_invocable(),
            user_invocable: document.is_user_invocable(),
            bytes: bytes.len() as u64,
            hash: Self::hash_of(&document.name, &bytes),
            irregularity: document.irregularities().into_iter().next().map(Box::new),
            name: document.name,
            description: document.description,
        })
    }
}
