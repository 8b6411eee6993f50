//! Keeping the stored journal in step with the gate's memory, and taking in the orders that arrive through it.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use super::{Effect, JournalFailure, Machine, Save, StoredLedger, write::Write};
use crate::{
    gate::{
        model::{
            Change, Millis,
            history::{Entry, Outcome, Page, Repeat, Unmade},
        },
        plan::{Config, Ids, KnownShard, Ledger, Memory},
    },
    resource::gate::{GateFault, GateReport, Orders, PAGES, same_zones_ledger},
};

#[derive(Default)]
pub(super) struct Journal {
    /// It names this process in the ledger.
    writer: String,
    pub stage: Stage,
    /// When the ledger was last read. `None` if it must be read before anything else.
    loaded_at: Option<Millis>,
    /// What is stored, as far as this process knows.
    stored: Option<(Ledger, GateReport)>,
    saving: Option<(Ledger, GateReport)>,
    /// Whether the stored ledger is not what `stored` says.
    must_save: bool,
    has_unsaved_shards: bool,
    /// Whether the report of a damaged journal is yet to be stored.
    must_report: bool,
    pub orders: Orders,
    pub orders_at: Millis,
    /// The page being written, and those before it that have an unconfirmed entry.
    pages: Vec<Page>,
    unsaved_pages: BTreeSet<u64>,
    /// By entry.
    results: HashMap<String, Unmade>,
}

#[derive(Default)]
pub(super) enum Stage {
    #[default]
    Closed,
    /// The history is read next, for this ledger to take the place of the gate's memory.
    Opening(Box<Ledger>),
    /// The ledger of the resource that is previewed is read next, to take the place of this new one.
    Previewing(Box<Ledger>),
    /// The history is read next, for an undo or a restore.
    Recalling,
    Open,
}

impl Journal {
    pub fn new(writer: String) -> Self {
        Self { writer, ..Self::default() }
    }

    pub fn reload(&mut self) {
        self.loaded_at = None;
    }

    /// Once per interval, so that a ledger which was overwritten with an old copy is put right.
    pub fn next_load(&self, config: &Config) -> Millis {
        self.loaded_at.map_or(0, |at| at + config.settings.interval())
    }

    pub fn load(&mut self, config: &Config, now: Millis) -> Option<Effect> {
        match (&self.stage, &self.orders.preview_of) {
            (Stage::Opening(_) | Stage::Recalling, _) => return Some(Effect::LoadHistory),
            (Stage::Previewing(_), Some(resource)) => {
                return Some(Effect::LoadBaseline(same_zones_ledger(&config.settings.ledger, resource)));
            }
            _ => {}
        }
        if now < self.next_load(config) {
            return None;
        }
        // Orders that arrive during the read clear this again.
        self.loaded_at = Some(now);
        Some(Effect::LoadLedger)
    }

    /// After any failure the ledger is read again. A conflict means only that orders have arrived, and is no fault.
    pub fn or_fault<T>(&mut self, outcome: Result<T, JournalFailure>) -> Result<Option<T>, GateFault> {
        let failure = match outcome {
            Ok(value) => return Ok(Some(value)),
            Err(failure) => failure,
        };
        (self.stage, self.loaded_at) = (Stage::Closed, None);
        self.must_report = matches!(failure, JournalFailure::Damaged(_));
        match failure {
            JournalFailure::Conflict => Ok(None),
            JournalFailure::Damaged(cause) | JournalFailure::Unavailable(cause) => Err(GateFault::Journal(cause)),
        }
    }

    /// The ring must not come round to a page whose entries are yet to be read back.
    pub fn has_room(&self) -> bool {
        let ends = self.pages.first().zip(self.pages.last());
        ends.is_none_or(|(first, last)| !last.is_full() || last.number + 1 - first.number < PAGES)
    }

    /// Returns the entry's id.
    pub fn append(
        &mut self,
        changes: Vec<Arc<Change>>,
        repeats: Option<Repeat>,
        time: Millis,
        ids: &mut Ids,
    ) -> String {
        let mut page = self.pages.pop().unwrap_or_default();
        let id = page.remove_failed_tries(&changes).unwrap_or_else(|| ids.next_id());
        if page.is_full() {
            let next = Page { number: page.number + 1, entries: Vec::new() };
            self.unsaved_pages.insert(page.number);
            self.pages.push(std::mem::replace(&mut page, next));
        }
        page.entries.push(Entry { id: id.clone(), time, result: Outcome::Unconfirmed, changes, repeats });
        self.unsaved_pages.insert(page.number);
        self.pages.push(page);
        id
    }

