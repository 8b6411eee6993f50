//! The `AdmissionReview` wire format.

use std::borrow::Cow;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Deserialize)]
pub(crate) struct Review<'a, O> {
    #[serde(borrow)]
    pub request: Request<'a, O>,
}

/// What the API server asks about, with its objects decoded as `O`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request<'a, O> {
    #[serde(borrow)]
    uid: Cow<'a, str>,
    #[serde(borrow)]
    pub(crate) kind: Kind<'a>,
    /// Empty in the mutating hook when the object uses `generateName`.
    #[serde(borrow, default)]
    pub name: Cow<'a, str>,
    pub operation: Operation,
    #[serde(borrow, default)]
    pub user_info: User<'a>,
    pub object: Option<O>,
    pub old_object: Option<O>,
}

/// Who makes a request, as the API server has authenticated them.
#[derive(Debug, Default, Deserialize)]
pub struct User<'a> {
    #[serde(borrow, default)]
    pub username: Cow<'a, str>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Kind<'a> {
    #[serde(borrow, default)]
    pub group: Cow<'a, str>,
    #[serde(borrow)]
    pub kind: Cow<'a, str>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operation {
    Create,
    Update,
    Delete,
    Connect,
}

/// One reason for a refusal.
#[derive(Debug)]
pub struct Cause {
    pub field: String,
    pub message: String,
}

/// The answer to a request. It admits unless it has a cause.
#[derive(Debug, Default)]
pub struct Verdict {
    pub causes: Vec<Cause>,
    pub warnings: Vec<String>,
    pub patch: json_patch::Patch,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a> {
    api_version: &'static str,
    kind: &'static str,
    response: Response<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Value>,
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    warnings: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    patch_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
}

impl Verdict {
    pub(crate) fn encode<O>(&self, request: &Request<'_, O>) -> serde_json::Result<Vec<u8>> {
        let allowed = self.causes.is_empty();
        let patch = if allowed && !self.patch.is_empty() {
            Some(BASE64_STANDARD.encode(serde_json::to_vec(&self.patch)?))
        } else {
            None
        };
        let response = Response {
            uid: &request.uid,
            allowed,
            status: (!allowed).then(|| self.refusal(&request.kind, &request.name)),
            warnings: &self.warnings,
            patch_type: patch.is_some().then_some("JSONPatch"),
            patch,
        };
        serde_json::to_vec(&Answer { api_version: "admission.k8s.io/v1", kind: "AdmissionReview", response })
    }

    /// kubectl prints the causes of a 422 one per line; other clients print only the message.
    fn refusal(&self, kind: &Kind<'_>, name: &str) -> Value {
        let lines: Vec<String> = self.causes.iter().map(|c| format!("{}: {}", c.field, c.message)).collect();
        let causes: Vec<Value> = self
            .causes
            .iter()
            .map(|c| json!({"reason": "FieldValueInvalid", "field": c.field, "message": c.message}))
            .collect();
        json!({
            "status": "Failure",
            "code": 422,
            "reason": "Invalid",
            "message": lines.join("; "),
            "details": {"group": kind.group, "kind": kind.kind, "name": name, "causes": causes},
        })
    }
}
