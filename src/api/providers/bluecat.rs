use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Provider, SecretData, SecretReference, Traits, USUAL,
    credentials::{field, json_object, single, text},
};
use crate::api::{
    Context,
    launch::{File, Launch},
    syntax::names,
};

pub(super) const TRAITS: Traits =
    Traits { name: "bluecat", flag_prefix: "bluecat-", secret_field: "configFile", legacy_only: true, ..USUAL };

const FILE: File = File { volume: "bluecat-config-file", key: "bluecat.json", name: "bluecat.json" };

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct BlueCat {
    /// A Secret with the key bluecat.json, which holds gatewayHost, gatewayUsername, gatewayPassword, dnsConfiguration,
    /// dnsView, rootZone, and dnsDeployType (no-deploy or full-deploy).
    pub config_file: SecretReference,
}

impl Provider for BlueCat {
    fn secret(&self) -> Option<&SecretReference> {
        Some(&self.config_file)
    }

    fn credentials(&self, _: &Context<'_>, source: &SecretData) -> Result<SecretData, String> {
        let file = text(source, FILE.key)?;
        match field(&json_object(file, FILE.key)?, "dnsDeployType").as_str() {
            Some("no-deploy" | "full-deploy") => Ok(single(FILE.key, file)),
            _ => Err("has a bluecat.json whose dnsDeployType is not no-deploy or full-deploy".into()),
        }
    }

    fn configure(&self, _: &Context<'_>, launch: &mut Launch) {
        let path = launch.mount(FILE);
        launch.flag("bluecat-config-file", path);
    }

    fn check_zone_id(&self, id: &str) -> Result<(), String> {
        names::token(id, "-_", "a zone's number; a DNS name belongs in spec.domains")
    }

    fn doubt_zone_id(&self, id: &str) -> Option<&'static str> {
        id.parse::<u64>().is_err().then_some("BlueCat's ids are numbers")
    }
}
