//! What the ledger keeps so that the cause of a later change can be told.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Inputs, Known, desired::Desired, merge::Candidate};
use crate::{
    gate::model::{Endpoint, Row},
    names::Reader,
    resource::{Policy, gate::GateSettings},
    syntax::digest::canonical,
};

/// They bound the ledger's size.
const MOST_READINGS: usize = 5;
const MOST_ASKERS: usize = 2000;

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Origins {
    /// See [`GateSettings::source_settings`].
    settings: String,
    /// How objects are read under those, as JSON.
    reading: String,
    /// How they were read before the edits whose deletions, and whose updates, no plan has shown yet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    before_deletions: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    before_updates: Vec<String>,
    /// By the digest of a record's key, the object that asks for it, if its ownership record names another or none.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    askers: BTreeMap<u64, String>,
}

impl Origins {
    pub fn note_settings(&mut self, settings: &GateSettings, reader: &Reader) {
        if self.settings == settings.source_settings {
            return;
        }
        let earlier = std::mem::replace(&mut self.reading, canonical(reader.reading()));
        self.settings.clone_from(&settings.source_settings);
        for readings in [&mut self.before_deletions, &mut self.before_updates] {
            if !earlier.is_empty() && !readings.contains(&earlier) {
                readings.truncate(MOST_READINGS - 1);
                readings.push(earlier.clone());
            }
        }
    }

    /// For a plan that left no name out. What an edit did to them is held by now, unless a setting hides it.
    pub fn note_whole_plan(&mut self, settings: &GateSettings) {
        self.before_updates.retain(|_| settings.dry_run || settings.policy == Policy::CreateOnly);
        self.before_deletions.retain(|_| settings.dry_run || !settings.deletes());
    }

    /// For deletions, and for updates. `None` is one that this release cannot read.
    pub fn earlier_readers(&self) -> [Vec<Option<Reader>>; 2] {
        let reader = |json: &String| serde_json::from_str(json).ok().map(Reader::new);
        [&self.before_deletions, &self.before_updates].map(|readings| readings.iter().map(reader).collect())
    }

    /// An ownership record is not written again when another object takes over with the same targets.
    pub fn note_askers(&mut self, desired: &Desired<'_>, inputs: Inputs<'_>) {
        for Candidate { record, other_sources } in &desired.candidates {
            let Some(row) = inputs.zone.get(record).filter(|row| row.is_ours()) else { continue };
            let is_named = row.source().is_some_and(|own| record.source() == Some(own) || other_sources.contains(&own));
            if is_named && !self.askers.is_empty() {
                self.askers.remove(&row.fingerprint().key);
            } else if let Some(source) = record.source().filter(|_| !is_named && record.has_targets_of(&row.record))
                && (self.askers.len() < MOST_ASKERS || self.askers.contains_key(&row.fingerprint().key))
            {
                self.askers.insert(row.fingerprint().key, source.into());
            }
        }
    }

    pub fn has_asker(&self, row: &Row) -> bool {
        self.askers.contains_key(&row.fingerprint().key)
    }

    pub fn forget_unknown(&mut self, known: &Known) {
        self.askers.retain(|key, _| known.has_key(*key));
    }

    /// The object that last asked for a listed record.
    pub fn asker<'a>(&'a self, record: &'a Endpoint) -> Option<&'a str> {
        let noted = (!self.askers.is_empty()).then(|| self.askers.get(&record.key_digest())).flatten();
        noted.map(String::as_str).or(record.source())
    }
}
