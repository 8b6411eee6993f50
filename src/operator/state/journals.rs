//! The objects of the gates' journals. They are watched only once a resource has a gate.

use std::{convert::Infallible, sync::Arc, time::Duration};

use kube::Client;
use smol_str::SmolStr;
use tokio::sync::Notify;

use crate::{
    decide::observed::JournalPart,
    k8s::{
        cache::{Cache, Health},
        items::{ByGroup, GroupMember},
        watch::Collection,
    },
    render::{Binding, JournalKind},
    resource::gate::{GateReport, JOURNAL_LABEL, JOURNAL_SUFFIX, journal_prefix},
};

const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
#[error("cannot watch the gate's journal, as the chart's RBAC lets the operator: {0}")]
pub struct Unwatched(String);

type Parts = Cache<JournalPart, ByGroup<JournalPart>>;

impl GroupMember for JournalPart {
    fn split_key(name: &str) -> (&str, &str) {
        name.split_at(name.rfind(JOURNAL_SUFFIX).map_or(name.len(), |start| start + JOURNAL_SUFFIX.len()))
    }
}

pub struct Journals {
    pub caches: [(JournalKind, Parts); 3],
    needed: Notify,
}

impl Journals {
    pub(super) fn new(namespace: &str) -> Self {
        let kinds = [
            (JournalKind::ConfigMap, "v1", "configmaps"),
            (JournalKind::Role, Binding::API_VERSION, "roles"),
            (JournalKind::RoleBinding, Binding::API_VERSION, "rolebindings"),
        ];
        let caches = kinds.map(|(kind, api_version, plural)| {
            (
                kind,
                Cache::new(
                    Collection::new(api_version, plural, Some(namespace)).labelled(JOURNAL_LABEL).metadata_only(),
                ),
            )
        });
        Self { caches, needed: Notify::new() }
    }

    pub(super) async fn run(&self, client: &Client) -> Infallible {
        self.needed.notified().await;
        futures::future::select_all(self.caches.iter().map(|(_, cache)| Box::pin(cache.run(client)))).await.0
    }

    pub fn of_kind(&self, kind: JournalKind) -> &Parts {
        &self.caches[kind as usize].1
    }

    /// Each gate's report, with the name of its resource.
    pub fn reports(&self) -> Vec<(SmolStr, Arc<GateReport>)> {
        self.of_kind(JournalKind::ConfigMap).filter_map(|part| Some((part.resource.clone(), part.report.clone()?)))
    }

    /// Starts the watches, and waits for them.
    pub async fn require(&self) -> Result<(), Unwatched> {
        self.needed.notify_one();
        for (_, cache) in &self.caches {
            let mut health = cache.health().subscribe();
            let _ = tokio::time::timeout(PATIENCE, health.wait_for(|health| *health != Health::Pending)).await;
            match health.borrow().clone() {
                Health::Synced => {}
                Health::Pending => return Err(Unwatched("the list has not ended".into())),
                Health::Failed(cause) => return Err(Unwatched(cause)),
            }
        }
        Ok(())
    }

    pub fn of_resource(&self, resource: &str) -> impl Iterator<Item = ((JournalKind, String), Arc<JournalPart>)> {
        let prefix = journal_prefix(resource);
        self.caches.iter().flat_map(move |(kind, cache)| {
            let parts = cache.scan(&prefix).into_iter().filter(move |(_, part)| *part.resource == *resource);
            parts.map(|(name, part)| ((*kind, name.to_string()), part))
        })
    }
}
