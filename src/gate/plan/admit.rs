//! Which changes may be written now, which wait out the deletion delay, and which are held for approval.

use std::collections::HashSet;

use super::{Delays, Ids, Inputs, Memory, Plan, holds::Standing, objections};
use crate::{
    gate::model::{Action, Cause, Change, Key},
    resource::HoldReason,
};

#[derive(Clone, Debug)]
pub struct Planned {
    pub change: Change,
    pub status: Status,
    /// Whether a person has approved it, or it undoes an entry.
    pub is_ordered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Due,
    /// It has been sent, or waits a moment for a wanted set or for room in the journal.
    UnderWay,
    Delayed,
    Held(HoldReason),
    /// It is due, but its last try failed.
    Failed(Failure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The provider took no write at all, so the name is not to blame.
    Outage,
    Rejected,
    /// The provider reported success, and does not list it.
    NotApplied,
    /// The same, where nothing shows that it has a zone for the name.
    NoZone,
    /// The provider keeps it in a form of its own, so writing it again would change nothing.
    Altered,
}

pub(super) fn admit(
    mut changes: Vec<Change>,
    inputs: Inputs<'_>,
    memory: &mut Memory,
    mut next_delays: Delays,
    ids: &mut Ids,
    plan: &mut Plan,
) {
    let (Inputs { config, zone, wanted, .. }, settings) = (inputs, &inputs.config.settings);
    if settings.dry_run {
        changes.retain(|change| change.cause != Cause::Ownership);
        plan.completions.clear();
    }
    let planned_ids: HashSet<String> =
        changes.iter().filter(|change| change.is_destructive()).map(Change::id).collect();
    memory.ledger.hour.advance(inputs.now, |id| planned_ids.contains(id) || inputs.ids_in_flight.contains(id));
    memory.contests.advance(inputs.now);
    let objections = objections::judge(&mut changes, inputs, memory, &mut plan.unread_namespaces);
    let Memory { ledger, delays, .. } = memory;

    let row = |(name, record_type, set): &Key| {
        zone.records(name).find(|row| row.record.record_type == *record_type && row.record.set_identifier == *set)
    };
    // A deletion that took only the ownership record is not planned again until that is back.
    let is_skipped = |key: &Key| {
        plan.skipped.contains(&key.0)
            || (ledger.unfinished.contains_key(&key.0) && row(key).is_some_and(|row| !row.is_ours()))
    };
    let is_out_of_sight =
        |key: &Key| row(key).is_some() && (settings.dry_run || !settings.deletes() || !config.covers(&key.0, &key.1));
    let reasons = changes.iter().zip(objections.iter().map(|objection| objection.reason));
    let standings = ledger.holds.review(reasons, inputs, ids, is_skipped, is_out_of_sight);

    for ((mut change, standing), objection) in changes.into_iter().zip(standings).zip(objections) {
        if let Standing::Approved(by) = &standing {
            change.approved_by = Some(by.clone());
        }
        let is_ordered = change.approved_by.is_some() || change.cause.is_pinned();
        let status = match standing {
            Standing::Held(reason) => Status::Held(reason),
            // The delay was the claim's.
            _ if change.cause == Cause::Sharing => Status::Due,
            Standing::Free if objection.awaits_operator => {
                next_delays.deletion(delays, &change, inputs);
                Status::Delayed
            }
            _ if change.counts_as() != Action::Delete || settings.purge => Status::Due,
            // The object may have come back just before the order arrived.
            _ if is_ordered && wanted.collected_at < inputs.orders_at => {
                plan.collect_by(inputs.orders_at);
                Status::UnderWay
            }
            _ if is_ordered || next_delays.deletion(delays, &change, inputs) <= wanted.collected_at => Status::Due,
            _ => Status::Delayed,
        };
        plan.changes.push(Planned { change, status, is_ordered });
    }
    let ends = [plan.collect_at, next_delays.next_end(inputs), ledger.holds.next_end()];
    plan.collect_at = ends.into_iter().flatten().min();
    if plan.skipped.is_empty() {
        ledger.origins.note_whole_plan(settings);
    }
    *delays = next_delays;
    ledger.planned = true;
    ledger.purged = settings.purge && plan.changes.is_empty() && plan.skipped.is_empty() && plan.completions.is_empty();
}
