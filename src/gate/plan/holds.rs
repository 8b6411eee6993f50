//! The changes that wait for a person, and the plans that have listed them.

use std::collections::{BTreeMap, VecDeque};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Ids, Inputs, ledger::timestamp};
use crate::{
    gate::model::{Action, Change, Endpoint, Key, SECOND},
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

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase", default)]
pub struct Holds {
    /// By [`Change::subject`].
    held: BTreeMap<String, Hold>,
    unlisted: BTreeMap<Action, (HoldReason, u32)>,
    /// Each plan's serial number and id, oldest first. A plan lists every hold up to its number.
    plans: VecDeque<(u64, String)>,
    serial: u64,
    /// By subject, holds whose change a dry run, a policy or a filter hides. They are back when their change is.
    lapsed: BTreeMap<String, Lapsed>,
}

#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
struct Lapsed {
    reason: HoldReason,
    record: Key,
}

#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
pub struct Hold {
    pub change: Change,
    pub reason: HoldReason,
    /// In Unix seconds.
    since: i64,
    /// The serial number of the first plan that listed it.
    plan: u64,
    /// It stays until the change has been made, so that a failed batch is tried again.
    approved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Free,
    Approved,
    Held(HoldReason),
}

impl Hold {
    fn key(&self) -> Key {
        self.change.before.first().or(self.change.after.first()).map(Endpoint::key).unwrap_or_default()
    }
}

impl Holds {
    /// Those that the present plan lists.
    pub fn listed(&self) -> impl Iterator<Item = &Hold> {
        self.held.values().filter(|hold| !hold.approved)
    }

    /// How many are approved, and not made yet.
    pub fn approved(&self) -> usize {
        self.held.values().filter(|hold| hold.approved).count()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Hold> {
        self.held.values()
    }

    /// Whether approving this id would release anything.
    pub fn knows(&self, id: &str) -> bool {
        self.plans.iter().any(|(_, known)| known == id)
    }

    pub(super) fn approve(&mut self, id: &str) {
        let Some(&(serial, _)) = self.plans.iter().find(|(_, known)| known == id) else { return };
        let listed = self.held.values_mut().filter(|hold| hold.plan <= serial && hold.reason != HoldReason::DryRun);
        listed.for_each(|hold| hold.approved = true);
        self.forget_spent_plans();
    }

    /// For a ledger that is an old copy, whose ids and approvals may have been used since.
    pub(super) fn renew(&mut self, ids: &mut Ids) {
        self.serial += 1;
        self.held.values_mut().for_each(|hold| (hold.plan, hold.approved) = (self.serial, false));
        self.plans = [(self.serial, ids.next_id())].into();
        self.forget_spent_plans();
    }

    fn forget_spent_plans(&mut self) {
        let oldest = self.listed().map(|hold| hold.plan).min().unwrap_or(u64::MAX);
        self.plans.retain(|(serial, _)| *serial >= oldest);
        self.plans.drain(..self.plans.len().saturating_sub(REMEMBERED_PLANS));
    }

    /// Holds what was held before and what `objection` names, and returns the standing of each change.
    ///
    /// A hold whose change is not among them has lost its cause, unless its record is skipped or out of sight.
    pub(super) fn review(
        &mut self,
        changes: &[Change],
        inputs: Inputs<'_>,
        ids: &mut Ids,
        objection: impl Fn(&Change) -> Option<HoldReason>,
        is_skipped: impl Fn(&Key) -> bool,
        is_out_of_sight: impl Fn(&Key) -> bool,
    ) -> Vec<Standing> {
        let (settings, now) = (&inputs.config.settings, inputs.now / SECOND);
        let (mut before, mut unlisted) = (std::mem::take(&mut self.held), std::mem::take(&mut self.unlisted));
        for (subject, hold) in before.iter().filter(|(_, hold)| !hold.approved && hold.reason != HoldReason::DryRun) {
            let lapsed = Some(hold.key()).filter(&is_out_of_sight).map(|record| Lapsed { reason: hold.reason, record });
            self.lapsed.extend(lapsed.map(|lapsed| (subject.clone(), lapsed)));
        }
        let lasts = |reason: HoldReason| settings.dry_run == (reason == HoldReason::DryRun);
        before.retain(|_, hold| lasts(hold.reason));
        unlisted.retain(|_, (reason, _)| lasts(*reason));
        self.held = before.extract_if(.., |_, hold| is_skipped(&hold.key())).collect();

        let mut weight: usize = self.held.values().map(|hold| hold.change.weight()).sum();
        let mut standings = vec![Standing::Free; changes.len()];
        let judged =
            changes.iter().zip(&mut standings).filter(|(change, _)| settings.dry_run || change.is_destructive());
        // What is listed keeps its room.
        let judged = judged.map(|(change, standing)| (change.subject(), change, standing));
        for (subject, change, standing) in judged.sorted_by_key(|(subject, ..)| !before.contains_key(subject)) {
            let (earlier, action) = (before.remove(&subject), change.counts_as());
            let reason = if settings.dry_run {
                Some(HoldReason::DryRun)
            } else {
                let last =
                    earlier.as_ref().map(|hold| hold.reason).or(self.lapsed.remove(&subject).map(|old| old.reason));
                // A limit's hold outlasts the limit. First contact follows from what is known now.
                let last = last.or(unlisted.get(&action).map(|(reason, _)| *reason));
                last.filter(|reason| *reason != HoldReason::FirstContact && !settings.purge)
                    .or_else(|| objection(change))
            };
            let Some(reason) = reason else { continue };
            *standing = Standing::Held(reason);
            weight += change.weight();
            let since = earlier.as_ref().map_or(now, |hold| hold.since);
            let hold = earlier.filter(|hold| hold.change.id() == change.id());
            if hold.is_none() && (self.held.len() >= MOST_LISTED || weight > MOST_WEIGHT) {
                let (lasting, count) = self.unlisted.entry(action).or_insert((reason, 0));
                (*lasting, *count) = (reason.max(*lasting), *count + 1);
                continue;
            }
            let (plan, approved) = hold.map_or((self.serial + 1, false), |hold| (hold.plan, hold.approved));
            if approved {
                *standing = Standing::Approved;
            }
            self.held.insert(subject, Hold { change: change.clone(), reason, since, plan, approved });
        }
        self.lapsed.retain(|_, lapsed| is_out_of_sight(&lapsed.record) || is_skipped(&lapsed.record));
        if self.held.values().any(|hold| hold.plan > self.serial) {
            self.serial += 1;
            self.plans.push_back((self.serial, ids.next_id()));
        }
        self.forget_spent_plans();
        standings
    }

    pub(super) fn plan(&self) -> Option<Plan> {
        let mut counts = Counts::default();
        self.listed().for_each(|hold| super::ledger::count(&mut counts, hold.change.action()));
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
