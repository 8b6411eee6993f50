//! From a change to calls to the provider, with the ownership records that go with it, and what a listing shows of it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Config, Known};
use crate::{
    gate::model::{Change, Endpoint, Millis, Registry, Request, Row, SOURCE, Zone},
    names::{ancestry, validity::name_fault},
};

/// Where a record's ownership is to be written. The last name is the one that decides, and there may be none.
pub(super) fn ownership_names(record: &Endpoint, config: &Config, zone: &Zone) -> Vec<String> {
    if !config.registry.has_records() || record.member().is_some() {
        return Vec::new();
    }
    let name = record.name();
    let mut names = config.registry.written_names(&name, record);
    let is_usable = |usual: &String| {
        let as_judged = if config.provider.takes_inner_asterisk { usual.replace('*', "x") } else { usual.clone() };
        name_fault(&as_judged).is_none()
            && config.has_zone_for_ownership(usual, record, zone)
            && (!config.provider.filters_writes || config.filter.matches(usual))
    };
    if names.last().is_some_and(|usual| zone.ownership_row(usual, &record.set_identifier).is_some() || is_usable(usual))
    {
        // With no prefix, v0.14's untyped name is the record's own, where a CNAME allows nothing beside it.
        names.retain(|own| *own != name || record.record_type != "CNAME");
        return names;
    }
    Vec::from_iter(Some(Registry::fallback_name(&name, &record.record_type)).filter(|own| name_fault(own).is_none()))
}

/// Whether a record that is no ownership record stands in the way of one with this name.
pub(super) fn is_taken(name: &str, record: &Endpoint, zone: &Zone) -> bool {
    zone.records(name).any(|Row { record: other, .. }| {
        other.record_type == "CNAME" || (other.record_type == "TXT" && other.set_identifier == record.set_identifier)
    })
}

/// Adds what it takes for a record's ownership to be ours and up to date. `old` is the record that it updates.
fn write_ownership(request: &mut Request, new: &Endpoint, old: Option<&Endpoint>, config: &Config, zone: &Zone) {
    for name in ownership_names(new, config, zone) {
        let (row, is_free) = (zone.ownership_row(&name, &new.set_identifier), !is_taken(&name, new, zone));
        // Two records can share an untyped name.
        let is_repeat =
            request.written().any(|sent| sent.dns_name == name && sent.set_identifier == new.set_identifier);
        let Some(record) = config.registry.record(&name, new).filter(|_| !is_repeat) else { continue };
        let labels = |record: &Endpoint| config.registry.labels(record.targets.first()?);
        match row {
            None if is_free => request.create.push(record),
            Some(row)
                if row.is_ours()
                    && (old.is_some_and(|old| old.options != new.options)
                        || labels(&row.record) != labels(&record)) =>
            {
                request.update(row.as_ownership_of(old.unwrap_or(new), config.provider), record);
            }
            _ => {}
        }
    }
}

/// The one call that makes a change. An ownership record is created before its record and deleted after it, since a
/// provider may stop anywhere in a list.
pub fn request(change: &Change, config: &Config, zone: &Zone) -> Request {
    let mut request = change.transfer.as_ref().map(|transfer| transfer.first_step(zone)).unwrap_or_default();
    for new in &change.after {
        let old = change.before.iter().find(|old| old.has_key_of(new));
        // Only after a call that failed part way is a new record listed already. With other values, it is not ours.
        let listed = zone.get(new).filter(|_| old.is_none());
        if listed.is_some_and(|row| !new.has_targets_of(&row.record)) {
            continue;
        }
        write_ownership(&mut request, new, old, config, zone);
        match old {
            None if listed.is_none() => request.create.push(new.clone()),
            // A claim is its own ownership record.
            Some(old)
                if !new.is_met_by(old, config.provider) || new.options != old.options || new.member().is_some() =>
            {
                request.update(old.clone(), new.clone());
            }
            _ => {}
        }
    }
    let removed: Vec<&Endpoint> = change.removed().collect();
    let ownership: Vec<Vec<&Row>> = removed.iter().map(|old| zone.ownership_rows(old, &config.registry)).collect();
    let kept: Vec<String> = change.after.iter().flat_map(|new| ownership_names(new, config, zone)).collect();
    for (old, rows) in removed.iter().zip(&ownership) {
        request.delete.extend(zone.get(old).filter(|row| row.is_confirmed()).map(|_| (*old).clone()));
        for &row in rows.iter().filter(|row| row.is_ours() && row.is_confirmed()) {
            let users_removed = ownership.iter().flatten().filter(|other| std::ptr::eq(**other, row)).count();
            let listed = row.as_ownership_of(old, config.provider);
            let is_kept = kept.iter().any(|name| name == row.name())
                && change.after.iter().any(|new| new.set_identifier == row.record.set_identifier);
            if usize::from(row.users) <= users_removed && !is_kept && !request.delete.contains(&listed) {
                request.delete.push(listed);
            }
        }
    }
    request
}

