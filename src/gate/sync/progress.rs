//! What the last plan has to tell: the states of the names, an audit's findings, and the counts in the gate's report.

use std::collections::{BTreeMap, BTreeSet};

use super::{Figures, Save, health::ByType};
use crate::{
    gate::{
        model::{Change, Millis, SECOND},
        plan::{self, GateZones, Inputs, Memory, Plan, Status},
    },
    resource::{Finding, FindingKind, NameState, SharingTally, Tally, gate::Position},
};

/// A plan that writes is followed at once by one that reads back, and only that one reports the names. While writes
/// never stop, the states are still this fresh.
const OLDEST_STATES: Millis = 10 * SECOND;

#[derive(Default)]
pub(super) struct Progress {
    pub delayed: usize,
    pub under_way: usize,
    pub failed_orders: usize,
    pub unread_namespaces: BTreeSet<String>,
    pub tally: Option<Tally>,
    pub zones: Option<Vec<String>>,
    pub finding_counts: BTreeMap<FindingKind, u32>,
    pub sharing: Option<SharingTally>,
    /// These three are yet to be stored.
    states: Option<Vec<NameState>>,
    findings: Vec<Finding>,
    states_as_of: Option<Millis>,
    unreported_since: Option<Millis>,
}

fn count_types<'a>(types: impl Iterator<Item = &'a str>) -> ByType {
    let mut counts = BTreeMap::<&str, u32>::new();
    types.for_each(|record_type| *counts.entry(record_type).or_default() += 1);
    ByType::new(counts.into_iter().map(|(record_type, count)| (record_type.into(), count)).collect())
}

impl Progress {
    pub fn are_states_due(&mut self, is_writing: bool, now: Millis) -> bool {
        !is_writing || now - *self.unreported_since.get_or_insert(now) > OLDEST_STATES
    }

    pub fn report(
        &mut self,
        inputs: Inputs<'_>,
        (memory, plan): (&Memory, &Plan),
        in_flight: &[(&Change, Status)],
        figures: &mut Figures,
    ) {
        let Inputs { config, wanted, zone, orders, .. } = inputs;
        let is_one_of_several = config.settings.position != Position::Only;
        let own = if is_one_of_several { config.reported_zones(zone) } else { Vec::new() };
        let states =
            plan::states(inputs, memory, plan, in_flight, GateZones { own: &own, all: orders.zones.as_deref() });
        let mut tally = Tally::default();
        states.iter().for_each(|state| tally.count(state));
        figures.wanted = count_types(wanted.records().map(|record| &*record.record_type));
        figures.listed =
            count_types(zone.rows().iter().filter(|row| row.says.is_none()).map(|row| &*row.record.record_type));
        figures.published = count_types(states.iter().filter(|state| state.published).map(|state| &*state.record_type));
        self.findings = plan::findings(inputs, &memory.ledger, plan);
        self.finding_counts.clear();
        self.findings.iter().for_each(|found| *self.finding_counts.entry(found.finding).or_default() += 1);
        (self.zones, self.sharing) = (is_one_of_several.then_some(own), plan::sharing_tally(inputs));
        (self.tally, self.states, self.states_as_of) = (Some(tally), Some(states), Some(wanted.collected_at));
        self.unreported_since = None;
    }

    /// For a collection that has the same records as the one that was last planned.
    pub fn note_same_records(&mut self, collected_at: Millis) {
        if self.unreported_since.is_none() {
            self.states_as_of = Some(collected_at);
        }
    }

    pub fn take_news(&mut self) -> Save {
        let (states, findings) = (self.states.take(), std::mem::take(&mut self.findings));
        Save { states, findings, states_as_of: self.states_as_of.take(), ..Save::default() }
    }
}
