//! Gauges read from the operator's state at each scrape, so a deleted resource's series go with it.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use certs::Serving;
use itertools::Itertools;
use smol_str::SmolStr;

use super::gauges::Gauge;
use crate::{
    k8s::cache::Health,
    operator::{reconcile::Controller, state::Cluster},
    resource::{FindingKind, HoldReason, NameReason, SharingTally, Tally, gate::GateReport},
};

const CONDITIONS: [&str; 8] = [
    "Ready",
    "Reconciling",
    "Stalled",
    "Synced",
    "NamespacesResolved",
    "CredentialsSecretExists",
    "ChangesHeld",
    "RecordsPublished",
];

/// A further label, and what one gate adds to the series.
type Series<'a> = (Option<(&'a str, String)>, Box<dyn Fn(&GateReport) -> Option<u32>>);

pub struct Sources {
    pub cluster: Arc<Cluster>,
    pub controller: Arc<Controller>,
    pub certificate: Arc<Serving>,
}

impl Sources {
    pub(super) fn write(&self, text: &mut String) {
        let cluster = &self.cluster;
        let leading = cluster.queue.is_open();
        Gauge::new(text, "build_info", "Always 1.").set(&[("version", env!("CARGO_PKG_VERSION"))], 1);
        Gauge::new(text, "leader", "1 on the replica that reconciles.").set(&[], u8::from(leading));
        Gauge::new(text, "queue_depth", "Resources waiting for a reconcile.")
            .set(&[], u32::try_from(cluster.queue.depth()).unwrap_or(u32::MAX));
        Gauge::new(text, "caches_synced", "1 while the watches that reconciling needs all work.")
            .set(&[], u8::from(cluster.is_synced()));
        let outdated =
            u8::from(cluster.apis.hidden_field().is_some() || (leading && self.controller.sees_hidden_fields()));
        Gauge::new(text, "crd_outdated", "1 while an older CRD hides fields, or a resource has lost some to one.")
            .set(&[], outdated);
        if let Some(expiry) = self.certificate.expiry() {
            Gauge::new(text, "certificate_expiry_timestamp_seconds", "When the webhook's certificate expires.")
                .set(&[], Duration::from_secs(expiry.unsigned_abs()).as_secs_f64());
        }
        let mut healthy =
            Gauge::new(text, "namespace_healthy", "1 if a namespace of the operator's list exists and is readable.");
        for (name, managed) in &cluster.managed {
            let live = cluster.namespaces.get(name).is_some_and(|namespace| !namespace.terminating);
            healthy.set(&[("managed_namespace", name)], u8::from(live && managed.health() == Health::Synced));
        }
        drop(healthy);
        if leading {
            self.write_resources(text);
            let reports = self.cluster.journals.reports();
            Self::write_gates(text, &reports);
            Self::write_names(text, &reports);
            Self::write_zones(text, &reports);
        }
    }

