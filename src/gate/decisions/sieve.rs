//! Splitting a refused batch until the bad changes stand alone. A provider answers a bare 500 to a bad name and in an
//! outage alike, so the two are told apart by whether anything gets through.

use std::{collections::VecDeque, time::Duration};

use crate::gate::change::{Action, Change};

/// If so many ordinary changes are each refused alone, and none is taken, it is an outage.
const PROBES: usize = 3;
/// New names wait while a batch is split, so what is left after this long goes on in the next sync.
const PATIENCE: Duration = Duration::from_secs(30);
/// The same, for changes that are likely to be bad.
const SHORT_PATIENCE: Duration = Duration::from_secs(2);

pub struct Sieve {
    parts: VecDeque<Vec<Change>>,
    /// These go last, one at a time.
    doubtful: VecDeque<Change>,
    /// Whether the provider has taken anything in this sync.
    is_proven: bool,
    has_probed: bool,
    lone_failures: usize,
    sifted: Sifted,
}

#[derive(Debug, Default)]
pub struct Sifted {
    pub taken: Vec<Change>,
    pub refused: Vec<Change>,
    pub untried: Vec<Change>,
    pub is_outage: bool,
}

/// Legal in DNS, but not as a host's name, which some servers insist on.
fn is_odd(change: &Change) -> bool {
    change.after.iter().any(|record| {
        let is_odd_label = |label: &str| label.contains('_') || label.starts_with('-') || label.ends_with('-');
        let is_host = ["A", "AAAA", "MX"].contains(&record.record_type.as_str());
        !record.dns_name.is_ascii() || (is_host && record.dns_name.split('.').any(is_odd_label))
    })
}

impl Sieve {
    pub fn new(batch: Vec<Change>, is_proven: bool) -> Self {
        let (doubtful, sifted) = Default::default();
        Self { parts: [batch].into(), doubtful, is_proven, has_probed: false, lone_failures: 0, sifted }
    }

    /// For changes that have been refused alone before.
    pub fn one_by_one(batch: Vec<Change>) -> Self {
        Self { parts: VecDeque::new(), doubtful: batch.into(), ..Self::new(Vec::new(), true) }
    }

    /// What to send next. Its answer goes to [`Self::take`] or [`Self::refuse`].
    pub fn next(&mut self, elapsed: Duration) -> Option<Vec<Change>> {
        let is_first = self.sifted.taken.is_empty() && self.sifted.refused.is_empty();
        if self.is_outage() || (elapsed > PATIENCE && !is_first) {
            return None;
        }
        let has_time = elapsed <= SHORT_PATIENCE || self.sifted.refused.is_empty();
        self.parts
            .pop_front()
            .or_else(|| has_time.then(|| self.doubtful.pop_front()).flatten().map(|change| vec![change]))
    }

    pub fn take(&mut self, part: Vec<Change>) {
        self.is_proven |= !part.is_empty();
        self.sifted.taken.extend(part);
    }

    pub fn refuse(&mut self, mut part: Vec<Change>) {
        if let [change] = &part[..] {
            // Nothing about a name keeps it from being deleted.
            self.lone_failures += if change.action() == Action::Delete { PROBES } else { usize::from(!is_odd(change)) };
            return self.sifted.refused.extend(part);
        }
        let before = part.len();
        self.doubtful.extend(part.extract_if(.., |change| is_odd(change)));
        let parts = if part.len() < before {
            vec![part]
        } else if !self.is_proven && !std::mem::replace(&mut self.has_probed, true) {
            // Deletions go last, as the refusal of one ends the search.
            part.sort_by_key(|change| change.action() == Action::Delete);
            let others = part.iter().take_while(|change| change.action() != Action::Delete).count();
            let among = if others == 0 { part.len() } else { others };
            let mut places = vec![among.saturating_sub(1), among / 2, 0];
            places.dedup();
            let places = places.into_iter().filter(|place| *place < among);
            let mut probes: Vec<_> = places.map(|place| vec![part.remove(place)]).collect();
            probes.push(part);
            probes
        } else {
            let second = part.split_off(part.len() / 2);
            vec![part, second]
        };
        parts.into_iter().rev().filter(|part| !part.is_empty()).for_each(|part| self.parts.push_front(part));
    }

    fn is_outage(&self) -> bool {
        !self.is_proven && self.lone_failures >= PROBES
    }

    /// `in_flight` is a part that got no answer, which is an outage too.
    pub fn finish(self, in_flight: Option<Vec<Change>>) -> Sifted {
        let (is_outage, mut sifted) = (self.is_outage() || in_flight.is_some(), self.sifted);
        sifted.untried.extend(in_flight.into_iter().chain(self.parts).flatten().chain(self.doubtful));
        if is_outage {
            sifted.untried.append(&mut sifted.refused);
        }
        Sifted { is_outage, ..sifted }
    }
}
