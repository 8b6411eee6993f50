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
    /// The objects that ask it for names.
    pub kinds: &'static [Kind],
    pub reads: Reads,
    /// Whether it gives each record its object's set identifier, by which the gate tells who asks for a name.
    pub traceable: bool,
    /// The oldest dialect in which it is offered.
    pub since: Dialect,
    /// The Go names of the fields of its `.Spec` and its `.Status`. With [`ANY_FIELD`] they are not checked.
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
    pub(super) const fn new(
        name: &'static str,
        naming: Naming,
        kinds: &'static [Kind],
        roles: &'static [Access],
    ) -> Self {
        let is_named = !matches!(naming, Naming::Content);
        Self {
            name,
            options: ("", |_| false),
            own_flags: &[],
            managed_flags: &[],
            filter_flags: &[],
            naming,
            kinds,
            reads: Reads { hostname_annotation: is_named, templates: is_named },
            traceable: true,
            since: Dialect::V022,
            spec_fields: ANY_FIELD,
            status_fields: ANY_FIELD,
            also_yields: |_, _| false,
            roles,
            access: None,
            dropped: |_, _| Vec::new(),
            check: |_, _| {},
            configure: |_, _| {},
        }
    }
}

pub const ANY_FIELD: &str = "*";

/// Which of the ways to name an object a source heeds.
#[derive(Clone, Copy)]
pub struct Reads {
    pub hostname_annotation: bool,
    pub templates: bool,
}

/// A kind of object that asks for names. A path has dots between its fields, and walks through lists. In it, `*` is
/// every value of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    pub name: &'static str,
    /// What external-dns calls it in an ownership record.
    pub label: &'static str,
    pub resource: ApiResource,
    /// The paths of its own host names.
    pub hosts: &'static [&'static str],
    /// The paths of what gives it an address, besides the target annotation. `None` if other objects do.
    pub addresses: Option<&'static [&'static str]>,
}

pub(super) const LOAD_BALANCER: Option<&[&str]> =
    Some(&["status.loadBalancer.ingress.ip", "status.loadBalancer.ingress.hostname"]);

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
    /// What the role allows on the resources themselves.
    pub verbs: &'static [&'static str],
}

pub(super) const fn reads(role: &'static str, reach: Reach, resources: &'static [ApiResource]) -> Access {
    Access { role, reach, resources, updates_status: false, verbs: &["list", "watch"] }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, serde::Serialize)]
pub enum Reach {
    /// The source's namespaces.
    Scope,
    /// The namespaces where Gateways, and what else gives addresses to a source's objects, are read.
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

/// For a gate, to tell teams of their names. The chart adds the rights on `DNSReport`s.
pub const EVENTS: Access =
    Access { verbs: &["create"], ..reads("events", Reach::Scope, &[resource("events.k8s.io/v1", "events")]) };
/// For the labels of namespaces.
pub const NAMESPACES: Access = reads("namespaces", Reach::Cluster, &[resource("v1", "namespaces")]);

impl ApiResource {
    pub fn group(&self) -> &'static str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn takes_status_updates(&self) -> bool {
        super::roles().any(|access| access.updates_status && access.resources.contains(self))
    }

    /// Whether a cluster may lack it.
    pub fn is_optional(&self) -> bool {
        !["v1", "discovery.k8s.io/v1", "events.k8s.io/v1", "networking.k8s.io/v1"].contains(&self.api_version)
    }
}

impl fmt::Display for ApiResource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.api_version, self.plural)
    }
}
