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
struct Outline<'a> {
    #[serde(borrow)]
    metadata: Metadata<'a>,
    #[serde(borrow)]
    spec: &'a RawValue,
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
        let refusal = |field: &str, message: &str| {
            let mut report = Report::default();
            report.refuse_as(Rule::Schema, field, message);
            report
        };
        let [object, stored] = [request.object, request.old_object]
            .map(|raw| raw.and_then(|raw| serde_json::from_str::<Outline<'_>>(raw.get()).ok()));
        let Some(object) = object else { return refusal("spec", "is required") };
        if stored.as_ref().is_some_and(|stored| stored.spec.get() == object.spec.get()) {
            return Report::default();
        }
        let spec = match Spec::decode(object.spec.get()) {
            Ok(spec) => spec,
            Err(fault)
                if stored.is_some_and(|stored| Spec::decode(stored.spec.get()).err().as_ref() == Some(&fault)) =>
            {
                return Report::default();
            }
            Err((field, cause)) => return refusal(&field, &cause),
        };
        let platform = cluster.platform();
        let cx = Context { name: &object.metadata.name, spec: &spec, settings: &cluster.settings, platform: &platform };
        let confirmed = object.metadata.annotations.as_ref().map_or("", |annotations| &annotations.confirm);
        let mut report = match stored {
            None => review::create(&cx, cluster),
            Some(stored) => match Spec::decode(stored.spec.get()) {
                Ok(stored) => review::update(&cx, &stored, confirmed, cluster),
                Err(_) => review::repair(&cx, stored.spec.get(), confirmed, cluster),
            },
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
