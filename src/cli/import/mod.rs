//! `import`: resources on standard output; what does not carry over, and the steps of the move, on standard error.

mod live;
mod steps;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{bail, ensure};
use clap::{ArgGroup, Args};
use serde_json::Value;

use super::{
    offline::documents,
    options::{Format, Policy},
    remote::{Connection, terminal},
};
use crate::{
    import::{self, Imported, Version},
    syntax::names,
};

#[derive(Args)]
#[group(skip)]
#[command(group = ArgGroup::new("input").required(true).args(["filename", "deployment"]))]
pub struct Options {
    /// YAML or JSON with Deployments of external-dns, such as the output of helm template; - is standard input
    #[arg(long, short, value_name = "FILE")]
    filename: Vec<PathBuf>,
    /// A Deployment in the cluster
    #[arg(long, value_name = "NAMESPACE/NAME")]
    deployment: Vec<live::Address>,
    /// The name of the resource [default: from the Deployment's]
    #[arg(long)]
    name: Option<String>,
    /// The version of external-dns that runs now, when its image does not tell
    #[arg(long, value_name = "VERSION")]
    from_version: Option<Version>,
    /// The form of the resources: text, which is YAML, or json
    #[arg(long, short, default_value = "text")]
    output: Format,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten, next_help_heading = "As the operator is set up")]
    policy: Policy,
}

pub async fn run(options: &Options, program: &str) -> anyhow::Result<ExitCode> {
    // Errors quote the input.
    let all = read(options, program)
        .await
        .map_err(|error| anyhow::Error::msg(crate::syntax::text::printable(&format!("{error:#}"))))?;
    let resources = all.iter().map(|imported| &imported.resource);
    super::print(&match options.output {
        Format::Text => resources.map(super::yaml).collect::<anyhow::Result<Vec<_>>>()?.join("---\n"),
        Format::Json => {
            let items: Vec<&Value> = resources.collect();
            format!("{:#}\n", serde_json::json!({"apiVersion": "v1", "kind": "List", "items": items}))
        }
    })?;
    let (settings, call) = (options.policy.settings()?.0, terminal::Call::new(program, &options.connection));
    all.iter().flat_map(|imported| steps::account(imported, &settings, &call)).for_each(|line| terminal::tell(&line));
    let differs = all.iter().flat_map(|imported| &imported.notes).any(|note| note.changes_records);
    Ok(ExitCode::from(u8::from(differs)))
}

async fn read(options: &Options, program: &str) -> anyhow::Result<Vec<Imported>> {
    let (settings, name) = (options.policy.settings()?.0, options.name.as_deref());
    if let Some(Err(cause)) = name.map(names::object_name) {
        bail!("--name: {cause}");
    }
    let (documents, unreadable) = documents::load_kinds(&options.filename, |_, kind| import::KINDS.contains(&kind));
    if let Some(file) = unreadable.first() {
        bail!("{}{}: {}", file.file, file.line.map(|line| format!(":{line}")).unwrap_or_default(), file.cause);
    }
    let mut objects: Vec<Value> = documents.into_iter().map(|document| document.resource).collect();
    if !options.deployment.is_empty() {
        objects = live::read(&options.deployment, &options.connection, program).await?;
    }
    let all = import::import(&objects, &import::Options { settings: &settings, version: options.from_version, name })?;
    ensure!(
        !all.is_empty(),
        "the input holds no Deployment that runs external-dns; for a chart's values, give the output of helm template"
    );
    Ok(all)
}
