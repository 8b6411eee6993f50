//! The upgrade from a release, starting from what that release stored and rendered.

use base64::{Engine, prelude::BASE64_STANDARD};
use harness::{
    Json, NAMESPACE, api, cluster_file,
    dns::{self, Server},
    node,
    operand::{V022, await_sync, install},
    process::{run, shell},
    read, repository,
    resources::{self, await_reason},
    until_equal,
};
use serde_json::{Value, json};

use crate::runner::Need::Dialect;

tests![an_upgrade_from_0_1_0_changes_no_record: [Dialect(V022)]];

const RELEASE: &str = "tests/data/release-0.1.0";
const UNSCOPED: [&str; 2] = ["unscoped", "alpha"];
const SCOPED: [&str; 3] = ["listed", "selected", "all-selected"];
const CA: &str = "external-dns-operator-ca";

/// Writes to etcd, as the restore of a backup does. The API server would assign another uid and generation.
fn restore(object: &Value) {
    let collection = api::collection_of(object);
    let plural = collection.rsplit('/').next().unwrap();
    let group = (object["kind"] == "ExternalDNS").then_some("externaldns.olm.openshift.io");
    let metadata = &object["metadata"];
    let key = [Some("/registry"), group, Some(plural), metadata["namespace"].as_str(), metadata["name"].as_str()];
    let key = key.into_iter().flatten().collect::<Vec<_>>().join("/");
    let put = json!({"key": BASE64_STANDARD.encode(key), "value": BASE64_STANDARD.encode(object.to_string())});
    let url = format!("{}/v3/kv/put", read(cluster_file("etcd.url")).trim());
    run("curl", &["--silent", "--fail", "--data", &put.to_string(), &url]);
    assert_eq!(api::get(&api::path_of(object)).unwrap()["metadata"]["uid"], metadata["uid"]);
}

/// Returns the stored objects once their operands run, with no operator.
fn restore_release() -> Vec<Value> {
    install(&json!({"replicaCount": 0}));
    // The released image is not at hand, so the present view answers to the released arguments.
    shell("ctr --namespace k8s.io images tag --force localhost/operator:test localhost/operator:0.1.0");
    shell(&format!("kubectl apply --filename {RELEASE}/sources.yaml"));
    let stored = read(repository(&format!("{RELEASE}/stored.jsonl")));
    let stored: Vec<Value> = stored.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    stored.iter().for_each(restore);
    stored
}

fn await_ready() {
    UNSCOPED.iter().chain(&SCOPED).for_each(|name| drop(await_reason(name, "Ready", "Running")));
    await_reason("suspended", "Ready", "Suspended");
}

fn an_upgrade_from_0_1_0_changes_no_record() {
    let _server = Server::bind_holding(&read(repository(&format!("{RELEASE}/zone"))));
    let stored = restore_release();
    UNSCOPED.iter().chain(&SCOPED).for_each(|name| drop(await_sync(name)));

    install(&json!({"clusterName": "set-since"}));
    UNSCOPED.iter().chain(&SCOPED).for_each(|name| drop(await_reason(name, "RecordsPublished", "Published")));
    await_ready();
    // The release left every resource Ready, so that alone would not show that this version agrees.
    for resource in api::list(resources::COLLECTION) {
        api::patch(&format!("{}/status", api::path_of(&resource)), &json!({"status": {"conditions": null}}));
    }
    await_ready();

    assert_eq!(dns::serial(), 1, "{:#?}", dns::records());
    assert_eq!(resources::status("listed")["namespaces"], json!(["release-a", "release-b"]));
    assert_eq!(node::pods("suspended"), [Value::Null; 0]);
    let ca = &stored.iter().find(|object| object["metadata"]["name"] == CA).unwrap()["data"];
    assert_eq!(api::get(&api::own("secrets", CA)).unwrap()["data"], *ca);
    let webhooks = format!("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/{NAMESPACE}");
    assert_eq!(api::get(&webhooks).unwrap()["webhooks"][0]["clientConfig"]["caBundle"].text(), ca["ca.crt"].text());

    // Only its owner deletes a record.
    for namespace in ["release-a", "release-b"] {
        api::delete(&format!("/apis/networking.k8s.io/v1/namespaces/{namespace}/ingresses"));
    }
    resources::await_admission();
    let all = [&UNSCOPED[..], &SCOPED, &["suspended"]].concat();
    all.iter().for_each(|name| drop(resources::edit(name, &json!({"suspend": false, "safety": {"maxDeletions": 0}}))));
    let approve_all = || {
        for name in &all {
            resources::status(name)["plan"]["id"].as_str().into_iter().for_each(|id| harness::gate::approve(name, id));
        }
        harness::pause(500);
        dns::records()
    };
    until_equal(approve_all, &[""; 0]);
}
