//! The gate's decisions: a function of the listing, the plan, the ledger and the clock.
//!
//! The caller stores the ledger before it acts on an answer, so a crash at any point loses nothing that matters.

mod holds;
mod hour;
mod listing;
mod pins;
mod setbacks;
mod sieve;

use std::collections::{BTreeMap, BTreeSet};

pub use holds::{Hold, Holds};
use serde::{Deserialize, Serialize};
pub use setbacks::{Setback, Setbacks, Turns};
pub use sieve::{Sieve, Sifted};

use self::{hour::Hour, listing::Zone, pins::Pins};
use super::change::{Action, Change};
use crate::resource::{
    HoldReason,
    gate::{Counts, GateFault, GateReport, GateSettings, Orders},
};

/// The most deletions and updates that are timed, or let through, at once. It bounds the ledger's size.
const MOST_TRACKED: usize = 10_000;
/// Seconds before a replacement that was rolled back is tried again, as each try leaves the name empty for a moment.
const REPLACEMENT_PAUSE: i64 = 600;

/// All that a gate must remember, besides the journal's entries. Times are in Unix seconds.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase", default)]
pub struct Ledger {
    /// See [`GateSettings::ground`]. It is empty in a new ledger.
    ground: String,
    /// Whether it has seen a plan that could have had deletions.
    contacted: bool,
    planned: bool,
    purged: bool,
    zone: Zone,
    pub holds: Holds,
    /// By [`Change::id`], since when each has waited.
    waiting: BTreeMap<String, i64>,
    hour: Hour,
    under_way: usize,
    /// Approved and pinned changes that the provider has refused or not made.
    #[serde(skip_serializing_if = "Option::is_none")]
    set_back: Option<usize>,
    pub pins: Pins,
    applied: Counts,
}

/// One step of a gate.
pub struct Step<'a> {
    pub settings: &'a GateSettings,
    pub now: i64,
    /// The id for a plan, should this step make one. It is random, so that it does not recur even after a restore.
    pub fresh_id: String,
}

impl Ledger {
    /// Fits a ledger that has just been read to the gate's settings.
    pub fn open(&mut self, settings: &GateSettings, orders: &Orders) {
        if self.ground.is_empty() {
            self.pins.ignore(orders);
        }
        if self.ground != settings.ground {
            (self.contacted, self.zone) = (false, Zone::default());
            self.ground.clone_from(&settings.ground);
        }
        self.purged &= settings.purge;
        for id in &orders.approved {
            self.holds.approve(id);
            self.zone.approve(id);
        }
    }

    /// Returns the changes that the provider may see now. The plan must be whole: what it lacks has lost its cause.
    pub fn admit(&mut self, step: &Step<'_>, mut plan: Vec<Change>, setbacks: &Setbacks) -> Vec<Change> {
        let settings = step.settings;
        if settings.purge {
            plan.retain(|change| change.action() == Action::Delete && !settings.protects(&change.name()));
        }
        let plan: Vec<(String, Change)> = plan.into_iter().map(|change| (change.id(), change)).collect();
        self.hour.advance(step.now, &plan.iter().map(|(id, _)| id.as_str()).collect());
        let crowded = self.over_limits(settings, &plan);
        let is_first = !self.contacted;
        self.contacted |= settings.deletes() && !settings.dry_run && self.zone.owned > 0;
        self.planned = true;
        self.purged = settings.purge && plan.is_empty();
        self.pins.note_plan();

        let free = self.holds.sort_out(step, plan, |change| match change.action() {
            Action::Delete if is_first => Some(HoldReason::FirstContact),
            Action::Delete if crowded.contains(&Action::Delete) => Some(HoldReason::TooManyDeletions),
            Action::Update if crowded.contains(&Action::Update) => Some(HoldReason::TooManyUpdates),
            _ => settings.protects(&change.name()).then_some(HoldReason::Protected),
        });
        let mut due = self.delay(step, free);
        let resting = due.extract_if(.., |(id, _)| setbacks.is_resting(id, step.now));
        let asked_for = resting.filter(|(_, change)| self.holds.is_approved(change) || self.pins.has(&change.name()));
        self.set_back = Some(asked_for.count()).filter(|count| *count > 0);
        self.under_way = due.len();
        self.hour.let_through(self.zone.owned, &due);
        self.zone.expect(step.now, &due);
        due.into_iter().map(|(_, change)| change).collect()
    }

