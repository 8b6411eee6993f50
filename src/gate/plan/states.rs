//! The state of every name: what became of it, why, and what to do about it.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::{
    Inputs, Memory, Plan, Status, Verdict, compare, desired::Desired, sharing::Share, writes::ownership_names,
    zones::Cuts,
};
use crate::{
    gate::model::{Action, Cause, Change, Endpoint, Row},
    names::{FlawKind, Flawed, domains::DomainFilter},
    resource::{NameReason, NameState, domains::covers, gate::Position},
};

/// With several gates, each speaks only for the names in its own zones.
#[derive(Clone, Copy)]
pub struct GateZones<'a> {
    pub own: &'a [String],
    /// Those of every gate of the resource, once each has reported.
    pub all: Option<&'a [String]>,
}

pub(super) struct Judge<'a> {
    pub inputs: Inputs<'a>,
    pub memory: &'a Memory,
    pub plan: &'a Plan,
    zones: GateZones<'a>,
    pub cuts: Cuts<'a>,
    /// By name, the changes that are planned, in flight, or held and skipped.
    changes: HashMap<String, Vec<(&'a Change, Status)>>,
}

fn state_of(record: &Endpoint, source: Option<&str>, (reason, message): Verdict) -> NameState {
    NameState {
        name: record.name(),
        record_type: record.record_type.to_string(),
        set_identifier: record.asked_set().into(),
        targets: record.full_targets(),
        ttl: record.ttl,
        source: source.map(str::to_owned),
        wanted: false,
        published: reason == NameReason::Published,
        reason,
        message,
        shared: false,
        warning: None,
        delayed: false,
        indirect: record.is_indirect(),
        members: Vec::new(),
        is_quiet: false,
    }
}

/// The state of each wanted record, of each that was refused, and of those that only the zone has.
pub fn states(
    inputs: Inputs<'_>,
    memory: &Memory,
    plan: &Plan,
    in_flight: &[(&Change, Status)],
    zones: GateZones<'_>,
) -> Vec<NameState> {
    let planned = plan.changes.iter().map(|planned| (&planned.change, planned.status)).chain(in_flight.iter().copied());
    let held = memory.ledger.holds.listed().filter(|hold| plan.skipped.contains(&hold.change.name()));
    let mut changes = HashMap::<_, Vec<_>>::new();
    for (change, status) in planned.chain(held.map(|hold| (&hold.change, Status::Held(hold.reason)))) {
        changes.entry(change.name()).or_default().push((change, status));
    }
    let cuts = Cuts::new(inputs.config, inputs.zone);
    let (judge, remembered) = (Judge { inputs, memory, plan, zones, cuts, changes }, memory.ledger.names());
    let (mut states, mut awaited) = (Vec::new(), HashSet::new());
    for name in plan.rest.other_names(inputs, &remembered) {
        let (mut desired, first) = (Desired::of(name, inputs, &memory.known), states.len());
        let asked = if memory.ledger.pins.has(name) { judge.pinned_asks(&desired) } else { Vec::new() };
        memory.ledger.pins.apply(&mut desired, inputs.config);
        if inputs.config.settings.purge {
            (desired.candidates, desired.refused) = Default::default();
        }
        let unlisted = desired.records().filter(|record| inputs.zone.get(record).is_none());
        awaited.extend(unlisted.flat_map(|record| ownership_names(record, inputs.config, inputs.zone)));
        judge.wanted_records(&desired, &mut states);
        judge.unwanted_records(&desired, &mut states);
        let is_told = |ask: &NameState| states[first..].iter().any(|state| state.wanted && state.source == ask.source);
        states.extend(asked.into_iter().filter(|ask| !is_told(ask)).collect_vec());
        if inputs.zone.is_shared(name) {
            let share = Share::of(name, inputs);
            for state in &mut states[first..] {
                (state.members, state.warning) = (share.described(), share.warning());
                state.indirect |= desired.unshared.iter().any(Endpoint::is_indirect);
            }
        }
    }
    let at_rest = plan.rest.records(inputs);
    let at_rest =
        at_rest.map(|record| NameState { wanted: true, ..state_of(record, record.source(), judge.listed(record)) });
    let (others, mut states) = (states, Vec::with_capacity(inputs.wanted.asks.len()));
    states.extend(at_rest.merge_by(others, |a, b| a.name <= b.name));
    for Flawed { source, flaw, .. } in inputs.wanted.uncollected.iter().filter(|_| !inputs.config.settings.purge) {
        let record = Endpoint { dns_name: flaw.name.clone(), ..Endpoint::default() };
        let reason = if flaw.kind == FlawKind::NoTarget { NameReason::NoTarget } else { NameReason::Filtered };
        let is_foreign = !inputs.config.filter.matches(&flaw.name);
        let is_quiet = is_foreign || flaw.kind == FlawKind::Filtered { is_mistake: false };
        let reason = if is_foreign { NameReason::Filtered } else { reason };
        states.push(NameState { is_quiet, ..state_of(&record, Some(source), (reason, flaw.message.clone())) });
    }
    for Flawed { source, flaw, .. } in inputs.wanted.flaws.iter().filter(|_| !inputs.config.settings.purge) {
        let record = Endpoint { dns_name: flaw.name.clone(), ..Endpoint::default() };
        let verdict = (NameReason::InvalidName, flaw.message.clone());
        states.push(NameState { wanted: true, ..state_of(&record, Some(source), verdict) });
    }
    // Those of a write in flight, or of one that is being completed, are about to go or to get their record.
    let written = in_flight.iter().flat_map(|(change, _)| change.records());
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
        let text = warnings.map(|warning| &warning.message).chain(&state.warning).join(". Also, ");
        state.warning = Some(text).filter(|text| !text.is_empty());
    }
    states.into_iter().filter_map(|state| judge.if_own_zone(state)).collect()
}

