//! The writes that have been sent and not read back. Their names are left alone until a listing shows the result.

use std::collections::HashSet;

use super::{
    landed::Landed,
    write::{Answer, Write},
};
use crate::gate::{
    model::{Change, Fingerprint, Millis, Request, Zone},
    plan::{Config, Failure, Status},
};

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
        let expected = self.writes.iter().filter(|write| !write.is_in_round);
        expected.filter(|write| write.answer != Answer::Refused || write.is_ordered).count()
    }

    /// How many that a person has ordered have failed before.
    pub fn failed_orders(&self) -> usize {
        self.writes.iter().filter(|write| write.is_ordered && write.is_in_round).count()
    }

    /// Whether one of them may have failed for an outage that still lasts.
    pub fn may_have_outage(&self) -> bool {
        self.writes.iter().any(|write| write.answer != Answer::Taken || write.earlier == Some(Failure::Outage))
    }

    pub fn has_entry(&self, id: &str) -> bool {
        self.writes.iter().any(|write| write.entry.as_deref() == Some(id))
    }

    pub fn next_look(&self) -> Option<Millis> {
        self.writes.iter().map(|write| write.look_at).min()
    }

    /// When a listing is due that must not wait for the budget, since a name may be empty.
    pub fn next_urgent_look(&self, config: &Config) -> Option<Millis> {
        self.writes.iter().filter(|write| write.may_have_left_gap(config)).map(|write| write.look_at).min()
    }

    /// For when the sources or a person may want something else of a name that waits for the next regular listing.
    pub fn hurry(&mut self, config: &Config) {
        for write in self.writes.iter_mut().filter(|write| write.patience.is_some()) {
            write.look_at = write.look_at.min(write.sent_at + config.provider.lag());
        }
    }

    pub fn has_put_back(&self) -> bool {
        self.writes.iter().any(Write::needs_put_back)
    }

    pub fn next_put_back(&mut self, now: Millis) -> Option<Request> {
        self.writes.iter_mut().find_map(|write| write.put_back(now))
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
    pub fn statuses(&self) -> Vec<(&Change, Status)> {
        let status = |write: &Write| {
            let failure = (write.answer == Answer::Refused).then_some(Failure::Rejected).or(write.earlier);
            failure.map_or(Status::UnderWay, Status::Failed)
        };
        let changing = self.writes.iter().filter(|write| write.change.record().is_some());
        changing.map(|write| (&*write.change, status(write))).collect()
    }
}
