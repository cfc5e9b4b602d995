//! What Claude Code's and Codex's own records say: which plugins are on, and which skills are switched off.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Component, Path, PathBuf},
};

use serde::Deserialize;
use serde_json::Value;

use super::{inputs::Inputs, zones::Zone};
use crate::{disk, environment::Environment};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Switches {
    /// `skillOverrides` in Claude Code's settings, by skill name: the user's, then the project's.
    claude: [BTreeMap<String, String>; 2],
    codex_paths: BTreeSet<PathBuf>,
    codex_names: BTreeSet<String>,
}

#[derive(Default)]
struct ClaudeSettings {
    enabled_plugins: BTreeMap<String, Value>,
    skill_overrides: BTreeMap<String, String>,
}

impl ClaudeSettings {
    /// Later files win. One odd value does not spoil the rest, since the files are not ours.
    fn read(folder: &Path, names: &[&str], inputs: &mut Inputs) -> Self {
        let mut settings = Self::default();
        for name in names {
            let file: Value = inputs.json(&folder.join(name));
            let entries = |key: &str| file[key].as_object().cloned().into_iter().flatten();
            settings.enabled_plugins.extend(entries("enabledPlugins"));
            settings
                .skill_overrides
                .extend(entries("skillOverrides").filter_map(|(name, value)| Some((name, value.as_str()?.to_owned()))));
        }
        settings
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CodexConfig {
    skills: CodexSkills,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CodexSkills {
    config: Vec<CodexSwitch>,
}

#[derive(Deserialize)]
struct CodexSwitch {
    path: Option<PathBuf>,
    name: Option<String>,
    enabled: Option<bool>,
}

impl Switches {
    /// The value of `skillOverrides` that keeps Claude Code's model from a skill, if there is one.
    pub fn claude_override(&self, names: [&str; 2], in_project: bool) -> Option<&str> {
        let mut layers = self.claude[..=usize::from(in_project)].iter().rev();
        let value = layers.find_map(|overrides| names.iter().find_map(|name| overrides.get(*name)))?;
        ["off", "user-invocable-only"].contains(&value.as_str()).then_some(value)
    }

    pub fn is_off_in_codex(&self, name: &str, file: &Path) -> bool {
        let is_named = |path: &Path| self.codex_paths.contains(path);
        self.codex_names.contains(name)
            || (!self.codex_paths.is_empty() && disk::real(file).ancestors().take(2).any(is_named))
    }
}

/// The switches, and one zone for each skills folder of each enabled plugin.
pub(super) fn read(environment: &Environment, project: &Path, inputs: &mut Inputs) -> (Switches, Vec<Zone>) {
    let user = ClaudeSettings::read(&environment.claude_home(), &["settings.json"], inputs);
    let local = ClaudeSettings::read(&project.join(".claude"), &["settings.json", "settings.local.json"], inputs);

    let plugins = environment.claude_home().join("plugins");
    let records: Value = inputs.json(&plugins.join("installed_plugins.json"));
    let mut zones = Vec::new();
    for (key, installs) in records["plugins"].as_object().into_iter().flatten() {
        let installs = one_or_many(installs);
        let is_here = |install: &&Value| {
            install["projectPath"].as_str().is_some_and(|path| disk::real(Path::new(path)) == disk::real(project))
        };
        // The project's settings count only for a plugin that the user installed into that project.
        let (install, enabled) = match installs.iter().find(is_here) {
            Some(install) => (Some(install), local.enabled_plugins.get(key).or(user.enabled_plugins.get(key))),
            None => (installs.iter().find(|install| install["projectPath"].is_null()), user.enabled_plugins.get(key)),
        };
        if let Some(folder) = install.and_then(|install| install["installPath"].as_str())
            && enabled.is_some_and(|value| *value == true || value.is_array())
        {
            zones.extend(plugin_zones(key, &plugins.join(folder), inputs));
        }
    }

    let codex_home = environment.codex_home();
    let codex: CodexConfig = inputs.parsed(&codex_home.join("config.toml"), |text| {
        toml::from_str(text).map_err(|error| error.message().to_owned())
    });
    let off = || codex.skills.config.iter().filter(|switch| switch.enabled == Some(false));
    let switches = Switches {
        claude: [user.skill_overrides, local.skill_overrides],
        codex_paths: off()
            .filter_map(|switch| Some(disk::real(&environment.resolve(&codex_home, switch.path.as_ref()?))))
            .collect(),
        codex_names: off().filter_map(|switch| switch.name.clone()).collect(),
    };
    (switches, zones)
}

fn plugin_zones(key: &str, folder: &Path, inputs: &mut Inputs) -> Vec<Zone> {
    let manifest: Value = inputs.json(&folder.join(".claude-plugin").join("plugin.json"));
    let stays_inside =
        |path: &&Path| path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let declared = one_or_many(&manifest["skills"])
        .iter()
        .filter_map(Value::as_str)
        .map(Path::new)
        .filter(stays_inside)
        .map(disk::slashed);
    let others: BTreeSet<String> = declared.filter(|path| !Path::new(path).starts_with("skills")).collect();
    let zone = |relative: &str, id_prefix| Zone {
        id_prefix,
        plugin_root: Some(folder.to_owned()),
        ..Zone::new("claude-plugins", folder.join(relative))
    };
    let others = others.iter().map(|relative| zone(relative, format!("claude-plugins:{key}/{relative}/")));
    std::iter::once(zone("skills", format!("claude-plugins:{key}/"))).chain(others).collect()
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
