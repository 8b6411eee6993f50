//! The wanted set: what the sources ask for, each record with the object that asks and with what is wrong with it.

use std::{
    cmp::Ordering,
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::Range,
    sync::Arc,
};

use itertools::Itertools;

use super::Verdict;
use crate::{
    gate::model::{Endpoint, Millis, insert_sorted},
    names::{Flawed, Inventory, Reader, namespace_of},
    resource::{NameReason, gate::GateSettings, providers::Behaviour},
    syntax::hash::hash,
};

/// One record, as one object asks for it.
#[derive(Default)]
pub(super) struct Ask {
    pub record: Arc<Endpoint>,
    pub name_hash: u64,
    /// Why it cannot be published, whatever the zone holds.
    pub fault: Option<Box<Verdict>>,
    /// A digest of all that was collected for its name.
    pub collected: u64,
    pub is_adjusted: bool,
}

impl Ask {
    /// It goes by hashes, which saves reading the names. Nothing that decides a change may rest on it alone.
    pub fn has_name_of(&self, other: &Self) -> bool {
        self.name_hash == other.name_hash
    }

    fn awaits_adjustment(&self) -> bool {
        self.fault.is_none() && !self.is_adjusted
    }

    pub fn namespace(&self) -> Option<&str> {
        namespace_of(self.record.source()?)
    }
}

/// The objects just after the collector read them.
pub(super) struct Objects {
    pub reader: Arc<Reader>,
    pub inventory: Box<dyn Inventory>,
    /// By name, the namespaces of the objects that ask for it and have no address.
    pub without_address: HashMap<String, Vec<Option<String>>>,
}

pub struct Wanted {
    pub(super) objects: Objects,
    /// In the order of their names.
    pub(super) asks: Vec<Ask>,
    /// By source.
    pub(super) warnings: BTreeMap<String, BTreeSet<Warning>>,
    /// Invalid names that the view kept from the collector.
    pub(super) flaws: Vec<Flawed>,
    /// Names that objects have and the collector makes no record of.
    pub(super) uncollected: Vec<Flawed>,
    /// The names for which an object asks for the very TTL that is the default.
    pub(super) with_default_ttl: BTreeSet<String>,
    /// The objects that the collector was not shown. Their records stay as they are.
    pub(super) hidden: BTreeSet<String>,
    /// When each object was made, of those whose name another namespace asks for too.
    pub(super) created: BTreeMap<String, i64>,
    /// The same for the same set.
    pub(super) digest: u64,
    /// The namespaces whose records differ from those of the collection before.
    pub changed_in: BTreeSet<String>,
    /// Whether it was collected for a namespace that must not wait for another's changes.
    pub is_urgent: bool,
    /// No object was read before this.
    pub collected_at: Millis,
}

/// Something that an object asks for in vain, though its record is published.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Warning {
    /// Empty if it concerns all of the object's names.
    pub name: String,
    /// An option that the provider cannot read. A live record keeps the value that it has.
    pub option: Option<String>,
    pub message: String,
}

/// The order of the wanted set. Most records differ by name, so the rest is seldom read.
pub(super) fn order(a: &Endpoint, b: &Endpoint) -> Ordering {
    fn rest(record: &Endpoint) -> impl Ord + '_ {
        (record.source(), &record.record_type, &record.set_identifier, &record.targets)
    }
    a.dns_name.cmp(&b.dns_name).then_with(|| rest(a).cmp(&rest(b)))
}

impl Wanted {
    pub(super) fn new(reader: Arc<Reader>, inventory: Box<dyn Inventory>) -> Self {
        let without_address = inventory.without_address().into_iter().into_group_map();
        let (asks, warnings, flaws, uncollected, with_default_ttl, hidden, created) = Default::default();
        let objects = Objects { reader, inventory, without_address };
        Self {
            objects,
            asks,
            warnings,
            flaws,
            uncollected,
            with_default_ttl,
            hidden,
            created,
            digest: 0,
            changed_in: BTreeSet::new(),
            is_urgent: false,
            collected_at: 0,
        }
    }

    /// For a later collection with the same records. The causes of their changes may differ.
    pub fn refresh(&mut self, later: Self) {
        (self.objects, self.collected_at) = (later.objects, later.collected_at);
    }

