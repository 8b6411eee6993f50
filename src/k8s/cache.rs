//! A watched collection, kept as summaries: memory follows what the operator needs, not what objects hold.

use std::{
    collections::{BTreeSet, HashSet},
    convert::Infallible,
    sync::{Arc, OnceLock},
};

use kube::Client;
use parking_lot::RwLock;
use serde::de::DeserializeOwned;
use tokio::sync::watch;

use super::{
    items::{ByKey, Items},
    watch::{Change, Collection, Object},
};

/// What is kept of an object.
pub trait Summary: DeserializeOwned + PartialEq + Send + Sync + 'static {}

impl<T: DeserializeOwned + PartialEq + Send + Sync + 'static> Summary for T {}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Health {
    Pending,
    Synced,
    Failed(String),
}

/// Hears of each change, as the key with the summary before and after.
type Listener<T> = Box<dyn Fn(&str, Option<&T>, Option<&T>) + Send + Sync>;

pub struct Cache<T, I = ByKey<T>> {
    pub collection: Collection,
    key: fn(&Object) -> String,
    state: RwLock<Store<I>>,
    health: watch::Sender<Health>,
    listener: OnceLock<Listener<T>>,
}

#[derive(Default)]
struct Store<I> {
    items: I,
    /// The highest resource version that the watch has delivered.
    seen: u64,
    /// During a list, the keys that it has not brought yet.
    unconfirmed: Option<HashSet<Arc<str>>>,
    /// The objects that exist and have never decoded. While there is one, absence from the cache proves nothing.
    undecodable: BTreeSet<String>,
}

impl<T: Summary, I: Items<T>> Cache<T, I> {
    pub fn new(collection: Collection) -> Self {
        Self::keyed(collection, |object| object.name().to_owned())
    }

    pub fn keyed(collection: Collection, key: fn(&Object) -> String) -> Self {
        let state = RwLock::default();
        Self { collection, key, state, health: watch::Sender::new(Health::Pending), listener: OnceLock::new() }
    }

    /// Sets the one listener. It runs with the cache unlocked.
    pub fn on_change(&self, listener: impl Fn(&str, Option<&T>, Option<&T>) + Send + Sync + 'static) {
        self.listener.get_or_init(|| Box::new(listener));
    }

    pub fn get(&self, key: &str) -> Option<Arc<T>> {
        self.get_versioned(key).map(|(_, item)| item)
    }

    /// An item with its resource version.
    pub fn get_versioned(&self, key: &str) -> Option<(u64, Arc<T>)> {
        self.state.read().items.get(key)
    }

    /// The items whose key begins with `prefix`.
    pub fn scan(&self, prefix: &str) -> Vec<(Arc<str>, Arc<T>)> {
        self.state.read().items.scan(prefix).collect()
    }

    /// What `pick` makes of each item.
    pub fn filter_map<U>(&self, pick: impl Fn(&T) -> Option<U>) -> Vec<U> {
        self.state.read().items.all().filter_map(pick).collect()
    }

    pub fn health(&self) -> &watch::Sender<Health> {
        &self.health
    }

    #[cfg(test)]
    fn is_synced(&self) -> bool {
        *self.health.borrow() == Health::Synced
    }

