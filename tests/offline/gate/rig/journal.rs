//! The journal's ConfigMaps in memory.

use std::collections::BTreeMap;

use external_dns_operator::{
    gate::{
        model::history::{Entry, Page},
        plan::{KnownShard, Ledger},
        sync::{JournalFailure, Save, StoredLedger},
    },
    resource::{
        Finding, NameState,
        gate::{GateReport, Orders, PAGES},
    },
};
use serde::{Serialize, de::DeserializeOwned};

#[derive(Clone, Default)]
pub struct Content {
    pub ledger: Ledger,
    pub report: GateReport,
    pub pages: BTreeMap<u64, Page>,
    pub shards: Vec<KnownShard>,
}

#[derive(Default)]
pub struct Journal {
    pub content: Content,
    pub states: Vec<NameState>,
    pub findings: Vec<Finding>,
    pub orders: Orders,
    pub is_down: bool,
    /// Whether the ledger's ConfigMap has been written since the gate read it.
    pub has_changed: bool,
}

fn through_json<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_slice(&serde_json::to_vec(value).unwrap()).unwrap()
}

impl Journal {
    fn reach(&self) -> Result<(), JournalFailure> {
        if self.is_down { Err(JournalFailure::Unavailable("a planted fault".into())) } else { Ok(()) }
    }

    /// So that a new process gets only what the stored format keeps.
    pub fn encode_and_decode(&mut self) {
        self.content.ledger = through_json(&self.content.ledger);
        self.content.shards = through_json(&self.content.shards);
    }

    pub fn load_ledger(&mut self) -> Result<Box<StoredLedger>, JournalFailure> {
        self.reach()?;
        self.has_changed = false;
        let Content { ledger, report, .. } = &self.content;
        Ok(StoredLedger { ledger: ledger.clone(), report: report.clone(), orders: self.orders.clone() }.into())
    }

    pub fn load_history(&self) -> Result<(Vec<Page>, Vec<KnownShard>), JournalFailure> {
        self.reach()?;
        Ok((self.content.pages.values().cloned().collect(), self.content.shards.clone()))
    }

    /// Without `is_whole`, it stops before the pages, as a crash can.
    pub fn save(&mut self, save: Save, is_whole: bool) -> Result<(), JournalFailure> {
        self.reach()?;
        if let Some(states) = save.states {
            (self.states, self.findings) = (states, save.findings);
        }
        if !save.shards.is_empty() {
            self.content.shards = save.shards;
        }
        if save.ledger.is_some() && self.has_changed {
            return Err(JournalFailure::Conflict);
        }
        save.ledger.into_iter().for_each(|ledger| self.content.ledger = ledger);
        save.report.into_iter().for_each(|report| self.content.report = report);
        self.content.pages.extend(save.pages.into_iter().filter(|_| is_whole).map(|page| (page.number % PAGES, page)));
        Ok(())
    }

    /// Oldest first.
    pub fn entries(&self) -> Vec<&Entry> {
        let mut pages: Vec<&Page> = self.content.pages.values().collect();
        pages.sort_by_key(|page| page.number);
        pages.into_iter().flat_map(|page| &page.entries).collect()
    }
}
