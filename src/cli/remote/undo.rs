//! `undo`: pins the names of one journal entry to their earlier values, or drops every pin.

use clap::Args;

use super::{
    cluster::{Cluster, Gate, Snapshot},
    error::Error,
    options::{self, Common, Patience},
    outcome::Outcome,
    terminal::tell,
    wait::{self, Progress, Wait},
};
use crate::{
    resource::{
        gate::{RELEASE, UNDO, UndoOutcome},
        order::Order,
    },
    syntax::text::quoted,
};

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// The ExternalDNS resource
    name: String,
    /// The batch's id, from the command history; leave it out with --release
    #[arg(required_unless_present = "release")]
    id: Option<String>,
    /// Only these names, or with *. before one those below it
    #[arg(value_name = "HOST", value_parser = options::pattern)]
    hosts: Vec<String>,
    /// Drop the pins, so that the records follow their sources again
    #[arg(long)]
    release: bool,
    #[command(flatten)]
    patience: Patience,
    #[command(flatten)]
    pub common: Common,
}

pub async fn run(cluster: &Cluster, options: &Options) -> Result<Outcome, Error> {
    let (name, mut id) = (options.name.as_str(), options.id.as_ref().map(|id| id.trim().to_lowercase()));
    // With --release, the word in the place of the id is a host.
    let first = id.take_if(|_| options.release).map(|word| {
        let refusal = || Error::Usage(format!("--release takes hosts and no id, and {} is no host", quoted(&word)));
        options::pattern(&word).ok().filter(|host| host.contains('.')).ok_or_else(refusal)
    });
    let hosts = first.transpose()?.into_iter().chain(options.hosts.iter().cloned());
    let before = cluster.snapshot(name).await?;
    before.takes_orders()?;
    let gates = match &id {
        Some(id) => vec![gate_to_undo(cluster, &before, id).await?],
        None => before.gates.iter().map(|gate| gate.name.as_str()).collect(),
    };
    // The nonce lets the same entry be undone again.
    let order = format!("{}/{:08x}", id.as_deref().unwrap_or(RELEASE), fastrand::u32(..));
    let order = [order].into_iter().chain(hosts).collect::<Vec<_>>().join(" ");
    if order.len() > Order::MOST_BYTES {
        return Err(Error::LongOrder(Order::MOST_BYTES));
    }
    cluster.annotate(name, UNDO, |_| Some(order.clone())).await?;

    let judge = |snapshot: &Snapshot| {
        let mut ours = snapshot.gates.iter().filter(|gate| gates.contains(&gate.name.as_str()));
        if let Some(refusal) = ours.find_map(|gate| answer(gate, &order)?.refusal.clone()) {
            return Err(Error::UndoRefused(refusal));
        }
        let has_taken = |gate: &Gate| answer(gate, &order).is_some();
        let progress = wait::carried_out(snapshot, &gates, "the order", has_taken);
        if !matches!(progress, Progress::Done) && snapshot.resource.annotation(UNDO).is_some_and(|now| now != order) {
            return Err(Error::Superseded { see: cluster.call.command(&["history", name]) });
        }
        Ok(progress)
    };
    let advice = format!("the order stands in the annotation {UNDO}, so watch: kubectl describe externaldns {name}");
    let after = Wait { name, timeout: options.patience.timeout, advice }.until(cluster, judge).await;
    if matches!(after, Ok(_) | Err(Error::UndoRefused(_))) {
        cluster.withdraw(name, UNDO, &order).await;
    }
    let headline = id.as_ref().map_or_else(|| "Released the pins".into(), |id| format!("Undo of {id}"));
    let after = after?;
    let answers = after.gates.iter().filter_map(|gate| answer(gate, &order));
    Ok(answers.fold(Outcome::between(&before, &after, id, headline), Outcome::leaving_out))
}

fn answer<'a>(gate: &'a Gate, order: &str) -> Option<&'a UndoOutcome> {
    gate.report.undo.as_ref().filter(|answer| answer.order == order)
}

/// The gate whose journal has the entry. Those of other zones refuse the order, which means nothing.
async fn gate_to_undo<'a>(cluster: &Cluster, snapshot: &'a Snapshot, id: &str) -> Result<&'a str, Error> {
    let (name, spec) = (snapshot.resource.name(), &snapshot.resource.spec);
    if spec["safety"]["purge"] == true {
        return Err(Error::Purging(name.into()));
    }
    for gate in &snapshot.gates {
        if cluster.entries(&snapshot.resource, gate).await?.iter().any(|entry| entry.id == id) {
            if let Some(policy) = spec["policy"].as_str().filter(|policy| *policy != "Sync") {
                tell(&format!("warning: an undo makes no change that the policy {policy} forbids"));
            }
            return Ok(&gate.name);
        }
    }
    Err(Error::NoEntry { name: name.into(), id: quoted(id), see: cluster.call.command(&["history", name]) })
}
