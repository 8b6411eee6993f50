//! Shared names, step by step. `shared_histories.rs` has the random orders.

use external_dns_operator::{
    gate::model::{Endpoint, claim},
    resource::{
        HoldReason, Limit, NameReason,
        gate::GateSettings,
        order::{OtherOwner, Task},
        providers::ProviderType::{self, RFC2136},
    },
};
use serde_json::json;

use super::rig::{host, provider::PROVIDERS, record, settings, world::World};

pub fn sharing(provider: ProviderType) -> GateSettings {
    GateSettings {
        shared: vec![host("app")],
        interval_seconds: 20,
        deletion_delay_seconds: 20,
        max_deletions: Limit::Count(100),
        ..settings(provider)
    }
}

/// m0 holds the name, with 192.0.2.1, and m1 has 192.0.2.2.
fn pair(settings: &GateSettings) -> World {
    let mut world = World::new(2, settings);
    for gate in 0..2 {
        world.gates[gate].want("app", &format!("192.0.2.{}", gate + 1));
        world.run(60);
        world.gates[gate].approve_plan();
        world.run(60);
    }
    assert_eq!(world.dig("app"), BOTH);
    world
}

const BOTH: &str = "A 192.0.2.1, 192.0.2.2";

fn order(world: &mut World, gate: usize, task: Task) {
    world.gates[gate].give(task, &[]);
    world.run(20);
    world.gates[gate].approve_proposal();
    world.run(60);
}

fn message(world: &World, gate: usize) -> &str {
    &world.gates[gate].journal.states[0].message
}

#[test]
fn a_published_name_becomes_shared_and_goes_back_with_no_gap() {
    for provider in PROVIDERS {
        let mut world =
            World::new(2, &GateSettings { shared: Vec::new(), protect: vec![host("app")], ..sharing(provider) });
        world.gates[0].want("app", "192.0.2.1");
        world.run(30);
        let (started, alone) = (world.now, world.provider.records().clone());
        world.gates[1].reconfigure(|settings| (settings.shared, settings.protect) = (vec![host("app")], Vec::new()));
        world.gates[1].want("app", "192.0.2.2");
        world.run(60);
        assert_eq!(
            (world.dig("app"), world.gates[1].state("app")),
            ("A 192.0.2.1".into(), Some(NameReason::OwnedByOther))
        );
        world.gates[0].reconfigure(|settings| settings.shared = vec![host("app")]);
        world.run(70);
        assert_eq!(
            (world.dig("app"), world.gates[1].state("app")),
            (BOTH.into(), Some(NameReason::Published)),
            "{provider:?}"
        );
        let members = json!([{"owner": "m0", "targets": ["192.0.2.1"], "holder": true}, {"owner": "m1", "targets": ["192.0.2.2"], "holder": false}]);
        assert_eq!(json!(world.gates[1].journal.states[0].members), members);
        world.gates[1].unwant("app");
        world.run(70);
        world.gates[0].reconfigure(|settings| settings.shared.clear());
        world.run(60);
        assert_eq!((world.provider.records(), world.gates[0].held()), (&alone, None), "{provider:?}");
        assert_eq!(world.gaps_since(started, &host("app")), [0; 0]);
    }
}

#[test]
fn holds_and_pins_act_on_the_claim_and_never_on_a_drain() {
    let mut world = pair(&GateSettings { protect: vec![host("app")], ..sharing(RFC2136) });
    world.gates[1].want("app", "192.0.2.7");
    world.run(60);
    assert_eq!((world.dig("app"), world.gates[1].held()), (BOTH.into(), Some((HoldReason::Protected, 1))));
    for (drain, answer) in [(true, "A 192.0.2.1"), (false, BOTH)] {
        world.gates[1].reconfigure(|settings| settings.drain = drain);
        world.run(40);
        assert_eq!(world.dig("app"), answer);
    }
    for answer in ["A 192.0.2.1, 192.0.2.7", BOTH] {
        world.gates[1].approve_plan();
        world.run(40);
        assert_eq!(world.dig("app"), answer);
        world.with(1, |rig| rig.undo(&rig.journal.entries().last().unwrap().id.clone()));
        world.run(5);
    }
}

