//! The server: its flags, and the wiring of its tasks. If one task dies, the process exits.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::{Context, bail};
use axum::{Router, http::header, routing::get};
use certs::{Configurations, Mounted, SelfManaged, Serving};
use clap::{ArgAction, Args, builder::BoolishValueParser, value_parser};
use kube::Client;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::options::{CA_SECRET, Logging, Policy};
use crate::{
    admission::{self, Reviewer},
    api::OPERATOR,
    client,
    cluster::{self, Cluster},
    controller::Controller,
    health,
    leader::Election,
    metrics,
};

#[derive(Args)]
#[allow(clippy::struct_excessive_bools, reason = "independent flags")]
#[command(mut_args = go_style_switch)]
#[group(id = "serve")]
pub struct Options {
    #[command(flatten)]
    policy: Policy,
    /// Accepted only when it equals --operator-namespace
    #[arg(long)]
    operand_namespace: Option<String>,
    /// Detect OpenShift, to mint cloud credentials and read the cluster's region and project there
    #[arg(long, value_name = "BOOL", default_value_t = true)]
    enable_platform_detection: bool,
    /// Reconcile only while holding a Lease; needed with more than one replica
    #[arg(long, value_name = "BOOL", default_value_t = false)]
    leader_elect: bool,
    /// The longest wait before a failed reconcile is tried again
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    requeue_period: u32,
    /// How often each operand's metrics are read
    #[arg(long, value_name = "SECONDS", default_value_t = 15, value_parser = value_parser!(u32).range(1..))]
    sync_check_period: u32,
    /// Serve the admission webhook
    #[arg(long, value_name = "BOOL", default_value_t = true)]
    enable_webhook: bool,
    /// Where the webhook listens
    #[arg(long, value_name = "ADDRESS", default_value = ":9443")]
    webhook_bind_address: String,
    /// Offer only HTTP/1.1 on the webhook
    #[arg(long, value_name = "BOOL", default_value_t = false)]
    webhook_disable_http2: bool,
    /// Serve tls.crt and tls.key from this folder, in place of a self-managed CA
    #[arg(long)]
    cert_dir: Option<PathBuf>,
    /// Add that folder's ca.crt to the webhook configurations
    #[arg(long, value_name = "BOOL", default_value_t = false, requires = "cert_dir")]
    publish_ca: bool,
    /// The names and addresses in the self-managed certificate [default: the chart's Service]
    #[arg(long, value_delimiter = ',')]
    webhook_hosts: Vec<String>,
    /// The life of the self-managed CA; a leaf lives a week, or a quarter of this if that is less
    #[arg(long, value_name = "SECONDS", default_value_t = 365 * 24 * 3600, value_parser = value_parser!(u32).range(12..))]
    ca_lifetime: u32,
    /// Where /metrics is served; 0 turns it off
    #[arg(long, value_name = "ADDRESS", default_value = ":8080")]
    metrics_bind_address: String,
    /// Where /healthz and /readyz are served; 0 turns them off
    #[arg(long, value_name = "ADDRESS", default_value = ":9440")]
    health_probe_bind_addr: String,
    /// How long the webhook goes on serving after SIGTERM, while the pod leaves its Service
    #[arg(long, value_name = "SECONDS", default_value_t = 5)]
    shutdown_delay: u32,
    #[command(flatten)]
    logging: Logging,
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

fn seconds(count: u32) -> Duration {
    Duration::from_secs(count.into())
}

fn proxy_variables() -> Vec<(&'static str, String)> {
    let value = |name: &str| {
        [name.to_owned(), name.to_lowercase()].iter().filter_map(|n| std::env::var(n).ok()).find(|v| !v.is_empty())
    };
    ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].into_iter().filter_map(|name| Some((name, value(name)?))).collect()
}

pub async fn run(options: Options) -> anyhow::Result<()> {
    options.logging.install();
    let termination = health::termination()?;
    let (mut settings, warning) = options.policy.settings()?;
    warning.into_iter().for_each(|warning| tracing::warn!("{warning}"));
    if let Some(other) = options.operand_namespace.as_ref().filter(|other| **other != settings.namespace) {
        bail!(
            "--operand-namespace={other}: operands run in the operator's namespace, {}; docs/migration.md has the steps to move them",
            settings.namespace
        );
    }
    settings.proxy = proxy_variables();
    metrics::install()?;
    let client = client::connect().await?;
    let openshift = options.enable_platform_detection && detect_openshift(&client).await?;
    tracing::info!(version = env!("CARGO_PKG_VERSION"), openshift, dialect = %settings.image.dialect, "starting");

    let cluster = Cluster::new(client, settings, openshift);
    let controller =
        Arc::new(Controller::new(cluster.clone(), seconds(options.requeue_period), seconds(options.sync_check_period)));
    let (certificate, stopping) = (Arc::new(Serving::default()), CancellationToken::new());

    // The first set runs until the process ends. The second ends by itself once `stopping` is cancelled.
    let (mut endless, mut draining) = (JoinSet::new(), JoinSet::new());
    let watches = cluster.clone();
    endless.spawn(async move { match watches.run().await {} });
    if options.enable_webhook {
        endless.spawn(keep_certificate(&options, &cluster, certificate.clone()));
        draining.spawn(serve_webhook(&options, cluster.clone(), certificate.clone(), stopping.clone())?);
    }
    if options.health_probe_bind_addr != "0" {
        let probes = probes(cluster.clone(), options.enable_webhook.then(|| certificate.clone()), stopping.clone());
        endless.spawn(health::serve(health::bind(&options.health_probe_bind_addr)?, probes));
    }
    if options.metrics_bind_address != "0" {
        let sources =
            Arc::new(metrics::Sources { cluster: cluster.clone(), controller: controller.clone(), certificate });
        let text =
            move || std::future::ready(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], metrics::render(&sources)));
        let routes = Router::new().route("/metrics", get(text));
        endless.spawn(health::serve(health::bind(&options.metrics_bind_address)?, routes));
    }
    let election = options.leader_elect.then(|| Election::new(cluster.client.clone(), &cluster.settings.namespace));
    draining.spawn(reconcile(cluster, controller, election, stopping.clone()));

    tokio::select! {
        Some(ended) = endless.join_next() => return ended?.context("a task failed"),
        Some(ended) = draining.join_next() => return ended?.context("a task failed"),
        () = termination => tracing::info!("shutting down"),
    }
    stopping.cancel();
    draining.join_all().await.into_iter().collect()
}

