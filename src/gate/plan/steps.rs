//! Writes that no source asks for and that nothing holds: those of an approved order, a rename, or a shared name.

use std::collections::BTreeSet;

use super::{Inputs, Planned, Status};
use crate::gate::model::{Change, Endpoint, Request};

#[derive(Default)]
pub(super) struct Steps {
    pub changes: Vec<Planned>,
    pub completions: Vec<(String, Request)>,
    /// The names that nothing else may change meanwhile.
    pub busy: BTreeSet<String>,
    pub awaits_listing: bool,
}

impl Steps {
    pub fn write(&mut self, change: Change) {
        self.busy.insert(change.name());
        let is_ordered = change.approved_by.is_some();
        self.changes.push(Planned { change: Change { is_exempt: true, ..change }, status: Status::Due, is_ordered });
    }

    /// Whether the zone shows how far a transfer has come. If not, its name waits.
    pub fn can_judge(&mut self, change: &Change, inputs: Inputs<'_>) -> bool {
        let (name, zone) = (change.name(), inputs.zone);
        let is_confirmed = change.transfer.iter().all(|transfer| transfer.is_confirmed(zone))
            && zone.is_confirmed(&name, change.record().into_iter(), &inputs.config.registry);
        let is_settled = is_confirmed && !inputs.names_in_flight.contains(&name);
        self.awaits_listing |= !is_confirmed;
        self.busy.extend((!is_settled).then_some(name));
        is_settled
    }

    /// Takes a transfer's next step. Returns whether it has none left.
    pub fn advance(&mut self, change: &Change, inputs: Inputs<'_>) -> bool {
        let Some(transfer) = &change.transfer else { return true };
        if !transfer.first_step(inputs.zone).is_empty() {
            self.write(change.clone());
            return false;
        }
        let rest = transfer.second_step(inputs.zone);
        if rest.is_empty() {
            return true;
        }
        self.busy.insert(change.name());
        self.completions.push((change.name(), rest));
        false
    }
}

/// Two records of a name can share an untyped ownership record, and only the first transfer may have it.
pub(super) fn without_repeats(earlier: &[Change], mut change: Change) -> Change {
    let name = change.name();
    let same_name = earlier.iter().rev().take_while(|other| other.name() == name);
    let taken: BTreeSet<_> = (same_name.filter_map(|other| other.transfer.as_ref()))
        .flat_map(|other| other.old.iter().chain(&other.new).map(Endpoint::key))
        .collect();
    if let Some(transfer) = &mut change.transfer {
        [&mut transfer.old, &mut transfer.new]
            .into_iter()
            .for_each(|side| side.retain(|one| !taken.contains(&one.key())));
    }
    change
}
