//! The steps of a sync: each reads, asks the ledger, stores it, and only then acts.

mod account;
mod lookahead;
mod plan;
mod write;

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::body::Bytes;
use k8s_openapi::jiff::Timestamp;
use kube::Client;

use self::{account::Books, lookahead::Lookahead};
use super::{
    change::{Change, Envelope},
    decisions::{Ledger, Setbacks, Step},
    herald::Herald,
    journal::{self, JournalError, Store},
    listing::Listing,
    provider::{Provider, ProviderError},
    states::Notes,
};
use crate::{
    names::{domains::Territory, tenancy::Tenancy},
    resource::gate::{GateFault, GateReport, GateSettings, RELEASE},
    view::Objects,
};

/// After failures, changes do not hasten the next try by more than this.
const LONGEST_FORCED_PAUSE: Duration = Duration::from_secs(8);

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error(transparent)]
    Fault(#[from] GateFault),
    #[error(transparent)]
    Journal(#[from] JournalError),
}

fn unreadable(error: impl Into<ProviderError>) -> GateFault {
    GateFault::Unreadable(error.into().to_string())
}

fn refused_request(cause: &impl ToString) -> GateFault {
    GateFault::Request(cause.to_string())
}

fn random_id() -> String {
    format!("{:08x}", fastrand::u32(..))
}

fn step(settings: &GateSettings) -> Step<'_> {
    Step { settings, now: Timestamp::now().as_second(), fresh_id: random_id() }
}

/// How far the planner is in its sync.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Idle,
    Listed,
    /// If it next asks for the records, it had nothing to change.
    Adjusted,
}

pub(super) struct Engine {
    client: Client,
    settings: GateSettings,
    provider: Provider,
    /// `None` until the ledger has been read, and after any error of the journal.
    store: Option<Store>,
    ledger: Ledger,
    /// `None` after a write.
    listing: Option<(Instant, Arc<Listing>)>,
    /// Whether this sync has the listing of an earlier one.
    is_listing_reused: bool,
    lookahead: Lookahead,
    objects: Arc<Objects>,
    tenancy: Option<Tenancy>,
    territory: Territory,
    /// The wanted set of this sync as the planner got it, and what its screening found.
    wanted: Bytes,
    notes: Notes,
    /// See [`super::states::Surroundings::released`].
    released: BTreeMap<String, String>,
    setbacks: Setbacks,
    books: Books,
    envelope: Envelope,
    phase: Phase,
    /// It stands until a sync has run to its end.
    fault: Option<GateFault>,
    failures: u32,
    /// Whether the next sync is not to wait.
    hurry: bool,
}

impl Engine {
    pub fn new(
        client: Client,
        settings: GateSettings,
        provider: Provider,
        objects: Arc<Objects>,
        herald: Arc<Herald>,
    ) -> Self {
        Self {
            objects,
            tenancy: settings.tenants.as_deref().map(Tenancy::new),
            territory: Territory::new(&settings.domains, settings.zones.clone()),
            wanted: Bytes::new(),
            notes: Notes::default(),
            released: BTreeMap::new(),
            setbacks: Setbacks::default(),
            books: Books::new(herald),
            client,
            settings,
            provider,
            store: None,
            ledger: Ledger::default(),
            listing: None,
            is_listing_reused: false,
            lookahead: Lookahead::default(),
            envelope: Envelope::default(),
            phase: Phase::Idle,
            fault: None,
            failures: 0,
            hurry: true,
        }
    }

    /// A new planner knows nothing of the last one's sync.
    pub fn restart(&mut self) {
        (self.phase, self.hurry) = (Phase::Idle, true);
    }

    /// Takes the provider's zones from its domain filter, unless the spec has them.
    pub fn learn_zones(&mut self, filter: &serde_json::Value) {
        let told = filter["include"].as_array().into_iter().flatten().filter_map(serde_json::Value::as_str);
        let zones = told.map(|zone| crate::names::plain(zone.trim_start_matches('.'))).filter(|zone| !zone.is_empty());
        if self.settings.zones.is_empty() {
            self.territory.zones = crate::syntax::text::distinct(zones);
        }
    }

    fn interval(&self) -> Duration {
        Duration::from_secs(self.settings.interval_seconds.unsigned_abs())
    }

    /// Ends the last sync, and returns the least and the most time until the next.
    pub async fn rest(&mut self) -> (Duration, Duration) {
        self.lookahead.discard().await;
        if std::mem::take(&mut self.phase) == Phase::Adjusted
            && !self.objects.scope_lock.was_cut_short()
            && let Err(failure) = self.pass_on(Vec::new()).await
        {
            self.note(failure).await;
        }
        if std::mem::take(&mut self.hurry) {
            return (Duration::ZERO, Duration::ZERO);
        }
        if self.failures > 0 {
            let pause = Duration::from_secs(1 << self.failures.min(5)).min(self.interval());
            return (pause.min(LONGEST_FORCED_PAUSE), pause);
        }
        let now = Timestamp::now().as_second();
        let dues = self.ledger.next_due(&self.settings, now).into_iter().chain(self.setbacks.next_due(now));
        let delay = dues.min().map(|due| Duration::from_secs(due.abs_diff(now)));
        let age = self.listing.as_ref().map_or(Duration::ZERO, |(at, _)| at.elapsed());
        (Duration::ZERO, self.interval().saturating_sub(age).min(delay.unwrap_or(Duration::MAX)))
    }

