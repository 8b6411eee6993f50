//! What the status says of real pods. The operand here is a stand-in that serves metrics.

use harness::{
    api, assert_contains, node,
    process::shell,
    resources::{self, await_reason, condition, create, edit, status},
};
use serde_json::{Value, json};

tests![each_fault_reaches_the_condition_with_its_cause];

fn acting(mode: &str) -> Value {
    json!({"workload": {"env": [{"name": "STAND_IN", "value": mode}]}})
}

fn each_fault_reaches_the_condition_with_its_cause() {
    node::install("helm", &json!({"replicaCount": 1}));
    for mode in ["healthy", "failing", "silent", "crash"] {
        create(mode, &acting(mode));
    }
    create("scoped", &json!({"source": {"namespaces": ["default"]}}));
    create("nowhere", &json!({"workload": {"nodeSelector": {"disk": "none"}}}));
    create("no-image", &json!({"provider": {"type": "Webhook", "webhook": {"image": "localhost/missing:1"}}}));
    create(
        "no-key",
        &json!({"workload": {"env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "absent", "key": "a"}}}]}}),
    );

    shell("kubectl wait externaldns/healthy externaldns/scoped --for=condition=Ready --timeout=2m");
    let table = shell("kubectl get externaldns scoped");
    let cells: Vec<&str> = table.split_whitespace().collect();
    assert_eq!(cells[..9], ["NAME", "PROVIDER", "SOURCE", "NAMESPACES", "READY", "SYNCED", "RECORDS", "REASON", "AGE"]);
    assert_eq!(cells[9..16], ["scoped", "AWS", "Service", r#"["default"]"#, "True", "True", "Running"]);
    await_reason("failing", "Reconciling", "SyncFailing");
    await_reason("silent", "Synced", "MetricsUnreachable");
    assert_eq!(condition(&status("silent"), "Ready")["status"], "True");
    assert_contains(
        &await_reason("crash", "Ready", "OperandCrashing"),
        "exited (Error, exit code 1): refused: [redacted]",
    );
    assert_contains(&await_reason("nowhere", "Ready", "Unschedulable"), "node affinity/selector");
    assert_contains(&await_reason("no-image", "Ready", "ImagePullFailed"), "localhost/missing:1");
    assert_contains(&await_reason("no-key", "Ready", "ContainerCannotStart"), "secret \"absent\" not found");

    let metrics = node::operator_metrics();
    assert_contains(&metrics, r#"resource_endpoints{name="healthy",side="source"} 3"#);
    assert_contains(&metrics, r#"resource_last_sync_timestamp_seconds{name="healthy"} 1"#);
    let version = || api::get(&resources::path("healthy")).unwrap()["metadata"]["resourceVersion"].take();
    let before = version();
    edit("crash", &acting("healthy"));
    await_reason("crash", "Ready", "Running");
    assert_eq!(version(), before, "a steady operand's status is not written");

    let quota = api::fill_quota("pods");
    create("over-quota", &json!({}));
    let refusal = await_reason("over-quota", "Ready", "PodCreationFailed");
    api::delete(&quota);
    assert_contains(&refusal, "exceeded quota: full");
}
