//! Splitting a refused batch until the bad changes stand alone. A provider answers a bare 500 to a bad name and in an
//! outage alike, so the two are told apart by whether anything gets through: another change, or at last a probe.

use std::collections::VecDeque;

use crate::gate::model::{Action, Change, Millis, SECOND};

/// If so many ordinary changes are each refused alone, and none is taken, it seems to be an outage.
const SAMPLES: usize = 3;
/// New names wait while a batch is split, so what is left after this long is tried later.
const PATIENCE: Millis = 30 * SECOND;
/// Changes that are likely to be refused get only this long.
const SHORT_PATIENCE: Millis = 2 * SECOND;

/// A change, by its place among the writes in flight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub index: usize,
    is_deletion: bool,
    /// Legal in DNS, but not as a host's name, which some servers insist on.
    is_unusual: bool,
}

impl Item {
    pub fn new(index: usize, change: &Change) -> Self {
        let is_unusual_label = |label: &str| label.contains('_') || label.starts_with('-') || label.ends_with('-');
        let mut hosts = change.after.iter().filter(|record| ["A", "AAAA", "MX"].contains(&record.record_type.as_str()));
        let is_unusual = hosts.any(|record| record.dns_name.split('.').any(is_unusual_label));
        Self { index, is_deletion: change.action() == Action::Delete && !change.before.is_empty(), is_unusual }
    }
}

#[derive(Default)]
#[allow(clippy::struct_excessive_bools, reason = "independent facts")]
pub(super) struct Bisect {
    parts: VecDeque<Vec<Item>>,
    /// These go last, one at a time.
    likely_bad: VecDeque<Item>,
    /// Whether the provider has taken anything since the plan was made.
    is_provider_up: bool,
    pub has_taken: bool,
    has_sampled: bool,
    has_result: bool,
    lone_failures: usize,
    /// Those that were refused alone.
    pub refused: Vec<Item>,
}

impl Bisect {
    pub fn new(batch: Vec<Item>, is_provider_up: bool) -> Self {
        Self {
            parts: Some(batch).filter(|batch| !batch.is_empty()).into_iter().collect(),
            is_provider_up,
            ..Self::default()
        }
    }

    /// What to send next. The answer goes to [`Self::note_taken`] or [`Self::note_refused`].
    pub fn next(&mut self, elapsed: Millis) -> Option<Vec<Item>> {
        if self.is_outage() || (elapsed > PATIENCE && self.has_result) {
            return None;
        }
        let has_time = elapsed <= SHORT_PATIENCE || self.refused.is_empty();
        self.parts
            .pop_front()
            .or_else(|| has_time.then(|| self.likely_bad.pop_front()).flatten().map(|item| vec![item]))
    }

    pub fn note_taken(&mut self) {
        (self.is_provider_up, self.has_taken, self.has_result) = (true, true, true);
    }

    pub fn note_refused(&mut self, mut part: Vec<Item>) {
        if let [item] = part[..] {
            // Nothing about a name keeps it from being deleted.
            self.lone_failures += if item.is_deletion { SAMPLES } else { usize::from(!item.is_unusual) };
            self.has_result = true;
            return self.refused.push(item);
        }
        let before = part.len();
        self.likely_bad.extend(part.extract_if(.., |item| item.is_unusual));
        let parts = if part.len() < before {
            vec![part]
        } else if !self.is_provider_up && !std::mem::replace(&mut self.has_sampled, true) {
            Self::samples(part)
        } else {
            let second = part.split_off(part.len() / 2);
            vec![part, second]
        };
        parts.into_iter().rev().filter(|part| !part.is_empty()).for_each(|part| self.parts.push_front(part));
    }

    /// A few changes alone, and then the rest. Halving would take many calls to find an outage.
    fn samples(mut part: Vec<Item>) -> Vec<Vec<Item>> {
        // Deletions go last, as the refusal of one ends the search.
        part.sort_by_key(|item| item.is_deletion);
        let others = part.iter().take_while(|item| !item.is_deletion).count();
        let among = if others == 0 { part.len() } else { others };
        let mut places = vec![among.saturating_sub(1), among / 2, 0];
        places.dedup();
        let mut samples: Vec<_> =
            places.into_iter().filter(|place| *place < among).map(|place| vec![part.remove(place)]).collect();
        samples.push(part);
        samples
    }

    /// A change that was refused while nothing shows that the provider takes any.
    pub fn unexplained(&self) -> Option<Item> {
        self.refused.first().copied().filter(|_| !self.is_provider_up)
    }

    pub fn is_outage(&self) -> bool {
        !self.is_provider_up && self.lone_failures >= SAMPLES
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::model::{Cause, Endpoint};

    /// Returns how many were taken, and the number of calls.
    fn run(changes: &[Change], is_bad: impl Fn(&Change) -> bool) -> (Bisect, usize, usize) {
        let items = changes.iter().enumerate().map(|(index, change)| Item::new(index, change));
        let (mut bisect, mut taken, mut calls) = (Bisect::new(items.collect(), false), 0, 0);
        while let Some(part) = bisect.next(0) {
            calls += 1;
            if part.iter().any(|item| is_bad(&changes[item.index])) {
                bisect.note_refused(part);
            } else {
                taken += part.len();
                bisect.note_taken();
            }
        }
        (bisect, taken, calls)
    }

    fn creation(name: &str) -> Change {
        Change::new(None, Some(Endpoint::new(name, "A", "192.0.2.1")), Cause::Sources)
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn the_bad_names_end_alone_and_the_rest_are_taken(
            good in 1..300_usize,
            bad in proptest::collection::vec(0..1000_usize, 0..3),
            unusual in proptest::collection::vec(0..1000_usize, 0..50),
        ) {
            let mut changes: Vec<Change> = (0..good).map(|n| creation(&format!("good{n}"))).collect();
            for (name, place) in bad.iter().map(|place| ("bad", place)).chain(unusual.iter().map(|place| ("bad_", place))) {
                changes.insert(place % (changes.len() + 1), creation(name));
            }
            let (bisect, taken, _) = run(&changes, |change| change.name().starts_with("bad"));
            assert_eq!((taken, bisect.refused.len(), bisect.is_outage()), (good, changes.len() - good, false));
        }
    }

    #[test]
    fn an_outage_costs_four_calls() {
        let (bisect, taken, calls) = run(&(0..1000).map(|n| creation(&format!("h{n}"))).collect::<Vec<_>>(), |_| true);
        assert_eq!((bisect.is_outage(), taken, calls), (true, 0, 4));
        let deletion = Change { before: creation("h").after, ..Change::default() };
        assert!(run(&[deletion], |_| true).0.is_outage());
    }
}
