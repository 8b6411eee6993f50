//! The CustomResourceDefinition, made from the types.

use std::collections::BTreeMap;

use kube::CustomResourceExt;
use serde::Deserialize;
use serde_json::{Value, json};

use super::ExternalDNS;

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

/// The schema of a whole resource.
pub fn schema() -> Value {
    definition()["spec"]["versions"][1]["schema"]["openAPIV3Schema"].take()
}

fn columns() -> Value {
    let condition = |kind: &str, field: &str| format!(".status.conditions[?(@.type==\"{kind}\")].{field}");
    json!([
        {"name": "Provider", "type": "string", "jsonPath": ".spec.provider.type"},
        {"name": "Source", "type": "string", "jsonPath": ".spec.source.type"},
        {"name": "Namespaces", "type": "string", "jsonPath": ".status.namespaces"},
        {"name": "Ready", "type": "string", "jsonPath": condition("Ready", "status")},
        {"name": "Synced", "type": "string", "jsonPath": condition("Synced", "status")},
        {"name": "Reason", "type": "string", "jsonPath": condition("Ready", "reason")},
        {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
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

/// Just the names of a CRD's fields.
#[derive(Deserialize)]
pub struct Outline {
    spec: Versions,
}

#[derive(Deserialize)]
struct Versions {
    versions: Vec<Version>,
}

#[derive(Deserialize)]
struct Version {
    schema: BTreeMap<String, Field>,
}

#[derive(Deserialize)]
struct Field {
    #[serde(default)]
    properties: BTreeMap<String, Field>,
    items: Option<Box<Field>>,
}

impl Field {
    fn children(&self) -> &BTreeMap<String, Self> {
        self.items.as_ref().map_or(&self.properties, |item| item.children())
    }

    fn paths(&self) -> Vec<String> {
        let below = |(name, child): (&String, &Self)| {
            let deeper: Vec<String> = child.paths().iter().map(|path| format!("{name}.{path}")).collect();
            if deeper.is_empty() { vec![name.clone()] } else { deeper }
        };
        self.children().iter().flat_map(below).collect()
    }
}

impl Outline {
    fn roots(&self) -> impl Iterator<Item = &Field> {
        self.spec.versions.iter().flat_map(|version| version.schema.values())
    }

    /// The path of every field without fields of its own, in the first version.
    pub fn paths(&self) -> Vec<String> {
        self.roots().next().map(Field::paths).unwrap_or_default()
    }

    /// A field of ours that some version of this CRD would prune.
    ///
    /// Ours come from a generated list, since building the schema would cost the server megabytes.
    pub fn hidden_field(&self) -> Option<String> {
        let is_served = |path: &&str| {
            self.roots().all(|root| path.split('.').try_fold(root, |field, name| field.children().get(name)).is_some())
        };
        include_str!("crd-fields.txt").lines().find(|path| !is_served(path)).map(str::to_owned)
    }
}
