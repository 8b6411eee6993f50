//! Which requests the view answers, forwards or refuses.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    http::{HeaderMap, Method, StatusCode, header},
    response::Response,
};
use futures::StreamExt;
use kube::Client;

use super::{
    Objects,
    answers::{self, Failure},
    forward,
    request::{Path, Query},
    store::Store,
};

pub struct View {
    pub client: Client,
    pub stores: BTreeMap<String, Arc<Store>>,
    pub forwarded: BTreeSet<String>,
    pub status_updates: BTreeSet<String>,
    pub objects: Option<Arc<Objects>>,
}

pub fn router(view: Arc<View>) -> Router {
    Router::new().fallback(announce).with_state(view)
}

/// Tells of each event that a watch delivers, whether it is merged or forwarded.
async fn announce(State(view): State<Arc<View>>, request: Request) -> Result<Response, Failure> {
    let is_watch = Query::parse(request.uri().query().unwrap_or_default()).is_ok_and(|query| query.watch);
    let response = answer(&view, request).await?;
    let Some(objects) = view.objects.clone().filter(|_| is_watch) else { return Ok(response) };
    Ok(response.map(|body| Body::from_stream(body.into_data_stream().inspect(move |_| objects.changed.notify_one()))))
}

async fn answer(view: &View, request: Request) -> Result<Response, Failure> {
    let (request, body) = request.into_parts();
    let uri = request.uri.clone();
    let refusal = Failure(StatusCode::FORBIDDEN, format!("the view does not offer {} {}", request.method, uri.path()));
    let (resource, namespace, name, subresource) = match Path::parse(uri.path()) {
        Some(Path::Discovery) if request.method == Method::GET => {
            return forward::send(&view.client, &request, Vec::new()).await;
        }
        Some(Path::Objects { resource, namespace, name, subresource }) => (resource, namespace, name, subresource),
        _ => return Err(refusal),
    };
    let writes = match (&request.method, subresource) {
        (&Method::GET, None) => false,
        (&Method::PUT, Some("status")) if view.status_updates.contains(&resource) => true,
        _ => return Err(refusal),
    };
    if view.forwarded.contains(&resource) {
        return forward::send(&view.client, &request, forward::read_body(body).await?.into()).await;
    }
    let Some(store) = view.stores.get(&resource).filter(|store| namespace.is_none_or(|name| store.covers(name))) else {
        return Err(refusal);
    };
    if !accepts_json(&request.headers) {
        return Err(Failure(StatusCode::NOT_ACCEPTABLE, "the view answers in application/json only".into()));
    }
    match (namespace, name) {
        (_, None) => {
            let query = Query::parse(uri.query().unwrap_or_default())
                .map_err(|cause| Failure(StatusCode::BAD_REQUEST, cause.to_string()))?;
            let query = query.within(namespace);
            if query.watch { answers::watch(store.clone(), query) } else { answers::list(store, &query) }
        }
        (Some(namespace), Some(name)) if writes => {
            forward::update_status(&view.client, store, (namespace.into(), name.into()), request, body).await
        }
        (Some(namespace), Some(name)) => {
            store.check_complete()?;
            let entry = store.get(&(namespace.into(), name.into()));
            let entry =
                entry.ok_or_else(|| Failure(StatusCode::NOT_FOUND, format!("{} \"{name}\" not found", store.kind)))?;
            Ok(answers::json_body(entry.json(entry.version)))
        }
        (None, Some(_)) => Err(refusal),
    }
}

/// Clients ask for protobuf or a table first, and take plain JSON too.
fn accepts_json(headers: &HeaderMap) -> bool {
    let accept = headers.get(header::ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or("*/*");
    accept.split(',').map(str::trim).any(|offer| {
        !offer.contains("as=")
            && ["application/json", "application/*", "*/*"].iter().any(|media| offer.starts_with(media))
    })
}
