//! The source for Gloo's Proxies.

use super::{
    Access, Kind, Naming, Reach, Reads, Traits,
    description::{reads, resource},
    ingress, service,
};

const KIND: Kind = Kind {
    name: "Proxy",
    label: "proxy",
    resource: resource("gloo.solo.io/v1", "proxies"),
    hosts: &[
        "spec.listeners.httpListener.virtualHosts.domains",
        "spec.listeners.aggregateListener.httpResources.virtualHosts.*.domains",
    ],
    addresses: None,
};
const GLOO: Access = reads(
    "gloo-proxy",
    Reach::Scope,
    &[KIND.resource, resource("gateway.solo.io/v1", "virtualservices"), resource("gateway.solo.io/v1", "gateways")],
);

pub(super) const TRAITS: Traits = Traits {
    own_flags: &["gloo-namespace"],
    filter_flags: &["gloo-namespace"],
    reads: Reads { hostname_annotation: false, templates: true },
    traceable: false,
    check: |source, report| {
        if source.namespaces.is_some() || source.namespace_selector.is_some() {
            let message = "external-dns exits when a Proxy refers to an object that it cannot see, so choose Gloo's own \
                           namespace and every one that has a VirtualService";
            report.warn("spec.source.namespaces", message);
        }
    },
    ..Traits::new("gloo-proxy", Naming::Hosts, &[KIND], &[GLOO, service::ONLY_SERVICES, ingress::INGRESSES])
};
