//! The source for Services.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Access, ApiResource, Kind, Naming, Reach, Source, Traits,
    description::{reads, resource},
};
use crate::{
    dialect::Dialect,
    resource::{Report, launch::Arguments},
    syntax::text::{distinct, narrowed, not_one_of},
};

pub(super) const TRAITS: Traits = Traits {
    options: ("service", |source| source.service.is_some()),
    own_flags: &["compatibility", "publish-host-ip", "always-publish-*", "resolve-service-*", "listen-endpoint-events"],
    spec_fields: "Ports Selector ClusterIP ClusterIPs Type ExternalIPs SessionAffinity LoadBalancerIP \
                  LoadBalancerSourceRanges ExternalName ExternalTrafficPolicy HealthCheckNodePort \
                  PublishNotReadyAddresses SessionAffinityConfig IPFamilies IPFamilyPolicy \
                  AllocateLoadBalancerNodePorts LoadBalancerClass InternalTrafficPolicy TrafficDistribution",
    status_fields: "LoadBalancer Conditions",
    also_yields: |source, record_type| record_type == "SRV" && source.publishes_services("NodePort"),
    managed_flags: &["service-type-filter", "publish-internal-services"],
    filter_flags: &["compatibility"],
    access: Some(access),
    dropped,
    check,
    configure,
    since: Dialect::V014,
    ..Traits::new("service", Naming::Given, &[KIND], &[ONLY_SERVICES, WITH_ENDPOINTS, WITH_SLICES, NODES])
};

pub const SERVICE_TYPES: [&str; 4] = ["LoadBalancer", "ClusterIP", "NodePort", "ExternalName"];

const SERVICES: ApiResource = resource("v1", "services");
const KIND: Kind = Kind { name: "Service", label: "service", resource: SERVICES, hosts: &[], addresses: None };
pub(super) const PODS: ApiResource = resource("v1", "pods");
pub(super) const ONLY_SERVICES: Access = reads("service", Reach::Scope, &[SERVICES]);
const WITH_ENDPOINTS: Access = reads("service-endpoints", Reach::Scope, &[SERVICES, PODS, resource("v1", "endpoints")]);
const WITH_SLICES: Access =
    reads("service-endpointslices", Reach::Scope, &[SERVICES, PODS, resource("discovery.k8s.io/v1", "endpointslices")]);
pub(super) const NODES: Access = reads("nodes", Reach::Cluster, &[resource("v1", "nodes")]);

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ServiceOptions")]
pub struct Options {
    /// The types to publish: LoadBalancer, ClusterIP, NodePort or ExternalName.
    #[serde(default = "load_balancers")]
    #[schemars(length(min = 1))]
    pub service_type: Vec<String>,
    /// Of ClusterIP Services, publishes only the headless ones.
    pub headless_only: Option<bool>,
}

fn load_balancers() -> Vec<String> {
    vec!["LoadBalancer".into()]
}

impl Source {
    /// Empty when there is no filter.
    pub fn service_types(&self) -> Vec<&str> {
        distinct(self.service.iter().flat_map(|options| &options.service_type).map(String::as_str))
    }

    /// Whether a Service's cluster IP is published.
    fn publishes_cluster_ips(&self) -> bool {
        self.service.as_ref().is_some_and(|options| options.headless_only != Some(true))
            && self.service_types().contains(&"ClusterIP")
    }

    pub fn publishes_services(&self, kind: &str) -> bool {
        let types = self.service_types();
        types.is_empty() || types.contains(&kind)
    }
}

fn access(source: &Source, dialect: Dialect) -> Vec<Access> {
    match dialect {
        Dialect::V014 => vec![WITH_ENDPOINTS, NODES],
        Dialect::V022 if source.publishes_services("NodePort") => vec![WITH_SLICES, NODES],
        Dialect::V022 if source.publishes_services("ClusterIP") => vec![WITH_SLICES],
        Dialect::V022 => vec![ONLY_SERVICES],
    }
}

fn dropped(old: &Source, new: &Source) -> Vec<(&'static str, Option<String>)> {
    let internal = old.publishes_cluster_ips() && new.publishes_services("ClusterIP") && !new.publishes_cluster_ips();
    vec![
        ("spec.source.service.serviceType", narrowed(&old.service_types(), &new.service_types(), "Services of type")),
        ("spec.source.service", internal.then(|| "ClusterIP Services".into())),
    ]
}

fn check(source: &Source, report: &mut Report) {
    let Some(options) = &source.service else {
        let message = "without it, headless, NodePort and ExternalName Services are published too; set serviceType";
        return report.warn("spec.source.service", message);
    };
    for (index, kind) in
        options.service_type.iter().enumerate().filter(|(_, kind)| !SERVICE_TYPES.contains(&kind.as_str()))
    {
        report.refuse(format_args!("spec.source.service.serviceType[{index}]"), not_one_of(kind, &SERVICE_TYPES));
    }
}

fn configure(source: &Source, args: &mut Arguments) {
    args.flags("service-type-filter", source.service_types());
    if source.publishes_cluster_ips() {
        args.switch("publish-internal-services");
    }
}
