//! What goes wrong, each as one line with its fix. A field named `see` holds a whole command.

use std::fmt;

use crate::{gate::io::journal::JournalError, k8s::client};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use the kubeconfig: {0}; check --kubeconfig and --context")]
    Kubeconfig(String),
    #[error("cannot reach the API server: {0}; check --kubeconfig and --context")]
    Unreachable(String),
    #[error("the API server does not accept your credentials; log in again")]
    Unauthorized,
    #[error("{0}; {1}")]
    Forbidden(String, Right),
    #[error("{message}")]
    Api { code: u16, message: String },
    #[error("this cluster has no ExternalDNS API; install the operator, or choose another cluster with --context")]
    NotInstalled,
    #[error("there is no ExternalDNS {name}{hint}")]
    NoResource { name: String, hint: String },
    #[error(
        "the gate of {0} is off; turn it on with: \
         kubectl patch externaldns {0} --type=merge -p '{{\"spec\":{{\"safety\":{{\"enabled\":true}}}}}}'"
    )]
    GateOff(String),
    #[error("{0} has no gate, as its registry is {1:?}; see the log of its pod")]
    RegistryWithoutGate(String, crate::resource::RegistryType),
    #[error("the gate of {0} has not started; see why with: kubectl describe externaldns {0}")]
    NoGate(String),
    #[error("the gate of {0} has not read its zone yet; see why with: kubectl describe externaldns {0}")]
    NotAccounted(String),
    #[error("{0} is suspended, so its gate does nothing; remove spec.suspend first")]
    Suspended(String),
    #[error("{0} is a dry run, so it writes nothing; remove spec.dryRun first")]
    DryRun(String),
    #[error("{0} is purging, so it restores nothing; remove spec.safety.purge first")]
    Purging(String),
    #[error("{name} holds no plan {id}: it is mistyped, approved already or lapsed, or its cause has gone; see: {see}")]
    StalePlan { name: String, id: String, see: String },
    #[error("the plan has no change {what}, so nothing was approved; see: {see}")]
    NotInPlan { what: String, see: String },
    #[error("a protected name is approved on its own, so nothing was approved; run: {0}")]
    OnlyProtected(String),
    #[error("the hosts and namespaces are over {0} bytes; approve them in parts, or by namespace")]
    LongApproval(usize),
    #[error("the journal of {name} has no entry {id}; list them with: {see}")]
    NoEntry { name: String, id: String, see: String },
    #[error("nothing was undone: {0}")]
    UndoRefused(String),
    #[error("nothing was proposed: {0}")]
    OrderRefused(String),
    #[error("the hosts are over {0} bytes; name them in parts, or by a pattern such as *.example.com")]
    LongOrder(usize),
    #[error("this cluster has no DNSReport API; ask for an upgrade of the operator and its CRDs")]
    NoReports,
    #[error("{0}")]
    Usage(String),
    #[error("another order took the place of this one; see what was done with: {see}")]
    Superseded { see: String },
    #[error("{0}")]
    Journal(JournalError),
    #[error("{place}: {cause}")]
    File { place: String, cause: String },
    #[error("{0} holds no ExternalDNS; name a file with one")]
    NoDocument(String),
    #[error("{file} holds several ExternalDNS resources ({names}); plan one at a time")]
    SeveralDocuments { file: String, names: String },
    #[error("{cause}; {advice}")]
    Failing { cause: String, advice: String },
    #[error("gave up after {seconds} s ({state}); {advice}, or wait longer with --timeout")]
    TimedOut { seconds: u64, state: String, advice: String },
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// What a request needs.
#[derive(Clone, Debug)]
pub enum Right {
    Read,
    ReadJournal { namespace: String },
    ReadNamespace(String),
    Annotate,
    Preview,
}

impl fmt::Display for Right {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read => write!(f, "ask for a ClusterRoleBinding to the ClusterRole external-dns-viewer"),
            Self::ReadJournal { namespace } => {
                write!(f, "ask for a RoleBinding to the Role external-dns-viewer in the namespace {namespace}")
            }
            Self::ReadNamespace(name) => write!(f, "ask for that right, or the role view, in the namespace {name}"),
            Self::Annotate => write!(f, "ask for the right to patch externaldnses"),
            Self::Preview => write!(f, "ask for the rights to create, patch and delete externaldnses"),
        }
    }
}

impl Right {
    pub fn explain(self, error: &kube::Error) -> Error {
        let message = client::describe(error);
        match client::status_code(error) {
            None => Error::Unreachable(message),
            Some(401) => Error::Unauthorized,
            // Admission answers 403 too, and no role helps against that.
            Some(403) if message.contains(" cannot ") => Error::Forbidden(message, self),
            Some(code) => Error::Api { code, message },
        }
    }
}

impl Error {
    /// Whether asking again may help.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Api { code: 429 | 500.., .. })
    }
}
