//! What describes a source: its flags, its rules, and what it reads.

use std::fmt;

use super::Source;
use crate::{
    dialect::Dialect,
    resource::{Report, launch::Arguments},
};

type Dropped = Vec<(&'static str, Option<String>)>;

/// What holds for a kind of source.
pub struct Traits {
    /// The value of `--source`.
    pub name: &'static str,
    /// The field that holds its options, and whether that is set.
    pub options: (&'static str, fn(&Source) -> bool),
    /// Flags that only it reads. A `*` stands for any text.
    pub own_flags: &'static [&'static str],
    /// The flags that its options set, which `extraArgs` may not hold.
    pub managed_flags: &'static [&'static str],
    /// The flags that decide which records it yields.
    pub filter_flags: &'static [&'static str],
    pub naming: Naming,
    /// The Go names of the fields of its `.Spec` and its `.Status`.
    pub spec_fields: &'static str,
    pub status_fields: &'static str,
    /// Whether it can yield a type of record other than A, AAAA and CNAME.
    pub also_yields: fn(&Source, &str) -> bool,
    /// Every role that it can need. The chart's ClusterRoles are made from these.
    pub roles: &'static [Access],
    /// Those that it needs for these options and this dialect. `None` stands for all of them.
    pub access: Option<fn(&Source, Dialect) -> Vec<Access>>,
    /// The objects that an edit of its options leaves out, each with the field at fault.
    pub dropped: fn(&Source, &Source) -> Dropped,
    pub check: fn(&Source, &mut Report),
    pub configure: fn(&Source, &mut Arguments),
}

impl Traits {
    /// For a source without options or flags of its own.
    pub(super) const fn new(name: &'static str, naming: Naming, roles: &'static [Access]) -> Self {
        Self {
            name,
            options: ("", |_| false),
            own_flags: &[],
            managed_flags: &[],
            filter_flags: &[],
            naming,
            spec_fields: "",
            status_fields: "",
            also_yields: |_, _| false,
            roles,
            access: None,
            dropped: |_, _| Vec::new(),
            check: |_, _| {},
            configure: |_, _| {},
        }
    }
}

/// Where an object's DNS names come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// From a template or an annotation.
    Given,
    /// From its hosts; a template is only a fallback.
    Hosts,
    /// From its content alone.
    Content,
}

/// One of the chart's ClusterRoles, and what it lets an operand read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Access {
    /// The role's name after `external-dns-source-`.
    pub role: &'static str,
    pub reach: Reach,
    pub resources: &'static [ApiResource],
    /// Whether external-dns also writes their status.
    pub updates_status: bool,
}

pub(super) const fn reads(role: &'static str, reach: Reach, resources: &'static [ApiResource]) -> Access {
    Access { role, reach, resources, updates_status: false }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// The source's namespaces.
    Scope,
    /// The namespaces where Gateways are read.
    Gateways,
    /// Objects that have no namespace.
    Cluster,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ApiResource {
    pub api_version: &'static str,
    pub plural: &'static str,
}

pub(super) const fn resource(api_version: &'static str, plural: &'static str) -> ApiResource {
    ApiResource { api_version, plural }
}

impl ApiResource {
    pub fn group(&self) -> &'static str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn takes_status_updates(&self) -> bool {
        super::roles().any(|access| access.updates_status && access.resources.contains(self))
    }

    /// Whether a cluster may lack it.
    pub fn is_optional(&self) -> bool {
        !["v1", "discovery.k8s.io/v1", "networking.k8s.io/v1"].contains(&self.api_version)
    }
}

impl fmt::Display for ApiResource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.api_version, self.plural)
    }
}
