//! Where settings come from, and how the layers become one checked `Config`.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Config, ZONE_NAMES};
use crate::{
    disk,
    environment::Environment,
    error::{Code, Error, Result},
    json,
};

pub(super) const FILE_VERSION: u64 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Later ones win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "SettingOrigin")]
pub enum Origin {
    Default,
    /// From the files of dsh-evolve-in-git.
    Inherited,
    File,
    Option,
    Environment,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Layer {
    pub origin: Origin,
    /// How an error names it.
    pub label: String,
    /// Where its relative paths start.
    pub base: PathBuf,
    pub values: Value,
}

impl Layer {
    pub fn get(&self, key: &str) -> Option<&Value> {
        lookup(&self.values, key)
    }
}

pub(super) fn lookup<'a>(values: &'a Value, key: &str) -> Option<&'a Value> {
    key.split('.').try_fold(values, |value, part| value.get(part))
}

/// `{"a": {"b": value}}` for the key `a.b`.
pub(super) fn nested(key: &str, value: Value) -> Value {
    key.rsplit('.').fold(value, |value, part| json!({ part: value }))
}

/// Each setting's dotted key and default.
pub fn defaults() -> Vec<(String, Value)> {
    fn flatten(key: String, value: Value, into: &mut Vec<(String, Value)>) {
        match value {
            Value::Object(section) if !section.is_empty() => {
                for (name, value) in section {
                    flatten(if key.is_empty() { name } else { format!("{key}.{name}") }, value, into);
                }
            }
            value => into.push((key, value)),
        }
    }
    let mut keys = Vec::new();
    flatten(String::new(), json!(Config::default()), &mut keys);
    keys
}

/// Text from a variable or a command line, as the type that the key's default has.
pub(super) fn from_text(text: &str, default: &Value) -> Value {
    match (default, text.trim().to_ascii_lowercase().as_str()) {
        (Value::Bool(_), "1" | "true" | "yes" | "on") => true.into(),
        (Value::Bool(_), "0" | "false" | "no" | "off") => false.into(),
        (Value::String(_) | Value::Null, _) => text.into(),
        _ => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
    }
}

/// A JSON object of settings, or `None` if there is no such file.
pub(super) fn read_file(path: &Path) -> Result<Option<Map<String, Value>>> {
    if !path.exists() {
        return Ok(None);
    }
    let invalid = |cause: String| Error::new(Code::InvalidConfig, format!("{}: {cause}", path.display()));
    let text = disk::read_text(path, MAX_FILE_BYTES).map_err(|error| Error { code: Code::InvalidConfig, ..error })?;
    match serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text }) {
        Ok(Value::Object(mut values)) => match values.shift_remove("version") {
            Some(version) if version != FILE_VERSION => {
                Err(invalid(format!("format version {version} is not one that this release reads"))
                    .hint("upgrade Repertoire"))
            }
            _ => Ok(Some(values)),
        },
        Ok(_) => Err(invalid("it must hold one JSON object".into())),
        Err(error) => Err(invalid(format!("invalid JSON: {error}"))),
    }
}

/// One layer for each `REPERTOIRE_*` variable that names a scalar setting.
pub(super) fn from_environment(environment: &Environment) -> impl Iterator<Item = Layer> {
    let scalars = defaults().into_iter().filter(|(_, default)| !default.is_object() && !default.is_array());
    scalars.filter_map(|(key, default)| {
        let label = format!("REPERTOIRE_{}", key.replace('.', "_").to_uppercase());
        let values = nested(&key, from_text(environment.get(&label)?, &default));
        Some(Layer { origin: Origin::Environment, label, base: environment.cwd.clone(), values })
    })
}

/// Each layer is checked alone, so that an error names the one at fault.
pub(super) fn check(values: &Value, label: &str) -> Result<Config> {
    let alone: Config = json::typed(values.clone(), Code::InvalidConfig, label)?;
    match alone.out_of_bounds() {
        Some((key, bound)) => Err(Error::new(Code::InvalidConfig, format!("{label}: `{key}` must be {bound}"))),
        None => Ok(alone),
    }
}

pub(super) fn resolve(layers: &[Layer], environment: &Environment) -> Result<Config> {
    let mut merged = json!({});
    for layer in layers {
        let mut alone = check(&layer.values, &layer.label)?;
        let repository = alone.memory.repo_path.as_mut().filter(|path| !path.as_os_str().is_empty());
        for path in alone.zone_paths.values_mut().chain(&mut alone.extra_zone_paths).chain(repository) {
            *path = environment.resolve(&layer.base, &path);
        }
        let anchored = json!(alone);
        for (key, _) in defaults().iter().filter(|(key, _)| layer.get(key).is_some()) {
            json::merge(&mut merged, &nested(key, lookup(&anchored, key).cloned().unwrap_or_default()));
        }
    }
    let config: Config = json::typed(merged, Code::InvalidConfig, "the configuration")?;
    let zones: Vec<String> =
        ZONE_NAMES.map(String::from).into_iter().chain(config.added_zones().map(|(name, _)| name)).collect();
    match config.disabled_zones.iter().find(|name| !zones.contains(name)) {
        Some(name) => Err(Error::new(Code::InvalidConfig, format!("`disabled_zones`: there is no zone `{name}`"))
            .hint(format!("use {}", zones.join(", ")))
            .suggest(name, zones.iter().map(String::as_str))),
        None => Ok(config),
    }
}
