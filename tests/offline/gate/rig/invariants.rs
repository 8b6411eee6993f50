//! The gate's invariants, judged from outside: from the true zone, the objects, the orders and what the gate stores.
//!
//! The numbers are those of docs/architecture.md. Those that say what must happen in the end are in `histories.rs`.

use std::collections::{BTreeMap, BTreeSet};

use external_dns_operator::{
    gate::model::{
        Action, Cause, Change, Endpoint, Key, Millis, OWNED_RECORD, Registry, Request, SECOND,
        history::{Entry, Outcome},
    },
    resource::{Approval, HoldReason, Limit, gate::GateSettings},
};

use super::{
    journal::Journal,
    provider::{Provider, Records, named},
};

type Values = BTreeSet<String>;

/// How long a name may be empty after the last fault: a restart, a read-back and the longest pause between listings.
const LONGEST_REPAIR: Millis = 100 * SECOND;

#[derive(Default)]
pub struct Invariants {
    pub last_fault: Millis,
    pub is_taking_over: bool,
    /// By name, when someone else last changed it, and when the gate last sent anything for it.
    pub touched: BTreeMap<String, Millis>,
    pub written: BTreeMap<String, Millis>,
    /// The names whose ownership a person removed while the gate had nothing to finish.
    pub disowned: BTreeSet<Key>,
    /// What the gate has written, or was shown as it was wanted.
    known: BTreeMap<Key, BTreeSet<Values>>,
    listed: BTreeSet<(Key, Values)>,
    last_listing: Vec<Endpoint>,
    /// By key, what the last collection had.
    wanted: BTreeMap<Key, Vec<Values>>,
    absences: BTreeMap<Key, Absence>,
    collected_at: Millis,
    journalled: BTreeMap<String, Change>,
    journalled_until: Millis,
    ledger_saved_at: Millis,
    pub(super) applied: BTreeSet<String>,
    /// By the name of their record, the transfers that have been journalled.
    pub(super) transfers: BTreeMap<String, Vec<Change>>,
    /// By id, the names of each proposal. Then when one with each name was approved.
    proposals: BTreeMap<String, BTreeSet<String>>,
    ordered: BTreeMap<String, Millis>,
    /// By id, what each plan listed. Then what has been approved, with the time, and what is held with its cause intact.
    pub plans: BTreeMap<String, Vec<Change>>,
    approved: BTreeMap<String, Millis>,
    held: BTreeMap<String, String>,
    /// By name, when it was last in an entry that was to be undone.
    undone: BTreeMap<String, Millis>,
    deletions: Vec<Millis>,
    /// The wanted names that a write of the gate has left without a record, each with whether that was a replacement.
    gaps: BTreeMap<String, (Millis, bool)>,
}

struct Absence {
    since: Millis,
    /// Until when a collection from after the delay allows the deletion.
    ripe_until: Millis,
    is_over: bool,
}

fn is_ownership(record: &Endpoint) -> bool {
    record.label(OWNED_RECORD).is_some()
}

pub(super) fn has(records: &Records, record: &Endpoint) -> bool {
    records.get(&record.key()).is_some_and(|present| present.has_targets_of(record))
}

pub(super) fn is_owned(records: &Records, record: &Endpoint, settings: &GateSettings) -> bool {
    let registry = Registry::new(settings);
    let mut ownership = registry.read_names(&record.dns_name, record).into_iter();
    let first =
        ownership.find_map(|name| registry.read(records.get(&(name, "TXT".into(), record.set_identifier.clone()))?));
    !registry.has_records() || first.is_some_and(|ownership| ownership.other_owner.is_none())
}

impl Invariants {
    pub fn note_collection(&mut self, objects: &BTreeMap<String, Vec<Endpoint>>, settings: &GateSettings, now: Millis) {
        let mut wanted = BTreeMap::<Key, Vec<Values>>::new();
        objects.values().flatten().for_each(|record| wanted.entry(record.key()).or_default().push(record.values()));
        // Several objects may be merged.
        wanted.values_mut().for_each(|values| values.push(values.iter().flatten().cloned().collect()));
        for key in self.wanted.keys().filter(|key| !wanted.contains_key(*key)) {
            self.absences.insert(key.clone(), Absence { since: now, ripe_until: 0, is_over: false });
        }
        for (key, absence) in self.absences.iter_mut().filter(|(_, absence)| !absence.is_over) {
            absence.is_over = wanted.contains_key(key);
            if absence.is_over {
                // A plan from the collection before may still be on its way.
                absence.ripe_until = absence.ripe_until.min(now + SECOND);
            } else if now >= absence.since + settings.deletion_delay_seconds * SECOND {
                absence.ripe_until = Millis::MAX;
            }
        }
        self.gaps.retain(|name, _| named(&wanted, name).next().is_some());
        (self.wanted, self.collected_at) = (wanted, now);
        self.learn();
    }

