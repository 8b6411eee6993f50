//! One resource's objects from all namespaces, with one order of changes.

mod scope;

use std::{
    collections::{BTreeMap, HashSet, VecDeque},
    sync::{
        Arc, Weak,
        atomic::{AtomicU64, Ordering},
    },
    time::{SystemTime, UNIX_EPOCH},
};

use kube::core::{Selector, SelectorExt};
use parking_lot::{Mutex, RwLock};
use tokio::sync::watch;

use super::{
    EVERY_NAMESPACE,
    entry::{Entry, Key, Sample, annotations_of, key_of},
    inventory::Snapshot,
    presenter::Presenter,
};
use crate::{
    k8s::watch::{Change, Object},
    resource::scope::Names,
    syntax::text::listed,
};

/// How much history is kept for watches to resume from. A client that is further behind lists again.
const HISTORY_BYTES: usize = 1024 * 1024;

#[derive(Clone)]
pub struct Record {
    pub version: u64,
    pub old: Option<Arc<Entry>>,
    pub new: Option<Arc<Entry>>,
}

impl Record {
    fn size(&self) -> usize {
        self.old.iter().chain(&self.new).map(|entry| entry.size()).sum()
    }
}

pub struct Store {
    pub api_version: String,
    pub kind: String,
    /// An object whose annotations do not match counts as absent.
    annotations: Selector,
    presenter: Presenter,
    sample: Sample,
    state: RwLock<Contents>,
    /// The version up to which each open watch has been served.
    cursors: Mutex<Vec<Weak<AtomicU64>>>,
    /// Ticks on every change.
    pub changed: watch::Sender<()>,
}

struct Contents {
    objects: BTreeMap<Key, Arc<Entry>>,
    namespaces: BTreeMap<String, Namespace>,
    joining: BTreeMap<String, scope::Joining>,
    version: u64,
    /// The changes up to `version`, which have consecutive versions.
    history: VecDeque<Record>,
    history_bytes: usize,
    /// What the last change of scope put into the history. A watch must not lose its place over that.
    allowance: usize,
    /// Whether every namespace has been listed once. Before that, no version describes a complete state.
    primed: bool,
}

struct Namespace {
    /// Why its objects cannot be vouched for.
    problem: Option<String>,
    /// During a list, the objects that it has not brought yet.
    unconfirmed: HashSet<Key>,
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum Unavailable {
    #[error("{0}")]
    Incomplete(String),
    #[error("too old resource version; list again")]
    Expired,
}

const NOT_SYNCED: &str = "not read yet";

impl Store {
    pub fn new(api_version: &str, kind: &str, namespaces: &Names) -> Self {
        let unread =
            |name: &String| (name.clone(), Namespace { problem: Some(NOT_SYNCED.into()), unconfirmed: HashSet::new() });
        // Starting from the clock puts every version of an earlier process before this one's history.
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let state = Contents {
            objects: BTreeMap::new(),
            namespaces: namespaces.iter().map(unread).collect(),
            version: now.as_secs() * 1_000_000 + u64::from(now.subsec_micros()),
            history: VecDeque::new(),
            history_bytes: 0,
            allowance: 0,
            joining: BTreeMap::new(),
            primed: namespaces.is_empty(),
        };
        Self {
            api_version: api_version.into(),
            kind: kind.into(),
            annotations: Selector::default(),
            presenter: Presenter::default(),
            sample: Sample::default(),
            state: RwLock::new(state),
            cursors: Mutex::default(),
            changed: watch::Sender::new(()),
        }
    }

    pub fn filtered(self, annotations: Selector) -> Self {
        Self { annotations, ..self }
    }

    pub fn presented(self, presenter: Presenter) -> Self {
        Self { presenter, ..self }
    }

    /// Takes in what one namespace's watch reports. Only a finished list or a deletion removes an object.
    pub fn apply(&self, namespace: &str, change: Change) {
        let mut state = self.state.write();
        let Contents { objects, namespaces, joining, .. } = &mut *state;
        if let Some(joining) = joining.get_mut(namespace) {
            return self.stage(namespace, joining, change);
        }
        let Some(progress) = namespaces.get_mut(namespace) else { return };
        match change {
            Change::Listing => {
                progress.problem.get_or_insert_with(|| NOT_SYNCED.into());
                progress.unconfirmed = keys_in(objects, namespace).collect();
            }
            Change::Failed(cause) => {
                if progress.problem.as_deref().is_none_or(|problem| problem == NOT_SYNCED) {
                    tracing::warn!(
                        namespace,
                        kind = self.kind,
                        cause,
                        "cannot read a namespace; keeping what is known of it"
                    );
                }
                progress.problem = Some(cause);
            }
            Change::Put(object) => {
                progress.unconfirmed.remove(&key_of(&object));
                self.put(&mut state, object);
            }
            Change::Deleted(object) => self.remove(&mut state, &key_of(&object)),
            Change::Synced => {
                progress.problem = None;
                for key in std::mem::take(&mut progress.unconfirmed) {
                    self.remove(&mut state, &key);
                }
                self.prime(&mut state);
            }
        }
        drop(state);
        self.changed.send_replace(());
    }

