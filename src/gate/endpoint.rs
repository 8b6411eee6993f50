//! A record, as the webhook protocol carries it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::syntax::text::listed;

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Endpoint {
    #[serde(default)]
    pub dns_name: String,
    #[serde(default)]
    pub record_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set_identifier: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub targets: Option<Vec<String>>,
    #[serde(rename = "recordTTL", skip_serializing_if = "Option::is_none")]
    pub ttl: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<BTreeMap<String, String>>,
    /// `providerSpecific`, and whatever a later version adds.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

/// What tells one record from another: its name, its type and its set identifier.
pub type Key = (String, String, String);

/// A name as it is compared.
pub fn plain(name: &str) -> String {
    name.trim().trim_end_matches('.').to_lowercase()
}

/// Go writes `null` for an empty list.
pub fn parse_list(json: &[u8]) -> serde_json::Result<Vec<Endpoint>> {
    Ok(serde_json::from_slice::<Option<Vec<Endpoint>>>(json)?.unwrap_or_default())
}

impl Endpoint {
    pub fn name(&self) -> String {
        plain(&self.dns_name)
    }

    pub fn key(&self) -> Key {
        (self.name(), self.record_type.clone(), self.set_identifier.clone().unwrap_or_default())
    }

    pub fn targets(&self) -> &[String] {
        self.targets.as_deref().unwrap_or_default()
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.as_ref()?.get(key).map(String::as_str)
    }

    /// What DNS holds of it, as text that does not depend on the order of any list.
    pub fn essence(&self) -> String {
        let mut targets = self.targets().to_vec();
        let options = self.rest.get("providerSpecific").and_then(Value::as_array).into_iter().flatten();
        let mut options: Vec<String> = options.map(Value::to_string).collect();
        targets.sort();
        options.sort();
        serde_json::json!([self.key(), targets, self.ttl.unwrap_or_default(), options]).to_string()
    }

    /// Whether the two cannot exist together under one name.
    pub fn is_in_the_way_of(&self, other: &Self) -> bool {
        let ((_, kind, set), (_, other_kind, other_set)) = (self.key(), other.key());
        if kind == other_kind {
            set.is_empty() || other_set.is_empty()
        } else {
            kind == "CNAME" || other_kind == "CNAME"
        }
    }

    /// Such as `A 192.0.2.1`.
    pub fn value(&self) -> String {
        format!("{} {}", self.record_type, listed(self.targets()))
    }
}
