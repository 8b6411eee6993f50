//! A compiled pattern matches what Go's engine matches.

use std::collections::BTreeSet;

use external_dns_operator::syntax::pattern;
use harness::{Json, assert_contains, read, repository};
use serde_json::Value;

fn rows(file: &str) -> Vec<Value> {
    read(repository(&format!("tests/data/{file}"))).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The first row lists the names. Each other has a pattern, and a 1 for each name that Go's `MatchString` accepts.
#[test]
fn each_name_gets_the_verdict_recorded_from_go() {
    let rows = rows("go-regex-matches.jsonl");
    let names = rows[0]["names"].items();
    for row in &rows[1..] {
        let regex = pattern::compile(row["pattern"].text()).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(row["matches"].text().len(), names.len());
        for (name, verdict) in names.iter().zip(row["matches"].text().chars()) {
            assert_eq!(regex.is_match(name.text()), verdict == '1', "{} as {regex} on {name}", row["pattern"]);
        }
    }
}

#[test]
fn what_go_compiles_has_recorded_matches_and_the_rest_is_refused() {
    let matches = rows("go-regex-matches.jsonl");
    let recorded: BTreeSet<&str> = matches[1..].iter().map(|row| row["pattern"].text()).collect();
    for case in rows("go-regex-cases.jsonl") {
        let text = case["pattern"].text();
        if case["go"] == true {
            assert!(recorded.contains(text), "{case}");
        } else {
            assert_eq!(pattern::compile(text).unwrap_err(), pattern::parse(text).unwrap_err());
        }
    }
}

#[test]
fn no_depth_overflows_the_stack() {
    let nested = |open: &str, close: &str, depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
    for (open, close, depth) in [("(", ")", 999), ("(?:", ")", 8000), ("(?:", ")+", 99), ("(?:b|c*", ")", 49)] {
        assert!(pattern::compile(&nested(open, close, depth)).unwrap().is_match("a"), "{open}");
    }
    let error = pattern::compile(&nested("(?:", ")+", 999)).unwrap_err();
    assert_contains(&error.to_string(), "is too large to match");
}
