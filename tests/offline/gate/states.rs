//! The state of each name, by the rows of `tests/data/name-states.yaml`.

use external_dns_operator::{
    gate::{model::Endpoint, plan::Notices},
    resource::{NameReason, NameState, gate::GateSettings, providers::ProviderType},
};
use harness::{Json, assert_contains, chart::merged};
use serde_json::{Value, json};

use super::rig::{Rig, provider::WriteFault, settings};

/// `NAME TYPE TARGET [SOURCE [MORE]]`, where `@` is example.com and `~` a space.
fn parse(line: &Value) -> (Endpoint, String, Option<String>) {
    let line = line.text().replace('@', "example.com");
    let words: Vec<String> = line.split(' ').map(|word| word.replace('~', " ")).collect();
    (Endpoint::new(&words[0], &words[1], &words[2]), words.get(3).cloned().unwrap_or_default(), words.get(4).cloned())
}

fn ask(rig: &mut Rig, lines: &[Value]) {
    rig.objects.clear();
    for (record, source, set) in lines.iter().map(parse) {
        let ttl = set.as_ref().and_then(|ttl| ttl.parse().ok());
        let record = Endpoint { ttl, set_identifier: set.filter(|_| ttl.is_none()).unwrap_or_default(), ..record };
        rig.objects.entry(source).or_default().push(record);
    }
    rig.restart();
}

fn run(row: &Value) -> Rig {
    let settings = merged(json!(settings(ProviderType::RFC2136)), row.get("settings").unwrap_or(&json!({})));
    let mut rig = Rig::new(serde_json::from_value::<GateSettings>(settings).unwrap());
    rig.journal.orders.zones = Some(vec!["example.com".into(), "example.net".into()]);
    ask(&mut rig, row["before"].items());
    rig.run(10);
    for (record, source, owner) in row["zone"].items().iter().map(parse) {
        let ownership = (!source.is_empty()).then(|| rig.ownership(&record, owner.as_deref().unwrap_or("us"), &source));
        let records: Vec<Endpoint> =
            ownership.into_iter().chain((*record.targets != ["-"]).then(|| record.clone())).collect();
        rig.edit_zone(&record.name(), &[], &records);
    }
    match row["provider"].text() {
        "late" => rig.provider.faults.lag = 10_000,
        "drops" => rig.provider.faults.write = Some((WriteFault::Dropped(0), usize::MAX)),
        "alters" => rig.provider.least_ttl = 600,
        "" | "is overwritten" => {}
        other => panic!("{other}"),
    }
    ask(&mut rig, row["asks"].items());
    for (record, ..) in
        row["asks"].items().iter().cycle().take(3).map(parse).filter(|_| row["provider"] == "is overwritten")
    {
        rig.run(70);
        rig.edit_zone(&record.name(), &[], &[Endpoint::new(&record.dns_name, "A", "203.0.113.1")]);
    }
    rig.run(row["seconds"].as_i64().unwrap_or(8));
    rig
}

#[test]
fn every_row_of_the_table() {
    let rows = harness::yaml_documents(&harness::read(harness::repository("tests/data/name-states.yaml")));
    let mut reasons = Vec::new();
    for row in rows[0].items() {
        let rig = run(row);
        let states = &rig.journal.states;
        let line = |state: &NameState| format!("{:?} {}", state.reason, state.source.as_deref().unwrap_or("-"));
        assert_eq!(json!(states.iter().map(line).collect::<Vec<_>>()), row["states"], "{}", row["case"]);
        if let Some(expected) = row.get("records") {
            let records = rig
                .provider
                .records()
                .values()
                .filter(|record| !record.value().contains("heritage") && record.record_type != "NS");
            let records: Vec<String> = records
                .map(|record| format!("{} {}", record.dns_name.replace("example.com", "@"), record.value()))
                .collect();
            assert_eq!(json!(records), *expected, "{}", row["case"]);
        }
        if let Some(words) = row["says"].as_str() {
            assert_contains(&states.iter().map(|state| state.message.clone()).collect::<String>(), words);
        }
        reasons.extend(states.iter().map(|state| state.reason));
    }
    // These take a second gate or an undo, and so are in the tests of those.
    let untested: Vec<_> = NameReason::PROBLEMS.into_iter().filter(|reason| !reasons.contains(reason)).collect();
    assert_eq!(untested, [NameReason::Evicted, NameReason::Pinned]);
}

#[test]
fn an_object_is_told_once_for_each_change_and_namespaces_take_turns() {
    let asks = |lines: Vec<String>| run(&json!({"asks": lines})).journal.states;
    let mut lines: Vec<String> = (0..3).map(|n| format!("h{n}..@ A 192.0.2.1 ingress/a/i{n}")).collect();
    lines.extend(["x..@ A 192.0.2.1 ingress/b/i".into(), "y..@ A 192.0.2.1 ingress/b/i".into()]);
    let (mut notices, states) = (Notices::default(), asks(lines));
    let mut told = |states: &[NameState]| {
        notices.update(states, 0);
        std::iter::from_fn(|| notices.take(i64::MAX)).collect::<Vec<_>>()
    };
    let first = told(&states);
    assert_eq!(first.iter().map(|notice| &notice.source[8..]).collect::<Vec<_>>(), ["a/i0", "b/i", "a/i1", "a/i2"]);
    assert_contains(&first[1].note().unwrap(), "x..example.com (and 1 more of its names): a label is empty");
    assert_eq!((told(&states).len(), told(&states[1..]).len(), told(&states).len()), (0, 0, 1));
}

#[test]
fn an_event_has_no_value_of_another_and_nothing_that_reorders_text() {
    let row = json!({"asks": ["a.@ A 192.0.2.1 ingress/x/i", "b\u{202e}.@ A 192.0.2.1 ingress/x/j"], "zone": ["a.@ A 203.0.113.7 ingress/y/secret blue"]});
    let mut notices = Notices::default();
    notices.update(&run(&row).journal.states, 0);
    let notes: Vec<String> =
        std::iter::from_fn(|| notices.take(i64::MAX)).map(|notice| notice.note().unwrap()).collect();
    assert_eq!(
        notes,
        [
            r#"a.example.com: its A record belongs to the owner "blue"; use another name, or take it over with: kubectl externaldns adopt public a.example.com --from=blue"#,
            "b\u{fffd}.example.com: \"\u{fffd}\" cannot be part of a DNS name; remove it",
        ]
    );
}
