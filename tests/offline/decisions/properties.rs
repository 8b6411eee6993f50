//! What must hold through any history of edits and faults. `SEED` picks other ones, and `HISTORIES` how many.

use std::cell::Cell;

use external_dns_operator::{decide::Outcome, resource::scope::Names};
use harness::{Json, resources::scope_of};
use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::{select, subsequence},
};
use serde_json::{Value, json};

use super::world::{World, binding_label, deployment_key};
use crate::seeded;

const NAMESPACES: &[&str] = &["one", "two", "three"];
const MOST_STEPS: usize = 24;

fn keys(secret: &str) -> Value {
    json!({"aws-keys": {"aws_access_key_id": "id", "aws_secret_access_key": secret}})
}

fn scope() -> impl Strategy<Value = Value> {
    (subsequence(NAMESPACES, 1..=NAMESPACES.len()), 0..3).prop_map(|(list, kind)| {
        let (list, selector) = ((kind < 2).then_some(list), (kind > 0).then(|| json!({"matchLabels": {"dns": "yes"}})));
        json!({"source": {"namespaces": list, "namespaceSelector": selector}})
    })
}

fn edit() -> impl Strategy<Value = Value> {
    let label = (select(NAMESPACES), option::of(Just("yes"))).prop_map(
        |(name, label)| json!({"objects": {format!("Namespace/{name}"): {"metadata": {"labels": {"dns": label}}}}}),
    );
    prop_oneof![
        2 => scope().prop_map(|scope| json!({"spec": scope})),
        2 => label,
        1 => any::<bool>().prop_map(|suspend| json!({"spec": {"suspend": suspend}})),
        1 => (60..600).prop_map(|seconds| json!({"spec": {"intervalSeconds": seconds}})),
        1 => any::<u32>().prop_map(|secret| json!({"secrets": keys(&secret.to_string())})),
    ]
}

fn fault(ceiling: Option<&'static [&str]>) -> impl Strategy<Value = Value> {
    // Only under a ceiling does the operator watch each namespace by itself.
    let unreadable =
        (select(NAMESPACES), select(&["Forbidden", "NotReadYet", "Readable"])).prop_map(move |(name, state)| {
            if ceiling.is_some() { json!({"managed": {name: state}}) } else { json!({"refusing": [name]}) }
        });
    let write = select(&["", "Bind", "Unbind", "ApplyDeployment", "ApplyCopy"]);
    prop_oneof![
        3 => unreadable,
        1 => select(NAMESPACES).prop_map(|name| json!({"refusing": [name]})),
        1 => Just(json!({"secrets": {"aws-keys": null}})),
        1 => write.prop_map(|write| json!({"failing": [write]})),
        1 => Just(json!({"objects": {deployment_key("a"): null}})),
        1 => Just(repair(ceiling)),
    ]
}

fn repair(ceiling: Option<&[&str]>) -> Value {
    json!({"ceiling": ceiling, "refusing": [], "failing": [], "secrets": keys("key")})
}

/// The last change of a history repairs every fault.
fn history(ceiling: Option<&'static [&str]>) -> impl Strategy<Value = Vec<Value>> {
    (scope(), vec(prop_oneof![edit(), fault(ceiling)], 0..=MOST_STEPS)).prop_map(move |(scope, steps)| {
        let labelled = json!({"Namespace/one": {"metadata": {"labels": {"dns": "yes"}}}});
        let start = json!({"ceiling": ceiling, "objects": labelled, "spec": scope});
        [vec![start], steps, vec![repair(ceiling)]].concat()
    })
}

fn for_each_history(check: impl Fn(&[Value])) {
    seeded::check(seeded::count("HISTORIES", 60), prop_oneof![history(None), history(Some(NAMESPACES))], |history| {
        check(&history);
        Ok(())
    });
}

/// Calls `check` after each change, with the history so far.
fn replay(history: &[Value], mut check: impl FnMut(&mut World, &[Value])) {
    let mut world = World::new();
    for (step, change) in history.iter().enumerate() {
        world.change("a", change);
        check(&mut world, &history[..=step]);
        world.run_controllers("a");
    }
}

/// Worked out apart from the code under test.
fn chosen(world: &World) -> Names {
    let source = &world.object("ExternalDNS/a")["spec"]["source"];
    let is_chosen = |(name, namespace): &(&str, &Value)| {
        (source["namespaces"].is_null() || source["namespaces"].items().contains(&json!(name)))
            && (source["namespaceSelector"].is_null() || namespace["metadata"]["labels"]["dns"] == "yes")
    };
    world.all("Namespace").filter(is_chosen).map(|(name, _)| name.into()).collect()
}

fn bound(world: &World) -> Names {
    world.bindings("a").map(|(key, _)| binding_label(key).split('/').next().unwrap().into()).collect()
}

#[test]
fn no_missing_fact_narrows_or_widens_a_scope() {
    let frozen = Cell::new(0);
    for_each_history(|history| {
        let mut read_before = Names::new();
        replay(history, |world, so_far| {
            let is_repaired = so_far.len() == history.len();
            let (chosen, bound_before) = (chosen(world), bound(world));
            world.pass("a");
            let (bound, story) = (bound(world), json!(so_far));
            assert!(bound.is_subset(&(&chosen | &bound_before)), "bound in {bound:?} after {story}");
            assert!((&bound_before & &chosen).is_subset(&bound), "bound only in {bound:?} after {story}");
            let Some(deployment) = world.objects.get(&deployment_key("a")) else {
                return assert!(!is_repaired, "no Deployment after {story}");
            };
            let read = Names::from_iter(scope_of(deployment).unwrap_or_else(|| panic!("it reads all after {story}")));
            assert!(read.is_subset(&(&chosen | &read_before)), "it reads {read:?} after {story}");
            assert!((&read_before & &chosen).is_subset(&read), "it reads only {read:?} after {story}");
            assert!((&read - &read_before).is_subset(&bound), "it reads {read:?} with no binding after {story}");
            assert!(!is_repaired || (read == chosen && bound == chosen), "no recovery after {story}");
            frozen.set(frozen.get() + usize::from(read != chosen));
            read_before = read;
        });
    });
    assert!(frozen.get() > 0, "no fault ever mattered");
}

#[test]
fn a_second_pass_writes_nothing() {
    for_each_history(|history| {
        replay(history, |world, so_far| {
            let (first, mut second) = (world.pass("a"), world.pass("a"));
            if first.decision.outcome == Outcome::Error && !first.writes.is_empty() {
                // After a failure no write is taken for granted, so the status follows a pass later.
                second.decision = world.pass("a").decision;
            }
            let (writes, status) = ([&first.writes, &second.writes], &second.decision.status);
            assert!(second.is_quiet(), "{writes:?} and {status:?} after {}", json!(so_far));
        });
    });
}
