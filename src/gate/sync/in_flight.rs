//! The writes that have been sent and not read back. Their names are left alone until a listing shows the result.

use std::collections::HashSet;

use super::retries::Retries;
use crate::gate::{
    model::{Cause, Change, Endpoint, Fingerprint, Millis, OWNED_RECORD, Request, Row, SECOND, Zone},
    plan::{Config, Failure, Known, Planned, Status, writes},
};

/// How long a write that the provider took gets to show in a listing. It is generous, as nothing waits for it.
const PATIENCE: Millis = 15 * SECOND;
/// A name whose listing never stops changing is judged as it stands after this long.
const LONGEST_FLIGHT: Millis = 300 * SECOND;
const SECOND_LOOK: Millis = 500;
/// While a replacement seems to have left its name empty.
const URGENT_LOOK: Millis = 100;
/// An update of only the TTL or the options that shows no effect this often is taken to be beyond the provider.
const MOST_TRIES: u32 = 3;

/// The provider's answer proves nothing, but tells what to expect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Answer {
    /// It was not sent, got no answer, or was only part of a call that failed.
    #[default]
    Unknown,
    Taken,
    Refused,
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
    pub change: Change,
    completion: Request,
    /// The id of its journal entry.
    pub entry: Option<String>,
    pub answer: Answer,
    pub is_ordered: bool,
    /// Whether it is from an earlier process.
    is_inherited: bool,
    expected: Vec<Fingerprint>,
    pub sent_at: Millis,
    /// When a listing first lacked it though the provider's lag had passed.
    missed_at: Option<Millis>,
    look_at: Millis,
    put_back: PutBack,
}

/// A write with its result.
pub(super) struct Landed {
    pub write: Write,
    pub is_made: bool,
}

impl Write {
    pub fn of(Planned { change, is_ordered, .. }: Planned) -> Self {
        Self { name: change.name(), change, is_ordered, ..Self::default() }
    }

    pub fn completing(name: String, completion: Request) -> Self {
        Self { name, completion, ..Self::default() }
    }

    pub fn inherited(change: Change, entry: &str, now: Millis) -> Self {
        let write = Self { name: change.name(), change, entry: Some(entry.into()), ..Self::default() };
        Self { is_inherited: true, sent_at: now, look_at: now, ..write }
    }

    pub fn has_two_steps(&self, config: &Config) -> bool {
        self.change.replaces && !config.provider.is_atomic
    }

    pub fn request(&mut self, config: &Config, zone: &Zone) -> Request {
        let mut request = writes::request(&self.change, config, zone);
        request.append(self.completion.clone());
        self.expect(request.written());
        request
    }

