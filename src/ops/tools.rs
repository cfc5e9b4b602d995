//! Tools: operations under the names and parameters that a model knows. The rows are in `tool_sets`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    call::Call,
    operation::{Effect, Op, Operation, as_object},
    schema, tool_sets,
};
use crate::error::{Code, Error, Result};

pub static CALL: Op<ToolCallParams, ToolText> = Op::new(
    "tool.call",
    "Calls one of the model's tools, and words the result for the model. It has the effect of that tool's operation.",
    Effect::Reads,
    call_tool,
);

#[derive(Clone, Copy)]
pub struct Tool {
    pub name: &'static str,
    /// Every request pays for it, so it is as short as it can be.
    pub description: &'static str,
    pub operation: &'static dyn Operation,
    /// Those that the schema shows. The operation's others are accepted too.
    pub parameters: &'static [Parameter],
}

#[derive(Clone, Copy)]
pub struct Parameter {
    name: &'static str,
    /// The operation's name for it.
    target: &'static str,
    /// As JSON.
    default: Option<&'static str>,
    required: bool,
}

pub const fn parameter(name: &'static str) -> Parameter {
    Parameter { name, target: name, default: None, required: false }
}

impl Parameter {
    pub const fn passed_as(self, target: &'static str) -> Self {
        Self { target, ..self }
    }

    pub const fn default(self, json: &'static str) -> Self {
        Self { default: Some(json), ..self }
    }

    /// For one that the operation itself can do without.
    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    fn default_value(&self) -> Option<Value> {
        self.default.and_then(|json| serde_json::from_str(json).ok())
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ToolDefinition {
    pub name: &'static str,
    pub description: &'static str,
    /// The JSON Schema of its arguments.
    pub schema: Map<String, Value>,
    pub operation: &'static str,
}

impl Tool {
    pub fn definition(&self) -> ToolDefinition {
        let whole = self.operation.params_schema(&mut schema::inlining()).to_value();
        let is_needed = |parameter: &&Parameter| {
            let by_operation =
                whole["required"].as_array().is_some_and(|names| names.iter().any(|name| name == parameter.target));
            parameter.default.is_none() && (parameter.required || by_operation)
        };
        let properties = self.parameters.iter().map(|parameter| {
            let mut property = schema::terse(&whole["properties"][parameter.target]);
            if let Some(default) = parameter.default_value() {
                property["default"] = default;
            }
            (parameter.name.to_owned(), property)
        });
        let mut schema =
            Map::from_iter([("type".into(), json!("object")), ("properties".into(), properties.collect())]);
        let required: Vec<&str> = self.parameters.iter().filter(is_needed).map(|parameter| parameter.name).collect();
        schema.extend((!required.is_empty()).then(|| ("required".into(), json!(required))));
        ToolDefinition {
            name: self.name,
            description: self.description,
            schema,
            operation: self.operation.about().name,
        }
    }

    /// The model's arguments as the operation's parameters.
    pub fn params(&self, arguments: Value) -> Result<Value> {
        let mut params = as_object(arguments, self.name)?;
        for parameter in self.parameters {
            let value = params.shift_remove(parameter.name).or_else(|| parameter.default_value());
            params.extend(value.map(|value| (parameter.target.to_owned(), value)));
        }
        Ok(params.into())
    }

    pub fn call(&self, call: &Call, arguments: Value) -> Result<String> {
        self.operation.call_for_model(call, self.params(arguments)?).map_err(|error| self.in_own_words(error))
    }

    /// An error about parameters, with the names that the model knows them by.
    pub fn in_own_words(&self, mut error: Error) -> Error {
        if let Some(rest) =
            error.cause.strip_prefix(self.operation.about().name).filter(|_| error.code == Code::InvalidParams)
        {
            let rename = |text: String, parameter: &Parameter| {
                text.replace(&format!("`{}`", parameter.target), &format!("`{}`", parameter.name))
            };
            error.cause = self.parameters.iter().fold(format!("{}{rest}", self.name), rename);
            let names: Vec<&str> = self.parameters.iter().map(|parameter| parameter.name).collect();
            error.hint = Some(if names.is_empty() {
                "it takes no arguments".into()
            } else {
                format!("it takes {}", names.join(", "))
            });
        }
        error
    }
}

pub fn find<'a>(tools: &'a [Tool], name: &str) -> Result<&'a Tool> {
    tools.iter().find(|tool| tool.name == name).ok_or_else(|| {
        Error::new(Code::UnknownOperation, format!("there is no tool `{}`", crate::text::shorten(name, 100)))
            .suggest(name, tools.iter().map(|tool| tool.name))
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolCallParams {
    /// A name from `tools()`.
    pub tool: String,
    /// As the model sent them.
    #[serde(default)]
    pub arguments: Value,
    /// The harness put the question of `memory.screen` to a person, who agreed to keep the secrets.
    #[serde(default)]
    pub approved: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct ToolText {
    pub text: String,
}

fn call_tool(call: &Call, params: ToolCallParams) -> Result<ToolText> {
    call.is_approved.store(params.approved, std::sync::atomic::Ordering::Relaxed);
    let tools = tool_sets::for_harness(&call.settings()?.config);
    let name = params.arguments["name"].as_str().map(|name| name.trim().to_owned());
    find(&tools, &params.tool)?.call(call, params.arguments).map(|text| ToolText { text }).map_err(|error| {
        // The model reads the same words, but the host must not go on to serve its own copy of a hidden skill.
        let is_hidden = |name: String| {
            call.snapshot().is_ok_and(|snapshot| snapshot.named(&name).iter().any(|entry| !call.sees(entry)))
        };
        if error.code == Code::NotFound && name.is_some_and(is_hidden) {
            Error { code: Code::Forbidden, ..error }
        } else {
            error
        }
    })
}
