//! A real external-dns against an emulator of Route 53.

use harness::{
    api, assert_contains,
    chart::merged,
    dns::sorted,
    node,
    operand::{self, V022, install, ownership},
    resources::{await_reason, create},
    route53::Route53,
    until_equal,
};
use serde_json::json;

use crate::runner::Need::{Dialect, Program};

tests![
    aliases_are_written_to_the_two_chosen_zones: [Dialect(V022), Program("moto_server")],
    older_aliases_stay_owned_and_an_unwanted_one_fails_every_sync: [Dialect(V022), Program("moto_server")],
];

const BALANCER: &str = "lb-1.us-east-1.elb.amazonaws.com";

/// What v0.22 writes for an Ingress of the namespace, whose resource has the same name.
fn aliases(namespace: &str, label: &str, zone: &str, balancer: &str) -> Vec<String> {
    let owner = ownership(namespace, &format!("ingress/{namespace}/{label}"));
    vec![
        format!("{label}.{zone} A alias {balancer}"),
        format!("{label}.{zone} AAAA alias {balancer}"),
        format!("external-dns-a-{label}.{zone} TXT {owner}"),
        format!("external-dns-aaaa-{label}.{zone} TXT {owner}"),
    ]
}

fn aliases_are_written_to_the_two_chosen_zones() {
    let route53 = Route53::start();
    let [one, two, other] = ["one", "two", "other"].map(|name| route53.create_zone(&format!("{name}.test")));
    install(&json!({}));
    api::namespaces(&["zones"]);
    let point = |name: &str, target: &str| {
        api::path_of(&api::apply(&operand::ingress("zones", name, &format!("{name}.{name}.test"), target)))
    };
    let [_, second, _] = ["one", "two", "other"].map(|name| point(name, BALANCER));
    let spec = route53.publishing(&json!({"type": "Ingress", "namespaces": ["zones"], "hostnameAnnotation": "Allow"}));
    create("zones", &merged(spec, &json!({"zones": [one, two]})));
    until_equal(|| route53.records(&one), &sorted(aliases("zones", "one", "one.test", BALANCER)));
    until_equal(|| route53.records(&two), &sorted(aliases("zones", "two", "two.test", BALANCER)));
    await_reason("zones", "Synced", "Synced");

    let moved = "lb-2.us-east-1.elb.amazonaws.com";
    point("one", moved);
    api::delete(&second);
    until_equal(|| route53.records(&one), &sorted(aliases("zones", "one", "one.test", moved)));
    until_equal(|| route53.records(&two), &[""; 0]);
    assert_eq!(route53.records(&other), [""; 0]);
}

/// The Ingress of `gone` went before the first sync of v0.22, and that of `later` goes after it.
fn older_aliases_stay_owned_and_an_unwanted_one_fails_every_sync() {
    let route53 = Route53::start();
    let zone = route53.create_zone("move.test");
    let old_ownership = |label: &str| {
        let owner = ownership("move", &format!("ingress/move/{label}"));
        ["", "cname-"].map(|kind| format!("external-dns-{kind}{label}.move.test TXT {owner}"))
    };
    let old_alias = |label: &str| format!("{label}.move.test A alias {BALANCER}");
    let labels = ["kept", "gone", "later"];
    let debris = labels.map(old_ownership).concat();
    debris.iter().chain(&labels.map(old_alias)).for_each(|record| route53.change("CREATE", &zone, record));
    install(&json!({}));
    api::namespaces(&["move"]);
    let publish = |label: &str| {
        api::path_of(&api::apply(&operand::ingress("move", label, &format!("{label}.move.test"), BALANCER)))
    };
    let [_, later] = ["kept", "later"].map(publish);
    let await_records = |label: &str, rest: &[String]| {
        let current = ["kept", label].map(|label| aliases("move", label, "move.test", BALANCER)).concat();
        until_equal(|| route53.records(&zone), &sorted([&current, &debris, rest].concat()));
    };

    create(
        "move",
        &route53.publishing(&json!({"type": "Ingress", "namespaces": ["move"], "hostnameAnnotation": "Allow"})),
    );
    await_records("later", &[old_alias("gone")]);
    let new = publish("new");
    api::delete(&later);
    await_records("new", &[old_alias("gone")]);
    // Each sync deletes `gone` together with an ownership record that was never written, and is refused.
    await_reason("move", "Synced", "SyncFailing");
    assert_contains(&node::logs("move"), "external-dns-a-gone.move.test");

    route53.change("DELETE", &zone, &old_alias("gone"));
    api::delete(&new);
    publish("last");
    await_records("last", &[]);
    await_reason("move", "Synced", "Synced");
}
