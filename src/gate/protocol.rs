//! The gate as a webhook provider, which is what the planner takes it for.

use std::{
    net::{SocketAddr, TcpListener},
    sync::Arc,
    time::Duration,
};

use axum::{
    Router,
    body::{Body, Bytes, HttpBody},
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use kube::Client;
use serde_json::Value;
use tokio::sync::Mutex;

use super::{
    engine::{Engine, Failure},
    herald::Herald,
    pace::Pace,
    provider::{MEDIA_TYPE, MOST_BYTES, Provider},
};
use crate::{
    k8s::{http, probes},
    resource::gate::{GateFault, GateSettings},
    view::Objects,
};

/// How long a batch that is under way gets to be marked, when the gate is stopped.
const LAST_MOMENTS: Duration = Duration::from_secs(3);

pub struct Config {
    pub settings: GateSettings,
    /// It must be on loopback, as the gate asks for no credentials.
    pub listener: TcpListener,
    pub provider: SocketAddr,
    pub objects: Arc<Objects>,
}

struct Gate {
    engine: Mutex<Engine>,
    pace: Pace,
    provider: Provider,
    /// The provider's zones, as the planner was told them.
    filter: parking_lot::Mutex<Option<Value>>,
}

pub async fn run(client: Client, config: Config, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
    let (provider, herald) = (Provider(config.provider), Arc::new(Herald::default()));
    let gate = Arc::new(Gate {
        engine: Mutex::new(Engine::new(
            client.clone(),
            config.settings.clone(),
            provider,
            config.objects.clone(),
            herald.clone(),
        )),
        pace: Pace::new(config.objects.clone()),
        provider,
        filter: parking_lot::Mutex::default(),
    });
    let routes = Router::new()
        .route("/", get(negotiate))
        .route("/records", get(records).post(apply))
        .route("/adjustendpoints", post(adjust))
        .with_state(gate.clone());
    tokio::select! {
        outcome = probes::serve(config.listener, routes) => return outcome,
        never = gate.pace.follow_orders(&client, &config.settings) => match never {},
        never = herald.run(&client, &config.settings, &config.objects) => match never {},
        () = stop => {}
    }
    drop(tokio::time::timeout(LAST_MOMENTS, gate.engine.lock()).await);
    Ok(())
}

/// The planner survives no error but those from 500 to 510.
async fn answer(engine: &mut Engine, outcome: Result<Option<Bytes>, Failure>) -> Response {
    match outcome {
        Ok(Some(body)) => ([(header::CONTENT_TYPE, MEDIA_TYPE)], body).into_response(),
        Ok(None) => StatusCode::NO_CONTENT.into_response(),
        Err(failure) => {
            let text = failure.to_string();
            engine.note(failure).await;
            (StatusCode::INTERNAL_SERVER_ERROR, text).into_response()
        }
    }
}

/// Runs a step to its end, even if the planner hangs up.
async fn detached(step: impl Future<Output = Response> + Send + 'static) -> Response {
    tokio::spawn(step).await.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

async fn read(body: Body) -> Result<Bytes, Failure> {
    let refusal = |cause: String| GateFault::Request(cause).into();
    if body.size_hint().lower() > MOST_BYTES as u64 {
        return Err(refusal(format!("its body is over the limit of {} MiB", MOST_BYTES >> 20)));
    }
    http::read_whole(body, MOST_BYTES).await.map_err(|error| refusal(error.to_string()))
}

/// The planner exits if this fails, so it waits for the provider.
async fn negotiate(State(gate): State<Arc<Gate>>) -> Response {
    gate.engine.lock().await.restart();
    let mut pause = Duration::from_millis(50);
    loop {
        if let Ok(filter) = gate.provider.negotiate().await {
            *gate.filter.lock() = serde_json::from_slice(&filter).ok();
            return ([(header::CONTENT_TYPE, MEDIA_TYPE)], filter).into_response();
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(Duration::from_secs(2));
    }
}

/// The planner asks for the provider's zones only when it starts. A provider that cannot list them names none.
async fn has_other_zones(gate: &Gate) -> bool {
    let filter = gate.provider.negotiate().await.ok().and_then(|json| serde_json::from_slice::<Value>(&json).ok());
    // A gate that has restarted alone takes the planner to know the present ones.
    let now = filter.filter(|filter| filter["include"].is_array());
    now.is_some_and(|now| *gate.filter.lock().get_or_insert_with(|| now.clone()) != now)
}

async fn records(State(gate): State<Arc<Gate>>) -> Response {
    let resting = gate.clone();
    let pause = tokio::spawn(async move { resting.engine.lock().await.rest().await }).await;
    let (at_least, at_most) = pause.unwrap_or_default();
    gate.pace.wait(at_least, at_most).await;
    detached(async move {
        let engine = &mut *gate.engine.lock().await;
        if engine.needs_listing() && has_other_zones(&gate).await {
            tracing::info!("the provider's zones have changed; restarting external-dns");
            return StatusCode::GONE.into_response();
        }
        gate.filter.lock().iter().for_each(|filter| engine.learn_zones(filter));
        let outcome = engine.records(gate.pace.take_ledger_change()).await;
        answer(engine, outcome.map(Some)).await
    })
    .await
}

async fn adjust(State(gate): State<Arc<Gate>>, body: Body) -> Response {
    let body = read(body).await;
    detached(async move {
        let engine = &mut *gate.engine.lock().await;
        let outcome = async { engine.adjust(body?).await }.await;
        gate.pace.end_reading();
        answer(engine, outcome.map(Some)).await
    })
    .await
}

async fn apply(State(gate): State<Arc<Gate>>, body: Body) -> Response {
    let body = read(body).await;
    detached(async move {
        let engine = &mut *gate.engine.lock().await;
        let outcome = async { engine.apply(body?, || gate.pace.is_early()).await }.await;
        answer(engine, outcome.map(|()| None)).await
    })
    .await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_body_over_the_limit_is_refused_unread() {
        let refusal = read(vec![0; MOST_BYTES + 1].into()).await.unwrap_err().to_string();
        assert_eq!(refusal, "a request of external-dns is refused: its body is over the limit of 128 MiB");
    }
}
