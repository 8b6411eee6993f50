//! The names that are at rest: listed as they are wanted, with their ownership, and with nothing pending.
//!
//! Nearly all are, so a plan and its states pass them by. This is only a shortcut. It must leave to the planner each
//! name for which that would change anything, or would give another state than that of a listed record.

use itertools::Itertools;

use super::{Inputs, Memory, desired::alias_loop, known::Knowledge, wanted::Ask};
use crate::{
    gate::model::{Endpoint, Row},
    resource::providers::Behaviour,
};

/// For each ask of the wanted set and each row of the zone, whether its name is at rest.
#[derive(Default)]
pub(super) struct Rest {
    asks: Vec<bool>,
    rows: Vec<bool>,
}

/// It reads only the two records, the row's owner and the provider's behaviour.
fn is_listed_as_wanted(record: &Endpoint, row: &Row, provider: &Behaviour) -> bool {
    record.dns_name == row.name()
        && record.has_key_of(&row.record)
        && row.copies().count() == 1
        && record.is_met_by(&row.record, provider)
        && record.is_alias() == row.record.is_alias()
        && record.ttl.is_none_or(|ttl| row.record.ttl == Some(ttl))
        && !provider.hides_priority(&record.record_type)
        && !record.has_surplus_targets(provider)
        && row.is_ours()
        && row.source() == record.source()
}

fn needs_nothing(ask: &Ask, row: &Row, known: Option<&Knowledge>, inputs: Inputs<'_>, memory: &Memory) -> bool {
    let (Inputs { config, wanted, zone, .. }, record) = (inputs, &*ask.record);
    ask.fault.is_none()
        && row.has_settled_ownership
        && row.matches(&ask.record, || is_listed_as_wanted(record, row, config.provider))
        && config.covers(&record.dns_name, &record.record_type)
        && (wanted.warnings.is_empty() || wanted.warnings_of(record.source(), &record.dns_name).next().is_none())
        && alias_loop(record, zone).is_none()
        && known.is_some_and(|known| known.fits(record, row, config.provider))
        && !memory.ledger.origins.has_asker(row)
}

/// `asks` and `rows` are all that one name has.
fn is_at_rest(asks: &[Ask], rows: &[Row], known: &[Option<&Knowledge>], inputs: Inputs<'_>, memory: &Memory) -> bool {
    let (settings, records) =
        (&inputs.config.settings, || rows.iter().zip(known).filter(|(row, _)| row.says.is_none()));
    let can_stand_together = || {
        asks.iter().map(|ask| ask.record.source()).all_equal()
            && asks.iter().all(|ask| ask.record.record_type != "CNAME")
    };
    !settings.purge
        && !settings.shares(&asks[0].record.dns_name)
        && records().count() == asks.len()
        && rows.iter().all(Row::is_confirmed)
        && (asks.len() == 1 || can_stand_together())
        && asks.iter().zip(records()).all(|(ask, (row, known))| needs_nothing(ask, row, *known, inputs, memory))
}

impl Rest {
    /// `busy` are the names that have steps of their own in this plan.
    pub fn find<'a>(inputs: Inputs<'a>, memory: &Memory, busy: impl Iterator<Item = &'a String>) -> Self {
        let Inputs { config, wanted, zone, .. } = inputs;
        let mut rest = Self { asks: Vec::with_capacity(wanted.asks.len()), rows: vec![false; zone.rows().len()] };
        let (known, mut next) = (memory.known.of_rows(zone), 0);
        for asks in wanted.asks.chunk_by(Ask::has_name_of) {
            // Both lists are in one order, so a name's rows mostly follow those of the name before.
            let count = zone.rows()[next..].iter().take_while(|row| row.name_hash == asks[0].name_hash).count();
            let rows = if count > 0 { next..next + count } else { zone.range(&asks[0].record.dns_name) };
            next = next.max(rows.end);
            let is_at_rest = !config.plans_every_name
                && is_at_rest(asks, &zone.rows()[rows.clone()], &known[rows.clone()], inputs, memory);
            rest.asks.extend(asks.iter().map(|_| is_at_rest));
            rest.rows[rows].fill(is_at_rest);
        }
        let remembered = memory.ledger.names();
        let pending = busy.chain(inputs.names_in_flight).map(String::as_str).chain(zone.shared_names());
        pending.for_each(|name| rest.leave_out(name, inputs));
        remembered.iter().for_each(|name| rest.leave_out(name, inputs));
        rest
    }

    fn leave_out(&mut self, name: &str, inputs: Inputs<'_>) {
        self.asks[inputs.wanted.range(name)].fill(false);
        self.rows[inputs.zone.range(name)].fill(false);
    }

    /// The wanted records at rest, in order.
    pub fn records<'a>(&self, inputs: Inputs<'a>) -> impl Iterator<Item = &'a Endpoint> {
        inputs.wanted.records().zip(&self.asks).filter(|(_, is_at_rest)| **is_at_rest).map(|(record, _)| record)
    }

    /// The zone's rows, each with whether its name is at rest.
    pub fn rows<'a>(&self, inputs: Inputs<'a>) -> impl Iterator<Item = (&'a Row, bool)> {
        inputs.zone.rows().iter().zip(self.rows.iter().copied())
    }

    /// Every other name that is asked for, owned, shared or `remembered`, in order.
    pub fn other_names<'a>(&self, inputs: Inputs<'a>, remembered: &'a [String]) -> impl Iterator<Item = &'a str> {
        let asked = inputs.wanted.records().zip(&self.asks).filter(|(_, is_at_rest)| !**is_at_rest);
        let owned = self.rows(inputs).filter(|(row, is_at_rest)| !is_at_rest && row.says.is_none() && row.is_ours());
        let names = asked.map(|(record, _)| record.dns_name.as_str()).merge(owned.map(|(row, _)| row.name()));
        names.merge(inputs.zone.shared_names()).merge(remembered.iter().map(String::as_str)).dedup()
    }
}
