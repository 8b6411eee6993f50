//! Events, on transitions only.

use crate::{
    decide::Event,
    resource::{
        ConditionStatus::{False, True},
        Status,
    },
};

pub(super) fn transitions(previous: &Status, status: &Status) -> Vec<Event> {
    let Some(ready) = status.condition("Ready") else { return Vec::new() };
    let changed = |kind: &str| {
        let now = status.condition(kind)?;
        previous.condition(kind).is_none_or(|before| before.reason != now.reason).then_some(now)
    };
    let rolling_out = ["Progressing", "AwaitingFirstSync"].contains(&ready.reason.as_str());
    let namespaces =
        changed("NamespacesResolved").filter(|found| found.status == False && found.reason != ready.reason);
    [changed("Ready").filter(|_| !rolling_out), namespaces, changed("LeftoverAccess")]
        .into_iter()
        .flatten()
        .map(|condition| Event {
            is_warning: condition.kind != "Ready" || condition.status != True,
            reason: condition.reason.clone(),
            note: condition.message.clone(),
        })
        .collect()
}
