//! The operator's picture of the cluster. Every replica keeps one, for admission and for a quick failover.

mod apis;
mod ceiling;
mod journals;
mod places;
mod triggers;

use std::{collections::BTreeMap, convert::Infallible, sync::Arc, time::Duration};

pub use apis::Apis;
pub use ceiling::Managed;
use futures::future::{BoxFuture, FutureExt, select_all};
pub use journals::Journals;
use kube::Client;
use parking_lot::RwLock;
pub use places::Places;
use tokio::sync::{Notify, watch};

use crate::{
    decide::observed::{
        Binding, Child, CredentialsCopy, Deployment, Infrastructure, Namespace, Pod, Resource, SourceSecret, TrustedCa,
    },
    k8s::{
        cache::{Cache, Health, Summary},
        client,
        queue::Queue,
        watch::Collection,
    },
    render::{self, MANAGED_BY_LABEL, NAME_LABEL, OPERAND},
    resource::{
        self, OPERATOR, Platform, Settings,
        scope::{Names, Scope},
        sources::ApiResource,
    },
    rules::{
        account::{AccountError, AccountUse},
        ownership::{Claim, Claims},
        review::Facts,
    },
};

pub struct Cluster {
    pub client: Client,
    pub settings: Settings,
    /// The resources that something has happened to.
    pub queue: Queue,
    pub resources: Cache<Resource>,
    /// What the specs ask for.
    pub claims: RwLock<Claims>,
    /// What the operands were last given. One lasts until its Deployment and its pods are gone.
    pub operand_claims: RwLock<Claims>,
    /// By Deployment, the owner ids of each external-dns in the operator's namespace that belongs to no resource.
    foreign_owners: RwLock<BTreeMap<String, Box<[String]>>>,
    pub namespaces: Cache<Namespace>,
    pub deployments: Cache<Deployment>,
    pub pods: Cache<Pod>,
    /// Tells of a pod whose metrics can newly be read.
    pub pod_started: Notify,
    pub service_accounts: Cache<Child>,
    pub secrets: Cache<SourceSecret>,
    pub copies: Cache<CredentialsCopy>,
    pub wide_bindings: Cache<Binding>,
    pub places: Places,
    /// All namespaces' bindings, when there is no ceiling.
    role_bindings: Option<Cache<Binding>>,
    /// Each namespace of the ceiling.
    pub managed: BTreeMap<String, Managed>,
    pub trusted_ca: Option<Cache<TrustedCa>>,
    /// Only on OpenShift.
    infrastructure: Option<Cache<Infrastructure>>,
    pub apis: Apis,
    pub journals: Journals,
}

fn ours() -> String {
    format!("{MANAGED_BY_LABEL}={OPERATOR}")
}

fn bindings_in(plural: &str, namespace: Option<&str>) -> Cache<Binding> {
    let collection = Collection::new(render::Binding::API_VERSION, plural, namespace).labelled(&ours());
    let collection = if namespace.is_some() { collection.revocable() } else { collection };
    Cache::keyed(collection, |object| Binding::key_of(object.name(), object.namespace()))
}

pub async fn is_openshift(client: &Client) -> kube::Result<bool> {
    Ok(client::discover(client, "operator.openshift.io/v1").await?.iter().any(|(_, kind)| kind == "OpenShiftAPIServer"))
}

impl Cluster {
    pub fn new(client: Client, settings: Settings, openshift: bool) -> Arc<Self> {
        let own = |api_version, plural| Collection::new(api_version, plural, Some(&settings.namespace));
        let infrastructure = Collection::new("config.openshift.io/v1", "infrastructures", None).named("cluster");
        let cluster = Arc::new(Self {
            queue: Queue::default(),
            resources: Cache::new(Collection::new(resource::API_VERSION, resource::PLURAL, None).page_size(250)),
            claims: RwLock::default(),
            operand_claims: RwLock::default(),
            foreign_owners: RwLock::default(),
            namespaces: Cache::new(Collection::new("v1", "namespaces", None).metadata_only()),
            // Without a selector: the OpenShift operator's objects have no labels, and others' can be in the way.
            deployments: Cache::new(own("apps/v1", "deployments").page_size(100)),
            pods: Cache::new(own("v1", "pods").labelled(&format!("{NAME_LABEL}={OPERAND}")).page_size(250)),
            pod_started: Notify::new(),
            service_accounts: Cache::new(own("v1", "serviceaccounts").metadata_only()),
            // kubectl's last-applied annotation can make even a Secret's metadata large.
            secrets: Cache::new(
                own("v1", "secrets").labelled(&ours().replace('=', "!=")).metadata_only().page_size(100),
            ),
            copies: Cache::new(own("v1", "secrets").labelled(&ours())),
            wide_bindings: bindings_in("clusterrolebindings", None),
            places: Places::default(),
            role_bindings: settings.ceiling.is_none().then(|| bindings_in("rolebindings", None)),
            managed: settings.ceiling.iter().flatten().map(|name| (name.clone(), Managed::new(name))).collect(),
            trusted_ca: settings.trusted_ca.as_ref().map(|name| Cache::new(own("v1", "configmaps").named(name))),
            infrastructure: openshift.then(|| Cache::new(infrastructure)),
            apis: Apis::new(&settings.namespace),
            journals: Journals::new(&settings.namespace),
            client,
            settings,
        });
        triggers::connect(&cluster);
        cluster
    }

