//! The gate's metrics. They have the names of external-dns's own, since the gate does the work that those describe.

use std::{sync::Arc, time::Duration};

use axum::{Router, extract::State, http::StatusCode, routing::get};
use parking_lot::Mutex;
use prometheus::{CounterVec, GaugeVec, Opts, Registry, TextEncoder};

use crate::{
    gate::{model::Millis, sync::Figures},
    resource::{RECORD_TYPES, gate::PROVIDER_HEALTH_PATH},
};

pub(super) fn routes(figures: Arc<Mutex<Figures>>) -> Router {
    let scrape = async |State(figures): State<Arc<Mutex<Figures>>>| {
        encode(&figures.lock()).map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
    };
    let provider_health = async |State(figures): State<Arc<Mutex<Figures>>>| {
        if figures.lock().is_unreadable { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK }
    };
    let routes = Router::new().route("/metrics", get(scrape)).route("/healthz", get("OK"));
    routes.route(PROVIDER_HEALTH_PATH, get(provider_health)).with_state(figures)
}

fn encode(figures: &Figures) -> prometheus::Result<String> {
    let registry = Registry::new_custom(Some("external_dns".into()), None)?;
    let seconds = |time: Millis| Duration::from_millis(time.unsigned_abs()).as_secs_f64().floor();
    let total = |counts: &std::collections::BTreeMap<String, u32>| f64::from(counts.values().sum::<u32>());
    let gauge = |name: &str, help: &str, labels: &[&str]| {
        let gauge = GaugeVec::new(Opts::new(name, help), labels)?;
        registry.register(Box::new(gauge.clone())).map(|()| gauge)
    };
    for (name, help, value) in [
        (
            "controller_last_sync_timestamp_seconds",
            "When the gate last synced without an error.",
            seconds(figures.last_sync),
        ),
        (
            "controller_last_reconcile_timestamp_seconds",
            "When the gate last tried to sync.",
            seconds(figures.last_attempt),
        ),
        (
            "controller_consecutive_soft_errors",
            "Failed syncs since the last good one.",
            figures.consecutive_errors.into(),
        ),
        ("source_endpoints_total", "Records that the sources ask for.", total(&figures.wanted)),
        (
            "registry_endpoints_total",
            "Records that the provider lists, less ownership records.",
            total(&figures.listed),
        ),
    ] {
        gauge(name, help, &[])?.with_label_values::<&str>(&[]).set(value);
    }
    for (name, help, counts) in [
        ("source_records", "Records that the sources ask for, by type.", &figures.wanted),
        ("registry_records", "Records that the provider lists, by type.", &figures.listed),
        ("controller_verified_records", "Wanted records that the provider lists, by type.", &figures.published),
    ] {
        let gauge = gauge(name, help, &["record_type"])?;
        for record_type in RECORD_TYPES {
            let count = counts.get(record_type).copied().unwrap_or_default();
            gauge.with_label_values(&[record_type.to_lowercase()]).set(count.into());
        }
    }
    for (name, help, count) in [
        ("registry_errors_total", "Failed calls to the provider or the journal.", figures.registry_errors),
        ("source_errors_total", "Wanted sets that could not be read.", figures.source_errors),
        ("controller_no_op_runs_total", "Plans with nothing to write.", figures.plans_without_change),
        ("gate_listings_total", "Listings that the provider was asked for.", figures.listings),
        ("gate_writes_total", "Calls that sent records to the provider.", figures.writes),
    ] {
        let counter = CounterVec::new(Opts::new(name, help), &[])?;
        counter.with_label_values::<&str>(&[]).inc_by(count.into());
        registry.register(Box::new(counter))?;
    }
    TextEncoder::new().encode_to_string(&registry.gather())
}
