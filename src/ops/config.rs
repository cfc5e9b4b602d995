//! Showing and changing settings.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    call::Call,
    operation::{Effect, NoParams, Op},
    schema,
};
use crate::{
    config::{self, Config, Origin},
    error::Result,
};

pub static SHOW: Op<NoParams, SettingsInForce> = Op::new(
    "config.show",
    "Gives every setting with its value in force and where that comes from.",
    Effect::Reads,
    show,
)
.user_only();
pub static SET: Op<SetParams, SettingsInForce> =
    Op::new("config.set", "Writes one setting to the file. It takes effect at once.", Effect::Writes, set).user_only();

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetParams {
    /// With dots for a section's keys.
    pub key: String,
    /// Text is read as the setting's type. Without a value the key is taken out of the file.
    pub value: Option<Value>,
}

#[derive(Serialize, JsonSchema)]
pub struct SettingsInForce {
    pub file: PathBuf,
    pub settings: Vec<Setting>,
}

#[derive(Serialize, JsonSchema)]
pub struct Setting {
    pub key: String,
    /// Always null for a secret.
    pub value: Value,
    pub default: Value,
    pub origin: Origin,
    pub description: String,
    /// The JSON Schema of its value.
    pub schema: Value,
    /// Write-only. Its `origin` says whether it is set.
    pub secret: bool,
}

fn show(call: &Call, _: NoParams) -> Result<SettingsInForce> {
    let whole = <Config as JsonSchema>::json_schema(&mut schema::inlining()).to_value();
    let settings = call.settings()?;
    let described = settings.entries().zip(config::defaults()).map(|((key, value, origin), (_, default))| {
        let property = key.split('.').fold(&whole, |section, part| &section["properties"][part]);
        let secret = key.ends_with(".token");
        let description = property["description"].as_str().unwrap_or_default().to_owned();
        Setting {
            value: if secret { Value::Null } else { value },
            default,
            origin,
            description,
            schema: schema::terse(property),
            secret,
            key,
        }
    });
    Ok(SettingsInForce { file: call.library.home.config_file.clone(), settings: described.collect() })
}

fn set(call: &Call, params: SetParams) -> Result<SettingsInForce> {
    call.library.home.set(&params.key, params.value, &call.cancel)?;
    if call.library.catalog.has_scanned(&call.project()) {
        call.snapshot()?;
    }
    show(call, NoParams {})
}
