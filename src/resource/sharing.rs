//! `spec.sharing`: names that several resources answer together.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Sharing {
    /// Names that answer with the addresses of every resource that lists them, written as in safety.protect.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 200))]
    pub names: Vec<String>,
    /// Withdraws this resource's addresses from those names, unless they are the last.
    pub drain: Option<bool>,
}

/// One resource's part in a shared name.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq, Hash)]
pub struct Member {
    /// Its owner id.
    pub owner: String,
    /// The addresses that it claims.
    pub targets: Vec<String>,
    /// Whether it writes the name's record.
    pub holder: bool,
    /// Whether it has withdrawn its addresses.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub drained: bool,
    /// Whether another member has dropped its addresses.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub evicted: bool,
}

/// Sums over a gate's shared names.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase", default)]
pub struct SharingTally {
    pub active: u32,
    pub drained: u32,
    pub evicted: u32,
    /// Names whose record is not what their claims add up to.
    pub not_taken_up: u32,
    pub unreadable: u32,
}
