//! Learning from each operand's metrics whether it reaches its DNS provider. Its pod is Ready either way.

mod sample;

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::{FutureExt, StreamExt};
use k8s_openapi::jiff::Timestamp;
use parking_lot::RwLock;

use self::sample::Sample;
use super::state::Cluster;
use crate::{
    decide::{SyncState, observed::Pod},
    resource::{Spec, operand_name},
};

const PODS_AT_ONCE: usize = 16;
/// Between readings of a process that has not finished a sync.
const EARLY_PERIOD: Duration = Duration::from_secs(1);
/// How long a new process gets to open its port.
const STARTUP_GRACE: Duration = Duration::from_secs(10);

/// What an operand's containers report together.
#[derive(Clone, Copy, Debug)]
pub struct Figures {
    /// Of the container that synced longest ago, in Unix seconds. 0 before its first sync.
    pub last_sync: f64,
    pub source_endpoints: f64,
    pub registry_endpoints: f64,
}

#[derive(Clone)]
struct Observation {
    /// The pod's uid and restart count.
    run: (String, i32),
    state: Option<SyncState>,
    figures: Option<Figures>,
    first_seen: Instant,
    due: Instant,
}

impl Observation {
    fn is_of(&self, pod: &Pod) -> bool {
        self.run.0 == pod.uid && self.run.1 == pod.restarts
    }
}

/// A resource, and for a further zone of a gated one, that zone.
type Place = (String, Option<Box<str>>);

fn place(pod: &Pod) -> Place {
    (pod.resource.clone(), pod.zone.clone())
}

impl Figures {
    fn join(self, other: Self) -> Self {
        Self {
            last_sync: self.last_sync.min(other.last_sync),
            source_endpoints: self.source_endpoints.max(other.source_endpoints),
            registry_endpoints: self.registry_endpoints + other.registry_endpoints,
        }
    }
}

pub struct Monitor {
    period: Duration,
    observations: RwLock<HashMap<Place, Observation>>,
}

impl Monitor {
    pub(super) fn new(period: Duration) -> Self {
        Self { period, observations: RwLock::default() }
    }

    /// What was last read from this run of the pod.
    pub(super) fn state_of(&self, pod: &Pod) -> Option<SyncState> {
        match self.observations.read().get(&place(pod)) {
            _ if pod.metrics.is_empty() => None,
            Some(seen) if seen.is_of(pod) => seen.state.clone(),
            Some(_) => Some(SyncState::Starting),
            None => None,
        }
    }

    pub fn figures(&self) -> Vec<(String, Figures)> {
        let mut all = HashMap::<String, Figures>::new();
        for (name, figures) in
            self.observations.read().iter().filter_map(|((name, _), seen)| Some((name, seen.figures?)))
        {
            all.entry(name.clone()).and_modify(|sum| *sum = sum.join(figures)).or_insert(figures);
        }
        all.into_iter().collect()
    }

    pub(super) async fn run(&self, cluster: &Cluster) -> Infallible {
        self.observations.write().clear();
        loop {
            self.observations.write().retain(|(name, zone), _| {
                cluster.resources.get(name).is_some()
                    && (zone.is_none() || cluster.pods_of(name).any(|pod| pod.zone == *zone))
            });
            let now = Instant::now();
            let is_due =
                |pod: &Pod| self.observations.read().get(&place(pod)).is_none_or(|o| !o.is_of(pod) || o.due <= now);
            let due = cluster.pods.keys_where(|_, pod| !pod.metrics.is_empty() && !pod.deleting && is_due(pod));
            let pods = due.into_iter().filter_map(|name| cluster.pods.get(&name));
            let pods: Vec<_> = pods.filter(|pod| cluster.is_newest(pod)).collect();
            futures::stream::iter(pods)
                .for_each_concurrent(PODS_AT_ONCE, |pod| self.observe(cluster, pod).boxed())
                .await;
            let pending = cluster.pods.keys_where(|_, pod| !pod.metrics.is_empty() && !pod.deleting);
            let next = pending
                .iter()
                .filter_map(|name| Some(self.observations.read().get(&place(&*cluster.pods.get(name)?))?.due))
                .min();
            // Readings that fall due within a moment of each other are taken together.
            let pause = next
                .map_or(Duration::from_hours(1), |due| due.saturating_duration_since(Instant::now()).max(EARLY_PERIOD));
            let _ = tokio::time::timeout(pause, cluster.pod_started.notified()).await;
        }
    }

    async fn observe(&self, cluster: &Cluster, pod: Arc<Pod>) {
        let Some(resource) = cluster.resources.get(&pod.resource) else { return };
        let spec = Spec::decode(&resource.spec).ok();
        let interval = spec.as_ref().map_or(3600, Spec::interval_seconds);
        // A frozen operand may serve other zones than the spec lists.
        let applied = cluster.deployments.get(&operand_name(&pod.resource)).and_then(|found| found.fingerprint.clone());
        let provider =
            spec.as_ref().filter(|_| applied == Some(resource.fingerprint(&pod.resource))).map(|spec| &spec.provider);
        let zones = provider.map_or(0, |provider| provider.block().served_zones().len().max(1));
        let samples = futures::future::join_all(pod.metrics.iter().map(|address| Sample::scrape(*address))).await;

        let before = self.observations.read().get(&place(&pod)).cloned();
        let same_run = before.as_ref().filter(|before| before.is_of(&pod));
        let first_seen = same_run.map_or_else(Instant::now, |before| before.first_seen);
        let now = Timestamp::now().as_duration().as_secs_f64();
        let states = samples.iter().map(|sample| match sample {
            Ok(sample) => match (
                sample.state(now, interval.into()),
                provider.and_then(|provider| provider.traits().empty_listing),
            ) {
                (SyncState::Synced, Some(advice)) if sample.lists_fewer_than(zones) => SyncState::ZoneNotListed(advice),
                (state, _) => state,
            },
            Err(cause) => SyncState::Unreachable(cause.to_string()),
        });
        let state = match states.max() {
            Some(SyncState::Unreachable(_)) if first_seen.elapsed() < STARTUP_GRACE => {
                // It may be a new process, or an old one that a new leader sees for the first time.
                same_run.map_or_else(|| before.is_some().then_some(SyncState::Starting), |before| before.state.clone())
            }
            state => state,
        };
        let figures = samples.iter().flatten().map(Sample::figures).reduce(Figures::join);
        let settled = !matches!(state, None | Some(SyncState::Starting));
        let changed = same_run.is_none_or(|before| before.state != state);
        let observation = Observation {
            run: (pod.uid.clone(), pod.restarts),
            state,
            figures: figures.or(before.and_then(|before| before.figures)),
            first_seen,
            due: Instant::now() + if settled { self.period } else { EARLY_PERIOD / 2 },
        };
        self.observations.write().insert(place(&pod), observation);
        if changed {
            cluster.queue.add(&pod.resource);
        }
    }
}
