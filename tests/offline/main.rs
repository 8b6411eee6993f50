//! Tests that need no cluster: the rules, the rendering, the parsers and the offline commands.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "test code")]

mod commands;
mod completions;
mod decisions;
mod descriptions;
mod edits;
mod fuzz;
mod gate;
mod generated;
mod import;
mod layout;
mod patterns;
mod properties;
mod rendering;
mod rules;
mod secrets;
mod seeded;

use external_dns_operator::{
    dialect::Image,
    resource::{
        Context, Platform, Problem, Settings, Spec,
        providers::{Origin, SecretData, SecretError},
    },
};
use serde_json::Value;

const V014: &str = "external-dns:v0.14.2";
const V022: &str = "external-dns:v0.22.0";

fn settings(image: &str) -> Settings {
    Settings {
        namespace: "external-dns-operator".into(),
        ceiling: None,
        cluster_name: None,
        image: Image::identify(image, None).unwrap(),
        legacy_image: Image::identify(V014, None).unwrap(),
        view_image: "operator:test".into(),
        trusted_ca: None,
        proxy: Vec::new(),
        reserved_secrets: vec!["external-dns-operator-ca".into()],
    }
}

/// A valid spec with `changes` laid over it.
fn spec(changes: &Value) -> Spec {
    Spec::decode(&harness::resources::spec(changes).to_string()).unwrap()
}

fn in_context<T>(spec: &Spec, settings: &Settings, act: impl FnOnce(&Context<'_>) -> T) -> T {
    act(&Context { name: "sample", spec, settings, platform: &Platform::default() })
}

/// The operand's copy of a Secret with this content.
fn copy_of(cx: &Context<'_>, source: &SecretData) -> Result<SecretData, SecretError> {
    let secret = cx.spec.provider.credentials(cx.platform).secret();
    Origin::of(cx, secret.unwrap_or_default()).copy(cx.platform, source)
}

/// The cases of a file in `tests/data`.
fn cases(file: &str) -> Vec<Value> {
    let text = harness::read(harness::repository(&format!("tests/data/{file}")));
    serde_json::from_value(harness::yaml_documents(&text).remove(0)).unwrap()
}

/// Asserts that the problems are exactly those of `expected`, a map from each field to part of its message.
#[track_caller]
fn assert_problems(found: &[Problem], expected: &Value, case: &Value) {
    let expected = expected.as_object().cloned().unwrap_or_default();
    let matches = |problem: &Problem, (field, part): (&String, &Value)| {
        problem.field == format!("spec.{field}") && problem.message.contains(part.as_str().unwrap())
    };
    let complete = expected.iter().all(|entry| found.iter().any(|problem| matches(problem, entry)));
    let nothing_else = found.iter().all(|problem| expected.iter().any(|entry| matches(problem, entry)));
    assert!(complete && nothing_else, "{case}\ngave {found:#?}");
}
