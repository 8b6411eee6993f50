//! The commands that speak to a cluster's gates. They go through the API server, with the caller's rights.

mod approve;
mod audit;
mod cluster;
mod diff;
mod error;
mod history;
mod options;
mod orders;
mod outcome;
mod plan;
mod preview;
mod records;
mod team;
pub mod terminal;
mod undo;
mod wait;
mod why;

use std::process::ExitCode;

use clap::Subcommand;

pub use self::{cluster::Cluster, options::Connection};
use self::{error::Error, options::Common, orders::commands};
use super::options::Format;

#[derive(Subcommand)]
pub enum Command {
    /// Say whether a name is published, and if not, the cause and the fix. Exits 1 unless it is
    Why(why::Options),
    /// List every name of a resource or of a namespace, with its state
    Records(records::Options),
    /// Wait until what an object asks for is published. Exits 1 on a problem that needs a person, or at the timeout
    Wait(team::wait::Options),
    /// Show the changes that are held, or those that a file would make. Exits 0 for none, 1 for some, 2 for an error
    Plan(plan::Options),
    /// Release the changes that a plan lists, or those of some names or namespaces, and wait for them
    Approve(approve::Options),
    /// List the batches of changes that reached the provider, newest first
    History(history::Options),
    /// Reverse a batch of changes, by pinning its names to their earlier values
    Undo(undo::Options),
    /// Have the gate list the zone and plan now
    Sync(commands::Sync),
    /// Propose to take over records that the resource's sources want
    Adopt(commands::Adopt),
    /// Propose to give up the ownership of records, which stay in DNS
    Release(commands::Release),
    /// List what is left over in the zones, and what belongs to others. Exits 1 if anything is left over
    Audit(audit::Options),
    /// Propose to delete the resource's leftovers, or all that a departed owner has left
    Clean(commands::Clean),
    /// Propose to put every record that the gate has changed back as it was at a moment
    Restore(commands::Restore),
    /// Propose to drop a member that is down from the shared names, or to let it back
    Evict(commands::Evict),
}

/// What a command has found, in both forms.
trait Answer: serde::Serialize {
    /// `call` is how the reader's next command begins and ends.
    fn text(&self, call: &terminal::Call) -> String;

    /// Whether the command exits 1.
    fn is_negative(&self) -> bool {
        false
    }
}

impl Command {
    /// `program` is the name that it was called by.
    pub async fn run(self, program: &str) -> anyhow::Result<ExitCode> {
        let outcome = match &self {
            Self::Why(own) => show(&own.common, program, async |cluster| why::run(cluster, own).await).await,
            Self::Records(own) => show(&own.common, program, async |cluster| records::run(cluster, own).await).await,
            Self::Wait(own) => show(&own.common, program, async |cluster| team::wait::run(cluster, own).await).await,
            Self::Plan(own) => match &own.filename {
                Some(file) => {
                    show(&own.common(), program, async |cluster| Box::pin(preview::run(cluster, file, own)).await).await
                }
                None => show(&own.common(), program, async |cluster| plan::run(cluster, own).await).await,
            },
            Self::Approve(own) => show(&own.common, program, async |cluster| approve::run(cluster, own).await).await,
            Self::History(own) => show(&own.common, program, async |cluster| history::run(cluster, own).await).await,
            Self::Undo(own) => show(&own.common, program, async |cluster| undo::run(cluster, own).await).await,
            Self::Sync(own) => show(&own.common, program, async |cluster| orders::sync(cluster, own).await).await,
            Self::Audit(own) => show(&own.common, program, async |cluster| audit::run(cluster, own).await).await,
            Self::Adopt(own) => order(own.order(), program).await,
            Self::Release(own) => order(own.order(), program).await,
            Self::Clean(own) => order(own.order(), program).await,
            Self::Restore(own) => order(own.order(), program).await,
            Self::Evict(own) => order(own.order(), program).await,
        };
        // Errors quote files, statuses and providers.
        let (text, code) =
            outcome.map_err(|error| anyhow::Error::msg(crate::syntax::text::printable(&error.to_string())))?;
        super::print(&text).map(|()| code)
    }
}

async fn order(given: orders::Given<'_>, program: &str) -> Result<(String, ExitCode), Error> {
    show(&given.options.common, program, async |cluster| orders::propose(cluster, &given).await).await
}

async fn show<A: Answer>(
    common: &Common,
    program: &str,
    work: impl AsyncFnOnce(&Cluster) -> Result<A, Error>,
) -> Result<(String, ExitCode), Error> {
    let cluster = Cluster::connect(&common.connection, program).await?;
    let answer = Box::pin(work(&cluster)).await?;
    let text = match common.output {
        Format::Text => answer.text(&cluster.call),
        Format::Json => serde_json::to_string_pretty(&answer).map_err(std::io::Error::from)? + "\n",
    };
    Ok((text, u8::from(answer.is_negative()).into()))
}
