//! Providers that lag, cut listings short, refuse or drop writes, and journals and collectors that fail.

use external_dns_operator::{
    gate::model::{
        Endpoint,
        history::Outcome::{self, Applied, Failed},
    },
    resource::{
        HoldReason::{FirstContact, Protected, TooManyDeletions},
        Limit,
        NameReason::{NotApplied, Published, Rejected, Unowned},
        gate::{GateFault, GateSettings},
        providers::ProviderType::{AWS, Cloudflare, RFC2136},
    },
};

use super::rig::{
    Rig, host,
    provider::{DROPPED, PROVIDERS, REFUSED, WriteFault},
    record, settings,
};

fn results(rig: &Rig) -> Vec<Outcome> {
    rig.journal.entries().iter().map(|entry| entry.result).collect()
}

/// Within the provider's lag, and well beyond it.
const LAGS: [i64; 2] = [200, 8000];

#[test]
fn late_listings_do_not_switch_the_limit_off() {
    for lag in LAGS {
        let mut rig = Rig::with(20, GateSettings { deletion_delay_seconds: 0, ..settings(RFC2136) });
        rig.provider.faults.lag = lag;
        for first in (0..18).step_by(3) {
            (first..first + 3).for_each(|n| rig.unwant(&format!("h{n}")));
            rig.run(2);
        }
        rig.run(60);
        assert_eq!((rig.count(), rig.held()), (14, Some((TooManyDeletions, 12))));
        rig.approve_plan();
        for _ in 0..60 {
            rig.run(1);
            assert_eq!(rig.report().fault, None, "approved deletions are no loss");
        }
        assert_eq!((rig.count(), results(&rig)), (2, vec![Applied; 4]));
    }
}

#[test]
fn a_cut_listing_turns_no_update_into_a_creation() {
    let mut rig = Rig::with(3, GateSettings { protect: vec![host("h2")], ..settings(RFC2136) });
    rig.edit_zone(&host("hand"), &[], &[record("hand", "203.0.113.1")]);
    rig.want("h2", "192.0.2.2");
    rig.want("hand", "192.0.2.2");
    rig.run(10);
    let (zone, plan) = (rig.provider.records().clone(), rig.report().plan.clone());
    for (kept, restarts) in (0..7).flat_map(|kept| [(kept, false), (kept, true)]) {
        rig.provider.faults.cut = Some((kept, None));
        if restarts {
            rig.restart();
        }
        rig.run(70);
        assert_eq!((rig.provider.records(), &rig.report().plan), (&zone, &plan));
    }
    assert_eq!((rig.held(), rig.state("hand")), (Some((Protected, 1)), Some(Unowned)));
}

#[test]
fn a_cut_listing_ends_no_purge() {
    let mut rig = Rig::with(20, settings(RFC2136));
    rig.provider.faults.cut = Some((0, None));
    rig.reconfigure(|settings| settings.purge = true);
    rig.run(1);
    assert!(!rig.report().purged);
    rig.run(10);
    assert_eq!((rig.report().purged, rig.provider.records().len()), (true, 1));
}

#[test]
fn a_change_of_type_is_one_entry_on_every_provider() {
    for provider in PROVIDERS {
        let mut rig = Rig::with(1, GateSettings { max_deletions: Limit::Count(0), ..settings(provider) });
        rig.want("h0", "lb.example.net");
        rig.run(30);
        assert_eq!((rig.dig("h0"), rig.count_all()), ("CNAME lb.example.net".into(), 2), "{provider:?}");
        assert_eq!(results(&rig), [Applied; 2]);
    }
}

