//! Other projects' controllers. They run as processes beside the node, with the administrator's rights.

use std::path::PathBuf;

use serde_json::json;

use crate::{
    api, node, operand,
    process::{Process, is_installed, run, shell},
};

pub struct Tool {
    /// Its folder in `ECOSYSTEM_CRDS`.
    pub name: &'static str,
    pub programs: &'static [&'static str],
}

pub const EXTERNAL_SECRETS: Tool = Tool { name: "external-secrets", programs: &["external-secrets"] };

impl Tool {
    fn crds(&self) -> Option<PathBuf> {
        Some(crate::path_setting("ECOSYSTEM_CRDS")?.join(self.name)).filter(|folder| folder.is_dir())
    }

    /// Why it cannot run here.
    pub fn obstacle(&self) -> Option<String> {
        let missing: Vec<&str> = self.programs.iter().copied().filter(|program| !is_installed(program)).collect();
        if missing.is_empty() {
            self.crds().is_none().then(|| format!("ECOSYSTEM_CRDS has no folder {}", self.name))
        } else {
            Some(format!("these are not on PATH: {}", missing.join(", ")))
        }
    }

    pub fn install_crds(&self) {
        run("kubectl", &["apply", "--server-side", "--filename", self.crds().unwrap().to_str().unwrap()]);
        shell("kubectl wait --for=condition=Established --timeout=2m crd --all");
    }
}

/// Starts a command line that has no quoting. It may begin with variables.
pub fn start(line: &str) -> Process {
    let mut words = line.split_whitespace().peekable();
    let variables: Vec<_> = std::iter::from_fn(|| words.next_if(|word| word.contains('='))?.split_once('=')).collect();
    let mut command = std::process::Command::new(words.next().unwrap());
    command.args(words).env("HOME", crate::cluster_file("")).envs(variables);
    Process::spawn(command)
}

pub fn start_external_secrets() -> Process {
    EXTERNAL_SECRETS.install_crds();
    start("external-secrets --metrics-addr=0 --live-addr=127.0.0.1:0")
}

/// Makes the store `vault` of the examples hold this token.
pub fn store_token(token: &str) {
    let data = json!([{"key": "dns/cloudflare", "value": json!({"token": token}).to_string()}]);
    api::apply(&json!({
        "apiVersion": "external-secrets.io/v1",
        "kind": "ClusterSecretStore",
        "metadata": {"name": "vault"},
        "spec": {"provider": {"fake": {"data": data}}},
    }));
}

/// The chart's `appVersion`.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Gives the node the operand under its default name, and the operator in this repository.
pub fn provide_images(repository: &str) {
    node::tag(operand::image(), "registry.k8s.io/external-dns/external-dns:v0.22.0");
    node::tag_operator(&format!("{repository}:{VERSION}"));
}
