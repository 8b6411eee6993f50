//! The command line.

mod offline;
mod options;
mod serve;
mod view;

use std::{io::Write, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::offline::{check, render};
use crate::resource::crd;

/// Runs external-dns for each ExternalDNS resource. Without a subcommand, it serves the webhook and reconciles.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Print the CustomResourceDefinition
    Crd,
    /// Check resources with the webhook's rules, without a cluster
    Check(check::Options),
    /// Print the objects that the operator would make, without a cluster
    Render(render::Options),
    /// Present several namespaces as one to external-dns (the operand's sidecar)
    View(view::Options),
}

/// The command, with an environment variable for every flag.
pub fn command() -> clap::Command {
    let with_variables = |command: clap::Command| {
        command.mut_args(|argument| match argument.get_long() {
            Some(flag) => {
                let variable = format!("EXTERNAL_DNS_OPERATOR_{}", flag.to_uppercase().replace('-', "_"));
                argument.env(variable).hide_env_values(true)
            }
            None => argument,
        })
    };
    with_variables(Cli::command()).mut_subcommands(with_variables)
}

pub fn run() -> anyhow::Result<ExitCode> {
    let cli = Cli::from_arg_matches(&command().get_matches())?;
    match cli.command {
        None => block_on(serve::run(cli.serve)),
        Some(Command::View(options)) => block_on(view::run(options)),
        Some(Command::Crd) => print(&yaml(&crd::definition())?).map(|()| ExitCode::SUCCESS),
        Some(Command::Check(options)) => check::run(&options),
        Some(Command::Render(options)) => render::run(&options),
    }
}

fn block_on(server: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<ExitCode> {
    install_tls();
    // The API server sets the pace, so more threads would only cost memory and CPU. The webhook has its own.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(Box::pin(server));
    runtime.shutdown_background();
    outcome.map(|()| ExitCode::SUCCESS)
}

fn install_tls() {
    use rustls::crypto::ring::{self, kx_group};
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it is what kube and rcgen use")]
    let mut provider = ring::default_provider();
    // The default order starts with P-384, which costs many times more, and each watch is a connection.
    provider.kx_groups = vec![kx_group::X25519, kx_group::SECP256R1, kx_group::SECP384R1];
    // It fails only if one is installed already.
    let _ = provider.install_default();
}

fn yaml(value: &serde_json::Value) -> anyhow::Result<String> {
    Ok(serde_saphyr::to_string(value)?)
}

/// Unlike `print!`, this does not panic when the reader, such as `head`, has gone.
fn print(text: &str) -> anyhow::Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
