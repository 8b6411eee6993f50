//! The steps of a sync: each reads, asks the ledger, stores it, and only then acts.

use std::{
    collections::{BTreeSet, HashSet},
    time::{Duration, Instant},
};

use axum::body::Bytes;
use k8s_openapi::jiff::Timestamp;
use kube::Client;

use super::{
    change::{self, Change, Envelope},
    decisions::{Ledger, Step},
    endpoint::{Endpoint, parse_list},
    journal::{self, Entry, JournalError, Outcome, Store},
    options,
    provider::{Provider, ProviderError},
};
use crate::resource::gate::{GateFault, GateReport, GateSettings, RELEASE};

/// A plan from an older listing is checked against a new one, since someone may have made one of its records by hand.
const FRESH: Duration = Duration::from_secs(2);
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
    listing: Option<(Instant, Bytes)>,
    envelope: Envelope,
    phase: Phase,
    /// It stands until a sync has run to its end.
    fault: Option<GateFault>,
    failures: u32,
    /// Whether the next sync is not to wait.
    hurry: bool,
    last_batch: Vec<String>,
}

impl Engine {
    pub fn new(client: Client, settings: GateSettings, provider: Provider) -> Self {
        Self {
            client,
            settings,
            provider,
            store: None,
            ledger: Ledger::default(),
            listing: None,
            envelope: Envelope::default(),
            phase: Phase::Idle,
            fault: None,
            failures: 0,
            hurry: true,
            last_batch: Vec::new(),
        }
    }

    /// A new planner knows nothing of the last one's sync.
    pub fn restart(&mut self) {
        (self.phase, self.hurry) = (Phase::Idle, true);
    }

    fn interval(&self) -> Duration {
        Duration::from_secs(self.settings.interval_seconds.unsigned_abs())
    }

    /// Ends the last sync, and returns the least and the most time until the next.
    pub async fn rest(&mut self) -> (Duration, Duration) {
        if std::mem::take(&mut self.phase) == Phase::Adjusted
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
        let delay = self.ledger.next_due(&self.settings, now).map(|due| Duration::from_secs(due.abs_diff(now)));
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
        store.save(&self.ledger, self.ledger.report(self.fault.clone())).await
    }

    async fn load(&mut self) -> Result<(), JournalError> {
        let GateSettings { namespace, ledger: name, .. } = &self.settings;
        let (store, mut ledger, orders) = Store::load(&self.client, namespace, name).await?;
        ledger.open(&self.settings, &orders);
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
        (self.store, self.ledger, self.listing) = (Some(store), ledger, None);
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
        let listing = match self.listing.clone().filter(|_| !self.needs_listing()) {
            Some((_, listing)) => listing,
            None => self.list_and_mend().await?,
        };
        self.save().await?;
        self.phase = Phase::Listed;
        Ok(listing)
    }

    /// A name that a replacement has left empty gets its new record, or else its old one.
    async fn list_and_mend(&mut self) -> Result<Bytes, Failure> {
        let (mut listing, mut lost) = self.list().await?;
        for _ in 0..2 {
            if lost.is_empty() {
                break;
            }
            tracing::info!(names = lost.len(), "filling names that a replacement has left empty");
            self.save().await?;
            if let Err(failure @ Failure::Journal(_)) = self.write(lost).await {
                return Err(failure);
            }
            (listing, lost) = self.list().await?;
        }
        Ok(listing)
    }

    async fn list(&mut self) -> Result<(Bytes, Vec<Change>), GateFault> {
        self.listing = None;
        let listing = self.provider.list().await.map_err(unreadable)?;
        let lost = self.ledger.believe(&step(&self.settings), &parse_list(&listing).map_err(unreadable)?)?;
        self.listing = Some((Instant::now(), listing.clone()));
        Ok((listing, lost))
    }

