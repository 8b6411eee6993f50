use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Access, ApiResource, Naming, Reach, Source, Traits, resource};
use crate::api::{Dialect, Report, distinct, launch::Launch, report::not_one_of};

pub(super) const TRAITS: Traits = Traits {
    name: "service",
    options: ("service", |source| source.service.is_some()),
    own_flags: &["compatibility", "publish-host-ip", "always-publish-*", "resolve-service-*", "listen-endpoint-events"],
    naming: Naming::Given,
    spec_fields: "Ports Selector ClusterIP ClusterIPs Type ExternalIPs SessionAffinity LoadBalancerIP \
                  LoadBalancerSourceRanges ExternalName ExternalTrafficPolicy HealthCheckNodePort \
                  PublishNotReadyAddresses SessionAffinityConfig IPFamilies IPFamilyPolicy \
                  AllocateLoadBalancerNodePorts LoadBalancerClass InternalTrafficPolicy TrafficDistribution",
    status_fields: "LoadBalancer Conditions",
    also_yields: |source, record_type| record_type == "SRV" && source.publishes_services("NodePort"),
    access,
    check,
    configure,
};

const TYPES: [&str; 4] = ["LoadBalancer", "ClusterIP", "NodePort", "ExternalName"];

const SERVICES: ApiResource = resource("v1", "services");
const PODS: ApiResource = resource("v1", "pods");
const ONLY_SERVICES: Access = Access { role: "service", reach: Reach::Scope, resources: &[SERVICES] };
const WITH_ENDPOINTS: Access = Access {
    role: "service-endpoints",
    reach: Reach::Scope,
    resources: &[SERVICES, PODS, resource("v1", "endpoints")],
};
const WITH_SLICES: Access = Access {
    role: "service-endpointslices",
    reach: Reach::Scope,
    resources: &[SERVICES, PODS, resource("discovery.k8s.io/v1", "endpointslices")],
};
const NODES: Access = Access { role: "nodes", reach: Reach::Cluster, resources: &[resource("v1", "nodes")] };

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ServiceOptions")]
pub struct Options {
    /// The types to publish: LoadBalancer, ClusterIP, NodePort or ExternalName.
    #[serde(default = "load_balancers")]
    #[schemars(length(min = 1))]
    pub service_type: Vec<String>,
}

fn load_balancers() -> Vec<String> {
    vec!["LoadBalancer".into()]
}

impl Source {
    /// Empty when there is no filter.
    pub fn service_types(&self) -> Vec<&str> {
        distinct(self.service.iter().flat_map(|options| &options.service_type).map(String::as_str))
    }

    fn publishes_services(&self, kind: &str) -> bool {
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

fn check(source: &Source, report: &mut Report) {
    let Some(options) = &source.service else {
        let message = "without it, headless, NodePort and ExternalName Services are published too; set serviceType";
        return report.warn("spec.source.service", message);
    };
    for (index, kind) in options.service_type.iter().enumerate().filter(|(_, kind)| !TYPES.contains(&kind.as_str())) {
        report.refuse(format_args!("spec.source.service.serviceType[{index}]"), not_one_of(kind, &TYPES));
    }
}

fn configure(source: &Source, launch: &mut Launch) {
    let types = source.service_types();
    launch.flags("service-type-filter", &types);
    if types.contains(&"ClusterIP") {
        launch.switch("publish-internal-services");
    }
}