impl Judge<'_> {
    pub fn changes_of(&self, name: &str) -> impl Iterator<Item = (&Change, Status)> {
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
                (state.published, (state.reason, state.message)) = (false, self.pinned());
            }
            state.delayed = state.reason == NameReason::Held && self.is_only_delayed(desired.name);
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
        let deletes = |(change, _): &(&Change, Status)| {
            (change.action() == Action::Delete && change.cause != Cause::Sharing) || change.cause == Cause::Handover
        };
        for (change, status) in self.changes_of(name).filter(deletes) {
            for record in &change.before {
                let (reason, outcome) = self.explain(record, status, Action::Delete);
                let message = format!("{}, and its deletion {outcome}", change.cause_in_words());
                let delayed = status == Status::Delayed;
                states.push(NameState { delayed, ..state_of(record, record.source(), (reason, message)) });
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
        if state.is_uncollected() {
            return Some(NameState { reason: NameReason::Filtered, is_quiet: true, ..state });
        }
        let mut filter = DomainFilter::new(&settings.domains, Vec::new());
        filter.is_discreet = config.filter.is_discreet;
        filter.set_zones(all.to_vec());
        filter.obstacle(&state.name).map(|(reason, message)| NameState { reason, message, ..state })
    }

    fn is_only_delayed(&self, name: &str) -> bool {
        !self.changes_of(name).any(|(_, status)| matches!(status, Status::Held(_)))
    }

    /// For the objects that ask for a pinned name, which the pin may not name.
    fn pinned_asks(&self, desired: &Desired<'_>) -> Vec<NameState> {
        let state = |record: &Endpoint| NameState { wanted: true, ..state_of(record, record.source(), self.pinned()) };
        desired.records().filter(|_| !self.inputs.config.settings.purge).map(state).collect()
    }

    fn pinned(&self) -> Verdict {
        let release = format!("kubectl externaldns undo {} --release", self.inputs.config.settings.resource);
        (NameReason::Pinned, format!("an undo or a restore keeps it as it was; change the object, or run: {release}"))
    }
}
