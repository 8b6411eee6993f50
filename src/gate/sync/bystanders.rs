//! The namespaces that have a few changes while another has many. They wait for no burst and no pace.

use std::collections::{BTreeMap, BTreeSet};

use crate::gate::model::{Millis, SECOND};

/// A namespace is a bystander if another has had so many times its arrivals, in this period and the one before.
const RATIO: u64 = 5;
/// No shorter than the slowest pace, which a namespace may have used up though it is quiet by now.
const PERIOD: Millis = 6 * SECOND;

#[derive(Default)]
pub(super) struct Bystanders {
    namespaces: BTreeMap<String, Arrivals>,
    period: Millis,
    /// Those that the open collection is for, and when it began. `None` if it is for no bystander.
    awaited: Option<(Vec<String>, Millis)>,
    /// When a collection began that lacked a bystander's change, as the collector's cache may lag.
    missed_at: Option<Millis>,
}

#[derive(Default)]
struct Arrivals {
    /// In this period, and in the one before.
    counts: [u64; 2],
    /// When the first came that no collection has followed.
    since: Option<Millis>,
}

impl Arrivals {
    fn count(&self) -> u64 {
        self.counts.iter().sum::<u64>().max(1)
    }
}

impl Bystanders {
    pub fn note_arrivals(&mut self, by_namespace: BTreeMap<String, u64>, now: Millis) {
        let passed = now / PERIOD - std::mem::replace(&mut self.period, now / PERIOD);
        if passed > 0 {
            self.namespaces.retain(|_, own| {
                own.counts = [0, if passed == 1 { own.counts[0] } else { 0 }];
                own.counts[1] > 0 || own.since.is_some()
            });
        }
        for (namespace, count) in by_namespace {
            let own = self.namespaces.entry(namespace).or_default();
            own.counts[0] += count;
            own.since.get_or_insert(now);
        }
    }

    /// Each with the time since which it has waited.
    fn waiting(&self) -> impl Iterator<Item = (&String, Millis)> {
        let most = self.namespaces.values().map(Arrivals::count).max().unwrap_or_default();
        let few = self.namespaces.iter().filter(move |(_, own)| RATIO * own.count() <= most);
        few.filter_map(|(namespace, own)| Some((namespace, own.since?)))
    }

    pub fn waiting_since(&self) -> Option<Millis> {
        self.waiting().map(|(_, since)| since).chain(self.missed_at).min()
    }

    pub fn begin_collection(&mut self, now: Millis) {
        let waiting: Vec<String> = self.waiting().map(|(namespace, _)| namespace.clone()).collect();
        self.awaited = (self.missed_at.take().is_some() || !waiting.is_empty()).then_some((waiting, now));
        self.namespaces.values_mut().for_each(|own| own.since = None);
    }

    /// Returns whether it was for a bystander. A change that it lacks gets only one more, as it may make no record.
    pub fn end_collection(&mut self, changed_in: &BTreeSet<String>) -> bool {
        let Some((awaited, began)) = self.awaited.take() else { return false };
        self.missed_at = awaited.iter().any(|namespace| !changed_in.contains(namespace)).then_some(began);
        true
    }
}
