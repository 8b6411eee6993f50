//! A zone in memory, with the write semantics of six providers and the faults that any of them can have.

use std::{collections::BTreeMap, rc::Rc};

use external_dns_operator::{
    gate::sync::Query,
    gate::{
        model::{Endpoint, Key, Millis, OWNED_RECORD, Request, value},
        sync::ProviderFailure,
    },
    resource::domains::covers,
    resource::{
        gate::GateSettings,
        providers::{
            Behaviour,
            ProviderType::{self, AWS, Azure, Cloudflare, GCP, PowerDNS, RFC2136, Webhook},
            Text, Zones,
        },
    },
};

pub const PROVIDERS: [ProviderType; 6] = [RFC2136, PowerDNS, AWS, Cloudflare, Azure, GCP];
pub const ZONE: &str = "example.com";
/// A target that every provider refuses, and one that it drops while it reports success.
pub const REFUSED: &str = "refused.example.net";
pub const DROPPED: &str = "dropped.example.net";

pub type Records = BTreeMap<Key, Endpoint>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteFault {
    Refused,
    /// So many operations are made, and then the call fails.
    HalfApplied(usize),
    /// It reports success, and makes only so many operations.
    Dropped(usize),
    /// It is made, and the answer is lost.
    Unanswered,
}

#[derive(Default)]
pub struct Faults {
    /// With the number of calls that it lasts for.
    pub write: Option<(WriteFault, usize)>,
    pub failing_listings: usize,
    pub lag: Millis,
    /// How many values the next listings keep, and until when. The first of them sets the time.
    pub cut: Option<(usize, Option<Millis>)>,
}

pub struct Provider {
    pub kind: ProviderType,
    pub behaviour: &'static Behaviour,
    pub faults: Faults,
    /// It raises any lower TTL to this.
    pub least_ttl: i64,
    /// The zone after each change, oldest first.
    pub timeline: Vec<(Millis, Rc<Records>)>,
    /// The moment that the last listing showed.
    pub listed_as_of: Millis,
    pub listings: usize,
    pub calls: usize,
    /// When each listing and each write came, with the number of records that it sent.
    pub log: Vec<(Millis, usize)>,
}

/// What a provider's API does at once.
#[derive(Clone)]
enum Operation {
    Add(Endpoint),
    Remove(Endpoint),
    Replace(Endpoint),
    RemoveSet(Endpoint),
    /// These two fail unless the set is absent, or is exactly this.
    Create(Endpoint),
    Delete(Endpoint),
    Together(Vec<Operation>),
}

impl Operation {
    fn record(&self) -> Option<&Endpoint> {
        use Operation::{Add, Create, Delete, Remove, RemoveSet, Replace, Together};
        match self {
            Add(record) | Remove(record) | Replace(record) | RemoveSet(record) | Create(record) | Delete(record) => {
                Some(record)
            }
            Together(_) => None,
        }
    }
}

/// The entries of one name.
pub fn named<'a, T>(map: &'a BTreeMap<Key, T>, name: &'a str) -> impl Iterator<Item = &'a T> {
    map.range((name.to_owned(), String::new(), String::new())..)
        .take_while(move |(key, _)| key.0 == name)
        .map(|(_, value)| value)
}

fn failure(has_answered: bool) -> ProviderFailure {
    ProviderFailure { cause: "a planted fault".into(), has_answered }
}

impl Provider {
    pub fn new(settings: &GateSettings) -> Self {
        let (kind, behaviour) = (settings.provider, settings.provider.behaviour(&settings.process));
        let servers = Endpoint::new(ZONE, "NS", "ns.example.net");
        let own = (!matches!(behaviour.zones, Zones::Unnamed { .. })).then(|| (servers.key(), servers));
        let (timeline, faults) = (vec![(0, Rc::new(own.into_iter().collect()))], Faults::default());
        Self {
            kind,
            behaviour,
            faults,
            least_ttl: 0,
            timeline,
            listed_as_of: 0,
            listings: 0,
            calls: 0,
            log: Vec::new(),
        }
    }

    pub fn lag(&self) -> Millis {
        self.behaviour.lag()
    }

    pub fn records(&self) -> &Rc<Records> {
        &self.timeline.last().unwrap().1
    }

