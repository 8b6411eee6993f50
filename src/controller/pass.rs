//! One reconcile of one resource.
//!
//! Everything that can hold the operand back is checked before the first write, so a held operand stays as it is.

use std::sync::Arc;

use serde_json::json;

use super::{
    Announcement, Controller, access, apply,
    cause::{Reason, Stop, Verdict},
    conditions::{self, Findings},
    crash, credentials, events, holds,
};
use crate::{
    api::{self, Context, Spec},
    client,
    cluster::{Cluster, resource::Resource, workloads::Deployment},
    render::{self, Coverage, State},
};

/// A passing fault would only make Ready flap, so it reaches the status once it has lasted this many attempts.
const QUIET_ATTEMPTS: u32 = 3;

pub(super) struct Pass<'a> {
    pub controller: &'a Controller,
    pub cluster: &'a Cluster,
    pub name: &'a str,
    pub resource: &'a Resource,
    /// See [`Resource::stamp`].
    pub stamp: String,
}

pub(super) async fn reconcile(controller: &Controller, name: &str, attempts: u32) -> kube::Result<Verdict> {
    let cluster = &*controller.cluster;
    let Some(resource) = cluster.resources.get(name) else {
        controller.announced.lock().remove(name);
        controller.crashes.lock().remove(name);
        access::revoke_after_deletion(cluster, name).await?;
        return Ok(Verdict { result: "success", retry: false });
    };
    if resource.deleting {
        return Ok(Verdict { result: "success", retry: false });
    }
    let verdict =
        Pass { controller, cluster, name, resource: &resource, stamp: resource.stamp(name) }.run(attempts).await;
    // What a failed pass announced may not have been heard.
    verdict.inspect_err(|_| {
        controller.announced.lock().remove(name);
    })
}

