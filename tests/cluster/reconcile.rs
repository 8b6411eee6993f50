//! Keeping an operand as its resource says, and leaving it alone when in doubt.

use harness::{
    Json, NAMESPACE,
    api::{self, Audit},
    assert_contains,
    operator::{Operator, without_webhooks},
    process::shell,
    resources::{
        self, await_argument, await_reason, await_replicas, create, deployment, deployment_path, edit, template,
    },
    stand_ins, until, until_equal,
};
use serde_json::{Value, json};

tests![
    a_converged_resource_causes_no_write_even_after_a_restart,
    drift_and_deletions_are_repaired,
    what_is_no_longer_wanted_is_removed,
    a_stalled_resource_keeps_its_operand_and_can_be_suspended,
    an_undecodable_resource_holds_up_no_other,
    an_object_in_the_way_is_not_taken_over,
    the_newer_of_two_owners_is_stopped,
    a_frozen_operand_keeps_its_claim,
    a_refused_write_is_reported_and_retried,
    a_source_waits_for_its_api,
    an_operand_in_another_namespace_needs_confirming,
];

fn a_converged_resource_causes_no_write_even_after_a_restart() {
    let mut operator = Operator::start();
    create("quiet", &json!({"zones": ["Z1", "Z2"], "workload": {"resources": {"requests": {"cpu": "0.50"}}}}));
    create("quiet-scoped", &json!({"source": {"namespaces": ["default", "missing"]}}));
    create("quiet-waiting", &json!({"provider": {"aws": {"credentials": {"name": "missing"}}}}));
    await_reason("quiet", "PodsScheduled", "PodsNotScheduled");
    await_reason("quiet-scoped", "PodsScheduled", "PodsNotScheduled");
    operator.settle();

    let audit = Audit::from_now();
    api::patch(&resources::path("quiet"), &json!({"metadata": {"labels": {"a": "b"}}}));
    operator.restart();
    operator.settle();
    assert!(operator.metric("reconciles_total") >= 3);
    assert_eq!(audit.writes(), [""; 0]);
    assert_eq!(resources::status("quiet")["zones"], json!(["Z1", "Z2"]));
}

fn drift_and_deletions_are_repaired() {
    let mut operator = Operator::start();
    create("drift", &json!({}));
    let wanted = deployment("drift")["spec"].take();
    let spec = || deployment("drift")["spec"].take();
    let kubectl = |command: &str| shell(&format!("kubectl --namespace {NAMESPACE} {command}"));
    let edits = [
        "scale deployment/external-dns-drift --replicas=3",
        "set env deployment/external-dns-drift EXTERNAL_DNS_NAMESPACE=default",
        r#"patch deployment/external-dns-drift -p {"spec":{"template":{"spec":{"containers":[{"name":"x","image":"x"}]}}}}"#,
        r#"patch deployment/external-dns-drift --type=json -p [{"op":"remove","path":"/spec/template/spec/nodeSelector"}]"#,
        "delete deployment/external-dns-drift",
    ];
    for change in edits {
        kubectl(change);
        until_equal(spec, &wanted);
    }
    operator.process.kill();
    kubectl(edits[1]);
    operator.restart();
    until_equal(spec, &wanted);

    let copy = api::own("secrets", "external-dns-credentials-drift");
    let data = api::get(&copy).unwrap()["data"].take();
    api::patch(&copy, &json!({"stringData": {"credentials": "wrong", "extra": "x"}}));
    until_equal(|| api::get(&copy).unwrap()["data"].take(), &data);
    let binding = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/external-dns:drift:service".to_owned();
    api::patch(&binding, &json!({"subjects": [{"kind": "Group", "name": "system:authenticated"}]}));
    until_equal(|| api::get(&binding).unwrap()["subjects"][0]["name"].take(), &"external-dns-drift");
    for path in [copy, binding, api::own("serviceaccounts", "external-dns-drift")] {
        api::delete(&path);
        until(&path, || api::get(&path).is_some());
    }

    kubectl("rollout restart deployment/external-dns-drift");
    operator.settle();
    assert!(template("drift")["metadata"]["annotations"]["kubectl.kubernetes.io/restartedAt"].is_string());
}

