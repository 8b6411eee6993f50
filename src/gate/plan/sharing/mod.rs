//! Shared names: what their claims add up to, who holds them, and how that reads to a member.

mod duties;

use std::collections::BTreeSet;

pub(super) use duties::duties;
use itertools::Itertools;

use super::{Inputs, Verdict, compare};
use crate::{
    gate::model::{Endpoint, Row, SOURCE, claim},
    resource::{Member, NameReason, SharingTally},
    syntax::text::quoted,
};

type Addresses = BTreeSet<String>;

/// What the zone has of one shared name.
pub(super) struct Share<'a> {
    inputs: Inputs<'a>,
    claims: Vec<&'a Row>,
    evicted: BTreeSet<String>,
    /// Records under `_share.` that are damaged, oversized or of a later version.
    unreadable: Vec<&'a Row>,
    /// The name's own A and AAAA records.
    rows: Vec<&'a Row>,
}

fn addresses<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Addresses {
    rows.into_iter().flat_map(|row| row.record.values()).collect()
}

impl<'a> Share<'a> {
    pub fn of(name: &str, inputs: Inputs<'a>) -> Self {
        let (records, notes) = (inputs.zone.records(name), || inputs.zone.notes_on(name));
        let evicted: BTreeSet<String> = notes().filter_map(|row| claim::evicted_by(&row.record)).collect();
        let is_dropped = |row: &Row| evicted.iter().any(|member| claim::is_at_place_of(&row.record, member));
        Self {
            inputs,
            claims: records.clone().filter(|row| row.record.member().is_some()).collect(),
            unreadable: notes().filter(|row| !is_dropped(row)).collect(),
            rows: records.filter(|row| row.record.is_plain_address()).collect(),
            evicted,
        }
    }

    fn own_id(&self) -> &'a str {
        &self.inputs.config.settings.owner
    }

    pub fn is_evicted(&self, member: &str) -> bool {
        self.evicted.contains(member)
    }

    pub fn claims_of<'s>(&'s self, member: &'s str) -> impl Iterator<Item = &'a Row> + 's {
        self.claims.iter().copied().filter(move |row| row.record.member() == Some(member))
    }

    /// Whether it has a claim, even one that cannot be read.
    pub fn has_part(&self, member: &str) -> bool {
        self.claims_of(member).next().is_some()
            || self.unreadable.iter().any(|row| claim::is_at_place_of(&row.record, member))
    }

    /// The claims of the members that are not evicted.
    fn standing(&self) -> impl Iterator<Item = &'a Row> + Clone {
        self.claims.iter().copied().filter(|row| row.record.member().is_some_and(|member| !self.is_evicted(member)))
    }

    /// Those that are not evicted, once for each claim.
    pub fn members(&self) -> impl Iterator<Item = &'a str> {
        self.standing().filter_map(|row| row.record.member())
    }

    fn active(&self) -> Addresses {
        addresses(self.standing().filter(|row| !row.record.is_drained()))
    }

    fn live(&self) -> Addresses {
        addresses(self.rows.iter().copied())
    }

    fn owner_of(&self, row: &'a Row) -> Option<&'a str> {
        Some(self.inputs.config.registry.owner_in(row.ownership()?))
    }

    /// What the name is to answer with. `awaits_claim` is whether the gate has yet to write its own.
    fn answer(&self, awaits_claim: bool) -> Addresses {
        let (mut answer, live, claimed) = (self.active(), self.live(), addresses(self.claims.iter().copied()));
        let is_in_doubt = awaits_claim || !self.unreadable.is_empty();
        // An address that no sound claim has may be that of the claim which is missing.
        answer.extend(live.difference(&claimed).filter(|_| is_in_doubt).cloned());
        if !(is_in_doubt || self.members().next().is_some() || self.has_part(self.own_id())) {
            return answer;
        }
        let choices = [answer, live.intersection(&claimed).cloned().collect(), addresses(self.standing()), live];
        choices.into_iter().find(|choice| !choice.is_empty()).unwrap_or_default()
    }

    pub fn described(&self) -> Vec<Member> {
        let member = |owner: &str| Member {
            owner: owner.into(),
            targets: Vec::from_iter(addresses(self.claims_of(owner))),
            holder: self.rows.iter().any(|row| self.owner_of(row) == Some(owner)),
            drained: self.claims_of(owner).all(|row| row.record.is_drained()),
            evicted: self.is_evicted(owner),
        };
        self.claims.iter().filter_map(|row| row.record.member()).sorted().dedup().map(member).collect()
    }

    pub fn warning(&self) -> Option<String> {
        let (name, cause) = (self.unreadable.first()?.name(), "is damaged, oversized or of a later version");
        Some(format!(
            "the claim {name} {cause}, so the name keeps addresses that no other claim has; upgrade, or evict its member"
        ))
    }

    /// For a claim of ours that is listed as it is wanted.
    pub fn verdict(&self, claim: &Endpoint) -> Verdict {
        let (own, live, id) = (claim.values(), self.live(), self.own_id());
        let holder = self.rows.first().and_then(|row| self.owner_of(row));
        let waits = || {
            let holder = holder.map(|holder| format!(" {}", quoted(holder))).unwrap_or_default();
            (NameReason::Pending, format!("the holder{holder} has yet to take up the claim; if it is down, evict it"))
        };
        let record = Endpoint { set_identifier: String::new(), options: Vec::new(), ..claim.clone() };
        let is_held = !self.rows.is_empty() && self.rows.iter().all(|row| row.is_union());
        let obstacle = compare::obstacle(&record.with_label(SOURCE, claim::UNION), self.inputs).filter(|_| !is_held);
        let last = if self.active().is_empty() && !own.is_disjoint(&live) {
            ", but no other member has an address, so these stay"
        } else {
            ""
        };
        if self.is_evicted(id) {
            let release = format!("kubectl externaldns evict {} {id} --release", self.inputs.config.settings.resource);
            (NameReason::Evicted, format!("another member has evicted this one{last}; to come back, run: {release}"))
        } else if let Some((reason, message)) = obstacle {
            (
                reason,
                format!(
                    "{message}. To share it, each resource lists it in spec.sharing.names, with the same prefix and key"
                ),
            )
        } else if claim.is_drained() && own.intersection(&live).all(|address| self.answer(false).contains(address)) {
            (NameReason::Drained, format!("spec.sharing.drain withdraws these addresses{last}"))
        } else if !claim.is_drained() && own.is_subset(&live) {
            (NameReason::Published, "the provider lists it, with the other members' addresses".into())
        } else {
            waits()
        }
    }
}

/// `None` if the resource shares no name.
pub fn tally(inputs: Inputs<'_>) -> Option<SharingTally> {
    let (settings, mut tally) = (&inputs.config.settings, SharingTally::default());
    for share in inputs.zone.shared_names().filter(|name| settings.shares(name)).map(|name| Share::of(name, inputs)) {
        for member in share.described() {
            *match member {
                Member { evicted: true, .. } => &mut tally.evicted,
                Member { drained: true, .. } => &mut tally.drained,
                _ => &mut tally.active,
            } += 1;
        }
        tally.not_taken_up += u32::from(share.members().next().is_some() && share.answer(false) != share.live());
        tally.unreadable += u32::from(!share.unreadable.is_empty());
    }
    (!settings.shared.is_empty()).then_some(tally)
}
