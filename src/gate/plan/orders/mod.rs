//! Orders. Each becomes a proposal, which lists its changes and writes nothing until a person approves it.

mod adopt;
mod clean;
mod evict;
mod proposals;
mod restore;

pub use proposals::{Item, Proposal, Proposals};
pub use restore::Past;

use super::{Ids, Inputs, Memory, Plan, steps::without_repeats};
use crate::{
    gate::model::{Change, Millis, SECOND},
    resource::{
        gate::has_match,
        order::{Order, OrderAnswer, Task},
    },
};

/// How long an order waits for names that are changing. After that it leaves them out.
const PATIENCE: Millis = 15 * SECOND;

/// An order that has no answer yet.
pub struct OpenOrder {
    pub order: Order,
    pub since: Millis,
    /// For a restore.
    pub past: Past,
}

#[derive(Default)]
struct Draft {
    changes: Vec<Change>,
    /// Names, each with the cause.
    left_out: Vec<(String, String)>,
    has_unsettled_names: bool,
}

impl Draft {
    fn add(&mut self, change: Change, inputs: Inputs<'_>) {
        let is_confirmed = change.transfer.iter().all(|transfer| transfer.is_confirmed(inputs.zone));
        if self.is_settled(&change.name(), is_confirmed, inputs) {
            self.changes.push(without_repeats(&self.changes, change));
        }
    }

    fn is_settled(&mut self, name: &str, is_confirmed: bool, inputs: Inputs<'_>) -> bool {
        let is_settled = is_confirmed
            && !inputs.names_in_flight.contains(name)
            && inputs.zone.is_confirmed(name, [].into_iter(), &inputs.config.registry);
        if !is_settled {
            self.has_unsettled_names = true;
            self.leave_out(name, "it is changing; try again");
        }
        is_settled
    }

    fn leave_out(&mut self, name: &str, cause: impl Into<String>) {
        if self.left_out.last().is_none_or(|(last, _)| last != name) {
            self.left_out.push((name.into(), cause.into()));
        }
    }

    /// So that a mistyped host is not passed over in silence.
    fn note_idle_hosts(&mut self, order: &Order, cause: &str) {
        let names: Vec<String> =
            self.changes.iter().map(Change::name).chain(self.left_out.iter().map(|(name, _)| name.clone())).collect();
        let is_idle = |host: &&String| !names.iter().any(|name| has_match(std::slice::from_ref(host), name));
        order.hosts.iter().filter(is_idle).for_each(|host| self.leave_out(host, cause));
    }
}

fn draft(OpenOrder { order, past, .. }: &OpenOrder, inputs: Inputs<'_>, memory: &Memory) -> Result<Draft, String> {
    let (settings, registry) = (&inputs.config.settings, &inputs.config.registry);
    match &order.task {
        Task::Sync => {
            let has_unsettled_names = inputs.zone.next_confirmation(inputs.config.provider).is_some();
            Ok(Draft { has_unsettled_names, ..Draft::default() })
        }
        _ if settings.dry_run => Err("the resource is a dry run; remove spec.dryRun".into()),
        _ if settings.purge => Err("the resource is purging; remove spec.safety.purge".into()),
        Task::Restore { to } => restore::draft(order, *to, past, inputs, memory),
        _ if !registry.has_records() => Err("the registry None keeps no owners; use the registry TXT".into()),
        Task::Adopt { from: Some(other) } | Task::Clean { owner: Some(other) }
            if other.id == settings.owner && other.affixes.is_none() =>
        {
            Err(format!("{} is the resource's own owner id; leave the owner out", other.id))
        }
        Task::Adopt { from } => Ok(adopt::draft(order, from.as_ref(), inputs, &memory.known)),
        Task::Release => Ok(adopt::draft_release(order, inputs, &memory.known)),
        Task::Clean { owner } => Ok(clean::draft(order, owner.as_ref(), inputs, memory)),
        Task::Evict { member } if *member == settings.owner => {
            Err("that is the resource's own owner id; set spec.sharing.drain instead".into())
        }
        Task::Evict { member } => Ok(evict::draft(order, member, inputs)),
        Task::Readmit { member } => Ok(evict::draft_readmission(order, member, inputs)),
    }
}

/// Answers the open order, from a wanted set and a listing that are newer than it.
pub(super) fn answer(inputs: Inputs<'_>, memory: &mut Memory, ids: &mut Ids, plan: &mut Plan) {
    let Some(open) = memory.order.take() else { return };
    let is_fresh = inputs.wanted.collected_at >= open.since && inputs.zone.listed_at() >= open.since;
    let outcome = is_fresh.then(|| draft(&open, inputs, memory));
    let may_wait = inputs.now < open.since + PATIENCE;
    let Some(outcome) = outcome.filter(|outcome| !(may_wait && outcome.as_ref().is_ok_and(|d| d.has_unsettled_names)))
    else {
        let collect_at = if inputs.wanted.collected_at < open.since { open.since } else { open.since + PATIENCE };
        plan.collect_by(collect_at);
        plan.list_at = Some(open.since).filter(|since| inputs.zone.listed_at() < *since);
        (plan.awaits_listing, memory.order) = (true, Some(open));
        return;
    };
    let (proposals, order) = (&mut memory.ledger.proposals, open.order);
    proposals.answer = Some(OrderAnswer { order: order.id.clone(), refusal: outcome.as_ref().err().cloned() });
    if let Some(draft) = outcome.ok().filter(|_| order.task != Task::Sync) {
        let by: Box<str> = order.by.unwrap_or_default().into();
        let changes = draft.changes.into_iter().map(|change| Change { ordered_by: Some(by.clone()), ..change });
        let mut proposal = Proposal::new(ids.next_id(), order.id, changes, inputs.now);
        draft.left_out.into_iter().for_each(|(name, cause)| proposal.leave_out(name, cause));
        proposals.add(proposal);
    }
}
