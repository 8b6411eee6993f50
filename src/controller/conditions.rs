//! The status, worked out in one place from what a pass found. Nothing here does I/O.

use std::sync::Arc;

use super::{
    cause::{Cause, Reason},
    sync::SyncState,
};
use crate::{
    api::{
        Condition,
        ConditionStatus::{self, False, True, Unknown},
        Status,
    },
    cluster::workloads::{Deployment, Pod, Trouble},
    render::State,
};

const LONGEST_MESSAGE: usize = 4096;

/// What a pass found. `None` is what it did not get as far as.
#[derive(Default)]
pub(super) struct Findings {
    /// Why the operand was not written, or has nothing to read.
    pub held: Option<Cause>,
    /// With the name of the Secret, if one is needed.
    pub credentials: Option<Result<Option<String>, Cause>>,
    pub namespaces: Option<Result<(), Cause>>,
    pub zones: Option<Vec<String>>,
    pub home: Option<String>,
    pub deployment: Option<Arc<Deployment>>,
    pub pod: Option<Arc<Pod>>,
    pub sync: Option<SyncState>,
    pub crash: Option<String>,
    pub retry: bool,
}

#[derive(Clone)]
struct Answer(ConditionStatus, String, String);

fn answer(status: ConditionStatus, reason: &str, message: impl Into<String>) -> Answer {
    Answer(status, reason.into(), message.into())
}

impl Cause {
    fn answer(&self, status: ConditionStatus) -> Answer {
        Answer(status, format!("{:?}", self.reason), self.message.clone())
    }
}

pub(super) fn status(findings: &Findings, previous: &Status, generation: i64, now: &str) -> Status {
    let synced = synced(findings, previous);
    let ready = ready(findings, &synced);
    let stalled = findings.held.as_ref().is_some_and(|cause| cause.reason.stalls());
    let abnormal = (ready.0 == False).then(|| Answer(True, ready.1.clone(), ready.2.clone()));
    let answers = [
        ("Ready", Some(ready)),
        ("Reconciling", abnormal.clone().filter(|_| !stalled)),
        ("Stalled", abnormal.filter(|_| stalled)),
        ("Synced", Some(synced)),
        ("NamespacesResolved", Some(namespaces(findings))),
        ("CredentialsSecretExists", Some(credentials(findings))),
    ];
    let answers: Vec<_> =
        answers.into_iter().chain(workload(findings).map(|(kind, answer)| (kind, Some(answer)))).collect();
    let foreign =
        previous.conditions.iter().filter(|condition| answers.iter().all(|(kind, _)| *kind != condition.kind));
    let ours =
        answers.iter().filter_map(|(kind, answer)| Some(condition(kind, answer.clone()?, previous, generation, now)));

    let running = findings.deployment.as_ref().map(|deployment| &deployment.coverage.sources);
    Status {
        conditions: ours.chain(foreign.cloned()).collect(),
        observed_generation: Some(generation),
        zones: findings.zones.clone().or_else(|| previous.zones.clone()).filter(|zones| !zones.is_empty()),
        // The CRD that hides our fields would prune this one, and it would then be written for ever.
        namespaces: findings.home.as_ref().and_then(|_| {
            running.map_or_else(
                || previous.namespaces.clone(),
                |names| names.as_ref().map(|n| n.iter().cloned().collect()),
            )
        }),
        operand_namespace: findings.home.clone(),
    }
}

fn condition(
    kind: &str,
    Answer(status, reason, mut message): Answer,
    previous: &Status,
    generation: i64,
    now: &str,
) -> Condition {
    message.truncate(message.floor_char_boundary(LONGEST_MESSAGE));
    let before = previous.condition(kind).filter(|before| before.status == status);
    // Each crash repeats its cause with other ports and counts. A refused write may carry any request id, and a new
    // status would start the next attempt at once.
    let gist = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    let repeats = |before: &Condition| match reason.as_str() {
        "OperandCrashing" | "Unschedulable" => gist(&before.message) == gist(&message),
        other => other == "ApplyFailed",
    };
    if let Some(before) =
        before.filter(|before| before.reason == reason && before.observed_generation == Some(generation))
        && repeats(before)
    {
        message.clone_from(&before.message);
    }
    Condition {
        kind: kind.into(),
        status,
        reason,
        message,
        last_transition_time: before.map_or(now, |before| &before.last_transition_time).into(),
        observed_generation: Some(generation),
    }
}

/// What keeps the pod from working.
fn pod_fault(findings: &Findings) -> Option<Cause> {
    let deployment = findings.deployment.as_ref().filter(|deployment| deployment.wanted > 0)?;
    if let Some(failure) = &deployment.failure {
        return Some(Reason::PodCreationFailed.because(failure));
    }
    // A pod of the previous template says nothing about this one.
    match findings.pod.as_ref().filter(|_| deployment.current)?.trouble.as_ref()? {
        Trouble::Unschedulable(message) => Some(Reason::Unschedulable.because(message)),
        Trouble::ImagePull(message) => Some(Reason::ImagePullFailed.because(message)),
        Trouble::CannotStart(message) => Some(Reason::ContainerCannotStart.because(message)),
        Trouble::ViewNotReady => {
            Some(Reason::ViewNotReady.because("the view has not read every namespace; its log names them"))
        }
        Trouble::Crashed { .. } => findings.crash.as_ref().map(|message| Reason::OperandCrashing.because(message)),
    }
}

