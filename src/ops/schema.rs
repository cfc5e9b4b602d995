//! JSON Schemas cut down to what a model or a form needs.

use schemars::{SchemaGenerator, generate::SchemaSettings};
use serde_json::{Value, json};

/// A generator whose schemas hold no references.
pub(super) fn inlining() -> SchemaGenerator {
    SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator()
}

/// One value's type, with its choices or its items, and without null.
pub(super) fn terse(schema: &Value) -> Value {
    let is_given = |value: &&Value| !value.is_null() && **value != "null" && value["type"] != "null";
    if let Some(choices) = schema.get("oneOf").or(schema.get("anyOf")).and_then(Value::as_array) {
        let choices: Vec<Value> = choices.iter().filter(is_given).map(terse).collect();
        let words: Vec<&Value> = choices.iter().filter_map(|choice| choice["enum"].as_array()).flatten().collect();
        return if words.is_empty() {
            choices.first().cloned().unwrap_or(json!({}))
        } else {
            json!({ "type": "string", "enum": words })
        };
    }
    let mut terse = json!({});
    if let Some(kind) = schema.get("type") {
        terse["type"] = kind.as_array().and_then(|kinds| kinds.iter().find(is_given)).unwrap_or(kind).clone();
    }
    if let Some(words) = schema["enum"].as_array().map(Vec::as_slice).or(schema.get("const").map(std::slice::from_ref))
    {
        terse["enum"] = words.iter().filter(is_given).cloned().collect();
    }
    if let Some(items) = schema.get("items") {
        terse["items"] = self::terse(items);
    }
    terse
}
