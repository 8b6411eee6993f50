//! A webhook provider that keeps its records in memory, and lists them in linear time. This program runs as it in a pod.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    extract::{DefaultBodyLimit, Path, State},
    http::{StatusCode, header},
    response::IntoResponse,
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::value::RawValue;

pub const FLAG: &str = "--serve-provider";
pub const PORT: u16 = 8888;

/// Each record's JSON by its name. No name has two here.
type Records = Arc<Mutex<BTreeMap<String, Box<RawValue>>>>;

fn answer(json: String) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/external.dns.webhook+json;version=1")], json)
}

fn name_of(record: &RawValue) -> String {
    #[derive(Deserialize)]
    struct Named {
        #[serde(rename = "dnsName")]
        name: String,
    }
    serde_json::from_str::<Named>(record.get()).unwrap().name
}

async fn apply(State(records): State<Records>, body: String) -> StatusCode {
    let mut changes: BTreeMap<String, Option<Vec<Box<RawValue>>>> = serde_json::from_str(&body).unwrap();
    let (mut records, mut take) = (records.lock().unwrap(), |list| changes.remove(list).flatten().unwrap_or_default());
    take("delete").iter().for_each(|record| drop(records.remove(&name_of(record))));
    records.extend(take("create").into_iter().chain(take("updateNew")).map(|record| (name_of(&record), record)));
    StatusCode::NO_CONTENT
}

pub fn serve() {
    let list = async |State(records): State<Records>| {
        answer(format!(
            "[{}]",
            records.lock().unwrap().values().map(|record| record.get()).collect::<Vec<_>>().join(",")
        ))
    };
    let has = async |State(records): State<Records>, Path(name): Path<String>| {
        records.lock().unwrap().contains_key(&name).to_string()
    };
    let routes = Router::new()
        .route("/", get(async || answer("{}".into())))
        .route("/records", get(list).post(apply))
        .route("/adjustendpoints", post(async |wanted: String| answer(wanted)))
        .route("/has/{name}", get(has))
        .layer(DefaultBodyLimit::disable())
        .with_state(Records::default());
    harness::RUNTIME.block_on(async {
        axum::serve(tokio::net::TcpListener::bind(("0.0.0.0", PORT)).await.unwrap(), routes).await.unwrap();
    });
}
