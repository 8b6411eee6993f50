//! Teams that share one zone.

use harness::{
    api, assert_contains,
    chart::merged,
    dns::{self, Server, await_address},
    gate::{approve, await_plan, gated},
    names::{PREFIX, await_event, await_state, endpoint, events, point, service},
    node,
    operand::{self, install, publishing},
    resources::{self, await_reason, create, edit, try_edit},
    stand_ins::{self, GATEWAY, HTTP_ROUTE},
    until, until_equal,
};
use serde_json::{Value, json};

tests![a_name_stays_with_its_tenant_however_it_is_asked_for];

const NAME: &str = "shared";
const ROGUE: &str = "192.0.2.66";

fn tenants(web: &[&str]) -> Value {
    json!({"tenants": [
        {"namespaces": web, "domains": ["example.com"]},
        {"namespaceSelector": {"matchLabels": {"tier": "app"}}, "domains": ["{namespace}.apps.example.com"]},
    ]})
}

fn a_name_stays_with_its_tenant_however_it_is_asked_for() {
    let server = Server::bind();
    stand_ins::serve_sources();
    let ceiling = ["web", "copy", "rogue"];
    api::namespaces(&ceiling);
    api::namespace("rogue", &json!({"tier": "app"}));
    install(&json!({"managedNamespaces": ceiling}));
    let source = json!({
        "type": "Ingress",
        "additionalTypes": ["Service", "CRD", "GatewayHTTPRoute"],
        "hostnameAnnotation": "Allow",
        "fqdnTemplate": ["{{if .Labels.host}}{{.Labels.host}}{{end}}.example.com"],
        "labelFilter": null,
    });
    let shop = point("web", "shop", "192.0.2.1");
    let spec = gated(publishing(&server, &source), &json!({"deletionDelaySeconds": 5, "maxDeletions": 1}));
    create(NAME, &merged(spec, &json!({"recordTypes": ["A", "CNAME", "TXT", "NS"]})));
    await_address("shop", "192.0.2.1");

    // Without tenants, sharing is legal.
    point("copy", "shop", "192.0.2.2");
    ["web", "copy"].iter().for_each(|namespace| drop(await_event(namespace, "Ingress/shop NameShared")));
    try_edit(NAME, &tenants(&["web", "copy"])).warns("records that no entry allows");
    await_state(NAME, "shop.example.com", "ingress/copy/shop", "NameTaken");
    await_address("shop", "192.0.2.1");
    assert!(!await_event("copy", "Ingress/shop NameTaken").contains("web"));

    ask_in_every_way();
    assert!(server.process.log().lines().all(|line| !line.contains(ROGUE) || line.contains(".rogue.apps.")));

    // The holder keeps its name across a restart and a replacement, and then hands it over with no gap.
    let deletions = server.deletions("shop").len();
    api::delete(&api::own("pods", node::pods(NAME)[0]["metadata"]["name"].as_str().unwrap()));
    point("web", "after", "192.0.2.3");
    await_address("after", "192.0.2.3");
    assert_eq!(
        (dns::query("shop.example.com", "A").as_str(), server.deletions("shop").len()),
        ("192.0.2.1", deletions)
    );
    api::delete(&shop);
    until("the handover", || {
        let address = dns::query("shop.example.com", "A");
        assert_ne!(address, "");
        address == "192.0.2.2"
    });
    point("web", "shop", "192.0.2.1");
    await_state(NAME, "shop.example.com", "ingress/web/shop", "NameTaken");

    // Withdrawn records pass through the gate.
    edit(NAME, &tenants(&["copy"]));
    await_state(NAME, "after.example.com", "ingress/web/after", "NotAllowed");
    let plan = await_plan(NAME, "ResourceEdited", 1);
    assert_eq!(dns::query("after.example.com", "A"), "192.0.2.3");
    approve(NAME, &plan);
    await_address("after", "");
    await_reason(NAME, "Ready", "Running");
    until_equal(|| resources::bindings(NAME).iter().filter(|binding| binding.contains("events")).count(), &3);
}

