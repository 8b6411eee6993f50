//! Holds by cause, and the ordinary changes that must ask for no approval.

use external_dns_operator::{
    gate::model::{Cause, Endpoint},
    resource::{
        HoldReason::{self, AddressLost, Protected, ResourceEdited, TooManyDeletions},
        Limit, Policy,
        gate::GateSettings,
        providers::ProviderType::RFC2136,
    },
};
use harness::{assert_contains, chart::merged};
use serde_json::{Value, json};

use super::rig::{Rig, cluster::ingress, host, record, settings};

fn twenty() -> Rig {
    Rig::with(20, settings(RFC2136))
}

fn state(rig: &Rig) -> (usize, Option<(HoldReason, u32)>) {
    (rig.count(), rig.held())
}

fn last_cause(rig: &Rig) -> Cause {
    rig.journal.entries().last().unwrap().changes[0].cause
}

fn message<'a>(rig: &'a Rig, label: &str) -> &'a str {
    &rig.journal.states.iter().find(|state| state.name == host(label)).unwrap().message
}

fn sound(label: &str) -> Value {
    ingress(&[&host(label)], &["192.0.2.1"])
}

fn typo() -> Value {
    json!({"labelFilter": {"matchExpressions": [{"key": "hidden", "operator": "DoesNotExist"}]}})
}

fn hidden(label: &str) -> Value {
    merged(sound(label), &json!({"metadata": {"labels": {"hidden": "yes"}}}))
}

#[test]
fn a_change_of_the_object_passes_with_its_cause() {
    let cases = [
        (None, Cause::ObjectDeleted, "the object was deleted"),
        (Some(sound("other")), Cause::HostRemoved, "the host was removed from the object"),
        (Some(hidden("h0")), Cause::Filtered, "a filter now hides the object"),
    ];
    for (object, cause, words) in cases {
        let mut rig = twenty();
        rig.edit_source(&typo());
        rig.run(10);
        rig.unwant("h0");
        object.into_iter().for_each(|object| rig.silence("ingress/a/h0", object));
        rig.run(10);
        assert_eq!(message(&rig, "h0"), format!("{words}, and its deletion waits for 120 s"));
        rig.run(120);
        assert_eq!((state(&rig), last_cause(&rig)), ((19, None), cause));
    }
}

#[test]
fn an_edit_that_hides_two_of_twenty_is_held_even_after_a_spell_without_deletions() {
    let detours: [fn(&mut GateSettings); 3] =
        [|_| (), |settings| settings.dry_run = true, |settings| settings.policy = Policy::UpsertOnly];
    for detour in detours {
        let mut rig = twenty();
        ["h0", "h1"].iter().for_each(|label| rig.silence(&format!("ingress/a/{label}"), hidden(label)));
        rig.unwant("h2");
        rig.edit_source(&typo());
        rig.reconfigure(detour);
        rig.run(30);
        rig.reconfigure(|settings| (settings.dry_run, settings.policy) = (false, Policy::Sync));
        rig.run(200);
        rig.restart();
        rig.run(4000);
        assert_eq!(state(&rig), (19, Some((ResourceEdited, 2))));
        assert_contains(message(&rig, "h0"), "the ExternalDNS or its operand changed, and the object did not");

        rig.unwant("h0");
        rig.run(130);
        assert_eq!((state(&rig), last_cause(&rig)), ((18, Some((ResourceEdited, 1))), Cause::ObjectDeleted));
    }
}

#[test]
fn an_edit_is_told_from_a_deletion_though_the_ownership_record_names_an_older_object() {
    let mut rig = twenty();
    rig.put("ingress/a/renamed", vec![record("h0", "192.0.2.1")]);
    rig.unwant("h0");
    rig.run(10);
    rig.silence("ingress/a/renamed", hidden("h0"));
    rig.edit_source(&typo());
    rig.run(200);
    assert_eq!(state(&rig), (20, Some((ResourceEdited, 1))));
}

#[test]
fn of_the_updates_that_come_with_an_edit_only_those_that_no_object_explains_are_held() {
    let mut rig = twenty();
    rig.want("h0", "192.0.2.2");
    rig.described.insert("ingress/a/h0".into(), sound("h0"));
    rig.want("h1", "192.0.2.2");
    rig.put("ingress/a/h2", vec![Endpoint { ttl: Some(60), ..record("h2", "192.0.2.1") }]);
    rig.edit_source(&typo());
    rig.run(200);
    assert_eq!([rig.dig("h0"), rig.dig("h1")], ["A 192.0.2.1", "A 192.0.2.2"]);
    assert_eq!((rig.held(), rig.report().applied.update), (Some((ResourceEdited, 1)), 2));
}

#[test]
fn a_namespace_that_is_no_longer_read_waits_for_word_of_whether_it_exists() {
    for (exists, expected) in [(true, (21, Some((ResourceEdited, 1)))), (false, (20, None))] {
        let mut rig = twenty();
        rig.put("ingress/b/own", vec![record("own", "192.0.2.1")]);
        rig.run(10);
        rig.unread.insert("b".into());
        rig.put("ingress/b/own", Vec::new());
        rig.run(300);
        assert_eq!((state(&rig), &rig.report().unread_namespaces), ((21, None), &["b".to_owned()].into()));
        rig.order(|orders| orders.namespaces = [("b".into(), exists)].into());
        rig.run(10);
        assert_eq!(state(&rig), expected);
    }
}

