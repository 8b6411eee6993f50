//! Defaults, validation, guarded changes and ownership. The webhook, the reconciler and `check` all use these.

pub mod account;
mod changes;
pub mod defaults;
mod domains;
mod extra_args;
mod guarded;
mod namespaces;
pub mod ownership;
pub mod placeholder;
mod providers;
mod registry;
pub mod review;
mod safety;
pub mod schema;
pub mod selector;
mod sharing;
mod sources;
mod templates;
mod tenants;
mod workload;

pub use extra_args::is_idle_flag;
pub use guarded::Guarded;

use crate::{
    resource::{Context, OPERATOR, Report, Rule},
    syntax::names::{self, LABEL_LENGTH},
};

type Check = fn(&Context<'_>, &mut Report);

const CHECKS: [(Rule, Check); 12] = [
    (Rule::Name, check_name),
    (Rule::Provider, providers::check),
    (Rule::Domains, domains::check),
    (Rule::Source, sources::check),
    (Rule::Template, templates::check),
    (Rule::Namespaces, namespaces::check),
    (Rule::Registry, registry::check),
    (Rule::ExtraArgs, extra_args::check),
    (Rule::Workload, workload::check),
    (Rule::Safety, safety::check),
    (Rule::Tenants, tenants::check),
    (Rule::Sharing, sharing::check),
];

/// The rules that need nothing but one resource.
pub fn validate(cx: &Context<'_>) -> Report {
    let mut report = Report::default();
    for (rule, check) in CHECKS {
        report.rule = rule;
        check(cx, &mut report);
    }
    report
}

fn check_name(cx: &Context<'_>, report: &mut Report) {
    if cx.name.is_empty() {
        report.refuse("metadata.name", "is required");
    } else if cx.name.len() > LABEL_LENGTH {
        let message = format!("is too long for the label that selects its pod; use at most {LABEL_LENGTH} characters");
        report.refuse("metadata.name", message);
    } else if OPERATOR.strip_prefix("external-dns-") == Some(cx.name) {
        let message = format!("its Deployment and ServiceAccount would be the operator's own, {OPERATOR}; rename it");
        report.refuse("metadata.name", message);
    } else {
        report.check("metadata.name", names::object_name(cx.name));
    }
}
