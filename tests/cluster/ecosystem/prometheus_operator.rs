//! The chart's monitors and rules. The Prometheus Operator turns them into a configuration, and a Prometheus runs that.

use std::path::Path;

use base64::{Engine, prelude::BASE64_STANDARD};
use harness::{
    Json, NAMESPACE, api, cluster_file,
    dns::Server,
    ecosystem::{Tool, start},
    eventually, gate, node, operand,
    process::{attempt, http_get, shell},
    read, repository,
    resources::{await_reason, create},
    until_equal,
};
use serde_json::{Value, json};

use crate::runner::Need;

const PROMETHEUS_OPERATOR: Tool =
    Tool { name: "prometheus-operator", programs: &["prometheus-operator", "prometheus"] };

tests![every_pod_is_scraped_and_every_rule_loaded: [Need::Tool(&PROMETHEUS_OPERATOR), Need::Dialect(operand::V022)]];

fn decoded(value: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(value.text()).unwrap()
}

/// Writes what the pod of Prometheus would have in /etc/prometheus. Fails until it has both monitors.
fn mount(dir: &Path) -> Result<(), String> {
    let get = |plural, name| api::get(&api::own(plural, name)).ok_or(format!("no {name}"));
    let config =
        attempt("gunzip", &[], decoded(&get("secrets", "prometheus-test")?["data"]["prometheus.yaml.gz"])).ok();
    if !config.contains("serviceMonitor/") || !config.contains("podMonitor/") {
        return Err(config);
    }
    let config = config.replace("/etc/prometheus", dir.to_str().unwrap()).replace("$(SHARD)", "0");
    std::fs::write(dir.join("prometheus.yaml"), config).unwrap();
    let write = |folder: &str, object: Value, content: fn(&Value) -> Vec<u8>| {
        std::fs::create_dir_all(dir.join(folder)).unwrap();
        for (name, value) in object["data"].as_object().ok_or(format!("nothing for {folder}"))? {
            std::fs::write(dir.join(folder).join(name), content(value)).unwrap();
        }
        Ok::<_, String>(())
    };
    write("certs", get("secrets", "prometheus-test-tls-assets-0")?, decoded)?;
    write("rules/prometheus-test-rulefiles-0", get("configmaps", "prometheus-test-rulefiles-0")?, |text| {
        text.text().into()
    })
}

fn ask(path: &str) -> Value {
    let answer = http_get(&format!("http://127.0.0.1:9090/api/v1/{path}")).unwrap_or_default();
    serde_json::from_str::<Value>(&answer).unwrap_or_default()["data"].take()
}

fn every_pod_is_scraped_and_every_rule_loaded() {
    PROMETHEUS_OPERATOR.install_crds();
    let (server, on) = (Server::bind(), json!({"enabled": true}));
    let labels = json!({"release": "monitoring"});
    let metrics =
        json!({"secure": true, "labels": labels, "serviceMonitor": on, "podMonitor": on, "prometheusRule": on});
    operand::install(&json!({"replicaCount": 2, "metrics": metrics}));
    let spec = operand::publishing(&server, &json!({"type": "Ingress"}));
    // Two zones make two containers. Nothing answers at this address, which does not matter to their metrics.
    let unanswered = json!([{"name": "AWS_ENDPOINT_URL", "value": format!("http://{}:1", node::HOST)}]);
    let aws = json!({"aws": {"region": "us-east-1"}});
    create("plain", &json!({"provider": aws, "zones": ["Z1", "Z2"], "workload": {"env": unanswered}}));
    create("gated", &gate::gated(spec, &json!({})));
    await_reason("gated", "Ready", "Running");

    let admin = harness::yaml_documents(&read(cluster_file("kubeconfig"))).remove(0);
    let discovery = json!({
        "host": admin["clusters"][0]["cluster"]["server"],
        "bearerToken": admin["users"][0]["user"]["token"],
        "tlsConfig": {"caFile": cluster_file("pki/apiserver.crt")},
    });
    let selector = json!({"matchLabels": labels});
    let spec = json!({
        "replicas": 0, "version": "v2.34.0", "scrapeInterval": "2s", "apiserverConfig": discovery,
        "serviceMonitorSelector": selector, "podMonitorSelector": selector, "ruleSelector": selector,
    });
    let metadata = json!({"namespace": NAMESPACE, "name": "test"});
    api::apply(
        &json!({"apiVersion": "monitoring.coreos.com/v1", "kind": "Prometheus", "metadata": metadata, "spec": spec}),
    );
    let _operator = start("prometheus-operator --web.listen-address=127.0.0.1:0");
    let dir = tempfile::tempdir().unwrap();
    eventually("the configuration", || mount(dir.path()));

    // /run belongs to the node's own mount namespace.
    let account = Path::new("/run/secrets/kubernetes.io/serviceaccount");
    std::fs::create_dir_all(account).unwrap();
    std::fs::write(account.join("token"), shell("kubectl create token default")).unwrap();
    shell(
        "kubectl create clusterrolebinding scraper --clusterrole external-dns-metrics-reader --serviceaccount default:default",
    );
    let dir = dir.path().display();
    let _prometheus = start(&format!(
        "prometheus --config.file={dir}/prometheus.yaml --storage.tsdb.path={dir}/data --web.listen-address=127.0.0.1:9090"
    ));

    let address = |instance: &str, index: usize| node::pods(instance)[index]["status"]["podIP"].text().to_owned();
    let mut wanted = [
        format!("http://{}:7979/metrics gated up", address("gated", 0)),
        format!("http://{}:7979/metrics plain up", address("plain", 0)),
        format!("http://{}:7980/metrics plain up", address("plain", 0)),
        format!("https://{}:8080/metrics  up", address(NAMESPACE, 0)),
        format!("https://{}:8080/metrics  up", address(NAMESPACE, 1)),
    ];
    wanted.sort();
    let describe = |target: &Value| {
        let [url, name, health, error] =
            [&target["scrapeUrl"], &target["labels"]["name"], &target["health"], &target["lastError"]].map(Json::text);
        format!("{url} {name} {health}{error}")
    };
    until_equal(
        || harness::dns::sorted(ask("targets")["activeTargets"].items().iter().map(describe).collect()),
        &wanted,
    );

    let alerts = harness::yaml_documents(&read(repository("charts/external-dns-operator/files/alerts.yaml"))).remove(0);
    let names = |groups: &Value, key: &str| -> Vec<Value> {
        groups["groups"][0]["rules"].items().iter().map(|rule| rule[key].clone()).collect()
    };
    assert_eq!(names(&ask("rules"), "name"), names(&alerts, "alert"));
    // The alerts group by this label, which a target's label of the same name would push aside.
    let held = ask("query?query=external_dns_operator_changes_held");
    assert_eq!(held["result"][0]["metric"]["name"], "gated", "{held}");
}
