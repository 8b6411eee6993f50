//! A record, as the webhook protocol carries it.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::IpAddr,
};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{names::plain, syntax::text::listed};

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
    pub labels: Option<Labels>,
    /// `providerSpecific`, and whatever a later version adds.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

/// What tells one record from another: its name, its type and its set identifier.
pub type Key = (String, String, String);

/// A map would take several times the memory of the rest of a record.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(from = "BTreeMap<Box<str>, Box<str>>", into = "BTreeMap<Box<str>, Box<str>>")]
pub struct Labels(Box<[(Box<str>, Box<str>)]>);

impl From<BTreeMap<Box<str>, Box<str>>> for Labels {
    fn from(map: BTreeMap<Box<str>, Box<str>>) -> Self {
        Self(map.into_iter().collect())
    }
}

impl From<Labels> for BTreeMap<Box<str>, Box<str>> {
    fn from(labels: Labels) -> Self {
        labels.0.into_iter().collect()
    }
}

/// The label that names the object which asks for a record.
pub const SOURCE: &str = "resource";
/// The label on an ownership record that names the record it marks.
pub const OWNED_RECORD: &str = "ownedRecord";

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
        self.labels.as_ref()?.0.iter().find(|(own, _)| **own == *key).map(|(_, value)| &**value)
    }

    pub fn edit_labels(&mut self, edit: impl FnOnce(&mut BTreeMap<Box<str>, Box<str>>)) {
        let mut labels = self.labels.take().unwrap_or_default().into();
        edit(&mut labels);
        self.labels = Some(labels.into());
    }

    pub fn source(&self) -> Option<&str> {
        self.label(SOURCE)
    }

    pub fn set(&self) -> &str {
        self.set_identifier.as_deref().unwrap_or_default()
    }

    /// One of `providerSpecific`.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.rest.get("providerSpecific")?.as_array()?.iter().find(|option| option["name"] == name)?["value"].as_str()
    }

    pub fn set_option(&mut self, name: &str, value: Option<&str>) {
        if self.option(name) == value {
            return;
        }
        let mut options = self.rest.get("providerSpecific").and_then(Value::as_array).cloned().unwrap_or_default();
        options.retain(|option| option["name"] != name);
        options.extend(value.map(|value| json!({"name": name, "value": value})));
        self.rest.insert("providerSpecific".into(), options.into());
    }

    /// Whether the targets differ only in order and spelling.
    pub fn has_targets_of(&self, other: &Self) -> bool {
        let spelled = |target: &String| match target.parse::<IpAddr>() {
            Ok(address) => address.to_string(),
            Err(_) => plain(target.trim_matches('"')),
        };
        let targets = |record: &Self| record.targets().iter().map(spelled).collect::<BTreeSet<_>>();
        self.targets == other.targets || targets(self) == targets(other)
    }

    /// What DNS holds of it, as text that does not depend on the order of any list.
    pub fn essence(&self) -> String {
        let mut targets = self.targets().to_vec();
        let options = self.rest.get("providerSpecific").and_then(Value::as_array).into_iter().flatten();
        let mut options: Vec<String> = options.map(Value::to_string).collect();
        targets.sort();
        options.sort();
        json!([self.key(), targets, self.ttl.unwrap_or_default(), options]).to_string()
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
