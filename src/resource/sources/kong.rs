//! The source for Kong's TCPIngresses.

use super::{
    Access, Kind, Naming, Reach, Reads, Traits,
    description::{LOAD_BALANCER, reads, resource},
};

const KIND: Kind = Kind {
    name: "TCPIngress",
    label: "tcpingress",
    resource: resource("configuration.konghq.com/v1beta1", "tcpingresses"),
    hosts: &["spec.rules.host"],
    addresses: LOAD_BALANCER,
};
const OBJECTS: Access = reads("kong-tcpingress", Reach::Scope, &[KIND.resource]);

pub(super) const TRAITS: Traits = Traits {
    reads: Reads { hostname_annotation: true, templates: false },
    ..Traits::new("kong-tcpingress", Naming::Hosts, &[KIND], &[OBJECTS])
};
