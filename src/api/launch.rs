//! What providers and sources ask of an external-dns process. `render` turns it into containers.

use std::fmt::Display;

#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub args: Vec<String>,
    pub env: Vec<(&'static str, Variable)>,
    /// A key of the credentials to mount, in [`CONFIG_DIR`].
    pub file: Option<File>,
    /// Mounts a ServiceAccount token for OpenShift's AWS STS.
    pub bound_token: bool,
    pub pod_labels: Vec<(&'static str, &'static str)>,
}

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

pub const CONFIG_DIR: &str = "/etc/kubernetes";
pub const TRUSTED_CA_DIR: &str = "/etc/pki/ca-trust/extracted/pem";
pub const TRUSTED_CA_FILE: &str = "tls-ca-bundle.pem";

impl Launch {
    pub fn switch(&mut self, name: &str) {
        self.args.push(format!("--{name}"));
    }

    pub fn flag(&mut self, name: &str, value: impl Display) {
        self.args.push(format!("--{name}={value}"));
    }

    /// Passes the flag once for each value, so not at all for `None`.
    pub fn flags(&mut self, name: &str, values: impl IntoIterator<Item = impl Display>) {
        for value in values {
            self.flag(name, value);
        }
    }

    /// Mounts a key of the credentials, and returns its path.
    pub fn mount(&mut self, file: File) -> String {
        self.file = Some(file);
        format!("{CONFIG_DIR}/{}", file.name)
    }
}
