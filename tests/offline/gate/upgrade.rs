//! A journal of format 1, as the gate of that release stored it beside BIND. Do not edit that data to make this pass.

use external_dns_operator::{
    gate::{
        io::journal::{self, format},
        model::{Cause, Change, Endpoint, history::Page},
        sync::StoredLedger,
    },
    resource::{
        HoldReason::Protected,
        Limit,
        gate::{GateSettings, RELEASE},
        providers::ProviderType::RFC2136,
    },
};
use harness::{read, repository};
use k8s_openapi::api::core::v1::ConfigMap;

use super::rig::{Rig, host, journal::Content, settings};

/// The history created h1 to h4, made h2 a CNAME, changed h1 and undid that. Plan 862fad20 holds the deletion of pay, and
/// c2e6ebdd the update of pay2 too. The deletion of `waiting` waits. The gate did not write those three.
fn upgraded() -> Rig {
    let mut rig = Rig::new(GateSettings {
        listing_scope: "5639694c703359d90956".into(),
        owner: "external-dns-public".into(),
        txt_prefix: "external-dns-".into(),
        protect: vec![host("pay"), host("pay2")],
        max_deletions: Limit::Count(10),
        ..settings(RFC2136)
    });
    let file = |name: &str| read(repository(&format!("tests/data/journal-format-1/{name}")));
    let stored: Vec<ConfigMap> = file("stored.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let StoredLedger { ledger, report, orders } = journal::open(&stored[0]).unwrap();
    assert_eq!((report.pins, report.plan.as_ref().unwrap().id.as_str()), (1, "c2e6ebdd"));
    let page: Page = format::decode(&stored[1]).unwrap();
    (rig.journal.content, rig.journal.orders) =
        (Content { ledger, report, pages: [(0, page)].into(), shards: Vec::new() }, orders);
    for line in file("zone").lines() {
        let [label, record_type, value] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        rig.edit_zone(&host(label), &[], &[Endpoint::new(&host(label), record_type, value.trim_end_matches('.'))]);
    }
    rig.invariants.assume_written(rig.provider.records(), &rig.journal, &rig.settings, rig.now);
    for (label, target) in [("h1", "192.0.2.99"), ("h2", "lb.example.net"), ("h3", "192.0.2.3"), ("pay2", "192.0.2.51")]
    {
        rig.want(label, target);
    }
    rig
}

#[test]
fn its_holds_plan_ids_and_pins_last() {
    let mut rig = upgraded();
    let (zone, plan) = (rig.provider.records().clone(), rig.report().plan.clone());
    rig.run(100);
    assert_eq!((rig.provider.records(), &rig.report().plan), (&zone, &plan));
    assert_eq!((&rig.report().pin_examples, rig.report().applied.update), (&vec![host("h1")], 3));
    let deletions = rig
        .journal
        .content
        .ledger
        .holds
        .listed()
        .map(|hold| hold.change.clone())
        .filter(|change| change.after.is_empty());
    rig.invariants.plans.insert("862fad20".into(), deletions.collect());
    rig.approve("862fad20");
    rig.run(5);
    assert_eq!(
        (rig.dig("pay"), rig.dig("pay2"), rig.held()),
        (String::new(), "A 192.0.2.50".into(), Some((Protected, 1)))
    );
    rig.undo(RELEASE);
    rig.run(5);
    assert_eq!(rig.dig("h1"), "A 192.0.2.99");
}

#[test]
fn its_history_and_its_waiting_deletions_tell_what_the_gate_knows() {
    let mut rig = upgraded();
    rig.run(10);
    rig.restart();
    rig.run(130);
    assert_eq!((rig.dig("h4"), rig.dig("waiting"), rig.held()), (String::new(), String::new(), Some((Protected, 2))));
}

/// That gate journalled the change of type twice: as a replacement, and as the creation that BIND had dropped from it.
#[test]
fn its_entries_can_be_undone() {
    for entry in ["de8fb9ad", "7b759e63"] {
        let mut rig = upgraded();
        rig.run(10);
        rig.undo(entry);
        rig.run(10);
        assert_eq!(rig.dig("h2"), "A 192.0.2.2", "{entry}");
    }
}

#[test]
fn an_apex_that_it_created_gets_an_owner_and_one_made_by_hand_does_not() {
    for is_journalled in [true, false] {
        let (mut rig, apex) = (upgraded(), |address| Endpoint::new("example.com", "A", address));
        let created = Change::new(None, Some(apex("192.0.2.1")), Cause::Sources);
        rig.journal.content.pages.get_mut(&0).unwrap().entries[0]
            .changes
            .extend(is_journalled.then_some(created.into()));
        rig.edit_zone("example.com", &[], &[apex("192.0.2.1")]);
        rig.invariants.written.extend(is_journalled.then(|| ("example.com".into(), rig.now)));
        for address in ["192.0.2.1", "192.0.2.2"] {
            rig.put("ingress/a/apex", vec![apex(address)]);
            rig.run(20);
        }
        let address = &rig.provider.records()[&apex("").key()].targets[0];
        assert_eq!(address, if is_journalled { "192.0.2.2" } else { "192.0.2.1" });
    }
}
