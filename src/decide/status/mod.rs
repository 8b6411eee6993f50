//! The status, worked out in one place from what a pass found.

mod events;
mod gate;
mod health;
mod reference;

use super::{
    Decision, Outcome, Pass,
    cause::{Cause, Reason},
    observed::Pod,
};
use crate::{
    resource::{
        Condition,
        ConditionStatus::{self, False, True, Unknown},
        Confirmations, Status,
        scope::Scope,
    },
    rules::Guarded,
    syntax::text::listed,
};

const LONGEST_MESSAGE: usize = 4096;

/// A condition's status, reason and message.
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

impl Pass<'_> {
    fn pod(&self) -> Option<&Pod> {
        self.facts.pod().filter(|_| self.findings.deployment.is_some())
    }
}

pub(super) fn conclude(pass: Pass<'_>) -> Decision {
    let previous = pass.subject.resource.status();
    let status = status(&pass, &previous);
    let outcome = match pass.findings.frozen.as_ref().map(|cause| cause.reason) {
        _ if pass.facts.failure.is_some() => Outcome::Error,
        Some(reason) if reason.stalls() => Outcome::Stalled,
        Some(_) => Outcome::Waiting,
        None => Outcome::Success,
    };
    Decision {
        events: events::transitions(&previous, &status, gate::approver(&pass)),
        stale_reports: gate::stale_reports(&pass, &previous, &status),
        recheck: health::view_grace(&pass).into_iter().chain(pass.decision.recheck).min(),
        retry: pass.decision.retry || outcome == Outcome::Error || status.leftover_access.is_some(),
        status: (status != previous).then_some(status),
        outcome,
        ..pass.decision
    }
}

fn status(pass: &Pass<'_>, previous: &Status) -> Status {
    let (subject, findings) = (pass.subject, &pass.findings);
    let synced = health::synced(pass, previous);
    let ready = health::ready(pass, &synced);
    let stalled = findings.frozen.as_ref().is_some_and(|cause| cause.reason.stalls());
    let abnormal = (ready.0 == False).then(|| Answer(True, ready.1.clone(), ready.2.clone()));
    let (plan, tally) = (gate::plan(pass), gate::tally(pass));
    let mut answers = vec![
        ("Ready", Some(ready)),
        ("Reconciling", abnormal.clone().filter(|_| !stalled)),
        ("Stalled", abnormal.filter(|_| stalled)),
        ("Synced", Some(synced)),
        ("NamespacesResolved", Some(namespaces(pass))),
        ("CredentialsSecretExists", Some(credentials(pass))),
        ("LeftoverAccess", leftover_access(pass)),
        ("ChangesHeld", plan.as_ref().map(|plan| gate::changes_held(pass, plan))),
        ("RecordsPublished", gate::records_published(pass, tally.as_ref())),
        ("Purged", gate::purged(pass)),
    ];
    answers.extend(
        reference::conditions(findings.deployment.as_ref(), pass.pod()).map(|(kind, answer)| (kind, Some(answer))),
    );
    let (generation, now) = (subject.resource.generation, pass.facts.now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string());
    let ours =
        answers.iter().filter_map(|(kind, answer)| Some(condition(kind, answer.clone()?, previous, generation, &now)));
    let foreign =
        previous.conditions.iter().filter(|condition| answers.iter().all(|(kind, _)| *kind != condition.kind));
    let common = Status {
        conditions: ours.chain(foreign.cloned()).collect(),
        observed_generation: Some(generation),
        zones: findings.zones.clone().or_else(|| previous.zones.clone()).filter(|zones| !zones.is_empty()),
        ..Status::default()
    };
    // The CRD that hides our fields would prune the others, and they would then be written for ever.
    if pass.facts.hidden_field.is_some() {
        return common;
    }
    let is_elsewhere = findings.frozen.as_ref().is_some_and(|cause| cause.reason == Reason::OtherOperator);
    Status {
        namespaces: match &findings.deployment {
            Some(deployment) => deployment.coverage.sources.clone().map(Vec::from_iter),
            None => previous.namespaces.clone(),
        },
        operand_namespace: if is_elsewhere {
            previous.operand_namespace.clone()
        } else {
            Some(subject.settings.namespace.clone())
        },
        sources: subject
            .spec
            .as_ref()
            .ok()
            .map(|spec| spec.source.types().iter().map(ToString::to_string).collect::<Vec<_>>().join(",")),
        leftover_access: Some(Vec::from_iter(pass.facts.still_readable.clone())).filter(|names| !names.is_empty()),
        records: tally.map(|tally| tally.records()),
        plan,
        pins: gate::pins(pass),
        spent_confirmations: Some(spent_confirmations(pass, previous)),
        ..common
    }
}

