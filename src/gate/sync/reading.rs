//! Getting what a plan rests on: the provider's filter, the adjusted wanted set, and a listing of the zone.

use super::{Effect, Machine, ProviderFailure, landed::Landed, write::Answer};
use crate::{
    gate::{
        model::{Endpoint, Listing, Millis, RecordList, Zone},
        plan::{Failure, Wanted},
    },
    names::domains::ProviderFilter,
    resource::{gate::GateFault, providers::Errors},
};

#[derive(Default)]
#[allow(clippy::struct_excessive_bools, reason = "independent facts")]
pub(super) struct Reading {
    pub zone: Zone,
    pub wanted: Option<Wanted>,
    /// A newer wanted set, and one that the provider is adjusting.
    pub incoming: Option<Wanted>,
    adjusting: Option<Wanted>,
    /// A wanted set from before the collector last started is not planned from. That collector may have crashed.
    pub collector_started: Millis,
    filter: ProviderFilter,
    negotiated_at: Option<Millis>,
    /// When the last listing ended. `None` if the zone must be listed before anything else.
    listed_at: Option<Millis>,
    /// Whether the zone may be planned from.
    pub is_usable: bool,
    /// Whether nothing has happened since the last listing, which began after the wanted set was adjusted. Only then
    /// may a plan be written, since someone may have made one of its records by hand since an earlier listing.
    pub is_fresh: bool,
    /// Whether the wanted set has yet to get its listing. Until then the next one waits, or churn could starve writes.
    is_waiting_for_listing: bool,
    pub needs_plan: bool,
    /// Whether a plan has something to write, and waits for a fresh listing.
    pub is_listing_needed: bool,
    /// Whether a plan waits for a second listing to confirm a difference.
    pub awaits_confirmation: bool,
    /// When a listing is due that a plan waits for, even if it shows nothing new.
    pub list_at: Option<Millis>,
    /// Under steady changes, a read-back waits until then for the listing that the next write needs anyway.
    pub look_after: Millis,
    /// Whether a plan waits for a wanted set that is newer, or for its objects, even if its records are the same.
    pub awaits_collection: bool,
}

impl Reading {
    /// After a pause or a failure, the last listing is no longer fresh.
    pub fn interrupt(&mut self) {
        (self.is_fresh, self.is_waiting_for_listing) = (false, false);
    }

    pub fn list_again(&mut self) {
        (self.listed_at, self.is_usable, self.is_fresh, self.is_listing_needed) = (None, false, false, false);
    }
}

fn unreadable(failure: ProviderFailure) -> GateFault {
    GateFault::Unreadable(failure.cause)
}

impl Machine {
    pub(super) fn next_listing(&self) -> Millis {
        let (reading, provider) = (&self.reading, self.config.provider);
        let last = reading.listed_at.filter(|_| !reading.is_listing_needed);
        let regular = last.map_or(0, |at| at + self.config.settings.interval());
        let confirmation = reading.zone.next_confirmation(provider).filter(|_| reading.awaits_confirmation);
        let wanted = [confirmation, reading.list_at, self.in_flight.next_look().map(|at| at.max(reading.look_after))];
        let allowed = wanted.into_iter().flatten().fold(regular, Millis::min).max(self.budget.ready_at());
        // Nothing is planned before the first of these, and a name may be empty until the second.
        let urgent = [reading.zone.first_confirmation(provider), self.in_flight.next_urgent_look(&self.config)];
        urgent.into_iter().flatten().fold(allowed, Millis::min)
    }

    pub(super) fn read(&mut self, now: Millis) -> Option<Effect> {
        let is_listing_due = self.next_listing() <= now;
        let (reading, interval) = (&mut self.reading, self.config.settings.interval());
        if reading.negotiated_at.is_none_or(|at| is_listing_due && at + interval <= now) {
            return Some(Effect::Negotiate);
        }
        if let Some(wanted) = reading.incoming.take_if(|_| !reading.is_waiting_for_listing) {
            let wanted = reading.adjusting.insert(wanted);
            reading.wanted.iter().for_each(|last| wanted.reuse_adjustments(last, self.config.drops_sets));
            return Some(Effect::Adjust(wanted.records_to_adjust()));
        }
        is_listing_due.then_some(Effect::List)
    }

    pub(super) fn take_wanted(&mut self, mut wanted: Wanted) {
        let reading = &mut self.reading;
        (wanted.collected_at, wanted.is_urgent) = self.pace.end_collection(&wanted.changed_in);
        self.pace.note_size(wanted.records().count());
        let newest = reading.incoming.as_ref().or(reading.adjusting.as_ref()).or(reading.wanted.as_ref());
        wanted.note_hidden(newest.map_or(&[], Wanted::flaws));
        if let Some(unplanned) = reading.incoming.take() {
            wanted.is_urgent |= unplanned.is_urgent;
            self.memory.delays.note_unplanned(&unplanned);
        }
        match reading.wanted.as_mut().filter(|last| reading.adjusting.is_none() && last.is_same_as(&wanted)) {
            Some(last) => {
                last.refresh(wanted);
                reading.look_after = 0;
                reading.needs_plan |= reading.awaits_collection;
                if !reading.needs_plan {
                    self.writing.progress.note_same_records(last.collected_at);
                }
            }
            None => reading.incoming = Some(wanted),
        }
    }