    /// Keeps the caches current.
    pub async fn run(self: Arc<Self>) -> Infallible {
        let client = &self.client;
        let mut watches: Vec<BoxFuture<'_, Infallible>> =
            vec![self.apis.run(&self).boxed(), self.journals.run(client).boxed()];
        watches.extend(self.permanent_caches().into_iter().map(|cache| cache.run(client)));
        watches.extend(self.managed.iter().map(|(name, managed)| managed.run(name, &self).boxed()));
        let mut watches: futures::stream::FuturesUnordered<_> = watches.into_iter().collect();
        loop {
            futures::StreamExt::next(&mut watches).await;
        }
    }

    /// The caches that always run. Those of the resources and of each managed namespace start and stop.
    fn permanent_caches(&self) -> Vec<&dyn Watched> {
        let mut caches: Vec<&dyn Watched> = vec![&self.namespaces, &self.deployments, &self.pods];
        caches.extend([&self.service_accounts as &dyn Watched, &self.secrets, &self.copies, &self.wide_bindings]);
        caches.extend(self.role_bindings.iter().map(|cache| cache as &dyn Watched));
        caches.extend(self.trusted_ca.iter().map(|cache| cache as &dyn Watched));
        caches.extend(self.infrastructure.iter().map(|cache| cache as &dyn Watched));
        caches
    }

    /// The health of each watch without which a reconcile could take something's absence for a fact.
    fn required_health(&self) -> Vec<watch::Receiver<Health>> {
        let others = [self.resources.health().subscribe(), self.apis.health()];
        self.permanent_caches().into_iter().map(Watched::health).chain(others).collect()
    }

    pub fn is_synced(&self) -> bool {
        self.required_health().iter().all(|health| *health.borrow() == Health::Synced)
    }

    pub async fn synced(&self) {
        let mut required = self.required_health();
        while !required.iter_mut().all(|health| *health.borrow_and_update() == Health::Synced) {
            let _ = select_all(required.iter_mut().map(|health| health.changed().boxed())).await;
        }
    }

    /// Returns once the caches have been out of step for this long without a break.
    pub async fn out_of_step_for(&self, patience: Duration) {
        let mut required = self.required_health();
        loop {
            while required.iter_mut().all(|health| *health.borrow_and_update() == Health::Synced) {
                let _ = select_all(required.iter_mut().map(|health| health.changed().boxed())).await;
            }
            if tokio::time::timeout(patience, self.synced()).await.is_err() {
                return;
            }
        }
    }

    pub fn trusted_ca_digest(&self) -> Option<String> {
        self.trusted_ca.as_ref()?.get(self.settings.trusted_ca.as_ref()?)?.0.clone()
    }

    pub fn platform(&self) -> Arc<Platform> {
        let known = self.infrastructure.as_ref().and_then(|cache| Some(cache.get("cluster")?.0.clone()));
        known.unwrap_or_else(|| Arc::new(Platform { openshift: self.infrastructure.is_some(), ..Platform::default() }))
    }

    /// The cache that holds a namespace's bindings, or the cluster-wide ones.
    pub fn bindings(&self, namespace: Option<&str>) -> Option<&Cache<Binding>> {
        match namespace {
            None => Some(&self.wide_bindings),
            Some(name) => self.role_bindings.as_ref().or_else(|| Some(&self.managed.get(name)?.bindings)),
        }
    }

    pub fn all_bindings(&self) -> impl Iterator<Item = &Cache<Binding>> {
        let managed = self.managed.values().map(|managed| &managed.bindings);
        [&self.wide_bindings].into_iter().chain(&self.role_bindings).chain(managed)
    }

    pub fn pods_of(&self, resource: &str) -> impl Iterator<Item = Arc<Pod>> {
        // The API server shortens the base of a generated name to 58 characters.
        let prefix: String = format!("{}-", resource::operand_name(resource)).chars().take(58).collect();
        self.pods
            .scan(&prefix)
            .into_iter()
            .map(|(_, pod)| pod)
            .filter(move |pod| pod.resource == resource && !pod.finished)
    }

