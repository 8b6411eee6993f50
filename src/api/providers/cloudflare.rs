use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Provider, SecretData, SecretReference, Traits, USUAL,
    credentials::{line, single},
};
use crate::api::{
    Context,
    launch::{Launch, Variable},
    report::quoted,
};

pub(super) const TRAITS: Traits = Traits { name: "cloudflare", flag_prefix: "cloudflare-", hosted: true, ..USUAL };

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

    fn credentials(&self, _: &Context<'_>, source: &SecretData) -> Result<SecretData, String> {
        match line(source, KEY)?.trim() {
            // external-dns would send that file of its pod as the token.
            token if token.starts_with("file:") => Err(format!("has a key {KEY} that names a file instead of a token")),
            token => Ok(single(KEY, token)),
        }
    }

    fn configure(&self, _: &Context<'_>, launch: &mut Launch) {
        if self.proxied == Some(true) {
            launch.switch("cloudflare-proxied");
        }
        launch.env.push(("CF_API_TOKEN", Variable::Credential(KEY)));
    }

    fn check_zone_id(&self, id: &str) -> Result<(), String> {
        if id.len() == 32 && id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) {
            return Ok(());
        }
        Err(format!("{} is not a zone id of 32 lower-case hex digits; a name belongs in spec.domains", quoted(id)))
    }
}
