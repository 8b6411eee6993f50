//! A change to the records of one name: the unit that is held, counted, journalled and undone.

use serde::{Deserialize, Serialize};

use super::{Cause, Endpoint, Transfer};
use crate::{
    names::namespace_of,
    syntax::{digest::digest, text::printable},
};

#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Create,
    Update,
    Delete,
    Adopt,
    Release,
}

/// Its ownership records follow from it, and are not part of it.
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
    #[serde(skip_serializing_if = "Cause::is_default")]
    pub cause: Cause,
    /// The entry of `spec.tenants` whose limits it counts toward.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tenant: String,
    /// Whether it counts toward no limit.
    #[serde(rename = "exempt", skip_serializing_if = "std::ops::Not::not")]
    pub is_exempt: bool,
    /// With one, `before` and `after` are empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transfer: Option<Box<Transfer>>,
    /// Each is a user's name, which is empty if it is not known.
    #[serde(rename = "orderedBy", skip_serializing_if = "Option::is_none")]
    pub ordered_by: Option<Box<str>>,
    #[serde(rename = "approvedBy", skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<Box<str>>,
}

impl Change {
    pub fn new(before: Option<Endpoint>, after: Option<Endpoint>, cause: Cause) -> Self {
        // A vector that is collected would have room for four.
        let side = |record: Option<Endpoint>| record.map_or_else(Vec::new, |record| vec![record]);
        Self { before: side(before), after: side(after), cause, ..Self::default() }
    }

    pub fn transferring(transfer: Transfer, cause: Cause) -> Self {
        Self { transfer: Some(transfer.into()), cause, ..Self::default() }
    }

    pub fn action(&self) -> Action {
        if let Some(transfer) = &self.transfer {
            return transfer.action;
        }
        match (self.before.is_empty(), self.after.is_empty()) {
            (true, _) => Action::Create,
            (false, false) => Action::Update,
            (false, true) => Action::Delete,
        }
    }

    /// For the delay and the limits. To the tenant that loses the name, a handover is a deletion. So is, to the
    /// internet, a move to private addresses.
    pub fn counts_as(&self) -> Action {
        if self.cause == Cause::Handover || self.turns_private() { Action::Delete } else { self.action() }
    }

    /// An undo or a repair only puts back what was there.
    pub fn turns_private(&self) -> bool {
        !(self.cause.is_pinned() || self.cause == Cause::Drift || self.after.is_empty())
            && self.after.iter().all(Endpoint::is_private)
            && self.before.iter().any(Endpoint::has_public_address)
    }

    pub fn changes_targets(&self) -> bool {
        !matches!((&self.before[..], &self.after[..]), ([old], [new]) if old.has_key_of(new) && old.has_targets_of(new))
    }

    /// That of the object which had the record, or else of the one that is to have it.
    pub fn namespace(&self) -> Option<&str> {
        namespace_of(self.records().chain(self.record()).find_map(Endpoint::source)?)
    }

    pub fn cause_in_words(&self) -> &'static str {
        self.cause.words(self.action())
    }

    /// Whether it deletes or alters a live record, and so is subject to the limits.
    pub fn is_destructive(&self) -> bool {
        !self.before.is_empty() && self.cause != Cause::Ownership
    }

    /// The record as it will be, or else as it was.
    pub fn record(&self) -> Option<&Endpoint> {
        self.after.first().or(self.before.first()).or(self.transfer.as_ref().map(|transfer| &transfer.record))
    }

    pub fn records(&self) -> impl Iterator<Item = &Endpoint> {
        self.before.iter().chain(&self.after)
    }

    /// The records that it deletes, as opposed to updates.
    pub fn removed(&self) -> impl Iterator<Item = &Endpoint> {
        self.before.iter().filter(|old| !self.after.iter().any(|new| new.has_key_of(old)))
    }

    /// Whether this change of a name starts from what an earlier one was to leave.
    pub fn follows(&self, earlier: &Self) -> bool {
        let had = |side: &'_ [Endpoint], record: &Endpoint| {
            side.iter().find(|own| own.has_key_of(record)).map(Endpoint::values)
        };
        let mut shared = earlier.records().filter(|record| self.records().any(|own| own.has_key_of(record)));
        shared.all(|record| had(&self.before, record) == had(&earlier.after, record))
    }

    /// Whether it does nothing to any record's targets that `listed` does not.
    pub fn is_part_of(&self, listed: &Self) -> bool {
        let is_within = |own: &[Endpoint], all: &[Endpoint]| {
            own.iter().all(|record| all.iter().any(|other| other.has_key_of(record) && other.has_targets_of(record)))
        };
        is_within(&self.before, &listed.before)
            && is_within(&self.after, &listed.after)
            && self.removed().all(|old| listed.removed().any(|other| other.has_key_of(old)))
    }

    pub fn name(&self) -> String {
        self.record().map(Endpoint::name).unwrap_or_default()
    }

    /// The same for the same effect on DNS.
    pub fn id(&self) -> String {
        let sides =
            self.transfer.as_ref().map_or([&self.before, &self.after], |transfer| [&transfer.old, &transfer.new]);
        digest(sides.map(Self::content).join(">"))
    }

    /// See [`Endpoint::content`].
    pub fn content<'a>(records: impl IntoIterator<Item = &'a Endpoint>) -> String {
        let mut contents: Vec<String> = records.into_iter().map(Endpoint::content).collect();
        contents.sort();
        contents.concat()
    }

    /// The same for the same action on the same record, whatever the values.
    pub fn subject(&self) -> String {
        let new = self.after.iter().filter(|_| self.counts_as() != Action::Delete);
        let (name, record_type, set) = self.before.iter().chain(new).map(Endpoint::key).min().unwrap_or_default();
        format!("{name} {record_type} {set} {:?}", self.counts_as())
    }

    /// About the most bytes that it takes once compressed.
    pub fn weight(&self) -> usize {
        let size = |record: &Endpoint| {
            let texts = record.targets.iter().map(String::as_str).chain(record.source());
            record.dns_name.len() + texts.map(str::len).sum::<usize>()
        };
        self.records().map(size).sum::<usize>() + self.transfer.as_ref().map_or(0, |transfer| transfer.weight())
    }

    pub fn summary(&self) -> String {
        let sides = [&self.before, &self.after].into_iter().filter(|side| !side.is_empty());
        let sides = sides.map(|side| side.iter().map(Endpoint::value).collect::<Vec<_>>().join("; "));
        let mut text = format!("{:?} {} {}", self.action(), self.name(), sides.collect::<Vec<_>>().join(" -> "));
        text.truncate(text.floor_char_boundary(400));
        printable(&text)
    }
}
