//! The requests that go on to the API server, under the pod's own ServiceAccount.

use std::time::Duration;

use axum::{
    body::{Body, Bytes},
    http::{self, StatusCode, header, request::Parts},
    response::Response,
};
use kube::Client;
use serde_json::Value;

use super::{
    answers::{Failure, json_body},
    entry::Key,
    store::Store,
};

const MOST_BODY_BYTES: usize = 3 * 1024 * 1024;
const RESPONSE_TIMEOUT: Duration = Duration::from_mins(1);
const CATCH_UP_TIMEOUT: Duration = Duration::from_secs(2);

pub async fn read_body(body: Body) -> Result<Bytes, Failure> {
    axum::body::to_bytes(body, MOST_BODY_BYTES)
        .await
        .map_err(|error| Failure(StatusCode::BAD_REQUEST, error.to_string()))
}

/// Only the media types go along: no credentials, impersonation or upgrade.
pub async fn send(client: &Client, request: &Parts, body: Vec<u8>) -> Result<Response, Failure> {
    let unavailable = |cause: String| Failure(StatusCode::SERVICE_UNAVAILABLE, cause);
    let target = request.uri.path_and_query().map_or("/", |target| target.as_str());
    let mut upstream = http::Request::builder().method(&request.method).uri(target);
    for (name, value) in
        request.headers.iter().filter(|(name, _)| [header::ACCEPT, header::CONTENT_TYPE].contains(name))
    {
        upstream = upstream.header(name, value);
    }
    let upstream = upstream.body(body.into()).map_err(|error| unavailable(error.to_string()))?;
    let response = tokio::time::timeout(RESPONSE_TIMEOUT, client.send(upstream)).await;
    let response = response.map_err(|_| unavailable("the API server did not answer in time".into()))?;
    let (mut parts, body) = response.map_err(|error| unavailable(crate::k8s::client::describe(&error)))?.into_parts();
    parts.headers.remove(header::TRANSFER_ENCODING);
    Ok(Response::from_parts(parts, Body::new(body)))
}

/// Updates the status of a merged object, translating its resource version both ways.
pub async fn update_status(
    client: &Client,
    store: &Store,
    key: Key,
    mut request: Parts,
    body: Body,
) -> Result<Response, Failure> {
    let not_an_object = || Failure(StatusCode::BAD_REQUEST, "the body is not a JSON object with metadata".into());
    let mut object: Value = serde_json::from_slice(&read_body(body).await?).map_err(|_| not_an_object())?;
    let version = object.pointer_mut("/metadata/resourceVersion").ok_or_else(not_an_object)?;
    let cached = store.get(&key).ok_or_else(|| Failure(StatusCode::NOT_FOUND, format!("{} not found", key.1)))?;
    if version.as_str().and_then(|text| text.parse().ok()) != Some(cached.version) {
        return Err(Failure(StatusCode::CONFLICT, "the object has been modified; read it again".into()));
    }
    *version = (*cached.upstream_version).into();

    let mut changed = store.changed.subscribe();
    request.headers.remove(header::ACCEPT);
    let response = send(client, &request, object.to_string().into_bytes()).await?;
    if !response.status().is_success() {
        return Ok(response);
    }
    let stored: Value = serde_json::from_slice(&read_body(response.into_body()).await?).map_err(|_| not_an_object())?;
    let arrived = || store.get(&key).filter(|entry| stored["metadata"]["resourceVersion"] == *entry.upstream_version);
    let _ = tokio::time::timeout(CATCH_UP_TIMEOUT, changed.wait_for(|()| arrived().is_some())).await;
    // external-dns reads the answer into the records that it is planning with, so it must be the object as shown. With
    // the older one, its next update is a conflict, which is safe.
    let shown = arrived().unwrap_or(cached);
    Ok(json_body(shown.json(shown.version)))
}
