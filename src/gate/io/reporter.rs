//! Keeping each namespace's `DNSReport`s in step with the states of its names.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    convert::Infallible,
    time::Duration,
};

use foldhash::fast::RandomState;
use itertools::Itertools;
use k8s_openapi::jiff::Timestamp;
use kube::Client;
use parking_lot::Mutex;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::{sync::Notify, time::Instant};

use super::hashed::Hashed;
use crate::{
    k8s::{backoff::Backoff, client, watch},
    names::namespace_of,
    resource::{
        API_VERSION, Condition, KIND, NameReason, NameState,
        dns_report::{self, DnsReport, GATE_LABEL, Observed, RESOURCE_LABEL, ReportStatus},
        gate::{GateSettings, Position},
    },
    syntax::{hash::hash, packed::Packed},
    view::Objects,
};

/// About the most records in one report, so that one change does not have the API server store a namespace's all.
const RECORDS_EACH: usize = 250;
/// A collection is taken to have seen a change of an object that came this long before it.
const COLLECTORS_LAG: Duration = Duration::from_millis(500);
/// The pause after each request, and the shortest time from one round over the namespaces to the next.
const PAUSE: Duration = Duration::from_millis(20);
const ROUND: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Reporter {
    namespaces: Mutex<HashMap<String, Namespace>>,
    outdated: Mutex<BTreeSet<String>>,
    news: Notify,
}

#[derive(Default)]
struct Namespace {
    parts: Vec<Part>,
    /// By name, what is stored. `None` until the reports have been listed.
    stored: Option<BTreeMap<String, Stored>>,
}

/// The states of one report, compressed. They are needed again when only an object's revision changes.
struct Part {
    digest: u64,
    packed: Packed,
    /// Its sources, each with how many records it has in all parts.
    sources: Packed,
    source_hashes: Box<[u64]>,
    /// Whether it is new, or one of its objects has been revised, since it was last compared with what is stored.
    is_outdated: bool,
}

struct Stored {
    digest: u64,
    ready: Option<Condition>,
}

impl Namespace {
    /// Returns whether anything has changed.
    fn take_states(&mut self, states: &[&Hashed<'_>]) -> bool {
        let count = if states.is_empty() { 0 } else { states.len().div_ceil(RECORDS_EACH).next_power_of_two() };
        let totals = states.iter().map(|one| one.source).counts_with_hasher(RandomState::default());
        let mut by_part = vec![(Vec::new(), 0); count];
        for one in states {
            let (own, digest) = &mut by_part[usize::try_from(one.name % count as u64).unwrap_or_default()];
            own.push(one.state);
            *digest = hash((*digest, one.digest, totals[&one.source]));
        }
        let (mut earlier, mut has_changed) = (std::mem::take(&mut self.parts).into_iter(), false);
        for (own, digest) in by_part {
            self.parts.push(earlier.next().filter(|part| part.digest == digest).unwrap_or_else(|| {
                has_changed = true;
                let sources = own.iter().filter_map(|state| state.source.as_deref());
                let sources: BTreeMap<_, _> = sources.map(|source| (source, totals[&hash(source)])).collect();
                let source_hashes = sources.keys().map(hash).collect();
                Part {
                    digest,
                    packed: Packed::of(&own),
                    sources: Packed::of(&sources),
                    source_hashes,
                    is_outdated: true,
                }
            }));
        }
        has_changed || earlier.next().is_some()
    }
}

impl Reporter {
    /// For the states that an earlier process stored, whose reports may now have to go.
    pub fn recall(&self, states: &[NameState]) {
        self.outdated
            .lock()
            .extend(states.iter().filter_map(|state| namespace_of(state.source.as_deref()?)).map(String::from));
    }

