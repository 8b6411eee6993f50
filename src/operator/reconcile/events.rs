//! Events about a resource.

use k8s_openapi::api::core::v1::ObjectReference;
use kube::Client;

use crate::{
    decide::{Event, Subject},
    k8s::events,
    resource::{API_VERSION, KIND},
    syntax::text::printable,
};

pub(super) async fn publish(client: &Client, subject: &Subject<'_>, Event { is_warning, reason, note }: &Event) {
    tracing::info!(reason, "{note}");
    let regarding = ObjectReference {
        api_version: Some(API_VERSION.into()),
        kind: Some(KIND.into()),
        name: Some(subject.name.into()),
        uid: Some(subject.resource.uid.to_string()),
        ..ObjectReference::default()
    };
    events::publish(client, regarding, *is_warning, reason, &printable(note)).await;
}
