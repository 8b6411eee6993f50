//! The move between external-dns v0.14 and v0.22, on BIND.
//!
//! A run has one of the two. So each starts from the records that the other's test shows the other to write.

use harness::{
    api,
    chart::merged,
    dns::{self, Server, sorted},
    operand::{self, V014, V022, await_sync, install, ownership, publishing},
    resources::create,
    until_equal,
};
use serde_json::json;

use crate::runner::Need::Dialect;

tests![
    v0_22_keeps_the_records_of_v0_14_and_leaves_their_untyped_ownership: [Dialect(V022)],
    v0_14_keeps_the_records_of_v0_22: [Dialect(V014)],
];

/// The label, the type and the target of a record.
type Name = (&'static str, &'static str, &'static str);

const OLD: [Name; 3] =
    [("old-a", "A", "192.0.2.1"), ("old-aaaa", "AAAA", "2001:db8::1"), ("old-cname", "CNAME", "lb.example.org.")];
const NEW: [Name; 3] =
    [("new-a", "A", "192.0.2.2"), ("new-aaaa", "AAAA", "2001:db8::2"), ("new-cname", "CNAME", "lb.example.org.")];

fn owner(label: &str) -> String {
    ownership("dialects", &format!("ingress/dialects/{label}"))
}

fn written_by_v022(names: &[Name]) -> Vec<String> {
    let records = |(label, kind, target): &Name| {
        [
            format!("{label} {kind} {target}"),
            format!("external-dns-{}-{label} TXT {}", kind.to_lowercase(), owner(label)),
        ]
    };
    names.iter().flat_map(records).collect()
}

fn untyped_ownership(names: &[Name]) -> Vec<String> {
    let names = names.iter().filter(|(_, kind, _)| *kind != "AAAA");
    names.map(|(label, ..)| format!("external-dns-{label} TXT {}", owner(label))).collect()
}

fn written_by_v014(names: &[Name]) -> Vec<String> {
    [written_by_v022(names), untyped_ownership(names)].concat()
}

fn publish(names: &[Name]) {
    for (label, _, target) in names {
        api::apply(&operand::ingress("dialects", label, &format!("{label}.example.com"), target.trim_end_matches('.')));
    }
}

fn withdraw(names: &[Name]) {
    names.iter().for_each(|(label, ..)| api::delete(&api::path_of(&operand::ingress("dialects", label, "", ""))));
}

/// Returns after the first sync over a zone that holds the records of `OLD`.
fn take_over(records: &[String]) -> Server {
    let server = Server::bind_holding(&records.join("\n"));
    install(&json!({}));
    api::namespaces(&["dialects"]);
    publish(&OLD);
    let source = json!({"type": "Ingress", "namespaces": ["dialects"], "hostnameAnnotation": "Allow"});
    create("dialects", &merged(publishing(&server, &source), &json!({"defaultTTLSeconds": 0})));
    await_sync("dialects");
    server
}

fn v0_22_keeps_the_records_of_v0_14_and_leaves_their_untyped_ownership() {
    let _server = take_over(&written_by_v014(&OLD));
    assert_eq!(dns::serial(), 1, "{:#?}", dns::records());
    publish(&NEW);
    withdraw(&OLD);
    until_equal(dns::records, &sorted([written_by_v022(&NEW), untyped_ownership(&OLD)].concat()));
}

fn v0_14_keeps_the_records_of_v0_22() {
    let _server = take_over(&written_by_v022(&OLD));
    assert_eq!(dns::records(), sorted(written_by_v014(&OLD)));
    publish(&NEW);
    withdraw(&OLD);
    until_equal(dns::records, &sorted(written_by_v014(&NEW)));
}
