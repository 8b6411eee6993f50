//! `sync`, and the orders that propose a plan: `adopt`, `release`, `clean`, `restore` and `evict`.

pub mod commands;

use std::time::Duration;

use itertools::Itertools;
use k8s_openapi::jiff::Timestamp;
use serde::Serialize;

use super::{
    Answer, approve,
    cluster::{Cluster, Gate, Snapshot},
    diff::{self, Line},
    error::Error,
    outcome::{self, Outcome},
    plan::Listing,
    terminal::{self, Call, counted, tell},
    wait::{self, Progress, Wait},
};
use crate::{
    gate::{model::Change, plan::Proposal},
    resource::{
        Approval, HoldReason,
        gate::{ID_SEPARATOR, has_match},
        order::{ORDER, Order, OrderAnswer, Task},
    },
    syntax::{digest::canonical, names::normal_domain},
};

/// An order, as it was typed.
pub struct Given<'a> {
    task: Task,
    hosts: &'a [String],
    pub options: &'a commands::Options,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposed {
    #[serde(flatten)]
    plan: Listing,
    left_out: usize,
    left_out_examples: Vec<String>,
    #[serde(skip)]
    causes: Vec<(String, String)>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Ordered {
    Proposed(Proposed),
    Done {
        #[serde(skip)]
        plans: Vec<Proposed>,
        #[serde(flatten)]
        outcome: Outcome,
    },
}

fn answer<'a>(gate: &'a Gate, id: &str) -> Option<&'a OrderAnswer> {
    gate.report.order.as_ref().filter(|answer| answer.order == id)
}

/// Returns the order's id, and the gates once each has answered it.
async fn give(
    cluster: &Cluster,
    name: &str,
    (task, hosts): (&Task, &[String]),
    timeout: Duration,
) -> Result<(String, Snapshot), Error> {
    let order = Order { id: format!("{:08x}", fastrand::u32(..)), task: task.clone(), hosts: hosts.into(), by: None };
    let (id, text) = (&order.id, canonical(&order));
    if text.len() > Order::MOST_BYTES {
        return Err(Error::LongOrder(Order::MOST_BYTES));
    }
    cluster.annotate(name, ORDER, |_| Some(text.clone())).await?;
    let judge = |snapshot: &Snapshot| {
        if let Some(refusal) = snapshot.gates.iter().find_map(|gate| answer(gate, id)?.refusal.clone()) {
            return Err(Error::OrderRefused(refusal));
        }
        let progress = wait::planned(snapshot, |gate| answer(gate, id).is_some(), "the gate to list the zone")?;
        if !matches!(progress, Progress::Done) && snapshot.resource.annotation(ORDER) != Some(&text) {
            return Err(Error::Superseded { see: cluster.call.command(&["plan", name]) });
        }
        Ok(progress)
    };
    let advice = format!("no plan was approved; see: kubectl describe externaldns {name}");
    let after = Wait { name, timeout, advice }.until(cluster, judge).await;
    cluster.withdraw(name, ORDER, &text).await;
    Ok((order.id.clone(), after?))
}

pub async fn sync(cluster: &Cluster, options: &commands::Sync) -> Result<Outcome, Error> {
    let (name, timeout) = (options.name.as_str(), options.patience.timeout);
    let before = cluster.snapshot(name).await?;
    if before.resource.is_suspended() {
        return Err(Error::Suspended(name.into()));
    }
    let (_, answered) = give(cluster, name, (&Task::Sync, &[]), timeout).await?;
    let gates: Vec<&str> = answered.gates.iter().map(|gate| gate.name.as_str()).collect();
    let advice = format!("see: {}", cluster.call.command(&["records", name, "--problems"]));
    let judge = |snapshot: &Snapshot| Ok(wait::carried_out(snapshot, &gates, "the order", |_| true));
    let after = Wait { name, timeout, advice }.until(cluster, judge).await?;
    Ok(Outcome::between(&before, &after, None, format!("Synced {name}")))
}

fn proposals(snapshot: &Snapshot) -> impl Iterator<Item = &Proposal> {
    snapshot.gates.iter().flat_map(|gate| gate.ledger.proposals.all())
}

/// How many names the proposals with these ids have left out, and some of them with their causes.
fn left_out(snapshot: &Snapshot, plan: &Approval) -> (usize, Vec<(String, String)>) {
    let own = || proposals(snapshot).filter(|proposal| plan.has_id(&proposal.id));
    let causes = own().flat_map(|proposal| proposal.left_out_examples.iter().cloned());
    (own().map(|proposal| proposal.left_out).sum(), causes.collect())
}

/// Those that were left out between two moments.
pub(super) fn left_out_since(before: &Snapshot, after: &Snapshot, plan: &Approval) -> (usize, Vec<(String, String)>) {
    let ((earlier, known), (count, mut causes)) = (left_out(before, plan), left_out(after, plan));
    causes.retain(|cause| !known.contains(cause));
    (count.saturating_sub(earlier), causes)
}

