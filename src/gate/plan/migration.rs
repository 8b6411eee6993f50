//! Opening a ledger of format 1, which had no known records and did not read its writes back.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    Config, Inputs, Known, Ledger,
    writes::{Unfinished, ownership_names},
};
use crate::{
    gate::model::{
        Endpoint, Millis, Registry, SECOND,
        history::{Entry, Outcome},
    },
    resource::HoldReason,
};

/// Format 1 left an entry unconfirmed for ever. Only those that are this recent are still read back.
const OLDEST_READ_BACK: Millis = 3600 * SECOND;

/// What format 1 kept of its last batch.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub(super) struct Format1Zone {
    /// How many of the owned records it may have removed.
    removing: usize,
    /// The replacements that were not known to have left a record.
    replacing: BTreeMap<String, Replacement>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
struct Replacement {
    old: Vec<Endpoint>,
    new: Vec<Endpoint>,
}

/// The gate knows what its history shows that it wrote, what it has pinned, and what it was about to change.
pub(super) fn from_format_1(ledger: &mut Ledger, known: &mut Known, entries: &[&Entry], config: &Config, now: Millis) {
    let provider = config.provider;
    // A pin that has been carried out is in the history too, and what the history has is newer.
    ledger.pins.records().for_each(|record| known.learn(record, provider));
    let made = entries.iter().filter(|entry| entry.result == Outcome::Applied).flat_map(|entry| &entry.changes);
    made.for_each(|change| known.replay(change, provider));
    let pending =
        ledger.holds.all().filter(|hold| ![HoldReason::FirstContact, HoldReason::DryRun].contains(&hold.reason));
    pending.flat_map(|hold| &hold.change.before).for_each(|record| known.learn(record, provider));

    let Format1Zone { removing, replacing } = std::mem::take(&mut ledger.loss.format_1);
    ledger.loss.owned = ledger.loss.owned.saturating_sub(removing);
    for Replacement { old, new } in replacing.into_values() {
        let name = old.first().map(Endpoint::name).unwrap_or_default();
        ledger
            .unfinished
            .insert(name, Unfinished { records: [old.clone(), new].concat(), restore: old, probed_at: None });
    }
    (ledger.started, ledger.may_lack_owners) = (now - OLDEST_READ_BACK, true);
}

/// The records that the history shows as created, and not deleted since.
pub(super) fn created(entries: &[&Entry]) -> Vec<Endpoint> {
    let mut records = BTreeMap::new();
    for change in entries.iter().filter(|entry| entry.result == Outcome::Applied).flat_map(|entry| &entry.changes) {
        for old in &change.before {
            records.remove(&old.key());
        }
        records.extend(change.after.iter().map(|new| (new.key(), new)));
    }
    records.into_values().cloned().collect()
}

/// Format 1 wrote no ownership record for the apex or a long label. Any other that lacks one has had it taken away.
pub(super) fn give_owners(ledger: &mut Ledger, created: Vec<Endpoint>, Inputs { config, zone, .. }: Inputs<'_>) {
    for record in created {
        let fallback = || Registry::fallback_name(&record.name(), &record.record_type);
        if zone.get(&record).is_some_and(|row| row.ownership().is_none())
            && ownership_names(&record, config, zone) == [fallback()]
        {
            ledger.unfinished.entry(record.name()).or_default().records.push(config.registry.owned(record));
        }
    }
    ledger.may_lack_owners = false;
}
