//! From the planner's four lists to changes that can be judged one by one, and back.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::{
    endpoint::{Endpoint, OWNED_RECORD, parse_list},
    ownership::txt_name,
};
use crate::{names::plain, render::digest, resource::gate::GateSettings};

#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Create,
    Update,
    Delete,
}

/// A record with its ownership records, which move together and count as one.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default)]
pub struct Change {
    /// Several only in a replacement.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Endpoint>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<Endpoint>,
    /// Whether the update is made of a deletion and a creation, as from CNAME to A.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replaces: bool,
    /// The planner makes these anew with each plan, so they are not stored.
    #[serde(skip)]
    pub marks_before: Vec<Endpoint>,
    #[serde(skip)]
    pub marks_after: Vec<Endpoint>,
}

impl Change {
    pub fn action(&self) -> Action {
        match (self.before.is_empty(), self.after.is_empty()) {
            (true, _) => Action::Create,
            (false, false) => Action::Update,
            (false, true) => Action::Delete,
        }
    }

    /// The record as it will be, or else as it was.
    pub fn record(&self) -> Option<&Endpoint> {
        self.after.first().or(self.before.first())
    }

    pub fn name(&self) -> String {
        self.record().map(Endpoint::name).unwrap_or_default()
    }

    /// The same for the same effect on DNS.
    pub fn id(&self) -> String {
        let sides = [&self.before, &self.after].map(|side| {
            let mut records: Vec<String> = side.iter().map(Endpoint::essence).collect();
            records.sort();
            records.concat()
        });
        digest(sides.join(">"))
    }

    /// The same for the same action on the same record, whatever the values.
    pub fn subject(&self) -> String {
        let (name, record_type, set) =
            self.before.iter().chain(&self.after).map(Endpoint::key).min().unwrap_or_default();
        format!("{name} {record_type} {set} {:?}", self.action())
    }

    /// About the most bytes that it takes once compressed.
    pub fn weight(&self) -> usize {
        let size = |record: &Endpoint| {
            let texts = record.targets().iter().map(String::as_str).chain(record.source());
            record.dns_name.len() + texts.map(str::len).sum::<usize>()
        };
        self.before.iter().chain(&self.after).map(size).sum()
    }

    pub fn summary(&self) -> String {
        let sides = [&self.before, &self.after].into_iter().filter(|side| !side.is_empty());
        let sides = sides.map(|side| side.iter().map(Endpoint::value).collect::<Vec<_>>().join("; "));
        let mut text = format!("{:?} {} {}", self.action(), self.name(), sides.collect::<Vec<_>>().join(" -> "));
        text.truncate(text.floor_char_boundary(400));
        text.replace(char::is_control, " ")
    }
}

const LISTS: [&str; 4] = ["create", "updateOld", "updateNew", "delete"];
/// As v0.14 writes them.
const CAPITALISED_LISTS: [&str; 4] = ["Create", "UpdateOld", "UpdateNew", "Delete"];

/// A plan less its changes: what must reach the provider as it came.
#[derive(Clone, Debug, Default)]
pub struct Envelope {
    capitalised: bool,
    rest: BTreeMap<String, Box<RawValue>>,
}

