//! Where a provider's credentials come from, and helpers for reading them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::ProviderSpec;
use crate::resource::Platform;

/// The Secret that OpenShift's cloud credential operator is asked to make.
pub const MINTED_SECRET: &str = "externaldns-cloud-credentials";

pub type SecretData = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct SecretReference {
    /// The name of a Secret in the operator's namespace.
    pub name: String,
    /// Other names for its keys, as {ours: theirs}. Where keys become variables, only those listed here then do.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub keys: Keys,
}

/// From the name that the operator knows a key by, to its name in the user's Secret.
pub type Keys = BTreeMap<String, String>;

impl SecretReference {
    /// The Secret's name for one of our keys.
    pub fn key<'a>(&'a self, ours: &'a str) -> &'a str {
        self.keys.get(ours).map_or(ours, String::as_str)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Credentials<'a> {
    None,
    Named(&'a str),
    Minted,
}

/// What is wrong with a Secret, to follow its name. It names a key, never a value.
#[derive(Debug, thiserror::Error)]
pub enum SecretError {
    #[error("has no keys")]
    NoKeys,
    #[error("lacks the key {0}")]
    Missing(String),
    #[error("has an empty key {0}")]
    Empty(String),
    #[error("has a key {key} that {fault}")]
    Malformed { key: String, fault: &'static str },
    #[error("has a key {key} that is not a JSON object (line {line})")]
    NotJson { key: String, line: usize },
    #[error("{0}, and has no key {1}")]
    NeitherForm(Box<Self>, &'static str),
    #[error("has a key {0} that would change how external-dns runs; remove it, or list the wanted keys in keys")]
    Overrides(String),
    /// A provider's own rule on the content of a file.
    #[error("has {0}")]
    Content(&'static str),
}

impl SecretError {
    pub(super) fn malformed(key: &str, fault: &'static str) -> Self {
        Self::Malformed { key: key.into(), fault }
    }

    /// The same, naming the key as the user's Secret does.
    pub(super) fn in_terms_of(mut self, keys: &Keys) -> Self {
        if let Self::NeitherForm(cause, other) = self {
            return Self::NeitherForm(cause.in_terms_of(keys).into(), other);
        }
        if let Self::Empty(key) | Self::Malformed { key, .. } | Self::NotJson { key, .. } = &mut self
            && let Some(theirs) = keys.get(key)
        {
            key.clone_from(theirs);
        }
        self
    }
}

impl<'a> Credentials<'a> {
    pub fn secret(self) -> Option<&'a str> {
        match self {
            Self::None => None,
            Self::Named(name) => Some(name),
            Self::Minted => Some(MINTED_SECRET),
        }
    }
}

impl ProviderSpec {
    pub fn named_secret(&self) -> Option<&str> {
        self.block().secret().map(|secret| secret.name.trim()).filter(|name| !name.is_empty())
    }

    pub fn secret_field(&self) -> String {
        format!("spec.provider.{}.{}.name", self.kind.field(), self.traits().secret_field)
    }

    pub fn credentials(&self, platform: &Platform) -> Credentials<'_> {
        match self.named_secret() {
            Some(name) => Credentials::Named(name),
            None if platform.openshift && self.traits().cloud && !self.is_keyless() => Credentials::Minted,
            None => Credentials::None,
        }
    }
}

/// A key's text, less a byte-order mark.
pub(super) fn text<'a>(source: &'a SecretData, key: &str) -> Result<&'a str, SecretError> {
    let bytes = source.get(key).ok_or_else(|| SecretError::Missing(key.into()))?;
    let text = str::from_utf8(bytes).map_err(|_| SecretError::malformed(key, "is not UTF-8 text"))?;
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() { Err(SecretError::Empty(key.into())) } else { Ok(text) }
}

/// A key that holds one value. external-dns would take a final newline as part of it.
pub(super) fn line<'a>(source: &'a SecretData, key: &str) -> Result<&'a str, SecretError> {
    let line = text(source, key)?.trim_end_matches(['\r', '\n']);
    if line.contains(['\n', '\0']) { Err(SecretError::malformed(key, "is not one line")) } else { Ok(line) }
}

/// Every key, as the value of a variable.
pub(super) fn variables(source: &SecretData) -> Result<SecretData, SecretError> {
    if source.is_empty() {
        return Err(SecretError::NoKeys);
    }
    let entry = |(key, bytes): (&String, &Vec<u8>)| match str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => Ok((key.clone(), text.trim_end_matches(['\r', '\n']).into())),
        _ => Err(SecretError::malformed(key, "is not text, so it cannot be a variable")),
    };
    source.iter().map(entry).collect()
}

pub(super) fn json_object(text: &str, key: &str) -> Result<Map<String, Value>, SecretError> {
    // serde's own message can quote the input.
    serde_json::from_str(text).map_err(|error| SecretError::NotJson { key: key.into(), line: error.line() })
}

/// A field as Go reads it, without regard to letter case.
pub(super) fn field<'a>(object: &'a Map<String, Value>, name: &str) -> &'a Value {
    object.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or(&Value::Null, |(_, value)| value)
}

pub(super) fn single(key: &str, value: impl Into<Vec<u8>>) -> SecretData {
    SecretData::from([(key.to_owned(), value.into())])
}
