//! `adopt` and `release`: on one gate, and between gates and a plain external-dns under faults.

use external_dns_operator::{
    dialect::Dialect,
    gate::model::{Action, Endpoint, Registry},
    resource::{
        HoldReason, NameReason,
        gate::GateSettings,
        order::Task,
        providers::ProviderType::{self, RFC2136},
    },
};
use proptest::{prelude::*, sample::select};
use serde_json::json;

use super::{
    rig::{
        Rig, adopt_from, host,
        provider::{Faults, PROVIDERS},
        record, settings,
        world::{Plain, World},
    },
    steps::{Fault, faults},
};
use crate::seeded::{check, count};

const UNOWNED: Task = Task::Adopt { from: None };

fn by_hand(rig: &mut Rig, label: &str, targets: &str) {
    rig.edit_zone(&host(label), &[], &[Endpoint { ttl: Some(3600), ..record(label, targets) }]);
}

fn ttl_of(rig: &Rig, label: &str) -> Option<i64> {
    rig.provider.records()[&record(label, "192.0.2.1").key()].ttl
}

#[test]
fn hand_made_records_are_adopted_and_keep_their_ttl() {
    for (provider, dialect) in PROVIDERS.into_iter().map(|own| (own, Dialect::V022)).chain([(RFC2136, Dialect::V014)]) {
        let mut rig = Rig::new(GateSettings { default_ttl: Some(300), dialect, ..settings(provider) });
        for label in ["same", "moved", "timed", "private", "idle"] {
            by_hand(&mut rig, label, "192.0.2.1");
        }
        by_hand(&mut rig, "alias", "lb.example.net");
        for (label, target) in
            [("same", "192.0.2.1"), ("moved", "192.0.2.2"), ("private", "10.0.0.1"), ("alias", "192.0.2.3")]
        {
            rig.want(label, target);
        }
        rig.put("ingress/a/timed", vec![Endpoint { ttl: Some(300), ..record("timed", "192.0.2.1") }]);
        rig.run(30);
        assert!(rig.journal.states[0].message.ends_with("kubectl externaldns adopt public alias.example.com"));
        let plan = [
            "Adopt alias",
            "Update alias",
            "Adopt moved",
            "Update moved",
            "Adopt private",
            "Update private",
            "Adopt same",
            "Adopt timed",
            "Update timed",
        ];
        assert_eq!(rig.carry_out_order(UNOWNED, &[]), plan, "{provider:?}");
        rig.restart();
        rig.want("same", "192.0.2.9");
        rig.run(30);
        let found = ["same", "moved", "private", "alias", "idle"].map(|label| rig.dig(label));
        assert_eq!(found, ["A 192.0.2.9", "A 192.0.2.2", "A 10.0.0.1", "A 192.0.2.3", "A 192.0.2.1"], "{provider:?}");
        assert_eq!(["same", "moved", "timed"].map(|label| ttl_of(&rig, label)), [Some(3600), Some(3600), Some(300)]);
        assert_eq!((rig.owner_of("idle"), rig.held()), (None, None));
        let first = &rig.journal.entries()[0].changes[0];
        assert_eq!((first.action(), first.ordered_by.as_deref()), (Action::Adopt, Some("alice")));
    }
}

#[test]
fn an_order_works_once_on_the_records_as_they_were_listed() {
    let mut rig = Rig::new(GateSettings { protect: vec![host("c")], ..settings(RFC2136) });
    for label in ["a", "b", "c", "d"] {
        by_hand(&mut rig, label, "192.0.2.1");
        rig.want(label, "192.0.2.2");
    }
    rig.run(30);
    let plan = rig.propose(UNOWNED, &["a", "b", "c", "typo"]);
    assert!(plan[6].starts_with("typo: no source of the resource asks for it"), "{plan:?}");
    assert_eq!(rig.held(), None, "a proposal is no hold");
    by_hand(&mut rig, "b", "192.0.2.7");
    rig.approve_proposal();
    rig.run(30);
    assert_eq!(
        ["a", "b", "c", "d"].map(|label| rig.dig(label)),
        ["A 192.0.2.2", "A 192.0.2.7", "A 192.0.2.1", "A 192.0.2.1"]
    );
    assert_eq!(
        rig.proposal().unwrap().left_out_examples[1],
        (host("b"), "it has changed since the plan listed it".into())
    );
    assert_eq!((rig.owner_of("b"), rig.held()), (None, Some((HoldReason::Protected, 1))));

    rig.propose(UNOWNED, &["d"]);
    let id = rig.proposal().unwrap().id.clone();
    rig.run(86_400);
    rig.approve(&id);
    rig.run(30);
    assert_eq!((rig.owner_of("d"), rig.proposal()), (None, None), "it has lapsed");
}

