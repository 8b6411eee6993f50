//! The metrics, the alerts and the dashboard, against a real Prometheus.

use harness::{
    Json, api, assert_contains, eventually,
    operator::Operator,
    process::{Process, attempt, free_port, http_get, run},
    read, repository,
    resources::{self, await_reason, create},
    until,
};
use serde_json::{Value, json};

tests![prometheus_scrapes_the_operator_and_answers_every_query, the_alerts_fire_when_they_should];

const ALERTS: &str = "charts/external-dns-operator/files/alerts.yaml";
const PREFIX: &str = "external_dns_operator_";

fn prometheus_scrapes_the_operator_and_answers_every_query() {
    api::namespaces(&["team-a"]);
    let operator = Operator::with(&json!({"managedNamespaces": ["team-a"]}));
    create("watched", &json!({}));
    await_reason("watched", "Ready", "Progressing");
    let metrics = operator.metrics();
    attempt("promtool", &["check", "metrics"], &metrics).ok();

    let (dir, address) = (tempfile::tempdir().unwrap(), format!("127.0.0.1:{}", free_port()));
    let job = json!({"job_name": "operator", "static_configs": [{"targets": [format!("127.0.0.1:{}", operator.metrics_port)]}]});
    let config =
        json!({"global": {"scrape_interval": "1s"}, "rule_files": [repository(ALERTS)], "scrape_configs": [job]});
    std::fs::write(dir.path().join("config.yaml"), config.to_string()).unwrap();
    let path = dir.path().display();
    let flags = [
        format!("--config.file={path}/config.yaml"),
        format!("--storage.tsdb.path={path}/data"),
        format!("--web.listen-address={address}"),
    ];
    let _prometheus = Process::start("prometheus", &flags, &[]);
    let query = |expression: &str| {
        let query = form_urlencoded::Serializer::new(String::new()).append_pair("query", expression).finish();
        http_get(&format!("http://{address}/api/v1/query?{query}"))
            .map(|body| serde_json::from_str::<Value>(&body).unwrap()["data"]["result"].take())
    };
    let not_ready =
        format!(r#"{PREFIX}resource_condition{{name="watched",type="Ready",status="False",reason="Progressing"}}"#);
    eventually("a scrape", || {
        query(&not_ready).and_then(|found| if found.items().len() == 1 { Ok(()) } else { Err(found.to_string()) })
    });

    let dashboard: Value =
        serde_json::from_str(&read(repository("charts/external-dns-operator/files/dashboard.json"))).unwrap();
    let alerts = harness::yaml_documents(&read(repository(ALERTS))).remove(0);
    let queries = dashboard["panels"]
        .items()
        .iter()
        .flat_map(|panel| panel["targets"].items())
        .chain(alerts["groups"][0]["rules"].items());
    for expression in queries.map(|holder| holder["expr"].text()) {
        query(expression).unwrap();
        let names =
            expression.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.starts_with(PREFIX));
        assert!(names.clone().count() > 0, "{expression}");
        names.for_each(|name| assert_contains(&metrics, &format!("# TYPE {} ", name.trim_end_matches("_bucket"))));
    }
    let manual = read(repository("docs/monitoring.md"));
    for name in metrics.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.strip_prefix(PREFIX)?.split(' ').next())
    {
        assert!(name.starts_with("process_") || manual.contains(&format!("`{name}`")), "{name} is not documented");
    }

    api::delete(&resources::path("watched"));
    until("its series to go", || !operator.metrics().contains("watched"));
}

fn the_alerts_fire_when_they_should() {
    run("promtool", &["test", "rules", "tests/data/alert-tests.yaml"]);
    let (manual, tests) = (read(repository("docs/monitoring.md")), read(repository("tests/data/alert-tests.yaml")));
    for rule in harness::yaml_documents(&read(repository(ALERTS)))[0]["groups"][0]["rules"].items() {
        let name = rule["alert"].text();
        assert_contains(&manual, &format!("### {name}\n"));
        assert_contains(&tests, name);
        assert_contains(&rule["annotations"]["description"].text().to_lowercase(), "run: ");
        assert_eq!(rule["annotations"]["runbook_url"], format!("docs/monitoring.md#{}", name.to_lowercase()));
    }
}
