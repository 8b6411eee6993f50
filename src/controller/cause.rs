//! Why a resource is not as it should be.

/// A condition's reason. docs/troubleshooting.md explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    // Only the user can end these, up to CRDOutdated.
    InvalidSpec,
    OutsideCeiling,
    OwnershipClash,
    UnconfirmedChange,
    NameConflict,
    OtherOperator,
    CRDOutdated,
    // These end when something arrives, or leaves.
    SecretNotFound,
    SecretInvalid,
    TrustedCANotFound,
    SourceAPINotServed,
    NoNamespaces,
    NamespaceNotFound,
    NamespaceForbidden,
    PreviousOperandRunning,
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

/// What ends a pass before the operand is written.
pub enum Stop {
    Held(Cause),
    Failed(kube::Error),
}

impl From<Cause> for Stop {
    fn from(cause: Cause) -> Self {
        Self::Held(cause)
    }
}

impl From<kube::Error> for Stop {
    fn from(error: kube::Error) -> Self {
        Self::Failed(error)
    }
}

/// How a pass ended.
pub struct Verdict {
    /// For the metrics.
    pub result: &'static str,
    /// Whether it waits for something that no watch announces.
    pub retry: bool,
}
