//! The plans that orders have proposed, and carrying out what a person has approved of them.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{
    gate::{
        model::{Action, Cause, Change, Endpoint, Millis, SECOND},
        plan::{Inputs, Memory, Plan, audit, hour::Hour, steps::Steps},
    },
    resource::{Approval, gate::EXAMPLES, order::OrderAnswer},
};

const LIFETIME: Millis = 86_400 * SECOND;
/// For all proposals together, which share a ConfigMap with the holds. The oldest make way for a new one.
const MOST_PROPOSALS: usize = 10;
const MOST_CHANGES: usize = 5000;
const MOST_WEIGHT: usize = 400_000;
const CHANGED: &str = "it has changed since the plan listed it";

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default)]
pub struct Proposals {
    /// Oldest first.
    all: Vec<Proposal>,
    pub answer: Option<OrderAnswer>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase", default)]
pub struct Proposal {
    pub id: String,
    /// The id of its order.
    pub order: String,
    pub since: Millis,
    /// Those that have not been made yet.
    pub items: Vec<Item>,
    /// Further changes, for which it had no room.
    pub unlisted: usize,
    /// How many names it has left out, and some of them with the cause: the first, and the latest.
    pub left_out: usize,
    pub left_out_examples: Vec<(String, String)>,
    /// The digests of the keys that it has taken from another owner.
    taken: BTreeSet<u64>,
}

/// A transfer is carried out as it is listed. Any other change is planned as usual, and only has its approval from here.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
pub struct Item {
    pub change: Change,
    /// Whether a restore has its pin.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pinned: bool,
}

impl Item {
    pub fn is_approved(&self) -> bool {
        self.change.approved_by.is_some()
    }
}

impl Proposal {
    pub fn new(id: String, order: String, changes: impl Iterator<Item = Change>, since: Millis) -> Self {
        let (mut proposal, mut weight) = (Self { id, order, since, ..Self::default() }, 0);
        for (_, of_name) in &changes.chunk_by(Change::name) {
            let of_name = of_name.map(|change| Item { change, pinned: false }).collect_vec();
            weight += of_name.iter().map(|item| item.change.weight()).sum::<usize>();
            if proposal.items.len() + of_name.len() > MOST_CHANGES || weight > MOST_WEIGHT {
                proposal.unlisted += of_name.len();
            } else {
                proposal.items.extend(of_name);
            }
        }
        proposal
    }

    pub fn leave_out(&mut self, name: String, cause: String) {
        if self.left_out_examples.iter().all(|(own, _)| *own != name) {
            self.left_out += 1;
            if self.left_out_examples.len() == 2 * EXAMPLES {
                self.left_out_examples.remove(EXAMPLES);
            }
            self.left_out_examples.push((name, cause));
        }
    }

    /// Those that an approval would release.
    pub fn selected<'a>(&'a self, approval: &'a Approval) -> impl Iterator<Item = &'a Item> {
        let items = self.items.iter().filter(|item| approval.has_id(&self.id) && !item.is_approved());
        items.filter(|Item { change, .. }| approval.selects(&change.name(), change.namespace()))
    }

    fn is_running(&self) -> bool {
        self.items.iter().any(Item::is_approved)
    }
}

impl Proposals {
    pub fn all(&self) -> &[Proposal] {
        &self.all
    }

    pub fn add(&mut self, proposal: Proposal) {
        self.all.push(proposal);
        loop {
            let items = || self.all.iter().flat_map(|proposal| &proposal.items);
            let fits = self.all.len() <= MOST_PROPOSALS
                && items().count() <= MOST_CHANGES
                && items().map(|item| item.change.weight()).sum::<usize>() <= MOST_WEIGHT;
            let older = &self.all[..self.all.len() - 1];
            match older.iter().position(|proposal| !proposal.is_running()).filter(|_| !fits) {
                Some(oldest) => drop(self.all.remove(oldest)),
                None => break,
            }
        }
    }

    /// For a ledger that is an old copy, or another resource's.
    pub fn clear(&mut self) {
        self.all.clear();
    }

    pub fn approve(&mut self, approval: &Approval, by: &str) {
        for proposal in self.all.iter_mut().filter(|proposal| approval.has_id(&proposal.id)) {
            let names: HashSet<String> = proposal.selected(approval).map(|item| item.change.name()).collect();
            for Item { change, .. } in proposal.items.iter_mut().filter(|item| names.contains(&item.change.name())) {
                change.approved_by.get_or_insert_with(|| by.into());
            }
        }
    }

    /// How many changes are approved, and not made yet.
    pub fn approved(&self) -> usize {
        self.all.iter().flat_map(|proposal| &proposal.items).filter(|item| item.is_approved()).count()
    }

    /// Whether the gate has adopted this record from another owner within the hour.
    pub fn has_taken(&self, record: &Endpoint, now: Millis) -> bool {
        let recent =
            self.all.iter().filter(|proposal| !proposal.taken.is_empty() && Hour::is_within(proposal.since, now));
        recent.into_iter().any(|proposal| proposal.taken.contains(&record.key_digest()))
    }

