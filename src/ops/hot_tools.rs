//! Each HOT skill as a tool of its own, under a name that every host accepts.

use super::{
    call::Call,
    skill::{OPEN, OpenParams},
};
use crate::{
    catalog::{Entry, Snapshot},
    error::{Error, Result},
    skill::has_kebab_shape,
    text::{escape_tags, one_line, shorten},
};

pub const PREFIX: &str = "skill__";
/// Models' APIs take 64 characters, and hosts put `mcp__repertoire__` in front.
const MAX_STEM: usize = 40;
const MAX_DESCRIPTION: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HotTool {
    pub name: String,
    pub description: String,
    /// The skill that it opens.
    pub id: String,
}

pub fn list(call: &Call) -> Result<Vec<HotTool>> {
    let snapshot = call.snapshot()?;
    let tools = snapshot.hot().filter(|entry| entry.is_offered()).map(|entry| {
        let description = format!("Load the skill {}: {}", entry.name(), entry.card.description);
        HotTool {
            name: tool_name(&snapshot, entry),
            description: shorten(&escape_tags(&one_line(&description)), MAX_DESCRIPTION).into_owned(),
            id: entry.id.clone(),
        }
    });
    Ok(tools.collect())
}

pub fn call(call: &Call, name: &str) -> Result<String> {
    let tool = list(call)?.into_iter().find(|tool| tool.name == name);
    let tool = tool.ok_or_else(|| {
        Error::not_found(format!("there is no tool `{}`", shorten(name, 100)))
            .hint("that skill is not HOT now; search for it and load it by name")
    })?;
    Ok(OPEN.call(call, OpenParams { name: tool.id, force: true, ..OpenParams::default() })?.for_model())
}

/// It does not depend on which other skills are HOT, so making one HOT never renames another's tool.
fn tool_name(snapshot: &Snapshot, entry: &Entry) -> String {
    let stem = snake_case(entry.name());
    let has_rival = || snapshot.skills.iter().any(|other| other.id != entry.id && snake_case(other.name()) == stem);
    let is_faithful = entry.owns_name && entry.name().is_ascii() && (1..=MAX_STEM).contains(&stem.len());
    if is_faithful && (has_kebab_shape(entry.name()) || !has_rival()) {
        return format!("{PREFIX}{stem}");
    }
    // A plain stem never holds two underscores in a row, so these cannot collide with one.
    let suffix = format!("__{:08x}", xxhash_rust::xxh3::xxh3_64(entry.id.as_bytes()) as u32);
    format!("{PREFIX}{}{suffix}", &stem[..stem.len().min(MAX_STEM - suffix.len())])
}

fn snake_case(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_ascii_lowercase()
}
