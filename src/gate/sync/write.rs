//! One write, from when it is sent until a listing shows its result.

use std::sync::Arc;

use super::retries::{Retries, Retry};
use crate::{
    gate::{
        model::{Cause, Change, Endpoint, Fingerprint, Millis, Request, Row, SECOND, Zone},
        plan::{Config, Failure, Planned, writes},
    },
    resource::providers::{Errors, Form, Order},
};

/// How long a write that the provider took gets to show in a listing. It is generous, as nothing waits for it.
const PATIENCE: Millis = 15 * SECOND;
/// A name whose listing never stops changing is judged as it stands after this long.
const LONGEST_FLIGHT: Millis = 300 * SECOND;
const SECOND_LOOK: Millis = 500;
/// While a replacement seems to have left its name empty.
const URGENT_LOOK: Millis = 100;

/// The provider's answer proves nothing, but tells what to expect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Answer {
    /// It was not sent, got no answer, or was only part of a call that failed.
    #[default]
    Unknown,
    Taken,
    Refused,
    /// The provider refused some of its call, and went on with the rest.
    Suspect,
}

#[derive(Default, PartialEq)]
enum PutBack {
    #[default]
    NotNeeded,
    /// One listing has shown the name empty.
    Suspected,
    Due(Vec<Endpoint>),
    Sent,
}

#[derive(Default)]
pub(super) struct Write {
    pub name: String,
    /// It is empty in a write that completes an earlier one.
    pub change: Arc<Change>,
    pub completion: Request,
    /// The id of its journal entry.
    pub entry: Option<String>,
    pub answer: Answer,
    pub is_ordered: bool,
    /// Whether it is from an earlier process.
    is_inherited: bool,
    /// Why its last try failed.
    pub earlier: Option<Failure>,
    /// Whether it is one of the failed changes that are tried once per interval.
    pub is_in_round: bool,
    /// While it is expected to fail as before, it gets no listing of its own for this long, and any one settles it.
    pub patience: Option<Millis>,
    pub expected: Vec<Fingerprint>,
    pub sent_at: Millis,
    /// When a listing first lacked it though the provider's lag had passed.
    missed_at: Option<Millis>,
    pub look_at: Millis,
    put_back: PutBack,
}

impl Write {
    pub fn of(Planned { change, is_ordered, .. }: Planned) -> Self {
        Self { name: change.name(), change: change.into(), is_ordered, ..Self::default() }
    }

    pub fn completing(name: String, completion: Request) -> Self {
        Self { name, completion, ..Self::default() }
    }

    pub fn inherited(change: Arc<Change>, entry: &str, now: Millis) -> Self {
        let write = Self { name: change.name(), change, entry: Some(entry.into()), ..Self::default() };
        Self { is_inherited: true, sent_at: now, look_at: now, ..write }
    }

    /// For a change that has failed before.
    pub fn repeat(&mut self, retry: &Retry, retries: &Retries, config: &Config) {
        self.earlier = Some(retry.failure);
        self.is_in_round = retry.failure != Failure::Outage && !retries.is_woken(retry);
        let patience = if self.is_in_round { config.settings.interval() } else { retry.pause };
        self.patience = Some(patience).filter(|patience| *patience >= PATIENCE && !self.can_leave_gap(config));
    }

    /// Whether the provider may delete the old records, and then fail to make the new ones.
    pub fn can_leave_gap(&self, config: &Config) -> bool {
        self.change.replaces && config.provider.order != Order::Atomic
    }

    pub fn has_two_steps(&self, config: &Config) -> bool {
        self.change.replaces && config.provider.order == Order::CreationsFirst
    }

    pub fn request(&mut self, config: &Config, zone: &Zone) -> Request {
        let make = if self.can_leave_gap(config) { writes::replacement } else { writes::request };
        let mut request = make(&self.change, config, zone);
        request.append(self.completion.clone());
        // The record may be in another zone of that name than it was last written to.
        for old in request.delete.iter_mut().filter(|_| self.earlier.is_some()) {
            old.options
                .retain(|option| config.provider.option(&option.name).is_none_or(|known| known.form != Form::Zone));
        }
        self.expect(request.written());
        request
    }

