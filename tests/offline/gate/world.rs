//! A zone, a planner and a provider in memory, with the gate's decisions and its stored format between them.

use std::collections::BTreeMap;

use external_dns_operator::{
    dialect::Dialect,
    gate::{
        change::{self, Change},
        decisions::{Ledger, Setbacks, Step},
        endpoint::{Endpoint, Key},
        journal::{self, Entry, Outcome, Page, format},
        listing::Listing,
    },
    resource::{
        Limit, Policy, RegistryType,
        gate::{GateFault, GateReport, GateSettings, Orders, Seat},
    },
};
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::{Value, json};

pub fn settings() -> GateSettings {
    GateSettings {
        namespace: "n".into(),
        ledger: "l".into(),
        ground: "g".into(),
        owner: "us".into(),
        resource: "public".into(),
        seat: Seat::Alone,
        dialect: Dialect::V022,
        registry: RegistryType::TXT,
        txt_prefix: "p-".into(),
        txt_suffix: String::new(),
        key: None,
        domains: Vec::new(),
        record_types: ["A", "AAAA", "CNAME"].map(String::from).into(),
        tenants: None,
        wildcard_replacement: String::new(),
        zones: Vec::new(),
        options: None,
        interval_seconds: 60,
        max_deletions: Limit::Percent(30),
        max_updates: None,
        deletion_delay_seconds: 120,
        protect: Vec::new(),
        policy: Policy::Sync,
        dry_run: false,
        purge: false,
        provider_port: None,
    }
}

pub fn record(name: &str, kind: &str, target: &str) -> Endpoint {
    serde_json::from_value(json!({"dnsName": name, "recordType": kind, "targets": [target]})).unwrap()
}

pub fn mark(of: &Endpoint) -> Endpoint {
    let name = format!("p-{}-{}", of.record_type.to_lowercase(), of.dns_name);
    let mut mark = record(&name, "TXT", "\"heritage=external-dns,external-dns/owner=us\"");
    mark.edit_labels(|labels| drop(labels.insert("ownedRecord".into(), of.dns_name.as_str().into())));
    mark
}

/// Where a sync breaks off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mishap {
    None,
    BeforeLedger,
    BeforeEntry,
    BeforeProvider,
    /// The provider stops after so many records of its lists.
    Provider(usize),
    BeforeResult,
}

pub struct World {
    pub settings: GateSettings,
    pub now: i64,
    pub zone: BTreeMap<Key, Endpoint>,
    pub wanted: BTreeMap<Key, Endpoint>,
    pub orders: Orders,
    pub page: Page,
    /// The provider drops records of this type.
    pub refused_type: Option<&'static str>,
    stored: ConfigMap,
    ids: u32,
}

impl World {
    /// With the records h0 and so on, which the gate has created.
    pub fn with(records: usize, settings: GateSettings) -> Self {
        let (zone, wanted, orders, page, stored) = Default::default();
        let mut world =
            Self { settings, now: 1_000_000, zone, wanted, orders, page, refused_type: None, stored, ids: 0 };
        (0..records).for_each(|n| world.want(record(&format!("h{n}"), "A", "1")));
        world.settle();
        world
    }

    pub fn want(&mut self, record: Endpoint) {
        self.wanted.insert(record.key(), record);
    }

    pub fn unwant(&mut self, name: &str) {
        self.wanted.retain(|key, _| key.0 != name);
    }

    pub fn records(&self) -> BTreeMap<Key, Endpoint> {
        self.zone.iter().filter(|(key, _)| key.1 != "TXT").map(|(key, record)| (key.clone(), record.clone())).collect()
    }

    fn listing(&self) -> Listing {
        Listing::parse(&self.settings, json!(self.zone.values().collect::<Vec<_>>()).to_string().into()).unwrap()
    }

    /// Each sync starts from what is stored, as after a restart.
    pub fn ledger(&self) -> Ledger {
        format::decode(&self.stored).unwrap()
    }

    pub fn lose_ledger(&mut self) {
        self.stored = ConfigMap::default();
    }

    pub fn report(&self) -> GateReport {
        self.ledger().report(None)
    }

