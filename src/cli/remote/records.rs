//! `records`: the state of every name of one resource.

use clap::Args;
use serde::Serialize;

use super::{
    Answer,
    cluster::Cluster,
    error::Error,
    options::Common,
    terminal::{self, Call, counted},
};
use crate::{
    resource::{NameReason, NameState},
    syntax::text::listed,
};

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// The ExternalDNS resource
    name: String,
    /// List only what is not published as asked
    #[arg(long)]
    problems: bool,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Records {
    states: Vec<NameState>,
    /// Published and wanted, with or without `--problems`.
    #[serde(skip)]
    counts: (usize, usize),
}

pub async fn run(cluster: &Cluster, options: &Options) -> Result<Records, Error> {
    let snapshot = cluster.snapshot(&options.name).await?;
    snapshot.has_gates()?;
    if snapshot.gates.iter().any(|gate| gate.report.names.is_none()) {
        return Err(Error::NotAccounted(options.name.clone()));
    }
    if let Some(cause) = snapshot.staleness() {
        terminal::tell(&format!("warning: these are the last states known, as {cause}"));
    }
    let mut states = cluster.states(&snapshot).await?;
    let wanted = || states.iter().filter(|state| state.wanted);
    let counts = (wanted().filter(|state| state.published).count(), wanted().count());
    states.retain(|state| {
        !options.problems || state.reason != NameReason::Published || state.shared || state.warning.is_some()
    });
    Ok(Records { states, counts })
}

impl Answer for Records {
    fn text(&self, _: &Call) -> String {
        let row = |state: &NameState| {
            let set = Some(&state.set_identifier).filter(|set| !set.is_empty()).map(|set| format!(" ({set})"));
            let message = match state.reason {
                NameReason::Published if state.shared => "several namespaces ask for it",
                NameReason::Published => state.warning.as_deref().unwrap_or_default(),
                _ => &state.message,
            };
            [
                state.name.clone(),
                state.record_type.clone() + &set.unwrap_or_default(),
                listed(&state.targets),
                state.source.clone().unwrap_or_default(),
                format!("{:?}", state.reason),
                message.into(),
            ]
        };
        let head = ["NAME", "TYPE", "TARGETS", "SOURCE", "STATE", "MESSAGE"].map(String::from);
        let rows: Vec<_> = [head].into_iter().chain(self.states.iter().map(row)).collect();
        let table = if self.states.is_empty() { Vec::new() } else { terminal::table(&rows) };
        let (published, wanted) = self.counts;
        terminal::lines(
            table.into_iter().chain([format!("Published: {published} of {}.", counted(wanted, "wanted record"))]),
        )
    }
}
