//! `records`: the state of every name of one resource, or of one namespace.

use clap::Args;
use serde::Serialize;

use super::{
    Answer,
    cluster::Cluster,
    error::Error,
    options::{self, Common},
    team::{self, Told},
    terminal::{self, Call, counted},
};
use crate::{
    resource::{Member, NameReason, NameState},
    syntax::text::listed,
};

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// The ExternalDNS resource
    #[arg(required_unless_present = "namespace")]
    name: Option<String>,
    /// List the names of this namespace, which takes only the role view there
    #[arg(long, short, value_parser = options::namespace)]
    namespace: Option<String>,
    /// List only what is not published as asked
    #[arg(long)]
    problems: bool,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Records {
    states: Vec<Told>,
    /// Published and wanted, with or without `--problems`.
    #[serde(skip)]
    counts: (usize, usize),
}

pub async fn run(cluster: &Cluster, options: &Options) -> Result<Records, Error> {
    let mut states = match (&options.namespace, options.name.as_deref().unwrap_or_default()) {
        (Some(namespace), name) => {
            let mut states = team::states(&team::reports(cluster, namespace).await?);
            states.retain(|told| name.is_empty() || told.resource == name);
            team::drop_bystanders(&mut states);
            states
        }
        (None, name) => {
            let snapshot = cluster.snapshot(name).await?;
            snapshot.has_names()?;
            // Most of what a filter leaves out is meant for another resource.
            let is_shown = |state: &NameState| !(state.is_uncollected() && state.reason == NameReason::Filtered);
            let states = cluster.names(&snapshot).await?.states.into_iter().filter(is_shown);
            states.map(|state| Told { resource: name.into(), state }).collect()
        }
    };
    let wanted = || states.iter().map(|told| &told.state).filter(|state| state.wanted);
    let counts = (wanted().filter(|state| state.published).count(), wanted().count());
    states.retain(|Told { state, .. }| {
        !options.problems || state.reason != NameReason::Published || state.shared || state.warning.is_some()
    });
    Ok(Records { states, counts })
}

/// Who answers a shared name, and with what.
pub(super) fn members(state: &NameState) -> String {
    let member = |member: &Member| {
        let marks = [(member.holder, " (holder)"), (member.drained, " (drained)"), (member.evicted, " (evicted)")];
        let marks: String = marks.into_iter().filter_map(|(is_so, mark)| is_so.then_some(mark)).collect();
        format!("{}{marks} {}", member.owner, listed(&member.targets))
    };
    let members: Vec<String> = state.members.iter().map(member).collect();
    if members.is_empty() { String::new() } else { format!(" [members: {}]", members.join("; ")) }
}

impl Answer for Records {
    fn text(&self, _: &Call) -> String {
        let row = |Told { state, .. }: &Told| {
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
                [message, &members(state)].concat().trim().into(),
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
