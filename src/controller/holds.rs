//! Each reason to leave an operand as it is. These only read the caches.

use super::{
    cause::{Cause, Reason},
    pass::Pass,
};
use crate::{
    api::{self, Context, Guarded, Problem, Report, Rule, ownership::Claim, review},
    cluster::summaries::Child,
    render::State,
};

impl Pass<'_> {
    /// Whether the spec in the cache may be less than what is stored.
    pub fn hidden_fields(&self) -> Option<Cause> {
        let stamp = &self.stamp;
        let applied = self.deployment().and_then(|deployment| deployment.stamp.clone());
        let same_generation = |applied: &String| applied.split('/').next() == stamp.split('/').next();
        match (applied, self.cluster.apis.hidden_field()) {
            (Some(applied), _) if applied == *stamp => None,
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

    pub fn other_operator(&self) -> Option<Cause> {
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

    /// The older resource wins.
    pub fn check_ownership(&self, cx: &Context<'_>) -> Result<(), Cause> {
        match self.cluster.claims.read().rivals_of(self.name).first() {
            Some((created, rival)) if (*created, &**rival) < (self.resource.created, self.name) => {
                Err(Reason::OwnershipClash.because(review::clash(rival, &cx.spec.owner_id(self.name))))
            }
            _ => Ok(()),
        }
    }

    /// A rival may have lost, been deleted, or be held on an earlier spec, and still be running.
    pub fn check_rivals_stopped(&self, cx: &Context<'_>) -> Result<(), Cause> {
        let claim = Claim::of(self.name, cx.spec);
        let rivals =
            [&self.cluster.claims, &self.cluster.operand_claims].map(|claims| claims.read().rivals(self.name, &claim));
        rivals.iter().flatten().find(|(_, rival)| self.cluster.is_running(rival)).map_or(Ok(()), |(_, rival)| {
            let message =
                format!("waiting for {}, which runs with the same owner id, to stop", api::operand_name(rival));
            Err(Reason::PreviousOperandRunning.because(message))
        })
    }

    /// The webhook compares an edit with the stored spec. That misses one made without it, and fields that were pruned.
    pub fn check_guards(&self, cx: &Context<'_>) -> Result<(), Cause> {
        let deployment = self.deployment().filter(|deployment| deployment.state != State::OwnershipClash);
        let mut report = Report::default();
        if let Some(running) = deployment.and_then(|deployment| serde_json::from_str(deployment.guarded.as_ref()?).ok())
        {
            Guarded::of(cx).check(&running, &self.resource.confirmed, &mut report);
        }
        if report.errors.is_empty() { Ok(()) } else { Err(Reason::UnconfirmedChange.because(joined(&report.errors))) }
    }

    pub fn check_apis(&self, cx: &Context<'_>) -> Result<(), Cause> {
        let missing = cx.spec.source.optional_apis(cx.dialect()).find(|api| !self.cluster.apis.serves(api));
        missing
            .map_or(Ok(()), |api| Err(Reason::SourceAPINotServed.because(format!("the cluster does not serve {api}"))))
    }

    /// An object that the resource does not own is never taken over.
    pub fn check_names(&self) -> Result<(), Cause> {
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

    pub fn trusted_ca(&self) -> Result<Option<String>, Cause> {
        let settings = &self.cluster.settings;
        let Some((cache, name)) = self.cluster.trusted_ca.as_ref().zip(settings.trusted_ca.as_ref()) else {
            return Ok(None);
        };
        cache.get(name).and_then(|bundle| bundle.0.clone()).map(Some).ok_or_else(|| {
            let message = format!("waiting for the ConfigMap {}/{name} with the key ca-bundle.crt", settings.namespace);
            Reason::TrustedCANotFound.because(message)
        })
    }
}

pub(super) fn outdated(field: &str) -> Cause {
    Reason::CRDOutdated.because(api::crd::outdated(field))
}

pub(super) fn validate(cx: &Context<'_>) -> Result<(), Cause> {
    let mut problems = api::validate(cx).errors;
    problems.retain(|problem| problem.rule != Rule::Ignored);
    if problems.is_empty() {
        return Ok(());
    }
    let reason =
        if problems.iter().all(|p| p.rule == Rule::Ceiling) { Reason::OutsideCeiling } else { Reason::InvalidSpec };
    Err(reason.because(joined(&problems)))
}

fn joined(problems: &[Problem]) -> String {
    problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}