    pub fn note_result(&mut self, entry: &str, change: &Change, is_made: bool) {
        self.results.entry(entry.into()).or_default().failed.extend((!is_made).then(|| change.id()));
    }

    /// For a change that reached no zone.
    pub fn note_void(&mut self, entry: &str, change: &Change) {
        self.results.entry(entry.into()).or_default().void.insert(change.id());
    }

    /// Marks the entries of which nothing is in flight any more.
    pub fn conclude(&mut self, is_in_flight: impl Fn(&str) -> bool, ids: &mut Ids) {
        let mut done: Vec<_> = self.results.extract_if(|entry, _| !is_in_flight(entry)).collect();
        done.sort_by(|a, b| a.0.cmp(&b.0));
        for (id, unmade) in done {
            if let Some(page) = self.pages.iter_mut().find(|page| page.entries.iter().any(|entry| entry.id == id)) {
                page.conclude(&id, &unmade, ids.next_id());
                self.unsaved_pages.insert(page.number);
            }
        }
    }
}

impl Machine {
    pub(super) fn take_ledger(&mut self, stored: Box<StoredLedger>, now: Millis) {
        let (journal, StoredLedger { mut ledger, report, orders }) = (&mut self.journal, *stored);
        let last =
            journal.stored.as_ref().map(|(last, _)| last.revision).filter(|_| ledger.id == self.memory.ledger.id);
        // The memory is newer than an old copy, and than a save of this process whose answer was lost.
        let is_own = last.is_some_and(|last| ledger.revision <= last || ledger.writer == journal.writer);
        let is_old_copy = last.is_some_and(|last| ledger.revision < last);
        if orders != journal.orders && !is_old_copy {
            (journal.orders, journal.orders_at, self.reading.needs_plan) = (orders, now, true);
            self.in_flight.hurry(&self.config);
        }
        if !is_own {
            let progress = &mut self.writing.progress;
            // A new gate keeps up its predecessor's report until it has its own.
            if journal.stored.is_none() {
                (progress.tally, progress.zones) = (report.names, report.zones);
                (progress.delayed, progress.unread_namespaces) = (report.waiting, report.unread_namespaces);
                (progress.finding_counts, progress.sharing) = (report.findings, report.sharing);
            }
            let is_preview = ledger.is_new() && self.config.settings.dry_run && journal.orders.preview_of.is_some();
            journal.stage = if is_preview { Stage::Previewing(ledger.into()) } else { Stage::Opening(ledger.into()) };
            return;
        }
        ledger.revision = ledger.revision.max(last.unwrap_or_default());
        self.memory.ledger.revision = self.memory.ledger.revision.max(ledger.revision);
        journal.stored = Some((ledger, report));
        journal.must_save = is_old_copy;
        self.take_orders(None, now);
    }

    pub(super) fn take_baseline(&mut self, baseline: Option<(Box<Ledger>, Vec<KnownShard>)>, now: Millis) {
        let Stage::Previewing(own) = std::mem::take(&mut self.journal.stage) else { return };
        let baseline = baseline.filter(|(ledger, _)| !ledger.is_new());
        let (ledger, shards) = baseline.map_or(((*own).clone(), Vec::new()), |(ledger, shards)| {
            (ledger.for_preview(&own, &self.config.settings), shards)
        });
        self.journal.stage = Stage::Opening(ledger.into());
        self.take_history(Vec::new(), &shards, now);
        self.journal.has_unsaved_shards = shards.iter().any(|shard| *shard != KnownShard::default());
    }

    pub(super) fn take_history(&mut self, mut pages: Vec<Page>, shards: &[KnownShard], now: Millis) {
        pages.sort_by_key(|page| (page.number, page.entries.len()));
        let entries: Vec<&Entry> = pages.iter().flat_map(|page| &page.entries).collect();
        let Stage::Opening(ledger) = std::mem::take(&mut self.journal.stage) else {
            return self.take_orders(Some(&pages), now);
        };
        self.journal.stored = Some(((*ledger).clone(), GateReport::default()));
        self.memory =
            Memory::open((*ledger, shards, &entries), (&self.config, &self.journal.orders), now, &mut self.ids);
        (self.journal.must_save, self.journal.orders_at, self.journal.has_unsaved_shards) = (true, now, false);
        self.take_orders(Some(&pages), now);
        self.inherit_writes(&entries, now);
        self.reading.list_again();

        let last = pages.pop();
        pages.retain(|page| {
            page.entries
                .iter()
                .any(|entry| self.journal.results.contains_key(&entry.id) || self.in_flight.has_entry(&entry.id))
        });
        (self.journal.pages, self.journal.unsaved_pages) = (pages.into_iter().chain(last).collect(), BTreeSet::new());
        self.journal.conclude(|entry| self.in_flight.has_entry(entry), &mut self.ids);
    }