#[test]
fn a_tenant_gains_no_name_by_adoption() {
    let tenants = serde_json::from_value(json!([{"namespaces": ["a"], "domains": [host("mine")]}])).unwrap();
    let mut rig = Rig::new(GateSettings { tenants, ..settings(RFC2136) });
    for label in ["mine", "theirs"] {
        by_hand(&mut rig, label, "192.0.2.1");
        rig.want(label, "192.0.2.1");
    }
    rig.run(30);
    assert_eq!(rig.carry_out_order(UNOWNED, &[]), ["Adopt mine"]);
    assert!(
        rig.carry_out_order(UNOWNED, &["theirs"])[0].starts_with("theirs: spec.tenants gives the namespace a only")
    );
    assert_eq!(rig.owner_of("theirs"), None);
}

#[test]
fn another_owners_records_need_its_name_and_an_undo_gives_them_back() {
    for provider in PROVIDERS {
        let mut rig = Rig::new(settings(provider));
        let theirs =
            Registry::new(&GateSettings { owner: "them".into(), txt_prefix: "q-".into(), ..settings(provider) });
        let [near, far, gone] = ["near", "far", "gone"].map(|label| record(label, "192.0.2.1"));
        let far_ownership = theirs.record(&host("q-a-far"), &theirs.owned(far.clone())).unwrap();
        let planted = [rig.ownership(&near, "them", "x"), rig.ownership(&gone, "them", "x"), far_ownership, near, far];
        ["near", "far", "gone"].iter().for_each(|label| rig.edit_zone(&host(label), &[], &planted));
        ["near", "far", "gone"].iter().for_each(|label| rig.want(label, "192.0.2.1"));
        rig.run(30);
        let original = rig.provider.records().clone();
        assert!(rig.journal.states[1].message.ends_with("adopt public gone.example.com --from=them"));
        assert_eq!(
            rig.carry_out_order(UNOWNED, &[]),
            [
                r#"far: it seems to belong to the owner "them"; add --from=them --from-prefix="q-""#,
                r#"near: it belongs to the owner "them"; add --from=them"#
            ]
        );
        assert_eq!(rig.carry_out_order(adopt_from("them", Some("q-")), &["far", "near"]), ["Adopt far", "Adopt near"]);
        assert_eq!(
            (rig.dig("q-a-far"), rig.state("far"), rig.state("near")),
            (String::new(), Some(NameReason::Published), Some(NameReason::Published))
        );
        rig.undo(&rig.journal.entries()[0].id.clone());
        rig.run(50);
        assert_eq!(
            (rig.provider.records(), rig.state("near")),
            (&original, Some(NameReason::OwnedByOther)),
            "{provider:?}"
        );
        assert_eq!(rig.carry_out_order(adopt_from("them", None), &["gone"]), ["Adopt gone", "Create gone"]);
        assert_eq!(rig.state("gone"), Some(NameReason::Published));
    }
}

#[test]
fn a_release_leaves_the_records_and_is_no_loss() {
    for provider in PROVIDERS {
        let mut rig = Rig::with(6, settings(provider));
        assert_eq!(rig.carry_out_order(Task::Release, &["*"]).len(), 6);
        rig.unwant("h0");
        rig.run(200);
        assert_eq!(
            (rig.count(), rig.count_all(), rig.held(), rig.state("h1")),
            (6, 6, None, Some(NameReason::Unowned))
        );
    }
}

#[test]
fn the_old_gate_sees_no_loss_and_nobody_fights() {
    let mut world = World::new(2, &settings(RFC2136));
    for gate in 0..2 {
        (0..6).for_each(|n| world.gates[gate].want(&format!("h{n}"), &format!("192.0.2.{}", gate + 1)));
        world.run(30);
    }
    for (gate, from, loser) in [(1, "m0", NameReason::OwnedByOther), (0, "m1", NameReason::Contested)] {
        world.gates[gate].give(adopt_from(from, None), &[]);
        world.run(10);
        world.gates[gate].approve_proposal();
        world.run(130);
        let (calls, old) = (world.provider.calls, &world.gates[1 - gate]);
        assert_eq!((old.state("h5"), old.held(), &old.report().fault), (Some(loser), None, &None));
        world.run(130);
        assert_eq!((world.dig("h5"), world.provider.calls), (format!("A 192.0.2.{}", gate + 1), calls));
    }
}

