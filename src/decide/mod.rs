//! From a resource and the facts to every write, and the status.
//!
//! A decision takes for granted that its writes succeed. When one does not, that becomes a fact of the next decision.

mod access;
mod cause;
mod credentials;
mod decision;
mod facts;
mod freeze_causes;
mod frozen;
mod gate;
pub mod observed;
mod operand;
mod revocation;
mod status;

pub use cause::Reason;
pub use credentials::{secret_names, secrets_to_read};
pub use decision::{Decision, Event, Outcome, StaleReports, Write};
pub use facts::{Announcement, Facts, Managed, ProviderErrors, Rival, Subject, SyncState};
pub use revocation::{after_deletion, outside_ceiling};

use self::{cause::Cause, observed::Deployment};
use crate::rules::Guarded;

/// A decision in the making.
struct Pass<'a> {
    subject: &'a Subject<'a>,
    facts: &'a Facts,
    fingerprint: String,
    decision: Decision,
    findings: Findings,
}

/// What the status is made from. `None` is what the pass did not get as far as.
#[derive(Default)]
struct Findings {
    /// Why the operand is not as the spec says.
    frozen: Option<Cause>,
    /// With the name of the Secret, if one is needed.
    credentials: Option<Result<Option<String>, Cause>>,
    namespaces: Option<Result<(), Cause>>,
    zones: Option<Vec<String>>,
    /// What the Deployment is given.
    guarded: Option<Guarded>,
    /// As it will be after the writes.
    deployment: Option<Deployment>,
}

pub fn decide(subject: &Subject<'_>, facts: &Facts) -> Decision {
    let fingerprint = subject.resource.fingerprint(subject.name);
    let mut pass = Pass { subject, facts, fingerprint, decision: Decision::default(), findings: Findings::default() };
    pass.findings.deployment = pass.whole_deployment();
    if subject.resource.deleting || pass.expire() {
        return pass.decision;
    }
    let stalled = |announced| Decision { announced: Some(announced), outcome: Outcome::Stalled, ..Decision::default() };
    if let Some(cause) = pass.hidden_fields() {
        // Any write, even of the status, would store the resource without the hidden fields.
        let event = Event { is_warning: true, reason: format!("{:?}", cause.reason), note: cause.message };
        let is_news = facts.announced != Some(Announcement::FieldsHidden);
        return Decision {
            events: is_news.then_some(event).into_iter().collect(),
            ..stalled(Announcement::FieldsHidden)
        };
    }
    if pass.other_operator().is_some() {
        let announcement = Announcement::OtherOperator(subject.resource.generation);
        // The other operator may be alive, and the two must not take turns at the status.
        if facts.announced == Some(announcement) {
            return stalled(announcement);
        }
        pass.decision.announced = Some(announcement);
    }
    if let Err(cause) = pass.converge() {
        pass.freeze(cause);
    }
    status::conclude(pass)
}

impl<'a> Pass<'a> {
    /// The resource's own Deployment, before any write.
    fn deployment(&self) -> Option<&'a Deployment> {
        self.subject.deployment(self.facts)
    }

    /// The guarded values that it runs with.
    fn running_guarded(&self) -> Option<Guarded> {
        serde_json::from_str(self.deployment()?.guarded.as_ref()?).ok()
    }
}
