//! The `memory` section, and the settings that it takes over from dsh-evolve-in-git.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::layers::{self, Layer, Origin};
use crate::{environment::Environment, error::Result, json};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MemoryConfig {
    /// Whether the model gets the memory tools and the digest.
    pub enabled: bool,
    /// The git repository that holds memory. Without it, `memory` in Repertoire's home.
    pub repo_path: Option<PathBuf>,
    /// The remote to sync with. Without it, the one that the repository has.
    pub repo_url: String,
    pub auth: Auth,
    /// The repository's folder for records.
    pub memory_root: String,
    /// The repository's folder for drafts and promoted skills.
    pub skills_root: String,
    /// The repository's folder for forgotten records.
    pub archive_root: String,
    /// The branch that a new repository starts on.
    pub default_branch: String,
    /// What git calls the remote.
    pub remote_name: String,
    /// Whether each write is committed.
    pub auto_commit: bool,
    /// The most records that a recall gives.
    pub recall_top_k: usize,
    /// The lowest score that a recall keeps; scores run from 0 to 1.
    pub recall_min_score: f64,
    /// The most characters of content that a recall gives.
    pub recall_max_chars: usize,
    /// Whether a conversation starts with the persona and warning records.
    pub digest_enabled: bool,
    /// The most records in that digest.
    pub digest_max_records: usize,
    /// The most characters in that digest.
    pub digest_max_chars: usize,
    /// What a write does with a secret: takes it out, refuses, or asks whether to keep it.
    pub privacy_mode: PrivacyMode,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "MemoryAuth")]
