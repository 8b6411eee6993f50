//! `audit`: what a resource's zones hold that is left over, or is not its own.

use clap::Args;
use itertools::Itertools;
use serde::Serialize;

use super::{
    Answer,
    cluster::Cluster,
    error::Error,
    options::Common,
    terminal::{self, Call, counted},
};
use crate::{
    resource::{Finding, FindingKind},
    syntax::text::quoted,
};

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// The ExternalDNS resource
    name: String,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Serialize)]
struct Told {
    #[serde(flatten)]
    found: Finding,
    message: String,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Audit {
    findings: Vec<Told>,
    #[serde(skip)]
    name: String,
    #[serde(skip)]
    owner: Option<String>,
}

pub(super) fn message(found: &Finding) -> String {
    let missing = found.missing.as_deref().unwrap_or_default();
    match found.finding {
        FindingKind::OrphanedOwnership => format!("an ownership record of {missing}, which has no such record"),
        FindingKind::Unwanted => "it is this resource's, and no source asks for it".into(),
        FindingKind::Dangling => format!("it points to {missing}, which does not exist"),
        FindingKind::Unowned => "it has no ownership record that this resource can read".into(),
        FindingKind::OwnedByOther => {
            format!("it belongs to the owner {}", quoted(found.owner.as_deref().unwrap_or_default()))
        }
    }
}

pub async fn run(cluster: &Cluster, options: &Options) -> Result<Audit, Error> {
    let snapshot = cluster.snapshot(&options.name).await?;
    snapshot.has_names()?;
    let findings = cluster.names(&snapshot).await?.findings.into_iter().sorted();
    Ok(Audit {
        findings: findings.map(|found| Told { message: message(&found), found }).collect(),
        name: options.name.clone(),
        owner: snapshot.resource.spec().map(|spec| spec.owner_id(&options.name).into_owned()),
    })
}

impl Answer for Audit {
    fn is_negative(&self) -> bool {
        self.findings.iter().any(|told| told.found.finding.is_leftover())
    }

    fn text(&self, call: &Call) -> String {
        let (leftovers, others): (Vec<&Told>, Vec<&Told>) =
            self.findings.iter().partition(|told| told.found.finding.is_leftover());
        let row = |Told { found, message }: &&Told| {
            let owner = found.owner.clone().unwrap_or_default();
            [format!("{:?}", found.finding), found.name.clone(), found.record_type.clone(), owner, message.clone()]
        };
        let head = ["FINDING", "NAME", "TYPE", "OWNER", "MESSAGE"].map(String::from);
        let mut lines = terminal::table(&[head].into_iter().chain(leftovers.iter().map(row)).collect_vec());
        if leftovers.is_empty() {
            lines = vec![format!("Nothing is left over in the zones of {}.", self.name)];
        }
        for (owner, count) in others.iter().map(|told| &told.found.owner).counts().into_iter().sorted() {
            let whose =
                owner.as_ref().map_or_else(|| "no owner".into(), |owner| format!("the owner {}", quoted(owner)));
            lines.push(format!("With {whose}: {}.", counted(count, "record")));
        }
        let is_cleaned = |told: &&&Told| told.found.finding != FindingKind::Dangling;
        for owner in leftovers.iter().filter(is_cleaned).filter_map(|told| told.found.owner.as_ref()).unique().sorted()
        {
            lines.push(if Some(owner) == self.owner.as_ref() {
                format!("To remove this resource's: {}", call.command(&["clean", &self.name]))
            } else {
                format!(
                    "If {} is gone for good: {}",
                    quoted(owner),
                    call.command(&["clean", &self.name, "--owner", owner])
                )
            });
        }
        lines.push(format!(
            "This is from the gate's last listing. For a new one, run: {}",
            call.command(&["sync", &self.name])
        ));
        terminal::lines(lines)
    }
}
