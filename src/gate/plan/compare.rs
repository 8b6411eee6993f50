//! The changes that take one name from what is listed to what is desired.
//!
//! They are those that plain external-dns would make. docs/provider-behaviour.md lists the differences.

use std::net::IpAddr;

use itertools::Itertools;

use super::{Config, Inputs, Known, Verdict, desired::Desired, merge::Candidate, writes};
use crate::{
    gate::model::{Cause, Change, Endpoint, Row, claim},
    names::namespace_of,
    resource::{NameReason, Policy},
    syntax::text::quoted,
};

/// Of records that compete for one key, external-dns takes the least by this: fewest targets, then addresses first.
fn rank(record: &Endpoint) -> impl Ord + '_ {
    let targets = record.targets.iter().sorted().map(|target| target.parse::<IpAddr>().map_err(|_| target));
    (record.targets.len(), targets.collect_vec())
}

/// One record for each key. The object that is published keeps its record, and a CNAME gives way to any other type.
pub(super) fn choose<'a>(name: &str, candidates: &'a [Candidate<'_>], inputs: Inputs<'_>) -> Vec<&'a Endpoint> {
    let records = candidates.iter().map(|candidate| &*candidate.record).filter(|_| !inputs.config.settings.purge);
    let mut records = records.filter(|record| inputs.config.covers(name, &record.record_type)).collect_vec();
    if records.len() > 1 {
        let with_other_types: Vec<&str> = records
            .iter()
            .filter(|record| record.record_type != "CNAME")
            .map(|record| &*record.set_identifier)
            .collect();
        records.retain(|record| record.record_type != "CNAME" || !with_other_types.contains(&&*record.set_identifier));
        records.sort_by_cached_key(|record| {
            let is_published = inputs.zone.get(record).is_some_and(|row| row.source() == record.source());
            (&record.record_type, &record.set_identifier, !is_published, rank(record))
        });
        records.dedup_by(|a, b| a.has_key_of(b));
    }
    records
}

/// Why a record that is not listed as ours cannot be written.
pub(super) fn obstacle(record: &Endpoint, inputs: Inputs<'_>) -> Option<Verdict> {
    let (Inputs { config, zone, .. }, name) = (inputs, &record.dns_name);
    let is_ours = |row: &Row| row.has_our_id() && row.is_union() == (record.source() == Some(claim::UNION));
    if let Some(row) = zone.get(record) {
        return (!is_ours(row)).then(|| foreign(row, record, inputs));
    } else if record.member().is_some() {
        return None;
    }
    let conflicts = |row: &Row| row.record.conflicts_with(record, config.provider);
    let is_managed = |row: &Row| config.settings.manages(&row.record.record_type);
    let is_in_the_way = |row: &&Row| {
        let is_beside = is_managed(row) && row.record.set_identifier == record.set_identifier;
        let is_dropped = config.provider.drops_conflicts && conflicts(row);
        if is_ours(row) { is_dropped && !is_managed(row) } else { is_beside || is_dropped }
    };
    if let Some(row) = zone.records(name).find(is_in_the_way) {
        return Some(foreign(row, record, inputs));
    }
    if !config.settings.deletes() && zone.records(name).any(|row| row.is_ours() && conflicts(row)) {
        return Some(kept_by_policy(config.settings.policy));
    }
    if !config.registry.has_records() {
        return None;
    }
    // Under another's ownership record, the new record would be theirs and not ours.
    let own_name = writes::ownership_names(record, inputs.config, zone).pop()?;
    if let Some(row) = zone.ownership_row(&own_name, &record.set_identifier) {
        let owner = row.ownership()?.other_owner.as_deref()?;
        let fix = adoption(name, Some(owner), config);
        let message = format!("its ownership record {own_name} belongs to the owner {}; {fix}", quoted(owner));
        return Some((NameReason::OwnedByOther, message));
    }
    let message =
        || format!("another record stands at {own_name}, where its ownership record belongs; use another name");
    writes::is_taken(&own_name, record, zone).then(|| (NameReason::Unowned, message()))
}

pub(super) fn kept_by_policy(policy: Policy) -> Verdict {
    let message = format!("the policy {policy:?} keeps the live record; under spec.policy Sync it would be replaced");
    (NameReason::Policy, message)
}

/// An owner id is anybody's text, so only a plain one goes into a command.
fn adoption(name: &str, owner: Option<&str>, config: &Config) -> String {
    let is_plain = |owner: &str| owner.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:".contains(c));
    let from = owner.map(|owner| format!(" --from={}", if is_plain(owner) { owner } else { "OWNER" }));
    let host = if name.contains('*') { format!("'{name}'") } else { name.into() };
    let command = format!("kubectl externaldns adopt {} {host}{}", config.settings.resource, from.unwrap_or_default());
    format!("use another name, or take it over with: {command}")
}

/// The message reaches a team, so it leaves out the values of a record that is someone else's.
fn foreign(row: &Row, wanted: &Endpoint, Inputs { config, zone, .. }: Inputs<'_>) -> Verdict {
    let (kind, name) = (&row.record.record_type, &wanted.dns_name);
    if let Some(owner) = row.ownership().and_then(|ownership| ownership.other_owner.as_deref()) {
        let fix = adoption(name, Some(owner), config);
        return (NameReason::OwnedByOther, format!("its {kind} record belongs to the owner {}; {fix}", quoted(owner)));
    }
    if row.has_our_id() && config.settings.manages(kind) {
        return (NameReason::Pending, "the name is passing into or out of spec.sharing".into());
    }
    if !config.settings.manages(kind) {
        let message = format!("the name has a record of the type {kind} that is not this resource's to change");
        return (NameReason::Unowned, message + "; use another name");
    }
    let fix = match writes::ownership_names(wanted, config, zone).pop() {
        None => "this name can have none under spec.registry.txtPrefix, so it is never updated or deleted".into(),
        Some(_) => adoption(name, None, config),
    };
    let values = if wanted.has_targets_of(&row.record) { "these" } else { "other" };
    (NameReason::Unowned, format!("its {kind} record exists, with {values} targets and no ownership record; {fix}"))
}

