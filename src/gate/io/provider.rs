//! The gate as a client of the provider's process.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use axum::{
    BoxError,
    body::Bytes,
    http::{self, Method, StatusCode, header},
};

use crate::{
    gate::{
        model::{Endpoint, RecordList, Request, parse_list},
        sync::ProviderFailure,
    },
    k8s::http::exchange,
    names::domains::ProviderFilter,
};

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
    #[error("its answer cannot be decoded: {0}")]
    Json(#[from] serde_json::Error),
}

impl From<ProviderError> for ProviderFailure {
    fn from(error: ProviderError) -> Self {
        Self {
            has_answered: matches!(error, ProviderError::Status(_) | ProviderError::Json(_)),
            cause: error.to_string(),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Provider(pub SocketAddr);

impl Provider {
    pub async fn negotiate(self) -> Result<ProviderFilter, ProviderError> {
        let filter: Option<ProviderFilter> = serde_json::from_slice(&self.call(Method::GET, "/", Vec::new()).await?)?;
        Ok(filter.unwrap_or_default())
    }

    pub async fn list(self) -> Result<RecordList, ProviderError> {
        Ok(RecordList::parse(self.call(Method::GET, "/records", Vec::new()).await?)?)
    }

    pub async fn adjust(self, wanted: Vec<Arc<Endpoint>>) -> Result<Vec<Endpoint>, ProviderError> {
        let body = serde_json::to_vec(&wanted)?;
        Ok(parse_list(&self.call(Method::POST, "/adjustendpoints", body).await?)?)
    }

    pub async fn apply(self, request: Request) -> Result<(), ProviderError> {
        let outcome = self.call(Method::POST, "/records", serde_json::to_vec(&request)?).await.map(drop);
        let (create, update, delete) = (request.create.len(), request.update_new.len(), request.delete.len());
        tracing::info!(create, update, delete, taken = outcome.is_ok(), "sent records to the provider");
        outcome
    }

    async fn call(self, method: Method, path: &str, body: Vec<u8>) -> Result<Bytes, ProviderError> {
        let request = http::Request::builder().method(method).uri(path);
        let request =
            request.header(header::ACCEPT, MEDIA_TYPE).header(header::CONTENT_TYPE, MEDIA_TYPE).body(body.into());
        let answer = exchange(self.0, request.map_err(BoxError::from)?, MOST_BYTES);
        let answer = tokio::time::timeout(TIMEOUT, answer).await.map_err(|_| ProviderError::Silent)??;
        if answer.status().is_success() { Ok(answer.into_body()) } else { Err(ProviderError::Status(answer.status())) }
    }
}