    /// Takes over what the provider made of each name that was collected the same before. A set identifier that
    /// [is ignored](Self::ignore_sets) must be seen again, for its warning.
    pub fn reuse_adjustments(&mut self, last: &Self, ignores_sets: bool) {
        let mut earlier = last.asks.chunk_by(Ask::has_name_of).peekable();
        for asks in self.asks.chunk_by_mut(Ask::has_name_of) {
            let is_before =
                |old: &&[Ask]| !old[0].has_name_of(&asks[0]) && old[0].record.dns_name < asks[0].record.dns_name;
            earlier.peeking_take_while(is_before).for_each(drop);
            let is_same = |old: &&[Ask]| {
                old.len() == asks.len()
                    && old.iter().all(|old| old.is_adjusted && old.collected == asks[0].collected)
                    && !(ignores_sets && asks.iter().any(|ask| !ask.record.set_identifier.is_empty()))
            };
            let Some(old) = earlier.next_if(is_same) else { continue };
            for (ask, old) in asks.iter_mut().zip(old) {
                if !Arc::ptr_eq(&ask.record, &old.record) {
                    ask.record = old.record.clone();
                }
                ask.is_adjusted = true;
            }
        }
    }

    pub fn records_to_adjust(&self) -> Vec<Arc<Endpoint>> {
        self.asks.iter().filter(|ask| ask.awaits_adjustment()).map(|ask| ask.record.clone()).collect()
    }

    /// Puts the provider's answer in the place of those records.
    pub fn adjust(&mut self, adjusted: Vec<Endpoint>, provider: &Behaviour) {
        let ask = |mut record: Endpoint| {
            record.dns_name = record.name();
            record.normalise_options(provider);
            let asks = self.named(&record.dns_name);
            // Most come back as they were sent, and then need no memory of their own.
            let record =
                asks.iter().find(|ask| *ask.record == record).map_or_else(|| record.into(), |ask| ask.record.clone());
            let collected = asks.first().map_or(0, |ask| ask.collected);
            Ask { name_hash: hash(&record.dns_name), record, fault: None, collected, is_adjusted: true }
        };
        let adjusted: Vec<Ask> = adjusted.into_iter().map(ask).collect();
        let kept: BTreeSet<&str> = adjusted.iter().map(|ask| ask.record.dns_name.as_str()).collect();
        self.asks.retain(|ask| !ask.awaits_adjustment() || !kept.contains(ask.record.dns_name.as_str()));
        for ask in self.asks.iter_mut().filter(|ask| ask.awaits_adjustment()) {
            let cause = "the provider leaves it out; check that it supports the type, the name and the targets";
            ask.fault = Some(Box::new((NameReason::Rejected, cause.into())));
        }
        insert_sorted(&mut self.asks, adjusted, |a, b| order(&a.record, &b.record));
    }

    /// For a provider without sets, which would otherwise get each such record deleted and made again.
    pub fn ignore_sets(&mut self) {
        let mut asks = std::mem::take(&mut self.asks);
        for Ask { record, .. } in asks.iter_mut().filter(|ask| !ask.record.set_identifier.is_empty()) {
            let message = "the set identifier is ignored, as this provider has no sets".into();
            self.warn(record, Warning { message, ..Warning::default() });
            Arc::make_mut(record).set_identifier.clear();
        }
        self.asks = asks;
    }

    pub(super) fn warn(&mut self, record: &Endpoint, warning: Warning) {
        if let Some(source) = record.source() {
            self.warnings
                .entry(source.into())
                .or_default()
                .insert(Warning { name: record.dns_name.clone(), ..warning });
        }
    }

    pub(super) fn warnings_of<'a>(
        &'a self,
        source: Option<&str>,
        name: &'a str,
    ) -> impl Iterator<Item = &'a Warning> + use<'a> {
        let all = source.and_then(|source| self.warnings.get(source)).into_iter().flatten();
        all.filter(move |warning| warning.name.is_empty() || warning.name == name)
    }

    /// The objects of this collection and of the one before are both spared, since the collector may not have seen
    /// yet that an object is shown again.
    pub fn note_hidden(&mut self, before: &[Flawed]) {
        let hidden = self.flaws.iter().chain(before).filter(|flawed| flawed.is_hidden);
        self.hidden = hidden.map(|flawed| flawed.source.clone()).collect();
    }

    /// Whether a wanted record has its TTL from its object.
    pub(super) fn has_own_ttl(&self, record: &Endpoint, settings: &GateSettings) -> bool {
        record.ttl.is_some_and(|ttl| ttl > 0)
            && (record.ttl != settings.default_ttl || self.with_default_ttl.contains(&record.dns_name))
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.digest == other.digest && self.hidden == other.hidden
    }

    pub fn flaws(&self) -> &[Flawed] {
        &self.flaws
    }

    pub fn records(&self) -> impl Iterator<Item = &Endpoint> {
        self.asks.iter().map(|ask| &*ask.record)
    }

    /// The places of a name's asks.
    pub(super) fn range(&self, name: &str) -> Range<usize> {
        let start = self.asks.partition_point(|ask| ask.record.dns_name.as_str() < name);
        start..start + self.asks[start..].iter().take_while(|ask| ask.record.dns_name == name).count()
    }

    pub(super) fn named(&self, name: &str) -> &[Ask] {
        &self.asks[self.range(name)]
    }
}
