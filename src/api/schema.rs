//! What the API server does with the CRD's schema, for commands that have no API server.
//!
//! It covers the keywords that our schema uses.

use serde_json::{Map, Value};

use super::{
    Report, Rule,
    report::{nearest, not_one_of},
};

/// Prunes nulls and applies defaults, as on the way to the mutating webhook.
pub fn apply_defaults(value: &mut Value, schema: &Value) {
    match value {
        Value::Object(fields) => {
            let properties = schema["properties"].as_object();
            fields.retain(|name, field| !field.is_null() || properties.is_some_and(|known| !known.contains_key(name)));
            for (name, property) in properties.into_iter().flatten() {
                if let Some(default) = property.get("default") {
                    fields.entry(name).or_insert_with(|| default.clone());
                }
                if let Some(field) = fields.get_mut(name) {
                    apply_defaults(field, property);
                }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| apply_defaults(item, &schema["items"])),
        _ => {}
    }
}

/// Checks types, limits, required and unknown fields. `path` names `value`, and is empty for a whole resource.
pub fn check(value: &Value, schema: &Value, path: &str, report: &mut Report) {
    let expected = schema["type"].as_str().unwrap_or("integer or string");
    let actual = type_of(value);
    if !expected.contains(actual) {
        let hint = if expected.contains("string") && !value.is_object() && !value.is_array() {
            "; put it in quotes"
        } else {
            ""
        };
        return report.refuse_as(Rule::Schema, path, format!("must be of type {expected}, not {actual}{hint}"));
    }
    if let Some(allowed) = schema["enum"].as_array().filter(|allowed| !allowed.contains(value)) {
        let allowed: Vec<&str> = allowed.iter().filter_map(Value::as_str).collect();
        report.refuse_as(Rule::Schema, path, not_one_of(value.as_str().unwrap_or_default(), &allowed));
    }
    match value {
        Value::Object(fields) => check_object(fields, schema, path, report),
        Value::Array(items) => {
            let count = u32::try_from(items.len()).unwrap_or(u32::MAX);
            check_range(count.into(), (&schema["minItems"], &schema["maxItems"]), " items", path, report);
            for (index, item) in items.iter().enumerate() {
                check(item, &schema["items"], &format!("{path}[{index}]"), report);
            }
        }
        Value::Number(number) => {
            let number = number.as_f64().unwrap_or_default();
            check_range(number, (&schema["minimum"], &schema["maximum"]), "", path, report);
        }
        _ => {}
    }
}

/// Which of the allowed values stands in for one that does not fit.
#[derive(Clone, Copy)]
pub enum Guess {
    First,
    Last,
}

/// Puts a value that decodes in place of each one that does not, so that the rules can judge the rest.
pub fn make_decodable(value: &mut Value, schema: &Value, guess: Guess) {
    let expected = schema["type"].as_str().unwrap_or("integer or string");
    if let Some(allowed) = schema["enum"].as_array().filter(|allowed| !allowed.contains(value)) {
        let meant = allowed
            .iter()
            .find(|word| word.as_str().zip(value.as_str()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b)));
        let guessed = match guess {
            Guess::First => allowed.first(),
            Guess::Last => allowed.last(),
        };
        *value = meant.or(guessed).cloned().unwrap_or_default();
    } else if !expected.contains(type_of(value)) {
        *value = match expected {
            "object" => Map::new().into(),
            "array" => Value::Array(Vec::new()),
            "integer" => 1.into(),
            "boolean" => false.into(),
            _ => value.to_string().into(),
        };
    }
    match value {
        Value::Object(fields) => {
            for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                fields.entry(name).or_insert(Value::Null);
            }
            for (name, field) in fields {
                if let Some(property) = schema["properties"].get(name).or_else(|| schema.get("additionalProperties")) {
                    make_decodable(field, property, guess);
                }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| make_decodable(item, &schema["items"], guess)),
        _ => {}
    }
}

fn check_object(fields: &Map<String, Value>, schema: &Value, path: &str, report: &mut Report) {
    let child = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
    for name in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        if !fields.contains_key(name) {
            report.refuse_as(Rule::Schema, child(name), "is required");
        }
    }
    for (name, field) in fields {
        if let Some(property) = schema["properties"].get(name).or_else(|| schema.get("additionalProperties")) {
            check(field, property, &child(name), report);
        } else if let Some(known) = schema["properties"].as_object() {
            let hint = nearest(name, known.keys().map(String::as_str));
            report.refuse_as(Rule::Schema, child(name), format!("is not a known field{hint}"));
        }
    }
}

fn check_range(actual: f64, (least, most): (&Value, &Value), unit: &str, path: &str, report: &mut Report) {
    if let Some(least) = least.as_f64().filter(|least| actual < *least) {
        report.refuse_as(Rule::Schema, path, format!("must be at least {least}{unit}, not {actual}"));
    }
    if let Some(most) = most.as_f64().filter(|most| actual > *most) {
        report.refuse_as(Rule::Schema, path, format!("must be at most {most}{unit}, not {actual}"));
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
