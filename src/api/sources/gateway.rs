use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Access, Naming, Reach, Source, Traits, resource};
use crate::api::Dialect;

const V1: &str = "gateway.networking.k8s.io/v1";
const GATEWAYS: Access = Access { role: "gateways", reach: Reach::Gateways, resources: &[resource(V1, "gateways")] };
/// A Gateway can allow routes by their namespace's labels.
const NAMESPACES: Access =
    Access { role: "namespaces", reach: Reach::Cluster, resources: &[resource("v1", "namespaces")] };
const HTTP_ROUTES: Access =
    Access { role: "gateway-httproute", reach: Reach::Scope, resources: &[resource(V1, "httproutes")] };
const GRPC_ROUTES: Access =
    Access { role: "gateway-grpcroute", reach: Reach::Scope, resources: &[resource(V1, "grpcroutes")] };
const ALPHA_GRPC_ROUTES: Access =
    Access { resources: &[resource("gateway.networking.k8s.io/v1alpha2", "grpcroutes")], ..GRPC_ROUTES };

pub(super) const HTTP: Traits = Traits {
    name: "gateway-httproute",
    options: ("gateway", |source| source.gateway_namespaces().is_some()),
    own_flags: &["gateway-*"],
    naming: Naming::Hosts,
    spec_fields: "CommonRouteSpec ParentRefs Hostnames Rules",
    status_fields: "RouteStatus Parents",
    also_yields: |_, _| false,
    access: |_, _| vec![HTTP_ROUTES, GATEWAYS, NAMESPACES],
    check: |_, _| {},
    configure: |_, _| {},
};

pub(super) const GRPC: Traits = Traits {
    name: "gateway-grpcroute",
    access: |_, dialect| {
        vec![if dialect == Dialect::V014 { ALPHA_GRPC_ROUTES } else { GRPC_ROUTES }, GATEWAYS, NAMESPACES]
    },
    ..HTTP
};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[schemars(rename = "GatewayOptions")]
pub struct Options {
    /// The namespaces where Gateways are read, within the operator's list. A route whose Gateway is elsewhere is not
    /// published. Default: the namespaces where routes are read.
    pub namespaces: Option<Vec<String>>,
}

impl Source {
    pub fn gateway_namespaces(&self) -> Option<&[String]> {
        self.gateway.as_ref()?.namespaces.as_deref()
    }
}
