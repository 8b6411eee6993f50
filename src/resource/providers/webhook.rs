use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Manual, Origin, Provider, SecretData, SecretError, SecretReference, Traits, description::BLOCK};
use crate::{
    resource::{
        Context, Platform, Report,
        env::{self, EnvVar},
        launch::ProviderLaunch,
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

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Webhook {
    /// The provider's image. It must serve the webhook API on localhost:8888, and run as any user with a read-only root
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
}

impl Provider for Webhook {
    fn secret(&self) -> Option<&SecretReference> {
        self.credentials.as_ref()
    }

    fn copy_credentials(&self, _: &Origin, _: &Platform, source: &SecretData) -> Result<SecretData, SecretError> {
        if source.is_empty() {
            return Err(SecretError::NoKeys);
        }
        let entry = |(key, bytes): (&String, &Vec<u8>)| match str::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => Ok((key.clone(), text.trim_end_matches(['\r', '\n']).into())),
            _ => Err(SecretError::malformed(key, "is not text, so it cannot be a variable")),
        };
        source.iter().map(entry).collect()
    }

    fn configure(&self, _: &Context<'_>, launch: &mut ProviderLaunch) {
        launch.args.flag("webhook-provider-url", "http://localhost:8888");
    }

    fn check(&self, cx: &Context<'_>, report: &mut Report) {
        let advice = "an image; give one like registry.example.com/provider:v1";
        report.check("spec.provider.webhook.image", names::token(self.image.trim(), "-_./:@", advice));
        for (index, _) in self.args.iter().enumerate().filter(|(_, argument)| argument.contains('\0')) {
            report.refuse(format_args!("spec.provider.webhook.args[{index}]"), "holds a NUL character; remove it");
        }
        env::check(cx, &self.env, "spec.provider.webhook.env", report);
    }

    fn location(&self) -> Option<String> {
        self.image.trim().split([':', '@']).next().map(|repository| format!("the provider {repository}"))
    }
}