    pub fn take_states(&self, states: &[Hashed<'_>]) {
        let own = states.iter().filter(|one| one.state.reason != NameReason::Leftover);
        let own = own.filter_map(|one| Some((namespace_of(one.state.source.as_deref()?)?, one)));
        let mut by_namespace = own.into_group_map_with_hasher(RandomState::default());
        let mut namespaces = self.namespaces.lock();
        for name in by_namespace.keys().filter(|name| !namespaces.contains_key(**name)).collect_vec() {
            namespaces.insert((*name).into(), Namespace::default());
        }
        for (name, namespace) in namespaces.iter_mut() {
            if namespace.take_states(&by_namespace.remove(name.as_str()).unwrap_or_default()) {
                self.outdated.lock().insert(name.clone());
            }
        }
    }

    /// The last states are true of the objects as they were at this time.
    pub fn take_time(&self, as_of: Instant, objects: &Objects) {
        let revised = objects.take_revised(as_of.checked_sub(COLLECTORS_LAG).unwrap_or(as_of));
        let revised = revised.iter().filter_map(|source| Some((namespace_of(source)?, hash(source))));
        let mut namespaces = self.namespaces.lock();
        for (name, sources) in revised.into_grouping_map().collect::<HashSet<u64>>() {
            let Some(namespace) = namespaces.get_mut(name) else { continue };
            for part in &mut namespace.parts {
                part.is_outdated |= part.source_hashes.iter().any(|source| sources.contains(source));
            }
            self.outdated.lock().insert(name.into());
        }
        self.news.notify_one();
    }

    pub async fn run(&self, client: &Client, settings: &GateSettings, objects: &Objects) -> Infallible {
        let (writer, mut backoff) = (Writer { client, settings, objects }, Backoff::up_to(Duration::from_mins(1)));
        loop {
            self.news.notified().await;
            let (mut pause, names) = (ROUND, std::mem::take(&mut *self.outdated.lock()));
            let mut failure = None;
            for name in names.into_iter().filter(|_| !settings.dry_run) {
                // The operator removes those of a namespace that is no longer read.
                if !objects.covers(&name) {
                    self.namespaces.lock().remove(&name);
                } else if let Err(error) = self.update(&name, &writer).await {
                    self.outdated.lock().insert(name);
                    failure = Some(error);
                }
            }
            if let Some(error) = failure {
                tracing::warn!(cause = client::describe(&error), "cannot write a DNSReport; check its CRD");
                pause += backoff.next_pause();
                self.news.notify_one();
            } else {
                backoff = Backoff::up_to(Duration::from_mins(1));
            }
            tokio::time::sleep(pause).await;
        }
    }

    async fn update(&self, name: &str, writer: &Writer<'_>) -> kube::Result<()> {
        // After a failure they are listed again.
        let stored = self.namespaces.lock().get_mut(name).and_then(|namespace| namespace.stored.take());
        let is_known = stored.is_some();
        let mut stored = if let Some(stored) = stored { stored } else { writer.list(name).await? };
        let mut kept = BTreeMap::new();
        for index in 0.. {
            let report = writer.name(index);
            let earlier = stored.remove(&report);
            let (digest, status) = {
                let mut namespaces = self.namespaces.lock();
                let Some(part) = namespaces.get_mut(name).and_then(|namespace| namespace.parts.get_mut(index)) else {
                    stored.extend(earlier.map(|earlier| (report, earlier)));
                    break;
                };
                if !std::mem::take(&mut part.is_outdated)
                    && is_known
                    && let Some(earlier) = earlier
                {
                    kept.insert(report, earlier);
                    continue;
                }
                let objects = writer.observed(part.sources.unpack());
                let digest = hash((part.digest, &objects));
                let is_stored = earlier.as_ref().is_some_and(|earlier| earlier.digest == digest);
                (
                    digest,
                    (!is_stored).then(|| ReportStatus::new(&writer.settings.resource, part.packed.unpack(), objects)),
                )
            };
            let ready = match status {
                Some(status) => writer.write(name, &report, status, earlier).await?,
                None => earlier.and_then(|earlier| earlier.ready),
            };
            kept.insert(report, Stored { digest, ready });
        }
        for report in stored.keys() {
            client::delete_any(writer.client, &format!("{}/{report}", collection(name))).await?;
        }
        let mut namespaces = self.namespaces.lock();
        if namespaces.get(name).is_some_and(|namespace| namespace.parts.is_empty()) && kept.is_empty() {
            namespaces.remove(name);
        } else if let Some(namespace) = namespaces.get_mut(name) {
            namespace.stored = Some(kept);
        }
        Ok(())
    }
}

/// A server-side apply refuses a null where the schema has a type.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}

fn collection(namespace: &str) -> String {
    watch::path(API_VERSION, dns_report::PLURAL, Some(namespace))
}

/// The reports of every resource in a namespace. `None` if their CRD is not installed.
pub async fn read_reports(client: &Client, namespace: &str) -> kube::Result<Option<Vec<DnsReport>>> {
    client::list(client, &collection(namespace)).await
}

struct Writer<'a> {
    client: &'a Client,
    settings: &'a GateSettings,
    objects: &'a Objects,
}

impl Writer<'_> {
    fn gate(&self) -> &str {
        self.settings.ledger.rsplit('-').next().unwrap_or_default()
    }

