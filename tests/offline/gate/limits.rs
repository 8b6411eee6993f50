//! Delays, limits, holds, approvals and purges.

use external_dns_operator::resource::{
    HoldReason::{self, DryRun, FirstContact, Protected, RecordsLost, TooManyDeletions, TooManyUpdates},
    Limit, Policy,
    gate::{GateFault, GateSettings},
    providers::ProviderType::RFC2136,
};
use serde_json::json;

use super::rig::{Rig, host, journal::Content, record, settings};

fn limited(max_deletions: Limit) -> GateSettings {
    GateSettings { max_deletions, ..settings(RFC2136) }
}

fn unwant(rig: &mut Rig, numbers: std::ops::Range<usize>) {
    numbers.for_each(|n| rig.unwant(&format!("h{n}")));
    rig.run(130);
}

/// The records in the zone, and the reason and size of the plan.
fn state(rig: &Rig) -> (usize, Option<(HoldReason, u32)>) {
    (rig.count(), rig.held())
}

#[test]
fn the_limit_is_a_count_or_a_share_that_allows_three() {
    for (limit, owned, allowed) in
        [(Limit::Percent(30), 20, 6), (Limit::Percent(30), 5, 3), (Limit::Percent(0), 5, 0), (Limit::Count(1), 20, 1)]
    {
        let mut rig = Rig::with(owned, limited(limit));
        (0..=allowed).for_each(|n| unwant(&mut rig, n..n + 1));
        assert_eq!(state(&rig), (owned - allowed, Some((TooManyDeletions, 1))), "{limit:?} of {owned}");
    }
}

#[test]
fn deletions_count_for_an_hour() {
    let mut rig = Rig::with(5, limited(Limit::Count(1)));
    unwant(&mut rig, 0..1);
    rig.run(3610);
    unwant(&mut rig, 1..2);
    assert_eq!(state(&rig), (3, None));
}

#[test]
fn a_deletion_waits_for_the_whole_delay_and_a_creation_does_not() {
    let mut rig = Rig::with(10, settings(RFC2136));
    rig.unwant("h0");
    rig.want("new", "192.0.2.1");
    for (pause, records, waiting) in [(1, 11, 1), (119, 11, 1), (1, 10, 0)] {
        rig.run(pause);
        assert_eq!((rig.count(), rig.report().waiting), (records, waiting));
    }
}

#[test]
fn no_time_edit_short_listing_or_new_neighbour_releases_a_hold() {
    let mut rig = Rig::with(10, settings(RFC2136));
    unwant(&mut rig, 0..5);
    let id = rig.report().plan.clone().unwrap().id;
    rig.reconfigure(|settings| settings.max_deletions = Limit::Count(100));
    rig.run(10_000);
    assert_eq!((state(&rig), &rig.report().plan.as_ref().unwrap().id), ((10, Some((TooManyDeletions, 5))), &id));

    let detours: [fn(&mut GateSettings); 3] = [
        |settings| settings.policy = Policy::UpsertOnly,
        |settings| settings.dry_run = true,
        |settings| settings.record_types = vec!["CNAME".into()],
    ];
    for detour in detours {
        let before = rig.settings.clone();
        rig.reconfigure(detour);
        rig.run(130);
        rig.reconfigure(|settings| *settings = before);
        rig.run(130);
        assert_eq!(state(&rig), (10, Some((TooManyDeletions, 5))));
    }

    let h0 = record("h0", "192.0.2.1");
    rig.edit_zone(&host("h0"), std::slice::from_ref(&h0), &[]);
    rig.run(130);
    rig.edit_zone(&host("h0"), &[], &[h0]);
    rig.want("h1", "2001:db8::1");
    rig.run(200);
    assert_eq!(state(&rig), (11, Some((FirstContact, 5))));
}

#[test]
fn an_approval_works_once() {
    let mut rig = Rig::with(10, limited(Limit::Count(0)));
    unwant(&mut rig, 0..1);
    rig.approve_plan();
    rig.run(1);
    assert_eq!(state(&rig), (9, None));
    rig.want("h0", "192.0.2.1");
    rig.run(10);
    unwant(&mut rig, 0..1);
    assert_eq!(state(&rig), (10, Some((TooManyDeletions, 1))));
}

#[test]
fn an_earlier_id_releases_only_what_its_plan_listed() {
    let mut rig = Rig::with(10, limited(Limit::Count(0)));
    unwant(&mut rig, 0..1);
    let first = rig.report().plan.clone().unwrap().id;
    unwant(&mut rig, 1..3);
    rig.approve(&first);
    rig.run(10);
    assert_eq!((state(&rig), rig.dig("h0")), ((9, Some((TooManyDeletions, 2))), String::new()));
}

