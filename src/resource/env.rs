//! Environment variables that a resource adds to a container.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Report};
use crate::syntax::{names, text::quoted};

/// An environment variable.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct EnvVar {
    /// Its name.
    pub name: String,
    /// Its value, taken literally: $(NAME) is not expanded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// Where else its value comes from. A change there does not restart the pod.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_from: Option<ValueFrom>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
#[allow(clippy::struct_field_names, reason = "Kubernetes' names")]
pub struct ValueFrom {
    /// A key of a Secret in the operator's namespace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret_key_ref: Option<KeyReference>,
    /// A key of a ConfigMap in the operator's namespace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config_map_key_ref: Option<KeyReference>,
    /// A field of the pod.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field_ref: Option<FieldReference>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct KeyReference {
    /// The object's name.
    pub name: String,
    /// The key in it.
    pub key: String,
    /// Lets the pod start without it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optional: Option<bool>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct FieldReference {
    /// A path such as metadata.name or status.podIP.
    pub field_path: String,
}

const POD_FIELDS: [&str; 7] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.podIP",
];

impl EnvVar {
    pub fn secret(&self) -> Option<&KeyReference> {
        self.value_from.as_ref()?.secret_key_ref.as_ref()
    }
}

pub(super) fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && names::token(name, "_-.", "").is_ok()
}

pub(crate) fn check(cx: &Context<'_>, variables: &[EnvVar], field: &str, report: &mut Report) {
    let mut seen = BTreeSet::new();
    for (index, variable) in variables.iter().enumerate() {
        let (field, name) = (format!("{field}[{index}]"), &variable.name);
        if !is_variable_name(name) {
            let message = format!("{} is not a variable's name; use letters, digits and _", quoted(name));
            report.refuse(format_args!("{field}.name"), message);
        } else if !seen.insert(name) {
            report.refuse(format_args!("{field}.name"), format!("{name} is given twice; keep one"));
        }
        match (variable.value.as_deref().unwrap_or_default(), &variable.value_from) {
            ("", Some(source)) => check_source(cx, source, &format!("{field}.valueFrom"), report),
            (_, Some(_)) => report.refuse(&field, "has both value and valueFrom; keep one"),
            (value, None) if value.contains('\0') || value.len() > 32 * 1024 => {
                report.refuse(format_args!("{field}.value"), "must be text of at most 32 KiB");
            }
            (value, None)
                if !value.is_empty()
                    && ["SECRET", "SECRET_ACCESS_KEY", "PASSWORD", "TOKEN"].iter().any(|end| name.ends_with(end)) =>
            {
                report.warn(
                    format_args!("{field}.value"),
                    "anyone who can read the resource or its pod sees this; use valueFrom",
                );
            }
            _ => {}
        }
    }
}

fn check_source(cx: &Context<'_>, source: &ValueFrom, field: &str, report: &mut Report) {
    let (kind, reference, name) = match (&source.secret_key_ref, &source.config_map_key_ref, &source.field_ref) {
        (Some(secret), None, None) => ("secretKeyRef", secret, cx.settings.check_secret_name(&secret.name)),
        (None, Some(map), None) => {
            ("configMapKeyRef", map, super::check_config_map_name(&map.name).map_err(Into::into))
        }
        (None, None, Some(pod)) if POD_FIELDS.contains(&pod.field_path.as_str()) => return,
        (None, None, Some(_)) => {
            let message = format!("is not one of {}", POD_FIELDS.join(", "));
            return report.refuse(format_args!("{field}.fieldRef.fieldPath"), message);
        }
        _ => return report.refuse(field, "needs exactly one of secretKeyRef, configMapKeyRef and fieldRef"),
    };
    report.check(format_args!("{field}.{kind}.name"), name);
    report.check(format_args!("{field}.{kind}.key"), names::data_key(&reference.key));
}
