//! The changes whose last try failed, and when each is tried again. A restart forgets them, and tries each once more.
//!
//! After an outage, the pauses grow from a few seconds. Any other failure is tried again in a round: once per interval
//! and all together, as plain external-dns would, so that their number adds no calls.

use std::{collections::HashMap, time::Duration};

use backon::ExponentialBackoff;

use super::health::{backoff, next_pause};
use crate::{
    gate::{
        model::{Cause, Change, Endpoint, Fingerprint, Millis, SECOND},
        plan::{Config, Failure},
    },
    resource::providers::Form,
    syntax::digest::digest,
};

const FIRST_OUTAGE_PAUSE: Duration = Duration::from_secs(2);
/// For a change whose every try leaves the name empty for a moment.
const GAP_PAUSE: Millis = 600 * SECOND;

#[derive(Default)]
pub(super) struct Retries {
    /// By [`aim`].
    failed: HashMap<String, Retry>,
    pub next_round: Millis,
    /// When the last write that has been read back was sent.
    pub last_success: Millis,
    /// When one was read back that had been refused, and one that gave up an exclusive option.
    last_recovery: Millis,
    last_release: Millis,
}

pub(super) struct Retry {
    pub failure: Failure,
    pub tries: u32,
    /// When the first try was sent, and the last.
    pub since: Millis,
    pub sent_at: Millis,
    /// The last pause of an outage.
    pub pause: Millis,
    /// Whether a try has left other values than those before it and those that were sent.
    pub is_mangled: bool,
    /// What the provider kept of the last try.
    kept: Vec<Fingerprint>,
    has_exclusive_option: bool,
    not_before: Millis,
    name: String,
    backoff: ExponentialBackoff,
}

pub(super) struct Try<'a> {
    pub name: &'a str,
    pub change: &'a Change,
    pub sent_at: Millis,
    /// Whether it took the old record away and made no new one.
    pub left_gap: bool,
    pub is_mangled: bool,
    pub kept: Vec<Fingerprint>,
}

/// What a write is to bring about. It is the same for a creation and an update with the same result.
fn aim(name: &str, change: &Change) -> String {
    match (&change.before[..], &change.after[..]) {
        _ if change.transfer.is_some() => change.id(),
        ([], []) => format!("complete {name}"),
        (_, []) => change.id(),
        _ if change.cause == Cause::Ownership => change.id(),
        (_, after) => digest(Change::content(after)),
    }
}

fn has_exclusive_option(records: &[Endpoint], config: &Config) -> bool {
    records.iter().any(|record| record.has_option_of(Form::ExclusiveList, config.provider))
}

impl Retries {
    pub fn get(&self, name: &str, change: &Change) -> Option<&Retry> {
        let retry = (!self.failed.is_empty()).then(|| self.failed.get(&aim(name, change))).flatten()?;
        // A record that the provider keeps in its own form is still repaired if it goes, or gets other targets.
        let is_as_kept = || change.before.iter().any(|old| retry.kept.contains(&old.fingerprint()));
        (retry.failure != Failure::Altered || is_as_kept()).then_some(retry)
    }

    /// Whether what was in its way may have gone: the cause of another refusal, or the holder of an exclusive option.
    pub fn is_woken(&self, retry: &Retry) -> bool {
        (retry.failure == Failure::Rejected && self.last_recovery > retry.sent_at)
            || (retry.has_exclusive_option && self.last_release > retry.sent_at)
    }

    /// When it may be tried again.
    pub fn due_at(&self, retry: &Retry) -> Millis {
        match retry.failure {
            _ if self.is_woken(retry) => retry.not_before,
            Failure::Outage => retry.not_before,
            Failure::Altered => Millis::MAX,
            Failure::Rejected | Failure::NotApplied | Failure::NoZone => retry.not_before.max(self.next_round),
        }
    }

    pub fn note_success(&mut self, (name, change, sent_at): (&str, &Change, Millis), config: &Config, now: Millis) {
        self.last_success = self.last_success.max(sent_at);
        if has_exclusive_option(&change.before, config) {
            self.last_release = now;
        }
        let earlier = (!self.failed.is_empty()).then(|| self.failed.remove(&aim(name, change))).flatten();
        if earlier.is_some_and(|retry| retry.failure == Failure::Rejected) {
            self.last_recovery = now;
        }
    }

    pub fn note_failure(&mut self, last_try: Try<'_>, failure: Failure, config: &Config, now: Millis) {
        let (Try { name, change, sent_at, left_gap, is_mangled, kept }, interval) =
            (last_try, config.settings.interval());
        let is_in_rounds = |failure: Failure| ![Failure::Outage, Failure::Altered].contains(&failure);
        if is_in_rounds(failure) && !self.failed.values().any(|retry| is_in_rounds(retry.failure)) {
            self.next_round = sent_at + interval;
        }
        let retry = self.failed.entry(aim(name, change)).or_insert_with(|| Retry {
            failure,
            tries: 0,
            since: sent_at,
            sent_at,
            pause: 0,
            is_mangled,
            kept: Vec::new(),
            has_exclusive_option: has_exclusive_option(&change.after, config),
            not_before: 0,
            name: name.into(),
            // The wait for a listing comes on top, and a write must follow within the interval.
            backoff: backoff(FIRST_OUTAGE_PAUSE, 2.0, interval * 3 / 4),
        });
        (retry.sent_at, retry.kept, retry.is_mangled) = (sent_at, kept, retry.is_mangled || is_mangled);
        if failure == Failure::Outage {
            // What was refused for its own sake stays so, and does not share a batch with others again.
            retry.failure = if retry.failure == Failure::Altered { failure } else { retry.failure };
            retry.pause = next_pause(&mut retry.backoff);
            retry.not_before = sent_at + retry.pause;
        } else {
            (retry.failure, retry.tries) = (failure, retry.tries + 1);
            retry.not_before = if left_gap { now + GAP_PAUSE } else { 0 };
        }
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
}
