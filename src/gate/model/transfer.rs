//! A change that names the very records to write and to remove: ownership records mostly, or those of another owner.
//!
//! It is made in two steps. The new records come first, and the old ones go once those have been read back. Each step
//! follows from the listing alone, so a transfer resumes after a crash.

use serde::{Deserialize, Serialize};

use super::{Action, Endpoint, Request, Row, Zone};

#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Transfer {
    /// As people are shown it.
    pub action: Action,
    /// The record that it is about, as it was listed.
    pub record: Endpoint,
    /// Whether the zone has that record, and keeps it.
    pub stands: bool,
    pub owner_before: Option<String>,
    pub owner_after: Option<String>,
    pub old: Vec<Endpoint>,
    pub new: Vec<Endpoint>,
}

fn is_listed(record: &Endpoint, zone: &Zone) -> bool {
    zone.find(record).is_some_and(|row| row.copies().any(|copy| copy.has_targets_of(record)))
}

/// With the bytes that are listed now, and the labels and options that no listing shows.
fn as_listed(record: &Endpoint, row: &Row) -> Endpoint {
    let mut listed = row.record.clone();
    listed.edit_labels(|labels| labels.extend(record.all_labels().map(|(key, value)| (key.into(), value.into()))));
    let unlisted = record.options.iter().filter(|option| row.record.option(&option.name).is_none());
    listed.options.extend(unlisted.cloned());
    listed
}

impl Transfer {
    /// Of a record that stands, and from no owner to none.
    pub fn of(action: Action, record: Endpoint, old: Vec<Endpoint>, new: Vec<Endpoint>) -> Self {
        Self { action, record, stands: true, owner_before: None, owner_after: None, old, new }
    }

    pub fn between(self, before: Option<&str>, after: Option<&str>) -> Self {
        Self { owner_before: before.map(str::to_owned), owner_after: after.map(str::to_owned), ..self }
    }

    pub fn reversed(self) -> Self {
        let action = match self.action {
            Action::Adopt => Action::Release,
            Action::Release => Action::Adopt,
            Action::Create => Action::Delete,
            Action::Delete => Action::Create,
            Action::Update => Action::Update,
        };
        let Self { owner_before: owner_after, owner_after: owner_before, old: new, new: old, .. } = self;
        Self { action, owner_before, owner_after, old, new, ..self }
    }

    pub fn records(&self) -> impl Iterator<Item = &Endpoint> {
        self.old.iter().chain(&self.new).chain([&self.record])
    }

    pub fn is_confirmed(&self, zone: &Zone) -> bool {
        self.records().all(|record| zone.find(record).is_none_or(Row::is_confirmed))
    }

    fn has_new(&self, record: &Endpoint) -> bool {
        self.new.iter().any(|new| new.key() == record.key())
    }

    /// With nothing new, it deletes. A record goes before its ownership, so that it is never left without an owner.
    pub fn first_step(&self, zone: &Zone) -> Request {
        let mut request = Request::default();
        for new in self.new.iter().filter(|new| !is_listed(new, zone)) {
            match zone.find(new) {
                Some(row) => request.update(as_listed(new, row), new.clone()),
                None => request.create.push(new.clone()),
            }
        }
        if self.new.is_empty() {
            request = self.second_step(zone);
            if self.old.iter().any(|old| !old.is_sent_as_ownership()) {
                request.delete.retain(|old| !old.is_sent_as_ownership());
            }
        }
        request
    }

    pub fn second_step(&self, zone: &Zone) -> Request {
        let left = self.old.iter().filter(|old| !self.has_new(old) && is_listed(old, zone));
        Request { delete: left.filter_map(|old| Some(as_listed(old, zone.find(old)?))).collect(), ..Request::default() }
    }

    /// Whether the zone has anything but what the transfer starts from, ends with or passes through.
    pub fn is_overtaken(&self, zone: &Zone) -> bool {
        let sides = || self.old.iter().chain(&self.new);
        let is_foreign = |record: &Endpoint| {
            zone.find(record).is_some() && !sides().any(|own| own.key() == record.key() && is_listed(own, zone))
        };
        let is_record = |side: &[Endpoint]| side.iter().any(|own| own.key() == self.record.key());
        let has_changed = match zone.find(&self.record) {
            None => self.stands,
            Some(_) if is_record(&self.new) => false,
            Some(row) if !row.has_content_of(&self.record) => true,
            // A record whose ownership has gone is no longer that owner's to lose.
            Some(_) if is_record(&self.old) => !self.old.iter().all(|old| is_listed(old, zone)),
            Some(_) => !self.stands,
        };
        has_changed || sides().any(is_foreign)
    }

    /// About the most bytes that it adds to a change once compressed. Only an encrypted text keeps its size.
    pub(super) fn weight(&self) -> usize {
        let size = |text: &String| if text.contains('=') && text.contains(',') { text.len() / 4 } else { text.len() };
        self.records().map(|record| record.dns_name.len() / 2 + record.targets.iter().map(size).sum::<usize>()).sum()
    }
}