    /// Gives each planned change that a proposal lists its approval. An item that no plan has any more is over.
    pub fn lend_approvals(&mut self, changes: &mut [Change], skipped: &BTreeSet<String>, inputs: Inputs<'_>) {
        if !self.all.iter().any(Proposal::is_running) {
            return;
        }
        let mut by_name: HashMap<String, Vec<&mut Change>> =
            changes.iter_mut().into_group_map_by(|change| change.name());
        for proposal in &mut self.all {
            proposal.items.retain(|Item { change: listed, pinned }| {
                let (name, is_waiting) = (listed.name(), listed.cause == Cause::Restore && !pinned);
                if listed.approved_by.is_none() || listed.transfer.is_some() || is_waiting || skipped.contains(&name) {
                    return true;
                }
                // A protected name gets a hold of its own.
                let planned = by_name.get_mut(&name).filter(|_| !inputs.config.settings.protects(&name));
                let parts = planned.into_iter().flatten().filter(|change| change.is_part_of(listed));
                parts
                    .map(|part| {
                        (part.ordered_by, part.approved_by) = (listed.ordered_by.clone(), listed.approved_by.clone());
                    })
                    .count()
                    > 0
            });
        }
    }

    /// Takes the next step of each approved transfer, and pins each approved restore.
    pub(in crate::gate::plan) fn advance(inputs: Inputs<'_>, memory: &mut Memory, steps: &mut Steps, plan: &mut Plan) {
        let mut all = std::mem::take(&mut memory.ledger.proposals.all);
        all.retain(|proposal| inputs.now < proposal.since + LIFETIME);
        let (settings, mut given_back) = (&inputs.config.settings, Vec::new());
        for proposal in all.iter_mut().filter(|proposal| proposal.is_running() && !settings.dry_run) {
            // An ownership record whose record a listing lacked must lack it a while later too.
            let listed_by = proposal.since + inputs.config.provider.lag();
            let others = steps.busy.clone();
            for mut item in std::mem::take(&mut proposal.items) {
                let (change, name) = (&item.change, item.change.name());
                let has_work = item.is_approved()
                    && (change.transfer.is_some() || (change.cause == Cause::Restore && !item.pinned));
                let progress = if !has_work || others.contains(&name) {
                    Progress::Open
                } else if inputs.wanted.collected_at < inputs.orders_at
                    || (change.cause == Cause::Clean && inputs.zone.listed_at() < listed_by)
                {
                    plan.collect_at =
                        plan.collect_at.or(Some(inputs.orders_at).filter(|at| inputs.wanted.collected_at < *at));
                    plan.list_at =
                        plan.list_at.or(Some(listed_by).filter(|_| inputs.wanted.collected_at >= inputs.orders_at));
                    steps.busy.insert(name.clone());
                    Progress::Open
                } else if steps.can_judge(change, inputs) {
                    item.advance(inputs, memory, steps)
                } else {
                    Progress::Open
                };
                match (progress, &item.change.transfer) {
                    (Progress::Open, _) => proposal.items.push(item),
                    (Progress::LeftOut(cause), _) => proposal.leave_out(name, cause),
                    (Progress::Done, Some(done)) if done.action == Action::Adopt && done.owner_before.is_some() => {
                        proposal.taken.insert(done.record.key_digest());
                    }
                    (Progress::Done, done) => given_back.extend(done.iter().map(|done| done.record.key_digest())),
                }
            }
        }
        all.iter_mut().for_each(|proposal| given_back.iter().for_each(|key| _ = proposal.taken.remove(key)));
        memory.ledger.proposals.all = all;
    }
}

enum Progress {
    Open,
    Done,
    LeftOut(String),
}

impl Item {
    fn advance(&mut self, inputs: Inputs<'_>, memory: &mut Memory, steps: &mut Steps) -> Progress {
        let (Memory { ledger, known, .. }, change, name) = (memory, &self.change, self.change.name());
        let Some(transfer) = &change.transfer else {
            self.pinned = true;
            return ledger.pins.restore(change, inputs).map_or_else(Progress::LeftOut, |()| Progress::Open);
        };
        let (record, settings) = (&transfer.record, &inputs.config.settings);
        let has_begun = transfer.first_step(inputs.zone).is_empty();
        if transfer.is_overtaken(inputs.zone) && !(has_begun && transfer.stands) {
            return Progress::LeftOut(CHANGED.into());
        }
        let is_taking = transfer.owner_after.as_ref() == Some(&settings.owner);
        let is_refused = match change.cause {
            _ if has_begun => false,
            Cause::Clean => !super::clean::is_still_left_over(transfer, inputs, ledger),
            // `spec.tenants` may have changed since.
            Cause::Order if is_taking => !inputs.wanted.named(&name).iter().any(|ask| ask.fault.is_none()),
            _ => false,
        };
        if is_refused {
            let is_asked = audit::is_asked(&name, inputs, ledger);
            return Progress::LeftOut(
                if is_asked || !is_taking { CHANGED } else { "nothing asks for it any more" }.into(),
            );
        }
        // Neither a record that is deleted nor one that is let go may read as lost, or get its ownership back.
        if !is_taking && (has_begun || !transfer.stands) {
            known.forget(record);
        }
        ledger.unfinished.remove(&name);
        if !steps.advance(change, inputs) {
            return Progress::Open;
        }
        if is_taking && transfer.stands {
            known.adopt(record, inputs);
        }
        Progress::Done
    }
}
