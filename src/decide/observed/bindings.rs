//! What is kept of an operand's bindings.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::metadata::{Meta, Owner};
use crate::{render::shared_binding, resource::operand_name};

/// A RoleBinding or ClusterRoleBinding of an operand.
#[derive(Default, Deserialize, PartialEq)]
#[serde(from = "BindingFields")]
pub struct Binding {
    pub uid: Box<str>,
    pub owners: Box<[Owner]>,
    /// The namespace and name of its subject, if it has just one.
    pub subject: Option<(Box<str>, Box<str>)>,
    /// Of a shared binding, the namespace of all its subjects, unless one of them is no operand's ServiceAccount.
    pub members_namespace: Option<Box<str>>,
    /// Of a shared binding, the resources whose operands it names, in order.
    pub members: Box<[Box<str>]>,
    /// Whether it stands for one resource's place in a shared binding.
    pub is_share: bool,
}

#[derive(Deserialize)]
pub struct BindingFields {
    metadata: Meta,
    #[serde(default)]
    subjects: Vec<Subject>,
}

#[derive(Deserialize)]
struct Subject {
    #[serde(default)]
    kind: Box<str>,
    #[serde(default)]
    namespace: Box<str>,
    name: Box<str>,
}

impl Binding {
    /// The name comes first, so that one resource's bindings are adjacent.
    pub fn key_of(name: &str, namespace: Option<&str>) -> String {
        format!("{name}/{}", namespace.unwrap_or_default())
    }

    pub fn has_member(&self, resource: &str) -> bool {
        self.members.binary_search_by(|member| (**member).cmp(resource)).is_ok()
    }

    /// A member's place in this shared binding, as if it were a binding of its own.
    pub fn share(&self, resource: &str) -> Self {
        Self {
            uid: self.uid.clone(),
            owners: self.owners_named(resource).cloned().collect(),
            subject: self.members_namespace.clone().map(|namespace| (namespace, operand_name(resource).into())),
            is_share: true,
            ..Self::default()
        }
    }

    /// Whether [`Self::share`] is the same for both. It is asked of every member at each write, so it builds neither.
    pub fn has_same_share(&self, other: &Self, resource: &str) -> bool {
        (&self.uid, &self.members_namespace) == (&other.uid, &other.members_namespace)
            && self.owners_named(resource).eq(other.owners_named(resource))
    }

    fn owners_named(&self, resource: &str) -> impl Iterator<Item = &Owner> {
        self.owners.iter().filter(move |owner| *owner.name == *resource)
    }

    pub fn split_key(key: &str) -> (&str, Option<&str>) {
        let (name, namespace) = key.rsplit_once('/').unwrap_or((key, ""));
        (name, Some(namespace).filter(|namespace| !namespace.is_empty()))
    }
}

impl From<BindingFields> for Binding {
    fn from(BindingFields { metadata, subjects }: BindingFields) -> Self {
        let mut binding =
            Self { uid: metadata.uid.into(), owners: metadata.owner_references.into(), ..Self::default() };
        if shared_binding::role_of(&metadata.name).is_none() {
            binding.subject = <[Subject; 1]>::try_from(subjects).ok().map(|[only]| (only.namespace, only.name));
            return binding;
        }
        let (prefix, namespace) = (operand_name(""), subjects.first().map(|first| first.namespace.clone()));
        let accounts = subjects.iter().filter(|subject| &*subject.kind == "ServiceAccount");
        let members: BTreeSet<&str> = accounts.filter_map(|subject| subject.name.strip_prefix(&prefix)).collect();
        binding.members_namespace = namespace.filter(|namespace| {
            members.len() == subjects.len() && subjects.iter().all(|subject| subject.namespace == *namespace)
        });
        binding.members = members.into_iter().map(Box::from).collect();
        binding
    }
}