    pub(super) fn take_adjusted(&mut self, outcome: Result<Vec<Endpoint>, ProviderFailure>) -> Result<(), GateFault> {
        let reading = &mut self.reading;
        let Some(mut wanted) = reading.adjusting.take() else { return Ok(()) };
        match outcome {
            Ok(adjusted) => wanted.adjust(adjusted, self.config.provider),
            Err(failure) => {
                self.memory.delays.note_unplanned(&wanted);
                reading.incoming.get_or_insert(wanted);
                return Err(unreadable(failure));
            }
        }
        if self.config.drops_sets {
            wanted.ignore_sets();
        }
        self.in_flight.hurry(&self.config);
        reading.look_after = 0;
        if let Some(unplanned) = reading.wanted.replace(wanted).filter(|_| reading.needs_plan) {
            self.memory.delays.note_unplanned(&unplanned);
        }
        (reading.needs_plan, reading.is_fresh, reading.is_waiting_for_listing) = (true, false, true);
        Ok(())
    }

    pub(super) fn take_filter(
        &mut self,
        outcome: Result<ProviderFilter, ProviderFailure>,
        now: Millis,
    ) -> Result<(), GateFault> {
        match outcome {
            Ok(filter) if filter == self.reading.filter => {}
            Ok(filter) => {
                self.config.filter.set_provider(&filter);
                (self.reading.filter, self.reading.needs_plan) = (filter, true);
            }
            Err(failure) if !failure.has_answered && self.health.awaits_start(now) => return Ok(()),
            Err(failure) => return Err(unreadable(failure)),
        }
        self.reading.negotiated_at = Some(now);
        Ok(())
    }

    pub(super) fn take_listing(
        &mut self,
        outcome: Result<RecordList, ProviderFailure>,
        began: Millis,
        now: Millis,
    ) -> Result<(), GateFault> {
        self.health.figures.listings += 1;
        self.reading.needs_plan |= !self.reading.is_usable || !self.in_flight.writes.is_empty();
        self.reading.needs_plan |= self.reading.list_at.take_if(|at| *at <= began).is_some();
        self.reading.list_again();
        let absorbed = outcome.map_err(unreadable).and_then(|list| self.absorb(list, (began, now)));
        if let Some(batch) = self.writing.batch.as_mut().filter(|batch| batch.is_listing()) {
            let zone = absorbed.is_ok().then_some(&self.reading.zone);
            batch.take_listing(zone, &mut self.in_flight.writes, &self.config, self.budget.spent_until(now));
            return Ok(());
        }
        absorbed?;
        let (reading, removals) = (&mut self.reading, self.in_flight.removals());
        let is_confirmed = reading.zone.first_confirmation(self.config.provider).is_none();
        reading.is_usable = is_confirmed
            && self.memory.ledger.check_loss(
                (&reading.zone, &self.memory.known),
                removals,
                &self.config,
                now,
                &mut self.ids,
            )?;
        (reading.listed_at, reading.is_fresh, reading.is_waiting_for_listing) = (Some(now), true, false);
        reading.awaits_confirmation = !reading.is_usable;
        // The last plan stands if nothing has changed.
        if !reading.needs_plan && !self.health.is_collector_silent {
            self.health.note_plan(false, now);
        }
        if is_confirmed {
            let landed = self.in_flight.review(&self.config, &reading.zone, (began, now));
            self.take_results(landed, now);
        } else {
            self.in_flight.writes.iter_mut().for_each(|write| write.postpone(now + self.config.provider.lag()));
        }
        Ok(())
    }

    fn absorb(&mut self, list: RecordList, times: (Millis, Millis)) -> Result<(), GateFault> {
        let listing = Listing::read(list, &self.reading.zone, self.config.provider, times)
            .map_err(|error| GateFault::Unreadable(format!("its answer cannot be decoded: {error}")))?;
        let lists_servers = self.config.lists_own_servers();
        if let Some(zone) = self.config.settings.zones.iter().find(|zone| lists_servers && !listing.has_servers(zone)) {
            return Err(GateFault::ZoneNotListed(zone.clone()));
        }
        let zone = &mut self.reading.zone;
        if zone.absorb(listing, &self.config.registry, self.config.provider, &self.in_flight.expected()) {
            self.config.learn_zones(zone);
            self.budget.measure(&self.config, zone);
            self.reading.needs_plan = true;
        }
        Ok(())
    }

    fn take_results(&mut self, mut landed: Vec<Landed>, now: Millis) {
        let (config, zone, retries) = (&mut self.config, &self.reading.zone, &mut self.writing.retries);
        let dropped_sets = config.drops_sets;
        // Successes go first, since they show that a failure is no outage.
        landed.sort_by_cached_key(|one| !one.has_succeeded(config, zone));
        for one in landed {
            one.teach_provider(config, zone);
            one.teach(&mut self.memory.known, config, zone);
            let failure = (!one.has_succeeded(config, zone)).then(|| one.failure(retries, config, zone));
            let Landed { write, is_made } = &one;
            if let Some(failure) = failure {
                retries.note_failure(one.as_try(config, zone), failure, config, now);
            } else {
                retries.note_success((&write.name, &write.change, write.sent_at), config, now);
                self.memory.contests.note(&write.change, write.is_ordered, now);
            }
            if failure == Some(Failure::Outage) && write.answer == Answer::Taken {
                self.health.outage = Some("it reports success, and lists none of them".into());
            } else if failure.is_none() && config.provider.errors == Errors::Logged {
                self.health.outage = None;
            }
            let Some(entry) = &write.entry else { continue };
            self.memory.ledger.note_result(&write.change, *is_made, config, zone);
            match failure {
                Some(Failure::NoZone) => self.journal.note_void(entry, &write.change),
                _ => self.journal.note_result(entry, &write.change, *is_made),
            }
        }
        self.reading.wanted.iter_mut().filter(|_| config.drops_sets && !dropped_sets).for_each(Wanted::ignore_sets);
        self.journal.conclude(|entry| self.in_flight.has_entry(entry), &mut self.ids);
    }
}
