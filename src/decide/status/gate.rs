//! What the gates report, as one resource's status.

use super::{Answer, answer};
use crate::{
    decide::{
        Pass, StaleReports,
        cause::{Cause, Reason},
    },
    resource::{
        CONFIRM,
        ConditionStatus::{False, True, Unknown},
        HoldReason, NameReason, Pins, Plan, Spec, Status, Tally,
        gate::{EXAMPLES, GateFault, GateReport},
    },
    syntax::text::printable,
};

fn reports<'a>(pass: &'a Pass<'_>) -> impl Iterator<Item = &'a GateReport> {
    let is_gated = pass.deployment().is_some_and(|deployment| deployment.layout.is_some());
    pass.subject.reports(pass.facts).map(|(_, report)| report).filter(move |_| is_gated)
}

pub(super) fn plan(pass: &Pass<'_>) -> Option<Plan> {
    reports(pass).filter_map(|report| report.plan.clone()).reduce(Plan::join)
}

pub(super) fn approver<'a>(pass: &'a Pass<'_>) -> Option<&'a str> {
    reports(pass).find_map(|report| report.approved_by.as_deref())
}

/// A gate loses its rights in a namespace along with the namespace, so it cannot remove its reports there.
pub(super) fn stale_reports(pass: &Pass<'_>, previous: &Status, status: &Status) -> Option<StaleReports> {
    let is_dry = |status: &Status| status.condition("Ready").is_some_and(|ready| ready.reason == "DryRun");
    let is_gated = pass.findings.deployment.as_ref().is_some_and(|deployment| deployment.layout.is_some());
    // After each of these a gate starts anew, if any does.
    let are_all_stale = !is_gated || is_dry(status) || previous.zones != status.zones;
    match (&previous.namespaces, &status.namespaces) {
        _ if previous.records.is_none() || is_dry(previous) => None,
        (Some(before), after) => {
            let is_left = |name: &&String| {
                are_all_stale || after.as_ref().is_some_and(|after| after.binary_search(name).is_err())
            };
            Some(before.iter().filter(is_left).cloned().collect::<Vec<_>>())
                .filter(|left| !left.is_empty())
                .map(StaleReports::In)
        }
        (None, after) => (are_all_stale || after.is_some()).then_some(StaleReports::Everywhere),
    }
}

pub(super) fn pins(pass: &Pass<'_>) -> Option<Pins> {
    let count = u32::try_from(reports(pass).map(|report| report.pins).sum::<usize>()).unwrap_or(u32::MAX);
    let examples = reports(pass).flat_map(|report| report.pin_examples.iter().cloned()).take(EXAMPLES).collect();
    (count > 0).then_some(Pins { count, examples })
}

/// It is missing until every gate has reported its names.
pub(super) fn tally(pass: &Pass<'_>) -> Option<Tally> {
    let tallies: Option<Vec<Tally>> = reports(pass).map(|report| report.names.clone()).collect();
    let mut tally = tallies?.into_iter().reduce(Tally::join)?;
    for example in &mut tally.examples {
        let has_failed = [NameReason::Rejected, NameReason::NotApplied].contains(&example.reason);
        if let Some(words) = pass.facts.provider_errors.by_name.get(&example.name).filter(|_| has_failed) {
            example.message = format!("{}. The provider logged: {}", example.message, printable(words));
        }
    }
    Some(tally)
}

pub(super) fn records_published(pass: &Pass<'_>, tally: Option<&Tally>) -> Option<Answer> {
    reports(pass).next()?;
    let Some(Tally { wanted, published, drained, problems, leftovers, .. }) = tally else {
        return Some(answer(Unknown, "NotChecked", "the gate has not read the zone yet"));
    };
    let see = format!("see kubectl externaldns records {}", pass.subject.name);
    let leftovers =
        if *leftovers > 0 { format!("; {leftovers} ownership records are left over, {see}") } else { String::new() };
    Some(if let Some(reason) = problems.keys().next() {
        let counts: Vec<String> = problems.iter().map(|(reason, count)| format!("{count} {reason:?}")).collect();
        answer(
            False,
            &format!("{reason:?}"),
            format!("{published} of {wanted} are published ({}); {see}", counts.join(", ")),
        )
    } else if reports(pass).any(|report| report.fault.is_some()) {
        answer(Unknown, "NotChecked", "see the Synced condition")
    } else if published + drained < *wanted {
        answer(Unknown, "Pending", format!("{published} of {wanted} have been read back so far"))
    } else if *drained > 0 {
        answer(
            True,
            "Drained",
            format!("spec.sharing.drain withdraws {drained} records, and the rest are published; {see}"),
        )
    } else {
        answer(True, "Published", format!("the provider lists every wanted record{leftovers}"))
    })
}

