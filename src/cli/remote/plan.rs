//! `plan`: what is held, or what a file would change.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::{
    Answer,
    cluster::{Cluster, Snapshot},
    diff::{self, Line},
    error::Error,
    options::{Common, Patience},
    outcome, preview,
    terminal::{self, Call, counted},
    wait::{self, Wait},
};
use crate::{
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
    filename: Option<PathBuf>,
    #[command(flatten)]
    patience: Patience,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Default, Serialize)]
pub struct Listing {
    id: Option<String>,
    reason: Option<HoldReason>,
    since: Option<String>,
    changes: Vec<Line>,
    /// Further changes, for which the plan has no room.
    unlisted: usize,
    /// Changes that only wait for time to pass.
    waiting: usize,
    pins: usize,
    /// Owned records that the provider no longer lists.
    lost: usize,
    #[serde(skip)]
    name: String,
    #[serde(skip)]
    is_preview: bool,
}

pub async fn run(cluster: &Cluster, options: &Options) -> Result<Listing, Error> {
    let timeout = options.patience.timeout;
    if let Some(file) = &options.filename {
        let (name, snapshot) = preview::run(cluster, file, timeout).await?;
        return Ok(Listing { name, is_preview: true, ..Listing::of(&snapshot) });
    }
    let name = options.name.as_deref().unwrap_or_default();
    // Before its first plan a gate holds nothing, which must not read as "no change".
    let judge = |snapshot: &Snapshot| wait::planned(snapshot, |gate| gate.report.planned);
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
    fn of(snapshot: &Snapshot) -> Self {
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
        let plan = snapshot.plan();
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
            is_preview: false,
        }
    }

    pub fn has_changes(&self) -> bool {
        self.id.is_some()
    }

    fn diff(&self) -> Vec<String> {
        let row = |line: &Line| {
            let [name, kind, value, source, cause] = line.cells();
            let own_reason = line.reason.filter(|own| Some(*own) != self.reason || *own == HoldReason::Protected);
            [name, kind, value, source, cause, own_reason.map(|reason| format!("({reason:?})")).unwrap_or_default()]
        };
        let mut lines = terminal::table(&self.changes.iter().map(row).collect::<Vec<_>>());
        lines.extend((!lines.is_empty()).then(String::new));
        lines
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
    fn text(&self, call: &Call) -> String {
        let (name, mut lines) = (&self.name, self.diff());
        let tally = diff::tally(diff::count(&self.changes), ["to create", "to update", "to delete"]);
        match self.id.as_ref().zip(self.reason) {
            None if self.is_preview => lines.push(format!("Preview of {name}: no record would change.")),
            None => lines.push(format!("{name} holds no changes.")),
            Some(_) if self.is_preview => lines.push(format!("Preview of {name}: {tally}. Nothing was written.")),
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
        let protected = self.changes.iter().filter(|line| line.reason == Some(HoldReason::Protected));
        let protected = distinct(protected.map(|line| line.name.as_str()));
        let invitation = match self.reason {
            _ if self.is_preview => None,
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
            Listing { is_preview: true, ..held(HoldReason::DryRun) },
            Listing { name: "public".into(), waiting: 2, ..Listing::default() },
            Listing { name: "public".into(), is_preview: true, ..Listing::default() },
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
