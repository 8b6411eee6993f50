//! The gate as a webhook provider, which is what the collector takes it for.
//!
//! The collector asks for the records, reads its sources, and sends them to be adjusted. The first request waits until
//! the gate wants a collection. Both get an empty list, so the collector never has a change to send.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use axum::{
    Router,
    body::{Body, HttpBody},
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use parking_lot::Mutex;
use tokio::sync::{mpsc::UnboundedSender, watch};

use super::provider::{MEDIA_TYPE, MOST_BYTES};
use crate::{
    gate::{
        model::RecordList,
        plan::{self, Screen},
        sync::Event,
    },
    k8s::http,
    names::Reader,
    resource::gate::GateSettings,
    view::Objects,
};

pub(super) struct Collector {
    screen: Mutex<Screen>,
    reader: Arc<Reader>,
    objects: Arc<Objects>,
    events: UnboundedSender<Event>,
    /// Whether the gate waits for a collection.
    is_wanted: watch::Sender<bool>,
    /// Whether the collector began to read while it did.
    is_reading: AtomicBool,
}

impl Collector {
    pub fn new(
        settings: GateSettings,
        reader: Arc<Reader>,
        objects: Arc<Objects>,
        events: UnboundedSender<Event>,
    ) -> Self {
        let (is_wanted, is_reading) = (watch::Sender::new(false), AtomicBool::new(false));
        Self { screen: Screen::new(settings).into(), reader, objects, events, is_wanted, is_reading }
    }

    pub fn release(&self) {
        self.is_wanted.send_replace(true);
    }

    /// Returns whether the reading was whole: it began in its turn, and no change of scope overlapped it.
    fn end_reading(&self) -> bool {
        self.objects.scope_lock.end_reading();
        self.is_reading.swap(false, Ordering::Relaxed) && !self.objects.scope_lock.was_cut_short()
    }
}

pub(super) fn routes(collector: Arc<Collector>) -> Router {
    let routes = Router::new().route("/", get(negotiate)).route("/records", get(records));
    routes.route("/adjustendpoints", post(adjust)).with_state(collector)
}

fn answer(json: &'static str) -> Response {
    ([(header::CONTENT_TYPE, MEDIA_TYPE)], json).into_response()
}

/// The gate applies the domain filters, so the collector is told of none.
async fn negotiate(State(collector): State<Arc<Collector>>) -> Response {
    collector.end_reading();
    drop(collector.events.send(Event::CollectorStarted));
    answer("{}")
}

async fn records(State(collector): State<Arc<Collector>>) -> Response {
    collector.end_reading();
    drop(collector.is_wanted.subscribe().wait_for(|is_wanted| *is_wanted).await);
    collector.objects.read().await;
    collector.objects.scope_lock.begin_reading().await;
    collector.is_reading.store(true, Ordering::Relaxed);
    answer("[]")
}

fn undecodable(error: &serde_json::Error) -> String {
    format!("it is no list of records: {error}")
}

async fn read(body: Body) -> Result<RecordList, String> {
    if body.size_hint().lower() > MOST_BYTES as u64 {
        return Err(format!("its body is over the limit of {} MiB", MOST_BYTES >> 20));
    }
    let json = http::read_whole(body, MOST_BYTES).await.map_err(|error| error.to_string())?;
    RecordList::parse(json).map_err(|error| undecodable(&error))
}

async fn adjust(State(collector): State<Arc<Collector>>, body: Body) -> Response {
    let objects = &collector.objects;
    let wanted = read(body).await.and_then(|records| {
        let (reader, inventory) = (collector.reader.clone(), objects.inventory());
        let created = &|source: &str| Some(objects.find(source)?.1);
        let cluster = plan::Cluster { reader, inventory, created, flaws: objects.flaws() };
        collector.screen.lock().wanted(records, cluster).map_err(|error| undecodable(&error))
    });
    // The collector survives no error but those from 500 to 510.
    let response = match &wanted {
        Ok(_) => answer("[]"),
        Err(cause) => (StatusCode::INTERNAL_SERVER_ERROR, cause.clone()).into_response(),
    };
    if collector.end_reading() {
        collector.is_wanted.send_replace(false);
        drop(collector.events.send(Event::Collected(wanted)));
    }
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_body_over_the_limit_is_refused_unread() {
        assert_eq!(read(vec![0; MOST_BYTES + 1].into()).await.err().unwrap(), "its body is over the limit of 128 MiB");
    }
}
