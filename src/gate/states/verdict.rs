//! What became of each name, from the listing and from what the ledger did with the plan.

use std::collections::{HashMap, HashSet};

use super::{Notes, is_blocked, state_of};
use crate::{
    gate::{
        change::Change,
        decisions::{Ledger, Setback, Setbacks},
        endpoint::{Endpoint, Key},
        listing::{Listing, Role, Row},
        ownership::txt_name,
    },
    names::{domains::Territory, validity::has_long_label},
    resource::{
        HoldReason, NameReason, NameState, Policy,
        domains::covers,
        gate::{GateSettings, Seat},
    },
    syntax::text::{listed, quoted},
};

type Verdict = (NameReason, String);

/// What happens to a planned change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Sent,
    Delayed,
    Held(HoldReason),
    SetBack(Setback),
}

#[derive(Default)]
pub struct Fates {
    writes: HashMap<Key, (Endpoint, Fate)>,
    deletions: Vec<(Endpoint, Fate)>,
}

impl Fates {
    /// `sent` are the ids of the changes that the ledger has let through.
    pub fn of(plan: Vec<Change>, sent: &HashSet<String>, ledger: &Ledger, setbacks: &Setbacks) -> Self {
        let mut fates = Self::default();
        for change in plan {
            let fate = match (ledger.holds.reason(&change), setbacks.of(&change)) {
                (_, Some(setback)) => Fate::SetBack(setback),
                _ if sent.contains(&change.id()) => Fate::Sent,
                (Some(reason), _) => Fate::Held(reason),
                // Only a replacement that was rolled back waits.
                _ if change.replaces => Fate::SetBack(Setback::NotApplied),
                _ if change.after.is_empty() => Fate::Delayed,
                _ => Fate::Sent,
            };
            fates.add(change, fate);
        }
        fates
    }

    pub fn add(&mut self, change: Change, fate: Fate) {
        if change.after.is_empty() {
            self.deletions.extend(change.before.into_iter().map(|record| (record, fate)));
        }
        self.writes.extend(change.after.into_iter().map(|record| (record.key(), (record, fate))));
    }
}

/// All that a verdict rests on.
pub struct Situation<'a> {
    pub settings: &'a GateSettings,
    pub territory: &'a Territory,
    pub listing: &'a Listing,
    pub notes: &'a Notes,
    pub fates: &'a Fates,
    pub ledger: &'a Ledger,
    /// With several gates, the zones of this one, and of all.
    pub own_zones: &'a [String],
    pub all_zones: Option<&'a [String]>,
}