#[derive(Clone, Debug)]
enum Move {
    /// A gate, the owner that it takes from, and a name or all.
    Adopt(usize, &'static str, Option<&'static str>),
    Release(usize, &'static str),
    Approve(usize),
    Undo(usize),
    Fault(usize, Fault),
}

const LABELS: [&str; 4] = ["h0", "h1", "h2", "h3"];

/// Two gates and a plain external-dns want the same names, each with its own address.
fn moves(provider: ProviderType, prefix: &'static str, steps: &[(Move, i64)]) {
    let mut world = World::new(2, &settings(provider));
    let registry =
        Registry::new(&GateSettings { owner: "plain".into(), txt_prefix: prefix.into(), ..settings(provider) });
    let wanted = LABELS.map(|label| (label.to_owned(), "192.0.2.9".to_owned())).into();
    world.plain = Some(Plain { registry, wanted, next_sync: world.now });
    world.run(1);
    let started = world.now;
    (0..2).for_each(|gate| {
        LABELS.iter().for_each(|label| world.gates[gate].want(label, &format!("192.0.2.{}", gate + 1)));
    });
    let task =
        |from: &str| if from.is_empty() { UNOWNED } else { adopt_from(from, (from == "plain").then_some(prefix)) };
    for (step, pause) in steps {
        match *step {
            Move::Adopt(gate, from, label) => world.gates[gate].give(task(from), label.as_slice()),
            Move::Release(gate, label) => world.gates[gate].give(Task::Release, &[label]),
            Move::Approve(gate) => world.gates[gate].approve_proposal(),
            Move::Undo(gate) => {
                let entries = world.gates[gate].journal.entries();
                let last =
                    entries.into_iter().rfind(|entry| entry.changes.iter().all(|change| change.transfer.is_some()));
                last.map(|entry| entry.id.clone()).inspect(|id| world.gates[gate].undo(id));
            }
            Move::Fault(gate, fault) => world.with(gate, |rig| fault.plant(rig)),
        }
        world.run_for(*pause);
    }
    world.provider.faults = Faults::default();
    world
        .gates
        .iter_mut()
        .for_each(|rig| (rig.crash, rig.journal.is_down, rig.is_collector_dead) = (None, false, false));
    world.run(200);
    for from in ["plain", "m0", ""] {
        world.gates[1].give(task(from), &[]);
        world.run(20);
        world.gates[1].approve_proposal();
        world.run(70);
        world.gates[1].approve_plan();
    }
    // The old owners' objects go, and that deletes nothing.
    world.plain.iter_mut().for_each(|plain| plain.wanted.clear());
    LABELS.iter().for_each(|label| world.gates[0].unwant(label));
    world.run(140);
    let calls = world.provider.calls;
    world.run(70);
    assert_eq!(world.provider.calls, calls, "nobody writes");
    for label in LABELS {
        assert_eq!(
            (world.dig(label), world.gates[1].state(label)),
            ("A 192.0.2.2".into(), Some(NameReason::Published)),
            "{label}"
        );
    }
    assert_eq!(world.with(0, |rig| rig.count_all()), 2 * LABELS.len(), "no old ownership record is left");
    // Cloudflare's provider removes a value before it adds one, and a fault can come between the two.
    if provider != ProviderType::Cloudflare {
        LABELS
            .iter()
            .for_each(|label| assert_eq!(world.gaps_since(started, &host(label)), [0; 0], "{label} went missing"));
    }
}

#[test]
fn names_move_under_faults_and_never_go_missing() {
    let (gate, label) = (|| 0..2_usize, || select(&LABELS[..]));
    let step = prop_oneof![
        5 => (gate(), select(&["plain", "plain", "m0", "m1", ""][..]), prop::option::of(label())).prop_map(|(gate, from, label)| Move::Adopt(gate, from, label)),
        1 => (gate(), label()).prop_map(|(gate, label)| Move::Release(gate, label)),
        7 => gate().prop_map(Move::Approve),
        1 => gate().prop_map(Move::Undo),
        6 => (gate(), faults()).prop_map(|(gate, fault)| Move::Fault(gate, fault)),
    ];
    let steps = prop::collection::vec((step, select(&[0, 30, 1000, 8000, 8000, 25_000][..])), 0..20);
    check(
        count("HISTORIES", 2000) / 10,
        (select(&PROVIDERS[..]), select(&["p-", "q-"][..]), steps),
        |(provider, prefix, steps)| {
            moves(provider, prefix, &steps);
            Ok(())
        },
    );
}
