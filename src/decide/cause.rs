//! Why a resource is not as it should be.

/// A condition's reason. docs/troubleshooting.md explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    // Only the user can end these, up to CRDOutdated.
    InvalidSpec,
    UnknownFields,
    OutsideCeiling,
    OwnershipClash,
    UnconfirmedChange,
    NameConflict,
    OtherOperator,
    CRDOutdated,
    // These end when something arrives, or leaves.
    SecretNotFound,
    SecretInvalid,
    ServiceAccountNotFound,
    TrustedCANotFound,
    SourceAPINotServed,
    NoNamespaces,
    NamespaceNotFound,
    NamespaceForbidden,
    PreviousOperandRunning,
    ChangesPending,
    ApplyFailed,
    // These come from the pod.
    Progressing,
    PodCreationFailed,
    Unschedulable,
    ImagePullFailed,
    ContainerCannotStart,
    OperandCrashing,
    ViewNotReady,
    SyncFailing,
    SyncStale,
    ZoneNotListed,
    RecordsLost,
    FirstContact,
    AwaitingFirstSync,
    MetricsUnreachable,
}

impl Reason {
    pub fn stalls(self) -> bool {
        self <= Self::CRDOutdated
    }

    pub fn because(self, message: impl Into<String>) -> Cause {
        Cause { reason: self, message: message.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    pub reason: Reason,
    pub message: String,
}