fn what_is_no_longer_wanted_is_removed() {
    let _operator = Operator::start();
    let workload = json!({"serviceAccountAnnotations": {"a": "b"}, "podLabels": {"c": "d"}});
    create(
        "shrink",
        &json!({"zones": ["Z1", "Z2"], "workload": workload, "source": {"service": null, "additionalTypes": ["Ingress"]}}),
    );
    until_equal(|| resources::bindings("shrink"), &["*/ingress", "*/nodes", "*/service-endpointslices"]);
    deployment("shrink");

    let provider = json!({"authentication": "WorkloadIdentity", "aws": null});
    edit(
        "shrink",
        &json!({"zones": ["Z3"], "workload": null, "provider": provider, "source": {"service": {}, "additionalTypes": null}}),
    );
    await_argument("shrink", "--zone-id-filter=Z3");
    let pod = template("shrink");
    assert_eq!(pod["spec"]["containers"].items().len(), 1);
    assert_eq!(json!([pod["spec"]["volumes"], pod["metadata"]["labels"]["c"]]), json!([null, null]));
    assert_eq!(
        api::get(&api::own("serviceaccounts", "external-dns-shrink")).unwrap()["metadata"]["annotations"]["a"],
        Value::Null
    );
    until_equal(|| resources::bindings("shrink"), &["*/service"]);
    until("the copy to go", || api::get(&api::own("secrets", "external-dns-credentials-shrink")).is_none());

    api::delete(&resources::path("shrink"));
    until("the garbage collector", || {
        api::get(&deployment_path("shrink")).is_none() && resources::bindings("shrink").is_empty()
    });
}

fn a_stalled_resource_keeps_its_operand_and_can_be_suspended() {
    let _operator = Operator::start();
    create("stall", &json!({}));
    let running = template("stall");
    without_webhooks(|| drop(edit("stall", &json!({"zones": [""]}))));
    assert_contains(&await_reason("stall", "Stalled", "InvalidSpec"), "spec.zones[0]: is blank");
    for (suspend, replicas) in [(true, 0), (false, 1)] {
        edit("stall", &json!({"suspend": suspend}));
        await_replicas("stall", replicas);
    }
    assert_eq!(template("stall"), running);

    edit("stall", &json!({"zones": null, "suspend": true}));
    await_reason("stall", "Ready", "Suspended");
    let events = || api::list("/api/v1/namespaces/default/events?fieldSelector=involvedObject.name%3Dstall");
    let reasons = || {
        events().iter().map(|event| format!("{} {}", event["type"].text(), event["reason"].text())).collect::<Vec<_>>()
    };
    until("two Events", || reasons().len() == 2);
    assert!(
        ["Warning InvalidSpec", "Normal Suspended"].iter().all(|wanted| reasons().iter().any(|found| found == wanted))
    );
}