fn ask_in_every_way() {
    let ingress = |name: &str, more: Value| {
        api::apply(&merged(operand::ingress("rogue", name, "own.rogue.apps.example.com", ROGUE), &more))
    };
    ingress(
        "rules",
        json!({"spec": {"rules": [{"host": "shop.example.com"}, {"host": "beside.rogue.apps.example.com"}]}}),
    );
    ingress("tls", json!({"spec": {"tls": [{"hosts": ["shop.example.com"]}]}}));
    ingress("wild", json!({"spec": {"rules": [{"host": "*.example.com"}, {"host": "*.rogue.apps.example.com"}]}}));
    let forged = json!({format!("{PREFIX}hostname"): "SHOP.Example.com.", format!("{PREFIX}set-identifier"): "gate:ingress/web/shop|"});
    ingress(
        "annotated",
        json!({"metadata": {"annotations": forged}, "spec": {"rules": [{"host": "shop.example.com"}]}}),
    );
    api::apply(&service("rogue", "internal", &[("internal-hostname", "shop.example.com"), ("target", ROGUE)]));
    api::apply(&merged(
        service("rogue", "templated", &[("target", ROGUE)]),
        &json!({"metadata": {"labels": {"host": "shop"}}}),
    ));
    let listeners = json!([{"name": "http", "port": 80, "protocol": "HTTP", "hostname": "shop.example.com", "allowedRoutes": {"namespaces": {"from": "Same"}}}]);
    let status = json!({"addresses": [{"type": "IPAddress", "value": ROGUE}]});
    api::apply(&GATEWAY.object("rogue", "edge", &json!({"spec": {"listeners": listeners}, "status": status})));
    let accepted = json!({"type": "Accepted", "status": "True", "reason": "Accepted", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"});
    let status = json!({"parents": [{"parentRef": {"name": "edge"}, "conditions": [accepted]}]});
    api::apply(&HTTP_ROUTE.object(
        "rogue",
        "heir",
        &json!({"spec": {"parentRefs": [{"name": "edge"}]}, "status": status}),
    ));
    endpoint(
        "rogue",
        "set",
        ["Shop.example.com.", "A", ROGUE],
        &json!({"setIdentifier": "blue", "labels": {"resource": "ingress/web/shop"}}),
    );
    endpoint("rogue", "text", ["shop.example.com", "TXT", ROGUE], &json!({}));
    let mark = "heritage=external-dns,external-dns/owner=external-dns-shared";
    endpoint("rogue", "mark", ["external-dns-x.rogue.apps.example.com", "TXT", mark], &json!({}));
    endpoint("copy", "block", ["external-dns-a-next.example.com", "CNAME", "example.org"], &json!({}));
    endpoint("copy", "delegation", ["apps.example.com", "NS", "ns.example.org."], &json!({}));

    for source in [
        "ingress/rules",
        "ingress/tls",
        "ingress/annotated",
        "service/internal",
        "service/templated",
        "httproute/heir",
        "crd/set",
        "crd/text",
    ] {
        await_state(NAME, "shop.example.com", &source.replace('/', "/rogue/"), "NotAllowed");
    }
    for (label, source) in [
        ("*", "ingress/rogue/wild"),
        ("external-dns-x.rogue.apps", "crd/rogue/mark"),
        ("external-dns-a-next", "crd/copy/block"),
        ("apps", "crd/copy/delegation"),
    ] {
        await_state(NAME, &format!("{label}.example.com"), source, "NotAllowed");
    }
    ["beside.rogue.apps", "own.rogue.apps", "any.rogue.apps"].iter().for_each(|label| await_address(label, ROGUE));
    assert_contains(&await_event("rogue", "HTTPRoute/heir NotAllowed"), "only rogue.apps.example.com");
    assert!(events("rogue").iter().all(|line| !line.contains("web")));
}
