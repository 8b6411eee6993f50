//! What is kept of an operand's Deployment and pods.

use std::net::{IpAddr, SocketAddr};

use k8s_openapi::api::{apps::v1::DeploymentStatus, core::v1::PodStatus};
use serde::Deserialize;

use super::{
    cache::Summary,
    summaries::{Child, Meta},
};
use crate::render::{self, Coverage, State};

#[derive(Debug, PartialEq)]
pub struct Deployment {
    pub child: Child,
    pub generation: i64,
    /// The digest of what we applied, if no one has changed the object since.
    pub applied: Option<Box<str>>,
    /// The stamp of the spec that it was made from.
    pub stamp: Option<String>,
    pub state: State,
    pub coverage: Coverage,
    /// Its `Claim` and its `Guarded`, as JSON.
    pub claim: Option<Box<str>>,
    pub guarded: Option<Box<str>>,
    pub wanted: i32,
    pub pods: i32,
    pub available_pods: i32,
    /// Whether every pod is of the current template.
    pub current: bool,
    /// Its Available condition.
    pub available: Option<bool>,
    /// Why pods cannot be created, such as a quota.
    pub failure: Option<String>,
}

#[derive(Deserialize)]
pub struct DeploymentFields {
    metadata: Meta,
    spec: Replicas,
    #[serde(default)]
    status: DeploymentStatus,
}

#[derive(Deserialize)]
struct Replicas {
    replicas: Option<i32>,
}

impl Deployment {
    /// The value of the applied annotation. Any change to a Deployment's spec or annotations raises its generation by
    /// one, so recording the generation that our write leads to shows whether anyone has written since.
    pub fn applied_annotation(digest: &str, present: Option<&Self>) -> String {
        format!("{digest}/{}", present.map_or(0, |present| present.generation) + 1)
    }

    pub fn is_stopped(&self) -> bool {
        self.wanted == 0 && self.pods == 0
    }
}

impl Summary for Deployment {
    type Fields = DeploymentFields;

    fn new(DeploymentFields { mut metadata, spec, status }: DeploymentFields) -> Self {
        let child = Child::of(&mut metadata);
        let generation = metadata.generation;
        let mut annotation = |key: &str| metadata.annotations.remove(key);
        let condition = |kind: &str| status.conditions.iter().flatten().find(|condition| condition.type_ == kind);
        let pods = status.replicas.unwrap_or_default();
        Self {
            child,
            generation,
            applied: annotation(render::APPLIED)
                .and_then(|text| Some(text.strip_suffix(&format!("/{generation}"))?.into())),
            stamp: annotation(render::SPEC),
            state: annotation(render::STATE)
                .and_then(|text| serde_json::from_value(text.into()).ok())
                .unwrap_or_default(),
            coverage: annotation(render::COVERAGE)
                .and_then(|text| serde_json::from_str(&text).ok())
                .unwrap_or_default(),
            claim: annotation(render::CLAIM).map(Box::from),
            guarded: annotation(render::GUARDED).map(Box::from),
            wanted: spec.replicas.unwrap_or(1),
            pods,
            available_pods: status.available_replicas.unwrap_or_default(),
            current: status.observed_generation >= Some(generation)
                && status.updated_replicas.unwrap_or_default() == pods,
            available: condition("Available").map(|available| available.status == "True"),
            failure: condition("ReplicaFailure")
                .filter(|failure| failure.status == "True")
                .and_then(|f| f.message.clone()),
        }
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Pod {
    pub resource: String,
    pub uid: String,
    pub created: i64,
    pub deleting: bool,
    pub finished: bool,
    pub scheduled: bool,
    pub restarts: i32,
    /// Each external-dns container's metrics, once all of them run.
    pub metrics: Vec<SocketAddr>,
    pub trouble: Option<Trouble>,
}

/// Why a pod does not work, in Kubernetes' words.
#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    Unschedulable(String),
    ImagePull(String),
    CannotStart(String),
    /// A container has exited with an error. The log may hold anything, secrets included.
    Crashed {
        container: String,
        exit: String,
        log: String,
        running_again: bool,
    },
    ViewNotReady,
}

#[derive(Deserialize)]
pub struct PodFields {
    metadata: Meta,
    spec: PodPorts,
    #[serde(default)]
    status: PodStatus,
}

#[derive(Deserialize)]
struct PodPorts {
    containers: Vec<ContainerPorts>,
}

#[derive(Deserialize)]
struct ContainerPorts {
    name: String,
    #[serde(default)]
    ports: Vec<Port>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Port {
    #[serde(default)]
    name: String,
    container_port: u16,
}

impl Summary for Pod {
    type Fields = PodFields;

    fn new(PodFields { mut metadata, spec, status }: PodFields) -> Self {
        let containers = || status.container_statuses.iter().flatten();
        let running = status.phase.as_deref() == Some("Running")
            && containers().all(|container| container.state.as_ref().is_some_and(|state| state.running.is_some()));
        let address = status.pod_ip.as_ref().and_then(|ip| ip.parse::<IpAddr>().ok()).filter(|_| running);
        // A service mesh may add a container with a metrics port of its own.
        let ports = spec.containers.iter().filter(|c| c.name.starts_with(render::OPERAND)).flat_map(|c| &c.ports);
        let ports = ports.filter(|port| port.name.starts_with(render::METRICS_PORT_NAME));
        Self {
            resource: metadata.labels.remove(render::INSTANCE_LABEL).unwrap_or_default(),
            uid: metadata.uid,
            created: metadata.creation_timestamp.map_or(0, |time| time.0.as_second()),
            deleting: metadata.deletion_timestamp.is_some(),
            finished: matches!(status.phase.as_deref(), Some("Failed" | "Succeeded")),
            scheduled: status.conditions.iter().flatten().any(|c| c.type_ == "PodScheduled" && c.status == "True"),
            restarts: containers().map(|container| container.restart_count).sum(),
            metrics: ports.filter_map(|port| Some(SocketAddr::new(address?, port.container_port))).collect(),
            trouble: trouble(&status),
        }
    }
}

fn trouble(status: &PodStatus) -> Option<Trouble> {
    if let Some(refusal) = status.conditions.iter().flatten().find(|c| c.type_ == "PodScheduled" && c.status == "False")
    {
        return Some(Trouble::Unschedulable(refusal.message.clone().unwrap_or_default()));
    }
    let containers = status.init_container_statuses.iter().chain(&status.container_statuses).flatten();
    let troubles = containers.filter_map(|container| {
        let state = container.state.as_ref()?;
        if let Some(waiting) = &state.waiting {
            let (reason, message) =
                (waiting.reason.as_deref().unwrap_or_default(), waiting.message.as_deref().unwrap_or_default());
            if reason.contains("Image") {
                return Some(Trouble::ImagePull(format!("cannot pull {}: {message}", container.image)));
            } else if reason.ends_with("Error") {
                return Some(Trouble::CannotStart(format!("the container {} cannot start: {message}", container.name)));
            }
        }
        if container.name == "view" && state.running.is_some() {
            return (!container.ready).then_some(Trouble::ViewNotReady);
        }
        let exit = state.terminated.as_ref().or_else(|| container.last_state.as_ref()?.terminated.as_ref())?;
        (exit.exit_code != 0).then(|| Trouble::Crashed {
            container: container.name.clone(),
            exit: format!("{}, exit code {}", exit.reason.as_deref().unwrap_or("Error"), exit.exit_code),
            log: exit.message.clone().unwrap_or_default(),
            running_again: state.running.is_some(),
        })
    });
    troubles.min_by_key(|trouble| matches!(trouble, Trouble::Crashed { running_again: true, .. }))
}
