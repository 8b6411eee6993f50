//! What one name is to be: which of the objects that ask for it get it, and with what records.

use std::{borrow::Cow, collections::BTreeSet, iter::successors};

use itertools::Itertools;

use super::{
    Inputs, Known, Verdict,
    merge::{Candidate, merge},
    wanted::Ask,
};
use crate::{
    gate::model::{Endpoint, Row, Zone, value},
    names::{namespace_of, plain},
    resource::{NameReason, sources::ADDRESS_TYPES},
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
    /// Of a name in `spec.sharing`, the records as they were before they became claims.
    pub unshared: Vec<Endpoint>,
}

/// Resolvers give up on a longer chain of CNAMEs.
const LONGEST_CHAIN: usize = 16;

/// The fault of a CNAME whose target leads back to it, by the CNAMEs that the zone has.
pub(super) fn alias_loop(record: &Endpoint, zone: &Zone) -> Option<Verdict> {
    let target_of =
        |alias: &Endpoint| alias.targets.first().filter(|_| alias.record_type == "CNAME").map(|to| plain(to));
    let mut chain = successors(target_of(record), |name| zone.records(name).find_map(|row| target_of(&row.record)));
    let message = "the target is an alias that leads back to the name, so it would never resolve; correct one of them";
    let is_loop = chain.by_ref().take(LONGEST_CHAIN).any(|name| name == record.dns_name);
    is_loop.then(|| (NameReason::InvalidTarget, message.into()))
}

/// Gives a merged record the form of a listed one, and settles what it leaves open in favour of what is live: which
/// of several targets it keeps, an option that the provider cannot read, and the TTL of an adopted record.
fn fit(record: &mut Cow<'_, Endpoint>, Inputs { config, wanted, zone, .. }: Inputs<'_>, known: &Known) {
    let adopted = zone.get(record).filter(|row| row.record.ttl != record.ttl && known.keeps_ttl(row));
    if let Some(row) = adopted.filter(|_| !wanted.has_own_ttl(record, &config.settings)) {
        record.to_mut().ttl = row.record.ttl;
    }
    if config.provider.hides_priority(&record.record_type) {
        record.to_mut().hide_priorities();
    }
    if record.has_surplus_targets(config.provider) {
        let live = zone.get(record).map(|row| row.record.values()).unwrap_or_default();
        let is_live = |target: &str| live.contains(&value::canonical(&record.record_type, target));
        let target = record.targets.iter().min_by_key(|target| (!is_live(target), *target)).cloned();
        record.to_mut().targets = target.into_iter().collect();
    }
    let unread = wanted.warnings_of(record.source(), &record.dns_name).filter_map(|warning| warning.option.as_ref());
    let live = unread.filter_map(|name| zone.get(record)?.record.options.iter().find(|option| option.name == *name));
    for option in live.cloned().collect_vec() {
        let options = &mut record.to_mut().options;
        options.retain(|own| own.name != option.name);
        options.push(option);
        options.sort();
    }
}

impl<'a> Desired<'a> {
    /// The addresses of a shared name become claims, once no record of it is the resource's alone.
    pub fn of(name: &'a str, inputs: Inputs<'a>, known: &Known) -> Self {
        let (mut desired, settings) = (Self::unshared(name, inputs, known), &inputs.config.settings);
        let is_ours_alone = |row: &Row| {
            row.is_ours()
                && row.record.set_identifier.is_empty()
                && ADDRESS_TYPES.contains(&row.record.record_type.as_str())
        };
        if settings.shares(name) && !inputs.zone.records(name).any(is_ours_alone) {
            for Candidate { record, .. } in desired.candidates.iter_mut().chain(&mut desired.successor) {
                if record.is_plain_address() {
                    let claim = Cow::Owned(record.as_claim(&settings.owner, false));
                    desired.unshared.push(std::mem::replace(record, claim).into_owned());
                }
            }
        }
        desired
    }

    pub fn unshared(name: &'a str, inputs: Inputs<'a>, known: &Known) -> Self {
        let (config, mut asks) = (inputs.config, Vec::from_iter(inputs.wanted.named(name)));
        let (candidates, refused, faulty, successor, unshared) = Default::default();
        let mut desired = Self { name, candidates, refused, faulty, successor, is_shared: false, unshared };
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
            desired.refused.extend(ask.fault.as_deref().map(|fault| (&*ask.record, fault.clone())));
        }
        if config.settings.tenants.is_some() {
            desired.give_to_one_tenant(&mut asks, &publishers, inputs);
        }
        let fault_of = |ask: &Ask| ask.fault.as_deref().cloned().or_else(|| alias_loop(&ask.record, inputs.zone));
        for ask in asks.extract_if(.., |ask| fault_of(ask).is_some()) {
            let Some((reason, mut message)) = fault_of(ask) else { continue };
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
        desired.candidates.iter_mut().chain(&mut desired.successor).for_each(|one| fit(&mut one.record, inputs, known));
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
