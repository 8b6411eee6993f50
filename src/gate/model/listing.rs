//! One answer of the provider, as what it changes in the zone that the gate has.

use super::{Millis, RecordList, Row, Zone};
use crate::resource::providers::Behaviour;

pub struct Listing {
    /// For each row of the zone, whether it is confirmed and is listed again with the same bytes.
    pub(super) unchanged: Vec<bool>,
    /// The other records, in the order of their keys.
    pub(super) rows: Vec<Row>,
    pub(super) began: Millis,
    pub(super) ended: Millis,
}

impl Listing {
    /// It is only for this zone, as that is now.
    pub fn read(
        mut list: RecordList,
        zone: &Zone,
        provider: &Behaviour,
        (began, ended): (Millis, Millis),
    ) -> serde_json::Result<Self> {
        // NS records are always decoded, for `has_servers`.
        let is_unchanged = |row: &Row| {
            row.is_confirmed() && row.twins.is_empty() && row.record.record_type != "NS" && list.remove(row.digest)
        };
        let (mut unchanged, mut rows): (Vec<bool>, _) = (zone.rows().iter().map(is_unchanged).collect(), Vec::new());
        for listed in list.records() {
            let (digest, record) = listed?;
            rows.extend(provider.lists(&record.record_type).then(|| Row::new(record, digest, provider)));
        }
        // A record that gets a twin has changed.
        for index in 0..rows.len() {
            let mut places = zone.range(rows[index].name());
            if let Some(place) = places.find(|at| unchanged[*at] && zone.rows()[*at].order(&rows[index]).is_eq()) {
                unchanged[place] = false;
                rows.push(zone.rows()[place].as_listed());
            }
        }
        rows.sort_unstable_by(|a, b| a.order(b).then_with(|| a.record.content().cmp(&b.record.content())));
        rows.dedup_by(|twin, first| {
            let is_twin = twin.order(first).is_eq();
            if is_twin && twin.record != first.record {
                first.twins = first.twins.iter().cloned().chain([std::mem::take(&mut twin.record)]).collect();
            }
            is_twin
        });
        Ok(Self { unchanged, rows, began, ended })
    }

    pub fn has_servers(&self, zone: &str) -> bool {
        self.rows.iter().any(|row| row.record.record_type == "NS" && row.name() == zone)
    }
}
