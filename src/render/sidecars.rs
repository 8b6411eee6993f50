//! The native sidecars, which start before external-dns and stop after it.

use k8s_openapi::{
    api::core::v1::{Container, HTTPGetAction, Probe, ResourceRequirements, VolumeMount},
    apimachinery::pkg::{api::resource::Quantity, util::intstr::IntOrString},
};

use super::{Coverage, canonical, containers::container, volumes::Volumes};
use crate::{
    names::Reading,
    resource::{
        Context,
        gate::GateSettings,
        launch::{Arguments, VIEW_DIR},
        sources::NAMESPACES,
    },
    syntax::text::distinct,
};

/// The name of the view's container.
pub const VIEW: &str = "view";
pub(super) const KUBECONFIG: &str = "/var/run/view/kubeconfig";
pub(super) const VIEW_HEALTH_PORT: u16 = 7978;

/// Resources whose annotations external-dns does not read, unless they ask for names.
const WITHOUT_ANNOTATIONS: [&str; 4] = ["endpoints", "endpointslices", "namespaces", "nodes"];

pub(super) fn has_view(cx: &Context<'_>, coverage: &Coverage) -> bool {
    let source = &cx.spec.source;
    coverage.is_scoped() || source.view_filter(cx.dialect()).is_some() || !source.annotation_aliases().is_empty()
}

/// The folder where the view leaves a kubeconfig.
pub(super) fn kubeconfig(volumes: &mut Volumes) -> VolumeMount {
    volumes.empty("view", VIEW_DIR)
}

pub(super) fn as_sidecar(container: Container) -> Container {
    Container { restart_policy: Some("Always".into()), ..container }
}

pub(super) fn probe(path: &str, port: u16, period_seconds: i32) -> Probe {
    let action =
        HTTPGetAction { path: Some(path.into()), port: IntOrString::Int(port.into()), ..HTTPGetAction::default() };
    Probe { http_get: Some(action), period_seconds: Some(period_seconds), ..Probe::default() }
}

pub(super) fn requests(cpu: &str, memory: &str) -> ResourceRequirements {
    let amounts = [("cpu", cpu), ("memory", memory)].map(|(name, amount)| (name.to_owned(), Quantity(amount.into())));
    ResourceRequirements { requests: Some(amounts.into()), ..ResourceRequirements::default() }
}

/// Without a gate the namespaces are arguments, so a change of scope is one restart and is never seen half done.
fn view_arguments(cx: &Context<'_>, coverage: &Coverage, gate: Option<&GateSettings>) -> Arguments {
    let mut args = Arguments(vec!["view".into()]);
    args.flag("write-kubeconfig", KUBECONFIG);
    args.flag("health-probe-bind-addr", format!(":{VIEW_HEALTH_PORT}"));
    let filter = cx.spec.source.view_filter(cx.dialect());
    args.flags("annotation-filter", filter.iter().map(|(resource, selector)| format!("{resource}={selector}")));
    args.flags("gate", gate.map(canonical));
    let (has_aliases, kinds) = (!cx.spec.source.annotation_aliases().is_empty(), cx.spec.source.kinds(cx.dialect()));
    args.flags("reading", (gate.is_some() || has_aliases).then(|| canonical(&Reading::of(cx.spec, cx.dialect()))));
    for access in cx.access() {
        for resource in access.resources {
            // The view can alter, and the gate can look up, only what the view holds.
            let asks = kinds.iter().any(|(_, kind)| kind.resource == *resource);
            let is_altered = filter.as_ref().is_some_and(|filter| filter.0 == *resource)
                || (has_aliases && (asks || !WITHOUT_ANNOTATIONS.contains(&resource.plural)))
                || (gate.is_some() && (asks || (access == NAMESPACES && cx.spec.selects_tenants())));
            match coverage.of(access.reach).map(|names| names.iter().map(String::as_str).collect::<Vec<_>>()) {
                Some(_) if gate.is_some() => {}
                // The view refuses to start on this, should anyone scale it up.
                Some(names) if names.is_empty() => args.flag("merge", format!("{resource}=")),
                // The kernel bounds the length of one argument.
                Some(names) => {
                    args.flags("merge", names.chunks(500).map(|part| format!("{resource}={}", part.join(","))));
                }
                None if is_altered => args.flag("mirror", resource),
                None => args.flag("forward", resource),
            }
            args.flags("status-updates", access.updates_status.then_some(resource));
        }
    }
    Arguments(distinct(args.0))
}

pub(super) fn view(
    cx: &Context<'_>,
    coverage: &Coverage,
    gate: Option<&GateSettings>,
    volumes: &mut Volumes,
) -> Container {
    let base = container(cx, VIEW, &cx.settings.view_image, &view_arguments(cx, coverage, gate).0);
    as_sidecar(Container {
        volume_mounts: Some(vec![VolumeMount { read_only: None, ..kubeconfig(volumes) }, volumes.token()]),
        // external-dns starts only after this passes. Restarting the view would not make a namespace readable.
        startup_probe: Some(Probe { failure_threshold: Some(86400), ..probe("/readyz", VIEW_HEALTH_PORT, 1) }),
        readiness_probe: Some(probe("/readyz", VIEW_HEALTH_PORT, 10)),
        // A ResourceQuota on limits wants one for every container, and the view never holds more than external-dns does.
        resources: base
            .resources
            .clone()
            .or_else(|| cx.spec.workload().resources.is_none().then(|| requests("5m", "32Mi"))),
        ..base
    })
}
