//! The journal as its gate reads and writes it.

use std::convert::Infallible;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::{Client, ResourceExt, core::PartialObjectMeta};
use parking_lot::Mutex;
use tokio::sync::mpsc::UnboundedSender;

use super::{JournalError, encode, fetch, names, open, path, read_all, read_pages};
use crate::{
    gate::{
        io::hashed::Hashed,
        model::history::Page,
        plan::{KnownShard, Ledger},
        sync::{Event, Save, StoredLedger},
    },
    k8s::{
        client,
        watch::{Change, Collection},
    },
    resource::{
        Finding, NameState,
        gate::{GateSettings, KNOWN, NAMES, ORDERS, REPORT, SHARDS, page_name, shard_name},
    },
    syntax::digest::canonical,
    syntax::hash::hash,
};

pub struct Store {
    client: Client,
    namespace: String,
    ledger: String,
    /// The version that a write of the ledger must follow, so that of two gates one fails.
    version: Mutex<Option<String>>,
    /// A digest of each shard of states that has been stored.
    states: Mutex<[Option<u64>; SHARDS]>,
}

impl Store {
    pub fn new(client: Client, settings: &GateSettings) -> Self {
        let (namespace, ledger) = (settings.namespace.clone(), settings.ledger.clone());
        Self { client, namespace, ledger, version: Mutex::default(), states: Mutex::default() }
    }

    pub async fn follow_orders(&self, events: &UnboundedSender<Event>) -> Infallible {
        let (ledger, mut last) = (Collection::new("v1", "configmaps", Some(&self.namespace)).named(&self.ledger), None);
        let sink = |change| {
            let Change::Put(object) = change else { return };
            let Ok(found) = serde_json::from_str::<PartialObjectMeta>(object.json.get()) else { return };
            let seen = Some((found.metadata.uid, found.metadata.annotations.and_then(|mut all| all.remove(ORDERS))));
            if seen != last {
                last = seen;
                drop(events.send(Event::OrdersChanged));
            }
        };
        ledger.metadata_only().follow(&self.client, sink).await
    }

    pub async fn load_ledger(&self) -> Result<Box<StoredLedger>, JournalError> {
        let stored = fetch(&self.client, &self.namespace, &self.ledger).await?;
        *self.version.lock() = stored.resource_version();
        Ok(open(&stored)?.into())
    }

    pub async fn load_history(&self) -> Result<(Vec<Page>, Vec<KnownShard>), JournalError> {
        // The shards of states may have gone with the ledger.
        *self.states.lock() = Default::default();
        let shards =
            read_all(&self.client, &self.namespace, (0..SHARDS).map(|shard| shard_name(&self.ledger, KNOWN, shard)));
        futures::try_join!(read_pages(&self.client, &self.namespace, &self.ledger), shards)
    }

    /// The operator lets a preview read it, if it exists.
    pub async fn load_baseline(&self, name: &str) -> Result<Option<(Box<Ledger>, Vec<KnownShard>)>, JournalError> {
        let ledger = match fetch(&self.client, &self.namespace, name).await {
            Err(JournalError::Missing(_)) => return Ok(None),
            stored => open(&stored?)?.ledger,
        };
        let shards = (0..SHARDS).map(|shard| shard_name(name, KNOWN, shard));
        Ok(Some((ledger.into(), read_all(&self.client, &self.namespace, shards).await?)))
    }

    pub async fn load_states(&self) -> Vec<NameState> {
        let shards = names::read_shards(&self.client, &self.namespace, &self.ledger).await.unwrap_or_default();
        shards.into_iter().flat_map(|shard| shard.states).collect()
    }

    /// Returns the new version.
    async fn write(&self, name: &str, patch: &ConfigMap) -> Result<Option<String>, JournalError> {
        let stored: PartialObjectMeta = client::merge(&self.client, &path(&self.namespace, name), patch).await?;
        Ok(stored.metadata.resource_version)
    }

    pub async fn save(&self, Save { shards, ledger, report, pages, .. }: Save) -> Result<(), JournalError> {
        for (index, shard) in shards.iter().enumerate() {
            let name = shard_name(&self.ledger, KNOWN, index);
            self.write(&name, &encode(&name, shard)?).await?;
        }
        if let Some(report) = report {
            let mut patch =
                ledger.as_ref().map_or_else(|| Ok(ConfigMap::default()), |ledger| encode(&self.ledger, ledger))?;
            patch.metadata.resource_version = ledger.and(self.version.lock().clone());
            patch.annotations_mut().insert(REPORT.into(), canonical(&report));
            let version = self.write(&self.ledger, &patch).await?;
            *self.version.lock() = version;
        }
        for page in &pages {
            let name = page_name(&self.ledger, page.number);
            self.write(&name, &encode(&name, page)?).await?;
        }
        Ok(())
    }

    /// Writes the shards that have changed.
    pub async fn save_states(&self, states: &[Hashed<'_>], findings: Vec<Finding>) {
        let mut shards: [(names::Shard<&NameState>, Vec<u64>); SHARDS] = Default::default();
        for one in states {
            let (own, digests) = &mut shards[names::shard_of(one.name)];
            own.states.push(one.state);
            digests.push(one.digest);
        }
        findings.into_iter().for_each(|found| shards[names::shard_of(hash(&found.name))].0.findings.push(found));
        for (index, (own, digests)) in shards.into_iter().enumerate() {
            let (name, digest) = (shard_name(&self.ledger, NAMES, index), Some(hash((digests, &own.findings))));
            if self.states.lock()[index] == digest {
                continue;
            }
            match async { self.write(&name, &names::encode_shard(&name, own)?).await }.await {
                Ok(_) => self.states.lock()[index] = digest,
                Err(error) => return tracing::warn!(%error, "cannot store the states of the names"),
            }
        }
    }
}
