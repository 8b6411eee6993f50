//! The two HTTP routes, and the limits on what they read.

use std::{fmt::Display, sync::Arc, time::Duration};

use axum::{
    Router,
    body::{Body, Bytes, HttpBody},
    extract::State,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
    routing::post,
};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde::Deserialize;
use tokio::sync::Semaphore;

use crate::{
    admission::{Admission, Hook, Rejection, Target},
    review::{Cause, Request, Review, Verdict},
};

/// An update carries two objects, and the API server takes up to 3 MiB for each.
const MAX_BODY_BYTES: usize = 7 * 1024 * 1024;
/// How long a client has to send a body.
const BODY_TIMEOUT: Duration = Duration::from_secs(5);
/// Larger bodies queue, so that many slow senders can neither exhaust memory nor delay ordinary reviews.
const SMALL_BODY_BYTES: u64 = 64 * 1024;
const LARGE_BODIES_AT_ONCE: usize = 2;

struct Endpoint<A> {
    target: Target,
    admission: A,
    large_bodies: Semaphore,
}

pub fn router<A: Admission>(target: Target, admission: A) -> Router {
    let route = |hook: Hook| {
        post(move |State(endpoint): State<Arc<Endpoint<A>>>, body: Body| async move {
            endpoint.answer(hook, body).await.unwrap_or_else(|(rejection, message)| endpoint.reject(rejection, message))
        })
    };
    Router::new()
        .route(&target.path(Hook::Mutate), route(Hook::Mutate))
        .route(&target.path(Hook::Validate), route(Hook::Validate))
        .with_state(Arc::new(Endpoint { target, admission, large_bodies: Semaphore::new(LARGE_BODIES_AT_ONCE) }))
}

impl<A: Admission> Endpoint<A> {
    async fn answer(&self, hook: Hook, body: Body) -> Result<Response, (Rejection, String)> {
        let stalled = |_| (Rejection::Stalled, format!("the body did not arrive within {BODY_TIMEOUT:?}"));
        let bytes = tokio::time::timeout(BODY_TIMEOUT, self.read(body)).await.map_err(stalled)??;
        let malformed = |cause: &dyn Display| {
            (Rejection::Malformed, format!("the body is not an AdmissionReview request: {cause}"))
        };
        // Checking the text once is quicker than having the parser check each string.
        let text = str::from_utf8(&bytes).map_err(|error| malformed(&error))?;
        let answer = match hook {
            Hook::Mutate => self.judge(text, |request| self.admission.mutate(request)),
            Hook::Validate => self.judge(text, |request| self.admission.validate(request)),
        };
        let answer = answer
            .or_else(|_| self.judge(text, |request| self.admission.review_undecodable(hook, request)))
            .map_err(|error| malformed(&error))?;
        let mut response = Response::new(answer.into());
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        Ok(response)
    }

    /// Decodes the review and its objects in one pass, and encodes the verdict of `rules`.
    fn judge<'a, O: Deserialize<'a>>(
        &self,
        text: &'a str,
        rules: impl FnOnce(&Request<'a, O>) -> Verdict,
    ) -> serde_json::Result<Vec<u8>> {
        let Review { request } = serde_json::from_str(text)?;
        if request.kind.group == self.target.group && request.kind.kind == self.target.kind {
            return rules(&request).encode(&request);
        }
        self.admission.rejected(Rejection::WrongKind);
        let message = format!(
            "this webhook reviews only {}.{}, not {}; correct the rules of its configuration",
            self.target.kind, self.target.group, request.kind.kind
        );
        Verdict { causes: vec![Cause { field: "kind".into(), message }], ..Verdict::default() }.encode(&request)
    }

    async fn read(&self, body: Body) -> Result<Bytes, (Rejection, String)> {
        let too_large = || (Rejection::TooLarge, format!("the body is over the limit of {MAX_BODY_BYTES} bytes"));
        let size = body.size_hint();
        if size.lower() > MAX_BODY_BYTES as u64 {
            return Err(too_large());
        }
        let _turn = match size.upper() {
            Some(bytes) if bytes <= SMALL_BODY_BYTES => None,
            _ => self.large_bodies.acquire().await.ok(),
        };
        match Limited::new(body, MAX_BODY_BYTES).collect().await {
            Ok(collected) => Ok(collected.to_bytes()),
            Err(error) if error.is::<LengthLimitError>() => Err(too_large()),
            Err(error) => Err((Rejection::Malformed, format!("the body could not be read: {error}"))),
        }
    }

    fn reject(&self, rejection: Rejection, message: String) -> Response {
        tracing::debug!(message, "rejected a request");
        self.admission.rejected(rejection);
        let status = match rejection {
            Rejection::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Rejection::Stalled => StatusCode::REQUEST_TIMEOUT,
            Rejection::Malformed | Rejection::WrongKind => StatusCode::BAD_REQUEST,
        };
        (status, message).into_response()
    }
}

#[cfg(test)]
mod tests {
    use base64::{Engine, prelude::BASE64_STANDARD};
    use serde_json::{Value, json, value::RawValue};
    use tower::ServiceExt;

    use super::*;

    const WIDGETS: Target = Target { group: "example.com", version: "v1", kind: "Widget" };

    struct Sizes;