impl Situation<'_> {
    /// Gives the state of each wanted record, of each that was refused, and of those that only the zone has.
    pub fn account(&self, wanted: impl Iterator<Item = Endpoint>, mut sink: impl FnMut(NameState)) {
        let mut emit = |state: NameState| self.seated(state).into_iter().for_each(&mut sink);
        let (mut keys, mut awaited_marks) = (HashSet::new(), HashSet::new());
        for record in wanted {
            let mut state = state_of(&record, self.judge(&record));
            state.wanted = state.reason != NameReason::Filtered;
            state.shared = self.notes.shared.contains(&state.name);
            if !state.published {
                awaited_marks.insert(txt_name(self.settings, &state.name, &state.record_type));
            } else if self.ledger.pins.has(&state.name) {
                (state.reason, state.message) = self.pinned();
            }
            keys.extend((!self.settings.deletes()).then(|| record.key()));
            let merged = state.source.clone().and_then(|source| self.notes.merged.get(&(state.name.clone(), source)));
            merged
                .into_iter()
                .flatten()
                .for_each(|source| emit(NameState { source: Some(source.clone()), ..state.clone() }));
            emit(state);
        }
        self.notes.refused.iter().cloned().for_each(&mut emit);

        let mut unwanted = |record: &Endpoint, source: Option<&str>, verdict: Verdict| {
            emit(NameState { wanted: false, source: source.map(str::to_owned), ..state_of(record, verdict) });
        };
        for (record, fate) in &self.fates.deletions {
            let (reason, message) = self.explain(record, *fate);
            unwanted(
                record,
                record.source(),
                (reason, format!("nothing asks for it any more, and its deletion {message}")),
            );
        }
        let is_kept = |row: &&Row| {
            !self.settings.deletes()
                && self.settings.manages(row.record_type())
                && !keys.contains(&(row.name().into(), row.record_type().into(), row.set().into()))
        };
        for row in self.listing.owned().filter(is_kept) {
            let message = format!(
                "nothing asks for it, and the policy {:?} never deletes; remove it by hand",
                self.settings.policy
            );
            unwanted(&self.listing.record(row), row.source(), (NameReason::Policy, message));
        }
        let is_leftover =
            |row: &&Row| row.role == Role::IdleMark && row.is_ours() && !awaited_marks.contains(row.name());
        for row in self.listing.rows().iter().filter(is_leftover) {
            let message =
                "an ownership record that no record needs, which external-dns never deletes; remove it by hand";
            unwanted(&self.listing.record(row), row.source(), (NameReason::Leftover, message.into()));
        }
        for name in self.ledger.pins.emptied() {
            unwanted(&Endpoint { dns_name: name.into(), ..Endpoint::default() }, None, self.pinned());
        }
    }

    /// Of several gates, only the one with a name's zone speaks for it, and the first for a name in none.
    fn seated(&self, state: NameState) -> Option<NameState> {
        let is_in = |zones: &[String]| zones.iter().any(|zone| covers(zone, &state.name));
        if self.settings.seat == Seat::Alone || self.own_zones.is_empty() || is_in(self.own_zones) {
            return Some(state);
        }
        let all = self.all_zones.filter(|all| self.settings.seat == Seat::First && !is_in(all))?;
        let verdict = Territory::new(&self.settings.domains, all.to_vec()).obstacle(&state.name);
        verdict.map(|(reason, message)| NameState { reason, message, ..state })
    }

    fn pinned(&self) -> Verdict {
        let release = format!("kubectl externaldns undo {} --release", self.settings.resource);
        (NameReason::Pinned, format!("an undo keeps it as it was; change the object, or run: {release}"))
    }

    pub fn judge(&self, record: &Endpoint) -> Verdict {
        let (key, policy) = (record.key(), self.settings.policy);
        let live = self.listing.get(&key).filter(|row| row.role == Role::Record);
        if !self.settings.manages(&record.record_type) {
            let types = listed(&self.settings.record_types);
            return (NameReason::Filtered, format!("spec.recordTypes has only {types}; add {} there", quoted(&key.1)));
        }
        if let Some(obstacle) = self.territory.obstacle(&key.0) {
            return obstacle;
        }
        if let Some((_, fate)) = self.fates.writes.get(&key).filter(|(planned, _)| planned.has_targets_of(record)) {
            let (reason, message) = self.explain(record, *fate);
            return (reason, format!("the change {message}"));
        }
        let is_beside =
            |row: &&Row| row.set() == key.2 && row.role == Role::Record && self.settings.manages(row.record_type());
        let stranger = live.or_else(|| self.listing.named(&key.0).iter().filter(is_beside).find(|row| !row.is_ours()));
        if let Some(row) = stranger.filter(|row| !row.is_ours()) {
            return self.stranger(record, row);
        }
        let live = live.map(|row| self.listing.record(row));
        let is_as_asked = live.as_ref().is_some_and(|live| {
            live.has_targets_of(record)
                && (policy != Policy::CreateOnly || record.ttl.is_none_or(|ttl| live.ttl == Some(ttl)))
        });
        if is_as_asked {
            (NameReason::Published, "the provider lists it".into())
        } else if (policy == Policy::CreateOnly && live.is_some())
            || (policy != Policy::Sync && is_blocked(self.listing, record))
        {
            (
                NameReason::Policy,
                format!("the policy {policy:?} keeps the live record; delete that by hand, or change spec.policy"),
            )
        } else if !key.0.is_ascii() {
            (
                NameReason::Unverified,
                "the provider spells an international name its own way; write the xn-- form".into(),
            )
        } else {
            (
                NameReason::NameTaken,
                "it is also asked for with a value that cannot stand beside this one; keep one".into(),
            )
        }
    }

    fn stranger(&self, record: &Endpoint, row: &Row) -> Verdict {
        let value = self.listing.record(row).value();
        if let Some(owner) = row.mark.as_ref().and_then(|mark| mark.other_owner.as_ref()) {
            let message = format!(
                "the record {value} belongs to the owner {}; remove it there, or use another name",
                quoted(owner)
            );
            return (NameReason::OwnedByOther, message);
        }
        let mark = txt_name(self.settings, row.name(), &record.record_type);
        let is_apex = self.listing.has_servers(row.name());
        let fix = if has_long_label(&mark) || (is_apex && !covers(row.name(), &mark)) {
            "this name can have none under spec.registry.txtPrefix, so it is never updated or deleted"
        } else {
            "delete it by hand, and the wanted one is made"
        };
        (NameReason::Unowned, format!("the record {value} exists with no ownership record; {fix}"))
    }

    /// The message goes on from "the change".
    fn explain(&self, record: &Endpoint, fate: Fate) -> Verdict {
        let plan = format!("kubectl externaldns plan {}", self.settings.resource);
        let stored = self.listing.get(&record.key()).map(|row| self.listing.record(row));
        match fate {
            Fate::Sent | Fate::SetBack(Setback::Suspect) => {
                (NameReason::Pending, "is on its way to the provider".into())
            }
            Fate::Delayed => (NameReason::Held, format!("waits for {} s", self.settings.deletion_delay_seconds)),
            Fate::Held(HoldReason::DryRun) => (NameReason::Held, "is not made in a dry run; remove spec.dryRun".into()),
            Fate::Held(reason) => (NameReason::Held, format!("waits for approval ({reason:?}); see: {plan}")),
            Fate::SetBack(Setback::Rejected) => {
                let name = &record.dns_name;
                let fix = if name.contains('_') {
                    "many servers allow no _ in a host's name"
                } else {
                    "check the name and its targets"
                };
                (NameReason::Rejected, format!("was refused by the provider; {fix}"))
            }
            Fate::SetBack(Setback::Altered) => {
                let (value, ttl) =
                    stored.map_or_else(Default::default, |stored| (stored.value(), stored.ttl.unwrap_or_default()));
                let message = format!(
                    "was taken, but the provider keeps {value} with a TTL of {ttl} and its own options, so it is not written again; ask for what it keeps"
                );
                (NameReason::NotApplied, message)
            }
            Fate::SetBack(Setback::NotApplied) => {
                let outside = || Territory::new(&[], self.own_zones.to_vec()).obstacle(&record.name());
                let taken = "was taken by the provider, which does not list it; check that it has the zone, and supports the type";
                outside().map_or((NameReason::NotApplied, taken.into()), |(reason, cause)| {
                    (reason, format!("had no effect: {cause}"))
                })
            }
        }
    }
}
