//! The wanted set: what the sources ask for, each record with the object that asks and with what is wrong with it.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use itertools::Itertools;

use super::{Config, Verdict};
use crate::{
    gate::model::{Endpoint, Millis, OWNED_RECORD, SOURCE, options},
    names::{
        Flawed, namespace_of,
        stamp::Stamp,
        tenancy::{Labels, Tenancy},
        validity::{name_fault, target_fault},
    },
    resource::{NameReason, gate::GateSettings, providers::Behaviour},
};

/// One record, as one object asks for it.
#[derive(Hash)]
pub(super) struct Ask {
    pub record: Endpoint,
    /// Why it cannot be published, whatever the zone holds.
    pub fault: Option<Box<Verdict>>,
}

impl Ask {
    pub fn namespace(&self) -> Option<&str> {
        namespace_of(self.record.source()?)
    }
}

#[derive(Default)]
pub struct Wanted {
    /// In the order of their names.
    asks: Vec<Ask>,
    /// Invalid names that the view kept from the collector.
    pub(super) flaws: Vec<Flawed>,
    /// The objects that the collector was not shown. Their records stay as they are.
    pub(super) hidden: BTreeSet<String>,
    /// When each object was made, of those whose name another namespace asks for too.
    pub(super) created: BTreeMap<String, i64>,
    /// The same for the same set.
    digest: u64,
    /// No object was read before this.
    pub collected_at: Millis,
}

/// What the view knows of the cluster's objects.
pub struct Objects<'a> {
    pub namespace_labels: Labels<'a>,
    /// When a source's object was made.
    pub created: &'a dyn Fn(&str) -> Option<i64>,
    pub flaws: Vec<Flawed>,
}

/// Turns what the collector sends into a wanted set.
pub struct Screen {
    config: Config,
    tenancy: Option<Tenancy>,
}

impl Screen {
    pub fn new(settings: GateSettings) -> Self {
        Self { tenancy: settings.tenants.as_deref().map(Tenancy::new), config: Config::new(settings) }
    }

    pub fn wanted(&self, collected: Vec<Endpoint>, objects: Objects<'_>) -> Wanted {
        let flawed: BTreeSet<&str> = objects.flaws.iter().map(|flawed| flawed.source.as_str()).collect();
        // For a label that is too long, v0.22's Service source asks for a record with no name. The flaw tells of it.
        let is_told =
            |record: &Endpoint| record.dns_name.is_empty() && record.source().is_some_and(|s| flawed.contains(s));
        let records = collected.into_iter().map(|record| self.unstamp(record)).filter(|record| !is_told(record));
        let asks = records.map(|record| {
            let fault =
                self.prohibition(&record, objects.namespace_labels).map(|cause| (NameReason::NotAllowed, cause));
            Ask { fault: fault.or_else(|| invalidity(&record)).map(Box::new), record }
        });
        let mut wanted = Wanted { asks: asks.collect(), ..Wanted::default() };
        wanted.sort();
        let by_name = wanted.asks.chunk_by(|a, b| a.record.dns_name == b.record.dns_name);
        let contested = by_name.filter(|asks| self.tenancy.is_some() && !asks.iter().map(Ask::namespace).all_equal());
        let sources = contested.flatten().filter_map(|ask| ask.record.source());
        wanted.created = sources.filter_map(|source| Some((source.to_owned(), (objects.created)(source)?))).collect();
        wanted.flaws = objects.flaws;
        wanted.digest = BuildHasherDefault::<DefaultHasher>::default().hash_one((&wanted.asks, &wanted.flaws));
        wanted
    }

    /// Gives a record the form that it would have without the gate, and one spelling.
    fn unstamp(&self, mut record: Endpoint) -> Endpoint {
        let (settings, text) = (&self.config.settings, std::mem::take(&mut record.set_identifier));
        let stamp = Stamp::parse(&text);
        if stamp.as_ref().is_some_and(|stamp| stamp.is_wrapped) {
            record = record.targets.first().and_then(|json| serde_json::from_str(json).ok()).unwrap_or(record);
        }
        let set = stamp.as_ref().map_or(text.as_str(), |stamp| stamp.set_identifier);
        record.dns_name = record.name();
        record.set_identifier = if self.config.provider.has_sets { set.into() } else { String::new() };
        let source = stamp.map(|stamp| stamp.source);
        // A DNSEndpoint's own labels go into the ownership record.
        if settings.tenants.is_some()
            || record.label(OWNED_RECORD).is_some()
            || source.is_some_and(|source| record.source() != Some(source))
        {
            record.edit_labels(|labels| {
                labels.retain(|key, _| settings.tenants.is_none() && **key != *OWNED_RECORD);
                labels.extend(source.map(|source| (SOURCE.into(), source.into())));
            });
        }
        // Providers list these without the dot, and plain external-dns would take that for a difference.
        if ["CNAME", "DNAME", "NS", "PTR"].contains(&record.record_type.as_str()) {
            for target in record.targets.iter_mut().filter(|target| !target.ends_with("..")) {
                target.truncate(target.trim_end_matches('.').len());
            }
        }
        if settings.options.is_some() {
            options::reveal(&mut record);
        }
        record
    }

