//! The records that the gate knows: it wrote them, or once saw them listed just as the sources wanted them.
//!
//! An owner id alone proves little, as two clusters can share one and an ownership record can outlive its record. So
//! only a known record is changed without approval. Each is kept as a [`Fingerprint`], which takes 12 bytes.

use std::collections::{BTreeMap, hash_map::Entry};

use base64::{Engine, prelude::BASE64_STANDARD};
use foldhash::{HashMap, HashSet, HashSetExt};
use serde::{Deserialize, Serialize};

use super::{Inputs, desired::Desired};
use crate::{
    gate::model::{Action, Change, Endpoint, Fingerprint, ProviderOption, Row, Zone},
    resource::{gate::SHARDS, providers::Behaviour},
};

/// The ledger carries this many edits. Beyond that the shards are written, which is much more work.
const MOST_EDITS: usize = 2000;

/// In place of a digest of the values, for a record that was taken over: it may be updated, and not deleted.
const TAKEN_OVER: u32 = 0;

/// A digest of the values, the options that the provider never lists, and whether it was adopted with a TTL of its own.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
pub struct Knowledge(u32, Box<[ProviderOption]>, #[serde(default)] bool);

impl Knowledge {
    fn of(values: u32) -> Self {
        Self(values, [].into(), false)
    }

    /// Whether a wanted record has the known options that are never listed, and no adopted TTL is to replace its own.
    pub(super) fn fits(&self, wanted: &Endpoint, row: &Row, provider: &Behaviour) -> bool {
        self.1.iter().eq(wanted.unlisted_options(provider)) && (wanted.ttl == row.record.ttl || !self.2)
    }
}

/// By the digest of a key, what has been learned or forgotten since the shards were written.
pub(super) type Edits = BTreeMap<u64, Option<Knowledge>>;

#[derive(Default)]
pub struct Known {
    records: HashMap<u64, Knowledge>,
    edits: Edits,
    /// Known records that someone else has deleted, until they are written again.
    vanished: HashSet<Fingerprint>,
}

/// One ConfigMap's share of the known records.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default)]
pub struct KnownShard {
    /// The id of its ledger. Another ledger ignores it.
    ledger: String,
    /// The base64 of 12 bytes for each record: 8 for its key, and 4 for its values.
    records: String,
    /// Options that are never listed, each with the keys that have them.
    options: Vec<(Box<[ProviderOption]>, Vec<u64>)>,
    /// The keys that keep their TTL.
    #[serde(rename = "ownTTL", skip_serializing_if = "Vec::is_empty")]
    own_ttl: Vec<u64>,
}

fn unlisted(record: &Endpoint, provider: &Behaviour) -> Box<[ProviderOption]> {
    record.unlisted_options(provider).cloned().collect()
}

impl Known {
    pub fn open(ledger: &str, shards: &[KnownShard], edits: Edits) -> Self {
        let mut records = HashMap::default();
        for shard in shards.iter().filter(|shard| shard.ledger == ledger) {
            let bytes = BASE64_STANDARD.decode(&shard.records).unwrap_or_default();
            for &[key @ .., a, b, c, d] in bytes.as_chunks::<12>().0 {
                records.insert(u64::from_be_bytes(key), Knowledge::of(u32::from_be_bytes([a, b, c, d])));
            }
            for (options, key) in
                shard.options.iter().flat_map(|(options, keys)| keys.iter().map(move |key| (options, key)))
            {
                records.entry(*key).and_modify(|knowledge| knowledge.1.clone_from(options));
            }
            shard.own_ttl.iter().for_each(|key| _ = records.entry(*key).and_modify(|knowledge| knowledge.2 = true));
        }
        for (key, edit) in &edits {
            match edit {
                Some(knowledge) => records.insert(*key, knowledge.clone()),
                None => records.remove(key),
            };
        }
        Self { records, edits, vanished: HashSet::default() }
    }

    pub(super) fn edits(&self) -> &Edits {
        &self.edits
    }

    /// Every shard, once the edits no longer fit the ledger. They must be stored before the ledger is.
    pub fn take_shards(&mut self, ledger: &str, is_forced: bool) -> Vec<KnownShard> {
        if self.edits.len() <= MOST_EDITS && !is_forced {
            return Vec::new();
        }
        self.edits.clear();
        let shard = |index: usize| {
            let (mut bytes, mut own_ttl, mut options) = (Vec::new(), Vec::new(), BTreeMap::<_, Vec<u64>>::new());
            let is_here = |(key, _): &(&u64, &Knowledge)| usize::from(key.to_be_bytes()[0]) % SHARDS == index;
            for (key, Knowledge(values, unlisted, keeps_ttl)) in self.records.iter().filter(is_here) {
                own_ttl.extend(keeps_ttl.then_some(*key));
                bytes.extend(key.to_be_bytes().into_iter().chain(values.to_be_bytes()));
                if !unlisted.is_empty() {
                    options.entry(unlisted.clone()).or_default().push(*key);
                }
            }
            KnownShard {
                ledger: ledger.into(),
                records: BASE64_STANDARD.encode(bytes),
                options: Vec::from_iter(options),
                own_ttl,
            }
        };
        (0..SHARDS).map(shard).collect()
    }

    pub fn learn(&mut self, record: &Endpoint, provider: &Behaviour) {
        self.note(record, false, provider);
    }

    /// The resource's default does not take the place of the TTL that an adopted record came with.
    pub(super) fn adopt(&mut self, record: &Endpoint, Inputs { config, .. }: Inputs<'_>) {
        self.note(record, record.ttl.is_some() && record.ttl != config.settings.default_ttl, config.provider);
    }

    pub(super) fn keeps_ttl(&self, row: &Row) -> bool {
        self.records.get(&row.fingerprint().key).is_some_and(|knowledge| knowledge.2)
    }

    fn note(&mut self, record: &Endpoint, keeps_ttl: bool, provider: &Behaviour) {
        let Fingerprint { key, values } = record.fingerprint();
        let keeps_ttl = keeps_ttl || self.records.get(&key).is_some_and(|knowledge| knowledge.2);
        let knowledge = Knowledge(values, unlisted(record, provider), keeps_ttl);
        self.vanished.remove(&Fingerprint { key, values });
        if self.records.get(&key) != Some(&knowledge) {
            self.edits.insert(key, Some(knowledge.clone()));
            self.records.insert(key, knowledge);
        }
    }

    pub fn forget(&mut self, record: &Endpoint) {
        let key = record.key_digest();
        self.edits.extend(self.records.remove(&key).map(|_| (key, None)));
    }

    /// For a change that the history shows as made.
    pub(super) fn replay(&mut self, change: &Change, provider: &Behaviour) {
        change.removed().for_each(|record| self.forget(record));
        change.after.iter().for_each(|record| self.learn(record, provider));
    }

    /// Learns the records that are listed as ours, and as the sources want them.
    pub(super) fn learn_from(&mut self, desired: &Desired<'_>, inputs: Inputs<'_>) {
        let provider = inputs.config.provider;
        for record in desired.records() {
            let Some(row) = inputs.zone.get(record).filter(|row| row.is_ours()) else { continue };
            let is_known =
                || (record.targets == row.record.targets && self.has(row.fingerprint())) || self.has_values_of(record);
            // Other unlisted options than the known ones are a change that is yet to be made.
            if record.has_targets_of(row.counterpart(record, provider)) && !is_known() {
                self.learn(record, provider);
            }
        }
    }

    /// Format 1 kept only the id of a deletion that waited.
    pub(super) fn learn_from_format_1(&mut self, changes: &[Change], waiting: &BTreeMap<String, i64>) {
        for change in changes.iter().filter(|change| !waiting.is_empty() && waiting.contains_key(&change.id())) {
            for Fingerprint { key, values } in change.before.iter().map(Endpoint::fingerprint) {
                self.edits.insert(key, Some(Knowledge::of(values)));
                self.records.insert(key, Knowledge::of(values));
            }
        }
    }

    /// A record that comes back after it was gone is no longer the one that the gate knew. In a zone that may be
    /// another one, only a record with the known values is. Nor is one that another owner has taken.
    pub(super) fn forget_absent(&mut self, inputs: Inputs<'_>, is_new_scope: bool, is_renaming: bool) {
        let Inputs { config, wanted, zone, .. } = inputs;
        let is_kept = |row: &&Row| {
            row.says.is_none() && (is_renaming || row.is_ours() || row.ownership().is_none() || row.has_our_id())
        };
        let listed = zone.rows().iter().filter(is_kept).map(Row::fingerprint);
        let listed =
            listed.filter(|fingerprint| !is_new_scope || self.has(*fingerprint)).map(|fingerprint| fingerprint.key);
        let never_listed =
            wanted.records().filter(|record| !is_new_scope && !config.provider.lists(&record.record_type));
        let mut present = HashSet::with_capacity(self.records.len());
        present.extend(listed.chain(never_listed.map(Endpoint::key_digest)));
        let absent: Vec<_> = self.records.extract_if(|key, _| !present.contains(key)).collect();
        self.edits.extend(absent.iter().map(|(key, _)| (*key, None)));
        let absent = absent.into_iter().filter(|_| !is_new_scope);
        self.vanished.extend(absent.map(|(key, Knowledge(values, ..))| Fingerprint { key, values }));
        if !self.vanished.is_empty() {
            self.vanished =
                wanted.records().map(Endpoint::fingerprint).filter(|own| self.vanished.contains(own)).collect();
        }
    }

    pub(super) fn has_vanished(&self, record: &Endpoint) -> bool {
        !self.vanished.is_empty() && self.vanished.contains(&record.fingerprint())
    }

    /// Lets the gate update every record that has its owner id now.
    pub(super) fn take_over(&mut self, zone: &Zone) {
        for key in zone.owned().map(|row| row.fingerprint().key) {
            if let Entry::Vacant(entry) = self.records.entry(key) {
                self.edits.insert(key, Some(entry.insert(Knowledge::of(TAKEN_OVER)).clone()));
            }
        }
    }

    pub(super) fn is_taken_over(&self, change: &Change) -> bool {
        change.before.iter().all(|old| self.has(Fingerprint { key: old.key_digest(), values: TAKEN_OVER }))
    }

    pub fn has_values_of(&self, record: &Endpoint) -> bool {
        self.has(record.fingerprint())
    }

    /// By row, the knowledge of each of our records whose values are known. In so short a loop, cache misses overlap.
    pub(super) fn of_rows(&self, zone: &Zone) -> Vec<Option<&Knowledge>> {
        let find = |row: &Row| {
            let Fingerprint { key, values } = (row.says.is_none() && row.is_ours()).then(|| row.fingerprint())?;
            self.records.get(&key).filter(|knowledge| knowledge.0 == values)
        };
        zone.rows().iter().map(find).collect()
    }

    fn has(&self, Fingerprint { key, values }: Fingerprint) -> bool {
        self.records.get(&key).is_some_and(|knowledge| knowledge.0 == values)
    }

    pub(super) fn has_key_of(&self, record: &Endpoint) -> bool {
        self.has_key(record.key_digest())
    }

    pub(super) fn has_key(&self, digest: u64) -> bool {
        self.records.contains_key(&digest)
    }

    pub(super) fn unlisted_options(&self, record: &Endpoint) -> &[ProviderOption] {
        self.records.get(&record.key_digest()).map_or(&[], |knowledge| &knowledge.1)
    }

    pub(super) fn has_options_of(&self, record: &Endpoint, provider: &Behaviour) -> bool {
        provider.options.is_none_or(|all| all.iter().all(|option| option.is_listed))
            || *self.unlisted_options(record) == *unlisted(record, provider)
    }

    /// An update needs only the key, so that drift is repaired. A deletion needs the values too.
    pub(super) fn allows(&self, change: &Change) -> bool {
        change.before.iter().all(|record| match change.counts_as() {
            Action::Delete => self.has_values_of(record),
            _ => self.has_key_of(record),
        })
    }
}