    pub async fn adjust(&mut self, mut wanted: Bytes) -> Result<Bytes, Failure> {
        if self.phase != Phase::Listed {
            return Err(GateFault::Request("it follows no listing".into()).into());
        }
        if self.settings.options.is_some() && options::may_be_disguised(&wanted) {
            let unreadable = |error: serde_json::Error| GateFault::Request(error.to_string());
            let mut records = parse_list(&wanted).map_err(unreadable)?;
            records.iter_mut().for_each(options::reveal);
            wanted = serde_json::to_vec(&records).map_err(unreadable)?.into();
        }
        let mut adjusted = self.provider.adjust(wanted).await.map_err(unreadable)?;
        if self.settings.purge {
            adjusted = Bytes::from_static(b"[]");
        } else if !self.ledger.pins.is_empty() {
            let mut wanted = parse_list(&adjusted).map_err(unreadable)?;
            self.ledger.pins.apply(&mut wanted);
            adjusted = serde_json::to_vec(&wanted).map_err(unreadable)?.into();
        }
        self.phase = Phase::Adjusted;
        Ok(adjusted)
    }

    pub async fn apply(&mut self, body: &[u8]) -> Result<(), Failure> {
        if std::mem::take(&mut self.phase) != Phase::Adjusted {
            return Err(GateFault::Request("it follows no listing".into()).into());
        }
        let (envelope, plan) =
            change::parse(&self.settings, body).map_err(|error| GateFault::Request(error.to_string()))?;
        self.envelope = envelope;
        if self.is_outdated(&plan).await? {
            self.hurry = true;
            return Ok(());
        }
        self.pass_on(plan).await
    }

    /// Whether the zone has changed under what this plan would write.
    async fn is_outdated(&mut self, plan: &[Change]) -> Result<bool, GateFault> {
        let Some((_, before)) = self.listing.clone().filter(|(at, _)| at.elapsed() > FRESH) else { return Ok(false) };
        let due = self.ledger.clone().admit(&step(&self.settings), plan.to_vec());
        if due.is_empty() {
            return Ok(false);
        }
        let records = due.iter().flat_map(|c| [&c.before, &c.after, &c.marks_before, &c.marks_after]).flatten();
        let names: HashSet<String> = records.map(Endpoint::name).collect();
        let touched = |listing: &[u8]| -> Result<BTreeSet<String>, GateFault> {
            let records = parse_list(listing).map_err(unreadable)?.into_iter();
            Ok(records.filter(|found| names.contains(&found.name())).map(|found| found.essence()).collect())
        };
        Ok(touched(&before)? != touched(&self.list().await?.0)?)
    }

    async fn pass_on(&mut self, plan: Vec<Change>) -> Result<(), Failure> {
        let due = self.ledger.admit(&step(&self.settings), plan);
        let batch: Vec<String> = due.iter().map(Change::id).collect();
        // What was written is read back at once, unless the provider keeps not doing it.
        let is_new = !batch.is_empty() && batch != self.last_batch;
        self.last_batch = batch;
        if !due.is_empty() {
            self.save().await?;
            self.hurry = is_new;
            let replaces = due.iter().any(|change| change.replaces);
            let written = self.write(due).await;
            if replaces && !matches!(written, Err(Failure::Journal(_))) {
                self.list_and_mend().await?;
            }
            written?;
        }
        (self.fault, self.failures) = (None, 0);
        Ok(self.save().await?)
    }

    /// It stops at a batch that fails, so that an outage adds one entry to the journal.
    async fn write(&mut self, changes: Vec<Change>) -> Result<(), Failure> {
        self.listing = None;
        for changes in journal::batches(changes) {
            let body = self.envelope.body(&changes).map_err(|error| GateFault::Request(error.to_string()))?;
            let (id, time) = (random_id(), Timestamp::now().as_millisecond());
            self.store()?.append(Entry { id, time, result: Outcome::Unconfirmed, changes: changes.clone() }).await?;
            let answer = self.provider.apply(body.into()).await;
            let result = if answer.is_ok() { Outcome::Applied } else { Outcome::Failed };
            tracing::info!(changes = changes.len(), ?result, "passed a batch on");
            self.store()?.conclude(result).await?;
            answer.map_err(|error| GateFault::Refused(error.to_string()))?;
            self.ledger.note_applied(&changes);
        }
        Ok(())
    }
}