    pub fn expect<'a>(&mut self, written: impl Iterator<Item = &'a Endpoint>) {
        self.expected.extend(written.map(Endpoint::fingerprint));
    }

    pub fn note_sent(&mut self, now: Millis) {
        (self.sent_at, self.look_at, self.missed_at) = (now, now, None);
    }

    pub fn postpone(&mut self, until: Millis) {
        self.look_at = until;
    }

    pub fn fail_second_step(&mut self) {
        (self.answer, self.put_back) = (Answer::Refused, PutBack::Due(self.change.removed().cloned().collect()));
    }

    pub fn was_put_back(&self) -> bool {
        self.put_back == PutBack::Sent
    }

    /// Whether a call that failed has made the change all the same, as far as one listing tells.
    pub fn has_landed(&self, config: &Config, zone: &Zone) -> bool {
        self.completion.is_empty()
            && self.shows_new_records(config, zone)
            && self.change.removed().all(|old| zone.get(old).is_none_or(Row::is_missing))
    }

    fn shows_new_records(&self, config: &Config, zone: &Zone) -> bool {
        let is_about_ownership = [Cause::Ownership, Cause::Handover].contains(&self.change.cause);
        self.change.after.iter().all(|new| {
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
        let find = |record: &Endpoint| zone.named(&record.name()).iter().find(|row| row.record.has_key_of(record));
        self.shows_new_records(config, zone)
            && self.change.removed().all(|old| zone.get(old).is_none())
            && self.completion.written().all(|new| find(new).is_some_and(|row| new.has_targets_of(&row.record)))
            && self.completion.delete.iter().all(|old| find(old).is_none())
    }

    /// Whether its ownership records have followed. A replacement in two steps leaves the old ones for later.
    fn has_ownership(&self, config: &Config, zone: &Zone) -> bool {
        self.change.after.iter().all(|new| writes::has_ownership(new, config, zone))
            && (self.has_two_steps(config) || writes::request(&self.change, config, zone).delete.is_empty())
    }

    /// Returns whether it was made, once that can be told.
    fn review(&mut self, config: &Config, zone: &Zone, (began, ended): (Millis, Millis)) -> Option<bool> {
        let (lag, is_made) = (config.provider.lag(), self.is_made(config, zone));
        let completed = self.completion.written().chain(&self.completion.delete);
        let is_confirmed = zone.is_confirmed(&self.name, self.change.records(), &config.registry)
            && completed.into_iter().all(|record| zone.named(&record.name()).iter().all(Row::is_confirmed));
        if (is_confirmed && is_made && self.has_ownership(config, zone)) || began > self.sent_at + LONGEST_FLIGHT {
            return Some(is_made);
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

impl Landed {
    /// The gate knows each record that the zone has from this write, even if it is not all that was meant.
    pub fn teach(&self, known: &mut Known, config: &Config, zone: &Zone) {
        let Write { change, completion, .. } = &self.write;
        let restored = change.before.iter().filter(|_| self.write.was_put_back());
        let restored = restored.chain(completion.create.iter().filter(|record| record.label(OWNED_RECORD).is_none()));
        restored.filter(|old| writes::is_listed(old, config, zone)).for_each(|old| known.learn(old, config.provider));
        for new in &change.after {
            let old = change.before.iter().find(|old| old.has_key_of(new));
            let listed =
                zone.get(new).map(|row| &row.record).filter(|listed| old.is_none_or(|old| !old.has_targets_of(listed)));
            let sent = || old.into_iter().chain([new]).flat_map(Endpoint::values).collect();
            if self.is_made {
                known.learn(new, config.provider);
            } else if let Some(listed) = listed.filter(|listed| listed.values().is_subset(&sent())) {
                known.learn(&Endpoint { targets: listed.targets.clone(), ..new.clone() }, config.provider);
            }
        }
    }

    pub fn failure(&self, retries: &Retries, config: &Config, zone: &Zone) -> Option<Failure> {
        let Write { name, change, answer, .. } = &self.write;
        let has_targets = |new: &Endpoint| writes::is_listed(new, config, zone);
        let is_met = |new: &Endpoint| {
            zone.get(new).is_none_or(|row| new.is_met_by(row.counterpart(new, config.provider), config.provider))
        };
        let is_last_try = || retries.get(name, change).is_some_and(|retry| retry.tries + 1 >= MOST_TRIES);
        match answer {
            _ if self.is_made && change.after.iter().all(is_met) => None,
            Answer::Unknown => Some(Failure::Outage),
            Answer::Refused => Some(Failure::Rejected),
            Answer::Taken if self.is_made => Some(Failure::Altered),
            Answer::Taken
                if !change.after.iter().all(is_met) && change.after.iter().all(has_targets) && is_last_try() =>
            {
                Some(Failure::Altered)
            }
            Answer::Taken => Some(Failure::NotApplied),
        }
    }
}

#[derive(Default)]
pub(super) struct InFlight {
    pub writes: Vec<Write>,
}

impl InFlight {
    pub fn names(&self) -> HashSet<String> {
        self.writes.iter().map(|write| write.name.clone()).collect()
    }

    pub fn ids(&self) -> HashSet<String> {
        self.writes.iter().filter(|write| write.change.is_destructive()).map(|write| write.change.id()).collect()
    }

    pub fn expected(&self) -> HashSet<Fingerprint> {
        self.writes.iter().flat_map(|write| write.expected.iter().copied()).collect()
    }

    /// How many records they may have taken away.
    pub fn removals(&self) -> usize {
        self.writes.iter().map(|write| write.change.removed().count()).sum()
    }

    /// How many are still expected to show.
    pub fn pending(&self) -> usize {
        self.writes.iter().filter(|write| write.answer != Answer::Refused || write.is_ordered).count()
    }

    pub fn has_entry(&self, id: &str) -> bool {
        self.writes.iter().any(|write| write.entry.as_deref() == Some(id))
    }

    pub fn next_look(&self) -> Option<Millis> {
        self.writes.iter().map(|write| write.look_at).min()
    }

    pub fn has_put_back(&self) -> bool {
        self.writes.iter().any(|write| matches!(write.put_back, PutBack::Due(_)))
    }

    /// The call that brings back the old records of a replacement which has left its name empty.
    pub fn next_put_back(&mut self, now: Millis) -> Option<Request> {
        let write = self.writes.iter_mut().find(|write| matches!(write.put_back, PutBack::Due(_)))?;
        let PutBack::Due(create) = std::mem::replace(&mut write.put_back, PutBack::Sent) else { return None };
        write.note_sent(now);
        Some(Request { create, ..Request::default() })
    }

    /// Takes out the writes whose result this listing tells.
    pub fn review(&mut self, config: &Config, zone: &Zone, listing: (Millis, Millis)) -> Vec<Landed> {
        let mut landed = Vec::new();
        for mut write in std::mem::take(&mut self.writes) {
            match write.review(config, zone, listing) {
                Some(is_made) => landed.push(Landed { write, is_made }),
                None => self.writes.push(write),
            }
        }
        landed
    }

    /// For the states of their names. A name that is tried again keeps its problem until it is read back.
    pub fn as_planned(&self, retries: &Retries) -> Vec<Planned> {
        let planned = |write: &Write| {
            let earlier = retries.get(&write.name, &write.change).map(|retry| retry.failure);
            let failure = (write.answer == Answer::Refused).then_some(Failure::Rejected).or(earlier);
            Planned {
                change: write.change.clone(),
                status: failure.map_or(Status::UnderWay, Status::Failed),
                is_ordered: write.is_ordered,
            }
        };
        self.writes.iter().filter(|write| write.completion.is_empty()).map(planned).collect()
    }
}
