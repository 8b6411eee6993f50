//! Approval of a part of a plan, limits for each tenant, taking over, and fights with another writer.

use external_dns_operator::{
    gate::model::Endpoint,
    resource::{
        HoldReason::{Contested, FirstContact, Protected, ResourceEdited, TooManyDeletions},
        Limit, NameReason,
        gate::GateSettings,
        providers::ProviderType::RFC2136,
    },
};
use serde_json::json;

use super::rig::{Rig, host, journal::Content, record, settings};

fn id(rig: &Rig) -> String {
    rig.report().plan.clone().unwrap().id
}

fn publish(rig: &mut Rig, team: &str, numbers: std::ops::Range<usize>) {
    numbers.for_each(|n| rig.put(&format!("ingress/{team}/h{n}"), vec![record(&format!("h{n}.{team}"), "192.0.2.1")]));
    rig.run(20);
}

fn withdraw(rig: &mut Rig, team: &str, numbers: std::ops::Range<usize>) {
    numbers.for_each(|n| rig.put(&format!("ingress/{team}/h{n}"), Vec::new()));
    rig.run(130);
}

#[test]
fn an_approval_by_name_or_namespace_releases_just_those() {
    let mut rig = Rig::new(settings(RFC2136));
    ["a", "b"].iter().for_each(|team| publish(&mut rig, team, 0..5));
    ["a", "b"].iter().for_each(|team| withdraw(&mut rig, team, 0..4));
    let id = id(&rig);
    for (part, left) in [("H1.a.example.com.", 7), ("h2.a.example.com namespace/b", 7), ("namespace/b", 3), ("", 0)] {
        rig.approve(&format!("{id} {part}"));
        rig.run(10);
        assert_eq!((rig.count(), rig.held().map_or(0, |held| held.1)), (2 + left as usize, left), "{part}");
    }
}

#[test]
fn a_protected_name_is_never_approved_along_with_others() {
    for part in ["", "namespace/a", "h0.example.com h1.example.com h2.example.com h3.example.com"] {
        let mut rig = Rig::with(10, GateSettings { protect: vec![host("h0")], ..settings(RFC2136) });
        (0..4).for_each(|n| rig.unwant(&format!("h{n}")));
        rig.run(10);
        let reasons: Vec<_> = rig.journal.content.ledger.holds.listed().map(|hold| hold.reason).collect();
        assert_eq!(reasons, [Protected, TooManyDeletions, TooManyDeletions, TooManyDeletions]);
        let first = id(&rig);
        rig.approve(&format!("{first} {part}"));
        rig.run(100);
        rig.restart();
        rig.run(100);
        assert_eq!((rig.count(), rig.held()), (7, Some((Protected, 1))), "{part}");
        assert_ne!(id(&rig), first);
        rig.approve_plan();
        rig.run(10);
        assert_eq!((rig.count(), rig.held()), (6, None));
    }
}

#[test]
fn the_id_of_a_mixed_plan_never_comes_to_release_its_protected_name() {
    let mut rig = Rig::with(10, GateSettings { protect: vec![host("h0")], ..settings(RFC2136) });
    (0..4).for_each(|n| rig.unwant(&format!("h{n}")));
    rig.run(10);
    let mixed = id(&rig);
    (1..4).for_each(|n| rig.want(&format!("h{n}"), "192.0.2.1"));
    rig.run(10);
    rig.approve(&mixed);
    rig.run(200);
    assert_eq!((rig.count(), rig.held()), (10, Some((Protected, 1))));
    rig.approve(&format!("{mixed} {}", host("h0")));
    rig.run(10);
    assert_eq!((rig.count(), rig.held()), (9, None));
}

#[test]
fn a_deletion_after_a_large_approval_needs_none() {
    let mut rig = Rig::new(settings(RFC2136));
    publish(&mut rig, "a", 0..20);
    withdraw(&mut rig, "a", 0..15);
    rig.approve_plan();
    withdraw(&mut rig, "a", 15..16);
    assert_eq!((rig.count(), rig.held()), (4, None));
}

