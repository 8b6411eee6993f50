//! Since when each deletion has waited.
//!
//! The times are not stored. A gate that was down, or whose ledger is an old copy, cannot tell whether an object came
//! back in between, so it starts the delay again.

use std::collections::BTreeMap;

use super::{Inputs, Wanted, desired::Desired};
use crate::{
    gate::model::{Change, Endpoint, Key, Millis, SECOND},
    names::namespace_of,
};

#[derive(Default)]
pub struct Delays {
    timers: BTreeMap<Key, Timer>,
}

#[derive(Clone)]
struct Timer {
    since: Millis,
    namespace: Option<String>,
    /// Then only a record with a public address is the old one coming back.
    turns_private: bool,
}

impl Timer {
    fn is_ended_by(&self, record: &Endpoint) -> bool {
        !(self.turns_private && record.is_private())
    }
}

/// The timer of a pin whose object is absent has no type.
fn pin_key(name: &str) -> Key {
    (name.into(), String::new(), String::new())
}

impl Delays {
    pub(super) fn start(&mut self, change: &Change, since: Millis) {
        if let Some(record) = change.before.first() {
            let namespace = record.source().and_then(namespace_of).map(str::to_owned);
            self.timers.entry(record.key()).or_insert(Timer {
                since,
                namespace,
                turns_private: change.turns_private(),
            });
        }
    }

    fn since(&self, change: &Change, inputs: Inputs<'_>) -> Millis {
        change.before.first().and_then(|record| self.timers.get(&record.key())).map_or(inputs.now, |timer| timer.since)
    }

    pub(super) fn is_over(&self, change: &Change, inputs: Inputs<'_>) -> bool {
        Self::end(self.since(change, inputs), inputs) <= inputs.wanted.collected_at
    }

    /// Goes on with a deletion's timer of the last plan, or starts it. Returns when it ends.
    pub(super) fn deletion(&mut self, last: &Self, change: &Change, inputs: Inputs<'_>) -> Millis {
        let since = last.since(change, inputs);
        self.start(change, since);
        Self::end(since, inputs)
    }

    /// Goes on with the timer of a pin whose object is absent, or starts it. Returns when it began.
    pub(super) fn absence(&mut self, last: &Self, name: &str, now: Millis) -> Millis {
        let since = last.timers.get(&pin_key(name)).map_or(now, |timer| timer.since);
        self.timers.insert(pin_key(name), Timer { since, namespace: None, turns_private: false });
        since
    }

    /// Without a delay, the wanted set at hand is recent enough.
    pub(super) fn end(since: Millis, inputs: Inputs<'_>) -> Millis {
        match inputs.config.settings.deletion_delay_seconds {
            0 => inputs.wanted.collected_at,
            seconds => since + seconds * SECOND,
        }
    }

    /// The first end that the wanted set is too old for.
    pub(super) fn next_end(&self, inputs: Inputs<'_>) -> Option<Millis> {
        let ends = self.timers.values().map(|timer| Self::end(timer.since, inputs));
        ends.filter(|end| *end > inputs.wanted.collected_at).min()
    }

    /// Keeps the timers of a name that this plan skips, unless their records are wanted again.
    pub(super) fn carry_over(&mut self, last: &Self, desired: &Desired<'_>) {
        let of_name = last.timers.range(pin_key(desired.name)..).take_while(|(key, _)| key.0 == desired.name);
        let is_wanted = |key: &Key, timer: &Timer| {
            desired.records().any(|record| record.key() == *key && timer.is_ended_by(record))
        };
        let kept = of_name.filter(|(key, timer)| !key.1.is_empty() && !is_wanted(key, timer));
        self.timers.extend(kept.map(|(key, timer)| (key.clone(), timer.clone())));
    }

    /// Stops the timers of objects that were back in a wanted set which was never planned.
    pub fn note_unplanned(&mut self, wanted: &Wanted) {
        self.timers.retain(|(name, record_type, _), timer| {
            // The provider may yet turn a CNAME into an alias of either type.
            let is_back = |record: &Endpoint| {
                record_type.is_empty()
                    || ([record_type.as_str(), "CNAME"].contains(&record.record_type.as_str())
                        && timer.is_ended_by(record)
                        && (timer.namespace.is_none()
                            || record.source().and_then(namespace_of) == timer.namespace.as_deref()))
            };
            !wanted.named(name).iter().any(|ask| is_back(&ask.record))
        });
    }
}