    fn over_limits(&self, settings: &GateSettings, plan: &[(String, Change)]) -> BTreeSet<Action> {
        let owned = self.hour.most_owned().max(self.zone.owned);
        let limits = [(Action::Delete, Some(settings.max_deletions)), (Action::Update, settings.max_updates)];
        let pending = |action| plan.iter().filter(|(_, change)| change.action() == action).count();
        let over = limits.into_iter().filter(|(action, limit)| {
            limit.is_some_and(|limit| pending(*action) + self.hour.count(*action) > limit.allowance(owned))
        });
        over.map(|(action, _)| action).collect()
    }

    /// Keeps back what has not waited long enough.
    fn delay(&mut self, step: &Step<'_>, free: Vec<(String, Change)>) -> Vec<(String, Change)> {
        let (before, mut due, mut tracked) = (std::mem::take(&mut self.waiting), Vec::new(), 0);
        for (id, change) in free {
            if change.action() != Action::Create {
                // The ledger keeps a replacement whole, and only the id of any other change.
                tracked += if change.replaces { 20 } else { 1 };
                if tracked > MOST_TRACKED {
                    continue;
                }
            }
            let is_asked_for = step.settings.purge || self.holds.is_approved(&change) || self.pins.has(&change.name());
            let since = before.get(&id).copied();
            let timer = match change.action() {
                Action::Delete if !is_asked_for => Some((since.unwrap_or(step.now), delay_of(step.settings))),
                Action::Update => since.map(|since| (since, REPLACEMENT_PAUSE)).filter(|_| change.replaces),
                _ => None,
            };
            // The timer outlasts its end, so that a batch which fails does not wait again.
            self.waiting.extend(timer.map(|(since, _)| (id.clone(), since)));
            if timer.is_none_or(|(since, pause)| since + pause <= step.now) {
                due.push((id, change));
            }
        }
        due
    }

    /// When time alone next changes a decision.
    pub fn next_due(&self, settings: &GateSettings, now: i64) -> Option<i64> {
        let ends = self.waiting.values().flat_map(|since| [since + delay_of(settings), since + REPLACEMENT_PAUSE]);
        ends.filter(|end| *end > now).min()
    }

    pub fn note_applied(&mut self, batch: &[Change]) {
        batch.iter().for_each(|change| count(&mut self.applied, change.action()));
    }

    pub fn report(&self, fault: Option<GateFault>) -> GateReport {
        GateReport {
            planned: self.planned,
            plan: self.zone.plan().or_else(|| self.holds.plan()),
            waiting: self.waiting.keys().filter(|id| !self.hour.is_under_way(id)).count(),
            under_way: self.under_way.max(self.holds.approved()),
            set_back: self.set_back.unwrap_or_default(),
            applied: self.applied,
            purged: self.purged,
            fault,
            ..self.pins.report()
        }
    }
}

/// The clock counts whole seconds, so one more makes sure that the delay has passed in full.
fn delay_of(settings: &GateSettings) -> i64 {
    settings.deletion_delay_seconds + i64::from(settings.deletion_delay_seconds > 0)
}

fn count(counts: &mut Counts, action: Action) {
    let count = match action {
        Action::Create => &mut counts.create,
        Action::Update => &mut counts.update,
        Action::Delete => &mut counts.delete,
    };
    *count = count.saturating_add(1);
}

fn timestamp(seconds: i64) -> String {
    k8s_openapi::jiff::Timestamp::from_second(seconds).unwrap_or_default().to_string()
}
