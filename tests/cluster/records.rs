//! A real external-dns against real DNS servers.

use harness::{
    Json, NAMESPACE, api, assert_contains,
    chart::merged,
    dns::{self, Server, await_address},
    node,
    operand::{self, install, publishing, service},
    process::{Process, attempt, free_port, http_get, run, shell},
    resources::{self, await_reason, await_scope, create, edit},
    setting,
    specs::Specs,
    stand_ins, until,
};
use serde_json::{Value, json};

tests![
    a_service_resolves_until_it_is_deleted,
    one_process_follows_a_namespace_selector,
    no_fault_deletes_a_record,
    every_source_creates_updates_and_deletes,
    powerdns_records_are_created_updated_and_deleted,
    a_wrong_key_and_a_stopped_server_show_and_heal,
    a_takeover_changes_no_record,
    no_admitted_spec_makes_it_exit_on_its_configuration,
];

fn a_service_resolves_until_it_is_deleted() {
    let server = Server::bind();
    install(&json!({}));
    create("bind", &publishing(&server, &json!({})));
    await_address("web", &service("default", "web"));
    assert_contains(&dns::query("external-dns-a-web.example.com", "TXT"), "external-dns/owner=external-dns-bind,");
    await_reason("bind", "Synced", "Synced");
    api::delete("/api/v1/namespaces/default/services/web");
    await_address("web", "");
}

fn one_process_follows_a_namespace_selector() {
    let server = Server::bind();
    install(&json!({}));
    let public = json!({"dns": "public"});
    let [a, b, c] = [("sel-a", &public), ("sel-b", &public), ("sel-c", &json!({}))].map(|(name, labels)| {
        api::namespace(name, labels);
        service(name, name)
    });
    create("selected", &publishing(&server, &json!({"namespaceSelector": {"matchLabels": public}})));
    await_address("sel-a", &a);
    await_address("sel-b", &b);
    assert_eq!(dns::query("sel-c.example.com", "A"), "");
    assert_eq!(resources::template("selected")["spec"]["containers"].items().len(), 1);

    api::namespace("sel-c", &public);
    await_address("sel-c", &c);
    api::namespace("sel-b", &json!({}));
    await_address("sel-b", "");
    edit("selected", &json!({"source": {"namespaceSelector": null, "namespaces": ["sel-a", "sel-b", "sel-c"]}}));
    await_address("sel-b", &b);
    resources::confirm("selected", "source.namespaces=*");
    edit("selected", &json!({"source": {"namespaces": null}}));
    await_address("everywhere", &service("kube-public", "everywhere"));
    assert_eq!([server.deletions("sel-a"), server.deletions("sel-c")].concat(), [""; 0]);
    assert!(!server.deletions("sel-b").is_empty());
}

fn no_fault_deletes_a_record() {
    let server = Server::bind();
    let all = ["fault-a", "fault-b", "fault-stuck"];
    api::namespaces(&all);
    install(&json!({"managedNamespaces": all}));
    let addresses = all.map(|name| service(name, name));
    create("faults", &publishing(&server, &json!({"namespaces": all})));
    all.iter().zip(&addresses).for_each(|(name, address)| await_address(name, address));
    // A new record shows that a whole sync has run since the fault.
    let assert_syncs = |label: &str| {
        await_address(label, &service("fault-a", label));
        assert_eq!([server.deletions("fault-a"), server.deletions("fault-b")].concat(), [""; 0], "after {label}");
    };
    let kill_view = || node::kill_container(&node::pods("faults")[0]["status"]["initContainerStatuses"][0]);

    api::restart_api_server(|| harness::pause(3000));
    assert_syncs("api-server-restarted");
    kill_view();
    assert_syncs("view-killed");

    let mut blocker = api::service("fault-stuck", "blocker", &json!({}));
    blocker["metadata"]["finalizers"] = json!(["example.com/never"]);
    api::apply(&blocker);
    api::delete("/api/v1/namespaces/fault-stuck");
    await_scope("faults", &["fault-a", "fault-b"]);
    await_address("fault-stuck", "");
    assert_syncs("namespace-stuck");

    shell(&format!("kubectl scale deployment {NAMESPACE} --namespace {NAMESPACE} --replicas=0"));
    until("the operator to stop", || node::pods(NAMESPACE).is_empty());
    api::delete(
        "/apis/rbac.authorization.k8s.io/v1/namespaces/fault-b/rolebindings?labelSelector=app.kubernetes.io/instance%3Dfaults",
    );
    kill_view();
    let view_log =
        || attempt("kubectl", &["logs", "-n", NAMESPACE, "deployment/external-dns-faults", "-c", "view"], "").stdout;
    until("the view to be refused", || view_log().contains("cannot read a namespace"));
    // Long enough for a sync on the interval.
    harness::pause(65_000);
    shell(&format!("kubectl scale deployment {NAMESPACE} --namespace {NAMESPACE} --replicas=1"));
    assert_syncs("binding-removed");

    install(&json!({"managedNamespaces": ["fault-a"]}));
    await_reason("faults", "Stalled", "OutsideCeiling");
    until("the view to be refused", || resources::deployment("faults")["status"]["availableReplicas"].is_null());
    assert_syncs("ceiling-changed");
}

