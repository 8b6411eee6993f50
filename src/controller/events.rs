//! Events, on transitions only. A failed one never fails a reconcile.

use k8s_openapi::{apimachinery::pkg::apis::meta::v1::MicroTime, jiff::Timestamp};
use serde::de::IgnoredAny;
use serde_json::json;

use super::pass::Pass;
use crate::{
    api::{self, ConditionStatus, Status},
    client, watch,
};

/// The API server refuses a longer note.
const LONGEST_NOTE: usize = 1024;

pub(super) async fn publish_transitions(pass: &Pass<'_>, previous: &Status, status: &Status) {
    let Some(ready) = status.condition("Ready") else { return };
    let changed = |kind: &str| {
        let now = status.condition(kind)?;
        previous.condition(kind).is_none_or(|before| before.reason != now.reason).then_some(now)
    };
    let rolling_out = ["Progressing", "AwaitingFirstSync"].contains(&ready.reason.as_str());
    let namespaces =
        changed("NamespacesResolved").filter(|c| c.status == ConditionStatus::False && c.reason != ready.reason);
    for condition in changed("Ready").filter(|_| !rolling_out).into_iter().chain(namespaces) {
        tracing::info!(reason = condition.reason, "{}", condition.message);
        publish(pass, condition.status == ConditionStatus::True, &condition.reason, &condition.message).await;
    }
}

pub(super) async fn publish(pass: &Pass<'_>, normal: bool, reason: &str, note: &str) {
    let event = json!({
        "metadata": {"generateName": format!("{}-", api::OPERATOR)},
        "eventTime": MicroTime(Timestamp::now()),
        "type": if normal { "Normal" } else { "Warning" },
        "reason": reason,
        "note": &note[..note.floor_char_boundary(LONGEST_NOTE)],
        "action": "Reconcile",
        "reportingController": api::OPERATOR,
        "reportingInstance": api::OPERATOR,
        "regarding": {"apiVersion": api::API_VERSION, "kind": api::KIND, "name": pass.name, "uid": pass.resource.uid},
    });
    // Events about a cluster-scoped object are accepted in `default` only.
    let events = watch::path("events.k8s.io/v1", "events", Some("default"));
    if let Err(error) = client::create::<IgnoredAny>(&pass.cluster.client, &events, &event).await {
        tracing::warn!(cause = client::describe(&error), "cannot publish an Event");
    }
}