#[test]
fn a_failed_change_of_type_is_put_back_and_tried_again_after_ten_minutes() {
    for (target, lag) in
        [REFUSED, DROPPED].into_iter().flat_map(|target| [0, LAGS[0], LAGS[1]].map(|lag| (target, lag)))
    {
        let mut rig = Rig::with(1, settings(RFC2136));
        rig.provider.faults.lag = lag;
        rig.want("h0", target);
        rig.run_for(if target == REFUSED { 200 } else { 1000 + 2 * lag });
        assert_eq!(rig.dig("h0"), "A 192.0.2.1", "{target} {lag}");
        let calls = rig.provider.calls;
        rig.run(590);
        assert_eq!((rig.provider.calls, results(&rig), rig.held()), (calls, vec![Applied, Failed], None));
        assert_eq!(rig.state("h0"), Some(if target == REFUSED { Rejected } else { NotApplied }));
        rig.run(60);
        assert_eq!((rig.provider.calls, rig.dig("h0")), (calls + 3, "A 192.0.2.1".into()));
    }
}

#[test]
fn a_crash_at_any_effect_of_a_change_of_type_loses_nothing() {
    for (provider, effects, is_made) in
        PROVIDERS.into_iter().flat_map(|kind| (0..24).map(move |n| (kind, n / 2, n % 2 == 0)))
    {
        let mut rig = Rig::with(1, settings(provider));
        rig.crash = Some((effects, is_made));
        rig.want("h0", "lb.example.net");
        rig.run(120);
        let found = (rig.dig("h0"), rig.count_all(), rig.state("h0"));
        assert_eq!(found, ("CNAME lb.example.net".into(), 2, Some(Published)), "{provider:?} {effects} {is_made}");
    }
}

#[test]
fn a_deletion_that_is_taken_and_not_made_is_tried_again() {
    let mut rig =
        Rig::with(2, GateSettings { max_deletions: Limit::Count(1), deletion_delay_seconds: 0, ..settings(RFC2136) });
    rig.provider.faults.write = Some((WriteFault::Dropped(0), 1));
    rig.unwant("h0");
    rig.run(20);
    assert_eq!((rig.count(), rig.state("h0"), results(&rig)), (2, Some(NotApplied), vec![Applied, Failed]));
    rig.run(105);
    assert_eq!((rig.count(), rig.held(), results(&rig)), (1, None, vec![Applied; 2]));
}

#[test]
fn another_cluster_with_the_same_owner_id_keeps_its_records() {
    let mut rig = Rig::new(settings(RFC2136));
    for n in 0..20 {
        let theirs = record(&format!("h{n}"), "203.0.113.1");
        rig.edit_zone(&theirs.name(), &[], &[rig.ownership(&theirs, "us", "ingress/a/same"), theirs.clone()]);
    }
    (0..15).for_each(|n| rig.want(&format!("h{n}"), "192.0.2.1"));
    rig.want("own", "192.0.2.1");
    rig.run(300);
    assert_eq!((rig.count(), rig.held()), (21, Some((FirstContact, 20))));
    rig.unwant("own");
    rig.run(300);
    assert_eq!((rig.count(), rig.dig("h0"), rig.held()), (20, "A 203.0.113.1".into(), Some((FirstContact, 20))));
}

#[test]
fn a_leftover_ownership_record_gives_no_claim_on_a_record_made_by_hand() {
    let mut rig = Rig::with(5, settings(RFC2136));
    let by_hand = record("hand", "203.0.113.1");
    rig.edit_zone(&host("hand"), &[], &[rig.ownership(&by_hand, "us", "ingress/a/gone"), by_hand]);
    rig.run(400);
    assert_eq!((rig.count(), rig.held()), (6, Some((FirstContact, 1))));
}

#[test]
fn drift_is_repaired_and_a_record_with_other_values_is_not_deleted() {
    let mut rig = Rig::with(2, settings(RFC2136));
    rig.unwant("h1");
    ["h0", "h1"].iter().for_each(|label| rig.edit_zone(&host(label), &[], &[record(label, "203.0.113.1")]));
    rig.run(200);
    assert_eq!([rig.dig("h0"), rig.dig("h1")], ["A 192.0.2.1", "A 203.0.113.1"]);
    assert_eq!(rig.held(), Some((FirstContact, 1)));
}

