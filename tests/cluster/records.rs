//! Each source's records, written by a real external-dns to BIND and PowerDNS, and read back.

use harness::{
    api, assert_contains,
    chart::merged,
    dns::{self, Server, await_address},
    gate::gated,
    operand::{self, install, publishing, service},
    resources::{self, await_reason, create},
    stand_ins, until,
};
use serde_json::{Value, json};

tests![
    a_service_resolves_until_it_is_deleted,
    every_source_creates_updates_and_deletes,
    powerdns_records_are_created_updated_and_deleted,
];

fn a_service_resolves_until_it_is_deleted() {
    let server = Server::bind();
    install(&json!({}));
    create("bind", &publishing(&server, &json!({})));
    await_address("web", &service("default", "web"));
    assert_contains(&dns::query("external-dns-a-web.example.com", "TXT"), "external-dns/owner=external-dns-bind,");
    await_reason("bind", "Synced", "Synced");
    api::delete("/api/v1/namespaces/default/services/web");
    await_address("web", "");
}

/// An object of each source, which points LABEL-KIND.example.com at the address.
fn objects(namespace: &str, label: &str, address: &str) -> [Value; 5] {
    let host = |kind: &str| format!("{label}-{kind}.example.com");
    let hostname = json!({"external-dns.alpha.kubernetes.io/hostname": host("service")});
    let exposed =
        json!({"metadata": {"annotations": hostname}, "spec": {"type": "LoadBalancer", "externalIPs": [address]}});
    let endpoints = json!({"spec": {"endpoints": [{"dnsName": host("crd"), "recordType": "A", "targets": [address]}]}});
    let listener =
        json!({"name": "web", "port": 80, "protocol": "HTTP", "allowedRoutes": {"namespaces": {"from": "All"}}});
    let gateway =
        json!({"spec": {"listeners": [listener]}, "status": {"addresses": [{"type": "IPAddress", "value": address}]}});
    let parent = json!({"name": label, "namespace": "infra"});
    let accepted = json!({"type": "Accepted", "status": "True", "reason": "Accepted", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"});
    let route = json!({"spec": {"hostnames": [host("route")], "parentRefs": [parent]}, "status": {"parents": [{"parentRef": parent, "conditions": [accepted]}]}});
    [
        operand::ingress(namespace, label, &host("ingress"), address),
        stand_ins::DNS_ENDPOINT.object(namespace, label, &endpoints),
        stand_ins::HTTP_ROUTE.object(namespace, label, &route),
        stand_ins::GATEWAY.object("infra", label, &gateway),
        merged(api::service(namespace, label, &json!({})), &exposed),
    ]
}

fn assert_full_cycle(label: &str) {
    let await_all = |address: &str| {
        ["ingress", "service", "crd", "route"]
            .iter()
            .for_each(|kind| await_address(&format!("{label}-{kind}"), address));
    };
    for address in ["192.0.2.1", "192.0.2.2"] {
        let stored = objects("src-in", label, address).map(|object| api::apply(&object));
        await_all(address);
        until("the DNSEndpoint's status", || {
            api::get(&api::path_of(&stored[1])).unwrap()["status"]["observedGeneration"]
                == stored[1]["metadata"]["generation"]
        });
    }
    objects("src-in", label, "").iter().for_each(|object| api::delete(&api::path_of(object)));
    await_all("");
}

fn four_sources() -> Value {
    stand_ins::serve_sources();
    api::namespaces(&["src-in", "src-out", "infra"]);
    json!({
        "type": "Ingress",
        "additionalTypes": ["Service", "CRD", "GatewayHTTPRoute"],
        "service": {"serviceType": ["LoadBalancer"]},
        "hostnameAnnotation": "Allow",
    })
}

fn every_source_creates_updates_and_deletes() {
    let (server, source) = (Server::bind(), four_sources());
    install(&json!({}));
    for object in objects("src-out", "outside", "192.0.2.9") {
        api::apply(&object);
    }
    let scope = json!({"namespaces": ["src-in", "default"], "gateway": {"namespaces": ["infra"]}});
    create("scoped", &publishing(&server, &merged(source.clone(), &scope)));
    assert_full_cycle("scoped");
    assert!(!server.process.log().contains("outside-"));
    api::delete(&resources::path("scoped"));

    create("unscoped", &publishing(&server, &source));
    await_address("outside-route", "192.0.2.9");
    assert_full_cycle("unscoped");

    resources::edit("unscoped", &gated(json!({}), &json!({"deletionDelaySeconds": 0, "maxDeletions": 100})));
    resources::await_argument("unscoped", "--interval=100ms");
    await_reason("unscoped", "Ready", "Running");
    assert_full_cycle("gated");
    assert_eq!(server.deletions("outside-route"), [""; 0]);
}

fn powerdns_records_are_created_updated_and_deleted() {
    let (server, source) = (Server::power_dns(), four_sources());
    install(&json!({}));
    create("powerdns", &publishing(&server, &source));
    assert_full_cycle("pdns");
}
