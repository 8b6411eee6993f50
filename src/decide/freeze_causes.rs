//! Each reason to freeze an operand: to leave it on its earlier spec.

use super::{
    Pass,
    cause::{Cause, Reason},
    observed::Child,
};
use crate::{
    render::State,
    resource::{CONFIRM, Confirmations, Context, Problem, Report, Rule, Spec, crd, credentials_name, operand_name},
    rules::{self, Guarded, account, review},
    syntax::text::listed,
};

impl<'a> Pass<'a> {
    /// Whether the spec at hand may be less than what is stored.
    pub(super) fn hidden_fields(&self) -> Option<Cause> {
        let applied = self.deployment().and_then(|deployment| deployment.fingerprint.as_ref());
        let same_generation = |applied: &String| applied.split('/').next() == self.fingerprint.split('/').next();
        match (applied, &self.facts.hidden_field) {
            (Some(applied), _) if *applied == self.fingerprint => None,
            (Some(applied), None) if same_generation(applied) => Some(Reason::CRDOutdated.because(
                "fields have left the spec without an edit, as they do under an older CRD; \
                 the operand stays as it is until the resource is applied again",
            )),
            (_, None) => None,
            (Some(_), Some(field)) => Some(outdated(field)),
            // A resource that we have never accepted has none of our fields to lose.
            (None, Some(field)) => {
                let status = self.subject.resource.status();
                status.condition("Ready").filter(|ready| ready.reason != "CRDOutdated").map(|_| outdated(field))
            }
        }
    }

    pub(super) fn other_operator(&self) -> Option<Cause> {
        let (here, resource) = (&self.subject.settings.namespace, self.subject.resource);
        let there = resource.operand_namespace.as_deref().filter(|there| there != here)?;
        self.facts.namespaces.get(there)?;
        (!Confirmations::from(resource.confirmed.as_str()).has("operandNamespace", here)).then(|| {
            Reason::OtherOperator.because(format!(
                "its operand runs in the namespace {there}; stop it there, then add the annotation {CONFIRM}: \"operandNamespace={here}\""
            ))
        })
    }

