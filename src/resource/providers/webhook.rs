//! A provider that runs as a sidecar and speaks external-dns's webhook protocol.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Manual, Origin, Provider, SecretData, SecretError, SecretReference, Traits, credentials::variables,
    description::BLOCK,
};
use crate::{
    resource::{
        Context, Platform, Report,
        env::{self, EnvVar},
        gate::PROVIDER_PORT,
        launch::ProviderLaunch,
        probe::Probe,
        volumes::VolumeMount,
        workload::Resources,
    },
    syntax::names,
};

pub(super) const TRAITS: Traits = Traits {
    managed_flags: &[(BLOCK, &["webhook-provider-url"])],
    secret_required: false,
    honours_zone_ids: false,
    honours_dry_run: false,
    filters_zones_by_domain: false,
    ..Traits::new(
        "webhook",
        "webhook-",
        Manual {
            secret_keys: "Any; each becomes a variable of the sidecar",
            zone_ids: "Refused",
            sample: r#"{block: {image: "provider:1", credentials: {name: s}}, secret: {TOKEN: token}}"#,
        },
    )
};

/// Those of the gate, the view and external-dns's metrics.
const TAKEN_PORTS: std::ops::RangeInclusive<u16> = 7976..=7979;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Webhook {
    /// The provider's image. It must serve the webhook API on localhost, and run as any user with a read-only root
    /// file system; /tmp is writable.
    pub image: String,
    /// Its arguments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// Its environment. spec.domains is not passed on, so give the provider its own filter here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<EnvVar>,
    /// A Secret whose keys all become variables of the provider.
    pub credentials: Option<SecretReference>,
    /// The port of its webhook API. With this or a probe, external-dns starts only once that port is open.
    /// Default: 8888, stored on create.
    #[schemars(range(min = 1, max = 65535))]
    pub port: Option<i32>,
    /// Restarts it when it fails, once it has started.
    pub liveness_probe: Option<Probe>,
    /// Tells when the pod is ready.
    pub readiness_probe: Option<Probe>,
    /// Its requests and limits. Default: spec.workload.resources.
    pub resources: Option<Resources>,
    /// Where it finds the volumes of spec.workload.volumes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub volume_mounts: Vec<VolumeMount>,
}

impl Webhook {
    pub fn port(&self) -> u16 {
        self.port.and_then(|port| port.try_into().ok()).unwrap_or(PROVIDER_PORT)
    }

    /// Its liveness probe, then its readiness probe.
    pub fn probes(&self) -> [Option<&Probe>; 2] {
        [&self.liveness_probe, &self.readiness_probe].map(|probe| probe.as_ref().filter(|probe| !probe.is_empty()))
    }

    /// A block without any of these keeps the pod that it has always had.
    pub fn is_awaited(&self) -> bool {
        self.port.is_some() || self.probes().iter().any(Option::is_some)
    }
}

impl Provider for Webhook {
    fn secret(&self) -> Option<&SecretReference> {
        self.credentials.as_ref()
    }

    fn copy_credentials(&self, _: &Origin, _: &Platform, source: &SecretData) -> Result<SecretData, SecretError> {
        variables(source)
    }

    fn configure(&self, _: &Context<'_>, launch: &mut ProviderLaunch) {
        launch.args.flag("webhook-provider-url", format_args!("http://localhost:{}", self.port()));
    }

    fn check(&self, cx: &Context<'_>, report: &mut Report) {
        let advice = "an image; give one like registry.example.com/provider:v1";
        report.check("spec.provider.webhook.image", names::token(self.image.trim(), "-_./:@", advice));
        for (index, _) in self.args.iter().enumerate().filter(|(_, argument)| argument.contains('\0')) {
            report.refuse(format_args!("spec.provider.webhook.args[{index}]"), "holds a NUL character; remove it");
        }
        env::check(cx, &self.env, "spec.provider.webhook.env", report);
        if TAKEN_PORTS.contains(&self.port()) {
            let message = format!("{} is kept for the pod's other containers; choose another", self.port());
            report.refuse("spec.provider.webhook.port", message);
        }
        for (name, probe) in ["livenessProbe", "readinessProbe"].into_iter().zip(self.probes()) {
            let (field, Some(probe)) = (format!("spec.provider.webhook.{name}"), probe) else { continue };
            probe.check(&field, report);
            if name == "livenessProbe" && probe.success_threshold.is_some_and(|count| count != 1) {
                report.refuse(format_args!("{field}.successThreshold"), "must be 1 for liveness; remove it");
            }
            if probe.port() == Some(self.port().into()) {
                let message = "most providers open this port on loopback only, where no probe reaches; use the \
                               port of its health check, usually 8080";
                report.warn(&field, message);
            }
        }
    }

    fn location(&self) -> Option<String> {
        self.image.trim().split([':', '@']).next().map(|repository| format!("the provider {repository}"))
    }
}
