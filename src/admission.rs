//! The webhook's answers: the API's rules, with facts from the caches.

use std::{borrow::Cow, sync::Arc, time::Instant};

use serde::Deserialize;
use serde_json::{Value, value::RawValue};
use webhook::{Admission, Cause, Hook, Operation, Rejection, Request, Target, Verdict};

use crate::{
    api::{self, Context, Report, Rule, Spec, defaults, review},
    cluster::Cluster,
    metrics,
};

pub const TARGET: Target = Target { group: api::GROUP, version: api::VERSION, kind: api::KIND };

pub struct Reviewer(pub Arc<Cluster>);

#[derive(Deserialize)]
struct Outline<'a, S> {
    #[serde(borrow)]
    metadata: Metadata<'a>,
    spec: S,
}

impl<'a, S: Deserialize<'a>> Outline<'a, S> {
    fn of(object: Option<&'a RawValue>) -> Option<Self> {
        serde_json::from_str(object?.get()).ok()
    }
}

#[derive(Deserialize)]
struct Metadata<'a> {
    #[serde(borrow, default)]
    name: Cow<'a, str>,
    annotations: Option<Annotations>,
}

#[derive(Deserialize)]
struct Annotations {
    #[serde(rename = "externaldns.olm.openshift.io/confirm", default)]
    confirm: String,
}

impl Admission for Reviewer {
    fn review(&self, hook: Hook, request: &Request<'_>) -> Verdict {
        let started = Instant::now();
        let (report, patch) = match (hook, request.operation) {
            (_, Operation::Delete | Operation::Connect) => Default::default(),
            (Hook::Mutate, _) => self.mutate(request),
            (Hook::Validate, _) => (self.validate(request), json_patch::Patch::default()),
        };
        metrics::admitted(
            hook,
            request.operation,
            report.errors.first().map(|problem| problem.rule),
            started.elapsed(),
        );
        Verdict {
            causes: report
                .errors
                .into_iter()
                .map(|problem| Cause { field: problem.field, message: problem.message })
                .collect(),
            warnings: report
                .warnings
                .iter()
                .map(|warning| warning.to_string().replace(char::is_control, " "))
                .collect(),
            patch,
        }
    }

    fn rejected(&self, rejection: Rejection) {
        metrics::rejected(rejection);
    }
}

impl Reviewer {
    /// What does not decode passes unchanged, for the schema to refuse.
    fn mutate(&self, request: &Request<'_>) -> (Report, json_patch::Patch) {
        let decode = |raw: Option<&RawValue>| raw.and_then(|raw| serde_json::from_str::<Value>(raw.get()).ok());
        let mut report = Report::default();
        let Some(written) = decode(request.object) else { return Default::default() };
        let mut defaulted = written.clone();
        defaults::apply(&mut defaulted, decode(request.old_object).as_ref(), &self.0.settings, &mut report);
        (report, json_patch::diff(&written, &defaulted))
    }

    fn validate(&self, request: &Request<'_>) -> Report {
        let cluster = &*self.0;
        let raw_spec = |object| Outline::<&RawValue>::of(object).map(|outline| outline.spec.get());
        let stored = raw_spec(request.old_object);
        if stored.is_some() && stored == raw_spec(request.object) {
            return Report::default();
        }
        let Some(Outline { metadata, spec }) = Outline::<Spec>::of(request.object) else {
            return explain_undecodable(raw_spec(request.object), stored);
        };
        let platform = cluster.platform();
        let cx = Context { name: &metadata.name, spec: &spec, settings: &cluster.settings, platform: &platform };
        let confirmed = metadata.annotations.as_ref().map_or("", |annotations| &annotations.confirm);
        let mut report = match stored.map(|stored| (stored, Spec::decode(stored))) {
            None => review::create(&cx, cluster),
            Some((_, Ok(stored))) => review::update(&cx, &stored, confirmed, cluster),
            Some((stored, Err(_))) => review::repair(&cx, stored, confirmed, cluster),
        };
        if let Some(field) = cluster.apis.hidden_field() {
            report.warn(
                "spec",
                format!("the served CRD lacks {field}, so no operand is changed; install the chart's CRD"),
            );
        }
        report
    }
}

/// A fault that the stored spec has too is no ground for a refusal.
fn explain_undecodable(spec: Option<&str>, stored: Option<&str>) -> Report {
    let fault_of = |spec: Option<&str>| Spec::decode(spec?).err();
    let mut report = Report::default();
    match fault_of(spec) {
        None => report.refuse_as(Rule::Schema, "spec", "is required, beside metadata"),
        same if same == fault_of(stored) => {}
        Some((field, cause)) => report.refuse_as(Rule::Schema, field, cause),
    }
    report
}
