//! The cluster's objects, as a gate may ask about them.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::resource::sources::{Kind, SourceType};

/// What has become of an object.
pub enum Presence {
    Found {
        source: SourceType,
        kind: &'static Kind,
        object: Value,
    },
    Absent,
    /// It is absent, or else of a kind that is not read, or left out by a filter.
    Unseen,
    NamespaceUnread,
}

/// It does not change once it is made.
pub trait Inventory: Send + Sync {
    /// `source` is such as `ingress/team-a/shop`.
    fn find(&self, source: &str) -> Presence;

    fn namespace_labels(&self, namespace: &str) -> Option<BTreeMap<String, String>>;

    /// The names that objects ask for and have no address for, each with the object's namespace.
    fn without_address(&self) -> Vec<(String, Option<String>)>;
}
