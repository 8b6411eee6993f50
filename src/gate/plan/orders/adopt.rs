//! The changes that take records, and those that let them go.

use itertools::Itertools;

use super::Draft;
use crate::{
    gate::{
        model::{Action, Cause, Change, Endpoint, Registry, Row, SOURCE, Transfer, claim},
        plan::{Inputs, Known, audit, compare, desired::Desired, writes},
    },
    resource::order::{Order, OtherOwner},
    syntax::text::quoted,
};

/// Whose ownership records are taken, and how that owner names them.
pub(super) struct Giver<'a> {
    owner: Option<&'a str>,
    pub registry: Registry,
}

impl<'a> Giver<'a> {
    pub fn new(from: Option<&'a OtherOwner>, inputs: Inputs<'_>) -> Self {
        let ours = &inputs.config.registry;
        let affixes = from.and_then(|from| from.affixes.as_ref());
        let registry = affixes.map_or_else(|| ours.clone(), |affixes| ours.naming_by(affixes, None));
        Self { owner: from.map(|from| from.id.as_str()), registry }
    }

    /// Its ownership records of a record. It has none if another owner's decides.
    pub fn rows<'z>(&self, record: &Endpoint, Inputs { config, zone, .. }: Inputs<'z>) -> Vec<&'z Row> {
        let is_theirs = |row: &&Row| row.says.as_ref().map(|says| self.registry.owner_in(says)) == self.owner;
        let [theirs, ours] = [&self.registry, &config.registry].map(|registry| zone.ownership_rows(record, registry));
        if [&theirs, &ours].iter().filter_map(|rows| rows.first()).any(|row| !is_theirs(row) && !row.has_our_id()) {
            return Vec::new();
        }
        let rows = theirs.into_iter().chain(ours).filter(|row| is_theirs(row) && !(row.has_our_id() && row.is_needed));
        rows.unique_by(|row| row.name()).collect()
    }

    /// `record` has the labels that its ownership is to have. There is none if its ownership record has no place.
    pub fn transfer(&self, record: Endpoint, stands: bool, inputs: Inputs<'_>) -> Option<Transfer> {
        let (Inputs { config, zone, .. }, record) = (inputs, inputs.config.registry.owned(record));
        let rows = self.rows(&record, inputs);
        let new = |name: String| match zone.ownership_row(&name, &record.set_identifier) {
            Some(row) if rows.iter().any(|old| std::ptr::eq(*old, row)) => config.registry.record(&name, &record),
            Some(row) => row.has_our_id().then(|| row.as_ownership_of(&record, config.provider)),
            None => config.registry.record(&name, &record).filter(|_| !writes::is_taken(&name, &record, zone)),
        };
        let mut new = writes::ownership_names(&record, config, zone).into_iter().map(new).collect_vec();
        let deciding = new.pop()??;
        let new = new.into_iter().flatten().chain([deciding]).collect_vec();
        // An untyped one may stand for a record that stays theirs.
        let is_retired = |row: &&Row| row.users <= 1 || new.iter().any(|new| new.dns_name == row.name());
        let old =
            rows.into_iter().filter(is_retired).map(|row| row.as_ownership_of(&record, config.provider)).collect();
        let transfer = Transfer { stands, ..Transfer::of(Action::Adopt, record, old, new) };
        Some(transfer.between(self.owner, Some(&config.settings.owner)))
    }
}

/// A listed record with the labels of a wanted one, and with its options that are never listed.
fn as_taken(row: &Row, wanted: &Endpoint, inputs: Inputs<'_>) -> Endpoint {
    let mut record = row.counterpart(wanted, inputs.config.provider).clone();
    record.edit_labels(|labels| labels.extend(wanted.all_labels().map(|(key, value)| (key.into(), value.into()))));
    record.options.extend(wanted.unlisted_options(inputs.config.provider).cloned());
    record.options.sort();
    if row.is_union() { record.with_label(SOURCE, claim::UNION) } else { record }
}

fn other_flags(owner: &str, [prefix, suffix]: &[String; 2]) -> String {
    let affix = if suffix.is_empty() {
        format!("--from-prefix={}", quoted(prefix))
    } else {
        format!("--from-suffix={}", quoted(suffix))
    };
    format!("it seems to belong to the owner {}; add --from={owner} {affix}", quoted(owner))
}

/// What the sources will change of a name once these rows are ours.
fn follow_ups(
    wanted: &[&Endpoint],
    taken: &[Endpoint],
    Inputs { config, wanted: all, zone, .. }: Inputs<'_>,
) -> Vec<Change> {
    let (mut changes, mut new) = (Vec::new(), Vec::new());
    for &record in wanted {
        match taken.iter().find(|old| old.has_key_of(record)) {
            Some(old) => {
                let ttl = if all.has_own_ttl(record, &config.settings) { record.ttl } else { old.ttl };
                let record = Endpoint { ttl, ..record.clone() };
                let is_met = record.is_met_by(old, config.provider);
                changes.extend((!is_met).then(|| Change::new(Some(old.clone()), Some(record), Cause::Sources)));
            }
            None => new.extend(zone.get(record).is_none().then(|| record.clone())),
        }
    }
    let is_gone = |old: &&Endpoint| config.settings.deletes() && !wanted.iter().any(|record| record.has_key_of(old));
    let before = taken.iter().filter(is_gone).cloned().collect_vec();
    changes.extend((before.len() + new.len() > 0).then(|| Change { before, after: new, ..Change::default() }));
    changes
}

