//! Everything besides the spec that decides what a resource means.

use std::collections::BTreeSet;

use super::{
    OPERATOR, Spec, credentials_name, operand_name,
    providers::MINTED_SECRET,
    sources::{Access, NAMESPACES},
};
use crate::{
    dialect::{Dialect, Image},
    syntax::{
        names::{self, NameError},
        text::distinct,
    },
};

/// How the names of Helm's Secrets begin. They hold the chart's values.
const HELM_RELEASES: &str = "sh.helm.release.";

/// How the operator was started.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The operator's namespace, where operands run.
    pub namespace: String,
    /// The only namespaces that may be read. `None` allows all.
    pub ceiling: Option<BTreeSet<String>>,
    pub cluster_name: Option<String>,
    pub image: Image,
    /// For the providers that only the v0.14 dialect has.
    pub legacy_image: Image,
    pub view_image: String,
    pub trusted_ca: Option<String>,
    /// Proxy variables to pass on.
    pub proxy: Vec<(&'static str, String)>,
    /// The operator's own Secrets, which no resource may name.
    pub reserved_secrets: Vec<String>,
}

/// What is known of the cluster. The default is plain Kubernetes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Platform {
    pub openshift: bool,
    pub aws_region: Option<String>,
    pub gcp_project: Option<String>,
    pub azure_cloud: Option<String>,
}

/// One resource, with the settings and the platform that it is read under.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub name: &'a str,
    pub spec: &'a Spec,
    pub settings: &'a Settings,
    pub platform: &'a Platform,
}

impl<'a> Context<'a> {
    pub fn image(&self) -> &'a Image {
        if self.spec.provider.traits().legacy_only { &self.settings.legacy_image } else { &self.settings.image }
    }

    pub fn dialect(&self) -> Dialect {
        self.image().dialect
    }

    /// What the operand's pod reads.
    pub fn access(&self) -> Vec<Access> {
        let for_tenants = self.spec.selects_tenants().then_some(NAMESPACES);
        distinct(self.spec.source.access(self.dialect()).into_iter().chain(for_tenants))
    }
}

/// Why a resource may not name a Secret.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub(crate) enum SecretNameError {
    #[error(transparent)]
    Name(#[from] NameError),
    #[error("the Secret {0} holds the operator's own keys; name another Secret")]
    Reserved(String),
    #[error("{0} is named like the Secrets of the operator and its operands; give yours another name")]
    Operands(String),
}

impl Settings {
    pub(crate) fn check_secret_name(&self, name: &str) -> Result<(), SecretNameError> {
        names::object_name(name)?;
        if self.reserved_secrets.iter().any(|reserved| reserved == name) || name.starts_with(HELM_RELEASES) {
            return Err(SecretNameError::Reserved(name.into()));
        }
        Ok(())
    }

    /// For a Secret that a pod is given whole, with no copy in between.
    pub(crate) fn check_mounted_secret_name(&self, name: &str) -> Result<(), SecretNameError> {
        self.check_secret_name(name)?;
        if name == MINTED_SECRET || name.starts_with(OPERATOR) || name.starts_with(&credentials_name("")) {
            return Err(SecretNameError::Operands(name.into()));
        }
        Ok(())
    }
}

pub(crate) fn check_config_map_name(name: &str) -> Result<(), NameError> {
    names::object_name(name)?;
    let is_gate_id = |part: &str| part.len() == 10 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_journal = name.starts_with(&operand_name(""))
        && name.rsplit_once("-journal-").and_then(|(_, rest)| rest.split('-').next()).is_some_and(is_gate_id);
    names::require(!is_journal, name, "open to a resource, as it is a gate's journal; name another ConfigMap")
}
