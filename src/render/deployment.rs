//! The operand's Deployment.

use k8s_openapi::{
    api::{
        apps::v1::{Deployment, DeploymentSpec, DeploymentStrategy},
        core::v1::{
            Affinity, LocalObjectReference, PodSecurityContext, PodSpec, PodTemplateSpec, SeccompProfile, Toleration,
        },
    },
    apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta},
};
use serde::{Deserialize, Serialize};

use super::{
    CLAIM, COVERAGE, CREDENTIALS_HASH, Coverage, EDITION, GUARDED, INSTANCE_LABEL, LAYOUT, NAME_LABEL, OPERAND, STATE,
    ZONE_LABEL, canonical,
    containers::{self, Parts},
    digest,
    gate::{self, Slot},
    labels, metadata, scope_source, strings, unless_empty,
};
use crate::{
    resource::{Context, launch::Launch, operand_name},
    rules::{Guarded, ownership::Claim},
    syntax::text::distinct,
};

/// Whether the operand runs, and if not, why.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, PartialEq, Eq)]
pub enum State {
    #[default]
    Running,
    Suspended,
    NoNamespaces,
    OwnershipClash,
}

impl State {
    pub fn of(cx: &Context<'_>, coverage: &Coverage) -> Self {
        if coverage.is_empty() && !cx.spec.has_gate() {
            Self::NoNamespaces
        } else if cx.spec.suspend == Some(true) {
            Self::Suspended
        } else {
            Self::Running
        }
    }

    /// Never more than one, since external-dns has no leader election.
    pub fn replicas(self) -> i32 {
        i32::from(self == Self::Running)
    }
}

/// What the Deployment depends on besides the spec.
pub struct Facts<'a> {
    pub uid: &'a str,
    pub coverage: &'a Coverage,
    pub credentials_digest: Option<&'a str>,
    pub trusted_ca_digest: Option<&'a str>,
}

/// A gated pod has a process that ignores SIGTERM, and is killed after this.
const GATED_GRACE_SECONDS: i64 = 5;

/// How the names of the Deployments of a gated resource's further zones begin.
pub fn zone_prefix(resource: &str) -> String {
    operand_name(resource) + "-zone-"
}

/// See [`LAYOUT`].
pub fn layout(cx: &Context<'_>) -> Option<String> {
    let ids: Vec<String> = gate::slots(cx).into_iter().map(|slot| slot.id).collect();
    (!ids.is_empty()).then(|| digest(ids.concat()))
}

/// The one that has the operand's name.
pub fn deployment(cx: &Context<'_>, facts: &Facts<'_>) -> Deployment {
    for_slot(cx, facts, gate::slots(cx).first(), None)
}

/// That one, then those of a gated resource's further zones.
pub fn deployments(cx: &Context<'_>, facts: &Facts<'_>) -> Vec<Deployment> {
    let slots = gate::slots(cx);
    let further = slots.iter().skip(1).map(|slot| for_slot(cx, facts, Some(slot), Some(&slot.id)));
    [deployment(cx, facts)].into_iter().chain(further).collect()
}

