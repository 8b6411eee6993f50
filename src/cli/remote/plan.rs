//! `plan`: what is held. Previews and proposals have the same JSON.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde::Serialize;

use super::{
    Answer,
    cluster::{Cluster, Snapshot},
    diff::{self, Line},
    error::Error,
    options::{Common, Connection, Patience},
    outcome,
    terminal::{self, Call, counted},
    wait::{self, Wait},
};
use crate::{
    cli::options::Format,
    resource::{
        HoldReason,
        gate::{GateFault, ID_SEPARATOR},
    },
    syntax::text::distinct,
};

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// The ExternalDNS resource
    #[arg(required_unless_present = "filename", conflicts_with = "filename")]
    name: Option<String>,
    /// Preview the new or edited ExternalDNS in this file against the real zone; - is standard input
    #[arg(long, short, value_name = "FILE")]
    pub filename: Option<PathBuf>,
    #[command(flatten)]
    pub patience: Patience,
    #[command(flatten)]
    connection: Connection,
    /// The form of the result: text, json, or with --filename markdown
    #[arg(long, short, default_value = "text", requires_if("markdown", "filename"))]
    pub output: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Form {
    Text,
    Json,
    Markdown,
}

impl Options {
    pub fn common(&self) -> Common {
        let output = if self.output == Form::Json { Format::Json } else { Format::Text };
        Common { connection: self.connection.clone(), output }
    }
}

#[derive(Default, Serialize)]
pub struct Listing {
    pub id: Option<String>,
    pub reason: Option<HoldReason>,
    pub since: Option<String>,
    pub changes: Vec<Line>,
    /// Further changes, for which the plan has no room.
    pub unlisted: usize,
    /// Changes that only wait for time to pass.
    pub waiting: usize,
    pub pins: usize,
    /// Owned records that the provider no longer lists.
    pub lost: usize,
    #[serde(skip)]
    pub name: String,
    /// The ids of orders' plans that wait for approval.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proposals: Vec<String>,
}

pub async fn run(cluster: &Cluster, options: &Options) -> Result<Listing, Error> {
    let timeout = options.patience.timeout;
    let name = options.name.as_deref().unwrap_or_default();
    // Before its first plan a gate holds nothing, which must not read as "no change".
    let judge = |snapshot: &Snapshot| wait::planned(snapshot, |gate| gate.report.planned, "the first plan");
    let mut snapshot = cluster.snapshot(name).await?;
    if !matches!(judge(&snapshot)?, wait::Progress::Done) {
        let advice = format!("see: kubectl describe externaldns {name}");
        snapshot = Wait { name, timeout, advice }.until(cluster, judge).await?;
    }
    let mut faults = snapshot.gates.iter().filter_map(|gate| gate.report.fault.as_ref());
    let fault = faults.find(|fault| !matches!(fault, GateFault::RecordsLost { .. })).map(ToString::to_string);
    let suspension = snapshot.resource.is_suspended().then(|| format!("{name} is suspended"));
    if let Some(cause) = suspension.or_else(|| wait::failure(&snapshot.resource).map(str::to_owned)).or(fault) {
        terminal::tell(&format!("warning: this may be out of date, as {cause}"));
    }
    Ok(Listing::of(&snapshot))
}

impl Listing {
    pub fn of(snapshot: &Snapshot) -> Self {
        let (mut changes, mut lost) = (Vec::new(), 0);
        for gate in &snapshot.gates {
            // Such a plan's id releases none of the gate's holds, so it must not seem to list them.
            if let Some(plan) = gate.report.plan.as_ref().filter(|plan| plan.reason == HoldReason::RecordsLost) {
                lost += plan.create as usize;
            } else {
                let holds = gate.ledger.holds.listed();
                changes.extend(holds.map(|hold| Line::held(&hold.change, hold.reason)));
            }
        }
        changes.sort_by(|a, b| a.name.cmp(&b.name));
        let (plan, proposals) = (snapshot.plan(), snapshot.gates.iter().flat_map(|gate| gate.ledger.proposals.all()));
        let open = proposals.filter(|proposal| proposal.items.iter().any(|item| !item.is_approved()));
        Self {
            id: plan.as_ref().map(|plan| plan.id.clone()),
            reason: plan.as_ref().map(|plan| plan.reason),
            unlisted: plan.as_ref().and_then(|plan| plan.unlisted).unwrap_or_default() as usize,
            since: plan.map(|plan| plan.since),
            changes,
            waiting: snapshot.total(|report| report.waiting),
            pins: snapshot.total(|report| report.pins),
            lost,
            name: snapshot.resource.name().into(),
            proposals: open.map(|proposal| proposal.id.clone()).collect(),
        }
    }
}