impl Proposed {
    fn of(snapshot: &Snapshot, order: &str) -> Self {
        let own = proposals(snapshot).filter(|proposal| proposal.order == order).collect_vec();
        let protect = snapshot.resource.spec["safety"]["protect"].as_array().into_iter().flatten();
        let protect = protect.filter_map(|entry| entry.as_str().map(normal_domain)).collect_vec();
        let line = |change: &Change| {
            let is_held = change.transfer.is_none() && has_match(&protect, &change.name());
            let change = Change { ordered_by: None, ..change.clone() };
            if is_held { Line::held(&change, HoldReason::Protected) } else { Line::of(&change) }
        };
        let changes = own.iter().flat_map(|proposal| &proposal.items).map(|item| line(&item.change)).collect_vec();
        let (count, mut causes) = left_out(
            snapshot,
            &Approval { ids: own.iter().map(|one| one.id.clone()).collect(), ..Approval::default() },
        );
        // The gates of other zones have found nothing for a host.
        let is_elsewhere = |(host, _): &mut (String, String)| {
            own.len() > 1 && changes.iter().any(|line| has_match(std::slice::from_ref(host), &line.name))
        };
        let left_out = count - causes.extract_if(.., is_elsewhere).count();
        let with_changes = own.iter().filter(|proposal| !proposal.items.is_empty());
        let plan = Listing {
            id: Some(with_changes.map(|proposal| &proposal.id).join(ID_SEPARATOR)).filter(|id| !id.is_empty()),
            since: own
                .first()
                .and_then(|first| Timestamp::from_second(first.since / 1000).ok())
                .map(|time| time.to_string()),
            unlisted: own.iter().map(|proposal| proposal.unlisted).sum(),
            changes,
            name: snapshot.resource.name().into(),
            ..Listing::default()
        };
        Self { plan, left_out, left_out_examples: causes.iter().map(|(name, _)| name.clone()).collect(), causes }
    }

    fn lines(&self) -> Vec<String> {
        let (Listing { id, name, changes, .. }, mut lines) = (&self.plan, diff::table(&self.plan.changes, None));
        lines.push(match id {
            Some(id) => format!("Plan {id} of {name}: {}.", diff::planned(changes)),
            None => format!("There is nothing for {name} to do."),
        });
        lines
    }
}

pub async fn propose(cluster: &Cluster, given: &Given<'_>) -> Result<Ordered, Error> {
    let (name, timeout) = (given.options.name.as_str(), given.options.patience.timeout);
    let before = cluster.snapshot(name).await?;
    before.takes_orders()?;
    let (mut plans, mut after) = (Vec::<Proposed>::new(), None);
    loop {
        let (order, snapshot) = give(cluster, name, (&given.task, given.hosts), timeout).await?;
        let proposed = Proposed::of(&snapshot, &order);
        let Some(id) = proposed.plan.id.clone().filter(|_| given.options.yes) else {
            if plans.is_empty() {
                return Ok(Ordered::Proposed(proposed));
            }
            break;
        };
        tell(&format!("approving plan {id}: {}", diff::planned(&proposed.plan.changes)));
        let approval = Approval::parse(&id);
        let done = approve::give(cluster, &snapshot, &approval, timeout).await?;
        let (count, causes) = left_out_since(&snapshot, &done, &approval);
        let unlisted = proposed.plan.unlisted;
        // What did not fit gets a plan of its own, for as long as that makes the rest fewer.
        let is_over = unlisted == 0 || plans.last().is_some_and(|last| last.plan.unlisted <= unlisted);
        let all = (proposed.left_out + count, [proposed.causes.clone(), causes].concat());
        after = Some((done, id, all));
        plans.push(proposed);
        if is_over {
            break;
        }
    }
    let (after, id, (count, causes)) = after.ok_or(Error::Interrupted)?;
    let outcome = Outcome::between(&before, &after, Some(id.clone()), format!("Approved plan {id}"));
    Ok(Ordered::Done { plans, outcome: outcome.with_left_out(count, causes) })
}

impl Answer for Ordered {
    fn is_negative(&self) -> bool {
        matches!(self, Self::Proposed(proposed) if proposed.plan.id.is_none() && proposed.left_out > 0)
    }

    fn text(&self, call: &Call) -> String {
        let proposed = match self {
            Self::Proposed(proposed) => proposed,
            Self::Done { plans, outcome } => {
                return terminal::lines(plans.iter().flat_map(Proposed::lines)) + &outcome.text(call);
            }
        };
        let (Listing { id, name, unlisted, changes, .. }, mut lines) = (&proposed.plan, proposed.lines());
        lines.extend(outcome::left_out(proposed.left_out, &proposed.causes));
        if *unlisted > 0 {
            lines.push(format!(
                "Not listed, for lack of room: {}; give the order again after this.",
                counted(*unlisted, "more change")
            ));
        }
        if changes.iter().any(|line| line.reason.is_some()) {
            lines.push("The changes of protected names are then held, and approved on their own.".into());
        }
        if let Some(id) = id {
            let command = format!("  {}", call.command(&["approve", name, id]));
            lines.extend([String::new(), "Nothing was written. To approve it within a day:".into(), command]);
        }
        terminal::lines(lines)
    }
}
