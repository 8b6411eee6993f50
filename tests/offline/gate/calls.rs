//! How often the gate calls its provider: when idle, under churn, and in an outage.

use external_dns_operator::{
    gate::model::{Endpoint, Millis, SECOND, history::Outcome},
    resource::{
        NameReason::{NoZone, NotApplied, Pending, Published, Rejected, Unowned},
        gate::{GateFault, GateSettings},
        providers::ProviderType::{AWS, Azure, Cloudflare, RFC2136},
    },
};

use super::rig::{
    Rig, host,
    provider::{PROVIDERS, REFUSED, WriteFault},
    record, settings,
};

/// The listings and the writes in the next ten minutes.
fn calls_in_ten_minutes(rig: &mut Rig) -> (usize, usize) {
    let before = (rig.provider.listings, rig.provider.calls);
    rig.run(600);
    (rig.provider.listings - before.0, rig.provider.calls - before.1)
}

/// The most of `cost` in any window of that length.
fn busiest(rig: &Rig, seconds: Millis, cost: impl Fn(usize) -> usize) -> usize {
    let log = &rig.provider.log;
    let from = |first: usize| log[first..].iter().take_while(move |(at, _)| *at < log[first].0 + seconds * SECOND);
    (0..log.len()).map(|first| from(first).map(|(_, records)| cost(*records)).sum()).max().unwrap()
}

#[test]
fn refused_names_add_one_write_per_interval_however_many_they_are() {
    for provider in PROVIDERS {
        let mut rig = Rig::with(2, settings(provider));
        for n in 0..12 {
            rig.want(&format!("bad{n}"), REFUSED);
            rig.run(n % 3 * 7);
        }
        rig.run(200);
        let (listings, writes) = calls_in_ten_minutes(&mut rig);
        assert!((9..=10).contains(&writes) && listings <= 10, "{provider:?}: {listings} listings, {writes} writes");
        let state = Some(if provider == Azure { NotApplied } else { Rejected });
        assert_eq!((rig.state("bad0"), rig.state("bad11"), &rig.report().fault), (state, state, &None), "{provider:?}");
        let shown = rig.journal.entries().into_iter().filter_map(|entry| entry.clone().shown());
        assert!(shown.map(|entry| entry.result).all(|result| result != Outcome::Unconfirmed));

        rig.want("bad0", "192.0.2.1");
        rig.run(12);
        assert_eq!(rig.dig("bad0"), "A 192.0.2.1", "{provider:?}: a correction does not wait for the next round");
    }
}

#[test]
fn names_in_no_zone_add_one_write_per_interval_and_no_history() {
    for (provider, process) in [(Cloudflare, "cloudflare"), (Azure, "azure-private-dns")] {
        let mut rig = Rig::with(2, GateSettings { process: process.into(), zones: Vec::new(), ..settings(provider) });
        rig.put(
            "crd/a/outside",
            (0..60).map(|n| Endpoint::new(&format!("h{n}.example.org"), "A", "192.0.2.1")).collect(),
        );
        rig.run(100);
        let (listings, writes) = calls_in_ten_minutes(&mut rig);
        assert!((9..=10).contains(&writes) && listings <= 10, "{process}: {listings} listings, {writes} writes");
        let problems = &rig.report().names.as_ref().unwrap().problems;
        assert_eq!((Vec::from_iter(problems), &rig.report().fault), (vec![(&NoZone, &60)], &None));
        assert_eq!(rig.journal.entries().into_iter().filter_map(|entry| entry.clone().shown()).count(), 1);
    }
}

#[test]
fn churn_stays_within_the_published_limits() {
    // With the calls that a listing and a write make to the API.
    for (provider, (calls, seconds), listing, write) in
        [(Cloudflare, (1200, 300), 4, 5), (AWS, (25, 5), 3, 2), (Azure, (60, 60), 2, 0)]
    {
        let mut rig = Rig::with(60, settings(provider));
        rig.provider.log.clear();
        for n in 0..1200 {
            rig.want(&format!("h{}", n % 60), &format!("192.0.2.{}", 2 + n / 60));
            rig.run_for(300);
        }
        rig.run(90);
        let most = busiest(&rig, seconds, |records| if records == 0 { listing } else { write });
        assert!(most <= calls, "{provider:?}: {most} calls in {seconds} s");
        assert_eq!((rig.dig("h59"), rig.state("h59")), ("A 192.0.2.21".into(), Some(Published)), "{provider:?}");
    }
}

#[test]
fn azure_gets_no_more_records_in_a_minute_than_it_takes() {
    let mut rig = Rig::with(1, settings(Azure));
    (1..250).for_each(|n| rig.want(&format!("h{n}"), "192.0.2.1"));
    rig.run(200);
    assert_eq!((rig.count(), busiest(&rig, 60, |records| records)), (250, 200));
}

