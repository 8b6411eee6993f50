//! When the collector reads its sources: after a change, once a burst of changes is over, and once per interval.

use crate::gate::model::{Millis, SECOND};

/// The collector's caches get this long to take in what the view has passed on.
const SETTLING: Millis = 15;
/// A collection after a change is followed by another, in case they had not.
const FOLLOW_UP: Millis = 2 * SECOND;
/// Objects that arrive together are written together. A burst is over after a pause, which grows with its length.
const SHORTEST_PAUSE: Millis = 150;
const LONGEST_BURST: Millis = 6 * SECOND;
/// How long a collection may take before it counts as a fault. The first waits for the collector to start.
const PATIENCE: Millis = 60 * SECOND;
const FIRST_PATIENCE: Millis = 180 * SECOND;

pub(super) struct Pace {
    interval: Millis,
    /// When the open collection was asked for.
    open_since: Option<Millis>,
    has_collected: bool,
    /// When the next is due, whatever the sources do.
    planned: Millis,
    /// When the first change came that no collection has followed.
    changed: Option<Millis>,
    burst: Burst,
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
        Self { interval, open_since: None, has_collected: false, planned: now, changed: None, burst: Burst::default() }
    }

    pub fn note_change(&mut self, arrivals: u64, now: Millis) {
        self.changed.get_or_insert(now);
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

    pub fn next_collection(&self) -> Option<Millis> {
        let burst_end =
            if self.burst.arrivals > 1 { self.burst.end().min(self.burst.began + LONGEST_BURST) } else { 0 };
        let after_change = self.changed.map(|changed| burst_end.max(changed + SETTLING));
        self.open_since.is_none().then(|| after_change.map_or(self.planned, |at| at.min(self.planned.max(burst_end))))
    }

    pub fn begin_collection(&mut self, now: Millis) -> bool {
        let is_due = self.next_collection().is_some_and(|at| at <= now);
        if is_due {
            self.planned = now + if self.changed.take().is_some() { FOLLOW_UP } else { self.interval };
            self.open_since = Some(now);
            if now >= self.burst.began + LONGEST_BURST {
                self.burst.began = now;
            }
        }
        is_due
    }

    /// Returns when it was asked for.
    pub fn end_collection(&mut self) -> Millis {
        self.has_collected = true;
        self.open_since.take().unwrap_or_default()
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

    /// The times of the collections, if an object arrives at each of these.
    fn collections(arrivals: &[Millis], until: Millis) -> Vec<Millis> {
        let mut pace = Pace::new(60 * SECOND, 0);
        let collects = |now: &Millis| {
            if arrivals.contains(now) {
                pace.note_change(1, *now);
            }
            pace.begin_collection(*now) && pace.end_collection() == *now
        };
        (0..until).filter(collects).collect()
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
