//! The source for OpenShift's Routes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Access, Kind, Naming, Reach, Source, Traits,
    description::{reads, resource},
};
use crate::{
    dialect::Dialect,
    syntax::{names, text::narrowed},
};

const FIELD: &str = "spec.source.openshiftRouteOptions.routerName";
const KIND: Kind = Kind {
    name: "Route",
    label: "route",
    resource: resource("route.openshift.io/v1", "routes"),
    hosts: &["spec.host", "status.ingress.host"],
    addresses: Some(&["status.ingress.routerCanonicalHostname"]),
};
const ROUTES: Access = reads("openshift-route", Reach::Scope, &[KIND.resource]);

pub(super) const TRAITS: Traits = Traits {
    options: ("openshiftRouteOptions", |source| source.router_name().is_some()),
    spec_fields: "Host Subdomain Path To AlternateBackends Port TLS WildcardPolicy HTTPHeaders",
    status_fields: "Ingress",
    check: |source, report| {
        let outcome = source.router_name().map_or(Ok(()), names::object_name);
        report.check(FIELD, outcome);
    },
    configure: |source, args| args.flags("openshift-router-name", source.router_name()),
    managed_flags: &["openshift-router-name"],
    dropped: |old, new| {
        vec![(FIELD, narrowed(old.router_name().as_slice(), new.router_name().as_slice(), "Routes on the router"))]
    },
    since: Dialect::V014,
    ..Traits::new("openshift-route", Naming::Hosts, &[KIND], &[ROUTES])
};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "RouteOptions")]
pub struct Options {
    /// The IngressController whose Routes are published, such as default. A name that admits no Route deletes every
    /// record. Without it, each Route's first admitting router is used.
    pub router_name: String,
}

impl Source {
    pub fn router_name(&self) -> Option<&str> {
        self.openshift_route_options.as_ref().map(|options| options.router_name.trim()).filter(|name| !name.is_empty())
    }
}
