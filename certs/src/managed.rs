//! A CA that the replicas share through a Secret and rotate without a leader.
//!
//! The Secret holds `ca.crt`, `ca.key` and, for a while after a rotation, `previous.crt`. Every replica derives the
//! same bundle from it, publishes that, and only then serves a leaf of the new CA. Leaves live in memory.

use std::{collections::BTreeMap, convert::Infallible, sync::Arc, time::Duration};

use futures::StreamExt;
use k8s_openapi::{ByteString, api::core::v1::Secret};
use kube::{
    Api, Client,
    api::{ApiResource, ObjectMeta, PostParams},
};
use time::OffsetDateTime;
use tokio::{sync::watch, time::timeout};

use crate::{
    API_TIMEOUT, Configurations, Error, Serving,
    authority::{Authority, unexpired},
    bundle::changes,
};

const CERTIFICATE: &str = "ca.crt";
const KEY: &str = "ca.key";
const PREVIOUS: &str = "previous.crt";

/// Timers stop while a machine is suspended, so the wall clock is read at least this often.
const LONGEST_SLEEP: Duration = Duration::from_mins(1);
const RETRY: Duration = Duration::from_millis(500);
/// How long API servers get to notice a new bundle: briefly when there is nothing else to serve.
const URGENT_GRACE: Duration = Duration::from_secs(1);
const ROTATION_GRACE: Duration = Duration::from_secs(30);
/// How long a replaced CA stays trusted.
const OVERLAP: Duration = Duration::from_mins(10);

pub struct SelfManaged {
    pub client: Client,
    pub namespace: String,
    pub secret: String,
    pub configurations: Configurations,
    /// The DNS names and IP addresses by which the API server calls.
    pub hosts: Vec<String>,
    pub ca_lifetime: Duration,
    pub leaf_lifetime: Duration,
    pub serving: Arc<Serving>,
}

/// The CA that signs the leaves.
type Signer = watch::Sender<Option<Authority>>;

/// The newest CA's certificate, and since when both configurations have held it.
type Published = Option<(String, OffsetDateTime)>;

impl SelfManaged {
    pub async fn run(self) -> Infallible {
        let signer = Signer::new(None);
        tokio::select! {
            never = self.keep_authority(&signer) => never,
            never = self.keep_leaf(signer.subscribe()) => never,
        }
    }

    /// Makes no API request, so that a slow or refusing API server cannot let the leaf expire.
    async fn keep_leaf(&self, mut signer: watch::Receiver<Option<Authority>>) -> Infallible {
        loop {
            let renew_at = OffsetDateTime::now_utc() + self.leaf_lifetime / 2;
            match signer.borrow_and_update().as_ref().map(|signer| signer.sign(&self.hosts, self.leaf_lifetime)) {
                Some(Ok(leaf)) => self.serving.replace(leaf),
                Some(Err(error)) => tracing::warn!(%error, "cannot sign the webhook's certificate"),
                None => {}
            }
            while OffsetDateTime::now_utc() < renew_at {
                if timeout(pause_until(renew_at), signer.changed()).await.is_ok() {
                    break;
                }
            }
        }
    }

    async fn keep_authority(&self, signer: &Signer) -> Infallible {
        let secrets = Api::namespaced_with(self.client.clone(), &self.namespace, &ApiResource::erase::<Secret>(&()));
        let mut changes =
            futures::stream::select(changes(secrets, &self.secret), self.configurations.changes()).ready_chunks(16);
        let mut published = None;
        let mut last_error = String::new();
        loop {
            let outcome = timeout(API_TIMEOUT, self.step(signer, &mut published)).await;
            let pause = match outcome.map_err(Error::from).flatten() {
                Ok(next) => pause_until(next),
                Err(error) => {
                    if last_error != error.to_string() {
                        tracing::warn!(%error, "cannot maintain the webhook's certificate; retrying");
                        last_error = error.to_string();
                    }
                    RETRY
                }
            };
            let _ = timeout(pause, changes.next()).await;
        }
    }

