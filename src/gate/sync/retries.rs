//! The changes whose last try failed, and when each is tried again. A restart forgets them, and tries each once more.

use std::{collections::HashMap, time::Duration};

use backon::ExponentialBackoff;

use super::health::{backoff, next_pause};
use crate::{
    gate::{
        model::{Cause, Change, Millis, SECOND},
        plan::Failure,
    },
    syntax::digest::digest,
};

const FIRST_PAUSE: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Millis = 3600 * SECOND;
const FIRST_OUTAGE_PAUSE: Duration = Duration::from_secs(2);
/// For a change whose every try leaves the name empty for a moment.
const GAP_PAUSE: Millis = 600 * SECOND;

#[derive(Default)]
pub(super) struct Retries {
    /// By [`aim`].
    failed: HashMap<String, Retry>,
    /// When a write was last read back.
    last_success: Millis,
}

pub(super) struct Retry {
    pub failure: Failure,
    pub tries: u32,
    pub at: Millis,
    name: String,
    failed_at: Millis,
    pause: Millis,
    backoff: ExponentialBackoff,
    outage_backoff: ExponentialBackoff,
}

pub(super) struct Try<'a> {
    pub name: &'a str,
    pub change: &'a Change,
    pub sent_at: Millis,
    /// Whether it took the old record away and made no new one.
    pub left_gap: bool,
}

/// What a write is to bring about. It is the same for a creation and an update with the same result.
pub(super) fn aim(name: &str, change: &Change) -> String {
    match (&change.before[..], &change.after[..]) {
        ([], []) => format!("complete {name}"),
        (_, []) => change.id(),
        _ if change.cause == Cause::Ownership => change.id(),
        (_, after) => digest(Change::content(after)),
    }
}

impl Retries {
    pub fn get(&self, name: &str, change: &Change) -> Option<&Retry> {
        let retry = (!self.failed.is_empty()).then(|| self.failed.get(&aim(name, change))).flatten()?;
        // A record that the provider keeps in its own form is still repaired if it goes, or gets other targets.
        let has_targets = || change.before.iter().zip(&change.after).any(|(old, new)| old.has_targets_of(new));
        (retry.failure != Failure::Altered || has_targets()).then_some(retry)
    }

    pub fn note_success(&mut self, name: &str, change: &Change, now: Millis) {
        self.last_success = now;
        if !self.failed.is_empty() {
            self.failed.remove(&aim(name, change));
        }
    }

    /// A provider answers a bad name and an outage alike. So the pause outgrows the interval only while other writes
    /// go through, and after an outage every write is tried within one interval.
    pub fn note_failure(&mut self, last_try: &Try<'_>, failure: Failure, interval: Millis, now: Millis) {
        let &Try { name, change, sent_at, left_gap } = last_try;
        let retry = self.failed.entry(aim(name, change)).or_insert_with(|| Retry {
            failure,
            tries: 0,
            at: now,
            name: name.into(),
            failed_at: now,
            pause: 0,
            backoff: backoff(FIRST_PAUSE, 4.0, LONGEST_PAUSE),
            outage_backoff: backoff(FIRST_OUTAGE_PAUSE, 2.0, interval / 2),
        });
        let pause = if failure == Failure::Outage {
            // What was refused alone stays so, and does not share a batch again.
            retry.failure = if retry.failure == Failure::Altered { failure } else { retry.failure };
            next_pause(&mut retry.outage_backoff)
        } else {
            let is_to_blame = self.last_success > retry.failed_at;
            if is_to_blame || retry.pause < interval {
                retry.pause = next_pause(&mut retry.backoff);
            }
            (retry.failure, retry.tries) = (failure, retry.tries + 1);
            if is_to_blame { retry.pause } else { retry.pause.min(sent_at + interval - now) }
        };
        retry.failed_at = now;
        retry.at = match failure {
            Failure::Altered => Millis::MAX,
            _ if left_gap && failure != Failure::Outage => now + pause.max(GAP_PAUSE),
            _ => now + pause,
        };
    }

    /// Forgets the failures of what is no longer to be written.
    pub fn retain<'a>(
        &mut self,
        planned: impl Iterator<Item = (String, &'a Change)>,
        is_skipped: impl Fn(&str) -> bool,
    ) {
        if !self.failed.is_empty() {
            let mut all = std::mem::take(&mut self.failed);
            self.failed = planned.filter_map(|(name, change)| all.remove_entry(&aim(&name, change))).collect();
            self.failed.extend(all.into_iter().filter(|(_, retry)| is_skipped(&retry.name)));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.failed.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::model::Endpoint;

    fn pauses(others_succeed: bool) -> Vec<Millis> {
        let creation = |name: &str| Change::new(None, Some(Endpoint::new(name, "A", "192.0.2.1")), Cause::Sources);
        let (mut retries, mut now, bad) = (Retries::default(), 0, creation("bad"));
        let pause = |_| {
            retries.note_failure(
                &Try { name: "bad", change: &bad, sent_at: now, left_gap: false },
                Failure::Rejected,
                60 * SECOND,
                now,
            );
            let pause = retries.get("bad", &bad).unwrap().at - now;
            now += pause;
            if others_succeed {
                retries.note_success("good", &creation("good"), now);
            }
            pause / SECOND
        };
        (0..6).map(pause).collect()
    }

    #[test]
    fn a_refused_name_backs_off_beyond_the_interval_only_while_other_writes_succeed() {
        assert_eq!(pauses(true), [15, 60, 240, 960, 3600, 3600]);
        assert_eq!(pauses(false), [15, 60, 60, 60, 60, 60]);
    }
}
