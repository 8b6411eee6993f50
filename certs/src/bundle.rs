//! The `caBundle` of the mutating and the validating webhook configuration.

use std::time::Duration;

use futures::{StreamExt, stream::BoxStream};
use k8s_openapi::{
    ByteString,
    api::admissionregistration::v1::{MutatingWebhookConfiguration, ValidatingWebhookConfiguration},
};
use kube::{
    Api, Client,
    api::{ApiResource, DynamicObject, Patch, PatchParams},
    runtime::{WatchStreamExt, watcher},
};
use serde_json::{Value, json};

use crate::{Error, authority::unexpired};

const FIELD_MANAGER: &str = "ca-bundle-injector";

/// The two configurations of one name. Someone else creates them and leaves `caBundle` out.
pub struct Configurations {
    name: String,
    apis: [Api<DynamicObject>; 2],
}

impl Configurations {
    pub fn new(client: &Client, name: &str) -> Self {
        let kinds = [
            ApiResource::erase::<MutatingWebhookConfiguration>(&()),
            ApiResource::erase::<ValidatingWebhookConfiguration>(&()),
        ];
        Self { name: name.into(), apis: kinds.map(|kind| Api::all_with(client.clone(), &kind)) }
    }

    pub(crate) fn changes(&self) -> BoxStream<'static, ()> {
        futures::stream::select_all(self.apis.iter().map(|api| changes(api.clone(), &self.name))).boxed()
    }

    /// Every unexpired certificate that either configuration trusts.
    pub(crate) async fn trusted(&self) -> Result<Vec<String>, Error> {
        let mut trusted = Vec::new();
        for api in &self.apis {
            if let Some(configuration) = api.get_opt(&self.name).await? {
                trusted.extend(webhooks(&configuration).iter().flat_map(bundle_of));
            }
        }
        trusted.sort();
        trusted.dedup();
        Ok(trusted)
    }

    /// Gives each webhook the bundle that `wanted` makes of its present one. Returns whether anything changed.
    pub(crate) async fn publish(&self, wanted: impl Fn(&[String]) -> Vec<String>) -> Result<bool, Error> {
        let mut changed = false;
        for api in &self.apis {
            let current = api.get_opt(&self.name).await?.ok_or_else(|| Error::NoConfiguration(self.name.clone()))?;
            let mut stale = false;
            let mut entries = Vec::new();
            for webhook in webhooks(&current) {
                let present = bundle_of(webhook);
                let bundle = wanted(&present);
                stale |= bundle != present;
                let bundle = ByteString(bundle.concat().into_bytes());
                entries.push(json!({"name": webhook["name"], "clientConfig": {"caBundle": bundle}}));
            }
            if stale {
                let metadata = json!({"name": self.name, "resourceVersion": current.metadata.resource_version});
                let mut patch = json!(current.types);
                patch["metadata"] = metadata;
                patch["webhooks"] = entries.into();
                api.patch(&self.name, &PatchParams::apply(FIELD_MANAGER).force(), &Patch::Apply(patch)).await?;
                tracing::info!(configuration = self.name, "published the CA bundle");
                changed = true;
            }
        }
        Ok(changed)
    }
}

fn webhooks(configuration: &DynamicObject) -> &[Value] {
    configuration.data["webhooks"].as_array().map_or(&[], Vec::as_slice)
}

fn bundle_of(webhook: &Value) -> Vec<String> {
    serde_json::from_value::<ByteString>(webhook["clientConfig"]["caBundle"].clone())
        .map(|bundle| unexpired(&bundle.0))
        .unwrap_or_default()
}

/// Ticks whenever the named object may have changed.
pub(crate) fn changes(api: Api<DynamicObject>, name: &str) -> BoxStream<'static, ()> {
    watcher(api, watcher::Config::default().fields(&format!("metadata.name={name}")))
        .touched_objects()
        .then(|event| async move {
            if let Err(error) = event {
                tracing::debug!(%error, "a certificate watch failed");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        })
        .boxed()
}
