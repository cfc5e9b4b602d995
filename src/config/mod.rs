//! The settings in force: defaults, then the file, the `config` option and `REPERTOIRE_*`.
//! Nothing is read from a project's files, so a cloned repository cannot grant itself anything.

mod keys;
mod layers;
mod memory;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub use keys::{Config, ToolChoice, ZONE_NAMES};
use layers::Layer;
pub use layers::{Origin, defaults};
pub use memory::{Auth, AuthMode, MemoryConfig, PrivacyMode};
use parking_lot::Mutex;
use serde_json::{Map, Value, json};

use crate::{
    cancel::Cancel,
    disk::{self, Holds, Lock, Stamp},
    environment::Environment,
    error::{Code, Error, Result},
    json,
};

/// What a front hands the core.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub environment: Environment,
    pub home: Option<PathBuf>,
    pub config_file: Option<PathBuf>,
    pub config: Option<Value>,
    /// Where the bundled skills lie as files. Without it, the copies in the program are unpacked.
    pub bundled_dir: Option<PathBuf>,
}

#[derive(Debug, PartialEq)]
pub struct Settings {
    pub config: Config,
    /// Why the settings of dsh-evolve-in-git cannot be read. It stops memory, and nothing else.
    pub memory_fault: Option<Error>,
    layers: Vec<Layer>,
}

impl Settings {
    /// Each key with its value in force and where that comes from.
    pub fn entries(&self) -> impl Iterator<Item = (String, Value, Origin)> {
        let values = json!(self.config);
        defaults().into_iter().map(move |(key, _)| {
            let origin = self
                .layers
                .iter()
                .rfind(|layer| layer.get(&key).is_some())
                .map_or(Origin::Default, |layer| layer.origin);
            let value = layers::lookup(&values, &key).cloned().unwrap_or_default();
            (key, value, origin)
        })
    }
}

/// Settings, with the stamps of the files that they were read from.
type Loaded = (Vec<Option<Stamp>>, Arc<Settings>);

/// The folder that holds our state, and the settings, which follow their file as it changes.
pub struct Home {
    pub folder: PathBuf,
    pub config_file: PathBuf,
    pub environment: Environment,
    pub bundled_dir: Option<PathBuf>,
    file_is_required: bool,
    option: Option<Value>,
    loaded: Mutex<Option<Loaded>>,
}

impl Home {
    pub fn new(options: Options) -> Self {
        let Options { environment, home, config_file, config, bundled_dir } = options;
        let given = home.or_else(|| environment.get("REPERTOIRE_HOME").map(PathBuf::from));
        let folder = given.map_or_else(
            || environment.dsh_home().join("repertoire"),
            |path| environment.resolve(&environment.cwd, path),
        );
        Self {
            file_is_required: config_file.is_some(),
            config_file: config_file
                .map_or_else(|| folder.join("config.json"), |path| environment.resolve(&environment.cwd, path)),
            folder,
            environment,
            bundled_dir,
            option: config,
            loaded: Mutex::default(),
        }
    }

    /// Always safe to delete.
    pub fn cache(&self) -> PathBuf {
        self.folder.join("cache")
    }

    /// The files that settings are read from.
    pub fn config_files(&self) -> Vec<PathBuf> {
        std::iter::once(self.config_file.clone()).chain(memory::inherited_paths(&self.environment)).collect()
    }

    /// The same `Arc` for as long as nothing changes.
    pub fn settings(&self) -> Result<Arc<Settings>> {
        let stamps: Vec<_> = self.config_files().iter().map(|path| Stamp::of(path)).collect();
        let mut loaded = self.loaded.lock();
        if let Some((seen, settings)) = &*loaded
            && *seen == stamps
        {
            return Ok(settings.clone());
        }
        let file = layers::read_file(&self.config_file)?;
        if file.is_none() && self.file_is_required {
            return Err(Error::new(
                Code::InvalidConfig,
                format!("there is no configuration file at {}", self.config_file.display()),
            ));
        }
        let settings = Arc::new(self.settings_with(file.unwrap_or_default())?);
        *loaded = Some((stamps, settings.clone()));
        Ok(settings)
    }

    /// Writes one key to the file, or takes it out. A value that would not load is refused.
    pub fn set(&self, key: &str, value: Option<Value>, cancel: &Cancel) -> Result<()> {
        let _lock = Lock::acquire(&self.folder.join("config.lock"), cancel)?;
        let mut values = memory::respelt(layers::read_file(&self.config_file)?.unwrap_or_default().into());
        let key = &spelling(key);
        let keys = defaults();
        let default = keys.iter().find(|(known, _)| known == key).map(|(_, default)| default);
        let was_set = remove(&mut values, key);
        match (default, value) {
            (Some(default), Some(value)) => {
                let value = value.as_str().map_or_else(|| value.clone(), |text| layers::from_text(text, default));
                let value = layers::nested(key, value);
                layers::check(&value, "the new setting")?;
                json::merge(&mut values, &value);
            }
            (Some(_), None) => {}
            (None, None) if was_set => {}
            (None, _) => {
                let error = Error::new(Code::InvalidConfig, format!("there is no setting `{key}`"));
                return Err(error
                    .hint("see `repertoire config show`")
                    .suggest(key, keys.iter().map(|(key, _)| key.as_str())));
            }
        }
        self.settings_with(values.as_object().cloned().unwrap_or_default())?;
        let mut file = json!({ "version": layers::FILE_VERSION });
        json::merge(&mut file, &values);
        disk::write(&self.config_file, format!("{file:#}\n").as_bytes(), Holds::Secret)
    }

    fn settings_with(&self, file: Map<String, Value>) -> Result<Settings> {
        let base = self.config_file.parent().unwrap_or(Path::new("")).to_owned();
        let inherited = memory::inherited(&self.environment);
        let memory_fault = inherited.as_ref().err().cloned();
        let mut layers = Vec::from_iter(inherited);
        layers.push(Layer {
            origin: Origin::File,
            label: self.config_file.display().to_string(),
            base,
            values: memory::respelt(file.into()),
        });
        layers.extend(self.option.clone().map(|values| Layer {
            origin: Origin::Option,
            label: "the `config` option".into(),
            base: self.environment.cwd.clone(),
            values: memory::respelt(values),
        }));
        layers.extend(layers::from_environment(&self.environment));
        Ok(Settings { config: layers::resolve(&layers, &self.environment)?, memory_fault, layers })
    }
}

/// A key as `config.show` spells it.
pub fn spelling(key: &str) -> String {
    if key.starts_with("memory.") { memory::snake_case(key) } else { key.to_owned() }
}

fn remove(values: &mut Value, key: &str) -> bool {
    match key.split_once('.') {
        Some((section, rest)) => values.get_mut(section).is_some_and(|section| remove(section, rest)),
        None => values.as_object_mut().is_some_and(|object| object.shift_remove(key).is_some()),
    }
}
