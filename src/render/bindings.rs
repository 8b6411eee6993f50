//! The bindings that let an operand read its sources, and nothing else.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::{self, Context, scope::Names, sources::Reach};

const RBAC: &str = "rbac.authorization.k8s.io";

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

    pub fn is_scoped(&self) -> bool {
        self.sources.is_some() || self.gateways.is_some()
    }

    /// Whether a list has nothing left. external-dns would then delete every record, so it must not run.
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
    for access in cx.spec.source.access(cx.dialect()) {
        let binding = |namespace| Binding { namespace, role: access.role };
        match coverage.of(access.reach) {
            Some(namespaces) => bindings.extend(namespaces.iter().cloned().map(Some).map(binding)),
            None => bindings.push(binding(None)),
        }
    }
    bindings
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
    pub fn role_owner(uid: &str) -> Value {
        json!({"apiVersion": Self::API_VERSION, "kind": "Role", "name": api::OPERATOR, "uid": uid})
    }

    pub fn object(&self, cx: &Context<'_>, owner: &Value) -> Value {
        let mut metadata =
            json!({"name": self.name(cx.name), "labels": super::labels(cx.name), "ownerReferences": [owner]});
        if let Some(namespace) = &self.namespace {
            metadata["namespace"] = namespace.as_str().into();
        }
        json!({
            "apiVersion": Self::API_VERSION,
            "kind": if self.namespace.is_some() { "RoleBinding" } else { "ClusterRoleBinding" },
            "metadata": metadata,
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": format!("external-dns-source-{}", self.role)},
            "subjects": [{"kind": "ServiceAccount", "name": api::operand_name(cx.name), "namespace": cx.settings.namespace}],
        })
    }
}
