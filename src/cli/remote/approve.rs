//! `approve`: releases what one plan lists, or a part of that.

use std::{collections::BTreeSet, time::Duration};

use clap::Args;

use super::{
    cluster::{Cluster, Gate, Snapshot},
    error::Error,
    options::{self, Common, Patience},
    orders,
    outcome::Outcome,
    wait::{self, Wait},
};
use crate::{
    gate::model::Change,
    names::{plain, validity::name_fault},
    resource::{Approval, CONFIRM, Confirmations, HoldReason, Plan},
    syntax::text::quoted,
};

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// The ExternalDNS resource
    name: String,
    /// The plan's id, from the command plan or from status.plan.id
    id: String,
    /// Release only the changes of these names. A protected name is released only without others
    #[arg(value_name = "HOST")]
    hosts: Vec<String>,
    /// Release only the changes of this namespace; may be repeated
    #[arg(long, short, value_parser = options::namespace)]
    namespace: Vec<String>,
    #[command(flatten)]
    patience: Patience,
    #[command(flatten)]
    pub common: Common,
}

fn proposed<'a>(gate: &'a Gate, approval: &'a Approval) -> impl Iterator<Item = &'a Change> {
    gate.ledger.proposals.all().iter().flat_map(|proposal| proposal.selected(approval)).map(|item| &item.change)
}

/// The id of lost records is in the report alone.
fn is_open(gate: &Gate, approval: &Approval) -> bool {
    let is_loss = |plan: &Plan| plan.reason == HoldReason::RecordsLost && approval.has_id(&plan.id);
    gate.ledger.holds.released(approval).next().is_some()
        || proposed(gate, approval).next().is_some()
        || (approval.is_whole() && gate.report.plan.iter().any(is_loss))
}

/// Refuses an approval of which any part would release nothing.
fn check(approval: &Approval, snapshot: &Snapshot, id: &str, cluster: &Cluster) -> Result<(), Error> {
    let (name, gates) = (snapshot.resource.name(), &snapshot.gates);
    let (see, is_open) = (cluster.call.command(&["plan", name]), gates.iter().any(|gate| is_open(gate, approval)));
    let whole = Approval { ids: approval.ids.clone(), ..Approval::default() };
    let knows = |gate: &Gate| {
        approval.ids.iter().any(|id| gate.ledger.holds.knows(id)) || proposed(gate, &whole).next().is_some()
    };
    let is_known = is_open || gates.iter().any(knows);
    // A comma or a space would add to the annotation.
    if !is_known || !id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Err(Error::StalePlan { name: name.into(), id: quoted(id), see });
    }
    let held = gates.iter().flat_map(|gate| gate.ledger.holds.selected(approval)).map(|hold| &hold.change);
    let selected: Vec<&Change> = held.chain(gates.iter().flat_map(|gate| proposed(gate, approval))).collect();
    let hosts: BTreeSet<String> = selected.iter().map(|change| change.name()).collect();
    let has_namespace = |own: &String| selected.iter().any(|change| change.namespace() == Some(own));
    if let Some(host) = approval.hosts.iter().find(|host| !hosts.contains(*host) || name_fault(host).is_some()) {
        Err(Error::NotInPlan { what: format!("of {}", quoted(host)), see })
    } else if let Some(namespace) = approval.namespaces.iter().find(|own| !has_namespace(own)) {
        Err(Error::NotInPlan { what: format!("from the namespace {namespace}"), see })
    } else if approval.to_string().len() > Approval::MOST_BYTES / 2 {
        Err(Error::LongApproval(Approval::MOST_BYTES / 2))
    } else if is_open {
        Ok(())
    } else {
        let words = ["approve", name, id].into_iter().chain(hosts.first().map(String::as_str));
        Err(Error::OnlyProtected(cluster.call.command(&words.collect::<Vec<_>>())))
    }
}

pub async fn run(cluster: &Cluster, options: &Options) -> Result<Outcome, Error> {
    let (name, id) = (options.name.as_str(), options.id.trim().to_lowercase());
    let approval = Approval {
        hosts: options.hosts.iter().map(|host| plain(host)).collect(),
        namespaces: options.namespace.iter().cloned().collect(),
        ..Approval::parse(&id)
    };
    let before = cluster.snapshot(name).await?;
    before.takes_orders()?;
    check(&approval, &before, &id, cluster)?;
    let after = give(cluster, &before, &approval, options.patience.timeout).await?;
    let headline = format!("Approved {}plan {id}", if approval.is_whole() { "" } else { "part of " });
    let (count, causes) = orders::left_out_since(&before, &after, &approval);
    Ok(Outcome::between(&before, &after, Some(id), headline).with_left_out(count, causes))
}

/// Returns the gates once they have carried it out.
pub(super) async fn give(
    cluster: &Cluster,
    before: &Snapshot,
    approval: &Approval,
    timeout: Duration,
) -> Result<Snapshot, Error> {
    let gates: Vec<&str> =
        before.gates.iter().filter(|gate| is_open(gate, approval)).map(|gate| gate.name.as_str()).collect();
    let (name, entry) = (before.resource.name(), approval.to_string());
    cluster.annotate(name, CONFIRM, |present| Some(confirming(present.unwrap_or_default(), &entry))).await?;
    let advice = format!("the approval stands, so watch: kubectl describe externaldns {name}");
    let has_taken = |gate: &Gate| !is_open(gate, approval);
    Wait { name, timeout, advice }
        .until(cluster, |snapshot| Ok(wait::carried_out(snapshot, &gates, "the approval", has_taken)))
        .await
}

/// The confirm annotation with this approval in place of any other.
fn confirming(annotation: &str, approval: &str) -> String {
    let is_approval = |entry: &str| Confirmations::parse(entry).is_some_and(|(field, _)| field == "plan");
    let others = Confirmations::from(annotation).entries().filter(|entry| !is_approval(entry));
    others.chain([format!("plan={approval}").as_str()]).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_confirmations_stay() {
        assert_eq!(confirming("", "ab"), "plan=ab");
        assert_eq!(confirming("plan=1, safety=off,status.plan = 2,", "ab-cd"), "safety=off,plan=ab-cd");
    }
}
