//! The changes that the provider has refused or not made, and when each is tried again. A restart forgets them, and so
//! tries each once more.

use std::collections::{HashMap, HashSet};

use crate::{
    gate::{
        change::{Action, Change},
        endpoint::Endpoint,
        ownership::FORCE_UPDATE,
    },
    render::digest,
};

const FIRST_PAUSE: i64 = 15;
const LONGEST_PAUSE: i64 = 3600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setback {
    /// Its batch failed, and it has not been tried alone.
    Suspect,
    Rejected,
    NotApplied,
    /// The provider keeps it in a form of its own, so writing it again would change nothing.
    Altered,
}

#[derive(Default)]
pub struct Setbacks {
    /// By [`Change::id`]: what happened, how often, and when it may be tried again.
    known: HashMap<String, (Setback, u32, i64)>,
    /// What the last sync's batches were to bring about.
    written: HashSet<String>,
}

/// Changes that are due, in the order in which they are sent. So no bad one shares a batch with a new one.
#[derive(Default)]
pub struct Turns {
    pub fresh: Vec<Change>,
    pub suspects: Vec<Change>,
    pub retries: Vec<Change>,
}

/// The same for a creation and an update with the same result.
fn aim(change: &Change) -> String {
    let is_forced = change.before.iter().any(|record| record.option(FORCE_UPDATE).is_some());
    match &change.after[..] {
        [record] if !change.replaces && !is_forced => digest(record.essence()),
        _ => change.id(),
    }
}

impl Setbacks {
    /// Takes in a whole plan, made from a listing that followed the last batch.
    pub fn review(&mut self, now: i64, plan: &[Change]) {
        let written = std::mem::take(&mut self.written);
        for change in plan.iter().filter(|change| !written.is_empty() && written.contains(&aim(change))) {
            let is_altered = change.action() == Action::Update
                && !change.replaces
                && change.before.iter().zip(&change.after).all(|(old, new)| Endpoint::has_targets_of(old, new));
            self.note(now, change, if is_altered { Setback::Altered } else { Setback::NotApplied });
        }
        if !self.known.is_empty() {
            let planned: HashSet<String> = plan.iter().map(Change::id).collect();
            self.known.retain(|id, _| planned.contains(id));
        }
    }

    pub fn note_written(&mut self, changes: &[Change]) {
        self.written.extend(changes.iter().map(aim));
    }

    pub fn note(&mut self, now: i64, change: &Change, setback: Setback) {
        let (known, tries, until) = self.known.entry(change.id()).or_insert((setback, 0, now));
        if setback != Setback::Suspect {
            let pause = (FIRST_PAUSE << (2 * (*tries).min(8))).min(LONGEST_PAUSE);
            (*known, *tries, *until) =
                (setback, *tries + 1, if setback == Setback::Altered { i64::MAX } else { now + pause });
        }
    }

    pub fn of(&self, change: &Change) -> Option<Setback> {
        (!self.known.is_empty()).then(|| self.known.get(&change.id())).flatten().map(|(setback, ..)| *setback)
    }

    pub(super) fn is_resting(&self, id: &str, now: i64) -> bool {
        self.known.get(id).is_some_and(|(.., until)| *until > now)
    }

    pub fn next_due(&self, now: i64) -> Option<i64> {
        self.known.values().map(|(.., until)| *until).filter(|until| *until > now).min()
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    pub fn turns(&self, due: Vec<Change>) -> Turns {
        let mut turns = Turns::default();
        for change in due {
            match self.of(&change) {
                None => turns.fresh.push(change),
                Some(Setback::Suspect) => turns.suspects.push(change),
                Some(_) => turns.retries.push(change),
            }
        }
        turns
    }
}
