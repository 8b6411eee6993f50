//! Publishing an Event. A failed one fails nothing else.

use k8s_openapi::{
    api::{core::v1::ObjectReference, events::v1::Event},
    apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta},
    jiff::Timestamp,
};
use kube::Client;
use serde::de::IgnoredAny;

use super::{PROGRAM, client, watch};

/// The API server refuses a longer note.
const LONGEST_NOTE: usize = 1024;

pub async fn publish(client: &Client, regarding: ObjectReference, is_warning: bool, reason: &str, note: &str) {
    // Events about a cluster-scoped object are accepted in `default` only.
    let path = watch::path("events.k8s.io/v1", "events", Some(regarding.namespace.as_deref().unwrap_or("default")));
    let event = Event {
        metadata: ObjectMeta { generate_name: Some(format!("{PROGRAM}-")), ..ObjectMeta::default() },
        event_time: Some(MicroTime(Timestamp::now())),
        type_: Some(if is_warning { "Warning" } else { "Normal" }.into()),
        reason: Some(reason.into()),
        note: Some(note[..note.floor_char_boundary(LONGEST_NOTE)].into()),
        action: Some("Reconcile".into()),
        reporting_controller: Some(PROGRAM.into()),
        reporting_instance: Some(PROGRAM.into()),
        regarding: Some(regarding),
        ..Event::default()
    };
    if let Err(error) = client::create::<IgnoredAny>(client, &path, &event).await {
        tracing::warn!(cause = client::describe(&error), "cannot publish an Event");
    }
}