/// A listed record with all that it takes to write it again: its ownership's labels, and options that are never listed.
pub(super) fn as_written(row: &Row, listed: &Endpoint, inputs: Inputs<'_>, known: &Known) -> Endpoint {
    let (registry, mut record) = (&inputs.config.registry, listed.clone());
    let ownership = inputs.zone.ownership_rows(&row.record, registry);
    let labels = ownership.first().and_then(|row| registry.labels(row.record.targets.first()?));
    record.edit_labels(|own| own.extend(labels.unwrap_or_default()));
    record.options.extend_from_slice(known.unlisted_options(&record));
    record.options.sort();
    record
}

pub(super) fn changes(desired: &Desired<'_>, inputs: Inputs<'_>, known: &Known, cause: Cause) -> Vec<Change> {
    let (Inputs { config, zone, .. }, settings) = (inputs, &inputs.config.settings);
    let chosen = choose(desired.name, &desired.candidates, inputs);
    let is_hidden = |row: &Row| row.source().is_some_and(|source| inputs.wanted.hidden.contains(source));
    let (mut changes, mut creations, mut blocked) = (Vec::new(), Vec::new(), Vec::new());
    for &record in &chosen {
        let is_drift = || cause == Cause::Sources && known.has_values_of(record);
        let change = |before, is_drift| {
            let after = config.registry.owned(record.clone());
            Change::new(before, Some(after), if is_drift { Cause::Drift } else { cause })
        };
        if let Some(row) = zone.get(record) {
            let listed = row.counterpart(record, config.provider);
            let is_met = record.is_met_by(listed, config.provider) && known.has_options_of(record, config.provider);
            let is_frozen = is_hidden(row)
                || desired
                    .faulty
                    .iter()
                    .any(|own| own.record_type == record.record_type && own.set_identifier == record.asked_set());
            if !row.is_ours() || is_frozen || settings.policy == Policy::CreateOnly {
                continue;
            }
            let before = || Some(as_written(row, listed, inputs, known));
            if !is_met {
                changes.push(change(before(), !record.has_targets_of(listed) && is_drift()));
            } else if is_ownership_outdated(row, record, inputs) {
                changes.push(Change { cause: Cause::Ownership, ..change(before(), false) });
            }
        } else if obstacle(record, inputs).is_some() {
            blocked.push(record);
        } else if config.provider.lists(&record.record_type) || !known.has_values_of(record) {
            creations.push(change(None, is_drift() || (cause == Cause::Sources && known.has_vanished(record))));
        }
    }

    let is_unwanted = |row: &&Row| {
        settings.deletes()
            && row.is_ours()
            && !chosen.iter().any(|record| record.has_key_of(&row.record))
            && config.covers(desired.name, &row.record.record_type)
            && !(settings.purge && settings.protects(desired.name))
    };
    // A mistyped address passes for a CNAME, so a faulty record spares a live one of any type.
    let is_spared = |row: &&Row| {
        !settings.purge
            && (is_hidden(row)
                || desired.faulty.iter().any(|faulty| faulty.set_identifier == row.record.asked_set())
                || blocked.iter().any(|record| row.record.conflicts_with(record, config.provider)))
    };
    let (spared, removed): (Vec<&Row>, Vec<&Row>) = zone.records(desired.name).filter(is_unwanted).partition(is_spared);
    let conflicts = |rows: &[&Row], creation: &Change| {
        creation.after.iter().any(|new| rows.iter().any(|row| row.record.conflicts_with(new, config.provider)))
    };
    creations.retain(|creation| !conflicts(&spared, creation));
    let before = removed.iter().map(|row| as_written(row, &row.record, inputs, known)).collect_vec();

    let mut successor = choose(desired.name, &desired.successor, inputs);
    successor.retain(|record| spared.is_empty() && obstacle(record, inputs).is_none());
    if !before.is_empty() && !successor.is_empty() {
        let after = successor.into_iter().map(|record| config.registry.owned(record.clone())).collect_vec();
        let replaces = before.iter().any(|old| after.iter().any(|new| old.conflicts_with(new, config.provider)));
        changes.push(Change { before, after, replaces, cause: Cause::Handover, ..Change::default() });
    } else if creations.iter().any(|creation| conflicts(&removed, creation)) {
        // A deletion passes as part of an update only if a creation cannot do without it.
        let after = creations.into_iter().flat_map(|creation| creation.after).collect();
        changes.push(Change { before, after, replaces: true, cause, ..Change::default() });
    } else {
        changes.extend(creations.into_iter().chain(before.into_iter().map(|old| Change::new(Some(old), None, cause))));
    }
    changes
}

/// Whether a record lacks its ownership in today's form, or that names another tenant than the one that has the name.
fn is_ownership_outdated(row: &Row, wanted: &Endpoint, Inputs { config, zone, .. }: Inputs<'_>) -> bool {
    let is_missing = |name: &String| {
        zone.ownership_row(name, &wanted.set_identifier).is_none() && !writes::is_taken(name, wanted, zone)
    };
    // An encrypting resource leaves the source out of its claims.
    let has_other_tenant = config.settings.tenants.is_some()
        && !(wanted.member().is_some() && config.settings.key.is_some())
        && row.source().and_then(namespace_of) != wanted.source().and_then(namespace_of);
    has_other_tenant || writes::ownership_names(wanted, config, zone).iter().any(is_missing)
}