pub struct Auth {
    /// `ssh` leaves signing in to git, `token` sends a token, and `auto` sends one if one is named here.
    pub mode: AuthMode,
    /// The command that git runs in place of `ssh`.
    pub ssh_command: String,
    /// The environment variable that holds the token.
    pub token_env: String,
    /// The token itself, where no variable can hold it.
    pub token: String,
    /// The user name that goes with the token.
    pub username: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AuthMode {
    Auto,
    Ssh,
    Token,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PrivacyMode {
    Redact,
    Block,
    Ask,
}

impl Default for MemoryConfig {
    fn default() -> Self {
        Self {
            enabled: true,
            repo_path: None,
            repo_url: String::new(),
            auth: Auth::default(),
            memory_root: ".dsh-evolve/memory".into(),
            skills_root: ".dsh-evolve/skills".into(),
            archive_root: ".dsh-evolve/archive".into(),
            default_branch: "main".into(),
            remote_name: "origin".into(),
            auto_commit: true,
            recall_top_k: 10,
            recall_min_score: 0.0,
            recall_max_chars: 8000,
            digest_enabled: true,
            digest_max_records: 5,
            digest_max_chars: 2000,
            privacy_mode: PrivacyMode::Redact,
        }
    }
}

impl Default for Auth {
    fn default() -> Self {
        Self {
            mode: AuthMode::Auto,
            ssh_command: String::new(),
            token_env: String::new(),
            token: String::new(),
            username: "x-access-token".into(),
        }
    }
}

impl MemoryConfig {
    pub fn repository(&self, home: &Path) -> PathBuf {
        let given = self.repo_path.clone().filter(|path| !path.as_os_str().is_empty());
        given.unwrap_or_else(|| home.join("memory"))
    }

    /// The root of the `learned` zone.
    pub fn enabled_skills(&self, home: &Path) -> PathBuf {
        let mut folder = self.repository(home);
        folder.extend(parts(&self.skills_root).chain(["enabled"]));
        folder
    }

    /// The folders for records, skills and the archive, spelt as git spells them.
    pub fn roots(&self) -> [String; 3] {
        [&self.memory_root, &self.skills_root, &self.archive_root].map(|root| parts(root).collect::<Vec<_>>().join("/"))
    }

    pub(super) fn out_of_bounds(&self) -> Option<(&'static str, &'static str)> {
        const FOLDER: &str = "a folder inside the repository";
        const NAME: &str = "a name that git accepts";
        let is_inside = |root: &str| {
            let is_plain = |part: &str| part != ".." && !part.eq_ignore_ascii_case(".git") && !part.contains(':');
            parts(root).next().is_some() && parts(root).all(is_plain)
        };
        let is_name = |name: &str| {
            !name.is_empty() && !name.starts_with('-') && !name.contains(|c: char| c <= ' ' || "~^:?*[\\".contains(c))
        };
        let [memory, _, archive] = self.roots();
        let bounds = [
            (is_inside(&self.memory_root), "memory.memory_root", FOLDER),
            (is_inside(&self.skills_root), "memory.skills_root", FOLDER),
            (is_inside(&self.archive_root), "memory.archive_root", FOLDER),
            (memory != archive, "memory.archive_root", "another folder than `memory_root`"),
            (is_name(&self.default_branch), "memory.default_branch", NAME),
            (is_name(&self.remote_name), "memory.remote_name", NAME),
            (self.recall_top_k > 0, "memory.recall_top_k", "at least 1"),
            (self.recall_min_score >= 0.0, "memory.recall_min_score", "at least 0"),
            (
                crate::git::without_credentials(&self.repo_url) == self.repo_url,
                "memory.repo_url",
                "free of credentials; name a variable with the token in `memory.auth.token_env`",
            ),
        ];
        bounds.into_iter().find(|(holds, ..)| !holds).map(|(_, key, bound)| (key, bound))
    }
}

fn parts(root: &str) -> impl Iterator<Item = &str> {
    root.trim().split(['/', '\\']).filter(|part| !matches!(*part, "" | "."))
}

/// `autoCommit` as `auto_commit`. The section's keys may be typed as dsh-evolve-in-git spells them.
pub(super) fn snake_case(key: &str) -> String {
    let letters = key.chars().flat_map(|c| c.is_ascii_uppercase().then_some('_').into_iter().chain([c]));
    letters.collect::<String>().to_ascii_lowercase()
}

/// Settings with each key of their `memory` section in snake case.
pub(super) fn respelt(mut values: Value) -> Value {
    fn respell(section: &mut Value) {
        if let Value::Object(keys) = section {
            *keys = std::mem::take(keys).into_iter().map(|(key, value)| (snake_case(&key), value)).collect();
            keys.values_mut().for_each(respell);
        }
    }
    values.get_mut("memory").map(respell);
    values
}

/// The settings file and the default store of dsh-evolve-in-git.
pub(super) fn inherited_paths(environment: &Environment) -> [PathBuf; 2] {
    let store = environment.user_home().join(".dsh-evolve-in-git").join("remote-memory");
    [environment.dsh_home().join("evolve-in-git.json"), store]
}

/// What that plugin was set to. Like it, this passes over unknown keys, blank values and the placeholder URL.
pub(super) fn inherited(environment: &Environment) -> Result<Layer> {
    let [file, store] = inherited_paths(environment);
    let typed: Map<String, Value> = layers::read_file(&file)?.unwrap_or_default();
    let (typed, mut values) = (respelt(json!({ "memory": typed })), json!({}));
    if store.is_dir() {
        values = layers::nested("memory.repo_path", store.to_string_lossy().into());
    }
    for (key, _) in layers::defaults() {
        let value = match layers::lookup(&typed, &key) {
            None | Some(Value::Null) => continue,
            Some(Value::String(text)) if text.trim().is_empty() => continue,
            Some(Value::String(url)) if key == "memory.repo_url" && url.contains('<') => continue,
            Some(Value::String(url)) if key == "memory.repo_url" => crate::git::without_credentials(url.trim()).into(),
            Some(Value::String(text)) => text.trim().into(),
            Some(value) => value.clone(),
        };
        json::merge(&mut values, &layers::nested(&key, value));
    }
    let layer =
        Layer { origin: Origin::Inherited, label: file.display().to_string(), base: environment.dsh_home(), values };
    layers::check(&layer.values, &layer.label).map(|_| layer)
}
