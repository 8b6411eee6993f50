//! `approve`: releases what one plan lists, or a part of that.

use std::collections::BTreeSet;

use clap::Args;

use super::{
    cluster::{Cluster, Gate, Snapshot},
    error::Error,
    options::{Common, Patience},
    outcome::Outcome,
    wait::{self, Wait},
};
use crate::{
    gate::plan::Hold,
    names::{plain, validity::name_fault},
    resource::{Approval, CONFIRM, Confirmations, HoldReason, Plan},
    syntax::{names, text::quoted},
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
    #[arg(long, short, value_parser = parse_namespace)]
    namespace: Vec<String>,
    #[command(flatten)]
    patience: Patience,
    #[command(flatten)]
    pub common: Common,
}

fn parse_namespace(text: &str) -> Result<String, names::NameError> {
    let name = text.trim().to_lowercase();
    names::namespace(&name).map(|()| name)
}

/// The id of lost records is in the report alone.
fn is_open(gate: &Gate, approval: &Approval) -> bool {
    let is_loss = |plan: &Plan| plan.reason == HoldReason::RecordsLost && approval.has_id(&plan.id);
    gate.ledger.holds.released(approval).next().is_some()
        || (approval.is_whole() && gate.report.plan.iter().any(is_loss))
}

/// Refuses an approval of which any part would release nothing.
fn check(approval: &Approval, snapshot: &Snapshot, id: &str, cluster: &Cluster) -> Result<(), Error> {
    let (name, gates) = (snapshot.resource.name(), &snapshot.gates);
    let (see, is_open) = (cluster.call.command(&["plan", name]), gates.iter().any(|gate| is_open(gate, approval)));
    let is_known = is_open || gates.iter().any(|gate| approval.ids.iter().any(|id| gate.ledger.holds.knows(id)));
    // A comma or a space would add to the annotation.
    if !is_known || !id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Err(Error::StalePlan { name: name.into(), id: quoted(id), see });
    }
    let selected: Vec<&Hold> = gates.iter().flat_map(|gate| gate.ledger.holds.selected(approval)).collect();
    let hosts: BTreeSet<String> = selected.iter().map(|hold| hold.change.name()).collect();
    let has_namespace = |own: &String| selected.iter().any(|hold| hold.change.namespace() == Some(own));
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
    let gates = before.gates.iter().filter(|gate| is_open(gate, &approval));
    let gates: Vec<&str> = gates.map(|gate| gate.name.as_str()).collect();
    let entry = approval.to_string();
    cluster.annotate(name, CONFIRM, |present| Some(confirming(present.unwrap_or_default(), &entry))).await?;

    let advice = format!("the approval stands, so watch: kubectl describe externaldns {name}");
    let has_taken = |gate: &Gate| !is_open(gate, &approval);
    let after = Wait { name, timeout: options.patience.timeout, advice }
        .until(cluster, |snapshot| Ok(wait::carried_out(snapshot, &gates, "the approval", has_taken)))
        .await?;
    let headline = format!("Approved {}plan {id}", if approval.is_whole() { "" } else { "part of " });
    Ok(Outcome::between(&before, &after, Some(id), headline))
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
