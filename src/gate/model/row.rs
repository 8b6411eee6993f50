//! One record of the zone, with its owner and with how sure the listings are of it.

use std::{
    cell::{OnceCell, RefCell},
    cmp::Ordering,
    sync::Arc,
};

use super::{Endpoint, Fingerprint, Millis, OWNED_RECORD, Ownership, Registry, claim, text};
use crate::{
    resource::providers::{Behaviour, Form, Text},
    syntax::hash::hash,
};

#[derive(Default)]
pub struct Row {
    /// As it was listed.
    pub record: Endpoint,
    /// Of the JSON that it was decoded from.
    pub(super) digest: u64,
    /// The TXT record behind a claim.
    pub(super) stored: Option<Box<Endpoint>>,
    /// Only if the provider spells the name in another way than [`Endpoint::name`].
    name: Option<Box<str>>,
    pub name_hash: u64,
    /// Further records with this key, as a public and a private zone of one name have.
    pub(super) twins: Box<[Endpoint]>,
    /// What it says, if it is an ownership record.
    pub says: Option<Arc<Ownership>>,
    /// What the ownership record of this record says.
    owner: Option<Arc<Ownership>>,
    /// See [`Self::is_ours`].
    is_owned: bool,
    /// Whether this record has each ownership record that the dialect writes, and all that it has are confirmed.
    pub has_settled_ownership: bool,
    /// How many records this ownership record stands for, in any form.
    pub users: u8,
    /// Whether this ownership record decides a record's owner, or is in a form that the dialect writes.
    pub is_needed: bool,
    fingerprint: OnceCell<Fingerprint>,
    /// The wanted record that it was last found to match.
    matched: RefCell<Option<Arc<Endpoint>>>,
    pub(super) difference: Option<Difference>,
    /// Until then, a listing that shows another TTL or other options may be from before the gate's write.
    pub(super) written_until: Millis,
}

#[derive(Clone, Copy)]
pub(super) struct Difference {
    pub since: Millis,
    /// A digest of the listed values. `None` if the record is missing.
    values: Option<u32>,
}

impl Row {
    pub(super) fn new(mut record: Endpoint, digest: u64, provider: &Behaviour) -> Self {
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
        let is_note = record.record_type == "TXT" && record.dns_name.contains("._share.");
        let claim = is_note.then(|| claim::decode(&record)).flatten();
        let stored = claim.map(|claim| Box::new(std::mem::replace(&mut record, claim)));
        let name = record.name();
        let (name_hash, name) = (hash(&name), (name != record.dns_name).then(|| name.into()));
        Self { record, digest, stored, name, name_hash, ..Self::default() }
    }

    /// What listing it again would give, if it has no twin.
    pub(super) fn as_listed(&self) -> Self {
        let (record, stored, name) = (self.record.clone(), self.stored.clone(), self.name.clone());
        Self { record, digest: self.digest, stored, name, name_hash: self.name_hash, ..Self::default() }
    }

    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.record.dns_name)
    }

    pub fn fingerprint(&self) -> Fingerprint {
        *self.fingerprint.get_or_init(|| self.record.fingerprint())
    }

    pub(super) fn order(&self, other: &Self) -> Ordering {
        let (own, theirs) = (&self.record, &other.record);
        (self.name(), &own.record_type, &own.set_identifier).cmp(&(
            other.name(),
            &theirs.record_type,
            &theirs.set_identifier,
        ))
    }

    /// What it says itself if it is an ownership record, or else what its ownership record says.
    pub fn ownership(&self) -> Option<&Ownership> {
        self.says.as_deref().or(self.owner.as_deref())
    }

    /// For a record that is no ownership record.
    pub(super) fn set_owner(&mut self, owner: Option<Arc<Ownership>>) {
        if self.owner.as_ref().map(Arc::as_ptr) != owner.as_ref().map(Arc::as_ptr) {
            (self.owner, *self.matched.get_mut()) = (owner, None);
            self.is_owned = self.has_our_id() && !self.is_union();
        }
    }

    /// Reads it as an ownership record, if it is one.
    pub(super) fn read_ownership(&mut self, registry: &Registry) {
        self.says = registry.read(&self.record).map(Arc::new);
        self.is_owned = self.has_our_id();
    }

    /// Remembers a yes for as long as the two records and the owner stay. So `test` must read nothing else that changes.
    pub fn matches(&self, wanted: &Arc<Endpoint>, test: impl FnOnce() -> bool) -> bool {
        let mut matched = self.matched.borrow_mut();
        if !matched.as_ref().is_some_and(|last| Arc::ptr_eq(last, wanted)) {
            *matched = test().then(|| wanted.clone());
        }
        matched.is_some()
    }

    /// The record of a shared name is not, even to its holder: no source decides what it is.
    pub fn is_ours(&self) -> bool {
        self.is_owned
    }

    pub fn has_our_id(&self) -> bool {
        self.ownership().is_some_and(|ownership| ownership.other_owner.is_none())
    }

    /// Whether it is a shared name's record, of any holder.
    pub fn is_union(&self) -> bool {
        self.says.is_none() && self.source() == Some(claim::UNION)
    }

    /// Whether it is just as this record was listed, options that are never listed aside.
    pub fn has_content_of(&self, record: &Endpoint) -> bool {
        self.copies().any(|copy| {
            copy.has_targets_of(record)
                && copy.ttl == record.ttl
                && copy.options.iter().all(|option| record.options.contains(option))
        })
    }

    /// A listed ownership record, for deleting or updating it with the bytes that were listed.
    pub fn as_ownership_of(&self, record: &Endpoint, provider: &Behaviour) -> Endpoint {
        let mut listed = self.record.clone().with_label(OWNED_RECORD, &record.dns_name);
        listed.options.extend(record.unlisted_options(provider).cloned());
        listed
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

    pub(super) fn listed_values(&self) -> u32 {
        self.twins.iter().fold(self.fingerprint().values, |sum, twin| sum.wrapping_add(twin.fingerprint().values))
    }

    pub(super) fn confirmed(self) -> Self {
        Self { difference: None, ..self }
    }

    /// Keeps this row until the difference has lasted.
    pub(super) fn differ(self, listed: Option<Self>, (began, ended): (Millis, Millis), lag: Millis) -> Option<Self> {
        let values = listed.as_ref().map(Self::listed_values);
        match self.difference.filter(|earlier| earlier.values == values) {
            Some(earlier) if began >= earlier.since + lag => listed,
            earlier => Some(Self { difference: earlier.or(Some(Difference { since: ended, values })), ..self }),
        }
    }
}
