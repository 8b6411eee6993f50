//! Several gates and a plain external-dns on one zone.

use std::collections::BTreeMap;

use external_dns_operator::{
    gate::model::{Endpoint, Millis, OWNED_RECORD, Registry, Request, SECOND},
    resource::gate::GateSettings,
};

use super::{Rig, provider::Provider, record};

pub struct World {
    pub now: Millis,
    pub provider: Provider,
    pub gates: Vec<Rig>,
    /// Those that do nothing until they are taken out of here.
    pub stopped: Vec<usize>,
    pub plain: Option<Plain>,
}

/// What external-dns does for A records under the policy sync.
pub struct Plain {
    pub registry: Registry,
    /// By label.
    pub wanted: BTreeMap<String, String>,
    pub next_sync: Millis,
}

impl Plain {
    fn sync(&self, provider: &mut Provider, now: Millis) {
        let (registry, Ok(listed)) = (&self.registry, provider.list(now)) else { return };
        let find = |name: &str, kind: &str| listed.iter().find(|own| own.dns_name == name && own.record_type == kind);
        let ownership = |name: &str| {
            let listed = find(&registry.typed_name(name, "A"), "TXT")?;
            registry.read(listed)?.other_owner.is_none().then(|| listed.clone().with_label(OWNED_RECORD, name))
        };
        let (wanted, mut request): (Vec<Endpoint>, _) = (
            self.wanted.iter().map(|(label, target)| registry.owned(record(label, target))).collect(),
            Request::default(),
        );
        for new in &wanted {
            match find(&new.dns_name, "A") {
                None => request
                    .create
                    .extend([registry.record(&registry.typed_name(&new.dns_name, "A"), new).unwrap(), new.clone()]),
                Some(old) if !old.has_targets_of(new) && ownership(&new.dns_name).is_some() => {
                    request.update(old.clone(), new.clone());
                }
                Some(_) => {}
            }
        }
        for old in
            listed.iter().filter(|old| old.record_type == "A" && wanted.iter().all(|new| new.dns_name != old.dns_name))
        {
            request.delete.extend(ownership(&old.dns_name).into_iter().flat_map(|own| [old.clone(), own]));
        }
        if !request.is_empty() {
            let spelled = request.spelled_for(provider.behaviour);
            drop(provider.apply(spelled, now));
        }
    }
}

impl World {
    /// The gates have the owner ids m0, m1 and so on.
    pub fn new(count: usize, settings: &GateSettings) -> Self {
        let gates: Vec<Rig> =
            (0..count).map(|n| Rig::new(GateSettings { owner: format!("m{n}"), ..settings.clone() })).collect();
        Self { now: gates[0].now, provider: Provider::new(settings), gates, stopped: Vec::new(), plain: None }
    }

    /// Does something with one gate, which has the zone meanwhile.
    pub fn with<T>(&mut self, index: usize, work: impl FnOnce(&mut Rig) -> T) -> T {
        let rig = &mut self.gates[index];
        std::mem::swap(&mut rig.provider, &mut self.provider);
        let outcome = work(rig);
        std::mem::swap(&mut rig.provider, &mut self.provider);
        outcome
    }

    pub fn dig(&mut self, label: &str) -> String {
        self.with(0, |rig| rig.dig(label))
    }

    /// To each gate, the writes of the others are an outsider's.
    fn tell_others(&mut self, writer: Option<usize>, since: usize) {
        for pair in self.provider.timeline[since - 1..].windows(2) {
            let (before, after) = (&pair[0].1, &pair[1].1);
            let changed = before.keys().chain(after.keys()).filter(|key| before.get(*key) != after.get(*key));
            for name in changed.map(|key| key.0.rsplit(['-', '.']).take(3).collect::<Vec<_>>()) {
                let name = name.into_iter().rev().collect::<Vec<_>>().join(".");
                let others = self.gates.iter_mut().enumerate().filter(|(index, _)| Some(*index) != writer);
                others.for_each(|(_, rig)| rig.invariants.note_outsider(&name, self.now));
            }
        }
    }

    pub fn run(&mut self, seconds: i64) {
        self.run_for(seconds * SECOND);
    }

    pub fn run_for(&mut self, duration: Millis) {
        let end = self.now + duration;
        loop {
            let running = self.gates.iter().enumerate().filter(|(index, _)| !self.stopped.contains(index));
            let events = running.filter_map(|(index, rig)| Some((rig.next_event()?, Some(index))));
            let next = events.chain(self.plain.iter().map(|plain| (plain.next_sync, None))).min();
            let Some((at, actor)) = next.filter(|(at, _)| *at <= end) else { break };
            let (since, now) = (self.provider.timeline.len(), self.now.max(at));
            self.now = now;
            if let Some(index) = actor {
                self.with(index, |rig| {
                    rig.now = now;
                    rig.step(at);
                });
            } else if let Some(plain) = &mut self.plain {
                plain.sync(&mut self.provider, now);
                plain.next_sync = now + 15 * SECOND;
            }
            self.tell_others(actor, since);
        }
        self.now = end;
        self.gates.iter_mut().for_each(|rig| rig.now = end);
    }

    /// Each moment since `time` at which the name had neither an A nor an AAAA record.
    pub fn gaps_since(&self, time: Millis, name: &str) -> Vec<Millis> {
        let zones = self.provider.timeline.iter().filter(|(at, _)| *at >= time);
        let has_name = |records: &super::provider::Records| {
            ["A", "AAAA"].iter().any(|kind| records.contains_key(&(name.into(), (*kind).into(), String::new())))
        };
        zones.filter(|(_, records)| !has_name(records)).map(|(at, _)| *at).collect()
    }
}
