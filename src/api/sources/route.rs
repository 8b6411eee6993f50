use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Access, Naming, Reach, Source, Traits, resource};
use crate::api::syntax::names;

const ROUTES: Access =
    Access { role: "openshift-route", reach: Reach::Scope, resources: &[resource("route.openshift.io/v1", "routes")] };

pub(super) const TRAITS: Traits = Traits {
    name: "openshift-route",
    options: ("openshiftRouteOptions", |source| source.router_name().is_some()),
    own_flags: &[],
    naming: Naming::Hosts,
    spec_fields: "Host Subdomain Path To AlternateBackends Port TLS WildcardPolicy HTTPHeaders",
    status_fields: "Ingress",
    also_yields: |_, _| false,
    access: |_, _| vec![ROUTES],
    check: |source, report| {
        let outcome = source.router_name().map_or(Ok(()), names::object_name);
        report.check("spec.source.openshiftRouteOptions.routerName", outcome);
    },
    configure: |source, launch| launch.flags("openshift-router-name", source.router_name()),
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
