//! The event recorder: it tells objects of their problems, at a rate that the API server does not notice.

use std::{convert::Infallible, time::Duration};

use kube::Client;
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, OnceCell},
    time::Instant,
};

use super::journal::Store;
use crate::{
    gate::plan::{Notice, Notices},
    k8s::events,
    resource::{NameState, gate::GateSettings},
    view::Objects,
};

/// After a burst of this many Events, one follows in each period.
const BURST: u32 = 20;
const PERIOD: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Recorder {
    notices: Mutex<Notices>,
    news: Notify,
    /// Set once the states of an earlier process have been read, so that a restart repeats no Event.
    has_read_stored: OnceCell<()>,
}

impl Recorder {
    pub async fn take_states(&self, states: &[NameState], store: &Store) {
        let read_stored = || async {
            let stored = store.load_states().await;
            self.notices.lock().assume_told(stored.iter());
        };
        self.has_read_stored.get_or_init(read_stored).await;
        self.notices.lock().update(states);
        self.news.notify_one();
    }

    pub async fn run(&self, client: &Client, settings: &GateSettings, objects: &Objects) -> Infallible {
        // When the Events so far would all have been sent at the steady rate.
        let mut paid_until = Instant::now();
        loop {
            tokio::time::sleep(paid_until.duration_since(Instant::now()).saturating_sub(PERIOD * BURST)).await;
            let notice = self.notices.lock().take().filter(|_| !settings.dry_run);
            let Some(Notice { source, reason, note }) = notice else {
                self.news.notified().await;
                continue;
            };
            if let Some((object, _)) = objects.find(&source) {
                events::publish(client, object, true, &reason, &format!("{note} (ExternalDNS {})", settings.resource))
                    .await;
                paid_until = paid_until.max(Instant::now()) + PERIOD;
            }
        }
    }
}
