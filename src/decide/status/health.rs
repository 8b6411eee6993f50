//! `Ready` and `Synced`: whether the operand runs, and whether it reaches its provider.

use std::time::Duration;

use super::{Answer, answer, gate};
use crate::{
    decide::{
        Pass, SyncState,
        cause::{Cause, Reason},
        observed::Trouble,
    },
    render::State,
    resource::{
        ConditionStatus::{False, True, Unknown},
        Status,
    },
};

/// Seconds that the view may take to read its namespaces before that counts as a fault.
const VIEW_GRACE: i64 = 30;

/// What is left of that.
pub(super) fn view_grace(pass: &Pass<'_>) -> Option<Duration> {
    let Some(Trouble::ViewUnready(since)) = pass.pod()?.trouble else { return None };
    u64::try_from(since + VIEW_GRACE - pass.facts.now.as_second())
        .ok()
        .filter(|left| *left > 0)
        .map(Duration::from_secs)
}

/// What keeps the pod from working.
fn pod_fault(pass: &Pass<'_>) -> Option<Cause> {
    let deployment = pass.findings.deployment.as_ref().filter(|deployment| deployment.wanted > 0)?;
    if let Some(failure) = &deployment.failure {
        return Some(Reason::PodCreationFailed.because(failure));
    }
    // A pod of the previous template says nothing about this one.
    match pass.pod().filter(|_| deployment.current)?.trouble.as_ref()? {
        Trouble::Unschedulable(message) => Some(Reason::Unschedulable.because(message)),
        Trouble::ImagePull(message) => Some(Reason::ImagePullFailed.because(message)),
        Trouble::CannotStart(message) => Some(Reason::ContainerCannotStart.because(message)),
        Trouble::ViewExited(how) => {
            Some(Reason::ViewNotReady.because(format!("the view exited ({how}) and is restarting")))
        }
        Trouble::ViewUnready(_) if view_grace(pass).is_some() => None,
        Trouble::ViewUnready(_) => {
            Some(Reason::ViewNotReady.because("the view has not read every namespace; its log names them"))
        }
        Trouble::Crashed { .. } => pass.facts.crash.as_ref().map(|message| Reason::OperandCrashing.because(message)),
    }
}

pub(super) fn synced(pass: &Pass<'_>, previous: &Status) -> Answer {
    let Some(deployment) = pass.findings.deployment.as_ref().filter(|deployment| deployment.wanted > 0) else {
        return answer(Unknown, "NotRunning", "external-dns is not running");
    };
    let awaiting = Reason::AwaitingFirstSync.because("external-dns has not finished a sync yet").answer(Unknown);
    let scrapable = pass.pod().is_some_and(|pod| !pod.metrics.is_empty());
    let before = previous.condition("Synced").map(|c| Answer(c.status, c.reason.clone(), c.message.clone()));
    let crash = pod_fault(pass).filter(|fault| fault.reason == Reason::OperandCrashing);
    if let Some(fault) = gate::fault(pass).filter(|_| deployment.current && crash.is_none()) {
        return fault.answer(False);
    }
    match (&pass.facts.sync, crash) {
        _ if !deployment.current => awaiting,
        // A new leader has not looked yet, and knows no better than the last one did.
        (None, _) if scrapable => before.filter(|before| before.1 != "NotRunning").unwrap_or(awaiting),
        (_, Some(crash)) => crash.answer(False),
        (Some(SyncState::Synced), _) => answer(True, "Synced", "the last sync succeeded"),
        (Some(SyncState::Failing), _) => {
            let log = if deployment.layout.is_some() { "the container view" } else { "external-dns" };
            Reason::SyncFailing.because(format!("the last sync failed; the log of {log} has the cause")).answer(False)
        }
        (Some(SyncState::Stale), _) => {
            Reason::SyncStale.because("no sync has succeeded for three intervals").answer(False)
        }
        (Some(SyncState::ZoneNotListed(advice)), _) => {
            let spec = pass.subject.spec.as_ref().ok().filter(|_| deployment.layout.is_none());
            let harm = spec.and_then(|spec| spec.provider.traits().empty_listing_harm);
            let harm = harm.map(|harm| format!(" ({harm})")).unwrap_or_default();
            let message = format!("external-dns finds no NS records, so it has not read the zone{harm}: {advice}");
            Reason::ZoneNotListed.because(message).answer(False)
        }
        // Silence is no sign that a fault has passed.
        (Some(SyncState::Unreachable(cause)), _) => before.filter(|before| before.0 == False).unwrap_or_else(|| {
            Reason::MetricsUnreachable
                .because(format!("cannot read the metrics of external-dns: {cause}"))
                .answer(Unknown)
        }),
        (None, _) if deployment.available_pods > 0 => {
            Reason::MetricsUnreachable.because("the pod offers no metrics port").answer(Unknown)
        }
        (Some(SyncState::Starting) | None, _) => awaiting,
    }
}

pub(super) fn ready(pass: &Pass<'_>, synced: &Answer) -> Answer {
    let without_secret = pass.findings.credentials.as_ref().and_then(|found| found.as_ref().err());
    if let Some(cause) = pass.findings.frozen.as_ref().or(without_secret) {
        return cause.answer(False);
    }
    let progressing = Reason::Progressing.because("waiting for the pod of external-dns").answer(False);
    let Some(deployment) = &pass.findings.deployment else { return progressing };
    if deployment.state == State::Suspended {
        // A terminating pod is in no count of the Deployment, and may still write.
        return if deployment.is_stopped() && pass.facts.pods.is_empty() {
            answer(True, "Suspended", "external-dns is stopped; its records stay")
        } else {
            progressing
        };
    }
    let recovered = |fault: &Cause| fault.reason == Reason::OperandCrashing && synced.1 != "OperandCrashing";
    match pod_fault(pass).filter(|fault| !recovered(fault)) {
        Some(fault) => fault.answer(False),
        None if !deployment.current || deployment.available_pods == 0 => progressing,
        None if synced.0 == False || synced.1 == "AwaitingFirstSync" => {
            Answer(False, synced.1.clone(), synced.2.clone())
        }
        None => gate::first_contact(pass)
            .map_or_else(|| answer(True, "Running", "external-dns is running"), |cause| cause.answer(False)),
    }
}
