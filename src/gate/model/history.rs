//! The history of writes: one entry for each batch, in pages that each fit a ConfigMap.

use std::{collections::HashSet, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{Change, Millis};

/// With this in each page but the one being written, the journal keeps at least the last 10,000 changes.
const FULL_PAGE: usize = 2500;
/// Bounds on an entry, so that a page which is not yet full has room for it.
const MOST_CHANGES: usize = 1000;
const MOST_WEIGHT: usize = 300_000;

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
pub struct Page {
    /// It counts up for ever, and so orders the ring.
    pub number: u64,
    pub entries: Vec<Entry>,
}

/// One batch.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
pub struct Entry {
    pub id: String,
    pub time: Millis,
    pub result: Outcome,
    /// A write in flight, and a page that is being stored, share them.
    pub changes: Vec<Arc<Change>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeats: Option<Repeat>,
}

/// What an entry tries again. It is read back only with the next regular listing, and expected to end as before.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Repeat {
    Failure,
    /// Names that seem to be in no zone. Only a write can show that one has been made for them.
    NoZone,
}

impl Entry {
    /// As people are shown it. `None` if nothing has happened to any zone.
    pub fn shown(self) -> Option<Self> {
        match (self.repeats, self.result) {
            (None, _) | (_, Outcome::Applied) => Some(self),
            (Some(Repeat::Failure), _) => Some(Self { result: Outcome::Failed, ..self }),
            (Some(Repeat::NoZone), _) => None,
        }
    }
}

/// The ids of an entry's changes that were not made.
#[derive(Default)]
pub struct Unmade {
    pub failed: HashSet<String>,
    /// No zone holds their names, so they have no place in the history.
    pub void: HashSet<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq)]
pub enum Outcome {
    /// It has not been read back yet.
    Unconfirmed,
    Applied,
    Failed,
}

impl Page {
    pub fn is_full(&self) -> bool {
        let changes = || self.entries.iter().flat_map(|entry| &entry.changes);
        changes().count() >= FULL_PAGE || changes().map(|change| change.weight()).sum::<usize>() >= 2 * MOST_WEIGHT
    }

    /// Takes out the failed tries of changes that are about to be tried again, so that an outage does not push the
    /// history out. Returns the id of an entry that had nothing else.
    pub fn remove_failed_tries(&mut self, changes: &[Arc<Change>]) -> Option<String> {
        let mut failed = self.entries.iter_mut().filter(|entry| entry.result == Outcome::Failed).peekable();
        failed.peek()?;
        let ids: HashSet<String> = changes.iter().map(|change| change.id()).collect();
        failed.for_each(|entry| entry.changes.retain(|change| !ids.contains(&change.id())));
        self.entries.extract_if(.., |entry| entry.changes.is_empty()).last().map(|entry| entry.id)
    }

    /// Gives an entry its result. If only part of it was made, the rest becomes an entry of its own, with `rest_id`.
    pub fn conclude(&mut self, id: &str, Unmade { failed, void }: &Unmade, rest_id: String) {
        let Some(place) = self.entries.iter().position(|entry| entry.id == id) else { return };
        let entry = &mut self.entries[place];
        entry.changes.retain(|change| void.is_empty() || !void.contains(&change.id()));
        if entry.changes.is_empty() {
            self.entries.remove(place);
            return;
        }
        let changes: Vec<Arc<Change>> =
            entry.changes.extract_if(.., |change| !failed.is_empty() && failed.contains(&change.id())).collect();
        if entry.changes.is_empty() {
            (entry.result, entry.changes) = (Outcome::Failed, changes);
            return;
        }
        entry.result = Outcome::Applied;
        if !changes.is_empty() {
            let rest =
                Entry { id: rest_id, time: entry.time, result: Outcome::Failed, changes, repeats: entry.repeats };
            self.entries.insert(place + 1, rest);
        }
    }
}

/// Splits changes into batches that each fit an entry. The changes of one name stay together.
pub fn batches<T>(items: Vec<T>, change: impl Fn(&T) -> &Change) -> Vec<Vec<T>> {
    let (mut batches, mut weight) = (Vec::<Vec<T>>::new(), 0);
    for item in items {
        let own = change(&item);
        weight += own.weight();
        let has_name =
            |batch: &[T]| batch.last().is_some_and(|last| own.record().is_some() && change(last).name() == own.name());
        match batches.last_mut() {
            Some(batch) if (batch.len() < MOST_CHANGES && weight <= MOST_WEIGHT) || has_name(batch) => batch.push(item),
            _ => {
                weight = own.weight();
                batches.push(vec![item]);
            }
        }
    }
    batches
}
