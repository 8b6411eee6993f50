//! What a gate does for a shared name besides keeping its own claim: starting and ending the sharing, and holding.

use itertools::Itertools;

use super::{Addresses, Share};
use crate::gate::{
    model::{Action, Cause, Change, Endpoint, OWNER, Row, SOURCE, Transfer, claim::UNION},
    plan::{
        Inputs, Known, compare,
        desired::Desired,
        steps::{Steps, without_repeats},
        writes,
    },
};

/// Returns the changes of the name's own records. Whatever must come before those goes into `steps`.
pub(in crate::gate::plan) fn duties(
    desired: &Desired<'_>,
    is_pinned: bool,
    inputs: Inputs<'_>,
    known: &mut Known,
    steps: &mut Steps,
) -> Vec<Change> {
    let (settings, share) = (&inputs.config.settings, Share::of(desired.name, inputs));
    let (id, is_listed) = (settings.owner.as_str(), settings.shares(desired.name));
    let (held, ordinary): (Vec<&Row>, Vec<&Row>) =
        share.rows.iter().filter(|row| row.has_our_id()).partition(|row| row.is_union());
    held.iter()
        .for_each(|row| known.learn(&compare::as_written(row, &row.record, inputs, known), inputs.config.provider));
    // It has a write of its own, so that no hold on the claim can keep it back.
    let undrained =
        share.claims_of(id).filter(|row| is_listed && row.record.is_drained() != settings.drain).collect_vec();
    let is_alone = share.members().all(|member| member == id) && share.unreadable.is_empty();
    let has_two_owners = |row: &&Row| {
        let rows = inputs.zone.ownership_rows(&row.record, &inputs.config.registry);
        rows.first().is_some_and(|ownership| ownership.record.targets.len() > 1)
    };
    if !undrained.is_empty() {
        for Row { record, .. } in undrained {
            steps.write(Change::new(Some(record.clone()), Some(record.as_claim(id, settings.drain)), Cause::Drain));
        }
    } else if !ordinary.is_empty() && !is_listed {
        share.claims_of(id).for_each(|row| steps.write(Change::new(Some(row.record.clone()), None, Cause::Sharing)));
    } else if !ordinary.is_empty() {
        if !is_pinned {
            begin(&ordinary, desired, inputs, known, steps);
        }
    } else if !held.is_empty() && !is_listed && is_alone {
        let mut claimed = share.claims_of(id).map(|row| &row.record).chain(desired.records());
        rewrite(&held, id, claimed.find_map(Endpoint::source), inputs, known, steps);
    } else if held.iter().any(has_two_owners) {
        rewrite(&held, id, Some(UNION), inputs, known, steps);
    } else if !held.is_empty() || (share.rows.is_empty() && share.members().contains(&id)) {
        let awaits_claim =
            !settings.purge && desired.records().any(|own| own.member().is_some() && inputs.zone.get(own).is_none());
        let changes = copy(&share.answer(awaits_claim), &share, desired, known);
        if let Some(next) = share.next_holder(awaits_claim).filter(|next| *next != id && changes.is_empty()) {
            rewrite(&held, next, Some(UNION), inputs, known, steps);
        }
        return changes;
    }
    Vec::new()
}

/// Makes claims of the records that the resource has published alone, and then marks those as copies. It waits until
/// they are as they are wanted, or a change would get past its hold.
fn begin(rows: &[&Row], desired: &Desired<'_>, inputs: Inputs<'_>, known: &Known, steps: &mut Steps) {
    let (settings, wanted) = (&inputs.config.settings, compare::choose(desired.name, &desired.candidates, inputs));
    let claim = |row: &&Row| {
        let record = wanted
            .iter()
            .find(|own| own.has_key_of(&row.record) && own.is_met_by(&row.record, inputs.config.provider))?;
        Some(record.as_claim(&settings.owner, settings.drain))
    };
    let Some(mut claims) = rows.iter().map(claim).collect::<Option<Vec<Endpoint>>>() else { return };
    claims.retain(|claim| !writes::is_listed(claim, inputs.config, inputs.zone));
    if claims.is_empty() {
        rewrite(rows, &settings.owner, Some(UNION), inputs, known, steps);
    }
    for claim in claims {
        steps.write(Change::new(inputs.zone.get(&claim).map(|row| row.record.clone()), Some(claim), Cause::Sharing));
    }
}

