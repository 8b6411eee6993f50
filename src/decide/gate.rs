//! What a gate adds to an operand: a journal, people's orders, and a Deployment for each further zone.

use std::time::Duration;

use super::{
    Pass, Subject, Write,
    cause::{Cause, Reason},
    observed::Deployment,
    operand::Wanted,
};
use crate::{
    render::{self, JournalObject},
    resource::{Confirmations, Context, HoldReason, Plan, Spec, gate::Orders},
    syntax::text::distinct,
};

impl Pass<'_> {
    /// Whether a preview is over. The command that made it may have been killed, so the operator deletes it.
    pub(super) fn expire(&mut self) -> bool {
        let resource = self.subject.resource;
        let lifetime = resource.lifetime.filter(|_| self.subject.spec.as_ref().is_ok_and(Spec::cannot_write));
        let Some(lifetime) = lifetime else { return false };
        let left = resource.created + i64::from(lifetime) - self.facts.now.as_second();
        if left > 0 {
            self.decision.recheck = Some(Duration::from_secs(left.unsigned_abs()));
        } else {
            self.decision.then([Write::DeleteResource { uid: resource.uid.to_string() }]);
        }
        left <= 0
    }

    fn orders(&self) -> Orders {
        let reported: Option<Vec<&Vec<String>>> =
            self.subject.reports(self.facts).map(|(_, report)| report.zones.as_ref()).collect();
        let zones =
            reported.filter(|gates| gates.len() > 1).map(|gates| distinct(gates.into_iter().flatten().cloned()));
        let unread = self.subject.reports(self.facts).flat_map(|(_, report)| &report.unread_namespaces);
        let exists = |name: &str| self.facts.namespaces.get(name).is_some_and(|found| !found.terminating);
        let Subject { name, resource, spec, .. } = self.subject;
        let confirmed = Confirmations::from(resource.confirmed.as_str());
        let orders = resource.orders();
        Orders {
            zones,
            preview_of: orders.preview_of.filter(|_| spec.as_ref().is_ok_and(Spec::cannot_write)),
            namespaces: unread.map(|name| (name.clone(), exists(name))).collect(),
            takeover: spec.as_ref().is_ok_and(|spec| confirmed.has("takeover", &spec.owner_id(name))),
            ..orders
        }
    }

    /// Without the gate, external-dns would at once make every change that it holds or delays.
    pub(super) fn check_pending_changes(&self, cx: &Context<'_>) -> Result<(), Cause> {
        let is_turned_off = !cx.spec.has_gate() && self.deployment().is_some_and(|running| running.layout.is_some());
        let reports = || self.subject.reports(self.facts).map(|(_, report)| report);
        let (plan, name) = (reports().filter_map(|report| report.plan.clone()).reduce(Plan::join), cx.name);
        let advice = match (plan, reports().map(|report| report.waiting).sum()) {
            _ if !is_turned_off || cx.spec.is_dry_run() => return Ok(()),
            (Some(plan), _) if plan.reason == HoldReason::DryRun => {
                "its dry run has changes; turn the gate on again, and remove dryRun first".into()
            }
            (Some(Plan { id, .. }), _) => format!(
                "it holds changes; see kubectl externaldns plan {name}, then put their objects back or approve the plan {id}"
            ),
            (None, 0_usize) => return Ok(()),
            (None, _) => {
                format!("it delays changes; wait, or see kubectl externaldns records {name} and put their objects back")
            }
        };
        Err(Reason::ChangesPending.because(format!("the gate stays on while {advice}")))
    }

    fn store(&self, object: JournalObject) -> Option<Write> {
        let is_stored = self.facts.journal.get(&object.key()).is_some_and(|part| {
            part.is_owned_by(&self.subject.resource.uid) && part.has_metadata_of(object.metadata())
        });
        (!is_stored).then(|| Write::ApplyJournal(object.into()))
    }

    /// The writes that complete the journal, and those that remove what no gate uses any more.
    pub(super) fn journal(&self, cx: &Context<'_>, layout: Option<&str>) -> (Vec<Write>, Vec<Write>) {
        let resource = self.subject.resource;
        let wanted = render::journal(cx, &resource.uid, &self.orders());
        let is_in_use = self.facts.pods.iter().any(|pod| pod.layout.is_some() && pod.layout.as_deref() != layout);
        let unused = self.facts.journal.iter().filter(|(key, _)| wanted.iter().all(|object| object.key() != **key));
        let removals = unused.filter(|_| !is_in_use).map(|((kind, name), part)| Write::DeleteJournal {
            kind: *kind,
            name: name.clone(),
            uid: part.uid.to_string(),
        });
        let removals = removals.collect();
        (wanted.into_iter().filter_map(|object| self.store(object)).collect(), removals)
    }

    /// A frozen operand's gates go on taking approvals.
    pub(super) fn deliver_orders(&mut self) {
        let (subject, orders) = (self.subject, self.orders());
        let ledgers = subject.reports(self.facts).map(|(name, _)| {
            render::ledger((subject.name, &subject.resource.uid), &subject.settings.namespace, name.into(), &orders)
        });
        let writes: Vec<_> = ledgers.filter_map(|ledger| self.store(ledger)).collect();
        self.decision.then(writes);
    }

    /// Recreate keeps a Deployment's own pods apart. When zones move between Deployments, the further ones stop before
    /// the first changes, and start only after its old pod has gone.
    pub(super) fn stop_other_layouts(&mut self, layout: Option<&str>) -> Result<(), Cause> {
        let zones = self.subject.zone_deployments(self.facts).filter(|(_, found)| found.layout.as_deref() != layout);
        let removals =
            zones.map(|(name, found)| Write::DeleteDeployment { name: name.into(), uid: found.uid.to_string() });
        let removals: Vec<_> = removals.collect();
        if removals.is_empty()
            && self.facts.pods.iter().all(|pod| pod.zone.is_none() || pod.layout.as_deref() == layout)
        {
            return Ok(());
        }
        self.decision.then(removals);
        Err(Reason::PreviousOperandRunning.because("waiting for the pods of the further zones to stop"))
    }

    pub(super) fn start_further_zones(&mut self, layout: Option<&str>, wanted: Vec<Wanted>) {
        let is_alone = self.deployment().is_none_or(|first| first.layout.as_deref() == layout)
            && self.facts.pods.iter().all(|pod| pod.layout.as_deref() == layout);
        let mut writes = Vec::new();
        for wanted in wanted {
            let present = self.facts.zone_deployments.get(wanted.name()).map(|found| &**found);
            if present.is_none_or(|present| !wanted.is_met_by(present)) {
                self.findings.deployment.get_or_insert_default().current = false;
                writes.extend(is_alone.then(|| wanted.write(present)));
            }
        }
        self.decision.then(writes);
    }

    /// For the status, an operand is no further than its last zone.
    pub(super) fn whole_deployment(&self) -> Option<Deployment> {
        let zones = self.subject.zone_deployments(self.facts);
        Some(zones.fold(self.deployment()?.clone(), |whole, (_, zone)| Deployment {
            pods: whole.pods.max(zone.pods),
            available_pods: whole.available_pods.min(zone.available_pods),
            current: whole.current && zone.current,
            available: whole.available.min(zone.available),
            failure: whole.failure.or_else(|| zone.failure.clone()),
            ..whole
        }))
    }
}
