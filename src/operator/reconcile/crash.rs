//! Why a pod crashed, in words that are safe for the status.

use std::sync::Arc;

use super::{Controller, redact, secrets::fetch};
use crate::{
    decide::{
        Facts, Subject, SyncState,
        observed::{Pod, SecretContent, Trouble},
    },
    k8s::client,
    operator::state::Cluster,
    resource::credentials_name,
};

/// A log and the cause in it. That is found once: after a rotation, the old secret could no longer be recognised.
pub(super) struct Explained {
    log: String,
    cause: String,
}

pub(super) async fn message(
    controller: &Controller,
    subject: &Subject<'_>,
    facts: &Facts,
) -> kube::Result<Option<String>> {
    let Some(pod @ Pod { trouble: Some(Trouble::Crashed { container, exit, log, running_again }), .. }) = facts.pod()
    else {
        return Ok(None);
    };
    // Only a sync since then shows that the crash no longer explains the pod's state.
    if *running_again && !matches!(facts.sync, None | Some(SyncState::Starting | SyncState::Unreachable(_))) {
        return Ok(None);
    }
    let headline = format!("the container {container} exited ({exit})");
    if let Some(known) = controller.crashes.lock().get(subject.name).filter(|known| known.log == *log) {
        return Ok(Some(format!("{headline}: {}", known.cause)));
    }
    let cluster = &controller.cluster;
    let secrets = if log.trim().is_empty() { None } else { secrets_of(cluster, subject, facts).await? };
    let Some(secrets) = secrets else { return Ok(Some(headline)) };
    // The kubelet keeps only the end of the log, and a panic's stack is longer than that.
    let is_cut_stack = log.contains(".go:") && !redact::has_cause(log);
    let longer = if is_cut_stack { longer_log(cluster, pod, container).await } else { None };
    let values = secrets.iter().flat_map(|content| content.data.values());
    let cause = redact::crash_cause(longer.as_ref().unwrap_or(log), values.map(Vec::as_slice));
    let message = format!("{headline}: {cause}");
    if longer.is_some() || !is_cut_stack {
        controller.crashes.lock().insert(subject.name.into(), Explained { log: log.clone(), cause });
    }
    Ok(Some(message))
}

/// Every Secret that a log could show. Without the spec, or with a pod of an earlier one, there is no telling.
pub(super) async fn secrets_of(
    cluster: &Cluster,
    subject: &Subject<'_>,
    facts: &Facts,
) -> kube::Result<Option<Vec<Arc<SecretContent>>>> {
    let fingerprint = Some(subject.resource.fingerprint(subject.name));
    let is_current = subject.deployment(facts).is_some_and(|found| found.current && found.fingerprint == fingerprint);
    if !is_current || subject.spec.is_err() {
        return Ok(None);
    }
    let mut secrets = Vec::from_iter(fetch(cluster, &credentials_name(subject.name)).await?);
    for name in &subject.resource.uncopied_secrets {
        let Some(secret) = fetch(cluster, name).await? else { return Ok(None) };
        secrets.push(secret);
    }
    Ok(Some(secrets))
}

/// Which run counts as the previous one depends on whether the container has started again.
async fn longer_log(cluster: &Cluster, pod: &Pod, container: &str) -> Option<String> {
    for previous in [false, true] {
        let log = client::log(&cluster.client, &cluster.pods.path(&pod.name), container, previous).await;
        if let Some(log) = log.ok().filter(|log| log.contains("panic: ")) {
            return Some(log);
        }
    }
    None
}
