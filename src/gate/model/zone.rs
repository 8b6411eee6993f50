//! The zone as the gate knows it from the provider's listings.
//!
//! A listing may lag or be cut short. So a record that has gone or changed keeps its earlier value here, until a second
//! listing that began at least the provider's lag later shows the same. Only what the gate has just written, and
//! records that are new, are taken from one listing.

use std::{cell::OnceCell, cmp::Ordering, collections::HashSet, ops::Range};

use itertools::{EitherOrBoth, Itertools};

use super::{Endpoint, Fingerprint, Millis, Ownership, Registry, text};
use crate::{
    names::ancestry,
    resource::{
        domains::covers,
        providers::{Behaviour, Form, Text},
    },
};

/// One answer of the provider.
pub struct Listing {
    pub records: Vec<Endpoint>,
    pub began: Millis,
    pub ended: Millis,
}

#[derive(Default)]
pub struct Zone {
    /// In the order of their keys.
    rows: Vec<Row>,
    /// When the first listing ended, and when the last one began.
    span: Option<(Millis, Millis)>,
    /// Since when the oldest difference has waited for a second listing.
    unconfirmed_since: Option<Millis>,
    /// Each holds both a record and its ownership record, and so lies in a zone.
    domains: HashSet<Box<str>>,
}

pub struct Row {
    /// As it was listed.
    pub record: Endpoint,
    /// Only if the provider spells the name in another way than [`Endpoint::name`].
    name: Option<Box<str>>,
    /// Further records with this key, as a public and a private zone of one name have.
    twins: Box<[Endpoint]>,
    /// What it says, if it is an ownership record.
    pub says: Option<Ownership>,
    /// What the ownership record of this record says.
    owner: Option<Ownership>,
    /// How many records this ownership record stands for, in any form.
    pub users: u8,
    /// Whether this ownership record decides a record's owner, or is in a form that the dialect writes.
    pub is_needed: bool,
    fingerprint: OnceCell<Fingerprint>,
    difference: Option<Difference>,
    /// Until then, a listing that shows another TTL or other options may be from before the gate's write.
    written_until: Millis,
}

#[derive(Clone, Copy)]
struct Difference {
    since: Millis,
    /// A digest of the listed values. `None` if the record is missing.
    values: Option<u32>,
}

impl Row {
    fn new(mut record: Endpoint, provider: &Behaviour) -> Self {
        if provider.text == Text::ListedBare && record.record_type == "TXT" && record.targets.len() > 1 {
            record.targets = text::join_strings(&record.targets);
        }
        if provider.text == Text::InProperties
            && record.record_type == "TXT"
            && let Some((name, value)) = record.targets.first().and_then(|listed| text::from_properties(listed))
        {
            record = Endpoint::new(&name, "TXT", &value);
        }
        // A later version may list them.
        if provider.hides_priority(&record.record_type) {
            record.hide_priorities();
        }
        record.normalise_options(provider);
        let name = Some(record.name()).filter(|name| *name != record.dns_name).map(String::into_boxed_str);
        let (twins, says, owner, fingerprint, difference) = Default::default();
        Self { record, name, twins, says, owner, users: 0, is_needed: false, fingerprint, difference, written_until: 0 }
    }

    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.record.dns_name)
    }

    pub fn fingerprint(&self) -> Fingerprint {
        *self.fingerprint.get_or_init(|| self.record.fingerprint())
    }

    fn order(&self, other: &Self) -> Ordering {
        let (own, theirs) = (&self.record, &other.record);
        (self.name(), &own.record_type, &own.set_identifier).cmp(&(
            other.name(),
            &theirs.record_type,
            &theirs.set_identifier,
        ))
    }

    /// What it says itself if it is an ownership record, or else what its ownership record says.
    pub fn ownership(&self) -> Option<&Ownership> {
        self.says.as_ref().or(self.owner.as_ref())
    }

    pub fn is_ours(&self) -> bool {
        self.ownership().is_some_and(|ownership| ownership.other_owner.is_none())
    }

    pub fn source(&self) -> Option<&str> {
        self.ownership()?.source.as_deref()
    }

    pub fn is_confirmed(&self) -> bool {
        self.difference.is_none()
    }

    /// Whether the last listing lacked it.
    pub fn is_missing(&self) -> bool {
        self.difference.is_some_and(|difference| difference.values.is_none())
    }

    /// The listed record to hold against a wanted one. One that names its zone is met by any twin, and any other only
    /// by all of them.
    pub fn counterpart(&self, wanted: &Endpoint, provider: &Behaviour) -> &Endpoint {
        let names_zone = wanted.has_option_of(Form::Zone, provider);
        self.twins.iter().find(|twin| wanted.is_met_by(twin, provider) == names_zone).unwrap_or(&self.record)
    }

    /// The record and its twins.
    pub fn copies(&self) -> impl Iterator<Item = &Endpoint> {
        self.twins.iter().chain([&self.record])
    }

    fn listed_values(&self) -> u32 {
        self.twins.iter().fold(self.fingerprint().values, |sum, twin| sum.wrapping_add(twin.fingerprint().values))
    }

    /// Keeps this row until the difference has lasted.
    fn differ(self, listed: Option<Self>, (began, ended): (Millis, Millis), lag: Millis) -> Option<Self> {
        let values = listed.as_ref().map(Self::listed_values);
        match self.difference.filter(|earlier| earlier.values == values) {
            Some(earlier) if began >= earlier.since + lag => listed,
            earlier => Some(Self { difference: earlier.or(Some(Difference { since: ended, values })), ..self }),
        }
    }
}

