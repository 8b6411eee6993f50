//! What must hold while an operand is frozen, a ceiling arrives, or the operator's own connection fails.

use harness::{
    Json, NAMESPACE,
    api::{self, Audit},
    assert_contains,
    faults::Proxy,
    operator::{self, Launch, Operator, without_webhooks},
    process::{attempt, shell},
    resources::{self, await_reason, await_scope, bindings, condition, create, edit, status, template, try_create},
    until, until_equal,
};
use serde_json::{Value, json};

tests![
    a_stalled_operand_does_not_resume_into_a_zone_that_another_has_taken,
    a_stalled_operand_gets_its_rotated_secret,
    the_copy_stays_while_the_deployment_that_needs_another_is_refused,
    a_service_account_token_is_no_credential,
    a_new_ceiling_revokes_what_it_can_and_names_the_rest,
    a_field_of_a_later_release_holds_the_operand,
    a_broken_watch_resumes_without_a_list,
    a_status_is_written_only_over_the_version_that_was_read,
    a_leader_whose_caches_fail_gives_up_the_lease,
    a_terminating_pod_is_not_yet_suspended,
];

fn cloudflare(secret: &str) -> Value {
    json!({"provider": {"type": "Cloudflare", "cloudflare": {"credentials": {"name": secret}}}})
}

fn copy_of(name: &str) -> Value {
    api::get(&api::own("secrets", &format!("external-dns-credentials-{name}"))).unwrap_or_default()["data"].take()
}

fn a_stalled_operand_does_not_resume_into_a_zone_that_another_has_taken() {
    api::namespaces(&["team-a"]);
    let claim = json!({"registry": {"ownerID": "shared"}, "zones": ["Z1"]});
    let operator = Operator::start();
    create("first", &claim);
    resources::deployment("first");
    drop(operator);

    let operator = Operator::with(&json!({"managedNamespaces": ["team-a"]}));
    edit("first", &json!({"suspend": true, "zones": ["Z2"]}));
    resources::await_replicas("first", 0);
    create("second", &claim);
    resources::await_replicas("second", 1);
    edit("first", &json!({"suspend": false}));
    let message = await_reason("first", "Stalled", "OutsideCeiling");
    operator.settle();
    assert_eq!(resources::deployment("first")["spec"]["replicas"], 0);
    assert_contains(&message, "stays stopped, as the ExternalDNS second");
    api::delete(&resources::path("second"));
    resources::await_replicas("first", 1);
}

fn a_stalled_operand_gets_its_rotated_secret() {
    let _operator = Operator::start();
    api::secret("in-use", &json!({"apiToken": "old"}));
    api::secret("next", &json!({"apiToken": "unrelated"}));
    create("stalled", &cloudflare("in-use"));
    let running = template("stalled");
    let broken = harness::chart::merged(cloudflare("next"), &json!({"zones": [""]}));
    without_webhooks(|| drop(edit("stalled", &broken)));
    await_reason("stalled", "Stalled", "InvalidSpec");

    api::secret("in-use", &json!({"apiToken": "new"}));
    until_equal(|| copy_of("stalled"), &json!({"apiToken": "bmV3"}));
    until("a restart", || template("stalled")["metadata"] != running["metadata"]);
    assert_eq!(template("stalled")["spec"], running["spec"]);
}

fn the_copy_stays_while_the_deployment_that_needs_another_is_refused() {
    let _operator = Operator::start();
    api::secret("token", &json!({"apiToken": "t"}));
    create("moving", &json!({}));
    let (running, copy) = (template("moving"), copy_of("moving"));
    let rule =
        json!({"apiGroups": ["apps"], "apiVersions": ["v1"], "resources": ["deployments"], "operations": ["UPDATE"]});
    let webhook = json!({
        "name": "frozen.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None", "rules": [rule],
        "clientConfig": {"url": "https://127.0.0.1:1/"},
    });
    let freeze = api::apply(&json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "frozen"}, "webhooks": [webhook],
    }));
    let touch = format!("{}?dryRun=All", resources::deployment_path("moving"));
    until("the freeze", || !api::call("PATCH", &touch, &json!({"spec": {"paused": true}})).is_ok());

    edit("moving", &harness::chart::merged(cloudflare("token"), &json!({"provider": {"aws": null}})));
    await_reason("moving", "Ready", "ApplyFailed");
    let meanwhile = (template("moving"), copy_of("moving"));
    api::delete(&api::path_of(&freeze));
    assert_eq!(meanwhile, (running, copy));
    resources::await_argument("moving", "--provider=cloudflare");
    assert_eq!(copy_of("moving"), json!({"apiToken": "dA=="}));
}

