//! The source for Skipper's RouteGroups.

use super::{
    Access, Kind, Naming, Reach, Traits,
    description::{reads, resource},
};

const KIND: Kind = Kind {
    name: "RouteGroup",
    label: "routegroup",
    resource: resource("zalando.org/v1", "routegroups"),
    hosts: &["spec.hosts"],
    addresses: Some(&["status.loadBalancer.routeGroup.ip", "status.loadBalancer.routeGroup.hostname"]),
};
const OBJECTS: Access = reads("skipper-routegroup", Reach::Scope, &[KIND.resource]);

pub(super) const TRAITS: Traits = Traits {
    managed_flags: &["skipper-*"],
    spec_fields: "Hosts",
    status_fields: "LoadBalancer",
    ..Traits::new("skipper-routegroup", Naming::Hosts, &[KIND], &[OBJECTS])
};