    pub fn note_listing(&mut self, records: &[Endpoint]) {
        if self.last_listing == records {
            return;
        }
        self.last_listing = records.to_vec();
        self.listed.extend(
            records.iter().filter(|record| record.record_type != "TXT").map(|record| (record.key(), record.values())),
        );
        self.learn();
    }

    fn learn(&mut self) {
        for (key, values) in
            self.listed.iter().filter(|(key, values)| self.wanted.get(key).is_some_and(|all| all.contains(values)))
        {
            self.known.entry(key.clone()).or_default().insert(values.clone());
        }
    }

    /// For a zone and a journal that an earlier gate has left, when its sources wanted all of that zone.
    pub fn assume_written(&mut self, records: &Records, journal: &Journal, settings: &GateSettings, now: Millis) {
        self.touched.clear();
        self.applied.extend(journal.entries().iter().map(|entry| entry.id.clone()));
        self.note_collection(&[(String::new(), records.values().cloned().collect())].into(), settings, now);
        self.note_listing(&records.values().cloned().collect::<Vec<_>>());
    }

    pub fn note_outsider(&mut self, name: &str, now: Millis) {
        self.touched.insert(name.into(), now);
        self.gaps.remove(name);
        self.disowned.retain(|key| key.0 != name);
        self.note_new_cause(name);
    }

    pub fn note_new_cause(&mut self, name: &str) {
        self.held.retain(|_, own| own != name);
    }

    pub fn note_approval(&mut self, approval: &str, settings: &GateSettings, now: Millis) {
        let approval = Approval::parse(approval);
        for name in self.proposals.get(&approval.ids[0]).cloned().into_iter().flatten() {
            self.disowned.retain(|key| key.0 != name);
            self.note_new_cause(&name);
            self.ordered.insert(name.clone(), now);
            // A restore pins, as an undo does.
            self.undone.insert(name, now);
        }
        let listed = self.plans.get(&approval.ids[0]).into_iter().flatten();
        let mut chosen: Vec<&Change> =
            listed.filter(|change| approval.selects(&change.name(), change.namespace())).collect();
        if !chosen.iter().all(|change| settings.protects(&change.name())) {
            chosen.retain(|change| !settings.protects(&change.name()));
        }
        for change in chosen {
            self.held.remove(&change.id());
            self.approved.entry(change.id()).or_insert(now);
        }
    }

    /// Whether a person has approved an order that has its name, or has undone one.
    pub(super) fn is_ordered(&self, change: &Change) -> bool {
        let name = change.name();
        change.approved_by.is_some()
            && (self.ordered.contains_key(&name) || (change.cause == Cause::Undo && self.undone.contains_key(&name)))
    }

    pub(super) fn is_journalled(&self, name: &str) -> bool {
        self.journalled.values().any(|change| change.name() == name)
    }

    pub fn note_undo(&mut self, journal: &Journal, entry: &str, now: Millis) {
        let changes = journal.entries().into_iter().filter(|own| own.id == entry).flat_map(|entry| &entry.changes);
        self.undone.extend(changes.map(|change| (change.name(), now)));
        self.held.retain(|_, name| !self.undone.contains_key(name));
    }

    /// A journal that is lost takes its holds and its count with it.
    pub fn note_journal_loss(&mut self) {
        self.held.clear();
        self.deletions.clear();
        self.gaps.clear();
    }

    /// An old ledger has other holds, and may have pins that were released. With its history it has an old count too.
    pub fn note_restore(&mut self, with_history: bool, now: Millis) {
        self.held.clear();
        self.gaps.clear();
        self.deletions.retain(|_| !with_history);
        self.last_fault = now;
    }

