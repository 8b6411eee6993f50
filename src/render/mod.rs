//! From a valid spec and facts about the cluster to Kubernetes objects.

mod arguments;
mod bindings;
mod containers;
mod credentials;
mod deployment;
mod gate;
mod journal;
mod provider_sidecar;
mod scope_source;
pub mod shared_binding;
mod sidecars;
mod volumes;

use std::collections::BTreeMap;

pub use arguments::{FIRST_METRICS_PORT, arguments};
pub use bindings::{Binding, BindingObject, Coverage, bindings};
pub use containers::METRICS_PORT_NAME;
pub use credentials::{
    CREDENTIALS_REQUEST_NAMESPACE, CredentialsRequest, copy, credentials, credentials_request, data_digest,
};
pub use deployment::{Facts, State, deployment, deployments, layout, zone_prefix};
pub use gate::PROVIDER;
pub use journal::{JournalKind, JournalObject, journal, ledger};
use k8s_openapi::{
    api::core::v1::ServiceAccount,
    apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference},
};
pub use scope_source::ScopeSource;
pub use sidecars::VIEW;

use crate::{
    resource::{self, Context, OPERATOR},
    syntax::digest::{canonical, digest},
};

pub const NAME_LABEL: &str = "app.kubernetes.io/name";
pub const INSTANCE_LABEL: &str = "app.kubernetes.io/instance";
pub const MANAGED_BY_LABEL: &str = "app.kubernetes.io/managed-by";
/// The value of [`NAME_LABEL`] on everything of an operand.
pub const OPERAND: &str = "external-dns";

/// A digest of what was last applied. It spares a converged object any write, across restarts too.
pub const APPLIED: &str = "externaldns.olm.openshift.io/applied";
/// On the credentials, and on the Deployment that they fit: which Secret they are made from, for which provider.
pub const ORIGIN: &str = "externaldns.olm.openshift.io/origin";
/// On the credentials: the version of that Secret.
pub const ORIGIN_VERSION: &str = "externaldns.olm.openshift.io/origin-version";
/// On the Deployment: the resource's generation and a digest of its spec.
pub const SPEC: &str = "externaldns.olm.openshift.io/spec";
/// On the Deployment: its [`State`].
pub const STATE: &str = "externaldns.olm.openshift.io/state";
/// On the Deployment: its [`Coverage`].
pub const COVERAGE: &str = "externaldns.olm.openshift.io/coverage";
/// On a Deployment whose pod follows [`COVERAGE`], the digest of that pod.
pub const EDITION: &str = "externaldns.olm.openshift.io/edition";
/// On the Deployment: the records that it may touch, which a frozen operand goes on touching whatever its spec says.
pub const CLAIM: &str = "externaldns.olm.openshift.io/claim";
/// On the Deployment: the guarded values that it runs with.
pub const GUARDED: &str = "externaldns.olm.openshift.io/guarded";
/// On the Deployment: chosen namespaces that it cannot read and that may have records. It deletes none meanwhile.
pub const UNREAD: &str = "externaldns.olm.openshift.io/unread";
/// On a gated Deployment and its pod: a digest of which zones each of the resource's Deployments has.
pub const LAYOUT: &str = "externaldns.olm.openshift.io/layout";
/// On the pod of each zone after the first: how the name of its ledger ends.
pub const ZONE_LABEL: &str = "externaldns.olm.openshift.io/zone";
/// On the pod: the digest of its credentials.
pub const CREDENTIALS_HASH: &str = "externaldns.olm.openshift.io/credentials-secret-hash";

type Strings = BTreeMap<String, String>;

fn strings<'a, V: Into<String>>(entries: impl IntoIterator<Item = (&'a str, V)>) -> Strings {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect()
}

fn unless_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}

fn labels(resource: &str) -> Strings {
    strings([(NAME_LABEL, OPERAND), (INSTANCE_LABEL, resource), (MANAGED_BY_LABEL, OPERATOR)])
}

pub fn owner_reference(resource: &str, uid: &str) -> OwnerReference {
    OwnerReference {
        api_version: resource::API_VERSION.into(),
        kind: resource::KIND.into(),
        name: resource.into(),
        uid: uid.into(),
        controller: Some(true),
        block_owner_deletion: Some(true),
    }
}

/// Of an object that a resource owns.
fn metadata(resource: &str, uid: &str, namespace: &str, name: String, annotations: Strings) -> ObjectMeta {
    ObjectMeta {
        name: Some(name),
        namespace: Some(namespace.into()),
        labels: Some(labels(resource)),
        annotations: Some(annotations),
        owner_references: Some(vec![owner_reference(resource, uid)]),
        ..ObjectMeta::default()
    }
}

pub fn service_account(cx: &Context<'_>, uid: &str) -> ServiceAccount {
    let mut annotations = cx.spec.workload().service_account_annotations.clone();
    annotations.insert(APPLIED.into(), digest(canonical(&annotations)));
    let metadata = metadata(cx.name, uid, &cx.settings.namespace, resource::operand_name(cx.name), annotations);
    ServiceAccount { metadata, ..ServiceAccount::default() }
}
