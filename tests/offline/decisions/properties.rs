//! What must hold through any history of edits and faults. `SEED` picks other ones, and `HISTORIES` how many.

use external_dns_operator::{decide::Outcome, resource::scope::Names};
use fastrand::Rng;
use harness::{Json, resources::scope_of, setting};
use serde_json::{Value, json};

use super::world::{World, binding_label, deployment_key};

const NAMESPACES: [&str; 3] = ["one", "two", "three"];
const STEPS: usize = 12;

fn keys(secret: &str) -> Value {
    json!({"aws-keys": {"aws_access_key_id": "id", "aws_secret_access_key": secret}})
}

fn scope(random: &mut Rng) -> Value {
    let first = random.choice(NAMESPACES).unwrap();
    let list: Vec<_> = NAMESPACES.into_iter().filter(|name| *name == first || random.bool()).collect();
    let (list, selector) = match random.u8(..3) {
        0 => (Some(list), None),
        kind => ((kind == 1).then_some(list), Some(json!({"matchLabels": {"dns": "yes"}}))),
    };
    json!({"source": {"namespaces": list, "namespaceSelector": selector}})
}

fn edit(random: &mut Rng) -> Value {
    let namespace = format!("Namespace/{}", random.choice(NAMESPACES).unwrap());
    match random.u8(..7) {
        0 | 1 => json!({"spec": scope(random)}),
        2 | 3 => json!({"objects": {namespace: {"metadata": {"labels": {"dns": random.bool().then_some("yes")}}}}}),
        4 => json!({"spec": {"suspend": random.bool()}}),
        5 => json!({"spec": {"intervalSeconds": random.u32(60..600)}}),
        _ => json!({"secrets": keys(&random.u32(..).to_string())}),
    }
}

fn fault(random: &mut Rng, world: &World) -> Value {
    let namespace = random.choice(NAMESPACES).unwrap();
    match random.u8(..8) {
        0..3 if world.settings.ceiling.is_some() => {
            json!({"managed": {namespace: random.choice(["Forbidden", "NotReadYet", "Readable"])}})
        }
        0..4 => json!({"refusing": [namespace]}),
        4 => json!({"secrets": {"aws-keys": null}}),
        5 => json!({"failing": [random.choice(["", "Bind", "Unbind", "ApplyDeployment", "ApplyCopy"])]}),
        6 => json!({"objects": {deployment_key("a"): null}}),
        _ => repair(world),
    }
}

fn repair(world: &World) -> Value {
    json!({"ceiling": world.settings.ceiling, "refusing": [], "failing": [], "secrets": keys("key")})
}

/// Calls `check` after each change of each history, with that history so far. The last change repairs every fault.
fn for_each_step(mut check: impl FnMut(&mut World, &[Value])) {
    let mut random = Rng::with_seed(setting("SEED", 1));
    for _ in 0..setting("HISTORIES", 60) {
        let labelled = json!({"Namespace/one": {"metadata": {"labels": {"dns": "yes"}}}});
        let ceiling = random.bool().then_some(NAMESPACES);
        let mut history = vec![json!({"ceiling": ceiling, "objects": labelled, "spec": scope(&mut random)})];
        let mut world = World::new();
        for step in 0..=STEPS {
            world.change("a", &history[step]);
            check(&mut world, &history);
            world.run_controllers("a");
            history.push(match random.bool() {
                _ if step + 1 == STEPS => repair(&world),
                true => edit(&mut random),
                false => fault(&mut random, &world),
            });
        }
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
    let (mut read_before, mut frozen) = (Names::new(), 0);
    for_each_step(|world, history| {
        if history.len() == 1 {
            read_before.clear();
        }
        let (chosen, bound_before) = (chosen(world), bound(world));
        world.pass("a");
        let (bound, story) = (bound(world), json!(history));
        assert!(bound.is_subset(&(&chosen | &bound_before)), "bound in {bound:?} after {story}");
        assert!((&bound_before & &chosen).is_subset(&bound), "bound only in {bound:?} after {story}");
        let Some(deployment) = world.objects.get(&deployment_key("a")) else {
            return assert!(history.len() <= STEPS, "no Deployment after {story}");
        };
        let read = Names::from_iter(scope_of(deployment).unwrap_or_else(|| panic!("it reads all after {story}")));
        assert!(read.is_subset(&(&chosen | &read_before)), "it reads {read:?} after {story}");
        assert!((&read_before & &chosen).is_subset(&read), "it reads only {read:?} after {story}");
        assert!((&read - &read_before).is_subset(&bound), "it reads {read:?} with no binding after {story}");
        assert!(history.len() <= STEPS || (read == chosen && bound == chosen), "no recovery after {story}");
        frozen += usize::from(read != chosen);
        read_before = read;
    });
    assert!(frozen > 0, "no fault ever mattered");
}

#[test]
fn a_second_pass_writes_nothing() {
    for_each_step(|world, history| {
        let (first, mut second) = (world.pass("a"), world.pass("a"));
        if first.decision.outcome == Outcome::Error && !first.writes.is_empty() {
            // After a failure no write is taken for granted, so the status follows a pass later.
            second.decision = world.pass("a").decision;
        }
        let (writes, status) = ([&first.writes, &second.writes], &second.decision.status);
        assert!(second.is_quiet(), "{writes:?} and {status:?} after {}", json!(history));
    });
}
