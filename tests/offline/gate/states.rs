//! The state of each name, by the rows of `tests/data/name-states.yaml`.

use std::collections::BTreeMap;

use external_dns_operator::{
    gate::{
        change::Change,
        decisions::{Ledger, Setback},
        endpoint::Endpoint,
        listing::{Listing, Row},
        ownership::txt_name,
        states::{Fate, Fates, Notices, Situation, Surroundings, screen},
    },
    names::{domains::Territory, stamp::Stamp, tenancy::Tenancy},
    resource::{HoldReason, NameReason, NameState, gate::GateSettings},
};
use harness::{Json, assert_contains, chart::merged};
use serde_json::{Value, json};

use super::world::{record, settings};

/// `NAME TYPE TARGET [SOURCE [OWNER]]`, where `@` is example.com and `~` a space.
fn parse(line: &Value) -> (Endpoint, Option<String>, Option<String>) {
    let line = line.text().replace('@', "example.com");
    let words: Vec<String> = line.split(' ').map(|word| word.replace('~', " ")).collect();
    (record(&words[0], &words[1], &words[2]), words.get(3).cloned(), words.get(4).cloned())
}

fn zone(settings: &GateSettings, lines: &[Value]) -> Listing {
    let mut records = Vec::new();
    for (live, source, owner) in lines.iter().map(parse) {
        let text = |source| {
            format!(
                "\"heritage=external-dns,external-dns/owner={},external-dns/resource={source}\"",
                owner.as_deref().unwrap_or("us")
            )
        };
        records.extend(
            source.map(|source| record(&txt_name(settings, &live.dns_name, &live.record_type), "TXT", &text(source))),
        );
        records.extend((live.targets() != ["-"]).then_some(live));
    }
    Listing::parse(settings, json!(records).to_string().into()).unwrap()
}

fn fate(name: &str) -> Fate {
    match name {
        "Sent" => Fate::Sent,
        "Delayed" => Fate::Delayed,
        "Protected" => Fate::Held(HoldReason::Protected),
        "Rejected" => Fate::SetBack(Setback::Rejected),
        "NotApplied" => Fate::SetBack(Setback::NotApplied),
        "Altered" => Fate::SetBack(Setback::Altered),
        other => panic!("no fate {other}"),
    }
}

/// The records for the planner, and the states.
fn run(row: &Value) -> (Vec<String>, Vec<NameState>) {
    let base = json!(GateSettings { zones: vec!["example.com".into()], ..settings() });
    let settings: GateSettings =
        serde_json::from_value(merged(base, row.get("settings").unwrap_or(&json!({})))).unwrap();
    let (listing, territory) =
        (zone(&settings, row["zone"].items()), Territory::new(&settings.domains, settings.zones.clone()));
    let tenancy = settings.tenants.as_deref().map(Tenancy::new);
    let around = Surroundings {
        settings: &settings,
        territory: &territory,
        tenancy: tenancy.as_ref(),
        listing: &listing,
        labels: &|namespace| namespace.starts_with("app").then(|| [("tier".into(), "app".into())].into()),
        created: &|source| Some(if source.ends_with("older") { 1 } else { 2 }),
        flaws: &[],
        released: &serde_json::from_value::<Option<BTreeMap<_, _>>>(row["released"].clone())
            .unwrap()
            .unwrap_or_default(),
    };
    let stamped = |(ask, source, set): (Endpoint, Option<String>, Option<String>)| {
        let set_identifier = set.as_deref().unwrap_or_default();
        Endpoint {
            set_identifier: source.map(|source| Stamp { source: &source, set_identifier, is_wrapped: false }.text()),
            ..ask
        }
    };
    let asks: Vec<_> = row["asks"].items().iter().map(parse).map(stamped).collect();
    let (wanted, notes) = screen(&around, &serde_json::to_vec(&asks).unwrap()).unwrap();
    let wanted: Vec<Endpoint> = serde_json::from_slice(&wanted).unwrap();
    let labelled = |row: &Row| {
        let mut record = listing.record(row);
        record.edit_labels(|labels| labels.extend(row.source().map(|source| ("resource".into(), source.into()))));
        record
    };
    let mut fates = Fates::default();
    let mut plan: Vec<Change> = if row["deletes"] == true {
        listing.owned().map(|live| Change { before: vec![labelled(live)], ..Change::default() }).collect()
    } else {
        wanted.iter().map(|record| Change { after: vec![record.clone()], ..Change::default() }).collect()
    };
    notes.restrain((&settings, &territory), &listing, &mut plan);
    plan.into_iter()
        .zip(row["fate"].as_str().into_iter().cycle())
        .for_each(|(change, name)| fates.add(change, fate(name)));
    let ledger = Ledger::default();
    let situation = Situation {
        settings: &settings,
        territory: &territory,
        listing: &listing,
        notes: &notes,
        fates: &fates,
        ledger: &ledger,
        own_zones: &settings.zones,
        all_zones: Some(&["example.com".into(), "example.net".into()]),
    };
    let (lines, mut states) =
        (wanted.iter().map(|record| format!("{} {}", record.dns_name, record.value())).collect(), Vec::new());
    situation.account(wanted.into_iter(), |state| states.push(state));
    (lines, states)
}

#[test]
fn every_row_of_the_table() {
    let rows = harness::yaml_documents(&harness::read(harness::repository("tests/data/name-states.yaml")));
    let mut reasons = Vec::new();
    for row in rows[0].items() {
        let (wanted, states) = run(row);
        let found: Vec<String> = states
            .iter()
            .map(|state| format!("{:?} {}", state.reason, state.source.as_deref().unwrap_or("-")))
            .collect();
        assert_eq!(json!(found), row["states"], "{}", row["case"]);
        if let Some(expected) = row.get("wanted") {
            assert_eq!(json!(wanted).to_string().replace("example.com", "@"), expected.to_string(), "{}", row["case"]);
        }
        if let Some(words) = row["says"].as_str() {
            assert_contains(&states.last().unwrap().message, words);
        }
        reasons.extend(states.iter().map(|state| state.reason));
    }
    assert_eq!(NameReason::PROBLEMS.into_iter().find(|reason| !reasons.contains(reason)), None);
}

#[test]
fn an_object_is_told_once_for_each_change_and_namespaces_take_turns() {
    let asks = |lines: Vec<String>| run(&json!({"asks": lines})).1;
    let mut lines: Vec<String> = (0..3).map(|n| format!("h{n}..@ A 192.0.2.1 ingress/a/i{n}")).collect();
    lines.extend(["x..@ A 192.0.2.1 ingress/b/i".into(), "y..@ A 192.0.2.1 ingress/b/i".into()]);
    let (mut notices, states) = (Notices::default(), asks(lines));
    let mut told = |states: &[NameState]| {
        notices.update(states);
        std::iter::from_fn(|| notices.take()).collect::<Vec<_>>()
    };
    let first = told(&states);
    assert_eq!(first.iter().map(|notice| &notice.source[8..]).collect::<Vec<_>>(), ["a/i0", "b/i", "a/i1", "a/i2"]);
    assert_contains(&first[1].note, "x..example.com (and 1 more of its names): a label is empty");
    assert_eq!((told(&states).len(), told(&states[1..]).len(), told(&states).len()), (0, 0, 1));
}
