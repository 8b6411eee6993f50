//! Steps that the tests of the gate share.

use serde_json::{Value, json};

use crate::{
    Json, api,
    chart::merged,
    dns, eventually, operand,
    resources::{confirm, status},
};

/// `spec` behind the gate.
pub fn gated(spec: Value, safety: &Value) -> Value {
    merged(spec, &json!({"extraArgs": [], "safety": merged(json!({"enabled": true}), safety)}))
}

pub fn ingresses_of(namespaces: &[&str]) -> Value {
    json!({"type": "Ingress", "namespaces": namespaces, "hostnameAnnotation": "Allow"})
}

/// Makes the Ingresses `hN` for hN.ZONE, and returns their paths.
pub fn hosts(namespace: &str, zone: &str, numbers: std::ops::Range<u8>) -> Vec<String> {
    let host = |n| operand::ingress(namespace, &format!("h{n}"), &format!("h{n}.{zone}"), &format!("192.0.2.{n}"));
    numbers.map(|n| api::path_of(&api::apply(&host(n)))).collect()
}

/// How many of those BIND has, each with its ownership record.
pub fn addresses() -> usize {
    let records = dns::records();
    let names = records.iter().filter(|line| line.starts_with('h')).filter_map(|line| Some(line.split_once(" A ")?.0));
    names.filter(|name| records.iter().any(|line| line.contains(&format!("-a-{name} TXT")))).count()
}

/// Waits for a plan with this reason and so many deletions and updates, and returns its id.
#[track_caller]
pub fn await_plan(resource: &str, reason: &str, changes: u64) -> String {
    eventually(&format!("{changes} changes held for {reason}"), || {
        let status = status(resource);
        let plan = &status["plan"];
        let count: u64 = ["create", "update", "delete"].iter().filter_map(|action| plan[action].as_u64()).sum();
        if plan["reason"] == reason && count == changes { Ok(plan["id"].text().to_owned()) } else { Err(status) }
    })
}

#[track_caller]
pub fn await_no_plan(resource: &str) {
    crate::until_equal(|| status(resource)["plan"].clone(), &Value::Null);
}

pub fn approve(resource: &str, id: &str) {
    confirm(resource, &format!("plan={id}"));
}
