//! What a zone holds that is left over, or is not this resource's.

use std::collections::HashMap;

use super::{Inputs, Ledger, Plan};
use crate::{
    gate::model::{Endpoint, Key, Row, Zone, claim},
    names::{ancestry, plain},
    resource::{Finding, FindingKind, RECORD_TYPES},
};

/// Whether an ownership record with this type in its name, or with none, can stand for a listed record.
fn fits(ownership: &Row, record_type: Option<&str>, row: &Row) -> bool {
    let record = &row.record;
    record.set_identifier == ownership.record.set_identifier
        && record_type.is_none_or(|named| named == record.record_type || record.is_alias())
}

/// The record that an ownership record has under another prefix or suffix than the resource's, and those two.
fn record_under_other_affixes<'a>(ownership: &Row, zone: &'a Zone) -> Option<(&'a Row, [String; 2])> {
    let name = ownership.name();
    let owner = |row: &Row| row.ownership().map(|says| says.other_owner.clone());
    RECORD_TYPES.into_iter().find_map(|record_type| {
        let marker = record_type.to_ascii_lowercase() + "-";
        name.match_indices(&marker).find_map(|(at, _)| {
            let rest = &name[at + marker.len()..];
            let (first, parent) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
            let suffixes = first.rmatch_indices(['-', '_']).map(|(cut, _)| cut).filter(|_| at == 0);
            [first.len()].into_iter().chain(suffixes).find_map(|cut| {
                let mut rows = zone.records(&[&first[..cut], parent].concat());
                let row = rows.find(|row| fits(ownership, Some(record_type), row) && owner(row) != owner(ownership))?;
                Some((row, [&name[..at], &first[cut..]].map(String::from)))
            })
        })
    })
}

/// By key, the records that seem to have an owner who names ownership records in another way, with that owner's
/// ownership record and affixes. It is a guess, so it may keep a record from being changed, and never causes a change.
pub(super) fn owners_under_other_affixes(zone: &Zone) -> HashMap<Key, (&Row, [String; 2])> {
    let unused = zone.rows().iter().filter(|row| row.says.is_some() && row.users == 0);
    let guess =
        |ownership| record_under_other_affixes(ownership, zone).map(|(row, own)| (row.record.key(), (ownership, own)));
    unused.filter_map(guess).collect()
}

/// The name of the record that an ownership record has lost. In doubt, it has lost none.
pub(super) fn lost_record(row: &Row, Inputs { config, zone, .. }: Inputs<'_>) -> Option<String> {
    let name = Some(row.name()).filter(|_| row.says.is_some() && row.users == 0)?;
    let parsed = config.registry.record_of(name);
    let has_our_form = parsed.as_ref().is_some_and(|(record, record_type)| record_type.is_some() || record != name);
    let (record, record_type) = parsed.unwrap_or_else(|| (name.into(), None));
    let is_listed = |name: &str, record_type| zone.records(name).any(|other| fits(row, record_type, other));
    // Another owner may write any word for the asterisk, and any prefix.
    let wildcard = format!("*.{}", ancestry(&record).nth(1).unwrap_or_default());
    let is_wildcards =
        zone.records(&wildcard).any(|other| fits(row, record_type, other) && other.ownership().is_none());
    let is_address = |other: &Row| other.record.record_type != "NS";
    let ends_with_a_name = || name.char_indices().any(|(at, _)| zone.records(&name[at..]).any(is_address));
    let may_have_record = is_listed(&record, record_type)
        || (is_wildcards && !row.has_our_id())
        || record_under_other_affixes(row, zone).is_some()
        || (!has_our_form && ends_with_a_name());
    let would_be_listed = config.filter.matches(&record)
        && record_type.is_none_or(|named| config.provider.lists(named))
        && (zone.servers(&record).is_none() || config.filter.zones.contains(&record));
    (would_be_listed && !may_have_record).then_some(record)
}

/// Whether anything speaks for a name: an object, even with a fault or without an address, or a pin.
pub(super) fn is_asked(name: &str, inputs: Inputs<'_>, ledger: &Ledger) -> bool {
    let wanted = inputs.wanted;
    !wanted.named(name).is_empty() || wanted.objects.without_address.contains_key(name) || ledger.pins.has(name)
}