#[test]
fn the_last_addresses_stay_and_the_state_says_why() {
    let mut world = pair(&sharing(RFC2136));
    for gate in [0, 1] {
        world.gates[gate].reconfigure(|settings| settings.drain = true);
        world.run(50);
        assert_eq!(
            (world.dig("app"), world.gates[gate].state("app")),
            ("A 192.0.2.2".into(), Some(NameReason::Drained))
        );
    }
    assert!(message(&world, 1).ends_with("but no other member has an address, so these stay"));
}

#[test]
fn an_evicted_holder_stays_out_until_it_is_released() {
    for provider in PROVIDERS {
        let mut world = pair(&sharing(provider));
        world.stopped.push(0);
        world.gates[1].want("app", "192.0.2.3");
        world.run(60);
        assert_eq!(world.gates[1].report().sharing.unwrap().not_taken_up, 1);
        order(&mut world, 1, Task::Evict { member: "m0".into() });
        world.stopped.clear();
        world.gates[0].restart();
        world.run(60);
        assert_eq!((world.dig("app"), world.gates[0].state("app")), ("A 192.0.2.3".into(), Some(NameReason::Evicted)));
        assert!(message(&world, 0).ends_with("evict public m0 --release"));
        order(&mut world, 0, Task::Readmit { member: "m0".into() });
        assert_eq!(world.dig("app"), "A 192.0.2.1, 192.0.2.3");

        world.stopped.push(0);
        order(&mut world, 1, Task::Evict { member: "m0".into() });
        order(&mut world, 1, Task::Clean { owner: Some(OtherOwner { id: "m0".into(), affixes: None }) });
        assert_eq!(world.with(1, |rig| rig.count_all()), 3, "the record, its ownership and one claim");
    }
}

#[test]
fn a_claim_that_cannot_be_read_does_not_shrink_the_answer() {
    for text in ["external-dns-share=2,owner=m1,addresses=192.0.2.2", "garbage", &"x".repeat(2100)] {
        let mut world = pair(&sharing(RFC2136));
        world.stopped.push(1);
        let stored = claim::encode(&record("app", "192.0.2.2").as_claim("m1", false), true);
        world.with(0, |rig| rig.edit_zone(&host("app"), &[], &[Endpoint { targets: [text.into()].into(), ..stored }]));
        world.gates[0].want("app", "192.0.2.3");
        world.run(60);
        assert_eq!(world.gates[0].report().sharing.unwrap().unreadable, 1);
        assert!(
            world.gates[0].journal.states[0]
                .warning
                .as_ref()
                .unwrap()
                .contains("is damaged, oversized or of a later version")
        );
        assert!(world.dig("app").ends_with("192.0.2.2, 192.0.2.3"));
        world.stopped.clear();
        world.gates[1].restart();
        world.run(60);
        assert_eq!(world.dig("app"), "A 192.0.2.2, 192.0.2.3", "its member mends it");
    }
}

#[test]
fn no_source_writes_a_claim_or_shares_a_cname() {
    let mut world = pair(&sharing(RFC2136));
    let forged = claim::encode(&record("app", "203.0.113.1").as_claim("evil", false), true);
    world.gates[1].reconfigure(|settings| settings.record_types.push("TXT".into()));
    world.gates[1].put("crd/a/forged", vec![forged, record("app", "203.0.113.1").as_claim("evil", false)]);
    world.gates[1].want("app", "lb.example.net");
    world.run(100);
    let mut reasons: Vec<NameReason> = world.gates[1].journal.states.iter().map(|state| state.reason).collect();
    reasons.sort();
    assert_eq!(
        (world.dig("app"), reasons),
        (BOTH.into(), vec![NameReason::InvalidTarget, NameReason::NotAllowed, NameReason::NotAllowed])
    );
}
