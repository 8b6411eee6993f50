//! Everything that a decision may rest on.

use std::{collections::BTreeMap, sync::Arc};

use k8s_openapi::jiff::Timestamp;

use super::observed::{
    Binding, Child, CredentialsCopy, Deployment, ExternalSecret, JournalPart, Namespace, Pod, Resource, SecretContent,
    SourceSecret, Trouble,
};
use crate::{
    render::JournalKind,
    resource::{Context, Platform, Settings, Spec, gate::GateReport, scope::Names, sources::ApiResource},
};

pub struct Subject<'a> {
    pub name: &'a str,
    pub resource: &'a Resource,
    /// The error holds the field at fault, and the cause.
    pub spec: &'a Result<Spec, (String, String)>,
    pub settings: &'a Settings,
}

/// The default is an empty cluster.
#[derive(Clone, Default)]
pub struct Facts {
    pub now: Timestamp,
    pub platform: Arc<Platform>,
    /// A field that the served CRD lacks.
    pub hidden_field: Option<String>,
    /// An API that a source needs and the cluster does not serve.
    pub missing_api: Option<ApiResource>,
    pub trusted_ca_digest: Option<String>,

    /// The objects that have the names of the operand's, whoever owns them.
    pub deployment: Option<Arc<Deployment>>,
    /// Those of a gated resource's further zones, by name.
    pub zone_deployments: BTreeMap<Arc<str>, Arc<Deployment>>,
    pub journal: BTreeMap<(JournalKind, String), Arc<JournalPart>>,
    pub service_account: Option<Arc<Child>>,
    /// The ServiceAccount that the spec names instead, and the other resources that name it.
    pub existing_account: Option<Arc<Child>>,
    pub account_sharers: Vec<(Arc<str>, Arc<Resource>)>,
    pub copy: Option<Arc<CredentialsCopy>>,
    /// A copy without our labels, as the OpenShift operator leaves it.
    pub unlabelled_copy: Option<Arc<SourceSecret>>,
    /// Those that have not finished.
    pub pods: Vec<Arc<Pod>>,
    /// By [`Binding::key_of`].
    pub bindings: BTreeMap<Arc<str>, Arc<Binding>>,

    /// At least those that the resource could choose or names.
    pub namespaces: BTreeMap<Arc<str>, Arc<Namespace>>,
    /// Those of the ceiling.
    pub managed: BTreeMap<String, Managed>,
    /// Of [`super::outside_ceiling`], those that the operand can still read.
    pub still_readable: Names,

    /// The Secrets of [`super::secret_names`] that exist, and the content of those in [`super::secrets_to_read`].
    pub secrets: BTreeMap<String, Arc<SourceSecret>>,
    pub contents: BTreeMap<String, Arc<SecretContent>>,
    pub external_secrets: Vec<(Arc<str>, Arc<ExternalSecret>)>,
    /// A spec of the same provider whose minted credentials need an extra permission.
    pub neediest: Option<Arc<Spec>>,
    /// The digest of the provider's CredentialsRequest, if this leader has applied it.
    pub requested: Option<String>,

    /// Those that overlap what the spec asks for, and what the Deployment was last given.
    pub rivals: Vec<Rival>,
    pub deployment_rivals: Vec<Rival>,

    /// The worst of the live pods.
    pub sync: Option<SyncState>,
    pub crash: Option<String>,
    pub provider_errors: ProviderErrors,

    pub announced: Option<Announcement>,
    /// The namespaces that have just refused a binding, each with the cause.
    pub refusals: BTreeMap<String, String>,
    /// Why a write has just failed.
    pub failure: Option<String>,
}

/// How the operator stands with a namespace of its ceiling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Managed {
    NotReadYet,
    Forbidden(String),
    /// With the uid of the chart's Role there.
    Readable(Option<Box<str>>),
}

/// Another resource with the same owner id over the same names.
#[derive(Clone, Debug)]
pub struct Rival {
    pub name: Arc<str>,
    /// When it was created, if its spec overlaps. Otherwise only its operand does.
    pub asking_since: Option<i64>,
    pub running: bool,
    /// Whether it has no registry, and deletes the records of every owner.
    pub sweeps: bool,
}

/// Ordered from best to worst, as a pod is no better than its worst container.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SyncState {
    Synced,
    Starting,
    Unreachable(String),
    /// Syncs succeed, but a zone is missing from what they read. With what to check.
    ZoneNotListed(&'static str),
    Stale,
    Failing,
}

/// What was said of a resource outside its own status, so that it is said once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Announcement {
    FieldsHidden,
    /// With the generation.
    OtherOperator(i64),
}

impl Subject<'_> {
    pub fn context<'a>(&'a self, facts: &'a Facts) -> Option<Context<'a>> {
        Some(Context {
            name: self.name,
            spec: self.spec.as_ref().ok()?,
            settings: self.settings,
            platform: &facts.platform,
        })
    }

    /// The Deployment, if it is this resource's.
    pub fn deployment<'f>(&self, facts: &'f Facts) -> Option<&'f Deployment> {
        facts.deployment.as_deref().filter(|found| found.child.is_owned_by(&self.resource.uid))
    }

    pub fn zone_deployments<'f>(&self, facts: &'f Facts) -> impl Iterator<Item = (&'f str, &'f Deployment)> {
        let all = facts.zone_deployments.iter().map(|(name, found)| (&**name, &**found));
        all.filter(|(_, found)| found.child.is_owned_by(&self.resource.uid))
    }

    /// Each of its gates' reports, with the name of the ledger.
    pub fn reports<'f>(&self, facts: &'f Facts) -> impl Iterator<Item = (&'f str, &'f GateReport)> {
        let own = facts.journal.iter().filter(|(_, part)| part.is_owned_by(&self.resource.uid));
        own.filter_map(|((_, name), part)| Some((name.as_str(), part.report.as_deref()?)))
    }
}

impl Facts {
    /// Each Deployment's newest pod that is not on its way out.
    pub fn live_pods(&self) -> impl Iterator<Item = &Pod> {
        let mut pods: Vec<&Pod> = self.pods.iter().filter(|pod| !pod.deleting).map(|pod| &**pod).collect();
        pods.sort_by_key(|pod| pod.created);
        pods.into_iter().map(|pod| (&pod.zone, pod)).collect::<BTreeMap<_, _>>().into_values()
    }

    /// Of those, the one in the most trouble.
    pub fn pod(&self) -> Option<&Pod> {
        self.live_pods().max_by_key(|pod| match pod.trouble {
            None => 0,
            Some(Trouble::Crashed { running_again: true, .. }) => 1,
            Some(_) => 2,
        })
    }
}

/// What the providers behind the gates have logged.
#[derive(Clone, Debug, Default)]
pub struct ProviderErrors {
    /// The last, if a gate cannot sync.
    pub last: Option<String>,
    pub by_name: BTreeMap<String, String>,
}