    pub fn as_of(&self, time: Millis) -> &Records {
        &self.timeline.iter().rfind(|(at, _)| *at <= time).unwrap().1
    }

    pub fn edit(&mut self, now: Millis, edit: impl FnOnce(&mut Records)) {
        let mut records = (**self.records()).clone();
        edit(&mut records);
        self.timeline.push((now, records.into()));
    }

    /// A record as this provider keeps it.
    pub fn stored(&self, record: &Endpoint) -> Endpoint {
        let (behaviour, mut stored) = (self.behaviour, record.clone());
        stored.edit_labels(BTreeMap::clear);
        stored.options.retain(|option| behaviour.option(&option.name).is_some_and(|known| known.is_listed));
        if self.kind != AWS {
            stored.set_identifier.clear();
        }
        stored.ttl = stored.ttl.map(|ttl| ttl.max(self.least_ttl)).or((self.kind != RFC2136).then_some(300));
        if behaviour.text == Text::ListedBare && stored.record_type == "TXT" {
            // As a zone file is read.
            let read = |text: &String| {
                if text.starts_with('"') {
                    value::canonical("TXT", text)
                } else {
                    text.split(';').next().unwrap().replace(' ', "")
                }
            };
            stored.targets = stored.targets.iter().map(read).collect();
        }
        stored
    }

    pub fn list(&mut self, now: Millis) -> Result<Vec<Endpoint>, ProviderFailure> {
        self.listings += 1;
        self.log.push((now, 0));
        if self.faults.failing_listings > 0 {
            self.faults.failing_listings -= 1;
            return Err(failure(true));
        }
        let (lag, behaviour) = (self.lag(), self.behaviour);
        self.faults.cut.take_if(|(_, until)| until.is_some_and(|until| now >= until));
        let mut room = self.faults.cut.as_mut().map_or(usize::MAX, |(kept, until)| {
            until.get_or_insert(now + lag - 100);
            *kept
        });
        self.listed_as_of = now - self.faults.lag;
        let cut = |record: &Endpoint| {
            let kept = if record.record_type == "NS" { usize::MAX } else { room };
            let targets: Box<[String]> = record.targets.iter().take(kept).cloned().collect();
            room = room.saturating_sub(targets.len());
            (!targets.is_empty()).then(|| Endpoint { targets, ..record.clone() })
        };
        let listed = self.as_of(self.listed_as_of).values().filter(|record| behaviour.lists(&record.record_type));
        Ok(listed.filter_map(cut).collect())
    }

    /// A call as this provider's code sends it, and whether it goes on after an error.
    fn operations(&self, Request { create, update_old, update_new, delete }: Request) -> (Vec<Operation>, bool) {
        use Operation::{Add, Create, Delete, Remove, RemoveSet, Replace, Together};
        assert_eq!(update_old.len(), update_new.len());
        let all = |records: Vec<Endpoint>, operation: fn(Endpoint) -> Operation| {
            records.into_iter().map(operation).collect::<Vec<_>>()
        };
        let swaps =
            update_old.iter().zip(&update_new).flat_map(|(old, new)| [Remove(old.clone()), Add(new.clone())]).collect();
        match self.kind {
            RFC2136 | Webhook => ([all(create, Add), swaps, all(delete, Remove)].map(Together).into(), true),
            PowerDNS => {
                ([all(create, Replace), all(update_new, Replace), all(delete, RemoveSet)].map(Together).into(), false)
            }
            Cloudflare => ([all(delete, Remove), swaps, all(create, Add)].concat(), true),
            GCP => {
                let (gone, made) = ([delete, update_old].concat(), [create, update_new].concat());
                (vec![Together([all(gone, Delete), all(made, Create)].concat())], false)
            }
            Azure => ([all(delete, RemoveSet), all(create, Replace), all(update_new, Replace)].concat(), true),
            _ => {
                let mut by_name = BTreeMap::<String, Vec<Operation>>::new();
                for (records, operation) in [(delete, Delete as fn(_) -> _), (update_new, Replace), (create, Create)] {
                    for record in records {
                        let name = record.label(OWNED_RECORD).unwrap_or(&record.dns_name).to_owned();
                        by_name.entry(name).or_default().push(operation(record));
                    }
                }
                (by_name.into_values().map(Together).collect(), true)
            }
        }
    }

