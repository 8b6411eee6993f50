//! Noticing that most owned records have gone from the listing. Wrong credentials or filters look like that, and the
//! gate would then create every record again, somewhere else.

use serde::{Deserialize, Serialize};

use super::{Ids, Known, ledger::timestamp};
use crate::{
    gate::model::{Millis, Row, SECOND, Zone},
    resource::{
        HoldReason, Plan,
        gate::{GateFault, GateSettings},
    },
};

/// Of fewer records, losing most is ordinary.
const FEWEST_RECORDS: usize = 4;
/// The fewest seconds for which a loss must last before it is accepted.
const SHORTEST_WAIT: i64 = 30;

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Loss {
    /// The known records that were ours in the last listing that was accepted.
    pub owned: usize,
    /// Format 1 stored it under this name.
    #[serde(rename = "doubt")]
    open: Option<OpenLoss>,
    #[serde(flatten, skip_serializing)]
    pub format_1: super::migration::Format1Zone,
}

#[derive(Clone, Debug, Deserialize, Serialize, PartialEq)]
struct OpenLoss {
    id: String,
    /// In Unix seconds.
    since: i64,
    found: usize,
    approved: bool,
}

impl Loss {
    /// Returns whether it has waited for that.
    pub fn approve(&mut self, id: &str) -> bool {
        self.open.as_mut().is_some_and(|loss| loss.id == id && !std::mem::replace(&mut loss.approved, true))
    }

    /// Records that only have our owner id are another cluster's to delete or to rename.
    pub fn count(&mut self, zone: &Zone, known: &Known) {
        self.owned = zone.owned().filter(|row| known.has_key(row.fingerprint().key)).count();
    }

    pub fn plan(&self) -> Option<Plan> {
        let loss = self.open.as_ref().filter(|loss| !loss.approved)?;
        Some(Plan {
            id: loss.id.clone(),
            reason: HoldReason::RecordsLost,
            since: timestamp(loss.since),
            create: u32::try_from(self.owned.saturating_sub(loss.found)).unwrap_or(u32::MAX),
            update: 0,
            delete: 0,
            unlisted: None,
            examples: Vec::new(),
        })
    }

    /// Whether the zone may be planned from. `removals` are the records that the gate itself may have taken away.
    ///
    /// A loss is accepted once a person says so, or once it has lasted while the provider still lists something.
    pub fn check(
        &mut self,
        (zone, known): (&Zone, &Known),
        removals: usize,
        settings: &GateSettings,
        (now, ids): (Millis, &mut Ids),
    ) -> Result<bool, GateFault> {
        // A record whose ownership has moved is not lost.
        let is_left = |row: &&Row| row.says.is_none() && (row.is_ours() || known.has_key(row.fingerprint().key));
        let left = || zone.rows().iter().filter(is_left);
        let (expected, found, now) = (self.owned.saturating_sub(removals), left().count(), now / SECOND);
        let is_loss = |found: usize| expected >= FEWEST_RECORDS && found * 2 < expected;
        let earlier = self.open.take();
        if is_loss(found) {
            let fresh = || OpenLoss { id: ids.next_id(), since: now, found, approved: false };
            let loss = earlier.filter(|loss| loss.found == found).unwrap_or_else(fresh);
            let has_lasted = now - loss.since >= settings.deletion_delay_seconds.max(SHORTEST_WAIT);
            if !(loss.approved || (has_lasted && !zone.rows().is_empty())) {
                self.open = Some(loss);
                return Err(GateFault::RecordsLost { expected, found });
            }
        } else if is_loss(left().filter(|row| !row.is_missing()).count()) {
            // It takes a second listing to tell a loss from a transfer that was cut short.
            return Ok(false);
        }
        self.count(zone, known);
        Ok(true)
    }
}