    pub fn approve(&mut self) {
        self.orders.approved = vec![self.report().plan.unwrap().id];
    }

    /// Syncs, lets the delay pass, and syncs until nothing is under way.
    pub fn settle(&mut self) {
        for pause in [0, 121, 1] {
            self.now += pause;
            self.sync(Mishap::None).unwrap();
        }
    }

    /// What external-dns would send.
    fn plan(&self, wanted: Vec<Endpoint>) -> Value {
        let wanted: BTreeMap<Key, Endpoint> = wanted.into_iter().map(|record| (record.key(), record)).collect();
        let (present, mut lists) = (self.records(), <[Vec<Endpoint>; 4]>::default());
        let [create, old, new, delete] = &mut lists;
        for (key, record) in &wanted {
            match present.get(key) {
                None => create.push(record.clone()),
                Some(found) if found.targets != record.targets => {
                    old.push(found.clone());
                    new.push(record.clone());
                }
                Some(_) => {}
            }
        }
        delete.extend(
            present.into_values().filter(|found| self.settings.deletes() && !wanted.contains_key(&found.key())),
        );
        let [mut create, old, new, delete] = lists.map(|list| [list.clone(), list.iter().map(mark).collect()].concat());
        create.retain(|record| !self.zone.contains_key(&record.key()));
        json!({"create": create, "updateOld": old, "updateNew": new, "delete": delete})
    }

    fn provide(&mut self, body: &[u8], most: usize) {
        let lists: BTreeMap<String, Vec<Endpoint>> = serde_json::from_slice(body).unwrap();
        assert!(lists["updateOld"].iter().map(Endpoint::key).eq(lists["updateNew"].iter().map(Endpoint::key)));
        let steps =
            ["delete", "updateNew", "create"].into_iter().flat_map(|list| lists[list].iter().map(move |r| (list, r)));
        for (list, record) in steps.take(most).filter(|(_, record)| Some(&record.record_type[..]) != self.refused_type)
        {
            if list == "delete" {
                self.zone.remove(&record.key());
            } else {
                self.zone.insert(record.key(), record.clone());
            }
        }
    }

    fn write(&mut self, changes: Vec<Change>, mishap: Mishap) {
        for changes in journal::batches(changes).into_iter().filter(|_| mishap != Mishap::BeforeEntry) {
            let body = change::Envelope::default().body(&changes).unwrap();
            self.ids += 1;
            self.page.push(Entry {
                id: format!("e{}", self.ids),
                time: self.now,
                result: Outcome::Unconfirmed,
                changes,
            });
            match mishap {
                Mishap::BeforeProvider => {}
                Mishap::Provider(most) => self.provide(&body, most),
                _ => self.provide(&body, usize::MAX),
            }
        }
    }

    pub fn sync(&mut self, mishap: Mishap) -> Result<(), GateFault> {
        let (settings, mut ledger) = (self.settings.clone(), self.ledger());
        self.ids += 1;
        let step = Step { settings: &settings, now: self.now, fresh_id: format!("p{}", self.ids) };
        ledger.open(&settings, &self.orders);
        match ledger.pins.open_order(&self.orders) {
            Some(order @ "release") => ledger.pins.release(order),
            Some(order) => {
                let entry = self.page.entries.iter().find(|entry| entry.id == order);
                ledger.pins.undo(order, entry.map(|entry| &entry.changes[..]));
            }
            None => {}
        }
        let lost = ledger.believe(&step, &self.listing());
        if mishap == Mishap::BeforeLedger {
            return Ok(());
        }
        self.stored = format::encode(&ledger).unwrap();
        self.write(lost?, Mishap::None);
        let lost = ledger.believe(&step, &self.listing());
        self.write(lost?, Mishap::None);
        ledger.believe(&step, &self.listing())?;

        let mut wanted = self.wanted.values().filter(|_| !settings.purge).cloned().collect();
        ledger.pins.apply(&mut wanted);
        let (_, plan) = change::parse(&settings, self.plan(wanted).to_string().as_bytes()).unwrap();
        let due = ledger.admit(&step, plan, &Setbacks::default());
        self.stored = format::encode(&ledger).unwrap();
        self.write(due, mishap);
        Ok(())
    }
}
