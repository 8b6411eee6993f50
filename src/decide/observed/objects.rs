//! What is kept of namespaces, the trusted CA bundle and the platform.

use std::{collections::BTreeMap, sync::Arc};

use serde::Deserialize;
use serde_json::Value;

use super::metadata::OnlyMeta;
use crate::{resource::Platform, syntax::digest};

#[derive(Deserialize, PartialEq)]
#[serde(from = "OnlyMeta")]
pub struct Namespace {
    pub labels: BTreeMap<String, String>,
    pub terminating: bool,
}

impl From<OnlyMeta> for Namespace {
    fn from(OnlyMeta { metadata }: OnlyMeta) -> Self {
        Self { labels: metadata.labels, terminating: metadata.deletion_timestamp.is_some() }
    }
}

/// The digest of a ConfigMap's `ca-bundle.crt`, if it has that key.
#[derive(Deserialize, PartialEq)]
#[serde(from = "Value")]
pub struct TrustedCa(pub Option<String>);

impl From<Value> for TrustedCa {
    fn from(config_map: Value) -> Self {
        let bundle = ["data", "binaryData"].into_iter().find_map(|field| config_map[field]["ca-bundle.crt"].as_str());
        Self(bundle.map(digest::digest))
    }
}

/// OpenShift's object of that kind.
#[derive(Deserialize, PartialEq)]
#[serde(from = "Value")]
pub struct Infrastructure(pub Arc<Platform>);

impl From<Value> for Infrastructure {
    fn from(infrastructure: Value) -> Self {
        let status = &infrastructure["status"]["platformStatus"];
        let text =
            |cloud: &str, field: &str| status[cloud][field].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        Self(Arc::new(Platform {
            openshift: true,
            aws_region: text("aws", "region"),
            gcp_project: text("gcp", "projectID"),
            azure_cloud: text("azure", "cloudName"),
        }))
    }
}