#[test]
fn a_restored_ledger_lets_no_deletion_skip_its_delay_or_its_limit() {
    for restarts in [false, true] {
        let mut rig = Rig::with(5, GateSettings { max_deletions: Limit::Count(2), ..settings(RFC2136) });
        rig.unwant("h0");
        rig.run(110);
        let mut copy = rig.journal.content.clone();
        rig.want("h0", "192.0.2.1");
        rig.unwant("h1");
        rig.run(200);
        rig.unwant("h0");
        copy.pages = rig.journal.content.pages.clone();
        rig.overwrite_journal(copy, false);
        if restarts {
            rig.restart();
        }
        rig.run(115);
        assert_eq!(rig.count(), 4);
        rig.run(15);
        rig.unwant("h2");
        rig.run(130);
        assert_eq!((rig.count(), rig.held()), (3, Some((TooManyDeletions, 1))));
    }
}

#[test]
fn a_dead_collector_loses_nothing_and_is_reported() {
    let mut rig = Rig::with(5, settings(RFC2136));
    rig.unwant("h0");
    rig.run(100);
    rig.is_collector_dead = true;
    rig.want("h0", "192.0.2.1");
    rig.run(300);
    assert_eq!((rig.count(), &rig.report().fault), (5, &Some(GateFault::NotCollected)));
    rig.is_collector_dead = false;
    rig.run(5);
    assert_eq!((rig.count(), &rig.report().fault, rig.report().waiting), (5, &None, 0));
}

#[test]
fn nothing_is_written_while_the_journal_is_down() {
    let mut rig = Rig::with(1, settings(RFC2136));
    rig.journal.is_down = true;
    rig.want("new", "192.0.2.1");
    rig.run(300);
    assert_eq!(rig.count(), 1);
    rig.journal.is_down = false;
    rig.run(33);
    assert_eq!((rig.count(), results(&rig)), (2, vec![Applied; 2]));
}

#[test]
fn an_outage_blames_no_name_and_adds_one_entry() {
    let mut rig = Rig::with(1, settings(AWS));
    rig.provider.faults.write = Some((WriteFault::Refused, usize::MAX));
    (0..10).for_each(|n| rig.want(&format!("new{n}"), "192.0.2.1"));
    rig.run(600);
    assert_eq!(rig.report().fault, Some(GateFault::Refused("a planted fault".into())));
    assert_eq!((results(&rig).len(), rig.report().names.as_ref().unwrap().problems.len()), (2, 0));
    rig.provider.faults.write = None;
    rig.run(60);
    assert_eq!((rig.count(), &rig.report().fault), (11, &None));
}

#[test]
fn an_idle_gate_lists_once_per_interval() {
    let mut rig = Rig::with(5, settings(RFC2136));
    rig.put("ingress/a/outside", vec![Endpoint::new("x.example.org", "A", "192.0.2.1")]);
    rig.run(60);
    let before = (rig.provider.listings, rig.provider.calls, rig.journal.content.ledger.revision);
    rig.run(600);
    assert_eq!((rig.provider.listings - 10, rig.provider.calls, rig.journal.content.ledger.revision), before);
}

#[test]
fn a_probe_that_is_half_made_leaves_no_record_without_its_owner() {
    for restarts in 0..2 {
        let mut rig = Rig::with(3, settings(Cloudflare));
        rig.want("bad", REFUSED);
        rig.restart();
        let calls = rig.provider.calls;
        while rig.provider.calls == calls {
            rig.run_for(1);
        }
        rig.provider.faults.write = Some((WriteFault::Dropped(1), 1));
        while rig.provider.calls == calls + 1 {
            assert_eq!(rig.owner_of("h0").as_deref(), Some("us"));
            rig.run_for(1);
        }
        assert_eq!(rig.owner_of("h0"), None);
        (0..restarts).for_each(|_| rig.restart());
        rig.run(90);
        assert_eq!(rig.owner_of("h0").as_deref(), Some("us"));
    }
}
