//! What the gate reads and stores.

use std::collections::{BTreeMap, HashSet};

use external_dns_operator::{
    gate::{
        io::journal::format,
        model::{Endpoint, Listing, RecordList, Zone, options, parse_list},
        plan::{Config, Known, Ledger},
    },
    resource::{
        HoldReason::TooManyDeletions,
        Limit,
        gate::{GateSettings, PAGES, RecordOptions},
        providers::ProviderType::{AWS, PowerDNS, RFC2136},
    },
    syntax::digest::digest,
};
use harness::assert_contains;
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::json;

use super::rig::{Rig, list_of, record, settings};
use crate::fuzz::fuzz;

fn size(content: &impl serde::Serialize) -> usize {
    format::encode(content).unwrap().binary_data.unwrap()["content.json.gz"].0.len()
}

#[test]
fn a_record_keeps_the_fields_of_later_versions() {
    let listed = json!([{"dnsName": "a", "recordType": "A", "targets": ["192.0.2.1"], "later": {"field": [1, null]}}]);
    assert_eq!(json!(parse_list(listed.to_string().as_bytes()).unwrap()), listed);
    let nulls = br#"[{"dnsName": "", "recordType": "", "targets": null, "labels": null, "providerSpecific": null}]"#;
    assert_eq!((parse_list(nulls).unwrap(), parse_list(b"null").unwrap()), (vec![Endpoint::default()], vec![]));
}

#[test]
fn a_listing_is_the_same_whatever_came_before_it() {
    let (config, web) = (Config::new(settings(RFC2136)), |address| record("web", address));
    let absorb = |zone: &mut Zone, records: &[Endpoint], at| {
        let listing = Listing::read(list_of(records), zone, config.provider, (at, at)).unwrap();
        zone.absorb(listing, &config.registry, config.provider, &HashSet::new())
    };
    let copies = |zone: &Zone| zone.rows().iter().flat_map(|row| row.copies().cloned()).collect::<Vec<_>>();
    let (one, two, other) = (web("192.0.2.1"), web("192.0.2.2"), record("other", "192.0.2.1"));
    let listings = [
        vec![],
        vec![one.clone()],
        vec![one.clone(), one.clone()],
        vec![two.clone(), other.clone()],
        vec![one.clone(), two.clone()],
        vec![two, other, one],
    ];
    for (first, second) in listings.iter().flat_map(|first| listings.iter().map(move |second| (first, second))) {
        let (mut zone, mut fresh) = (Zone::default(), Zone::default());
        absorb(&mut zone, first, 0);
        absorb(&mut fresh, second, 0);
        [60_000, 120_000].into_iter().for_each(|at| _ = absorb(&mut zone, second, at));
        assert_eq!(copies(&zone), copies(&fresh), "{first:?} then {second:?}");
        assert!(!absorb(&mut zone, second, 180_000));
    }
}

