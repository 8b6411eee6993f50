//! When the collector reads its sources: after a change, once a burst of changes is over, and once per interval.

use std::collections::{BTreeMap, BTreeSet};

use super::bystanders::Bystanders;
use crate::gate::model::{Millis, SECOND};

/// The collector's caches get this long to take in what the view has passed on.
const SETTLING: Millis = 15;
/// A collection after a change is followed by another, in case they had not.
const FOLLOW_UP: Millis = 2 * SECOND;
/// Objects that arrive together are written together. A burst is over after a pause, which grows with its length.
const SHORTEST_PAUSE: Millis = 150;
const LONGEST_BURST: Millis = 6 * SECOND;
/// A sync costs more the more records there are. So after a few in a row, changes are collected at a steady pace: a
/// second apart for so many records, and at the slowest as often as plain external-dns follows events.
const SYNCS_IN_A_ROW: Millis = 3;
const RECORDS_EACH_SECOND: Millis = 500;
const SLOWEST: Millis = 6 * SECOND;
/// How long a collection may take before it counts as a fault. The first waits for the collector to start.
const PATIENCE: Millis = 60 * SECOND;
const FIRST_PATIENCE: Millis = 180 * SECOND;

#[derive(Default)]
pub(super) struct Pace {
    interval: Millis,
    /// When the open collection was asked for.
    open_since: Option<Millis>,
    has_collected: bool,
    /// When the next is due, whatever the sources do.
    planned: Millis,
    /// When the first change came that no collection has followed.
    changed: Option<Millis>,
    follow_up: Option<Millis>,
    burst: Burst,
    bystanders: Bystanders,
    /// The steady time between collections, and when those so far would all have been made at that pace.
    spacing: Millis,
    paid_until: Millis,
}

#[derive(Default)]
struct Burst {
    began: Millis,
    last: Millis,
    arrivals: u64,
}

impl Burst {
    fn end(&self) -> Millis {
        self.last + SHORTEST_PAUSE + (self.last - self.began) / 10
    }
}

impl Pace {
    pub fn new(interval: Millis, now: Millis) -> Self {
        Self { interval, planned: now, ..Self::default() }
    }

    pub fn note_size(&mut self, records: usize) {
        self.spacing =
            Millis::try_from(records).map_or(SLOWEST, |count| (count * SECOND / RECORDS_EACH_SECOND).min(SLOWEST));
    }

    pub fn note_change(&mut self, by_namespace: BTreeMap<String, u64>, now: Millis) {
        self.changed.get_or_insert(now);
        let arrivals: u64 = by_namespace.values().sum();
        self.bystanders.note_arrivals(by_namespace, now);
        if arrivals > 0 {
            if now > self.burst.end() {
                self.burst = Burst { began: now, last: now, arrivals: 0 };
            }
            (self.burst.last, self.burst.arrivals) = (now, self.burst.arrivals + arrivals);
        }
    }

    /// Asks for a collection that begins no sooner than this.
    pub fn request(&mut self, at: Millis) {
        if self.open_since.is_none_or(|since| since < at) {
            self.planned = self.planned.min(at);
        }
    }

    /// For a collector that has just started. Returns the time that its first collection will have.
    pub fn restart(&mut self, now: Millis) -> Millis {
        if self.open_since.is_none() {
            self.request(now);
        }
        self.open_since.unwrap_or(now)
    }

    fn ready_at(&self) -> Millis {
        self.paid_until - (SYNCS_IN_A_ROW - 1) * self.spacing
    }

    /// While changes come too often to be collected at once, the time by which the next ones will have been.
    pub fn next_steady_sync(&self, now: Millis) -> Option<Millis> {
        (self.ready_at() > now).then(|| self.ready_at() + self.spacing / 2)
    }

    pub fn next_collection(&self) -> Option<Millis> {
        let is_burst = self.changed.is_some() && self.burst.arrivals > 1;
        let burst_end = if is_burst { self.burst.end().min(self.burst.began + LONGEST_BURST) } else { 0 };
        let after_change = self.changed.map(|changed| changed + SETTLING).or(self.follow_up);
        let due = after_change.map_or(self.planned, |at| at.max(self.ready_at()).min(self.planned)).max(burst_end);
        let urgent = self.bystanders.waiting_since().map_or(Millis::MAX, |since| since + SETTLING);
        self.open_since.is_none().then(|| due.min(urgent))
    }

