//! Making a plan, and sending what is due of it: each batch is journalled first.

use std::{collections::VecDeque, sync::Arc};

use itertools::Itertools;

use super::{
    Effect, Machine, ProviderFailure, batch::Batch, progress::Progress, querying::Querying, queue, retries::Retries,
    write::Write,
};
use crate::{
    gate::{
        model::{Change, Millis, SECOND, history::Repeat},
        plan::{self, Failure, Inputs, Planned, Status},
    },
    resource::providers::Errors,
};

/// Batches from one plan are begun for this long. After that its listing is too old.
const LONGEST_ROUND: Millis = 30 * SECOND;

#[derive(Default)]
pub(super) struct Writing {
    /// What is due, in batches.
    queue: VecDeque<Vec<Write>>,
    /// The one being sent.
    pub batch: Option<Batch>,
    /// Whether the batch waits for its entry to be stored.
    pub is_journalling: bool,
    is_putting_back: bool,
    planned_at: Millis,
    /// Whether the provider has taken a call since then.
    is_provider_up: bool,
    pub retries: Retries,
    /// When the first change may be sent that the last plan kept back, after a failure or for the rate limit.
    pub retry_at: Option<Millis>,
    pub progress: Progress,
    pub querying: Querying,
}

impl Writing {
    pub fn is_active(&self) -> bool {
        self.batch.is_some() || self.is_putting_back
    }
}

