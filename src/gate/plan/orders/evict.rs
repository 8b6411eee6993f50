//! The changes that drop a member's addresses from shared names, and those that let it back.

use super::{Draft, adopt::Giver};
use crate::{
    gate::{
        model::{Action, Cause, Change, Endpoint, Row, SOURCE, Transfer, claim},
        plan::{Inputs, sharing::Share},
    },
    resource::order::{Order, OtherOwner},
};

/// People are shown the member's claim, which is what leaves the answer.
fn eviction(name: &str, member: &str, share: &Share<'_>) -> Transfer {
    let note = claim::eviction(name, member);
    let claimed = share.claims_of(member).next().map(|row| row.record.clone());
    let stands = claimed.is_some();
    let shown = claimed
        .unwrap_or_else(|| Endpoint { targets: [].into(), ..Endpoint::new(name, "A", "") }.as_claim(member, false));
    Transfer { stands, ..Transfer::of(Action::Delete, shown, Vec::new(), vec![note]) }
}

pub(super) fn draft(order: &Order, member: &str, inputs: Inputs<'_>) -> Draft {
    let (Inputs { config, zone, .. }, mut draft) = (inputs, Draft::default());
    let holder = OtherOwner { id: member.into(), affixes: None };
    let giver = Giver::new(Some(&holder), inputs);
    for name in zone.shared_names().filter(|name| config.settings.shares(name) && order.selects(name)) {
        let share = Share::of(name, inputs);
        let is_held =
            |record: &Endpoint| zone.get(record).is_none_or(Row::is_union) && !giver.rows(record, inputs).is_empty();
        let records = ["A", "AAAA"].map(|record_type| Endpoint::new(name, record_type, "")).into_iter().filter(is_held);
        let takeover = |record: Endpoint| {
            let listed = zone.get(&record).map(|row| row.record.clone());
            let stands = listed.is_some();
            giver.transfer(listed.unwrap_or(record).with_label(SOURCE, claim::UNION), stands, inputs)
        };
        let mut changes: Vec<Change> =
            records.filter_map(takeover).map(|one| Change::transferring(one, Cause::Sharing)).collect();
        if share.has_part(member) && !share.is_evicted(member) {
            changes.insert(0, Change::transferring(eviction(name, member, &share), Cause::Eviction));
        }
        if share.members().any(|other| other != member) {
            changes.into_iter().for_each(|change| draft.add(change, inputs));
        } else if !changes.is_empty() {
            draft.leave_out(name, "no other member has an address for it, so the last addresses stay");
        }
    }
    draft.note_idle_hosts(order, "the resource does not share it with that member, or has evicted the member already");
    draft
}

pub(super) fn draft_readmission(order: &Order, member: &str, inputs: Inputs<'_>) -> Draft {
    let mut draft = Draft::default();
    for name in inputs.zone.shared_names().filter(|name| inputs.config.settings.shares(name) && order.selects(name)) {
        let share = Share::of(name, inputs);
        if share.is_evicted(member) {
            draft.add(Change::transferring(eviction(name, member, &share).reversed(), Cause::Eviction), inputs);
        }
    }
    draft.note_idle_hosts(order, "that member is not evicted from it");
    draft
}