/// An object of each source, which points LABEL-KIND.example.com at the address.
fn objects(namespace: &str, label: &str, address: &str) -> [Value; 4] {
    let host = |kind: &str| format!("{label}-{kind}.example.com");
    let metadata = json!({"namespace": namespace, "name": label, "annotations": {"external-dns.alpha.kubernetes.io/target": address}});
    let ingress = json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": metadata, "spec": {"rules": [{"host": host("ingress")}]}});
    let endpoints = json!({"spec": {"endpoints": [{"dnsName": host("crd"), "recordType": "A", "targets": [address]}]}});
    let listener =
        json!({"name": "web", "port": 80, "protocol": "HTTP", "allowedRoutes": {"namespaces": {"from": "All"}}});
    let gateway =
        json!({"spec": {"listeners": [listener]}, "status": {"addresses": [{"type": "IPAddress", "value": address}]}});
    let parent = json!({"name": label, "namespace": "infra"});
    let accepted = json!({"type": "Accepted", "status": "True", "reason": "Accepted", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"});
    let route = json!({"spec": {"hostnames": [host("route")], "parentRefs": [parent]}, "status": {"parents": [{"parentRef": parent, "conditions": [accepted]}]}});
    [
        ingress,
        stand_ins::DNS_ENDPOINT.object(namespace, label, &endpoints),
        stand_ins::HTTP_ROUTE.object(namespace, label, &route),
        stand_ins::GATEWAY.object("infra", label, &gateway),
    ]
}

fn assert_full_cycle(label: &str) {
    let await_all = |address: &str| {
        ["ingress", "crd", "route"].iter().for_each(|kind| await_address(&format!("{label}-{kind}"), address));
    };
    for address in ["192.0.2.1", "192.0.2.2"] {
        let stored = objects("src-in", label, address).map(|object| api::apply(&object));
        await_all(address);
        until("the DNSEndpoint's status", || {
            api::get(&api::path_of(&stored[1])).unwrap()["status"]["observedGeneration"]
                == stored[1]["metadata"]["generation"]
        });
    }
    objects("src-in", label, "").iter().for_each(|object| api::delete(&api::path_of(object)));
    await_all("");
}

fn three_sources() -> Value {
    stand_ins::serve_sources();
    api::namespaces(&["src-in", "src-out", "infra"]);
    json!({"type": "Ingress", "additionalTypes": ["CRD", "GatewayHTTPRoute"]})
}

fn every_source_creates_updates_and_deletes() {
    let (server, source) = (Server::bind(), three_sources());
    install(&json!({}));
    for object in objects("src-out", "outside", "192.0.2.9") {
        api::apply(&object);
    }
    let scope = json!({"namespaces": ["src-in", "default"], "gateway": {"namespaces": ["infra"]}});
    create("scoped", &publishing(&server, &merged(source.clone(), &scope)));
    assert_full_cycle("scoped");
    assert!(!server.process.log().contains("outside-"));
    api::delete(&resources::path("scoped"));

    create("unscoped", &publishing(&server, &source));
    await_address("outside-route", "192.0.2.9");
    assert_full_cycle("unscoped");
}

fn powerdns_records_are_created_updated_and_deleted() {
    let (server, source) = (Server::power_dns(), three_sources());
    install(&json!({}));
    create("powerdns", &publishing(&server, &source));
    assert_full_cycle("pdns");
}

fn a_wrong_key_and_a_stopped_server_show_and_heal() {
    let mut server = Server::bind();
    install(&json!({}));
    api::namespaces(&["health"]);
    service("health", "first");
    create("health", &publishing(&server, &json!({"namespaces": ["health"]})));
    // v0.14 exits on such errors. Later versions go on, and count them.
    let await_failure = |cause: &str| match operand::dialect() {
        "v0.14" => until(cause, || await_reason("health", "Ready", "OperandCrashing").contains(cause)),
        _ => drop(await_reason("health", "Ready", "SyncFailing")),
    };
    await_reason("health", "Ready", "Running");
    Server::set_tsig_secret("d3Jvbmc=");
    await_failure("RFC2136");
    assert_eq!(resources::condition(&resources::status("health"), "Synced")["status"], "False");
    Server::restore_tsig_secret();
    await_reason("health", "Ready", "Running");

    server.process.kill();
    let address = service("health", "second");
    await_failure("connection refused");
    server.process.restart();
    await_reason("health", "Ready", "Running");
    await_address("second", &address);
}

/// The OpenShift operator has no provider that can be run locally, so its Deployment is made here, for RFC2136.
fn a_takeover_changes_no_record() {
    let server = Server::bind();
    install(&json!({}));
    shell(&format!("helm uninstall {NAMESPACE} --namespace {NAMESPACE} --wait"));
    until("the operator to go", || node::pods(NAMESPACE).is_empty());
    api::namespaces(&["legacy"]);
    let address = service("legacy", "inherited");
    shell(&format!(
        "kubectl create clusterrolebinding theirs --clusterrole=cluster-admin --serviceaccount={NAMESPACE}:external-dns-legacy"
    ));
    let args = format!(
        "--provider=rfc2136 --rfc2136-host={} --rfc2136-port=53 --rfc2136-zone=example.com --rfc2136-tsig-axfr \
         --rfc2136-tsig-keyname=external-dns --rfc2136-tsig-secret-alg=hmac-sha256 --source=service --label-filter=dns=yes \
         --service-type-filter=ClusterIP --publish-internal-services --ignore-hostname-annotation \
         --fqdn-template={{{{.Name}}}}.example.com --policy=sync --registry=txt --txt-owner-id=external-dns-legacy --txt-prefix=external-dns-",
        node::HOST
    );
    let pod = json!({
        "serviceAccountName": "external-dns-legacy",
        "securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [{
            "name": "external-dns-n56fh6dh59ch5fcq", "image": operand::image(), "args": args.split_whitespace().collect::<Vec<_>>(),
            "env": [{"name": "EXTERNAL_DNS_RFC2136_TSIG_SECRET", "valueFrom": {"secretKeyRef": {"name": "tsig", "key": "tsigSecret"}}}],
            "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}},
        }],
    });
    crate::compatibility::leave_behind(
        &resources::resource("legacy", &publishing(&server, &json!({}))),
        &pod,
        &json!({}),
    );
    await_address("inherited", &address);
    let serial = dns::query("example.com", "SOA");

    install(&json!({"clusterName": "blue"}));
    until("the adopted operand to sync", || {
        assert!(
            node::pods("legacy").iter().filter(|pod| pod["status"]["phase"] == "Running").count() <= 1,
            "two operands at once"
        );
        resources::condition(&resources::status("legacy"), "Synced")["status"] == "True"
    });
    assert_eq!(dns::query("example.com", "SOA"), serial);
    api::delete("/api/v1/namespaces/legacy/services/inherited");
    await_address("inherited", "");
}

