//! `undo`: pins the names of one journal entry to their earlier values, or drops every pin.

use clap::Args;

use super::{
    cluster::{Cluster, Gate, Snapshot},
    error::Error,
    options::{Common, Patience},
    outcome::Outcome,
    terminal::tell,
    wait::{self, Progress, Wait},
};
use crate::{
    resource::gate::{RELEASE, UNDO, UndoOutcome},
    syntax::text::quoted,
};

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// The ExternalDNS resource
    name: String,
    /// The batch's id, from the command history
    #[arg(required_unless_present = "release", conflicts_with = "release")]
    id: Option<String>,
    /// Drop every pin, so that the records follow their sources again
    #[arg(long)]
    release: bool,
    #[command(flatten)]
    patience: Patience,
    #[command(flatten)]
    pub common: Common,
}

pub async fn run(cluster: &Cluster, options: &Options) -> Result<Outcome, Error> {
    let (name, id) = (options.name.as_str(), options.id.as_ref().map(|id| id.trim().to_lowercase()));
    let before = cluster.snapshot(name).await?;
    before.takes_orders()?;
    let gates = match &id {
        Some(id) => vec![gate_to_undo(cluster, &before, id).await?],
        None => before.gates.iter().map(|gate| gate.name.as_str()).collect(),
    };
    // The nonce lets the same entry be undone again.
    let order = format!("{}/{:08x}", id.as_deref().unwrap_or(RELEASE), fastrand::u32(..));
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
        let unless_ours = |present: Option<&str>| present.filter(|present| *present != order).map(str::to_owned);
        if let Err(error) = cluster.annotate(name, UNDO, unless_ours).await {
            tell(&format!("warning: the annotation {UNDO} stays, and does no more: {error}"));
        }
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
