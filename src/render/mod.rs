//! From a valid spec and facts about the cluster to Kubernetes objects. Nothing here does I/O.

mod bindings;
mod containers;
mod deployment;

use std::{collections::BTreeMap, fmt::Write};

pub use bindings::{Binding, Coverage, bindings};
pub use containers::{METRICS_PORT_NAME, arguments};
pub use deployment::{Facts, State, deployment};
use k8s_openapi::ByteString;
use serde_json::{Value, json};

use crate::api::{
    self, Context, OPERATOR,
    providers::{MINTED_SECRET, SecretData},
};

pub const NAME_LABEL: &str = "app.kubernetes.io/name";
pub const INSTANCE_LABEL: &str = "app.kubernetes.io/instance";
pub const MANAGED_BY_LABEL: &str = "app.kubernetes.io/managed-by";
/// The value of [`NAME_LABEL`] on everything of an operand.
pub const OPERAND: &str = "external-dns";

/// A digest of what was last applied. It spares a converged object any write, across restarts too.
pub const APPLIED: &str = "externaldns.olm.openshift.io/applied";
/// On the credentials: which Secret they were made from, for which provider.
pub const ORIGIN: &str = "externaldns.olm.openshift.io/origin";
/// On the credentials: the version of that Secret.
pub const ORIGIN_VERSION: &str = "externaldns.olm.openshift.io/origin-version";
/// On the Deployment: the resource's generation and a digest of its spec.
pub const SPEC: &str = "externaldns.olm.openshift.io/spec";
/// On the Deployment: its [`State`].
pub const STATE: &str = "externaldns.olm.openshift.io/state";
/// On the Deployment: its [`Coverage`].
pub const COVERAGE: &str = "externaldns.olm.openshift.io/coverage";
/// On the Deployment: the records that it may touch, which a held operand goes on touching whatever its spec says.
pub const CLAIM: &str = "externaldns.olm.openshift.io/claim";
/// On the Deployment: the guarded values that it runs with.
pub const GUARDED: &str = "externaldns.olm.openshift.io/guarded";

pub const CREDENTIALS_REQUEST_NAMESPACE: &str = "openshift-cloud-credential-operator";

/// A short digest that is the same in every release.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, bytes.as_ref());
    digest.as_ref().iter().take(10).fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

fn encoded(data: &SecretData) -> Value {
    json!(data.iter().map(|(key, value)| (key, ByteString(value.clone()))).collect::<BTreeMap<_, _>>())
}

pub fn data_digest(data: &SecretData) -> String {
    digest(encoded(data).to_string())
}

fn labels(resource: &str) -> Value {
    json!({NAME_LABEL: OPERAND, INSTANCE_LABEL: resource, MANAGED_BY_LABEL: OPERATOR})
}

pub fn owner_reference(resource: &str, uid: &str) -> Value {
    json!({
        "apiVersion": api::API_VERSION, "kind": api::KIND, "name": resource, "uid": uid,
        "controller": true, "blockOwnerDeletion": true,
    })
}

fn metadata(cx: &Context<'_>, uid: &str, name: &str, annotations: Value) -> Value {
    let mut metadata = json!({
        "name": name,
        "namespace": cx.settings.namespace,
        "labels": labels(cx.name),
        "ownerReferences": [owner_reference(cx.name, uid)],
    });
    metadata["annotations"] = annotations;
    metadata
}

pub fn service_account(cx: &Context<'_>, uid: &str) -> Value {
    let mut annotations = json!(cx.spec.workload().service_account_annotations);
    annotations[APPLIED] = digest(annotations.to_string()).into();
    let metadata = metadata(cx, uid, &api::operand_name(cx.name), annotations);
    json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})
}

/// Everything but the source Secret's content that decides what the credentials hold.
pub fn credentials_origin(cx: &Context<'_>, secret: &str) -> String {
    let provider = &cx.spec.provider;
    let identity = if provider.is_keyless() { "+WorkloadIdentity" } else { "" };
    format!("{:?}{identity}{}/{secret}", provider.kind, provider.block().credentials_variant(cx.spec))
}

/// The operand's own copy of its credentials, made from `version` of `secret`.
pub fn credentials(cx: &Context<'_>, uid: &str, secret: &str, version: &str, data: &SecretData) -> Value {
    let annotations =
        json!({ORIGIN: credentials_origin(cx, secret), ORIGIN_VERSION: version, APPLIED: data_digest(data)});
    let metadata = metadata(cx, uid, &api::credentials_name(cx.name), annotations);
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": encoded(data)})
}

/// Asks OpenShift to mint credentials. All resources of one provider share it, so it has no owner.
pub fn credentials_request(cx: &Context<'_>) -> Value {
    const API_VERSION: &str = "cloudcredential.openshift.io/v1";
    let provider = &cx.spec.provider;
    let mut provider_spec = provider.block().credentials_request(cx.platform);
    if let Some((list, entry)) = provider.block().extra_permission(cx.spec)
        && let Some(entries) = provider_spec[list].as_array_mut()
    {
        entries.push(entry);
    }
    provider_spec["apiVersion"] = API_VERSION.into();
    json!({
        "apiVersion": API_VERSION,
        "kind": "CredentialsRequest",
        "metadata": {
            "name": format!("externaldns-credentials-request-{}", provider.kind.field()),
            "namespace": CREDENTIALS_REQUEST_NAMESPACE,
        },
        "spec": {
            "providerSpec": provider_spec,
            "secretRef": {"name": MINTED_SECRET, "namespace": cx.settings.namespace},
            "serviceAccountNames": [OPERATOR],
        },
    })
}
