//! Lets the API server decide who may read a path, as Kubernetes' own components do.

use std::sync::Arc;

use axum::{
    Router,
    extract::{Request, State},
    http::{StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use k8s_openapi::api::{
    authentication::v1::{TokenReview, TokenReviewSpec, UserInfo},
    authorization::v1::{NonResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec},
};
use kube::Client;
use tokio::sync::Semaphore;

use super::client;

/// Anyone who can connect causes a review, so only this many reach the API server at a time.
const REVIEWS_AT_ONCE: usize = 4;

struct Guard {
    client: Client,
    reviews: Semaphore,
}

enum Denial {
    Unauthenticated,
    Forbidden { user: String, path: String },
    Unreviewed(kube::Error),
}

/// Each of `routes` then needs a bearer token whose user may `get` its path. Nothing is cached, so a revoked right ends
/// at once.
pub fn guarded(routes: Router, client: Client) -> Router {
    let guard = Arc::new(Guard { client, reviews: Semaphore::new(REVIEWS_AT_ONCE) });
    routes.route_layer(middleware::from_fn_with_state(guard, admit))
}

async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Result<Response, Denial> {
    let token = bearer_token(&request).ok_or(Denial::Unauthenticated)?;
    let turn = guard.reviews.acquire().await;
    let user = guard.authenticate(token).await?;
    guard.authorize(user, request.uri().path().to_owned()).await?;
    drop(turn);
    Ok(next.run(request).await)
}

fn bearer_token(request: &Request) -> Option<String> {
    let (scheme, token) = request.headers().get(header::AUTHORIZATION)?.to_str().ok()?.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim().to_owned())
}

pub async fn is_allowed(client: &Client, spec: SubjectAccessReviewSpec) -> kube::Result<bool> {
    let (path, question) = (
        "/apis/authorization.k8s.io/v1/subjectaccessreviews",
        SubjectAccessReview { spec, ..SubjectAccessReview::default() },
    );
    let answer: SubjectAccessReview = client::create(client, path, &question).await?;
    Ok(answer.status.is_some_and(|status| status.allowed))
}

impl Guard {
    async fn authenticate(&self, token: String) -> Result<UserInfo, Denial> {
        let spec = TokenReviewSpec { token: Some(token), audiences: None };
        let question = TokenReview { spec, ..TokenReview::default() };
        let answer: TokenReview =
            client::create(&self.client, "/apis/authentication.k8s.io/v1/tokenreviews", &question)
                .await
                .map_err(Denial::Unreviewed)?;
        let accepted = answer.status.filter(|status| status.authenticated == Some(true));
        accepted.and_then(|status| status.user).ok_or(Denial::Unauthenticated)
    }

    async fn authorize(&self, user: UserInfo, path: String) -> Result<(), Denial> {
        let spec = SubjectAccessReviewSpec {
            user: user.username.clone(),
            uid: user.uid,
            groups: user.groups,
            extra: user.extra,
            non_resource_attributes: Some(NonResourceAttributes { path: Some(path.clone()), verb: Some("get".into()) }),
            resource_attributes: None,
        };
        if is_allowed(&self.client, spec).await.map_err(Denial::Unreviewed)? {
            Ok(())
        } else {
            Err(Denial::Forbidden { user: user.username.unwrap_or_default(), path })
        }
    }
}

impl IntoResponse for Denial {
    fn into_response(self) -> Response {
        match self {
            Self::Unauthenticated => {
                let text = "send a bearer token that the API server accepts\n";
                (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], text).into_response()
            }
            Self::Forbidden { user, path } => {
                (StatusCode::FORBIDDEN, format!("{user} may not get the non-resource URL {path}\n")).into_response()
            }
            Self::Unreviewed(error) => {
                tracing::warn!(error = client::describe(&error), "cannot review a request");
                (StatusCode::SERVICE_UNAVAILABLE, "cannot ask the API server; the log says why\n").into_response()
            }
        }
    }
}