    /// Does what is due, and returns when more will be.
    async fn step(&self, signer: &Signer, published: &mut Published) -> Result<OffsetDateTime, Error> {
        let (newest, previous) = self.stored_authority().await?;
        let bundle: Vec<String> = [newest.certificate.clone()].into_iter().chain(previous.iter().cloned()).collect();
        let just_written = self.configurations.publish(|_| bundle.clone()).await?;

        let now = OffsetDateTime::now_utc();
        let since = match published {
            Some((certificate, since)) if *certificate == newest.certificate => *since,
            // A replica that starts under a settled CA has nothing to wait for.
            None if !just_written && now > newest.made + ROTATION_GRACE => newest.made,
            _ => now,
        };
        *published = Some((newest.certificate.clone(), since));

        let next = if previous.is_empty() { newest.renew_at() } else { retire_at(&newest) };
        let signing = signer.borrow().as_ref().map(|signer| signer.certificate.clone());
        if signing.as_ref() == Some(&newest.certificate) {
            return Ok(next);
        }
        let is_trusted = signing.is_some_and(|certificate| bundle.contains(&certificate));
        let grace = if is_trusted { ROTATION_GRACE.min(newest.lifetime() / 12) } else { URGENT_GRACE };
        if now < since + grace {
            return Ok(next.min(since + grace));
        }
        signer.send_replace(Some(newest));
        Ok(next)
    }

    /// The Secret's CA and its predecessors, after making or rotating it if need be.
    ///
    /// A write that loses a race with another replica fails, and the retry reads the winner's.
    async fn stored_authority(&self) -> Result<(Authority, Vec<String>), Error> {
        let api = Api::<Secret>::namespaced(self.client.clone(), &self.namespace);
        let stored = api.get_opt(&self.secret).await?;
        let text = |key: &str| {
            let value = stored.as_ref().and_then(|secret| secret.data.as_ref()?.get(key));
            value.map(|bytes| String::from_utf8_lossy(&bytes.0).into_owned()).unwrap_or_default()
        };
        let now = OffsetDateTime::now_utc();
        let (newest, previous) = match Authority::load(text(CERTIFICATE), text(KEY)) {
            Ok(due) if now >= due.renew_at() => (Authority::generate(self.ca_lifetime)?, vec![due.certificate]),
            Ok(good) if text(PREVIOUS).is_empty() || now < retire_at(&good) => {
                return Ok((good, unexpired(text(PREVIOUS).as_bytes())));
            }
            Ok(good) => (good, Vec::new()),
            // Replicas may still serve leaves of the lost CA, so what is trusted now stays trusted for a while.
            Err(_) => (Authority::generate(self.ca_lifetime)?, self.configurations.trusted().await?),
        };

        let data =
            [(CERTIFICATE, newest.certificate.clone()), (KEY, newest.key.clone()), (PREVIOUS, previous.concat())]
                .map(|(key, value)| (key.to_owned(), ByteString(value.into_bytes())));
        let data = Some(BTreeMap::from(data));
        if let Some(stored) = stored {
            api.replace(&self.secret, &PostParams::default(), &Secret { data, ..stored }).await?;
        } else {
            let metadata = ObjectMeta { name: Some(self.secret.clone()), ..ObjectMeta::default() };
            api.create(&PostParams::default(), &Secret { metadata, data, ..Secret::default() }).await?;
        }
        tracing::info!(secret = self.secret, "stored the webhook's CA");
        Ok((newest, previous))
    }
}

fn retire_at(successor: &Authority) -> OffsetDateTime {
    successor.made + OVERLAP.min(successor.lifetime() / 3)
}

fn pause_until(moment: OffsetDateTime) -> Duration {
    Duration::try_from(moment - OffsetDateTime::now_utc()).unwrap_or(Duration::ZERO).min(LONGEST_SLEEP)
}
