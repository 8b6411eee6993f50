//! Settings of the operand's pod.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::core::v1::{Affinity, Toleration},
    apimachinery::pkg::api::resource::Quantity,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Context,
    env::EnvVar,
    operand_name,
    volumes::{Volume, VolumeMount},
};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Workload {
    /// Requests and limits of each container: external-dns, a webhook provider and the view.
    pub resources: Option<Resources>,
    /// Node labels that the pod requires, besides kubernetes.io/os=linux.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub node_selector: BTreeMap<String, String>,
    /// The pod's tolerations. Default: one for node-role.kubernetes.io/master.
    pub tolerations: Option<Vec<Toleration>>,
    /// The pod's affinity.
    pub affinity: Option<Affinity>,
    /// The pod's PriorityClass.
    pub priority_class_name: Option<String>,
    /// Secrets for pulling the pod's images.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub image_pull_secrets: Vec<PullSecret>,
    /// More labels for the pod.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pod_labels: BTreeMap<String, String>,
    /// More annotations for the pod.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pod_annotations: BTreeMap<String, String>,
    /// Annotations for the ServiceAccount external-dns-NAME, such as eks.amazonaws.com/role-arn. A change restarts the
    /// pod.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub service_account_annotations: BTreeMap<String, String>,
    /// More variables for external-dns. Those that set its flags, or that the operator sets, are refused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<EnvVar>,
    /// An existing ServiceAccount in the operator's namespace to run as. The operator binds it to the roles that the
    /// sources need, and does not alter it. Default: external-dns-NAME, which the operator makes.
    pub service_account_name: Option<String>,
    /// More volumes for the pod, each a secret, a configMap, an emptyDir or projected tokens.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub volumes: Vec<Volume>,
    /// Where external-dns finds them. Behind the gate, only the process that reaches the provider has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub volume_mounts: Vec<VolumeMount>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct PullSecret {
    /// The name of a Secret in the operator's namespace.
    pub name: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Resources {
    /// What is reserved: cpu, memory or ephemeral-storage.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub requests: BTreeMap<String, Quantity>,
    /// The most that may be used.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub limits: BTreeMap<String, Quantity>,
}

impl Workload {
    /// The ServiceAccount that the user provides.
    pub fn existing_account(&self) -> Option<&str> {
        self.service_account_name.as_deref().map(str::trim).filter(|name| !name.is_empty())
    }

    /// Whether external-dns has a volume at that path.
    pub fn mounts(&self, file: &str) -> bool {
        self.volume_mounts.iter().any(|mount| mount.holds(file))
    }
}

impl Context<'_> {
    /// The name of the ServiceAccount that the operand runs as.
    pub fn service_account(&self) -> String {
        self.spec.workload().existing_account().map_or_else(|| operand_name(self.name), str::to_owned)
    }
}
