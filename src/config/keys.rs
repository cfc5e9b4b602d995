//! Every setting, with its default and its bounds.

use std::{collections::BTreeMap, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::memory::MemoryConfig;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The file that makes a folder a skill.
    pub marker: String,
    /// How many folders below a zone a skill may lie.
    pub max_scan_depth: usize,
    /// The largest SKILL.md that opens without `force`.
    pub max_open_bytes: u64,
    /// The audit warns of a body with more lines.
    pub max_body_lines: usize,
    /// The largest file that `peek` reads.
    pub peek_cap_bytes: u64,
    /// Makes every warning fatal, and unlists skills whose name or YAML is irregular.
    pub strict: bool,
    /// Folders by zone name: a built-in name moves that zone, any other adds one.
    pub zone_paths: BTreeMap<String, PathBuf>,
    /// More folders, of the lowest priority, named `extra-1` and so on.
    pub extra_zone_paths: Vec<PathBuf>,
    /// Zones that are not scanned.
    pub disabled_zones: Vec<String>,
    /// The most characters that the menu takes of a model's context.
    pub menu_budget_chars: usize,
    /// Whether fitting skills are named after a user's message, when the menu leaves descriptions out.
    pub suggestions: bool,
    /// Which tools the model gets.
    pub tools: ToolChoice,
    pub memory: MemoryConfig,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ToolChoice {
    #[default]
    Default,
    Full,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            marker: "SKILL.md".into(),
            max_scan_depth: 2,
            max_open_bytes: 256 << 10,
            max_body_lines: 500,
            peek_cap_bytes: 64 << 10,
            strict: false,
            zone_paths: BTreeMap::new(),
            extra_zone_paths: Vec::new(),
            disabled_zones: Vec::new(),
            menu_budget_chars: 8000,
            suggestions: true,
            tools: ToolChoice::Default,
            memory: MemoryConfig::default(),
        }
    }
}

/// The built-in zones, highest priority first.
pub const ZONE_NAMES: [&str; 12] = [
    "workspace",
    "workspace-agents",
    "workspace-claude",
    "personal",
    "learned",
    "installed",
    "agents",
    "claude",
    "codex",
    "magpie",
    "claude-plugins",
    "bundled",
];

impl Config {
    /// The first key whose value is out of bounds, and what it must be.
    pub(super) fn out_of_bounds(&self) -> Option<(&'static str, &'static str)> {
        let is_file_name = !matches!(self.marker.trim(), "" | "." | "..") && !self.marker.contains(['/', '\\']);
        let is_zone_name =
            |name: &String| !name.is_empty() && !name.contains([':', '/', '@']) && !name.starts_with("extra-");
        let is_blank = |path: &PathBuf| path.as_os_str().is_empty();
        let bounds = [
            (is_file_name, "marker", "a file name, with no folder"),
            ((1..=16).contains(&self.max_scan_depth), "max_scan_depth", "from 1 to 16"),
            (self.max_open_bytes > 0, "max_open_bytes", "at least 1"),
            (self.max_body_lines > 0, "max_body_lines", "at least 1"),
            (self.peek_cap_bytes > 0, "peek_cap_bytes", "at least 1"),
            (self.menu_budget_chars >= 200, "menu_budget_chars", "at least 200"),
            (
                self.zone_paths.keys().all(is_zone_name),
                "zone_paths",
                "keyed by names without `:`, `/`, `@` or a leading `extra-`",
            ),
            (!self.zone_paths.values().any(is_blank), "zone_paths", "free of empty paths"),
            (!self.extra_zone_paths.iter().any(is_blank), "extra_zone_paths", "free of empty paths"),
        ];
        bounds
            .into_iter()
            .find(|(holds, ..)| !holds)
            .map(|(_, key, bound)| (key, bound))
            .or(self.memory.out_of_bounds())
    }

    /// The zones that the user added, highest priority first.
    pub fn added_zones(&self) -> impl Iterator<Item = (String, &PathBuf)> {
        let named = self.zone_paths.iter().filter(|(name, _)| !ZONE_NAMES.contains(&name.as_str()));
        let extra =
            self.extra_zone_paths.iter().enumerate().map(|(index, path)| (format!("extra-{}", index + 1), path));
        named.map(|(name, path)| (name.clone(), path)).chain(extra)
    }
}
