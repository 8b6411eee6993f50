//! The gate's invariants, judged from outside: from the true zone, the objects, the orders and what the gate stores.
//!
//! The numbers are those of docs/architecture.md. Those that say what must happen in the end are in `histories.rs`.

use std::collections::{BTreeMap, BTreeSet};

use external_dns_operator::{
    gate::{
        model::{
            Cause, Change, Endpoint, Key, Millis, OWNED_RECORD, Registry, Request, SECOND,
            history::{Entry, Outcome},
        },
        sync::Save,
    },
    resource::{
        Approval, HoldReason, Limit,
        gate::{GateFault, GateSettings},
    },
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
    applied: BTreeSet<String>,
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

fn has(records: &Records, record: &Endpoint) -> bool {
    records.get(&record.key()).is_some_and(|present| present.has_targets_of(record))
}

fn is_owned(records: &Records, record: &Endpoint, settings: &GateSettings) -> bool {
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
        let open = open.into_iter();
        let open = open.flat_map(|entry| &entry.changes);
        self.journalled
            .extend(open.flat_map(|change| change.records().map(move |record| (record.content(), change.clone()))));
    }

    /// Invariant 3, for verdicts.
    pub fn check_save(&mut self, save: &Save, provider: &Provider, settings: &GateSettings, now: Millis) {
        let records = provider.records();
        for state in
            save.states.iter().flatten().filter(|state| state.published && !self.touched.contains_key(&state.name))
        {
            let asked = Endpoint {
                targets: state.targets.clone().into(),
                set_identifier: state.set_identifier.clone(),
                ..Endpoint::new(&state.name, &state.record_type, "")
            };
            let was_so = has(records, &asked) || has(provider.as_of(now - provider.lag()), &asked);
            assert!(was_so, "invariant 3: {} reads Published, and the zone lacks it", state.name);
        }
        let entries = save.pages.iter().flat_map(|page| &page.entries);
        for entry in entries.filter(|entry| entry.result == Outcome::Applied && self.applied.insert(entry.id.clone())) {
            entry.changes.iter().for_each(|change| Self::check_applied(entry, change, provider));
        }
        let Some(report) = &save.report else { return };
        let is_lost = matches!(report.fault, Some(GateFault::RecordsLost { .. }));
        assert!(!is_lost || !self.touched.is_empty(), "invariant 3: records read as lost, and nobody else deleted any");
        for record in records.values().filter(|record| report.purged && record.record_type != "TXT") {
            let is_exempt = settings.protects(&record.dns_name) || self.touched.contains_key(&record.dns_name);
            assert!(is_exempt || !is_owned(records, record, settings), "invariant 3: purged, and {record:?} is left");
        }
    }

    fn check_applied(entry: &Entry, change: &Change, provider: &Provider) {
        let later = provider.timeline.iter().rev().take_while(|(at, _)| *at >= entry.time - provider.lag());
        let mut zones = later.map(|(_, records)| &**records).chain([provider.as_of(entry.time - provider.lag())]);
        let is_made = |records: &Records| {
            change.after.iter().all(|new| has(records, new) || new.record_type == "MX")
                && change.removed().all(|old| !records.contains_key(&old.key()))
        };
        assert!(zones.any(is_made), "invariant 3: {} reads Applied, and was never made", change.summary());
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
            let approved_at = self.approved.get(&change.id());
            let is_held = self.held.contains_key(&change.id()) && (is_deletion || !self.is_taking_over);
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
            } else if !self.approved.contains_key(&change.id()) && !settings.purge && !settings.is_transient(&key.0) {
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