#[test]
fn an_outage_blames_not_even_a_lone_name_and_is_tried_less_and_less() {
    // With no record yet, a new name, a new address, a new type, and a deletion.
    let edits = [
        (0, "h0", "192.0.2.2"),
        (4, "new", "192.0.2.2"),
        (4, "h0", "192.0.2.2"),
        (4, "h0", "lb.example.net"),
        (4, "h0", ""),
    ];
    for (provider, (count, label, target)) in PROVIDERS.into_iter().flat_map(|kind| edits.map(|edit| (kind, edit))) {
        let case = format!("{provider:?} {count} {label} {target}");
        let mut rig = Rig::with(count, GateSettings { deletion_delay_seconds: 0, ..settings(provider) });
        rig.provider.faults.write = Some((WriteFault::Refused, usize::MAX));
        if target.is_empty() {
            rig.unwant(label);
        } else {
            rig.want(label, target);
        }
        for seconds in [25, 100, 100] {
            rig.run(seconds);
            assert!(matches!(rig.report().fault, Some(GateFault::Refused(_))), "{case}: {:?}", rig.report().fault);
            assert_eq!(rig.state(label), Some(Pending), "{case}");
        }
        let (_, writes) = calls_in_ten_minutes(&mut rig);
        assert!(writes <= 2 * 14, "{case}: {writes} writes");
        let zone = rig.dig(label);
        rig.provider.faults.write = None;
        rig.run(60);
        assert_ne!(rig.dig(label), zone, "{case}");
        rig.run(60);
        assert_eq!(rig.report().fault, None, "{case}");
    }
}

#[test]
fn listings_that_fail_are_tried_once_per_interval_in_the_end() {
    for (provider, most) in [(Cloudflare, 10), (RFC2136, 19)] {
        let mut rig = Rig::with(1, settings(provider));
        rig.provider.faults.failing_listings = usize::MAX;
        rig.run(200);
        assert!(calls_in_ten_minutes(&mut rig).0 <= most, "{provider:?}");
    }
}

#[test]
fn more_changes_than_the_journal_holds_are_all_made() {
    let mut rig = Rig::new(settings(RFC2136));
    let addresses = (0..2000).map(|n| format!("198.18.{}.{}", n / 250, n % 250)).collect::<Vec<_>>().join(",");
    (0..200).for_each(|n| rig.want(&format!("h{n}"), &addresses));
    rig.run(30);
    assert_eq!(rig.count(), 200);
}

#[test]
fn a_query_takes_the_place_of_the_listing_before_a_creation() {
    let mut rig = Rig::with(3, settings(RFC2136));
    let (listings, calls) = (rig.provider.listings, rig.provider.calls);
    rig.want("new", "192.0.2.1");
    while rig.provider.calls == calls {
        rig.run_for(1);
    }
    assert_eq!((rig.dig("new").as_str(), rig.provider.listings), ("A 192.0.2.1", listings));
    rig.run(5);

    // No listing has shown this record yet.
    rig.edit_zone(&host("mine"), &[], &[record("mine", "203.0.113.1")]);
    rig.want("mine", "192.0.2.1");
    rig.run(5);
    assert_eq!((rig.dig("mine").as_str(), rig.state("mine")), ("A 203.0.113.1", Some(Unowned)));
}

#[test]
fn steady_changes_of_a_large_zone_share_their_listings() {
    let mut rig = Rig::new(settings(RFC2136));
    rig.put("ingress/a/many", (0..1200).map(|number| record(&format!("m{number}"), "192.0.2.1")).collect());
    rig.run(30);
    let listings = rig.provider.listings;
    for second in 1..=20 {
        rig.want(&format!("h{}", second % 2), &format!("192.0.2.{second}"));
        rig.run(1);
    }
    // One for each two seconds, and two each for the first few changes.
    assert!(rig.provider.listings - listings <= 16, "{}", rig.provider.listings - listings);
    rig.run(5);
    assert_eq!((rig.dig("h0").as_str(), rig.state("h0")), ("A 192.0.2.20", Some(Published)));
}

#[test]
fn bystanders_wait_for_no_listing_and_starve_no_neighbour() {
    // In so large a zone, read-backs wait for the next write's listing.
    let mut rig = Rig::new(settings(RFC2136));
    rig.put("ingress/c/many", (0..400).map(|number| record(&format!("m{number}"), "192.0.2.1")).collect());
    rig.run(30);
    for round in 0..8 {
        for n in 0..12 {
            rig.put(&format!("ingress/b/{round}-{n}"), vec![record(&format!("n{round}-{n}"), "192.0.2.1")]);
        }
        let (label, listings) = (format!("quiet{round}"), rig.provider.listings);
        rig.want(&label, "192.0.2.1");
        let asked_at = rig.now;
        while rig.dig(&label).is_empty() {
            rig.run_for(1);
            assert!(rig.now - asked_at < 100, "{label} waits");
        }
        assert_eq!(rig.provider.listings, listings, "{label}");
        rig.run_for(100);
        assert_eq!(rig.dig(&format!("n{round}-11")), "A 192.0.2.1");
    }
}

#[test]
fn only_the_names_that_changed_are_adjusted_again() {
    for provider in [RFC2136, Cloudflare] {
        let mut rig = Rig::with(3, settings(provider));
        rig.adjusted.clear();
        rig.want("h1", "192.0.2.2");
        rig.run(70);
        assert_eq!(rig.adjusted, [host("h1")], "{provider:?}");
    }
}
