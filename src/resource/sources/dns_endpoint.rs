use super::{
    Access, ApiResource, Naming, Reach, Traits,
    description::{reads, resource},
};

pub(super) const RESOURCE: ApiResource = resource("externaldns.k8s.io/v1alpha1", "dnsendpoints");
const ENDPOINTS: Access = Access { updates_status: true, ..reads("crd", Reach::Scope, &[RESOURCE]) };

pub(super) const TRAITS: Traits = Traits {
    managed_flags: &["crd-source-*"],
    also_yields: |_, _| true,
    ..Traits::new("crd", Naming::Content, &[ENDPOINTS])
};
