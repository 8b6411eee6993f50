//! A collection of any kind, read as raw JSON.
//!
//! Each reader decodes only what it keeps, and an object that it cannot decode does not fail the list.

use std::{borrow::Cow, convert::Infallible, time::Duration};

use kube::{
    Client, Resource,
    api::{ApiResource, ListParams, ObjectMeta},
    core::DynamicResourceScope,
};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::value::RawValue;

use super::follower::Follower;

/// A collection of objects, and how to watch it.
#[derive(Clone, Debug)]
pub struct Collection {
    pub api_version: String,
    pub plural: String,
    pub namespace: Option<String>,
    pub(super) selection: ListParams,
    pub(super) watch_seconds: u32,
    metadata_only: bool,
    pub(super) longest_retry: Duration,
}

pub enum Change {
    /// A list begins. What it does not bring again before `Synced` is gone.
    Listing,
    Put(Object),
    Deleted(Object),
    /// A list has ended, or a watch works again.
    Synced,
    /// The collection cannot be read.
    Failed(String),
}

#[derive(Clone, Debug)]
pub struct Object<const METADATA_ONLY: bool = false> {
    pub json: Box<RawValue>,
    /// Only the name, the namespace and the resource version.
    meta: Box<ObjectMeta>,
}

impl Object {
    pub fn name(&self) -> &str {
        self.meta.name.as_deref().unwrap_or_default()
    }

    pub fn namespace(&self) -> Option<&str> {
        self.meta.namespace.as_deref()
    }

    pub fn version(&self) -> &str {
        self.meta.resource_version.as_deref().unwrap_or_default()
    }
}

impl Collection {
    pub fn new(api_version: &str, plural: &str, namespace: Option<&str>) -> Self {
        Self {
            api_version: api_version.into(),
            plural: plural.into(),
            namespace: namespace.map(str::to_owned),
            selection: ListParams::default().limit(500),
            watch_seconds: 290,
            metadata_only: false,
            longest_retry: Duration::from_secs(5),
        }
    }

    pub fn labelled(self, selector: &str) -> Self {
        Self { selection: self.selection.labels(selector), ..self }
    }

    pub fn named(self, name: &str) -> Self {
        Self { selection: self.selection.fields(&format!("metadata.name={name}")), ..self }
    }

    pub fn metadata_only(self) -> Self {
        Self { metadata_only: true, ..self }
    }

    /// A page is held in memory whole, so large objects want small pages.
    pub fn page_size(self, objects: u32) -> Self {
        Self { selection: self.selection.limit(objects), ..self }
    }

    /// For access that comes and goes. An open watch outlives its permission, so it is renewed often.
    pub fn revocable(self) -> Self {
        Self { watch_seconds: 60, longest_retry: Duration::from_secs(1), ..self }
    }

    /// The URL path of the collection.
    pub fn path(&self) -> String {
        path(&self.api_version, &self.plural, self.namespace.as_deref())
    }

    /// Reports every change to `sink`, for ever.
    pub async fn follow(&self, client: &Client, mut sink: impl FnMut(Change) + Send) -> Infallible {
        if self.metadata_only {
            Follower::<true>::new(self, client, &mut sink).run().await
        } else {
            Follower::<false>::new(self, client, &mut sink).run().await
        }
    }
}

/// The URL path of an API group's version.
pub fn api_path(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}

pub fn path(api_version: &str, plural: &str, namespace: Option<&str>) -> String {
    match namespace {
        Some(namespace) => format!("{}/namespaces/{namespace}/{plural}", api_path(api_version)),
        None => format!("{}/{plural}", api_path(api_version)),
    }
}

impl<const M: bool> Object<M> {
    pub(super) fn plain(self) -> Object {
        Object { json: self.json, meta: self.meta }
    }
}

impl<'de, const M: bool> Deserialize<'de> for Object<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Outline {
            metadata: Identity,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Identity {
            name: Option<String>,
            namespace: Option<String>,
            resource_version: Option<String>,
        }
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let Outline { metadata: Identity { name, namespace, resource_version } } =
            serde_json::from_str(json.get()).map_err(D::Error::custom)?;
        Ok(Self { json, meta: Box::new(ObjectMeta { name, namespace, resource_version, ..ObjectMeta::default() }) })
    }
}

impl<const M: bool> Resource for Object<M> {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        resource.kind.as_str().into()
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        resource.group.as_str().into()
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        resource.version.as_str().into()
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        resource.plural.as_str().into()
    }

    fn metadata_api() -> bool {
        M
    }

    fn meta(&self) -> &ObjectMeta {
        &self.meta
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.meta
    }
}
