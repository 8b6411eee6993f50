//! The changes that wait for a person, and the plans that have listed them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Ids, Inputs, hour::HOUR, ledger::timestamp};
use crate::{
    gate::model::{Action, Cause, Change, Endpoint, Key, Millis, SECOND},
    resource::{
        Approval, HoldReason, Plan,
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
    /// The serial numbers of the plans that listed protected names along with others.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    mixed: BTreeSet<u64>,
    /// By subject, holds whose change a dry run, a policy or a filter hides. They are back when their change is.
    lapsed: BTreeMap<String, Lapsed>,
    /// Who has approved, if the last thing that happened to the holds was an approval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) approved_by: Option<String>,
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
    /// In a dry run, why it would be held otherwise.
    #[serde(default, rename = "wouldBe", skip_serializing_if = "Option::is_none")]
    pub would_be: Option<HoldReason>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Free,
    /// By this user.
    Approved(Box<str>),
    Held(HoldReason),
}

/// How a change of the same subject has been held so far.
#[derive(Clone, Copy)]
pub(super) struct Earlier {
    pub reason: HoldReason,
    pub since: i64,
    /// Whether an edit of the resource was its cause.
    pub is_edit: bool,
    pub has_same_result: bool,
    /// Whether this very change has been approved.
    pub is_approved: bool,
}

impl Hold {
    fn is_protected(&self) -> bool {
        self.reason == HoldReason::Protected
    }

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

    /// Whether the plan of this id still lists anything.
    pub fn knows(&self, id: &str) -> bool {
        self.plans.iter().any(|(_, known)| known == id)
    }

    fn serial_of(&self, approval: &Approval) -> Option<u64> {
        self.plans.iter().rev().find(|(_, id)| approval.has_id(id)).map(|(serial, _)| *serial)
    }

    /// Those that the approval's plan lists, and that its hosts and namespaces select.
    pub fn selected<'a>(&'a self, approval: &'a Approval) -> impl Iterator<Item = &'a Hold> {
        let serial = self.serial_of(approval);
        self.listed().filter(move |hold| {
            Some(hold.plan) <= serial
                && hold.reason != HoldReason::DryRun
                && (approval.is_whole() || approval.selects(&hold.change.name(), hold.change.namespace()))
        })
    }

    /// Of those, the ones that it releases. A protected name needs an approval that has no other kind of name.
    pub fn released<'a>(&'a self, approval: &'a Approval) -> impl Iterator<Item = &'a Hold> {
        let takes_protected = if approval.hosts.is_empty() {
            approval.is_whole()
                && approval.ids.len() == 1
                && self.serial_of(approval).is_some_and(|own| !self.mixed.contains(&own))
        } else {
            let protected = self.selected(approval).filter(|hold| hold.is_protected());
            approval.hosts == protected.map(|hold| hold.change.name()).collect()
        };
        self.selected(approval).filter(move |hold| takes_protected || !hold.is_protected())
    }

    pub(super) fn approve(&mut self, approval: &Approval, by: &str, ids: &mut Ids) {
        let released: Vec<String> = self.released(approval).map(|hold| hold.change.subject()).collect();
        if released.is_empty() {
            return;
        }
        let left_out: Vec<String> = self.selected(approval).map(|hold| hold.change.subject()).collect();
        for subject in left_out {
            // Under a later plan, this approval cannot reach a protected name when it is read again.
            let plan = self.serial + 1;
            self.held.entry(subject).and_modify(|hold| hold.plan = if hold.is_protected() { plan } else { hold.plan });
        }
        for subject in released {
            self.held
                .entry(subject)
                .and_modify(|hold| (hold.approved, hold.change.approved_by) = (true, Some(by.into())));
        }
        self.approved_by = Some(by.into());
        self.list_anew(ids);
    }

    /// Begins a plan if the present one lacks a hold, or if it has only protected names left and could not release them.
    fn list_anew(&mut self, ids: &mut Ids) {
        let protected = self.listed().filter(|hold| hold.is_protected()).count();
        let is_mixed = protected > 0 && protected < self.listed().count();
        if self.listed().any(|hold| hold.plan > self.serial)
            || (protected > 0 && is_mixed != self.mixed.contains(&self.serial))
        {
            self.serial += 1;
            self.plans.push_back((self.serial, ids.next_id()));
            self.mixed.extend(is_mixed.then_some(self.serial));
        }
        self.forget_spent_plans();
    }

    /// When the first contested record is tried again.
    pub(super) fn next_end(&self) -> Option<Millis> {
        self.listed().filter(|hold| hold.reason == HoldReason::Contested).map(|hold| (hold.since + HOUR) * SECOND).min()
    }

    pub(super) fn earlier(&self, change: &Change) -> Option<Earlier> {
        if self.held.is_empty() && self.lapsed.is_empty() && self.unlisted.is_empty() {
            return None;
        }
        let subject = change.subject();
        if let Some(hold) = self.held.get(&subject).filter(|hold| hold.reason != HoldReason::DryRun) {
            return Some(Earlier {
                reason: hold.reason,
                since: hold.since,
                is_edit: hold.change.cause == Cause::ResourceEdited
                    || (hold.change.cause == Cause::Handover && hold.reason == HoldReason::ResourceEdited),
                has_same_result: hold.change.after == change.after,
                is_approved: hold.approved && hold.change.id() == change.id(),
            });
        }
        let unlisted =
            || Some(self.unlisted.get(&change.counts_as())?.0).filter(|reason| *reason != HoldReason::DryRun);
        let reason = self.lapsed.get(&subject).map(|lapsed| lapsed.reason).or_else(unlisted)?;
        let is_edit = reason == HoldReason::ResourceEdited;
        Some(Earlier { reason, since: 0, is_edit, has_same_result: false, is_approved: false })
    }

    /// For a ledger that is an old copy, whose ids and approvals may have been used since.
    pub(super) fn renew(&mut self, ids: &mut Ids) {
        for hold in self.held.values_mut() {
            (hold.plan, hold.approved, hold.change.approved_by) = (self.serial + 1, false, None);
        }
        self.plans.clear();
        self.list_anew(ids);
    }

    fn forget_spent_plans(&mut self) {
        let oldest = self.listed().map(|hold| hold.plan).min().unwrap_or(u64::MAX);
        self.plans.retain(|(serial, _)| *serial >= oldest);
        self.plans.drain(..self.plans.len().saturating_sub(REMEMBERED_PLANS));
        let first = self.plans.front().map_or(u64::MAX, |(serial, _)| *serial);
        self.mixed.retain(|serial| *serial >= first);
    }

    /// Holds each change that has a reason, and returns the standing of each.
    ///
    /// A hold whose change is not among them has lost its cause, unless its record is skipped or out of sight.
    pub(super) fn review<'a>(
        &mut self,
        changes: impl ExactSizeIterator<Item = (&'a Change, Option<HoldReason>)>,
        inputs: Inputs<'_>,
        ids: &mut Ids,
        is_skipped: impl Fn(&Key) -> bool,
        is_out_of_sight: impl Fn(&Key) -> bool,
    ) -> Vec<Standing> {
        let (settings, now) = (&inputs.config.settings, inputs.now / SECOND);
        let (listed, serial) = (self.listed().count(), self.serial);
        let mut before = std::mem::take(&mut self.held);
        self.unlisted.clear();
        for (subject, hold) in before.iter().filter(|(_, hold)| !hold.approved && hold.reason != HoldReason::DryRun) {
            let lapsed = Some(hold.key()).filter(&is_out_of_sight).map(|record| Lapsed { reason: hold.reason, record });
            self.lapsed.extend(lapsed.map(|lapsed| (subject.clone(), lapsed)));
        }
        before.retain(|_, hold| settings.dry_run == (hold.reason == HoldReason::DryRun));
        self.held = before.extract_if(.., |_, hold| is_skipped(&hold.key())).collect();

        let mut weight: usize = self.held.values().map(|hold| hold.change.weight()).sum();
        let mut standings = vec![Standing::Free; changes.len()];
        let judged = changes.zip(&mut standings);
        let judged =
            judged.filter(|((change, reason), _)| settings.dry_run || reason.is_some() || change.is_destructive());
        // What is listed keeps its room.
        let judged = judged.map(|((change, reason), standing)| (change.subject(), change, reason, standing));
        for (subject, change, reason, standing) in judged.sorted_by_key(|(subject, ..)| !before.contains_key(subject)) {
            let (earlier, action) = (before.remove(&subject), change.counts_as());
            if !settings.dry_run {
                self.lapsed.remove(&subject);
            }
            let would_be = reason.filter(|_| settings.dry_run);
            let Some(reason) = settings.dry_run.then_some(HoldReason::DryRun).or(reason) else { continue };
            *standing = Standing::Held(reason);
            weight += change.weight();
            let since = earlier.as_ref().map_or(now, |hold| hold.since);
            // No earlier id showed the name as protected.
            let is_newly_protected =
                |hold: &Hold| reason == HoldReason::Protected && !hold.is_protected() && !hold.approved;
            let hold = earlier.filter(|hold| hold.change.id() == change.id() && !is_newly_protected(hold));
            if hold.is_none() && (self.held.len() >= MOST_LISTED || weight > MOST_WEIGHT) {
                let (lasting, count) = self.unlisted.entry(action).or_insert((reason, 0));
                let is_limit = |reason| matches!(reason, HoldReason::TooManyDeletions | HoldReason::TooManyUpdates);
                (*lasting, *count) = (if is_limit(*lasting) { *lasting } else { reason.max(*lasting) }, *count + 1);
                continue;
            }
            let (plan, approved) = hold.as_ref().map_or((self.serial + 1, false), |hold| (hold.plan, hold.approved));
            let approved_by = hold.and_then(|hold| hold.change.approved_by);
            if approved {
                *standing = Standing::Approved(approved_by.clone().unwrap_or_default());
            }
            let change = Change { approved_by, ..change.clone() };
            self.held.insert(subject, Hold { change, reason, since, plan, approved, would_be });
        }
        self.lapsed.retain(|_, lapsed| is_out_of_sight(&lapsed.record) || is_skipped(&lapsed.record));
        self.list_anew(ids);
        self.approved_by
            .take_if(|_| (listed, serial) != (self.held.values().filter(|hold| !hold.approved).count(), self.serial));
        standings
    }

    pub(super) fn unknown_updates(&self) -> usize {
        self.listed()
            .filter(|hold| hold.reason == HoldReason::FirstContact && hold.change.action() == Action::Update)
            .count()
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
