//! The server's flags.

use std::path::PathBuf;

use clap::{ArgAction, Args, builder::BoolishValueParser, value_parser};

use crate::cli::options::{Logging, Policy};

#[derive(Args)]
#[allow(clippy::struct_excessive_bools, reason = "independent flags")]
#[command(mut_args = go_style_switch)]
#[group(id = "serve")]
pub struct Options {
    #[command(flatten)]
    pub(super) policy: Policy,
    /// Accepted only when it equals --operator-namespace
    #[arg(long)]
    pub(super) operand_namespace: Option<String>,
    /// Detect OpenShift, to mint cloud credentials and read the cluster's region and project there
    #[arg(long, value_name = "BOOL", default_value_t = true)]
    pub(super) enable_platform_detection: bool,
    /// Reconcile only while holding a Lease; needed with more than one replica
    #[arg(long, value_name = "BOOL", default_value_t = false)]
    pub(super) leader_elect: bool,
    /// The longest wait, in seconds, before a failed reconcile is tried again
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    pub(super) requeue_period: u32,
    /// Seconds between reads of each operand's metrics
    #[arg(long, value_name = "SECONDS", default_value_t = 15, value_parser = value_parser!(u32).range(1..))]
    pub(super) sync_check_period: u32,
    /// Serve the admission webhook
    #[arg(long, value_name = "BOOL", default_value_t = true)]
    pub(super) enable_webhook: bool,
    /// Where the webhook listens
    #[arg(long, value_name = "ADDRESS", default_value = ":9443")]
    pub(super) webhook_bind_address: String,
    /// Offer only HTTP/1.1 on the webhook
    #[arg(long, value_name = "BOOL", default_value_t = false)]
    pub(super) webhook_disable_http2: bool,
    /// Serve tls.crt and tls.key from this folder, in place of a self-managed CA
    #[arg(long)]
    pub(super) cert_dir: Option<PathBuf>,
    /// Add that folder's ca.crt to the webhook configurations
    #[arg(long, value_name = "BOOL", default_value_t = false, requires = "cert_dir")]
    pub(super) publish_ca: bool,
    /// The names and addresses in the self-managed certificate [default: the chart's Service]
    #[arg(long, value_delimiter = ',')]
    pub(super) webhook_hosts: Vec<String>,
    /// The life of the self-managed CA in seconds; a leaf lives a week, or a quarter of this if that is less
    #[arg(long, value_name = "SECONDS", default_value_t = 365 * 24 * 3600, value_parser = value_parser!(u32).range(12..))]
    pub(super) ca_lifetime: u32,
    /// Where /metrics is served; 0 turns it off
    #[arg(long, value_name = "ADDRESS", default_value = ":8080")]
    pub(super) metrics_bind_address: String,
    /// Serve /metrics over HTTPS with the webhook's certificate, to tokens that may get that URL
    #[arg(long, value_name = "BOOL", default_value_t = false)]
    pub(super) metrics_secure: bool,
    /// Where /healthz and /readyz are served; 0 turns them off
    #[arg(long, value_name = "ADDRESS", default_value = ":9440")]
    pub(super) health_probe_bind_addr: String,
    /// Seconds that the webhook goes on serving after SIGTERM, while the pod leaves its Service
    #[arg(long, value_name = "SECONDS", default_value_t = 5)]
    pub(super) shutdown_delay: u32,
    #[command(flatten)]
    pub(super) logging: Logging,
}

/// Lets a switch be written as `--flag` or `--flag=false`, as Go's flag package does.
fn go_style_switch(argument: clap::Arg) -> clap::Arg {
    if argument.get_value_names().is_some_and(|names| names == ["BOOL"]) {
        let optional_value = argument.action(ArgAction::Set).num_args(0..=1).require_equals(true);
        optional_value.default_missing_value("true").value_parser(BoolishValueParser::new())
    } else {
        argument
    }
}