#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error("it is no plan: {0}")]
    Json(#[from] serde_json::Error),
    #[error("its updates have {0} old records and {1} new ones")]
    Unpaired(usize, usize),
    #[error("it has the list {0} twice")]
    Repeated(&'static str),
    #[error("it has the ownership record {0} without the record")]
    StrayMark(String),
}

pub fn parse(settings: &GateSettings, body: &[u8]) -> Result<(Envelope, Vec<Change>), PlanError> {
    let mut rest: BTreeMap<String, Box<RawValue>> = serde_json::from_slice(body)?;
    let capitalised = CAPITALISED_LISTS.iter().any(|list| rest.contains_key(*list));
    // Go reads keys in any letter case, so no spelling of a list may pass as an unknown field.
    let [create, old, new, delete] = LISTS.map(|list| {
        let found: Vec<_> = rest.extract_if(.., |key, _| key.eq_ignore_ascii_case(list)).collect();
        let records = match &found[..] {
            [] => Vec::new(),
            [(_, json)] => parse_list(json.get().as_bytes())?,
            _ => return Err(PlanError::Repeated(list)),
        };
        Ok(records.into_iter().partition::<Vec<_>, _>(|record| marked_name(record).is_none()))
    });
    let (create, old, new, delete) = (create?, old?, new?, delete?);
    if old.0.len() != new.0.len() {
        return Err(PlanError::Unpaired(old.0.len(), new.0.len()));
    }

    let change = |before: Option<Endpoint>, after: Option<Endpoint>| Change {
        before: Vec::from_iter(before),
        after: Vec::from_iter(after),
        ..Change::default()
    };
    let mut creations: Vec<_> = create.0.into_iter().map(|record| change(None, Some(record))).collect();
    let mut updates: Vec<_> = old.0.into_iter().zip(new.0).map(|(old, new)| change(Some(old), Some(new))).collect();
    let mut deletions: Vec<_> = delete.0.into_iter().map(|record| change(Some(record), None)).collect();
    attach(settings, &mut creations, create.1, |change| (&change.after, &mut change.marks_after))?;
    attach(settings, &mut updates, old.1, |change| (&change.before, &mut change.marks_before))?;
    attach(settings, &mut updates, new.1, |change| (&change.after, &mut change.marks_after))?;
    attach(settings, &mut deletions, delete.1, |change| (&change.before, &mut change.marks_before))?;
    updates.extend(join_replacements(creations, deletions));
    updates.sort_by_cached_key(Change::subject);
    Ok((Envelope { capitalised, rest }, updates))
}

pub(super) fn marked_name(record: &Endpoint) -> Option<&str> {
    record.label(OWNED_RECORD).filter(|_| record.record_type == "TXT")
}

type Side = fn(&mut Change) -> (&Vec<Endpoint>, &mut Vec<Endpoint>);

/// Gives each ownership record to the change of the record that it marks.
fn attach(settings: &GateSettings, changes: &mut [Change], marks: Vec<Endpoint>, side: Side) -> Result<(), PlanError> {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for (index, change) in changes.iter_mut().enumerate() {
        for (name, record_type, set) in side(change).0.iter().map(Endpoint::key) {
            by_name.entry((name, set)).or_default().push((index, record_type));
        }
    }
    for mark in marks {
        let (name, (own_name, _, set)) = (plain(marked_name(&mark).unwrap_or_default()), mark.key());
        let candidates = by_name.get(&(name.clone(), set)).into_iter().flatten();
        // The older forms do not name the record's type, and are never written for AAAA.
        let best = candidates.min_by_key(|(_, kind)| (txt_name(settings, &name, kind) != own_name, kind == "AAAA"));
        let (index, _) = best.ok_or(PlanError::StrayMark(own_name.clone()))?;
        let marks = side(&mut changes[*index]).1;
        marks.reserve_exact(1);
        marks.push(mark);
    }
    Ok(())
}

/// A deletion passes as part of an update only if a creation cannot do without it.
fn join_replacements(creations: Vec<Change>, deletions: Vec<Change>) -> Vec<Change> {
    let mut by_name = BTreeMap::<String, Vec<Change>>::new();
    creations.into_iter().chain(deletions).for_each(|change| by_name.entry(change.name()).or_default().push(change));
    let join = |mut whole: Change, part: Change| {
        whole.before.extend(part.before);
        whole.after.extend(part.after);
        whole.marks_before.extend(part.marks_before);
        whole.marks_after.extend(part.marks_after);
        whole
    };
    let of_name = |parts: Vec<Change>| {
        let records = |side: fn(&Change) -> &Vec<Endpoint>| parts.iter().flat_map(side);
        if !records(|part| &part.before).any(|old| records(|part| &part.after).any(|new| old.is_in_the_way_of(new))) {
            return parts;
        }
        vec![parts.into_iter().fold(Change { replaces: true, ..Change::default() }, join)]
    };
    by_name.into_values().flat_map(of_name).collect()
}

impl Envelope {
    /// A provider may stop anywhere in a list, so an ownership record is created before its record and deleted after.
    pub fn body(&self, changes: &[Change]) -> serde_json::Result<Vec<u8>> {
        let mut lists: [Vec<&Endpoint>; 4] = Default::default();
        for change in changes {
            let [create, old, new, delete] = &mut lists;
            if change.action() == Action::Update && !change.replaces {
                old.extend(change.before.iter().chain(&change.marks_before));
                new.extend(change.after.iter().chain(&change.marks_after));
            } else {
                create.extend(change.marks_after.iter().chain(&change.after));
                delete.extend(change.before.iter().chain(&change.marks_before));
            }
        }
        let mut plan = self.rest.clone();
        for (name, list) in if self.capitalised { CAPITALISED_LISTS } else { LISTS }.into_iter().zip(lists) {
            plan.insert(name.into(), to_raw_value(&list)?);
        }
        serde_json::to_vec(&plan)
    }
}