#[test]
fn updates_and_protected_names_are_held() {
    let protect = vec![host("h0"), host("*.pay")];
    let mut rig = Rig::with(10, GateSettings { protect, max_updates: Some(Limit::Count(3)), ..settings(RFC2136) });
    for address in ["192.0.2.1", "192.0.2.2"] {
        ["a.pay", "pay", "repay"].iter().for_each(|name| rig.want(name, address));
        rig.run(10);
    }
    unwant(&mut rig, 0..1);
    assert_eq!(state(&rig), (13, Some((Protected, 2))));
    rig.want("h1", "192.0.2.2");
    rig.run(10);
    assert_eq!(state(&rig), (13, Some((TooManyUpdates, 3))));
}

#[test]
fn a_new_ledger_knows_only_what_is_as_wanted() {
    let mut rig = Rig::with(10, settings(RFC2136));
    rig.unwant("h0");
    rig.want("h1", "192.0.2.2");
    rig.overwrite_journal(Content::default(), true);
    rig.restart();
    rig.run(130);
    assert_eq!(state(&rig), (10, Some((FirstContact, 2))));
    unwant(&mut rig, 2..3);
    assert_eq!(state(&rig), (9, Some((FirstContact, 2))));
}

#[test]
fn knowing_survives_an_edit_that_keeps_the_zone() {
    let mut rig = Rig::with(10, settings(RFC2136));
    rig.unwant("h0");
    rig.want("h1", "192.0.2.2");
    rig.reconfigure(|settings| settings.listing_scope = "with another record type".into());
    rig.run(130);
    assert_eq!((state(&rig), rig.dig("h1")), ((9, None), "A 192.0.2.2".into()));
}

#[test]
fn a_dry_run_cannot_be_approved() {
    let mut rig = Rig::new(GateSettings { dry_run: true, ..settings(RFC2136) });
    rig.want("h0", "192.0.2.1");
    rig.run(10);
    rig.approve_plan();
    rig.run(10);
    assert_eq!(state(&rig), (0, Some((DryRun, 1))));
}

#[test]
fn a_loss_is_accepted_after_a_while_and_an_empty_listing_only_when_approved() {
    for keeps_some in [true, false] {
        let mut rig = Rig::with(10, GateSettings { zones: Vec::new(), ..settings(RFC2136) });
        rig.invariants.note_outsider("every name", rig.now);
        rig.provider.edit(rig.now, |records| records.retain(|key, _| keeps_some && key.0.ends_with(&host("h0"))));
        rig.run(60);
        let found = keeps_some.into();
        assert_eq!((&rig.report().fault, rig.count()), (&Some(GateFault::RecordsLost { expected: 10, found }), found));
        rig.run(180);
        if !keeps_some {
            assert_eq!(state(&rig), (0, Some((RecordsLost, 10))));
            rig.approve_plan();
            rig.run(1);
        }
        assert_eq!((state(&rig), &rig.report().fault), ((10, None), &None));
    }
}

#[test]
fn a_purge_leaves_only_protected_names_and_what_it_does_not_know() {
    let mut rig = Rig::with(10, GateSettings { protect: vec![host("h3")], ..settings(RFC2136) });
    let theirs = record("theirs", "203.0.113.1");
    rig.edit_zone(&host("theirs"), &[], &[rig.ownership(&theirs, "us", "ingress/c/other"), theirs]);
    rig.reconfigure(|settings| settings.purge = true);
    rig.run(10);
    assert_eq!((state(&rig), rig.report().purged), ((2, Some((FirstContact, 1))), false));
    rig.approve_plan();
    rig.run(10);
    assert_eq!((state(&rig), rig.provider.records().len(), rig.report().purged), ((1, None), 3, true));
}

#[test]
fn a_name_passes_to_the_next_tenant_after_the_delay_with_no_gap() {
    let tenants = serde_json::from_value(json!([{"namespaces": ["a", "b"], "domains": ["example.com"]}])).unwrap();
    for targets in ["192.0.2.1", "192.0.2.2", "lb.example.net"] {
        let mut rig = Rig::with(1, GateSettings { tenants: Clone::clone(&tenants), ..settings(RFC2136) });
        rig.put("ingress/b/h0", vec![record("h0", targets)]);
        rig.unwant("h0");
        rig.run(119);
        assert_eq!((rig.dig("h0"), rig.report().waiting), ("A 192.0.2.1".into(), 1));
        rig.run(10);
        rig.want("h0", "192.0.2.3");
        rig.run(200);
        let states: Vec<_> =
            rig.journal.states.iter().map(|state| format!("{:?} {:?}", state.reason, state.source)).collect();
        assert_eq!(states, [r#"Published Some("ingress/b/h0")"#, r#"NameTaken Some("ingress/a/h0")"#]);
        assert_eq!((rig.dig("h0"), rig.provider.records().len()), (record("h0", targets).value(), 3));
    }
}
