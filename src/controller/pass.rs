//! One reconcile of one resource.
//!
//! Everything that can hold the operand back is checked before the first write, so a held operand stays as it is.

use std::sync::Arc;

use serde_json::json;

use super::{
    Announcement, Controller, access, apply,
    cause::{Cause, Reason, Stop, Verdict},
    conditions::{self, Findings},
    credentials, events,
};
use crate::{
    api::{self, Context, Rule, Spec, review},
    client,
    cluster::{Cluster, resource::Resource, summaries::Child, workloads::Deployment},
    render::{self, State},
};

/// A passing fault would only make Ready flap, so it reaches the status once it has lasted this many attempts.
const QUIET_ATTEMPTS: u32 = 3;

pub(super) struct Pass<'a> {
    pub controller: &'a Controller,
    pub cluster: &'a Cluster,
    pub name: &'a str,
    pub resource: &'a Resource,
}

pub(super) async fn reconcile(controller: &Controller, name: &str, attempts: u32) -> kube::Result<Verdict> {
    let cluster = &*controller.cluster;
    let Some(resource) = cluster.resources.get(name) else {
        controller.announced.lock().remove(name);
        access::revoke_after_deletion(cluster, name).await?;
        return Ok(Verdict { result: "success", retry: false });
    };
    if resource.deleting {
        return Ok(Verdict { result: "success", retry: false });
    }
    Pass { controller, cluster, name, resource: &resource }.run(attempts).await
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
                Err(outdated(&field).into())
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

    /// Whether the spec in the cache may be less than what is stored.
    fn hidden_fields(&self) -> Option<Cause> {
        let stamp = self.resource.stamp(self.name);
        let applied = self.deployment().and_then(|deployment| deployment.stamp.clone());
        let same_generation = |applied: &String| applied.split('/').next() == stamp.split('/').next();
        match (applied, self.cluster.apis.hidden_field()) {
            (Some(applied), _) if applied == stamp => None,
            (Some(applied), None) if same_generation(&applied) => Some(Reason::CRDOutdated.because(
                "fields have left the spec without an edit, as they do under an older CRD; \
                 the operand stays as it is until the resource is applied again",
            )),
            (_, None) => None,
            (Some(_), Some(field)) => Some(outdated(&field)),
            // A resource that we have never accepted has none of our fields to lose.
            (None, Some(field)) => {
                let status = self.resource.status();
                status.condition("Ready").filter(|ready| ready.reason != "CRDOutdated").map(|_| outdated(&field))
            }
        }
    }

    fn other_operator(&self) -> Option<Cause> {
        let here = &self.cluster.settings.namespace;
        let there = self.resource.operand_namespace.as_deref().filter(|there| there != here)?;
        self.cluster.namespaces.get(there)?;
        (!api::confirms(&self.resource.confirmed, "operandNamespace", here)).then(|| {
            Reason::OtherOperator.because(format!(
                "its operand runs in the namespace {there}; stop it there, then add the annotation {}: \"operandNamespace={here}\"",
                api::CONFIRM
            ))
        })
    }

    async fn converge(&self, spec: &Spec, findings: &mut Findings) -> Result<(), Stop> {
        let platform = self.cluster.platform();
        let cx = Context { name: self.name, spec, settings: &self.cluster.settings, platform: &platform };
        let running_rival = self.settle_ownership(&cx)?;
        validate(&cx)?;
        self.check_names()?;

        let credentials = credentials::resolve(self, &cx, findings).await?;
        let trusted_ca = self.trusted_ca()?;
        if let Some(api) = spec.source.optional_apis(cx.dialect()).find(|api| !self.cluster.apis.serves(api)) {
            return Err(Reason::SourceAPINotServed.because(format!("the cluster does not serve {api}")).into());
        }
        if let Some(rival) = running_rival {
            findings.retry = true;
            let message = format!("waiting for the operand of {rival}, which has the same owner id, to stop");
            return Err(Reason::PreviousOperandRunning.because(message).into());
        }

        let (grant, (), ()) =
            futures::try_join!(access::grant(self, &cx), apply::service_account(self, &cx), credentials.store(self))?;
        findings.retry = grant.retry;
        findings.namespaces = Some(grant.problem.clone().map_or(Ok(()), Err));
        let coverage = grant.coverage?;
        let facts = render::Facts {
            uid: &self.resource.uid,
            coverage: &coverage,
            credentials_digest: credentials.digest(),
            trusted_ca_digest: trusted_ca.as_deref(),
        };
        apply::deployment(self, render::deployment(&cx, &facts)).await?;
        findings.zones = Some(spec.zone_ids().into_iter().map(str::to_owned).collect());
        access::prune(self, &grant.bindings).await?;
        credentials.prune(self).await?;
        match grant.problem {
            Some(cause) if coverage.is_empty() => Err(cause.into()),
            _ => Ok(()),
        }
    }

    /// The older resource wins. Returns a beaten rival whose operand has yet to stop.
    fn settle_ownership(&self, cx: &Context<'_>) -> Result<Option<Arc<str>>, Cause> {
        let rivals = self.cluster.claims.read().rivals_of(self.name);
        if let Some((_, first)) =
            rivals.first().filter(|(created, rival)| (*created, &**rival) < (self.resource.created, self.name))
        {
            return Err(Reason::OwnershipClash.because(review::clash(first, &cx.spec.owner_id(self.name))));
        }
        let is_running = |rival: &Arc<str>| {
            let deployment = self.cluster.deployments.get(&api::operand_name(rival));
            deployment.is_some_and(|deployment| deployment.child.owner.is_some() && !deployment.is_stopped())
        };
        Ok(rivals.into_iter().map(|(_, rival)| rival).find(is_running))
    }

    /// An object that the resource does not own is never taken over.
    fn check_names(&self) -> Result<(), Cause> {
        let (cluster, operand, copy) = (self.cluster, api::operand_name(self.name), api::credentials_name(self.name));
        let check = |kind: &str, name: &str, child: &Child| {
            let object = format!("the {kind} {}/{name}", cluster.settings.namespace);
            match &child.owner {
                Some(owner) if owner.uid == self.resource.uid && !child.deleting => Ok(()),
                Some(owner) if &*owner.name == self.name => {
                    Err(Reason::PreviousOperandRunning.because(format!("waiting for {object} to be deleted")))
                }
                _ => Err(Reason::NameConflict
                    .because(format!("{object} does not belong to this resource; delete it, or rename the resource"))),
            }
        };
        cluster.deployments.get(&operand).map_or(Ok(()), |found| check("Deployment", &operand, &found.child))?;
        cluster.service_accounts.get(&operand).map_or(Ok(()), |found| check("ServiceAccount", &operand, &found))?;
        cluster.copies.get(&copy).map_or(Ok(()), |found| check("Secret", &copy, &found.child))?;
        cluster.secrets.get(&copy).map_or(Ok(()), |found| check("Secret", &copy, &found.child))
    }

    fn trusted_ca(&self) -> Result<Option<String>, Cause> {
        let settings = &self.cluster.settings;
        let Some((cache, name)) = self.cluster.trusted_ca.as_ref().zip(settings.trusted_ca.as_ref()) else {
            return Ok(None);
        };
        cache.get(name).and_then(|bundle| bundle.0.clone()).map(Some).ok_or_else(|| {
            let message = format!("waiting for the ConfigMap {}/{name} with the key ca-bundle.crt", settings.namespace);
            Reason::TrustedCANotFound.because(message)
        })
    }

    /// The only changes that a held operand gets: losing a clash stops it, and `suspend` applies.
    async fn scale_held_operand(&self, reason: Reason) -> kube::Result<()> {
        let Some(deployment) = self.deployment().filter(|_| reason != Reason::CRDOutdated) else { return Ok(()) };
        let state = match deployment.state {
            _ if reason == Reason::OwnershipClash => State::OwnershipClash,
            State::Running | State::Suspended if self.resource.is_suspended() => State::Suspended,
            State::Suspended if reason != Reason::PreviousOperandRunning => State::Running,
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
            findings.crash = credentials::crash_message(self, spec, &pod).await?;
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

fn outdated(field: &str) -> Cause {
    Reason::CRDOutdated
        .because(format!("the served CRD lacks {field}, so no operand is changed; install the chart's CRD"))
}

fn validate(cx: &Context<'_>) -> Result<(), Cause> {
    let mut problems = api::validate(cx).errors;
    problems.retain(|problem| problem.rule != Rule::Ignored);
    if problems.is_empty() {
        return Ok(());
    }
    let reason =
        if problems.iter().all(|p| p.rule == Rule::Ceiling) { Reason::OutsideCeiling } else { Reason::InvalidSpec };
    Err(reason.because(problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")))
}
