//! The gate's real planner and state machine, with a cluster, a provider, a journal and a clock in memory.
//!
//! The rig stands where the driver does. [`Invariants`] sees every effect, so each test checks them all.

pub mod cluster;
mod invariants;
pub mod journal;
mod orders;
pub mod provider;
mod samples;
mod verdicts;
pub mod world;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use external_dns_operator::{
    gate::{
        model::{Endpoint, Millis, OWNER, RecordList, Registry, SECOND, SOURCE},
        plan::{Cluster, Screen, Wanted},
        sync::{Effect, Event, Machine},
    },
    names::{Reader, domains::ProviderFilter, stamp::Stamp},
    resource::{
        HoldReason, NameReason,
        gate::{GateReport, GateSettings},
    },
};

use harness::Json;
use serde_json::{Value, json};

use self::{
    cluster::Snapshot,
    invariants::Invariants,
    journal::{Content, Journal},
    provider::Provider,
};
pub use self::{
    orders::adopt_from,
    samples::{host, record, settings},
};

/// How long each call takes.
const LATENCY: Millis = 5;
/// Several times what any test needs.
const MOST_CALLS: usize = 1500;

pub struct Rig {
    pub now: Millis,
    pub settings: GateSettings,
    /// By source, such as `ingress/a/shop`.
    pub objects: BTreeMap<String, Vec<Endpoint>>,
    /// Objects that are not what their records suggest, and namespaces that are not read.
    pub described: BTreeMap<String, Value>,
    pub unread: BTreeSet<String>,
    reader: Arc<Reader>,
    pub provider: Provider,
    pub journal: Journal,
    /// The journal of the resource that this one previews.
    pub baseline: Option<Content>,
    pub invariants: Invariants,
    pub is_collector_dead: bool,
    /// The gate dies after so many more effects: before the last is carried out, or after it and before the answer.
    pub crash: Option<(usize, bool)>,
    /// The names that the provider was sent to adjust.
    pub adjusted: Vec<String>,
    /// From the next restart on.
    pub plans_every_name: bool,
    /// If it is set, all that the gate stores and sends is added to it.
    pub transcript: Option<Vec<Value>>,
    machine: Machine,
    screen: Screen,
    /// The open call and the open collection, with the times at which they happen.
    call: Option<(Millis, Effect)>,
    collection: Option<Millis>,
    wake_at: Option<Millis>,
    starts: u64,
}

pub fn list_of(records: &[Endpoint]) -> RecordList {
    RecordList::parse(serde_json::to_vec(records).unwrap().into()).unwrap()
}

impl Rig {
    pub fn new(settings: GateSettings) -> Self {
        let now = 1_800_000_000 * SECOND;
        Self {
            now,
            objects: BTreeMap::new(),
            described: BTreeMap::new(),
            unread: BTreeSet::new(),
            reader: cluster::reader(&json!({})),
            provider: Provider::new(&settings),
            journal: Journal::default(),
            baseline: None,
            invariants: Invariants::default(),
            is_collector_dead: false,
            crash: None,
            adjusted: Vec::new(),
            plans_every_name: false,
            transcript: None,
            machine: Machine::new(settings.clone(), 0, now),
            screen: Screen::new(settings.clone()),
            call: None,
            collection: None,
            wake_at: Some(now),
            starts: 0,
            settings,
        }
    }

    /// With the names h0, h1 and so on published, from the namespace `a`.
    pub fn with(count: usize, settings: GateSettings) -> Self {
        let mut rig = Self::new(settings);
        (0..count).for_each(|n| rig.want(&format!("h{n}"), "192.0.2.1"));
        rig.run(30);
        assert_eq!(rig.count(), count);
        rig
    }

    /// Starts a new process, with the present settings.
    pub fn restart(&mut self) {
        self.starts += 1;
        self.journal.encode_and_decode();
        (self.machine, self.screen) =
            (Machine::new(self.settings.clone(), self.starts, self.now), Screen::new(self.settings.clone()));
        if self.plans_every_name {
            self.machine.plan_every_name();
        }
        (self.call, self.collection, self.wake_at) = (None, None, Some(self.now));
    }

    pub fn reconfigure(&mut self, edit: impl FnOnce(&mut GateSettings)) {
        edit(&mut self.settings);
        self.restart();
    }

    /// An edit of the resource's source.
    pub fn edit_source(&mut self, changes: &Value) {
        self.reader = cluster::reader(changes);
        self.reconfigure(|settings| settings.source_settings = changes.to_string());
    }

