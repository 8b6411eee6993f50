//! Undo: the earlier records of a name, which stand in for what the sources ask until that changes.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    Config, Delays, Inputs,
    desired::Desired,
    merge::Candidate,
    orders::{Proposal, Proposals},
};
use crate::{
    gate::model::{Cause, Change, Endpoint, Key, Millis, Row, history::Entry},
    names::namespace_of,
    resource::gate::{EXAMPLES, GateReport, Orders, UndoOutcome, has_match},
    syntax::digest::digest,
};

/// They share a ConfigMap with the holds.
const MOST_PINS: usize = 5000;

/// An order to undo an entry, with that entry's changes. An order to release the pins has none.
pub struct Undo {
    pub order: String,
    pub changes: Option<Vec<Change>>,
}

impl Undo {
    /// Hosts may follow the entry and the nonce.
    fn selects(&self, name: &str) -> bool {
        let hosts = self.order.split_whitespace().skip(1).map(str::to_owned).collect_vec();
        hosts.is_empty() || has_match(&hosts, name)
    }

    /// Where a replacement took its name away, a later entry may have only the creation. Format 1 has one such for most
    /// replacements. Undoing just that would empty the name, so it stands for the whole replacement.
    pub fn of_entry(order: &str, entry: &Entry, earlier: &[&Entry]) -> Self {
        let last: HashMap<String, &Change> =
            earlier.iter().flat_map(|entry| &entry.changes).map(|change| (change.name(), &**change)).collect();
        let whole = |change: &Change| {
            let is_creation = change.before.is_empty() && change.cause == Cause::Sources;
            let is_completed = |last: &&&Change| {
                is_creation && last.replaces && Change::content(&last.after) == Change::content(&change.after)
            };
            last.get(&change.name()).filter(is_completed).map_or(change, |last| *last).clone()
        };
        let undo = Self { order: order.into(), changes: None };
        let changes =
            entry.changes.iter().filter(|change| undo.selects(&change.name())).map(|change| whole(change)).collect();
        Self { changes: Some(changes), ..undo }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default)]
pub struct Pins {
    names: BTreeMap<String, Pin>,
    last: Option<UndoOutcome>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default)]
struct Pin {
    /// The records that it speaks for, and those of them that are to exist.
    keys: Vec<Key>,
    records: Vec<Endpoint>,
    /// A digest of what the sources asked for the name when it was first applied, and the objects that asked.
    asked: Option<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    sources: BTreeSet<String>,
    /// Whether it is from a restore, and who ordered it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    restores: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<Box<str>>,
}

/// Whether the name is as one side of a change has it: the same records, for the same namespaces.
fn is_listed_as(side: &[Endpoint], change: &Change, Inputs { config, zone, .. }: Inputs<'_>) -> bool {
    let namespace = |source: Option<&str>| source.and_then(namespace_of).map(str::to_owned);
    let is_as_then = |record: &Endpoint| match (zone.get(record), side.iter().find(|own| own.has_key_of(record))) {
        (Some(row), Some(then)) => {
            row.is_ours()
                && then.has_targets_of(row.counterpart(then, config.provider))
                && (!config.registry.has_records() || namespace(row.source()) == namespace(then.source()))
        }
        (row, then) => row.is_none() && then.is_none(),
    };
    // A record that came later would have to make way for the earlier one.
    let is_in_the_way = |row: &Row| {
        let is_rival =
            |old: &Endpoint| config.settings.tenants.is_some() && namespace(row.source()) != namespace(old.source());
        !change.records().any(|record| record.has_key_of(&row.record))
            && change
                .before
                .iter()
                .any(|old| old.conflicts_with(&row.record, config.provider) || (row.is_ours() && is_rival(old)))
    };
    change.records().all(is_as_then) && !zone.records(&change.name()).any(is_in_the_way)
}

