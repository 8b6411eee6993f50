//! Why a pod crashed or a provider failed, in words that are safe for the status.

use std::sync::Arc;

use super::{Controller, redact, secrets::fetch};
use crate::{
    decide::{
        Facts, Subject, SyncState,
        observed::{Pod, SecretContent, Trouble},
    },
    k8s::client,
    operator::state::Cluster,
    render,
    resource::{
        NameReason, credentials_name,
        gate::{GateFault, GateReport},
    },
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
async fn secrets_of(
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

/// A provider answers a gate with a bare 500, and tells the cause to its log alone.
pub(super) async fn provider_error(
    cluster: &Cluster,
    subject: &Subject<'_>,
    facts: &Facts,
) -> kube::Result<Option<String>> {
    let is_providers = |fault: &GateFault| matches!(fault, GateFault::Unreadable(_) | GateFault::Refused(_));
    let first_fault = subject.reports(facts).find_map(|(ledger, report)| Some((ledger, report.fault.as_ref()?)));
    let rejects = |report: &GateReport| {
        report.names.as_ref().is_some_and(|names| names.problems.contains_key(&NameReason::Rejected))
    };
    let failing = first_fault.filter(|(_, fault)| is_providers(fault)).map(|(ledger, _)| ledger);
    let Some(ledger) = failing.or_else(|| Some(subject.reports(facts).find(|(_, report)| rejects(report))?.0)) else {
        return Ok(None);
    };
    let pods = facts.live_pods().filter(|pod| pod.zone.as_deref().is_none_or(|zone| ledger.ends_with(zone)));
    let (Some(pod), Some(secrets)) = (pods.last(), secrets_of(cluster, subject, facts).await?) else { return Ok(None) };
    let is_webhook = subject.spec.as_ref().is_ok_and(|spec| spec.provider.webhook_block().is_some());
    let container = if is_webhook { "webhook" } else { render::PROVIDER };
    let log = client::log(&cluster.client, &cluster.pods.path(&pod.name), container, false).await.unwrap_or_default();
    let line = log.lines().rev().find(|line| line.to_lowercase().contains("error"));
    let values = secrets.iter().flat_map(|content| content.data.values());
    Ok(line.map(|line| redact::crash_cause(line, values.map(Vec::as_slice))))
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
