//! The zone as the gate knows it from the provider's listings.
//!
//! A listing may lag or be cut short. So a record that has gone or changed keeps its earlier value here, until a second
//! listing that began at least the provider's lag later shows the same. Only what the gate has just written, and
//! records that are new, are taken from one listing.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
    sync::Arc,
};

use foldhash::HashMap;
use itertools::{EitherOrBoth, Itertools};

use super::{Endpoint, Fingerprint, Listing, Millis, Ownership, Registry, Row, claim, insert_sorted};
use crate::{
    names::ancestry,
    resource::{domains::covers, providers::Behaviour},
    syntax::hash::hash,
};

#[derive(Default)]
pub struct Zone {
    /// In the order of their keys.
    rows: Vec<Row>,
    /// By the hash of a name, the place of its first row. A plan looks each name up many times.
    starts: HashMap<u64, usize>,
    /// When the first listing ended, and when the last one began.
    span: Option<(Millis, Millis)>,
    /// Since when the oldest difference has waited for a second listing.
    unconfirmed_since: Option<Millis>,
    /// Each holds both a record and its ownership record, and so lies in a zone.
    domains: HashSet<Box<str>>,
    /// What every record has, under a registry without ownership records.
    own: Arc<Ownership>,
    /// Each name that has claims or a shared record, with the places of its other records under `_share.`.
    shared: BTreeMap<String, Vec<usize>>,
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
        let (Listing { unchanged, rows: listed, began, ended }, lag) = (listing, provider.lag());
        self.span = Some((self.span.map_or(ended, |(first, _)| first), began));
        let others = || (0..unchanged.len()).filter(|at| !unchanged[*at]);
        let is_same = |old: &Row, new: &Row| old.record == new.record && old.twins == new.twins;
        if others().count() == listed.len()
            && others().zip(&listed).all(|(at, new)| self.rows[at].is_confirmed() && is_same(&self.rows[at], new))
        {
            others().zip(&listed).for_each(|(at, new)| self.rows[at].digest = new.digest);
            return false;
        }
        let is_written =
            |row: &Row| !written.is_empty() && row.copies().any(|one| written.contains(&one.fingerprint()));
        let read = |mut row: Row| {
            row.written_until = if is_written(&row) { ended + lag } else { 0 };
            row.read_ownership(registry);
            row
        };
        let mut flags = unchanged.iter();
        let earlier = self.rows.extract_if(.., |_| flags.next() == Some(&false));
        let settle = |pair: EitherOrBoth<Row>| match pair {
            EitherOrBoth::Left(old) => old.differ(None, (began, ended), lag),
            EitherOrBoth::Both(old, new) if is_same(&old, &new) => Some(old.confirmed()),
            EitherOrBoth::Both(old, new) if old.listed_values() != new.listed_values() && !is_written(&new) => {
                old.differ(Some(read(new)), (began, ended), lag)
            }
            EitherOrBoth::Both(old, new) if began < old.written_until && !is_written(&new) => Some(old.confirmed()),
            EitherOrBoth::Both(_, new) | EitherOrBoth::Right(new) => Some(read(new)),
        };
        let rows: Vec<Row> = earlier.merge_join_by(listed, Row::order).filter_map(settle).collect();
        self.unconfirmed_since = rows.iter().filter_map(|row| Some(row.difference?.since)).min();
        insert_sorted(&mut self.rows, rows, Row::order);
        self.starts.clear();
        self.starts.extend(self.rows.iter().enumerate().rev().map(|(at, row)| (row.name_hash, at)));
        self.find_owners(registry);
        self.find_shared_names(registry);
        true
    }

    fn find_owners(&mut self, registry: &Registry) {
        self.domains.clear();
        let without_record = (!registry.has_records()).then(|| self.own.clone());
        self.rows.iter_mut().for_each(|row| (row.users, row.is_needed) = (0, false));
        for index in 0..self.rows.len() {
            let row = &self.rows[index];
            if row.says.is_some() {
                continue;
            }
            let find = |name: &String| self.ownership_index(name, &row.record.set_identifier);
            let names = if registry.has_records() { registry.read_names(row.name(), &row.record) } else { Vec::new() };
            let read: Vec<usize> = names.iter().filter_map(find).collect();
            let Some(&deciding) = read.first() else {
                self.rows[index].set_owner(without_record.clone());
                self.rows[index].has_settled_ownership = without_record.is_some();
                continue;
            };
            let to_write = registry.written_names(row.name(), &row.record);
            let written: Vec<usize> = to_write.iter().filter_map(find).collect();
            let shared = ancestry(row.name()).find(|domain| covers(domain, self.rows[deciding].name()));
            self.domains.extend(shared.filter(|domain| !self.domains.contains(*domain)).map(Box::from));
            let owner = self.rows[deciding].says.clone();
            let is_settled =
                written.len() == to_write.len() && read.iter().chain(&written).all(|at| self.rows[*at].is_confirmed());
            self.rows[index].set_owner(owner);
            self.rows[index].has_settled_ownership = is_settled;
            for &at in read.iter().chain(written.iter().filter(|at| !read.contains(at))) {
                let ownership = &mut self.rows[at];
                ownership.users = ownership.users.saturating_add(1);
                ownership.is_needed |= at == deciding || written.contains(&at);
            }
        }
    }

    fn find_shared_names(&mut self, registry: &Registry) {
        self.shared.clear();
        for (index, row) in self.rows.iter_mut().enumerate() {
            if row.stored.is_some() {
                row.set_owner(row.record.member().map(|member| registry.ownership(member, row.record.source()).into()));
            }
            if row.stored.is_some() || (!row.is_ours() && row.is_union()) {
                self.shared.entry(row.name().into()).or_default();
            } else if row.record.record_type == "TXT"
                && let Some((_, name)) = claim::split(row.name())
            {
                self.shared.entry(name).or_default().push(index);
            }
        }
    }

    pub fn is_shared(&self, name: &str) -> bool {
        self.shared.contains_key(name)
    }

    pub fn shared_names(&self) -> impl Iterator<Item = &str> {
        self.shared.keys().map(String::as_str)
    }

    /// The records under `_share.` of a name that are no claims: evictions, and what cannot be read.
    pub fn notes_on(&self, name: &str) -> impl Iterator<Item = &Row> + use<'_> {
        self.shared.get(name).into_iter().flatten().map(|at| &self.rows[*at])
    }

    /// For a dry run, which cannot rewrite a record's ownership.
    pub fn assume_ours(&mut self, record: &Endpoint) {
        let range = self.range(&record.name());
        for row in self.rows[range].iter_mut().filter(|row| row.says.is_none() && row.record.has_key_of(record)) {
            row.set_owner(Some(Ownership { other_owner: None, source: record.source().map(Box::from) }.into()));
        }
    }

    /// When the last listing began.
    pub fn listed_at(&self) -> Millis {
        self.span.map_or(0, |(_, last)| last)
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

    /// Whether the last listing shows what was written by then, and has no difference that is yet to be confirmed.
    pub fn has_settled_since(&self, time: Millis, provider: &Behaviour) -> bool {
        self.listed_at() >= time + provider.lag() && self.unconfirmed_since.is_none()
    }

    /// Whether the last two listings agree on a name's records, and on the ownership of those and of `wanted`.
    pub fn is_confirmed<'a>(
        &'a self,
        name: &str,
        wanted: impl Iterator<Item = &'a Endpoint>,
        registry: &Registry,
    ) -> bool {
        self.unconfirmed_since.is_none()
            || (self.named(name).iter().chain(self.notes_on(name)).all(Row::is_confirmed)
                && (self.records(name).map(|row| &row.record).chain(wanted))
                    .all(|record| self.ownership_rows(record, registry).into_iter().all(Row::is_confirmed)))
    }

    /// The places of a name's rows.
    pub fn range(&self, name: &str) -> Range<usize> {
        let name_hash = hash(name);
        let Some(&start) = self.starts.get(&name_hash) else { return 0..0 };
        let is_right = self.rows[start].name() == name;
        let start = if is_right { start } else { self.rows.partition_point(|row| row.name() < name) };
        let is_own = |row: &&Row| row.name_hash == name_hash && row.name() == name;
        start..start + self.rows[start..].iter().take_while(is_own).count()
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

    /// The same, ownership records included.
    pub fn find(&self, record: &Endpoint) -> Option<&Row> {
        self.named(&record.name()).iter().find(|row| row.record.has_key_of(record))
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
