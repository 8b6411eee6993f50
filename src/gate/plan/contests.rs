//! Noticing a fight with another writer: the gate has to write the same record again and again.
//!
//! The count is not stored. The hold that it leads to is.

use std::collections::HashMap;

use super::hour::Hour;
use crate::{
    gate::model::{Cause, Change, Endpoint, Millis},
    syntax::hash::hash,
};

/// The next change by someone else is the third.
const MOST_REPAIRS: usize = 2;

/// By a hash of its key, each record that was written in the last hour.
#[derive(Default)]
pub struct Contests(HashMap<u64, Written>);

struct Written {
    /// A hash of what was written.
    content: u64,
    at: Millis,
    repairs: Vec<Millis>,
}

fn key(record: &Endpoint) -> u64 {
    hash(record.key())
}

fn content(record: &Endpoint) -> u64 {
    hash((&record.targets, record.ttl, &record.options))
}

impl Contests {
    /// For a change that has been read back. One that a person has ordered starts the count again.
    pub fn note(&mut self, change: &Change, is_ordered: bool, now: Millis) {
        change.removed().for_each(|old| drop(self.0.remove(&key(old))));
        for new in change.after.iter().filter(|_| change.cause != Cause::Ownership) {
            let earlier = self.0.remove(&key(new)).filter(|earlier| earlier.content == content(new));
            let is_repair = !is_ordered && (earlier.is_some() || change.cause == Cause::Drift);
            let mut repairs = earlier.filter(|_| is_repair).map(|earlier| earlier.repairs).unwrap_or_default();
            repairs.extend(is_repair.then_some(now));
            self.0.insert(key(new), Written { content: content(new), at: now, repairs });
        }
    }

    pub(super) fn advance(&mut self, now: Millis) {
        self.0.retain(|_, written| {
            written.repairs.retain(|at| Hour::is_within(*at, now));
            Hour::is_within(written.at, now)
        });
    }

    pub(super) fn has(&self, change: &Change) -> bool {
        change.after.iter().any(|new| {
            let written = self.0.get(&key(new));
            written.is_some_and(|written| written.content == content(new) && written.repairs.len() >= MOST_REPAIRS)
        })
    }
}
