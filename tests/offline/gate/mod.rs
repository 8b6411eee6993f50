//! The gate's decisions, case by case.

mod histories;
mod protocol;
mod sieve;
mod states;
mod world;

use external_dns_operator::resource::{
    HoldReason::{self, DryRun, FirstContact, Protected, RecordsLost, TooManyDeletions, TooManyUpdates},
    Limit, Policy,
    gate::{GateFault, GateSettings},
};

use self::world::{Mishap, World, record, settings};

fn unwant(world: &mut World, numbers: std::ops::Range<usize>) {
    numbers.for_each(|n| world.unwant(&format!("h{n}")));
    world.settle();
}

/// The records in the zone, and the reason and size of the plan.
fn state(world: &World) -> (usize, Option<(HoldReason, u32)>) {
    (world.records().len(), world.report().plan.map(|plan| (plan.reason, plan.create + plan.update + plan.delete)))
}

#[test]
fn the_limit_is_a_count_or_a_share_that_allows_three() {
    for (limit, owned, allowed) in
        [(Limit::Percent(30), 20, 6), (Limit::Percent(30), 5, 3), (Limit::Percent(0), 5, 0), (Limit::Count(1), 20, 1)]
    {
        let mut world = World::with(owned, GateSettings { max_deletions: limit, ..settings() });
        (0..=allowed).for_each(|n| unwant(&mut world, n..n + 1));
        assert_eq!(state(&world), (owned - allowed, Some((TooManyDeletions, 1))), "{limit:?} of {owned}");
    }
}

#[test]
fn a_deletion_waits_for_the_whole_delay_and_a_creation_does_not() {
    let mut world = World::with(10, settings());
    world.unwant("h0");
    world.want(record("new", "A", "1"));
    for (pause, records, waiting) in [(0, 11, 1), (120, 11, 1), (1, 10, 0)] {
        world.now += pause;
        world.sync(Mishap::None).unwrap();
        assert_eq!((world.records().len(), world.report().waiting), (records, waiting));
    }
}

#[test]
fn no_time_edit_short_listing_or_new_neighbour_releases_a_hold() {
    let mut world = World::with(10, settings());
    unwant(&mut world, 0..5);
    let id = world.report().plan.unwrap().id;
    (world.now, world.settings.max_deletions) = (world.now + 100_000, Limit::Count(100));
    world.settle();
    assert_eq!((state(&world), world.report().plan.unwrap().id), ((10, Some((TooManyDeletions, 5))), id));

    let detours: [fn(&mut GateSettings); 2] =
        [|settings| settings.policy = Policy::UpsertOnly, |settings| settings.dry_run = true];
    for detour in detours {
        let before = world.settings.clone();
        detour(&mut world.settings);
        world.settle();
        world.settings = before;
        world.settle();
        assert_eq!(state(&world), (10, Some((TooManyDeletions, 5))));
    }

    let whole = world.zone.clone();
    world.zone.retain(|key, _| !key.0.ends_with("h0"));
    world.settle();
    world.zone = whole;
    world.want(record("h1", "AAAA", "::1"));
    world.settle();
    assert_eq!(state(&world), (11, Some((TooManyDeletions, 5))));
}

#[test]
fn an_approval_works_once() {
    let mut world = World::with(10, GateSettings { max_deletions: Limit::Count(0), ..settings() });
    unwant(&mut world, 0..1);
    world.approve();
    world.settle();
    assert_eq!(state(&world), (9, None));
    world.want(record("h0", "A", "1"));
    world.settle();
    unwant(&mut world, 0..1);
    assert_eq!(state(&world), (10, Some((TooManyDeletions, 1))));
}

