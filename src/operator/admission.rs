//! The webhook's answers: the API's rules, with facts from the caches.

use std::{sync::Arc, time::Instant};

use json_patch::Patch;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};
use webhook::{Admission, Cause, Hook, Operation, Rejection, Request, Target, Verdict};

use super::{metrics, state::Cluster};
use crate::{
    resource::{self, Confirmations, Context, Report, Rule, Spec, crd},
    rules::{Guarded, defaults, review},
};

pub const TARGET: Target = Target { group: resource::GROUP, version: resource::VERSION, kind: resource::KIND };

pub struct Reviewer {
    pub cluster: Arc<Cluster>,
}

/// What the rules read of a resource.
#[derive(Deserialize)]
pub struct Outline<S> {
    metadata: Metadata,
    spec: S,
    status: Option<Spent>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spent {
    spent_confirmations: Option<Vec<String>>,
}

impl<'a, S: Deserialize<'a>> Outline<S> {
    fn of(object: Option<&'a RawValue>) -> Option<Self> {
        serde_json::from_str(object?.get()).ok()
    }
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(default)]
    name: String,
    annotations: Option<Annotations>,
}

#[derive(Deserialize)]
struct Annotations {
    #[serde(rename = "externaldns.olm.openshift.io/confirm", default)]
    confirm: String,
}

/// The spec that an object replaces.
#[derive(Clone, Copy)]
enum Stored<'a> {
    Nothing,
    Spec(&'a Spec),
    Undecodable(&'a str),
}

impl Admission for Reviewer {
    /// Boxed, as a request would otherwise carry kilobytes through each move.
    type Object = Box<Outline<Spec>>;

    fn mutate(&self, request: &Request<'_, Value>) -> Verdict {
        counted(Hook::Mutate, request.operation, || {
            let Some(written) = &request.object else { return Default::default() };
            let (mut defaulted, mut report) = (written.clone(), Report::default());
            let stored = request.old_object.as_ref();
            if stored.is_none_or(|stored| stored["spec"] != written["spec"]) {
                defaults::apply(&mut defaulted, stored, &self.cluster.settings, &mut report);
            }
            defaults::note_givers(&mut defaulted, stored, &request.user_info.username);
            (report, json_patch::diff(written, &defaulted))
        })
    }

    fn validate(&self, request: &Request<'_, Self::Object>) -> Verdict {
        counted(Hook::Validate, request.operation, || {
            let stored = request.old_object.as_ref().map_or(Stored::Nothing, |old| Stored::Spec(&old.spec));
            let report = match &request.object {
                Some(object) => self.judge(object, stored),
                None => explain_undecodable(None, None),
            };
            (report, Patch::default())
        })
    }

    fn review_undecodable(&self, hook: Hook, request: &Request<'_, &RawValue>) -> Verdict {
        counted(hook, request.operation, || match hook {
            // It passes unchanged, for the schema to refuse.
            Hook::Mutate => Default::default(),
            Hook::Validate => (self.judge_undecodable(request), Patch::default()),
        })
    }

    fn rejected(&self, rejection: Rejection) {
        metrics::rejected(rejection);
    }
}

/// Runs the rules on a create or an update, and records the outcome in the metrics.
fn counted(hook: Hook, operation: Operation, rules: impl FnOnce() -> (Report, Patch)) -> Verdict {
    let started = Instant::now();
    let (report, patch) = match operation {
        Operation::Create | Operation::Update => rules(),
        Operation::Delete | Operation::Connect => Default::default(),
    };
    metrics::admitted(hook, operation, report.errors.first().map(|problem| problem.rule), started.elapsed());
    let causes = report.errors.into_iter().map(|problem| Cause { field: problem.field, message: problem.message });
    let warnings = report.warnings.iter().map(|warning| crate::syntax::text::printable(&warning.to_string()));
    Verdict { causes: causes.collect(), warnings: warnings.collect(), patch }
}

impl Reviewer {
    fn judge(&self, Outline { metadata, spec, status }: &Outline<Spec>, stored: Stored<'_>) -> Report {
        let cluster = &*self.cluster;
        let platform = cluster.platform();
        let cx = Context { name: &metadata.name, spec, settings: &cluster.settings, platform: &platform };
        let annotation = metadata.annotations.as_ref().map_or("", |annotations| &annotations.confirm);
        // On an update, the API server has put the stored status in the place of the request's.
        let spent = status.as_ref().and_then(|status| status.spent_confirmations.as_deref()).unwrap_or_default();
        let confirmed = Confirmations { annotation, spent };
        let mut report = match stored {
            Stored::Nothing => review::create(&cx, cluster),
            Stored::Spec(stored) if stored == spec => return Report::default(),
            Stored::Spec(stored) => review::update(&cx, stored, confirmed, cluster),
            Stored::Undecodable(stored) => review::repair(&cx, stored, confirmed, cluster),
        };
        if matches!(stored, Stored::Nothing) {
            Guarded::check_new(&cx, annotation, &mut report);
        }
        if let Some(field) = cluster.apis.hidden_field() {
            report.warn("spec", crd::outdated(&field));
        }
        report
    }

    fn judge_undecodable(&self, request: &Request<'_, &RawValue>) -> Report {
        let [spec, stored] = [request.object, request.old_object]
            .map(|object| Outline::<&RawValue>::of(object).map(|outline| outline.spec.get()));
        match Outline::of(request.object) {
            Some(object) => self.judge(&object, stored.map_or(Stored::Nothing, Stored::Undecodable)),
            None => explain_undecodable(spec, stored),
        }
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
