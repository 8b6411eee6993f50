//! The ledger: all that a gate stores besides its history, its known records and the states of its names.

use std::{collections::BTreeMap, sync::Arc};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    Config, Holds, Inputs, Known, KnownShard, Memory, compare, desired::Desired, hour::Hour, known::Edits, loss::Loss,
    migration, orders::Proposals, origins::Origins, pins::Pins, rename::Renaming, writes::Unfinished,
};
use crate::{
    gate::model::{
        Action, Cause, Change, Endpoint, Millis, Request, Zone,
        history::{Entry, Outcome},
    },
    resource::{
        Approval,
        gate::{Counts, GateFault, GateReport, GateSettings, Orders},
    },
    syntax::digest::digest,
};

/// The most changes that are counted while they may be tried again. It bounds the ledger's size.
const MOST_OPEN: usize = 10_000;

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase", default)]
#[allow(clippy::struct_excessive_bools, reason = "independent facts")]
pub struct Ledger {
    /// It is random, and ties the shards of known records to this ledger. Format 1 had none.
    pub id: String,
    /// It counts the saves, and `writer` names the process that made the last, so that a gate can tell an old copy.
    pub revision: u64,
    pub writer: String,
    /// See [`crate::resource::gate::GateSettings`] for these two. They are empty in a new ledger.
    uid: String,
    #[serde(rename = "ground")]
    pub(super) listing_scope: String,
    /// Whether the listing scope has changed since the last plan, so that the zone may be another one.
    pub(super) has_new_scope: bool,
    /// Entries from before this are not this ledger's to read back.
    pub(super) started: Millis,
    /// The time of the newest entry. The ledger is stored first, so a newer entry shows that it is an old copy.
    pub(super) journalled: Millis,
    /// When the history began, or began anew after it was lost. It is 0 if that is not known.
    pub(super) history_from: Millis,
    pub(super) planned: bool,
    pub(super) purged: bool,
    #[serde(rename = "zone")]
    pub(super) loss: Loss,
    pub holds: Holds,
    pub(super) hour: Hour,
    pub pins: Pins,
    pub proposals: Proposals,
    pub renaming: Renaming,
    pub(super) origins: Origins,
    /// Whether the order `takeover` has been carried out, which happens once.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_taken_over: bool,
    /// Whether records that format 1 created without an owner are yet to get one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) may_lack_owners: bool,
    known: Edits,
    /// By name, what the gate's own writes have left half done.
    pub(super) unfinished: BTreeMap<String, Unfinished>,
    applied: Counts,
    #[serde(rename = "waiting", skip_serializing)]
    pub(super) format_1_waiting: BTreeMap<String, i64>,
}

/// Ids for plans and entries. They do not recur, even after a restore, as long as the seed is random.
pub struct Ids {
    seed: u64,
    count: u64,
}

impl Ids {
    pub fn new(seed: u64) -> Self {
        Self { seed, count: 0 }
    }

    pub fn next_id(&mut self) -> String {
        self.count += 1;
        digest([self.seed, self.count].map(u64::to_be_bytes).concat())[..8].to_owned()
    }
}

impl Memory {
    /// From a journal that has just been read. `entries` are oldest first.
    pub fn open(
        (mut ledger, shards, entries): (Ledger, &[KnownShard], &[&Entry]),
        (config, orders): (&Config, &Orders),
        now: Millis,
        ids: &mut Ids,
    ) -> Self {
        let (settings, newest) = (&config.settings, entries.iter().map(|entry| entry.time).max().unwrap_or_default());
        let mut known = Known::open(&ledger.id, shards, std::mem::take(&mut ledger.known));
        let mut stale_order = None;
        if ledger.is_new() {
            stale_order = Some("the gate has a new journal");
        } else if ledger.id.is_empty() {
            migration::from_format_1(&mut ledger, &mut known, entries, config, now);
            (ledger.id, ledger.uid) = (ids.next_id(), settings.uid.clone());
        } else if newest > ledger.journalled {
            stale_order = Some("the gate's ledger was restored from a copy");
            ledger.holds.renew(ids);
            ledger.proposals.clear();
            for entry in entries.iter().filter(|entry| entry.time > ledger.journalled) {
                if Hour::is_within(entry.time, now) {
                    ledger.hour.add(&entry.changes);
                }
                let made = entry.changes.iter().filter(|_| entry.result == Outcome::Applied);
                made.for_each(|change| known.replay(change, config.provider));
            }
        }
        if let Some((order, cause)) = ledger.pins.open_order(orders).zip(stale_order) {
            ledger.pins.refuse(order, cause);
        }
        if ledger.uid != settings.uid {
            (ledger.id, ledger.uid, known) = (ids.next_id(), settings.uid.clone(), Known::default());
            (ledger.started, ledger.unfinished) = (now.max(newest + 1), BTreeMap::new());
            (ledger.has_taken_over, ledger.may_lack_owners, ledger.renaming) = Default::default();
            ledger.proposals.clear();
        }
        if ledger.listing_scope != settings.listing_scope {
            (ledger.listing_scope, ledger.loss) = (settings.listing_scope.clone(), Loss::default());
            ledger.has_new_scope = true;
        }
        ledger.journalled = ledger.journalled.max(newest).max(ledger.started);
        if entries.is_empty() {
            ledger.history_from = ledger.journalled;
        }
        ledger.renaming.note(settings);
        ledger.purged &= settings.purge;
        let created = if ledger.may_lack_owners { migration::created(entries) } else { Vec::new() };
        Self { ledger, known, created, ..Self::default() }
    }

