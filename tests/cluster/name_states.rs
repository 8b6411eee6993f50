//! Every name is published or explained, and none harms another.

use harness::{
    Json, api, assert_contains,
    chart::merged,
    dns::{self, Server, await_address},
    gate::{approve, await_plan, gated, ingresses_of},
    names::{PREFIX, await_event, await_state, command, endpoint, events, point, service},
    node,
    operand::{self, V022, install, ownership, publishing},
    resources::{self, CONFIRM, await_reason, create},
    route53::Route53,
    stand_ins, until, until_equal,
};
use serde_json::{Value, json};

use crate::runner::Need::{Dialect, Program};

tests![
    one_bad_name_harms_no_other_and_is_explained: [Dialect(V022)],
    templates_aliases_and_other_registries: [Dialect(V022)],
    ownership_records_from_before_v0_22_are_reported: [Dialect(V022), Program("moto_server")],
];

const NAME: &str = "states";

/// The first verdict's reason and message.
#[track_caller]
fn why(host: &str, code: i32) -> String {
    let output = command(&format!("why {host} -o json"));
    assert_eq!(output.code, code, "{output:?}");
    let first = serde_json::from_str::<Value>(&output.stdout).unwrap()[0].take();
    format!("{} {}", first["reason"].text(), first["message"].text())
}

fn assert_never_restarted(resource: &str) {
    assert_eq!(node::run_of(resource)[0][1], 0);
}

