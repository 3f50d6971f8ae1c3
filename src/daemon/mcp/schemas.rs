//! Schemas of arguments, in the small part of JSON Schema that the APIs of all models take: no references, no unions
//! and no formats. Gemini's is the narrowest.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

pub fn of<Arguments: JsonSchema>() -> JsonObject {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = plain(settings.into_generator().root_schema_for::<Arguments>().as_value());
    schema.remove("description");
    schema
}

fn plain(schema: &Value) -> JsonObject {
    let mut result = JsonObject::new();
    // Of an optional argument the null goes. Of a number or a name the name stays, since digits are taken as a number.
    let choices = schema["anyOf"].as_array().into_iter().flatten();
    if let Some(choice) = choices.filter(|choice| choice["type"] != "null").max_by_key(|each| each["type"] == "string")
    {
        result = plain(choice);
    }
    for (key, value) in schema.as_object().into_iter().flatten() {
        let value = match (key.as_str(), value) {
            ("type", Value::Array(kinds)) => json!(kinds.iter().find(|kind| *kind != "null")),
            ("enum", Value::Array(names)) => names.iter().filter(|name| !name.is_null()).cloned().collect(),
            ("description", Value::String(text)) => text.replace('\n', " ").into(),
            ("properties", Value::Object(fields)) => fields.iter().map(|(name, field)| (name, plain(field))).collect(),
            ("items", item) => plain(item).into(),
            ("type" | "required" | "additionalProperties", _) => value.clone(),
            _ => continue,
        };
        result.insert(key.clone(), value);
    }
    if schema["type"] == "object" {
        result.entry("properties").or_insert_with(|| json!({}));
    }
    result
}
