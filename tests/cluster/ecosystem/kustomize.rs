//! The plain manifests, with kustomize and with the copy of it in kubectl.

use harness::{
    NAMESPACE,
    dns::{Server, await_address},
    ecosystem, gate,
    operand::{self, V022},
    process::{attempt, shell},
    resources::{await_admission, create},
};
use serde_json::json;

use crate::runner::Need;

tests![the_manifests_publish_and_show_no_difference: [Need::Program("kustomize"), Need::Dialect(V022)]];

fn the_manifests_publish_and_show_no_difference() {
    ecosystem::provide_images("docker.io/library/external-dns-operator");
    let server = Server::bind();
    let manifests = shell("kustomize build deploy");
    attempt("kubectl", &["apply", "--server-side", "--filename=-"], &manifests).ok();
    shell(&format!("kubectl --namespace {NAMESPACE} rollout status deployment {NAMESPACE} --timeout=3m"));
    await_admission();
    gate::hosts("default", "example.com", 1..2);
    create("public", &gate::gated(operand::publishing(&server, &json!({"type": "Ingress"})), &json!({})));
    await_address("h1", "192.0.2.1");
    assert_eq!(shell("kubectl diff --server-side --kustomize deploy"), "");
}
