//! Why a pod crashed, in words that are safe for the status.

use super::{credentials::fetch, pass::Pass, redact};
use crate::{
    api::{self, Spec},
    cluster::workloads::{Pod, Trouble},
};

/// A log and its last words. They are found once: after a rotation, the old secret could no longer be recognised.
pub(super) struct Explained {
    log: String,
    words: String,
}

pub(super) async fn message(pass: &Pass<'_>, spec: Option<&Spec>, pod: &Pod) -> kube::Result<Option<String>> {
    let Some(Trouble::Crashed { container, exit, log, running_again }) = &pod.trouble else { return Ok(None) };
    if *running_again && pass.controller.monitor.has_recovered(pass.name, pod) {
        return Ok(None);
    }
    let headline = format!("the container {container} exited ({exit})");
    if let Some(known) = pass.controller.crashes.lock().get(pass.name).filter(|known| known.log == *log) {
        return Ok(Some(format!("{headline}: {}", known.words)));
    }
    // Without the spec, or with a pod of an earlier one, there is no telling which Secrets the log could show.
    let is_current = pass.deployment().is_some_and(|d| d.current && d.stamp.as_ref() == Some(&pass.stamp));
    let Some(spec) = spec.filter(|_| is_current && !log.trim().is_empty()) else { return Ok(Some(headline)) };

    let mut secrets = Vec::from_iter(fetch(pass.cluster, &api::credentials_name(pass.name)).await?);
    let sidecar = spec.provider.webhook.iter().flat_map(|webhook| &webhook.env);
    for reference in spec.workload().env.iter().chain(sidecar).filter_map(|variable| variable.secret()) {
        let Some(secret) = fetch(pass.cluster, &reference.name).await? else { return Ok(Some(headline)) };
        secrets.push(secret);
    }
    let values = secrets.iter().flat_map(|content| content.1.values());
    let words = redact::last_words(log, values.map(Vec::as_slice));
    let message = format!("{headline}: {words}");
    pass.controller.crashes.lock().insert(pass.name.into(), Explained { log: log.clone(), words });
    Ok(Some(message))
}
