//! The API client, and requests by URL path.

use std::time::Duration;

use anyhow::Context;
use axum::http::{HeaderValue, Method, Request, Response, StatusCode, header};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResourceList;
use kube::{Client, Config, client::ClientBuilder};
use serde::{
    Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use tower::{Service, ServiceExt, layer::layer_fn, service_fn};

use super::{PROGRAM, watch::api_path};

/// kube puts no bound on a response.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

const JSON: &str = "application/json";
const JSON_PATCH: &str = "application/json-patch+json";
const APPLY: &str = "application/apply-patch+yaml";

/// Hears of each request, with its status if it got an answer.
pub type Observer = fn(&Method, Option<StatusCode>);

pub async fn find_config() -> anyhow::Result<Config> {
    Config::infer().await.context("found neither a kubeconfig nor a pod's ServiceAccount")
}

pub async fn connect(observer: Observer) -> anyhow::Result<Client> {
    from_config(find_config().await?, observer)
}

pub(super) fn introduce(config: &mut Config) {
    let agent = HeaderValue::from_str(&format!("{PROGRAM}/{}", env!("CARGO_PKG_VERSION")));
    config.headers.extend(agent.map(|agent| (header::USER_AGENT, agent)));
}

pub fn from_config(mut config: Config, observer: Observer) -> anyhow::Result<Client> {
    // kube would retry for minutes inside one call. Callers back off themselves.
    config.default_retry = false;
    introduce(&mut config);
    let counted = layer_fn(move |inner| {
        let inner = tower::buffer::Buffer::new(inner, 64);
        service_fn(move |request: Request<kube::client::Body>| {
            let (mut inner, method) = (inner.clone(), request.method().clone());
            async move {
                let response: Result<Response<_>, _> = inner.ready().await?.call(request).await;
                observer(&method, response.as_ref().ok().map(Response::status));
                response
            }
        })
    });
    Ok(ClientBuilder::try_from(config).context("cannot set up the API client")?.with_layer(&counted).build())
}

pub async fn get<T: DeserializeOwned>(client: &Client, path: &str) -> kube::Result<Option<T>> {
    absent_if_not_found(send(client, Method::GET, path, None).await)
}

/// The items of a collection. `None` if it is not served.
pub async fn list<T: DeserializeOwned>(client: &Client, path: &str) -> kube::Result<Option<Vec<T>>> {
    #[derive(serde::Deserialize)]
    struct List<T> {
        items: Vec<T>,
    }
    Ok(get::<List<T>>(client, path).await?.map(|list| list.items))
}

pub async fn create<T: DeserializeOwned>(
    client: &Client,
    collection: &str,
    object: &impl Serialize,
) -> kube::Result<T> {
    send(client, Method::POST, collection, body(JSON, object)?).await
}

/// A forced server-side apply.
pub async fn apply<T: DeserializeOwned>(client: &Client, path: &str, object: &impl Serialize) -> kube::Result<T> {
    send(client, Method::PATCH, &format!("{path}?fieldManager={PROGRAM}&force=true"), body(APPLY, object)?).await
}

/// An apply that stores nothing.
pub async fn dry_run_apply(client: &Client, path: &str, object: &impl Serialize) -> kube::Result<()> {
    let path = format!("{path}?fieldManager={PROGRAM}&force=true&dryRun=All");
    send::<IgnoredAny>(client, Method::PATCH, &path, body(APPLY, object)?).await.map(drop)
}

pub async fn merge<T: DeserializeOwned>(client: &Client, path: &str, patch: &impl Serialize) -> kube::Result<T> {
    send(client, Method::PATCH, path, body("application/merge-patch+json", patch)?).await
}

/// Deletes the object unless it is gone already, or is another one of the same name.
pub async fn delete(client: &Client, path: &str, uid: &str) -> kube::Result<()> {
    let options = serde_json::json!({"preconditions": {"uid": uid}});
    absent_if_not_found(send::<IgnoredAny>(client, Method::DELETE, path, body(JSON, &options)?).await).map(drop)
}

/// Deletes whatever is at the path, which may be a collection.
pub async fn delete_any(client: &Client, path: &str) -> kube::Result<()> {
    absent_if_not_found(send::<IgnoredAny>(client, Method::DELETE, path, None).await).map(drop)
}

/// A creation, or with `is_patch` a JSON patch. Returns the object, and the warnings of admission.
pub async fn with_warnings<T: DeserializeOwned>(
    client: &Client,
    path: &str,
    is_patch: bool,
    content: &impl Serialize,
) -> kube::Result<(T, Vec<String>)> {
    let (method, media_type) = if is_patch { (Method::PATCH, JSON_PATCH) } else { (Method::POST, JSON) };
    let request = Request::builder().method(method).uri(path).header(header::CONTENT_TYPE, media_type);
    let content = serde_json::to_vec(content).map_err(kube::Error::SerdeError)?;
    let (head, body) =
        in_time(client.send(request.body(content.into()).map_err(kube::Error::HttpError)?)).await?.into_parts();
    let json = in_time(body.collect_bytes()).await?;
    if !head.status.is_success() {
        return Err(kube::Error::Api(serde_json::from_slice(&json).map_err(kube::Error::SerdeError)?));
    }
    // Each is `299 - "TEXT"`, quoted as in JSON.
    let text = |value: &HeaderValue| serde_json::from_slice(value.as_bytes().strip_prefix(b"299 - ")?).ok();
    let warnings = head.headers.get_all(header::WARNING).iter().filter_map(text).collect();
    Ok((serde_json::from_slice(&json).map_err(kube::Error::SerdeError)?, warnings))
}

/// The end of the log of a container's present or previous run.
pub async fn log(client: &Client, pod: &str, container: &str, previous: bool) -> kube::Result<String> {
    let path = format!("{pod}/log?container={container}&previous={previous}&tailLines=1000&limitBytes=1048576");
    in_time(client.request_text(Request::get(path).body(Vec::new()).map_err(kube::Error::HttpError)?)).await
}

/// The resources of an API group's version, as pairs of plural and kind. There are none if it is not served.
pub async fn discover(client: &Client, api_version: &str) -> kube::Result<Vec<(String, String)>> {
    let list: Option<APIResourceList> = get(client, &api_path(api_version)).await?;
    Ok(list.into_iter().flat_map(|list| list.resources).map(|resource| (resource.name, resource.kind)).collect())
}

/// A media type, and the bytes.
type Body = Option<(&'static str, Vec<u8>)>;

fn body(media_type: &'static str, value: &impl Serialize) -> kube::Result<Body> {
    Ok(Some((media_type, serde_json::to_vec(value).map_err(kube::Error::SerdeError)?)))
}

async fn send<T: DeserializeOwned>(client: &Client, method: Method, path: &str, body: Body) -> kube::Result<T> {
    let request = Request::builder().method(method).uri(path);
    let request = match body {
        Some((media_type, bytes)) => request.header(header::CONTENT_TYPE, media_type).body(bytes),
        None => request.body(Vec::new()),
    };
    in_time(client.request(request.map_err(kube::Error::HttpError)?)).await
}

async fn in_time<T>(answer: impl Future<Output = kube::Result<T>>) -> kube::Result<T> {
    let answer = tokio::time::timeout(REQUEST_TIMEOUT, answer).await;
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
