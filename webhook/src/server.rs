//! The HTTPS listener: timeouts for stalled clients, and a shutdown that fails no request.

use std::{io, net::TcpListener, sync::Arc, time::Duration};

use axum::{
    Router,
    http::{HeaderValue, header},
    response::Response,
};
use axum_server::{
    Handle,
    accept::NoDelayAcceptor,
    tls_rustls::{RustlsAcceptor, RustlsConfig},
};
use hyper_util::rt::TokioTimer;
use rustls::{ServerConfig, crypto::CryptoProvider, server::ResolvesServerCert};
use tokio_util::sync::CancellationToken;
use tower::{make::Shared, util::MapResponse};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);
const FIRST_REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
/// Longer than the API server's 90 s, so that it is the one to close an idle connection and no request races that.
const IDLE_TIMEOUT: Duration = Duration::from_secs(100);
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);

/// When to stop.
pub struct Shutdown {
    pub requested: CancellationToken,
    /// How long to go on serving, while the pod leaves its Service's endpoints.
    pub delay: Duration,
}

/// Serves `routes` until the shutdown has run its course, with the process's default rustls provider.
///
/// It blocks the calling thread and uses no other. A review then never waits behind other work, and costs less CPU
/// than when its connection moves between cores.
pub fn serve(
    listener: TcpListener,
    certificates: Arc<dyn ResolvesServerCert>,
    routes: Router,
    http2: bool,
    shutdown: &Shutdown,
) -> io::Result<()> {
    let provider = CryptoProvider::get_default().ok_or_else(|| io::Error::other("no rustls provider is installed"))?;
    let mut tls = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .map_err(io::Error::other)?
        .with_no_client_auth()
        .with_cert_resolver(certificates);
    tls.alpn_protocols = if http2 { vec![b"h2".into(), b"http/1.1".into()] } else { vec![b"http/1.1".into()] };
    let acceptor = RustlsAcceptor::new(RustlsConfig::from_config(Arc::new(tls)))
        .handshake_timeout(HANDSHAKE_TIMEOUT)
        .acceptor(NoDelayAcceptor::new());

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let _context = runtime.enter();
    listener.set_nonblocking(true)?;
    let handle = Handle::new();
    let mut server = axum_server::from_tcp(listener)?
        .acceptor(acceptor)
        .handle(handle.clone())
        .first_request_timeout(FIRST_REQUEST_TIMEOUT);
    if !http2 {
        server = server.http1_only();
    }
    server.http_builder().http1().timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT).auto_date_header(false);
    server.http_builder().http2().timer(TokioTimer::new()).keep_alive_interval(IDLE_TIMEOUT);

    let leaving = shutdown.requested.clone();
    let routes = MapResponse::new(routes, move |mut response: Response| {
        // The API server would otherwise keep using this connection until it is closed under a request.
        // HTTP/2 has no such header, and hyper leaves it out there.
        if leaving.is_cancelled() {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        response
    });
    let drain = async {
        shutdown.requested.cancelled().await;
        tokio::time::sleep(shutdown.delay).await;
        handle.graceful_shutdown(Some(DRAIN_TIMEOUT));
        std::future::pending().await
    };
    runtime.block_on(async {
        tokio::select! {
            result = server.serve(Shared::new(routes)) => result,
            result = drain => result,
        }
    })
}
