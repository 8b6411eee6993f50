//! The provider for BlueCat, through its gateway.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Behaviour, Manual, Origin, Provider, SecretData, SecretError, SecretReference, Text, Traits,
    credentials::{field, json_object, single, text},
    description::BLOCK,
    infoblox,
};
use crate::{
    resource::{
        Context, Platform,
        launch::{File, ProviderLaunch},
    },
    syntax::names,
};

pub(super) const TRAITS: Traits = Traits {
    managed_flags: &[(BLOCK, &["bluecat-*"])],
    secret_field: "configFile",
    legacy_only: true,
    secret_forms: &[&[FILE.key]],
    behaviour: BEHAVIOUR,
    ..Traits::new(
        "bluecat",
        "bluecat-",
        Manual {
            secret_keys: "`bluecat.json`",
            zone_ids: "Zone numbers",
            sample: r#"{block: {configFile: {name: s}}, secret: {bluecat.json: '{"dnsDeployType": "no-deploy"}'}}"#,
        },
    )
};

const BEHAVIOUR: Behaviour = Behaviour {
    text: Text::InProperties,
    signs_in_once: true,
    unsupported_types: &["AAAA", "MX", "NS", "SRV", "PTR", "NAPTR", "DNAME"],
    single_value_types: &["A", "TXT"],
    options: Some(&[]),
    ..infoblox::BEHAVIOUR
};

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

    fn copy_credentials(&self, _: &Origin, _: &Platform, source: &SecretData) -> Result<SecretData, SecretError> {
        let file = text(source, FILE.key)?;
        match field(&json_object(file, FILE.key)?, "dnsDeployType").as_str() {
            Some("no-deploy" | "full-deploy") => Ok(single(FILE.key, file)),
            _ => Err(SecretError::Content("a bluecat.json whose dnsDeployType is not no-deploy or full-deploy")),
        }
    }

    fn configure(&self, _: &Context<'_>, launch: &mut ProviderLaunch) {
        let path = launch.mount(FILE);
        launch.args.flag("bluecat-config-file", path);
    }

    fn check_zone_id(&self, id: &str) -> Result<(), names::NameError> {
        names::token(id, "-_", "a zone's number; a DNS name belongs in spec.domains")
    }

    fn zone_id_warning(&self, id: &str) -> Option<&'static str> {
        id.parse::<u64>().is_err().then_some("BlueCat's ids are numbers")
    }
}