fn for_slot(cx: &Context<'_>, facts: &Facts<'_>, slot: Option<&Slot<'_>>, zone: Option<&str>) -> Deployment {
    let (launch, state, layout) = (Launch::of(cx), State::of(cx, facts.coverage), layout(cx));
    let (layout, zone_label) = (layout.map(|layout| (LAYOUT, layout)), zone.map(|zone| (ZONE_LABEL, zone)));
    let annotations = [
        (STATE, format!("{state:?}")),
        (COVERAGE, canonical(facts.coverage)),
        (CLAIM, canonical(&Claim::of(cx.name, cx.spec))),
        (GUARDED, canonical(&Guarded::of(cx))),
    ];
    let mut pod_metadata = pod_metadata(cx, &launch, facts);
    let mut pod = if let Some(slot) = slot {
        pod_metadata.labels.get_or_insert_default().extend(strings(zone_label));
        let annotations = pod_metadata.annotations.get_or_insert_default();
        *annotations = strings(gate::pod_annotations(cx)).into_iter().chain(annotations.clone()).collect();
        annotations.extend(strings(layout.clone()));
        PodSpec {
            termination_grace_period_seconds: Some(GATED_GRACE_SECONDS),
            ..pod(cx, gate::parts(cx, &launch, facts, slot))
        }
    } else {
        pod(cx, containers::parts(cx, &launch, facts.coverage))
    };
    let name = zone.map_or_else(|| operand_name(cx.name), |zone| zone_prefix(cx.name) + zone);
    let edition = slot.and_then(|_| scope_source::attach(cx, facts.coverage, &name, &mut pod));
    let annotations = annotations.into_iter().chain(layout).chain(edition.map(|edition| (EDITION, edition)));
    let spec = DeploymentSpec {
        replicas: Some(state.replicas()),
        revision_history_limit: Some(2),
        strategy: Some(DeploymentStrategy { type_: Some("Recreate".into()), rolling_update: None }),
        // The OpenShift operator's selector, which cannot be changed.
        selector: LabelSelector {
            match_labels: Some(strings(
                [(NAME_LABEL, OPERAND), (INSTANCE_LABEL, cx.name)].into_iter().chain(zone_label),
            )),
            match_expressions: None,
        },
        template: PodTemplateSpec { metadata: Some(pod_metadata), spec: Some(pod) },
        ..DeploymentSpec::default()
    };
    let metadata = metadata(cx.name, facts.uid, &cx.settings.namespace, name, strings(annotations));
    Deployment { metadata, spec: Some(spec), status: None }
}

fn pod_metadata(cx: &Context<'_>, launch: &Launch, facts: &Facts<'_>) -> ObjectMeta {
    let workload = cx.spec.workload();
    let mut labels = labels(cx.name);
    labels.extend(workload.pod_labels.clone());
    labels.extend(strings(launch.provider.pod_labels.iter().copied()));
    // external-dns reads each of these once, at start-up, so a change must make a new pod.
    let identity = &workload.service_account_annotations;
    let identity = (!identity.is_empty()).then(|| digest(canonical(identity)));
    let digests = [
        (CREDENTIALS_HASH, facts.credentials_digest),
        ("externaldns.olm.openshift.io/trusted-ca-configmap-hash", facts.trusted_ca_digest),
        ("externaldns.olm.openshift.io/service-account-hash", identity.as_deref()),
    ];
    let mut annotations = workload.pod_annotations.clone();
    annotations.extend(strings(digests.into_iter().filter_map(|(key, digest)| Some((key, digest?)))));
    ObjectMeta { labels: Some(labels), annotations: Some(annotations), ..ObjectMeta::default() }
}

fn pod(cx: &Context<'_>, parts: Parts) -> PodSpec {
    let workload = cx.spec.workload();
    // The upstream image names no user. OpenShift assigns one, and refuses any other.
    let user = (!cx.platform.openshift).then_some(65532);
    let mut node_selector = workload.node_selector.clone();
    node_selector.entry("kubernetes.io/os".into()).or_insert_with(|| "linux".into());
    let control_plane = Toleration {
        key: Some("node-role.kubernetes.io/master".into()),
        operator: Some("Exists".into()),
        effect: Some("NoSchedule".into()),
        ..Toleration::default()
    };
    let pull_secrets = distinct(workload.image_pull_secrets.iter().map(|secret| secret.name.clone()));
    PodSpec {
        service_account_name: Some(cx.service_account()),
        automount_service_account_token: Some(parts.sidecars.is_empty()),
        // A Service's variables, such as EXTERNAL_DNS_RFC2136_PORT, would be read as flags.
        enable_service_links: Some(false),
        security_context: Some(PodSecurityContext {
            run_as_non_root: Some(true),
            seccomp_profile: Some(SeccompProfile { type_: "RuntimeDefault".into(), localhost_profile: None }),
            run_as_user: user,
            run_as_group: user,
            fs_group: user,
            ..PodSecurityContext::default()
        }),
        node_selector: Some(node_selector),
        tolerations: unless_empty(workload.tolerations.clone().unwrap_or_else(|| vec![control_plane])),
        affinity: workload.affinity.clone().filter(|affinity| *affinity != Affinity::default()),
        priority_class_name: workload.priority_class_name.clone().filter(|name| !name.is_empty()),
        image_pull_secrets: unless_empty(pull_secrets.into_iter().map(|name| LocalObjectReference { name }).collect()),
        init_containers: unless_empty(parts.sidecars),
        containers: parts.containers,
        volumes: unless_empty(parts.volumes.0),
        ..PodSpec::default()
    }
}
