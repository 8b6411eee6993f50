//! Ownership records: their names and their text, in each form that external-dns reads or writes.

use std::collections::BTreeMap;

use super::{Endpoint, OWNED_RECORD, OWNER, SOURCE, encryption, value};
use crate::{
    dialect::Dialect,
    names::validity::has_long_label,
    resource::{RECORD_TYPES, RegistryType, gate::GateSettings},
};

const TYPE_PLACEHOLDER: &str = "%{record_type}";
const HERITAGE: &str = "heritage=external-dns";
const LABEL_PREFIX: &str = "external-dns/";
/// The types that v0.14 recognises in the name of an ownership record.
const V014_TYPES: [&str; 4] = ["A", "AAAA", "CNAME", "NS"];
/// The label between the type and the name, in a fallback name.
const FALLBACK: &str = "external-dns";
/// It stands before that label, where no other record's fallback name has one.
const WILDCARD_FALLBACK: &str = "_wildcard";

/// What an ownership record says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ownership {
    /// `None` if it is this gate's.
    pub other_owner: Option<Box<str>>,
    pub source: Option<Box<str>>,
}

/// How one resource names and spells its ownership records.
#[derive(Clone)]
pub struct Registry {
    kind: RegistryType,
    dialect: Dialect,
    owner: String,
    key: Option<[u8; 32]>,
    prefix: String,
    suffix: String,
    wildcard_replacement: String,
    has_placeholder: bool,
}

impl Registry {
    pub fn new(settings: &GateSettings) -> Self {
        let affixes = [&settings.txt_prefix, &settings.txt_suffix].map(|affix| affix.to_lowercase());
        let has_placeholder = affixes.iter().any(|affix| affix.contains(TYPE_PLACEHOLDER));
        let [prefix, suffix] = affixes;
        Self {
            kind: settings.registry,
            dialect: settings.dialect,
            owner: settings.owner.clone(),
            key: settings.key,
            prefix,
            suffix,
            wildcard_replacement: settings.wildcard_replacement.to_lowercase(),
            has_placeholder,
        }
    }

    /// One that names its ownership records with these, and with this in place of an asterisk.
    pub fn naming_by(&self, affixes: &[String; 2], wildcard_replacement: Option<&str>) -> Self {
        let [prefix, suffix] = affixes.each_ref().map(|affix| affix.to_lowercase());
        let has_placeholder = [&prefix, &suffix].iter().any(|affix| affix.contains(TYPE_PLACEHOLDER));
        let wildcard_replacement = wildcard_replacement.unwrap_or(&self.wildcard_replacement).to_lowercase();
        Self { prefix, suffix, wildcard_replacement, has_placeholder, ..self.clone() }
    }

    pub fn ownership(&self, owner: &str, source: Option<&str>) -> Ownership {
        Ownership { other_owner: (owner != self.owner).then(|| owner.into()), source: source.map(Box::from) }
    }

    /// The owner id in an ownership record.
    pub fn owner_in<'a>(&'a self, ownership: &'a Ownership) -> &'a str {
        ownership.other_owner.as_deref().unwrap_or(&self.owner)
    }

    /// Whether a text is encrypted just if this registry encrypts.
    pub fn is_in_own_form(&self, text: &str) -> bool {
        self.key.as_ref().is_none_or(|key| encryption::decrypt(key, &value::canonical("TXT", text)).is_some())
    }

    /// The name and the type of the record that an ownership record of this name would stand for. An untyped one gives
    /// no type, and a replaced asterisk stays replaced.
    pub fn record_of(&self, name: &str) -> Option<(String, Option<&'static str>)> {
        let strip = |placeholder: &str, before_label: &str| {
            let [prefix, suffix] = self.affixes(placeholder);
            let rest = name.strip_prefix(&prefix)?.strip_prefix(before_label)?;
            let end = rest.match_indices('.').nth(suffix.matches('.').count()).map_or(rest.len(), |(dot, _)| dot);
            Some([rest[..end].strip_suffix(&suffix)?, &rest[end..]].concat())
        };
        let typed = RECORD_TYPES.into_iter().find_map(|record_type| {
            let lower = record_type.to_ascii_lowercase();
            let fallback = ["*.", ""]
                .into_iter()
                .find_map(|start| Some([start, name.strip_prefix(&Self::fallback_name(start, record_type))?].concat()));
            let usual =
                || strip(&lower, "").filter(|_| self.has_placeholder).or_else(|| strip("", &format!("{lower}-")));
            Some((fallback.or_else(usual)?, Some(record_type)))
        });
        typed.or_else(|| Some((strip("", "")?, None)))
    }

    /// Without ownership records, every record counts as ours.
    pub fn has_records(&self) -> bool {
        self.kind != RegistryType::None
    }

    fn split<'a>(&'a self, name: &'a str) -> (&'a str, &'a str) {
        let (first, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
        (if first == "*" && !self.wildcard_replacement.is_empty() { &self.wildcard_replacement } else { first }, rest)
    }

    fn affixes(&self, placeholder: &str) -> [String; 2] {
        let fill = |affix: &String| {
            if self.has_placeholder { affix.replace(TYPE_PLACEHOLDER, placeholder) } else { affix.clone() }
        };
        [&self.prefix, &self.suffix].map(fill)
    }

    fn compose(&self, name: &str, placeholder: &str, before_label: &str) -> String {
        let ([prefix, suffix], (first, rest)) = (self.affixes(placeholder), self.split(name));
        [&prefix, before_label, first, &suffix, rest].concat()
    }

