//! The gate's time and memory as the zone grows, and as time goes by.

use std::time::Instant;

use harness::{Json, api, node, pause, process::http_get};
use serde_json::{Value, json};

use crate::{
    Figures,
    gated::{self, APPS, NAME, publish},
    median, provider,
    subject::{side_by_side, time_until},
};

const IMAGE: &str = "localhost/provider:1";
const HOSTS_EACH: u32 = 10;
const CHANGES: u32 = 9;

fn apply_ingress(index: u32, generation: u32) {
    let mut ingress = gated::ingress(APPS, &format!("i{index}"));
    let rule = |host| json!({"host": format!("h{host}-{index}-{generation}.example.com")});
    ingress["spec"]["rules"] = (0..HOSTS_EACH).map(rule).collect();
    api::apply(&ingress);
}

fn start(records: u32, safety: &Value) {
    gated::install();
    node::load_program(IMAGE, &std::env::current_exe().unwrap());
    side_by_side(0..records / HOSTS_EACH, |index| apply_ingress(index, 0));
    let provider = json!({"type": "Webhook", "webhook": {"image": IMAGE, "args": [provider::FLAG]}});
    gated::create(NAME, &provider, &json!({"safety": safety}));
    gated::await_published(records);
}

fn time_to_provider(started: Instant, label: &str) -> f64 {
    let address = node::pods(NAME)[0]["status"]["podIP"].text().to_owned();
    let url = format!("http://{address}:{}/has/{label}.example.com", provider::PORT);
    time_until(started, 20, || http_get(&url).is_ok_and(|answer| answer == "true"))
}

/// Waits until the sidecar has used next to no CPU for three seconds, and returns what it has used.
fn cpu_at_rest() -> f64 {
    loop {
        let before = gated::sidecar().cpu_seconds();
        pause(3000);
        if gated::sidecar().cpu_seconds() - before < 0.015 {
            return before;
        }
    }
}

pub fn measure(records: u32) -> Figures {
    start(records, &json!({}));
    let first = cpu_at_rest();
    let change = |index: u32| {
        let (label, before) = (format!("new{index}"), cpu_at_rest());
        let time = time_to_provider(publish(APPS, &label), &label);
        gated::await_published(records + index + 1);
        [time, cpu_at_rest() - before]
    };
    let changes: Vec<_> = (0..CHANGES).map(change).collect();
    let started = Instant::now();
    harness::process::run(harness::binary(), &["audit", NAME]);
    let figures = [
        ("An audit, s", started.elapsed().as_secs_f64()),
        ("The sidecar's CPU to publish them all, s", first),
        ("From a new Ingress to the provider, s", median(changes.iter().map(|change| change[0]))),
        ("The sidecar's CPU for that change, read-back included, s", median(changes.iter().map(|change| change[1]))),
        ("The sidecar's peak memory, MiB", gated::sidecar().mebibytes("VmHWM")),
    ];
    figures.map(|(name, value)| (name.into(), value)).into()
}

/// Each round replaces every name, in ten steps, so that a leak shows as growth.
pub fn churn(records: u32) -> Figures {
    start(records, &json!({"maxDeletions": 1_000_000, "deletionDelaySeconds": 0}));
    let (ingresses, step) = (records / HOSTS_EACH, records / HOSTS_EACH / 10);
    let round = |generation: u32| {
        for first in (0..ingresses).step_by(step as usize) {
            (first..first + step).for_each(|index| apply_ingress(index, generation));
            time_to_provider(Instant::now(), &format!("h0-{}-{generation}", first + step - 1));
        }
        (format!("The sidecar's memory after round {generation}, MiB"), gated::sidecar().mebibytes("VmRSS"))
    };
    (1..=8).map(round).collect()
}
