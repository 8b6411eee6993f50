//! The `ExternalDNS` resource: its types, defaults and rules. Nothing here does I/O.

mod changes;
mod context;
pub mod crd;
pub mod defaults;
mod dialect;
pub mod domains;
mod extra_args;
pub mod flags;
mod guarded;
pub mod launch;
pub mod ownership;
pub mod providers;
mod registry;
pub(crate) mod report;
pub mod review;
pub mod schema;
pub mod scope;
pub mod sources;
mod spec;
mod status;
pub mod syntax;
mod validate;
pub mod workload;

pub use context::{Context, Platform, Settings};
pub use dialect::{Dialect, Image};
pub use guarded::{Guarded, confirms};
pub use registry::Registry;
pub use report::{Problem, Report, Rule};
pub use spec::{ExternalDNS, LogLevel, Policy, Spec};
pub use status::{Condition, ConditionStatus, Status};
pub use validate::validate;

pub const GROUP: &str = "externaldns.olm.openshift.io";
pub const VERSION: &str = "v1beta1";
pub const API_VERSION: &str = "externaldns.olm.openshift.io/v1beta1";
pub const KIND: &str = "ExternalDNS";
pub const PLURAL: &str = "externaldnses";

/// Names the new value of a guarded field.
pub const CONFIRM: &str = "externaldns.olm.openshift.io/confirm";
/// Holds the namespace list that the webhook filled in, which tells it apart from one that the user wrote.
pub const DEFAULTED_NAMESPACES: &str = "externaldns.olm.openshift.io/defaulted-namespaces";

/// The name of the operator's own objects, and its field manager.
pub const OPERATOR: &str = "external-dns-operator";

/// The name of a resource's Deployment and ServiceAccount.
pub fn operand_name(resource: &str) -> String {
    ["external-dns-", resource].concat()
}

/// The name of a resource's copy of its credentials.
pub fn credentials_name(resource: &str) -> String {
    format!("external-dns-credentials-{resource}")
}

/// The items without repeats, in the order of their first appearance.
pub(crate) fn distinct<T: Ord + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    if items.len() > 1 {
        let mut seen = std::collections::BTreeSet::new();
        items.retain(|item| seen.insert(item.clone()));
    }
    items
}