    fn refusal(fields: &[&str]) -> Verdict {
        let cause = |field: &&str| Cause { field: (*field).into(), message: "is wrong".into() };
        Verdict { causes: fields.iter().map(cause).collect(), ..Verdict::default() }
    }

    impl Admission for Sizes {
        type Object = u8;

        fn mutate(&self, _: &Request<'_, Value>) -> Verdict {
            Verdict { patch: json_patch::diff(&json!({}), &json!({"a": 1})), ..Verdict::default() }
        }

        fn validate(&self, _: &Request<'_, u8>) -> Verdict {
            refusal(&["a", "b"])
        }

        fn review_undecodable(&self, _: Hook, _: &Request<'_, &RawValue>) -> Verdict {
            refusal(&["size"])
        }

        fn rejected(&self, _: Rejection) {}
    }

    async fn send(hook: Hook, body: impl Into<Body>) -> (StatusCode, String) {
        let request = axum::http::Request::post(WIDGETS.path(hook)).body(body.into()).unwrap();
        let response = router(WIDGETS, Sizes).oneshot(request).await.unwrap();
        let status = response.status();
        (status, String::from_utf8(response.collect().await.unwrap().to_bytes().to_vec()).unwrap())
    }

    fn body(kind: &str, object: &Value) -> String {
        let kind = json!({"group": "example.com", "kind": kind});
        json!({"request": {"uid": "7", "kind": kind, "operation": "CREATE", "object": object, "oldObject": null}})
            .to_string()
    }

    async fn review(hook: Hook, kind: &str, object: &Value) -> Value {
        let (status, text) = send(hook, body(kind, object)).await;
        assert_eq!(status, StatusCode::OK);
        serde_json::from_str::<Value>(&text).unwrap()["response"].take()
    }

    #[tokio::test]
    async fn a_patch_is_base64() {
        let response = review(Hook::Mutate, "Widget", &json!(1)).await;
        let patch = BASE64_STANDARD.decode(response["patch"].as_str().unwrap()).unwrap();
        assert_eq!(patch, br#"[{"op":"add","path":"/a","value":1}]"#);
        assert_eq!((&response["uid"], &response["allowed"]), (&json!("7"), &json!(true)));
    }

    #[tokio::test]
    async fn a_refusal_lists_every_cause() {
        let status = &review(Hook::Validate, "Widget", &json!(1)).await["status"];
        assert_eq!((&status["code"], &status["message"]), (&json!(422), &json!("a: is wrong; b: is wrong")));
        assert_eq!(status["details"]["causes"][1]["field"], "b");
    }

    #[tokio::test]
    async fn another_kind_is_refused_by_name() {
        let cause = &review(Hook::Mutate, "Pod", &json!(1)).await["status"]["details"]["causes"][0];
        assert_eq!(cause["field"], "kind");
        assert!(cause["message"].as_str().unwrap().contains("only Widget.example.com, not Pod"));
    }

    #[tokio::test]
    async fn an_object_that_does_not_decode_still_gets_a_verdict() {
        let too_deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
        for (hook, object) in [(Hook::Validate, json!("large")), (Hook::Mutate, too_deep)] {
            assert_eq!(review(hook, "Widget", &object).await["status"]["message"], "size: is wrong");
        }
    }

    #[tokio::test]
    async fn fuzzed_bodies_get_a_verdict_or_400() {
        let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
        let (mut random, cases) = (fastrand::Rng::with_seed(setting("SEED", 1)), setting("FUZZ_CASES", 5000));
        let seeds = [json!(1), json!({"a": [1.5e3, "é\n", null]})].map(|object| body("Widget", &object).into_bytes());
        let mut verdicts = 0;
        for _ in 0..cases {
            let mut bytes = random.choice(&seeds).unwrap().clone();
            let [start, from] = [(); 2].map(|()| random.usize(..bytes.len() - 4));
            let insertion =
                if random.bool() { vec![random.u8(..)] } else { bytes[from..][..4].repeat(random.usize(..200)) };
            bytes.splice(start..start + random.usize(..4), insertion);
            let (status, text) = send(random.choice([Hook::Mutate, Hook::Validate]).unwrap(), bytes.clone()).await;
            if status == StatusCode::OK {
                assert!(serde_json::from_str::<Value>(&text).unwrap()["response"]["allowed"].is_boolean(), "{text}");
                verdicts += 1;
            } else {
                assert_eq!(status, StatusCode::BAD_REQUEST, "{bytes:?}");
            }
        }
        assert!((1..cases).contains(&verdicts));
    }

    #[tokio::test]
    async fn malformed_bodies_get_400() {
        for body in [String::new(), "{".into(), "{}".into(), r#"{"request":null}"#.into(), "[".repeat(100_000)] {
            let (status, text) = send(Hook::Validate, body).await;
            assert_eq!(status, StatusCode::BAD_REQUEST);
            assert!(text.starts_with("the body is not an AdmissionReview request"), "{text}");
        }
    }

    #[tokio::test]
    async fn a_body_over_the_limit_gets_413() {
        let answer = send(Hook::Validate, vec![b' '; MAX_BODY_BYTES + 1]).await;
        assert_eq!(answer, (StatusCode::PAYLOAD_TOO_LARGE, "the body is over the limit of 7340032 bytes".into()));
    }
}
