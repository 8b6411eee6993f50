//! The sources for F5's VirtualServers and TransportServers.

use super::{
    Access, Kind, Naming, Reach, Reads, Traits,
    description::{reads, resource},
};

const VIRTUAL_KIND: Kind = Kind {
    name: "VirtualServer",
    label: "f5-virtualserver",
    resource: resource("cis.f5.com/v1", "virtualservers"),
    hosts: &["spec.host", "spec.hostAliases"],
    addresses: Some(&["status.vsAddress"]),
};
const TRANSPORT_KIND: Kind = Kind {
    name: "TransportServer",
    label: "f5-transportserver",
    resource: resource("cis.f5.com/v1", "transportservers"),
    hosts: &["spec.host"],
    ..VIRTUAL_KIND
};
const VIRTUAL_SERVERS: Access = reads("f5-virtualserver", Reach::Scope, &[VIRTUAL_KIND.resource]);
const TRANSPORT_SERVERS: Access = reads("f5-transportserver", Reach::Scope, &[TRANSPORT_KIND.resource]);

pub(super) const VIRTUAL: Traits = Traits {
    reads: Reads { hostname_annotation: false, templates: true },
    traceable: false,
    ..Traits::new("f5-virtualserver", Naming::Hosts, &[VIRTUAL_KIND], &[VIRTUAL_SERVERS])
};

pub(super) const TRANSPORT: Traits =
    Traits { name: "f5-transportserver", kinds: &[TRANSPORT_KIND], roles: &[TRANSPORT_SERVERS], ..VIRTUAL };
