//! What the gate's speed must not cost: a scope that changes under a running pod, and a listing that has aged.

use harness::{
    Json, api,
    dns::{self, Server, await_address, update_zone},
    gate::{addresses, gated, hosts, ingresses_of},
    node,
    operand::{self, install, publishing},
    process::shell,
    resources::{await_reason, create, edit, status},
    until, until_equal,
};
use serde_json::json;

tests![namespaces_join_and_leave_a_running_pod, an_aged_listing_causes_no_wrong_write];

fn publish(namespace: &str, label: &str, address: &str) {
    api::apply(&operand::ingress(namespace, label, &format!("{label}.example.com"), address));
}

fn deleted_names(resource: &str) -> Vec<String> {
    let history = shell(&format!("{} history {resource} -o json", harness::binary().display()));
    let history: serde_json::Value = serde_json::from_str(&history).unwrap();
    let changes = history.items().iter().flat_map(|entry| entry["changes"].items());
    let deletions = changes.filter(|change| change["action"] == "Delete");
    deletions.map(|change| change["name"].as_str().unwrap().into()).collect()
}

fn namespaces_join_and_leave_a_running_pod() {
    const NAME: &str = "live-scope";
    const ROLE: &str = "/apis/rbac.authorization.k8s.io/v1/clusterroles/external-dns-source-ingress";
    let server = Server::bind();
    install(&json!({}));
    api::namespaces(&["live-a", "live-b", "live-c"]);
    // The same names in two namespaces, as in a move. With no delay and no limit, half a change would delete them.
    for namespace in ["live-a", "live-b"] {
        hosts(namespace, "example.com", 1..30);
        publish(namespace, namespace, "192.0.2.100");
    }
    publish("live-c", "live-c", "192.0.2.100");
    let safety = json!({"deletionDelaySeconds": 0, "transient": ["*.example.com"]});
    create(NAME, &gated(publishing(&server, &ingresses_of(&["live-a"])), &safety));
    until_equal(addresses, &29);
    await_reason(NAME, "Ready", "Running");
    let (run, choose) = (node::run_of(NAME), |names: &[&str]| edit(NAME, &json!({"source": {"namespaces": names}})));

    choose(&["live-a", "live-c"]);
    await_address("live-c", "192.0.2.100");

    // An open watch outlives its permission, so only the namespace that joins is unreadable.
    let rules = api::get(ROLE).unwrap()["rules"].take();
    api::patch(ROLE, &json!({"rules": []}));
    choose(&["live-b", "live-c"]);
    until("the refusal", || node::logs(NAME).contains("cannot read a namespace that is to join"));
    publish("live-c", "meanwhile", "192.0.2.101");
    await_address("meanwhile", "192.0.2.101");
    assert_eq!(dns::query("live-a.example.com", "A"), "192.0.2.100");
    assert_eq!(server.deletions(""), [""; 0]);

    api::patch(ROLE, &json!({"rules": rules}));
    await_address("live-b", "192.0.2.100");
    await_address("live-a", "");
    assert_eq!(deleted_names(NAME), ["live-a.example.com"]);

    // Another namespace keeps the collector reading, so each change of scope comes in the midst of one.
    let mut tick = 0;
    for (namespace, left) in [("live-a", "live-b"), ("live-b", "live-a")].repeat(2) {
        choose(&[namespace, "live-c"]);
        until("the move", || {
            tick += 1;
            publish("live-c", &format!("tick-{tick}"), "192.0.2.103");
            [namespace, left].map(|label| dns::query(&format!("{label}.example.com"), "A")) == ["192.0.2.100", ""]
        });
    }
    assert_eq!(deleted_names(NAME).iter().find(|name| !name.starts_with("live-")), None);
    assert_eq!((addresses(), node::run_of(NAME)), (29, run));
    assert_eq!(status(NAME)["namespaces"], json!(["live-b", "live-c"]));

    // A sidecar that starts again has the present scope, not the pod's first.
    node::kill(NAME, "view");
    publish("live-b", "later", "192.0.2.102");
    await_address("later", "192.0.2.102");
    assert_eq!([dns::query("live-a.example.com", "A"), dns::query("live-b.example.com", "A")], ["", "192.0.2.100"]);
}

fn an_aged_listing_causes_no_wrong_write() {
    const NAME: &str = "aged";
    let server = Server::bind();
    install(&json!({}));
    api::namespaces(&[NAME]);
    publish(NAME, "given", "192.0.2.1");
    let mut spec = gated(publishing(&server, &ingresses_of(&[NAME])), &json!({}));
    spec["intervalSeconds"] = 3600.into();
    create(NAME, &spec);
    until("the read-back", || status(NAME)["records"]["published"] == 1);

    let mark = dns::records().into_iter().find(|line| line.contains("a-given TXT")).unwrap();
    let mark = format!("{}.example.com", mark.split(' ').next().unwrap());
    update_zone(&format!(
        "update add hand.example.com 60 A 198.51.100.1\nupdate delete {mark} TXT\n\
         update add {mark} 60 TXT \"heritage=external-dns,external-dns/owner=another\""
    ));
    let before = dns::records();
    publish(NAME, "hand", "192.0.2.2");
    publish(NAME, "given", "192.0.2.3");
    publish(NAME, "fresh", "192.0.2.4");
    await_address("fresh", "192.0.2.4");
    assert_eq!(dns::records().into_iter().filter(|line| !line.contains("fresh")).collect::<Vec<_>>(), before);
}