    /// Why `spec.tenants` forbids a record.
    fn prohibition(&self, record: &Endpoint, labels: Labels<'_>) -> Option<String> {
        let (tenancy, registry) = (self.tenancy.as_ref()?, &self.config.registry);
        let (name, record_type) = (&record.dns_name, record.record_type.as_str());
        let Some(namespace) = record.source().and_then(namespace_of) else {
            return Some(
                "no object of a namespace asks for it, so it is no tenant's; ask for it with a DNSEndpoint".into(),
            );
        };
        // Providers differ in which quotes, spaces and escapes they drop, and a number can stand for any letter.
        let is_ownership = |text: &String| {
            text.split('\\').skip(1).any(|escaped| escaped.starts_with(|c: char| c.is_ascii_digit()))
                || registry.labels(&text.replace(['"', ' ', '\\'], "")).is_some()
        };
        if (["TXT", "CNAME", "NS", "DNAME"].contains(&record_type) && registry.is_ownership_name(name))
            || (record_type == "TXT" && record.targets.iter().any(is_ownership))
        {
            Some("it would be, or block, an ownership record; use another name or text".into())
        } else {
            tenancy.refusal(namespace, name, record_type, labels)
        }
    }
}

fn invalidity(record: &Endpoint) -> Option<Verdict> {
    let is_loop = record.record_type == "CNAME" && !record.is_alias() && record.values().contains(&record.dns_name);
    let of_target = || {
        let fault = target_fault(&record.record_type, &record.targets, record.is_alias());
        fault.or_else(|| is_loop.then(|| "the target is the name itself, so it would never resolve; correct it".into()))
    };
    let of_name = name_fault(&record.dns_name).map(|cause| (NameReason::InvalidName, cause));
    of_name.or_else(|| Some((NameReason::InvalidTarget, of_target()?)))
}

impl Wanted {
    fn sort(&mut self) {
        fn key(Ask { record, .. }: &Ask) -> impl Ord + '_ {
            (&record.dns_name, record.source(), &record.record_type, &record.set_identifier, &record.targets)
        }
        self.asks.sort_unstable_by(|a, b| key(a).cmp(&key(b)));
    }

    /// The sound records, for the provider to adjust.
    pub fn sound_records(&self) -> Vec<Endpoint> {
        self.asks.iter().filter(|ask| ask.fault.is_none()).map(|ask| ask.record.clone()).collect()
    }

    /// Puts the provider's answer in the place of the sound records.
    pub fn adjust(&mut self, mut adjusted: Vec<Endpoint>, provider: &Behaviour) {
        for record in &mut adjusted {
            record.dns_name = record.name();
            record.sort_options(provider);
        }
        let kept: BTreeSet<&str> = adjusted.iter().map(|record| record.dns_name.as_str()).collect();
        self.asks.retain(|ask| ask.fault.is_some() || !kept.contains(ask.record.dns_name.as_str()));
        for ask in &mut self.asks {
            let cause = "the provider leaves it out; check that it supports the type, the name and the targets";
            ask.fault.get_or_insert_with(|| Box::new((NameReason::Rejected, cause.into())));
        }
        self.asks.extend(adjusted.into_iter().map(|record| Ask { record, fault: None }));
        self.sort();
    }

    /// The objects of this collection and of the one before are both spared, since the collector may not have seen
    /// yet that an object is shown again.
    pub fn note_hidden(&mut self, before: &[Flawed]) {
        let hidden = self.flaws.iter().chain(before).filter(|flawed| flawed.is_hidden);
        self.hidden = hidden.map(|flawed| flawed.source.clone()).collect();
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.digest == other.digest && self.hidden == other.hidden
    }

    pub fn flaws(&self) -> &[Flawed] {
        &self.flaws
    }

    pub fn records(&self) -> impl Iterator<Item = &Endpoint> {
        self.asks.iter().map(|ask| &ask.record)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.asks.iter().map(|ask| ask.record.dns_name.as_str())
    }

    pub(super) fn named(&self, name: &str) -> &[Ask] {
        let rest = &self.asks[self.asks.partition_point(|ask| ask.record.dns_name.as_str() < name)..];
        &rest[..rest.iter().take_while(|ask| ask.record.dns_name == name).count()]
    }
}
