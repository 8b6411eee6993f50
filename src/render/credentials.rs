//! The operand's copy of its credentials, and the request that has OpenShift mint them.

use std::collections::BTreeMap;

use k8s_openapi::{
    ByteString,
    api::core::v1::{Secret, SecretReference},
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use serde::Serialize;
use serde_json::Value;

use super::{APPLIED, ORIGIN, ORIGIN_VERSION, canonical, digest, metadata, strings};
use crate::resource::{
    Context, OPERATOR, credentials_name,
    providers::{MINTED_SECRET, Origin, SecretData},
};

pub const CREDENTIALS_REQUEST_NAMESPACE: &str = "openshift-cloud-credential-operator";

fn encoded(data: &SecretData) -> BTreeMap<String, ByteString> {
    data.iter().map(|(key, value)| (key.clone(), ByteString(value.clone()))).collect()
}

pub fn data_digest(data: &SecretData) -> String {
    digest(canonical(&encoded(data)))
}

/// The copy that is made from `version` of `secret`.
pub fn credentials(cx: &Context<'_>, uid: &str, secret: &str, version: &str, data: &SecretData) -> Secret {
    copy((cx.name, uid), &cx.settings.namespace, &Origin::of(cx, secret), version, data)
}

/// The same without a spec, for a resource's name and uid.
pub fn copy((name, uid): (&str, &str), namespace: &str, origin: &Origin, version: &str, data: &SecretData) -> Secret {
    let annotations =
        strings([(ORIGIN, origin.to_string()), (ORIGIN_VERSION, version.into()), (APPLIED, data_digest(data))]);
    let metadata = metadata(name, uid, namespace, credentials_name(name), annotations);
    Secret { metadata, data: Some(encoded(data)), ..Secret::default() }
}

/// OpenShift's kind of that name, which k8s-openapi lacks.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CredentialsRequest {
    pub api_version: &'static str,
    kind: &'static str,
    pub metadata: ObjectMeta,
    spec: RequestSpec,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct RequestSpec {
    /// Its schema differs from cloud to cloud.
    provider_spec: Value,
    secret_ref: SecretReference,
    service_account_names: [&'static str; 1],
}

/// All resources of one provider share it, so it has no owner.
pub fn credentials_request(cx: &Context<'_>) -> CredentialsRequest {
    const API_VERSION: &str = "cloudcredential.openshift.io/v1";
    let provider = &cx.spec.provider;
    let mut provider_spec = provider.block().credentials_request(cx.platform);
    if let Some((list, entry)) = provider.block().extra_permission(cx.spec)
        && let Some(entries) = provider_spec[list].as_array_mut()
    {
        entries.push(entry);
    }
    provider_spec["apiVersion"] = API_VERSION.into();
    let metadata = ObjectMeta {
        name: Some(format!("externaldns-credentials-request-{}", provider.kind.field())),
        namespace: Some(CREDENTIALS_REQUEST_NAMESPACE.into()),
        ..ObjectMeta::default()
    };
    let secret_ref =
        SecretReference { name: Some(MINTED_SECRET.into()), namespace: Some(cx.settings.namespace.clone()) };
    let spec = RequestSpec { provider_spec, secret_ref, service_account_names: [OPERATOR] };
    CredentialsRequest { api_version: API_VERSION, kind: "CredentialsRequest", metadata, spec }
}
