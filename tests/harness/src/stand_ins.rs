//! Other projects' APIs, served by the real API server through CRDs that accept anything.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{api, until};

#[derive(Clone, Copy)]
pub struct StandIn<'a> {
    group: &'a str,
    kind: &'a str,
    versions: &'a [&'a str],
    scope: &'static str,
}

const fn namespaced<'a>(group: &'a str, kind: &'a str, versions: &'a [&'a str]) -> StandIn<'a> {
    StandIn { group, kind, versions, scope: "Namespaced" }
}

const GATEWAY_API: &str = "gateway.networking.k8s.io";
pub const ROUTE: StandIn = namespaced("route.openshift.io", "Route", &["v1"]);
pub const DNS_ENDPOINT: StandIn = namespaced("externaldns.k8s.io", "DNSEndpoint", &["v1alpha1"]);
pub const GATEWAY: StandIn = namespaced(GATEWAY_API, "Gateway", &["v1"]);
pub const HTTP_ROUTE: StandIn = namespaced(GATEWAY_API, "HTTPRoute", &["v1"]);
pub const GRPC_ROUTE: StandIn = namespaced(GATEWAY_API, "GRPCRoute", &["v1", "v1alpha2"]);
pub const EXTERNAL_SECRET: StandIn = namespaced("external-secrets.io", "ExternalSecret", &["v1"]);
pub const CREDENTIALS_REQUEST: StandIn = namespaced("cloudcredential.openshift.io", "CredentialsRequest", &["v1"]);
pub const INFRASTRUCTURE: StandIn =
    StandIn { scope: "Cluster", ..namespaced("config.openshift.io", "Infrastructure", &["v1"]) };
pub const OPENSHIFT: StandIn =
    StandIn { scope: "Cluster", ..namespaced("operator.openshift.io", "OpenShiftAPIServer", &["v1"]) };

pub fn serve_sources() {
    [ROUTE, DNS_ENDPOINT, GATEWAY, HTTP_ROUTE, GRPC_ROUTE].iter().for_each(StandIn::serve);
}

/// Serves each `(apiVersion, kind)`.
pub fn serve_kinds(kinds: &BTreeSet<(&str, &str)>) {
    let each = |act: fn(&StandIn<'_>)| {
        for (api_version, kind) in kinds {
            let (group, version) = api_version.split_once('/').unwrap();
            act(&namespaced(group, kind, &[version]));
        }
    };
    each(|stand_in| drop(api::apply(&stand_in.definition())));
    each(|stand_in| until(stand_in.kind, || stand_in.is_served()));
}

impl StandIn<'_> {
    fn definition(&self) -> Value {
        let plural = api::plural(self.kind);
        let version = |name: &&str| {
            let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
            // Tests write the others' status together with the object.
            let subresources = if self.kind == "DNSEndpoint" { json!({"status": {}}) } else { json!({}) };
            json!({"name": name, "served": true, "storage": *name == self.versions[0], "schema": schema, "subresources": subresources})
        };
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.{}", self.group), "annotations": {"api-approved.kubernetes.io": "unapproved, a test"}},
            "spec": {
                "group": self.group,
                "scope": self.scope,
                "names": {"kind": self.kind, "plural": plural},
                "versions": self.versions.iter().map(version).collect::<Vec<_>>(),
            },
        })
    }

    fn is_served(&self) -> bool {
        let discovery = api::get(&format!("/apis/{}/{}", self.group, self.versions[0])).unwrap_or_default();
        discovery.to_string().contains(&format!("\"{}\"", self.kind))
    }

    pub fn serve(&self) {
        api::apply(&self.definition());
        until(self.kind, || self.is_served());
    }

    pub fn remove(&self) {
        let path = api::path_of(&self.definition());
        api::delete(&path);
        until(self.kind, || api::get(&path).is_none() && !self.is_served());
    }

    /// An object of this kind, with `fields` beside its metadata.
    pub fn object(&self, namespace: &str, name: &str, fields: &Value) -> Value {
        let mut object = json!({"apiVersion": format!("{}/{}", self.group, self.versions[0]), "kind": self.kind, "metadata": {"name": name}});
        if self.scope == "Namespaced" {
            object["metadata"]["namespace"] = namespace.into();
        }
        crate::chart::merged(object, fields)
    }
}