    /// Whether a pod is the newest of its Deployment that is not on its way out.
    pub fn is_newest(&self, pod: &Pod) -> bool {
        let rivals = self.pods_of(&pod.resource).filter(|other| !other.deleting && other.zone == pod.zone);
        rivals.max_by_key(|other| other.created).is_some_and(|newest| newest.uid == pod.uid)
    }

    /// The Deployments of a gated resource's further zones.
    pub fn zone_deployments(&self, resource: &str) -> impl Iterator<Item = (Arc<str>, Arc<Deployment>)> {
        let named = self.deployments.scan(&render::zone_prefix(resource)).into_iter();
        named.filter(move |(_, found)| found.child.owner.as_ref().is_some_and(|owner| *owner.name == *resource))
    }

    /// Whether the operand of this name has a process, or is about to. Its resource may be gone.
    pub fn is_running(&self, resource: &str) -> bool {
        let deployment = self.deployments.get(&resource::operand_name(resource)).zip(self.resources.get(resource));
        self.pods_of(resource).next().is_some()
            || deployment
                .is_some_and(|(deployment, owner)| deployment.wanted > 0 && deployment.child.is_owned_by(&owner.uid))
    }

    /// The resources that name an existing ServiceAccount.
    pub fn running_as(&self, account: &str) -> Vec<(Arc<str>, Arc<Resource>)> {
        let names = self
            .resources
            .keys_where(|_, resource| resource.account.as_ref().is_some_and(|used| *used.name == *account));
        names.into_iter().filter_map(|name| self.resources.get(&name).map(|resource| (name, resource))).collect()
    }

    /// The live namespaces that a scope chooses.
    fn choose(&self, scope: Option<&Scope>) -> Names {
        let ceiling = self.settings.ceiling.as_ref();
        let chosen = |name: &str, namespace: &Namespace| {
            !namespace.terminating && scope.is_none_or(|scope| scope.chooses(name, &namespace.labels, ceiling))
        };
        match scope.and_then(|scope| scope.list.as_ref()).or(ceiling) {
            Some(list) => list
                .iter()
                .filter(|name| self.namespaces.get(name).is_some_and(|n| chosen(name, &n)))
                .cloned()
                .collect(),
            None => self.namespaces.keys_where(chosen).iter().map(ToString::to_string).collect(),
        }
    }
}

/// A cache of any kind.
trait Watched: Sync {
    fn run<'a>(&'a self, client: &'a Client) -> BoxFuture<'a, Infallible>;
    fn health(&self) -> watch::Receiver<Health>;
}

impl<T: Summary> Watched for Cache<T> {
    fn run<'a>(&'a self, client: &'a Client) -> BoxFuture<'a, Infallible> {
        Cache::run(self, client).boxed()
    }

    fn health(&self) -> watch::Receiver<Health> {
        Cache::health(self).subscribe()
    }
}

impl Facts for Cluster {
    fn first_rival(&self, name: &str, claim: &Claim) -> Option<Arc<str>> {
        self.claims.read().rivals(name, claim).into_iter().next().map(|(_, rival)| rival)
    }

    fn sweeps(&self, resource: &str) -> bool {
        self.claims.read().sweeps(resource)
    }

    fn foreign_writer(&self, owner: &str) -> Option<String> {
        let writers = self.foreign_owners.read();
        writers.iter().find(|(_, owners)| owners.iter().any(|theirs| theirs == owner)).map(|(name, _)| name.clone())
    }

    fn has_account(&self, name: &str) -> bool {
        self.service_accounts.get(name).is_some()
    }

    fn account_obstacle(&self, resource: &str, account: &AccountUse) -> Option<AccountError> {
        let (found, sharers) = (self.service_accounts.get(&account.name), self.running_as(&account.name));
        let others = sharers.iter().filter_map(|(name, other)| Some((&**name, other.account.as_deref()?)));
        account.obstacle(resource, found.as_ref().and_then(|found| Some(&*found.owner.as_ref()?.name)), others)
    }

    fn has_secret(&self, name: &str) -> bool {
        self.secrets.get(name).is_some()
    }

    fn is_token(&self, secret: &str) -> bool {
        self.secrets.get(secret).is_some_and(|secret| secret.is_token)
    }

    fn has_namespace(&self, name: &str) -> bool {
        self.namespaces.get(name).is_some()
    }

    fn serves(&self, resource: &ApiResource) -> bool {
        self.apis.serves(resource)
    }

    fn chosen(&self, scope: Option<&Scope>) -> Option<Names> {
        Some(self.choose(scope))
    }
}
