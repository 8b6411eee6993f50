//! Reading a resource and its gates, and annotating it.

use k8s_openapi::{api::core::v1::ConfigMap, apimachinery::pkg::apis::meta::v1::ObjectMeta};
use kube::{
    Client, Config, ResourceExt,
    config::{KubeConfigOptions, Kubeconfig},
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use super::{
    Connection,
    error::{Error, Right},
    terminal::{Call, tell},
};
use crate::{
    gate::{
        io::journal::{self, JournalError, names::Shard},
        model::history::Entry,
        plan::Ledger,
        sync::StoredLedger,
    },
    k8s::{client, watch},
    resource::{
        API_VERSION, ConditionStatus, NameState, PLURAL, Plan, Spec, Status,
        gate::{GateReport, JOURNAL_LABEL, LEDGER, LIFETIME},
    },
    syntax::{
        names,
        text::{listed, nearest, quoted},
    },
};

pub struct Cluster {
    pub client: Client,
    pub call: Call,
}

/// The spec stays raw, since a gate goes on running under one that does not decode.
#[derive(Deserialize)]
pub struct Resource {
    pub metadata: ObjectMeta,
    #[serde(default)]
    pub spec: Value,
    #[serde(default)]
    pub status: Status,
}

/// One zone's gate.
pub struct Gate {
    /// That of its ledger's ConfigMap.
    pub name: String,
    pub ledger: Ledger,
    pub report: GateReport,
}

/// A resource and its gates, at one moment.
pub struct Snapshot {
    pub resource: Resource,
    pub gates: Vec<Gate>,
}

pub fn collection() -> String {
    watch::path(API_VERSION, PLURAL, None)
}

pub fn path(name: &str) -> String {
    format!("{}/{name}", collection())
}

impl Resource {
    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata.annotations.as_ref()?.get(key).map(String::as_str)
    }

    pub fn spec(&self) -> Option<Spec> {
        Spec::decode(&self.spec.to_string()).ok()
    }

    pub fn is_suspended(&self) -> bool {
        self.spec["suspend"] == true
    }

    pub fn is_preview(&self) -> bool {
        self.annotation(LIFETIME).is_some() && self.spec["dryRun"] == true
    }

    fn namespace(&self) -> &str {
        self.status.operand_namespace.as_deref().unwrap_or_default()
    }
}

impl Snapshot {
    /// As in the status, which may lag behind.
    pub fn plan(&self) -> Option<Plan> {
        self.gates.iter().filter_map(|gate| gate.report.plan.clone()).reduce(Plan::join)
    }

    pub fn total(&self, count: impl Fn(&GateReport) -> usize) -> usize {
        self.gates.iter().map(|gate| count(&gate.report)).sum()
    }

    /// Why the resource is not keeping DNS up to date.
    pub fn staleness(&self) -> Option<String> {
        let unready = self
            .resource
            .status
            .condition("Ready")
            .filter(|ready| ready.status != ConditionStatus::True && ready.reason != "FirstContact");
        let fault = || self.gates.iter().find_map(|gate| gate.report.fault.as_ref()).map(ToString::to_string);
        let cause = if self.resource.is_suspended() {
            Some("it is suspended".into())
        } else {
            unready.map(|ready| ready.message.clone()).or_else(fault)
        };
        Some(format!("{} is not syncing: {}", self.resource.name(), cause?))
    }

    pub fn has_gates(&self) -> Result<(), Error> {
        if self.gates.is_empty() { Err(Error::NoGate(self.resource.name().into())) } else { Ok(()) }
    }

    pub fn is_accounted(&self) -> bool {
        !self.gates.is_empty() && self.gates.iter().all(|gate| gate.report.names.is_some())
    }

    /// For a command that shows what the gates have stored. It warns if that may be out of date.
    pub fn has_names(&self) -> Result<(), Error> {
        self.has_gates()?;
        self.staleness().inspect(|cause| tell(&format!("warning: these are the last states known, as {cause}")));
        if self.is_accounted() { Ok(()) } else { Err(Error::NotAccounted(self.resource.name().into())) }
    }

