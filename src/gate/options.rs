//! Carrying a provider's options for one record, such as a Route 53 weight, past the planner.
//!
//! v0.22 drops the options of every provider but its own, and the planner's is `webhook`. So the view presents them
//! as webhook options, and the gate gives them their names back.

use serde_json::Value;

use super::endpoint::Endpoint;
use crate::resource::gate::RecordOptions;

/// What the planner makes of an annotation `PREFIXwebhook-gate:NAME`.
const DISGUISE: &str = "webhook/gate:";

/// What a `*` at the end of the pattern stands for, which is nothing if it has none.
fn matched<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    pattern.strip_suffix('*').map_or((pattern == text).then_some(""), |start| text.strip_prefix(start))
}

pub fn disguise(options: &RecordOptions, object: &mut Value) {
    if let Some(Value::Object(annotations)) = object.pointer_mut("/metadata/annotations") {
        let twin = |(key, value): (&String, &Value)| {
            let key = key.strip_prefix(&options.annotation_prefix)?;
            let named = |(annotation, option): &(String, String)| Some(option.replace('*', matched(annotation, key)?));
            let option = options.names.iter().find_map(named)?;
            Some((format!("{}webhook-gate:{option}", options.annotation_prefix), value.clone()))
        };
        let twins: Vec<_> = annotations.iter().filter_map(twin).collect();
        annotations.extend(twins);
    }
    let endpoints = object.pointer_mut("/spec/endpoints").and_then(Value::as_array_mut).into_iter().flatten();
    for option in endpoints.filter_map(|endpoint| endpoint.get_mut("providerSpecific")?.as_array_mut()).flatten() {
        if let Some(Value::String(name)) = option.get_mut("name")
            && options.names.iter().any(|(_, pattern)| matched(pattern, name).is_some())
        {
            name.insert_str(0, DISGUISE);
        }
    }
}

/// Leaves a record with the options that it would have without the gate.
pub fn reveal(record: &mut Endpoint) {
    let Some(Value::Array(options)) = record.rest.get_mut("providerSpecific") else { return };
    options.retain_mut(|option| {
        let Some(Value::String(name)) = option.get_mut("name") else { return true };
        if let Some(own) = name.strip_prefix(DISGUISE) {
            *name = own.to_owned();
        }
        !name.starts_with("webhook/")
    });
    options.sort_by(|a, b| a["name"].as_str().cmp(&b["name"].as_str()));
}
