//! Clients for many watches. kube speaks only HTTP/1, where each watch costs a connection.

use std::{sync::Arc, time::Duration};

use axum::BoxError;
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::{
    client::legacy,
    rt::{TokioExecutor, TokioTimer},
};
use kube::{Client, Config, client::ConfigExt};
use tower::ServiceBuilder;

/// An API server may allow as few as 100 streams on a connection, and a request beyond those waits.
const WATCHES_EACH: usize = 80;
/// A connection that has died in silence is noticed after this, and the time for an answer.
const PING_PERIOD: Duration = Duration::from_secs(20);

/// Hands out clients that share HTTP/2 connections.
pub struct ConnectionPool {
    config: Config,
    clients: Vec<Arc<Client>>,
}

impl ConnectionPool {
    /// There is none for a configuration that only kube's own client can serve.
    pub fn new(mut config: Config) -> Option<Self> {
        super::client::introduce(&mut config);
        (config.proxy_url.is_none() && config.tls_server_name.is_none()).then_some(Self { config, clients: Vec::new() })
    }

    /// A client for one watch. Its place is free again when it is dropped.
    pub fn take(&mut self) -> anyhow::Result<Arc<Client>> {
        if let Some(client) = self.clients.iter().find(|client| Arc::strong_count(client) <= WATCHES_EACH) {
            return Ok(client.clone());
        }
        let mut tcp = legacy::connect::HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(self.config.connect_timeout);
        let tls = HttpsConnectorBuilder::new().with_tls_config(self.config.rustls_client_config()?);
        let transport = legacy::Client::builder(TokioExecutor::new())
            .timer(TokioTimer::new())
            .pool_timer(TokioTimer::new())
            .http2_keep_alive_interval(PING_PERIOD)
            .build(tls.https_or_http().enable_all_versions().wrap_connector(tcp));
        let service = ServiceBuilder::new()
            .layer(self.config.base_uri_layer())
            .option_layer(self.config.auth_layer()?)
            .layer(self.config.extra_headers_layer()?)
            .map_err(BoxError::from)
            .service(transport);
        let client = Arc::new(Client::new(service, &self.config.default_namespace));
        self.clients.push(client.clone());
        Ok(client)
    }
}