    pub fn note_stored(&mut self, journal: &Journal, now: Millis) {
        self.ledger_saved_at = now;
        for proposal in journal.content.ledger.proposals.all() {
            let names = || proposal.items.iter().map(|item| item.change.name()).collect();
            self.proposals.entry(proposal.id.clone()).or_insert_with(names);
        }
        if let Some(plan) = journal.content.report.plan.as_ref().filter(|plan| !self.plans.contains_key(&plan.id)) {
            let holds = journal.content.ledger.holds.listed().filter(|hold| hold.reason != HoldReason::DryRun);
            let holds: Vec<_> = holds.collect();
            let listed: Vec<Change> = holds.iter().map(|hold| hold.change.clone()).collect();
            // These end by themselves: after an hour, or with the namespace.
            let lasting = holds
                .iter()
                .filter(|hold| hold.reason != HoldReason::Contested && hold.change.cause != Cause::NamespaceLeft);
            let earlier: BTreeSet<String> = self.plans.values().flatten().map(Change::id).collect();
            self.held.extend(
                lasting.map(|hold| (hold.change.id(), hold.change.name())).filter(|(id, _)| !earlier.contains(id)),
            );
            self.plans.insert(plan.id.clone(), listed);
        }
        let open = journal
            .entries()
            .into_iter()
            .filter(|entry| entry.result == Outcome::Unconfirmed && entry.time > self.journalled_until);
        let open: Vec<&Entry> = open.collect();
        self.journalled_until = open.iter().map(|entry| entry.time).fold(self.journalled_until, Millis::max);
        for change in open.into_iter().flat_map(|entry| &entry.changes) {
            let transferred = change.transfer.iter().flat_map(|transfer| transfer.old.iter().chain(&transfer.new));
            self.journalled
                .extend(change.records().chain(transferred).map(|record| (record.content(), Change::clone(change))));
            if let Some(transfer) = &change.transfer {
                let name = transfer.record.label(OWNED_RECORD).map_or_else(|| change.name(), String::from);
                self.disowned.retain(|key| key.0 != name);
                self.transfers.entry(name).or_default().push(Change::clone(change));
                let known = self.known.entry(transfer.record.key()).or_default();
                known.extend((transfer.action != Action::Delete).then(|| transfer.record.values()));
            }
        }
    }

    /// Invariants 1, 2, 4, 6 and 7, and invariant 3 for writes.
    pub fn check_request(&mut self, request: &Request, provider: &Provider, settings: &GateSettings, now: Millis) {
        let records = provider.records();
        // No gate can see what happened after its listing, and a change of values takes two listings to see.
        let is_race = |name: &str| self.touched.get(name).is_some_and(|at| *at >= provider.listed_as_of - SECOND);
        let is_put_back = request.update_new.is_empty()
            && request.delete.is_empty()
            && request
                .create
                .iter()
                .all(|record| self.journalled.get(&record.content()).is_some_and(|change| change.replaces));
        assert!(is_put_back || now - self.ledger_saved_at < SECOND, "invariant 2: a write without a save: {request:?}");
        assert!(!settings.dry_run, "a dry run wrote {request:?}");
        self.check_ownership(request, provider, settings);

        for new in request.create.iter().filter(|new| is_ownership(new)) {
            let key = self.disowned.iter().find(|key| Some(&*key.0) == new.label(OWNED_RECORD));
            let name = key.map(|key| Registry::new(settings).typed_name(&key.0, &key.1));
            assert_ne!(name.as_ref(), Some(&new.dns_name), "invariant 6: ownership that a person removed is repaired");
        }
        let olds =
            request.update_old.iter().map(|old| (old, false)).chain(request.delete.iter().map(|old| (old, true)));
        let news = request.create.iter().map(|new| (new, false));
        for ((record, is_deletion), is_new) in olds.map(|old| (old, false)).chain(news.map(|new| (new, true))) {
            if is_ownership(record) || record.record_type == "TXT" {
                continue;
            }
            let (name, key) = (&record.dns_name, record.key());
            let change = self.journalled.get(&record.content());
            let change = change.unwrap_or_else(|| panic!("invariant 2: {record:?} is written with no journal entry"));
            let Some(live) = records.get(&key).filter(|_| !is_race(name)) else { continue };
            if is_new {
                let is_seen =
                    self.listed.contains(&(key, live.values())) && !has(records, record) && record.record_type != "MX";
                let is_own = self.written.get(name).is_some_and(|at| now - at < SECOND);
                assert!(!is_seen || is_own || is_put_back, "invariant 3: {record:?} is created over {live:?}");
                continue;
            }
            if change.cause == Cause::Sharing {
                assert!(
                    is_owned(records, live, settings) || self.touched.contains_key(name),
                    "invariant 1: {live:?} is not held"
                );
                continue;
            }
            if let Some(transfer) = &change.transfer {
                assert!(self.is_ordered(change), "invariant 12: {live:?} is deleted without an order");
                let theirs = GateSettings { owner: transfer.owner_before.clone().unwrap(), ..settings.clone() };
                let is_left_over = named(&self.wanted, name).next().is_none()
                    || transfer.owner_before.as_ref() == Some(&settings.owner);
                let is_theirs =
                    is_owned(records, live, &theirs) || transfer.old.iter().any(|old| !old.dns_name.starts_with("p-"));
                assert!(
                    has(records, &transfer.record) && is_theirs && is_left_over,
                    "invariant 12: {live:?} is no leftover"
                );
                continue;
            }
            let ordered_at =
                self.ordered.get(name).filter(|_| change.approved_by.is_some() && !settings.protects(name));
            let approved_at = self.approved.get(&change.id()).or(ordered_at);
            let is_held =
                ordered_at.is_none() && self.held.contains_key(&change.id()) && (is_deletion || !self.is_taking_over);
            assert!(!is_held, "invariant 7: {} was held, and is made", change.summary());
            assert!(approved_at.is_some() || !settings.protects(name), "invariant 7: the protected {name} is changed");
            let is_own = self.written.get(name).is_some_and(|at| now - at < SECOND);
            assert!(is_own || is_owned(records, live, settings), "invariant 1: {live:?} is not ours, and is changed");
            let is_final = is_deletion && change.after.is_empty();
            let is_known = self.known.get(&key).is_some_and(|all| !is_final || all.contains(&live.values()));
            let is_known = is_known || (self.is_taking_over && !is_final);
            assert!(is_known || approved_at.is_some(), "invariant 1: {live:?} is not known, and is changed");
            if is_final && !settings.purge {
                let is_ripe = self.absences.get(&key).is_some_and(|absence| now <= absence.ripe_until);
                let ordered_at = approved_at.into_iter().chain(self.undone.get(name)).min();
                // A record that loses to another of its name is not absent from the sources.
                let is_outranked = named(&self.wanted, name).next().is_some();
                let is_allowed = is_ripe || is_outranked || ordered_at.is_some_and(|at| self.collected_at >= *at);
                assert!(
                    is_allowed,
                    "invariant 4: {name} is deleted without a collection after its delay or its approval"
                );
            }
        }
    }