pub(super) fn changes_held(pass: &Pass<'_>, plan: &Plan) -> Answer {
    let (name, id) = (pass.subject.name, &plan.id);
    let counts = [(plan.create, "to create"), (plan.update, "to update"), (plan.delete, "to delete")];
    let counts = counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
    let counts = counts.collect::<Vec<_>>().join(", ");
    let approve = format!("kubectl externaldns approve {name} {id}, or the annotation {CONFIRM}: \"plan={id}\"");
    let message = match plan.reason {
        HoldReason::DryRun => format!("a dry run writes nothing ({counts}); see kubectl externaldns plan {name}"),
        HoldReason::RecordsLost => {
            format!(
                "most records are missing from the zone ({counts}); if they are really gone, refill it with {approve}"
            )
        }
        HoldReason::Protected => {
            format!("changes of protected names wait for approval ({counts}); see kubectl externaldns plan {name}")
        }
        _ => format!(
            "changes wait for approval ({counts}); see kubectl externaldns plan {name}, and release them with {approve}"
        ),
    };
    answer(True, &format!("{:?}", plan.reason), message)
}

pub(super) fn purged(pass: &Pass<'_>) -> Option<Answer> {
    pass.subject.spec.as_ref().is_ok_and(Spec::is_purging).then(|| {
        let is_frozen = pass.findings.frozen.as_ref().is_some_and(|cause| cause.reason != Reason::NoNamespaces);
        let is_running = !is_frozen && reports(pass).next().is_some();
        if is_running && reports(pass).all(|report| report.purged && report.fault.is_none()) {
            answer(True, "Purged", "no owned record is left, except protected ones; the resource can be deleted")
        } else {
            answer(False, "Purging", "owned records may be left")
        }
    })
}

/// Names that point at an old cluster's addresses are an outage, which Ready must not hide.
pub(super) fn first_contact(pass: &Pass<'_>) -> Option<Cause> {
    let count = Some(reports(pass).map(|report| report.unknown_updates).sum::<usize>()).filter(|count| *count > 0)?;
    let (name, spec) = (pass.subject.name, pass.subject.spec.as_ref().ok()?);
    Some(Reason::FirstContact.because(format!(
        "{count} records with this owner id have other values than the sources ask for, and the gate does not know them; \
         see kubectl externaldns plan {name}. If no other cluster writes them, approve it, or add the annotation \
         {CONFIRM}: \"takeover={}\"",
        spec.owner_id(name)
    )))
}

pub(super) fn fault(pass: &Pass<'_>) -> Option<Cause> {
    let fault = reports(pass).find_map(|report| report.fault.as_ref())?;
    let (traits, words) =
        (pass.subject.spec.as_ref().ok().map(|spec| spec.provider.traits()), &pass.facts.provider_errors.last);
    let mut known = traits.into_iter().flat_map(|traits| traits.known_errors);
    let meaning = words.as_ref().and_then(|words| Some(known.find(|(text, _)| words.contains(text))?.1));
    let (reason, advice) = match fault {
        GateFault::ZoneNotListed(_) => {
            (Reason::ZoneNotListed, meaning.or(traits.and_then(|traits| traits.empty_listing)))
        }
        GateFault::RecordsLost { .. } => (Reason::RecordsLost, Some("see the condition ChangesHeld")),
        _ => (Reason::SyncFailing, meaning),
    };
    let advice = advice.map(|advice| format!(": {advice}")).unwrap_or_default();
    let words = words.as_ref().map(|words| format!(". It logged: {}", printable(words))).unwrap_or_default();
    Some(reason.because(format!("{fault}{advice}{words}")))
}
