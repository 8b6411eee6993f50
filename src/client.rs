//! The API client, and requests by URL path.

use std::time::Duration;

use anyhow::Context;
use axum::http::{Method, Request, Response, header};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResourceList;
use kube::{Client, Config, client::ClientBuilder};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tower::{Service, ServiceExt, layer::layer_fn, service_fn};

use crate::{api::OPERATOR, metrics, watch::api_path};

/// kube puts no bound on a response.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

pub async fn connect() -> anyhow::Result<Client> {
    let mut config = Config::infer().await.context("found neither a kubeconfig nor a pod's ServiceAccount")?;
    // kube would retry for minutes inside one call. Callers back off themselves.
    config.default_retry = false;
    config.headers.push((header::USER_AGENT, format!("{OPERATOR}/{}", env!("CARGO_PKG_VERSION")).parse()?));
    let counted = layer_fn(|inner| {
        let inner = tower::buffer::Buffer::new(inner, 64);
        service_fn(move |request: Request<kube::client::Body>| {
            let (mut inner, method) = (inner.clone(), request.method().clone());
            async move {
                let response: Result<Response<_>, _> = inner.ready().await?.call(request).await;
                metrics::api_request(&method, response.as_ref().ok().map(Response::status));
                response
            }
        })
    });
    Ok(ClientBuilder::try_from(config).context("cannot set up the API client")?.with_layer(&counted).build())
}

pub async fn get<T: DeserializeOwned>(client: &Client, path: &str) -> kube::Result<Option<T>> {
    absent_if_not_found(send(client, Method::GET, path, None).await)
}

pub async fn create<T: DeserializeOwned>(client: &Client, collection: &str, object: &Value) -> kube::Result<T> {
    send(client, Method::POST, collection, Some(("application/json", object))).await
}

/// A forced server-side apply.
pub async fn apply<T: DeserializeOwned>(client: &Client, path: &str, object: &Value) -> kube::Result<T> {
    let path = format!("{path}?fieldManager={OPERATOR}&force=true");
    send(client, Method::PATCH, &path, Some(("application/apply-patch+yaml", object))).await
}

pub async fn merge<T: DeserializeOwned>(client: &Client, path: &str, patch: &Value) -> kube::Result<T> {
    send(client, Method::PATCH, path, Some(("application/merge-patch+json", patch))).await
}

/// Deletes the object unless it is gone already, or is another one of the same name.
pub async fn delete(client: &Client, path: &str, uid: &str) -> kube::Result<()> {
    let options = serde_json::json!({"preconditions": {"uid": uid}});
    let outcome =
        send::<serde::de::IgnoredAny>(client, Method::DELETE, path, Some(("application/json", &options))).await;
    absent_if_not_found(outcome).map(drop)
}

/// The resources of an API group's version, as pairs of plural and kind. There are none if it is not served.
pub async fn discover(client: &Client, api_version: &str) -> kube::Result<Vec<(String, String)>> {
    let list: Option<APIResourceList> = get(client, &api_path(api_version)).await?;
    Ok(list.into_iter().flat_map(|list| list.resources).map(|resource| (resource.name, resource.kind)).collect())
}

async fn send<T: DeserializeOwned>(
    client: &Client,
    method: Method,
    path: &str,
    body: Option<(&str, &Value)>,
) -> kube::Result<T> {
    let request = Request::builder().method(method).uri(path);
    let request = match body {
        Some((media_type, body)) => request
            .header(header::CONTENT_TYPE, media_type)
            .body(serde_json::to_vec(body).map_err(kube::Error::SerdeError)?),
        None => request.body(Vec::new()),
    };
    let answer = tokio::time::timeout(REQUEST_TIMEOUT, client.request(request.map_err(kube::Error::HttpError)?)).await;
    answer.map_err(|_| kube::Error::Service("the API server did not answer in time".into()))?
}

fn absent_if_not_found<T>(outcome: kube::Result<T>) -> kube::Result<Option<T>> {
    match outcome {
        Err(error) if status_code(&error) == Some(404) => Ok(None),
        other => other.map(Some),
    }
}

pub fn status_code(error: &kube::Error) -> Option<u16> {
    if let kube::Error::Api(status) = error { Some(status.code) } else { None }
}

/// The API server's own words, or the innermost cause.
pub fn describe(error: &kube::Error) -> String {
    if let kube::Error::Api(status) = error {
        return status.message.trim().to_owned();
    }
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
