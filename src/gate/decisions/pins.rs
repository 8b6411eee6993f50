//! Undo: earlier values, pinned into the wanted set, so that the planner restores the records and their ownership.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    gate::{
        change::Change,
        endpoint::{Endpoint, Key},
        ownership::FORCE_UPDATE,
    },
    render::digest,
    resource::gate::{EXAMPLES, GateReport, Orders, UndoOutcome},
};

/// They share a ConfigMap with the holds.
const MOST_PINS: usize = 5000;

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default)]
pub struct Pins {
    names: BTreeMap<String, Pin>,
    last: Option<UndoOutcome>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
struct Pin {
    /// The records that it speaks for, and those of them that are to exist.
    keys: Vec<Key>,
    records: Vec<Endpoint>,
    /// A digest of what the sources asked for the name when it was first applied.
    asked: Option<String>,
}

impl Pins {
    /// The order that has not been carried out yet.
    pub fn open_order<'a>(&self, orders: &'a Orders) -> Option<&'a str> {
        orders.undo.as_deref().filter(|order| self.last.as_ref().is_none_or(|last| last.order != *order))
    }

    /// An order from before the ledger is no order.
    pub(super) fn ignore(&mut self, orders: &Orders) {
        orders.undo.iter().for_each(|order| self.answer(order, Some("the gate has a new journal".into())));
    }

    fn answer(&mut self, order: &str, refusal: Option<String>) {
        self.last = Some(UndoOutcome { order: order.into(), refusal, planned: false });
    }

    pub fn release(&mut self, order: &str) {
        self.names.clear();
        self.answer(order, None);
    }

    pub fn undo(&mut self, order: &str, entry: Option<&[Change]>) {
        let Some(changes) = entry else { return self.answer(order, Some("the journal has no such entry".into())) };
        if self.names.len() + changes.len() > MOST_PINS {
            return self.answer(order, Some(format!("there would be over {MOST_PINS} pins; release some first")));
        }
        for change in changes {
            let pin = self.names.entry(change.name()).or_default();
            let keys: Vec<Key> = change.before.iter().chain(&change.after).map(Endpoint::key).collect();
            pin.records.retain(|record| !keys.contains(&record.key()));
            pin.records.extend(change.before.iter().cloned().map(as_wanted));
            pin.keys.extend(keys);
            pin.keys.sort();
            pin.keys.dedup();
            pin.asked = None;
        }
        self.answer(order, None);
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// The names that are pinned to having no record.
    pub fn emptied(&self) -> impl Iterator<Item = &str> {
        self.names.iter().filter(|(_, pin)| pin.records.is_empty()).map(|(name, _)| name.as_str())
    }

    /// Lays the pins over what the sources ask for. A pin ends when that changes for its name.
    pub fn apply(&mut self, wanted: &mut Vec<Endpoint>) {
        let mut asked = BTreeMap::<String, Vec<String>>::new();
        for record in wanted.iter().filter(|record| self.has(&record.name())) {
            asked.entry(record.name()).or_default().push(record.essence());
        }
        self.names.retain(|name, pin| {
            let mut records = asked.remove(name).unwrap_or_default();
            records.sort();
            let now = digest(records.concat());
            *pin.asked.get_or_insert_with(|| now.clone()) == now
        });
        wanted.retain(|record| self.names.get(&record.name()).is_none_or(|pin| !pin.keys.contains(&record.key())));
        wanted.extend(self.names.values().flat_map(|pin| pin.records.iter().cloned()));
    }

    pub(super) fn note_plan(&mut self) {
        self.last.iter_mut().for_each(|last| last.planned = true);
    }

    pub(super) fn report(&self) -> GateReport {
        GateReport {
            pins: self.names.len(),
            pin_examples: self.names.keys().take(EXAMPLES).cloned().collect(),
            undo: self.last.clone(),
            ..GateReport::default()
        }
    }
}

/// The planner's note that a listed record needs rewriting would have it rewritten at every sync.
fn as_wanted(mut record: Endpoint) -> Endpoint {
    record.set_option(FORCE_UPDATE, None);
    record
}
