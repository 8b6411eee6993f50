//! A real external-dns behind the view: records follow the scope, and survive faults.

use harness::{
    Json, NAMESPACE, api,
    dns::{self, Server, await_address},
    node,
    operand::{install, publishing, service},
    process::{attempt, shell},
    resources::{self, await_reason, await_scope, create, edit},
    until,
};
use serde_json::json;

tests![one_process_follows_a_namespace_selector, no_fault_deletes_a_record];

fn one_process_follows_a_namespace_selector() {
    let server = Server::bind();
    install(&json!({}));
    let public = json!({"dns": "public"});
    let [a, b, c] = [("sel-a", &public), ("sel-b", &public), ("sel-c", &json!({}))].map(|(name, labels)| {
        api::namespace(name, labels);
        service(name, name)
    });
    create("selected", &publishing(&server, &json!({"namespaceSelector": {"matchLabels": public}})));
    await_address("sel-a", &a);
    await_address("sel-b", &b);
    assert_eq!(dns::query("sel-c.example.com", "A"), "");
    assert_eq!(resources::template("selected")["spec"]["containers"].items().len(), 1);

    api::namespace("sel-c", &public);
    await_address("sel-c", &c);
    api::namespace("sel-b", &json!({}));
    await_address("sel-b", "");
    edit("selected", &json!({"source": {"namespaceSelector": null, "namespaces": ["sel-a", "sel-b", "sel-c"]}}));
    await_address("sel-b", &b);
    resources::confirm("selected", "source.namespaces=*");
    edit("selected", &json!({"source": {"namespaces": null}}));
    await_address("everywhere", &service("kube-public", "everywhere"));
    assert_eq!([server.deletions("sel-a"), server.deletions("sel-c")].concat(), [""; 0]);
    assert!(!server.deletions("sel-b").is_empty());
}

fn no_fault_deletes_a_record() {
    let server = Server::bind();
    let all = ["fault-a", "fault-b", "fault-stuck"];
    api::namespaces(&all);
    install(&json!({"managedNamespaces": all}));
    let addresses = all.map(|name| service(name, name));
    create("faults", &publishing(&server, &json!({"namespaces": all})));
    all.iter().zip(&addresses).for_each(|(name, address)| await_address(name, address));
    // A new record shows that a whole sync has run since the fault.
    let assert_syncs = |label: &str| {
        await_address(label, &service("fault-a", label));
        assert_eq!([server.deletions("fault-a"), server.deletions("fault-b")].concat(), [""; 0], "after {label}");
    };
    let kill_view = || node::kill_container(&node::pods("faults")[0]["status"]["initContainerStatuses"][0]);

    api::restart_api_server(|| harness::pause(3000));
    assert_syncs("api-server-restarted");
    kill_view();
    assert_syncs("view-killed");

    let mut blocker = api::service("fault-stuck", "blocker", &json!({}));
    blocker["metadata"]["finalizers"] = json!(["example.com/never"]);
    api::apply(&blocker);
    api::delete("/api/v1/namespaces/fault-stuck");
    await_scope("faults", &["fault-a", "fault-b"]);
    await_address("fault-stuck", "");
    assert_syncs("namespace-stuck");

    shell(&format!("kubectl scale deployment {NAMESPACE} --namespace {NAMESPACE} --replicas=0"));
    until("the operator to stop", || node::pods(NAMESPACE).is_empty());
    api::delete(
        "/apis/rbac.authorization.k8s.io/v1/namespaces/fault-b/rolebindings?labelSelector=app.kubernetes.io/instance%3Dfaults",
    );
    kill_view();
    let view_log =
        || attempt("kubectl", &["logs", "-n", NAMESPACE, "deployment/external-dns-faults", "-c", "view"], "").stdout;
    until("the view to be refused", || view_log().contains("cannot read a namespace"));
    // Long enough for a sync on the interval.
    harness::pause(65_000);
    shell(&format!("kubectl scale deployment {NAMESPACE} --namespace {NAMESPACE} --replicas=1"));
    assert_syncs("binding-removed");

    install(&json!({"managedNamespaces": ["fault-a"]}));
    await_reason("faults", "Stalled", "OutsideCeiling");
    until("the view to be refused", || resources::deployment("faults")["status"]["availableReplicas"].is_null());
    assert_syncs("ceiling-changed");
}
