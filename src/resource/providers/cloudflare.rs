use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Manual, Origin, Provider, SecretData, SecretError, SecretReference, Traits,
    credentials::{line, single},
    description::BLOCK,
};
use crate::{
    resource::{
        Context, Platform,
        launch::{ProviderLaunch, Variable},
    },
    syntax::names,
};

pub(super) const TRAITS: Traits = Traits {
    managed_flags: &[(BLOCK, &["cloudflare-proxied"])],
    hosted: true,
    record_options: &[
        ("cloudflare-proxied", "{prefix}cloudflare-proxied"),
        ("cloudflare-custom-hostname", "{prefix}cloudflare-custom-hostname"),
        ("cloudflare-region-key", "{prefix}cloudflare-region-key"),
        ("cloudflare-record-comment", "{prefix}cloudflare-record-comment"),
        ("cloudflare-tags", "{prefix}cloudflare-tags"),
    ],
    ..Traits::new(
        "cloudflare",
        "cloudflare-",
        Manual {
            secret_keys: "`apiToken`",
            zone_ids: "Zone ids",
            sample: "{block: {credentials: {name: s}}, secret: {apiToken: token}}",
        },
    )
};

const KEY: &str = "apiToken";

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Cloudflare {
    /// A Secret with the key apiToken. The token needs Zone Read and DNS Edit.
    pub credentials: SecretReference,
    /// Sends traffic through Cloudflare's proxy, unless an object's annotation says otherwise.
    pub proxied: Option<bool>,
}

impl Provider for Cloudflare {
    fn secret(&self) -> Option<&SecretReference> {
        Some(&self.credentials)
    }

    fn copy_credentials(&self, _: &Origin, _: &Platform, source: &SecretData) -> Result<SecretData, SecretError> {
        match line(source, KEY)?.trim() {
            // external-dns would send that file of its pod as the token.
            token if token.starts_with("file:") => Err(SecretError::malformed(KEY, "names a file instead of a token")),
            token => Ok(single(KEY, token)),
        }
    }

    fn configure(&self, _: &Context<'_>, launch: &mut ProviderLaunch) {
        if self.proxied == Some(true) {
            launch.args.switch("cloudflare-proxied");
        }
        launch.env.push(("CF_API_TOKEN", Variable::Credential(KEY)));
    }

    fn check_zone_id(&self, id: &str) -> Result<(), names::NameError> {
        let is_id = id.len() == 32 && id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        names::require(is_id, id, "a zone id of 32 lower-case hex digits; a name belongs in spec.domains")
    }
}