/// Whether a record is ours, and nothing asks for it or for one in its place.
pub(super) fn is_unwanted(row: &Row, inputs: Inputs<'_>, ledger: &Ledger) -> bool {
    let (Inputs { config, wanted, .. }, record, name) = (inputs, &row.record, row.name());
    let is_its_ask = |ask: &Endpoint| ask.record_type == record.record_type && ask.set_identifier == record.asked_set();
    let is_kept = || {
        let mut asks = wanted.named(name).iter();
        asks.any(|ask| {
            ask.fault.is_some() || is_its_ask(&ask.record) || ask.record.conflicts_with(record, config.provider)
        }) || wanted.objects.without_address.contains_key(name)
            || row.source().is_some_and(|source| wanted.hidden.contains(source))
            || ledger.pins.has(name)
    };
    row.says.is_none() && row.is_ours() && config.covers(name, &record.record_type) && !is_kept()
}

/// The target of a CNAME, if these zones would have it and do not.
fn missing_target(record: &Endpoint, Inputs { config, zone, .. }: Inputs<'_>) -> Option<String> {
    let target = plain(record.targets.first().filter(|_| record.record_type == "CNAME" && !record.is_alias())?);
    let apex =
        config.filter.zones.iter().filter(|apex| ancestry(&target).any(|own| own == *apex)).map(String::len).max();
    let is_here = if config.filter.zones.is_empty() { zone.shows_zone_of(&target) } else { apex.is_some() };
    let top = ancestry(&target).filter(|above| zone.servers(above).is_some()).last().filter(|_| apex.is_none());
    let is_answered = ancestry(&target).any(|above| {
        // Where the zones are not known, only the topmost NS records of a provider that lists its own are no delegation.
        let is_apex = Some(above.len()) <= apex || (top == Some(above) && config.lists_own_servers());
        let is_cut = |row: &Row| row.record.record_type == "DNAME" || (row.record.record_type == "NS" && !is_apex);
        zone.records(above).any(is_cut) || (above != target && zone.records(&format!("*.{above}")).next().is_some())
    });
    let is_missing = is_here && config.filter.matches(&target) && zone.named(&target).is_empty() && !is_answered;
    is_missing.then_some(target)
}

pub fn findings(inputs: Inputs<'_>, ledger: &Ledger, plan: &Plan) -> Vec<Finding> {
    let (Inputs { config, zone, .. }, mut findings) = (inputs, Vec::new());
    let (guessed, has_owners) = (owners_under_other_affixes(zone), config.registry.has_records());
    for (row, is_at_rest) in plan.rest.rows(inputs).filter(|(row, _)| !row.is_missing()) {
        let (record, name) = (&row.record, row.name());
        let guess = || guessed.get(&record.key()).and_then(|(ownership, _)| ownership.says.as_deref());
        let ownership = row.ownership().filter(|_| has_owners).or_else(|| (!guessed.is_empty()).then(guess).flatten());
        let mut find = |finding, missing| {
            findings.push(Finding {
                finding,
                name: name.into(),
                record_type: record.record_type.to_string(),
                set_identifier: record.set_identifier.clone(),
                owner: ownership.map(|ownership| config.registry.owner_in(ownership).into()),
                missing,
            });
        };
        if row.says.is_some() {
            // Ours is about to go, or to get its record.
            let is_in_use = |lost: &String| {
                let is_written = inputs.names_in_flight.contains(lost) || ledger.unfinished.contains_key(lost);
                row.has_our_id() && (is_written || is_asked(lost, inputs, ledger))
            };
            let lost = lost_record(row, inputs).filter(|lost| !is_in_use(lost));
            lost.into_iter().for_each(|lost| find(FindingKind::OrphanedOwnership, Some(lost)));
            continue;
        }
        let is_apex = || {
            config.filter.zones.iter().any(|apex| apex == name)
                || ancestry(name).skip(1).all(|above| zone.servers(above).is_none())
        };
        let is_the_zones =
            record.record_type == "SOA" || (record.record_type == "NS" && config.lists_own_servers() && is_apex());
        if is_the_zones || (record.record_type == "TXT" && claim::evicted_by(record).is_some()) {
            continue;
        }
        missing_target(record, inputs).into_iter().for_each(|target| find(FindingKind::Dangling, Some(target)));
        match ownership {
            _ if is_at_rest => {}
            _ if has_owners && is_unwanted(row, inputs, ledger) => find(FindingKind::Unwanted, None),
            _ if row.has_our_id() && (has_owners || is_asked(name, inputs, ledger)) => {}
            _ if !config.filter.matches(name) => {}
            Some(_) => find(FindingKind::OwnedByOther, None),
            None => find(FindingKind::Unowned, None),
        }
    }
    findings
}