    /// Takes up the writes that an earlier process did not read back.
    fn inherit_writes(&mut self, entries: &[&Entry], now: Millis) {
        let is_open = |entry: &Entry| entry.result == Outcome::Unconfirmed && self.memory.ledger.is_own(entry);
        let Some(oldest) = entries.iter().position(|entry| is_open(entry)) else { return };
        let mut later = HashMap::<String, Vec<&Change>>::new();
        for entry in entries[oldest..].iter().rev() {
            let is_inherited = is_open(entry) && !self.in_flight.has_entry(&entry.id);
            for change in entry.changes.iter().filter(|_| is_inherited) {
                // A name is written again only once it has been read back, so the next change began from the result.
                match later.get(&change.name()) {
                    Some(next) => {
                        self.journal.note_result(&entry.id, change, next.iter().all(|next| next.follows(change)));
                    }
                    None => self.in_flight.writes.push(Write::inherited(change.clone(), &entry.id, now)),
                }
            }
            entry.changes.iter().for_each(|change| drop(later.remove(&change.name())));
            entry.changes.iter().for_each(|change| later.entry(change.name()).or_default().push(change));
        }
    }

    /// Stores what has changed. Before a write the ledger is stored in any case, which fences out a second gate.
    pub(super) fn save(&mut self, is_before_write: bool) -> Option<Effect> {
        let (report, journal) = (self.report(), &mut self.journal);
        if !matches!(journal.stage, Stage::Open) {
            let save =
                std::mem::take(&mut journal.must_report).then(|| Save { report: Some(report), ..Save::default() });
            return save.map(|save| Effect::Save(save.into()));
        }
        let shards = self.memory.known.take_shards(&self.memory.ledger.id, journal.has_unsaved_shards);
        let pages: Vec<Page> =
            journal.pages.iter().filter(|page| journal.unsaved_pages.contains(&page.number)).cloned().collect();
        let mut save = Save { shards, pages, ..self.writing.progress.take_news() };
        journal.has_unsaved_shards = !save.shards.is_empty();
        let is_stored = journal
            .stored
            .as_ref()
            .is_some_and(|stored| stored.1 == report && stored.0 == *self.memory.stored_ledger());
        if is_before_write || journal.must_save || journal.has_unsaved_shards || !is_stored {
            let ledger = &mut self.memory.ledger;
            (ledger.revision, ledger.writer) = (ledger.revision + 1, journal.writer.clone());
            let (ledger, report) = journal.saving.insert((self.memory.stored_ledger().clone(), report)).clone();
            (save.ledger, save.report) = (Some(ledger), Some(report));
        }
        (save.states_as_of.is_some() || save.ledger.is_some() || !save.pages.is_empty())
            .then(|| Effect::Save(save.into()))
    }

    pub(super) fn take_save(&mut self, outcome: Result<(), JournalFailure>, now: Millis) -> Result<(), GateFault> {
        let (saved, journal) = (self.journal.saving.take(), &mut self.journal);
        if !matches!(journal.stage, Stage::Open) {
            return Ok(());
        }
        let is_journalling = std::mem::take(&mut self.writing.is_journalling);
        if outcome.is_ok() {
            journal.stored = saved.or(journal.stored.take());
            (journal.must_save, journal.has_unsaved_shards) = (false, false);
            journal.unsaved_pages.clear();
            let (was_full, open) = (!journal.has_room(), journal.pages.pop());
            journal.pages.retain(|page| page.entries.iter().any(|entry| self.in_flight.has_entry(&entry.id)));
            journal.pages.extend(open);
            self.reading.needs_plan |= was_full && journal.has_room();
            self.health.note_stored(now);
        } else if is_journalling {
            self.abandon_batch();
        }
        self.journal.or_fault(outcome).map(drop)
    }
}
