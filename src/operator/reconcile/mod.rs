//! The reconciler. It runs on the leader: it gathers facts, decides, and carries the decision out.

mod carry_out;
mod crash;
mod events;
mod gather;
mod provider_log;
mod redact;
mod secrets;
mod sharing;
mod write_limit;

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::StreamExt;
use parking_lot::Mutex;
use tracing::Instrument;

use self::{carry_out::WriteError, secrets::SecretReader, write_limit::WriteLimit};
use super::{metrics, state::Cluster, sync::Monitor};
use crate::{
    decide::{self, Announcement, Decision, Outcome, Subject},
    k8s::{backoff::Backoff, client},
    resource::Spec,
};

const WORKERS: usize = 8;
/// Enough for a binding in each of hundreds of namespaces. What is done by then stays done.
const PASS_TIMEOUT: Duration = Duration::from_secs(30);
const STARTUP_PATIENCE: Duration = Duration::from_secs(5);
/// A passing fault would only make Ready flap, so it reaches the status once it has lasted this many attempts.
const QUIET_ATTEMPTS: u32 = 3;

pub struct Controller {
    cluster: Arc<Cluster>,
    pub monitor: Monitor,
    secrets: SecretReader,
    longest_retry: Duration,
    /// Per resource, its attempts in a row, and the pauses between them.
    attempts: Mutex<HashMap<Arc<str>, (u32, Backoff)>>,
    announced: Mutex<HashMap<Arc<str>, Announcement>>,
    crashes: Mutex<HashMap<Arc<str>, crash::Explained>>,
    /// The digest of each CredentialsRequest that has been applied, by its name.
    requested: Mutex<HashMap<String, String>>,
    /// Held while a shared binding is written.
    sharing: tokio::sync::Mutex<()>,
    write_limit: WriteLimit,
}

impl Controller {
    pub fn new(cluster: Arc<Cluster>, longest_retry: Duration, sync_check_period: Duration) -> Self {
        Self {
            cluster,
            monitor: Monitor::new(sync_check_period),
            secrets: SecretReader::default(),
            longest_retry,
            attempts: Mutex::default(),
            announced: Mutex::default(),
            crashes: Mutex::default(),
            requested: Mutex::default(),
            sharing: tokio::sync::Mutex::default(),
            write_limit: WriteLimit::new(),
        }
    }

    /// Reconciles until dropped. Nothing is spawned, so dropping it stops every write.
    pub async fn run(&self) -> Infallible {
        let cluster = &self.cluster;
        cluster.synced().await;
        let existing = cluster.managed.iter().filter(|(name, _)| cluster.namespaces.get(name).is_some());
        let _ = tokio::time::timeout(
            STARTUP_PATIENCE,
            futures::future::join_all(existing.map(|(_, managed)| managed.settled())),
        )
        .await;

        let _open = cluster.queue.open();
        cluster.enqueue_all();
        let names = futures::stream::repeat(()).then(|()| cluster.queue.next());
        tokio::select! {
            () = names.for_each_concurrent(WORKERS, |name| self.work(name)) => std::future::pending().await,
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
        let (started, queue) = (Instant::now(), &self.cluster.queue);
        let (attempts, mut backoff) =
            self.attempts.lock().remove(&name).unwrap_or_else(|| (0, Backoff::up_to(self.longest_retry)));
        let pass = self.reconcile(&name, attempts).instrument(tracing::info_span!("reconcile", resource = &*name));
        let failed = |cause: String| {
            tracing::warn!(resource = &*name, cause, "a reconcile failed; retrying");
            Decision { outcome: Outcome::Error, retry: true, ..Decision::default() }
        };
        let decision = match tokio::time::timeout(PASS_TIMEOUT, Box::pin(pass)).await {
            Ok(done) => done.unwrap_or_else(|error| failed(client::describe(&error))),
            Err(_) => failed(format!("it took over {PASS_TIMEOUT:?}")),
        };
        metrics::reconciled(decision.outcome.label(), started.elapsed());
        match decision.announced {
            Some(said) => self.announced.lock().insert(name.clone(), said),
            None => self.announced.lock().remove(&name),
        };
        if decision.retry {
            queue.add_after(&name, backoff.next_pause());
            self.attempts.lock().insert(name.clone(), (attempts.saturating_add(1), backoff));
        }
        decision.recheck.into_iter().for_each(|delay| queue.add_after(&name, delay));
        queue.done(name);
    }

    /// Returns the decision that was carried out.
    async fn reconcile(&self, name: &str, attempts: u32) -> kube::Result<Decision> {
        let Some((version, resource)) = self.cluster.resources.get_versioned(name) else {
            self.crashes.lock().remove(name);
            let writes = decide::after_deletion(&self.gather_objects(name));
            return match self.write_stages(name, &[writes]).await {
                Err(WriteError::Failed(error)) => Err(error),
                _ => Ok(Decision::default()),
            };
        };
        let spec = Spec::decode(&resource.spec);
        let subject = Subject { name, resource: &resource, spec: &spec, settings: &self.cluster.settings };
        let mut facts = self.gather(&subject).await?;
        // Each write error is a new fact. There are only so many namespaces to refuse, and one failure is the last.
        loop {
            let mut decision = decide::decide(&subject, &facts);
            let (mut refusals, mut failure) = (facts.refusals, None);
            match self.write_stages(name, &decision.stages).await {
                Err(WriteError::Refused(more)) if facts.failure.is_none() => refusals.extend(more),
                Err(WriteError::Failed(error)) if facts.failure.is_none() => {
                    if attempts < QUIET_ATTEMPTS && !matches!(client::status_code(&error), Some(400 | 403 | 422)) {
                        return Err(error);
                    }
                    tracing::warn!(cause = client::describe(&error), "a write failed; retrying");
                    failure = Some(client::describe(&error));
                }
                _ => {
                    self.report(&subject, version, &mut decision).await?;
                    return Ok(decision);
                }
            }
            facts = decide::Facts { refusals, failure, ..self.gather(&subject).await? };
        }
    }
}
