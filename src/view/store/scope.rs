//! Changing a store's namespaces. Those that join are read aside, and nothing shows until the whole change does.

use std::collections::{BTreeMap, HashSet};

use super::{Namespace, Store, Unavailable, keys_in, vouch};
use crate::{
    k8s::watch::Change,
    resource::scope::Names,
    view::entry::{Entry, Key, key_of},
};

#[derive(Default)]
pub(super) struct Joining {
    entries: BTreeMap<Key, Entry>,
    is_read: bool,
    failure: Option<String>,
}

impl Store {
    /// Makes room for the wanted namespaces that it lacks, and forgets those that were about to join and are not wanted.
    pub fn prepare(&self, wanted: &Names) {
        let state = &mut *self.state.write();
        state.joining.retain(|name, _| wanted.contains(name));
        for name in wanted.iter().filter(|name| !state.namespaces.contains_key(*name)) {
            state.joining.entry(name.clone()).or_default();
        }
    }

    pub(super) fn stage(&self, namespace: &str, joining: &mut Joining, change: Change) {
        match change {
            Change::Listing => (joining.entries, joining.is_read) = (BTreeMap::new(), false),
            Change::Put(object) => {
                joining.entries.remove(&key_of(&object));
                joining.entries.extend(self.entry_of(object).map(|entry| (entry.key.clone(), entry)));
            }
            Change::Deleted(object) => drop(joining.entries.remove(&key_of(&object))),
            Change::Synced => (joining.is_read, joining.failure) = (true, None),
            Change::Failed(cause) => {
                if joining.failure.is_none() {
                    tracing::warn!(namespace, kind = self.kind, cause, "cannot read a namespace that is to join");
                }
                (joining.is_read, joining.failure) = (false, Some(cause));
            }
        }
    }

    pub fn is_prepared(&self) -> bool {
        self.state.read().joining.values().all(|joining| joining.is_read)
    }

    /// It fails while a namespace that is to join cannot be read.
    pub fn check_joining(&self) -> Result<(), Unavailable> {
        vouch(self.state.read().joining.iter().filter_map(|(name, joining)| Some((name, joining.failure.as_ref()?))))
    }

    /// Makes the change that is prepared, and returns how many objects came or went. Arrivals come first, so that a
    /// name which moves between namespaces is never absent.
    pub fn commit(&self, wanted: &Names) -> u64 {
        let state = &mut *self.state.write();
        let (version, bytes) = (state.version, state.history_bytes);
        state.allowance = usize::MAX;
        for (name, joining) in std::mem::take(&mut state.joining) {
            joining.entries.into_values().for_each(|entry| self.insert(state, entry));
            state.namespaces.insert(name, Namespace { problem: None, unconfirmed: HashSet::new() });
        }
        let leaving: Vec<_> = state.namespaces.extract_if(.., |name, _| !wanted.contains(name)).collect();
        for (name, _) in leaving {
            keys_in(&state.objects, &name).collect::<Vec<_>>().iter().for_each(|key| self.remove(state, key));
        }
        state.allowance = state.history_bytes - bytes;
        self.prime(state);
        self.changed.send_replace(());
        state.version - version
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::tests::{names, primed, put},
        *,
    };

    fn scope(names: &[&str]) -> Names {
        names.iter().map(ToString::to_string).collect()
    }

    #[test]
    fn nothing_shows_until_the_commit_and_then_arrivals_come_first() {
        let ((store, version), wanted) = (primed(), scope(&["a", "c"]));
        store.prepare(&wanted);
        store.apply("c", Change::Listing);
        put(&store, "c", "three", 1);
        assert!(!store.is_prepared());
        store.apply("c", Change::Synced);
        assert!(store.is_prepared() && store.changes(version).unwrap().is_empty());
        assert_eq!(names(&store, None).unwrap(), ["one", "two"]);

        assert_eq!(store.commit(&wanted), 2);
        let arrivals: Vec<bool> = store.changes(version).unwrap().iter().map(|record| record.new.is_some()).collect();
        assert_eq!(arrivals, [true, false]);
        assert_eq!(names(&store, None).unwrap(), ["one", "three"]);
        assert!(store.covers("c") && !store.covers("b"));
    }

    #[test]
    fn an_unreadable_namespace_does_not_join_and_holds_up_no_other() {
        let (store, _) = primed();
        store.prepare(&scope(&["a", "c"]));
        [Change::Listing, Change::Failed("forbidden".into())].into_iter().for_each(|change| store.apply("c", change));
        put(&store, "a", "three", 2);
        assert!(!store.is_prepared());
        assert_eq!(store.check_joining().unwrap_err().to_string(), "cannot vouch for the namespaces c: forbidden");
        assert_eq!(names(&store, None).unwrap(), ["one", "three", "two"]);

        store.prepare(&scope(&["a"]));
        assert!(store.is_prepared() && store.check_joining().is_ok());
    }

    #[test]
    fn a_watch_keeps_its_place_over_a_change_that_is_larger_than_the_history() {
        let ((store, version), wanted) = (primed(), scope(&["a", "b", "c"]));
        let cursor = store.open_cursor(version);
        store.prepare(&wanted);
        (0..2000).for_each(|index| put(&store, "c", &format!("n{index}"), 1));
        store.apply("c", Change::Synced);
        store.commit(&wanted);
        put(&store, "a", "one", 2);
        assert_eq!(store.changes(version).unwrap()[0].version, version + 1);
        assert!(!store.has_delivered());
        drop(cursor);
        assert!(store.has_delivered());
    }
}
