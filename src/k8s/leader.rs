//! Leader election on a Lease.
//!
//! Every write carries the Lease's resource version, and expiry is timed on the local monotonic clock from the last
//! change seen, so neither a slow candidate nor a wrong wall clock can make two leaders.

use std::{convert::Infallible, time::Duration};

use k8s_openapi::{
    api::coordination::v1::{Lease, LeaseSpec},
    apimachinery::pkg::apis::meta::v1::MicroTime,
    jiff::Timestamp,
};
use kube::{
    Api, Client,
    api::{ObjectMeta, PostParams},
};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::{PROGRAM, client};

const LEASE_SECONDS: u16 = 15;
/// A leader that has not renewed for this long stops, well before anyone may take over.
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const RENEW_PERIOD: Duration = Duration::from_secs(2);
const CAMPAIGN_PERIOD: Duration = Duration::from_secs(1);
const CALL_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Election {
    leases: Api<Lease>,
    identity: String,
    /// The Lease's resource version, and when it was first seen.
    seen: Option<(Option<String>, Instant)>,
}

impl Election {
    pub fn new(client: Client, namespace: &str) -> Self {
        let host = std::env::var("HOSTNAME").unwrap_or_default();
        // A restarted container has the same host name, and must not pass for its earlier self.
        let identity = format!("{host}_{}_{}", std::process::id(), Timestamp::now().as_nanosecond());
        Self { leases: Api::namespaced(client, namespace), identity, seen: None }
    }

    /// Runs `lead` whenever this replica holds the Lease, and drops it when the Lease cannot be renewed.
    pub async fn run<F: Future<Output = Infallible>>(&mut self, lead: impl Fn() -> F) -> Infallible {
        loop {
            let won = self.campaign().await;
            tracing::info!(identity = self.identity, "leading");
            tokio::select! {
                biased;
                () = self.hold(won) => tracing::warn!("lost the Lease; no longer reconciling"),
                never = lead() => match never {},
            }
        }
    }

    /// Hands the Lease over at once. Call it after the future of [`Election::run`] is dropped.
    pub async fn release(&self) {
        let release = async {
            let Some(mut lease) = self.leases.get_opt(PROGRAM).await? else { return Ok(()) };
            if lease.spec.get_or_insert_default().holder_identity.take_if(|holder| *holder == self.identity).is_some() {
                self.leases.replace(PROGRAM, &PostParams::default(), &lease).await?;
            }
            Ok::<_, kube::Error>(())
        };
        if !matches!(timeout(CALL_TIMEOUT, release).await, Ok(Ok(()))) {
            tracing::warn!("cannot release the Lease; it will expire");
        }
    }

    async fn campaign(&mut self) -> Instant {
        let mut warned = false;
        loop {
            let began = Instant::now();
            match timeout(CALL_TIMEOUT, self.claim()).await {
                Ok(Ok(true)) => return began,
                Ok(Err(error)) if client::status_code(&error) != Some(409) && !std::mem::replace(&mut warned, true) => {
                    tracing::warn!(cause = client::describe(&error), "cannot use the Lease; retrying");
                }
                _ => {}
            }
            sleep(CAMPAIGN_PERIOD).await;
        }
    }

    /// Returns when the Lease is lost, or may be.
    async fn hold(&mut self, mut renewed: Instant) {
        loop {
            let attempt = async {
                sleep(RENEW_PERIOD).await;
                (Instant::now(), timeout(CALL_TIMEOUT, self.claim()).await)
            };
            match timeout_at(renewed + RENEW_DEADLINE, attempt).await {
                Ok((began, Ok(Ok(true)))) => renewed = began,
                Ok((_, Ok(Ok(false)))) | Err(_) => return,
                Ok(_) => {}
            }
        }
    }

    /// Takes or renews the Lease. `false` means that another holds it.
    async fn claim(&mut self) -> kube::Result<bool> {
        let present = self.leases.get_opt(PROGRAM).await?;
        let version = present.as_ref().and_then(|lease| lease.metadata.resource_version.clone());
        let spec = present.as_ref().and_then(|lease| lease.spec.clone()).unwrap_or_default();
        let holder = spec.holder_identity.as_deref().unwrap_or_default();
        let is_ours = holder == self.identity;

        let first_look = self.seen.is_none();
        self.seen.take_if(|(seen, _)| *seen != version);
        let (_, since) = self.seen.get_or_insert((version, Instant::now()));
        // The holder of a deleted Lease does not know yet, and will make a new one.
        let maybe_held = if present.is_some() { !holder.is_empty() && !is_ours } else { !first_look };
        if maybe_held && since.elapsed() < Duration::from_secs(LEASE_SECONDS.into()) {
            return Ok(false);
        }

        let now = Some(MicroTime(Timestamp::now()));
        let spec = Some(LeaseSpec {
            holder_identity: Some(self.identity.clone()),
            lease_duration_seconds: Some(LEASE_SECONDS.into()),
            acquire_time: if is_ours { spec.acquire_time } else { now.clone() },
            renew_time: now,
            lease_transitions: Some(spec.lease_transitions.unwrap_or_default() + i32::from(!is_ours)),
            ..LeaseSpec::default()
        });
        if let Some(lease) = present {
            self.leases.replace(PROGRAM, &PostParams::default(), &Lease { spec, ..lease }).await?;
        } else {
            let metadata = ObjectMeta { name: Some(PROGRAM.into()), ..ObjectMeta::default() };
            self.leases.create(&PostParams::default(), &Lease { metadata, spec }).await?;
        }
        // The holder may remake a deleted Lease at once.
        self.seen = None;
        Ok(true)
    }
}
