//! What is kept of Secrets, and of the ExternalSecrets that make them.

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use serde::Deserialize;
use serde_json::Value;

use super::metadata::{Child, Meta, OnlyMeta, Versioned};
use crate::{
    render,
    resource::providers::{SecretData, cloudflare},
};

/// A Secret that is not one of our copies. Its content is never cached by a watch.
#[derive(Deserialize, PartialEq)]
#[serde(from = "OnlyMeta")]
pub struct SourceSecret {
    pub child: Child,
    pub versioned: Versioned,
    pub is_token: bool,
}

impl From<OnlyMeta> for SourceSecret {
    fn from(fields: OnlyMeta) -> Self {
        // The type is no part of the metadata, but the API server requires this annotation on such a Secret.
        let is_token = fields.metadata.annotations.contains_key("kubernetes.io/service-account.name");
        Self { child: Child::of(&fields.metadata), is_token, versioned: fields.into() }
    }
}

#[derive(Deserialize)]
pub struct SecretFields {
    pub metadata: Meta,
    #[serde(default)]
    data: BTreeMap<String, ByteString>,
}

impl SecretFields {
    fn take_data(&mut self) -> SecretData {
        std::mem::take(&mut self.data).into_iter().map(|(key, value)| (key, value.0)).collect()
    }
}

/// A Secret as it is read on demand.
#[derive(Deserialize)]
#[serde(from = "SecretFields")]
pub struct SecretContent {
    pub version: String,
    pub data: SecretData,
}

impl From<SecretFields> for SecretContent {
    fn from(mut fields: SecretFields) -> Self {
        Self { data: fields.take_data(), version: fields.metadata.resource_version }
    }
}

/// An operand's copy of its credentials.
#[derive(Deserialize, PartialEq)]
#[serde(from = "SecretFields")]
pub struct CredentialsCopy {
    pub child: Child,
    pub uid: Box<str>,
    pub origin: String,
    pub origin_version: String,
    /// The digest of its data, unless someone has altered that.
    pub digest: Option<String>,
    pub has_global_key: bool,
}

impl From<SecretFields> for CredentialsCopy {
    fn from(mut fields: SecretFields) -> Self {
        let data = fields.take_data();
        let actual = render::data_digest(&data);
        let child = Child::of(&fields.metadata);
        let mut annotation = |key: &str| fields.metadata.annotations.remove(key);
        Self {
            child,
            origin: annotation(render::ORIGIN).unwrap_or_default(),
            origin_version: annotation(render::ORIGIN_VERSION).unwrap_or_default(),
            digest: annotation(render::APPLIED).filter(|applied| *applied == actual),
            has_global_key: cloudflare::has_global_key(&data),
            uid: fields.metadata.uid.into(),
        }
    }
}

/// An ExternalSecret: the Secret that it makes, and its own word on how that is going.
#[derive(Deserialize, PartialEq)]
#[serde(from = "Value")]
pub struct ExternalSecret {
    pub target: String,
    pub ready_message: Option<String>,
}

impl From<Value> for ExternalSecret {
    fn from(object: Value) -> Self {
        let target = object["spec"]["target"]["name"].as_str().filter(|name| !name.is_empty());
        let ready = object["status"]["conditions"].as_array().into_iter().flatten().find(|c| c["type"] == "Ready");
        Self {
            target: target.or(object["metadata"]["name"].as_str()).unwrap_or_default().to_owned(),
            ready_message: ready.and_then(|condition| condition["message"].as_str()).map(str::to_owned),
        }
    }
}
