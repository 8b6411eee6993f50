//! Who can read the metrics under `metrics.secure`.

use harness::{
    Json, NAMESPACE, api, assert_contains,
    operator::Operator,
    process::{attempt, http_get, run, shell},
    until_equal,
};
use serde_json::json;

tests![only_a_token_with_the_right_reads_them];

fn only_a_token_with_the_right_reads_them() {
    let mut operator = Operator::with(&json!({"metrics": {"secure": true}}));
    let template = r#"--output=go-template={{index .data "ca.crt" | base64decode}}"#;
    let ca = harness::cluster_file("metrics-ca.crt");
    let pem = run("kubectl", &["get", "secret", "external-dns-operator-ca", "--namespace", NAMESPACE, template]);
    std::fs::write(&ca, pem).unwrap();
    let port = operator.metrics_port;
    let scrape = |authorization: &str| {
        let (header, url) = (format!("Authorization: {authorization}"), format!("https://127.0.0.1:{port}/metrics"));
        let flags = ["--silent", "--show-error", "--write-out", "%{http_code}", "--cacert", ca.to_str().unwrap()];
        attempt("curl", &[&flags[..], &["--header", &header, &url]].concat(), "").ok()
    };
    let account =
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"namespace": "default", "name": "scraper"}});
    let path = format!("{}/token", api::path_of(&api::apply(&account)));
    let token = api::call("POST", &path, &json!({"spec": {}})).ok()["status"]["token"].text().to_owned();
    let bearer = format!("Bearer {token}");

    assert!(http_get(&format!("http://127.0.0.1:{port}/metrics")).is_err());
    for authorization in ["", "Bearer", "Bearer junk", &format!("Basic {token}")] {
        assert_eq!(scrape(authorization), "send a bearer token that the API server accepts\n401");
    }
    let forbidden = "system:serviceaccount:default:scraper may not get the non-resource URL /metrics\n403";
    assert_eq!(scrape(&bearer), forbidden);

    shell(
        "kubectl create clusterrolebinding scraper --clusterrole external-dns-metrics-reader --serviceaccount default:scraper",
    );
    harness::until("the binding to count", || scrape(&bearer).ends_with("\n200"));
    assert_contains(&scrape(&format!("bearer {token}")), "external_dns_operator_build_info");
    shell("kubectl delete clusterrolebinding scraper");
    until_equal(|| scrape(&bearer), &forbidden);

    // Without its own rights the operator cannot ask, and lets nobody in.
    let binding = format!("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/{NAMESPACE}");
    let subjects = api::get(&binding).unwrap()["subjects"].take();
    api::patch(&binding, &json!({"subjects": []}));
    until_equal(|| scrape(&bearer), &"cannot ask the API server; the log says why\n503");
    api::call("PATCH", &format!("{binding}?fieldManager=helm"), &json!({"subjects": subjects})).ok();
    assert_contains(&operator.process.log(), "tokenreviews");
    assert!(!operator.process.log().contains(&token));

    operator.process.terminate();
    assert_eq!(operator.process.wait(), 0);
}
