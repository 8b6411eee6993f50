//! Flags that several commands share.

use anyhow::{Context, anyhow, ensure};
use clap::{Args, ValueEnum};
use tracing::level_filters::LevelFilter;

use crate::{
    dialect::{Dialect, Image},
    resource::{OPERATOR, Settings, scope},
    syntax::names,
};

/// The flags that decide what a resource means.
#[derive(Args)]
pub struct Policy {
    /// The namespace where the operator and its operands run
    #[arg(long, default_value = OPERATOR)]
    operator_namespace: String,
    /// The only namespaces that may be read, comma-separated or repeated [default: all]
    #[arg(long, visible_alias = "namespace-list")]
    namespaces: Option<Vec<String>>,
    /// One namespace that may be read; ignored when --namespaces is given
    #[arg(long)]
    namespace: Option<String>,
    /// Added to the owner id of new resources, so that two clusters do not erase each other's records
    #[arg(long)]
    cluster_name: Option<String>,
    /// The external-dns image
    #[arg(long, default_value = Image::DEFAULT)]
    externaldns_image: String,
    /// The version inside that image, v0.14 or v0.22 or later, when its tag does not tell
    #[arg(long)]
    externaldns_version: Option<String>,
    /// The v0.14 image for Infoblox and BlueCat [default: --externaldns-image if that is v0.14, else OpenShift's build]
    #[arg(long)]
    externaldns_legacy_image: Option<String>,
    /// The image of the view sidecar, which is the operator's own
    #[arg(long, default_value = concat!("external-dns-operator:", env!("CARGO_PKG_VERSION")))]
    view_image: String,
    /// A ConfigMap in the operator's namespace whose ca-bundle.crt operands are to trust
    #[arg(long)]
    trusted_ca_configmap: Option<String>,
    /// Secrets that no resource may name, besides the operator's CA
    #[arg(long, value_delimiter = ',')]
    reserved_secrets: Vec<String>,
}

pub const CA_SECRET: &str = "external-dns-operator-ca";

/// An empty value, as an unset Helm value or variable gives, counts as none.
fn given(value: Option<&String>) -> Option<&str> {
    value.map(|text| text.trim()).filter(|text| !text.is_empty())
}

impl Policy {
    /// The settings, with a warning if a flag is ignored.
    pub fn settings(&self) -> anyhow::Result<(Settings, Option<&'static str>)> {
        let flagged =
            |flag: &str, outcome: Result<(), names::NameError>| outcome.map_err(|cause| anyhow!("--{flag}: {cause}"));
        flagged("operator-namespace", names::namespace(&self.operator_namespace))?;
        let cluster_name = given(self.cluster_name.as_ref());
        flagged("cluster-name", cluster_name.map_or(Ok(()), names::label_value))?;
        let trusted_ca = given(self.trusted_ca_configmap.as_ref());
        flagged("trusted-ca-configmap", trusted_ca.map_or(Ok(()), names::object_name))?;

        let list = self.namespaces.clone().or_else(|| self.namespace.clone().map(|one| vec![one]));
        let ceiling = list
            .map(|list| scope::parse_ceiling(&list))
            .transpose()
            .map_err(|cause| anyhow!("--namespaces: {cause}"))?;
        let warning = (self.namespaces.is_some() && self.namespace.is_some())
            .then_some("--namespace is ignored, since --namespaces is given");

        let image = Image::identify(self.externaldns_image.trim(), given(self.externaldns_version.as_ref()))?;
        let fallback = if image.dialect == Dialect::V014 { &image.reference } else { Image::DEFAULT_LEGACY };
        let legacy = given(self.externaldns_legacy_image.as_ref()).unwrap_or(fallback);
        let legacy_image = Image::identify(legacy, Some("v0.14"))?;
        ensure!(
            legacy_image.dialect == Dialect::V014,
            "--externaldns-legacy-image: {legacy} is not v0.14, the last with Infoblox and BlueCat"
        );

        let settings = Settings {
            namespace: self.operator_namespace.clone(),
            ceiling,
            cluster_name: cluster_name.map(str::to_owned),
            image,
            legacy_image,
            view_image: given(Some(&self.view_image)).context("--view-image is empty")?.to_owned(),
            trusted_ca: trusted_ca.map(str::to_owned),
            proxy: Vec::new(),
            reserved_secrets: self.reserved_secrets.iter().cloned().chain([CA_SECRET.into()]).collect(),
        };
        Ok((settings, warning))
    }
}

#[derive(Args)]
pub struct Logging {
    /// The least severe messages to log: error, warn, info, debug or trace
    #[arg(long, default_value = "info")]
    log_level: LevelFilter,
    /// The form of each log line: text or json
    #[arg(long, default_value = "text")]
    log_format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

impl Logging {
    pub fn install(&self) {
        use tracing_subscriber::{filter::Targets, fmt, prelude::*};
        // kube logs each failed request, which the operator reports better, and may quote a body that holds a Secret.
        let libraries = self.log_level.min(LevelFilter::ERROR);
        let filter = Targets::new()
            .with_default(libraries)
            .with_target("kube", LevelFilter::OFF)
            .with_target("external_dns_operator", self.log_level);
        let (logs, lines) =
            (tracing_subscriber::registry().with(filter), fmt::layer().with_target(false).with_writer(std::io::stderr));
        match self.log_format {
            Format::Text => logs.with(lines).init(),
            Format::Json => logs.with(lines.json().flatten_event(true).with_span_list(false)).init(),
        }
    }
}
