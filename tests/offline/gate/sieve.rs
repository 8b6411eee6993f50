//! Splitting a refused batch, and backing off.

use std::time::Duration;

use external_dns_operator::gate::{
    change::Change,
    decisions::{Setback, Setbacks, Sieve, Sifted},
    endpoint::Endpoint,
};
use fastrand::Rng;

use super::world::record;

fn creation(name: &str) -> Change {
    Change { after: vec![record(name, "A", "192.0.2.1")], ..Change::default() }
}

/// Returns the number of requests too.
fn sift(batch: Vec<Change>, is_bad: impl Fn(&Change) -> bool) -> (Sifted, usize) {
    let (mut sieve, mut requests) = (Sieve::new(batch, false), 0);
    while let Some(part) = sieve.next(Duration::ZERO) {
        requests += 1;
        if part.iter().any(&is_bad) { sieve.refuse(part) } else { sieve.take(part) }
    }
    (sieve.finish(None), requests)
}

#[test]
fn the_bad_names_end_alone_and_the_rest_are_taken() {
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let mut names: Vec<String> = (0..random.usize(1..300)).map(|n| format!("good{n}")).collect();
        names.extend((0..random.usize(..3)).map(|n| format!("bad{n}")));
        names.extend((0..random.usize(..50)).map(|n| format!("bad_{n}")));
        random.shuffle(&mut names);
        let (sifted, _) =
            sift(names.iter().map(|name| creation(name)).collect(), |change| change.name().starts_with("bad"));
        let good = names.iter().filter(|name| name.starts_with("good")).count();
        assert_eq!(
            (sifted.taken.len(), sifted.refused.len(), sifted.is_outage),
            (good, names.len() - good, false),
            "seed {seed}"
        );
    }
}

#[test]
fn an_outage_costs_four_requests_and_blames_no_name() {
    let (sifted, requests) = sift((0..1000).map(|n| creation(&format!("h{n}"))).collect(), |_| true);
    assert_eq!((sifted.is_outage, sifted.refused.len(), sifted.untried.len(), requests), (true, 0, 1000, 4));
    let deletion = Change { before: creation("h").after, ..Change::default() };
    assert!(sift(vec![deletion], |_| true).0.is_outage);
}

#[test]
fn a_refused_name_backs_off_and_never_shares_a_batch_again() {
    let (mut setbacks, mut now, mut pauses) = (Setbacks::default(), 0, Vec::new());
    for _ in 0..6 {
        setbacks.note(now, &creation("bad"), Setback::Rejected);
        pauses.push(setbacks.next_due(now).unwrap() - now);
        now = setbacks.next_due(now).unwrap();
    }
    assert_eq!(pauses, [15, 60, 240, 960, 3600, 3600]);
    let turns = setbacks.turns(vec![creation("bad"), creation("new")]);
    assert_eq!((turns.fresh, turns.retries), (vec![creation("new")], vec![creation("bad")]));
    setbacks.review(now, &[]);
    assert_eq!(setbacks.of(&creation("bad")), None);
}

#[test]
fn what_is_planned_again_after_its_write_is_not_applied() {
    let wanted = Endpoint { ttl: Some(300), ..record("h", "A", "192.0.2.1") };
    let create = Change { after: vec![wanted.clone()], ..Change::default() };
    let update = |live| Change { before: vec![live], ..create.clone() };
    for (planned, setback) in [
        (create.clone(), Some(Setback::NotApplied)),
        (update(Endpoint { ttl: Some(600), ..wanted.clone() }), Some(Setback::Altered)),
        (update(record("h", "A", "192.0.2.9")), Some(Setback::NotApplied)),
        (creation("other"), None),
    ] {
        let mut setbacks = Setbacks::default();
        setbacks.note_written(std::slice::from_ref(&create));
        setbacks.review(0, std::slice::from_ref(&planned));
        assert_eq!(setbacks.of(&planned), setback);
    }
}
