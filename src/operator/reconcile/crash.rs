//! Why a pod crashed, in words that are safe for the status.

use super::{Controller, redact, secrets::fetch};
use crate::{
    decide::{
        Facts, Subject, SyncState,
        observed::{Pod, Trouble},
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
    // Without the spec, or with a pod of an earlier one, there is no telling which Secrets the log could show.
    let fingerprint = Some(subject.resource.fingerprint(subject.name));
    let is_current = subject.deployment(facts).is_some_and(|found| found.current && found.fingerprint == fingerprint);
    if !is_current || subject.spec.is_err() || log.trim().is_empty() {
        return Ok(Some(headline));
    }

    let cluster = &controller.cluster;
    let mut secrets = Vec::from_iter(fetch(cluster, &credentials_name(subject.name)).await?);
    for name in &subject.resource.variable_secrets {
        let Some(secret) = fetch(cluster, name).await? else { return Ok(Some(headline)) };
        secrets.push(secret);
    }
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
