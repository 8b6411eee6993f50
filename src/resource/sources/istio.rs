//! The sources for Istio's Gateways and VirtualServices.

use super::{
    Access, Kind, Naming, Reach, Traits,
    description::{reads, resource},
    gateway, ingress, service,
};

const GATEWAY_KIND: Kind = Kind {
    name: "Gateway",
    label: "gateway",
    resource: resource("networking.istio.io/v1", "gateways"),
    hosts: &["spec.servers.hosts"],
    addresses: None,
};
const SERVICE_KIND: Kind = Kind {
    name: "VirtualService",
    label: "virtualservice",
    resource: resource("networking.istio.io/v1", "virtualservices"),
    hosts: &["spec.hosts"],
    addresses: None,
};

const GATEWAYS: Access = reads("istio-gateway", Reach::Scope, &[GATEWAY_KIND.resource]);
const VIRTUAL_SERVICES: Access = reads("istio-virtualservice", Reach::Scope, &[SERVICE_KIND.resource]);
const SHARED_GATEWAYS: Access = Access { reach: Reach::Gateways, ..GATEWAYS };
const SERVICES: Access = Access { reach: Reach::Gateways, ..service::ONLY_SERVICES };
const INGRESSES: Access = Access { reach: Reach::Gateways, ..ingress::INGRESSES };

pub(super) const GATEWAY: Traits = Traits {
    options: gateway::OPTIONS,
    ..Traits::new("istio-gateway", Naming::Hosts, &[GATEWAY_KIND], &[GATEWAYS, SERVICES, INGRESSES])
};

pub(super) const VIRTUAL_SERVICE: Traits = Traits {
    name: "istio-virtualservice",
    kinds: &[SERVICE_KIND],
    roles: &[VIRTUAL_SERVICES, SHARED_GATEWAYS, SERVICES, INGRESSES],
    ..GATEWAY
};
