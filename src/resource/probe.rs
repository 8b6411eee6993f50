//! Probes of a webhook provider. They name no host, so the kubelet asks nothing but the pod.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Report;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Probe {
    /// A request that must succeed.
    pub http_get: Option<HttpGet>,
    /// A port that must be open.
    pub tcp_socket: Option<TcpSocket>,
    /// A command that must succeed in the container.
    pub exec: Option<Exec>,
    /// Seconds before the first probe.
    #[schemars(range(min = 0, max = 3600))]
    pub initial_delay_seconds: Option<i32>,
    /// Seconds between probes.
    #[schemars(range(min = 1, max = 3600))]
    pub period_seconds: Option<i32>,
    /// Seconds that one may take.
    #[schemars(range(min = 1, max = 3600))]
    pub timeout_seconds: Option<i32>,
    /// The failures in a row that count.
    #[schemars(range(min = 1, max = 3600))]
    pub failure_threshold: Option<i32>,
    /// The successes in a row that count.
    #[schemars(range(min = 1, max = 3600))]
    pub success_threshold: Option<i32>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct HttpGet {
    /// Its path, such as /healthz.
    pub path: Option<String>,
    /// The number of a port that is open on the pod's address, usually 8080.
    #[schemars(range(min = 1, max = 65535))]
    pub port: i32,
    /// Default: HTTP.
    pub scheme: Option<Scheme>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
pub enum Scheme {
    HTTP,
    HTTPS,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct TcpSocket {
    /// The number of a port that is open on the pod's address.
    #[schemars(range(min = 1, max = 65535))]
    pub port: i32,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
pub struct Exec {
    /// The program and its arguments.
    pub command: Vec<String>,
}

impl Probe {
    /// `{}` is no probe, as in a chart's values.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn port(&self) -> Option<i32> {
        self.http_get.as_ref().map(|request| request.port).or(self.tcp_socket.as_ref().map(|socket| socket.port))
    }

    pub(crate) fn check(&self, field: &str, report: &mut Report) {
        let actions = [self.http_get.is_some(), self.tcp_socket.is_some(), self.exec.is_some()];
        if actions.into_iter().filter(|is_set| *is_set).count() != 1 {
            report.refuse(field, "needs exactly one of httpGet, tcpSocket and exec");
        }
        if self.exec.as_ref().is_some_and(|exec| exec.command.first().is_none_or(|program| program.trim().is_empty())) {
            report.refuse(format_args!("{field}.exec.command"), "is empty; name a program");
        }
    }
}
