//! What the operator, a gate and the commands tell each other. All of it goes through the API server.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    FindingKind, Limit, Plan, Policy, RegistryType, SharingTally, Tally, Tenant,
    domains::Domain,
    operand_name,
    order::{Givers, Order, OrderAnswer},
    providers::ProviderType,
};
use crate::dialect::Dialect;

/// On a resource: `ENTRY/NONCE` undoes a journal entry, and `release/NONCE` drops every pin. Hosts may follow.
pub const UNDO: &str = "externaldns.olm.openshift.io/undo";
pub const RELEASE: &str = "release";
/// On a gated dry run: the seconds after its creation at which the operator deletes it.
pub const LIFETIME: &str = "externaldns.olm.openshift.io/lifetime-seconds";
/// On a gated dry run: the resource whose journal it starts from.
pub const PREVIEW_OF: &str = "externaldns.olm.openshift.io/preview-of";
/// On a gate's ledger, from the operator: its [`Orders`].
pub const ORDERS: &str = "externaldns.olm.openshift.io/orders";
/// On a gate's ledger, from the gate: its [`GateReport`].
pub const REPORT: &str = "externaldns.olm.openshift.io/report";
/// On a gate's ConfigMaps: [`LEDGER`], [`PAGE`], [`KNOWN`] or [`NAMES`].
pub const JOURNAL_LABEL: &str = "externaldns.olm.openshift.io/journal";
pub const LEDGER: &str = "ledger";
pub const PAGE: &str = "page";
/// The entries go round this many ConfigMaps, which the operator makes, since a gate may create nothing.
pub const PAGES: u64 = 5;
pub const NAMES: &str = "names";
pub const KNOWN: &str = "known";
/// The states of the names, and the known records, are each spread over this many ConfigMaps.
pub const SHARDS: usize = 4;
/// Joins the ids of several gates' plans into one.
pub const ID_SEPARATOR: &str = "-";
/// The most examples in a status.
pub const EXAMPLES: usize = 20;

/// Where the gate listens, and where external-dns serves a provider.
pub const ADDRESS: &str = "127.0.0.1:7976";
pub const PROVIDER_PORT: u16 = 8888;
/// On the port of the gate's metrics. It fails while the provider cannot be read.
pub const PROVIDER_HEALTH_PATH: &str = "/provider-healthz";

/// Whether an entry of `extraArgs` would upset the gate's pace, or have the provider answer from a cache.
pub fn is_pacing(argument: &str) -> bool {
    let flag = argument.trim().trim_start_matches('-').split('=').next().unwrap_or_default();
    ["events", "no-events", "min-event-sync-interval", "txt-cache-interval", "provider-cache-time"].contains(&flag)
        || flag.starts_with("webhook-provider-")
}

impl Plan {
    /// Two gates' plans as one.
    pub fn join(mut self, other: Self) -> Self {
        self.examples.extend(other.examples);
        self.examples.truncate(EXAMPLES);
        Self {
            id: [self.id, other.id].join(ID_SEPARATOR),
            reason: self.reason.min(other.reason),
            since: self.since.min(other.since),
            create: self.create.saturating_add(other.create),
            update: self.update.saturating_add(other.update),
            delete: self.delete.saturating_add(other.delete),
            unlisted: self.unlisted.into_iter().chain(other.unlisted).reduce(u32::saturating_add),
            examples: self.examples,
        }
    }
}

pub const JOURNAL_SUFFIX: &str = "-journal";

/// The name of the Role and the RoleBinding for a resource's journals, and how those of the ConfigMaps begin.
pub fn journal_prefix(resource: &str) -> String {
    operand_name(resource) + JOURNAL_SUFFIX
}

/// The ledger that another resource has for the same zone.
pub fn same_zones_ledger(ledger: &str, resource: &str) -> String {
    format!("{}-{}", journal_prefix(resource), ledger.rsplit('-').next().unwrap_or_default())
}

pub fn page_name(ledger: &str, page: u64) -> String {
    format!("{ledger}-{}", page % PAGES)
}

pub fn shard_name(ledger: &str, part: &str, shard: usize) -> String {
    format!("{ledger}-{part}-{shard}")
}

/// A gate's place among its resource's gates, all of which are shown every name.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq)]
pub enum Position {
    Only,
    /// It also reports the names that lie in no gate's zone.
    First,
    Further,
}

/// How one gate is started.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GateSettings {
    pub namespace: String,
    /// The name of the ConfigMap.
    pub ledger: String,
    /// A digest of what decides which records the provider lists, and which of them are this gate's.
    pub listing_scope: String,
    /// A digest of the operand's version, and of the settings that decide which records an object yields.
    pub source_settings: String,
    /// The name and the uid of the ExternalDNS.
    pub resource: String,
    pub uid: String,
    pub position: Position,
    pub provider: ProviderType,
    /// The provider's `--provider`.
    pub process: String,
    /// How many gates share the provider's limit on calls.
    pub sharers: u32,
    /// The records in a page of a listing, if `extraArgs` sets that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page_size: Option<usize>,
    /// The host and the port of a server that takes the writes, and answers queries.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<(String, u16)>,
    pub dialect: Dialect,
    pub registry: RegistryType,
    pub owner: String,
    pub txt_prefix: String,
    pub txt_suffix: String,
    /// What ownership records are encrypted with. It comes from the environment.
    #[serde(skip)]
    pub key: Option<[u8; 32]>,
    pub domains: Vec<Domain>,
    pub record_types: Vec<String>,
    pub tenants: Option<Vec<Tenant>>,
    pub wildcard_replacement: String,
    /// The zones that the spec names.
    pub zones: Vec<String>,
    /// `None` if the collector leaves the options of records as they are.
    pub options: Option<RecordOptions>,
    pub interval_seconds: i64,
    pub max_deletions: Limit,
    pub max_updates: Option<Limit>,
    pub deletion_delay_seconds: i64,
    /// These three are in lower case, without final dots.
    pub protect: Vec<String>,
    pub transient: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub drain: bool,
    /// The TTL of a record without one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_ttl: Option<i64>,
    pub policy: Policy,
    pub dry_run: bool,
    pub purge: bool,
    /// `None` for [`PROVIDER_PORT`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provider_port: Option<u16>,
}

