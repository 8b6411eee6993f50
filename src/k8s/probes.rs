//! Listening sockets, and the plain HTTP server for probes.

use std::{
    fmt::Display,
    io,
    net::{Ipv4Addr, Ipv6Addr, TcpListener},
};

use anyhow::Context;
use axum::{Router, http::StatusCode, routing::get};

/// Binds `HOST:PORT`, or `:PORT` on every address of both families.
pub fn bind(address: &str) -> anyhow::Result<TcpListener> {
    let bound = match address.strip_prefix(':').map(str::parse::<u16>) {
        Some(Ok(port)) => TcpListener::bind((Ipv6Addr::UNSPECIFIED, port)).or_else(|error| match error.kind() {
            io::ErrorKind::AddrInUse => Err(error),
            _ => TcpListener::bind((Ipv4Addr::UNSPECIFIED, port)),
        }),
        _ => TcpListener::bind(address),
    };
    bound.with_context(|| format!("cannot listen on {address}"))
}

pub async fn serve(listener: TcpListener, routes: Router) -> anyhow::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = axum::serve::ListenerExt::tap_io(tokio::net::TcpListener::from_std(listener)?, |stream| {
        let _ = stream.set_nodelay(true);
    });
    Ok(axum::serve(listener, routes).await?)
}

/// `/healthz` answers while the process runs. `/readyz` fails with the cause that `readiness` gives.
pub fn routes<E: Display>(readiness: impl Fn() -> Result<(), E> + Clone + Send + Sync + 'static) -> Router {
    let ready = move || {
        std::future::ready(
            readiness().map(|()| "ok").map_err(|cause| (StatusCode::SERVICE_UNAVAILABLE, cause.to_string())),
        )
    };
    Router::new().route("/healthz", get(async || "ok")).route("/readyz", get(ready))
}

/// Resolves on SIGTERM or Ctrl-C. The handlers are in place once this returns.
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}
