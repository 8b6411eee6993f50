//! What the gate reads and writes.

use external_dns_operator::{
    gate::{
        change::{self, Action, Change},
        decisions::Ledger,
        journal::{self, Entry, Outcome, Page, format},
        listing::Listing,
        options,
    },
    resource::gate::{PAGES, RecordOptions},
};
use harness::assert_contains;
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::{Value, json};

use super::world::{World, mark, record, settings};
use crate::fuzz::fuzz;

fn plan() -> Value {
    let [a, six, cname] =
        [("A", "192.0.2.1"), ("AAAA", "::1"), ("CNAME", "x")].map(|(kind, to)| record("web", kind, to));
    let mut gone = json!(record("gone", "A", "192.0.2.2"));
    gone["later"] = json!({"field": [1, null]});
    let untyped = json!({"dnsName": "p-gone", "recordType": "TXT", "labels": {"ownedRecord": "gone"}});
    json!({"Create": [mark(&a), mark(&six), a, six], "UpdateOld": [], "UpdateNew": [], "Delete": [gone, untyped, cname, mark(&cname)], "later": 1.50})
}

#[test]
fn a_plan_comes_out_as_it_went_in() {
    let (envelope, changes) = change::parse(&settings(), plan().to_string().as_bytes()).unwrap();
    assert_eq!(changes.iter().map(Change::action).collect::<Vec<_>>(), [Action::Delete, Action::Update]);
    assert_eq!(serde_json::from_slice::<Value>(&envelope.body(&changes).unwrap()).unwrap(), plan());
}

#[test]
fn a_plan_that_cannot_be_judged_is_refused() {
    let one = record("a", "A", "1");
    for (plan, cause) in [
        (json!({"delete": [], "DELETE": [one]}), "the list delete twice"),
        (json!({"updateOld": [one]}), "1 old records and 0 new"),
        (json!({"delete": [mark(&one)]}), "p-a-a without the record"),
        (json!([]), "it is no plan"),
    ] {
        assert_contains(&change::parse(&settings(), plan.to_string().as_bytes()).unwrap_err().to_string(), cause);
    }
}

#[test]
fn fuzz_plans_and_listings() {
    fuzz(&[plan().to_string()], |text| {
        change::parse(&settings(), text.as_bytes()).is_ok_and(|(envelope, changes)| {
            changes.iter().for_each(|change| drop((change.id(), change.summary())));
            envelope.body(&changes).is_ok()
        })
    });
    fuzz(&[plan()["Delete"].to_string()], |text| Listing::parse(&settings(), text.to_owned().into()).is_ok());
}

#[test]
fn options_pass_the_planner_in_disguise() {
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
    let mut wanted = serde_json::from_value(json!({"providerSpecific": options})).unwrap();
    options::reveal(&mut wanted);
    assert_eq!(wanted.rest["providerSpecific"], json!([{"name": "alias"}, {"name": "aws/region", "value": "r"}]));
}

#[test]
fn the_ring_keeps_ten_thousand_changes_in_pages_that_fit() {
    let (mut random, mut page, mut ring) =
        (fastrand::Rng::with_seed(1), Page::default(), std::collections::BTreeMap::new());
    for _ in 0..30 {
        let size = random.choice([1, 499, 999, 2400]).unwrap();
        let mut name = || format!("{:032x}.{:016x}.example.com", random.u128(..), random.u64(..));
        let changes =
            (0..size).map(|_| Change { before: vec![record(&name(), "CNAME", &name())], ..Change::default() });
        for changes in journal::batches(changes.collect()) {
            page.push(Entry { id: String::new(), time: 0, result: Outcome::Applied, changes });
            ring.insert(page.number % PAGES, page.clone());
        }
        let kept: usize = ring.values().flat_map(|page| &page.entries).map(|entry| entry.changes.len()).sum();
        assert!(page.number < PAGES || kept >= 10_000);
    }
    assert!(page.number > PAGES);
    for page in ring.values() {
        assert!(format::encode(page).unwrap().binary_data.unwrap()["content.json.gz"].0.len() < 1_000_000);
    }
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

/// Users' clusters hold this, so a change to the snapshot needs a new version of the format, or a default.
#[test]
fn the_stored_format() {
    let mut world = World::with(5, settings());
    world.unwant("h0");
    world.want(record("h1", "A", "2"));
    world.settle();
    world.orders.undo = Some(world.page.entries[1].id.clone());
    ["h2", "h3", "h4"].iter().for_each(|name| world.unwant(name));
    world.settle();
    insta::assert_snapshot!(format!("{}\n{}", json!(world.ledger()), json!(world.page)));
}
