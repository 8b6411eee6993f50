use super::{Access, Naming, Reach, Traits, resource};

const ENDPOINTS: Access =
    Access { role: "crd", reach: Reach::Scope, resources: &[resource("externaldns.k8s.io/v1alpha1", "dnsendpoints")] };

pub(super) const TRAITS: Traits = Traits {
    name: "crd",
    options: ("", |_| false),
    own_flags: &[],
    naming: Naming::Content,
    spec_fields: "",
    status_fields: "",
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
