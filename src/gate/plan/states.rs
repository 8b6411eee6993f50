//! The state of every name: what became of it, why, and what to do about it.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::{
    Failure, Inputs, Memory, Plan, Planned, Status, Verdict, compare, desired::Desired, writes::ownership_names,
    zones::Cuts,
};
use crate::{
    gate::model::{Action, Cause, Change, Endpoint, Row},
    names::{Flawed, domains::DomainFilter},
    resource::{HoldReason, NameReason, NameState, Policy, domains::covers, gate::Position, providers::Errors},
    syntax::text::{listed, quoted},
};

/// With several gates, each speaks only for the names in its own zones.
#[derive(Clone, Copy)]
pub struct GateZones<'a> {
    pub own: &'a [String],
    /// Those of every gate of the resource, once each has reported.
    pub all: Option<&'a [String]>,
}

struct Judge<'a> {
    inputs: Inputs<'a>,
    memory: &'a Memory,
    plan: &'a Plan,
    zones: GateZones<'a>,
    cuts: Cuts<'a>,
    /// By name, the changes that are planned, in flight, or held and skipped.
    changes: HashMap<String, Vec<(&'a Change, Status)>>,
}

fn state_of(record: &Endpoint, source: Option<&str>, (reason, message): Verdict) -> NameState {
    NameState {
        name: record.name(),
        record_type: record.record_type.clone(),
        set_identifier: record.set_identifier.clone(),
        targets: record.full_targets(),
        ttl: record.ttl,
        source: source.map(str::to_owned),
        wanted: false,
        published: reason == NameReason::Published,
        reason,
        message,
        shared: false,
        warning: None,
    }
}

/// The state of each wanted record, of each that was refused, and of those that only the zone has.
pub fn states(
    inputs: Inputs<'_>,
    memory: &Memory,
    plan: &Plan,
    in_flight: &[Planned],
    zones: GateZones<'_>,
) -> Vec<NameState> {
    let planned = plan.changes.iter().chain(in_flight).map(|planned| (&planned.change, planned.status));
    let held = memory.ledger.holds.listed().filter(|hold| plan.skipped.contains(&hold.change.name()));
    let mut changes = HashMap::<_, Vec<_>>::new();
    for (change, status) in planned.chain(held.map(|hold| (&hold.change, Status::Held(hold.reason)))) {
        changes.entry(change.name()).or_default().push((change, status));
    }
    let cuts = Cuts::new(inputs.config, inputs.zone);
    let (judge, remembered) = (Judge { inputs, memory, plan, zones, cuts, changes }, memory.ledger.names());
    let (mut states, mut awaited) = (Vec::new(), HashSet::new());
    for name in inputs.names(&remembered) {
        let mut desired = Desired::of(name, inputs);
        memory.ledger.pins.apply(&mut desired, inputs.config);
        if inputs.config.settings.purge {
            (desired.candidates, desired.refused) = Default::default();
        }
        let unlisted = desired.records().filter(|record| inputs.zone.get(record).is_none());
        awaited.extend(unlisted.flat_map(|record| ownership_names(record, inputs.config, inputs.zone)));
        judge.wanted_records(&desired, &mut states);
        judge.unwanted_records(&desired, &mut states);
    }
    for Flawed { source, flaw, .. } in inputs.wanted.flaws.iter().filter(|_| !inputs.config.settings.purge) {
        let record = Endpoint { dns_name: flaw.name.clone(), ..Endpoint::default() };
        let verdict = (NameReason::InvalidName, flaw.message.clone());
        states.push(NameState { wanted: true, ..state_of(&record, Some(source), verdict) });
    }
    // Those of a write in flight, or of one that is being completed, are about to go or to get their record.
    let written = in_flight.iter().flat_map(|planned| planned.change.records());
    for record in written.chain(memory.ledger.unfinished.values().flat_map(|unfinished| &unfinished.records)) {
        let rows = inputs.zone.ownership_rows(record, &inputs.config.registry);
        awaited.extend(rows.into_iter().map(|row| row.name().to_owned()));
    }
    let is_leftover =
        |row: &&Row| row.says.is_some() && row.is_ours() && !row.is_needed && !awaited.contains(row.name());
    for row in inputs.zone.rows().iter().filter(is_leftover) {
        let message = "an ownership record that no listed record needs";
        states.push(state_of(&row.record, row.source(), (NameReason::Leftover, message.into())));
    }
    for state in states.iter_mut().filter(|state| state.wanted && !inputs.wanted.warnings.is_empty()) {
        let warnings = inputs.wanted.warnings_of(state.source.as_deref(), &state.name);
        state.warning = Some(warnings.map(|warning| &warning.message).join(". Also, ")).filter(|text| !text.is_empty());
    }
    states.into_iter().filter_map(|state| judge.if_own_zone(state)).collect()
}

