//! The deletions and updates of the last hour.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::gate::change::{Action, Change};

const HOUR: i64 = 3600;

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Hour {
    /// At most one for each minute.
    tallies: Vec<Tally>,
    /// By id, what the last plan let through. The provider's answer proves nothing, and a crash may have lost it.
    under_way: BTreeMap<String, Action>,
    owned_before: usize,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
struct Tally {
    at: i64,
    deleted: usize,
    updated: usize,
    owned: usize,
}

impl Hour {
    /// Counts as done what was let through and is no longer planned. So a batch that is tried again counts once.
    pub fn advance(&mut self, now: i64, planned: &BTreeSet<&str>) {
        self.tallies.retain(|tally| now - tally.at <= HOUR);
        let mut done = std::mem::take(&mut self.under_way);
        done.retain(|id, _| !planned.contains(id.as_str()));
        if done.is_empty() {
            return;
        }
        let earlier = self.tallies.pop_if(|tally| tally.at / 60 == now / 60).unwrap_or_default();
        let deleted = done.values().filter(|action| **action == Action::Delete).count();
        self.tallies.push(Tally {
            at: now,
            deleted: earlier.deleted + deleted,
            updated: earlier.updated + done.len() - deleted,
            owned: earlier.owned.max(self.owned_before),
        });
    }

    pub fn let_through(&mut self, owned: usize, changes: &[(String, Change)]) {
        let counted = changes.iter().filter(|(_, change)| change.action() != Action::Create);
        self.under_way = counted.map(|(id, change)| (id.clone(), change.action())).collect();
        self.owned_before = if self.under_way.is_empty() { 0 } else { owned };
    }

    pub fn is_under_way(&self, id: &str) -> bool {
        self.under_way.contains_key(id)
    }

    pub fn count(&self, action: Action) -> usize {
        self.tallies.iter().map(|tally| if action == Action::Delete { tally.deleted } else { tally.updated }).sum()
    }

    pub fn most_owned(&self) -> usize {
        self.tallies.iter().map(|tally| tally.owned).max().unwrap_or_default()
    }
}