impl Machine {
    /// Plans if there is a reason to. Returns the save that a write needs first.
    pub(super) fn plan(&mut self, now: Millis) -> Option<Effect> {
        let (reading, writing) = (&mut self.reading, &mut self.writing);
        reading.needs_plan |= writing.retry_at.take_if(|at| *at <= now).is_some();
        let is_ready =
            reading.needs_plan && reading.is_usable && !reading.is_listing_needed && !self.health.is_collector_silent;
        let wanted =
            reading.wanted.as_ref().filter(|wanted| is_ready && wanted.collected_at >= reading.collector_started)?;
        self.memory.ledger.renaming.assume_done(&self.config, &mut reading.zone, &self.memory.known);
        let (names, ids) = (self.in_flight.names(), self.in_flight.ids());
        let inputs = Inputs {
            config: &self.config,
            wanted,
            zone: &reading.zone,
            names_in_flight: &names,
            ids_in_flight: &ids,
            orders: &self.journal.orders,
            orders_at: self.journal.orders_at,
            now,
        };
        let mut plan = plan::plan(inputs, &mut self.memory, &mut self.ids);
        let pause_end = queue::apply_retries(&mut plan, &mut writing.retries, now);
        let more_room = (self.budget.room(now))
            .and_then(|room| queue::apply_room(&mut plan, room, &writing.retries, &self.config, &reading.zone));
        writing.retry_at = pause_end.into_iter().chain(more_room).min();
        plan.collect_at.iter().for_each(|at| self.pace.request(*at));
        let is_waiting = |planned: &Planned| matches!(planned.status, Status::Delayed | Status::Held(_));
        reading.awaits_collection = plan.collect_at.is_some() || plan.changes.iter().any(is_waiting);
        (reading.awaits_confirmation, reading.list_at) = (plan.awaits_listing, plan.list_at);
        writing.progress.unread_namespaces = std::mem::take(&mut plan.unread_namespaces);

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
            planned.is_ordered
                && matches!(planned.status, Status::Failed(Failure::Rejected | Failure::NotApplied | Failure::NoZone))
        }) + self.in_flight.failed_orders();
        if is_writing && !reading.is_fresh {
            let query = if plan.completions.is_empty() { self.query_for(plan.changes, now) } else { None };
            self.reading.is_listing_needed = query.is_none();
            return query;
        }
        let has_failed = count(|planned| matches!(planned.status, Status::Failed(Failure::Outage))) > 0;
        if !(is_writing || has_failed || self.in_flight.may_have_outage()) {
            self.health.outage = None;
        }
        self.health.note_plan(is_writing, now);

        if progress.are_states_due(is_writing, now) {
            progress.report(inputs, (&self.memory, &plan), &self.in_flight.statuses(), &mut self.health.figures);
        }
        plan.changes.retain(|planned| planned.status == Status::Due);
        let batches = queue::batches(plan.changes, plan.completions, &mut writing.retries, &self.config, now);
        self.start_round(batches, now);
        self.begin_batch(now).or_else(|| self.save(false))
    }

    pub(super) fn start_round(&mut self, batches: VecDeque<Vec<Write>>, now: Millis) {
        (self.writing.queue, self.writing.planned_at, self.writing.is_provider_up) = (batches, now, false);
        self.reading.needs_plan = false;
        self.reading.interrupt();
    }

    /// Journals the next batch. Completions have their entry already, but a save still proves that the journal is up.
    fn begin_batch(&mut self, now: Millis) -> Option<Effect> {
        let (mut writes, first) = (self.writing.queue.pop_front()?, self.in_flight.writes.len());
        let repeats = |write: &Write| {
            let kind = if write.earlier == Some(Failure::NoZone) { Repeat::NoZone } else { Repeat::Failure };
            write.patience.map(|_| kind)
        };
        let changing = writes.iter_mut().filter(|write| write.change.record().is_some());
        for (repeats, writes) in
            changing.into_group_map_by(|write| repeats(write)).into_iter().sorted_by_key(|group| group.0)
        {
            let changes: Vec<Arc<Change>> = writes.iter().map(|write| write.change.clone()).collect();
            let time = self.memory.ledger.note_entry(&changes, now);
            let id = self.journal.append(changes, repeats, time, &mut self.ids);
            writes.into_iter().for_each(|write| write.entry = Some(id.clone()));
        }
        let is_provider_up = self.writing.is_provider_up || writes.iter().all(|write| write.entry.is_none());
        self.in_flight.writes.extend(writes);
        let batch =
            Batch::new(&self.in_flight.writes, first, is_provider_up, &self.config, self.budget.spent_until(now));
        (self.writing.batch, self.writing.is_journalling) = (Some(batch), true);
        self.save(true)
    }

    /// For a batch whose entry could not be stored. Nothing of it has been sent.
    pub(super) fn abandon_batch(&mut self) {
        let first = self.writing.batch.take().map_or(self.in_flight.writes.len(), |batch| batch.first);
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
        let (grounds, spent_until) =
            ((&self.config, &self.reading.zone, &self.memory.known), self.budget.spent_until(now));
        match put_back.or_else(|| writing.batch.as_mut()?.next(&mut self.in_flight.writes, grounds, spent_until)) {
            Some(Effect::Apply(request)) => {
                self.reading.is_fresh = false;
                let request = request.with_claims_encoded(&self.reading.zone, self.config.settings.key.is_none());
                return Some(Effect::Apply(request.spelled_for(provider)));
            }
            Some(call) => return Some(call),
            None => {}
        }
        if let Some(batch) = writing.batch.as_ref().filter(|batch| batch.is_probing()) {
            batch.probed.iter().for_each(|record| self.memory.ledger.note_probe(record, now));
            return self.save(true).or_else(|| self.continue_writing(now));
        }
        let Some(batch) = writing.batch.take() else { return self.begin_batch(now) };
        let (first, has_taken) = (batch.first, batch.has_taken() && provider.errors != Errors::Logged);
        writing.is_provider_up |= has_taken;
        let outage = batch.finish(&mut self.in_flight.writes, &self.config, now);
        self.reading.look_after = self.pace.next_steady_sync(now).unwrap_or_default();
        // No read-back follows these soon, so the states need a plan of their own.
        self.reading.needs_plan |= self.in_flight.writes[first..].iter().any(|write| write.patience.is_some());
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

    pub(super) fn take_answer(&mut self, outcome: Result<(), ProviderFailure>, now: Millis) {
        self.health.figures.writes += 1;
        if outcome.is_err() {
            self.health.figures.registry_errors += 1;
            self.budget.spend_on_failure(now);
        }
        if let Some(batch) = self.writing.batch.as_mut().filter(|_| !self.writing.is_putting_back) {
            let probed = batch.probed.iter().filter(|_| batch.is_probing());
            probed.for_each(|record| self.memory.ledger.note_probe(record, now));
            batch.take_answer(outcome, &mut self.in_flight.writes, &self.config);
        }
    }
}