    /// The URL path of one object.
    pub fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.collection.path())
    }

    /// Takes in the answer to a write, so that the next reconcile does not repeat it before the watch catches up.
    pub fn absorb(&self, object: &Object) {
        self.put(object, false);
    }

    /// Forgets everything, for a collection that is no longer watched.
    pub fn clear(&self) {
        self.scan("").iter().for_each(|(key, _)| self.remove(key, u64::MAX));
        self.health.send_replace(Health::Pending);
    }

    pub async fn run(&self, client: &Client) -> Infallible {
        self.collection.follow(client, |change| self.handle(change)).await
    }

    fn handle(&self, change: Change) {
        match change {
            Change::Listing => {
                self.health.send_if_modified(|health| {
                    *health == Health::Synced && std::mem::replace(health, Health::Pending) == Health::Synced
                });
                let mut state = self.state.write();
                state.unconfirmed = Some(state.items.scan("").map(|(key, _)| key).collect());
                state.seen = 0;
                state.undecodable.clear();
            }
            Change::Put(object) => self.put(&object, true),
            Change::Deleted(object) => {
                let version = version_of(&object);
                self.state.write().seen = version;
                self.remove(&(self.key)(&object), version);
                self.mark_undecodable((self.key)(&object), false);
            }
            Change::Synced => {
                let gone = self.state.write().unconfirmed.take();
                gone.iter().flatten().for_each(|key| self.remove(key, u64::MAX));
                self.report_in_step();
            }
            Change::Failed(cause) => {
                if !matches!(*self.health.borrow(), Health::Failed(_)) {
                    tracing::warn!(path = self.collection.path(), cause, "cannot watch; retrying");
                    self.health.send_replace(Health::Failed(cause));
                }
            }
        }
    }

    fn put(&self, object: &Object, from_watch: bool) {
        let (key, version) = ((self.key)(object), version_of(object));
        let new = match serde_json::from_str(object.json.get()) {
            Ok(summary) => Arc::<T>::new(summary),
            Err(error) => {
                tracing::error!(path = self.path(object.name()), line = error.line(), "cannot decode");
                // It still exists, so what is known of it stays.
                self.state.write().unconfirmed.as_mut().map(|keys| keys.remove(key.as_str()));
                let is_unknown = from_watch && self.get(&key).is_none();
                return self.mark_undecodable(key, is_unknown);
            }
        };
        let old = {
            let mut state = self.state.write();
            // A list is accepted even when it is older, as it is after etcd has been restored.
            let listed = from_watch && state.unconfirmed.as_mut().map(|keys| keys.remove(key.as_str())).is_some();
            let old = state.items.get(&key);
            let superseded = old.as_ref().is_some_and(|(stored, _)| *stored > version);
            if from_watch {
                state.seen = state.seen.max(version);
            }
            if (superseded && !listed) || (!from_watch && version <= state.seen) {
                return;
            }
            state.items.insert(&key, version, new.clone());
            old.map(|(_, old)| old)
        };
        if old.as_ref() != Some(&new) {
            self.notify(&key, old.as_deref(), Some(&new));
        }
        self.mark_undecodable(key, false);
    }

    fn mark_undecodable(&self, key: String, undecodable: bool) {
        let mut state = self.state.write();
        let changed = if undecodable { state.undecodable.insert(key) } else { state.undecodable.remove(&key) };
        if changed && state.unconfirmed.is_none() {
            drop(state);
            self.report_in_step();
        }
    }

    /// Sets the health of a watch that works.
    fn report_in_step(&self) {
        if let Some(key) = self.state.read().undecodable.first() {
            self.health.send_replace(Health::Failed(format!("cannot decode {key}")));
        } else if matches!(self.health.send_replace(Health::Synced), Health::Failed(_)) {
            tracing::info!(path = self.collection.path(), "watching again");
        }
    }

    /// Removes the item unless it is newer than `version`.
    fn remove(&self, key: &str, version: u64) {
        let mut state = self.state.write();
        if let Some((_, old)) = state.items.get(key).filter(|(stored, _)| *stored <= version) {
            state.items.remove(key);
            drop(state);
            self.notify(key, Some(&old), None);
        }
    }

    fn notify(&self, key: &str, old: Option<&T>, new: Option<&T>) {
        if let Some(listener) = self.listener.get() {
            listener(key, old, new);
        }
    }
}

impl<T: Summary> Cache<T> {
    pub fn keys_where(&self, wanted: impl Fn(&str, &T) -> bool) -> Vec<Arc<str>> {
        let state = self.state.read();
        state.items.iter().filter(|(key, (_, item))| wanted(key, item)).map(|(key, _)| key.clone()).collect()
    }

    pub fn count(&self) -> usize {
        self.state.read().items.len()
    }
}

fn version_of(object: &Object) -> u64 {
    object.version().parse().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[derive(serde::Deserialize, PartialEq)]
    struct Versioned {
        metadata: BTreeMap<String, String>,
    }

    fn object(name: &str, version: u32) -> Object {
        serde_json::from_str(&format!(r#"{{"metadata":{{"name":"{name}","resourceVersion":"{version}"}}}}"#)).unwrap()
    }

    fn synced() -> Cache<Versioned> {
        let cache = Cache::new(Collection::new("v1", "secrets", None));
        [Change::Listing, Change::Put(object("a", 1)), Change::Synced]
            .into_iter()
            .for_each(|change| cache.handle(change));
        cache
    }

    #[test]
    fn a_late_event_does_not_undo_a_write() {
        let cache = synced();
        cache.absorb(&object("a", 5));
        cache.handle(Change::Put(object("a", 2)));
        cache.handle(Change::Deleted(object("a", 3)));
        assert_eq!(cache.get("a").unwrap().metadata["resourceVersion"], "5");
    }

    #[test]
    fn a_late_answer_does_not_revive_a_deleted_object() {
        let cache = synced();
        cache.handle(Change::Deleted(object("a", 6)));
        cache.absorb(&object("a", 5));
        assert!(cache.get("a").is_none());
    }

    #[test]
    fn an_object_that_does_not_decode_is_never_taken_for_absent() {
        let broken = |name: &str| {
            let json = format!(r#"{{"metadata":{{"name":"{name}","resourceVersion":"2","labels":7}}}}"#);
            Change::Put(serde_json::from_str(&json).unwrap())
        };
        let cache = synced();
        [Change::Listing, broken("a"), Change::Synced].into_iter().for_each(|change| cache.handle(change));
        assert!(cache.get("a").is_some() && cache.is_synced());
        cache.handle(broken("b"));
        assert_eq!(*cache.health().borrow(), Health::Failed("cannot decode b".into()));
        cache.handle(Change::Put(object("b", 3)));
        assert!(cache.is_synced());
    }

    #[test]
    fn only_a_finished_list_removes_objects() {
        let cache = synced();
        [Change::Listing, Change::Failed("forbidden".into()), Change::Listing]
            .into_iter()
            .for_each(|c| cache.handle(c));
        assert!(cache.get("a").is_some() && !cache.is_synced());
        cache.handle(Change::Synced);
        assert!(cache.get("a").is_none() && cache.is_synced());
    }
}
