//! Cluster-wide bindings, once there are so many that operands share them.

use harness::{
    Json, NAMESPACE, api,
    operator::Operator,
    process::attempt,
    resources::{self, create, edit},
    until, until_equal,
};
use serde_json::{Value, json};

tests![operands_share_a_binding_and_gain_no_right];

const BINDINGS: &str = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings";
const SHARED: &str = "external-dns-shared:service:0";

fn may_list(resource: &str, plural: &str) -> bool {
    let account = format!("--as=system:serviceaccount:{NAMESPACE}:external-dns-{resource}");
    attempt("kubectl", &["auth", "can-i", "list", plural, "--all-namespaces", &account], "").code == 0
}

fn subjects() -> Vec<String> {
    let binding = api::get(&format!("{BINDINGS}/{SHARED}")).unwrap_or_default();
    let all = binding["subjects"].as_array().into_iter().flatten();
    harness::dns::sorted(all.map(|subject| subject["name"].text().replace("external-dns-", "")).collect())
}

fn operands_share_a_binding_and_gain_no_right() {
    let mut operator = Operator::start();
    create("early", &json!({}));
    until("its own binding", || !resources::bindings("early").is_empty());
    for index in 0..200 {
        let labels = json!({"app.kubernetes.io/managed-by": NAMESPACE, "filler": "yes"});
        let role = json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "none"});
        let filler = json!({"metadata": {"name": format!("filler-{index}"), "labels": labels}, "roleRef": role});
        api::call("POST", BINDINGS, &filler).ok();
    }
    operator.settle();
    ["one", "two", "three", "four"].iter().for_each(|name| drop(create(name, &json!({}))));
    create("ingress", &json!({"source": {"type": "Ingress", "hostnameAnnotation": "Allow"}}));
    until_equal(subjects, &["four", "one", "three", "two"]);
    until("the other role", || may_list("ingress", "ingresses"));
    assert_eq!(resources::bindings("one"), [""; 0]);
    assert!(may_list("one", "services") && may_list("early", "services"));
    assert!(!may_list("one", "ingresses") && !may_list("ingress", "services"));

    // A stranger is dropped, and a member is put back.
    let mut listed: Vec<Value> = api::get(&format!("{BINDINGS}/{SHARED}")).unwrap()["subjects"].items().to_vec();
    listed[0] = json!({"kind": "User", "name": "stranger", "apiGroup": "rbac.authorization.k8s.io"});
    api::patch(&format!("{BINDINGS}/{SHARED}"), &json!({"subjects": listed}));
    until_equal(subjects, &["four", "one", "three", "two"]);

    api::namespaces(&["narrow"]);
    edit("one", &json!({"source": {"namespaces": ["narrow"]}}));
    api::delete(&resources::path("two"));
    until_equal(subjects, &["four", "three"]);
    until("the right to end", || !may_list("one", "services"));

    operator.process.kill();
    api::delete(&resources::path("three"));
    operator.restart();
    until_equal(subjects, &["four"]);
    operator.settle();
    let audit = api::Audit::from_now();
    operator.restart();
    operator.settle();
    assert_eq!(audit.writes(), [""; 0]);

    api::delete(&format!("{BINDINGS}?labelSelector=filler"));
    resources::delete_all();
    until("the shared binding to go", || api::get(&format!("{BINDINGS}/{SHARED}")).is_none());
}
