//! The rules for the operand's pod, so that the API server accepts the Deployment.

mod env;
mod scheduling;
mod volumes;

use std::collections::BTreeMap;

use crate::{
    resource::{Context, GROUP, Report, workload::Resources},
    syntax::{names, quantity, text::quoted},
};

/// They select the operand's pods, or would make it pass for the operator.
const MANAGED_LABELS: [&str; 4] =
    ["app.kubernetes.io/name", "app.kubernetes.io/instance", "app.kubernetes.io/managed-by", "pod-template-hash"];
/// Kubernetes acts on these, to weaken the pod's confinement or to refuse the pod.
const RESERVED_ANNOTATIONS: [&str; 6] = [
    "container.apparmor.security.beta.kubernetes.io/",
    "container.seccomp.security.alpha.kubernetes.io/",
    "seccomp.security.alpha.kubernetes.io/",
    "scheduler.alpha.kubernetes.io/",
    "controller.kubernetes.io/",
    "kubernetes.io/config.",
];
const MOST_ANNOTATION_BYTES: usize = 128 * 1024;

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    volumes::check(cx, report);
    if let Some(resources) = cx.spec.provider.webhook_block().and_then(|webhook| webhook.resources.as_ref()) {
        check_resources(resources, "spec.provider.webhook.resources", ("a container", 6e6), report);
    }
    let Some(workload) = &cx.spec.workload else { return };
    if let Some(resources) = &workload.resources {
        check_resources(resources, "spec.workload.resources", ("external-dns", 16e6), report);
    }
    super::account::check(workload, report);
    scheduling::check(workload, report);
    for (index, secret) in workload.image_pull_secrets.iter().enumerate() {
        report.check(
            format_args!("spec.workload.imagePullSecrets[{index}].name"),
            cx.settings.check_secret_name(&secret.name),
        );
    }
    check_labels(&workload.pod_labels, "spec.workload.podLabels", report);
    for key in workload.pod_labels.keys().filter(|key| MANAGED_LABELS.contains(&key.as_str())) {
        report.refuse("spec.workload.podLabels", format!("{key} is managed by the operator; remove it"));
    }
    check_annotations(&workload.pod_annotations, "spec.workload.podAnnotations", report);
    check_annotations(&workload.service_account_annotations, "spec.workload.serviceAccountAnnotations", report);
    env::check_for_operand(cx, &workload.env, report);
}

fn check_labels(labels: &BTreeMap<String, String>, field: &str, report: &mut Report) {
    for (key, value) in labels {
        report.check(field, names::label_key(key).and_then(|()| names::label_value(value)));
    }
}

fn check_annotations(annotations: &BTreeMap<String, String>, field: &str, report: &mut Report) {
    for key in annotations.keys() {
        report.check(field, names::label_key(key));
        if key.starts_with(GROUP) || RESERVED_ANNOTATIONS.iter().any(|prefix| key.starts_with(prefix)) {
            report.refuse(field, format!("{} is reserved for the operator or for Kubernetes; remove it", quoted(key)));
        }
    }
    if annotations.iter().map(|(key, value)| key.len() + value.len()).sum::<usize>() > MOST_ANNOTATION_BYTES {
        report.refuse(field, format!("is over {MOST_ANNOTATION_BYTES} bytes; shorten it"));
    }
}

/// `least` is the memory in bytes that `program` needs.
fn check_resources(resources: &Resources, field: &str, (program, least): (&str, f64), report: &mut Report) {
    for (side, amounts) in [("requests", &resources.requests), ("limits", &resources.limits)] {
        for (name, amount) in amounts {
            let field = format_args!("{field}.{side}.{name}");
            if !["cpu", "memory", "ephemeral-storage"].contains(&name.as_str()) {
                report.refuse(field, "is not one of cpu, memory and ephemeral-storage");
            }
            let Some(value) = report.check(field, quantity::parse(&amount.0)) else { continue };
            let limit = resources.limits.get(name).and_then(|limit| quantity::parse(&limit.0).ok());
            if limit.is_some_and(|limit| value > limit * (1.0 + 1e-12)) {
                report.refuse(field, "is above its limit; lower it or raise the limit");
            }
            if (side, name.as_str()) == ("limits", "memory") && value > 0.0 && value < least {
                report.refuse(field, format!("{} is too little for {program} to start; give one like 128Mi", amount.0));
            }
        }
    }
}
