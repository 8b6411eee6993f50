//! Whether a listing can be true, and what it shows of the last batch.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Ledger, Step, timestamp};
use crate::{
    gate::{
        change::{Action, Change},
        endpoint::Endpoint,
        listing::{Listing, Row},
    },
    resource::{HoldReason, Plan, gate::GateFault},
};

/// Of fewer records, losing most is ordinary.
const FEWEST_FOR_DOUBT: usize = 4;
/// The fewest seconds for which a loss must last before it is believed.
const SHORTEST_DOUBT: i64 = 30;
/// Seconds for which the record that a replacement took away is put back, if that keeps failing.
const RESTORE_PATIENCE: i64 = 3600;

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Zone {
    /// In the last listing that was believed.
    pub owned: usize,
    /// How many of those the last plan may have removed.
    removing: usize,
    /// How many it may have added.
    adding: usize,
    doubt: Option<Doubt>,
    /// By id, the replacements that are not known to have left a record.
    replacing: BTreeMap<String, Replacement>,
}

#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
struct Doubt {
    id: String,
    since: i64,
    found: usize,
    approved: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
struct Replacement {
    at: i64,
    old: Vec<Endpoint>,
    marks: Vec<Endpoint>,
    new: Vec<Endpoint>,
    new_marks: Vec<Endpoint>,
    /// BIND gets the creation first, and drops it beside the old record. So it is tried once more, alone.
    retried: bool,
}

impl Zone {
    pub fn approve(&mut self, id: &str) {
        self.doubt.iter_mut().filter(|doubt| doubt.id == id).for_each(|doubt| doubt.approved = true);
    }

    pub fn expect(&mut self, now: i64, due: &[(String, Change)]) {
        let removals = due.iter().filter(|(_, change)| change.replaces || change.action() == Action::Delete);
        self.removing = removals.map(|(_, change)| change.before.len()).sum();
        self.adding = due.iter().filter(|(_, change)| change.action() == Action::Create).count();
        for (id, change) in due.iter().filter(|(_, change)| change.replaces) {
            let (old, marks) = (change.before.clone(), change.marks_before.clone());
            let (new, new_marks) = (change.after.clone(), change.marks_after.clone());
            self.replacing.insert(id.clone(), Replacement { at: now, old, marks, new, new_marks, retried: false });
        }
    }

    pub fn plan(&self) -> Option<Plan> {
        let doubt = self.doubt.as_ref().filter(|doubt| !doubt.approved)?;
        Some(Plan {
            id: doubt.id.clone(),
            reason: HoldReason::RecordsLost,
            since: timestamp(doubt.since),
            create: u32::try_from(self.owned.saturating_sub(doubt.found)).unwrap_or(u32::MAX),
            update: 0,
            delete: 0,
            unlisted: None,
            examples: Vec::new(),
        })
    }

    /// A loss is believed once a person says so, or once it has lasted while the provider still lists something.
    fn check_loss(&mut self, step: &Step<'_>, found: usize, lists_nothing: bool) -> Result<(), GateFault> {
        let expected = self.owned.saturating_sub(self.removing);
        let earlier = self.doubt.take();
        if expected < FEWEST_FOR_DOUBT || found * 2 >= expected {
            return Ok(());
        }
        let fresh = || Doubt { id: step.fresh_id.clone(), since: step.now, found, approved: false };
        let doubt = earlier.filter(|doubt| doubt.found == found).unwrap_or_else(fresh);
        let has_lasted = step.now - doubt.since >= step.settings.deletion_delay_seconds.max(SHORTEST_DOUBT);
        if doubt.approved || (has_lasted && !lists_nothing) {
            return Ok(());
        }
        self.doubt = Some(doubt);
        Err(GateFault::RecordsLost { expected, found })
    }
}

impl Ledger {
    pub fn has_seen_zone_of(&self, other: &Self) -> bool {
        self.zone == other.zone
    }

    /// Says whether the planner may see this listing. Returns the records to create, for replacements that failed
    /// half way.
    pub fn believe(&mut self, step: &Step<'_>, listing: &Listing) -> Result<Vec<Change>, GateFault> {
        if let Some(zone) = listing.missing_zone(step.settings) {
            return Err(GateFault::ZoneNotListed(zone.clone()));
        }
        let owned = listing.owned().count();
        self.zone.check_loss(step, owned, listing.rows().is_empty())?;
        // It has made all of them itself, so there is no stranger's record to meet.
        self.contacted |= self.zone.owned == 0 && (1..=self.zone.adding).contains(&owned) && step.settings.deletes();
        self.zone.owned = owned;
        self.holds.note_listing(step.now, |key| listing.get(key).is_some_and(Row::is_ours));

        self.zone.replacing.retain(|_, replacement| {
            let mut records = replacement.old.iter().chain(&replacement.new);
            step.now - replacement.at < RESTORE_PATIENCE && !records.any(|record| listing.has(record))
        });
        if step.settings.dry_run || step.settings.purge {
            self.zone.replacing.clear();
        }
        let those = |records: &[Endpoint], that_exist: bool| {
            records.iter().filter(|record| listing.has(record) == that_exist).cloned().collect()
        };
        let mend = |(id, Replacement { old, marks, new, new_marks, retried, .. }): (&String, &mut Replacement)| {
            if !std::mem::replace(retried, true) {
                return Change { after: new.clone(), marks_after: those(new_marks, false), ..Change::default() };
            }
            self.waiting.insert(id.clone(), step.now);
            let mut stray = new_marks.clone();
            stray.retain(|mark| marks.iter().all(|kept| kept.key() != mark.key()));
            Change {
                after: old.clone(),
                marks_after: those(marks, false),
                marks_before: those(&stray, true),
                ..Change::default()
            }
        };
        Ok(self.zone.replacing.iter_mut().map(mend).collect())
    }
}
