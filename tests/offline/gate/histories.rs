//! Seeded histories, with a mishap possible at every step of a sync.

use std::collections::BTreeSet;

use external_dns_operator::{
    gate::{change::Change, endpoint::Endpoint},
    resource::{Limit, gate::GateSettings},
};
use fastrand::Rng;
use harness::setting;

use super::world::{Mishap, World, mark, record, settings};

fn histories(test: impl Fn(&mut Rng)) {
    for seed in (setting("SEED", 1)..).take(40) {
        let run = std::panic::AssertUnwindSafe(|| test(&mut Rng::with_seed(seed)));
        std::panic::catch_unwind(run).unwrap_or_else(|_| panic!("with SEED={seed}"));
    }
}

fn mishap(random: &mut Rng) -> Mishap {
    let part = Mishap::Provider(random.usize(..6));
    let all = [Mishap::BeforeLedger, Mishap::BeforeEntry, Mishap::BeforeProvider, part, Mishap::BeforeResult];
    all.get(random.usize(..12)).copied().unwrap_or(Mishap::None)
}

fn edit(world: &mut World, random: &mut Rng) {
    let name = format!("h{}", random.usize(..24));
    match random.u8(..20) {
        0 => world.wanted.retain(|_, _| random.bool()),
        1..6 => world.unwant(&name),
        6..14 => {
            let kind = if random.u8(..5) == 0 { "CNAME" } else { "A" };
            world.unwant(&name);
            world.want(record(&name, kind, &random.u8(..2).to_string()));
        }
        _ => {}
    }
    world.now += random.choice([1, 1, 30, 130, 130, 900]).unwrap();
}

fn names<'a>(records: impl IntoIterator<Item = &'a Endpoint>) -> BTreeSet<String> {
    records.into_iter().map(Endpoint::name).collect()
}

#[test]
fn only_an_approval_passes_the_limit_and_only_for_what_it_listed() {
    let (approvals, holds) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    histories(|random| {
        let limit = random.choice([Limit::Count(0), Limit::Count(2), Limit::Count(5), Limit::Percent(30)]).unwrap();
        let delay = random.choice([0, 120]).unwrap();
        let mut world =
            World::with(20, GateSettings { max_deletions: limit, deletion_delay_seconds: delay, ..settings() });
        let (mut seen, mut approved) = (Vec::<(String, BTreeSet<String>)>::new(), BTreeSet::new());
        let (mut deletions, mut sizes) = (Vec::new(), Vec::new());
        for _ in 0..80 {
            edit(&mut world, random);
            if let Some((id, listed)) = random.choice(&seen).filter(|_| random.u8(..8) == 0) {
                world.orders.approved = vec![id.clone()];
                approved.extend(listed.iter().cloned());
                approvals.set(approvals.get() + 1);
            }
            let (before, was_held) = (world.records(), world.ledger());
            sizes.push((world.now, before.len()));
            let _ = world.sync(mishap(random));
            let after = world.records();

            for record in after.values() {
                assert!(world.zone.contains_key(&mark(record).key()), "{record:?} has no ownership record");
            }
            let journalled = || world.page.entries.iter().flat_map(|entry| &entry.changes);
            for record in after.values().filter(|record| before.get(&record.key()) != Some(record)) {
                assert!(journalled().any(|change| change.after.contains(record)), "{record:?} is not in the journal");
            }
            // A name that is still wanted was only caught in the middle of a replacement.
            let gone = &(&names(before.values()) - &names(after.values())) - &names(world.wanted.values());
            for name in gone.iter().filter(|name| !approved.contains(*name)) {
                let held =
                    was_held.holds.listed().find(|hold| hold.change.name() == *name && hold.change.after.is_empty());
                assert!(held.is_none(), "{name} was held, and never approved");
                deletions.push(world.now);
            }
            let in_hour = |at: &i64| world.now - at < 3600;
            // A tally is dated at the sync that sees it done, which can be some syncs later.
            let owned = sizes.iter().filter(|(at, _)| world.now - at < 3 * 3600).map(|(_, size)| *size).max().unwrap();
            assert!(deletions.iter().filter(|at| in_hour(at)).count() <= limit.allowance(owned));

            if let Some(plan) = world.report().plan.filter(|plan| seen.iter().all(|(id, _)| *id != plan.id)) {
                seen.push((plan.id, world.ledger().holds.listed().map(|hold| Change::name(&hold.change)).collect()));
                holds.set(holds.get() + 1);
            }
        }
    });
    assert!(approvals.get() > 50 && holds.get() > 50);
}

#[test]
fn with_no_limit_passed_the_zone_ends_as_it_would_without_a_gate() {
    histories(|random| {
        let mut world = World::with(20, GateSettings { max_deletions: Limit::Count(1000), ..settings() });
        for _ in 0..60 {
            edit(&mut world, random);
            let _ = world.sync(mishap(random));
        }
        for _ in 0..3 {
            world.now += 601;
            let _ = world.sync(Mishap::None);
        }
        world.settle();
        assert_eq!(world.records(), world.wanted);
        assert_eq!((world.report().plan, world.report().waiting, world.report().under_way), (None, 0, 0));
    });
}