    fn prime(&self, state: &mut Contents) {
        if !state.primed && state.check_complete().is_ok() {
            tracing::info!(kind = self.kind, objects = state.objects.len(), "read every namespace");
            state.primed = true;
        }
    }

    fn put(&self, state: &mut Contents, object: Object) {
        let key = key_of(&object);
        if state.objects.get(&key).is_some_and(|stored| *stored.upstream_version == *object.version()) {
            return;
        }
        match self.entry_of(object) {
            Some(entry) => self.insert(state, entry),
            None => self.remove(state, &key),
        }
    }

    /// There is none for an object that the filter leaves out.
    fn entry_of(&self, mut object: Object) -> Option<Entry> {
        let findings = self.presenter.present(&mut object);
        if !self.annotations.selects_all() && !self.annotations.matches(&annotations_of(&object)) {
            return None;
        }
        // The watch has already decoded this JSON as an object with metadata.
        let mut entry = Entry::new(&object, &self.api_version, &self.kind, &self.sample).ok()?;
        entry.findings = findings;
        Some(entry)
    }

    fn insert(&self, state: &mut Contents, mut entry: Entry) {
        entry.version = state.version + 1;
        // A namespace's objects share one copy of its name.
        if let Some((namespace, _)) =
            keys_in(&state.objects, &entry.key.0.clone()).next().filter(|key| key.0 == entry.key.0)
        {
            entry.key.0 = namespace;
        }
        let new = Arc::new(entry);
        // The map would keep the old entry's key, which is then a second copy.
        let old = state.objects.remove(&new.key);
        state.objects.insert(new.key.clone(), new.clone());
        self.presenter.announce(old.as_deref(), Some(&new));
        state.record(old, Some(new));
    }

    fn remove(&self, state: &mut Contents, key: &Key) {
        if let Some(old) = state.objects.remove(key) {
            self.presenter.announce(Some(&old), None);
            state.record(Some(old), None);
        }
    }

    /// What ownership records call its objects, if they ask a gate for names.
    pub fn source_label(&self) -> Option<&'static str> {
        self.presenter.kind.map(|(_, kind)| kind.label)
    }

    pub fn flawed(&self) -> Vec<Arc<Entry>> {
        self.state.read().objects.values().filter(|entry| !entry.findings.flaws.is_empty()).cloned().collect()
    }

    pub fn copy(&self) -> Snapshot {
        let state = self.state.read();
        Snapshot {
            kind: self.presenter.kind,
            is_filtered: !self.annotations.selects_all(),
            namespaces: state.namespaces.keys().cloned().collect(),
            entries: state.objects.values().cloned().collect(),
        }
    }

    pub fn is_primed(&self) -> bool {
        self.state.read().primed
    }

    pub fn covers(&self, namespace: &str) -> bool {
        [namespace, EVERY_NAMESPACE].iter().any(|name| self.state.read().namespaces.contains_key(*name))
    }

    pub fn check_complete(&self) -> Result<(), Unavailable> {
        self.state.read().check_complete()
    }

    pub fn get(&self, key: &Key) -> Option<Arc<Entry>> {
        self.state.read().objects.get(key).cloned()
    }

    /// Every object in key order, now or as of an earlier version, with that version.
    pub fn snapshot(&self, at: Option<u64>) -> Result<(u64, Vec<Arc<Entry>>), Unavailable> {
        let state = self.state.read();
        state.check_complete()?;
        let version = at.unwrap_or(state.version);
        let mut objects: BTreeMap<&Key, &Arc<Entry>> = state.objects.iter().collect();
        for Record { old, new, .. } in state.since(version)?.rev() {
            if let Some(new) = new {
                objects.remove(&new.key);
            }
            objects.extend(old.iter().map(|old| (&old.key, old)));
        }
        Ok((version, objects.into_values().cloned().collect()))
    }

    /// Registers a watch, which is to keep its version there.
    pub fn open_cursor(&self, version: u64) -> Arc<AtomicU64> {
        let (cursor, mut cursors) = (Arc::new(AtomicU64::new(version)), self.cursors.lock());
        cursors.retain(|cursor| cursor.strong_count() > 0);
        cursors.push(Arc::downgrade(&cursor));
        cursor
    }

    /// Whether every open watch has been served every change.
    pub fn has_delivered(&self) -> bool {
        let version = self.state.read().version;
        self.cursors.lock().iter().filter_map(Weak::upgrade).all(|cursor| cursor.load(Ordering::Relaxed) == version)
    }