    pub fn begin_collection(&mut self, now: Millis) -> bool {
        let is_due = self.next_collection().is_some_and(|at| at <= now);
        if is_due {
            self.follow_up = self.changed.take().map(|_| now + FOLLOW_UP);
            if self.follow_up.is_some() {
                self.paid_until = (self.paid_until.max(now) + self.spacing).min(now + SYNCS_IN_A_ROW * self.spacing);
            }
            (self.planned, self.open_since) = (now + self.interval, Some(now));
            self.bystanders.begin_collection(now);
            if now >= self.burst.began + LONGEST_BURST {
                self.burst.began = now;
            }
        }
        is_due
    }

    /// Returns when it was asked for, and whether for a bystander. `changed_in` are the namespaces that it has news of.
    pub fn end_collection(&mut self, changed_in: &BTreeSet<String>) -> (Millis, bool) {
        self.has_collected = true;
        (self.open_since.take().unwrap_or_default(), self.bystanders.end_collection(changed_in))
    }

    pub fn fail_collection(&mut self, now: Millis) {
        (self.open_since, self.planned) = (None, now + FOLLOW_UP);
    }

    /// When the open collection will have taken too long.
    pub fn silent_at(&self) -> Option<Millis> {
        Some(self.open_since? + if self.has_collected { PATIENCE } else { FIRST_PATIENCE })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The times of the collections, if an object arrives at each of these, and at `other` one of another namespace,
    /// which the collector has `lag` later.
    fn collections_of(
        records: usize,
        arrivals: &[Millis],
        (other, lag): (Millis, Millis),
        until: Millis,
    ) -> Vec<Millis> {
        let mut pace = Pace::new(60 * SECOND, 0);
        pace.note_size(records);
        let collects = |now: &Millis| {
            if arrivals.contains(now) || *now == other {
                pace.note_change([((*now == other).to_string(), 1)].into(), *now);
            }
            pace.begin_collection(*now) && pace.end_collection(&[(*now >= other + lag).to_string()].into()).0 == *now
        };
        (0..until).filter(collects).collect()
    }

    fn collections(arrivals: &[Millis], until: Millis) -> Vec<Millis> {
        collections_of(100, arrivals, (-1, 0), until)
    }

    #[test]
    fn a_bystander_does_not_wait_for_a_burst() {
        let burst: Vec<_> = (1000..5000).step_by(10).collect();
        assert_eq!(collections_of(100, &burst, (2005, 0), 5000), [0, 2020]);
    }

    #[test]
    fn a_bystander_that_the_collector_has_missed_gets_one_more_collection() {
        let burst: Vec<_> = (1000..5000).step_by(10).collect();
        assert_eq!(collections_of(100, &burst, (2005, 20), 5000), [0, 2020, 2035]);
        assert_eq!(collections_of(100, &burst, (2005, 10_000), 5000), [0, 2020, 2035]);
    }

    #[test]
    fn a_bystander_does_not_wait_for_the_pace_that_another_has_used_up() {
        let bursts: Vec<_> = [1000, 2000, 3000].into_iter().flat_map(|start| start..start + 10).collect();
        assert_eq!(collections_of(3000, &bursts, (4000, 0), 5000), [0, 1159, 2159, 3159, 4015]);
    }

    #[test]
    fn of_two_busy_namespaces_neither_is_a_bystander() {
        let mut pace = Pace::new(60 * SECOND, 0);
        pace.note_size(3000);
        let collects = |now: &Millis| {
            if now % 500 == 0 {
                pace.note_change([((now % 1000).to_string(), 1)].into(), *now);
            }
            pace.begin_collection(*now) && pace.end_collection(&BTreeSet::new()).0 == *now
        };
        let times: Vec<Millis> = (0..30_000).filter(collects).filter(|at| *at > 5000).collect();
        assert!(times.len() >= 4 && times.windows(2).all(|pair| pair[1] - pair[0] == SLOWEST), "{times:?}");
    }

    #[test]
    fn steady_changes_of_a_large_zone_are_collected_at_a_steady_pace() {
        let each_second: Vec<_> = (1000..20_000).step_by(1000).collect();
        assert_eq!(collections_of(3000, &each_second, (-1, 0), 20_000), [0, 1015, 2015, 3015, 7015, 13_015, 19_015]);
        assert_eq!(collections(&each_second, 20_000).len(), 20);
    }

    #[test]
    fn one_change_is_collected_at_once_and_again_shortly_after() {
        assert_eq!(collections(&[1000], 64_000), [0, 1015, 3015, 63_015]);
    }

    #[test]
    fn a_burst_is_collected_at_its_end_or_after_six_seconds() {
        let burst = |length: Millis| (1000..1000 + length).step_by(10).collect::<Vec<_>>();
        assert_eq!(collections(&burst(510), 3000), [0, 1700]);
        assert_eq!(collections(&burst(10_000), 10_000), [0, 7000]);
    }
}
