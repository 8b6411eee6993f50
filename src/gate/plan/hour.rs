//! The deletions and updates of the last hour, which count toward the limits.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::gate::model::{Action, Change, Millis, SECOND};

const HOUR: i64 = 3600;

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Hour {
    /// At most one for each minute.
    tallies: Vec<Tally>,
    /// By id, the changes that have been journalled and may be tried again. Each counts once, however many its tries.
    under_way: BTreeMap<String, Action>,
    /// The most records that were owned when one of those was journalled.
    owned_before: usize,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
struct Tally {
    /// In Unix seconds.
    at: i64,
    deleted: usize,
    updated: usize,
    owned: usize,
}

impl Hour {
    /// A change counts from its journal entry on, whatever later listings show.
    pub fn add(&mut self, changes: &[Change], owned: usize) {
        for change in changes.iter().filter(|change| change.is_destructive()) {
            self.under_way.insert(change.id(), change.counts_as());
            self.owned_before = self.owned_before.max(owned);
        }
    }

    /// Starts the hour of each change that is no longer open, and drops those whose hour is over.
    pub fn advance(&mut self, now: Millis, is_open: impl Fn(&str) -> bool) {
        let now = now / SECOND;
        self.tallies.retain(|tally| now - tally.at <= HOUR);
        let done: Vec<Action> = self.under_way.extract_if(.., |id, _| !is_open(id)).map(|(_, action)| action).collect();
        if !done.is_empty() {
            let earlier = self.tallies.pop_if(|tally| tally.at / 60 == now / 60).unwrap_or_default();
            let deleted = done.iter().filter(|action| **action == Action::Delete).count();
            self.tallies.push(Tally {
                at: now,
                deleted: earlier.deleted + deleted,
                updated: earlier.updated + done.len() - deleted,
                owned: earlier.owned.max(self.owned_before),
            });
        }
        if self.under_way.is_empty() {
            self.owned_before = 0;
        }
    }

    pub fn is_within(then: Millis, now: Millis) -> bool {
        now - then <= HOUR * SECOND
    }

    pub fn has(&self, id: &str) -> bool {
        self.under_way.contains_key(id)
    }

    /// How many changes of this action are under way.
    pub fn open(&self, action: Action) -> usize {
        self.under_way.values().filter(|own| **own == action).count()
    }

    pub fn count(&self, action: Action) -> usize {
        let done =
            self.tallies.iter().map(|tally| if action == Action::Delete { tally.deleted } else { tally.updated });
        done.sum::<usize>() + self.open(action)
    }

    pub fn most_owned(&self) -> usize {
        self.tallies.iter().map(|tally| tally.owned).fold(self.owned_before, usize::max)
    }
}
