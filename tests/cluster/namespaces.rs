//! Namespace lists, selectors and the ceiling, with the RBAC that goes with them.

use harness::{
    Json, LEGACY_IMAGE, NAMESPACE, api, assert_contains,
    operator::Operator,
    process::attempt,
    resources::{
        self, await_reason, await_replicas, await_scope, bindings, create, edit, template, try_create, try_edit,
    },
    until, until_equal,
};
use serde_json::{Value, json};

tests![
    permissions_without_a_ceiling,
    permissions_under_a_ceiling,
    the_scope_follows_labels_and_edits,
    the_ceiling_is_filled_in_and_enforced,
    a_broken_namespace_affects_only_itself,
    a_shrunken_ceiling_revokes_access_and_stalls_what_asks_for_more,
];

/// Each row is `yes` or `no`, then the arguments of `kubectl auth can-i`.
#[track_caller]
fn assert_can(account: &str, table: &str) {
    let user = format!("--as=system:serviceaccount:{NAMESPACE}:{account}");
    for row in table.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let words: Vec<&str> = row.split_whitespace().collect();
        let ask = || attempt("kubectl", &[&["auth", "can-i", &user], &words[1..]].concat(), "").stdout;
        until(&format!("{account}: {row}"), || ask().split_whitespace().next() == Some(words[0]));
    }
}

const OPERATOR_ALWAYS: &str = "
    yes get secrets -n external-dns-operator
    no  get secrets -n team-a
    no  list secrets -A
    no  list services -n team-a
    no  create deployments -n team-a
    no  escalate clusterroles
    no  create clusterroles
    no  bind clusterroles/cluster-admin -A
    no  update externaldnses
    no  list events -n default
    yes bind clusterroles/external-dns-source-nodes -A
    yes bind clusterroles/external-dns-source-service -n team-a
    yes create rolebindings -n team-a";

fn permissions_without_a_ceiling() {
    api::namespaces(&["team-a", "team-b", "infra"]);
    harness::stand_ins::serve_sources();
    let _operator = Operator::start();
    assert_can(NAMESPACE, OPERATOR_ALWAYS);
    assert_can(NAMESPACE, "yes create rolebindings -n team-b \n yes bind clusterroles/external-dns-source-service -A");

    create("all", &json!({}));
    assert_can(
        "external-dns-all",
        "yes watch services -A \n no list pods -A \n no list nodes \n no list secrets -n team-a",
    );
    let source = json!({"type": "GatewayHTTPRoute", "additionalTypes": ["CRD"], "namespaces": ["team-a"], "gateway": {"namespaces": ["infra"]}});
    create("some", &json!({"source": source}));
    assert_can(
        "external-dns-some",
        "yes watch httproutes -n team-a
         no  list httproutes -n infra
         no  list httproutes -A
         no  list grpcroutes -n team-a
         yes watch gateways -n infra
         no  list gateways -n team-a
         yes list namespaces
         yes update dnsendpoints --subresource=status -n team-a
         no  update dnsendpoints -n team-a
         no  list services -n team-a",
    );
}

fn permissions_under_a_ceiling() {
    api::namespaces(&["team-a", "team-b"]);
    let _operator = Operator::with(&json!({"managedNamespaces": ["team-a"], "externalDNS": {"image": LEGACY_IMAGE}}));
    assert_can(NAMESPACE, OPERATOR_ALWAYS);
    assert_can(
        NAMESPACE,
        "no list rolebindings -A
         no list rolebindings -n team-b
         no create rolebindings -n team-b
         no bind clusterroles/external-dns-source-service -n team-b
         no bind clusterroles/external-dns-source-service -A",
    );
    create("capped", &json!({}));
    assert_can(
        "external-dns-capped",
        "yes watch services -n team-a
         yes list endpoints -n team-a
         no  list endpointslices -n team-a
         yes list nodes
         no  list services -n team-b
         no  list services -n external-dns-operator
         no  list services -A",
    );
    let binding = api::get(
        "/apis/rbac.authorization.k8s.io/v1/namespaces/team-a/rolebindings/external-dns:capped:service-endpoints",
    );
    let owners = binding.unwrap()["metadata"]["ownerReferences"].take();
    assert_eq!(owners.items().iter().map(|owner| owner["kind"].text()).collect::<Vec<_>>(), ["Role"]);
    api::delete(&resources::path("capped"));
    until("the bindings to go", || bindings("capped").is_empty());
}

fn the_scope_follows_labels_and_edits() {
    let _operator = Operator::start();
    let (public, private) = (json!({"dns": "follow"}), json!({}));
    api::namespace("one", &public);
    api::namespace("two", &private);
    create("follow", &json!({}));
    until_equal(|| bindings("follow"), &["*/service"]);
    assert_eq!(resources::status("follow")["namespaces"], Value::Null);

    edit("follow", &json!({"source": {"namespaceSelector": {"matchLabels": public}}}));
    await_scope("follow", &["one"]);
    api::namespace("two", &public);
    await_scope("follow", &["one", "two"]);
    try_edit("follow", &json!({"source": {"namespaces": [" Two,default", "two"]}}))
        .warns("records from the namespaces one will be deleted");
    await_scope("follow", &["two"]);
    until_equal(|| bindings("follow"), &["two/service"]);

    api::namespace("two", &private);
    assert_contains(&await_reason("follow", "Reconciling", "NoNamespaces"), "its records stay");
    await_scope("follow", &[]);
    await_replicas("follow", 0);
    api::namespace("two", &public);
    await_replicas("follow", 1);
    resources::await_argument("follow", "--txt-owner-id=external-dns-follow");
}

