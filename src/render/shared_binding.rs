//! A ClusterRoleBinding that several operands share. The API server goes through all of them for each request of any
//! client, so thousands would slow the cluster.

use k8s_openapi::{
    api::rbac::v1::{ClusterRoleBinding, RoleRef, Subject},
    apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference},
};

use super::{MANAGED_BY_LABEL, NAME_LABEL, OPERAND, owner_reference, strings};
use crate::resource::{OPERATOR, operand_name};

pub const PREFIX: &str = "external-dns-shared:";
/// While there are fewer ClusterRoleBindings than this, each operand gets its own, which is easier to read.
pub const THRESHOLD: usize = 200;
/// Each change writes the binding whole.
pub const MOST_MEMBERS: usize = 32;

pub fn name(role: &str, number: usize) -> String {
    format!("{PREFIX}{role}:{number}")
}

pub fn role_of(name: &str) -> Option<&str> {
    Some(name.strip_prefix(PREFIX)?.split_once(':')?.0)
}

/// `members` are the names and uids of resources. Each is an owner, so the binding goes with the last of them.
pub fn object<'a>(
    name: &str,
    role_ref: RoleRef,
    namespace: &str,
    members: impl Iterator<Item = (&'a str, Option<&'a str>)>,
) -> ClusterRoleBinding {
    let (mut subjects, mut owners) = (Vec::new(), Vec::new());
    for (resource, uid) in members {
        let (name, namespace) = (operand_name(resource), Some(namespace.into()));
        subjects.push(Subject { kind: "ServiceAccount".into(), name, namespace, api_group: None });
        let owner =
            |uid| OwnerReference { controller: None, block_owner_deletion: None, ..owner_reference(resource, uid) };
        owners.extend(uid.map(owner));
    }
    let metadata = ObjectMeta {
        name: Some(name.into()),
        labels: Some(strings([(NAME_LABEL, OPERAND), (MANAGED_BY_LABEL, OPERATOR)])),
        owner_references: Some(owners),
        ..ObjectMeta::default()
    };
    ClusterRoleBinding { metadata, role_ref, subjects: Some(subjects) }
}