pub(super) fn draft(order: &Order, from: Option<&OtherOwner>, inputs: Inputs<'_>, known: &Known) -> Draft {
    let (Inputs { config, zone, .. }, mut draft) = (inputs, Draft::default());
    let (giver, guessed) = (Giver::new(from, inputs), audit::owners_under_other_affixes(zone));
    for name in
        inputs.wanted.records().map(|record| record.dns_name.as_str()).dedup().filter(|name| order.selects(name))
    {
        let desired = Desired::unshared(name, inputs, known);
        let wanted = compare::choose(name, &desired.candidates, inputs);
        let (mut transfers, mut obstacle) = (Vec::new(), None);
        for row in zone.records(name).filter(|row| config.settings.manages(&row.record.record_type)) {
            let is_in_the_way = |record: &&&Endpoint| {
                let is_beside = record.set_identifier == row.record.set_identifier;
                zone.get(record).is_none() && (is_beside || record.conflicts_with(&row.record, config.provider))
            };
            let asked = wanted.iter().find(|record| record.has_key_of(&row.record));
            let Some(asked) = asked.or_else(|| wanted.iter().find(is_in_the_way)) else { continue };
            let guess = guessed.get(&row.record.key()).and_then(|(own, affixes)| Some((own.says.as_deref()?, affixes)));
            let is_given = giver.owner.is_some() && !giver.rows(&row.record, inputs).is_empty();
            match (row.ownership(), guess) {
                _ if is_given => {}
                (Some(_), _) if row.has_our_id() => continue,
                (Some(ownership), _) => {
                    let owner = config.registry.owner_in(ownership);
                    obstacle = Some(format!("it belongs to the owner {}; add --from={owner}", quoted(owner)));
                }
                (None, Some((says, affixes))) => obstacle = Some(other_flags(config.registry.owner_in(says), affixes)),
                (None, None) => obstacle = giver.owner.map(|_| "it has no owner; leave out --from".into()).or(obstacle),
            }
            transfers.push(giver.transfer(as_taken(row, asked, inputs), true, inputs));
        }
        // Another's ownership record keeps a record from being made, even once its own record has gone.
        let is_orphaned = |record: &&&Endpoint| {
            zone.get(record).is_none() && giver.rows(record, inputs).iter().any(|row| row.users == 0)
        };
        transfers
            .extend(wanted.iter().filter(is_orphaned).map(|&record| giver.transfer(record.clone(), false, inputs)));
        let no_place = "another record stands where its ownership record belongs";
        let Some(transfers) = transfers.into_iter().collect::<Option<Vec<Transfer>>>().filter(|_| obstacle.is_none())
        else {
            draft.leave_out(name, obstacle.as_deref().unwrap_or(no_place));
            continue;
        };
        if let Some((_, (_, cause))) = desired.refused.first().filter(|_| wanted.is_empty() && !order.hosts.is_empty())
        {
            draft.leave_out(name, cause);
        }
        let taken = transfers.iter().filter(|one| one.stands).map(|one| one.record.clone()).collect_vec();
        let later = if transfers.is_empty() { Vec::new() } else { follow_ups(&wanted, &taken, inputs) };
        let transfers = transfers.into_iter().map(|transfer| Change::transferring(transfer, Cause::Order));
        transfers.chain(later).for_each(|change| draft.add(change, inputs));
    }
    draft.note_idle_hosts(order, "no source of the resource asks for it, or it has no record that is not ours already");
    draft
}

pub(super) fn draft_release(order: &Order, inputs: Inputs<'_>, known: &Known) -> Draft {
    let (Inputs { config, zone, .. }, mut draft) = (inputs, Draft::default());
    for row in zone.rows().iter().filter(|row| row.says.is_none() && row.has_our_id() && order.selects(row.name())) {
        if row.is_union() || row.record.member().is_some() {
            draft.leave_out(row.name(), "it is shared; take it out of spec.sharing.names first");
        } else if config.filter.matches(row.name()) {
            let record = compare::as_written(row, &row.record, inputs, known);
            let rows = zone.ownership_rows(&record, &config.registry).into_iter().filter(|row| row.has_our_id());
            let old = rows.map(|row| row.as_ownership_of(&record, config.provider)).collect();
            let transfer = Transfer::of(Action::Release, record, old, Vec::new());
            draft.add(Change::transferring(transfer.between(Some(&config.settings.owner), None), Cause::Order), inputs);
        }
    }
    draft.note_idle_hosts(order, "the resource owns no such record");
    draft
}
