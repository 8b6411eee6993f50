//! The example for Argo CD.

use harness::{
    Json, api, cluster_file,
    ecosystem::{EXTERNAL_SECRETS, Tool, start},
    eventually,
    operand::V022,
    process::{Process, run, shell},
    resources,
};
use serde_json::{Value, json};

use super::example::{self, Example};
use crate::runner::Need;

/// Argo CD's one binary is also its servers.
const ARGO_CD: Tool =
    Tool { name: "argocd", programs: &["argocd", "git-verify-wrapper.sh", "redis-server", "kustomize"] };

tests![
    the_example_is_synced_and_healthy: [Need::Tool(&ARGO_CD), Need::Tool(&EXTERNAL_SECRETS), Need::Dialect(V022)],
];

const FILE: &str = "examples/gitops/argocd/application.yaml";
const APPLICATION: &str = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications/external-dns-operator";

fn start_argo_cd() -> [Process; 3] {
    ARGO_CD.install_crds();
    api::namespaces(&["argocd"]);
    let metadata =
        |name| json!({"namespace": "argocd", "name": name, "labels": {"app.kubernetes.io/part-of": "argocd"}});
    api::apply(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata("argocd-cm")}));
    let key = json!({"server.secretkey": "test"});
    api::apply(
        &json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata("argocd-secret"), "stringData": key}),
    );
    let anything = json!({
        "sourceRepos": ["*"],
        "destinations": [{"server": "*", "namespace": "*"}],
        "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
    });
    let api_version = "argoproj.io/v1alpha1";
    api::apply(
        &json!({"apiVersion": api_version, "kind": "AppProject", "metadata": metadata("default"), "spec": anything}),
    );
    shell("kubectl --namespace argocd patch configmap argocd-cm --patch-file examples/gitops/argocd/health-check.yaml");

    let dir = cluster_file("argocd");
    std::fs::create_dir(&dir).unwrap();
    // It comes with Helm 3.
    std::os::unix::fs::symlink(cluster_file("bin/helm3"), dir.join("helm")).unwrap();
    let (dir, path) = (dir.display(), std::env::var("PATH").unwrap());
    let common = format!("TMPDIR={dir} ARGOCD_GPG_ENABLED=false ARGOCD_BINARY_NAME");
    [
        start(&format!("redis-server --bind 127.0.0.1 --dir {dir}")),
        start(&format!(
            "PATH={dir}:{path} ARGOCD_ASK_PASS_SOCK={dir}/ask {common}=argocd-repo-server \
             argocd --address=127.0.0.1 --redis=127.0.0.1:6379"
        )),
        start(&format!(
            "ARGOCD_FAKE_IN_CLUSTER=true {common}=argocd-application-controller \
             argocd --namespace=argocd --repo-server=127.0.0.1:8081 --redis=127.0.0.1:6379"
        )),
    ]
}

/// Asks for a refresh, and waits for this state of a commit, or for "" of any.
fn await_state(commit: &str, health: &str) -> Value {
    api::patch(APPLICATION, &json!({"metadata": {"annotations": {"argocd.argoproj.io/refresh": "hard"}}}));
    eventually(&format!("Synced and {health}"), || {
        let application = api::get(APPLICATION).unwrap();
        let status = &application["status"];
        let (sync, operation) = (&status["sync"], &status["operationState"]);
        let is_there = application["metadata"]["annotations"]["argocd.argoproj.io/refresh"].is_null()
            && sync["revisions"][0].text().starts_with(commit)
            && sync["status"] == "Synced"
            && status["health"]["status"] == health
            && operation["phase"] == "Succeeded";
        let apart: Vec<_> = status["resources"].items().iter().filter(|object| object["status"] != "Synced").collect();
        let seen = json!([sync["status"], status["health"], operation["message"], status["conditions"], apart]);
        if is_there { Ok(operation["startedAt"].clone()) } else { Err(seen.to_string()) }
    })
}

/// The verdict of the example's health check, from Argo CD's own Lua.
fn health() -> String {
    let (resource, settings) = (cluster_file("resource.json"), cluster_file("argocd-cm.json"));
    std::fs::write(&resource, api::get(&resources::path("public")).unwrap().to_string()).unwrap();
    std::fs::write(&settings, api::get("/api/v1/namespaces/argocd/configmaps/argocd-cm").unwrap().to_string()).unwrap();
    let (resource, settings) = (resource.to_str().unwrap(), settings.to_str().unwrap());
    let verdict =
        run("argocd", &["admin", "settings", "resource-overrides", "health", resource, "--argocd-cm-path", settings]);
    verdict.lines().find_map(|line| line.strip_prefix("STATUS: ")).unwrap().to_owned()
}

fn the_example_is_synced_and_healthy() {
    let example = Example::prepare(FILE);
    api::namespaces(&["team-a", "team-b"]);
    let _argo_cd = start_argo_cd();
    example.apply(FILE);
    let last_sync = await_state("", "Healthy");
    example::publish();

    let before = example::generations();
    assert_eq!((await_state("", "Healthy"), example::generations()), (last_sync, before));
    let sync = |commit: &str| drop(await_state(commit, "Healthy"));
    example.upgrade(sync);
    example.hold_and_approve(sync);

    // Without automatic syncs, these edits stay.
    api::patch(APPLICATION, &json!({"spec": {"syncPolicy": {"automated": null}}}));
    let secret = |name| json!({"provider": {"rfc2136": {"tsig": {"secret": {"name": name}}}}});
    api::secret("wrong", &json!({"other": "key"}));
    for (edit, reason, verdict) in [
        (secret("missing"), "SecretNotFound", "Progressing"),
        (secret("wrong"), "SecretInvalid", "Degraded"),
        (harness::chart::merged(secret("cloudflare"), &json!({"suspend": true})), "Suspended", "Suspended"),
    ] {
        resources::edit("public", &edit);
        resources::await_reason("public", "Ready", reason);
        assert_eq!(health(), verdict);
    }
}