fn a_service_account_token_is_no_credential() {
    let _operator = Operator::start();
    let as_credentials = json!({"provider": {"type": "Webhook", "webhook": {"image": "theirs:1", "credentials": {"name": "own-token"}}}});
    create("early", &as_credentials);
    let why = "the Secret own-token holds a ServiceAccount's token";
    let metadata = json!({"name": "own-token", "annotations": {"kubernetes.io/service-account.name": NAMESPACE}});
    api::call(
        "POST",
        &api::own("secrets", ""),
        &json!({"metadata": metadata, "type": "kubernetes.io/service-account-token"}),
    )
    .ok();

    assert_contains(&await_reason("early", "Ready", "SecretInvalid"), why);
    assert_eq!((copy_of("early"), api::get(&resources::deployment_path("early"))), (Value::Null, None));
    try_create("late", &as_credentials).refuses("spec.provider.webhook.credentials.name", why);
    let variable = json!({"name": "A", "valueFrom": {"secretKeyRef": {"name": "own-token", "key": "token"}}});
    try_create("late", &json!({"workload": {"env": [variable]}}))
        .refuses("spec.workload.env[0].valueFrom.secretKeyRef.name", why);
}

fn a_new_ceiling_revokes_what_it_can_and_names_the_rest() {
    let public = json!({"dns": "capped"});
    ["inside", "outside"].iter().for_each(|name| api::namespace(name, &public));
    let operator = Operator::start();
    create("wide", &json!({"source": {"service": null}}));
    create("chosen", &json!({"source": {"namespaceSelector": {"matchLabels": public}}}));
    await_scope("chosen", &["inside", "outside"]);
    let running = template("wide");
    drop(operator);

    let _operator = Operator::with(&json!({"managedNamespaces": ["inside"], "extraArgs": ["--requeue-period=1"]}));
    until_equal(|| bindings("wide"), &["*/nodes"]);
    assert_eq!(template("wide"), running);
    await_scope("chosen", &["inside"]);
    assert_contains(&await_reason("chosen", "NamespacesResolved", "NamespacesResolved"), "also matches outside");
    let advice = await_reason("chosen", "LeftoverAccess", "OutsideCeiling");
    assert_eq!(status("chosen")["leftoverAccess"], json!(["outside"]));
    attempt("sh", &[], advice.split_once("run: ").unwrap().1).ok();
    until("the condition to go", || condition(&status("chosen"), "LeftoverAccess").is_null());
    assert_eq!(bindings("chosen"), ["inside/service"]);
}

fn a_field_of_a_later_release_holds_the_operand() {
    let _operator = Operator::start();
    create("rolled-back", &json!({}));
    let running = template("rolled-back");
    let ours = api::get(resources::CRD).unwrap()["spec"]["versions"].take();
    let mut later = ours.clone();
    for version in later.as_array_mut().unwrap() {
        let spec = &mut version["schema"]["openAPIV3Schema"]["properties"]["spec"];
        spec["properties"]["registry"]["properties"]["caution"] = json!({"type": "boolean"});
    }
    let serve = |versions: &Value| {
        api::patch(&format!("{}?fieldManager=helm", resources::CRD), &json!({"spec": {"versions": versions}}))
    };
    serve(&later);
    until("the new field", || {
        edit("rolled-back", &json!({"registry": {"caution": true}}))["spec"]["registry"]["caution"] == true
    });
    edit("rolled-back", &json!({"logLevel": "Debug"}));
    until("a status", || status("rolled-back")["observedGeneration"] == 3);
    let found = (condition(&status("rolled-back"), "Stalled"), template("rolled-back"));
    serve(&ours);
    assert_eq!((found.0["reason"].text(), found.1), ("UnknownFields", running));
    assert_contains(found.0["message"].text(), "does not know spec.registry.caution");
}