    pub fn expect<'a>(&mut self, written: impl Iterator<Item = &'a Endpoint>) {
        self.expected.extend(written.map(Endpoint::fingerprint));
    }

    pub fn note_sent(&mut self, config: &Config, now: Millis) {
        let is_as_expected = match (self.earlier, self.answer) {
            (Some(Failure::Rejected), Answer::Taken) => false,
            (Some(Failure::Outage), Answer::Taken) => config.provider.errors == Errors::Logged,
            (Some(Failure::Outage), answer) => answer == Answer::Unknown,
            _ => true,
        };
        self.patience = self.patience.filter(|_| is_as_expected);
        (self.sent_at, self.look_at, self.missed_at) = (now, now + self.patience.unwrap_or_default(), None);
    }

    pub fn postpone(&mut self, until: Millis) {
        self.look_at = until;
    }

    pub fn fail_second_step(&mut self) {
        (self.answer, self.put_back) = (Answer::Refused, PutBack::Due(self.change.removed().cloned().collect()));
    }

    pub fn may_have_left_gap(&self, config: &Config) -> bool {
        // A listing that lags shows the gap only later.
        let is_early = self.missed_at.is_none() && self.can_leave_gap(config) && !self.was_put_back();
        is_early || matches!(self.put_back, PutBack::Suspected)
    }

    pub fn needs_put_back(&self) -> bool {
        matches!(self.put_back, PutBack::Due(_))
    }

    /// The call that brings back the old records of a replacement which has left its name empty.
    pub fn put_back(&mut self, now: Millis) -> Option<Request> {
        let PutBack::Due(records) = &mut self.put_back else { return None };
        let request = Request { create: std::mem::take(records), ..Request::default() };
        (self.put_back, self.sent_at, self.look_at, self.missed_at) = (PutBack::Sent, now, now, None);
        Some(request)
    }

    pub fn was_put_back(&self) -> bool {
        self.put_back == PutBack::Sent
    }

    /// Whether a call that failed has made the change all the same, as far as one listing tells.
    pub fn has_landed(&self, config: &Config, zone: &Zone) -> bool {
        let has_options = |new: &Endpoint| {
            zone.get(new).is_none_or(|row| new.has_options_of(row.counterpart(new, config.provider), config.provider))
        };
        self.completion.is_empty()
            && self.shows_new_records(config, zone)
            && self.change.after.iter().all(has_options)
            && self.change.removed().all(|old| zone.get(old).is_none_or(Row::is_missing))
    }

    /// Whether a listing can tell its result.
    pub fn is_visible(&self, config: &Config) -> bool {
        let is_as_before = |new: &Endpoint| self.change.before.iter().any(|old| new.is_met_by(old, config.provider));
        self.change.after.iter().all(|new| config.provider.lists(&new.record_type) && !is_as_before(new))
    }

    fn shows_new_records(&self, config: &Config, zone: &Zone) -> bool {
        let is_about_ownership = [Cause::Ownership, Cause::Handover].contains(&self.change.cause);
        let is_transferred = self.change.transfer.iter().all(|transfer| transfer.first_step(zone).is_empty());
        is_transferred
            && self.change.after.iter().all(|new| {
                let old = self.change.before.iter().find(|old| old.has_key_of(new));
                let listed = zone.get(new).map(|row| row.counterpart(new, config.provider));
                let is_shown = match (old, listed) {
                    _ if !config.provider.lists(&new.record_type) => return self.answer == Answer::Taken,
                    // No listing tells this update from the record as it was.
                    (Some(old), _) if new.is_met_by(old, config.provider) => {
                        is_about_ownership || self.answer == Answer::Taken
                    }
                    // The provider may keep another TTL or other options than it was given, but not the old ones.
                    (Some(old), Some(listed)) => listed.ttl != old.ttl || !old.is_met_by(listed, config.provider),
                    _ => true,
                };
                is_shown
                    && writes::is_listed(new, config, zone)
                    && (!is_about_ownership || writes::has_ownership(new, config, zone))
            })
    }

    fn is_made(&self, config: &Config, zone: &Zone) -> bool {
        // A deletion in one zone leaves a twin in another.
        let is_twin = |old: &Endpoint, row: &Row| {
            old.has_option_of(Form::Zone, config.provider) && !row.copies().any(|copy| old.has_targets_of(copy))
        };
        self.shows_new_records(config, zone)
            && self.change.removed().all(|old| zone.get(old).is_none_or(|row| is_twin(old, row)))
            && self.completion.written().all(|new| zone.find(new).is_some_and(|row| new.has_targets_of(&row.record)))
            && self.completion.delete.iter().all(|old| zone.find(old).is_none())
    }

    /// Whether its ownership records have followed. A replacement that can leave a gap keeps the old ones.
    fn has_ownership(&self, config: &Config, zone: &Zone) -> bool {
        self.change.after.iter().all(|new| writes::has_ownership(new, config, zone))
            && (self.can_leave_gap(config) || writes::request(&self.change, config, zone).delete.is_empty())
    }

    /// Returns whether it was made, once that can be told.
    pub fn review(&mut self, config: &Config, zone: &Zone, (began, ended): (Millis, Millis)) -> Option<bool> {
        let (lag, is_made) = (config.provider.lag(), self.is_made(config, zone));
        let completed = self.completion.written().chain(&self.completion.delete);
        let is_confirmed = zone.is_confirmed(&self.name, self.change.records(), &config.registry)
            && self.change.transfer.iter().all(|transfer| transfer.is_confirmed(zone))
            && completed.into_iter().all(|record| zone.named(&record.name()).iter().all(Row::is_confirmed));
        if (is_confirmed && is_made && self.has_ownership(config, zone)) || began > self.sent_at + LONGEST_FLIGHT {
            return Some(is_made);
        }
        if self.patience.is_some() {
            self.look_at = if is_confirmed { self.look_at.max(self.sent_at + lag) } else { ended + lag };
            return (is_confirmed && began >= self.sent_at + lag).then_some(is_made);
        }
        // Waiting out the lag would leave the name empty for longer. Should the new record exist after all, the old
        // one cannot be made beside it, so putting it back does no harm.
        let lost = writes::lost(&self.change, config, zone);
        // A listing that lacks the old record is not from before the write, but may be from before it was put back.
        let is_awaited = if lost.is_empty() { self.answer == Answer::Taken && !is_made } else { self.was_put_back() };
        if self.change.replaces && !self.is_inherited && !self.was_put_back() {
            self.put_back = match self.put_back {
                _ if lost.is_empty() => PutBack::NotNeeded,
                PutBack::NotNeeded => PutBack::Suspected,
                _ => PutBack::Due(lost.into_iter().cloned().collect()),
            };
        }
        let deadline =
            self.missed_at.map(|missed| (missed + lag).max(if is_awaited { self.sent_at + PATIENCE } else { 0 }));
        if is_confirmed && deadline.is_some_and(|deadline| began >= deadline) {
            return Some(is_made);
        }
        let again = self.sent_at + (4 * (ended - self.sent_at)).max(SECOND_LOOK);
        if began >= self.sent_at + lag {
            self.missed_at.get_or_insert(ended);
        }
        self.look_at = match self.missed_at {
            _ if self.put_back == PutBack::Suspected => ended + URGENT_LOOK,
            _ if !is_confirmed => zone.next_confirmation(config.provider).unwrap_or(ended + lag),
            None if is_awaited => again.min(self.sent_at + lag),
            None => self.sent_at + lag,
            Some(missed) if is_awaited => again.min(self.sent_at + PATIENCE).max(missed + lag),
            Some(missed) => missed + lag,
        };
        None
    }
}
