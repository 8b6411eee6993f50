//! The state of every name. Nothing here does I/O.
//!
//! `screen` stands between the sources and the planner, `Notes::restrain` between the planner and the ledger, and
//! `account` then says of each name what became of it.

mod merge;
mod notices;
mod screen;
mod verdict;

use std::collections::{BTreeMap, HashMap, HashSet};

pub use notices::{Notice, Notices};
pub use screen::{Surroundings, screen};
pub use verdict::{Fate, Fates, Situation};

use super::{
    change::{Action, Change},
    endpoint::{Endpoint, Key},
    listing::Listing,
};
use crate::{
    names::{domains::Territory, namespace_of},
    resource::{NameReason, NameState, gate::GateSettings},
};

/// The planner rewrites an ownership record only with its record. This option makes the two differ.
const HANDOVER: &str = "gate/handover";

/// What the screening of one wanted set has found.
#[derive(Default)]
pub struct Notes {
    /// What does not reach the planner.
    pub refused: Vec<NameState>,
    /// By a record's name and source, the other sources that were merged into it.
    merged: HashMap<(String, String), Vec<String>>,
    /// Names that several namespaces ask for.
    shared: HashSet<String>,
    /// Records that are asked for with a fault, and objects that the planner is not shown. What is live stays.
    frozen: HashSet<Key>,
    pub hidden: HashSet<String>,
    /// By name, a holder that has let go while another namespace waits.
    pub contested: BTreeMap<String, String>,
    /// Names whose ownership records are to name another namespace.
    handovers: HashSet<String>,
}

impl Notes {
    pub fn has_handovers(&self) -> bool {
        !self.handovers.is_empty()
    }

    pub fn is_handed_over(&self, name: &str) -> bool {
        self.handovers.contains(name)
    }

    pub fn mark_handovers(&self, wanted: &mut [Endpoint], listing: &Listing) {
        for record in wanted.iter_mut().filter(|record| self.handovers.contains(&record.name())) {
            let holder = listing.get(&record.key()).and_then(|row| namespace_of(row.source()?));
            if holder.is_some() && holder != record.source().and_then(namespace_of) {
                record.set_option(HANDOVER, Some("true"));
            }
        }
    }

    fn freezes(&self, change: &Change) -> bool {
        change.before.iter().any(|live| {
            let (name, record_type, set) = live.key();
            // A mistyped address passes for a CNAME, so a deletion is spared whatever its type.
            let types = if change.action() == Action::Update && !change.replaces { record_type } else { String::new() };
            self.frozen.contains(&(name, types, set))
                || live.source().is_some_and(|source| self.hidden.contains(source))
        })
    }

    /// Takes out of a plan what must not be done, and what could only fail.
    pub fn restrain(
        &self,
        (settings, territory): (&GateSettings, &Territory),
        listing: &Listing,
        plan: &mut Vec<Change>,
    ) {
        plan.retain(|change| match change.record() {
            Some(record) if change.action() == Action::Create => {
                territory.has_zone_for(&change.name()) && (settings.deletes() || !is_blocked(listing, record))
            }
            _ => !self.freezes(change),
        });
        for change in plan {
            change.after.iter_mut().chain(&mut change.marks_after).for_each(|record| record.set_option(HANDOVER, None));
            // The planner deletes today's form of ownership record even where there is none, which Route 53 refuses.
            if change.action() == Action::Delete || change.replaces {
                change.marks_before.retain(|mark| listing.has(mark));
            }
        }
    }
}

/// Whether one of our records would have to be deleted first.
fn is_blocked(listing: &Listing, record: &Endpoint) -> bool {
    let mut others = listing.ours(&record.name()).map(|row| listing.record(row));
    others.any(|live| live.key() != record.key() && live.is_in_the_way_of(record))
}

fn state_of(record: &Endpoint, (reason, message): (NameReason, String)) -> NameState {
    NameState {
        name: record.name(),
        record_type: record.record_type.clone(),
        set_identifier: record.set().into(),
        targets: record.targets().to_vec(),
        ttl: record.ttl,
        source: record.source().map(str::to_owned),
        wanted: true,
        published: reason == NameReason::Published,
        reason,
        message,
        shared: false,
    }
}
