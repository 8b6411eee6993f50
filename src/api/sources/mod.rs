//! The kinds of object that records are made from. Each has a file, and a row in `sources!`.

mod dns_endpoint;
mod gateway;
mod ingress;
mod route;
mod rules;
mod service;
mod templates;

use std::fmt;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
pub(super) use rules::check;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(super) use templates::{check_template, check_templates};

use super::{Context, Dialect, Report, distinct, launch::Launch, syntax::selector};

pub const DEFAULT_ANNOTATION_PREFIX: &str = "external-dns.alpha.kubernetes.io/";

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    /// The kind of object. CRD means DNSEndpoint.
    #[serde(rename = "type")]
    pub kind: SourceType,
    /// More kinds for the same external-dns to read. They share its namespaces, filters and templates.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub additional_types: Vec<SourceType>,
    /// The namespaces to read, at most 500. Under the policy Sync, one that is removed loses its records. Default: all,
    /// or the operator's own list if it has one, stored on create.
    pub namespaces: Option<Vec<String>>,
    /// Chooses namespaces by label, within the operator's list and within namespaces. The empty selector {} chooses
    /// every namespace that the operator manages.
    pub namespace_selector: Option<LabelSelector>,
    /// Reads only objects with these labels.
    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub label_filter: Option<LabelSelector>,
    /// Reads only objects with these annotations.
    pub annotation_filter: Option<LabelSelector>,
    /// How external-dns's annotations begin. A change must be confirmed, and needs the v0.22 operand.
    /// Default: external-dns.alpha.kubernetes.io/, stored on create.
    pub annotation_prefix: Option<String>,
    /// Whether an object may choose its own name with the hostname annotation. The target and ttl annotations are read
    /// either way.
    #[serde(default)]
    pub hostname_annotation: HostnameAnnotation,
    /// Go templates that name an object which has no host name of its own, such as {{.Name}}.example.com. Required for
    /// Services unless hostnameAnnotation is Allow.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fqdn_template: Vec<String>,
    /// Options for Services. Without it, headless, NodePort and ExternalName Services are published too.
    pub service: Option<service::Options>,
    /// Options for OpenShift Routes.
    pub openshift_route_options: Option<route::Options>,
    /// Options for Ingresses.
    pub ingress: Option<ingress::Options>,
    /// Options for Gateway API routes.
    pub gateway: Option<gateway::Options>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
pub enum HostnameAnnotation {
    #[default]
    Ignore,
    Allow,
}

/// What holds for a kind of source.
pub struct Traits {
    /// The value of `--source`.
    pub name: &'static str,
    /// The field that holds its options, and whether that is set.
    pub options: (&'static str, fn(&Source) -> bool),
    /// Flags that only it reads. A `*` stands for any text.
    pub own_flags: &'static [&'static str],
    pub naming: Naming,
    /// The Go names of the fields of its `.Spec` and its `.Status`.
    pub spec_fields: &'static str,
    pub status_fields: &'static str,
    /// Whether it can yield a type of record other than A, AAAA and CNAME.
    pub also_yields: fn(&Source, &str) -> bool,
    pub access: fn(&Source, Dialect) -> Vec<Access>,
    pub check: fn(&Source, &mut Report),
    pub configure: fn(&Source, &mut Launch),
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

const fn resource(api_version: &'static str, plural: &'static str) -> ApiResource {
    ApiResource { api_version, plural }
}

impl ApiResource {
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

macro_rules! sources {
    ($($kind:ident: $traits:expr;)*) => {
        #[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
        pub enum SourceType {
            $($kind,)*
        }

        impl SourceType {
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            pub fn traits(self) -> &'static Traits {
                match self {
                    $(Self::$kind => &$traits,)*
                }
            }
        }
    };
}

sources! {
    OpenShiftRoute: route::TRAITS;
    Service: service::TRAITS;
    CRD: dns_endpoint::TRAITS;
    Ingress: ingress::TRAITS;
    GatewayHTTPRoute: gateway::HTTP;
    GatewayGRPCRoute: gateway::GRPC;
}

impl fmt::Display for SourceType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// Every API that some source needs and a cluster may lack.
pub fn optional_apis() -> Vec<ApiResource> {
    let everything = serde_json::json!({"type": SourceType::Service, "additionalTypes": SourceType::ALL});
    let source: Option<Source> = serde_json::from_value(everything).ok();
    distinct(source.iter().flat_map(|source| [Dialect::V014, Dialect::V022].map(|d| source.optional_apis(d))).flatten())
}

impl Source {
    pub fn types(&self) -> Vec<SourceType> {
        distinct([self.kind].into_iter().chain(self.additional_types.iter().copied()))
    }

    pub fn annotation_prefix(&self) -> &str {
        self.annotation_prefix.as_deref().unwrap_or(DEFAULT_ANNOTATION_PREFIX)
    }

    pub fn access(&self, dialect: Dialect) -> Vec<Access> {
        distinct(self.types().into_iter().flat_map(|kind| (kind.traits().access)(self, dialect)))
    }

    /// The annotation filter that the view must apply to DNSEndpoints. When one of them fails its own filter at
    /// start-up, v0.22 sees none at all, and so deletes every record.
    pub fn view_filter(&self, dialect: Dialect) -> Option<(ApiResource, String)> {
        let affected = dialect == Dialect::V022 && self.types().contains(&SourceType::CRD);
        Some((dns_endpoint::RESOURCE, selector::text(self.annotation_filter.as_ref().filter(|_| affected))?))
    }

    pub fn optional_apis(&self, dialect: Dialect) -> impl Iterator<Item = ApiResource> + use<> {
        self.access(dialect).into_iter().flat_map(|access| access.resources).copied().filter(ApiResource::is_optional)
    }

    pub fn configure(&self, cx: &Context<'_>, launch: &mut Launch) {
        let types = self.types();
        for kind in &types {
            launch.flag("source", kind.traits().name);
            (kind.traits().configure)(self, launch);
        }
        launch.flags("label-filter", selector::text(self.label_filter.as_ref()));
        launch.flags("annotation-filter", selector::text(self.annotation_filter.as_ref()));
        if cx.dialect() == Dialect::V022 {
            launch.flag("annotation-prefix", self.annotation_prefix());
        }
        if types.iter().any(|kind| kind.traits().naming != Naming::Content) {
            let ignore = self.hostname_annotation == HostnameAnnotation::Ignore;
            if ignore {
                launch.switch("ignore-hostname-annotation");
            }
            if !self.fqdn_template.is_empty() {
                launch.flag("fqdn-template", distinct(self.fqdn_template.iter().map(|text| text.trim())).join(","));
            } else if ignore {
                // external-dns insists on a template with that switch.
                launch.flag("fqdn-template", r#"{{""}}"#);
            }
        }
    }
}
