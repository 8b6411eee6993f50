//! Lists, watches and errors, in the API server's forms.

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use axum::{
    body::Body,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use futures::{Stream, StreamExt, stream};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::{
    entry::Entry,
    request::{self, Query},
    store::{Record, Store, Unavailable},
};

const BOOKMARK_PERIOD: Duration = Duration::from_mins(1);
const DEFAULT_WATCH_TIMEOUT: Duration = Duration::from_mins(30);

/// A `Status` that reports a failure.
pub struct Failure(pub StatusCode, pub String);

impl Failure {
    fn status(&self) -> Value {
        let reason = match self.0 {
            StatusCode::GONE => "Expired".into(),
            code => code.canonical_reason().unwrap_or_default().replace(' ', ""),
        };
        json!({"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": self.0.as_u16(), "reason": reason, "message": self.1})
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.0, json_body(self.status().to_string())).into_response()
    }
}

impl From<Unavailable> for Failure {
    fn from(unavailable: Unavailable) -> Self {
        let code = if unavailable == Unavailable::Expired { StatusCode::GONE } else { StatusCode::SERVICE_UNAVAILABLE };
        Self(code, unavailable.to_string())
    }
}

pub fn json_body(body: impl Into<Body>) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], body.into()).into_response()
}

fn streamed(chunks: impl Stream<Item = String> + Send + 'static) -> Response {
    json_body(Body::from_stream(chunks.map(Ok::<_, Infallible>)))
}

pub fn list(store: &Store, query: &Query) -> Result<Response, Failure> {
    let at = query.resume.as_ref().map(|(version, _)| *version).or(query.version.filter(|_| query.exact));
    let (version, mut entries) = store.snapshot(at)?;
    entries.retain(|entry| query.resume.as_ref().is_none_or(|(_, last)| entry.key > *last) && query.selects(entry));
    let mut metadata = json!({"resourceVersion": version.to_string()});
    if let Some(limit) = query.limit.filter(|limit| *limit < entries.len()) {
        metadata["continue"] = request::token(version, &entries[limit - 1].key).into();
        entries.truncate(limit);
    }
    let (api_version, kind) = (json!(store.api_version), json!(format!("{}List", store.kind)));
    let head = format!(r#"{{"apiVersion":{api_version},"kind":{kind},"metadata":{metadata},"items":["#);
    let items = entries.into_iter().enumerate().map(|(index, entry)| {
        let separator = if index == 0 { "" } else { "," };
        format!("{separator}{}", entry.json(entry.version))
    });
    Ok(streamed(stream::iter([head].into_iter().chain(items).chain(["]}".to_owned()]))))
}

pub fn watch(store: Arc<Store>, query: Query) -> Result<Response, Failure> {
    let with_state = query.initial_events.unwrap_or(query.version.is_none());
    let (version, mut present) = match query.version {
        Some(version) if !with_state => (version, Vec::new()),
        _ => store.snapshot(None)?,
    };
    present.retain(|entry| with_state && query.selects(entry));
    // In version order, a client that is cut off among these resumes without a gap.
    present.sort_by_key(|entry| entry.version);
    let state = present.into_iter().map(|entry| event("ADDED", &entry.json(entry.version)));
    let end_of_state = (query.initial_events == Some(true) && query.bookmarks)
        .then(|| bookmark(&store, version, &json!({"k8s.io/initial-events-end": "true"})));

    let ends = Instant::now() + query.timeout.unwrap_or(DEFAULT_WATCH_TIMEOUT);
    let cursor =
        Cursor { changed: store.changed.subscribe(), served: store.open_cursor(version), store, query, version, ends };
    let live = stream::unfold(Some(cursor), |cursor| async move { Some(cursor?.advance().await) });
    let chunks = stream::iter(state.chain(end_of_state)).chain(live);
    Ok(streamed(chunks.filter(|chunk| std::future::ready(!chunk.is_empty()))))
}

/// A watch's place in the store's history.
struct Cursor {
    store: Arc<Store>,
    changed: tokio::sync::watch::Receiver<()>,
    query: Query,
    version: u64,
    /// `version`, once the events up to there have been taken.
    served: Arc<AtomicU64>,
    ends: Instant,
}

impl Cursor {
    /// The next events, and the cursor unless they are the last.
    async fn advance(mut self) -> (String, Option<Self>) {
        let pause_ends = self.ends.min(Instant::now() + BOOKMARK_PERIOD);
        while Instant::now() < pause_ends {
            self.served.store(self.version, Ordering::Relaxed);
            self.changed.mark_unchanged();
            let records = match self.store.changes(self.version) {
                Ok(records) => records,
                Err(expired) => return (event("ERROR", &Failure::from(expired).status().to_string()), None),
            };
            let Some(last) = records.last() else {
                let _ = timeout_at(pause_ends, self.changed.changed()).await;
                continue;
            };
            self.version = last.version;
            let events: String = records.iter().filter_map(|record| self.event_of(record)).collect();
            if !events.is_empty() {
                return (events, Some(self));
            }
        }
        let bookmark =
            if self.query.bookmarks { bookmark(&self.store, self.version, &json!({})) } else { String::new() };
        (bookmark, (pause_ends < self.ends).then_some(self))
    }

    /// To a watch with a selector, an object that starts or stops matching is added or deleted.
    fn event_of(&self, record: &Record) -> Option<String> {
        let selected = |entry: &'_ Option<Arc<Entry>>| entry.clone().filter(|entry| self.query.selects(entry));
        let (kind, entry) = match (selected(&record.old), selected(&record.new)) {
            (None, Some(new)) => ("ADDED", new),
            (Some(_), Some(new)) => ("MODIFIED", new),
            (old, None) => ("DELETED", old?),
        };
        Some(event(kind, &entry.json(record.version)))
    }
}

fn event(kind: &str, object: &str) -> String {
    format!("{{\"type\":\"{kind}\",\"object\":{object}}}\n")
}

fn bookmark(store: &Store, version: u64, annotations: &Value) -> String {
    let metadata = json!({"resourceVersion": version.to_string(), "annotations": annotations});
    event("BOOKMARK", &json!({"apiVersion": store.api_version, "kind": store.kind, "metadata": metadata}).to_string())
}
