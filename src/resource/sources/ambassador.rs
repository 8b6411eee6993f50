//! The source for Ambassador's Hosts.

use super::{
    Access, Kind, Naming, Reach, Traits,
    description::{reads, resource},
    gateway, service,
};

const KIND: Kind = Kind {
    name: "Host",
    label: "host",
    resource: resource("getambassador.io/v3alpha1", "hosts"),
    hosts: &["spec.hostname"],
    addresses: None,
};
const HOSTS: Access = reads("ambassador-host", Reach::Scope, &[KIND.resource]);
/// external-dns gets each Service by name, and the view lists them.
const SERVICES: Access = Access {
    verbs: &["get", "list", "watch"],
    ..reads("ambassador-service", Reach::Gateways, service::ONLY_SERVICES.resources)
};

pub(super) const TRAITS: Traits = Traits {
    options: gateway::OPTIONS,
    ..Traits::new("ambassador-host", Naming::Content, &[KIND], &[HOSTS, SERVICES])
};
