//! The source for Contour's HTTPProxies.

use super::{
    Access, Kind, Naming, Reach, Traits,
    description::{LOAD_BALANCER, reads, resource},
};

const KIND: Kind = Kind {
    name: "HTTPProxy",
    label: "HTTPProxy",
    resource: resource("projectcontour.io/v1", "httpproxies"),
    hosts: &["spec.virtualhost.fqdn"],
    addresses: LOAD_BALANCER,
};
const OBJECTS: Access = reads("contour-httpproxy", Reach::Scope, &[KIND.resource]);

pub(super) const TRAITS: Traits = Traits::new("contour-httpproxy", Naming::Hosts, &[KIND], &[OBJECTS]);
