//! Why a change must wait for a person.

use std::collections::BTreeSet;

use super::{Inputs, Memory, causes::Causes, holds::Earlier, hour::HOUR, limits::Limits};
use crate::{
    gate::model::{Action, Cause, Change, Row, SECOND},
    resource::HoldReason,
};

/// The most namespaces that a gate asks the operator about. Any further one is taken to exist.
const MOST_NAMESPACES: usize = 1000;

#[derive(Clone, Copy, Default)]
pub(super) struct Objection {
    /// In a dry run, the one that it would have.
    pub reason: Option<HoldReason>,
    /// Whether it waits to hear if its namespace still exists.
    pub awaits_operator: bool,
}

/// What is known of a change before the limits are.
struct Finding {
    earlier: Option<Earlier>,
    /// Its cause. A handover has the cause for which the first tenant lost the name.
    cause: Cause,
    awaits_operator: bool,
}

impl Finding {
    fn is_edit(&self) -> bool {
        matches!(self.cause, Cause::ResourceEdited | Cause::NamespaceLeft | Cause::NotAllowed)
    }
}

/// Gives each change its cause and its tenant, and returns the objection to each.
pub(super) fn judge(
    changes: &mut [Change],
    inputs: Inputs<'_>,
    memory: &mut Memory,
    unread: &mut BTreeSet<String>,
) -> Vec<Objection> {
    let (settings, limits) = (&inputs.config.settings, Limits::new(inputs));
    let (Memory { ledger, known, .. }, mut findings) = (&mut *memory, Vec::with_capacity(changes.len()));
    let causes = Causes::new(inputs, &ledger.origins);
    for change in &mut *changes {
        let mut finding =
            Finding { earlier: ledger.holds.earlier(change), cause: change.cause, awaits_operator: false };
        if change.is_destructive() {
            let is_transient = settings.is_transient(&change.name());
            if [Cause::Sources, Cause::Handover].contains(&change.cause) {
                finding.cause = causes.of(change, finding.earlier.is_some_and(|earlier| earlier.is_edit));
            }
            if let Some(namespace) = causes.namespace(change)
                && matches!(finding.cause, Cause::NamespaceLeft | Cause::NamespaceDeleted)
                && (unread.len() < MOST_NAMESPACES || unread.contains(namespace))
            {
                unread.insert(namespace.into());
                finding.awaits_operator =
                    !is_transient && !settings.dry_run && !inputs.orders.namespaces.contains_key(namespace);
            }
            if change.cause == Cause::Sources {
                change.cause = finding.cause;
            }
            change.tenant = limits.tenant(&change.name(), change.namespace()).into();
            change.is_exempt = is_transient
                || [Cause::MembersGone, Cause::Sharing].contains(&finding.cause)
                || change.approved_by.is_some()
                || finding.earlier.is_some_and(|earlier| earlier.is_approved)
                || known.is_taken_over(change);
            finding.cause = if is_transient { Cause::Sources } else { finding.cause };
        }
        findings.push(finding);
    }
    // What is held whatever the count must not use up the limits.
    let pending = changes.iter().zip(&findings).filter(|(change, finding)| {
        change.is_destructive()
            && !(change.is_exempt || finding.is_edit() || finding.cause == Cause::AddressLost)
            && known.allows(change)
    });
    let pending: Vec<&Change> = pending.map(|(change, _)| change).collect();
    let exceeded = limits.exceeded(&pending, &mut ledger.hour, known);
    let objection = |(change, finding): (&Change, &Finding)| {
        let is_over_limit = || exceeded.contains(&(change.tenant.clone(), change.counts_as()));
        Objection {
            reason: reason(change, finding, is_over_limit, inputs, memory),
            awaits_operator: finding.awaits_operator,
        }
    };
    changes.iter().zip(&findings).map(objection).collect()
}

fn reason(
    change: &Change,
    finding: &Finding,
    is_over_limit: impl Fn() -> bool,
    inputs: Inputs<'_>,
    Memory { known, delays, contests, .. }: &Memory,
) -> Option<HoldReason> {
    use HoldReason::{
        AddressLost, Contested, FirstContact, Protected, ResourceEdited, TooManyDeletions, TooManyUpdates,
    };
    let (settings, name) = (&inputs.config.settings, change.name());
    let (earlier, is_destructive) = (finding.earlier.map(|earlier| earlier.reason), change.is_destructive());
    let is_claim = change.record().is_some_and(|record| record.member().is_some());
    let is_live =
        |row: &Row| (row.is_ours() || (is_claim && row.is_union())) && settings.manages(&row.record.record_type);
    let is_addition = || change.cause != Cause::Drift && inputs.zone.records(&name).any(is_live);
    let is_still_contested = finding.earlier.is_some_and(|earlier| {
        earlier.reason == Contested && earlier.has_same_result && inputs.now / SECOND < earlier.since + HOUR
    });
    match () {
        () if change.cause == Cause::Ownership || change.approved_by.is_some() => None,
        () if change.cause == Cause::Sharing => (is_still_contested || contests.has(change)).then_some(Contested),
        () if settings.purge => (!known.allows(change)).then_some(FirstContact),
        () if settings.protects(&name) && (is_destructive || is_addition()) => Some(Protected),
        // These outlast the setting that they came from. The others follow from how things stand now.
        () if is_destructive && matches!(earlier, Some(TooManyDeletions | TooManyUpdates | Protected)) => earlier,
        () if !known.allows(change) => Some(FirstContact),
        () if finding.is_edit() => {
            (!finding.awaits_operator || earlier == Some(ResourceEdited)).then_some(ResourceEdited)
        }
        () if finding.cause == Cause::AddressLost => {
            (earlier == Some(AddressLost) || delays.is_over(change, inputs)).then_some(AddressLost)
        }
        () if is_destructive && !change.is_exempt && is_over_limit() => {
            Some(if change.counts_as() == Action::Delete { TooManyDeletions } else { TooManyUpdates })
        }
        () => (is_still_contested || contests.has(change)).then_some(Contested),
    }
}
