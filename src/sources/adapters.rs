//! Repositories that lay their skills out in a way of their own. This list is all that knows of them.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    files::Files,
    revision::{Listing, Revision},
};
use crate::{error::Result, skill::Location};

/// A folder with a SKILL.md, which needs no adapter.
pub const STANDARD: &str = "standard";

pub(super) static ADAPTERS: &[&dyn Adapter] = &[&super::k_skill::KSkill];

/// The runtime that a skill's text is assembled for. Most skills read the same in all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RuntimeMode {
    #[default]
    Generic,
    Dolshoi,
}

pub(super) trait Adapter: Sync {
    fn name(&self) -> &'static str;
    /// The file that describes each of its skills.
    fn manifest(&self) -> &'static str;
    fn claims(&self, revision: &Revision, folder: &str) -> bool;
    /// Whether the folder is a copy that the repository's build made.
    fn skips(&self, revision: &Revision, folder: &str) -> bool;
    /// The frontmatter that a manifest stands for, with its fences.
    fn frontmatter(&self, manifest: &str) -> Result<String>;
    /// Adds what a skill needs from elsewhere in the repository.
    fn borrow<'a>(&self, revision: &'a Revision, listing: &mut Listing<'a>) -> Result<()>;
    /// Makes the files a standard skill.
    fn finish(&self, files: &mut Files) -> Result<()>;
    /// An installed skill's text. `on_disk` is its SKILL.md.
    fn text(&self, folder: &Path, on_disk: String, mode: RuntimeMode) -> Result<String>;
}

/// A skill's text as it is now, for a runtime.
pub fn text(adapter: &str, location: &Location, mode: RuntimeMode) -> Result<String> {
    let on_disk = location.read_text()?;
    match ADAPTERS.iter().find(|known| known.name() == adapter) {
        Some(adapter) => adapter.text(location.folder(), on_disk, mode),
        None => Ok(on_disk),
    }
}
