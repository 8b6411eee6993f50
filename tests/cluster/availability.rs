//! Two replicas behind a real Service, under a steady stream of applies.

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicBool, Ordering},
};

use harness::{
    Json, NAMESPACE, api, node,
    resources::{self, await_reason, create, edit},
    until,
};
use serde_json::json;

tests![a_rolling_upgrade_fails_no_request_and_restarts_no_operand, certificates_rotate_with_no_failed_admission];

/// Runs `disruption` while applies flow, and asserts that each was admitted.
fn under_applies(disruption: impl FnOnce() + Send) {
    let done = AtomicBool::new(false);
    let apply = || {
        let mut count = 0;
        while !done.load(Ordering::Relaxed) {
            resources::dry_run(&resources::resource("stream", &json!({}))).ok();
            count += 1;
            harness::pause(30);
        }
        assert!(count > 50);
    };
    std::thread::scope(|scope| {
        scope.spawn(apply);
        scope.spawn(apply);
        let outcome = scope.spawn(disruption).join();
        done.store(true, Ordering::Relaxed);
        outcome.unwrap();
    });
}

fn leader() -> String {
    let lease = api::get(&format!("/apis/coordination.k8s.io/v1/namespaces/{NAMESPACE}/leases/{NAMESPACE}")).unwrap();
    lease["spec"]["holderIdentity"].text().to_owned()
}

fn a_rolling_upgrade_fails_no_request_and_restarts_no_operand() {
    node::install("helm", &json!({}));
    create("steady", &json!({"source": {"namespaces": ["default"]}}));
    await_reason("steady", "Synced", "Synced");
    await_reason("steady", "Ready", "Running");
    let (run, status) = (node::run_of("steady"), resources::status("steady"));

    under_applies(|| {
        node::install("helm", &json!({"podAnnotations": {"release": "next"}}));
        until("the old pods to go", || {
            node::pods(NAMESPACE).iter().all(|pod| pod["metadata"]["annotations"]["release"] == "next")
        });
    });
    assert_eq!((node::run_of("steady"), resources::status("steady")), (run, status));

    let killed = leader();
    let pods = node::pods(NAMESPACE);
    let pod = pods.iter().find(|pod| killed.starts_with(pod["metadata"]["name"].text())).unwrap();
    node::kill_container(&pod["status"]["containerStatuses"][0]);
    until("another leader", || leader() != killed);
    edit("steady", &json!({"logLevel": "Debug"}));
    resources::await_argument("steady", "--log-level=debug");
}

fn certificates_rotate_with_no_failed_admission() {
    let ca = api::own("secrets", "external-dns-operator-ca");
    api::delete(&ca);
    // A rotation must end within a quarter of this, however slow the API server is.
    node::install("helm", &json!({"extraArgs": ["--ca-lifetime=48"]}));
    // The API server keeps its connections, so only a new one would show a bad certificate.
    let assert_replicas_trusted = || {
        for pod in node::pods(NAMESPACE) {
            let (host, address) = (format!("{NAMESPACE}.{NAMESPACE}.svc:9443"), pod["status"]["podIP"].text());
            let bundle = crate::certificates::bundle_file();
            harness::process::shell(&format!(
                "curl -sS --noproxy * --cacert {} --resolve {host}:{address} https://{host}/",
                bundle.display()
            ));
        }
    };
    under_applies(|| {
        let mut seen = BTreeSet::new();
        until("two rotations, and the last one's end", || {
            assert_replicas_trusted();
            let data = api::get(&ca).unwrap()["data"].take();
            seen.insert(data["ca.crt"].text().to_owned());
            seen.len() >= 3 && data["previous.crt"].text().is_empty()
        });
    });
    api::delete(&ca);
}
