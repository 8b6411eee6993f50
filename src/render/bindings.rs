//! The bindings that let an operand read its sources and tell them of problems, and nothing else.

use k8s_openapi::{
    api::rbac::v1::{ClusterRoleBinding, RoleBinding, RoleRef, Subject},
    apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference},
};
use serde::{Deserialize, Serialize};

use crate::{
    resource::{
        self, Context,
        scope::Names,
        sources::{EVENTS, Reach},
    },
    syntax::text::distinct,
};

pub(super) const RBAC: &str = "rbac.authorization.k8s.io";

/// The namespaces that an operand reads. `None` is all of them.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq, Eq)]
pub struct Coverage {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<Names>,
    /// `None` here is the same as `sources`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gateways: Option<Names>,
}

impl Coverage {
    pub fn of(&self, reach: Reach) -> Option<&Names> {
        match reach {
            Reach::Scope => self.sources.as_ref(),
            Reach::Gateways => self.gateways.as_ref().or(self.sources.as_ref()),
            Reach::Cluster => None,
        }
    }

    /// Each namespace that it names.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.sources, &self.gateways].into_iter().flatten().flatten()
    }

    pub fn is_scoped(&self) -> bool {
        self.sources.is_some() || self.gateways.is_some()
    }

    /// Whether a list has nothing left. Without a gate, external-dns would then delete every record.
    pub fn is_empty(&self) -> bool {
        [&self.sources, &self.gateways].into_iter().flatten().any(Names::is_empty)
    }
}

/// A RoleBinding, or without a namespace a ClusterRoleBinding.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Binding {
    pub namespace: Option<String>,
    pub role: &'static str,
}

pub fn bindings(cx: &Context<'_>, coverage: &Coverage) -> Vec<Binding> {
    let mut bindings = Vec::new();
    let access = cx.access();
    let tells_objects = cx.spec.has_gate() && !cx.spec.is_dry_run() && access.iter().any(|a| a.reach == Reach::Scope);
    for access in access.into_iter().chain(tells_objects.then_some(EVENTS)) {
        let binding = |namespace| Binding { namespace, role: access.role };
        match coverage.of(access.reach) {
            Some(namespaces) => bindings.extend(namespaces.iter().cloned().map(Some).map(binding)),
            None => bindings.push(binding(None)),
        }
    }
    distinct(bindings)
}

pub(super) fn subjects(cx: &Context<'_>) -> Vec<Subject> {
    let (name, namespace) = (cx.service_account(), Some(cx.settings.namespace.clone()));
    vec![Subject { kind: "ServiceAccount".into(), name, namespace, api_group: None }]
}

impl Binding {
    pub const API_VERSION: &str = "rbac.authorization.k8s.io/v1";

    /// How the names of a resource's bindings begin. No resource's name has a colon, so these never collide.
    pub fn prefix(resource: &str) -> String {
        format!("external-dns:{resource}:")
    }

    pub fn resource_of(name: &str) -> Option<&str> {
        name.strip_prefix("external-dns:")?.split_once(':').map(|(resource, _)| resource)
    }

    pub fn name(&self, resource: &str) -> String {
        Self::prefix(resource) + self.role
    }

    /// The chart's Role in a managed namespace, as an owner: the binding then goes when the namespace is taken off the
    /// operator's list, where the operator can no longer reach it.
    pub fn role_owner(uid: &str) -> OwnerReference {
        let (api_version, kind) = (Self::API_VERSION.into(), "Role".into());
        OwnerReference {
            api_version,
            kind,
            name: resource::OPERATOR.into(),
            uid: uid.into(),
            ..OwnerReference::default()
        }
    }

    pub fn role_ref(role: &str) -> RoleRef {
        RoleRef { api_group: RBAC.into(), kind: "ClusterRole".into(), name: format!("external-dns-source-{role}") }
    }

    pub fn object(&self, cx: &Context<'_>, owner: &OwnerReference) -> BindingObject {
        let metadata = ObjectMeta {
            name: Some(self.name(cx.name)),
            namespace: self.namespace.clone(),
            labels: Some(super::labels(cx.name)),
            owner_references: Some(vec![owner.clone()]),
            ..ObjectMeta::default()
        };
        let (role_ref, subjects) = (Self::role_ref(self.role), Some(subjects(cx)));
        match self.namespace {
            Some(_) => BindingObject::Namespaced(RoleBinding { metadata, role_ref, subjects }),
            None => BindingObject::ClusterWide(ClusterRoleBinding { metadata, role_ref, subjects }),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum BindingObject {
    Namespaced(RoleBinding),
    ClusterWide(ClusterRoleBinding),
}

impl BindingObject {
    pub fn metadata(&self) -> &ObjectMeta {
        match self {
            Self::Namespaced(binding) => &binding.metadata,
            Self::ClusterWide(binding) => &binding.metadata,
        }
    }
}