fn one_bad_name_harms_no_other_and_is_explained() {
    let theirs = "\"heritage=external-dns,external-dns/owner=blue\"";
    let server =
        Server::bind_holding(&format!("by-hand A 192.0.2.90\ntheirs A 192.0.2.91\nexternal-dns-a-theirs TXT {theirs}"));
    stand_ins::serve_sources();
    install(&json!({}));
    api::namespaces(&["good", "bad", "flood", "unread"]);
    // All of these are in the first batch.
    let services =
        [("underscore", "my_app.example.com".to_owned()), ("long", format!("{}.example.com", "x".repeat(64)))];
    for (name, host) in &services {
        api::apply(&service("bad", name, &[("hostname", host), ("target", "192.0.2.2")]));
    }
    endpoint("bad", "empty", [".sub.example.com", "A", "192.0.2.2"], &json!({}));
    endpoint("bad", "debris", ["app-%!s(<nil>)-x.example.com", "A", "192.0.2.2"], &json!({}));
    endpoint("bad", "nodot", ["printer", "A", "192.0.2.2"], &json!({}));
    endpoint("bad", "ttl", ["ttl.example.com", "A", "192.0.2.3"], &json!({"recordTTL": 300}));
    endpoint("good", "dot", ["Dot.Example.com.", "CNAME", "lb.example.org."], &json!({}));
    endpoint("good", "typo", ["typo.example.com", "A", "192.0.2.5"], &json!({}));
    for label in ["by-hand", "theirs", "x.private"] {
        point("bad", label, "192.0.2.2");
    }
    point("good", "shop", "192.0.2.1");
    let slow =
        [("hostname", "slow.example.com"), ("target", "192.0.2.4"), ("ttl", "1 hour"), ("set-identifier", "blue")];
    api::apply(&service("good", "slow", &slow));
    point("good", "moving", "lb.example.org");
    api::apply(&operand::ingress("good", "wild", "*.apps.example.com", "192.0.2.7"));
    let source = merged(
        ingresses_of(&["good", "bad", "flood"]),
        &json!({"additionalTypes": ["Service", "CRD"], "ingress": null}),
    );
    let more = json!({
        "extraArgs": ["--rfc2136-min-ttl=600s"],
        "domains": [{"filterType": "Exclude", "matchType": "Exact", "name": "private.example.com"}],
    });
    create(NAME, &merged(gated(publishing(&server, &source), &json!({"deletionDelaySeconds": 0})), &more));

    await_address("shop", "192.0.2.1");
    for (name, source, kind, reason) in [
        ("my_app.example.com", "service/bad/underscore", "Service", "Rejected"),
        (&services[1].1, "service/bad/long", "Service", "InvalidName"),
        (".sub.example.com", "crd/bad/empty", "DNSEndpoint", "InvalidName"),
        ("app-%!s(<nil>)-x.example.com", "crd/bad/debris", "DNSEndpoint", "InvalidName"),
        ("printer", "crd/bad/nodot", "DNSEndpoint", "NoZone"),
        ("ttl.example.com", "crd/bad/ttl", "DNSEndpoint", "NotApplied"),
        ("by-hand.example.com", "ingress/bad/by-hand", "Ingress", "Unowned"),
        ("theirs.example.com", "ingress/bad/theirs", "Ingress", "OwnedByOther"),
        ("x.private.example.com", "ingress/bad/x", "Ingress", "OutsideDomains"),
    ] {
        await_state(NAME, name, source, reason);
        await_event("bad", &format!("{kind}/{} {reason} {name}", source.rsplit('/').next().unwrap()));
    }
    await_state(NAME, "dot.example.com", "crd/good/dot", "Published");
    until_equal(|| resources::status(NAME)["records"]["summary"].clone(), &json!("6/15"));
    let told = await_event("good", "Service/slow SettingIgnored slow.example.com");
    assert_contains(&told, r#"the annotation ttl is ignored, as "1 hour" is not a positive time"#);
    assert_contains(&told, "the set identifier is ignored");
    await_reason(NAME, "RecordsPublished", "Rejected");
    await_reason(NAME, "Ready", "Running");
    until("the provider's words", || why("my_app.example.com", 1).contains("REFUSED"));
    assert_eq!(server.deletions("ttl").len() + server.deletions("dot").len(), 0, "neither is written twice");

    a_live_record_outlasts_a_typo();
    why_finds_what_never_reaches_the_gate();
    let told = events("bad");
    node::kill(NAME, "view");
    a_flood_delays_no_other_team();
    assert_eq!(events("bad").len(), told.len() + 1, "a restart repeats no Event: {:?}", events("bad"));
    Server::set_tsig_secret("d3Jvbmc=");
    resources::await_cause(NAME, "Ready", "ZoneNotListed", "does not accept the TSIG key");
}

fn a_live_record_outlasts_a_typo() {
    endpoint("good", "typo", ["typo.example.com", "A", "192.0.2.5."], &json!({}));
    point("good", "shop", "192.0.2.555");
    assert_contains(&await_state(NAME, "typo.example.com", "crd/good/typo", "InvalidTarget"), "the live record stays");
    await_event("good", "Ingress/shop InvalidTarget shop.example.com: the target \"192.0.2.555\"");
    // A change from CNAME to A, in one batch with a name that the server refuses.
    api::apply(&service("bad", "second", &[("hostname", "my_other.example.com"), ("target", "192.0.2.2")]));
    point("good", "moving", "192.0.2.8");
    await_address("moving", "192.0.2.8");
    assert_eq!(
        ["typo", "shop"].map(|label| dns::query(&format!("{label}.example.com"), "A")),
        ["192.0.2.5", "192.0.2.1"]
    );
    point("good", "shop", "192.0.2.1");
    await_event("bad", "Service/second Rejected");
    assert_never_restarted(NAME);
}

fn why_finds_what_never_reaches_the_gate() {
    await_state(NAME, "shop.example.com", "ingress/good/shop", "Published");
    assert_contains(&why("HTTPS://Shop.Example.com./cart", 0), "Published A 192.0.2.1");
    assert_contains(&command("why a.b.apps.example.com").stdout, "ingress/good/wild, as *.apps.example.com");
    let nothing = command("why nobody.example.com");
    assert_eq!((nothing.code, nothing.stdout.starts_with("Nothing asks for nobody.example.com")), (1, true));

    point("unread", "elsewhere", "192.0.2.1");
    point("good", "waiting", "");
    let mut moved = service("good", "moved", &[("target", "192.0.2.1")]);
    moved["metadata"]["annotations"]["external-dns.kubernetes.io/hostname"] = "moved.example.com".into();
    api::apply(&moved);
    api::apply(&stand_ins::HTTP_ROUTE.object("good", "route", &json!({"spec": {"hostnames": ["route.example.com"]}})));
    for (label, verdict) in [
        ("elsewhere", "OutsideScope the namespace unread is not in spec.source.namespaces"),
        ("waiting", "NoTarget the Ingress has no address yet"),
        ("moved", "Filtered the annotation prefix external-dns.kubernetes.io/ is not read"),
        ("route", "Filtered the source type is Ingress, Service, CRD; add GatewayHTTPRoute"),
    ] {
        assert_contains(&why(&format!("{label}.example.com"), 1), verdict);
    }
}

fn a_flood_delays_no_other_team() {
    let started = std::time::Instant::now();
    for object in 0..100 {
        let record =
            |n| json!({"dnsName": format!("h{object}..{n}.example.com"), "recordType": "A", "targets": ["192.0.2.1"]});
        let spec = json!({"spec": {"endpoints": (0..10).map(record).collect::<Vec<_>>()}});
        api::apply(&stand_ins::DNS_ENDPOINT.object("flood", &format!("e{object}"), &spec));
    }
    endpoint("bad", "last", ["last..example.com", "A", "192.0.2.2"], &json!({}));
    point("good", "after", "192.0.2.9");
    await_address("after", "192.0.2.9");
    await_event("bad", "DNSEndpoint/last InvalidName");
    until("the count", || resources::status(NAME)["records"]["problems"].as_u64().unwrap() > 1000);
    assert_eq!(resources::status(NAME)["records"]["examples"].items().len(), 20);
    assert!(events("flood").len() as u64 <= 21 + started.elapsed().as_secs());
    api::delete("/apis/externaldns.k8s.io/v1alpha1/namespaces/flood/dnsendpoints");
}

/// Three operands side by side, as each takes seconds to start.
fn templates_aliases_and_other_registries() {
    let server = Server::bind();
    install(&json!({}));
    api::namespaces(&["templated", "aliased", "bare"]);
    let within = |label: &str| json!({"domains": [{"filterType": "Include", "matchType": "Exact", "name": format!("{label}.example.com")}]});
    let services = |namespace: &str| {
        let service = json!({"serviceType": ["LoadBalancer", "ExternalName"]});
        json!({"type": "Service", "service": service, "namespaces": [namespace], "hostnameAnnotation": "Allow", "fqdnTemplate": []})
    };
    let safety = json!({"deletionDelaySeconds": 0, "maxDeletions": 0});

    api::secret("aes", &json!({"aesKey": "0123456789abcdef0123456789abcdef"}));
    let template = "--fqdn-target-template={{.Name}}-{{.Namespace}}.t.example.com:192.0.2.1,{{(index .Spec.Ports 0).Port}}.t.example.com:192.0.2.1";
    let more =
        json!({"extraArgs": [template], "registry": {"txtSuffix": "-own", "encryption": {"secret": {"name": "aes"}}}});
    let (long, good) =
        (format!("preview-{}", "x".repeat(52)), api::path_of(&api::apply(&service("templated", "good", &[]))));
    api::apply(&service("templated", &long, &[]));
    let portless = json!({"spec": {"type": "ExternalName", "externalName": "example.org", "ports": null, "allocateLoadBalancerNodePorts": null}});
    api::apply(&merged(service("templated", "portless", &[]), &portless));
    create(
        "templated",
        &merged(merged(gated(publishing(&server, &services("templated")), &safety), &within("t")), &more),
    );

    let new = |key: &str| format!("external-dns.kubernetes.io/{key}");
    for (name, both) in [("new", false), ("both", true)] {
        let annotations = json!({new("hostname"): format!("{name}.a.example.com"), new("target"): "192.0.2.2", format!("{PREFIX}target"): both.then_some("192.0.2.3")});
        api::apply(&merged(service("aliased", name, &[]), &json!({"metadata": {"annotations": annotations}})));
    }
    let source = merged(services("aliased"), &json!({"namespaces": null, "annotationPrefixAliases": [new("")]}));
    create("aliased", &merged(publishing(&server, &source), &within("a")));

    let bare =
        merged(gated(publishing(&server, &ingresses_of(&["bare"])), &safety), &json!({"registry": {"type": "None"}}));
    let confirmed = json!({"metadata": {"annotations": {CONFIRM: "registry.type=None"}}});
    let ingress = point("bare", "web.n", "192.0.2.4");
    api::apply(&merged(resources::resource("bare", &merged(bare, &within("n"))), &confirmed));

    await_address("new.a", "192.0.2.2");
    await_address("both.a", "192.0.2.3");
    await_reason("aliased", "Ready", "Running");
    let verdicts = command("why new.a.example.com");
    assert_eq!(verdicts.code, 1);
    assert_contains(&verdicts.stdout, "service/aliased/new, by ExternalDNS aliased: Unverified");

    await_address("good-templated.t", "192.0.2.1");
    await_event("templated", &format!("Service/{long} InvalidName"));
    assert_contains(&await_event("templated", "Service/portless InvalidName"), "a template fails on this object");
    until_equal(|| resources::status("templated")["records"]["summary"].clone(), &json!("2/4"));
    await_state("bare", "web.n.example.com", "ingress/bare/web", "Published");
    assert_never_restarted("templated");
    [good, ingress].iter().for_each(|path| api::delete(path));
    for (resource, deletions) in [("templated", 2), ("bare", 1)] {
        approve(resource, &await_plan(resource, "TooManyDeletions", deletions));
    }
    until("the deletions", || {
        dns::records().iter().all(|line| line.split(' ').next().unwrap().rsplit('.').next() == Some("a"))
    });
}

fn ownership_records_from_before_v0_22_are_reported() {
    const NAME: &str = "aliases";
    const BALANCER: &str = "lb-1.us-east-1.elb.amazonaws.com";
    let route53 = Route53::start();
    let zone = route53.create_zone("example.com");
    for label in ["kept", "gone"] {
        route53.change("CREATE", &zone, &format!("{label}.example.com A alias {BALANCER}"));
        for prefix in ["external-dns-", "external-dns-cname-"] {
            let text = ownership(NAME, &format!("ingress/{NAME}/{label}"));
            route53.change("CREATE", &zone, &format!("{prefix}{label}.example.com TXT {text}"));
        }
    }
    install(&json!({}));
    api::namespaces(&[NAME]);
    point(NAME, "kept", BALANCER);
    api::apply(&operand::ingress(NAME, "stray", "stray.example.org", BALANCER));
    create(NAME, &gated(route53.publishing(&ingresses_of(&[NAME])), &json!({})));
    approve(NAME, &await_plan(NAME, "FirstContact", 1));
    until("the deletion, with every form of its ownership", || {
        !route53.records(&zone).iter().any(|line| line.contains("gone."))
    });
    for label in ["cname-kept", "kept"] {
        await_state(NAME, &format!("external-dns-{label}.example.com"), "ingress/aliases/kept", "Leftover");
    }
    await_state(NAME, "kept.example.com", "ingress/aliases/kept", "Published");
    await_state(NAME, "stray.example.org", "ingress/aliases/stray", "NoZone");
    await_reason(NAME, "Synced", "Synced");
}
