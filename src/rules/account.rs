//! Which existing ServiceAccount an operand may run as. Whoever holds its token has all that it is bound to.

use crate::{
    resource::{OPERATOR, Report, Rule, Spec, workload::Workload},
    syntax::names,
};

pub const FIELD: &str = "spec.workload.serviceAccountName";

/// A resource's use of a ServiceAccount that it does not own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AccountUse {
    pub name: Box<str>,
    has_journal: bool,
    /// Behind the gate, only the operator's own sidecar has a token, unless a volume projects one.
    shows_token: bool,
}

/// Why a resource may not run as a ServiceAccount. Each names the other resource.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AccountError {
    #[error("is the ServiceAccount of the ExternalDNS {0}; name one of your own")]
    OfOperand(String),
    #[error(
        "the ExternalDNS {0} runs as it too, so one could write the other's journal; give each its own, or give both \
         the gate and no projected token"
    )]
    OpensJournal(String),
}

impl AccountUse {
    pub fn of(spec: &Spec) -> Option<Self> {
        let (workload, has_journal) = (spec.workload(), spec.has_gate());
        let shows_token = !has_journal || workload.volumes.iter().any(|volume| volume.projected.is_some());
        Some(Self { name: workload.existing_account()?.into(), has_journal, shows_token })
    }

    /// `owner` is the resource that the ServiceAccount belongs to, if any, and `others` are resources with their uses.
    pub fn obstacle<'a>(
        &self,
        resource: &str,
        owner: Option<&str>,
        others: impl IntoIterator<Item = (&'a str, &'a Self)>,
    ) -> Option<AccountError> {
        if let Some(owner) = owner.filter(|owner| *owner != resource) {
            return Some(AccountError::OfOperand(owner.into()));
        }
        let endangers = |a: &Self, b: &Self| a.name == b.name && a.shows_token && b.has_journal;
        let mut others = others.into_iter().filter(|(other, _)| *other != resource);
        let (other, _) = others.find(|(_, theirs)| endangers(self, theirs) || endangers(theirs, self))?;
        Some(AccountError::OpensJournal(other.into()))
    }
}

pub(super) fn check(workload: &Workload, report: &mut Report) {
    let Some(name) = workload.existing_account() else { return };
    report.check(FIELD, names::object_name(name));
    if name.starts_with(OPERATOR) {
        report.refuse(FIELD, format!("names that begin with {OPERATOR} are the operator's own; name another"));
    }
    if !workload.service_account_annotations.is_empty() {
        let message = "is ignored with serviceAccountName, as the operator does not alter that ServiceAccount; annotate it yourself";
        report.refuse_as(Rule::Ignored, "spec.workload.serviceAccountAnnotations", message);
    }
}
