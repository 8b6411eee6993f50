//! What is kept of any object's metadata.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use serde::Deserialize;

use crate::resource;

/// Object metadata, less the costly `managedFields`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Meta {
    pub name: String,
    pub namespace: Option<String>,
    pub uid: String,
    pub resource_version: String,
    pub generation: i64,
    pub creation_timestamp: Option<Time>,
    pub deletion_timestamp: Option<Time>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub owner_references: Vec<Owner>,
}

impl Meta {
    /// The `ExternalDNS` among its owners.
    pub(super) fn owner(&self) -> Option<&Owner> {
        self.owner_references.iter().find(|owner| &*owner.kind == resource::KIND)
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Owner {
    pub kind: Box<str>,
    pub name: Box<str>,
    pub uid: Box<str>,
}

#[derive(Deserialize)]
pub struct OnlyMeta {
    pub metadata: Meta,
}

/// An object of which only a change matters.
#[derive(Deserialize, PartialEq)]
#[serde(from = "OnlyMeta")]
pub struct Versioned {
    pub uid: Box<str>,
    pub version: Box<str>,
}

impl From<OnlyMeta> for Versioned {
    fn from(OnlyMeta { metadata }: OnlyMeta) -> Self {
        Self { uid: metadata.uid.into(), version: metadata.resource_version.into() }
    }
}

/// An object that is, or may turn out to be, part of an operand.
#[derive(Clone, Default, Deserialize, Debug, PartialEq)]
#[serde(from = "OnlyMeta")]
pub struct Child {
    /// The `ExternalDNS` among its owners.
    pub owner: Option<Owner>,
    pub deleting: bool,
    /// A hash of each label and annotation.
    marks: Box<[u64]>,
}

fn mark(kind: &str, key: &str, value: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    (kind, key, value).hash(&mut hasher);
    hasher.finish()
}

impl Child {
    pub(super) fn of(meta: &Meta) -> Self {
        let marks = [("labels", &meta.labels), ("annotations", &meta.annotations)]
            .into_iter()
            .flat_map(|(kind, entries)| entries.iter().map(move |(key, value)| mark(kind, key, value)))
            .collect();
        Self { owner: meta.owner().cloned(), deleting: meta.deletion_timestamp.is_some(), marks }
    }

    pub fn is_owned_by(&self, uid: &str) -> bool {
        self.owner.as_ref().is_some_and(|owner| &*owner.uid == uid)
    }

    /// Whether it has every label and annotation of `wanted`.
    pub fn has_metadata_of(&self, wanted: &ObjectMeta) -> bool {
        [("labels", &wanted.labels), ("annotations", &wanted.annotations)].into_iter().all(|(kind, entries)| {
            entries.iter().flatten().all(|(key, value)| self.marks.contains(&mark(kind, key, value)))
        })
    }
}

impl From<OnlyMeta> for Child {
    fn from(fields: OnlyMeta) -> Self {
        Self::of(&fields.metadata)
    }
}
