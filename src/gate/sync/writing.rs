//! Making a plan, and sending what is due of it: each batch is journalled first.

use std::collections::{BTreeMap, VecDeque};

use super::{
    Effect, Machine, ProviderFailure,
    batch::Batch,
    health::ByType,
    in_flight::{Answer, Write},
    retries::Retries,
};
use crate::{
    gate::{
        model::{Change, Millis, Request, SECOND, history},
        plan::{self, Failure, GateZones, Inputs, Plan, Planned, Status},
    },
    resource::{NameState, Tally, gate::Position},
};

/// A plan that writes is followed at once by one that reads back, and only that one reports the names. While writes
/// never stop, the states are still this fresh.
const OLDEST_STATES: Millis = 10 * SECOND;
/// Batches from one plan are begun for this long. After that its listing is too old.
const LONGEST_ROUND: Millis = 30 * SECOND;

#[derive(Default)]
pub(super) struct Writing {
    /// What is due, in batches, each with whether its changes go one by one.
    queue: VecDeque<(Vec<Write>, bool)>,
    /// The batch being sent, and the place of its first write among those in flight.
    pub batch: Option<(Batch, usize)>,
    /// Whether the batch waits for its entry to be stored.
    pub is_journalling: bool,
    is_putting_back: bool,
    planned_at: Millis,
    /// Whether the provider has taken a call since then.
    is_provider_up: bool,
    pub retries: Retries,
    /// When the first failed change of the last plan may be tried again.
    pub retry_at: Option<Millis>,
    pub progress: Progress,
}

/// What the last plan adds to the gate's report.
#[derive(Default)]
pub(super) struct Progress {
    pub delayed: usize,
    pub under_way: usize,
    pub failed_orders: usize,
    pub tally: Option<Tally>,
    pub zones: Option<Vec<String>>,
    /// Those that are yet to be stored.
    pub states: Option<Vec<NameState>>,
    unreported_since: Option<Millis>,
}

impl Writing {
    pub fn is_active(&self) -> bool {
        self.batch.is_some() || self.is_putting_back
    }

    /// Marks the changes that must pause after a failure, and takes out such completions.
    fn apply_retries(&mut self, plan: &mut Plan, now: Millis) {
        let (nothing, skipped) = (Change::default(), &plan.skipped);
        let changes = plan.changes.iter().map(|planned| (planned.change.name(), &planned.change));
        let completions = plan.completions.iter().map(|(name, _)| (name.clone(), &nothing));
        self.retries.retain(changes.chain(completions), |name| skipped.contains(name));
        let mut pauses = Vec::new();
        let mut pause_of = |name: &str, change: &Change| {
            let retry = self.retries.get(name, change).filter(|retry| retry.at > now)?;
            pauses.push(retry.at);
            Some(retry.failure)
        };
        for planned in
            plan.changes.iter_mut().filter(|planned| planned.status == Status::Due && !self.retries.is_empty())
        {
            planned.status = pause_of(&planned.change.name(), &planned.change).map_or(Status::Due, Status::Failed);
        }
        // A change that is due makes its name's completion outdated.
        let due = plan.changes.iter().filter(|planned| planned.status == Status::Due && !plan.completions.is_empty());
        let due: Vec<String> = due.map(|planned| planned.change.name()).collect();
        plan.completions.retain(|(name, _)| pause_of(name, &nothing).is_none() && due.binary_search(name).is_err());
        self.retry_at = pauses.into_iter().filter(|at| *at < Millis::MAX).min();
    }

    /// New changes go first and never share a batch with a failed one, so that a bad name delays no other.
    fn enqueue(&mut self, due: Vec<Planned>, completions: Vec<(String, Request)>) {
        let (mut fresh, mut again, mut refused) = (Vec::new(), Vec::new(), Vec::new());
        for write in due.into_iter().map(Write::of) {
            match self.retries.get(&write.name, &write.change).map(|retry| retry.failure) {
                None => fresh.push(write),
                Some(Failure::Rejected) => refused.push(write),
                Some(_) => again.push(write),
            }
        }
        let completions: Vec<Write> =
            completions.into_iter().map(|(name, request)| Write::completing(name, request)).collect();
        let batches = |writes| history::batches(writes, |write: &Write| &write.change).into_iter();
        let together = [fresh, completions, again].into_iter().flat_map(batches).map(|batch| (batch, false));
        self.queue = together.chain(batches(refused).take(1).map(|batch| (batch, true))).collect();
    }
}

