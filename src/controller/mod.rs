//! The reconciler. It runs on the leader, reads from the caches, and writes only what differs.

mod access;
mod apply;
mod cause;
mod conditions;
mod crash;
mod credentials;
mod events;
mod holds;
mod pass;
mod redact;
pub mod sync;
mod takeover;

use std::{
    collections::{HashMap, HashSet},
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::StreamExt;
use parking_lot::Mutex;
use tracing::Instrument;

use self::{cause::Verdict, credentials::SecretReader, sync::Monitor};
use crate::{
    client,
    cluster::{Cluster, cache::Health},
    metrics,
};

const WORKERS: usize = 8;
/// Enough for a binding in each of hundreds of namespaces. What is done by then stays done.
const PASS_TIMEOUT: Duration = Duration::from_secs(30);
const FIRST_RETRY: Duration = Duration::from_millis(100);
const STARTUP_PATIENCE: Duration = Duration::from_secs(5);

pub struct Controller {
    cluster: Arc<Cluster>,
    pub monitor: Monitor,
    secrets: SecretReader,
    longest_retry: Duration,
    retries: Mutex<HashMap<Arc<str>, Retry>>,
    /// Per resource, what was said outside its status, so that it is said once.
    announced: Mutex<HashMap<Arc<str>, Announcement>>,
    crashes: Mutex<HashMap<Arc<str>, crash::Explained>>,
    /// The providers whose CredentialsRequest has been applied.
    requested: Mutex<HashSet<&'static str>>,
}

struct Retry {
    /// In a row.
    attempts: u32,
    due: Option<Instant>,
}

#[derive(PartialEq, Eq)]
enum Announcement {
    FieldsHidden,
    /// With the generation.
    OtherOperator(i64),
}

impl Controller {
    pub fn new(cluster: Arc<Cluster>, longest_retry: Duration, sync_check_period: Duration) -> Self {
        Self {
            cluster,
            monitor: Monitor::new(sync_check_period),
            secrets: SecretReader::default(),
            longest_retry,
            retries: Mutex::default(),
            announced: Mutex::default(),
            crashes: Mutex::default(),
            requested: Mutex::default(),
        }
    }

    /// Reconciles until dropped. Nothing is spawned, so dropping it stops every write.
    pub async fn run(&self) -> Infallible {
        let cluster = &self.cluster;
        cluster.synced().await;
        let settled = futures::future::join_all(cluster.managed.iter().map(|(name, managed)| async {
            while cluster.namespaces.get(name).is_some() && managed.health() == Health::Pending {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        }));
        let _ = tokio::time::timeout(STARTUP_PATIENCE, settled).await;

        let _open = cluster.queue.open();
        cluster.enqueue_all();
        let names = futures::stream::repeat(()).then(|()| cluster.queue.next());
        tokio::select! {
            () = names.for_each_concurrent(WORKERS, |name| self.work(name)) => std::future::pending().await,
            never = self.release_retries() => never,
            never = self.monitor.run(cluster) => never,
        }
    }

    pub fn sees_hidden_fields(&self) -> bool {
        self.announced.lock().values().any(|said| *said == Announcement::FieldsHidden)
    }

    async fn work(&self, name: Arc<str>) {
        // A pass with nothing to write never waits, and thousands in a row would starve the Lease and the probes.
        tokio::task::yield_now().await;
        self.cluster.synced().await;
        let started = Instant::now();
        let attempts = self.retries.lock().get(&name).map_or(0, |retry| retry.attempts);
        let pass =
            pass::reconcile(self, &name, attempts).instrument(tracing::info_span!("reconcile", resource = &*name));
        let outcome = match tokio::time::timeout(PASS_TIMEOUT, Box::pin(pass)).await {
            Ok(outcome) => outcome.map_err(|error| client::describe(&error)),
            Err(_) => Err(format!("it took over {PASS_TIMEOUT:?}")),
        };
        let Verdict { result, retry } = outcome.unwrap_or_else(|cause| {
            tracing::warn!(resource = &*name, cause, "a reconcile failed; retrying");
            Verdict { result: "error", retry: true }
        });
        metrics::reconciled(result, started.elapsed());
        if retry {
            let pause = FIRST_RETRY.saturating_mul(2_u32.saturating_pow(attempts)).min(self.longest_retry);
            self.retries.lock().insert(
                name.clone(),
                Retry { attempts: attempts.saturating_add(1), due: Some(Instant::now() + pause) },
            );
        } else {
            self.retries.lock().remove(&name);
        }
        self.cluster.queue.done(name);
    }

    async fn release_retries(&self) -> Infallible {
        loop {
            tokio::time::sleep(FIRST_RETRY * 2).await;
            let now = Instant::now();
            for (name, Retry { due, .. }) in self.retries.lock().iter_mut() {
                if due.take_if(|due| *due <= now).is_some() {
                    self.cluster.queue.add(name);
                }
            }
        }
    }

    /// Whether this is news.
    fn announce(&self, name: &str, announcement: Announcement) -> bool {
        let mut announced = self.announced.lock();
        let is_news = announced.get(name) != Some(&announcement);
        announced.insert(name.into(), announcement);
        is_news
    }
}
