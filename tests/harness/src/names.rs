//! Reading the states of names as users do.

use serde_json::{Value, json};

use crate::{
    Json, api,
    chart::merged,
    eventually, operand,
    process::{Output, attempt},
    stand_ins,
};

pub const PREFIX: &str = "external-dns.alpha.kubernetes.io/";

pub fn command(line: &str) -> Output {
    attempt(crate::binary(), &line.split_whitespace().collect::<Vec<_>>(), "")
}

/// Waits until `records` gives this reason to the source's name, and returns the message.
#[track_caller]
pub fn await_state(resource: &str, name: &str, source: &str, reason: &str) -> String {
    eventually(&format!("{name} of {source} to be {reason}"), || {
        let output = command(&format!("records {resource} -o json"));
        let states: Value = serde_json::from_str(&output.stdout).map_err(|_| output.stderr)?;
        let own: Vec<&Value> = states.items().iter().filter(|state| state["name"] == name).collect();
        let found = own.iter().find(|state| state["source"] == source && state["reason"] == reason);
        found.map(|state| state["message"].text().to_owned()).ok_or_else(|| {
            crate::pause(200);
            format!("{own:?}")
        })
    })
}

/// The namespace's Events from a gate, as sorted lines of `KIND/NAME REASON NOTE`.
pub fn events(namespace: &str) -> Vec<String> {
    let mut events = api::list(&format!("/apis/events.k8s.io/v1/namespaces/{namespace}/events"));
    events.retain(|event| event["reportingController"] == "external-dns-operator" && event["type"] == "Warning");
    let line = |event: &Value| {
        let [kind, name] = ["kind", "name"].map(|field| event["regarding"][field].text());
        format!("{kind}/{name} {} {}", event["reason"].text(), event["note"].text())
    };
    crate::dns::sorted(events.iter().map(line).collect())
}

/// Waits for an Event whose line begins so, and returns the line.
#[track_caller]
pub fn await_event(namespace: &str, start: &str) -> String {
    eventually(start, || {
        let events = events(namespace);
        events.iter().find(|line| line.starts_with(start)).cloned().ok_or(events)
    })
}

/// An Ingress for LABEL.example.com, named after its first label. Returns its path.
pub fn point(namespace: &str, label: &str, target: &str) -> String {
    let name = label.split('.').next().unwrap();
    api::path_of(&api::apply(&operand::ingress(namespace, name, &format!("{label}.example.com"), target)))
}

/// A LoadBalancer Service with these annotations, each after [`PREFIX`].
pub fn service(namespace: &str, name: &str, annotations: &[(&str, &str)]) -> Value {
    let annotations: serde_json::Map<_, _> =
        annotations.iter().map(|(key, value)| (format!("{PREFIX}{key}"), json!(value))).collect();
    let more = json!({"metadata": {"annotations": annotations}, "spec": {"type": "LoadBalancer", "allocateLoadBalancerNodePorts": false}});
    merged(api::service(namespace, name, &json!({})), &more)
}

/// A DNSEndpoint with one record, and `more` fields in it.
pub fn endpoint(namespace: &str, name: &str, [host, kind, target]: [&str; 3], more: &Value) {
    let record = merged(json!({"dnsName": host, "recordType": kind, "targets": [target]}), more);
    api::apply(&stand_ins::DNS_ENDPOINT.object(namespace, name, &json!({"spec": {"endpoints": [record]}})));
}