/// Gives the ownership records of our rows this owner and this source, in place.
fn rewrite(rows: &[&Row], owner: &str, source: Option<&str>, inputs: Inputs<'_>, known: &Known, steps: &mut Steps) {
    let (Inputs { config, zone, .. }, mut changes) = (inputs, Vec::new());
    for row in rows {
        let mut record = compare::as_written(row, &row.record, inputs, known).with_label(OWNER, owner);
        record.edit_labels(|labels| {
            labels.remove(SOURCE);
            labels.extend(source.map(|source| (SOURCE.into(), source.into())));
        });
        let ours = zone.ownership_rows(&record, &config.registry).into_iter().filter(|own| own.has_our_id());
        let pair = |own: &Row| {
            Some((own.as_ownership_of(&record, config.provider), config.registry.record(own.name(), &record)?))
        };
        let (old, new) = ours.filter_map(pair).unzip();
        let action = if owner == config.settings.owner { Action::Update } else { Action::Release };
        let transfer = Transfer::of(action, record, old, new).between(Some(&config.settings.owner), Some(owner));
        changes.push(without_repeats(&changes, Change::transferring(transfer, Cause::Sharing)));
    }
    changes.iter().for_each(|change| _ = steps.advance(change, inputs));
}

/// The changes that make the holder's records answer with these addresses.
fn copy(answer: &Addresses, share: &Share<'_>, desired: &Desired<'_>, known: &Known) -> Vec<Change> {
    let inputs @ Inputs { config, zone, .. } = share.inputs;
    let of_type = |record_type: &str| {
        let targets: Box<[String]> =
            answer.iter().filter(|address| address.contains(':') == (record_type == "AAAA")).cloned().collect();
        let bare = Endpoint { targets, ..Endpoint::new(desired.name, record_type, "") };
        let row = zone.get(&bare);
        let listed = row.map(|row| compare::as_written(row, &row.record, inputs, known));
        let asked = desired.unshared.iter().find(|own| own.has_key_of(&bare)).or(desired.unshared.first());
        // The TTL is the claim's, since a hold may keep the one that is asked for.
        let claimed_ttl =
            asked.and_then(|own| own.ttl.and(zone.get(&own.as_claim(&config.settings.owner, false))?.record.ttl));
        let ttl = claimed_ttl.or(listed.as_ref().and_then(|listed| listed.ttl));
        let options = asked.or(listed.as_ref()).map(|own| own.options.clone()).unwrap_or_default();
        let union = config.registry.owned(Endpoint { ttl, options, ..bare }.with_label(SOURCE, UNION));
        let is_due = match (row, &listed) {
            (Some(row), _) if !(row.has_our_id() && row.is_union()) => false,
            // The other type must answer before this one goes.
            (_, Some(_)) if union.targets.is_empty() => {
                config.settings.deletes() && (answer.is_empty() || share.rows.len() > 1)
            }
            (_, Some(listed)) => !union.is_met_by(listed, config.provider),
            (_, None) => !union.targets.is_empty() && compare::obstacle(&union, inputs).is_none(),
        };
        let is_due = is_due && config.covers(desired.name, record_type);
        is_due.then(|| Change::new(listed, Some(union).filter(|union| !union.targets.is_empty()), Cause::Sharing))
    };
    ["A", "AAAA"].into_iter().filter_map(of_type).collect()
}

impl<'a> Share<'a> {
    /// A member that holds a record keeps the name, and of two the first. Otherwise it is the first that is not drained.
    fn next_holder(&self, awaits_claim: bool) -> Option<&'a str> {
        let is_member = |owner: &&str| self.members().contains(owner) || (awaits_claim && *owner == self.own_id());
        let holders = self.rows.iter().filter(|row| row.is_union()).filter_map(|row| self.owner_of(row));
        let first = || self.standing().filter_map(|row| Some((row.record.is_drained(), row.record.member()?))).min();
        holders.filter(is_member).min().or_else(|| Some(first()?.1))
    }
}