    /// The freezes that only the user can end, most pressing first.
    pub(super) fn check_stalls(&self) -> Result<Context<'a>, Cause> {
        self.facts.hidden_field.as_deref().map(outdated).or_else(|| self.other_operator()).map_or(Ok(()), Err)?;
        let spec = self
            .subject
            .spec
            .as_ref()
            .map_err(|(field, cause)| Reason::InvalidSpec.because(format!("{field}: {cause}")))?;
        let cx =
            Context { name: self.subject.name, spec, settings: self.subject.settings, platform: &self.facts.platform };
        self.check_known_fields()?;
        self.check_ownership(&cx)?;
        validate(&cx)?;
        self.check_guards(&cx)?;
        self.check_names(&cx)?;
        self.check_account()?;
        Ok(cx)
    }

    /// A later release may have stored a setting that protects records, which this one would drop.
    fn check_known_fields(&self) -> Result<(), Cause> {
        let unknown = Spec::unknown_fields(&self.subject.resource.spec);
        if unknown.is_empty() {
            return Ok(());
        }
        Err(Reason::UnknownFields.because(format!(
            "this release of the operator does not know {}, so the operand stays as it is; upgrade the operator, or remove that",
            listed(unknown)
        )))
    }

    /// The older resource wins.
    fn check_ownership(&self, cx: &Context<'_>) -> Result<(), Cause> {
        match self.facts.rivals.iter().filter_map(|rival| Some((rival.asking_since?, &*rival.name, rival.sweeps))).min()
        {
            Some((since, rival, sweeps)) if (since, rival) < (self.subject.resource.created, cx.name) => {
                Err(Reason::OwnershipClash.because(if sweeps || cx.spec.sweeps() {
                    review::sweep_clash(rival)
                } else {
                    review::clash(rival, &cx.spec.owner_id(cx.name))
                }))
            }
            _ => Ok(()),
        }
    }

    /// The webhook compares an edit with the stored spec. That misses one made without it, and fields that were pruned.
    fn check_guards(&self, cx: &Context<'_>) -> Result<(), Cause> {
        let is_started = self.deployment().is_some_and(|deployment| deployment.state != State::OwnershipClash);
        let (annotation, mut report) = (self.subject.resource.confirmed.as_str(), Report::default());
        if let Some(running) = self.running_guarded().filter(|_| is_started) {
            // Most resources confirm nothing, and their status need not be decoded.
            let status = (!annotation.is_empty()).then(|| self.subject.resource.status());
            let spent = status.and_then(|status| status.spent_confirmations).unwrap_or_default();
            Guarded::of(cx).check(&running, Confirmations { annotation, spent: &spent }, &mut report);
        } else {
            Guarded::check_new(cx, annotation, &mut report);
        }
        if report.errors.is_empty() { Ok(()) } else { Err(Reason::UnconfirmedChange.because(joined(&report.errors))) }
    }

    /// Of two that may not share a ServiceAccount, the older keeps it.
    fn check_account(&self) -> Result<(), Cause> {
        let (subject, facts) = (self.subject, self.facts);
        let Some(account) = &subject.resource.account else { return Ok(()) };
        let owner = facts.existing_account.as_ref().and_then(|found| Some(&*found.owner.as_ref()?.name));
        let older = facts.account_sharers.iter().filter_map(|(name, other)| {
            let is_older = (other.created, &**name) < (subject.resource.created, subject.name);
            Some((&**name, other.account.as_deref().filter(|_| is_older)?))
        });
        let fault = account.obstacle(subject.name, owner, older);
        fault.map_or(Ok(()), |fault| Err(Reason::InvalidSpec.because(format!("{}: {fault}", account::FIELD))))
    }

    /// An object that the resource does not own is never taken over.
    fn check_names(&self, cx: &Context<'_>) -> Result<(), Cause> {
        let (subject, facts) = (self.subject, self.facts);
        let (operand, copy) = (operand_name(subject.name), credentials_name(subject.name));
        let makes_account = cx.spec.workload().existing_account().is_none();
        let present: [(&str, &str, Option<&Child>); 4] = [
            ("Deployment", &operand, facts.deployment.as_ref().map(|found| &found.child)),
            ("ServiceAccount", &operand, facts.service_account.as_deref().filter(|_| makes_account)),
            ("Secret", &copy, facts.copy.as_ref().map(|found| &found.child)),
            ("Secret", &copy, facts.unlabelled_copy.as_ref().map(|found| &found.child)),
        ];
        let zones = facts.zone_deployments.iter().map(|(name, found)| ("Deployment", &**name, &found.child));
        present.into_iter().filter_map(|(kind, name, child)| Some((kind, name, child?))).chain(zones).try_for_each(
            |(kind, name, child)| {
                let object = || format!("the {kind} {}/{name}", subject.settings.namespace);
                match &child.owner {
                    Some(owner) if owner.uid == subject.resource.uid && !child.deleting => Ok(()),
                    Some(owner) if &*owner.name == subject.name => {
                        Err(Reason::PreviousOperandRunning.because(format!("waiting for {} to be deleted", object())))
                    }
                    _ => Err(Reason::NameConflict.because(format!(
                        "{} does not belong to this resource; delete it, or rename the resource",
                        object()
                    ))),
                }
            },
        )
    }

    /// The freezes that end when something arrives, or leaves.
    pub(super) fn check_waits(&mut self) -> Result<(), Cause> {
        let (settings, facts) = (self.subject.settings, self.facts);
        if let Some(name) = settings.trusted_ca.as_ref().filter(|_| facts.trusted_ca_digest.is_none()) {
            let message = format!("waiting for the ConfigMap {}/{name} with the key ca-bundle.crt", settings.namespace);
            return Err(Reason::TrustedCANotFound.because(message));
        }
        if let Some(account) = self.subject.resource.account.as_ref().filter(|_| facts.existing_account.is_none()) {
            let message = format!("the ServiceAccount {}/{} does not exist", settings.namespace, account.name);
            return Err(Reason::ServiceAccountNotFound.because(message));
        }
        if let Some(api) = facts.missing_api {
            return Err(Reason::SourceAPINotServed.because(format!("the cluster does not serve {api}")));
        }
        // A rival may have lost, been deleted, or be frozen on an earlier spec, and still be running.
        if let Some(rival) = facts.rivals.iter().find(|rival| rival.running) {
            self.decision.retry = true;
            let message =
                format!("waiting for {}, which runs with the same owner id, to stop", operand_name(&rival.name));
            return Err(Reason::PreviousOperandRunning.because(message));
        }
        Ok(())
    }
}

fn outdated(field: &str) -> Cause {
    Reason::CRDOutdated.because(crd::outdated(field))
}

fn validate(cx: &Context<'_>) -> Result<(), Cause> {
    let mut problems = rules::validate(cx).errors;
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