/// No provider is reachable here, so a run may end on a network error, but on no other.
fn no_admitted_spec_makes_it_exit_on_its_configuration() {
    three_sources();
    service("default", "templated");
    let files = tempfile::tempdir().unwrap();
    let key = run("openssl", &["genrsa", "2048"]);
    let secrets =
        resources::examples().into_iter().filter_map(|object| object["stringData"].as_object().cloned()).flatten();
    secrets.for_each(|(name, value)| std::fs::write(files.path().join(name), value.text()).unwrap());
    std::fs::write(
        files.path().join("aws-credentials"),
        "[default]\naws_access_key_id = a\naws_secret_access_key = b\n",
    )
    .unwrap();
    std::fs::write(
        files.path().join("gcp-credentials.json"),
        json!({"type": "service_account", "private_key": key}).to_string(),
    )
    .unwrap();

    let rendered = Specs::new(setting("SEED", 6), operand::dialect()).filter_map(|spec| {
        let resource =
            merged(resources::resource("random", &json!({"provider": null, "source": null})), &json!({"spec": spec}));
        let objects =
            attempt(harness::binary(), &["render", "-", "--externaldns-image", operand::image()], resource.to_string())
                .stdout;
        let container = harness::yaml_documents(&objects).pop()?["spec"]["template"]["spec"]["containers"][0].take();
        (container["image"] == operand::image()).then_some(container)
    });
    for container in rendered.take(setting("OPERAND_SPECS", 30).try_into().unwrap()) {
        let (port, kubeconfig) = (free_port(), harness::cluster_file("kubeconfig"));
        let local = |text: &str| text.replace("$$", "$").replace("/etc/kubernetes", files.path().to_str().unwrap());
        let args = container["args"]
            .texts()
            .into_iter()
            .filter(|a| !a.starts_with("--kubeconfig") && !a.starts_with("--metrics-address"));
        let mut command = std::process::Command::new(operand::binary());
        command
            .args(args.map(|argument| local(&argument)))
            .arg(format!("--metrics-address=127.0.0.1:{port}"))
            .arg("--kubeconfig")
            .arg(kubeconfig);
        let env = container["env"]
            .items()
            .iter()
            .map(|v| (v["name"].text(), local(v["value"].as_str().unwrap_or("c2VjcmV0"))));
        command.env_clear().envs(env);
        let mut operand = Process::spawn(command);
        until("a first sync to begin", || {
            let began =
                |metrics: String| metrics.contains("\nexternal_dns_controller_last_reconcile_timestamp_seconds 1");
            operand.exit_code().is_some()
                || operand.log().contains("dial tcp")
                || http_get(&format!("http://127.0.0.1:{port}/metrics")).is_ok_and(began)
        });
        let log = operand.log();
        assert!(
            operand.exit_code().is_none() || log.lines().last().is_some_and(|last| last.contains("dial ")),
            "{}",
            container["args"]
        );
    }
}
