//! `plan -f`: runs a file's spec as a gated dry run, under a name and for a time of its own.

mod effect;
mod spec;
mod text;

use std::{
    convert::Infallible,
    path::Path,
    time::{Duration, Instant},
};

use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::signal::unix::{SignalKind, signal};

use self::{
    effect::{Preview, Side},
    spec::Resolved,
};
use super::{
    cluster::{self, Cluster, Gate, Resource, Snapshot},
    error::{Error, Right},
    plan::{Form, Options},
    terminal::tell,
    wait::{self, Wait},
};
use crate::{
    k8s::client,
    resource::{
        API_VERSION, KIND,
        gate::{LIFETIME, PREVIEW_OF},
    },
};

/// The operator deletes the resource this long after the last renewal, so a command that is killed leaves nothing.
const LEASE: Duration = Duration::from_secs(20);
const RENEWAL: Duration = Duration::from_secs(5);

pub async fn run(cluster: &Cluster, file: &Path, options: &Options) -> Result<Preview, Error> {
    let Resolved { name, spec, stored, warnings } = spec::resolve(cluster, spec::read(file)?).await?;
    warnings.iter().for_each(|warning| tell(&format!("warning: {warning}")));
    let running = async || match cluster.snapshot(&name).await {
        Ok(snapshot) if snapshot.is_accounted() => Side::of(cluster, snapshot).await.map(Some),
        Ok(_) | Err(Error::GateOff(_) | Error::RegistryWithoutGate(..)) => Ok(None),
        Err(error) => Err(error),
    };
    let (timeout, has_gate) = (options.patience.timeout, stored.is_some() && running().await?.is_some());
    let (after, before) = match stored {
        // It is read last, so that it has every object that the preview has.
        Some(_) if has_gate => (dry_run(cluster, &name, &spec, timeout).await?, running().await?),
        // Only a gate can tell what the resource does now, so that is previewed too.
        Some(stored) => {
            let (after, before) =
                tokio::join!(dry_run(cluster, &name, &spec, timeout), dry_run(cluster, &name, &stored, timeout));
            (after?, Some(before?))
        }
        None => (dry_run(cluster, &name, &spec, timeout).await?, None),
    };
    let preview = Preview::between(name, before.as_ref(), &after, warnings);
    Ok(Preview { is_markdown: options.output == Form::Markdown, ..preview })
}

async fn dry_run(cluster: &Cluster, real_name: &str, spec: &Value, timeout: Duration) -> Result<Side, Error> {
    let name = format!("plan-{:08x}", fastrand::u32(..));
    let mut metadata = json!({"name": name, "annotations": lifetime(Duration::ZERO)});
    metadata["annotations"][PREVIEW_OF] = real_name.into();
    let resource = json!({"apiVersion": API_VERSION, "kind": KIND, "metadata": metadata, "spec": spec});

    // From here on, a signal waits until the resource can be deleted.
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let started = Instant::now();
    let created: Resource = client::create(&cluster.client, &cluster::collection(), &resource)
        .await
        .map_err(|error| Right::Preview.explain(&error))?;
    tell(&format!("previewing {real_name} as the dry run {name}"));
    let is_ready = |gate: &Gate| gate.report.planned && gate.report.fault.is_none() && gate.report.names.is_some();
    let judge = |snapshot: &Snapshot| wait::planned(snapshot, is_ready, "the first plan");
    let wait = Wait { name: &name, timeout, advice: "nothing was written, so fix that and try again".into() };
    let outcome = tokio::select! {
        outcome = async { Side::of(cluster, wait.until(cluster, judge).await?).await } => outcome,
        Err(error) = renew(cluster, &name, started) => Err(error),
        _ = interrupt.recv() => Err(Error::Interrupted),
        _ = terminate.recv() => Err(Error::Interrupted),
    };
    let uid = created.metadata.uid.unwrap_or_default();
    if let Err(error) = client::delete(&cluster.client, &cluster::path(&name), &uid).await {
        tell(&format!("warning: {name} is left for the operator to delete: {}", client::describe(&error)));
    }
    outcome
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