#[test]
fn a_lost_address_is_held_after_the_delay_until_it_is_back_or_the_object_goes() {
    let mut rig = twenty();
    (0..20).for_each(|n| rig.silence(&format!("ingress/a/h{n}"), ingress(&[&host(&format!("h{n}"))], &[])));
    rig.run(110);
    assert_eq!((state(&rig), rig.report().waiting), ((20, None), 20));
    rig.run(20);
    assert_eq!(state(&rig), (20, Some((AddressLost, 20))));
    assert_contains(message(&rig, "h0"), "the object lost its address, and its deletion waits for approval");

    (2..20).for_each(|n| rig.want(&format!("h{n}"), "192.0.2.2"));
    rig.unwant("h0");
    rig.run(110);
    assert_eq!((state(&rig), rig.dig("h9")), ((20, Some((AddressLost, 1))), "A 192.0.2.2".into()));
    rig.run(20);
    assert_eq!(state(&rig), (19, Some((AddressLost, 1))));
}

#[test]
fn a_new_object_without_an_address_keeps_the_name_of_the_one_it_replaces() {
    let mut rig = twenty();
    rig.unwant("h0");
    rig.silence("ingress/b/new", ingress(&[&host("h0")], &[]));
    rig.run(130);
    assert_eq!(state(&rig), (20, Some((AddressLost, 1))));
}

#[test]
fn the_last_names_are_held_if_they_are_two_or_more() {
    for (names, expected) in
        [(1, (0, None)), (2, (2, Some((TooManyDeletions, 2)))), (3, (3, Some((TooManyDeletions, 3))))]
    {
        let mut rig = Rig::with(names, GateSettings { max_deletions: Limit::Percent(100), ..settings(RFC2136) });
        (0..names).for_each(|n| rig.unwant(&format!("h{n}")));
        rig.run(130);
        assert_eq!(state(&rig), expected);
    }
}

#[test]
fn a_move_to_private_addresses_counts_as_a_deletion() {
    for private in ["10.0.0.7", "172.16.0.1", "192.168.1.1", "100.64.0.1", "127.0.0.1", "169.254.0.1"] {
        let mut rig = twenty();
        (0..20).for_each(|n| rig.want(&format!("h{n}"), private));
        rig.run(300);
        assert_eq!((rig.dig("h0"), rig.held()), ("A 192.0.2.1".into(), Some((TooManyDeletions, 20))), "{private}");
        assert_contains(message(&rig, "h0"), "its addresses turn from public to private");
    }
    let mut rig = twenty();
    rig.want("six", "2001:db8::1");
    rig.run(10);
    rig.want("six", "fd00::1");
    rig.want("h1", "10.0.0.7,100.128.0.1");
    rig.run(110);
    assert_eq!([rig.dig("six"), rig.dig("h1")], ["AAAA 2001:db8::1", "A 10.0.0.7, 100.128.0.1"]);
    rig.run(20);
    assert_eq!((rig.dig("six"), last_cause(&rig), rig.held()), ("AAAA fd00::1".into(), Cause::TurnedPrivate, None));
}

#[test]
fn a_new_type_at_a_protected_name_is_held_only_if_the_name_is_live() {
    let mut rig = Rig::with(1, GateSettings { protect: vec![host("h0")], ..settings(RFC2136) });
    rig.put("ingress/b/h0", vec![record("h0", "2001:db8::1")]);
    rig.run(200);
    assert_eq!((rig.dig("h0"), rig.held()), ("A 192.0.2.1".into(), Some((Protected, 1))));
    rig.approve_plan();
    rig.run(10);
    assert_eq!(state(&rig), (2, None));
}

#[test]
fn nodes_and_the_pods_of_a_headless_service_come_and_go_unasked() {
    let mut rig = Rig::new(settings(RFC2136));
    let pods = (0..10).map(|n| record(&format!("db-{n}.db"), "192.0.2.1")).chain([record("db", "192.0.2.1")]);
    rig.put("service/a/db", pods.collect());
    (0..10).for_each(|n| rig.put(&format!("node/n{n}"), vec![record(&format!("n{n}"), "192.0.2.1")]));
    rig.run(10);
    let annotations = json!({"external-dns.alpha.kubernetes.io/hostname": host("db")});
    let headless =
        json!({"metadata": {"annotations": annotations}, "spec": {"type": "ClusterIP", "clusterIP": "None"}});
    rig.silence("service/a/db", headless);
    (0..10).for_each(|n| rig.put(&format!("node/n{n}"), Vec::new()));
    rig.run(130);
    assert_eq!((state(&rig), last_cause(&rig)), ((0, None), Cause::MembersGone));
}

#[test]
fn transient_names_go_unasked_and_dilute_no_share() {
    let mut rig = Rig::with(10, GateSettings { transient: vec![host("*.preview")], ..settings(RFC2136) });
    let source = |n: usize| format!("ingress/pr-{}/app-{n}", n % 3);
    let label = |n: usize| format!("app-{n}.preview");
    (0..90).for_each(|n| rig.put(&source(n), vec![record(&label(n), "192.0.2.1")]));
    rig.run(20);
    (0..4).for_each(|n| rig.unwant(&format!("h{n}")));
    rig.run(130);
    assert_eq!(state(&rig), (100, Some((TooManyDeletions, 4))));

    rig.unread.insert("pr-0".into());
    (0..90).for_each(|n| rig.put(&source(n), Vec::new()));
    (1..90).step_by(3).for_each(|n| rig.silence(&source(n), ingress(&[&host(&label(n))], &[])));
    rig.run(130);
    assert_eq!((state(&rig), &rig.report().fault), ((10, Some((TooManyDeletions, 4))), &None));
}
