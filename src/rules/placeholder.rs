//! The text that `import` writes for a value which it cannot tell.

use serde_json::Value;

use crate::resource::{Report, Rule, Spec};

pub const PLACEHOLDER: &str = "fill-in";
pub const REFUSAL: &str = "is fill-in, which import wrote for a value that it could not tell; put that value here";

pub(super) fn check(spec: &Spec, report: &mut Report) {
    // Text is searched much faster than a tree is built.
    let json = serde_json::to_string(spec).ok().filter(|json| json.contains(PLACEHOLDER));
    json.and_then(|json| serde_json::from_str(&json).ok()).inspect(|spec| walk(spec, "spec", report));
}

fn walk(value: &Value, field: &str, report: &mut Report) {
    match value {
        Value::String(text) if text.trim().trim_start_matches("https://") == PLACEHOLDER => {
            report.refuse_as(Rule::Schema, field, REFUSAL);
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| walk(item, &format!("{field}[{index}]"), report));
        }
        Value::Object(fields) => fields.iter().for_each(|(name, item)| walk(item, &format!("{field}.{name}"), report)),
        _ => {}
    }
}