#[test]
fn fuzz_listings() {
    let rig = Rig::new(settings(RFC2136));
    let (web, text) = (record("web", "192.0.2.1"), Endpoint::new("web.example.com", "TXT", r#""a\065" "b""#));
    let sample = json!([rig.ownership(&web, "us", "ingress/a/web"), web, text, record("alias", "x.example.net")]);
    let config = Config::new(settings(RFC2136));
    fuzz(&[sample.to_string()], |text| {
        let (list, mut zone) = (RecordList::parse(text.to_owned().into()), Zone::default());
        list.and_then(|list| Listing::read(list, &zone, config.provider, (0, 0))).is_ok_and(|listing| {
            zone.absorb(listing, &config.registry, config.provider, &HashSet::new());
            assert!(zone.rows().is_sorted_by_key(|row| row.name().to_owned()));
            true
        })
    });
}

#[test]
fn options_pass_the_collector_in_disguise() {
    let names = vec![("aws-*".into(), "aws/*".into())];
    let aws = RecordOptions { annotation_prefix: "dns/".into(), names };
    let mut shown = json!({
        "metadata": {"annotations": {"dns/aws-weight": "5", "other/aws-region": "x"}},
        "spec": {"endpoints": [{"providerSpecific": [{"name": "aws/region", "value": "r"}, {"name": "alias"}]}]},
    });
    options::disguise(&aws, &mut shown);
    let annotations = json!({"dns/aws-weight": "5", "other/aws-region": "x", "dns/webhook-gate:aws/weight": "5"});
    assert_eq!(shown["metadata"]["annotations"], annotations);
    let mut options = shown["spec"]["endpoints"][0]["providerSpecific"].clone();
    assert_eq!(options[0]["name"], "webhook/gate:aws/region");

    options.as_array_mut().unwrap().push(json!({"name": "webhook/own"}));
    let mut wanted: Endpoint = serde_json::from_value(json!({"providerSpecific": options})).unwrap();
    options::reveal(&mut wanted);
    assert_eq!(json!(wanted.options), json!([{"name": "aws/region", "value": "r"}, {"name": "alias"}]));
}

#[test]
fn a_later_or_damaged_journal_is_never_taken_for_an_empty_one() {
    for (stored, cause) in [
        (json!({"data": {"version": "2"}}), "the format \"2\""),
        (json!({"data": {"version": "1"}, "binaryData": {"content.json.gz": "AAAA"}}), "is damaged"),
    ] {
        let stored: ConfigMap = serde_json::from_value(stored).unwrap();
        assert_contains(&format::decode::<Ledger>(&stored).unwrap_err().to_string(), cause);
    }
}

/// Users' clusters hold this, so a change to the snapshot needs a default or a migration.
#[test]
fn the_stored_format() {
    let mut rig = Rig::with(5, settings(RFC2136));
    rig.unwant("h0");
    rig.want("h1", "192.0.2.2");
    rig.run(130);
    rig.undo(&rig.journal.entries()[1].id.clone());
    rig.run(10);
    ["h2", "h3", "h4"].iter().for_each(|name| rig.unwant(name));
    rig.run(10);
    insta::assert_snapshot!(format!("{}\n{}", json!(rig.journal.content.ledger), json!(rig.journal.content.pages[&0])));
}

/// It also takes the history round its ring, and holds more than one plan can list.
#[test]
fn a_large_zone_fits_the_journal_and_is_known_after_a_restart() {
    const NAMES: usize = 13_500;
    let mut rig = Rig::new(GateSettings { max_deletions: Limit::Count(0), ..settings(PowerDNS) });
    let label = |n: usize| digest(n.to_string());
    rig.put("crd/a/all", (0..NAMES).map(|n| record(&label(n), "192.0.2.1")).collect());
    rig.run(30);
    let pages = &rig.journal.content.pages;
    assert_eq!((rig.count(), pages.len() as u64), (NAMES, PAGES));
    assert!(rig.journal.entries().iter().map(|entry| entry.changes.len()).sum::<usize>() >= 10_000);
    assert!(pages.values().all(|page| size(page) < 1_000_000));

    rig.put("crd/a/all", Vec::new());
    rig.restart();
    rig.run(10);
    let plan = rig.report().plan.clone().unwrap();
    assert_eq!((plan.reason, plan.delete + plan.unlisted.unwrap()), (TooManyDeletions, 13_500));
    assert!(size(&rig.journal.content.ledger) < 1_000_000);
    rig.reconfigure(|settings| settings.max_deletions = Limit::Count(usize::MAX));
    rig.approve(&plan.id);
    rig.run(20);
    assert_eq!(
        (rig.count(), rig.held()),
        (plan.unlisted.unwrap() as usize, Some((TooManyDeletions, plan.unlisted.unwrap())))
    );
}

#[test]
fn a_hundred_thousand_known_records_fit_their_shards() {
    let (mut known, provider) = (Known::default(), &AWS.traits().behaviour);
    let records = || (0..100_000).map(|n| record(&format!("h{n}"), "192.0.2.1"));
    records().for_each(|record| known.learn(&record, provider));
    let stored: Vec<ConfigMap> =
        known.take_shards("ledger", false).iter().map(|shard| format::encode(shard).unwrap()).collect();
    assert!(stored.iter().all(|shard| shard.binary_data.as_ref().unwrap()["content.json.gz"].0.len() < 400_000));
    let shards: Vec<_> = stored.iter().map(|shard| format::decode(shard).unwrap()).collect();
    let [own, other] = ["ledger", "another"].map(|ledger| Known::open(ledger, &shards, BTreeMap::new()));
    assert!(records().all(|record| own.has_values_of(&record)));
    assert!(!own.has_values_of(&record("h0", "192.0.2.2")) && !other.has_values_of(&record("h0", "192.0.2.1")));
}
