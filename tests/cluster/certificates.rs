//! The webhook's certificate, and the Lease, with the operator as a process.

use std::path::{Path, PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use harness::{
    Json, NAMESPACE, api,
    faults::Proxy,
    operator::{self, Launch, Operator},
    process::shell,
    resources::{self, await_admission, create, edit},
    until, until_equal,
};
use serde_json::{Value, json};

tests![
    a_wiped_bundle_and_a_deleted_ca_heal,
    the_leaf_is_renewed_while_the_ca_cannot_be_read,
    mounted_files_are_reloaded_and_a_bad_one_is_ignored,
    a_leader_that_cannot_renew_stops_writing
];

const VALIDATING: &str = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/external-dns-operator";
const EXPIRY: &str = "certificate_expiry_timestamp_seconds";

fn bundle() -> Value {
    api::get(VALIDATING).unwrap()["webhooks"][0]["clientConfig"]["caBundle"].take()
}

/// What the API server trusts now, for curl.
pub fn bundle_file() -> PathBuf {
    let path = harness::cluster_file("bundle.crt");
    std::fs::write(&path, BASE64_STANDARD.decode(bundle().text()).unwrap()).unwrap();
    path
}

fn a_wiped_bundle_and_a_deleted_ca_heal() {
    let mut operator = Operator::start();
    let before = bundle();
    shell(&format!(
        r#"kubectl patch validatingwebhookconfiguration {NAMESPACE} --type=json -p [{{"op":"remove","path":"/webhooks/0/clientConfig/caBundle"}}]"#
    ));
    until_equal(bundle, &before);

    let ca = api::own("secrets", "external-dns-operator-ca");
    api::delete(&ca);
    until("a new CA", || api::get(&ca).is_some() && bundle() != before);
    create("old-leaf", &json!({}));
    api::patch(&ca, &json!({"stringData": {"ca.key": "junk"}}));
    until("another", || api::get(&ca).unwrap()["data"]["ca.key"] != "anVuaw==");
    operator.restart();
    await_admission();
}

fn the_leaf_is_renewed_while_the_ca_cannot_be_read() {
    operator::install(&json!({}));
    let ca = api::own("secrets", "external-dns-operator-ca");
    api::delete(&ca);
    let proxy = Proxy::start(&api::kubeconfig_of(NAMESPACE), 1);
    let operator = Launch { kubeconfig: Some(proxy.kubeconfig.clone()), ..Launch::with(&["--ca-lifetime=80"]) }.start();
    await_admission();

    proxy.refuse("/secrets");
    until("the refusal", || operator.process.log().contains("injected"));
    let first = operator.metric(EXPIRY);
    until("a later expiry", || operator.metric(EXPIRY) > first);
    assert_trusted(&bundle_file());
    drop(operator);
    api::delete(&ca);
}

/// On a new connection, as the API server keeps its own.
fn assert_trusted(ca: &Path) {
    shell(&format!("curl --silent --cacert {} https://127.0.0.1:{}/", ca.display(), *operator::WEBHOOK_PORT));
}

fn issue(dir: &Path, days: u8) {
    let dir = dir.display();
    shell(&format!(
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout {dir}/tls.key -out {dir}/tls.crt -days {days} \
         -subj /CN=webhook-{days} -addext subjectAltName=IP:127.0.0.1"
    ));
    shell(&format!("cp {dir}/tls.crt {dir}/ca.crt"));
}

fn mounted_files_are_reloaded_and_a_bad_one_is_ignored() {
    let dir = tempfile::tempdir().unwrap();
    issue(dir.path(), 1);
    operator::install(&json!({"webhook": {"certificates": {"mode": "secret"}}}));
    let operator = Launch::with(&[&format!("--cert-dir={}", dir.path().display())]).start();
    await_admission();
    let first = operator.metric(EXPIRY);

    std::fs::write(dir.path().join("tls.crt"), "junk").unwrap();
    until("a warning", || operator.process.log().contains("keeping the last good one"));
    assert_eq!(operator.metric(EXPIRY), first);
    create("last-good", &json!({}));
    issue(dir.path(), 2);
    until("the new certificate", || operator.metric(EXPIRY) > first);
    assert_trusted(&dir.path().join("ca.crt"));
    create("renewed", &json!({}));
}

fn a_leader_that_cannot_renew_stops_writing() {
    operator::install(&json!({}));
    let proxy = Proxy::start(&api::kubeconfig_of(NAMESPACE), 1);
    let cut_off = Launch { kubeconfig: Some(proxy.kubeconfig.clone()), ..Launch::with(&["--leader-elect"]) }.start();
    await_admission();
    create("led", &json!({}));
    resources::deployment("led");

    proxy.disturb(100, "/leases");
    until_equal(|| cut_off.metric("leader"), &0);
    let reconciles = cut_off.metric("reconciles_total");
    edit("led", &json!({"logLevel": "Debug"}));
    drop(proxy);
    let mut successor = Launch::with(&["--leader-elect", "--enable-webhook=false"]).start();
    resources::await_argument("led", "--log-level=debug");
    assert_eq!(cut_off.metric("reconciles_total"), reconciles);

    drop(cut_off);
    successor.process.terminate();
    assert_eq!(successor.process.wait(), 0);
    let lease = api::get(&format!("/apis/coordination.k8s.io/v1/namespaces/{NAMESPACE}/leases/{NAMESPACE}")).unwrap();
    assert_eq!(lease["spec"]["holderIdentity"], Value::Null, "a clean stop releases the Lease");
}
