//! The certificate mode `cert-manager`.

use harness::{
    Json, NAMESPACE, api,
    ecosystem::{Tool, start},
    node, operand,
    resources::{self, await_admission, dry_run, resource},
    until,
};
use serde_json::json;

use crate::runner::Need;

const CERT_MANAGER: Tool =
    Tool { name: "cert-manager", programs: &["cert-manager-controller", "cert-manager-cainjector"] };

tests![it_installs_and_renews_with_no_failed_admission: [Need::Tool(&CERT_MANAGER)]];

/// As `cmctl renew` does. Returns once `is_done`, having asked for admission all the while.
fn renew(name: &str, mut is_done: impl FnMut() -> bool) {
    let path = format!("/apis/cert-manager.io/v1/namespaces/{NAMESPACE}/certificates/{name}");
    let status = api::get(&path).unwrap()["status"].take();
    let issuing = json!({"type": "Issuing", "status": "True", "reason": "ManuallyTriggered"});
    let conditions = [resources::condition(&status, "Ready"), issuing];
    api::patch(&format!("{path}/status"), &json!({"status": {"conditions": conditions}}));
    until("the renewal", || {
        dry_run(&resource("probe", &json!({}))).ok();
        api::get(&path).unwrap()["status"]["revision"] != status["revision"] && is_done()
    });
}

fn loads() -> usize {
    node::logs(NAMESPACE).matches("serving a new certificate").count()
}

fn it_installs_and_renews_with_no_failed_admission() {
    CERT_MANAGER.install_crds();
    let _controllers =
        ["cert-manager-controller", "cert-manager-cainjector --metrics-listen-address=0"].map(|program| {
            start(&format!("{program} --leader-elect=false --kubeconfig={}", std::env::var("KUBECONFIG").unwrap()))
        });
    operand::install(&json!({"replicaCount": 2, "webhook": {"certificates": {"mode": "cert-manager"}}}));
    dry_run(&resource("probe", &json!({}))).ok();
    await_admission();
    assert_eq!(loads(), 2);

    renew(NAMESPACE, || loads() == 4);
    // The CA keeps its key, so the leaves of the old certificate and of the new one are both trusted.
    let hooks = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/external-dns-operator";
    let bundle = || api::get(hooks).unwrap()["webhooks"][0]["clientConfig"]["caBundle"].text().to_owned();
    let before = bundle();
    renew("external-dns-operator-issuer", || true);
    renew(NAMESPACE, || loads() == 6 && bundle() != before);

    // The API server keeps its connections, so only new pods make it check a certificate again.
    let old: Vec<_> = node::pods(NAMESPACE).iter().map(|pod| pod["metadata"]["uid"].clone()).collect();
    harness::process::shell(&format!("kubectl --namespace {NAMESPACE} rollout restart deployment {NAMESPACE}"));
    until("new pods", || {
        dry_run(&resource("probe", &json!({}))).ok();
        node::pods(NAMESPACE).iter().all(|pod| !old.contains(&pod["metadata"]["uid"]))
    });
}
