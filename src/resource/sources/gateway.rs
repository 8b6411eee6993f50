//! The sources for the Gateway API's routes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Access, Kind, NAMESPACES, Naming, Reach, Source, Traits,
    description::{reads, resource},
};
use crate::dialect::Dialect;

const V1: &str = "gateway.networking.k8s.io/v1";
const ALPHA: &str = "gateway.networking.k8s.io/v1alpha2";
pub(super) const OPTIONS: (&str, fn(&Source) -> bool) = ("gateway", |source| source.gateway_namespaces().is_some());

const HTTP_ROUTE: Kind = Kind {
    name: "HTTPRoute",
    label: "httproute",
    resource: resource(V1, "httproutes"),
    hosts: &["spec.hostnames"],
    addresses: None,
};
const GRPC_ROUTE: Kind =
    Kind { name: "GRPCRoute", label: "grpcroute", resource: resource(V1, "grpcroutes"), ..HTTP_ROUTE };
const ALPHA_GRPC_ROUTE: Kind = Kind { resource: resource(ALPHA, "grpcroutes"), ..GRPC_ROUTE };
const TLS_ROUTE: Kind = Kind { name: "TLSRoute", label: "tlsroute", resource: resource(V1, "tlsroutes"), ..HTTP_ROUTE };
const TCP_ROUTE: Kind =
    Kind { name: "TCPRoute", label: "tcproute", resource: resource(ALPHA, "tcproutes"), hosts: &[], addresses: None };
const UDP_ROUTE: Kind =
    Kind { name: "UDPRoute", label: "udproute", resource: resource(ALPHA, "udproutes"), ..TCP_ROUTE };

const GATEWAYS: Access = reads("gateways", Reach::Gateways, &[resource(V1, "gateways")]);
const HTTP_ROUTES: Access = reads("gateway-httproute", Reach::Scope, &[HTTP_ROUTE.resource]);
const GRPC_ROUTES: Access = reads("gateway-grpcroute", Reach::Scope, &[GRPC_ROUTE.resource]);
const ALPHA_GRPC_ROUTES: Access = Access { resources: &[ALPHA_GRPC_ROUTE.resource], ..GRPC_ROUTES };
const TLS_ROUTES: Access = reads("gateway-tlsroute", Reach::Scope, &[TLS_ROUTE.resource]);
const TCP_ROUTES: Access = reads("gateway-tcproute", Reach::Scope, &[TCP_ROUTE.resource]);
const UDP_ROUTES: Access = reads("gateway-udproute", Reach::Scope, &[UDP_ROUTE.resource]);

/// Namespaces are read because a Gateway can allow routes by their namespace's labels.
pub(super) const HTTP: Traits = Traits {
    options: OPTIONS,
    own_flags: &["gateway-*"],
    spec_fields: "CommonRouteSpec ParentRefs Hostnames Rules",
    status_fields: "RouteStatus Parents",
    filter_flags: &["gateway-name", "gateway-label-filter"],
    since: Dialect::V014,
    ..Traits::new("gateway-httproute", Naming::Hosts, &[HTTP_ROUTE], &[HTTP_ROUTES, GATEWAYS, NAMESPACES])
};

pub(super) const GRPC: Traits = Traits {
    name: "gateway-grpcroute",
    kinds: &[GRPC_ROUTE, ALPHA_GRPC_ROUTE],
    roles: &[GRPC_ROUTES, ALPHA_GRPC_ROUTES, GATEWAYS, NAMESPACES],
    access: Some(|_, dialect| {
        vec![if dialect == Dialect::V014 { ALPHA_GRPC_ROUTES } else { GRPC_ROUTES }, GATEWAYS, NAMESPACES]
    }),
    ..HTTP
};

pub(super) const TLS: Traits = Traits {
    name: "gateway-tlsroute",
    kinds: &[TLS_ROUTE],
    roles: &[TLS_ROUTES, GATEWAYS, NAMESPACES],
    since: Dialect::V022,
    ..HTTP
};

pub(super) const TCP: Traits = Traits {
    name: "gateway-tcproute",
    kinds: &[TCP_ROUTE],
    roles: &[TCP_ROUTES, GATEWAYS, NAMESPACES],
    spec_fields: "CommonRouteSpec ParentRefs Rules",
    ..TLS
};

pub(super) const UDP: Traits =
    Traits { name: "gateway-udproute", kinds: &[UDP_ROUTE], roles: &[UDP_ROUTES, GATEWAYS, NAMESPACES], ..TCP };

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[schemars(rename = "GatewayOptions")]
pub struct Options {
    /// The namespaces where Gateways are read, within the operator's list. For Istio and Ambassador, so are the
    /// Services and Ingresses that give the addresses. A route whose Gateway is elsewhere is not published.
    /// Default: the namespaces where routes are read.
    pub namespaces: Option<Vec<String>>,
}

impl Source {
    pub fn gateway_namespaces(&self) -> Option<&[String]> {
        self.gateway.as_ref()?.namespaces.as_deref()
    }
}
