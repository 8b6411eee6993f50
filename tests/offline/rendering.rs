//! The objects and arguments that specs become.

use external_dns_operator::render::{self, Coverage};
use harness::{Json, chart::merged};
use serde_json::{Value, json};

use crate::{V014, V022, commands::operator, in_context, settings, spec};

#[test]
fn the_examples_have_these_arguments() {
    let mut text = String::new();
    for example in harness::resources::examples().iter().filter(|object| object["kind"] == "ExternalDNS") {
        let spec =
            serde_json::from_value(merged(example["spec"].clone(), &json!({"safety": {"enabled": false}}))).unwrap();
        for process in in_context(&spec, &settings(V022), |cx| render::arguments(cx, &Coverage::default())) {
            text += &[example["metadata"]["name"].text(), "\n  ", &process.join(" "), "\n"].concat();
        }
    }
    insta::assert_snapshot!(text);
}

fn without_gate(example: &str) -> String {
    let text = harness::read(harness::repository(example));
    text.replace("\nspec:\n", "\nspec:\n  safety: {enabled: false}\n")
}

#[test]
fn a_scoped_resource_has_these_objects() {
    insta::assert_snapshot!(
        operator(
            &["render", "-", "--view-image=operator:test"],
            without_gate("examples/sources/gateway-httproute.yaml")
        )
        .ok()
    );
}

#[test]
fn a_webhook_provider_has_these_objects() {
    insta::assert_snapshot!(
        operator(
            &["render", "-", "--trusted-ca-configmap=ca"],
            without_gate("examples/providers/webhook-infoblox.yaml")
        )
        .ok()
    );
}

#[test]
fn a_gated_resource_has_these_objects() {
    insta::assert_snapshot!(
        operator(&["render", "examples/providers/aws.yaml", "--view-image=operator:test"], "").ok()
    );
}

fn rendered(changes: &Value, flags: &[&str], kind: &str) -> Value {
    let resource = harness::resources::resource("a", changes).to_string();
    let objects = harness::yaml_documents(&operator(&[&["render", "-"], flags].concat(), resource).ok());
    objects.into_iter().find(|object| object["kind"] == kind).unwrap()
}

#[test]
fn only_the_container_that_reads_the_cluster_gets_the_token() {
    let webhook = json!({"type": "Webhook", "webhook": {"image": "theirs:1"}});
    for (source, holder) in [(json!({}), "external-dns"), (json!({"namespaces": ["a"]}), "view")] {
        let deployment = rendered(&json!({"provider": webhook, "source": source}), &[], "Deployment");
        let pod = &deployment["spec"]["template"]["spec"];
        let has_token =
            |container: &&Value| container["volumeMounts"].to_string().contains("/kubernetes.io/serviceaccount");
        let holders: Vec<&str> = pod["initContainers"]
            .items()
            .iter()
            .chain(pod["containers"].items())
            .filter(has_token)
            .map(|c| c["name"].text())
            .collect();
        assert_eq!((holders, &pod["automountServiceAccountToken"]), (vec![holder], &json!(false)));
    }
}

#[test]
fn minted_credentials_cover_zone_tags_and_private_zones() {
    let request = |changes: Value| rendered(&changes, &["--openshift"], "CredentialsRequest").to_string();
    let tagged = request(json!({"provider": {"aws": null}, "extraArgs": ["--aws-zone-tags=a=b"]}));
    harness::assert_contains(&tagged, "route53:ListTagsForResources");
    let private = request(json!({"provider": {"type": "Azure"}, "zones": ["/privateDnsZones/example.com"]}));
    harness::assert_contains(&private, "Private DNS Zone Contributor");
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

#[test]
fn behind_a_gate_only_the_provider_has_credentials_and_only_the_view_the_token() {
    let secret = json!({"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}});
    let deployment = rendered(&json!({"safety": {}, "workload": {"env": [secret]}}), &[], "Deployment");
    let pod = &deployment["spec"]["template"]["spec"];
    let containers = pod["initContainers"].items().iter().chain(pod["containers"].items());
    let holds =
        |c: &Value| ["KEY", "credentials", "/kubernetes.io/serviceaccount"].map(|part| c.to_string().contains(part));
    assert_eq!(
        containers.map(|container| (container["name"].text(), holds(container))).collect::<Vec<_>>(),
        [("provider", [true, true, false]), ("view", [false, false, true]), ("external-dns", [false; 3])]
    );
    assert_eq!(pod["automountServiceAccountToken"], false);
}
