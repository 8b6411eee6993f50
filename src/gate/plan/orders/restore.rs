//! The changes that put every record back as it was at one moment.

use std::{collections::BTreeMap, sync::Arc};

use itertools::Itertools;

use super::Draft;
use crate::{
    gate::{
        model::{Cause, Change, Endpoint, Key, Millis, SECOND, history::Page},
        plan::{Inputs, Ledger, Memory, compare, ledger::timestamp},
    },
    resource::order::Order,
};

/// What the history has since a moment.
#[derive(Default)]
pub struct Past {
    /// Oldest first. A failed one may have been made in part, and tells how its record was just as well.
    changes: Vec<Arc<Change>>,
    /// The history has every change after this.
    reach: Millis,
}

impl Past {
    /// `pages` are in the order of their numbers.
    pub fn since(moment: Millis, pages: &[Page], ledger: &Ledger) -> Self {
        let pages = pages.iter().filter(|page| !page.entries.is_empty()).collect_vec();
        let whole = pages.chunk_by(|page, next| page.number + 1 == next.number).last().unwrap_or_default();
        let entries = || whole.iter().flat_map(|page| &page.entries);
        let oldest = entries().next().map_or(ledger.history_from, |entry| entry.time);
        let is_from_start = whole.first().is_none_or(|page| page.number == 0) && ledger.history_from > 0;
        let changes = entries().filter(|entry| entry.time > moment).flat_map(|entry| entry.changes.clone()).collect();
        Self { changes, reach: if is_from_start { ledger.history_from } else { oldest } }
    }
}

/// The change from what is listed to `then`, which has each record that the gate has changed, or `None` for its absence.
fn change_of(then: Vec<(Endpoint, Option<Endpoint>)>, inputs: Inputs<'_>, memory: &Memory) -> Result<Change, String> {
    let (Inputs { config, zone, .. }, mut change) = (inputs, Change { cause: Cause::Restore, ..Change::default() });
    for (record, old) in then {
        let row = zone.get(&record);
        let listed =
            row.map(|row| compare::as_written(row, row.counterpart(&record, config.provider), inputs, &memory.known));
        let is_as_then = match (&old, &listed) {
            (Some(old), Some(listed)) => old.is_met_by(listed, config.provider) && old.options == listed.options,
            (old, listed) => old.is_none() && listed.is_none(),
        };
        if is_as_then || !config.provider.lists(&record.record_type) {
            continue;
        }
        let is_foreign = match row.zip(listed.as_ref()) {
            Some((row, listed)) => !row.is_ours() || !memory.known.has_values_of(listed),
            None => compare::obstacle(&record, inputs).is_some(),
        };
        if is_foreign {
            return Err("someone else has changed it since".into());
        } else if !config.covers(&record.name(), &record.record_type) {
            return Err("the resource no longer manages it".into());
        } else if old.is_none() && !config.settings.deletes() {
            return Err(format!("the policy {:?} never deletes", config.settings.policy));
        }
        change.before.extend(listed);
        change.after.extend(old);
    }
    Ok(change)
}

pub(super) fn draft(
    order: &Order,
    to: Millis,
    past: &Past,
    inputs: Inputs<'_>,
    memory: &Memory,
) -> Result<Draft, String> {
    if to < past.reach {
        let reach = timestamp((past.reach + SECOND - 1) / SECOND);
        return Err(format!("the journal reaches back only to {reach}; choose that time or a later one"));
    }
    let (mut then, mut cleaned) = (BTreeMap::<Key, (Endpoint, Option<Endpoint>)>::new(), Vec::new());
    // A repair starts from someone else's value.
    let is_own = |change: &&Arc<Change>| !change.cause.is_derived() && change.cause != Cause::Drift;
    for change in past.changes.iter().filter(is_own).filter(|change| order.selects(&change.name())) {
        let deletion = change
            .transfer
            .as_ref()
            .filter(|own| change.cause == Cause::Clean && !then.contains_key(&own.record.key()));
        cleaned.extend(deletion.map(|transfer| transfer.clone().reversed()));
        for record in change.records() {
            let old = || change.before.iter().find(|old| old.has_key_of(record)).cloned();
            then.entry(record.key()).or_insert_with(|| (record.clone(), old()));
        }
    }
    let mut draft = Draft::default();
    for (name, records) in &then.into_iter().chunk_by(|(key, _)| key.0.clone()) {
        if draft.is_settled(&name, true, inputs) {
            match change_of(records.map(|(_, sides)| sides).collect(), inputs, memory) {
                Ok(change) => draft.changes.extend(change.record().is_some().then_some(change)),
                Err(cause) => draft.leave_out(&name, cause),
            }
        }
    }
    for transfer in cleaned.into_iter().unique_by(|transfer| transfer.record.key()) {
        if transfer.is_overtaken(inputs.zone) {
            draft.leave_out(&transfer.record.name(), "it has been made anew since");
        } else if !transfer.first_step(inputs.zone).is_empty() {
            draft.add(Change::transferring(transfer, Cause::Restore), inputs);
        }
    }
    draft.note_idle_hosts(order, "it is as it was then");
    Ok(draft)
}
