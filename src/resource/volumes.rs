//! Volumes that a resource adds to its pod: those kinds of Kubernetes' that can reach nothing of the node.

use std::path::Path;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Volume {
    /// The name that mounts refer to.
    pub name: String,
    /// A Secret in the operator's namespace. A change there does not restart the pod.
    pub secret: Option<SecretVolume>,
    /// A ConfigMap in the operator's namespace. A change there does not restart the pod.
    pub config_map: Option<ConfigMapVolume>,
    /// An empty folder that lasts as long as the pod.
    pub empty_dir: Option<EmptyDir>,
    /// Tokens of the pod's ServiceAccount, for a service that takes them in place of a key.
    pub projected: Option<Projected>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct SecretVolume {
    /// The Secret's name.
    pub secret_name: String,
    /// The keys to present. Default: all, each under its own name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Item>,
    /// The files' permissions. Default: 420, which is 0644.
    #[schemars(range(min = 0, max = 511))]
    pub default_mode: Option<i32>,
    /// Lets the pod start without it.
    pub optional: Option<bool>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct ConfigMapVolume {
    /// The ConfigMap's name.
    pub name: String,
    /// The keys to present. Default: all, each under its own name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Item>,
    /// The files' permissions. Default: 420, which is 0644.
    #[schemars(range(min = 0, max = 511))]
    pub default_mode: Option<i32>,
    /// Lets the pod start without it.
    pub optional: Option<bool>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Item {
    /// The key.
    pub key: String,
    /// Its file's path within the volume.
    pub path: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct EmptyDir {
    /// Memory, or empty for the node's disk.
    pub medium: Option<String>,
    /// The most that it may hold.
    pub size_limit: Option<Quantity>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Projected {
    /// One entry for each token.
    pub sources: Vec<Projection>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Projection {
    /// The token.
    pub service_account_token: Token,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    /// Whom it is for, such as sts.amazonaws.com.
    pub audience: String,
    /// Its file's path within the volume.
    pub path: String,
    /// Its lifetime. Default: 3600.
    #[schemars(range(min = 600, max = 31_536_000))]
    pub expiration_seconds: Option<i64>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct VolumeMount {
    /// The name of an entry of spec.workload.volumes.
    pub name: String,
    /// Where it appears in the container.
    pub mount_path: String,
    /// The part of the volume to mount. Default: all.
    pub sub_path: Option<String>,
    /// Forbids writing, which only an emptyDir allows anyway.
    pub read_only: Option<bool>,
}

impl VolumeMount {
    pub fn holds(&self, file: &str) -> bool {
        Path::new(file).starts_with(&self.mount_path)
    }
}
