//! Properties over random values, which are the same in each run. `SEED` picks other ones.

use harness::{setting, specs::Choices};
use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngAlgorithm, RngSeed, TestError, TestRunner},
};
use serde_json::Value;

/// Runs `test` on so many values. If one fails or panics, this panics with the seed and the shrunk value.
#[track_caller]
#[allow(clippy::needless_pass_by_value, reason = "callers build the strategy in the call")]
pub fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value) -> Result<(), TestCaseError>) {
    let seed = setting("SEED", 1);
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        // The default, ChaCha, is slow without optimisation.
        rng_algorithm: RngAlgorithm::XorShift,
        // The default is a multiple of the cases, too few for a short run.
        max_shrink_iters: 4096,
        failure_persistence: None,
        ..Config::default()
    };
    match TestRunner::new(config).run(&strategy, test) {
        Ok(()) => {}
        Err(TestError::Fail(cause, value)) => panic!("with SEED={seed}: {cause}\nshrunk to {value:?}"),
        Err(TestError::Abort(cause)) => panic!("with SEED={seed}: {cause}"),
    }
}

/// How many cases to run: the variable's value, or the default.
pub fn count(variable: &str, default: u32) -> u32 {
    setting(variable, default.into()).try_into().unwrap()
}

/// Specs for a dialect. They shrink towards fewer domains, changes and flags.
pub fn specs(dialect: &str) -> impl Strategy<Value = Value> + use<> {
    let choices = Choices::of(dialect);
    any::<[Index; Choices::MOST_DRAWS]>().prop_map(move |draws| {
        let mut draws = draws.iter();
        choices.spec(&mut |limit| draws.next().unwrap().index(limit))
    })
}

#[test]
#[should_panic(expected = "shrunk to 10")]
fn a_failure_is_shrunk() {
    check(100, 0..1000, |number| {
        assert!(number < 10);
        Ok(())
    });
}
