//! A record, as the webhook protocol carries it.

use std::collections::{BTreeMap, BTreeSet};

use ring::digest::{SHA256, digest};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};
use smol_str::SmolStr;

use super::value;
use crate::{
    names::plain,
    resource::providers::{Behaviour, Form, MX_TARGETS},
    syntax::text::listed,
};

/// The label that names the object which asks for a record.
pub const SOURCE: &str = "resource";
pub const OWNER: &str = "owner";
/// The label on an ownership record that names its record. Route 53 keeps the two in one batch by it.
pub const OWNED_RECORD: &str = "ownedRecord";

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq, Hash)]
#[serde(rename_all = "camelCase", default)]
pub struct Endpoint {
    pub dns_name: String,
    pub record_type: SmolStr,
    #[serde(deserialize_with = "null_as_default", skip_serializing_if = "String::is_empty")]
    pub set_identifier: String,
    #[serde(deserialize_with = "null_as_default", skip_serializing_if = "<[_]>::is_empty")]
    pub targets: Box<[String]>,
    #[serde(rename = "recordTTL", skip_serializing_if = "Option::is_none")]
    pub ttl: Option<i64>,
    #[serde(deserialize_with = "null_as_default", skip_serializing_if = "Labels::is_empty")]
    pub labels: Labels,
    #[serde(rename = "providerSpecific", deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<ProviderOption>,
    /// Whatever a later version of external-dns adds.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

/// A setting of one record at one provider, such as a Route 53 weight.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(default)]
pub struct ProviderOption {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub value: String,
}

/// What tells one record from another: its name, its type and its set identifier.
pub type Key = (String, String, String);

/// Digests of a record's key and of its values. The journal stores them, so they are the same in every release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint {
    pub key: u64,
    pub values: u32,
}

/// A map would take several times the memory of the rest of a record.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq, Hash)]
#[serde(from = "BTreeMap<Box<str>, Box<str>>", into = "BTreeMap<Box<str>, Box<str>>")]
pub struct Labels(Box<[(SmolStr, SmolStr)]>);

impl Labels {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<BTreeMap<Box<str>, Box<str>>> for Labels {
    fn from(map: BTreeMap<Box<str>, Box<str>>) -> Self {
        Self(map.iter().map(|(key, value)| (SmolStr::new(key), SmolStr::new(value))).collect())
    }
}

impl From<Labels> for BTreeMap<Box<str>, Box<str>> {
    fn from(labels: Labels) -> Self {
        labels.0.iter().map(|(key, value)| (key.as_str().into(), value.as_str().into())).collect()
    }
}

/// Go writes `null` for an empty list or map.
fn null_as_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(input: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or_default())
}

pub fn parse_list(json: &[u8]) -> serde_json::Result<Vec<Endpoint>> {
    Ok(serde_json::from_slice::<Option<Vec<Endpoint>>>(json)?.unwrap_or_default())
}

fn short_digest<const N: usize>(text: &str) -> [u8; N] {
    digest(&SHA256, text.as_bytes()).as_ref().first_chunk().copied().unwrap_or([0; N])
}

impl Endpoint {
    pub fn new(name: &str, record_type: &str, target: &str) -> Self {
        let targets = [target.to_owned()].into();
        Self { dns_name: name.into(), record_type: record_type.into(), targets, ..Self::default() }
    }

    pub fn name(&self) -> String {
        plain(&self.dns_name)
    }

    pub fn key(&self) -> Key {
        (self.name(), self.record_type.to_string(), self.set_identifier.clone())
    }

    /// For two records of one name.
    pub fn has_key_of(&self, other: &Self) -> bool {
        self.record_type == other.record_type && self.set_identifier == other.set_identifier
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.all_labels().find(|(own, _)| *own == key).map(|(_, value)| value)
    }

    /// In the order of their keys.
    pub fn all_labels(&self) -> impl Iterator<Item = (&str, &str)> {
        self.labels.0.iter().map(|(key, value)| (&**key, &**value))
    }

    pub fn edit_labels(&mut self, edit: impl FnOnce(&mut BTreeMap<Box<str>, Box<str>>)) {
        let mut labels = std::mem::take(&mut self.labels).into();
        edit(&mut labels);
        self.labels = labels.into();
    }

    pub fn with_label(mut self, key: &str, value: &str) -> Self {
        self.edit_labels(|labels| drop(labels.insert(key.into(), value.into())));
        self
    }

    pub fn source(&self) -> Option<&str> {
        self.label(SOURCE)
    }

    /// For a record in a request. A listed one has no labels, so only its text can tell.
    pub fn is_sent_as_ownership(&self) -> bool {
        self.label(OWNED_RECORD).is_some()
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find(|option| option.name == name).map(|option| option.value.as_str())
    }

    /// Whether it has a host in place of an address.
    pub fn is_alias(&self) -> bool {
        self.option("alias") == Some("true")
    }

    /// Whether DNS may answer with other values than its targets.
    pub fn is_indirect(&self) -> bool {
        let is_proxied = self.options.iter().any(|option| option.name.ends_with("-proxied") && option.value == "true");
        is_proxied || self.is_alias() || !self.asked_set().is_empty()
    }

