//! What a pass is to do.

use std::time::Duration;

use k8s_openapi::api::{
    apps::v1::Deployment,
    core::v1::{Secret, ServiceAccount},
};

use super::Announcement;
use crate::{
    render::{BindingObject, CredentialsRequest, JournalKind, JournalObject, State},
    resource::Status,
};

#[derive(Debug, Default)]
pub struct Decision {
    /// The writes of one stage may run together. A stage runs only if all before it succeeded, and the status comes last.
    pub stages: Vec<Vec<Write>>,
    /// `None` when it is to stay as it is.
    pub status: Option<Status>,
    pub events: Vec<Event>,
    pub stale_reports: Option<StaleReports>,
    pub announced: Option<Announcement>,
    pub outcome: Outcome,
    /// Whether it waits for something that no watch announces.
    pub retry: bool,
    /// When the passing of time alone changes the status.
    pub recheck: Option<Duration>,
}

#[derive(Clone, Debug)]
pub enum Write {
    RequestCredentials(Box<CredentialsRequest>),
    Bind(Box<BindingObject>),
    /// By [`super::observed::Binding::key_of`].
    Unbind {
        key: String,
        uid: String,
    },
    ApplyServiceAccount(Box<ServiceAccount>),
    /// `take_over` first makes others' fields ours, so that the apply removes them.
    ApplyCopy {
        secret: Box<Secret>,
        take_over: bool,
    },
    DeleteCopy {
        uid: String,
    },
    /// Asks whether the API server would take it.
    DryRunDeployment(Box<Deployment>),
    ApplyDeployment {
        deployment: Box<Deployment>,
        take_over: bool,
    },
    /// Of a further zone.
    DeleteDeployment {
        name: String,
        uid: String,
    },
    ApplyJournal(Box<JournalObject>),
    DeleteJournal {
        kind: JournalKind,
        name: String,
        uid: String,
    },
    /// Only ever a preview.
    DeleteResource {
        uid: String,
    },
    /// Changes the replicas and nothing else. Like `Restart`, it is for every Deployment of the resource.
    Scale(State),
    /// Changes the digest of the pod's credentials and nothing else.
    Restart {
        credentials_digest: String,
    },
    DeletePod {
        name: String,
        uid: String,
    },
}

/// Where the resource has `DNSReport`s that no gate keeps up any more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StaleReports {
    Everywhere,
    In(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub is_warning: bool,
    pub reason: String,
    pub note: String,
}

/// It labels a metric, so the set is closed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    #[default]
    Success,
    Waiting,
    Stalled,
    Error,
}

impl Outcome {
    pub fn label(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Waiting => "waiting",
            Self::Stalled => "stalled",
            Self::Error => "error",
        }
    }
}

impl Decision {
    pub(super) fn then(&mut self, writes: impl IntoIterator<Item = Write>) {
        self.stages.extend(Some(Vec::from_iter(writes)).filter(|stage| !stage.is_empty()));
    }
}
