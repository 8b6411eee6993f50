//! The sidecar that runs an out-of-tree provider.

use k8s_openapi::{
    api::core::v1::{Container, ExecAction, HTTPGetAction, Probe, TCPSocketAction, VolumeMount},
    apimachinery::pkg::util::intstr::IntOrString,
};

use super::{
    containers::{self, container, environment},
    sidecars::as_sidecar,
    unless_empty,
    volumes::Volumes,
};
use crate::resource::{Context, probe, providers::webhook::Webhook};

const SCRATCH_DIR: &str = "/tmp";

/// external-dns gives up on its provider after a few attempts, so these come first in the pod.
pub(super) fn containers(cx: &Context<'_>, webhook: &Webhook, volumes: &mut Volumes) -> Vec<Container> {
    [provider(cx, webhook, volumes)].into_iter().chain(webhook.is_awaited().then(|| waiter(cx, webhook))).collect()
}

fn provider(cx: &Context<'_>, webhook: &Webhook, volumes: &mut Volumes) -> Container {
    let has_scratch = webhook.volume_mounts.iter().any(|mount| mount.holds(SCRATCH_DIR));
    let scratch =
        (!has_scratch).then(|| VolumeMount { read_only: Some(false), ..volumes.empty("webhook-tmp", SCRATCH_DIR) });
    let mut mounts: Vec<_> = volumes.trusted_ca(cx).into_iter().chain(scratch).collect();
    mounts.extend(volumes.users(cx, &webhook.volume_mounts));
    let [liveness_probe, readiness_probe] = webhook.probes().map(|written| written.map(probe));
    let base = container(cx, "webhook", webhook.image.trim(), &webhook.args);
    as_sidecar(Container {
        env: unless_empty(environment(cx, &webhook.env)),
        env_from: webhook.credentials.as_ref().map(|_| containers::all_credentials(cx)),
        volume_mounts: Some(mounts),
        resources: webhook.resources.as_ref().map_or_else(|| base.resources.clone(), containers::resources),
        startup_probe: liveness_probe.clone().or_else(|| readiness_probe.clone()).map(until_started),
        liveness_probe,
        readiness_probe,
        ..base
    })
}

/// A provider listens on loopback, which no probe of the kubelet's reaches.
fn waiter(cx: &Context<'_>, webhook: &Webhook) -> Container {
    let args = ["wait-for-provider".to_owned(), format!("--port={}", webhook.port())];
    container(cx, "wait-for-provider", &cx.settings.view_image, &args)
}

/// It gives a slow provider ten minutes before its liveness counts.
fn until_started(probe: Probe) -> Probe {
    Probe {
        initial_delay_seconds: None,
        period_seconds: Some(1),
        failure_threshold: Some(600),
        success_threshold: None,
        ..probe
    }
}

fn probe(written: &probe::Probe) -> Probe {
    Probe {
        http_get: written.http_get.as_ref().map(|request| HTTPGetAction {
            path: request.path.clone(),
            port: IntOrString::Int(request.port),
            scheme: request.scheme.map(|scheme| format!("{scheme:?}")),
            ..HTTPGetAction::default()
        }),
        tcp_socket: written
            .tcp_socket
            .as_ref()
            .map(|socket| TCPSocketAction { port: IntOrString::Int(socket.port), host: None }),
        exec: written.exec.as_ref().map(|exec| ExecAction {
            command: Some(exec.command.iter().map(|word| containers::literal(word)).collect()),
        }),
        initial_delay_seconds: written.initial_delay_seconds.filter(|seconds| *seconds > 0),
        period_seconds: written.period_seconds,
        timeout_seconds: written.timeout_seconds,
        failure_threshold: written.failure_threshold,
        success_threshold: written.success_threshold,
        ..Probe::default()
    }
}
