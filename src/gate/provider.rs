//! The gate as a client of the provider's process.

use std::{net::SocketAddr, time::Duration};

use axum::{
    BoxError,
    body::Bytes,
    http::{Method, Request, StatusCode, header},
};

use crate::k8s::http;

pub(super) const MEDIA_TYPE: &str = "application/external.dns.webhook+json;version=1";
/// The limit on each body, in both directions. 100,000 records with their ownership records take about 40 MiB.
pub(super) const MOST_BYTES: usize = 128 * 1024 * 1024;
/// A rate-limited provider can take minutes over a batch.
const TIMEOUT: Duration = Duration::from_mins(10);

#[derive(Debug, thiserror::Error)]
pub(super) enum ProviderError {
    #[error("it did not answer in {} minutes", TIMEOUT.as_secs() / 60)]
    Silent,
    #[error("it answered {0}")]
    Status(StatusCode),
    #[error("{0}")]
    Connection(#[from] BoxError),
    #[error("its answer is no list of records: {0}")]
    Json(#[from] serde_json::Error),
}

#[derive(Clone, Copy)]
pub(super) struct Provider(pub SocketAddr);

impl Provider {
    /// Its domain filter.
    pub async fn negotiate(self) -> Result<Bytes, ProviderError> {
        self.call(Method::GET, "/", Bytes::new()).await
    }

    pub async fn list(self) -> Result<Bytes, ProviderError> {
        self.call(Method::GET, "/records", Bytes::new()).await
    }

    pub async fn adjust(self, wanted: Bytes) -> Result<Bytes, ProviderError> {
        self.call(Method::POST, "/adjustendpoints", wanted).await
    }

    pub async fn apply(self, changes: Bytes) -> Result<(), ProviderError> {
        self.call(Method::POST, "/records", changes).await.map(drop)
    }

    async fn call(self, method: Method, path: &str, body: Bytes) -> Result<Bytes, ProviderError> {
        let request = Request::builder().method(method).uri(path);
        let request = request.header(header::ACCEPT, MEDIA_TYPE).header(header::CONTENT_TYPE, MEDIA_TYPE).body(body);
        let answer = http::exchange(self.0, request.map_err(BoxError::from)?, MOST_BYTES);
        let answer = tokio::time::timeout(TIMEOUT, answer).await.map_err(|_| ProviderError::Silent)??;
        if answer.status().is_success() { Ok(answer.into_body()) } else { Err(ProviderError::Status(answer.status())) }
    }
}
