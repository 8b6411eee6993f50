//! Publishing an Event. A failed one never fails a reconcile.

use k8s_openapi::{
    api::{core::v1::ObjectReference, events::v1 as events},
    apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta},
    jiff::Timestamp,
};
use kube::Client;
use serde::de::IgnoredAny;

use crate::{
    decide::{Event, Subject},
    k8s::{client, watch},
    resource::{API_VERSION, KIND, OPERATOR},
};

/// The API server refuses a longer note.
const LONGEST_NOTE: usize = 1024;

pub(super) async fn publish(client: &Client, subject: &Subject<'_>, Event { is_warning, reason, note }: &Event) {
    tracing::info!(reason, "{note}");
    let event = events::Event {
        metadata: ObjectMeta { generate_name: Some(format!("{OPERATOR}-")), ..ObjectMeta::default() },
        event_time: Some(MicroTime(Timestamp::now())),
        type_: Some(if *is_warning { "Warning" } else { "Normal" }.into()),
        reason: Some(reason.clone()),
        note: Some(note[..note.floor_char_boundary(LONGEST_NOTE)].into()),
        action: Some("Reconcile".into()),
        reporting_controller: Some(OPERATOR.into()),
        reporting_instance: Some(OPERATOR.into()),
        regarding: Some(ObjectReference {
            api_version: Some(API_VERSION.into()),
            kind: Some(KIND.into()),
            name: Some(subject.name.into()),
            uid: Some(subject.resource.uid.to_string()),
            ..ObjectReference::default()
        }),
        ..events::Event::default()
    };
    // Events about a cluster-scoped object are accepted in `default` only.
    let path = watch::path("events.k8s.io/v1", "events", Some("default"));
    if let Err(error) = client::create::<IgnoredAny>(client, &path, &event).await {
        tracing::warn!(cause = client::describe(&error), "cannot publish an Event");
    }
}
