//! Settings of the operand's pod.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::core::v1::{Affinity, Toleration},
    apimachinery::pkg::api::resource::Quantity,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{env::EnvVar, providers::SecretReference};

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
    pub image_pull_secrets: Vec<SecretReference>,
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
