//! Runs the cases of `tests/data/decisions`.
//!
//! A case is a list of steps. Each makes a `Change` for the resource `of`, which is `a` by default, lets the world
//! settle, and compares `then` with the [`summary`]. `says` is part of Ready's message, and `argument` and `variable` are
//! among the operand's.

use external_dns_operator::{render::LAYOUT, resource::gate::ORDERS};
use harness::{Json, resources::scope_of};
use serde_json::{Value, json};

use super::world::{Done, World, binding_label, deployment_key};
use crate::cases;

/// What was done, and how things stand. Each condition is there by its type, as `STATUS REASON`.
fn summary(world: &World, name: &str, passes: &[Done]) -> Value {
    let (deployment, last) = (world.object(&deployment_key(name)), &passes.last().unwrap().decision);
    let events = passes.iter().flat_map(|done| &done.decision.events);
    let events =
        events.map(|event| format!("{} {}", if event.is_warning { "Warning" } else { "Normal" }, event.reason));
    let ledger = world.object(&format!("Ledger/{name}"));
    let mut summary = json!({
        "writes": passes.iter().flat_map(|done| &done.writes).collect::<Vec<_>>(),
        "writesStatus": passes.iter().any(|done| done.decision.status.is_some()),
        "events": events.collect::<Vec<_>>(),
        "outcome": last.outcome.label(),
        "retry": last.retry,
        "recheck": last.recheck.map(|delay| delay.as_secs()),
        "replicas": deployment["spec"]["replicas"],
        "scope": scope_of(deployment),
        "bindings": world.bindings(name).map(|(key, _)| binding_label(key)).collect::<Vec<_>>(),
        "hasGate": deployment["metadata"]["annotations"][LAYOUT].is_string(),
        "orders": serde_json::from_str::<Value>(ledger["metadata"]["annotations"][ORDERS].text()).ok(),
        "Reconciling": null,
        "Stalled": null,
    });
    for condition in world.object(&format!("ExternalDNS/{name}"))["status"]["conditions"].items() {
        summary[condition["type"].text()] = json!([condition["status"].text(), condition["reason"].text()].join(" "));
        if condition["type"] == "Ready" {
            summary["says"] = condition["message"].clone();
        }
    }
    summary
}

fn run(table: &str) {
    let mut faults = Vec::new();
    for case in cases(&format!("decisions/{table}.yaml")) {
        let mut world = World::new();
        assert!(case["steps"].items().last().unwrap()["then"].is_object(), "{} expects nothing", case["name"]);
        for (index, mut step) in case["steps"].items().iter().cloned().enumerate() {
            let [name, expected] =
                ["of", "then"].map(|key| step.as_object_mut().unwrap().remove(key).unwrap_or_default());
            let name = name.as_str().unwrap_or("a");
            world.change(name, &step);
            let passes = world.settle(name);
            let found = summary(&world, name, &passes);
            for (key, wanted) in expected.as_object().into_iter().flatten() {
                let holds = match key.as_str() {
                    "says" => found["says"].text().contains(wanted.text()),
                    "argument" => world.arguments(name).iter().any(|argument| wanted == argument),
                    "variable" => {
                        let pod = &world.object(&deployment_key(name))["spec"]["template"]["spec"];
                        pod["containers"][0]["env"].items().iter().any(|variable| variable["name"] == *wanted)
                    }
                    _ => found.get(key) == Some(wanted),
                };
                if !holds {
                    faults.push(format!("{}, step {}: {key} is not {wanted} in {found}", case["name"], index + 1));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

macro_rules! tables {
    ($($table:ident),*) => {$(
        #[test]
        fn $table() {
            run(stringify!($table));
        }
    )*};
}

tables!(waiting, stalling, suspension, clashes, takeover, scope, health, existing, gate);
