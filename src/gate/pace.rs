//! The planner would sync every second. The gate keeps its first request waiting until there is a reason.

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use kube::Client;
use parking_lot::Mutex;

use crate::{
    decide::observed::OnlyMeta,
    k8s::watch::{Change, Collection},
    resource::gate::{GateSettings, ORDERS},
    view::Objects,
};

/// The planner's caches get this long to take in what the view has passed on.
const SETTLING: Duration = Duration::from_millis(15);
/// Objects that arrive together are written together. A burst is over after a pause, which grows with its length.
const SHORTEST_PAUSE: Duration = Duration::from_millis(150);
const LONGEST_BURST: Duration = Duration::from_secs(6);

pub(super) struct Pace {
    objects: Arc<Objects>,
    /// Whether the last sync was for a change. One more follows, in case the planner had not taken it in.
    woken: AtomicBool,
    ledger_changed: AtomicBool,
    burst: Mutex<Burst>,
}

#[derive(Default)]
struct Burst {
    /// The view's count of arrivals when the last sync began, and when that sync first had a reason.
    seen: u64,
    began: Option<Instant>,
    /// Whether that sync's plan was put off.
    is_resumed: bool,
}

impl Pace {
    pub fn new(objects: Arc<Objects>) -> Self {
        Self { objects, woken: AtomicBool::new(false), ledger_changed: AtomicBool::new(false), burst: Mutex::default() }
    }

    pub async fn wait(&self, at_least: Duration, at_most: Duration) {
        let follow_up = if self.woken.swap(false, Ordering::Relaxed) { Duration::from_secs(2) } else { at_most };
        self.end_reading();
        self.objects.read().await;
        tokio::time::sleep(at_least).await;
        let left = at_most.min(follow_up).saturating_sub(at_least);
        if tokio::time::timeout(left, self.objects.changed.notified()).await.is_ok() {
            self.woken.store(true, Ordering::Relaxed);
            tokio::time::sleep(SETTLING).await;
        }
        self.objects.scope_lock.begin_reading().await;
        self.outlast_burst().await;
    }

    /// Lets the scope change, once the planner has read its sources.
    pub fn end_reading(&self) {
        self.objects.scope_lock.end_reading();
    }

    async fn outlast_burst(&self) {
        let Burst { seen, began, is_resumed } = std::mem::take(&mut *self.burst.lock());
        let (began, mut arrivals) =
            (began.filter(|_| is_resumed).unwrap_or_else(Instant::now), self.objects.single_arrivals());
        let mut is_going_on = is_resumed || arrivals > seen + 1;
        while is_going_on && began.elapsed() < LONGEST_BURST {
            self.end_reading();
            tokio::time::sleep(SHORTEST_PAUSE + began.elapsed() / 10).await;
            self.objects.scope_lock.begin_reading().await;
            is_going_on = std::mem::replace(&mut arrivals, self.objects.single_arrivals()) != arrivals;
        }
        *self.burst.lock() = Burst { seen: arrivals, began: Some(began), is_resumed: false };
    }

    /// Whether this sync has turned out to be at the start of a burst, or to overlap a change of scope.
    pub fn is_early(&self) -> bool {
        let mut burst = self.burst.lock();
        let is_young = burst.began.is_some_and(|began| began.elapsed() < SHORTEST_PAUSE);
        burst.is_resumed = is_young && self.objects.single_arrivals() > burst.seen;
        burst.is_resumed || self.objects.scope_lock.was_cut_short()
    }

    /// Whether the ledger has new orders, or has been replaced, since the last call.
    pub fn take_ledger_change(&self) -> bool {
        self.ledger_changed.swap(false, Ordering::Relaxed)
    }

    pub async fn follow_orders(&self, client: &Client, settings: &GateSettings) -> Infallible {
        let ledger = Collection::new("v1", "configmaps", Some(&settings.namespace)).named(&settings.ledger);
        let mut last = None;
        let sink = |change| {
            let Change::Put(object) = change else { return };
            let Ok(OnlyMeta { mut metadata }) = serde_json::from_str(object.json.get()) else { return };
            let seen = Some((metadata.uid, metadata.annotations.remove(ORDERS)));
            if seen != last {
                last = seen;
                self.ledger_changed.store(true, Ordering::Relaxed);
                self.objects.changed.notify_one();
            }
        };
        ledger.metadata_only().follow(client, sink).await
    }
}
