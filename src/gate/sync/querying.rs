//! Creating a few names without a listing first, where the zone's own server can tell that they are free.

use super::{Effect, Machine, Query, queue};
use crate::{
    gate::{
        model::{Change, Millis, Row, SECOND},
        plan::{Planned, Status},
    },
    resource::domains::covers,
};

const MOST_CHANGES: usize = 10;
/// After the server could not tell.
const PAUSE: Millis = 600 * SECOND;

#[derive(Default)]
pub(super) struct Querying {
    /// The changes that wait for the answer.
    changes: Vec<Planned>,
    /// Whether those are only the bystanders' part of what is due.
    leaves_rest: bool,
    paused_until: Millis,
}

impl Machine {
    /// The names of a first try at a creation, and of any ownership record that it could meet.
    fn names_to_be_free(&self, change: &Change) -> Option<Vec<String>> {
        let is_plain = change.before.is_empty()
            && change.transfer.is_none()
            && change.after.iter().all(|new| new.member().is_none())
            && self.writing.retries.get(&change.name(), change).is_none();
        let of_ownership = change.after.iter().flat_map(|new| self.config.registry.read_names(&new.name(), new));
        is_plain.then(|| of_ownership.chain([change.name()]).collect())
    }

    fn can_query(&self, now: Millis) -> bool {
        self.config.settings.server.is_some() && now >= self.writing.querying.paused_until
    }

    /// Whether a plan should come before a listing that is due, as a query may do for a bystander's names.
    pub(super) fn has_urgent_query(&self, now: Millis) -> bool {
        self.can_query(now) && self.reading.wanted.as_ref().is_some_and(|wanted| wanted.is_urgent)
    }

    /// `None` if what is due of these changes needs a listing.
    pub(super) fn query_for(&mut self, changes: Vec<Planned>, now: Millis) -> Option<Effect> {
        let settings = &self.config.settings;
        if !self.can_query(now) {
            return None;
        }
        let mut due: Vec<Planned> = changes.into_iter().filter(|planned| planned.status == Status::Due).collect();
        let leaves_rest = due.len() > MOST_CHANGES;
        if leaves_rest {
            due = queue::take_bystanders(&mut due, |planned| &planned.change);
        }
        if due.len() > MOST_CHANGES {
            return None;
        }
        let names =
            due.iter().map(|planned| self.names_to_be_free(&planned.change)).collect::<Option<Vec<_>>>()?.concat();
        let zone_of =
            |name: &str| settings.zones.iter().filter(|zone| covers(zone, name)).max_by_key(|zone| zone.len());
        let zone = zone_of(names.first()?).filter(|zone| names.iter().all(|name| zone_of(name) == Some(zone)))?;
        let is_control =
            |row: &&Row| row.says.is_some() && row.is_ours() && row.is_confirmed() && zone_of(row.name()) == Some(zone);
        let control = self.reading.zone.rows().iter().find(is_control)?.record.clone();
        (self.writing.querying.changes, self.writing.querying.leaves_rest) = (due, leaves_rest);
        Some(Effect::Query(Query { names, control }.into()))
    }

    pub(super) fn take_query(&mut self, are_free: Option<bool>, now: Millis) {
        let writing = &mut self.writing;
        let changes = std::mem::take(&mut writing.querying.changes);
        if are_free == Some(true) {
            let batches = queue::batches(changes, Vec::new(), &mut writing.retries, &self.config, now);
            self.start_round(batches, now);
            // The rest gets its listing before the next plan, or bystanders could starve it.
            self.reading.is_listing_needed = self.writing.querying.leaves_rest;
        } else {
            writing.querying.paused_until = if are_free.is_none() { now + PAUSE } else { 0 };
            self.reading.is_listing_needed = true;
        }
    }
}