fn shared() -> Rig {
    let tenants = json!([
        {"namespaces": ["big"], "domains": ["big.example.com"]},
        {"namespaces": ["small"], "domains": ["small.example.com"]},
        {"namespaceSelector": {"matchLabels": {"tier": "app"}}, "domains": ["{namespace}.example.com"], "maxDeletions": 1},
    ]);
    let mut rig = Rig::new(GateSettings { tenants: serde_json::from_value(tenants).unwrap(), ..settings(RFC2136) });
    [("big", 100), ("small", 20), ("app", 10)].into_iter().for_each(|(team, count)| publish(&mut rig, team, 0..count));
    rig
}

#[test]
fn each_tenant_has_its_own_share_limit_and_count() {
    let mut rig = shared();
    withdraw(&mut rig, "small", 0..7);
    assert_eq!((rig.count(), rig.held()), (130, Some((TooManyDeletions, 7))));
    withdraw(&mut rig, "big", 0..30);
    withdraw(&mut rig, "app", 0..1);
    assert_eq!((rig.count(), rig.held()), (99, Some((TooManyDeletions, 7))));
    rig.restart();
    withdraw(&mut rig, "big", 30..31);
    withdraw(&mut rig, "app", 1..2);
    assert_eq!((rig.count(), rig.held()), (99, Some((TooManyDeletions, 9))));
}

#[test]
fn a_name_that_the_tenants_no_longer_allow_is_held() {
    let mut rig = shared();
    rig.reconfigure(|settings| settings.tenants.as_mut().unwrap()[0].domains = vec!["h0.big.example.com".into()]);
    rig.run(200);
    assert_eq!((rig.count(), rig.held()), (130, Some((ResourceEdited, 99))));
}

#[test]
fn a_takeover_updates_the_old_clusters_records_once_and_deletes_none() {
    let mut rig = Rig::with(10, GateSettings { max_updates: Some(Limit::Count(1)), ..settings(RFC2136) });
    (0..10).for_each(|n| rig.unwant(&format!("h{n}")));
    (0..5).for_each(|n| rig.want(&format!("h{n}"), "192.0.2.2"));
    rig.overwrite_journal(Content::default(), true);
    rig.restart();
    rig.run(10);
    assert_eq!((rig.held(), rig.report().unknown_updates), (Some((FirstContact, 10)), 5));

    rig.order(|orders| orders.takeover = true);
    rig.run(10);
    // An object that gets its address later is part of the recovery too.
    rig.want("h5", "lb.example.net");
    rig.run(200);
    assert_eq!([rig.dig("h0"), rig.dig("h5")], ["A 192.0.2.2", "CNAME lb.example.net"]);
    assert_eq!((rig.count(), rig.held(), rig.report().unknown_updates), (10, Some((FirstContact, 4)), 0));

    let theirs = record("theirs", "203.0.113.1");
    rig.edit_zone(&host("theirs"), &[], &[rig.ownership(&theirs, "us", "ingress/a/theirs"), theirs]);
    rig.want("theirs", "192.0.2.2");
    rig.restart();
    rig.run(200);
    assert_eq!((rig.dig("theirs"), rig.report().unknown_updates), ("A 203.0.113.1".into(), 1));
}

#[test]
fn the_third_change_by_another_writer_ends_the_fight_until_an_hour_or_an_approval() {
    let own = Endpoint { ttl: Some(60), ..record("h0", "192.0.2.1") };
    let edits = [vec![record("h0", "203.0.113.1")], vec![], vec![Endpoint { ttl: Some(5), ..own.clone() }]];
    for (theirs, approves) in edits.iter().flat_map(|theirs| [(theirs, false), (theirs, true)]) {
        let mut rig = Rig::new(settings(RFC2136));
        rig.put("ingress/a/h0", vec![own.clone()]);
        rig.run(10);
        let fight = |rig: &mut Rig| {
            rig.edit_zone(&host("h0"), std::slice::from_ref(&own), theirs);
            rig.run(70);
            rig.state("h0").unwrap()
        };
        assert_eq!(
            [(); 3].map(|()| fight(&mut rig)),
            [NameReason::Published, NameReason::Published, NameReason::Contested]
        );
        let calls = rig.provider.calls;
        rig.restart();
        rig.run(3400);
        assert_eq!((rig.provider.calls, rig.held()), (calls, Some((Contested, 1))), "{theirs:?}");
        if approves {
            rig.approve_plan();
        }
        rig.run(if approves { 10 } else { 220 });
        assert_eq!((rig.state("h0"), fight(&mut rig)), (Some(NameReason::Published), NameReason::Published));
    }
}