    /// An order that cannot be carried out now would lie in wait, and surprise someone later.
    pub fn takes_orders(&self) -> Result<(), Error> {
        let name = self.resource.name().to_owned();
        if self.resource.spec["dryRun"] == true {
            Err(Error::DryRun(name))
        } else if self.resource.is_suspended() {
            Err(Error::Suspended(name))
        } else {
            self.has_gates()
        }
    }
}

impl Cluster {
    pub async fn connect(connection: &Connection, program: &str) -> Result<Self, Error> {
        let config = config(connection).await.map_err(|error| Error::Kubeconfig(error.to_string()))?;
        let client = client::from_config(config, |_, _| ()).map_err(|error| Error::Kubeconfig(format!("{error:#}")))?;
        Ok(Self { client, call: Call::new(program, connection) })
    }

    pub async fn find(&self, name: &str) -> Result<Option<Resource>, Error> {
        // Anything else would not stay one segment of the path.
        if names::object_name(name).is_err() {
            return Ok(None);
        }
        client::get(&self.client, &path(name)).await.map_err(|error| Right::Read.explain(&error))
    }

    pub async fn resources(&self) -> Result<Vec<Resource>, Error> {
        let all = client::list(&self.client, &collection()).await.map_err(|error| Right::Read.explain(&error))?;
        all.ok_or(Error::NotInstalled)
    }

    async fn resource(&self, name: &str) -> Result<Resource, Error> {
        if let Some(resource) = self.find(name).await? {
            return Ok(resource);
        }
        let hint = match self.resources().await {
            Err(Error::NotInstalled) => return Err(Error::NotInstalled),
            Ok(all) => alternatives(name, &all.iter().map(Resource::name).collect::<Vec<_>>()),
            Err(_) => "; check the name and --context".into(),
        };
        Err(Error::NoResource { name: quoted(name), hint })
    }

    pub async fn snapshot(&self, name: &str) -> Result<Snapshot, Error> {
        let resource = self.resource(name).await?;
        // A gate that is to be turned off runs on while it holds a change.
        let gates = self.gates(&resource).await?;
        match resource.spec().filter(|spec| gates.is_empty() && !spec.has_gate()) {
            Some(spec) if spec.registry_kind().obstacle_to_gate().is_some() => {
                Err(Error::RegistryWithoutGate(name.into(), spec.registry_kind()))
            }
            Some(_) => Err(Error::GateOff(name.into())),
            None => Ok(Snapshot { resource, gates }),
        }
    }

    pub async fn gates(&self, resource: &Resource) -> Result<Vec<Gate>, Error> {
        if resource.namespace().is_empty() {
            return Ok(Vec::new());
        }
        let selector = format!("app.kubernetes.io/instance={},{JOURNAL_LABEL}={LEDGER}", resource.name());
        let query = form_urlencoded::Serializer::new(String::new()).append_pair("labelSelector", &selector).finish();
        let path = format!("{}?{query}", watch::path("v1", "configmaps", Some(resource.namespace())));
        let found = client::list(&self.client, &path).await.map_err(|error| journal_error(resource, error.into()))?;
        let mut ledgers: Vec<ConfigMap> = found.unwrap_or_default();
        // Those of an earlier resource of this name stay until they are collected.
        let uid = resource.metadata.uid.as_ref();
        ledgers.retain(|ledger| ledger.owner_references().iter().any(|owner| Some(&owner.uid) == uid));
        ledgers.sort_by_key(ResourceExt::name_any);
        let open = |stored: &ConfigMap| {
            let StoredLedger { ledger, report, .. } = journal::open(stored).map_err(Error::Journal)?;
            Ok(Gate { name: stored.name_any(), ledger, report })
        };
        ledgers.iter().map(open).collect()
    }