    /// Returns whether the API took it.
    fn run(&self, operation: &Operation, records: &mut Records) -> bool {
        use Operation::{Add, Create, Delete, Remove, RemoveSet, Together};
        let record = match operation {
            Together(parts) => {
                let keys = parts.iter().filter_map(Operation::record).map(Endpoint::key);
                let before: Vec<_> = keys.map(|key| (records.get(&key).cloned(), key)).collect();
                let is_taken = parts.iter().all(|part| self.run(part, records));
                for (record, key) in before.into_iter().filter(|_| !is_taken) {
                    records.remove(&key);
                    records.extend(record.map(|record| (key, record)));
                }
                return is_taken;
            }
            single => self.stored(single.record().unwrap()),
        };
        let (key, behaviour) = (record.key(), self.behaviour);
        let present = records.get(&key).map_or_else(Vec::new, |present| present.targets.to_vec());
        let mut targets: Vec<String> = match operation {
            _ if key.0 != ZONE && !key.0.ends_with(&format!(".{ZONE}")) => return true,
            Delete(_) if !records.get(&key).is_some_and(|present| present.has_targets_of(&record)) => return false,
            Create(_) if !present.is_empty() => return false,
            Delete(_) | RemoveSet(_) => Vec::new(),
            Remove(_) => present.into_iter().filter(|target| !record.targets.contains(target)).collect(),
            _ if *record.targets == [REFUSED] || (key.0.contains('_') && key.1 == "A") => return false,
            _ if *record.targets == [DROPPED] && ![AWS, GCP].contains(&self.kind) => return true,
            _ if *record.targets == [DROPPED] => return false,
            _ if named(records, &key.0).any(|other| other.conflicts_with(&record, behaviour)) => {
                return [RFC2136, Webhook].contains(&self.kind);
            }
            Add(_) if key.1 != "CNAME" => [present, record.targets.to_vec()].concat(),
            _ => record.targets.to_vec(),
        };
        targets.sort();
        targets.dedup();
        match (records.remove(&key), operation) {
            _ if targets.is_empty() => None,
            (Some(present), Remove(_)) => records.insert(key, Endpoint { targets: targets.into(), ..present }),
            _ => records.insert(key, Endpoint { targets: targets.into(), ..record }),
        };
        true
    }

    /// A query neither lags nor is cut short. A wildcard, or a name below, makes a name exist.
    pub fn query(&self, Query { names, control }: &Query) -> Option<bool> {
        let is_taken = |name: &String| {
            let is_covered = |other: &str| other.strip_prefix('*').is_some_and(|parent| name.ends_with(parent));
            self.records().keys().any(|key| covers(name, &key.0) || is_covered(&key.0))
        };
        let has_control = self.records().get(&control.key()).is_some_and(|found| found.has_targets_of(control));
        (has_control && self.faults.failing_listings == 0).then(|| !names.iter().any(is_taken))
    }

    pub fn apply(&mut self, request: Request, now: Millis) -> Result<(), ProviderFailure> {
        self.calls += 1;
        self.log.push((now, request.written().count()));
        let fault = self.faults.write.as_mut().map(|(fault, calls)| {
            *calls -= 1;
            *fault
        });
        self.faults.write.take_if(|(_, calls)| *calls == 0);
        let most = match fault {
            Some(WriteFault::Refused) => 0,
            Some(WriteFault::HalfApplied(most) | WriteFault::Dropped(most)) => most,
            _ => usize::MAX,
        };
        let ((operations, goes_on), mut records, mut is_taken) =
            (self.operations(request), (**self.records()).clone(), true);
        for operation in operations.iter().take(most) {
            is_taken &= (is_taken || goes_on) && self.run(operation, &mut records);
        }
        self.timeline.push((now, records.into()));
        match fault {
            Some(WriteFault::Unanswered) => Err(failure(false)),
            // Azure's provider only logs an error.
            _ if self.kind == Azure => Ok(()),
            Some(WriteFault::Refused | WriteFault::HalfApplied(_)) => Err(failure(true)),
            _ => is_taken.then_some(()).ok_or_else(|| failure(true)),
        }
    }
}
