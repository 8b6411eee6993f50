//! One sync of plain external-dns, on the host, as the operator would run it for a resource without a gate.

use std::process::{Command, Output};

use serde_json::Value;

use crate::{
    Json, cluster_file, operand,
    process::{attempt, free_port},
};

/// The resource's containers.
pub fn render(resource: &Value) -> Vec<Value> {
    let objects =
        attempt(crate::binary(), &["render", "-", "--externaldns-image", operand::image()], resource.to_string());
    crate::yaml_documents(&objects.ok()).pop().unwrap()["spec"]["template"]["spec"]["containers"].items().to_vec()
}

/// Each of the container's variables from a Secret is given by `secret`, from its key. Files are looked for below `root`.
pub fn sync(container: &Value, namespace: &str, root: &str, secret: impl Fn(&str) -> String) -> Output {
    let on_host = |text: &str| text.replace("$$", "$").replace("/etc/", &format!("{root}/etc/"));
    let arguments = container["args"].texts().into_iter().filter(|argument| !argument.starts_with("--metrics-address"));
    let variables = container["env"].items().iter().map(|variable| {
        let from_secret = || secret(variable["valueFrom"]["secretKeyRef"]["key"].text());
        (variable["name"].text(), variable["value"].as_str().map_or_else(from_secret, on_host))
    });
    let mut command = Command::new(operand::binary());
    command.args(arguments.map(|argument| on_host(&argument))).args([
        "--once",
        "--namespace",
        namespace,
        "--kubeconfig",
    ]);
    command.arg(cluster_file("kubeconfig")).arg(format!("--metrics-address=127.0.0.1:{}", free_port()));
    command.env_clear().envs(variables).output().unwrap()
}

/// Writes a file that a container has mounted.
pub fn mount(root: &str, path: &str, content: &str) {
    let path = std::path::PathBuf::from(format!("{root}{path}"));
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}
