//! The commands that speak to a cluster's gates. They go through the API server, with the caller's rights.

mod approve;
mod cluster;
mod diff;
mod error;
mod history;
mod options;
mod outcome;
mod plan;
mod preview;
mod records;
pub mod terminal;
mod undo;
mod wait;
mod why;

use std::process::ExitCode;

use clap::Subcommand;

use self::error::Error;
pub use self::{cluster::Cluster, options::Connection};
use super::options::Format;

#[derive(Subcommand)]
pub enum Command {
    /// Say whether a name is published, and if not, the cause and the fix. Exits 1 unless it is
    Why(why::Options),
    /// List every name of a resource, with its state
    Records(records::Options),
    /// Show the changes that are held, or those that a file would make. Exits 0 for none, 1 for some, 2 for an error
    Plan(plan::Options),
    /// Release the changes that a plan lists, or those of some names or namespaces, and wait for them
    Approve(approve::Options),
    /// List the batches of changes that reached the provider, newest first
    History(history::Options),
    /// Reverse a batch of changes, by pinning its names to their earlier values
    Undo(undo::Options),
}

/// What a command has found, in both forms.
trait Answer: serde::Serialize {
    /// `call` is how the reader's next command begins and ends.
    fn text(&self, call: &terminal::Call) -> String;
}

impl Command {
    /// `program` is the name that it was called by.
    pub async fn run(self, program: &str) -> anyhow::Result<ExitCode> {
        let common = match &self {
            Self::Why(options) => &options.common,
            Self::Records(options) => &options.common,
            Self::Plan(options) => &options.common,
            Self::Approve(options) => &options.common,
            Self::History(options) => &options.common,
            Self::Undo(options) => &options.common,
        };
        let outcome = async {
            let cluster = Cluster::connect(&common.connection, program).await?;
            let (call, form) = (&cluster.call, common.output);
            Ok::<_, Error>(match &self {
                Self::Why(options) => {
                    let verdicts = why::run(&cluster, options).await?;
                    (show(&verdicts, call, form)?, ExitCode::from(u8::from(!verdicts.is_published())))
                }
                Self::Records(options) => (show(&records::run(&cluster, options).await?, call, form)?, 0.into()),
                Self::Plan(options) => {
                    let plan = plan::run(&cluster, options).await?;
                    (show(&plan, call, form)?, ExitCode::from(u8::from(plan.has_changes())))
                }
                Self::Approve(options) => (show(&approve::run(&cluster, options).await?, call, form)?, 0.into()),
                Self::History(options) => (show(&history::run(&cluster, options).await?, call, form)?, 0.into()),
                Self::Undo(options) => (show(&undo::run(&cluster, options).await?, call, form)?, 0.into()),
            })
        };
        // Errors quote files, statuses and providers.
        let (text, code) =
            outcome.await.map_err(|error| anyhow::Error::msg(crate::syntax::text::printable(&error.to_string())))?;
        super::print(&text).map(|()| code)
    }
}

fn show(answer: &impl Answer, call: &terminal::Call, form: Format) -> Result<String, Error> {
    Ok(match form {
        Format::Text => answer.text(call),
        Format::Json => serde_json::to_string_pretty(answer).map_err(std::io::Error::from)? + "\n",
    })
}
