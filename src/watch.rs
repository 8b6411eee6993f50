//! Following a collection of any kind as raw JSON.
//!
//! Each reader decodes only what it keeps, and an object that it cannot decode does not fail the list.

use std::{borrow::Cow, convert::Infallible, time::Duration};

use futures::{StreamExt, stream::BoxStream};
use kube::{
    Api, Client, Resource,
    api::{ApiResource, ObjectMeta},
    core::DynamicResourceScope,
    runtime::watcher,
};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::value::RawValue;

const FIRST_RETRY: Duration = Duration::from_millis(100);
/// kube puts no bound on a list.
const PAGE_TIMEOUT: Duration = Duration::from_mins(1);

/// A collection of objects, and how to watch it.
#[derive(Clone, Debug)]
pub struct Collection {
    pub api_version: String,
    pub plural: String,
    pub namespace: Option<String>,
    config: watcher::Config,
    metadata_only: bool,
    longest_retry: Duration,
}

pub enum Change {
    /// A list begins. What it does not bring again before `Synced` is gone.
    Listing,
    Put(Object),
    Deleted(Object),
    Synced,
    /// The collection cannot be read. A new list follows.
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
            config: watcher::Config::default(),
            metadata_only: false,
            longest_retry: Duration::from_secs(5),
        }
    }

    pub fn labelled(self, selector: &str) -> Self {
        Self { config: self.config.labels(selector), ..self }
    }

    pub fn named(self, name: &str) -> Self {
        Self { config: self.config.fields(&format!("metadata.name={name}")), ..self }
    }

    pub fn metadata_only(self) -> Self {
        Self { metadata_only: true, ..self }
    }

    /// A page is held in memory whole, so large objects want small pages.
    pub fn page_size(self, objects: u32) -> Self {
        Self { config: self.config.page_size(objects), ..self }
    }

    /// For access that comes and goes. An open watch outlives its permission, so it is renewed often.
    pub fn revocable(self) -> Self {
        Self { config: self.config.timeout(60), longest_retry: Duration::from_secs(1), ..self }
    }

    /// The URL path of the collection.
    pub fn path(&self) -> String {
        path(&self.api_version, &self.plural, self.namespace.as_deref())
    }

    /// Reports every change to `sink`, for ever.
    pub async fn follow(&self, client: &Client, mut sink: impl FnMut(Change)) -> Infallible {
        let mut pause = FIRST_RETRY;
        loop {
            let mut events =
                if self.metadata_only { self.events::<true>(client) } else { self.events::<false>(client) };
            let mut synced_at = None;
            let failure = loop {
                let limit = if synced_at.is_some() { Duration::MAX } else { PAGE_TIMEOUT };
                match tokio::time::timeout(limit, events.next()).await {
                    Ok(Some(Ok(change))) => {
                        if matches!(change, Change::Synced) {
                            synced_at = Some(tokio::time::Instant::now());
                        }
                        sink(change);
                    }
                    Ok(Some(Err(watcher::Error::WatchError(status)))) if status.code == 410 => break None,
                    Ok(Some(Err(error))) => break Some(describe(&error)),
                    Ok(None) | Err(_) => break Some("the API server did not answer in time".into()),
                }
            };
            drop(events);
            if let Some(cause) = failure {
                sink(Change::Failed(cause));
            }
            // A list that works while the watch does not must still back off.
            let was_stable = synced_at.is_some_and(|since| since.elapsed() > self.longest_retry);
            pause = if was_stable { FIRST_RETRY } else { (pause * 2).min(self.longest_retry) };
            tokio::time::sleep(pause).await;
        }
    }

    fn events<const M: bool>(&self, client: &Client) -> BoxStream<'static, Result<Change, watcher::Error>> {
        let (group, version) = self.api_version.split_once('/').unwrap_or(("", &self.api_version));
        let resource = ApiResource {
            group: group.into(),
            version: version.into(),
            api_version: self.api_version.clone(),
            kind: String::new(),
            plural: self.plural.clone(),
        };
        let api: Api<Object<M>> = match &self.namespace {
            Some(namespace) => Api::namespaced_with(client.clone(), namespace, &resource),
            None => Api::all_with(client.clone(), &resource),
        };
        let plain = |Object { json, meta }: Object<M>| Object { json, meta };
        let change = move |event| match event {
            watcher::Event::Init => Change::Listing,
            watcher::Event::InitApply(object) | watcher::Event::Apply(object) => Change::Put(plain(object)),
            watcher::Event::Delete(object) => Change::Deleted(plain(object)),
            watcher::Event::InitDone => Change::Synced,
        };
        watcher(api, self.config.clone()).map(move |event| event.map(change)).boxed()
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

fn describe(error: &watcher::Error) -> String {
    use watcher::Error::{InitialListFailed, WatchError, WatchFailed, WatchStartFailed};
    match error {
        InitialListFailed(error) | WatchStartFailed(error) | WatchFailed(error) => crate::client::describe(error),
        WatchError(status) => status.message.clone(),
        watcher::Error::NoResourceVersion => error.to_string(),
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