    /// The usual name of the ownership record.
    pub fn typed_name(&self, name: &str, record_type: &str) -> String {
        let record_type = record_type.to_ascii_lowercase();
        if self.has_placeholder {
            self.compose(name, &record_type, "")
        } else {
            self.compose(name, "", &(record_type + "-"))
        }
    }

    /// The name from before v0.12.
    fn untyped_name(&self, name: &str) -> String {
        self.compose(name, "", "")
    }

    /// For a record whose usual ownership name would be invalid or outside the zone. Plain external-dns ignores it.
    pub fn fallback_name(name: &str, record_type: &str) -> String {
        let record_type = record_type.to_ascii_lowercase();
        match name.strip_prefix("*.") {
            Some(parent) => [&record_type, WILDCARD_FALLBACK, FALLBACK, parent].join("."),
            None => [&record_type, FALLBACK, name].join("."),
        }
    }

    /// v0.14 files a Route 53 alias under CNAME.
    fn filed_type<'a>(&self, record: &'a Endpoint) -> &'a str {
        let is_alias = record.record_type == "A" && record.is_alias();
        if is_alias && self.dialect == Dialect::V014 { "CNAME" } else { &record.record_type }
    }

    /// The names under which this dialect writes a record's ownership. The last is the usual one.
    pub fn written_names(&self, name: &str, record: &Endpoint) -> Vec<String> {
        let writes_untyped = self.dialect == Dialect::V014
            && self.key.is_none()
            && !self.has_placeholder
            && record.record_type != "AAAA";
        let untyped = writes_untyped.then(|| self.untyped_name(name)).filter(|name| !has_long_label(name));
        untyped.into_iter().chain([self.typed_name(name, self.filed_type(record))]).collect()
    }

    /// The names under which a record's ownership may stand. The first that exists decides.
    pub fn read_names(&self, name: &str, record: &Endpoint) -> Vec<String> {
        let record_type = record.record_type.as_str();
        let mut names = vec![self.typed_name(name, self.filed_type(record))];
        if self.dialect != Dialect::V014 && record_type == "A" && record.is_alias() {
            names.push(self.typed_name(name, "CNAME"));
        }
        if self.has_placeholder {
            names.push(self.compose(name, "", &(record_type.to_ascii_lowercase() + "-")));
        }
        // The untyped name of a-shop is the typed name of shop, and external-dns reads it as that.
        let types: &[&str] = if self.dialect == Dialect::V014 { &V014_TYPES } else { &RECORD_TYPES };
        let start = self.split(name).0.split_once('-').map_or("", |(start, _)| start);
        if record_type != "AAAA" && !types.iter().any(|known| known.eq_ignore_ascii_case(start)) {
            names.push(self.untyped_name(name));
        }
        names.push(Self::fallback_name(name, record_type));
        names
    }

    /// Whether some record's ownership record would have this name.
    pub fn is_ownership_name(&self, name: &str) -> bool {
        RECORD_TYPES.into_iter().any(|record_type| {
            let lower = record_type.to_ascii_lowercase();
            let [mut prefix, suffix] = self.affixes(&lower);
            prefix.extend((!self.has_placeholder).then(|| lower + "-"));
            let labels = name.split('.').take(1 + prefix.matches('.').count() + suffix.matches('.').count());
            let head = labels.collect::<Vec<_>>().join(".");
            (head.starts_with(&prefix) && head.ends_with(&suffix))
                || ["", "*."].iter().any(|start| name.starts_with(&Self::fallback_name(start, record_type)))
        })
    }

    /// The labels in a TXT value, if it is an ownership record's.
    pub fn labels(&self, text: &str) -> Option<BTreeMap<Box<str>, Box<str>>> {
        let text = value::canonical("TXT", text);
        let text = self.key.as_ref().and_then(|key| encryption::decrypt(key, &text)).unwrap_or(text);
        let mut heritages = text.split(',').filter(|label| label.starts_with("heritage=")).peekable();
        (heritages.peek().is_some() && heritages.all(|label| label == HERITAGE)).then(|| {
            let labels = text.split(',').filter_map(|label| label.strip_prefix(LABEL_PREFIX)?.split_once('='));
            labels.map(|(key, value)| (key.into(), value.into())).collect()
        })
    }

    /// Only the first value counts, as in external-dns.
    pub fn read(&self, record: &Endpoint) -> Option<Ownership> {
        let text = record.targets.first().filter(|_| record.record_type == "TXT" && self.has_records())?;
        let mut labels = self.labels(text)?;
        let other_owner = Some(labels.remove(OWNER).unwrap_or_default()).filter(|owner| **owner != *self.owner);
        Some(Ownership { other_owner, source: labels.remove(SOURCE) })
    }

    /// A record with the label that providers expect on what is written.
    pub fn owned(&self, record: Endpoint) -> Endpoint {
        if self.has_records() { record.with_label(OWNER, &self.owner) } else { record }
    }

    /// The ownership record of an [`Self::owned`] record. It shares that record's set and options.
    pub fn record(&self, name: &str, owned: &Endpoint) -> Option<Endpoint> {
        let labels = owned.all_labels().map(|(key, value)| format!(",{LABEL_PREFIX}{key}={value}"));
        let mut text: String = [HERITAGE.to_owned()].into_iter().chain(labels).collect();
        if let Some(key) = &self.key {
            text = encryption::encrypt(key, name, &text)?;
        }
        let record = Endpoint {
            set_identifier: owned.set_identifier.clone(),
            options: owned.options.clone(),
            ..Endpoint::new(name, "TXT", &format!("\"{text}\""))
        };
        Some(record.with_label(OWNED_RECORD, &owned.dns_name))
    }
}