/// An entry stays spent for as long as it is in the annotation.
fn spent_confirmations(pass: &Pass<'_>, previous: &Status) -> Vec<String> {
    let annotation = Confirmations::from(pass.subject.resource.confirmed.as_str());
    let is_spent = |entry: &&str| {
        let running = pass.running_guarded();
        let given = pass.findings.guarded.as_ref().filter(|_| pass.facts.failure.is_none()).or(running.as_ref());
        let is_used = running.as_ref().zip(given).is_some_and(|(running, given)| given.uses_up(running, entry));
        // Earlier releases kept no list, so whatever an accepted resource has may have been used.
        is_used
            || previous
                .spent_confirmations
                .as_ref()
                .map_or(running.is_some(), |spent| spent.iter().any(|own| own == entry))
    };
    annotation.entries().filter(|entry| Guarded::guards(entry)).filter(is_spent).map(String::from).collect()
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
        "OperandCrashing" | "Unschedulable" | "SyncFailing" => gist(&before.message) == gist(&message),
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

fn not_checked() -> Answer {
    answer(Unknown, "NotChecked", "see the Ready condition")
}

fn namespaces(pass: &Pass<'_>) -> Answer {
    let outside = pass.findings.frozen.as_ref().filter(|cause| cause.reason == Reason::OutsideCeiling);
    let mut answer = match (&pass.findings.namespaces, outside) {
        (Some(Err(cause)), _) | (_, Some(cause)) => cause.answer(False),
        (Some(Ok(())), _) => answer(True, "NamespacesResolved", "every chosen namespace is read"),
        (None, _) => return not_checked(),
    };
    if let Some(names) = matches_outside_ceiling(pass) {
        answer.2 = format!(
            "{}; the selector also matches {names}, outside the operator's namespaces and so not read",
            answer.2
        );
    }
    answer
}

fn matches_outside_ceiling(pass: &Pass<'_>) -> Option<String> {
    let ceiling = pass.subject.settings.ceiling.as_ref()?;
    let scope = Scope::of(&pass.subject.spec.as_ref().ok()?.source).filter(Scope::selects_by_label)?;
    let matched = pass
        .facts
        .namespaces
        .iter()
        .filter(|(name, found)| !ceiling.contains(&***name) && scope.chooses(name, &found.labels, None));
    Some(listed(matched.map(|(name, _)| name))).filter(|names| !names.is_empty())
}

fn credentials(pass: &Pass<'_>) -> Answer {
    match &pass.findings.credentials {
        Some(Ok(Some(name))) => answer(True, "SecretFound", format!("from the Secret {name}")),
        Some(Ok(None)) => answer(True, "SecretNotNeeded", "the provider needs no Secret"),
        Some(Err(cause)) => cause.answer(False),
        None => not_checked(),
    }
}

fn leftover_access(pass: &Pass<'_>) -> Option<Answer> {
    let (name, namespaces) = (pass.subject.name, &pass.facts.still_readable);
    (!namespaces.is_empty()).then(|| {
        let message = format!(
            "external-dns can still read {}, where the operator has no right to delete its RoleBindings; run: \
             kubectl get externaldns {name} -o jsonpath='{{.status.leftoverAccess[*]}}' | xargs -n1 kubectl delete rolebindings \
             -l app.kubernetes.io/managed-by=external-dns-operator,app.kubernetes.io/instance={name} -n",
            listed(namespaces)
        );
        answer(True, "OutsideCeiling", message)
    })
}
