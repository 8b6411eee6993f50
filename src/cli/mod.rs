//! The command line.

mod completions;
mod import;
mod offline;
mod options;
mod remote;
mod serve;
mod view;
mod wait;

use std::{io::Write, path::PathBuf, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::offline::{check, render};
use crate::resource::{OPERATOR, crd};

/// Under this file name, kubectl runs the binary for [`PLUGIN_CALL`].
const PLUGIN_FILE: &str = "kubectl-externaldns";
const PLUGIN_CALL: &str = "kubectl externaldns";

/// Runs external-dns for each ExternalDNS resource. Without a subcommand, it serves the webhook and reconciles.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Options,
}

/// Explains names, moves their ownership, and previews, approves and undoes the DNS changes of ExternalDNS resources.
#[derive(Parser)]
#[command(name = PLUGIN_FILE, bin_name = PLUGIN_CALL, version, args_override_self = true)]
struct Plugin {
    #[command(subcommand)]
    command: Option<Command>,
    // As with kubectl's own commands, these may come before the subcommand. clap hands them down.
    #[command(flatten)]
    _connection: remote::Connection,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Remote(remote::Command),
    /// Turn Deployments of external-dns into resources. Exits 1 if records may differ
    Import(Box<import::Options>),
    /// Print the CustomResourceDefinition
    Crd {
        /// Print that of DNSReport instead
        #[arg(long)]
        reports: bool,
    },
    /// Check resources with the webhook's rules, without a cluster
    Check(check::Options),
    /// Print the objects that the operator would make, without a cluster
    Render(render::Options),
    /// Print a completion script for a shell
    Completions(completions::Options),
    /// Present several namespaces as one to external-dns (the operand's sidecar)
    View(view::Options),
    /// Wait until a webhook provider listens (the operand's init container)
    #[command(hide = true)]
    WaitForProvider(wait::Options),
}

/// The command, with an environment variable for every flag.
pub fn command() -> clap::Command {
    add_variables(Cli::command())
}

fn plugin() -> clap::Command {
    add_variables(Plugin::command()).mut_subcommand("view", |view| view.hide(true))
}

fn add_variables(command: clap::Command) -> clap::Command {
    let with_variables = |command: clap::Command| {
        command.mut_args(|argument| match argument.get_long() {
            Some(flag) => {
                let variable = format!("EXTERNAL_DNS_OPERATOR_{}", flag.to_uppercase().replace('-', "_"));
                argument.env(variable).hide_env_values(true)
            }
            None => argument,
        })
    };
    with_variables(command).mut_subcommands(with_variables)
}

pub fn run() -> anyhow::Result<ExitCode> {
    let called = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let program = called.file_name().and_then(|name| name.to_str()).unwrap_or(OPERATOR);
    if program == PLUGIN_FILE {
        return run_plugin();
    }
    if program == completions::KUBECTL_FILE {
        let words: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
        return print(&completions::for_kubectl(plugin(), &words)).map(|()| ExitCode::SUCCESS);
    }
    let cli = Cli::from_arg_matches(&command().get_matches())?;
    match cli.command {
        None => block_on(serve::run(cli.serve)).map(|()| ExitCode::SUCCESS),
        Some(command) => command.run(program),
    }
}

/// Someone who types `kubectl externaldns` wants help, not an operator running with their rights.
fn run_plugin() -> anyhow::Result<ExitCode> {
    let mut command = plugin();
    match Plugin::from_arg_matches(&command.get_matches_mut())?.command {
        None => print(&command.render_help().to_string()).map(|()| ExitCode::SUCCESS),
        Some(command) => command.run(PLUGIN_CALL),
    }
}

impl Command {
    fn run(self, program: &str) -> anyhow::Result<ExitCode> {
        match self {
            Self::Remote(command) => block_on(command.run(program)),
            Self::Import(options) => block_on(import::run(&options, program)),
            Self::View(options) => block_on(view::run(options)).map(|()| ExitCode::SUCCESS),
            Self::WaitForProvider(options) => Ok(wait::run(&options)),
            Self::Crd { reports } => print(&yaml(&if reports { crd::report_definition() } else { crd::definition() })?)
                .map(|()| ExitCode::SUCCESS),
            Self::Completions(options) => {
                let command = if program == PLUGIN_CALL { plugin().bin_name(PLUGIN_FILE) } else { command() };
                print(&completions::script(&options, command)).map(|()| ExitCode::SUCCESS)
            }
            Self::Check(options) => check::run(&options),
            Self::Render(options) => render::run(&options),
        }
    }
}

fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    install_tls();
    // The API server sets the pace, so more threads would only cost memory and CPU. The webhook has its own.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(Box::pin(work));
    runtime.shutdown_background();
    outcome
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
