//! A gate's memory in the cluster: a ledger, a ring of pages for the batches it has passed on, and its names' states.

pub mod format;
pub mod names;
mod store;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
pub use store::{JournalError, Opened, Store, open, read_entries};

use super::change::Change;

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
    /// In Unix milliseconds.
    pub time: i64,
    pub result: Outcome,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq)]
pub enum Outcome {
    /// The provider is at work, or the gate stopped before it answered.
    Unconfirmed,
    Applied,
    /// Part of it may have been applied.
    Failed,
}

impl Page {
    /// Adds an entry, on the next page if this one is full. A batch that is tried again takes the place of its last
    /// try, so that an outage does not push the history out.
    pub fn push(&mut self, mut entry: Entry) {
        // These are not stored, and would double the memory of the open page.
        for change in &mut entry.changes {
            (change.marks_before, change.marks_after) = Default::default();
        }
        let ids = |entry: &Entry| entry.changes.iter().map(Change::id).collect::<Vec<_>>();
        if let Some(last_try) = self.entries.pop_if(|last| ids(last) == ids(&entry)) {
            entry.id = last_try.id;
        }
        let changes = || self.entries.iter().flat_map(|entry| &entry.changes);
        if changes().count() >= FULL_PAGE || changes().map(Change::weight).sum::<usize>() >= 2 * MOST_WEIGHT {
            *self = Self { number: self.number + 1, entries: Vec::new() };
        }
        self.entries.push(entry);
    }

    /// Marks the last entry. If the provider took only part of it, the rest becomes an entry of its own, with the id
    /// `rest`. Without an id the rest is dropped, for changes that the journal has as failed already.
    pub fn conclude(&mut self, taken: &[Change], rest: Option<String>) {
        let Some(mut entry) = self.entries.pop() else { return };
        if taken.len() == entry.changes.len() {
            return self.entries.push(Entry { result: Outcome::Applied, ..entry });
        }
        let taken: HashSet<String> = taken.iter().map(Change::id).collect();
        let failed = entry.changes.extract_if(.., |change| !taken.contains(&change.id())).collect();
        let failed = |id: String| Entry { id, time: entry.time, result: Outcome::Failed, changes: failed };
        let failed = rest.map(|id| failed(if taken.is_empty() { entry.id.clone() } else { id }));
        self.entries.extend(
            (!taken.is_empty()).then_some(Entry { result: Outcome::Applied, ..entry }).into_iter().chain(failed),
        );
    }
}

/// Splits changes into batches that each fit an entry.
pub fn batches(changes: Vec<Change>) -> Vec<Vec<Change>> {
    let (mut batches, mut weight) = (Vec::<Vec<Change>>::new(), 0);
    for change in changes {
        weight += change.weight();
        if let Some(batch) = batches.last_mut().filter(|batch| batch.len() < MOST_CHANGES && weight <= MOST_WEIGHT) {
            batch.push(change);
        } else {
            weight = change.weight();
            batches.push(vec![change]);
        }
    }
    batches
}
