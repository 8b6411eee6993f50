//! What the view knows of its objects, for the gate beside it.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, OnceLock},
    time::Duration,
};

use k8s_openapi::api::core::v1::ObjectReference;
use kube::core::PartialObjectMeta;
use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

use super::{entry::Entry, scope_lock::ScopeLock, store::Store};
use crate::names::Flawed;

pub(super) const NAMESPACES: &str = "v1/namespaces";

/// What the collector gets to take in a change of scope that it has been sent: this much, and more for each object.
const SETTLING: Duration = Duration::from_millis(100);
const SETTLING_EACH: Duration = Duration::from_micros(250);
/// A watch that nobody reads must not stop the syncs.
const LONGEST_DELIVERY: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Objects {
    pub(super) stores: OnceLock<BTreeMap<String, Arc<Store>>>,
    /// Told of each change that could change a plan.
    pub changed: Notify,
    /// By namespace, how often an object's names or addresses have changed since these were last taken.
    pub(super) arrivals: Mutex<BTreeMap<String, u64>>,
    pub scope_lock: ScopeLock,
    /// By source, when each object last changed that the collector may not have read yet.
    revised: Mutex<HashMap<String, Instant>>,
}

impl Objects {
    /// Waits until every resource has been read once.
    pub async fn read(&self) {
        while !self.stores.get().is_some_and(|stores| stores.values().all(|store| store.is_primed())) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    pub fn take_arrivals(&self) -> BTreeMap<String, u64> {
        std::mem::take(&mut self.arrivals.lock())
    }

    /// A change of scope is whole, so its arrivals are no sign of more to come.
    pub(super) fn change_scope<T>(&self, commit: impl FnOnce() -> T) -> T {
        let (before, outcome) = (self.take_arrivals(), commit());
        *self.arrivals.lock() = before;
        outcome
    }

    /// Waits until the collector has had the whole of a change of scope, with which `moved` objects came or went.
    pub(super) async fn settle(&self, moved: u64) {
        let Some(stores) = self.stores.get().filter(|_| moved > 0) else { return };
        let delivery = async {
            while !stores.values().all(|store| store.has_delivered()) {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        let _ = tokio::time::timeout(LONGEST_DELIVERY, delivery).await;
        tokio::time::sleep(SETTLING + SETTLING_EACH.saturating_mul(moved.try_into().unwrap_or(u32::MAX))).await;
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = (&'static str, &Store)> {
        self.stores.get().into_iter().flatten().filter_map(|(_, store)| Some((store.source_label()?, &**store)))
    }

    pub(super) fn note_revision(&self, source: &str) {
        self.revised.lock().insert(source.into(), Instant::now());
    }

    /// Takes out the sources whose last change was before this.
    pub fn take_revised(&self, before: Instant) -> Vec<String> {
        let mut revised = self.revised.lock();
        let taken = revised.extract_if(|_, at| *at < before).map(|(source, _)| source).collect();
        revised.shrink_to_fit();
        taken
    }

    /// There is none until its last change has been taken out.
    pub fn revision(&self, source: &str) -> Option<u64> {
        Some(self.entry(source)?.1.findings.revision).filter(|_| !self.revised.lock().contains_key(source))
    }

    pub fn covers(&self, namespace: &str) -> bool {
        self.sources().any(|(_, store)| store.covers(namespace))
    }

    fn entry(&self, source: &str) -> Option<(&Store, Arc<Entry>)> {
        let (label, rest) = source.split_once('/')?;
        let (namespace, name) = rest.split_once('/')?;
        let stores = self.sources().filter(|(own, _)| *own == label);
        stores.into_iter().find_map(|(_, store)| Some((store, store.get(&(namespace.into(), name.into()))?)))
    }

    /// The object behind a source such as `ingress/team-a/shop`, and when it was made.
    pub fn find(&self, source: &str) -> Option<(ObjectReference, i64)> {
        let (store, entry) = self.entry(source)?;
        let metadata = serde_json::from_str::<PartialObjectMeta>(&entry.json(entry.version)).ok()?.metadata;
        let reference = ObjectReference {
            api_version: Some(store.api_version.clone()),
            kind: Some(store.kind.clone()),
            namespace: metadata.namespace,
            name: metadata.name,
            uid: metadata.uid,
            ..ObjectReference::default()
        };
        Some((reference, metadata.creation_timestamp.map_or(0, |time| time.0.as_second())))
    }

    pub fn flaws(&self) -> Vec<Flawed> {
        let mut found = Vec::new();
        for (label, store) in self.sources() {
            for entry in store.flawed() {
                let (source, findings) = (entry.source(label), &entry.findings);
                let is_hidden = findings.is_hidden;
                found.extend(findings.flaws.iter().map(|flaw| Flawed {
                    source: source.clone(),
                    flaw: flaw.clone(),
                    is_hidden,
                }));
            }
        }
        found
    }
}