    pub fn tell(&mut self, event: Event) {
        for effect in self.machine.step(event, self.now) {
            if matches!(effect, Effect::Collect) {
                assert!(self.collection.replace(self.now + 4 * LATENCY).is_none(), "two collections are open");
            } else {
                assert!(self.call.replace((self.now + LATENCY, effect)).is_none(), "two calls are open");
            }
        }
        self.wake_at = self.machine.wake_at(self.now);
        assert!(self.wake_at.is_none_or(|at| at > self.now), "the gate would spin");
    }

    pub fn run(&mut self, seconds: i64) {
        self.run_for(seconds * SECOND);
    }

    fn next_collection(&self) -> Option<Millis> {
        self.collection.filter(|_| !self.is_collector_dead)
    }

    fn next_event(&self) -> Option<Millis> {
        [self.call.as_ref().map(|(at, _)| *at), self.next_collection(), self.wake_at].into_iter().flatten().min()
    }

    /// `next` is the time of the next event.
    fn step(&mut self, next: Millis) {
        self.now = self.now.max(next);
        if let Some((_, effect)) = self.call.take_if(|(at, _)| *at == next) {
            self.answer(effect);
        } else if self.next_collection() == Some(next) {
            self.collection = None;
            self.answer(Effect::Collect);
        } else {
            self.tell(Event::Timer);
        }
    }

    pub fn run_for(&mut self, duration: Millis) {
        let end = self.now + duration;
        while let Some(next) = self.next_event().filter(|at| *at <= end) {
            self.step(next);
        }
        self.now = end;
        self.invariants.check_gaps(&self.provider, self.now);
    }

    fn answer(&mut self, effect: Effect) {
        let crash = self.crash.take_if(|(left, _)| *left == 0).map(|(_, is_after)| is_after);
        self.crash.iter_mut().for_each(|(left, _)| *left -= 1);
        let faults = &self.provider.faults;
        if crash.is_some()
            || self.journal.is_down
            || faults.write.is_some()
            || faults.failing_listings > 0
            || faults.cut.is_some()
        {
            self.invariants.last_fault = self.now;
        }
        // A crash in a save can come between the ledger and the page.
        let event = (crash != Some(false) || matches!(effect, Effect::Save(_)))
            .then(|| self.carry_out(effect, crash != Some(false)));
        match event.filter(|_| crash.is_none()) {
            Some(event) => self.tell(event),
            None => self.restart(),
        }
    }

    fn carry_out(&mut self, effect: Effect, is_whole: bool) -> Event {
        let (now, settings) = (self.now, &self.settings);
        if let Some(transcript) = &mut self.transcript {
            transcript.extend(match &effect {
                Effect::Save(save) => Some(json!([now, save.states, save.findings, save.ledger, save.report])),
                Effect::Apply(request) => Some(json!([now, request])),
                _ => None,
            });
        }
        match effect {
            Effect::Collect => Event::Collected(Ok(self.collect())),
            Effect::LoadLedger => Event::LedgerLoaded(self.journal.load_ledger()),
            Effect::LoadHistory => Event::HistoryLoaded(self.journal.load_history()),
            Effect::LoadBaseline(_) => {
                Event::BaselineLoaded(Ok(self.baseline.clone().map(|content| (content.ledger.into(), content.shards))))
            }
            Effect::Save(save) => {
                self.invariants.check_save(&save, &self.provider, settings, now);
                let has_ledger = save.ledger.is_some();
                let outcome = self.journal.save(*save, is_whole);
                if outcome.is_ok() && has_ledger {
                    self.invariants.note_stored(&self.journal, now);
                }
                Event::Saved(outcome)
            }
            Effect::Negotiate => Event::Negotiated(Ok(ProviderFilter::default())),
            Effect::Adjust(wanted) => {
                self.adjusted.extend(wanted.iter().map(|record| record.name()));
                Event::Adjusted(Ok(wanted.into_iter().map(Arc::unwrap_or_clone).collect()))
            }
            Effect::List => {
                let listing = self.provider.list(now);
                listing.iter().for_each(|records| self.invariants.note_listing(records));
                Event::Listed(listing.map(|records| list_of(&records)))
            }
            Effect::Query(query) => Event::Queried(self.provider.query(&query)),
            Effect::Apply(request) => {
                assert!(self.provider.calls < MOST_CALLS, "invariant 10: the gate never stops writing");
                self.invariants.check_request(&request, &self.provider, settings, now);
                let (before, sent) = (self.provider.records().clone(), request.clone());
                let outcome = self.provider.apply(request, now);
                self.invariants.check_write(&sent, &before, &self.provider, settings, now);
                Event::Applied(outcome)
            }
        }
    }

