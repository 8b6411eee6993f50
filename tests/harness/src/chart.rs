//! The Helm chart.

use serde_json::Value;

use crate::{
    NAMESPACE,
    process::{Output, attempt},
};

pub const PATH: &str = "charts/external-dns-operator";

/// Runs `helm COMMAND RELEASE CHART` with the values. `command` holds the program, the verb and any flags.
pub fn helm(command: &str, values: &Value) -> Output {
    let chart = crate::path_setting("CHART").unwrap_or_else(|| PATH.into());
    let mut words: Vec<&str> = command.split_whitespace().collect();
    words.extend([NAMESPACE, chart.to_str().unwrap(), "--namespace", NAMESPACE, "--values", "-"]);
    attempt(words[0], &words[1..], values.to_string())
}

#[track_caller]
pub fn template(values: &Value) -> Vec<Value> {
    crate::yaml_documents(&helm("helm template", values).ok())
}

/// `base` with `changes` laid over it, as a JSON merge patch.
pub fn merged(mut base: Value, changes: &Value) -> Value {
    json_patch::merge(&mut base, changes);
    base
}