impl Pass<'_> {
    async fn run(&self, attempts: u32) -> kube::Result<Verdict> {
        let stalled = Verdict { result: "stalled", retry: false };
        if let Some(cause) = self.hidden_fields() {
            // Any write, even of the status, would store the resource without the hidden fields.
            if self.controller.announce(self.name, Announcement::FieldsHidden) {
                tracing::error!(cause.message);
                events::publish(self, false, &format!("{:?}", cause.reason), &cause.message).await;
            }
            return Ok(stalled);
        }
        let elsewhere = self.other_operator();
        if elsewhere.is_none() {
            self.controller.announced.lock().remove(self.name);
        } else if !self.controller.announce(self.name, Announcement::OtherOperator(self.resource.generation)) {
            // The other operator may be alive, and the two must not take turns at the status.
            return Ok(stalled);
        }

        let spec = Spec::decode(&self.resource.spec);
        let mut findings = Findings { home: Some(self.cluster.settings.namespace.clone()), ..Findings::default() };
        let outcome = match (self.cluster.apis.hidden_field(), elsewhere, &spec) {
            (Some(field), ..) => {
                findings.home = None;
                Err(holds::outdated(&field).into())
            }
            (_, Some(cause), _) => {
                findings.home = self.resource.operand_namespace.as_deref().map(str::to_owned);
                Err(cause.into())
            }
            (.., Err((field, cause))) => Err(Reason::InvalidSpec.because(format!("{field}: {cause}")).into()),
            (.., Ok(spec)) => self.converge(spec, &mut findings).await,
        };
        let mut verdict = Verdict { result: "success", retry: findings.retry };
        match outcome {
            Ok(()) => {}
            Err(Stop::Held(cause)) => {
                verdict.result = if cause.reason.stalls() { "stalled" } else { "waiting" };
                self.scale_held_operand(cause.reason).await?;
                findings.held = Some(cause);
            }
            Err(Stop::Failed(error)) => {
                let refused = matches!(client::status_code(&error), Some(400 | 403 | 422));
                self.scale_held_operand(Reason::ApplyFailed).await?;
                if !refused && attempts < QUIET_ATTEMPTS {
                    return Err(error);
                }
                tracing::warn!(cause = client::describe(&error), "a write failed; retrying");
                findings.held = Some(Reason::ApplyFailed.because(client::describe(&error)));
                verdict = Verdict { result: "error", retry: true };
            }
        }
        self.write_status(spec.ok().as_ref(), findings).await?;
        Ok(verdict)
    }

    /// The resource's own Deployment.
    pub fn deployment(&self) -> Option<Arc<Deployment>> {
        self.cluster
            .deployments
            .get(&api::operand_name(self.name))
            .filter(|found| found.child.is_owned_by(&self.resource.uid))
    }

    async fn converge(&self, spec: &Spec, findings: &mut Findings) -> Result<(), Stop> {
        let platform = self.cluster.platform();
        let cx = Context { name: self.name, spec, settings: &self.cluster.settings, platform: &platform };
        self.check_ownership(&cx)?;
        holds::validate(&cx)?;
        self.check_guards(&cx)?;
        self.check_names()?;
        let credentials = credentials::resolve(self, &cx, findings).await?;
        let trusted_ca = self.trusted_ca()?;
        self.check_apis(&cx)?;
        self.check_rivals_stopped(&cx).inspect_err(|_| findings.retry = true)?;

        let render = |coverage: &Coverage| {
            let facts = render::Facts {
                uid: &self.resource.uid,
                coverage,
                credentials_digest: credentials.digest(),
                trusted_ca_digest: trusted_ca.as_deref(),
            };
            apply::Wanted::new(self, render::deployment(&cx, &facts))
        };
        let own_objects = || futures::future::try_join(apply::service_account(self, &cx), credentials.store(self));
        let (grant, wanted) = if self.resource.scoped {
            // A namespace can still hold the operand, which must then keep its credentials.
            let grant = access::grant(self, &cx).await?;
            findings.retry = grant.retry;
            findings.namespaces = grant.problem.clone().map(Err);
            let wanted = render(&grant.coverage);
            grant.check_restart(self, &wanted)?;
            own_objects().await?;
            (grant, wanted)
        } else {
            let (grant, _) = futures::try_join!(access::grant(self, &cx), own_objects())?;
            let wanted = render(&grant.coverage);
            (grant, wanted)
        };
        apply::deployment(self, wanted).await?;
        findings.namespaces.get_or_insert(Ok(()));
        findings.zones = Some(spec.zone_ids().into_iter().map(str::to_owned).collect());
        access::prune(self, &grant.bindings).await?;
        credentials.prune(self).await?;
        grant.problem.filter(|_| grant.coverage.is_empty()).map_or(Ok(()), |cause| Err(cause.into()))
    }

    /// The only changes that a held operand gets: losing a clash stops it, and `suspend` applies.
    async fn scale_held_operand(&self, reason: Reason) -> kube::Result<()> {
        let Some(deployment) = self.deployment().filter(|_| reason != Reason::CRDOutdated) else { return Ok(()) };
        let state = match deployment.state {
            _ if reason == Reason::OwnershipClash => State::OwnershipClash,
            State::Running | State::Suspended if self.resource.is_suspended() => State::Suspended,
            // A waiting resource may have been edited so that its old template is no longer safe to start.
            State::Suspended if matches!(reason, Reason::InvalidSpec | Reason::OutsideCeiling) => State::Running,
            _ => return Ok(()),
        };
        if (state, state.replicas()) == (deployment.state, deployment.wanted) {
            return Ok(());
        }
        apply::scale(self, state).await
    }

    async fn write_status(&self, spec: Option<&Spec>, mut findings: Findings) -> kube::Result<()> {
        findings.deployment = self.deployment();
        findings.pod = self.cluster.pod_of(self.name).filter(|_| findings.deployment.is_some());
        if let Some(pod) = findings.pod.clone() {
            findings.sync = self.controller.monitor.state_of(self.name, &pod);
            findings.crash = crash::message(self, spec, &pod).await?;
        }
        let previous = self.resource.status();
        let now = k8s_openapi::jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        let status = conditions::status(&findings, &previous, self.resource.generation, &now);
        if status == previous {
            return Ok(());
        }
        // The uid keeps this status off a new resource of the same name.
        let patch = json!({"metadata": {"uid": self.resource.uid}, "status": status});
        let path = format!("{}/status", self.cluster.resources.path(self.name));
        match client::merge(&self.cluster.client, &path, &patch).await {
            Ok(stored) => self.cluster.resources.absorb(&stored),
            Err(error) if client::status_code(&error) == Some(404) => return Ok(()),
            Err(error) => return Err(error),
        }
        events::publish_transitions(self, &previous, &status).await;
        Ok(())
    }
}
