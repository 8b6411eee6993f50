//! What one name is to be: which of the objects that ask for it get it, and with what records.

use std::{borrow::Cow, collections::BTreeSet};

use itertools::Itertools;

use super::{
    Inputs, Verdict,
    merge::{Candidate, merge},
    wanted::Ask,
};
use crate::{
    gate::model::{Endpoint, Row},
    names::namespace_of,
    resource::NameReason,
};

pub(super) struct Desired<'a> {
    pub name: &'a str,
    /// Several may have one key, and a CNAME may stand beside other types. `compare` chooses among them.
    pub candidates: Vec<Candidate<'a>>,
    pub refused: Vec<(&'a Endpoint, Verdict)>,
    /// Records that are asked for with a fault. What is live in their place stays.
    pub faulty: Vec<&'a Endpoint>,
    /// The records of the namespace that is next, when the one that has the name no longer asks for it.
    pub successor: Vec<Candidate<'a>>,
    /// Whether several namespaces ask for it, and may.
    pub is_shared: bool,
}

impl<'a> Desired<'a> {
    pub fn of(name: &'a str, inputs: Inputs<'a>) -> Self {
        let (config, mut asks) = (inputs.config, Vec::from_iter(inputs.wanted.named(name)));
        let (candidates, refused, faulty, successor) = Default::default();
        let mut desired = Self { name, candidates, refused, faulty, successor, is_shared: false };
        if asks.is_empty() {
            return desired;
        }
        let ours = inputs.zone.records(name).filter(|row| row.is_ours());
        let live: BTreeSet<&str> = ours.clone().filter_map(Row::source).collect();
        let publishers: BTreeSet<&str> = live.iter().filter_map(|source| namespace_of(source)).collect();
        // The object that is published keeps its place in the ownership record.
        asks.sort_by_key(|ask| ask.record.source().is_none_or(|source| !live.contains(source)));

        let is_forbidden = |ask: &mut &Ask| ask.fault.as_ref().is_some_and(|fault| fault.0 == NameReason::NotAllowed);
        for ask in asks.extract_if(.., is_forbidden) {
            desired.refused.extend(ask.fault.as_deref().map(|fault| (&ask.record, fault.clone())));
        }
        if config.settings.tenants.is_some() {
            desired.give_to_one_tenant(&mut asks, &publishers, inputs);
        }
        for ask in asks.extract_if(.., |ask| ask.fault.is_some()) {
            let Some((reason, mut message)) = ask.fault.as_deref().cloned() else { continue };
            // A stranger's typo must not keep the name's own namespace from changing it.
            let is_stranger = !publishers.is_empty() && ask.namespace().is_some_and(|own| !publishers.contains(own));
            if ours.clone().next().is_some() && !is_stranger {
                desired.faulty.push(&ask.record);
                message += ". Until then the live record stays";
            }
            desired.refused.push((&ask.record, (reason, message)));
        }
        desired.is_shared = !asks.iter().filter_map(|ask| ask.namespace()).all_equal();
        desired.candidates = merge(config.settings.dialect, &asks);
        desired
    }

    /// The namespace that publishes a name keeps it while it asks for it. Otherwise the oldest object gets it, but only
    /// after the deletion delay, so that `kubectl replace` loses no name.
    fn give_to_one_tenant(&mut self, asks: &mut Vec<&'a Ask>, publishers: &BTreeSet<&str>, inputs: Inputs<'a>) {
        let settings = &inputs.config.settings;
        let keeper = asks.iter().filter_map(|ask| ask.namespace()).filter(|own| publishers.contains(own)).min();
        let age = |ask: &&&Ask| {
            ask.record.source().and_then(|source| inputs.wanted.created.get(source)).map_or(i64::MAX, |at| *at)
        };
        let Some(winner) = keeper.or_else(|| asks.iter().min_by_key(age)?.namespace()) else { return };
        let must_wait = keeper.is_none() && !publishers.is_empty() && settings.deletes();
        if must_wait {
            let sound = asks.iter().filter(|ask| ask.namespace() == Some(winner) && ask.fault.is_none());
            self.successor = merge(settings.dialect, &sound.copied().collect_vec());
        }
        for ask in asks.extract_if(.., |ask| must_wait || ask.namespace() != Some(winner)) {
            let message = if ask.namespace() == Some(winner) {
                "another namespace's record of it has yet to be deleted; it is yours after that"
            } else {
                "another namespace has it; use another name, or ask that team to let it go"
            };
            self.refused.push((&ask.record, (NameReason::NameTaken, message.into())));
        }
    }

    pub fn records(&self) -> impl Iterator<Item = &Endpoint> + Clone {
        self.candidates.iter().map(|candidate| &*candidate.record)
    }

    /// Puts these records in the place of what the sources ask for under the keys that `is_replaced` picks.
    pub fn replace(&mut self, is_replaced: impl Fn(&Endpoint) -> bool, records: &[Endpoint]) {
        self.candidates.retain(|candidate| !is_replaced(&candidate.record));
        self.successor.clear();
        let candidate = |record: &Endpoint| Candidate { record: Cow::Owned(record.clone()), other_sources: Vec::new() };
        self.candidates.extend(records.iter().map(candidate));
    }
}