/// The call for a replacement that may fail half way. The old ownership stays until the new records are read back, in
/// case the old ones must return.
pub fn replacement(change: &Change, config: &Config, zone: &Zone) -> Request {
    let mut request = request(change, config, zone);
    request.delete.retain(|record| !record.is_sent_as_ownership());
    request
}

/// The same as two calls: the first takes the old records away, and the second makes the new ones.
pub fn two_steps(change: &Change, config: &Config, zone: &Zone) -> [Request; 2] {
    let mut first = replacement(change, config, zone);
    let create = first.create.extract_if(.., |record| !record.is_sent_as_ownership()).collect();
    [first, Request { create, ..Request::default() }]
}

/// A call that no name is to blame for, to tell an outage from a refusal of this change. It writes one of our ownership
/// records again as it is, from as near in the zone as can be. Failing that, it makes the change's own. It comes with the
/// record whose ownership it puts at risk, since some providers update by deleting first.
pub fn probe(
    refused: &Change,
    is_busy: impl Fn(&str) -> bool,
    known: &Known,
    config: &Config,
    zone: &Zone,
) -> (Request, Option<Endpoint>) {
    let (name, mut probe) = (refused.name(), Request::default());
    let is_steady = |row: &Row| row.is_ours() && row.is_confirmed() && row.copies().count() == 1;
    let rewrite = |row: &Row| {
        let ownership =
            zone.ownership_rows(&row.record, &config.registry).into_iter().next().filter(|own| is_steady(own))?;
        let record = Endpoint { options: known.unlisted_options(&row.record).to_vec(), ..row.record.clone() };
        let sent = ownership.as_ownership_of(&record, config.provider);
        let record = row.source().into_iter().fold(record, |record, source| record.with_label(SOURCE, source));
        known.has_key_of(&row.record).then(|| (sent, config.registry.owned(record)))
    };
    let nearest = ancestry(&name).chain([""]).find_map(|domain| {
        let near = zone.owned().filter(|row| row.name().ends_with(domain) && is_steady(row));
        near.filter(|row| row.name() == name || !is_busy(row.name())).find_map(rewrite)
    });
    let Some((ownership, record)) = nearest else {
        probe.create =
            request(refused, config, zone).create.into_iter().filter(Endpoint::is_sent_as_ownership).collect();
        return (probe, None);
    };
    probe.update(ownership.clone(), ownership);
    (probe, Some(record))
}

/// Whether the last listing has a record with these targets.
pub fn is_listed(record: &Endpoint, config: &Config, zone: &Zone) -> bool {
    zone.get(record)
        .is_some_and(|row| row.is_confirmed() && record.has_targets_of(row.counterpart(record, config.provider)))
}

/// Whether the zone has a record's ownership as the gate writes it.
pub fn has_ownership(record: &Endpoint, config: &Config, zone: &Zone) -> bool {
    let mut request = Request::default();
    write_ownership(&mut request, record, None, config, zone);
    request.is_empty()
}