fn an_undecodable_resource_holds_up_no_other() {
    let mut operator = Operator::start();
    create("future", &json!({}));
    let running = template("future");
    // A later release's CRD may allow a value that this one does not know.
    let versions = api::get(resources::CRD).unwrap()["spec"]["versions"].take();
    let later: Value =
        serde_json::from_str(&versions.to_string().replace(r#""CreateOnly"]"#, r#""CreateOnly","Later"]"#)).unwrap();
    api::patch(&format!("{}?fieldManager=helm", resources::CRD), &json!({"spec": {"versions": later}}));
    without_webhooks(|| until("the new value", || resources::try_edit("future", &json!({"policy": "Later"})).is_ok()));
    operator.restart();
    resources::await_admission();
    assert_contains(&await_reason("future", "Stalled", "InvalidSpec"), "spec.policy: unknown variant `Later`");
    create("present", &json!({}));
    deployment("present");
    assert_eq!(template("future"), running);
    resources::try_edit("future", &json!({"policy": "Sync", "registry": {"ownerID": "x"}}))
        .refuses("spec.registry.ownerID", "orphans");
    api::patch(&format!("{}?fieldManager=helm", resources::CRD), &json!({"spec": {"versions": versions}}));
}

fn an_object_in_the_way_is_not_taken_over() {
    let operator = Operator::start();
    shell(&format!("kubectl --namespace {NAMESPACE} create deployment external-dns-taken --image=theirs"));
    operator.settle();
    create("taken", &json!({}));
    let message = await_reason("taken", "Stalled", "NameConflict");
    assert_contains(
        &message,
        "the Deployment external-dns-operator/external-dns-taken does not belong to this resource",
    );
    assert_eq!(template("taken")["spec"]["containers"][0]["image"], "theirs");
    api::delete(&deployment_path("taken"));
    await_argument("taken", "--txt-owner-id=external-dns-taken");
}

fn the_newer_of_two_owners_is_stopped() {
    let _operator = Operator::start();
    create("z-older", &json!({}));
    // Creation times are in whole seconds.
    harness::pause(1100);
    create("a-newer", &json!({}));
    deployment("a-newer");
    without_webhooks(|| drop(edit("a-newer", &json!({"registry": {"ownerID": "external-dns-z-older"}}))));
    assert_contains(&await_reason("a-newer", "Stalled", "OwnershipClash"), "the ExternalDNS z-older already uses");
    await_replicas("a-newer", 0);
    edit("z-older", &json!({"logLevel": "Debug"}));
    await_argument("z-older", "--log-level=debug");
    assert_eq!(deployment("z-older")["spec"]["replicas"], 1, "the older one goes on, and follows its spec");
    api::delete(&resources::path("z-older"));
    await_argument("a-newer", "--txt-owner-id=external-dns-z-older");
    await_replicas("a-newer", 1);
}

fn a_frozen_operand_keeps_its_claim() {
    let _operator = Operator::start();
    create("leaving", &json!({"registry": {"ownerID": "handed-over"}, "zones": ["Z1"]}));
    deployment("leaving");
    edit("leaving", &json!({"zones": ["Z2"], "provider": {"aws": {"credentials": {"name": "not-yet"}}}}));
    await_reason("leaving", "Ready", "SecretNotFound");
    create("arriving", &json!({"registry": {"ownerID": "handed-over"}, "zones": ["Z1"]}));
    assert_contains(
        &await_reason("arriving", "Ready", "PreviousOperandRunning"),
        "external-dns-leaving, which runs with",
    );
    assert_eq!(api::get(&deployment_path("arriving")), None);

    edit("leaving", &json!({"suspend": true}));
    deployment("arriving");
    edit("leaving", &json!({"suspend": false}));
    await_reason("leaving", "Ready", "SecretNotFound");
    assert_eq!(deployment("leaving")["spec"]["replicas"], 0, "its old template must not start again");
}

fn a_refused_write_is_reported_and_retried() {
    let _operator = Operator::start();
    let quota = api::fill_quota("count/deployments.apps");
    create("refused", &json!({}));
    let refusal = await_reason("refused", "Reconciling", "ApplyFailed");
    let namespaces = resources::condition(&resources::status("refused"), "NamespacesResolved");
    api::delete(&quota);
    assert_contains(&refusal, "exceeded quota: full");
    assert_eq!(namespaces["status"], "Unknown");
    deployment("refused");
}

fn a_source_waits_for_its_api() {
    stand_ins::DNS_ENDPOINT.remove();
    let _operator = Operator::start();
    create("patient", &json!({}));
    let running = template("patient");
    edit("patient", &json!({"source": {"additionalTypes": ["CRD"]}}));
    assert_contains(
        &await_reason("patient", "Reconciling", "SourceAPINotServed"),
        "externaldns.k8s.io/v1alpha1/dnsendpoints",
    );
    assert_eq!(template("patient"), running);
    stand_ins::DNS_ENDPOINT.serve();
    await_argument("patient", "--source=crd");
}

fn an_operand_in_another_namespace_needs_confirming() {
    let mut operator = Operator::start();
    operator.process.kill();
    without_webhooks(|| drop(create("moving", &json!({}))));
    api::patch(&format!("{}/status", resources::path("moving")), &json!({"status": {"operandNamespace": "default"}}));
    operator.restart();
    assert_contains(&await_reason("moving", "Stalled", "OtherOperator"), "\"operandNamespace=external-dns-operator\"");
    assert_eq!(api::get(&deployment_path("moving")), None);
    resources::confirm("moving", "operandNamespace=external-dns-operator");
    deployment("moving");
    until_equal(|| resources::status("moving")["operandNamespace"].take(), &NAMESPACE);
}
