//! Gauges read from the operator's state at each scrape, so a deleted resource's series go with it.
//!
//! They are written as text: with thousands of resources, the library's objects for one scrape would outweigh the caches.

use std::{
    fmt::{Display, Write},
    sync::Arc,
};

use certs::Serving;

use super::PREFIX;
use crate::{
    cluster::{Cluster, cache::Health},
    controller::Controller,
};

const CONDITIONS: [&str; 6] =
    ["Ready", "Reconciling", "Stalled", "Synced", "NamespacesResolved", "CredentialsSecretExists"];

pub struct Sources {
    pub cluster: Arc<Cluster>,
    pub controller: Arc<Controller>,
    pub certificate: Arc<Serving>,
}

struct Gauge<'a>(&'a mut String, &'static str);

fn gauge<'a>(text: &'a mut String, name: &'static str, help: &str) -> Gauge<'a> {
    let _ = writeln!(text, "# HELP {PREFIX}_{name} {help}\n# TYPE {PREFIX}_{name} gauge");
    Gauge(text, name)
}

impl Gauge<'_> {
    /// Label values are Kubernetes names and reasons, which need no escaping.
    fn set(&mut self, labels: &[(&str, &str)], value: impl Display) {
        let labels = labels.iter().map(|(name, value)| format!("{name}=\"{value}\"")).collect::<Vec<_>>().join(",");
        let labels = if labels.is_empty() { labels } else { format!("{{{labels}}}") };
        let _ = writeln!(self.0, "{PREFIX}_{}{labels} {value}", self.1);
    }
}

impl Sources {
    pub(super) fn write(&self, text: &mut String) {
        let cluster = &self.cluster;
        let leading = cluster.queue.is_open();
        gauge(text, "build_info", "Always 1.").set(&[("version", env!("CARGO_PKG_VERSION"))], 1);
        gauge(text, "leader", "1 on the replica that reconciles.").set(&[], u8::from(leading));
        gauge(text, "queue_depth", "Resources waiting for a reconcile.").set(&[], cluster.queue.depth());
        gauge(text, "caches_synced", "1 while the watches that reconciling needs all work.")
            .set(&[], u8::from(cluster.is_synced()));
        let outdated =
            u8::from(cluster.apis.hidden_field().is_some() || (leading && self.controller.sees_hidden_fields()));
        gauge(text, "crd_outdated", "1 while an older CRD hides fields, or a resource has lost some to one.")
            .set(&[], outdated);
        if let Some(expiry) = self.certificate.expiry() {
            gauge(text, "certificate_expiry_timestamp_seconds", "When the webhook's certificate expires.")
                .set(&[], expiry);
        }
        let mut healthy =
            gauge(text, "namespace_healthy", "1 if a namespace of the operator's list exists and is readable.");
        for (name, managed) in &cluster.managed {
            let live = cluster.namespaces.get(name).is_some_and(|namespace| !namespace.terminating);
            healthy.set(&[("managed_namespace", name)], u8::from(live && managed.health() == Health::Synced));
        }
        if leading {
            self.write_resources(text);
        }
    }

    fn write_resources(&self, text: &mut String) {
        let mut conditions =
            gauge(text, "resource_condition", "1 for the present state of each of a resource's conditions.");
        for (name, resource) in self.cluster.resources.scan("") {
            for condition in resource.status().conditions.iter().filter(|c| CONDITIONS.contains(&c.kind.as_str())) {
                let (status, reason) = (
                    format!("{:?}", condition.status),
                    condition.reason.replace(|c: char| !c.is_ascii_alphanumeric(), ""),
                );
                conditions
                    .set(&[("name", &name), ("type", &condition.kind), ("status", &status), ("reason", &reason)], 1);
            }
        }
        let mut figures = self.controller.monitor.figures();
        figures.retain(|(name, _)| self.cluster.resources.get(name).is_some());
        let mut last_sync =
            gauge(text, "resource_last_sync_timestamp_seconds", "When external-dns last synced without an error.");
        for (name, figures) in figures.iter().filter(|(_, figures)| figures.last_sync > 0.0) {
            last_sync.set(&[("name", name)], figures.last_sync);
        }
        let mut endpoints =
            gauge(text, "resource_endpoints", "Endpoints that the sources yield, and records seen in DNS.");
        for (name, figures) in &figures {
            endpoints.set(&[("name", name), ("side", "source")], figures.source_endpoints);
            endpoints.set(&[("name", name), ("side", "registry")], figures.registry_endpoints);
        }
    }
}