#[test]
fn updates_protected_names_a_lost_ledger_and_a_dry_run_are_held() {
    let protect = vec!["h0".into(), "*.pay".into()];
    let mut world = World::with(10, GateSettings { protect, max_updates: Some(Limit::Count(3)), ..settings() });
    ["a.pay", "pay", "repay"].iter().for_each(|name| world.want(record(name, "A", "1")));
    world.settle();
    ["a.pay", "pay", "repay"].iter().for_each(|name| world.want(record(name, "A", "2")));
    unwant(&mut world, 0..1);
    assert_eq!(state(&world), (13, Some((Protected, 2))));
    world.want(record("h1", "A", "2"));
    world.settle();
    assert_eq!(state(&world), (13, Some((TooManyUpdates, 3))));

    let mut world = World::with(10, settings());
    world.lose_ledger();
    let (zone, wanted) = (std::mem::take(&mut world.zone), std::mem::take(&mut world.wanted));
    world.settle();
    (world.zone, world.wanted) = (zone, wanted);
    unwant(&mut world, 0..1);
    assert_eq!(state(&world), (10, Some((FirstContact, 1))));

    let mut world = World::with(2, GateSettings { dry_run: true, ..settings() });
    world.approve();
    world.settle();
    assert_eq!(state(&world), (0, Some((DryRun, 2))));
}

#[test]
fn a_failed_replacement_brings_the_old_record_back() {
    let mut world = World::with(1, GateSettings { max_deletions: Limit::Count(0), ..settings() });
    let old = world.records();
    world.unwant("h0");
    world.want(record("h0", "CNAME", "x"));
    world.refused_type = Some("CNAME");
    world.sync(Mishap::None).unwrap();
    assert_eq!(state(&world), (0, None));
    world.settle();
    assert_eq!((world.records(), world.zone.len(), world.report().waiting), (old, 2, 1));
    (world.now, world.refused_type) = (world.now + 600, None);
    world.settle();
    assert_eq!(world.records(), world.wanted);
}

#[test]
fn a_loss_is_believed_after_a_while_and_an_empty_listing_only_when_approved() {
    for keeps_some in [true, false] {
        let mut world = World::with(10, settings());
        world.zone.retain(|key, _| keeps_some && key.0.ends_with("h0"));
        let found = keeps_some.into();
        assert_eq!(world.sync(Mishap::None), Err(GateFault::RecordsLost { expected: 10, found }));
        world.now += 120;
        assert_eq!(world.sync(Mishap::None).is_ok(), keeps_some);
        if !keeps_some {
            assert_eq!(state(&world), (0, Some((RecordsLost, 10))));
            world.approve();
        }
        world.settle();
        assert_eq!(state(&world), (10, None));
    }
}

#[test]
fn a_pin_lasts_until_the_sources_change_or_it_is_released() {
    let mut world = World::with(10, settings());
    let original = world.records();
    world.settings.deletion_delay_seconds = 0;
    world.want(record("h1", "A", "2"));
    world.want(record("new", "A", "1"));
    unwant(&mut world, 0..1);
    world.orders.undo = Some(world.page.entries.last().unwrap().id.clone());
    world.settle();
    assert_eq!((world.records(), world.zone.len(), world.report().pins), (original, 20, 3));

    world.want(record("h1", "A", "3"));
    world.settle();
    assert_eq!(world.report().pin_examples, ["h0", "new"]);
    world.orders.undo = Some("release".into());
    world.settle();
    assert_eq!((world.records(), world.report().pins), (world.wanted.clone(), 0));
}

#[test]
fn a_purge_leaves_only_protected_names() {
    let mut world = World::with(10, GateSettings { protect: vec!["h3".into()], ..settings() });
    world.settings.purge = true;
    world.sync(Mishap::None).unwrap();
    assert!(!world.report().purged);
    world.sync(Mishap::None).unwrap();
    assert_eq!((state(&world), world.zone.len(), world.report().purged), ((1, None), 2, true));
}

#[test]
fn what_does_not_fit_a_plan_is_held_for_the_next() {
    let mut world = World::with(0, settings());
    (0..10_050).for_each(|n| world.want(record(&format!("h{n}"), "A", "1")));
    world.sync(Mishap::None).unwrap();
    world.wanted.clear();
    world.sync(Mishap::None).unwrap();
    assert_eq!(world.report().plan.unwrap().unlisted, Some(50));
    world.settings.max_deletions = Limit::Count(usize::MAX);
    world.approve();
    world.settle();
    assert_eq!(state(&world), (50, Some((TooManyDeletions, 50))));
}
