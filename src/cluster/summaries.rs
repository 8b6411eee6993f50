//! What is kept of the objects around an operand.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use k8s_openapi::{ByteString, apimachinery::pkg::apis::meta::v1::Time};
use serde::Deserialize;
use serde_json::Value;

use super::cache::Summary;
use crate::{
    api::{self, Platform, providers::SecretData},
    render,
    watch::Object,
};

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

#[derive(Debug, Deserialize, PartialEq)]
pub struct Owner {
    pub kind: Box<str>,
    pub name: Box<str>,
    pub uid: Box<str>,
}

#[derive(Deserialize)]
pub struct OnlyMeta {
    metadata: Meta,
}

/// An object of which only a change matters.
#[derive(PartialEq)]
pub struct Versioned {
    pub uid: Box<str>,
    pub version: Box<str>,
}

impl Summary for Versioned {
    type Fields = OnlyMeta;

    fn new(OnlyMeta { metadata }: OnlyMeta) -> Self {
        Self { uid: metadata.uid.into(), version: metadata.resource_version.into() }
    }
}

/// An object that is, or may turn out to be, part of an operand.
#[derive(Debug, PartialEq)]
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
    pub(super) fn of(meta: &mut Meta) -> Self {
        let marks = [("labels", &meta.labels), ("annotations", &meta.annotations)]
            .into_iter()
            .flat_map(|(kind, entries)| entries.iter().map(move |(key, value)| mark(kind, key, value)))
            .collect();
        let owner = meta.owner_references.drain(..).find(|owner| &*owner.kind == api::KIND);
        Self { owner, deleting: meta.deletion_timestamp.is_some(), marks }
    }

    pub fn is_owned_by(&self, uid: &str) -> bool {
        self.owner.as_ref().is_some_and(|owner| &*owner.uid == uid)
    }

    /// Whether it has every label and annotation of `wanted`.
    pub fn has_metadata_of(&self, wanted: &Value) -> bool {
        ["labels", "annotations"].into_iter().all(|kind| {
            let mut entries = wanted["metadata"][kind].as_object().into_iter().flatten();
            entries.all(|(key, value)| self.marks.contains(&mark(kind, key, value.as_str().unwrap_or_default())))
        })
    }
}

impl Summary for Child {
    type Fields = OnlyMeta;

    fn new(mut fields: OnlyMeta) -> Self {
        Self::of(&mut fields.metadata)
    }
}

/// A Secret that is not one of our copies. Its content is never cached by a watch.
#[derive(PartialEq)]
pub struct SourceSecret {
    pub child: Child,
    pub versioned: Versioned,
}

impl Summary for SourceSecret {
    type Fields = OnlyMeta;

    fn new(mut fields: OnlyMeta) -> Self {
        Self { child: Child::of(&mut fields.metadata), versioned: Versioned::new(fields) }
    }
}

#[derive(Deserialize)]
pub struct SecretFields {
    pub metadata: Meta,
    #[serde(default)]
    data: BTreeMap<String, ByteString>,
}

impl SecretFields {
    pub fn take_data(&mut self) -> SecretData {
        std::mem::take(&mut self.data).into_iter().map(|(key, value)| (key, value.0)).collect()
    }
}

/// An operand's copy of its credentials.
#[derive(PartialEq)]
pub struct CredentialsCopy {
    pub child: Child,
    pub uid: Box<str>,
    pub origin: String,
    pub origin_version: String,
    /// The digest of its data, unless someone has altered that.
    pub digest: Option<String>,
}

impl Summary for CredentialsCopy {
    type Fields = SecretFields;

    fn new(mut fields: SecretFields) -> Self {
        let actual = render::data_digest(&fields.take_data());
        let child = Child::of(&mut fields.metadata);
        let mut annotation = |key: &str| fields.metadata.annotations.remove(key);
        Self {
            child,
            origin: annotation(render::ORIGIN).unwrap_or_default(),
            origin_version: annotation(render::ORIGIN_VERSION).unwrap_or_default(),
            digest: annotation(render::APPLIED).filter(|applied| *applied == actual),
            uid: fields.metadata.uid.into(),
        }
    }
}

/// A RoleBinding or ClusterRoleBinding of an operand.
#[derive(PartialEq)]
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
    pub fn key_of(name: &str, namespace: Option<&str>) -> String {
        format!("{name}/{}", namespace.unwrap_or_default())
    }

    pub fn split_key(key: &str) -> (&str, Option<&str>) {
        let (name, namespace) = key.rsplit_once('/').unwrap_or((key, ""));
        (name, Some(namespace).filter(|namespace| !namespace.is_empty()))
    }
}

impl Summary for Binding {
    type Fields = BindingFields;

    fn new(BindingFields { metadata, subjects }: BindingFields) -> Self {
        let subject = <[Subject; 1]>::try_from(subjects).ok().map(|[only]| (only.namespace, only.name));
        Self { uid: metadata.uid.into(), owners: metadata.owner_references.into(), subject }
    }

    /// The name comes first, so that one resource's bindings are adjacent.
    fn key(object: &Object) -> String {
        Self::key_of(object.name(), object.namespace())
    }
}

#[derive(PartialEq)]
pub struct Namespace {
    pub labels: BTreeMap<String, String>,
    pub terminating: bool,
}

impl Summary for Namespace {
    type Fields = OnlyMeta;

    fn new(OnlyMeta { metadata }: OnlyMeta) -> Self {
        Self { labels: metadata.labels, terminating: metadata.deletion_timestamp.is_some() }
    }
}

/// The digest of a ConfigMap's `ca-bundle.crt`, if it has that key.
#[derive(PartialEq)]
pub struct TrustedCa(pub Option<String>);

impl Summary for TrustedCa {
    type Fields = Value;

    fn new(config_map: Value) -> Self {
        let bundle = ["data", "binaryData"].into_iter().find_map(|field| config_map[field]["ca-bundle.crt"].as_str());
        Self(bundle.map(render::digest))
    }
}

/// An ExternalSecret: the Secret that it makes, and its own word on how that is going.
#[derive(PartialEq)]
pub struct ExternalSecret {
    pub target: String,
    pub ready_message: Option<String>,
}

impl Summary for ExternalSecret {
    type Fields = Value;

    fn new(object: Value) -> Self {
        let target = object["spec"]["target"]["name"].as_str().filter(|name| !name.is_empty());
        let ready = object["status"]["conditions"].as_array().into_iter().flatten().find(|c| c["type"] == "Ready");
        Self {
            target: target.or(object["metadata"]["name"].as_str()).unwrap_or_default().to_owned(),
            ready_message: ready.and_then(|condition| condition["message"].as_str()).map(str::to_owned),
        }
    }
}

/// From OpenShift's Infrastructure object.
impl Summary for Platform {
    type Fields = Value;

    fn new(infrastructure: Value) -> Self {
        let status = &infrastructure["status"]["platformStatus"];
        let text =
            |cloud: &str, field: &str| status[cloud][field].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        Self {
            openshift: true,
            aws_region: text("aws", "region"),
            gcp_project: text("gcp", "projectID"),
            azure_cloud: text("azure", "cloudName"),
        }
    }
}
