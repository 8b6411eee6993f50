//! What `decide` does, with no cluster.

mod change;
mod properties;
mod tables;
mod world;

use external_dns_operator::{decide::observed::Resource, render};
use harness::{Json, read, repository};
use serde_json::Value;

/// With any other value, an upgrade would take each resource for one whose fields are hidden, and freeze its operand.
#[test]
fn a_fingerprint_is_what_release_0_1_0_stored() {
    let stored = read(repository("tests/data/release-0.1.0/stored.jsonl"));
    let stored: Vec<Value> = stored.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let of_kind = |kind: &'static str| stored.iter().filter(move |object| object["kind"] == kind);
    let fingerprints: Vec<String> = of_kind("ExternalDNS")
        .map(|resource| world::observe::<Resource>(resource).fingerprint(resource["metadata"]["name"].text()))
        .collect();
    let recorded = of_kind("Deployment").map(|deployment| deployment["metadata"]["annotations"][render::SPEC].text());
    assert_eq!(fingerprints, recorded.collect::<Vec<_>>());
    assert_eq!(fingerprints[0], "1/39481c870128753f4bce");
}