/// The options that a provider takes for one record.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct RecordOptions {
    pub annotation_prefix: String,
    /// Each annotation after that prefix, and the option that it sets. A final `*` stands for any text.
    pub names: Vec<(String, String)>,
}

impl GateSettings {
    /// In milliseconds.
    pub fn interval(&self) -> i64 {
        self.interval_seconds * 1000
    }

    pub fn deletes(&self) -> bool {
        self.policy == Policy::Sync
    }

    pub fn manages(&self, record_type: &str) -> bool {
        self.record_types.iter().any(|managed| managed == record_type)
    }

    pub fn protects(&self, name: &str) -> bool {
        has_match(&self.protect, name)
    }

    pub fn is_transient(&self, name: &str) -> bool {
        has_match(&self.transient, name)
    }

    pub fn shares(&self, name: &str) -> bool {
        has_match(&self.shared, name)
    }
}

/// For entries as in `safety.protect`.
pub fn has_match(entries: &[String], name: &str) -> bool {
    entries.iter().any(|entry| entry.strip_prefix('*').map_or(entry == name, |parent| name.ends_with(parent)))
}

/// What people have asked of a gate.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq, Eq)]
#[serde(default)]
pub struct Orders {
    /// Each is the text of an [`Approval`](super::Approval).
    pub approved: Vec<String>,
    /// Whether the records with its owner id may be updated, though the gate does not know them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub takeover: bool,
    /// Whether each of [`GateReport::unread_namespaces`] still exists.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub namespaces: BTreeMap<String, bool>,
    /// See [`UNDO`].
    pub undo: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<Order>,
    #[serde(rename = "givenBy", skip_serializing_if = "Givers::is_empty")]
    pub givers: Givers,
    /// See [`PREVIEW_OF`].
    #[serde(rename = "previewOf", skip_serializing_if = "Option::is_none")]
    pub preview_of: Option<String>,
    /// With several gates, the zones of all, once each has reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zones: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase", default)]
pub struct GateReport {
    /// Whether it has made a plan at all.
    pub planned: bool,
    pub plan: Option<Plan>,
    /// Changes that only wait for time to pass.
    pub waiting: usize,
    /// Changes that may go through, and are not yet seen in DNS.
    pub under_way: usize,
    /// Approved and pinned changes that the provider has refused or not made.
    pub failed: usize,
    /// Updates that are held as `FirstContact`.
    pub unknown_updates: usize,
    /// Namespaces that have records and are no longer read. A gate has no right to see whether they exist.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unread_namespaces: BTreeSet<String>,
    pub names: Option<Tally>,
    /// The provider's zones, if the resource has several gates.
    pub zones: Option<Vec<String>>,
    pub applied: Counts,
    pub pins: usize,
    pub pin_examples: Vec<String>,
    pub undo: Option<UndoOutcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<OrderAnswer>,
    /// Who approved the last hold, if that is how it ended. It is empty if the user is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub findings: BTreeMap<FindingKind, u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sharing: Option<SharingTally>,
    pub purged: bool,
    pub fault: Option<GateFault>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, PartialEq, Eq)]
#[serde(default)]
pub struct Counts {
    pub create: u32,
    pub update: u32,
    pub delete: u32,
    pub adopt: u32,
    pub release: u32,
}

/// What came of the last [`Orders::undo`].
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase", default)]
pub struct UndoOutcome {
    pub order: String,
    /// Why it pinned nothing. With several zones, all gates but one do not have the entry.
    pub refusal: Option<String>,
    /// How many names it left out because they have changed since, and some of them.
    pub left_out: usize,
    pub left_out_examples: Vec<String>,
}

impl UndoOutcome {
    pub fn new(order: &str) -> Self {
        Self { order: order.into(), ..Self::default() }
    }
}

/// Why a gate writes nothing.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq, Eq, thiserror::Error)]
pub enum GateFault {
    #[error("the provider cannot be read: {0}")]
    Unreadable(String),
    #[error("the provider takes no writes: {0}")]
    Refused(String),
    #[error("the provider lists no NS records of {0}, so it has not read that zone and nothing is written")]
    ZoneNotListed(String),
    #[error("the provider lists {found} of the {expected} records that were owned, so nothing is written")]
    RecordsLost { expected: usize, found: usize },
    #[error("nothing is written without the journal: {0}")]
    Journal(String),
    #[error("a request of external-dns is refused: {0}")]
    Request(String),
    #[error("external-dns has not read its sources for over a minute, so nothing is written; its log has the cause")]
    NotCollected,
}
