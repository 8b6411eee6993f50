//! What is kept of an operand's pods.

use std::net::{IpAddr, SocketAddr};

use k8s_openapi::api::core::v1::PodStatus;
use serde::Deserialize;

use super::Meta;
use crate::{render, resource::gate};

#[derive(Deserialize, Debug, Default, PartialEq)]
#[serde(from = "PodFields")]
pub struct Pod {
    pub resource: String,
    pub name: String,
    pub uid: String,
    /// See [`render::ZONE_LABEL`] and [`render::LAYOUT`].
    pub zone: Option<Box<str>>,
    pub layout: Option<Box<str>>,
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
    /// The view has run since then, in Unix seconds, and is not ready.
    ViewUnready(i64),
    ViewExited(String),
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

impl From<PodFields> for Pod {
    fn from(PodFields { mut metadata, spec, status }: PodFields) -> Self {
        let containers = || status.container_statuses.iter().flatten();
        let running = status.phase.as_deref() == Some("Running")
            && containers().all(|container| container.state.as_ref().is_some_and(|state| state.running.is_some()));
        let address = status.pod_ip.as_ref().and_then(|ip| ip.parse::<IpAddr>().ok()).filter(|_| running);
        // A service mesh may add a container with a metrics port of its own.
        let ports = spec.containers.iter().filter(|c| c.name.starts_with(render::OPERAND)).flat_map(|c| &c.ports);
        let ports = ports.filter(|port| port.name.starts_with(render::METRICS_PORT_NAME));
        Self {
            resource: metadata.labels.remove(render::INSTANCE_LABEL).unwrap_or_default(),
            zone: metadata.labels.remove(render::ZONE_LABEL).map(Box::from),
            layout: metadata.annotations.remove(render::LAYOUT).map(Box::from),
            name: metadata.name,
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
        if let Some(running) = state.running.as_ref().filter(|_| container.name == render::VIEW) {
            let since = running.started_at.as_ref().map_or(0, |time| time.0.as_second());
            return (!container.ready).then_some(Trouble::ViewUnready(since));
        }
        let exit = state.terminated.as_ref().or_else(|| container.last_state.as_ref()?.terminated.as_ref())?;
        let how = format!("{}, exit code {}", exit.reason.as_deref().unwrap_or("Error"), exit.exit_code);
        if container.name == render::VIEW {
            return Some(Trouble::ViewExited(how));
        }
        // A collector exits when its gate restarts.
        let last_words = exit.message.as_deref().and_then(|log| log.lines().last()).unwrap_or_default();
        let is_gates_doing = last_words.contains(gate::ADDRESS);
        (exit.exit_code != 0 && !is_gates_doing).then(|| Trouble::Crashed {
            container: container.name.clone(),
            exit: how,
            log: exit.message.clone().unwrap_or_default(),
            running_again: state.running.is_some(),
        })
    });
    troubles.min_by_key(|trouble| matches!(trouble, Trouble::Crashed { running_again: true, .. }))
}
