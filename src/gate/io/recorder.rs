//! The event recorder: it tells objects of their problems, at a rate that the API server does not notice.

use std::{convert::Infallible, time::Duration};

use kube::Client;
use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

use super::{Clock, read_reports};
use crate::{
    gate::{
        model::Millis,
        plan::{Notice, Notices},
    },
    k8s::events,
    names::namespace_of,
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
}

/// Takes out the names that another resource has taken on, as its report shows.
async fn drop_others_names(notice: &mut Notice, client: &Client, settings: &GateSettings) {
    let Some(namespace) = namespace_of(&notice.source).filter(|_| notice.may_be_for_another) else { return };
    let reports = read_reports(client, namespace).await.unwrap_or_default().unwrap_or_default();
    let others = reports.iter().filter(|report| report.status.resource != settings.resource);
    let taken: Vec<&str> = (others.flat_map(|report| &report.status.records))
        .filter(|state| state.source.as_ref() == Some(&notice.source) && !state.reason.may_be_for_another())
        .map(|state| state.name.as_str())
        .collect();
    notice.names.retain(|(name, _)| !taken.contains(&name.as_str()));
}

impl Recorder {
    /// For the states that an earlier process stored, so that a restart repeats no Event.
    pub fn recall(&self, states: &[NameState]) {
        self.notices.lock().assume_told(states.iter());
    }

    pub fn take_states(&self, states: &[NameState], now: Millis) {
        self.notices.lock().update(states, now);
        self.news.notify_one();
    }

    pub async fn run(&self, client: &Client, settings: &GateSettings, objects: &Objects, clock: &Clock) -> Infallible {
        // When the Events so far would all have been sent at the steady rate.
        let mut paid_until = Instant::now();
        loop {
            tokio::time::sleep(paid_until.duration_since(Instant::now()).saturating_sub(PERIOD * BURST)).await;
            let notice = self.notices.lock().take(clock.now());
            let Some(mut notice) = notice else {
                let next = self.notices.lock().next_at();
                tokio::select! {
                    () = self.news.notified() => continue,
                    () = clock.sleep_until(next) => continue,
                }
            };
            let Some((object, _)) = objects.find(&notice.source).filter(|_| !settings.dry_run) else { continue };
            drop_others_names(&mut notice, client, settings).await;
            if let Some(note) = notice.note() {
                let note = format!("{note} (ExternalDNS {})", settings.resource);
                events::publish(client, object, notice.is_warning(), &notice.reason, &note).await;
            }
            paid_until = paid_until.max(Instant::now()) + PERIOD;
        }
    }
}
