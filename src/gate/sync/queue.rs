//! Which of a plan's due changes are sent now, and in which batches.

use std::collections::{HashSet, VecDeque};

use itertools::Itertools;

use super::{budget::Room, retries::Retries, write::Write};
use crate::{
    gate::{
        model::{Change, Millis, Request, Zone, history},
        plan::{Config, Failure, Plan, Planned, Status, writes},
    },
    names::namespace_of,
    resource::providers::Errors,
};

/// Of the changes of one namespace.
const FEW: usize = 10;
/// So many changes take long enough to write that a bystander's get a batch of their own.
const MANY: usize = 100;

/// The changes that must pause after a failure are marked, and such completions are taken out. Returns when the first
/// pause ends.
pub(super) fn apply_retries(plan: &mut Plan, retries: &mut Retries, now: Millis) -> Option<Millis> {
    let (nothing, skipped) = (Change::default(), &plan.skipped);
    let changes = plan.changes.iter().map(|planned| (planned.change.name(), &planned.change));
    let completions = plan.completions.iter().map(|(name, _)| (name.clone(), &nothing));
    retries.retain(changes.chain(completions), |name| skipped.contains(name));
    let mut first_end = None;
    let mut pause_of = |name: &str, change: &Change| {
        let retry = retries.get(name, change)?;
        let end = Some(retries.due_at(retry)).filter(|end| *end > now)?;
        first_end = first_end.into_iter().chain([end]).filter(|end| *end < Millis::MAX).min();
        Some(retry.failure)
    };
    for planned in plan.changes.iter_mut().filter(|planned| planned.status == Status::Due) {
        planned.status = pause_of(&planned.change.name(), &planned.change).map_or(Status::Due, Status::Failed);
    }
    // A change that is due makes its name's completion outdated.
    let due = plan.changes.iter().filter(|planned| planned.status == Status::Due && !plan.completions.is_empty());
    let due: Vec<String> = due.map(|planned| planned.change.name()).collect();
    plan.completions.retain(|(name, _)| pause_of(name, &nothing).is_none() && due.binary_search(name).is_err());
    first_end
}

/// Has what exceeds the provider's limit on records wait. Returns when there is more room, if anything does.
pub(super) fn apply_room(
    plan: &mut Plan,
    mut room: Room,
    retries: &Retries,
    config: &Config,
    zone: &Zone,
) -> Option<Millis> {
    let completions = plan.completions.len();
    plan.completions.retain(|(_, request)| room.take(request, config, zone));
    let mut is_full = plan.completions.len() < completions;
    let mut due: Vec<&mut Planned> = plan.changes.iter_mut().filter(|planned| planned.status == Status::Due).collect();
    // Changes that keep failing must not use up the room of the others.
    due.sort_by_cached_key(|planned| retries.get(&planned.change.name(), &planned.change).map(|retry| retry.sent_at));
    for planned in due {
        if !room.take(&writes::request(&planned.change, config, zone), config, zone) {
            let retry = retries.get(&planned.change.name(), &planned.change);
            (planned.status, is_full) = (retry.map_or(Status::UnderWay, |retry| Status::Failed(retry.failure)), true);
        }
    }
    is_full.then_some(room.grows_at)
}

/// Takes out the names of the namespaces that have few changes, if another has more.
pub(super) fn take_bystanders<T>(items: &mut Vec<T>, change: fn(&T) -> &Change) -> Vec<T> {
    let namespace = |item: &T| namespace_of(change(item).record()?.source()?).map(String::from);
    let counts = items.iter().counts_by(namespace);
    if counts.values().all(|count| *count <= FEW) {
        return Vec::new();
    }
    let crowded = items.iter().filter(|item| counts[&namespace(item)] > FEW);
    let crowded: HashSet<String> = crowded.map(|item| change(item).name()).collect();
    items.extract_if(.., |item| !crowded.contains(&change(item).name())).collect()
}

/// New changes go first and never share a batch with a failed one, so that a bad name delays no other.
pub(super) fn batches(
    due: Vec<Planned>,
    completions: Vec<(String, Request)>,
    retries: &mut Retries,
    config: &Config,
    now: Millis,
) -> VecDeque<Vec<Write>> {
    let (mut fresh, mut completing, mut again, mut round) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let completions = completions.into_iter().map(|(name, request)| Write::completing(name, request));
    for mut write in due.into_iter().map(Write::of).chain(completions) {
        let retry = retries.get(&write.name, &write.change);
        retry.inspect(|retry| write.repeat(retry, retries, config));
        match retry {
            Some(retry) if write.is_in_round => round.push((retry.sent_at, write)),
            _ if write.change.record().is_none() => completing.push(write),
            Some(_) => again.push(write),
            None => fresh.push(write),
        }
    }
    if !round.is_empty() {
        retries.next_round = now + config.settings.interval();
    }
    // A round has one batch, so those that do not fit take turns.
    round.sort_by_key(|(sent_at, _)| *sent_at);
    let mut round: Vec<Write> = round.into_iter().map(|(_, write)| write).collect();
    // Here a refused change would fail the rest of its call.
    let spoils_call =
        |write: &mut Write| config.provider.errors == Errors::FailCall && write.earlier == Some(Failure::Rejected);
    let refused = round.extract_if(.., spoils_call).collect::<Vec<_>>().into_iter().take(1).collect();
    let split = |writes| history::batches(writes, |write: &Write| &write.change).into_iter();
    let rounds = [round, refused].into_iter().filter_map(|writes| split(writes).next());
    let few = if fresh.len() < MANY { Vec::new() } else { take_bystanders(&mut fresh, |write| &write.change) };
    [few, fresh, completing, again].into_iter().flat_map(split).chain(rounds).collect()
}