    /// Records a failure where people see it.
    pub async fn note(&mut self, failure: Failure) {
        self.phase = Phase::Idle;
        let (fault, is_damaged) = match failure {
            // The operator has delivered an order. The next sync reads it.
            Failure::Journal(error) if error.is_conflict() => return (self.store, self.hurry) = (None, true),
            Failure::Journal(error) => {
                self.store = None;
                (GateFault::Journal(error.to_string()), matches!(error, JournalError::Format(..)))
            }
            Failure::Fault(fault) => (fault, false),
        };
        tracing::warn!("{fault}");
        (self.fault, self.failures) = (Some(fault), self.failures.saturating_add(1));
        if is_damaged {
            let report = GateReport { fault: self.fault.clone(), ..GateReport::default() };
            let _ = Store::report_only(&self.client, &self.settings.namespace, &self.settings.ledger, &report).await;
        } else if self.save().await.is_err() {
            self.store = None;
        }
    }

    fn store(&mut self) -> Result<&mut Store, JournalError> {
        self.store.as_mut().ok_or_else(|| JournalError::Missing(self.settings.ledger.clone()))
    }

    async fn save(&mut self) -> Result<(), JournalError> {
        let store = self.store.as_mut().ok_or_else(|| JournalError::Missing(self.settings.ledger.clone()))?;
        store.save(&self.ledger, self.books.complete(self.ledger.report(self.fault.clone()))).await
    }

    async fn load(&mut self) -> Result<(), JournalError> {
        let GateSettings { namespace, ledger: name, .. } = &self.settings;
        let (store, mut ledger, orders) = Store::load(&self.client, namespace, name).await?;
        ledger.open(&self.settings, &orders);
        self.books.inherit(store.report());
        self.books.all_zones.clone_from(&orders.zones);
        if let Some(order) = ledger.pins.open_order(&orders) {
            match order.split('/').next().unwrap_or_default() {
                RELEASE => ledger.pins.release(order),
                id => {
                    let entries = journal::read_entries(&self.client, namespace, name).await?;
                    ledger
                        .pins
                        .undo(order, entries.iter().find(|entry| entry.id == id).map(|entry| &entry.changes[..]));
                }
            }
        }
        // An order changes nothing in the zone, but a new ledger has yet to see it.
        if !ledger.has_seen_zone_of(&self.ledger) {
            self.listing = None;
        }
        (self.store, self.ledger) = (Some(store), ledger);
        Ok(())
    }

    /// Whether the next sync lists the zone.
    pub fn needs_listing(&self) -> bool {
        self.listing.as_ref().is_none_or(|(at, _)| at.elapsed() >= self.interval())
    }

    pub async fn records(&mut self, ledger_changed: bool) -> Result<Bytes, Failure> {
        if ledger_changed || self.store.is_none() {
            self.load().await?;
        }
        self.is_listing_reused = !self.needs_listing();
        let expects_write = self.lookahead.expects_write(self.objects.arrivals(), ledger_changed);
        // Only RFC2136 has `zones`. It lists slowly, and is known to bear a request to adjust meanwhile.
        if expects_write && self.is_listing_reused && !self.settings.zones.is_empty() {
            self.lookahead.start(self.provider);
        }
        let listing = match self.listing.clone().filter(|_| self.is_listing_reused) {
            Some((_, listing)) => listing,
            None => self.list_and_mend().await?,
        };
        self.save().await?;
        self.phase = Phase::Listed;
        Ok(listing.json.clone())
    }

    /// A name that a replacement has left empty gets its new record, or else its old one.
    async fn list_and_mend(&mut self) -> Result<Arc<Listing>, Failure> {
        let (mut listing, mut lost) = self.list().await?;
        for _ in 0..2 {
            if lost.is_empty() {
                break;
            }
            tracing::info!(names = lost.len(), "filling names that a replacement has left empty");
            self.save().await?;
            if let Err(failure @ Failure::Journal(_)) = self.mend(lost).await {
                return Err(failure);
            }
            (listing, lost) = self.list().await?;
        }
        Ok(listing)
    }

    async fn fetch_listing(&mut self) -> Result<Listing, GateFault> {
        self.listing = None;
        let json = match self.lookahead.take().await {
            Some(json) => json,
            None => self.provider.list().await,
        };
        Listing::parse(&self.settings, json.map_err(unreadable)?).map_err(unreadable)
    }

    async fn list(&mut self) -> Result<(Arc<Listing>, Vec<Change>), GateFault> {
        let listing = Arc::new(self.fetch_listing().await?);
        let lost = self.ledger.believe(&step(&self.settings), &listing)?;
        self.listing = Some((Instant::now(), listing.clone()));
        Ok((listing, lost))
    }

    /// The listing that the planner was given, if its sync has come this far.
    fn listing_in(&self, phase: Phase) -> Result<Arc<Listing>, GateFault> {
        let listing = self.listing.as_ref().filter(|_| self.phase == phase);
        listing.map(|(_, listing)| listing.clone()).ok_or_else(|| refused_request(&"it follows no listing"))
    }
}