    /// The next changes after `version`.
    pub fn changes(&self, version: u64) -> Result<Vec<Record>, Unavailable> {
        Ok(self.state.read().since(version)?.take(64).cloned().collect())
    }
}

fn keys_in(objects: &BTreeMap<Key, Arc<Entry>>, namespace: &str) -> impl Iterator<Item = Key> {
    let first = if namespace == EVERY_NAMESPACE { "" } else { namespace };
    let keys = objects.range((first.into(), "".into())..).map(|(key, _)| key);
    keys.take_while(move |key| [EVERY_NAMESPACE, &*key.0].contains(&namespace)).cloned()
}

fn vouch<'a>(unread: impl Iterator<Item = (&'a String, &'a String)>) -> Result<(), Unavailable> {
    let mut unread = unread.peekable();
    let Some((_, cause)) = unread.peek().copied() else { return Ok(()) };
    let names = listed(unread.map(|(name, _)| name));
    Err(Unavailable::Incomplete(format!("cannot vouch for the namespaces {names}: {cause}")))
}

impl Contents {
    fn check_complete(&self) -> Result<(), Unavailable> {
        vouch(self.namespaces.iter().filter_map(|(name, namespace)| Some((name, namespace.problem.as_ref()?))))
    }

    fn since(&self, version: u64) -> Result<impl DoubleEndedIterator<Item = &Record>, Unavailable> {
        let behind = self.version.checked_sub(version).and_then(|behind| usize::try_from(behind).ok());
        let start = behind.and_then(|behind| self.history.len().checked_sub(behind)).filter(|_| self.primed);
        start.map(|start| self.history.range(start..)).ok_or(Unavailable::Expired)
    }

    fn record(&mut self, old: Option<Arc<Entry>>, new: Option<Arc<Entry>>) {
        self.version += 1;
        if self.primed {
            let record = Record { version: self.version, old, new };
            self.history_bytes += record.size();
            self.history.push_back(record);
            while self.history_bytes > HISTORY_BYTES.saturating_add(self.allowance) && self.history.len() > 1 {
                self.history_bytes -= self.history.pop_front().map_or(0, |oldest| oldest.size());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    pub(super) fn put(store: &Store, namespace: &str, name: &str, version: usize) {
        let metadata = json!({"namespace": namespace, "name": name, "resourceVersion": version.to_string()});
        let object = json!({"metadata": metadata, "spec": "x".repeat(1000)}).to_string();
        store.apply(namespace, Change::Put(serde_json::from_str(&object).unwrap()));
    }

    pub(super) fn names(store: &Store, at: Option<u64>) -> Result<Vec<String>, Unavailable> {
        store.snapshot(at).map(|(_, entries)| entries.iter().map(|entry| entry.key.1.to_string()).collect())
    }

    pub(super) fn primed() -> (Store, u64) {
        let store = Store::new("v1", "Service", &["a".into(), "b".into()].into());
        for (namespace, name) in [("a", "one"), ("b", "two")] {
            assert!(matches!(store.snapshot(None), Err(Unavailable::Incomplete(_))));
            store.apply(namespace, Change::Listing);
            put(&store, namespace, name, 1);
            store.apply(namespace, Change::Synced);
        }
        let version = store.snapshot(None).unwrap().0;
        (store, version)
    }

    #[test]
    fn an_unreadable_namespace_fails_lists_and_deletes_nothing() {
        let (store, version) = primed();
        [Change::Failed("forbidden".into()), Change::Listing].into_iter().for_each(|change| store.apply("b", change));
        put(&store, "a", "three", 2);
        let cause = "cannot vouch for the namespaces b: forbidden";
        assert_eq!(names(&store, None), Err(Unavailable::Incomplete(cause.into())));
        assert!(matches!(store.changes(version).unwrap()[..], [Record { old: None, new: Some(_), .. }]));
    }

    #[test]
    fn a_new_list_yields_only_the_differences_and_old_versions_stay_readable() {
        let (store, version) = primed();
        store.apply("a", Change::Listing);
        put(&store, "a", "one", 1);
        store.apply("a", Change::Synced);
        [Change::Listing, Change::Synced].into_iter().for_each(|change| store.apply("b", change));
        assert!(matches!(store.changes(version).unwrap()[..], [Record { old: Some(_), new: None, .. }]));
        assert_eq!(names(&store, None).unwrap(), ["one"]);
        assert_eq!(names(&store, Some(version)).unwrap(), ["one", "two"]);
    }

    #[test]
    fn a_version_outside_the_history_is_expired() {
        let (store, version) = primed();
        for outside in [1, version - 1, version + 1] {
            assert_eq!(store.changes(outside).err(), Some(Unavailable::Expired));
        }
        (2..1000).for_each(|upstream| put(&store, "a", "one", upstream));
        assert_eq!(store.changes(version).err(), Some(Unavailable::Expired));
    }
}
