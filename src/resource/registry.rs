//! How DNS records are marked as one resource's own.

use std::borrow::Cow;

use base64::{Engine, prelude::BASE64_STANDARD};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Policy, Spec,
    launch::Arguments,
    providers::{SecretData, SecretError, SecretReference},
};
use crate::dialect::Dialect;

pub const DEFAULT_TXT_PREFIX: &str = "external-dns-";
/// Our name for the key of the Secret that ownership records are encrypted with.
pub const ENCRYPTION_KEY: &str = "aesKey";
pub const ENCRYPTION_VARIABLE: &str = "EXTERNAL_DNS_TXT_ENCRYPT_AES_KEY";

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Registry {
    /// Where ownership is kept: in TXT records, in a DynamoDB table, or in AWS Cloud Map (AWSSD, for the Builtin
    /// provider aws-sd). With None, every record counts as this resource's own. Default: TXT.
    #[serde(rename = "type")]
    pub kind: Option<RegistryType>,
    /// The id written into ownership records. Two instances with one id over one zone delete each other's records.
    /// Default: external-dns-NAME, or external-dns-NAME_CLUSTER when the operator has a cluster name; stored on create.
    #[serde(rename = "ownerID")]
    pub owner_id: Option<String>,
    /// What is put before a record's name to name its ownership record. Default: external-dns-, or none with txtSuffix;
    /// stored on create.
    pub txt_prefix: Option<String>,
    /// What is put after the first label of a record's name to name its ownership record, in place of txtPrefix.
    pub txt_suffix: Option<String>,
    /// What stands for the * of a wildcard in the name of its ownership record. Default: any for Azure, else none.
    pub wildcard_replacement: Option<String>,
    /// Encrypts ownership records, which otherwise show the owner id and the name of each source object.
    pub encryption: Option<Encryption>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
pub enum RegistryType {
    #[default]
    TXT,
    DynamoDB,
    AWSSD,
    None,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Encryption {
    /// A Secret with the key aesKey, which holds 32 bytes, or for the v0.22 operand their base64 text.
    pub secret: SecretReference,
}

impl RegistryType {
    pub fn argument(self) -> &'static str {
        match self {
            Self::TXT => "txt",
            Self::DynamoDB => "dynamodb",
            Self::AWSSD => "aws-sd",
            Self::None => "noop",
        }
    }

    /// DynamoDB reads them to take over the records that they mark.
    pub fn reads_txt_records(self) -> bool {
        matches!(self, Self::TXT | Self::DynamoDB)
    }

    /// Why the gate cannot stand behind it.
    pub fn obstacle_to_gate(self) -> Option<&'static str> {
        match self {
            Self::TXT | Self::None => None,
            Self::DynamoDB => Some(
                "external-dns writes the table itself, past the gate, so a held deletion would leave its record \
                 without an owner",
            ),
            Self::AWSSD => Some(
                "the gate tells owned records by their TXT records, and Cloud Map keeps the owner in a service's \
                 description",
            ),
        }
    }
}

/// The key for ownership records, from its 32 bytes or their base64 text.
pub fn decode_key(bytes: &[u8]) -> Option<[u8; 32]> {
    // Go's decoder skips line ends.
    let text: Vec<u8> = bytes.iter().copied().filter(|byte| !b"\r\n".contains(byte)).collect();
    bytes.try_into().ok().or_else(|| BASE64_STANDARD.decode(text).ok()?.try_into().ok())
}

/// What external-dns would exit on, in the Secret that holds the encryption key.
pub fn check_encryption_key(data: &SecretData, key: &str, dialect: Dialect) -> Result<(), SecretError> {
    let bytes = data.get(key).ok_or_else(|| SecretError::Missing(key.into()))?;
    let is_encoded = dialect == Dialect::V022 && bytes.len() != 32 && decode_key(bytes).is_some();
    let is_plain = bytes.len() == 32 && str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0'));
    let fault = match dialect {
        _ if is_plain || is_encoded => return Ok(()),
        Dialect::V014 => "is not 32 bytes of text; a final newline counts",
        Dialect::V022 => "is neither 32 bytes of text, where a final newline counts, nor the base64 of 32 bytes",
    };
    Err(SecretError::Malformed { key: key.into(), fault })
}

impl Spec {
    pub fn registry_kind(&self) -> RegistryType {
        self.registry.as_ref().and_then(|registry| registry.kind).unwrap_or_default()
    }

    /// An absent field means the OpenShift operator's value, whatever the cluster's name is.
    pub fn owner_id(&self, name: &str) -> Cow<'_, str> {
        match self.registry.as_ref().and_then(|registry| registry.owner_id.as_deref()) {
            Some(owner) => owner.into(),
            None => super::operand_name(name).into(),
        }
    }

    pub fn txt_prefix(&self) -> &str {
        let default = if self.txt_suffix().is_empty() { DEFAULT_TXT_PREFIX } else { "" };
        self.registry.as_ref().and_then(|registry| registry.txt_prefix.as_deref()).unwrap_or(default)
    }

    /// Empty when there is none.
    pub fn txt_suffix(&self) -> &str {
        self.registry.as_ref().and_then(|registry| registry.txt_suffix.as_deref()).unwrap_or_default()
    }

    /// Empty when there is none.
    pub fn wildcard_replacement(&self) -> &str {
        let written = self.registry.as_ref().and_then(|registry| registry.wildcard_replacement.as_deref());
        written.unwrap_or(self.provider.traits().wildcard_replacement)
    }

    /// The name of the Secret that ownership records are encrypted with, and the key in it.
    pub fn encryption_key(&self) -> Option<(&str, &str)> {
        let secret = &self.registry.as_ref()?.encryption.as_ref()?.secret;
        self.registry_kind().reads_txt_records().then(|| (secret.name.trim(), secret.key(ENCRYPTION_KEY)))
    }

    pub fn encrypts(&self) -> bool {
        self.encryption_key().is_some()
    }

    /// Whether it deletes every record that it sees and does not want, whoever made it.
    pub fn sweeps(&self) -> bool {
        self.registry_kind() == RegistryType::None && self.policy() == Policy::Sync && !self.is_dry_run()
    }

    pub fn configure_registry(&self, name: &str, args: &mut Arguments) {
        args.flag("registry", self.registry_kind().argument());
        args.flag("txt-owner-id", self.owner_id(name));
        match self.txt_suffix() {
            "" => args.flag("txt-prefix", self.txt_prefix()),
            suffix => args.flag("txt-suffix", suffix),
        }
        args.flags("txt-wildcard-replacement", Some(self.wildcard_replacement()).filter(|text| !text.is_empty()));
        if self.encrypts() {
            args.switch("txt-encrypt-enabled");
        }
    }
}
