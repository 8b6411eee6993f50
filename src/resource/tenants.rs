//! `spec.tenants`: which namespaces may publish which names.

use k8s_openapi::apimachinery::pkg::{apis::meta::v1::LabelSelector, util::intstr::IntOrString};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Limit, Spec,
    scope::{self, Names},
};
use crate::syntax::{names, text::distinct};

/// In a tenant's domain, it stands for the name of each of the entry's namespaces.
pub const NAMESPACE_PLACEHOLDER: &str = "{namespace}";

/// Some namespaces, and the domains that they may publish in.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Tenant {
    /// The namespaces, by name.
    pub namespaces: Option<Vec<String>>,
    /// The namespaces, by label. With namespaces too, it chooses among those.
    pub namespace_selector: Option<LabelSelector>,
    /// Each covers its own name and every name below it. {namespace} stands for the namespace's name.
    #[schemars(length(max = 100))]
    pub domains: Vec<String>,
    /// The most deletions of this entry's names in an hour without approval. Default: that of safety.
    pub max_deletions: Option<IntOrString>,
}

impl Tenant {
    pub fn max_deletions(&self) -> Option<Limit> {
        self.max_deletions.as_ref().map(super::safety::strictly)
    }

    pub fn listed(&self) -> Option<Names> {
        self.namespaces.as_deref().map(scope::normalise)
    }

    /// In lower case, without final dots or repeats.
    pub fn plain_domains(&self) -> Vec<String> {
        distinct(self.domains.iter().map(|domain| names::normal_domain(domain)))
    }
}

impl Spec {
    /// Whether the gate needs the labels of namespaces.
    pub fn selects_tenants(&self) -> bool {
        self.tenants.iter().flatten().any(|tenant| tenant.namespace_selector.is_some())
    }
}