    pub fn has_one_target(&self) -> bool {
        ["CNAME", "DNAME"].contains(&self.record_type.as_str()) || self.is_alias()
    }

    /// Whether only one of its several targets can be written.
    pub fn has_surplus_targets(&self, provider: &Behaviour) -> bool {
        self.targets.len() > 1
            && (self.has_one_target() || provider.single_value_types.contains(&self.record_type.as_str()))
    }

    /// Leaves the options that the provider acts on, in order, and in the form that it lists.
    pub fn normalise_options(&mut self, provider: &Behaviour) {
        self.options.retain_mut(|option| {
            let known = provider.option(&option.name).filter(|_| option.name != MX_TARGETS);
            let Some(known) = known else { return provider.options.is_none() && option.name != MX_TARGETS };
            if let Ok(value) = known.form.read(&option.value) {
                option.value = value;
            }
            true
        });
        self.options.sort();
    }

    /// Makes an MX record what such a provider lists, and keeps its targets in [`MX_TARGETS`].
    pub fn hide_priorities(&mut self) {
        let targets = Vec::from_iter(self.values());
        self.targets = targets.iter().filter_map(|target| Some(format!("0 {}", target.split_once(' ')?.1))).collect();
        self.options.push(ProviderOption { name: MX_TARGETS.into(), value: targets.join(",") });
        self.options.sort();
    }

    /// The targets as they are written.
    pub fn full_targets(&self) -> Vec<String> {
        let hidden = self.option(MX_TARGETS).map(|targets| targets.split(',').map(String::from).collect());
        hidden.unwrap_or_else(|| self.targets.to_vec())
    }

    pub fn has_option_of(&self, form: Form, provider: &Behaviour) -> bool {
        self.options.iter().any(|option| provider.option(&option.name).is_some_and(|known| known.form == form))
    }

    pub fn unlisted_options<'a>(&'a self, provider: &'a Behaviour) -> impl Iterator<Item = &'a ProviderOption> {
        self.options.iter().filter(|option| !provider.lists_option(&option.name))
    }

    /// Whether the two are the same in the options that a listing shows.
    pub fn has_options_of(&self, other: &Self, provider: &Behaviour) -> bool {
        let is_shown = |option: &&ProviderOption| {
            provider
                .option(&option.name)
                .is_none_or(|known| known.is_listed && (!option.value.is_empty() || known.form == Form::Switch))
        };
        self.options.iter().filter(is_shown).eq(other.options.iter().filter(is_shown))
    }

    pub fn values(&self) -> BTreeSet<String> {
        self.targets.iter().map(|target| value::canonical(&self.record_type, target)).collect()
    }

    pub fn is_private(&self) -> bool {
        self.targets.iter().all(|target| value::is_private(target) == Some(true))
    }

    pub fn has_public_address(&self) -> bool {
        self.targets.iter().any(|target| value::is_private(target) == Some(false))
    }

    /// Whether the targets differ only in order and spelling.
    pub fn has_targets_of(&self, other: &Self) -> bool {
        self.targets == other.targets || self.values() == other.values()
    }

    /// Whether a listed record is all that this one asks for. Without a TTL, it asks for none in particular.
    pub fn is_met_by(&self, listed: &Self, provider: &Behaviour) -> bool {
        self.has_targets_of(listed)
            && self.ttl.is_none_or(|ttl| ttl <= 0 || listed.ttl == Some(ttl))
            && self.has_options_of(listed, provider)
    }

    pub fn key_digest(&self) -> u64 {
        u64::from_be_bytes(short_digest(&[&self.name(), " ", &self.record_type, " ", &self.set_identifier].concat()))
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let values = u32::from_be_bytes(short_digest(&Vec::from_iter(self.values()).join("\n")));
        Fingerprint { key: self.key_digest(), values }
    }

    /// What DNS holds of it, as text that does not depend on the order of any list. Stored ids are digests of this.
    pub fn content(&self) -> String {
        let mut targets = self.targets.to_vec();
        let mut options: Vec<String> = self.options.iter().map(|option| json!(option).to_string()).collect();
        targets.sort();
        options.sort();
        serde_json::to_string(&(self.key(), targets, self.ttl.unwrap_or_default(), options)).unwrap_or_default()
    }

    /// Whether two records with different keys cannot exist together under one name.
    pub fn conflicts_with(&self, other: &Self, provider: &Behaviour) -> bool {
        if self.member().or(other.member()).is_some() {
            return false;
        }
        if self.record_type != other.record_type {
            return self.record_type == "CNAME" || other.record_type == "CNAME";
        }
        let policy_of = |record: &Self| {
            let mut policies = provider.routing_policies.iter();
            policies.find(|policy| policy.options.iter().any(|name| record.option(name).is_some()))
        };
        let policy = policy_of(self);
        let is_same_choice = |options: &[&str]| options.iter().all(|name| self.option(name) == other.option(name));
        !self.has_key_of(other)
            && (self.set_identifier.is_empty()
                || other.set_identifier.is_empty()
                || policy != policy_of(other)
                || policy.is_some_and(|policy| policy.is_exclusive && is_same_choice(policy.options)))
    }

    /// Such as `A 192.0.2.1`.
    pub fn value(&self) -> String {
        format!("{} {}", self.record_type, listed(self.full_targets()))
    }
}
