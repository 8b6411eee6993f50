//! The example for Flux.

use harness::{
    Json, NAMESPACE, api,
    ecosystem::{EXTERNAL_SECRETS, Tool, start},
    eventually,
    operand::V022,
    resources::condition,
    until_equal,
};
use serde_json::{Value, json};

use super::example::{self, Example};
use crate::runner::Need;

const FLUX: Tool = Tool { name: "flux", programs: &["source-controller", "kustomize-controller", "helm-controller"] };

tests![
    the_example_installs_upgrades_and_approves_without_drift:
        [Need::Tool(&FLUX), Need::Tool(&EXTERNAL_SECRETS), Need::Dialect(V022)],
];

const SOURCE: &str = "/apis/source.toolkit.fluxcd.io/v1/namespaces/flux-system/gitrepositories/external-dns-operator";
const KUSTOMIZATIONS: &str = "/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/flux-system/kustomizations";
const RELEASE: &str = "/apis/helm.toolkit.fluxcd.io/v2/namespaces/flux-system/helmreleases/external-dns-operator";

/// As `flux reconcile` does. Returns the status, once it is Ready.
fn reconcile(path: &str) -> Value {
    let token = fastrand::u64(..).to_string();
    api::patch(path, &json!({"metadata": {"annotations": {"reconcile.fluxcd.io/requestedAt": token}}}));
    eventually(path, || {
        let status = api::get(path).unwrap()["status"].take();
        let is_done = status["lastHandledReconcileAt"] == token && condition(&status, "Ready")["status"] == "True";
        if is_done { Ok(status) } else { Err(status.to_string()) }
    })
}

fn sync(commit: &str) {
    reconcile(SOURCE);
    for name in [NAMESPACE, "external-dns-resources"] {
        let applied = || reconcile(&format!("{KUSTOMIZATIONS}/{name}"))["lastAppliedRevision"].take();
        until_equal(applied, &format!("main@sha1:{commit}"));
    }
}

fn the_example_installs_upgrades_and_approves_without_drift() {
    let example = Example::prepare("examples/gitops/flux/operator/release.yaml");
    FLUX.install_crds();
    api::namespaces(&["flux-system"]);
    let storage = tempfile::tempdir().unwrap();
    let common = "--metrics-addr=0 --health-addr=127.0.0.1:0 --requeue-dependency=2s";
    let _source = start(&format!(
        "source-controller {common} --storage-path={} --storage-addr=127.0.0.1:9090 --storage-adv-addr=127.0.0.1:9090",
        storage.path().display()
    ));
    let kustomize = start(&format!("kustomize-controller {common}"));
    let helm = start(&format!("helm-controller {common}"));

    example.apply("examples/gitops/flux/sync.yaml");
    let resources = format!("{KUSTOMIZATIONS}/external-dns-resources");
    reconcile(&resources);
    example::publish();
    example.upgrade(sync);

    let before = example::generations();
    let applies = || kustomize.log().matches(r#""ExternalDNS/public":"configured""#).count();
    assert_eq!((applies(), kustomize.log().contains(r#""ExternalDNS/public":"created""#)), (0, true));
    reconcile(&resources);
    let release = reconcile(RELEASE);
    assert_eq!(release["history"].items().iter().map(|entry| entry["chartVersion"].text()).next(), Some("99.0.0"));
    assert_eq!((example::generations(), applies()), (before, 0));
    assert!(!helm.log().contains("detected changes in cluster state"));

    // Flux does look for drift, so its silence above means something.
    let deployment = api::own("deployments", NAMESPACE);
    api::patch(&deployment, &json!({"spec": {"replicas": 3}}));
    reconcile(RELEASE);
    assert_eq!(api::get(&deployment).unwrap()["spec"]["replicas"], 2);
    harness::assert_contains(&helm.log(), "detected changes in cluster state");

    example.hold_and_approve(sync);
}
