//! The invariants on what a gate says of the zone, and on what it does to ownership.

use external_dns_operator::{
    gate::{
        model::{
            Cause, Change, Endpoint, Millis, OWNED_RECORD, Registry, Request, SECOND,
            history::{Entry, Outcome},
        },
        sync::Save,
    },
    resource::gate::{GateFault, GateSettings},
};

use super::{
    invariants::{Invariants, has, is_owned},
    provider::{Provider, Records},
};

impl Invariants {
    /// Invariant 3, for verdicts.
    pub fn check_save(&mut self, save: &Save, provider: &Provider, settings: &GateSettings, now: Millis) {
        let records = provider.records();
        for state in
            save.states.iter().flatten().filter(|state| state.published && !self.touched.contains_key(&state.name))
        {
            let asked = Endpoint {
                targets: state.targets.clone().into(),
                set_identifier: state.set_identifier.clone(),
                ..Endpoint::new(&state.name, &state.record_type, "")
            };
            let is_in = |records: &Records| {
                let has_all = records.get(&asked.key()).is_some_and(|live| asked.values().is_subset(&live.values()));
                has(records, &asked) || (has_all && !state.members.is_empty())
            };
            let was_so = is_in(records) || is_in(provider.as_of(now - provider.lag()));
            assert!(was_so, "invariant 3: {} reads Published, and the zone lacks it", state.name);
        }
        let entries = save.pages.iter().flat_map(|page| &page.entries);
        for entry in entries.filter(|entry| entry.result == Outcome::Applied && self.applied.insert(entry.id.clone())) {
            entry.changes.iter().for_each(|change| Self::check_applied(entry, change, provider));
        }
        let Some(report) = &save.report else { return };
        let is_lost = matches!(report.fault, Some(GateFault::RecordsLost { .. }));
        assert!(!is_lost || !self.touched.is_empty(), "invariant 3: records read as lost, and nobody else deleted any");
        for record in records.values().filter(|record| report.purged && record.record_type != "TXT") {
            let is_exempt = settings.protects(&record.dns_name) || self.touched.contains_key(&record.dns_name);
            assert!(is_exempt || !is_owned(records, record, settings), "invariant 3: purged, and {record:?} is left");
        }
    }

    fn check_applied(entry: &Entry, change: &Change, provider: &Provider) {
        let later = provider.timeline.iter().rev().take_while(|(at, _)| *at >= entry.time - provider.lag());
        let mut zones = later.map(|(_, records)| &**records).chain([provider.as_of(entry.time - provider.lag())]);
        let is_made = |records: &Records| {
            change.after.iter().all(|new| has(records, new) || new.record_type == "MX" || new.member().is_some())
                && change.removed().all(|old| !records.contains_key(&old.key()))
        };
        assert!(zones.any(is_made), "invariant 3: {} reads Applied, and was never made", change.summary());
    }

    /// Invariant 12: another owner's ownership record is changed only by an order or a rename, and an unowned record
    /// gets one only so, or as part of the gate's own write.
    pub(super) fn check_ownership(&self, request: &Request, provider: &Provider, settings: &GateSettings) {
        let registry = Registry::new(settings);
        for old in request.update_old.iter().chain(&request.delete) {
            let (Some(name), Some(ownership)) = (old.label(OWNED_RECORD), registry.read(old)) else { continue };
            let is_journalled = |change: &Change| {
                change.transfer.is_some() && (change.cause == Cause::Rename || self.is_ordered(change))
            };
            let is_allowed = ownership.other_owner.is_none()
                || self.transfers.get(name).is_some_and(|all| all.iter().any(is_journalled));
            assert!(is_allowed, "invariant 12: {old:?} is another's, and is changed");
        }
        for new in request.create.iter().filter(|new| registry.read(new).is_some()) {
            let name = new.label(OWNED_RECORD).unwrap();
            let is_hand_made = !self.written.contains_key(name)
                && self.touched.get(name).is_some_and(|at| *at < provider.listed_as_of - SECOND)
                && request.written().all(|record| record.dns_name != name)
                && provider
                    .records()
                    .values()
                    .any(|record| record.dns_name == name && !is_owned(provider.records(), record, settings));
            let is_allowed = !is_hand_made || self.transfers.contains_key(name) || self.is_journalled(name);
            assert!(is_allowed, "invariant 12: {name} is taken without an order");
        }
    }
}
