//! Which optional APIs the cluster serves, and whether the served `ExternalDNS` CRD is ours.

use std::{collections::BTreeSet, convert::Infallible, sync::Arc, time::Duration};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIGroupList;
use kube::Client;
use parking_lot::RwLock;
use tokio::sync::{Notify, watch};

use super::Cluster;
use crate::{
    decide::observed::{ExternalSecret, Versioned},
    k8s::{
        cache::{Cache, Health},
        client,
        watch::Collection,
    },
    resource::{
        crd,
        sources::{self, ApiResource},
    },
};

const EXTERNAL_SECRETS: [ApiResource; 2] = [
    ApiResource { api_version: "external-secrets.io/v1", plural: "externalsecrets" },
    ApiResource { api_version: "external-secrets.io/v1beta1", plural: "externalsecrets" },
];
/// For aggregated APIs, which come and go without a CRD.
const REDISCOVERY: Duration = Duration::from_mins(5);
/// How long the API server gets to act on a changed CRD.
const CRD_LAG: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_secs(2);

pub struct Apis {
    definitions: Cache<Versioned>,
    external_secrets: [Cache<ExternalSecret>; 2],
    served: watch::Sender<BTreeSet<ApiResource>>,
    /// A field that the served CRD lacks.
    hidden_field: RwLock<Option<String>>,
    health: watch::Sender<Health>,
    optional_changed: Arc<Notify>,
    own_changed: Arc<Notify>,
}

fn wanted() -> Vec<ApiResource> {
    sources::optional_apis().into_iter().chain(EXTERNAL_SECRETS).collect()
}

impl Apis {
    pub(super) fn new(namespace: &str) -> Self {
        let definitions = Collection::new("apiextensions.k8s.io/v1", "customresourcedefinitions", None);
        let apis = Self {
            // Their last-applied annotations can be very large.
            definitions: Cache::new(definitions.metadata_only().page_size(50)),
            external_secrets: EXTERNAL_SECRETS
                .map(|r| Cache::new(Collection::new(r.api_version, r.plural, Some(namespace)))),
            served: watch::Sender::default(),
            hidden_field: RwLock::default(),
            health: watch::Sender::new(Health::Pending),
            optional_changed: Arc::default(),
            own_changed: Arc::default(),
        };
        let (optional, own, wanted) = (apis.optional_changed.clone(), apis.own_changed.clone(), wanted());
        apis.definitions.on_change(move |name, _, _| {
            if name == crd::NAME {
                own.notify_one();
            } else if wanted.iter().any(|resource| name.split('.').next() == Some(resource.plural)) {
                optional.notify_one();
            }
        });
        apis
    }

    pub fn serves(&self, resource: &ApiResource) -> bool {
        self.served.borrow().contains(resource)
    }

    pub fn hidden_field(&self) -> Option<String> {
        self.hidden_field.read().clone()
    }

    pub fn external_secrets(&self) -> &[Cache<ExternalSecret>] {
        &self.external_secrets
    }

    pub(super) fn health(&self) -> watch::Receiver<Health> {
        self.health.subscribe()
    }

    pub(super) async fn run(&self, cluster: &Cluster) -> Infallible {
        tokio::select! {
            never = self.definitions.run(&cluster.client) => never,
            never = self.follow_discovery(cluster) => never,
            never = self.follow_resources(cluster) => never,
            never = self.follow_external_secrets(&cluster.client) => never,
        }
    }

    async fn follow_discovery(&self, cluster: &Cluster) -> Infallible {
        loop {
            let complete = self.discover(cluster).await;
            let pause = if complete { REDISCOVERY } else { RETRY };
            if tokio::time::timeout(pause, self.optional_changed.notified()).await.is_ok() {
                // Once for a quick answer, and again when discovery has surely caught up.
                self.discover(cluster).await;
                tokio::time::sleep(CRD_LAG).await;
            }
        }
    }

    /// What cannot be asked about stays as it was last known.
    async fn discover(&self, cluster: &Cluster) -> bool {
        let Ok(Some(groups)) = client::get::<APIGroupList>(&cluster.client, "/apis").await else { return false };
        let offered: BTreeSet<_> =
            groups.groups.into_iter().flat_map(|g| g.versions).map(|v| v.group_version).collect();
        let (wanted, mut served, mut complete) = (wanted(), BTreeSet::new(), true);
        for api_version in offered.iter().filter(|offered| wanted.iter().any(|r| r.api_version == *offered)) {
            let found = client::discover(&cluster.client, api_version).await;
            complete &= found.is_ok();
            served.extend(wanted.iter().filter(|r| r.api_version == api_version).filter(|resource| match &found {
                Ok(found) => found.iter().any(|(plural, _)| plural == resource.plural),
                Err(_) => self.serves(resource),
            }));
        }
        if *self.served.borrow() != served {
            self.served.send_replace(served);
            cluster.enqueue_all();
        }
        self.health.send_replace(Health::Synced);
        complete
    }

    /// Watches the resources, afresh whenever their CRD changes: the cache may hold them as the old one pruned them.
    async fn follow_resources(&self, cluster: &Cluster) -> Infallible {
        let mut definitions = self.definitions.health().subscribe();
        let _ = definitions.wait_for(|health| *health == Health::Synced).await;
        futures::FutureExt::now_or_never(self.own_changed.notified());
        loop {
            let hidden = match client::get::<crd::Outline>(&cluster.client, &self.definitions.path(crd::NAME)).await {
                Ok(served) => served.and_then(|served| served.hidden_field()),
                Err(error) => {
                    tracing::warn!(cause = client::describe(&error), "cannot read the CRD; retrying");
                    tokio::time::sleep(RETRY).await;
                    continue;
                }
            };
            if let Some(field) = &hidden {
                tracing::error!("{}", crd::outdated(field));
            }
            *self.hidden_field.write() = hidden;
            cluster.enqueue_all();
            tokio::select! {
                never = cluster.resources.run(&cluster.client) => match never {},
                () = self.own_changed.notified() => {}
            }
            cluster.resources.health().send_replace(Health::Pending);
            tokio::time::sleep(CRD_LAG).await;
        }
    }

    async fn follow_external_secrets(&self, client: &Client) -> Infallible {
        let mut served = self.served.subscribe();
        let choose =
            |served: &BTreeSet<ApiResource>| EXTERNAL_SECRETS.iter().position(|resource| served.contains(resource));
        loop {
            let choice = choose(&served.borrow_and_update());
            let watch = async {
                match choice {
                    Some(index) => self.external_secrets[index].run(client).await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                never = watch => match never {},
                () = async { drop(served.wait_for(|served| choose(served) != choice).await) } => {}
            }
            self.external_secrets.iter().for_each(Cache::clear);
        }
    }
}