fn synced(findings: &Findings, previous: &Status) -> Answer {
    let Some(deployment) = findings.deployment.as_ref().filter(|deployment| deployment.wanted > 0) else {
        return answer(Unknown, "NotRunning", "external-dns is not running");
    };
    let awaiting = Reason::AwaitingFirstSync.because("external-dns has not finished a sync yet").answer(Unknown);
    let scrapable = findings.pod.as_ref().is_some_and(|pod| !pod.metrics.is_empty());
    let before = previous.condition("Synced").map(|c| Answer(c.status, c.reason.clone(), c.message.clone()));
    let crash = pod_fault(findings).filter(|fault| fault.reason == Reason::OperandCrashing);
    match (&findings.sync, crash) {
        _ if !deployment.current => awaiting,
        // A new leader has not looked yet, and knows no better than the last one did.
        (None, _) if scrapable => before.filter(|before| before.1 != "NotRunning").unwrap_or(awaiting),
        (_, Some(crash)) => crash.answer(False),
        (Some(SyncState::Synced), _) => answer(True, "Synced", "the last sync succeeded"),
        (Some(SyncState::Failing), _) => {
            Reason::SyncFailing.because("the last sync failed; the log of external-dns has the cause").answer(False)
        }
        (Some(SyncState::Stale), _) => {
            Reason::SyncStale.because("no sync has succeeded for three intervals").answer(False)
        }
        (Some(SyncState::Unreachable(cause)), _) => Reason::MetricsUnreachable
            .because(format!("cannot read the metrics of external-dns: {cause}"))
            .answer(Unknown),
        (None, _) if deployment.available_pods > 0 => {
            Reason::MetricsUnreachable.because("the pod offers no metrics port").answer(Unknown)
        }
        (Some(SyncState::Starting) | None, _) => awaiting,
    }
}

fn ready(findings: &Findings, synced: &Answer) -> Answer {
    let without_secret = findings.credentials.as_ref().and_then(|found| found.as_ref().err());
    if let Some(cause) = findings.held.as_ref().or(without_secret) {
        return cause.answer(False);
    }
    let progressing = Reason::Progressing.because("waiting for the pod of external-dns").answer(False);
    let Some(deployment) = &findings.deployment else { return progressing };
    if deployment.state == State::Suspended {
        return if deployment.is_stopped() {
            answer(True, "Suspended", "external-dns is stopped; its records stay")
        } else {
            progressing
        };
    }
    let recovered = |fault: &Cause| fault.reason == Reason::OperandCrashing && synced.1 != "OperandCrashing";
    match pod_fault(findings).filter(|fault| !recovered(fault)) {
        Some(fault) => fault.answer(False),
        None if !deployment.current || deployment.available_pods == 0 => progressing,
        None if synced.0 == False || synced.1 == "AwaitingFirstSync" => {
            Answer(False, synced.1.clone(), synced.2.clone())
        }
        None => answer(True, "Running", "external-dns is running"),
    }
}

fn not_checked() -> Answer {
    answer(Unknown, "NotChecked", "see the Ready condition")
}

fn namespaces(findings: &Findings) -> Answer {
    let outside = findings.held.as_ref().filter(|cause| cause.reason == Reason::OutsideCeiling);
    match (&findings.namespaces, outside) {
        (Some(Err(cause)), _) | (_, Some(cause)) => cause.answer(False),
        (Some(Ok(())), _) => answer(True, "NamespacesResolved", "every chosen namespace is read"),
        (None, _) => not_checked(),
    }
}

fn credentials(findings: &Findings) -> Answer {
    match &findings.credentials {
        Some(Ok(Some(name))) => answer(True, "SecretFound", format!("from the Secret {name}")),
        Some(Ok(None)) => answer(True, "SecretNotNeeded", "the provider needs no Secret"),
        Some(Err(cause)) => cause.answer(False),
        None => not_checked(),
    }
}

/// The OpenShift operator's conditions, with its reasons.
fn workload(findings: &Findings) -> [(&'static str, Answer); 4] {
    let choose = |holds: Option<bool>, [yes, no, unknown]: [&str; 3], message: String| match holds {
        Some(true) => answer(True, yes, message),
        Some(false) => answer(False, no, message),
        None => answer(Unknown, unknown, message),
    };
    let deployment = findings.deployment.as_deref();
    let count = deployment
        .map_or("there is no Deployment".into(), |d| format!("{} of {} available", d.available_pods, d.wanted));
    let enough = deployment.map(|deployment| deployment.available_pods >= deployment.wanted);
    let (scheduled, placement) = match findings.pod.as_deref() {
        Some(Pod { trouble: Some(Trouble::Unschedulable(message)), .. }) => (Some(false), message.clone()),
        Some(Pod { scheduled: true, .. }) => (Some(true), "the pod has a node".into()),
        Some(_) => (Some(false), "the pod has no node yet".into()),
        None => (None, "there is no pod".into()),
    };
    let available = ["DeploymentAvailable", "DeploymentUnavailable", "DeploymentAvailabilityUnknown"];
    let minimum = ["DeploymentMinimumReplicasMet", "DeploymentMinimumReplicasNotMet", "NoDeployment"];
    let all = ["DeploymentReplicasAvailable", "DeploymentReplicasNotAvailable", "NoDeployment"];
    [
        (
            "DeploymentAvailable",
            choose(deployment.and_then(|deployment| deployment.available), available, count.clone()),
        ),
        ("DeploymentReplicasMinAvailable", choose(enough, minimum, count.clone())),
        ("DeploymentReplicasAllAvailable", choose(enough, all, count)),
        (
            "PodsScheduled",
            choose(scheduled, ["AllPodsScheduled", "PodsNotScheduled", "NoLabelMatchingPods"], placement),
        ),
    ]
}