fn count_types<'a>(types: impl Iterator<Item = &'a String>) -> ByType {
    let mut counts = BTreeMap::<&String, u32>::new();
    types.for_each(|record_type| *counts.entry(record_type).or_default() += 1);
    ByType::new(counts.into_iter().map(|(record_type, count)| (record_type.clone(), count)).collect())
}

impl Machine {
    /// Plans if there is a reason to. Returns the listing or the save that a write needs first.
    pub(super) fn plan(&mut self, now: Millis) -> Option<Effect> {
        let (reading, writing) = (&mut self.reading, &mut self.writing);
        reading.needs_plan |= writing.retry_at.take_if(|at| *at <= now).is_some();
        let is_ready = reading.needs_plan && reading.is_usable && !self.health.is_collector_silent;
        let wanted =
            reading.wanted.as_ref().filter(|wanted| is_ready && wanted.collected_at >= reading.collector_started)?;
        let (names, ids) = (self.in_flight.names(), self.in_flight.ids());
        let inputs = Inputs {
            config: &self.config,
            wanted,
            zone: &reading.zone,
            names_in_flight: &names,
            ids_in_flight: &ids,
            orders_at: self.journal.orders_at,
            now,
        };
        let mut plan = plan::plan(inputs, &mut self.memory, &mut self.ids);
        writing.apply_retries(&mut plan, now);
        plan.collect_at.iter().for_each(|at| self.pace.request(*at));
        (reading.awaits_confirmation, reading.awaits_collection) = (plan.awaits_listing, plan.collect_at.is_some());

        let (mut room, has_pages) = (self.memory.ledger.room(), self.journal.has_room());
        for planned in plan.changes.iter_mut().filter(|planned| planned.status == Status::Due) {
            let needs_room = planned.change.is_destructive() && !self.memory.ledger.has_counted(&planned.change);
            if !has_pages || (needs_room && room == 0) {
                planned.status = Status::UnderWay;
            }
            room = room.saturating_sub(needs_room.into());
        }
        let count = |test: fn(&Planned) -> bool| plan.changes.iter().filter(|planned| test(planned)).count();
        let is_writing = count(|planned| planned.status == Status::Due) + plan.completions.len() > 0;
        let progress = &mut writing.progress;
        progress.delayed = count(|planned| planned.status == Status::Delayed);
        progress.under_way =
            count(|planned| matches!(planned.status, Status::Due | Status::UnderWay | Status::Failed(Failure::Outage)));
        progress.failed_orders = count(|planned| {
            planned.is_ordered && matches!(planned.status, Status::Failed(Failure::Rejected | Failure::NotApplied))
        });
        if is_writing && !reading.is_fresh {
            return Some(Effect::List);
        }
        let has_failed = count(|planned| matches!(planned.status, Status::Failed(Failure::Outage))) > 0;
        if !(is_writing || has_failed || self.in_flight.writes.iter().any(|write| write.answer != Answer::Taken)) {
            self.health.outage = None;
        }
        self.health.note_plan(is_writing, now);

        if !is_writing || now - *progress.unreported_since.get_or_insert(now) > OLDEST_STATES {
            let own = if self.config.filter.zones.is_empty() {
                reading.zone.apexes()
            } else {
                self.config.filter.zones.clone()
            };
            let zones = GateZones { own: &own, all: self.journal.orders.zones.as_deref() };
            let states = plan::states(inputs, &self.memory, &plan, &self.in_flight.as_planned(&writing.retries), zones);
            let (figures, mut tally) = (&mut self.health.figures, Tally::default());
            states.iter().for_each(|state| tally.count(state));
            figures.wanted = count_types(wanted.records().map(|record| &record.record_type));
            figures.listed = count_types(
                reading.zone.rows().iter().filter(|row| row.says.is_none()).map(|row| &row.record.record_type),
            );
            figures.published =
                count_types(states.iter().filter(|state| state.published).map(|state| &state.record_type));
            progress.zones = (self.config.settings.position != Position::Only).then_some(own);
            (progress.tally, progress.states, progress.unreported_since) = (Some(tally), Some(states), None);
        }
        plan.changes.retain(|planned| planned.status == Status::Due);
        writing.enqueue(plan.changes, plan.completions);
        (writing.planned_at, writing.is_provider_up, reading.needs_plan) = (now, false, false);
        reading.interrupt();
        self.begin_batch(now).or_else(|| self.save(false))
    }

