//! The little that still happens to an operand which is frozen on an earlier spec.

use super::{
    Pass, Write,
    cause::{Cause, Reason},
    credentials::running_origin,
    observed::Deployment,
};
use crate::render::State;

impl Pass<'_> {
    pub(super) fn freeze(&mut self, mut cause: Cause) {
        if let Some(deployment) = self.deployment().filter(|_| cause.reason != Reason::CRDOutdated) {
            self.start_or_stop(deployment, &mut cause);
            if cause.reason != Reason::OtherOperator {
                self.enforce_ceiling();
                self.follow_secret(deployment, cause.reason);
                self.deliver_orders();
            }
        }
        self.findings.frozen = Some(cause);
    }

    /// Losing a clash stops it, and `suspend` applies.
    fn start_or_stop(&mut self, deployment: &Deployment, cause: &mut Cause) {
        let state = match deployment.state {
            _ if cause.reason == Reason::OwnershipClash => State::OwnershipClash,
            State::Running | State::Suspended if self.subject.resource.is_suspended() => State::Suspended,
            // A waiting resource may have been edited so that its old template is no longer safe to start.
            State::Suspended
                if matches!(cause.reason, Reason::InvalidSpec | Reason::UnknownFields | Reason::OutsideCeiling) =>
            {
                let mut rivals = self.facts.deployment_rivals.iter();
                if let Some(rival) = rivals.find(|rival| rival.running || rival.asking_since.is_some()) {
                    let name = &rival.name;
                    cause.message = format!(
                        "{}; external-dns stays stopped, as the ExternalDNS {name} now has its owner id and zones",
                        cause.message
                    );
                    self.decision.retry = true;
                    return;
                }
                State::Running
            }
            _ => return,
        };
        let mut all = self.subject.zone_deployments(self.facts).map(|(_, zone)| zone).chain([deployment]);
        if all.any(|present| (state, state.replicas()) != (present.state, present.wanted)) {
            self.decision.then([Write::Scale(state)]);
            if self.facts.failure.is_none() {
                self.expect_rollout(state);
            }
        }
    }

    /// Keeps the copy in step with the Secret that the pod was made for.
    fn follow_secret(&mut self, deployment: &Deployment, reason: Reason) {
        let is_foreign =
            self.facts.copy.as_ref().is_some_and(|copy| !copy.child.is_owned_by(&self.subject.resource.uid));
        let Some(origin) = running_origin(self.subject, self.facts) else { return };
        if is_foreign || matches!(reason, Reason::NameConflict | Reason::UnknownFields) {
            return;
        }
        if self.is_token(&origin.secret) {
            return self.decision.then(self.delete_copy());
        }
        let Ok(copy) = self.current_copy(&origin) else { return };
        // The pod's variables fit one of Cloudflare's two forms.
        if self.facts.copy.as_ref().is_some_and(|present| present.has_global_key != copy.has_global_key) {
            return;
        }
        self.decision.then(copy.write);
        // A new pod would wait for the forbidden namespace.
        let mut all = self.subject.zone_deployments(self.facts).map(|(_, zone)| zone).chain([deployment]);
        if reason != Reason::NamespaceForbidden
            && all.any(|present| present.credentials_digest.as_deref() != Some(&copy.digest))
        {
            self.decision.then([Write::Restart { credentials_digest: copy.digest }]);
        }
    }
}