/// A wrong guess would change every operand, so without an answer the operator does not start.
async fn detect_openshift(client: &Client) -> anyhow::Result<bool> {
    for _ in 0..10 {
        if let Ok(openshift) = cluster::is_openshift(client).await {
            return Ok(openshift);
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
    cluster::is_openshift(client)
        .await
        .map_err(|error| anyhow::anyhow!("cannot reach the API server: {}", client::describe(&error)))
}

async fn reconcile(
    cluster: Arc<Cluster>,
    controller: Arc<Controller>,
    election: Option<Election>,
    stopping: CancellationToken,
) -> anyhow::Result<()> {
    let Some(mut election) = election else {
        stopping.run_until_cancelled(controller.run()).await;
        return Ok(());
    };
    let campaign = async {
        // A replica that cannot work must not keep the Lease from one that can.
        cluster.synced().await;
        election.run(|| controller.run()).await
    };
    stopping.run_until_cancelled(campaign).await;
    election.release().await;
    Ok(())
}

fn keep_certificate(
    options: &Options,
    cluster: &Cluster,
    serving: Arc<Serving>,
) -> impl Future<Output = anyhow::Result<()>> + use<> {
    let (client, namespace) = (cluster.client.clone(), cluster.settings.namespace.clone());
    let configurations = Configurations::new(&client, OPERATOR);
    let keeper = if let Some(dir) = options.cert_dir.clone() {
        futures::future::Either::Left(
            Mounted { dir, publish_to: options.publish_ca.then_some(configurations), serving }.run(),
        )
    } else {
        let service = vec![format!("{OPERATOR}.{namespace}.svc")];
        let hosts = if options.webhook_hosts.is_empty() { service } else { options.webhook_hosts.clone() };
        let ca_lifetime = seconds(options.ca_lifetime);
        let leaf_lifetime = (ca_lifetime / 4).min(Duration::from_hours(7 * 24));
        let secret = CA_SECRET.into();
        let keeper =
            SelfManaged { client, namespace, secret, configurations, hosts, ca_lifetime, leaf_lifetime, serving };
        futures::future::Either::Right(keeper.run())
    };
    async { match keeper.await {} }
}

fn serve_webhook(
    options: &Options,
    cluster: Arc<Cluster>,
    certificate: Arc<Serving>,
    stopping: CancellationToken,
) -> anyhow::Result<impl Future<Output = anyhow::Result<()>> + use<>> {
    let listener = health::bind(&options.webhook_bind_address)?;
    let (http2, delay) = (!options.webhook_disable_http2, seconds(options.shutdown_delay));
    Ok(async move {
        // With empty caches, a review would miss an ownership clash.
        if stopping.run_until_cancelled(cluster.synced()).await.is_none() {
            return Ok(());
        }
        let routes = webhook::router(admission::TARGET, Reviewer(cluster));
        let shutdown = webhook::Shutdown { requested: stopping, delay };
        webhook::serve(listener, certificate, routes, http2, shutdown).await.context("the webhook failed")
    })
}

/// Ready means that admission works. It does not depend on leadership.
fn probes(cluster: Arc<Cluster>, certificate: Option<Arc<Serving>>, stopping: CancellationToken) -> Router {
    // Slightly stale caches still judge well, so a later failure of a watch does not take the webhook away.
    let has_synced = Arc::new(AtomicBool::new(false));
    health::probes(move || {
        has_synced.fetch_or(cluster.is_synced(), Ordering::Relaxed);
        if stopping.is_cancelled() {
            Err("shutting down".into())
        } else if !has_synced.load(Ordering::Relaxed) {
            Err("the caches have not synced; the log says why".into())
        } else if certificate.as_ref().is_some_and(|certificate| !certificate.is_ready()) {
            Err("the webhook has no valid certificate; the log says why".into())
        } else {
            Ok(())
        }
    })
}
