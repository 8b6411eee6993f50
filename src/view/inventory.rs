//! The view's objects at one moment, from which the gate tells the cause of a change.

use std::{collections::BTreeMap, sync::Arc};

use super::{EVERY_NAMESPACE, Objects, entry::Entry, objects::NAMESPACES};
use crate::{
    names::{Inventory, Presence, namespace_of},
    resource::{
        scope::Names,
        sources::{Kind, SourceType},
    },
};

/// Of one store. The entries are shared with it.
pub struct Snapshot {
    pub kind: Option<(SourceType, &'static Kind)>,
    /// Whether the store leaves out objects by their annotations.
    pub is_filtered: bool,
    pub namespaces: Names,
    /// In the order of their keys.
    pub entries: Vec<Arc<Entry>>,
}

impl Snapshot {
    fn get(&self, namespace: &str, name: &str) -> Option<&Entry> {
        let place = self.entries.binary_search_by(|entry| (&*entry.key.0, &*entry.key.1).cmp(&(namespace, name)));
        Some(&self.entries[place.ok()?])
    }
}

struct Snapshots {
    sources: Vec<Snapshot>,
    namespaces: Option<Snapshot>,
}

impl Objects {
    pub fn inventory(&self) -> Box<dyn Inventory> {
        let namespaces = self.stores.get().and_then(|stores| Some(stores.get(NAMESPACES)?.copy()));
        Box::new(Snapshots { sources: self.sources().map(|(_, store)| store.copy()).collect(), namespaces })
    }
}

impl Inventory for Snapshots {
    fn find(&self, source: &str) -> Presence {
        let (label, namespace) = (source.split('/').next(), namespace_of(source));
        let (name, mut presence) = (source.rsplit('/').next().unwrap_or_default(), Presence::Unseen);
        for snapshot in &self.sources {
            let Some((source, kind)) = snapshot.kind.filter(|(_, kind)| Some(kind.label) == label) else { continue };
            let entry = snapshot.get(namespace.unwrap_or_default(), name);
            if let Some(object) = entry.and_then(|entry| serde_json::from_str(&entry.json(entry.version)).ok()) {
                return Presence::Found { source, kind, object };
            }
            let is_read =
                [Some(EVERY_NAMESPACE), namespace].iter().flatten().any(|one| snapshot.namespaces.contains(*one));
            presence = match (is_read, snapshot.is_filtered) {
                (false, _) => Presence::NamespaceUnread,
                (true, true) => Presence::Unseen,
                (true, false) => Presence::Absent,
            };
        }
        presence
    }

    fn namespace_labels(&self, namespace: &str) -> Option<BTreeMap<String, String>> {
        Some(self.namespaces.as_ref()?.get("", namespace)?.labels())
    }

    fn without_address(&self) -> Vec<(String, Option<String>)> {
        let entries = self.sources.iter().flat_map(|snapshot| &snapshot.entries);
        let names =
            entries.flat_map(|entry| entry.findings.without_address.iter().map(move |name| (name, &entry.key.0)));
        names.map(|(name, namespace)| (name.clone(), (!namespace.is_empty()).then(|| namespace.to_string()))).collect()
    }
}