    /// Journals the next batch. Completions have their entry already, but a save still proves that the journal is up.
    fn begin_batch(&mut self, now: Millis) -> Option<Effect> {
        let (mut writes, is_retry) = self.writing.queue.pop_front()?;
        let changes: Vec<Change> =
            writes.iter().map(|write| write.change.clone()).filter(|change| change.record().is_some()).collect();
        if !changes.is_empty() {
            let time = self.memory.ledger.note_entry(&changes, now);
            let id = self.journal.append(changes, time, &mut self.ids);
            writes.iter_mut().for_each(|write| write.entry = Some(id.clone()));
        }
        let is_provider_up = self.writing.is_provider_up || writes.iter().all(|write| write.entry.is_none());
        let batch = Batch::new(&writes, is_retry, is_provider_up, &self.config, now);
        (self.writing.batch, self.writing.is_journalling) = (Some((batch, self.in_flight.writes.len())), true);
        self.in_flight.writes.extend(writes);
        self.save(true)
    }

    /// For a batch whose entry could not be stored. Nothing of it has been sent.
    pub(super) fn abandon_batch(&mut self) {
        let first = self.writing.batch.take().map_or(self.in_flight.writes.len(), |(_, first)| first);
        for write in self.in_flight.writes.split_off(first) {
            write.entry.iter().for_each(|entry| self.journal.note_result(entry, &write.change, false));
        }
        self.journal.conclude(|entry| self.in_flight.has_entry(entry), &mut self.ids);
        self.writing.queue.clear();
        self.reading.needs_plan = true;
    }

    pub(super) fn continue_writing(&mut self, now: Millis) -> Option<Effect> {
        let (writing, provider) = (&mut self.writing, self.config.provider);
        let put_back = self.in_flight.next_put_back(now).map(Effect::Apply);
        writing.is_putting_back = put_back.is_some();
        let call = put_back.or_else(|| {
            let (batch, first) = writing.batch.as_mut()?;
            batch.next(&mut self.in_flight.writes[*first..], &self.config, &self.reading.zone, now)
        });
        match call {
            Some(Effect::Apply(request)) => {
                self.reading.is_fresh = false;
                return Some(Effect::Apply(request.spelled_for(provider)));
            }
            Some(call) => return Some(call),
            None => {}
        }
        let (batch, first) = writing.batch.take()?;
        writing.is_provider_up |= batch.has_taken;
        let (has_taken, outage) = (batch.has_taken, batch.finish(&mut self.in_flight.writes[first..], now));
        // It stops at an outage, so that one adds one entry to the journal. A newer wanted set must not wait either.
        if outage.is_some()
            || self.reading.incoming.is_some()
            || !self.journal.has_room()
            || now - writing.planned_at > LONGEST_ROUND
        {
            writing.queue.clear();
        }
        if outage.is_some() || has_taken {
            self.health.outage = outage;
        }
        self.begin_batch(now)
    }

    pub(super) fn take_answer(&mut self, outcome: Result<(), ProviderFailure>) {
        self.health.figures.writes += 1;
        self.health.figures.registry_errors += u32::from(outcome.is_err());
        if let Some((batch, first)) = self.writing.batch.as_mut().filter(|_| !self.writing.is_putting_back) {
            batch.take_answer(outcome, &mut self.in_flight.writes[*first..]);
        }
    }
}