fn the_ceiling_is_filled_in_and_enforced() {
    api::namespaces(&["team-a", "team-b"]);
    let _operator = Operator::with(&json!({"managedNamespaces": ["Team-B, team-a", "team-b,"]}));
    try_create("outside", &json!({"source": {"namespaces": ["team-a", "default"]}}))
        .refuses("spec.source.namespaces[1]", "default is not one of the operator's namespaces (team-a, team-b)");
    let filled = try_create("filled", &json!({}));
    assert_eq!(
        filled.warns("set to the operator's namespaces").body["spec"]["source"]["namespaces"],
        json!(["team-a", "team-b"])
    );
    assert_eq!(edit("filled", &json!({"source": {"namespaces": null}}))["spec"], filled.body["spec"]);
    let selecting = edit("filled", &json!({"source": {"namespaceSelector": {}}}));
    assert_eq!(selecting["spec"]["source"]["namespaces"], Value::Null);
    await_reason("filled", "NamespacesResolved", "NamespacesResolved");
    await_scope("filled", &["team-a", "team-b"]);
}

fn a_broken_namespace_affects_only_itself() {
    api::namespaces(&["team-a", "fragile"]);
    let values = json!({"managedNamespaces": ["team-a", "fragile"]});
    let mut operator = Operator::with(&values);
    let await_health = |operator: &Operator, healthy: u64| {
        until_equal(|| operator.metric(r#"namespace_healthy{managed_namespace="fragile"}"#), &healthy);
    };
    let chart = harness::chart::template(&values);
    let restore_access = || {
        chart
            .iter()
            .filter(|object| object["metadata"]["namespace"] == "fragile")
            .for_each(|object| drop(api::apply(object)));
    };
    create("joined", &json!({}));
    await_scope("joined", &["fragile", "team-a"]);
    let running = template("joined");

    api::delete("/apis/rbac.authorization.k8s.io/v1/namespaces/fragile/roles/external-dns-operator");
    await_health(&operator, 0);
    assert_contains(
        &await_reason("joined", "NamespacesResolved", "NamespaceForbidden"),
        "cannot give access to fragile",
    );
    operator.restart();
    create("late", &json!({}));
    await_scope("late", &["team-a"]);
    edit("joined", &json!({"logLevel": "Debug"}));
    await_reason("joined", "Ready", "NamespaceForbidden");
    assert_eq!(template("joined"), running, "the namespace does not leave, and the pod that reads it is not replaced");
    restore_access();
    resources::await_argument("joined", "--log-level=debug");
    await_scope("late", &["fragile", "team-a"]);
    await_health(&operator, 1);

    api::delete("/api/v1/namespaces/fragile");
    await_scope("joined", &["team-a"]);
    assert_contains(&await_reason("joined", "NamespacesResolved", "NamespaceNotFound"), "fragile");
    until("the namespace to go", || api::get("/api/v1/namespaces/fragile").is_none());
    await_health(&operator, 0);
    api::namespaces(&["fragile"]);
    restore_access();
    await_scope("joined", &["fragile", "team-a"]);
    // Helm must find its own objects here, or none.
    chart
        .iter()
        .filter(|object| object["metadata"]["namespace"] == "fragile")
        .for_each(|object| api::delete(&api::path_of(object)));
}

fn a_shrunken_ceiling_revokes_access_and_stalls_what_asks_for_more() {
    api::namespaces(&["team-a", "team-b"]);
    let operator = Operator::start();
    create("unscoped", &json!({}));
    let unscoped = template("unscoped");
    drop(operator);

    let operator = Operator::with(&json!({"managedNamespaces": ["team-a", "team-b"]}));
    await_reason("unscoped", "Stalled", "OutsideCeiling");
    create("listing", &json!({}));
    create("following", &json!({"source": {"namespaceSelector": {}}}));
    await_scope("listing", &["team-a", "team-b"]);
    await_scope("following", &["team-a", "team-b"]);
    let listing = template("listing");
    drop(operator);

    let _operator = Operator::with(&json!({"managedNamespaces": ["team-a"]}));
    assert_contains(
        &await_reason("listing", "Stalled", "OutsideCeiling"),
        "team-b is not one of the operator's namespaces",
    );
    await_scope("following", &["team-a"]);
    until_equal(|| bindings("listing"), &["team-a/service"]);
    assert_eq!((template("listing"), template("unscoped")), (listing, unscoped));
    edit("listing", &json!({"source": {"namespaces": ["team-a"]}}));
    await_scope("listing", &["team-a"]);
}
