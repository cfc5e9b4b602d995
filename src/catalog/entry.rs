//! One skill as the catalog holds it.

use std::{path::PathBuf, sync::Arc};

use schemars::JsonSchema;
use serde::Serialize;

use super::zones::Zone;
use crate::{
    skill::{Card, Flaw, Location, Rule},
    sources::registry::Origin,
};

/// A longer name is no way to call a skill, and would crowd the menu.
const MAX_HANDLE_BYTES: usize = 200;

/// Where the user switched a skill off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DisabledIn {
    Repertoire,
    ClaudeCode,
    Codex,
}

impl DisabledIn {
    pub fn setting(self) -> &'static str {
        match self {
            Self::Repertoire => "`repertoire disable`",
            Self::ClaudeCode => "`skillOverrides` in Claude Code's settings.json",
            Self::Codex => "`[[skills.config]]` in Codex's config.toml",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub id: String,
    pub card: Arc<Card>,
    pub zone: Arc<Zone>,
    /// Its file from the zone's root, with `/`.
    pub relative: Arc<str>,
    pub is_flat: bool,
    pub hot: bool,
    pub disabled_in: Option<DisabledIn>,
    /// Whether its bare name leads to it and to no other.
    pub owns_name: bool,
    /// For a skill that came from a source.
    pub origin: Option<Arc<Origin>>,
}

impl Entry {
    pub fn name(&self) -> &str {
        &self.card.name
    }

    /// What to call it by: its name, or its id where the name would not do.
    pub fn handle(&self) -> &str {
        let name = self.name();
        let is_plain =
            name.len() <= MAX_HANDLE_BYTES && !name.contains(|c| c == '<' || c == '>' || crate::text::is_invisible(c));
        if self.owns_name && is_plain { name } else { &self.id }
    }

    pub fn location(&self) -> Location {
        Location { file: self.zone.path_of(&self.relative), is_flat: self.is_flat }
    }

    /// Its folder, or its file if it is flat.
    pub fn path(&self) -> PathBuf {
        self.zone.path_of(stem(&self.relative))
    }

    /// Whether a model may know of it.
    pub fn is_offered(&self) -> bool {
        self.card.model_invocable && self.disabled_in.is_none()
    }

    /// For a model, hidden skills do not exist.
    pub fn is_seen(&self, for_model: bool) -> bool {
        !for_model || self.is_offered()
    }

    /// The name of its folder, or of its file without `.md` if it is flat.
    pub fn folder_name(&self) -> &str {
        let name = stem(&self.relative).rsplit('/').next().unwrap_or_default();
        if self.is_flat { name.rsplit_once('.').map_or(name, |(name, _)| name) } else { name }
    }
}

/// A skill's folder from the zone's root, or its file if it is flat.
pub(super) fn stem(relative: &str) -> &str {
    relative.rsplit_once('/').map_or(relative, |(folder, _)| folder)
}

/// A skill that is not listed because another has its name.
#[derive(Clone, Debug, PartialEq)]
pub struct Unlisted {
    pub entry: Entry,
    /// The place of that other among the listed skills.
    pub winner: usize,
    /// The same skill reached a second time, which is nothing to report.
    pub is_twin: bool,
}

/// Something that should have been a skill, or a file that the catalog needs and cannot read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Broken {
    /// The name that it most likely goes by.
    pub name: String,
    pub path: PathBuf,
    /// Null for a file of settings.
    pub zone: Option<String>,
    pub rule: Rule,
    pub line: Option<usize>,
    pub reason: String,
    pub fix: String,
}

impl Broken {
    pub(super) fn new(zone: &Zone, relative: &str, marker: &str, flaw: &Flaw) -> Self {
        let name = relative.rsplit('/').find(|part| !part.eq_ignore_ascii_case(marker)).unwrap_or(relative);
        Self {
            name: if name.is_empty() { &zone.name } else { name.trim_end_matches(".md") }.to_owned(),
            path: zone.path_of(relative),
            zone: Some(zone.name.clone()),
            rule: flaw.rule,
            line: flaw.line,
            reason: flaw.to_string(),
            fix: flaw.rule.fix().to_owned(),
        }
    }
}
