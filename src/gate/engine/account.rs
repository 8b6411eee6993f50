//! The end of a sync: the states of the names go to the journal, the report and the objects.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use super::Engine;
use crate::{
    gate::{
        herald::Herald,
        journal::names::{Draft, read_shard},
        listing::{self, Listing},
        states::{Fates, Notices, Situation},
    },
    resource::{
        Tally,
        gate::{GateReport, SHARDS, Seat},
    },
};

/// A sync that writes is followed at once by one that reads back, and only that one accounts. While writes never
/// stop, the states are still this fresh.
const OVERDUE: Duration = Duration::from_secs(10);

pub(super) struct Books {
    herald: Arc<Herald>,
    tally: Option<Tally>,
    own_zones: Option<Vec<String>>,
    pub all_zones: Option<Vec<String>>,
    /// The objects that the last sync's planner was not shown.
    pub hidden: HashSet<String>,
    stored: [Option<u64>; SHARDS],
    has_recalled: bool,
    /// Since when syncs have gone without accounting.
    behind_since: Option<Instant>,
}

impl Books {
    pub fn new(herald: Arc<Herald>) -> Self {
        let (tally, own_zones, all_zones, hidden, stored, has_recalled, behind_since) = Default::default();
        Self { herald, tally, own_zones, all_zones, hidden, stored, has_recalled, behind_since }
    }

    /// A new gate keeps up its predecessor's report until it has its own.
    pub fn inherit(&mut self, report: &GateReport) {
        if !self.has_recalled {
            (self.tally, self.own_zones) = (report.names.clone(), report.zones.clone());
        }
        if report.names.is_none() {
            self.stored = Default::default();
        }
    }

    pub fn complete(&self, report: GateReport) -> GateReport {
        GateReport { names: self.tally.clone(), zones: self.own_zones.clone(), ..report }
    }

    /// A sync that has seen only a portion of its plan cannot tell the states.
    pub fn postpone(&mut self) {
        self.behind_since = None;
    }

    pub fn is_overdue(&mut self) -> bool {
        self.behind_since.get_or_insert_with(Instant::now).elapsed() > OVERDUE
    }
}

impl Engine {
    pub(super) async fn account(&mut self, listing: &Listing, fates: &Fates) {
        let (namespace, ledger) = (self.settings.namespace.as_str(), self.settings.ledger.as_str());
        if !std::mem::replace(&mut self.books.has_recalled, true) {
            for shard in 0..SHARDS {
                let stored = read_shard(&self.client, namespace, ledger, shard).await.unwrap_or_default();
                self.books.herald.notices.lock().assume_told(stored.states.iter());
            }
        }
        let own_zones = if self.territory.zones.is_empty() { listing.apexes() } else { self.territory.zones.clone() };
        let situation = Situation {
            settings: &self.settings,
            territory: &self.territory,
            listing,
            notes: &self.notes,
            fates,
            ledger: &self.ledger,
            own_zones: &own_zones,
            all_zones: self.books.all_zones.as_deref(),
        };
        let (mut tally, mut draft, mut notable) = (Tally::default(), Draft::default(), Vec::new());
        let wanted = std::mem::take(&mut self.wanted);
        situation.account(listing::each(&wanted).into_iter().flatten().flatten().map(|(_, record)| record), |state| {
            tally.count(&state);
            draft.add(&state);
            notable.extend(Notices::concern(&state).then_some(state));
        });
        drop(wanted);
        self.books.herald.notices.lock().update(&notable);
        self.books.herald.news.notify_one();
        // The states are a report, and must not keep DNS from being served.
        if let Err(error) = draft.save(&self.client, (namespace, ledger), &mut self.books.stored).await {
            tracing::warn!(%error, "cannot store the states of the names");
        }
        self.books.own_zones = (self.settings.seat != Seat::Alone).then_some(own_zones);
        (self.books.tally, self.books.behind_since) = (Some(tally), None);
    }
}
