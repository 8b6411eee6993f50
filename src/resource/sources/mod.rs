//! The kinds of object that records are made from. Each has a file, and a row in `sources!`.

mod description;

use std::fmt;

pub use description::{ANY_FIELD, Access, ApiResource, EVENTS, Kind, NAMESPACES, Naming, Reach, Reads, Traits};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use service::SERVICE_TYPES;

use super::{Context, launch::Arguments};
use crate::{
    dialect::Dialect,
    syntax::{selector, text::distinct},
};

/// What every source yields, and what external-dns manages unless told otherwise.
pub const ADDRESS_TYPES: [&str; 3] = ["A", "AAAA", "CNAME"];
pub const DEFAULT_ANNOTATION_PREFIX: &str = "external-dns.alpha.kubernetes.io/";

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
pub enum HostnameAnnotation {
    #[default]
    Ignore,
    Allow,
}

/// A row is a file, its field of `Source` if it has options, and its kinds.
macro_rules! sources {
    ($(mod $module:ident $(, $(#[$doc:meta])* options $field:ident)? { $($kind:ident: $traits:ident),* })*) => {
        $(mod $module;)*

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
            /// Other prefixes that are read as annotationPrefix, which wins where an object has an annotation under both.
            /// Among these, an earlier one wins.
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            #[schemars(length(max = 10))]
            pub annotation_prefix_aliases: Vec<String>,
            /// Whether an object may choose its own name with the hostname annotation. The target and ttl annotations are read
            /// either way.
            #[serde(default)]
            pub hostname_annotation: HostnameAnnotation,
            /// Go templates that name an object which has no host name of its own, such as {{.Name}}.example.com. Required for
            /// Services unless hostnameAnnotation is Allow.
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            pub fqdn_template: Vec<String>,
            $($($(#[$doc])* pub $field: Option<$module::Options>,)?)*
        }

        #[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
        pub enum SourceType {
            $($($kind,)*)*
        }

        impl SourceType {
            pub const ALL: &[Self] = &[$($(Self::$kind,)*)*];

            pub fn traits(self) -> &'static Traits {
                match self {
                    $($(Self::$kind => &$module::$traits,)*)*
                }
            }
        }
    };
}

sources! {
    mod route,
        /// Options for OpenShift Routes.
        options openshift_route_options { OpenShiftRoute: TRAITS }
    mod service,
        /// Options for Services. Without it, headless, NodePort and ExternalName Services are published too.
        options service { Service: TRAITS }
    mod dns_endpoint { CRD: TRAITS }
    mod ingress,
        /// Options for Ingresses.
        options ingress { Ingress: TRAITS }
    mod gateway,
        /// Options for Gateway API routes, Istio and Ambassador.
        options gateway {
            GatewayHTTPRoute: HTTP, GatewayGRPCRoute: GRPC, GatewayTLSRoute: TLS, GatewayTCPRoute: TCP, GatewayUDPRoute: UDP
        }
    mod istio { IstioGateway: GATEWAY, IstioVirtualService: VIRTUAL_SERVICE }
    mod traefik,
        /// Options for Traefik's routes.
        options traefik { TraefikProxy: TRAITS }
    mod contour { ContourHTTPProxy: TRAITS }
    mod kong { KongTCPIngress: TRAITS }
    mod ambassador { AmbassadorHost: TRAITS }
    mod gloo { GlooProxy: TRAITS }
    mod skipper { SkipperRouteGroup: TRAITS }
    mod f5 { F5VirtualServer: VIRTUAL, F5TransportServer: TRANSPORT }
    mod node { Node: TRAITS }
    mod pod { Pod: TRAITS }
}

impl fmt::Display for SourceType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// Every role that some operand can need. One role may appear for several versions of an API.
pub fn roles() -> impl Iterator<Item = &'static Access> {
    SourceType::ALL.iter().flat_map(|kind| kind.traits().roles).chain([&EVENTS])
}

/// Every API that some source needs and a cluster may lack.
pub fn optional_apis() -> Vec<ApiResource> {
    distinct(roles().flat_map(|access| access.resources).copied().filter(ApiResource::is_optional))
}

impl Source {
    pub fn types(&self) -> Vec<SourceType> {
        distinct([self.kind].into_iter().chain(self.additional_types.iter().copied()))
    }

    pub fn annotation_prefix(&self) -> &str {
        self.annotation_prefix.as_deref().unwrap_or(DEFAULT_ANNOTATION_PREFIX)
    }

    /// Without spaces, repeats or the prefix itself.
    pub fn annotation_aliases(&self) -> Vec<String> {
        let aliases = self.annotation_prefix_aliases.iter().map(|alias| alias.trim().to_lowercase());
        distinct(aliases.filter(|alias| alias != self.annotation_prefix()))
    }

    /// The kinds of object that ask for names, each with its source.
    pub fn kinds(&self, dialect: Dialect) -> Vec<(SourceType, &'static Kind)> {
        let access = self.access(dialect);
        let kinds = self.types().into_iter().flat_map(|of| of.traits().kinds.iter().map(move |kind| (of, kind)));
        kinds.filter(|(_, kind)| access.iter().any(|access| access.resources.contains(&kind.resource))).collect()
    }

    pub fn access(&self, dialect: Dialect) -> Vec<Access> {
        let needed =
            |traits: &Traits| traits.access.map_or_else(|| traits.roles.to_vec(), |choose| choose(self, dialect));
        distinct(self.types().into_iter().flat_map(|kind| needed(kind.traits())))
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

    pub fn configure(&self, cx: &Context<'_>, args: &mut Arguments) {
        let types = self.types();
        for kind in &types {
            args.flag("source", kind.traits().name);
            (kind.traits().configure)(self, args);
        }
        args.flags("label-filter", selector::text(self.label_filter.as_ref()));
        args.flags("annotation-filter", selector::text(self.annotation_filter.as_ref()));
        if cx.dialect() == Dialect::V022 {
            args.flag("annotation-prefix", self.annotation_prefix());
        }
        let reads = || types.iter().map(|kind| kind.traits().reads);
        let ignores =
            self.hostname_annotation == HostnameAnnotation::Ignore && reads().any(|reads| reads.hostname_annotation);
        if ignores {
            args.switch("ignore-hostname-annotation");
        }
        if !self.fqdn_template.is_empty() && reads().any(|reads| reads.templates) {
            args.flag("fqdn-template", self.joined_templates());
        } else if ignores {
            // external-dns insists on a template with that switch.
            args.flag("fqdn-template", r#"{{""}}"#);
        }
    }

    pub fn joined_templates(&self) -> String {
        distinct(self.fqdn_template.iter().map(|text| text.trim())).join(",")
    }
}
