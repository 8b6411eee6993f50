//! The source for DNSEndpoints, which spell records out.

use super::{
    Access, ApiResource, Kind, Naming, Reach, Traits,
    description::{reads, resource},
};
use crate::dialect::Dialect;

pub(super) const RESOURCE: ApiResource = resource("externaldns.k8s.io/v1alpha1", "dnsendpoints");
const ENDPOINTS: Access = Access { updates_status: true, ..reads("crd", Reach::Scope, &[RESOURCE]) };
const KIND: Kind = Kind {
    name: "DNSEndpoint",
    label: "crd",
    resource: RESOURCE,
    hosts: &["spec.endpoints.dnsName"],
    addresses: Some(&["spec.endpoints.targets"]),
};

pub(super) const TRAITS: Traits = Traits {
    managed_flags: &["crd-source-*"],
    also_yields: |_, _| true,
    since: Dialect::V014,
    ..Traits::new("crd", Naming::Content, &[KIND], &[ENDPOINTS])
};