impl Judge<'_> {
    fn changes_of(&self, name: &str) -> impl Iterator<Item = (&Change, Status)> {
        self.changes.get(name).into_iter().flatten().copied()
    }

    fn wanted_records(&self, desired: &Desired<'_>, states: &mut Vec<NameState>) {
        let (config, chosen) = (self.inputs.config, compare::choose(desired.name, &desired.candidates, self.inputs));
        for candidate in &desired.candidates {
            let record = &*candidate.record;
            let is_chosen = chosen.iter().any(|own| std::ptr::eq(*own, record));
            let mut state = state_of(record, record.source(), self.verdict(record, is_chosen));
            (state.wanted, state.shared) = (state.reason != NameReason::Filtered, desired.is_shared);
            if state.published && self.memory.ledger.pins.has(desired.name) {
                (state.reason, state.message) = self.pinned();
            }
            let others = candidate.other_sources.iter().map(|source| Some((*source).to_owned()));
            states.extend(others.map(|source| NameState { source, ..state.clone() }));
            states.push(state);
        }
        for (record, refusal) in &desired.refused {
            // A name that is not this resource's business at all is told just that.
            let verdict = config.filter.obstacle(desired.name).unwrap_or_else(|| refusal.clone());
            let wanted = config.settings.manages(&record.record_type);
            states.push(NameState { wanted, ..state_of(record, record.source(), verdict) });
        }
    }

    fn unwanted_records(&self, desired: &Desired<'_>, states: &mut Vec<NameState>) {
        let (Inputs { config, zone, .. }, name) = (self.inputs, desired.name);
        let deletes =
            |(change, _): &(&Change, Status)| change.action() == Action::Delete || change.cause == Cause::Handover;
        for (change, status) in self.changes_of(name).filter(deletes) {
            for record in &change.before {
                let (reason, outcome) = self.explain(record, status, Action::Delete);
                let message = format!("{}, and its deletion {outcome}", change.cause_in_words());
                states.push(state_of(record, record.source(), (reason, message)));
            }
        }
        let is_kept = |row: &&Row| {
            row.is_ours()
                && config.settings.manages(&row.record.record_type)
                && !desired.records().any(|record| record.has_key_of(&row.record))
        };
        for row in zone.records(name).filter(|_| !config.settings.deletes()).filter(is_kept) {
            let policy = config.settings.policy;
            let message = format!("nothing asks for it, and the policy {policy:?} never deletes");
            states.push(state_of(&row.record, row.source(), (NameReason::Policy, message)));
        }
        if self.memory.ledger.pins.has(name) && desired.candidates.is_empty() {
            states.push(state_of(&Endpoint { dns_name: name.into(), ..Endpoint::default() }, None, self.pinned()));
        }
    }

    /// Of several gates, only the one with a name's zone speaks for it, and the first for a name in none.
    fn if_own_zone(&self, state: NameState) -> Option<NameState> {
        let (Inputs { config, zone, .. }, GateZones { own, all }) = (self.inputs, self.zones);
        let is_in = |zones: &[String]| zones.iter().any(|zone| covers(zone, &state.name));
        let (settings, knows_zones) = (&config.settings, !config.filter.zones.is_empty());
        // Without the list of its zones, a gate goes by what the provider has made of the name.
        let shows_zone = || {
            zone.shows_zone_of(&state.name)
                || [NameReason::Rejected, NameReason::NotApplied, NameReason::Held].contains(&state.reason)
        };
        if settings.position == Position::Only || if knows_zones { is_in(own) } else { shows_zone() } {
            return Some(state);
        }
        let all = all.filter(|all| settings.position == Position::First && !is_in(all))?;
        if !knows_zones {
            return Some(state);
        }
        let mut filter = DomainFilter::new(&settings.domains, Vec::new());
        filter.is_discreet = config.filter.is_discreet;
        filter.set_zones(all.to_vec());
        filter.obstacle(&state.name).map(|(reason, message)| NameState { reason, message, ..state })
    }

    fn pinned(&self) -> Verdict {
        let release = format!("kubectl externaldns undo {} --release", self.inputs.config.settings.resource);
        (NameReason::Pinned, format!("an undo keeps it as it was; change the object, or run: {release}"))
    }

    fn verdict(&self, record: &Endpoint, is_chosen: bool) -> Verdict {
        let (Inputs { config, zone, .. }, name) = (self.inputs, &record.dns_name);
        let (settings, record_type) = (&config.settings, &record.record_type);
        if !settings.manages(record_type) {
            let types = listed(&settings.record_types);
            return (
                NameReason::Filtered,
                format!("spec.recordTypes has only {types}; add {} there", quoted(record_type)),
            );
        }
        if let Some(obstacle) = config.filter.obstacle(name) {
            return obstacle;
        }
        let writes_it = |(change, _): &(&Change, Status)| {
            change.cause != Cause::Ownership
                && change.after.iter().any(|new| new.has_key_of(record) && new.has_targets_of(record))
        };
        let live = zone.get(record).filter(|row| row.is_ours()).map(|row| row.counterpart(record, config.provider));
        let is_skipped = self.plan.skipped.contains(name);
        // The rest of a write in flight, such as the deletion in a replacement, need not be confirmed yet.
        let is_read_back = is_skipped && live.is_some_and(|live| record.is_met_by(live, config.provider));
        if let Some((change, status)) = self.changes_of(name).find(writes_it).filter(|_| !is_read_back) {
            let (reason, outcome) = self.explain(record, status, Action::Update);
            let has_cause = change.cause != Cause::Sources && matches!(status, Status::Delayed | Status::Held(_));
            let cause = if has_cause { format!("{}, and ", change.cause_in_words()) } else { String::new() };
            return (reason, format!("{cause}the change {outcome}"));
        }
        let is_as_asked = |live: &Endpoint| {
            live.has_targets_of(record)
                && (settings.policy != Policy::CreateOnly || record.ttl.is_none_or(|ttl| live.ttl == Some(ttl)))
        };
        let is_unconfirmed = zone.get(record).is_some_and(|row| !row.is_confirmed());
        // The listing may be from before a write that the sources have since taken back.
        let is_overwritten = |(change, status): (&Change, Status)| {
            is_skipped
                && (status == Status::UnderWay || (is_unconfirmed && matches!(status, Status::Failed(_))))
                && !writes_it(&(change, status))
                && change.is_destructive()
                && change.before.iter().any(|old| old.has_key_of(record))
        };
        if self.changes_of(name).any(is_overwritten) {
            (NameReason::Pending, "an earlier change of it is being read back".into())
        } else if live.is_some_and(is_as_asked) {
            self.cuts.occlusion(record).unwrap_or_else(|| (NameReason::Published, "the provider lists it".into()))
        } else if !is_chosen {
            (
                NameReason::NameTaken,
                "it is also asked for with a value that cannot stand beside this one; keep one".into(),
            )
        } else if !config.provider.lists(record_type) && self.memory.known.has_values_of(record) {
            (
                NameReason::Unverified,
                format!("the provider took it, and never lists {record_type} records; check it with dig"),
            )
        } else if is_skipped {
            (NameReason::Pending, "the provider's listing has changed, and is being read again".into())
        } else if let Some(obstacle) = compare::obstacle(record, self.inputs) {
            obstacle
        } else if settings.policy == Policy::CreateOnly && live.is_some() {
            compare::kept_by_policy(settings.policy)
        } else {
            (
                NameReason::NameTaken,
                "another object asks for it with a fault, so the live record stays; correct that one".into(),
            )
        }
    }

    /// The message goes on from "the change" or "its deletion".
    fn explain(&self, record: &Endpoint, status: Status, action: Action) -> Verdict {
        let settings = &self.inputs.config.settings;
        match status {
            Status::Due | Status::UnderWay => (NameReason::Pending, "is on its way to the provider".into()),
            Status::Failed(Failure::Outage) => {
                (NameReason::Pending, "waits for the provider, which takes no writes; it is tried again".into())
            }
            Status::Failed(Failure::NoZone) => {
                let cause = "had no effect, so the provider seems to have no zone for it";
                (NameReason::NoZone, format!("{cause}; change the name, or give the resource that zone"))
            }
            Status::Delayed => (NameReason::Held, format!("waits for {} s", settings.deletion_delay_seconds)),
            Status::Held(HoldReason::DryRun) => {
                (NameReason::Held, "is not made in a dry run; remove spec.dryRun".into())
            }
            Status::Held(HoldReason::Contested) => {
                let cause = "is not made for an hour, as another writer keeps changing the record back";
                (
                    NameReason::Contested,
                    format!("{cause}; stop that writer, then see: kubectl externaldns plan {}", settings.resource),
                )
            }
            Status::Held(reason) => (
                NameReason::Held,
                format!("waits for approval ({reason:?}); see: kubectl externaldns plan {}", settings.resource),
            ),
            Status::Failed(Failure::Rejected) => {
                let fix = match action {
                    Action::Delete => "it is tried again",
                    _ if record.dns_name.contains('_') => "many servers allow no _ in a host's name",
                    _ => "check the name and its targets",
                };
                (NameReason::Rejected, format!("was refused by the provider; {fix}"))
            }
            Status::Failed(Failure::Altered) => {
                let stored = self.inputs.zone.get(record).map(|row| &row.record);
                let (value, ttl) =
                    stored.map_or_else(Default::default, |stored| (stored.value(), stored.ttl.unwrap_or_default()));
                let kept = format!("was taken, but the provider keeps {value} with a TTL of {ttl} and its own options");
                (NameReason::NotApplied, format!("{kept}, so it is not written again; ask for what it keeps"))
            }
            Status::Failed(Failure::NotApplied) if action == Action::Delete => {
                (NameReason::NotApplied, "was taken by the provider, which still lists it; it is tried again".into())
            }
            Status::Failed(Failure::NotApplied) => {
                let fix = match self.inputs.config.provider.errors {
                    Errors::Logged => "it tells a refusal only to its log, so check the name and its targets",
                    _ => "check that it has the zone, and supports the type",
                };
                (NameReason::NotApplied, format!("was taken by the provider, which does not list it; {fix}"))
            }
        }
    }
}
