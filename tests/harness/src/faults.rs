//! A proxy in front of the real API server that can stall or fail requests, and cut watches.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU8, Ordering},
    },
    time::Duration,
};

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use futures::StreamExt;
use serde_json::json;
use tokio::sync::watch;

use crate::{RUNTIME, api, cluster_file};

pub struct Proxy {
    /// It reaches the API server as the identity that the proxy was started with.
    pub kubeconfig: PathBuf,
    shared: Arc<Shared>,
    server: tokio::task::JoinHandle<()>,
}

struct Shared {
    upstream: kube::Client,
    percent: AtomicU8,
    /// Only paths that hold this suffer.
    only: Mutex<&'static str>,
    random: Mutex<fastrand::Rng>,
    /// Whether each fault is a quick refusal, and open watches are cut.
    refusing: watch::Sender<bool>,
    /// Requests whose path holds this wait.
    holding: watch::Sender<Option<&'static str>>,
    held: AtomicU8,
}

impl Proxy {
    pub fn start(identity: &Path, seed: u64) -> Self {
        let random = Mutex::new(fastrand::Rng::with_seed(seed));
        let shared = Arc::new(Shared {
            upstream: api::client(identity),
            percent: AtomicU8::new(0),
            only: Mutex::new(""),
            random,
            refusing: watch::Sender::new(false),
            holding: watch::Sender::new(None),
            held: AtomicU8::new(0),
        });
        let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        let routes = Router::new().fallback(forward).with_state(shared.clone());
        let server = RUNTIME.spawn(async { axum::serve(listener, routes).await.unwrap() });
        let kubeconfig = cluster_file(&format!("proxy-{}.kubeconfig", address.port()));
        let config = json!({
            "clusters": [{"name": "proxy", "cluster": {"server": format!("http://{address}")}}],
            "contexts": [{"name": "proxy", "context": {"cluster": "proxy"}}],
            "current-context": "proxy",
        });
        std::fs::write(&kubeconfig, config.to_string()).unwrap();
        Self { kubeconfig, shared, server }
    }

    /// Makes this share of the requests go wrong, among those whose path holds `only`.
    pub fn disturb(&self, percent: u8, only: &'static str) {
        *self.shared.only.lock().unwrap() = only;
        self.shared.percent.store(percent, Ordering::Relaxed);
        self.shared.refusing.send_replace(false);
    }

    /// Cuts the watches whose path holds `only`, and refuses such requests from now on.
    pub fn refuse(&self, only: &'static str) {
        self.disturb(100, only);
        self.shared.refusing.send_replace(true);
    }

    /// Delays the requests whose path holds `only` until the result is dropped. They then arrive, even if their sender
    /// has gone.
    pub fn hold(&self, only: &'static str) -> Hold<'_> {
        self.shared.holding.send_replace(Some(only));
        Hold(self)
    }

    pub fn held_requests(&self) -> u8 {
        self.shared.held.load(Ordering::Relaxed)
    }
}

pub struct Hold<'a>(&'a Proxy);

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        self.0.shared.holding.send_replace(None);
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn forward(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let (mut head, body) = request.into_parts();
    let percent = shared.percent.load(Ordering::Relaxed);
    let affected = head.uri.path().contains(*shared.only.lock().unwrap());
    let (roll, kind) = {
        let mut random = shared.random.lock().unwrap();
        (random.u8(..100), random.u8(..4))
    };
    let fault = (affected && roll < percent).then_some(if *shared.refusing.borrow() { 1 } else { kind });
    let failure = |code: StatusCode| {
        (code, json!({"kind": "Status", "status": "Failure", "code": code.as_u16(), "message": "injected"}).to_string())
            .into_response()
    };
    match fault {
        Some(0) => return failure(StatusCode::TOO_MANY_REQUESTS),
        Some(1) => return failure(StatusCode::INTERNAL_SERVER_ERROR),
        Some(2) => {
            tokio::time::sleep(Duration::from_secs(12)).await;
            return failure(StatusCode::GATEWAY_TIMEOUT);
        }
        _ => {}
    }
    // Short watches make the client resume often.
    head.uri = head
        .uri
        .to_string()
        .replace("timeoutSeconds=60", "timeoutSeconds=2")
        .replace("timeoutSeconds=290", "timeoutSeconds=15")
        .parse()
        .unwrap();
    head.headers.remove(header::HOST);
    let Ok(body) = axum::body::to_bytes(body, usize::MAX).await else { return failure(StatusCode::BAD_REQUEST) };
    let (path, state) = (head.uri.path().to_owned(), shared.clone());
    let is_held = shared.holding.borrow().is_some_and(|part| path.contains(part));
    let exchange = tokio::spawn(async move {
        if is_held {
            state.held.fetch_add(1, Ordering::Relaxed);
            state.holding.subscribe().wait_for(Option::is_none).await.unwrap();
        }
        state.upstream.send(Request::from_parts(head, body.into())).await
    });
    let cut = async move {
        let is_cut = |refusing: &bool| *refusing && path.contains(*shared.only.lock().unwrap());
        drop(shared.refusing.subscribe().wait_for(is_cut).await);
    };
    match exchange.await.unwrap() {
        // The last kind of fault: the request takes effect, and its answer is lost.
        Ok(response) if fault.is_none() => {
            response.map(|body| Body::from_stream(Body::new(body).into_data_stream().take_until(cut)))
        }
        _ => failure(StatusCode::BAD_GATEWAY),
    }
}
