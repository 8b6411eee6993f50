//! What is kept of an operand's bindings.

use serde::Deserialize;

use super::metadata::{Meta, Owner};

/// A RoleBinding or ClusterRoleBinding of an operand.
#[derive(Deserialize, PartialEq)]
#[serde(from = "BindingFields")]
pub struct Binding {
    pub uid: Box<str>,
    pub owners: Box<[Owner]>,
    /// The namespace and name of its subject, if it has just one.
    pub subject: Option<(Box<str>, Box<str>)>,
}

#[derive(Deserialize)]
pub struct BindingFields {
    metadata: Meta,
    #[serde(default)]
    subjects: Vec<Subject>,
}

#[derive(Deserialize)]
struct Subject {
    #[serde(default)]
    namespace: Box<str>,
    name: Box<str>,
}

impl Binding {
    /// The name comes first, so that one resource's bindings are adjacent.
    pub fn key_of(name: &str, namespace: Option<&str>) -> String {
        format!("{name}/{}", namespace.unwrap_or_default())
    }

    pub fn split_key(key: &str) -> (&str, Option<&str>) {
        let (name, namespace) = key.rsplit_once('/').unwrap_or((key, ""));
        (name, Some(namespace).filter(|namespace| !namespace.is_empty()))
    }
}

impl From<BindingFields> for Binding {
    fn from(BindingFields { metadata, subjects }: BindingFields) -> Self {
        let subject = <[Subject; 1]>::try_from(subjects).ok().map(|[only]| (only.namespace, only.name));
        Self { uid: metadata.uid.into(), owners: metadata.owner_references.into(), subject }
    }
}
