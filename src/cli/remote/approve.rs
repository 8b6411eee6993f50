//! `approve`: releases what one plan lists.

use clap::Args;

use super::{
    cluster::{Cluster, Gate},
    error::Error,
    options::{Common, Patience},
    outcome::Outcome,
    wait::{self, Wait},
};
use crate::{
    resource::{CONFIRM, gate::ID_SEPARATOR},
    rules::confirmed_values,
    syntax::text::quoted,
};

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// The ExternalDNS resource
    name: String,
    /// The plan's id, from the command plan or from status.plan.id
    id: String,
    #[command(flatten)]
    patience: Patience,
    #[command(flatten)]
    pub common: Common,
}

pub async fn run(cluster: &Cluster, options: &Options) -> Result<Outcome, Error> {
    let (name, id) = (options.name.as_str(), options.id.trim().to_lowercase());
    let before = cluster.snapshot(name).await?;
    before.takes_orders()?;
    // The id of lost records is in the report alone.
    let knows = |gate: &Gate| {
        let is_reported = |part| gate.report.plan.as_ref().is_some_and(|plan| plan.id == part);
        id.split(ID_SEPARATOR).any(|part| gate.ledger.holds.knows(part) || is_reported(part))
    };
    let gates: Vec<&str> = before.gates.iter().filter(|gate| knows(gate)).map(|gate| gate.name.as_str()).collect();
    // A comma would add an entry of its own to the annotation.
    if gates.is_empty() || !id.split(ID_SEPARATOR).all(|part| part.chars().all(|c| c.is_ascii_alphanumeric())) {
        return Err(Error::StalePlan {
            name: name.into(),
            id: quoted(&id),
            see: cluster.call.command(&["plan", name]),
        });
    }
    cluster.annotate(name, CONFIRM, |present| Some(confirming(present.unwrap_or_default(), &id))).await?;

    let advice = format!("the approval stands, so watch: kubectl describe externaldns {name}");
    let after = Wait { name, timeout: options.patience.timeout, advice }
        .until(cluster, |snapshot| Ok(wait::carried_out(snapshot, &gates, "the approval", |gate| !knows(gate))))
        .await?;
    let headline = format!("Approved plan {id}");
    Ok(Outcome::between(&before, &after, Some(id), headline))
}

/// The confirm annotation with this plan in place of any other.
fn confirming(annotation: &str, id: &str) -> String {
    let others = annotation.split(',').map(str::trim);
    let others = others.filter(|entry| !entry.is_empty() && confirmed_values(entry, "plan").next().is_none());
    others.chain([format!("plan={id}").as_str()]).collect::<Vec<_>>().join(",")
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
