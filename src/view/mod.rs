//! The view: several namespaces, presented on loopback as one cluster-wide list and watch.
//!
//! external-dns deletes the records of whatever it no longer sees, so the view keeps the API server's contract: a list
//! is complete or it is an error, and a watch resumes with no lost event or answers 410.

mod answers;
mod entry;
mod forward;
mod inventory;
mod members;
mod objects;
mod presenter;
pub mod request;
mod routes;
mod scope_lock;
pub mod scope_source;
mod store;

use std::{
    collections::{BTreeMap, BTreeSet},
    net::TcpListener,
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use kube::{Client, core::Selector};
use serde_json::{Value, json};
use tokio::sync::watch;

use self::{members::Members, presenter::Presenter, routes::View, store::Store};
pub use self::{members::Scope, objects::Objects};
use crate::{
    k8s::{client, connection_pool::ConnectionPool, probes},
    names::Reader,
    resource::scope::Names,
};

/// Resources are named as `API_VERSION/PLURAL`.
pub struct Config {
    /// The resources to merge, each from its namespaces.
    pub merged: BTreeMap<String, Names>,
    /// The resources whose reads go to the API server as they are.
    pub forwarded: BTreeSet<String>,
    pub status_updates: BTreeSet<String>,
    /// It must be on loopback, as the view asks for no credentials.
    pub listener: TcpListener,
    pub probes: TcpListener,
    pub kubeconfig: Option<PathBuf>,
}

/// In place of a resource's namespaces, it stands for all of them. No namespace can have this name.
pub const EVERY_NAMESPACE: &str = "*";

/// Changes an object before it is shown.
pub type Rewrite = Arc<dyn Fn(&mut Value) + Send + Sync>;

/// What the view does besides merging.
#[derive(Default)]
pub struct Extras {
    /// Of each of these resources, it shows only the objects whose annotations match.
    pub filters: BTreeMap<String, Selector>,
    /// Without it, objects are shown as they are.
    pub reader: Option<Arc<Reader>>,
    pub rewrite: Option<Rewrite>,
    /// Set if a gate runs beside the view.
    pub objects: Option<Arc<Objects>>,
    /// The namespaces of further resources to merge, as they change. The view waits for the first.
    pub scopes: Option<watch::Receiver<Scope>>,
    /// Without it, each watch has a connection.
    pub pool: Option<ConnectionPool>,
}

pub async fn run(client: Client, config: Config, mut extras: Extras) -> anyhow::Result<()> {
    if let Some(path) = &config.kubeconfig {
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "view", "cluster": {"server": format!("http://{}", config.listener.local_addr()?)}}],
            "contexts": [{"name": "view", "context": {"cluster": "view"}}],
            "current-context": "view",
        });
        // A rename, so that external-dns never reads half a file when the view restarts.
        let draft = path.with_extension("new");
        std::fs::write(&draft, kubeconfig.to_string())
            .and_then(|()| std::fs::rename(&draft, path))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }

    let mut scope = config.merged;
    if let Some(scopes) = &mut extras.scopes {
        scope.extend(scopes.wait_for(|first| !first.is_empty()).await?.clone());
    }
    let mut stores = BTreeMap::new();
    for (resource, namespaces) in &scope {
        let (api_version, plural) = resource.rsplit_once('/').context("a resource is API_VERSION/PLURAL")?;
        let store = Store::new(api_version, &kind_of(&client, api_version, plural).await, namespaces);
        let store = store.filtered(extras.filters.remove(resource).unwrap_or_default());
        let store = Arc::new(store.presented(Presenter::new(resource, &extras)));
        stores.insert(resource.clone(), store);
    }
    extras.objects.iter().for_each(|objects| drop(objects.stores.set(stores.clone())));
    let mut members = Members::new(client.clone(), extras.pool, stores.clone());
    members.watch(&scope)?;
    let objects = extras.objects.clone().unwrap_or_default();
    let following = async {
        match extras.scopes {
            Some(scopes) => members.follow(scope, scopes, &objects).await,
            None => std::future::pending().await,
        }
    };
    let view = Arc::new(View {
        client,
        stores,
        forwarded: config.forwarded,
        status_updates: config.status_updates,
        objects: extras.objects,
    });
    let readiness = view.clone();
    let probes = probes::routes(move || {
        readiness.stores.values().try_for_each(|store| store.check_complete().and_then(|()| store.check_joining()))
    });
    tokio::select! {
        outcome = following => outcome,
        outcome = probes::serve(config.probes, probes) => outcome,
        outcome = probes::serve(config.listener, routes::router(view)) => outcome,
    }
}

async fn kind_of(client: &Client, api_version: &str, plural: &str) -> String {
    let mut warned = false;
    loop {
        let cause = match client::discover(client, api_version).await {
            Ok(resources) => match resources.into_iter().find(|(name, _)| name == plural) {
                Some((_, kind)) => return kind,
                None => "it is not served".into(),
            },
            Err(error) => client::describe(&error),
        };
        if !std::mem::replace(&mut warned, true) {
            tracing::warn!(api_version, plural, cause, "waiting for a resource");
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}