impl Zone {
    /// `written` are the records that the gate has sent and not yet read back. Returns whether anything differs.
    pub fn absorb(
        &mut self,
        listing: Listing,
        registry: &Registry,
        provider: &Behaviour,
        written: &HashSet<Fingerprint>,
    ) -> bool {
        let (Listing { records, began, ended }, lag) = (listing, provider.lag());
        let records = records.into_iter().filter(|record| provider.lists(&record.record_type));
        let mut listed: Vec<Row> = records.map(|record| Row::new(record, provider)).collect();
        listed.sort_unstable_by(|a, b| a.order(b).then_with(|| a.record.content().cmp(&b.record.content())));
        listed.dedup_by(|twin, first| {
            let is_twin = twin.order(first).is_eq();
            if is_twin && twin.record != first.record {
                first.twins = first.twins.iter().cloned().chain([std::mem::take(&mut twin.record)]).collect();
            }
            is_twin
        });
        self.span = Some((self.span.map_or(ended, |(first, _)| first), began));
        let is_same =
            |(old, new): (&Row, &Row)| old.is_confirmed() && old.record == new.record && old.twins == new.twins;
        if self.rows.len() == listed.len() && self.rows.iter().zip(&listed).all(is_same) {
            return false;
        }
        let is_written =
            |row: &Row| !written.is_empty() && row.copies().any(|one| written.contains(&one.fingerprint()));
        let read = |row: Row| {
            let written_until = if is_written(&row) { ended + lag } else { 0 };
            Row { says: registry.read(&row.record), written_until, ..row }
        };
        let mut rows = Vec::with_capacity(listed.len());
        for pair in std::mem::take(&mut self.rows).into_iter().merge_join_by(listed, Row::order) {
            rows.extend(match pair {
                EitherOrBoth::Left(old) => old.differ(None, (began, ended), lag),
                EitherOrBoth::Both(old, new) if old.record == new.record && old.twins == new.twins => {
                    Some(Row { difference: None, ..old })
                }
                EitherOrBoth::Both(old, new) if old.listed_values() != new.listed_values() && !is_written(&new) => {
                    old.differ(Some(read(new)), (began, ended), lag)
                }
                EitherOrBoth::Both(old, new) if began < old.written_until && !is_written(&new) => {
                    Some(Row { difference: None, ..old })
                }
                EitherOrBoth::Both(_, new) | EitherOrBoth::Right(new) => Some(read(new)),
            });
        }
        self.unconfirmed_since = rows.iter().filter_map(|row| Some(row.difference?.since)).min();
        self.rows = rows;
        self.find_owners(registry);
        true
    }

