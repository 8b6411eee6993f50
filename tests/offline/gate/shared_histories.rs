//! Members join, change, drain, leave, crash and are evicted in any order, over listings that lag.

use std::collections::BTreeSet;

use external_dns_operator::{
    gate::model::{Endpoint, Millis, Registry, SECOND, claim},
    resource::{
        order::Task,
        providers::ProviderType::{self, RFC2136},
    },
};
use proptest::{prelude::*, sample::select};

use super::{
    rig::{
        Rig, host,
        provider::{PROVIDERS, Records, named},
        record,
        world::World,
    },
    sharing::sharing,
    steps::Fault,
};
use crate::seeded::{check, count};

#[derive(Clone, Copy, Debug)]
enum Step {
    /// With one of three addresses, the last of which is IPv6.
    Want(usize),
    Leave,
    Drain(bool),
    Stop,
    Start,
    /// The next member that runs does it.
    Evict,
    Readmit,
    Fault(Fault),
}

/// Those of members that are not evicted.
fn claims(records: &Records) -> Vec<Endpoint> {
    let evicted: BTreeSet<String> = records.values().filter_map(claim::evicted_by).collect();
    let all = records.values().filter(|record| record.record_type == "TXT").filter_map(claim::decode);
    all.filter(|own| !evicted.contains(own.member().unwrap())).collect()
}

fn answer(records: &Records) -> BTreeSet<String> {
    named(records, &host("app")).flat_map(Endpoint::values).collect()
}

fn take(world: &mut World, member: usize, step: Step) {
    let count = world.gates.len();
    let other = (1..count).map(|offset| (member + offset) % count).find(|other| !world.stopped.contains(other));
    match (step, other) {
        (Step::Want(2), _) => world.gates[member].want("app", &format!("2001:db8::{}", member + 1)),
        (Step::Want(choice), _) => world.gates[member].want("app", &format!("192.0.2.{}{choice}", member + 1)),
        (Step::Leave, _) => world.gates[member].unwant("app"),
        (Step::Drain(drain), _) => world.gates[member].reconfigure(|settings| settings.drain = drain),
        (Step::Stop, _) => world.stopped.push(member),
        (Step::Start, _) => {
            world.stopped.retain(|stopped| *stopped != member);
            world.gates[member].restart();
        }
        (Step::Evict | Step::Readmit, Some(other)) => {
            let member = format!("m{member}");
            world.gates[other]
                .give(if matches!(step, Step::Evict) { Task::Evict { member } } else { Task::Readmit { member } }, &[]);
            world.run(12);
            world.gates[other].approve_proposal();
        }
        (Step::Evict | Step::Readmit, None) => {}
        (Step::Fault(fault), _) => world.with(member, |rig| fault.plant(rig)),
    }
}

/// The name is never emptied while a member has a claim that the listings show.
fn check_gaps(world: &World) {
    let provider = &world.provider;
    for pair in
        provider.timeline.windows(2).filter(|pair| !answer(&pair[0].1).is_empty() && answer(&pair[1].1).is_empty())
    {
        let seen = claims(provider.as_of(pair[1].0 - provider.lag() - SECOND));
        let stands = |claim: &Endpoint| claims(&pair[1].1).iter().any(|own| own.key() == claim.key());
        assert!(!seen.iter().any(stands), "the name is emptied at {}, beside {seen:?}", pair[1].0);
    }
}

fn history(provider: ProviderType, members: usize, steps: &[(usize, Step, Millis)]) {
    let settings = sharing(provider);
    let mut world = World::new(members, &settings);
    for (member, step, pause) in steps {
        take(&mut world, member % members, *step);
        world.run_for(*pause);
    }
    world.gates.iter_mut().for_each(|rig| rig.crash = None);
    world.stopped.clone().into_iter().for_each(|member| take(&mut world, member, Step::Start));
    // A member's leaving is a change only once its delay is over.
    let is_leaving = |world: &World, member: usize| {
        let is_wanted = |own: &Endpoint| {
            world.gates[member].objects.values().flatten().any(|record| record.record_type == own.record_type)
        };
        let all = world.provider.records().values().filter_map(claim::decode);
        all.filter(|own| own.member() == Some(&format!("m{member}"))).any(|own| !is_wanted(&own))
    };
    for _ in 0..100 {
        world.run(i64::from((0..members).any(|member| is_leaving(&world, member))));
    }
    world.run(3 * settings.interval_seconds);
    let (records, calls) = (world.provider.records().clone(), world.provider.calls);
    let (standing, evicted): (_, BTreeSet<String>) =
        (claims(&records), records.values().filter_map(claim::evicted_by).collect());
    let is_active = |rig: &&Rig| !rig.settings.drain && !evicted.contains(&rig.settings.owner);
    let union: BTreeSet<String> = world
        .gates
        .iter()
        .filter(is_active)
        .flat_map(|rig| rig.objects.values().flatten())
        .flat_map(Endpoint::values)
        .collect();
    if union.is_empty() {
        assert!(standing.is_empty() || !answer(&records).is_empty(), "a drain has emptied the name");
        assert!(
            world.gates.iter().any(|rig| !rig.objects.is_empty()) || answer(&records).is_empty(),
            "the last to leave deletes it"
        );
    } else {
        assert_eq!(answer(&records), union);
    }
    let ownership = records.values().filter(|record| record.dns_name.starts_with("p-"));
    let holders: BTreeSet<&String> = ownership.flat_map(|record| &record.targets).collect();
    assert_eq!(holders.len(), usize::from(!answer(&records).is_empty()), "{holders:?}");
    world.run(2 * settings.interval_seconds);
    assert_eq!(world.provider.calls, calls, "then nobody writes");
    check_gaps(&world);
}

#[test]
fn the_name_settles_on_the_union_with_one_holder() {
    let crash = (0..12_usize, any::<bool>())
        .prop_map(|(after_effects, is_effect_made)| Fault::Crash { after_effects, is_effect_made });
    let step = prop_oneof![
        10 => (0..3_usize).prop_map(Step::Want),
        4 => Just(Step::Leave),
        3 => any::<bool>().prop_map(Step::Drain),
        1 => Just(Step::Stop),
        1 => Just(Step::Start),
        2 => Just(Step::Evict),
        1 => Just(Step::Readmit),
        3 => crash.prop_map(Step::Fault),
        2 => select(&[0, 10, 90][..]).prop_map(|share| Step::Fault(Fault::Lag(share))),
    ];
    let steps = prop::collection::vec((0..5_usize, step, select(&[0, 0, 30, 1000, 6000, 25_000, 45_000][..])), 1..20);
    check(count("HISTORIES", 2000) / 5, (select(&PROVIDERS[..]), 2..=5_usize, steps), |(provider, members, steps)| {
        history(provider, members, &steps);
        Ok(())
    });
}

#[test]
fn two_that_create_a_name_at_once_on_rfc2136_end_with_one_holder() {
    let mut world = World::new(2, &sharing(RFC2136));
    world.provider.faults.lag = 1500;
    (0..2).for_each(|member| world.gates[member].want("app", &format!("192.0.2.{}", member + 1)));
    world.run(60);
    let key = (Registry::new(&sharing(RFC2136)).typed_name(&host("app"), "A"), "TXT".into(), String::new());
    let values: Vec<usize> =
        world.provider.timeline.iter().filter_map(|(_, records)| Some(records.get(&key)?.targets.len())).collect();
    assert_eq!((values.iter().max(), values.last()), (Some(&2), Some(&1)));
    assert_eq!(answer(world.provider.records()), record("app", "192.0.2.1,192.0.2.2").values());
}
