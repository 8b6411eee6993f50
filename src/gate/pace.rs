//! The planner would sync every second. The gate keeps its first request waiting until there is a reason.

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use kube::Client;
use tokio::sync::Notify;

use crate::{
    decide::observed::OnlyMeta,
    k8s::watch::{Change, Collection},
    resource::gate::{GateSettings, ORDERS},
};

/// The planner's caches get this long to take in what the view has passed on.
const SETTLING: Duration = Duration::from_millis(20);

pub(super) struct Pace {
    /// Told of each change that the view passes on, and of each order.
    wake: Arc<Notify>,
    /// Whether the last sync was for a change. One more follows, in case the planner had not taken it in.
    woken: AtomicBool,
    ledger_changed: AtomicBool,
}

impl Pace {
    pub fn new(wake: Arc<Notify>) -> Self {
        Self { wake, woken: AtomicBool::new(false), ledger_changed: AtomicBool::new(false) }
    }

    pub async fn wait(&self, at_least: Duration, at_most: Duration) {
        let follow_up = if self.woken.swap(false, Ordering::Relaxed) { Duration::from_secs(2) } else { at_most };
        tokio::time::sleep(at_least).await;
        let left = at_most.min(follow_up).saturating_sub(at_least);
        if tokio::time::timeout(left, self.wake.notified()).await.is_ok() {
            self.woken.store(true, Ordering::Relaxed);
            tokio::time::sleep(SETTLING).await;
        }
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
                self.wake.notify_one();
            }
        };
        ledger.metadata_only().follow(client, sink).await
    }
}
