//! What a spec asks of external-dns, split by the half of it that needs each part. `render` turns it into containers.

use std::fmt::Display;

use super::{Context, LogLevel, Policy, domains, records};

#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// What it takes to reach the DNS provider. Only this part holds credentials.
    pub provider: ProviderLaunch,
    /// The domain filter, which both halves apply: the provider to zones, and the controller to names.
    pub domains: Arguments,
    /// What it takes to read the sources and work out the changes.
    pub controller: Arguments,
}

#[derive(Clone, Debug, Default)]
pub struct ProviderLaunch {
    pub args: Arguments,
    pub env: Vec<(&'static str, Variable)>,
    /// Makes a variable of every key of the credentials.
    pub env_from_credentials: bool,
    /// A key of the credentials to mount, in [`CONFIG_DIR`].
    pub file: Option<File>,
    /// Mounts a ServiceAccount token for OpenShift's AWS STS.
    pub bound_token: bool,
    pub pod_labels: Vec<(&'static str, &'static str)>,
}

#[derive(Clone, Debug, Default)]
pub struct Arguments(pub Vec<String>);

#[derive(Clone, Debug)]
pub enum Variable {
    Text(String),
    /// A key of the credentials.
    Credential(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct File {
    pub volume: &'static str,
    pub key: &'static str,
    pub name: &'static str,
}

pub const TOKEN_DIR: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
pub const BOUND_TOKEN_DIR: &str = "/var/run/secrets/openshift/serviceaccount";
pub const VIEW_DIR: &str = "/var/run/view";
pub const CONFIG_DIR: &str = "/etc/kubernetes";
pub const TRUSTED_CA_DIR: &str = "/etc/pki/ca-trust/extracted/pem";
pub const TRUSTED_CA_FILE: &str = "tls-ca-bundle.pem";

impl Launch {
    pub fn of(cx: &Context<'_>) -> Self {
        let (spec, mut launch) = (cx.spec, Self::default());
        spec.provider.block().configure(cx, &mut launch.provider);
        domains::configure(cx, &mut launch.domains);
        spec.source.configure(cx, &mut launch.controller);
        spec.configure_registry(cx.name, &mut launch.controller);
        launch.controller.flag("policy", spec.effective_policy().argument());
        records::configure(cx, &mut launch);
        launch
    }
}

impl ProviderLaunch {
    /// Mounts a key of the credentials, and returns its path.
    pub fn mount(&mut self, file: File) -> String {
        self.file = Some(file);
        format!("{CONFIG_DIR}/{}", file.name)
    }
}

impl Arguments {
    pub fn switch(&mut self, name: &str) {
        self.0.push(format!("--{name}"));
    }

    pub fn flag(&mut self, name: &str, value: impl Display) {
        self.0.push(format!("--{name}={value}"));
    }

    /// Passes the flag once for each value, so not at all for `None`.
    pub fn flags(&mut self, name: &str, values: impl IntoIterator<Item = impl Display>) {
        for value in values {
            self.flag(name, value);
        }
    }

    pub fn append(&mut self, more: &Self) {
        self.0.extend_from_slice(&more.0);
    }
}

impl Policy {
    pub fn argument(self) -> &'static str {
        match self {
            Self::Sync => "sync",
            Self::UpsertOnly => "upsert-only",
            Self::CreateOnly => "create-only",
        }
    }
}

impl LogLevel {
    pub fn argument(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}