/// The old records that the last listing lacks, if it lacks all the new ones too.
pub fn lost<'a>(change: &'a Change, config: &Config, zone: &Zone) -> Vec<&'a Endpoint> {
    let is_absent = |record: &&Endpoint| zone.get(record).is_none_or(Row::is_missing);
    let mut new = change.after.iter().filter(|new| config.provider.lists(&new.record_type)).peekable();
    let has_failed = new.peek().is_some() && new.all(|new| is_absent(&new));
    change.before.iter().filter(|_| has_failed).filter(is_absent).collect()
}

/// What the gate's own writes have left half done of one name.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default)]
pub(super) struct Unfinished {
    /// The records of those writes, the newest last. Each is to have both itself and its ownership, or neither.
    pub records: Vec<Endpoint>,
    /// Old records that were taken away for new ones which never came.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub restore: Vec<Endpoint>,
    /// When a [`probe`] last wrote its ownership, which is open until a listing has shown the result.
    #[serde(rename = "probedAt", skip_serializing_if = "Option::is_none")]
    pub probed_at: Option<Millis>,
}

impl Unfinished {
    pub fn add(&mut self, change: &Change, config: &Config, zone: &Zone) {
        self.records.retain(|record| !change.records().any(|newer| newer.has_key_of(record)));
        self.records.extend(change.records().filter(|record| config.provider.lists(&record.record_type)).cloned());
        self.restore.extend(lost(change, config, zone).into_iter().cloned());
    }

    /// The record to write the ownership of, if one with only our values is listed without any.
    fn unowned<'a>(&'a self, record: &Endpoint, zone: &Zone) -> Option<&'a Endpoint> {
        let row = zone.get(record).filter(|row| row.ownership().is_none())?;
        let written = || self.records.iter().filter(|own| own.has_key_of(record));
        let values: BTreeSet<String> = written().flat_map(Endpoint::values).collect();
        written().next_back().filter(|_| row.record.values().is_subset(&values))
    }

    /// Our ownership records that stand for a record which is not listed, and for no other.
    fn orphans<'a>(record: &Endpoint, config: &Config, zone: &'a Zone) -> Vec<&'a Row> {
        let mut rows = zone.ownership_rows(record, &config.registry);
        rows.retain(|row| row.is_ours() && row.users == 0);
        rows
    }

    pub fn is_open(&self, config: &Config, zone: &Zone) -> bool {
        let is_half_done = |record: &Endpoint| {
            !Self::orphans(record, config, zone).is_empty()
                || self.unowned(record, zone).is_some_and(|own| !has_ownership(own, config, zone))
        };
        let is_unread = self.probed_at.is_some_and(|at| !zone.has_settled_since(at, config.provider));
        is_unread || !self.restore.is_empty() || self.records.iter().any(is_half_done)
    }

    /// Returns the call that completes the name, and whether nothing is left to wait for. The ownership of a record
    /// that is still wanted stays, since its creation is tried again.
    pub fn advance(&mut self, wanted: &[&Endpoint], config: &Config, zone: &Zone) -> (Request, bool) {
        self.restore.retain(|old| {
            let is_in_the_way =
                |row: &Row| row.record.has_key_of(old) || row.record.conflicts_with(old, config.provider);
            !wanted.is_empty() && !zone.records(&old.name()).any(is_in_the_way)
        });
        let mut request = Request::default();
        for old in &self.restore {
            write_ownership(&mut request, old, None, config, zone);
            request.create.push(old.clone());
        }
        for record in &self.records {
            if let Some(own) = self.unowned(record, zone) {
                write_ownership(&mut request, own, None, config, zone);
            }
            if !wanted.iter().copied().chain(&self.restore).any(|coming| coming.has_key_of(record)) {
                let orphans = Self::orphans(record, config, zone)
                    .into_iter()
                    .map(|row| row.as_ownership_of(record, config.provider));
                let is_new = |orphan: &Endpoint| !request.delete.iter().any(|sent| sent.key() == orphan.key());
                let orphans: Vec<Endpoint> = orphans.filter(is_new).collect();
                request.delete.extend(orphans);
            }
        }
        (request, !self.is_open(config, zone))
    }
}
