//! What a user meets at `kubectl apply`.

use harness::{
    Json, api, assert_contains,
    operator::{Operator, without_webhooks},
    process::{attempt, shell},
    resources::{self, await_reason, confirm, create, edit, resource, try_create, try_edit},
    until,
};
use serde_json::json;

tests![
    kubectl_shows_every_problem,
    defaults_are_stored_and_survive_an_update_that_omits_them,
    a_guarded_change_needs_the_annotation_that_its_refusal_shows,
    a_second_owner_of_the_same_names_is_refused,
    what_has_not_arrived_earns_a_warning,
    an_old_invalid_resource_stays_editable,
    applying_twice_changes_nothing,
    a_dead_webhook_blocks_no_deletion,
];

fn kubectl_shows_every_problem() {
    let operator = Operator::start();
    let refusal = attempt("kubectl", &["apply", "-f", "examples/invalid.yaml"], "").stderr;
    assert_contains(&refusal, "* spec.provider.aws.assumeRole.arn: \"dns-role\" is not the ARN of a role");
    assert_contains(&refusal, "* spec.domains[0].pattern: \"*.example.com\" is a glob");
    assert_contains(&refusal, "* spec.source.service.serviceType[0]: \"LoadBalancers\" is not one of");
    assert_contains(&refusal, "* spec.source.fqdnTemplate[0]: \"{{.name}}.example.com\" is not a valid template");
    assert_eq!(operator.metric(r#"admissions_total{operation="create",result="denied",rule="provider""#), 1);
    until("kubectl explain", || {
        attempt("kubectl", &["explain", "externaldns.spec.suspend"], "").stdout.contains("Its records stay")
    });
}

fn defaults_are_stored_and_survive_an_update_that_omits_them() {
    let _operator = Operator::with(&json!({"clusterName": "blue"}));
    let created = try_create("pinned", &json!({"policy": "UpsertOnly"}));
    created.warns("spec.registry.ownerID: set to external-dns-pinned_blue");
    let stored = &created.body["spec"];
    assert_eq!(stored["registry"], json!({"ownerID": "external-dns-pinned_blue", "txtPrefix": "external-dns-"}));
    assert_eq!(stored["source"]["annotationPrefix"], "external-dns.alpha.kubernetes.io/");

    let replace = || attempt("kubectl", &["replace", "-f", "-"], resource("pinned", &json!({})).to_string());
    until("a replace between two status writes", || replace().code == 0);
    assert_eq!(&api::get(&resources::path("pinned")).unwrap()["spec"], stored);

    without_webhooks(|| drop(create("inherited", &json!({}))));
    resources::await_admission();
    assert_eq!(edit("inherited", &json!({"logLevel": "Debug"}))["spec"]["registry"], json!(null));
    resources::await_argument("inherited", "--txt-owner-id=external-dns-inherited");
}

fn a_guarded_change_needs_the_annotation_that_its_refusal_shows() {
    let _operator = Operator::start();
    create("guarded", &json!({"source": {"namespaces": ["default"]}}));
    let change = json!({"registry": {"ownerID": "blue"}, "source": {"namespaces": null}});
    let annotation = "registry.ownerID=blue,source.namespaces=*";
    try_edit("guarded", &change)
        .refuses("spec.registry.ownerID", &format!("{}: \"{annotation}\"", resources::CONFIRM))
        .refuses("spec.source.namespaces", "publishes every namespace");
    confirm("guarded", "registry.ownerID=green,source.namespaces=*");
    try_edit("guarded", &change).refuses("spec.registry.ownerID", "orphans the existing records");
    confirm("guarded", annotation);
    try_edit("guarded", &change).warns("this confirmed change orphans");
    resources::await_argument("guarded", "--txt-owner-id=blue");
}

fn a_second_owner_of_the_same_names_is_refused() {
    let _operator = Operator::start();
    let claim = |name: &str| json!({"registry": {"ownerID": "shared"}, "domains": [{"filterType": "Include", "matchType": "Exact", "name": name}]});
    create("first", &claim("example.com"));
    resources::deployment("first");
    try_create("second", &claim("a.example.com"))
        .refuses("spec.registry.ownerID", "the ExternalDNS first already uses");
    create("second", &claim("example.org"));
    try_edit("second", &claim("com")).refuses("spec.registry.ownerID", "the ExternalDNS first already uses");
}

fn what_has_not_arrived_earns_a_warning() {
    harness::stand_ins::ROUTE.remove();
    let _operator = Operator::start();
    let source = json!({"type": "OpenShiftRoute", "namespaces": ["default", "not-yet"]});
    try_create("early", &json!({"provider": {"aws": {"credentials": {"name": "later"}}}, "source": source}))
        .warns("the Secret external-dns-operator/later does not exist yet")
        .warns("spec.source.namespaces: does not exist yet: not-yet;")
        .warns("does not serve route.openshift.io/v1/routes yet");
}

fn an_old_invalid_resource_stays_editable() {
    let _operator = Operator::start();
    without_webhooks(|| drop(create("old", &json!({"zones": ["Z1", ""]}))));
    resources::await_admission();
    let labelled = api::call("PATCH", &resources::path("old"), &json!({"metadata": {"labels": {"a": "b"}}}));
    assert!(labelled.is_ok() && labelled.warnings.is_empty(), "{labelled:?}");
    try_edit("old", &json!({"zones": ["", "Z1", "Z2"]})).warns("spec.zones[0]: is blank");
    let worse = try_edit("old", &json!({"source": {"fqdnTemplate": ["{{"]}}));
    assert_eq!(
        worse.refuses("spec.source.fqdnTemplate[0]", "not a valid template").body["details"]["causes"].items().len(),
        1
    );
}

fn applying_twice_changes_nothing() {
    let namespaces = ["team-a", "team-b", "infra", "istio-system"];
    api::namespaces(&namespaces);
    harness::stand_ins::serve_sources();
    harness::stand_ins::serve_kinds(&["Gateway", "VirtualService"].map(|kind| ("networking.istio.io/v1", kind)).into());
    let operator = Operator::with(&json!({"managedNamespaces": namespaces, "clusterName": "blue"}));
    for side in ["--server-side=false", "--server-side=true"] {
        let files = "-f examples/providers -f examples/sources";
        let apply = || {
            shell(&format!("kubectl apply {side} {files}"));
            operator.settle();
            api::list(resources::COLLECTION)
                .iter()
                .map(|item| item["metadata"]["resourceVersion"].clone())
                .collect::<Vec<_>>()
        };
        assert_eq!(apply(), apply(), "{side}");
        assert_eq!(shell(&format!("kubectl diff {side} {files}")), "");
        for example in api::list(resources::COLLECTION) {
            resources::deployment(example["metadata"]["name"].text());
        }
        resources::delete_all();
    }
}

fn a_dead_webhook_blocks_no_deletion() {
    let mut operator = Operator::start();
    create("held", &json!({}));
    await_reason("held", "Ready", "Progressing");
    operator.process.terminate();
    assert_eq!(operator.process.wait(), 0);

    assert_contains(try_edit("held", &json!({"suspend": true})).body["message"].text(), "failed calling webhook");
    api::patch(&resources::path("held"), &json!({"metadata": {"finalizers": ["example.com/hold"]}}));
    api::delete(&resources::path("held"));
    api::patch(&resources::path("held"), &json!({"metadata": {"finalizers": null}}));
    assert_eq!(api::get(&resources::path("held")), None);
}
