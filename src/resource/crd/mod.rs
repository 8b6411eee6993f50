//! The CustomResourceDefinition, made from the types.

mod served;

use kube::CustomResourceExt;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
pub use served::{Outline, outdated};

use super::{
    ExternalDNS, GROUP, VERSION,
    dns_report::{self, ReportStatus},
};

pub const NAME: &str = "externaldnses.externaldns.olm.openshift.io";

pub fn definition() -> Value {
    let mut crd = json!(ExternalDNS::crd());
    if let Some(names) = crd["spec"]["names"].as_object_mut() {
        names.retain(|_, value| value.as_array().is_none_or(|list| !list.is_empty()));
        names.insert("listKind".into(), "ExternalDNSList".into());
    }
    let mut stored = crd["spec"]["versions"][0].take();
    let schema = &mut stored["schema"]["openAPIV3Schema"];
    tidy(schema, false);
    for (field, kind) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
        schema["properties"][field] = json!({"type": kind});
    }
    stored["additionalPrinterColumns"] = columns();

    // The same schema, since a conversion through a smaller one would prune the newer fields.
    let mut deprecated = stored.clone();
    deprecated["name"] = "v1alpha1".into();
    deprecated["storage"] = false.into();
    deprecated["deprecated"] = true.into();
    deprecated["deprecationWarning"] = "externaldns.olm.openshift.io/v1alpha1 is deprecated; use v1beta1".into();
    crd["spec"]["versions"] = json!([deprecated, stored]);
    crd
}

/// That of `DNSReport`. Its status is no subresource, so that one request writes a report.
pub fn report_definition() -> Value {
    let settings = SchemaSettings::openapi3().with(|settings| {
        (settings.inline_subschemas, settings.meta_schema) = (true, None);
    });
    let mut status = json!(settings.into_generator().into_root_schema_for::<ReportStatus>());
    tidy(&mut status, false);
    let ready = |field: &str| format!(".status.conditions[?(@.type==\"Ready\")].{field}");
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{}.{GROUP}", dns_report::PLURAL)},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {"kind": dns_report::KIND, "listKind": "DNSReportList", "plural": dns_report::PLURAL, "singular": "dnsreport"},
            "versions": [{
                "name": VERSION,
                "served": true,
                "storage": true,
                "schema": {"openAPIV3Schema": {"type": "object", "properties": {"status": status}}},
                "additionalPrinterColumns": [
                    {"name": "Ready", "type": "string", "jsonPath": ready("status")},
                    {"name": "Records", "type": "string", "jsonPath": ".status.summary"},
                    {"name": "Reason", "type": "string", "jsonPath": ready("reason")},
                    {"name": "Message", "type": "string", "jsonPath": ready("message"), "priority": 1},
                ],
            }],
        },
    })
}

/// The schema of a whole resource.
pub fn schema() -> Value {
    definition()["spec"]["versions"][1]["schema"]["openAPIV3Schema"].take()
}

fn columns() -> Value {
    let condition = |kind: &str, field: &str| format!(".status.conditions[?(@.type==\"{kind}\")].{field}");
    json!([
        {"name": "Provider", "type": "string", "jsonPath": ".spec.provider.type"},
        {"name": "Source", "type": "string", "jsonPath": ".status.sources"},
        {"name": "Namespaces", "type": "string", "jsonPath": ".status.namespaces"},
        {"name": "Ready", "type": "string", "jsonPath": condition("Ready", "status")},
        {"name": "Synced", "type": "string", "jsonPath": condition("Synced", "status")},
        {"name": "Records", "type": "string", "jsonPath": ".status.records.summary"},
        {"name": "Reason", "type": "string", "jsonPath": condition("Ready", "reason")},
        {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
        {"name": "Held", "type": "string", "jsonPath": ".status.plan.reason", "priority": 1},
        {"name": "Owner", "type": "string", "jsonPath": ".spec.registry.ownerID", "priority": 1},
        {"name": "Message", "type": "string", "jsonPath": condition("Ready", "message"), "priority": 1},
    ])
}

/// Drops `nullable`, so that the API server prunes nulls instead of storing them, and unwraps descriptions.
///
/// Kubernetes' own text on affinity would be most of the CRD, so there, `brief` keeps only the first sentences.
fn tidy(schema: &mut Value, brief: bool) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.remove("nullable");
    schema.remove("title");
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some(end) = text.find(". ").filter(|_| brief) {
            text.truncate(end + 1);
        }
    }
    for (key, child) in schema {
        match (key.as_str(), child) {
            ("properties", Value::Object(properties)) => {
                for (name, property) in properties {
                    tidy(property, brief || name == "affinity");
                }
            }
            ("items" | "additionalProperties", child) => tidy(child, brief),
            _ => {}
        }
    }
}