impl Pins {
    /// The order that has not been carried out yet.
    pub fn open_order<'a>(&self, orders: &'a Orders) -> Option<&'a str> {
        orders.undo.as_deref().filter(|order| self.last.as_ref().is_none_or(|last| last.order != *order))
    }

    pub fn refuse(&mut self, order: &str, cause: &str) {
        self.last = Some(UndoOutcome { refusal: Some(cause.into()), ..UndoOutcome::new(order) });
    }

    /// Carries out an order, or returns it if it must wait for its names to be read back.
    pub(super) fn take_order(&mut self, undo: Undo, inputs: Inputs<'_>, proposals: &mut Proposals) -> Option<Undo> {
        let Undo { order, changes: Some(changes) } = &undo else {
            self.names.retain(|name, _| !undo.selects(name));
            self.last = Some(UndoOutcome::new(&undo.order));
            return None;
        };
        let is_settled = |change: &Change| {
            let name = change.name();
            !inputs.names_in_flight.contains(&name)
                && inputs.zone.is_confirmed(&name, change.records(), &inputs.config.registry)
        };
        if !changes.iter().all(is_settled) || inputs.wanted.collected_at < inputs.orders_at {
            return Some(undo);
        }
        let is_unchanged = |change: &&Change| match &change.transfer {
            Some(transfer) => !transfer.clone().reversed().is_overtaken(inputs.zone),
            None => [&change.after, &change.before].iter().any(|side| is_listed_as(side, change, inputs)),
        };
        let (kept, changed): (Vec<&Change>, Vec<&Change>) =
            changes.iter().filter(|change| !change.cause.is_derived()).partition(is_unchanged);
        let left_out = changed.iter().map(|change| change.name()).unique().collect_vec();
        if changes.is_empty() {
            self.refuse(order, "the entry has no change of those hosts");
        } else if let Some(derived) = changes.first().filter(|_| kept.is_empty() && changed.is_empty()) {
            self.refuse(
                order,
                &format!("its changes only follow from others or from the spec: {}", derived.cause_in_words()),
            );
        } else if self.names.len() + kept.len() > MOST_PINS {
            self.refuse(order, &format!("there would be over {MOST_PINS} pins; release some first"));
        } else if kept.is_empty() {
            let more = if left_out.len() > EXAMPLES { ", and more" } else { "" };
            let names = left_out.iter().take(EXAMPLES).join(", ");
            self.refuse(order, &format!("each of its records has changed since: {names}{more}"));
        } else {
            let by: Box<str> = inputs.orders.givers.of(order).unwrap_or_default().into();
            let (transfers, others): (Vec<&Change>, Vec<&Change>) =
                kept.into_iter().partition(|change| change.transfer.is_some());
            others.into_iter().for_each(|change| self.pin(change, false, Some(by.clone())));
            let reversed = transfers.iter().filter_map(|change| change.transfer.clone()).map(|transfer| Change {
                ordered_by: Some(by.clone()),
                approved_by: Some(by.clone()),
                ..Change::transferring(transfer.reversed(), Cause::Undo)
            });
            if !transfers.is_empty() {
                proposals.add(Proposal::new(String::new(), String::new(), reversed, inputs.now));
            }
            let (count, examples) = (left_out.len(), left_out.into_iter().take(EXAMPLES).collect());
            self.last = Some(UndoOutcome { left_out: count, left_out_examples: examples, ..UndoOutcome::new(order) });
        }
        None
    }

    /// Pins what a restore's change leads to. The error says why its name is left out.
    pub(super) fn restore(&mut self, change: &Change, inputs: Inputs<'_>) -> Result<(), String> {
        let undone = Change { before: change.after.clone(), after: change.before.clone(), ..Change::default() };
        let is_as_listed = |old: &Endpoint| inputs.zone.get(old).is_some_and(|row| row.has_content_of(old));
        if !is_listed_as(&undone.after, &undone, inputs) || !change.before.iter().all(is_as_listed) {
            Err("it has changed since the plan listed it".into())
        } else if self.names.len() >= MOST_PINS && !self.has(&change.name()) {
            Err(format!("there would be over {MOST_PINS} pins; release some first"))
        } else {
            self.pin(&undone, true, change.ordered_by.clone());
            Ok(())
        }
    }

    /// Gives a change of a pinned record its cause, and who ordered it. The name's other records follow their sources,
    /// with the usual delay and holds.
    pub(super) fn mark(&self, name: &str, change: &mut Change) {
        let is_pinned = |pin: &&Pin| change.records().any(|record| pin.keys.contains(&record.key()));
        let Some(pin) = self.names.get(name).filter(is_pinned) else { return };
        if [Cause::Sources, Cause::Drift].contains(&change.cause) {
            change.cause = if pin.restores { Cause::Restore } else { Cause::Undo };
        }
        change.ordered_by.clone_from(&pin.by);
    }

    fn pin(&mut self, change: &Change, restores: bool, by: Option<Box<str>>) {
        let pin = self.names.entry(change.name()).or_default();
        (pin.restores, pin.by) = (restores, by);
        let keys = change.records().map(Endpoint::key).collect_vec();
        pin.records.retain(|record| !keys.contains(&record.key()));
        pin.records.extend(change.before.iter().map(|record| {
            let mut record = Endpoint { dns_name: record.name(), ..record.clone() };
            // In format 1, external-dns's own note that an ownership record was missing.
            record.options.retain(|option| option.name != "txt/force-update");
            record
        }));
        pin.keys = pin.keys.drain(..).chain(keys).sorted().dedup().collect();
        pin.asked = None;
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.names.keys()
    }

    pub(super) fn records(&self) -> impl Iterator<Item = &Endpoint> {
        self.names.values().flat_map(|pin| &pin.records)
    }

    /// Ends a pin once the sources ask for something else. An object that is absent gets the deletion delay to come
    /// back, and if it does not, this returns since when it has been absent.
    pub(super) fn review(
        &mut self,
        desired: &Desired<'_>,
        inputs: Inputs<'_>,
        last: &Delays,
        next: &mut Delays,
    ) -> Option<Millis> {
        let pin = self.names.get_mut(desired.name)?;
        let digest_of = |all: &[Candidate<'_>]| digest(Change::content(all.iter().map(|one| &*one.record)));
        // Once a handover is undone, the tenant that had won the name asks for it as the successor.
        let is_successors = !desired.successor.is_empty() && pin.asked == Some(digest_of(&desired.successor));
        let asking = if is_successors { &desired.successor } else { &desired.candidates };
        let asked = digest_of(asking);
        let sources = asking.iter().flat_map(|one| one.other_sources.iter().copied().chain(one.record.source()));
        let sources: BTreeSet<String> = sources.map(str::to_owned).collect();
        if *pin.asked.get_or_insert_with(|| asked.clone()) == asked {
            pin.sources = sources;
            return None;
        }
        // A typo is no new wish either.
        if !desired.faulty.is_empty() {
            return None;
        }
        let is_absent = sources.is_empty() || (sources.is_subset(&pin.sources) && sources != pin.sources);
        let since = is_absent.then(|| next.absence(last, desired.name, inputs.now));
        if since.is_some_and(|since| inputs.wanted.collected_at < Delays::end(since, inputs)) {
            return None;
        }
        self.names.remove(desired.name);
        since.filter(|_| sources.is_empty())
    }

    /// A drain comes after the pins, so that it neither ends one nor is kept back by one.
    pub(super) fn apply(&self, desired: &mut Desired<'_>, config: &Config) {
        if let Some(pin) = self.names.get(desired.name) {
            // A CNAME that gave way to a record must not take its place when the pin leaves that out.
            let is_rival = |record: &&Endpoint| record.record_type != "CNAME" && pin.keys.contains(&record.key());
            let rivals = desired.records().filter(is_rival).cloned().collect_vec();
            let conflicts = |record: &Endpoint| {
                let rivals = rivals.iter().filter(|_| record.record_type == "CNAME");
                pin.records.iter().chain(rivals).any(|own| own.conflicts_with(record, config.provider))
            };
            desired.replace(|record| pin.keys.contains(&record.key()) || conflicts(record), &pin.records);
        }
        for Candidate { record, .. } in desired.candidates.iter_mut().chain(&mut desired.successor) {
            if record.member().is_some() && record.is_drained() != config.settings.drain {
                *record = Cow::Owned(record.as_claim(&config.settings.owner, config.settings.drain));
            }
        }
    }

    pub(super) fn report(&self) -> GateReport {
        GateReport {
            pins: self.names.len(),
            pin_examples: self.names.keys().take(EXAMPLES).cloned().collect(),
            undo: self.last.clone(),
            ..GateReport::default()
        }
    }
}
