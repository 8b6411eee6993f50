//! The changes that remove leftovers: the resource's own, or all of a departed owner.

use itertools::Itertools;

use super::{Draft, adopt::Giver};
use crate::{
    gate::{
        model::{Action, Cause, Change, Endpoint, Row, Transfer, claim},
        plan::{Inputs, Ledger, Memory, audit, compare, sharing::Share},
    },
    resource::order::{Order, OtherOwner},
};

/// Why a record of this name stays, whoever has left it.
fn reason_to_keep(name: &str, row: &Row, inputs: Inputs<'_>, ledger: &Ledger) -> Option<&'static str> {
    let share = Share::of(name, inputs);
    if row.record.member().is_some_and(|member| share.is_evicted(member)) && !row.has_our_id() {
        None
    } else if inputs.config.settings.protects(name) {
        Some("it is in spec.safety.protect")
    } else if audit::is_unwanted(row, inputs, ledger) {
        None
    } else if audit::is_asked(name, inputs, ledger) {
        Some(if row.record.member().is_some() {
            "the resource shares it; evict the member first"
        } else {
            "the resource wants it; adopt it instead"
        })
    } else {
        let owner = row.ownership().map(|ownership| inputs.config.registry.owner_in(ownership));
        (row.is_union() && share.members().any(|member| Some(member) != owner)).then_some("other members share it")
    }
}

/// For a transfer that has not begun.
pub(super) fn is_still_left_over(transfer: &Transfer, inputs: Inputs<'_>, ledger: &Ledger) -> bool {
    let Some(row) = inputs.zone.find(&transfer.record) else { return true };
    let owner = row.ownership().map(|ownership| inputs.config.registry.owner_in(ownership));
    let name = if row.says.is_some() { audit::lost_record(row, inputs) } else { Some(row.name().into()) };
    owner.is_none_or(|owner| Some(owner) == transfer.owner_before.as_deref())
        && name.is_some_and(|name| reason_to_keep(&name, row, inputs, ledger).is_none())
}

/// A record's ownership records, if the record is that owner's.
fn ownership_of<'a>(row: &Row, giver: &Giver<'_>, inputs: Inputs<'a>) -> Option<Vec<&'a Row>> {
    let (record, rows) = (&row.record, giver.rows(&row.record, inputs));
    // An untyped one would also speak for a mail record that a person has made beside the address.
    let is_typed = giver.registry.record_of(rows.first()?.name()).is_some_and(|(_, named)| named.is_some());
    (!row.has_our_id() && (is_typed || ["A", "CNAME"].contains(&record.record_type.as_str()))).then_some(rows)
}

pub(super) fn draft(order: &Order, other: Option<&OtherOwner>, inputs: Inputs<'_>, memory: &Memory) -> Draft {
    let (Inputs { config, zone, .. }, Memory { ledger, known, .. }) = (inputs, memory);
    let (owner, giver) = (other.map_or(&config.settings.owner, |other| &other.id), Giver::new(other, inputs));
    let mut draft = Draft::default();
    for row in zone.rows() {
        let is_its = row.ownership().is_some_and(|ownership| config.registry.owner_in(ownership) == owner);
        let name = if row.says.is_some() {
            audit::lost_record(row, inputs).filter(|_| is_its)
        } else {
            Some(row.name().into())
        };
        let Some(name) = name.filter(|name| order.selects(name) && config.filter.matches(name)) else { continue };
        let (record, rest): (Endpoint, Vec<&Row>) = match other {
            _ if row.says.is_some() => {
                (row.as_ownership_of(&Endpoint::new(&name, "", ""), config.provider), Vec::new())
            }
            Some(_) if row.record.member() == Some(owner) => {
                (row.record.clone(), Vec::from_iter(zone.find(&claim::eviction(&name, owner))))
            }
            Some(_) => {
                let Some(rows) = ownership_of(row, &giver, inputs) else { continue };
                (row.record.clone(), rows)
            }
            None if audit::is_unwanted(row, inputs, ledger) => {
                let rows = zone.ownership_rows(&row.record, &config.registry).into_iter();
                let rows = rows.filter(|own| own.has_our_id() && own.users <= 1).collect_vec();
                (compare::as_written(row, &row.record, inputs, known), rows)
            }
            None => continue,
        };
        if let Some(cause) = reason_to_keep(&name, row, inputs, ledger) {
            draft.leave_out(&name, cause);
        } else if draft.is_settled(&name, true, inputs) {
            let listed = |own: &Row| {
                if own.says.is_some() { own.as_ownership_of(&record, config.provider) } else { own.record.clone() }
            };
            let old = [record.clone()].into_iter().chain(rest.into_iter().map(listed)).collect();
            let transfer = Transfer { stands: false, ..Transfer::of(Action::Delete, record, old, Vec::new()) };
            draft.add(Change::transferring(transfer.between(Some(owner), None), Cause::Clean), inputs);
        }
    }
    draft
}
