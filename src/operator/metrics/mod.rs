//! Prometheus metrics. Every label comes from a closed set, or is the name of a resource or a managed namespace.

mod gauges;
mod state;

use std::{sync::OnceLock, time::Duration};

use axum::http::{Method, StatusCode};
use prometheus::{Histogram, HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry, TextEncoder, core::Collector};
pub use state::Sources;
use webhook::{Hook, Operation, Rejection};

use crate::resource::Rule;

const PREFIX: &str = "external_dns_operator";

/// What is counted as it happens. The rest is read from the operator's state at each scrape.
struct Counters {
    registry: Registry,
    admissions: IntCounterVec,
    admission_seconds: HistogramVec,
    rejections: IntCounterVec,
    reconciles: IntCounterVec,
    reconcile_seconds: Histogram,
    api_requests: IntCounterVec,
}

static COUNTERS: OnceLock<Counters> = OnceLock::new();

/// Starts counting. Until then, nothing is recorded.
pub fn install() -> prometheus::Result<()> {
    fn registered<C: Collector + Clone + 'static>(registry: &Registry, collector: C) -> prometheus::Result<C> {
        registry.register(Box::new(collector.clone())).map(|()| collector)
    }
    let registry = Registry::new_custom(Some(PREFIX.into()), None)?;
    #[cfg(target_os = "linux")]
    registry.register(Box::new(prometheus::process_collector::ProcessCollector::for_self()))?;
    let counter = |name, help, labels| registered(&registry, IntCounterVec::new(Opts::new(name, help), labels)?);
    let admission_seconds = HistogramOpts::new("admission_duration_seconds", "Time spent judging a review.")
        .buckets(vec![0.000_1, 0.000_5, 0.001, 0.005, 0.025, 0.1, 1.0]);
    let reconcile_seconds = HistogramOpts::new("reconcile_duration_seconds", "Time spent on a reconcile.")
        .buckets(vec![0.001, 0.01, 0.05, 0.1, 0.5, 1.0, 5.0, 30.0]);
    let counters = Counters {
        admissions: counter(
            "admissions_total",
            "Reviews, with the first rule that a refused one broke.",
            &["webhook", "operation", "result", "rule"],
        )?,
        admission_seconds: registered(&registry, HistogramVec::new(admission_seconds, &["webhook"])?)?,
        rejections: counter(
            "admission_rejected_requests_total",
            "Requests that were not a usable review.",
            &["reason"],
        )?,
        reconciles: counter("reconciles_total", "Reconciles.", &["result"])?,
        reconcile_seconds: registered(&registry, Histogram::with_opts(reconcile_seconds)?)?,
        api_requests: counter("api_requests_total", "Requests to the API server.", &["method", "code"])?,
        registry,
    };
    // A series that starts at 0 lets rate() see its first increase.
    for result in ["success", "waiting", "stalled", "error"] {
        counters.reconciles.with_label_values(&[result]);
    }
    for reason in ["malformed", "too_large", "stalled", "wrong_kind"] {
        counters.rejections.with_label_values(&[reason]);
    }
    COUNTERS.get_or_init(|| counters);
    Ok(())
}

pub fn admitted(hook: Hook, operation: Operation, broken: Option<Rule>, took: Duration) {
    let Some(counters) = COUNTERS.get() else { return };
    let hook = if hook == Hook::Mutate { "mutate" } else { "validate" };
    let operation = match operation {
        Operation::Create => "create",
        Operation::Update => "update",
        Operation::Delete | Operation::Connect => "other",
    };
    let (result, rule) = broken.map_or(("allowed", "none"), |rule| ("denied", rule.label()));
    counters.admissions.with_label_values(&[hook, operation, result, rule]).inc();
    counters.admission_seconds.with_label_values(&[hook]).observe(took.as_secs_f64());
}

pub fn rejected(rejection: Rejection) {
    let Some(counters) = COUNTERS.get() else { return };
    let reason = match rejection {
        Rejection::Malformed => "malformed",
        Rejection::TooLarge => "too_large",
        Rejection::Stalled => "stalled",
        Rejection::WrongKind => "wrong_kind",
    };
    counters.rejections.with_label_values(&[reason]).inc();
}

pub fn reconciled(result: &'static str, took: Duration) {
    let Some(counters) = COUNTERS.get() else { return };
    counters.reconciles.with_label_values(&[result]).inc();
    counters.reconcile_seconds.observe(took.as_secs_f64());
}

pub fn api_request(method: &Method, status: Option<StatusCode>) {
    let Some(counters) = COUNTERS.get() else { return };
    counters
        .api_requests
        .with_label_values(&[method.as_str(), status.as_ref().map_or("error", StatusCode::as_str)])
        .inc();
}

/// The text of `/metrics`.
pub fn render(sources: &Sources) -> String {
    let counted = COUNTERS.get().map(|counters| counters.registry.gather()).unwrap_or_default();
    let mut text = TextEncoder::new().encode_to_string(&counted).unwrap_or_default();
    sources.write(&mut text);
    text
}
