//! What the driver and the state machine tell each other.

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    gate::{
        model::{Endpoint, Millis, RecordList, Request, history::Page},
        plan::{KnownShard, Ledger, Wanted},
    },
    names::domains::ProviderFilter,
    resource::{
        Finding, NameState,
        gate::{GateReport, Orders},
    },
};

/// The ledger of the resource that a preview is of, and its shards of known records.
type Baseline = (Box<Ledger>, Vec<KnownShard>);

/// Each is answered by the event of the same name.
pub enum Effect {
    /// Lets the collector read its sources once.
    Collect,
    LoadLedger,
    /// The pages, and the shards of known records.
    LoadHistory,
    /// For a preview: the ledger of this name, and its shards.
    LoadBaseline(String),
    Save(Box<Save>),
    /// Asks the provider for its domain filter.
    Negotiate,
    Adjust(Vec<Arc<Endpoint>>),
    List,
    Query(Box<Query>),
    Apply(Request),
}

/// Asks the zone's own server whether some names are free.
pub struct Query {
    pub names: Vec<String>,
    /// An ownership record of ours. A server that lacks it shows another zone than the provider does, as by a view.
    pub control: Endpoint,
}

/// The parts are stored in the order of these fields, and the first failure ends it.
#[derive(Default)]
pub struct Save {
    /// These are only a report, so failing to store them is no failure.
    pub states: Option<Vec<NameState>>,
    /// They come with the states.
    pub findings: Vec<Finding>,
    /// The last states describe the objects as they were at this time.
    pub states_as_of: Option<Millis>,
    /// All of them, or none.
    pub shards: Vec<KnownShard>,
    /// A ledger is stored with its report, and only over the version that was last loaded or saved.
    pub ledger: Option<Ledger>,
    pub report: Option<GateReport>,
    pub pages: Vec<Page>,
}

pub enum Event {
    Timer,
    /// By namespace, so many objects have changed their names or addresses, one by one.
    SourcesChanged {
        arrivals: BTreeMap<String, u64>,
    },
    /// The ledger has new orders, or is another one.
    OrdersChanged,
    CollectorStarted,
    Collected(Result<Wanted, String>),
    LedgerLoaded(Result<Box<StoredLedger>, JournalFailure>),
    HistoryLoaded(Result<(Vec<Page>, Vec<KnownShard>), JournalFailure>),
    /// There is none if that resource has no gate for this zone.
    BaselineLoaded(Result<Option<Baseline>, JournalFailure>),
    Saved(Result<(), JournalFailure>),
    Negotiated(Result<ProviderFilter, ProviderFailure>),
    Adjusted(Result<Vec<Endpoint>, ProviderFailure>),
    Listed(Result<RecordList, ProviderFailure>),
    /// Whether none of the names exists. `None` if the server cannot tell.
    Queried(Option<bool>),
    Applied(Result<(), ProviderFailure>),
}

impl Event {
    pub(super) fn ends_call(&self) -> bool {
        !matches!(
            self,
            Self::Timer
                | Self::SourcesChanged { .. }
                | Self::OrdersChanged
                | Self::CollectorStarted
                | Self::Collected(_)
        )
    }
}

/// A ledger's ConfigMap, decoded.
#[derive(Clone, Default)]
pub struct StoredLedger {
    pub ledger: Ledger,
    pub report: GateReport,
    pub orders: Orders,
}

#[derive(Debug)]
pub enum JournalFailure {
    /// Someone else has written the ledger since it was read.
    Conflict,
    /// It cannot be decoded.
    Damaged(String),
    Unavailable(String),
}

#[derive(Debug)]
pub struct ProviderFailure {
    pub cause: String,
    /// Whether the provider answered with an error, as opposed to not at all.
    pub has_answered: bool,
}
