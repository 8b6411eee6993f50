//! The wiring of the server's tasks. If one dies, the process exits.

mod options;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use axum::{Router, http::header, routing::get};
use certs::{Configurations, Mounted, SelfManaged, Serving};
use kube::Client;
pub use options::Options;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::options::CA_SECRET;
use crate::{
    k8s::{authorize, client, leader::Election, probes},
    operator::{
        admission::{self, Reviewer},
        metrics,
        reconcile::Controller,
        state::{self, Cluster},
    },
    resource::OPERATOR,
};

/// How long a leader whose watches fail keeps the Lease.
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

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
    let termination = probes::termination()?;
    let (mut settings, warning) = options.policy.settings()?;
    warning.into_iter().for_each(|warning| tracing::warn!("{warning}"));
    if let Some(other) = options.operand_namespace.as_ref().filter(|other| **other != settings.namespace) {
        bail!(
            "--operand-namespace={other}: operands run in the operator's namespace, {}; docs/migration.md has the steps to move them",
            settings.namespace
        );
    }
    ensure!(
        options.enable_webhook || !options.metrics_secure,
        "--metrics-secure uses the webhook's certificate, so it needs --enable-webhook"
    );
    settings.proxy = proxy_variables();
    metrics::install()?;
    let client = client::connect(metrics::api_request).await?;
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
        endless.spawn(probes::serve(probes::bind(&options.health_probe_bind_addr)?, probes));
    }
    if options.metrics_bind_address != "0" {
        let (cluster, controller) = (cluster.clone(), controller.clone());
        let (client, listener) = (cluster.client.clone(), probes::bind(&options.metrics_bind_address)?);
        let routes = metrics_routes(metrics::Sources { cluster, controller, certificate: certificate.clone() });
        if options.metrics_secure {
            let routes = authorize::guarded(routes, client);
            let shutdown = webhook::Shutdown { requested: stopping.clone(), delay: seconds(options.shutdown_delay) };
            draining.spawn_blocking(move || {
                webhook::serve(listener, certificate, routes, false, &shutdown).context("the metrics server failed")
            });
        } else {
            endless.spawn(probes::serve(listener, routes));
        }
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
        if let Ok(openshift) = state::is_openshift(client).await {
            return Ok(openshift);
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
    state::is_openshift(client)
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
        loop {
            cluster.synced().await;
            tokio::select! {
                never = election.run(|| controller.run()) => match never {},
                () = cluster.out_of_step_for(LONGEST_PAUSE) => tracing::warn!("the caches do not sync; giving up the Lease"),
            }
            election.release().await;
        }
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
    let listener = probes::bind(&options.webhook_bind_address)?;
    let (http2, delay) = (!options.webhook_disable_http2, seconds(options.shutdown_delay));
    Ok(async move {
        // With empty caches, a review would miss an ownership clash.
        if stopping.run_until_cancelled(cluster.synced()).await.is_none() {
            return Ok(());
        }
        let routes = webhook::router(admission::TARGET, Reviewer { cluster });
        let shutdown = webhook::Shutdown { requested: stopping, delay };
        let server = move || webhook::serve(listener, certificate, routes, http2, &shutdown);
        tokio::task::spawn_blocking(server).await?.context("the webhook failed")
    })
}

fn metrics_routes(sources: metrics::Sources) -> Router {
    let sources = Arc::new(sources);
    let text =
        move || std::future::ready(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], metrics::render(&sources)));
    Router::new().route("/metrics", get(text))
}

/// Ready means that admission works. It does not depend on leadership.
fn probes(cluster: Arc<Cluster>, certificate: Option<Arc<Serving>>, stopping: CancellationToken) -> Router {
    // Slightly stale caches still judge well, so a later failure of a watch does not take the webhook away.
    let has_synced = Arc::new(AtomicBool::new(false));
    probes::routes(move || {
        has_synced.fetch_or(cluster.is_synced(), Ordering::Relaxed);
        if stopping.is_cancelled() {
            Err("shutting down")
        } else if !has_synced.load(Ordering::Relaxed) {
            Err("the caches have not synced; the log says why")
        } else if certificate.as_ref().is_some_and(|certificate| !certificate.is_ready()) {
            Err("the webhook has no valid certificate; the log says why")
        } else {
            Ok(())
        }
    })
}
