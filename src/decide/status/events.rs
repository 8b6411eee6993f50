//! Events, on transitions only.

use crate::{
    decide::Event,
    resource::{
        Condition,
        ConditionStatus::{False, True},
        Status,
    },
    syntax::text::printable,
};

/// `approver` is who has ended the last hold, if a person has.
pub(super) fn transitions(previous: &Status, status: &Status, approver: Option<&str>) -> Vec<Event> {
    let Some(ready) = status.condition("Ready") else { return Vec::new() };
    let changed = |kind: &str| {
        let now = status.condition(kind)?;
        previous.condition(kind).is_none_or(|before| before.reason != now.reason).then_some(now)
    };
    let rolling_out = ["Progressing", "AwaitingFirstSync"].contains(&ready.reason.as_str());
    let namespaces =
        changed("NamespacesResolved").filter(|found| found.status == False && found.reason != ready.reason);
    let purged = changed("Purged").filter(|purged| purged.status == True);
    let is_good = |found: &Condition| {
        found.reason == "DryRun" || (["Ready", "Purged"].contains(&found.kind.as_str()) && found.status == True)
    };
    let ended = previous.plan.as_ref().filter(|_| status.plan.is_none()).map(|plan| Event {
        is_warning: false,
        reason: "HoldEnded".into(),
        note: match approver {
            Some("") => format!("the plan {} was approved", plan.id),
            Some(user) => format!("the plan {} was approved by {}", plan.id, printable(user)),
            None => format!("the cause of the plan {} went away, so it needs no approval", plan.id),
        },
    });
    [changed("Ready").filter(|_| !rolling_out), namespaces, changed("LeftoverAccess"), changed("ChangesHeld"), purged]
        .into_iter()
        .flatten()
        .map(|found| Event { is_warning: !is_good(found), reason: found.reason.clone(), note: found.message.clone() })
        .chain(ended)
        .collect()
}
