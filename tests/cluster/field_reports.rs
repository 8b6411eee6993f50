//! Ways in which users of similar tools lost records, or were not told why they had none.

use harness::{
    Json, NAMESPACE, api, assert_contains,
    chart::merged,
    dns::{self, Server, await_address},
    node,
    operand::{self, ingress, publishing, service},
    process::shell,
    resources::{self, await_reason, condition, create, status, try_create},
    stand_ins::DNS_ENDPOINT,
    until, until_equal,
};
use serde_json::{Value, json};

use crate::runner::Need;

tests![
    a_filtered_out_dns_endpoint_costs_no_other_its_record,
    a_refused_transfer_is_reported,
    a_panic_shows_its_cause: [Need::Dialect(operand::V022)],
    pointers_follow_their_addresses: [Need::Dialect(operand::V022)],
    a_resource_made_again_beside_an_unreadable_namespace_deletes_nothing,
    a_new_ceiling_ends_publishing_from_outside_and_deletes_nothing,
];

fn delete_pods(resource: &str) {
    api::delete(&format!("{}?labelSelector=app.kubernetes.io/instance%3D{resource}", api::own("pods", "")));
}

fn a_filtered_out_dns_endpoint_costs_no_other_its_record() {
    let server = Server::bind();
    DNS_ENDPOINT.serve();
    operand::install(&json!({}));
    let endpoint = |name: &str, publish: &str| {
        let record = json!({"dnsName": format!("{name}.example.com"), "recordType": "A", "targets": ["192.0.2.1"]});
        let fields = json!({"metadata": {"annotations": {"publish": publish}}, "spec": {"endpoints": [record]}});
        api::apply(&DNS_ENDPOINT.object("default", name, &fields));
    };
    endpoint("wanted", "yes");
    create(
        "filtered",
        &publishing(&server, &json!({"type": "CRD", "annotationFilter": {"matchLabels": {"publish": "yes"}}})),
    );
    await_address("wanted", "192.0.2.1");

    endpoint("private", "no");
    let before = node::run_of("filtered");
    delete_pods("filtered");
    until("a new pod", || node::pods("filtered").len() == 1 && node::run_of("filtered") != before);
    endpoint("later", "yes");
    await_address("later", "192.0.2.1");
    assert_eq!((server.deletions("wanted"), dns::query("private.example.com", "A")), (Vec::new(), String::new()));
    endpoint("later", "no");
    await_address("later", "");
    api::delete("/apis/externaldns.k8s.io/v1alpha1/namespaces/default/dnsendpoints");
}

fn a_refused_transfer_is_reported() {
    let mut server = Server::bind_refusing_transfers("");
    operand::install(&json!({}));
    api::namespaces(&["blind"]);
    // A CNAME under an empty prefix, of which only v0.14 is warned.
    api::apply(&ingress("blind", "www", "www.example.com", "lb.example.org"));
    let mut spec = publishing(&server, &json!({"type": "Ingress", "namespaces": ["blind"]}));
    if operand::dialect() == operand::V022 {
        spec["registry"] = json!({"txtPrefix": ""});
    }
    create("blind", &spec);
    resources::await_cause("blind", "Synced", "ZoneNotListed", "may not allow transfers");
    assert_eq!(condition(&status("blind"), "Ready")["status"], "False");
    assert_eq!(dns::query("www.example.com", "CNAME"), "lb.example.org.");
    let events = api::list("/api/v1/namespaces/default/events?fieldSelector=involvedObject.name%3Dblind");
    assert!(events.iter().all(|event| event["reason"] != "ViewNotReady"), "a normal start raises no alarm");

    server.allow_transfers();
    api::delete("/apis/networking.k8s.io/v1/namespaces/blind/ingresses/www");
    await_reason("blind", "Ready", "Running");
    until_equal(|| dns::query("www.example.com", "CNAME"), &"");
}

fn a_panic_shows_its_cause() {
    let server = Server::bind();
    operand::install(&json!({}));
    api::namespaces(&["panics"]);
    service("panics", &format!("preview-{}", "x".repeat(52)));
    let source = json!({"namespaces": ["panics"], "hostnameAnnotation": "Allow", "fqdnTemplate": null});
    let template = "--fqdn-target-template={{.Name}}-{{.Namespace}}.example.com:192.0.2.1";
    let mut spec = merged(publishing(&server, &source), &json!({"extraArgs": [template]}));
    spec["source"]["fqdnTemplate"] = Value::Null;
    let created = try_create("panics", &spec);
    resources::await_cause("panics", "Ready", "OperandCrashing", "panic: runtime error");
    created.warns("over 63 characters");

    // The gate's view hides the object, and tells it why.
    resources::edit("panics", &json!({"safety": {"enabled": true}}));
    service("panics", "short");
    await_address("short-panics", "192.0.2.1");
    await_reason("panics", "Ready", "Running");
}

