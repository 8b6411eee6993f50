//! The writes that make an operand what its spec says. Every cause for a freeze is checked before the Deployment
//! or its credentials change.

use std::borrow::Cow;

use k8s_openapi::api::apps::v1 as apps;

use super::{
    Pass, Write,
    access::Access,
    cause::{Cause, Reason},
    credentials::Usable,
    observed::Deployment,
};
use crate::{
    render::{self, JournalKind, State},
    resource::{Context, Policy},
    rules::Guarded,
    syntax::digest,
};

/// A Deployment as it should be.
pub(super) struct Wanted {
    object: apps::Deployment,
    digest: String,
}

impl Wanted {
    pub fn name(&self) -> &str {
        self.object.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn is_met_by(&self, present: &Deployment) -> bool {
        present.applied.as_deref() == Some(&self.digest) && present.child.has_metadata_of(&self.object.metadata)
    }

    pub fn write(mut self, present: Option<&Deployment>) -> Write {
        let applied = Deployment::applied_annotation(&self.digest, present);
        self.object.metadata.annotations.get_or_insert_default().insert(render::APPLIED.into(), applied);
        Write::ApplyDeployment {
            deployment: self.object.into(),
            take_over: present.is_some_and(|present| present.applied.is_none()),
        }
    }
}

impl Pass<'_> {
    pub(super) fn converge(&mut self) -> Result<(), Cause> {
        let cx = self.check_stalls()?;
        let mut copy = self.credentials(&cx)?;
        self.check_waits()?;
        self.check_pending_changes(&cx)?;
        let mut access = self.access(&cx);
        self.findings.namespaces = access.problem.clone().map(Err);
        self.decision.retry |= !access.blocked.is_empty();
        self.check_failure()?;

        let (present, mut further) = (self.deployment(), self.render(&cx, &access, copy.as_ref()));
        let (wanted, layout) = (further.remove(0), render::layout(&cx));
        let changes = present.is_none_or(|present| !wanted.is_met_by(present));
        let mut bindings = std::mem::take(&mut access.writes);
        // A new pod would wait for a blocked namespace, while the running one still syncs the others.
        if let Some(problem) = access.problem.clone()
            && changes
            && present.is_some_and(|present| present.wanted > 0)
            && State::of(&cx, &access.coverage) == State::Running
            && access.coverage.names().any(|name| access.blocked.contains_key(name))
        {
            self.decision.then(bindings);
            return Err(problem);
        }

        self.stop_other_layouts(layout.as_deref())?;
        let (journal, unused_journal) = self.journal(&cx, layout.as_deref());
        if present.is_some() {
            self.decision.then(std::mem::take(&mut bindings));
            // The running pod needs its present copy for as long as the Deployment that fits another may be refused.
            let swaps = self
                .facts
                .copy
                .as_ref()
                .zip(copy.as_ref())
                .is_some_and(|(old, new)| old.origin != new.origin.to_string());
            self.decision.then(swaps.then(|| Write::DryRunDeployment(wanted.object.clone().into())));
        }
        let copy_write = copy.as_mut().and_then(|copy| copy.write.take());
        self.decision.then(bindings.into_iter().chain(self.service_account(&cx)).chain(copy_write));
        // The API server takes a RoleBinding only after its Role.
        let is_binding =
            |write: &Write| matches!(write, Write::ApplyJournal(object) if object.key().0 == JournalKind::RoleBinding);
        let (journal_binding, journal): (Vec<_>, Vec<_>) = journal.into_iter().partition(is_binding);
        self.decision.then(journal);
        self.decision.then(journal_binding);
        if changes {
            self.decision.then([wanted.write(present)]);
            self.expect_rollout(State::of(&cx, &access.coverage)).coverage = access.coverage.clone();
        }
        self.start_further_zones(layout.as_deref(), further);
        let unused_copy = self.delete_copy().filter(|_| copy.is_none());
        self.decision.then(self.unbind_others(&access.bindings).into_iter().chain(unused_copy).chain(unused_journal));

        self.findings.guarded = Some(Guarded::of(&cx));
        self.findings.namespaces.get_or_insert(Ok(()));
        self.findings.zones = Some(cx.spec.zone_ids().into_iter().map(str::to_owned).collect());
        self.findings.frozen = access.problem.filter(|_| access.coverage.is_empty() || !access.unread.is_empty());
        Ok(())
    }

    pub(super) fn check_failure(&self) -> Result<(), Cause> {
        self.facts.failure.as_ref().map_or(Ok(()), |failure| Err(Reason::ApplyFailed.because(failure)))
    }

    /// Notes for the status that the Deployment is about to change.
    pub(super) fn expect_rollout(&mut self, state: State) -> &mut Deployment {
        let deployment = self.findings.deployment.get_or_insert_default();
        (deployment.state, deployment.wanted, deployment.current) = (state, state.replicas(), false);
        deployment
    }

    fn service_account(&self, cx: &Context<'_>) -> Option<Write> {
        let wanted = render::service_account(cx, &self.subject.resource.uid);
        let is_stored =
            self.facts.service_account.as_ref().is_some_and(|present| present.has_metadata_of(&wanted.metadata));
        (!is_stored && cx.spec.workload().existing_account().is_none())
            .then(|| Write::ApplyServiceAccount(wanted.into()))
    }

    fn render(&self, cx: &Context<'_>, access: &Access, copy: Option<&Usable>) -> Vec<Wanted> {
        let facts = render::Facts {
            uid: &self.subject.resource.uid,
            coverage: &access.coverage,
            credentials_digest: copy.map(|copy| copy.digest.as_str()),
            trusted_ca_digest: self.facts.trusted_ca_digest.as_deref(),
        };
        let (mut spec, is_partial) = (Cow::Borrowed(cx.spec), !access.unread.is_empty());
        if is_partial {
            spec.to_mut().policy = Some(Policy::UpsertOnly);
        }
        if copy.is_some_and(|copy| copy.has_global_key)
            && let Some(cloudflare) = &mut spec.to_mut().provider.cloudflare
        {
            cloudflare.choose_global_key();
        }
        let objects = render::deployments(&Context { spec: &spec, ..*cx }, &facts);
        let annotations = [
            (render::SPEC, Some(self.fingerprint.clone())),
            (render::ORIGIN, copy.map(|copy| copy.origin.to_string())),
            (render::UNREAD, is_partial.then(|| Vec::from_iter(access.unread.clone()).join(","))),
            // Turning deletions back on is no change of the user's.
            (render::GUARDED, is_partial.then(|| digest::canonical(&Guarded::of(cx)))),
        ];
        let annotations = annotations.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
        let wanted = |mut object: apps::Deployment| {
            object.metadata.annotations.get_or_insert_default().extend(annotations.clone());
            Wanted { digest: digest::digest(serde_json::to_vec(&object).unwrap_or_default()), object }
        };
        objects.into_iter().map(wanted).collect()
    }
}
