//! The deletions and updates of the last hour, which count toward the limits.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use crate::gate::model::{Action, Change, Millis, SECOND};

pub(super) const HOUR: i64 = 3600;

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Hour {
    /// At most one for each tenant and minute.
    tallies: Vec<Tally>,
    /// By id, the changes that have been journalled and may be tried again. Each counts once, however many its tries.
    under_way: BTreeMap<String, Action>,
    /// Of those, the ones that count toward no limit, and the tenants of the others.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    exempt: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    tenants: BTreeMap<String, String>,
    /// By tenant, the most records that were owned when one of those was planned.
    owned: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
struct Tally {
    /// In Unix seconds.
    at: i64,
    deleted: usize,
    updated: usize,
    owned: usize,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    tenant: String,
}

impl Hour {
    /// A change counts from its journal entry on, whatever later listings show.
    pub fn add(&mut self, changes: &[Arc<Change>]) {
        for change in changes.iter().filter(|change| change.is_destructive()) {
            let id = change.id();
            if change.is_exempt {
                self.exempt.insert(id.clone());
            } else if !change.tenant.is_empty() {
                self.tenants.insert(id.clone(), change.tenant.clone());
            }
            self.under_way.insert(id, change.counts_as());
        }
    }

    /// Starts the hour of each change that is no longer open, and drops those whose hour is over.
    pub fn advance(&mut self, now: Millis, is_open: impl Fn(&str) -> bool) {
        let now = now / SECOND;
        self.tallies.retain(|tally| now - tally.at <= HOUR);
        for (id, action) in self.under_way.extract_if(.., |id, _| !is_open(id)) {
            let tenant = self.tenants.remove(&id).unwrap_or_default();
            if self.exempt.remove(&id) {
                continue;
            }
            let place = self.tallies.iter().rposition(|tally| tally.at / 60 == now / 60 && tally.tenant == tenant);
            let mut tally = place.map(|place| self.tallies.remove(place)).unwrap_or_default();
            *if action == Action::Delete { &mut tally.deleted } else { &mut tally.updated } += 1;
            let owned = tally.owned.max(self.owned.get(&tenant).copied().unwrap_or_default());
            self.tallies.push(Tally { at: now, owned, tenant, ..tally });
        }
        if self.under_way.len() == self.exempt.len() {
            self.owned.clear();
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

    fn tallies_of<'a>(&'a self, tenant: &'a str) -> impl Iterator<Item = &'a Tally> {
        self.tallies.iter().filter(move |tally| tally.tenant == tenant)
    }

    pub fn count(&self, tenant: &str, action: Action) -> usize {
        let done =
            self.tallies_of(tenant).map(|tally| if action == Action::Delete { tally.deleted } else { tally.updated });
        let open = self.under_way.iter().filter(|(id, own)| {
            **own == action && !self.exempt.contains(*id) && self.tenants.get(*id).map_or("", String::as_str) == tenant
        });
        done.sum::<usize>() + open.count()
    }

    /// Returns the most records that the tenant has owned in the hour.
    pub fn note_owned(&mut self, tenant: &str, owned: usize) -> usize {
        let most = *self.owned.entry(tenant.into()).and_modify(|most| *most = owned.max(*most)).or_insert(owned);
        self.tallies_of(tenant).map(|tally| tally.owned).fold(most, usize::max)
    }
}