    fn find_owners(&mut self, registry: &Registry) {
        self.domains.clear();
        for row in &mut self.rows {
            (row.owner, row.users, row.is_needed) = ((!registry.has_records()).then(Ownership::default), 0, false);
        }
        for index in (0..self.rows.len()).filter(|_| registry.has_records()) {
            let row = &self.rows[index];
            if row.says.is_some() {
                continue;
            }
            let find = |name: &String| self.ownership_index(name, &row.record.set_identifier);
            let read: Vec<usize> = registry.read_names(row.name(), &row.record).iter().filter_map(find).collect();
            let Some(&deciding) = read.first() else { continue };
            let written: Vec<usize> = registry.written_names(row.name(), &row.record).iter().filter_map(find).collect();
            let shared = ancestry(row.name()).find(|domain| covers(domain, self.rows[deciding].name()));
            self.domains.extend(shared.filter(|domain| !self.domains.contains(*domain)).map(Box::from));
            let owner = self.rows[deciding].says.clone();
            self.rows[index].owner = owner;
            for &at in read.iter().chain(written.iter().filter(|at| !read.contains(at))) {
                let ownership = &mut self.rows[at];
                ownership.users = ownership.users.saturating_add(1);
                ownership.is_needed |= at == deciding || written.contains(&at);
            }
        }
    }

    /// When a listing can first confirm what the first one lacked. `None` once one has.
    pub fn first_confirmation(&self, provider: &Behaviour) -> Option<Millis> {
        let Some((first, last)) = self.span else { return Some(0) };
        Some(first + provider.lag()).filter(|due| last < *due)
    }

    /// When a listing can confirm the oldest difference.
    pub fn next_confirmation(&self, provider: &Behaviour) -> Option<Millis> {
        Some(self.unconfirmed_since? + provider.lag())
    }

    /// Whether the last two listings agree on a name's records, and on the ownership of those and of `wanted`.
    pub fn is_confirmed<'a>(
        &'a self,
        name: &str,
        wanted: impl Iterator<Item = &'a Endpoint>,
        registry: &Registry,
    ) -> bool {
        self.unconfirmed_since.is_none()
            || (self.named(name).iter().all(Row::is_confirmed)
                && (self.records(name).map(|row| &row.record).chain(wanted))
                    .all(|record| self.ownership_rows(record, registry).into_iter().all(Row::is_confirmed)))
    }

    fn range(&self, name: &str) -> Range<usize> {
        let start = self.rows.partition_point(|row| row.name() < name);
        start..start + self.rows[start..].iter().take_while(|row| row.name() == name).count()
    }

    fn ownership_index(&self, name: &str, set: &str) -> Option<usize> {
        self.range(name).find(|at| self.rows[*at].says.is_some() && self.rows[*at].record.set_identifier == set)
    }

    pub fn ownership_row(&self, name: &str, set: &str) -> Option<&Row> {
        Some(&self.rows[self.ownership_index(name, set)?])
    }

    /// The ownership records that stand for a record, or would if it existed, of any owner. The first decides.
    pub fn ownership_rows(&self, record: &Endpoint, registry: &Registry) -> Vec<&Row> {
        let name = record.name();
        let names = registry.read_names(&name, record).into_iter().chain(registry.written_names(&name, record));
        let places = names.filter_map(|name| self.ownership_index(&name, &record.set_identifier));
        places.unique().map(|at| &self.rows[at]).collect()
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn named(&self, name: &str) -> &[Row] {
        &self.rows[self.range(name)]
    }

    /// A name's records, less ownership records.
    pub fn records<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Row> + Clone + use<'a> {
        self.named(name).iter().filter(|row| row.says.is_none())
    }

    pub fn get(&self, record: &Endpoint) -> Option<&Row> {
        self.records(&record.name()).find(|row| row.record.has_key_of(record))
    }

    /// Our records, less ownership records.
    pub fn owned(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.says.is_none() && row.is_ours())
    }

    /// The name's NS records.
    pub fn servers(&self, name: &str) -> Option<&Endpoint> {
        self.records(name).map(|row| &row.record).find(|record| record.record_type == "NS")
    }

    /// Whether the listing shows that one of the provider's zones holds this name.
    pub fn shows_zone_of(&self, name: &str) -> bool {
        ancestry(name).any(|domain| self.domains.contains(domain) || !self.named(domain).is_empty())
    }

    /// Domains that lie in the provider's zones, as its ownership records show.
    pub fn domains(&self) -> impl Iterator<Item = &str> {
        self.domains.iter().map(|domain| &**domain)
    }
}
