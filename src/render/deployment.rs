//! The operand's Deployment.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    CLAIM, COVERAGE, Coverage, GUARDED, INSTANCE_LABEL, NAME_LABEL, OPERAND, STATE, containers, digest, labels,
    metadata,
};
use crate::api::{self, Context, Guarded, ownership::Claim};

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
        if coverage.is_empty() {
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

pub fn deployment(cx: &Context<'_>, facts: &Facts<'_>) -> Value {
    let workload = cx.spec.workload();
    let parts = containers::parts(cx, facts.coverage);
    let state = State::of(cx, facts.coverage);

    let mut pod_labels = labels(cx.name);
    let own_labels = workload.pod_labels.iter().map(|(key, value)| (key.as_str(), value.as_str()));
    for (key, value) in own_labels.chain(parts.labels.iter().copied()) {
        pod_labels[key] = value.into();
    }
    // external-dns reads each of these once, at start-up, so a change must make a new pod.
    let identity = &workload.service_account_annotations;
    let identity = (!identity.is_empty()).then(|| digest(json!(identity).to_string()));
    let mut pod_annotations = json!(workload.pod_annotations);
    for (key, value) in [
        ("credentials-secret-hash", facts.credentials_digest),
        ("trusted-ca-configmap-hash", facts.trusted_ca_digest),
        ("service-account-hash", identity.as_deref()),
    ] {
        if let Some(value) = value {
            pod_annotations[format!("{}/{key}", api::GROUP)] = value.into();
        }
    }

    let annotations = json!({
        STATE: state,
        COVERAGE: json!(facts.coverage).to_string(),
        CLAIM: json!(Claim::of(cx.name, cx.spec)).to_string(),
        GUARDED: json!(Guarded::of(cx)).to_string(),
    });
    let mut deployment = json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": metadata(cx, facts.uid, &api::operand_name(cx.name), annotations),
        "spec": {
            "replicas": state.replicas(),
            "revisionHistoryLimit": 2,
            "strategy": {"type": "Recreate"},
            // The OpenShift operator's selector, which cannot be changed.
            "selector": {"matchLabels": {NAME_LABEL: OPERAND, INSTANCE_LABEL: cx.name}},
            "template": {"metadata": {"labels": pod_labels, "annotations": pod_annotations}},
        },
    });
    deployment["spec"]["template"]["spec"] = pod(cx, parts);
    deployment
}

fn pod(cx: &Context<'_>, parts: containers::Parts) -> Value {
    let workload = cx.spec.workload();
    let mut security = json!({"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}});
    // The upstream image names no user. OpenShift assigns one, and refuses any other.
    if !cx.platform.openshift {
        for field in ["runAsUser", "runAsGroup", "fsGroup"] {
            security[field] = 65532.into();
        }
    }
    let mut node_selector = workload.node_selector.clone();
    node_selector.entry("kubernetes.io/os".into()).or_insert_with(|| "linux".into());
    let control_plane =
        json!([{"key": "node-role.kubernetes.io/master", "operator": "Exists", "effect": "NoSchedule"}]);

    let mut pod = json!({
        "serviceAccountName": api::operand_name(cx.name),
        "automountServiceAccountToken": parts.sidecars.is_empty(),
        // A Service's variables, such as EXTERNAL_DNS_RFC2136_PORT, would be read as flags.
        "enableServiceLinks": false,
        "securityContext": security,
        "nodeSelector": node_selector,
        "tolerations": workload.tolerations.as_ref().map_or(control_plane, |tolerations| json!(tolerations)),
        "affinity": workload.affinity,
        "priorityClassName": workload.priority_class_name.as_ref().filter(|name| !name.is_empty()),
        "imagePullSecrets": api::distinct(workload.image_pull_secrets.iter().map(|secret| &secret.name))
            .into_iter().map(|name| json!({"name": name})).collect::<Vec<_>>(),
    });
    pod["initContainers"] = parts.sidecars.into();
    pod["containers"] = parts.containers.into();
    pod["volumes"] = parts.volumes.into();
    drop_empty_fields(&mut pod);
    for list in ["initContainers", "containers"] {
        pod.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().for_each(drop_empty_fields);
    }
    pod
}

fn drop_empty_fields(object: &mut Value) {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| match value {
            Value::Null => false,
            Value::Array(items) => !items.is_empty(),
            Value::Object(fields) => !fields.is_empty(),
            _ => true,
        });
    }
}
