//! The objects and arguments that specs become.

use external_dns_operator::render::{self, Coverage};
use serde_json::{Value, json};

use crate::{V014, V022, commands::operator, in_context, settings, spec};

#[test]
fn the_examples_have_these_arguments() {
    let mut text = String::new();
    for example in harness::resources::examples().iter().filter(|object| object["kind"] == "ExternalDNS") {
        let spec = serde_json::from_value(example["spec"].clone()).unwrap();
        for process in in_context(&spec, &settings(V022), |cx| render::arguments(cx, &Coverage::default())) {
            text += &[harness::Json::text(&example["metadata"]["name"]), "\n  ", &process.join(" "), "\n"].concat();
        }
    }
    insta::assert_snapshot!(text);
}

#[test]
fn a_scoped_resource_has_these_objects() {
    insta::assert_snapshot!(
        operator(&["render", "examples/sources/gateway-httproute.yaml", "--view-image=operator:test"], "").ok()
    );
}

#[test]
fn a_webhook_provider_has_these_objects() {
    let objects =
        operator(&["render", "examples/providers/webhook-infoblox.yaml", "--trusted-ca-configmap=ca"], "").ok();
    assert!(!objects.contains("replace-me"), "no secret value is printed");
    insta::assert_snapshot!(objects);
}

fn filters(image: &str, entries: &[(&str, &str, &str)]) -> Vec<String> {
    let entry = |(side, kind, text): &(&str, &str, &str)| json!({"filterType": side, "matchType": kind, if *kind == "Exact" { "name" } else { "pattern" }: text});
    let spec = spec(&json!({"domains": entries.iter().map(entry).collect::<Value>()}));
    let arguments = in_context(&spec, &settings(image), |cx| render::arguments(cx, &Coverage::default())).remove(0);
    arguments.into_iter().filter(|argument| argument.contains("domain")).collect()
}

#[test]
fn names_and_patterns_fold_into_what_the_dialect_reads() {
    let (name, pattern) = (("Include", "Exact", " Example.COM. "), ("Include", "Pattern", r"(?i)\.org$"));
    let (not_name, not_pattern) = (("Exclude", "Exact", ".in.example.com"), ("Exclude", "Pattern", "^test"));
    assert_eq!(
        filters(V014, &[name, name, not_name]),
        ["--domain-filter=example.com", "--exclude-domains=.in.example.com"]
    );
    assert_eq!(filters(V014, &[name, pattern]), [r"--regex-domain-filter=(?:(?i)\.org$)|(?:(^|\.)example\.com$)"]);
    assert_eq!(filters(V014, &[not_pattern]), ["--regex-domain-filter=.*", "--regex-domain-exclusion=^test"]);
    assert_eq!(filters(V022, &[not_pattern]), ["--regex-domain-exclusion=^test"]);
    let both =
        [r"--regex-domain-filter=(^|\.)example\.com$", r"--regex-domain-exclusion=(?:^test)|(?:\.in\.example\.com$)"];
    assert_eq!(filters(V022, &[name, not_name, not_pattern]), both);
}

#[test]
fn every_dollar_of_user_text_is_doubled() {
    let changes = json!({"registry": {"ownerID": "$(A)"}, "extraArgs": ["--aws-zone-tags=$(B)"], "workload": {"env": [{"name": "C", "value": "$$(C)"}]}});
    let objects = operator(&["render", "-"], harness::resources::resource("a", &changes).to_string()).ok();
    for escaped in ["--txt-owner-id=$$(A)", "--aws-zone-tags=$$(B)", "$$$$(C)"] {
        harness::assert_contains(&objects, escaped);
    }
}
