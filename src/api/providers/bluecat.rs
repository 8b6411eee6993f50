use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Provider, SecretData, SecretReference, Traits, USUAL,
    credentials::{field, json_object, single, text},
};
use crate::api::{
    Context,
    launch::{File, Launch},
    report::quoted,
};

pub(super) const TRAITS: Traits =
    Traits { name: "bluecat", flag_prefix: "bluecat-", secret_field: "configFile", legacy_only: true, ..USUAL };

const FILE: File = File { volume: "bluecat-config-file", key: "bluecat.json", name: "bluecat.json" };

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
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
        if id.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(());
        }
        Err(format!("{} matches no zone; give the zone's number, or put a name in spec.domains", quoted(id)))
    }
}