fn explain(reason: HoldReason) -> &'static str {
    match reason {
        HoldReason::DryRun => "a dry run writes nothing",
        HoldReason::RecordsLost => "most records have gone from the zone, and the gate did not delete them",
        HoldReason::FirstContact => {
            "these records have this owner id, but the gate neither wrote them nor saw them as wanted"
        }
        HoldReason::ResourceEdited => "the objects did not change, but what the resource reads of them did",
        HoldReason::AddressLost => "objects still ask for these names, and have no address",
        HoldReason::Contested => "another writer keeps changing these records back",
        HoldReason::TooManyDeletions => "with the last hour's, these exceed maxDeletions, or they leave no name",
        HoldReason::TooManyUpdates => "together with the last hour's, these exceed spec.safety.maxUpdates",
        HoldReason::Protected => "these names are in spec.safety.protect",
    }
}

impl Answer for Listing {
    fn is_negative(&self) -> bool {
        self.id.is_some()
    }

    fn text(&self, call: &Call) -> String {
        let (name, mut lines) = (&self.name, diff::table(&self.changes, self.reason));
        let tally = diff::planned(&self.changes);
        match self.id.as_ref().zip(self.reason) {
            None => lines.push(format!("{name} holds no changes.")),
            Some((id, reason)) => {
                let lost = (self.lost > 0).then(|| format!("{} missing", counted(self.lost, "record")));
                let parts: Vec<_> = [tally].into_iter().filter(|tally| !tally.is_empty()).chain(lost).collect();
                lines.push(format!("Plan {id} of {name}: {}.", parts.join(", ")));
                let since = self.since.as_deref().unwrap_or_default();
                lines.push(format!("Held since {since} for {reason:?}: {}.", explain(reason)));
            }
        }
        if self.unlisted > 0 {
            let outlook = if self.reason == Some(HoldReason::DryRun) { "" } else { "; a later plan lists them" };
            lines.push(format!("Not listed, for lack of room: {}{outlook}.", counted(self.unlisted, "more change")));
        }
        lines.extend(outcome::pending(call, name, self.waiting, self.pins));
        lines.extend(
            (!self.proposals.is_empty())
                .then(|| format!("Proposed by an order, and not approved: {}.", self.proposals.join(", "))),
        );
        let protected = self.changes.iter().filter(|line| line.reason == Some(HoldReason::Protected));
        let protected = distinct(protected.map(|line| line.name.as_str()));
        let invitation = match self.reason {
            Some(HoldReason::DryRun) => {
                lines.push("It cannot be approved. To make these changes, remove spec.dryRun.".into());
                None
            }
            Some(HoldReason::RecordsLost) => Some("If they are really gone, let the gate refill the zone:"),
            // Protected names in several zones have an id that cannot release them.
            Some(HoldReason::Protected) if self.id.iter().any(|id| id.contains(ID_SEPARATOR)) => {
                lines.extend([String::new(), "To approve each:".into()]);
                let id = self.id.as_deref().unwrap_or_default();
                lines.extend(protected.iter().map(|host| format!("  {}", call.command(&["approve", name, id, host]))));
                None
            }
            reason if reason == Some(HoldReason::Protected) || protected.is_empty() => Some("To approve it:"),
            _ => Some("To approve all but the protected names, which then get a plan of their own:"),
        };
        if let Some((invitation, id)) = invitation.zip(self.id.as_ref()) {
            lines.extend([String::new(), invitation.into(), format!("  {}", call.command(&["approve", name, id]))]);
        }
        terminal::lines(lines)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::remote::Connection;

    fn held(reason: HoldReason) -> Listing {
        let line = |change| Line::held(change, reason);
        Listing {
            id: Some("3f9a1c7e".into()),
            reason: Some(reason),
            since: Some("2026-01-02T03:04:05Z".into()),
            changes: diff::samples().iter().map(line).collect(),
            name: "public".into(),
            ..Listing::default()
        }
    }

    #[test]
    fn as_text() {
        let mut mixed = Listing { unlisted: 7, waiting: 1, pins: 2, ..held(HoldReason::TooManyUpdates) };
        mixed.changes[4].reason = Some(HoldReason::Protected);
        let listings = [
            mixed,
            Listing { id: Some("3f9a-77aa".into()), ..held(HoldReason::Protected) },
            Listing { changes: Vec::new(), lost: 40, ..held(HoldReason::RecordsLost) },
            Listing { changes: vec![held(HoldReason::DryRun).changes.remove(0)], ..held(HoldReason::DryRun) },
            Listing { name: "public".into(), waiting: 2, ..Listing::default() },
            Listing { name: "public".into(), proposals: vec!["5e01".into()], ..Listing::default() },
        ];
        let call = Call::new("kubectl externaldns", &Connection::default());
        insta::assert_snapshot!(listings.map(|listing| listing.text(&call)).join("=====\n"));
    }

    #[test]
    fn as_json() {
        let listings = [held(HoldReason::Protected), Listing::default()];
        insta::assert_snapshot!(serde_json::to_string_pretty(&listings).unwrap());
    }
}