    fn write_gates(text: &mut String, all: &[(SmolStr, Arc<GateReport>)]) {
        let mut totals = BTreeMap::<_, [f64; 5]>::new();
        for (resource, report) in all {
            // Nobody can approve a dry run, so it would only raise alerts.
            let plan = report.plan.iter().filter(|plan| plan.reason != HoldReason::DryRun);
            let held = plan.flat_map(|plan| [plan.create, plan.update, plan.delete, plan.unlisted.unwrap_or_default()]);
            let (waiting, applied) = (u32::try_from(report.waiting).unwrap_or(u32::MAX), report.applied);
            let values = [applied.create, applied.update, applied.delete, waiting, held.fold(0, u32::saturating_add)];
            let sums = totals.entry(resource).or_default();
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += f64::from(value));
        }
        let mut applied =
            Gauge::counter(text, "changes_applied_total", "Changes that a resource's provider has taken.");
        for (name, sums) in &totals {
            for (action, sum) in ["create", "update", "delete"].into_iter().zip(sums) {
                applied.set(&[("name", name), ("action", action)], *sum);
            }
        }
        drop(applied);
        for (index, metric, help) in [
            (3, "changes_waiting", "Changes that wait for a delay to end."),
            (4, "changes_held", "Changes that wait for approval."),
        ] {
            let mut gauge = Gauge::new(text, metric, help);
            totals.iter().for_each(|(name, sums)| gauge.set(&[("name", name)], sums[index]));
        }
    }

    fn write_names(text: &mut String, all: &[(SmolStr, Arc<GateReport>)]) {
        let mut tallies = BTreeMap::<_, Tally>::new();
        for (resource, report) in all {
            if let Some(tally) = report.names.clone() {
                let sum = tallies.entry(resource).or_default();
                *sum = std::mem::take(sum).join(tally);
            }
        }
        let mut wanted = Gauge::new(text, "records_wanted", "Records that objects ask a gated resource for.");
        tallies.iter().for_each(|(name, tally)| wanted.set(&[("name", name)], tally.wanted));
        drop(wanted);
        let mut published = Gauge::new(text, "records_published", "Wanted records that the provider lists.");
        tallies.iter().for_each(|(name, tally)| published.set(&[("name", name)], tally.published));
        drop(published);
        let mut problems = Gauge::new(text, "record_problems", "Wanted records that are not published, by reason.");
        for (name, tally) in &tallies {
            for reason in NameReason::PROBLEMS {
                let count = tally.problems.get(&reason).copied().unwrap_or_default();
                problems.set(&[("name", name), ("reason", &format!("{reason:?}"))], count);
            }
        }
    }

    fn write_zones(text: &mut String, all: &[(SmolStr, Arc<GateReport>)]) {
        let mut reports = BTreeMap::<&str, Vec<&GateReport>>::new();
        for (resource, report) in all {
            reports.entry(resource).or_default().push(report);
        }
        let mut write = |metric: &str, help: &str, series: &[Series<'_>]| {
            let mut gauge = Gauge::new(text, metric, help);
            for ((name, own), (label, count)) in reports.iter().cartesian_product(series) {
                let labels: Vec<_> =
                    [("name", *name)].into_iter().chain(label.iter().map(|(key, value)| (*key, &**value))).collect();
                own.iter()
                    .filter_map(|report| count(report))
                    .reduce(u32::saturating_add)
                    .into_iter()
                    .for_each(|sum| gauge.set(&labels, sum));
            }
        };
        write(
            "pins",
            "Names that an undo or a restore keeps as they were.",
            &[(None, Box::new(|report| report.pins.try_into().ok()))],
        );
        let found = |kind: FindingKind| -> Series<'_> {
            (
                Some(("finding", format!("{kind:?}"))),
                Box::new(move |report| Some(report.findings.get(&kind).copied().unwrap_or_default())),
            )
        };
        write("audit_findings", "What an audit finds in a resource's zones.", &FindingKind::ALL.map(found));
        let shared = |state: Option<&str>, count: fn(SharingTally) -> u32| -> Series<'_> {
            (state.map(|state| ("state", state.to_owned())), Box::new(move |report| report.sharing.map(count)))
        };
        let members = [
            shared(Some("active"), |tally| tally.active),
            shared(Some("drained"), |tally| tally.drained),
            shared(Some("evicted"), |tally| tally.evicted),
        ];
        write("shared_members", "The members of a resource's shared names, once for each name.", &members);
        let help = "Shared names whose holder has not taken up a claim.";
        write("shared_claims_not_taken_up", help, &[shared(None, |tally| tally.not_taken_up)]);
        let help = "Shared names with a claim that cannot be read.";
        write("shared_claims_unreadable", help, &[shared(None, |tally| tally.unreadable)]);
    }

    fn write_resources(&self, text: &mut String) {
        let mut conditions =
            Gauge::new(text, "resource_condition", "1 for the present state of each of a resource's conditions.");
        for (name, resource) in self.cluster.resources.scan("") {
            for condition in resource.status().conditions.iter().filter(|c| CONDITIONS.contains(&c.kind.as_str())) {
                let (status, reason) = (format!("{:?}", condition.status), &condition.reason);
                conditions
                    .set(&[("name", &name), ("type", &condition.kind), ("status", &status), ("reason", reason)], 1);
            }
        }
        drop(conditions);
        let mut figures = self.controller.monitor.figures();
        figures.retain(|(name, _)| self.cluster.resources.get(name).is_some());
        let mut last_sync =
            Gauge::new(text, "resource_last_sync_timestamp_seconds", "When external-dns last synced without an error.");
        for (name, figures) in figures.iter().filter(|(_, figures)| figures.last_sync > 0.0) {
            last_sync.set(&[("name", name)], figures.last_sync);
        }
        drop(last_sync);
        let mut endpoints =
            Gauge::new(text, "resource_endpoints", "Endpoints that the sources yield, and records seen in DNS.");
        for (name, figures) in &figures {
            endpoints.set(&[("name", name), ("side", "source")], figures.source_endpoints);
            endpoints.set(&[("name", name), ("side", "registry")], figures.registry_endpoints);
        }
    }
}