fn behind_a_proxy(flags: &[&str]) -> (Operator, Proxy) {
    operator::install(&json!({}));
    let proxy = Proxy::start(&api::kubeconfig_of(NAMESPACE), 1);
    let operator = Launch { kubeconfig: Some(proxy.kubeconfig.clone()), ..Launch::with(flags) }.start();
    resources::await_admission();
    (operator, proxy)
}

fn a_broken_watch_resumes_without_a_list() {
    let (operator, proxy) = behind_a_proxy(&[]);
    operator.settle();
    let audit = Audit::from_now();
    proxy.refuse("/secrets");
    until_equal(|| operator.metric("caches_synced"), &0);
    api::secret("meanwhile", &json!({"apiToken": "t"}));
    proxy.disturb(0, "");
    create("resumed", &cloudflare("meanwhile"));
    resources::deployment("resumed");
    let lists: Vec<_> = audit.requests().into_iter().filter(|request| request["verb"] == "list").collect();
    assert_eq!(lists, [Value::Null; 0]);
}

fn a_status_is_written_only_over_the_version_that_was_read() {
    let (operator, proxy) = behind_a_proxy(&[]);
    create("versioned", &json!({}));
    await_reason("versioned", "PodsScheduled", "PodsNotScheduled");
    operator.settle();
    let held = proxy.hold("/status");
    edit("versioned", &json!({"zones": ["Z1"]}));
    until("the operator's write to be under way", || proxy.held_requests() > 0);
    drop(operator);
    let successor = json!({"status": {"zones": ["of-the-next-leader"]}});
    api::patch(&format!("{}/status", resources::path("versioned")), &successor);
    let audit = Audit::from_now();
    drop(held);
    until("the late write", || !audit.writes().is_empty());
    assert_eq!(status("versioned")["zones"], successor["status"]["zones"]);
}

fn a_leader_whose_caches_fail_gives_up_the_lease() {
    let (blind, proxy) = behind_a_proxy(&["--leader-elect"]);
    blind.settle();
    let _successor = Launch::with(&["--leader-elect", "--enable-webhook=false"]).start();
    proxy.refuse("/secrets");
    until_equal(|| blind.metric("caches_synced"), &0);
    create("served", &json!({}));
    resources::deployment("served");
    assert_eq!(blind.metric("leader"), 0);
    api::delete(&format!("/apis/coordination.k8s.io/v1/namespaces/{NAMESPACE}/leases"));
}

fn a_terminating_pod_is_not_yet_suspended() {
    let operator = Operator::start();
    create("lingering", &json!({}));
    let pod = harness::eventually("its pod", || harness::node::pods("lingering").pop().ok_or(()));
    let path = api::own("pods", pod["metadata"]["name"].text());
    api::patch(&path, &json!({"metadata": {"finalizers": ["example.com/linger"]}}));
    // With a node that never answers, the pod stays as it is while it terminates.
    let binding = json!({"metadata": {"name": pod["metadata"]["name"]}, "target": {"name": "silent"}});
    api::call("POST", &format!("{path}/binding"), &binding).ok();
    edit("lingering", &json!({"suspend": true}));
    shell(&format!(
        "kubectl wait -n {NAMESPACE} deployment/external-dns-lingering --for=jsonpath={{.status.observedGeneration}}=2"
    ));
    until("the ReplicaSet to let go", || resources::deployment("lingering")["status"]["replicas"].is_null());
    operator.settle();
    let meanwhile = condition(&status("lingering"), "Ready")["reason"].take();
    api::patch(&path, &json!({"metadata": {"finalizers": null}}));
    api::delete(&format!("{path}?gracePeriodSeconds=0"));
    assert_eq!(meanwhile, "Progressing");
    await_reason("lingering", "Ready", "Suspended");
}