    /// The ledger as it is to be stored.
    pub fn stored_ledger(&mut self) -> &Ledger {
        if self.ledger.known != *self.known.edits() {
            self.ledger.known = self.known.edits().clone();
        }
        &self.ledger
    }
}

impl Ledger {
    /// What a preview starts from: another resource's ledger, less its orders and its count of saves.
    pub fn for_preview(self, own: &Self, settings: &GateSettings) -> Self {
        let Self { revision, writer, planned, proposals, .. } = own.clone();
        Self { revision, writer, planned, proposals, uid: settings.uid.clone(), unfinished: BTreeMap::new(), ..self }
    }

    pub fn is_new(&self) -> bool {
        self.listing_scope.is_empty()
    }

    pub fn approve(&mut self, orders: &Orders, ids: &mut Ids) {
        for text in &orders.approved {
            let (approval, by) = (Approval::parse(text), orders.givers.of(text).unwrap_or_default());
            self.holds.approve(&approval, &by, ids);
            self.proposals.approve(&approval, &by);
            if approval.is_whole() && approval.ids.iter().any(|id| self.loss.approve(id)) {
                self.holds.approved_by = Some(by);
            }
        }
    }

    /// The names that a plan must look at even if nothing asks for them, in order.
    pub(super) fn names(&self) -> Vec<String> {
        self.pins.names().merge(self.unfinished.keys()).cloned().collect()
    }

    /// The call that completes what is half done of a name.
    pub(super) fn completion(&mut self, desired: &Desired<'_>, inputs: Inputs<'_>) -> Option<Request> {
        let unfinished = self.unfinished.get_mut(desired.name)?;
        let wanted = compare::choose(desired.name, &desired.candidates, inputs);
        let (request, is_done) = unfinished.advance(&wanted, inputs.config, inputs.zone);
        if is_done {
            self.unfinished.remove(desired.name);
        }
        Some(request).filter(|request| !request.is_empty())
    }

    /// Remembers a change that has been read back, if the zone shows part of it.
    pub fn note_result(&mut self, change: &Change, is_made: bool, config: &Config, zone: &Zone) {
        if is_made && change.cause != Cause::Ownership {
            count(&mut self.applied, change.action());
        }
        let mut unfinished = self.unfinished.remove(&change.name()).unwrap_or_default();
        unfinished.add(change, config, zone);
        if unfinished.is_open(config, zone) {
            self.unfinished.insert(change.name(), unfinished);
        }
    }

    pub fn note_probe(&mut self, record: &Endpoint, now: Millis) {
        let unfinished = self.unfinished.entry(record.name()).or_default();
        unfinished.probed_at = Some(now);
        if !unfinished.records.iter().any(|own| own.has_key_of(record)) {
            unfinished.records.push(record.clone());
        }
    }

    /// Counts a batch, and returns the time for its entry.
    pub fn note_entry(&mut self, changes: &[Arc<Change>], now: Millis) -> Millis {
        self.hour.add(changes);
        self.journalled = now.max(self.journalled + 1);
        self.journalled
    }

    pub fn is_own(&self, entry: &Entry) -> bool {
        entry.time >= self.started
    }

    /// How many more deletions and updates it has room to count.
    pub fn room(&self) -> usize {
        MOST_OPEN.saturating_sub(self.hour.open(Action::Delete) + self.hour.open(Action::Update))
    }

    pub fn has_counted(&self, change: &Change) -> bool {
        self.hour.has(&change.id())
    }

    /// Whether the zone may be planned from. `removals` are the records that writes in flight take away.
    pub fn check_loss(
        &mut self,
        zone: (&Zone, &Known),
        removals: usize,
        config: &Config,
        now: Millis,
        ids: &mut Ids,
    ) -> Result<bool, GateFault> {
        // A deletion that seemed to have failed may still show.
        let removals = removals.max(self.hour.open(Action::Delete));
        let outcome = self.loss.check(zone, removals, &config.settings, (now, ids));
        self.holds.approved_by.take_if(|_| outcome.is_err());
        outcome
    }

    pub fn report(&self) -> GateReport {
        GateReport {
            planned: self.planned,
            plan: self.loss.plan().or_else(|| self.holds.plan()),
            applied: self.applied,
            order: self.proposals.answer.clone(),
            approved_by: self.holds.approved_by.clone(),
            purged: self.purged,
            unknown_updates: self.holds.unknown_updates(),
            ..self.pins.report()
        }
    }
}

pub(super) fn count(counts: &mut Counts, action: Action) {
    let count = match action {
        Action::Create => &mut counts.create,
        Action::Update => &mut counts.update,
        Action::Delete => &mut counts.delete,
        Action::Adopt => &mut counts.adopt,
        Action::Release => &mut counts.release,
    };
    *count = count.saturating_add(1);
}

pub(super) fn timestamp(seconds: i64) -> String {
    k8s_openapi::jiff::Timestamp::from_second(seconds).unwrap_or_default().to_string()
}