    fn collect(&mut self) -> Wanted {
        self.invariants.note_collection(&self.objects, &self.settings, self.now);
        let stamped = |source: &String, record: &Endpoint| {
            let stamp = Stamp { source, set_identifier: &record.set_identifier, is_wrapped: false };
            Endpoint { set_identifier: if source.is_empty() { String::new() } else { stamp.text() }, ..record.clone() }
        };
        let records =
            self.objects.iter().flat_map(|(source, records)| records.iter().map(move |record| stamped(source, record)));
        let (reader, described, unread) = (self.reader.clone(), self.described.clone(), self.unread.clone());
        let objects = Cluster {
            inventory: Box::new(Snapshot { reader: reader.clone(), records: self.objects.clone(), described, unread }),
            reader,
            created: &|source| Some(if source.ends_with("older") { 1 } else { 2 }),
            flaws: Vec::new(),
        };
        self.screen.wanted(list_of(&records.collect::<Vec<_>>()), objects).unwrap()
    }

    /// With no records, the object is deleted.
    pub fn put(&mut self, source: &str, records: Vec<Endpoint>) {
        let old = self.objects.remove(source);
        for rule in self.described.remove(source).iter().flat_map(|object| object["spec"]["rules"].items()) {
            self.invariants.note_new_cause(rule["host"].text());
        }
        old.iter().flatten().chain(&records).for_each(|record| self.invariants.note_new_cause(&record.name()));
        self.objects.extend((!records.is_empty()).then(|| (source.into(), records)));
        self.tell(Event::SourcesChanged {
            arrivals: [(source.split('/').nth(1).unwrap_or_default().into(), 1)].into(),
        });
    }

    /// The object stays, and yields no record.
    pub fn silence(&mut self, source: &str, object: Value) {
        self.put(source, Vec::new());
        self.described.insert(source.into(), object);
    }

    pub fn want(&mut self, label: &str, targets: &str) {
        self.put(&format!("ingress/a/{label}"), vec![record(label, targets)]);
    }

    pub fn unwant(&mut self, label: &str) {
        self.put(&format!("ingress/a/{label}"), Vec::new());
    }

    /// The ownership record that an external-dns with this owner id would write.
    pub fn ownership(&self, record: &Endpoint, owner: &str, source: &str) -> Endpoint {
        let registry = Registry::new(&self.settings);
        let name = registry.typed_name(&record.dns_name, &record.record_type);
        registry.record(&name, &record.clone().with_label(OWNER, owner).with_label(SOURCE, source)).unwrap()
    }

    /// Someone else changes what the zone has for this name.
    pub fn edit_zone(&mut self, name: &str, remove: &[Endpoint], add: &[Endpoint]) {
        let add: Vec<Endpoint> = add.iter().map(|record| self.provider.stored(record)).collect();
        self.invariants.note_outsider(name, self.now);
        self.provider.edit(self.now, |records| {
            remove.iter().for_each(|record| drop(records.remove(&record.key())));
            records.extend(add.into_iter().map(|record| (record.key(), record)));
        });
    }

    pub fn report(&self) -> &GateReport {
        &self.journal.content.report
    }

    /// The reason and the size of the plan.
    pub fn held(&self) -> Option<(HoldReason, u32)> {
        self.report().plan.as_ref().map(|plan| (plan.reason, plan.create + plan.update + plan.delete))
    }

    /// What the zone has for a name, such as `A 192.0.2.1`.
    pub fn dig(&self, label: &str) -> String {
        let records = self.provider.records().values().filter(|record| record.dns_name == host(label));
        records.map(Endpoint::value).collect::<Vec<_>>().join("; ")
    }

    /// How many addresses and aliases the zone has.
    pub fn count(&self) -> usize {
        self.provider.records().values().filter(|record| !["NS", "TXT"].contains(&record.record_type.as_str())).count()
    }

    /// The same with ownership records.
    pub fn count_all(&self) -> usize {
        self.provider.records().values().filter(|record| record.record_type != "NS").count()
    }

    /// The owner in the ownership record of a name's A record.
    pub fn owner_of(&self, label: &str) -> Option<String> {
        let registry = Registry::new(&self.settings);
        let ownership =
            self.provider.records().get(&(registry.typed_name(&host(label), "A"), "TXT".into(), String::new()))?;
        Some(registry.owner_in(&registry.read(ownership)?).into())
    }

    pub fn state(&self, label: &str) -> Option<NameReason> {
        self.journal.states.iter().find(|state| state.name == host(label)).map(|state| state.reason)
    }
}
