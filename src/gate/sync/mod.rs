//! When to collect, list, write, retry and read back.
//!
//! [`Machine::step`] takes an event and the time, and returns effects for the driver to carry out. At most two are open
//! at once: a collection, and one call to the provider or the journal. So the provider never gets two calls together.

mod batch;
mod bisect;
mod budget;
mod bystanders;
mod health;
mod in_flight;
mod journal;
mod landed;
mod messages;
mod orders;
mod pace;
mod progress;
mod querying;
mod queue;
mod reading;
mod retries;
mod write;
mod writing;

pub use health::Figures;
pub use messages::{Effect, Event, JournalFailure, ProviderFailure, Query, Save, StoredLedger};

use self::{
    budget::Budget, health::Health, in_flight::InFlight, journal::Journal, pace::Pace, reading::Reading,
    writing::Writing,
};
use super::{
    model::Millis,
    plan::{Config, Ids, Memory},
};
use crate::resource::gate::{GateFault, GateReport, GateSettings};

pub struct Machine {
    config: Config,
    ids: Ids,
    memory: Memory,
    journal: Journal,
    pace: Pace,
    budget: Budget,
    reading: Reading,
    writing: Writing,
    in_flight: InFlight,
    health: Health,
    /// When the open call to the provider or the journal began.
    busy_since: Option<Millis>,
}

impl Machine {
    /// `seed` must be random, since the ids of plans follow from it.
    pub fn new(settings: GateSettings, seed: u64, now: Millis) -> Self {
        let (config, mut ids) = (Config::new(settings), Ids::new(seed));
        Self {
            journal: Journal::new(ids.next_id()),
            pace: Pace::new(config.settings.interval(), now),
            budget: Budget::new(&config),
            health: Health::new(&config, now),
            memory: Memory::default(),
            reading: Reading::default(),
            writing: Writing::default(),
            in_flight: InFlight::default(),
            busy_since: None,
            config,
            ids,
        }
    }

    /// See [`Config::plans_every_name`].
    pub fn plan_every_name(&mut self) {
        self.config.plans_every_name = true;
    }

    pub fn step(&mut self, event: Event, now: Millis) -> Vec<Effect> {
        let began = if event.ends_call() { self.busy_since.take() } else { None }.unwrap_or(now);
        if let Err(fault) = self.take(event, began, now) {
            self.health.fail(fault, now);
            self.reading.interrupt();
            self.reading.needs_plan = true;
        }
        self.health.is_collector_silent = self.pace.silent_at().is_some_and(|at| at <= now);
        let call = if self.busy_since.is_none() { self.next_call(now) } else { None };
        match &call {
            Some(Effect::List) => self.budget.spend_on_listing(now),
            Some(Effect::Apply(request)) => self.budget.spend_on_write(request, &self.config, &self.reading.zone, now),
            _ => {}
        }
        self.busy_since = self.busy_since.or(call.as_ref().map(|_| now));
        self.pace.begin_collection(now).then_some(Effect::Collect).into_iter().chain(call).collect()
    }

    /// When [`Event::Timer`] is next needed.
    pub fn wake_at(&self, now: Millis) -> Option<Millis> {
        let work = self
            .writing
            .retry_at
            .into_iter()
            .filter(|at| *at > now)
            .fold(self.journal.next_load(&self.config).min(self.next_listing()), Millis::min);
        let work = if self.health.retry_at > now { self.health.retry_at } else { work };
        let work = self.busy_since.is_none().then_some(work);
        [work, self.pace.next_collection(), self.pace.silent_at().filter(|at| *at > now)].into_iter().flatten().min()
    }

    pub fn figures(&self) -> Figures {
        self.health.figures()
    }

    pub fn fault(&self) -> Option<GateFault> {
        self.health.fault()
    }

    /// Whether a batch would be cut short by stopping now.
    pub fn is_writing(&self) -> bool {
        self.writing.is_active() || self.in_flight.has_put_back()
    }

    fn take(&mut self, event: Event, began: Millis, now: Millis) -> Result<(), GateFault> {
        match event {
            Event::Timer => {}
            Event::SourcesChanged { arrivals } => self.pace.note_change(arrivals, now),
            Event::OrdersChanged => {
                self.journal.reload();
                self.health.retry_at = now;
            }
            Event::CollectorStarted => {
                self.reading.collector_started = self.pace.restart(now);
                self.reading.needs_plan = true;
                self.health.note_collector_start();
            }
            Event::Collected(Ok(wanted)) => self.take_wanted(wanted),
            Event::Collected(Err(cause)) => {
                self.pace.fail_collection(now);
                return Err(GateFault::Request(cause));
            }
            Event::LedgerLoaded(outcome) => {
                self.journal.or_fault(outcome)?.into_iter().for_each(|stored| self.take_ledger(stored, now));
            }
            Event::HistoryLoaded(outcome) => {
                self.journal
                    .or_fault(outcome)?
                    .into_iter()
                    .for_each(|(pages, shards)| self.take_history(pages, &shards, now));
            }
            Event::BaselineLoaded(outcome) => {
                self.journal.or_fault(outcome)?.into_iter().for_each(|baseline| self.take_baseline(baseline, now));
            }
            Event::Saved(outcome) => self.take_save(outcome, now)?,
            Event::Negotiated(outcome) => self.take_filter(outcome, now)?,
            Event::Adjusted(outcome) => self.take_adjusted(outcome)?,
            Event::Listed(outcome) => self.take_listing(outcome, began, now)?,
            Event::Queried(are_free) => self.take_query(are_free, now),
            Event::Applied(outcome) => self.take_answer(outcome, now),
        }
        Ok(())
    }

    /// In the order of their urgency.
    fn next_call(&mut self, now: Millis) -> Option<Effect> {
        if let Some(call) = self.continue_writing(now) {
            return Some(call);
        }
        if now >= self.health.retry_at {
            if let Some(load) = self.journal.load(&self.config, now) {
                return Some(load);
            }
            // A plan follows its listing at once, since only then may it be written. A bystander's may do with a query.
            let call = if self.reading.is_fresh || self.has_urgent_query(now) { self.plan(now) } else { None };
            let call = call.or_else(|| self.read(now)).or_else(|| self.plan(now)).or_else(|| self.read(now));
            if call.is_some() {
                return call;
            }
        }
        self.reading.interrupt();
        let save = self.save(false);
        if save.is_none() {
            self.health.note_stored(now);
        }
        save
    }

    fn report(&self) -> GateReport {
        let (ledger, progress) = (&self.memory.ledger, &self.writing.progress);
        GateReport {
            waiting: progress.delayed,
            under_way: (progress.under_way + self.in_flight.pending())
                .max(ledger.holds.approved() + ledger.proposals.approved()),
            failed: progress.failed_orders,
            unread_namespaces: progress.unread_namespaces.clone(),
            names: progress.tally.clone(),
            zones: progress.zones.clone(),
            findings: progress.finding_counts.clone(),
            sharing: progress.sharing,
            fault: self.health.fault(),
            ..ledger.report()
        }
    }
}