    /// Invariant 2 for the limits, and the start of invariant 5.
    pub fn check_write(
        &mut self,
        request: &Request,
        before: &Records,
        provider: &Provider,
        settings: &GateSettings,
        now: Millis,
    ) {
        let (after, sent) = (provider.records(), request.written().chain(&request.delete));
        for record in sent {
            let (name, key) = (record.label(OWNED_RECORD).unwrap_or(&record.dns_name), record.key());
            self.written.insert(name.into(), now);
            if let Some(live) = after.get(&key).filter(|live| before.get(&key) != Some(live)) {
                self.known.entry(key).or_default().insert(live.values());
            }
        }
        for record in request.written() {
            self.known.entry(record.key()).or_default().insert(record.values());
        }
        for old in request.update_old.iter().chain(&request.delete).filter(|old| old.record_type != "TXT") {
            let (key, change) = (old.key(), &self.journalled[&old.content()]);
            if !before.contains_key(&key) || after.contains_key(&key) {
                continue;
            }
            if !change.after.is_empty() {
                self.gaps.entry(key.0).or_insert((now, change.replaces && provider.faults.lag == 0));
            } else if !self.approved.contains_key(&change.id())
                && !self.is_ordered(change)
                && change.cause != Cause::Sharing
                && !settings.purge
                && !settings.is_transient(&key.0)
            {
                self.deletions.retain(|at| now - at < 3600 * SECOND);
                self.deletions.push(now);
                if let Limit::Count(most) = settings.max_deletions {
                    assert!(self.deletions.len() <= most, "invariant 2: over {most} deletions in an hour");
                }
            }
        }
        self.check_gaps(provider, now);
    }

    /// Invariant 5.
    pub fn check_gaps(&mut self, provider: &Provider, now: Millis) {
        for (name, (since, is_seen_at_once)) in &self.gaps {
            let is_calm = self.last_fault < since - SECOND && provider.faults.lag == 0 && *is_seen_at_once;
            let longest = if is_calm { SECOND } else { LONGEST_REPAIR };
            let is_excused = self.touched.contains_key(name) || self.undone.contains_key(name);
            assert!(is_excused || now - since.max(&self.last_fault) <= longest, "invariant 5: {name} is left empty");
        }
        self.gaps.retain(|name, _| named(provider.records(), name).next().is_none());
    }
}
