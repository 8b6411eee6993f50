//! Carrying a provider's options for one record, such as a Route 53 weight, past the collector.
//!
//! v0.22 drops the options of every provider but its own, and the collector's is `webhook`. So the view presents them
//! as webhook options, and the gate gives them their names back.

use serde_json::Value;

use super::Endpoint;
use crate::resource::gate::RecordOptions;

/// What the collector makes of an annotation `PREFIXwebhook-gate:NAME`.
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
    record.options.retain_mut(|option| {
        if let Some(own) = option.name.strip_prefix(DISGUISE) {
            option.name = own.to_owned();
        }
        !option.name.starts_with("webhook/")
    });
}
