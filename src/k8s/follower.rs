//! Listing a collection once, and then watching it from the last version seen.
//!
//! kube's watcher cannot tell when a broken watch works again, which the readers here must know.

use std::{convert::Infallible, pin::pin, time::Duration};

use futures::TryStreamExt;
use kube::{
    Api, Client, ResourceExt,
    api::{ApiResource, WatchEvent, WatchParams},
};
use tokio::time::{Instant, error::Elapsed, sleep, timeout, timeout_at};

use super::{
    backoff::Backoff,
    client::describe,
    watch::{Change, Collection, Object},
};

/// kube puts no bound on a request.
const ANSWER_TIMEOUT: Duration = Duration::from_mins(1);
/// How long a resumed watch gets to bring what was missed, or to answer 410, before it counts as working.
const CATCH_UP: Duration = Duration::from_millis(250);

pub(super) struct Follower<'a, const METADATA_ONLY: bool> {
    collection: &'a Collection,
    api: Api<Object<METADATA_ONLY>>,
    sink: &'a mut (dyn FnMut(Change) + Send),
    /// Where a watch resumes. Without it, a list comes first.
    version: Option<String>,
    failed: bool,
}

enum Break {
    /// There is no resuming from the version.
    Expired,
    Failed(String),
}

impl From<kube::Error> for Break {
    fn from(error: kube::Error) -> Self {
        match &error {
            kube::Error::Api(status) if status.code == 410 || status.message.contains("Too large resource version") => {
                Self::Expired
            }
            // The same event would come again.
            kube::Error::SerdeError(_) => Self::Expired,
            _ => Self::Failed(describe(&error)),
        }
    }
}

impl From<Elapsed> for Break {
    fn from(_: Elapsed) -> Self {
        Self::Failed("the API server did not answer in time".into())
    }
}

impl<'a, const M: bool> Follower<'a, M> {
    pub fn new(collection: &'a Collection, client: &Client, sink: &'a mut (dyn FnMut(Change) + Send)) -> Self {
        let Collection { api_version, plural, namespace, .. } = collection;
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let resource = ApiResource {
            group: group.into(),
            version: version.into(),
            api_version: api_version.clone(),
            kind: String::new(),
            plural: plural.clone(),
        };
        let api = match namespace {
            Some(namespace) => Api::namespaced_with(client.clone(), namespace, &resource),
            None => Api::all_with(client.clone(), &resource),
        };
        Self { collection, api, sink, version: None, failed: false }
    }

    pub async fn run(mut self) -> Infallible {
        let longest = self.collection.longest_retry;
        let mut backoff = Backoff::up_to(longest);
        loop {
            let began = Instant::now();
            let outcome = self.advance().await;
            // A list that works while the watch does not must still back off.
            let was_stable = began.elapsed() > if outcome.is_ok() { CATCH_UP } else { longest };
            if was_stable {
                backoff = Backoff::up_to(longest);
            }
            let pause = backoff.next_pause();
            match outcome {
                Ok(()) if was_stable => continue,
                Ok(()) => {}
                Err(Break::Expired) => self.version = None,
                Err(Break::Failed(cause)) => {
                    self.failed = true;
                    (self.sink)(Change::Failed(cause));
                }
            }
            // Every watch breaks at once when the API server goes, and they should not all return at once.
            // backon's jitter only lengthens a pause, which would double the cap.
            sleep(pause.mul_f64(0.5 + fastrand::f64())).await;
        }
    }

    /// Lists if it must, and then follows one watch to its end.
    async fn advance(&mut self) -> Result<(), Break> {
        if self.version.is_none() {
            self.list().await?;
        }
        let Collection { selection, watch_seconds, .. } = self.collection;
        let params = WatchParams {
            label_selector: selection.label_selector.clone(),
            field_selector: selection.field_selector.clone(),
            timeout: Some(*watch_seconds),
            ..WatchParams::default()
        };
        let from = self.version.clone().unwrap_or_default();
        let mut events = pin!(timeout(ANSWER_TIMEOUT, self.api.watch(&params, &from)).await??);
        let (caught_up, overdue) =
            (Instant::now() + CATCH_UP, Instant::now() + Duration::from_secs(u64::from(*watch_seconds) + 5));
        loop {
            let Ok(event) = timeout_at(if self.failed { caught_up } else { overdue }, events.try_next()).await else {
                if !std::mem::take(&mut self.failed) {
                    return Ok(());
                }
                (self.sink)(Change::Synced);
                continue;
            };
            let (version, change) = match event? {
                None => return Ok(()),
                Some(WatchEvent::Error(status)) => return Err(kube::Error::Api(status.boxed()).into()),
                Some(WatchEvent::Bookmark(bookmark)) => (Some(bookmark.metadata.resource_version), None),
                Some(WatchEvent::Added(object) | WatchEvent::Modified(object)) => {
                    (object.resource_version(), Some(Change::Put(object.plain())))
                }
                Some(WatchEvent::Deleted(object)) => (object.resource_version(), Some(Change::Deleted(object.plain()))),
            };
            self.version = version;
            change.into_iter().for_each(&mut *self.sink);
        }
    }

    async fn list(&mut self) -> Result<(), Break> {
        (self.sink)(Change::Listing);
        let mut params = self.collection.selection.clone();
        loop {
            let page = timeout(ANSWER_TIMEOUT, self.api.list(&params))
                .await?
                .map_err(|error| Break::Failed(describe(&error)))?;
            page.items.into_iter().for_each(|object| (self.sink)(Change::Put(object.plain())));
            params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                (self.version, self.failed) = (page.metadata.resource_version, false);
                (self.sink)(Change::Synced);
                return Ok(());
            }
        }
    }
}
