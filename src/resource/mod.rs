//! The `ExternalDNS` resource: its types, its CRD, and the description of each provider and source.

mod approval;
mod confirmations;
mod context;
pub mod crd;
pub mod dns_report;
pub mod domains;
pub mod env;
mod findings;
pub mod gate;
pub mod launch;
mod name_states;
pub mod order;
pub mod probe;
pub mod providers;
mod records;
mod registry;
mod report;
mod safety;
pub mod scope;
mod secrets;
mod sharing;
pub mod sources;
mod spec;
mod status;
mod tenants;
pub mod volumes;
pub mod workload;

pub use approval::Approval;
pub use confirmations::Confirmations;
pub(crate) use context::check_config_map_name;
pub use context::{Context, Platform, Settings};
pub use findings::{Finding, FindingKind};
pub use name_states::{Example, NameReason, NameState, Records, Tally};
pub use records::RECORD_TYPES;
pub use registry::{
    DEFAULT_TXT_PREFIX, ENCRYPTION_KEY, ENCRYPTION_VARIABLE, Encryption, Registry, RegistryType, check_encryption_key,
    decode_key,
};
pub use report::{Problem, Report, Rule};
pub use safety::{Limit, Safety};
pub use sharing::{Member, Sharing, SharingTally};
pub use spec::{ExternalDNS, LogLevel, Policy, Spec};
pub use status::{Condition, ConditionStatus, HoldReason, Pins, Plan, Status};
pub use tenants::{NAMESPACE_PLACEHOLDER, Tenant};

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
