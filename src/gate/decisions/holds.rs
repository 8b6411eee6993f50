//! The changes that wait for a person, and the plans that have listed them.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::{Step, count, timestamp};
use crate::{
    gate::{
        change::{Action, Change},
        endpoint::{Endpoint, Key},
    },
    resource::{
        HoldReason, Plan,
        gate::{Counts, EXAMPLES},
    },
};

/// What one plan can list, as it must fit a ConfigMap. The rest is held too, and is listed once there is room.
const MOST_LISTED: usize = 10_000;
const MOST_WEIGHT: usize = 600_000;
/// How many earlier ids can still be approved.
const REMEMBERED_PLANS: usize = 1000;
/// Seconds after which a held record that is missing from the listing is taken to be gone.
const LAPSE: i64 = 86_400;

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase", default)]
pub struct Holds {
    /// By [`Change::subject`].
    held: BTreeMap<String, Hold>,
    unlisted: BTreeMap<Action, (HoldReason, u32)>,
    /// Each plan's serial number and id, oldest first. A plan lists every hold up to its number.
    plans: VecDeque<(u64, String)>,
    serial: u64,
    /// By subject, holds that have left the plan without their cause having gone. They are back when their change is.
    lapsed: BTreeMap<String, Lapsed>,
}

#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
struct Lapsed {
    reason: HoldReason,
    record: Key,
    /// Since when the listing has lacked the record.
    unseen: Option<i64>,
}

#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
pub struct Hold {
    pub change: Change,
    pub reason: HoldReason,
    since: i64,
    /// The serial number of the first plan that listed it.
    plan: u64,
    /// It stays until the change has left the planner's plan, so that a failed batch is tried again.
    approved: bool,
}

impl Holds {
    /// Those that the present plan lists.
    pub fn listed(&self) -> impl Iterator<Item = &Hold> {
        self.held.values().filter(|hold| !hold.approved)
    }

    /// Whether approving this id would release anything.
    pub fn knows(&self, id: &str) -> bool {
        self.plans.iter().any(|(_, known)| known == id)
    }

    /// Why a change waits for a person, if it does.
    pub fn reason(&self, change: &Change) -> Option<HoldReason> {
        match self.held.get(&change.subject()) {
            Some(hold) => (!hold.approved).then_some(hold.reason),
            None => self.unlisted.get(&change.action()).map(|(reason, _)| *reason),
        }
    }

    pub(super) fn approved(&self) -> usize {
        self.held.values().filter(|hold| hold.approved).count()
    }

    pub(super) fn is_approved(&self, change: &Change) -> bool {
        self.held.get(&change.subject()).is_some_and(|hold| hold.approved)
    }

    /// A listing that lacks a held record takes its change out of the plan, and may be wrong.
    pub(super) fn note_listing(&mut self, now: i64, is_owned: impl Fn(&Key) -> bool) {
        self.lapse(|record| !is_owned(record));
        for lapsed in self.lapsed.values_mut() {
            lapsed.unseen = (!is_owned(&lapsed.record)).then(|| lapsed.unseen.unwrap_or(now));
        }
    }

    fn lapse(&mut self, is_lapsing: impl Fn(&Key) -> bool) {
        for (subject, hold) in self.held.iter().filter(|(_, hold)| !hold.approved && hold.reason != HoldReason::DryRun)
        {
            if let Some(record) = hold.change.before.first().map(Endpoint::key).filter(&is_lapsing) {
                self.lapsed.entry(subject.clone()).or_insert(Lapsed { reason: hold.reason, record, unseen: None });
            }
        }
    }

    pub(super) fn approve(&mut self, id: &str) {
        let Some(&(serial, _)) = self.plans.iter().find(|(_, known)| known == id) else { return };
        let listed = self.held.values_mut().filter(|hold| hold.plan <= serial && hold.reason != HoldReason::DryRun);
        listed.for_each(|hold| hold.approved = true);
        self.forget_spent_plans();
    }

    fn forget_spent_plans(&mut self) {
        let oldest = self.listed().map(|hold| hold.plan).min().unwrap_or(u64::MAX);
        self.plans.retain(|(serial, _)| *serial >= oldest);
        self.plans.drain(..self.plans.len().saturating_sub(REMEMBERED_PLANS));
    }

    /// Holds what was held and what `reason_for` objects to, and returns the rest.
    pub(super) fn sort_out(
        &mut self,
        step: &Step<'_>,
        mut plan: Vec<(String, Change)>,
        reason_for: impl Fn(&Change) -> Option<HoldReason>,
    ) -> Vec<(String, Change)> {
        let is_detour = step.settings.dry_run || !step.settings.deletes();
        self.lapse(|_| is_detour);
        let (mut before, mut unlisted) = (std::mem::take(&mut self.held), std::mem::take(&mut self.unlisted));
        let lasts = |reason: HoldReason| step.settings.dry_run == (reason == HoldReason::DryRun);
        before.retain(|_, hold| lasts(hold.reason));
        unlisted.retain(|_, (reason, _)| lasts(*reason));
        // What is listed keeps its room.
        plan.sort_by_cached_key(|(_, change)| !before.contains_key(&change.subject()));

        let (mut free, mut weight) = (Vec::new(), 0);
        for (id, change) in plan {
            let (subject, action) = (change.subject(), change.action());
            let earlier = before.remove(&subject);
            let reason = if step.settings.dry_run {
                Some(HoldReason::DryRun)
            } else if step.settings.purge || action == Action::Create {
                None
            } else {
                let standing =
                    earlier.as_ref().map(|hold| hold.reason).or(self.lapsed.remove(&subject).map(|old| old.reason));
                standing.or(unlisted.get(&action).map(|(reason, _)| *reason)).or_else(|| reason_for(&change))
            };
            let Some(reason) = reason else {
                free.push((id, change));
                continue;
            };
            weight += change.weight();
            let since = earlier.as_ref().map_or(step.now, |hold| hold.since);
            let hold = earlier.filter(|hold| hold.change.id() == id);
            if hold.is_none() && (self.held.len() >= MOST_LISTED || weight > MOST_WEIGHT) {
                self.unlisted.entry(action).or_insert((reason, 0)).1 += 1;
                continue;
            }
            let hold = hold.unwrap_or_else(|| {
                let change = Change { marks_before: Vec::new(), marks_after: Vec::new(), ..change.clone() };
                Hold { change, reason, since, plan: self.serial + 1, approved: false }
            });
            free.extend(hold.approved.then_some((id, change)));
            self.held.insert(subject, hold);
        }
        self.lapsed.retain(|_, lapsed| lapsed.unseen.map_or(is_detour, |since| step.now - since < LAPSE));
        if self.held.values().any(|hold| hold.plan > self.serial) {
            self.serial += 1;
            self.plans.push_back((self.serial, step.fresh_id.clone()));
        }
        self.forget_spent_plans();
        free
    }

    pub(super) fn plan(&self) -> Option<Plan> {
        let mut counts = Counts::default();
        self.listed().for_each(|hold| count(&mut counts, hold.change.action()));
        Some(Plan {
            id: self.plans.back()?.1.clone(),
            reason: self.listed().map(|hold| hold.reason).min()?,
            since: timestamp(self.listed().map(|hold| hold.since).min()?),
            create: counts.create,
            update: counts.update,
            delete: counts.delete,
            unlisted: Some(self.unlisted.values().map(|(_, count)| count).sum()).filter(|count| *count > 0),
            examples: self.listed().take(EXAMPLES).map(|hold| hold.change.summary()).collect(),
        })
    }
}