    fn name(&self, part: usize) -> String {
        let zone = (self.settings.position != Position::Only).then(|| format!(".zone-{}", self.gate()));
        let part = (part > 0).then(|| format!(".part-{part}"));
        [Some(self.settings.resource.clone()), zone, part].into_iter().flatten().collect()
    }

    fn observed(&self, sources: BTreeMap<String, u32>) -> BTreeMap<String, Observed> {
        let observed = |(source, records): (String, u32)| {
            let revision = format!("{:016x}", self.objects.revision(&source)?);
            Some((source, Observed { revision, records }))
        };
        sources.into_iter().filter_map(observed).collect()
    }

    /// This gate's, and where it is the only one, any that an earlier gate of the resource has left.
    async fn list(&self, namespace: &str) -> kube::Result<BTreeMap<String, Stored>> {
        let mut reports = read_reports(self.client, namespace).await?.unwrap_or_default();
        tokio::time::sleep(PAUSE).await;
        reports.retain(|report| {
            report.status.resource == self.settings.resource
                && (self.settings.position == Position::Only || report.gate() == Some(self.gate()))
        });
        let stored = |DnsReport { metadata, mut status }: DnsReport| {
            Some((metadata.name?, Stored { digest: 0, ready: status.conditions.pop() }))
        };
        Ok(reports.into_iter().filter_map(stored).collect())
    }

    /// Returns its condition.
    async fn write(
        &self,
        namespace: &str,
        name: &str,
        mut status: ReportStatus,
        earlier: Option<Stored>,
    ) -> kube::Result<Option<Condition>> {
        let (earlier, GateSettings { resource, uid, .. }) = (earlier.and_then(|earlier| earlier.ready), self.settings);
        for ready in &mut status.conditions {
            let since = earlier.as_ref().filter(|earlier| earlier.status == ready.status);
            let now = || Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
            ready.last_transition_time = since.map_or_else(now, |earlier| earlier.last_transition_time.clone());
        }
        let metadata = json!({
            "name": name,
            "labels": {RESOURCE_LABEL: resource, GATE_LABEL: self.gate()},
            "ownerReferences": [{"apiVersion": API_VERSION, "kind": KIND, "name": resource, "uid": uid}],
        });
        let mut report =
            json!({"apiVersion": API_VERSION, "kind": dns_report::KIND, "metadata": metadata, "status": status});
        drop_nulls(&mut report);
        client::apply::<IgnoredAny>(self.client, &format!("{}/{name}", collection(namespace)), &report).await?;
        tokio::time::sleep(PAUSE).await;
        Ok(status.conditions.pop())
    }
}
