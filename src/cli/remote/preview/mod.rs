//! `plan -f`: runs a file's spec as a gated dry run, under a name and for a time of its own.

mod spec;

use std::{
    convert::Infallible,
    path::Path,
    time::{Duration, Instant},
};

use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::signal::unix::{SignalKind, signal};

use super::{
    cluster::{self, Cluster, Resource, Snapshot},
    error::{Error, Right},
    terminal::tell,
    wait::{self, Wait},
};
use crate::{
    k8s::client,
    resource::{API_VERSION, KIND, gate::LIFETIME},
};

/// The operator deletes the resource this long after the last renewal, so a command that is killed leaves nothing.
const LEASE: Duration = Duration::from_secs(20);
const RENEWAL: Duration = Duration::from_secs(5);

/// Returns the name in the file, and the gates of the dry run.
pub async fn run(cluster: &Cluster, file: &Path, timeout: Duration) -> Result<(String, Snapshot), Error> {
    let (real_name, spec) = spec::resolve(cluster, spec::read(file)?).await?;
    let name = format!("plan-{:08x}", fastrand::u32(..));
    let metadata = json!({"name": name, "annotations": lifetime(Duration::ZERO)});
    let resource = json!({"apiVersion": API_VERSION, "kind": KIND, "metadata": metadata, "spec": spec});

    // From here on, a signal waits until the resource can be deleted.
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let started = Instant::now();
    let created: Resource = client::create(&cluster.client, &cluster::collection(), &resource)
        .await
        .map_err(|error| Right::Preview.explain(&error))?;
    tell(&format!("previewing {real_name} as the dry run {name}"));
    let judge =
        |snapshot: &Snapshot| wait::planned(snapshot, |gate| gate.report.planned && gate.report.fault.is_none());
    let wait = Wait { name: &name, timeout, advice: "nothing was written, so fix that and try again".into() };
    let outcome = tokio::select! {
        outcome = wait.until(cluster, judge) => outcome,
        Err(error) = renew(cluster, &name, started) => Err(error),
        _ = interrupt.recv() => Err(Error::Interrupted),
        _ = terminate.recv() => Err(Error::Interrupted),
    };
    let uid = created.metadata.uid.unwrap_or_default();
    if let Err(error) = client::delete(&cluster.client, &cluster::path(&name), &uid).await {
        tell(&format!("warning: {name} is left for the operator to delete: {}", client::describe(&error)));
    }
    Ok((real_name, outcome?))
}

fn lifetime(age: Duration) -> Value {
    json!({LIFETIME: (age + LEASE).as_secs().to_string()})
}

async fn renew(cluster: &Cluster, name: &str, started: Instant) -> Result<Infallible, Error> {
    loop {
        tokio::time::sleep(RENEWAL).await;
        let patch = json!({"metadata": {"annotations": lifetime(started.elapsed())}});
        let outcome = client::merge::<IgnoredAny>(&cluster.client, &cluster::path(name), &patch).await;
        match outcome.map_err(|error| Right::Preview.explain(&error)) {
            Err(error) if !error.is_passing() => return Err(error),
            _ => {}
        }
    }
}
