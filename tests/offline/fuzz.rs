//! Seeded mutation of good input for each parser of ours. None may panic. `FUZZ_CASES` sets how many.

use std::cell::Cell;

use external_dns_operator::{
    dialect::Dialect,
    render::{self, Coverage},
    resource::{Report, Spec},
    rules::{defaults, ownership::Claims, review},
    syntax::{pattern, selector_text, template},
    view::request::{Path, Query},
};
use harness::Json;
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};
use serde_json::{Value, json};

use crate::{V022, cases, in_context, seeded, settings};

const CASES: u32 = 20_000;

/// Replaces a few characters.
#[derive(Clone, Debug)]
struct Mutation {
    start: Index,
    length: usize,
    replacement: Replacement,
}

#[derive(Clone, Debug)]
enum Replacement {
    Text(String),
    /// What was there, so many times.
    Repeated(usize),
}

/// Some of them bring in a piece of a donor.
fn mutations(donors: &[String]) -> impl Strategy<Value = Vec<Mutation>> {
    let odd: Vec<char> = "\0\n é😀\\\"'(){}[]$%*,-./0:=@|".chars().collect();
    let piece = (0..donors.len(), 0..12_usize, 0..12_usize)
        .prop_map(|(donor, start, length)| donors[donor].chars().skip(start).take(length).collect());
    let replacement = prop_oneof![
        Just(Replacement::Text(String::new())),
        select(odd).prop_map(|c| Replacement::Text(c.into())),
        (0..300_usize).prop_map(Replacement::Repeated),
        piece.prop_map(Replacement::Text),
    ];
    let mutation = (any::<Index>(), 0..4_usize, replacement).prop_map(|(start, length, replacement)| Mutation {
        start,
        length,
        replacement,
    });
    vec(mutation, 1..4)
}

fn mutate(text: &str, mutations: &[Mutation]) -> String {
    let mut chars: Vec<char> = text.chars().collect();
    for Mutation { start, length, replacement } in mutations {
        let start = start.index(chars.len() + 1);
        let end = (start + length).min(chars.len());
        let insertion = match replacement {
            Replacement::Text(text) => text.chars().collect(),
            Replacement::Repeated(times) => chars[start..end].repeat(*times),
        };
        chars.splice(start..end, insertion);
    }
    chars.into_iter().collect()
}

/// Asserts that the mutations reach both verdicts.
pub fn fuzz(seeds: &[String], accepts: impl Fn(&str) -> bool) {
    let (count, accepted) = (seeded::count("FUZZ_CASES", CASES), Cell::new(0));
    let inputs = (0..seeds.len(), mutations(seeds)).prop_map(|(seed, mutations)| mutate(&seeds[seed], &mutations));
    seeded::check(count, inputs, |input| {
        accepted.set(accepted.get() + u32::from(accepts(&input)));
        Ok(())
    });
    assert!((1..count).contains(&accepted.get()));
}

#[test]
fn patterns() {
    let settings = settings(V022);
    let recorded = harness::read(harness::repository("tests/data/go-regex-cases.jsonl"));
    let seeds: Vec<String> =
        recorded.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["pattern"].text().into()).collect();
    fuzz(&seeds, |text| {
        let domains =
            ["Include", "Exclude"].map(|side| json!({"filterType": side, "matchType": "Pattern", "pattern": text}));
        let resource = harness::resources::resource("sample", &json!({"domains": domains}));
        in_context(&Spec::decode(&resource["spec"].to_string()).unwrap(), &settings, |cx| {
            review::create(cx, &Claims::default())
        });
        pattern::parse(text).is_ok()
    });
}

#[test]
fn templates() {
    let seeds: Vec<String> = cases("templates.yaml").iter().map(|case| case[0].text().into()).collect();
    fuzz(&seeds, |text| {
        template::analyse(text, Dialect::V022).is_ok_and(|analysis| template::hosts::endings(&analysis.tree).is_ok())
    });
}

#[test]
fn selectors_read_back_what_they_print() {
    fuzz(&["a=b,c!=d".into(), "a.io/b in (c, d),!e,f notin (g)".into()], |text| {
        selector_text::parse(text)
            .inspect(|parsed| assert_eq!(selector_text::parse(&parsed.to_string()).as_ref(), Ok(parsed)))
            .is_ok()
    });
}

#[test]
fn view_requests() {
    let seeds = [
        "/apis/g.io/v1/namespaces/a/things/b/status?watch=1&resourceVersion=12&timeoutSeconds=5&sendInitialEvents=true",
        "/api/v1/services?limit=5&continue=1%2Fa%2Fb&labelSelector=a+in+%28b%29&fieldSelector=metadata.name%21%3Dx",
    ];
    fuzz(&seeds.map(String::from), |text| {
        let (path, query) = text.split_once('?').unwrap_or((text, ""));
        let understood = Path::parse(path).is_some();
        assert!(
            !understood || !(path.contains("/.") || path.contains('%')),
            "the API server might read it differently"
        );
        Query::parse(query).is_ok() && understood
    });
}

fn pointers(value: &Value, at: &str, found: &mut Vec<String>) {
    found.push(at.into());
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| pointers(field, &format!("{at}/{}", key.replace('/', "~1")), found));
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| pointers(item, &format!("{at}/{index}"), found));
        }
        _ => {}
    }
}

/// A stored object, and the same with one place damaged.
fn damaged_objects(donors: &[String]) -> impl Strategy<Value = (Value, Value)> {
    let strays = select(vec![json!(null), json!(-1), json!("x"), json!([]), json!({}), json!([{}])]);
    let damage = (any::<Index>(), proptest::option::weighted(0.875, mutations(donors)), strays);
    (seeded::specs("v0.22"), damage).prop_map(|(spec, (place, mutations, stray))| {
        let stored = json!({"metadata": {"name": "sample", "annotations": {}}, "spec": spec});
        let (mut object, mut places) = (stored.clone(), Vec::new());
        pointers(&object, "", &mut places);
        let place = object.pointer_mut(&places[place.index(places.len())]).unwrap();
        *place = place.as_str().zip(mutations).map_or(stray, |(text, mutations)| mutate(text, &mutations).into());
        (stored, object)
    })
}

/// The mutating hook gets objects that the schema has not checked, and the validating one any text in any field.
#[test]
fn reviewed_objects() {
    let donors = ["--no-é=", "arn:aws:iam::1:role/", "http://[::1]:0/"].map(String::from);
    let (settings, admitted) = (settings(V022), Cell::new(0));
    let inputs = (damaged_objects(&donors), any::<bool>());
    seeded::check(seeded::count("FUZZ_CASES", CASES), inputs, |((stored, mut object), is_update)| {
        defaults::apply(&mut stored.clone(), Some(&object), &settings, &mut Report::default());
        defaults::apply(&mut object, is_update.then_some(&stored), &settings, &mut Report::default());
        let (Ok(old), Ok(new)) = (Spec::decode(&stored["spec"].to_string()), Spec::decode(&object["spec"].to_string()))
        else {
            return Ok(());
        };
        in_context(&new, &settings, |cx| {
            review::update(cx, &old, "".into(), &Claims::default());
            if review::create(cx, &Claims::default()).errors.is_empty() {
                assert!(
                    render::arguments(cx, &Coverage::default())
                        .concat()
                        .iter()
                        .all(|a| a.starts_with("--") && !a.contains('\0')),
                    "{object}"
                );
                admitted.set(admitted.get() + 1);
            }
        });
        Ok(())
    });
    assert!(admitted.get() > 100);
}