fn pointers_follow_their_addresses() {
    let server = Server::bind();
    operand::install(&json!({}));
    api::namespaces(&["reverse"]);
    let settings = json!({
        "provider": {"rfc2136": {"zones": ["example.com", dns::REVERSE_ZONE]}},
        "extraArgs": ["--create-ptr"],
        "recordTypes": ["A", "PTR"],
        "safety": {"deletionDelaySeconds": 0},
    });
    create("reverse", &merged(publishing(&server, &json!({"type": "Ingress", "namespaces": ["reverse"]})), &settings));
    let point = |label: &str, host: u8| {
        api::apply(&ingress("reverse", label, &format!("{label}.example.com"), &format!("192.0.2.{host}")))
    };
    let pointers = || [7, 8, 200].map(|host| dns::query(&format!("{host}.{}", dns::REVERSE_ZONE), "PTR"));
    point("old", 200);
    point("vm", 7);
    until_equal(pointers, &["vm.example.com.", "", "old.example.com."]);
    until_equal(|| status("reverse")["records"]["examples"][0]["reason"].clone(), &"Unowned");
    let path = api::path_of(&point("vm", 8));
    until_equal(pointers, &["", "vm.example.com.", "old.example.com."]);
    api::delete(&path);
    until_equal(pointers, &["", "", "old.example.com."]);
    api::delete("/apis/networking.k8s.io/v1/namespaces/reverse/ingresses");
}

fn a_resource_made_again_beside_an_unreadable_namespace_deletes_nothing() {
    let server = Server::bind();
    let both = ["again-a", "again-b"];
    api::namespaces(&both);
    let values = json!({"managedNamespaces": both});
    operand::install(&values);
    let spec = publishing(&server, &json!({"namespaces": both}));
    create("again", &spec);
    both.iter().for_each(|name| await_address(name, &service(name, name)));

    let binding = format!("/apis/rbac.authorization.k8s.io/v1/namespaces/again-b/rolebindings/{NAMESPACE}");
    api::delete(&binding);
    delete_pods(NAMESPACE);
    shell("kubectl delete externaldns again --cascade=foreground");
    until("the operator to be back", || try_create("again", &spec).is_ok());
    await_address("meanwhile", &service("again-a", "meanwhile"));
    assert_eq!(server.deletions("again-b"), [""; 0]);
    assert_contains(&await_reason("again", "Ready", "NamespaceForbidden"), "none is deleted meanwhile");

    api::delete("/api/v1/namespaces/again-a/services/meanwhile");
    operand::install(&values);
    await_address("meanwhile", "");
    assert_eq!(server.deletions("again-b"), [""; 0]);

    await_reason("again", "Ready", "Running");
    node::kill_container(&node::pods("again")[0]["status"]["initContainerStatuses"][0]);
    until("the view to be back", || {
        assert_ne!(condition(&status("again"), "Ready")["reason"], "OperandCrashing");
        let view = &node::pods("again")[0]["status"]["initContainerStatuses"][0];
        view["restartCount"] == 1 && view["ready"] == true
    });
}

fn a_new_ceiling_ends_publishing_from_outside_and_deletes_nothing() {
    let server = Server::bind();
    api::namespaces(&["capped-in", "capped-out"]);
    operand::install(&json!({}));
    create("capped", &publishing(&server, &json!({})));
    await_address("before", &service("capped-out", "before"));
    let pod = node::pods("capped")[0]["metadata"]["uid"].take();

    operand::install(&json!({"managedNamespaces": ["capped-in"]}));
    until("a new pod", || node::pods("capped").iter().all(|other| other["metadata"]["uid"] != pod));
    service("capped-out", "after");
    resources::edit("capped", &json!({"source": {"namespaces": ["capped-in"]}, "policy": "UpsertOnly"}));
    await_address("within", &service("capped-in", "within"));
    assert_eq!((server.deletions("before"), dns::query("after.example.com", "A")), (Vec::new(), String::new()));
    assert_eq!(status("capped")["sources"].text(), "Service");
}
