//! Seeded mutation of good input for each parser of ours. None may panic. `FUZZ_CASES` sets how many.

use external_dns_operator::{
    dialect::Dialect,
    render::{self, Coverage},
    resource::{Report, Spec},
    rules::{defaults, ownership::Claims, review},
    syntax::{pattern, selector_text, template},
    view::request::{Path, Query},
};
use fastrand::Rng;
use harness::{Json, setting, specs::Specs};
use serde_json::{Value, json};

use crate::{V022, cases, in_context, settings};

fn mutate(text: &str, donors: &[String], random: &mut Rng) -> String {
    let mut chars: Vec<char> = text.chars().collect();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=chars.len());
        let end = (start + random.usize(..4)).min(chars.len());
        let insertion: Vec<char> = match random.u8(..4) {
            0 => Vec::new(),
            1 => vec![random.choice("\0\n é😀\\\"'(){}[]$%*,-./0:=@|".chars().collect::<Vec<_>>()).unwrap()],
            2 => chars[start..end].repeat(random.usize(..300)),
            _ => random.choice(donors).unwrap().chars().skip(random.usize(..12)).take(random.usize(..12)).collect(),
        };
        chars.splice(start..end, insertion);
    }
    chars.into_iter().collect()
}

/// Asserts that the mutations reach both verdicts.
pub fn fuzz(seeds: &[String], accepts: impl Fn(&str) -> bool) {
    let (mut random, count) = (Rng::with_seed(setting("SEED", 1)), setting("FUZZ_CASES", 8_000));
    let accepted = (0..count).filter(|_| {
        let input = mutate(&seeds[random.usize(..seeds.len())], seeds, &mut random);
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| accepts(&input)))
            .unwrap_or_else(|_| panic!("on {input:?}"))
    });
    assert!((1..count).contains(&(accepted.count() as u64)));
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

/// The mutating hook gets objects that the schema has not checked, and the validating one any text in any field.
#[test]
fn reviewed_objects() {
    let (mut random, settings) = (Rng::with_seed(setting("SEED", 1)), settings(V022));
    let (donors, mut admitted) = (["--no-é=".to_owned(), "arn:aws:iam::1:role/".into(), "http://[::1]:0/".into()], 0);
    for spec in Specs::new(setting("SEED", 1), "v0.22").take(setting("FUZZ_CASES", 8_000).try_into().unwrap()) {
        let stored = json!({"metadata": {"name": "sample", "annotations": {}}, "spec": spec});
        let (mut object, mut places) = (stored.clone(), Vec::new());
        pointers(&object, "", &mut places);
        let place = object.pointer_mut(random.choice(&places).unwrap()).unwrap();
        *place = match place.as_str() {
            Some(text) if random.u8(..8) > 0 => mutate(text, &donors, &mut random).into(),
            _ => random.choice([json!(null), json!(-1), json!("x"), json!([]), json!({}), json!([{}])]).unwrap(),
        };
        defaults::apply(&mut stored.clone(), Some(&object), &settings, &mut Report::default());
        defaults::apply(&mut object, random.bool().then_some(&stored), &settings, &mut Report::default());
        let (Ok(old), Ok(new)) = (Spec::decode(&stored["spec"].to_string()), Spec::decode(&object["spec"].to_string()))
        else {
            continue;
        };
        in_context(&new, &settings, |cx| {
            review::update(cx, &old, "", &Claims::default());
            if review::create(cx, &Claims::default()).errors.is_empty() {
                assert!(
                    render::arguments(cx, &Coverage::default())
                        .concat()
                        .iter()
                        .all(|a| a.starts_with("--") && !a.contains('\0')),
                    "{object}"
                );
                admitted += 1;
            }
        });
    }
    assert!(admitted > 100);
}
