use super::{Access, Naming, Reach, Traits, resource};

pub(super) const RESOURCE: super::ApiResource = resource("externaldns.k8s.io/v1alpha1", "dnsendpoints");
const ENDPOINTS: Access = Access { role: "crd", reach: Reach::Scope, resources: &[RESOURCE] };

pub(super) const TRAITS: Traits = Traits {
    name: "crd",
    options: ("", |_| false),
    own_flags: &[],
    naming: Naming::Content,
    spec_fields: "",
    status_fields: "",
    also_yields: |_, _| true,
    access: |_, _| vec![ENDPOINTS],
    check: |_, _| {},
    configure: |_, _| {},
};

impl super::ApiResource {
    /// Whether external-dns writes its status.
    pub fn takes_status_updates(&self) -> bool {
        ENDPOINTS.resources.contains(self)
    }
}
