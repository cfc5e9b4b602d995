//! The library's description of itself, from which the manifest, the types and the reference page are made.

use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{
    call::Call,
    events::{Event, HANDLED, Handled},
    operation::{About, Access, Effect, NoParams, Op},
    tool_sets,
    tools::{Tool, ToolDefinition},
};
use crate::{
    config::Config,
    error::{Code, Result},
};

const NAME: &str = "repertoire";
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub static PING: Op<NoParams, Pong> = Op::new("system.ping", "Answers at once.", Effect::Reads, |_, _| {
    Ok(Pong { pong: true, name: NAME, version: VERSION })
});
pub static MANIFEST: Op<NoParams, Manifest> =
    Op::new("system.manifest", "Describes every operation, event, tool and setting.", Effect::Reads, manifest)
        .for_model(manifest_text);

#[derive(Serialize, JsonSchema)]
pub struct Pong {
    pub pong: bool,
    pub name: &'static str,
    pub version: &'static str,
}

#[derive(Serialize, JsonSchema)]
pub struct Manifest {
    pub name: &'static str,
    pub version: &'static str,
    pub description: &'static str,
    pub operations: Vec<OperationEntry>,
    pub events: EventEntries,
    /// The model's tools under the default settings.
    pub tools: Vec<ToolDefinition>,
    /// The JSON Schema of the configuration.
    pub config: Value,
    /// The JSON Schema of an error's `code`.
    pub error_code: Value,
    /// What the schemas refer to.
    #[serde(rename = "$defs")]
    pub definitions: Map<String, Value>,
}

#[derive(Serialize, JsonSchema)]
pub struct OperationEntry {
    #[serde(flatten)]
    pub about: About,
    pub params: Value,
    pub result: Value,
}

#[derive(Serialize, JsonSchema)]
pub struct EventEntries {
    pub handled: Vec<Handled>,
    pub emitted: Vec<EmittedEntry>,
}

#[derive(Serialize, JsonSchema)]
pub struct EmittedEntry {
    pub name: String,
    pub summary: String,
    pub payload: Value,
}

fn manifest(_: &Call, _: NoParams) -> Result<Manifest> {
    let (mut inputs, mut outputs) =
        (super::schema::inlining(), SchemaSettings::default().for_serialize().into_generator());
    let operations = super::TABLE.iter().map(|operation| OperationEntry {
        about: *operation.about(),
        params: operation.params_schema(&mut inputs).to_value(),
        result: operation.result_schema(&mut outputs).to_value(),
    });
    Ok(Manifest {
        name: NAME,
        version: VERSION,
        description: env!("CARGO_PKG_DESCRIPTION"),
        operations: operations.collect(),
        events: EventEntries { handled: HANDLED.to_vec(), emitted: emitted(&mut outputs) },
        tools: tool_sets::for_harness(&Config::default()).iter().map(Tool::definition).collect(),
        config: Config::json_schema(&mut inputs).to_value(),
        error_code: outputs.subschema_for::<Code>().to_value(),
        definitions: outputs.take_definitions(false),
    })
}

fn emitted(generator: &mut SchemaGenerator) -> Vec<EmittedEntry> {
    let schema = Event::json_schema(generator).to_value();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let variants = schema["oneOf"].as_array().into_iter().flatten();
    let entries = variants.map(|variant| EmittedEntry {
        name: text(&variant["properties"]["name"]["const"]),
        summary: text(&variant["description"]),
        payload: variant["properties"]["payload"].clone(),
    });
    entries.collect()
}

fn manifest_text(manifest: &Manifest) -> String {
    let open_to_models = manifest.operations.iter().filter(|entry| entry.about.access == Access::Anyone);
    let lines: String =
        open_to_models.map(|entry| format!("- {}: {}\n", entry.about.name, entry.about.summary)).collect();
    format!("{} {}\n{lines}", manifest.name, manifest.version)
}