    /// All gates' shards as one, with the states in the order of their names.
    pub async fn names(&self, Snapshot { resource, gates }: &Snapshot) -> Result<Shard, Error> {
        let reads =
            gates.iter().map(|gate| journal::names::read_shards(&self.client, resource.namespace(), &gate.name));
        let shards = futures::future::try_join_all(reads).await.map_err(|error| journal_error(resource, error))?;
        let mut all = Shard::default();
        for shard in shards.into_iter().flatten() {
            all.states.extend(shard.states);
            all.findings.extend(shard.findings);
            (all.omitted, all.omitted_findings) =
                (all.omitted + shard.omitted, all.omitted_findings + shard.omitted_findings);
        }
        if all.omitted + all.omitted_findings > 0 {
            let (states, findings) = (all.omitted, all.omitted_findings);
            tell(&format!(
                "warning: {states} states and {findings} findings of {} did not fit its journal",
                resource.name()
            ));
        }
        let states = &mut all.states;
        // Only the operator can read the provider's log, so its words are in the status alone.
        for example in resource.status.records.iter().flat_map(|records| &records.examples) {
            let same = |state: &&mut NameState| {
                state.reason == example.reason
                    && state.name == example.name
                    && example.message.starts_with(&state.message)
            };
            states.iter_mut().filter(same).for_each(|state| state.message.clone_from(&example.message));
        }
        states.sort_by(|a, b| (&a.name, &a.record_type, &a.source).cmp(&(&b.name, &b.record_type, &b.source)));
        Ok(all)
    }

    /// Those of all gates, as people are shown them. Each gate's are oldest first.
    pub async fn history(&self, Snapshot { resource, gates }: &Snapshot) -> Result<Vec<Entry>, Error> {
        let reads = gates.iter().map(|gate| self.entries(resource, gate));
        Ok(futures::future::try_join_all(reads).await?.into_iter().flatten().filter_map(Entry::shown).collect())
    }

    /// Takes an order's annotation off again, unless it is another's by now.
    pub async fn withdraw(&self, name: &str, key: &str, order: &str) {
        let unless_ours = |present: Option<&str>| present.filter(|present| *present != order).map(str::to_owned);
        if let Err(error) = self.annotate(name, key, unless_ours).await {
            tell(&format!("warning: the annotation {key} stays, and does no more: {error}"));
        }
    }

    /// Oldest first.
    pub async fn entries(&self, resource: &Resource, gate: &Gate) -> Result<Vec<Entry>, Error> {
        let entries = journal::read_entries(&self.client, resource.namespace(), &gate.name).await;
        entries.map_err(|error| journal_error(resource, error))
    }

    /// Sets an annotation to what `edit` makes of its present value, and loses nobody else's edit. `None` removes it.
    pub async fn annotate(
        &self,
        name: &str,
        key: &str,
        edit: impl Fn(Option<&str>) -> Option<String>,
    ) -> Result<(), Error> {
        const TRIES: usize = 10;
        let mut tries = 1..TRIES;
        loop {
            let resource = self.resource(name).await?;
            let (version, value) = (&resource.metadata.resource_version, edit(resource.annotation(key)));
            let patch = json!({"metadata": {"resourceVersion": version, "annotations": {key: value}}});
            match client::merge::<IgnoredAny>(&self.client, &path(name), &patch).await {
                Err(error) if client::status_code(&error) == Some(409) && tries.next().is_some() => {}
                outcome => return outcome.map(drop).map_err(|error| Right::Annotate.explain(&error)),
            }
        }
    }
}

async fn config(Connection { kubeconfig, context }: &Connection) -> anyhow::Result<Config> {
    let options = KubeConfigOptions { context: context.clone(), ..KubeConfigOptions::default() };
    Ok(match (kubeconfig, context) {
        (Some(file), _) => Config::from_custom_kubeconfig(Kubeconfig::read_from(file)?, &options).await?,
        (None, Some(_)) => Config::from_kubeconfig(&options).await?,
        (None, None) => Config::infer().await?,
    })
}

fn journal_error(resource: &Resource, error: JournalError) -> Error {
    match error {
        JournalError::Api(error) => Right::ReadJournal { namespace: resource.namespace().into() }.explain(&error),
        other => Error::Journal(other),
    }
}

fn alternatives(name: &str, names: &[&str]) -> String {
    match nearest(name, names.iter().copied()) {
        _ if names.is_empty() => "; this cluster has none, so check --context".into(),
        close if close.is_empty() => format!("; choose from {}", listed(names)),
        close => close,
    }
}
