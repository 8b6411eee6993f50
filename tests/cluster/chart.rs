//! What the chart renders and refuses.

use std::collections::BTreeSet;

use external_dns_operator::{
    dialect::Dialect,
    resource::sources::{Source, SourceType},
};
use harness::{
    Json, NAMESPACE, api, assert_contains,
    chart::{helm, template},
    operator,
    process::{attempt, run},
};
use serde_json::{Value, json};

tests![
    renders_are_identical_and_hold_no_ca,
    bad_values_are_refused_with_the_cause,
    numbers_render_as_they_are_written,
    each_source_role_grants_exactly_what_its_source_reads,
    the_viewer_roles_only_read,
    certificate_modes_wire_their_injector,
    gitops_objects_come_in_the_first_wave,
    an_existing_namespace_is_left_as_it_is,
    the_gitops_examples_render,
];

fn find<'a>(objects: &'a [Value], kind: &str, name: &str) -> &'a Value {
    objects
        .iter()
        .find(|object| object["kind"] == kind && object["metadata"]["name"] == name)
        .unwrap_or_else(|| panic!("no {kind} {name}"))
}

fn renders_are_identical_and_hold_no_ca() {
    let on = json!({"enabled": true});
    let metrics = json!({"scrapeAnnotations": true, "serviceMonitor": on, "podMonitor": on, "prometheusRule": on, "dashboard": on});
    let values = |list: Value| json!({"managedNamespaces": list, "metrics": metrics, "networkPolicy": on});
    let render = helm("helm template", &values(json!(["123", "a", "b"]))).ok();
    assert_eq!(helm("helm template", &values(json!([" B,a ,", "A", 123]))).ok(), render);
    assert_eq!(helm("helm template", &values(json!("b, a, 123"))).ok(), render);
    assert!(!render.contains("caBundle"));

    let objects = harness::yaml_documents(&render);
    let deployment = &find(&objects, "Deployment", NAMESPACE)["spec"];
    assert_eq!(
        (&deployment["replicas"], &deployment["template"]["spec"]["containers"][0]["command"]),
        (&json!(2), &Value::Null)
    );
    assert_eq!(deployment["template"]["metadata"]["annotations"]["prometheus.io/port"], "8080");
    assert_eq!(find(&objects, "PodDisruptionBudget", NAMESPACE)["spec"]["maxUnavailable"], 1);
    assert_eq!(find(&objects, "PrometheusRule", NAMESPACE)["spec"]["groups"][0]["name"], NAMESPACE);
    assert_eq!(find(&objects, "ServiceMonitor", NAMESPACE)["spec"]["endpoints"][0]["port"], "metrics");
    assert!(find(&objects, "PodMonitor", "external-dns")["spec"]["podMetricsEndpoints"].is_array());
    assert_contains(
        find(&objects, "ConfigMap", "external-dns-operator-dashboard")["data"]["external-dns-operator.json"].text(),
        "\"panels\"",
    );
    for policy in [NAMESPACE, "external-dns"].map(|name| find(&objects, "NetworkPolicy", name)) {
        api::namespaces(&["policies"]);
        let policy = json!({"metadata": {"name": "policy"}, "spec": policy["spec"]});
        api::call(
            "POST",
            "/apis/networking.k8s.io/v1/namespaces/policies/networkpolicies?dryRun=All&fieldValidation=Strict",
            &policy,
        )
        .ok();
    }

    let on_host = template(&json!({"hostNetwork": true, "webhook": {"port": 10250}}));
    let pod = &find(&on_host, "Deployment", NAMESPACE)["spec"]["template"]["spec"];
    assert_eq!(json!([pod["hostNetwork"], pod["containers"][0]["ports"][0]["containerPort"]]), json!([true, 10250]));
}

fn bad_values_are_refused_with_the_cause() {
    for (values, cause) in [
        (json!({"managedNamespaces": [" ", ","]}), "managedNamespaces: it holds only blanks"),
        (json!({"managedNamespaces": ""}), "managedNamespaces: it holds only blanks"),
        (json!({"createNamespaces": ["a_b"]}), "createNamespaces: \"a_b\" is not a namespace name"),
        (json!({"managedNamespace": ["a"]}), "managedNamespace"),
        (json!({"webhook": {"certificates": {"mode": "manual"}}}), "mode"),
        (json!({"probePort": 8080}), "must differ"),
    ] {
        let refusal = helm("helm template", &values);
        assert_ne!(refusal.code, 0, "{values}");
        assert_contains(&refusal.stderr, cause);
    }
}

fn numbers_render_as_they_are_written() {
    let container = |values: Value| {
        find(&template(&values), "Deployment", NAMESPACE)["spec"]["template"]["spec"]["containers"][0].clone()
    };
    let numbered =
        container(json!({"image": {"tag": 20_250_101}, "clusterName": 1_234_567, "managedNamespaces": [7_654_321]}));
    for argument in ["--view-image=external-dns-operator:20250101", "--cluster-name=1234567", "--namespaces=7654321"] {
        assert!(numbered["args"].items().contains(&json!(argument)), "{numbered}");
    }
    assert_eq!(numbered["image"], "external-dns-operator:20250101");
    assert_eq!(container(json!({"image": {"tag": null}, "clusterName": null})), container(json!({})));
}

fn each_source_role_grants_exactly_what_its_source_reads() {
    let objects = template(&json!({}));
    let traefik = json!({"apiGroups": ["traefik.io", "traefik.containo.us"]});
    let status_update =
        json!({"apiGroups": ["externaldns.k8s.io"], "resources": ["dnsendpoints/status"], "verbs": ["update"]});
    // The gate writes Events on source objects, whatever the source.
    let mut used = BTreeSet::from(["events"]);
    for service_type in ["LoadBalancer", "NodePort"] {
        let source = json!({"type": "Service", "additionalTypes": SourceType::ALL, "service": {"serviceType": [service_type]}, "traefik": traefik});
        let source: Source = serde_json::from_value(source).unwrap();
        for access in [Dialect::V014, Dialect::V022].into_iter().flat_map(|dialect| source.access(dialect)) {
            let rules = find(&objects, "ClusterRole", &format!("external-dns-source-{}", access.role))["rules"].items();
            let (reads, others): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| rule["verbs"] == json!(access.verbs));
            assert_eq!(others, Vec::from_iter((access.role == "crd").then_some(&status_update)), "{}", access.role);
            let granted: BTreeSet<_> = reads
                .iter()
                .flat_map(|rule| rule["resources"].items().iter().map(|r| (rule["apiGroups"][0].text(), r.text())))
                .collect();
            let needed = access
                .resources
                .iter()
                .map(|r| (r.api_version.split_once('/').map_or("", |(group, _)| group), r.plural));
            assert_eq!(granted, needed.collect());
            used.insert(access.role);
        }
    }
    assert_eq!(
        objects.iter().filter(|object| object["metadata"]["name"].text().starts_with("external-dns-source-")).count(),
        used.len()
    );
}

fn the_viewer_roles_only_read() {
    let objects = template(&json!({}));
    for (kind, group, resource, verbs) in [
        ("ClusterRole", "externaldns.olm.openshift.io", "externaldnses", json!(["get", "list", "watch"])),
        ("Role", "", "configmaps", json!(["get", "list"])),
    ] {
        let rule = json!({"apiGroups": [group], "resources": [resource], "verbs": verbs});
        assert_eq!(find(&objects, kind, "external-dns-viewer")["rules"], json!([rule]));
    }
    assert_eq!(find(&objects, "Role", "external-dns-viewer")["metadata"]["namespace"], NAMESPACE);
    assert!(objects.iter().all(|object| object["roleRef"]["name"] != "external-dns-viewer"));
}

fn certificate_modes_wire_their_injector() {
    for (mode, annotation) in
        [("cert-manager", "cert-manager.io/inject-ca-from"), ("openshift", "service.beta.openshift.io/inject-cabundle")]
    {
        let objects = template(&json!({"webhook": {"certificates": {"mode": mode}}}));
        for kind in ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"] {
            assert!(find(&objects, kind, NAMESPACE)["metadata"]["annotations"][annotation].is_string());
        }
        let pod = &find(&objects, "Deployment", NAMESPACE)["spec"]["template"]["spec"];
        let issued = match mode {
            "openshift" => {
                &find(&objects, "Service", NAMESPACE)["metadata"]["annotations"]["service.beta.openshift.io/serving-cert-secret-name"]
            }
            _ => &find(&objects, "Certificate", NAMESPACE)["spec"]["secretName"],
        };
        assert_eq!(&pod["volumes"][0]["secret"]["secretName"], issued);
        assert!(pod["containers"][0]["args"].items().contains(&json!("--cert-dir=/etc/webhook")));
        assert!(!find(&objects, "ClusterRole", NAMESPACE).to_string().contains("webhookconfigurations"));
    }
}

fn gitops_objects_come_in_the_first_wave() {
    let spec = json!({"target": {"template": {"data": {"apiToken": "{{ .token | trim }}"}}}});
    let objects =
        template(&json!({"createNamespaces": [NAMESPACE], "externalSecrets": [{"name": "token", "spec": spec}]}));
    let (namespace, secret) = (find(&objects, "Namespace", NAMESPACE), find(&objects, "ExternalSecret", "token"));
    assert!(
        [namespace, secret]
            .iter()
            .all(|object| object["metadata"]["annotations"]["argocd.argoproj.io/sync-wave"] == "-1")
    );
    assert_eq!(namespace["metadata"]["annotations"]["argocd.argoproj.io/sync-options"], "Delete=false,Prune=false");
    assert_eq!((&secret["spec"], secret["metadata"]["namespace"].text()), (&spec, NAMESPACE));
    assert!(template(&json!({})).iter().all(|object| object["kind"] != "Namespace"));
}

fn an_existing_namespace_is_left_as_it_is() {
    api::namespace("theirs", &json!({"team": "a"}));
    let theirs = api::get("/api/v1/namespaces/theirs");
    operator::install(&json!({"createNamespaces": ["theirs", "made", NAMESPACE], "managedNamespaces": ["made"]}));
    operator::install(&json!({"createNamespaces": ["theirs", "made"]}));
    operator::install(&json!({}));
    assert_eq!(api::get("/api/v1/namespaces/theirs"), theirs);
    assert_eq!(api::get("/api/v1/namespaces/made").unwrap()["status"]["phase"], "Active");
}

fn the_gitops_examples_render() {
    for (file, pointer) in [
        ("argocd/application.yaml", "/spec/sources/0/helm/valuesObject"),
        ("flux/operator/release.yaml", "/spec/values"),
    ] {
        let documents =
            harness::yaml_documents(&harness::read(harness::repository(&format!("examples/gitops/{file}"))));
        let values = documents.iter().find_map(|document| document.pointer(pointer)).unwrap();
        assert_eq!(find(&template(values), "ExternalSecret", "cloudflare")["spec"]["target"]["name"], "cloudflare");
    }
    let resources = run("kubectl", &["kustomize", "examples/gitops/resources"]);
    assert_contains(
        &attempt(harness::binary(), &["check", "-", "--namespaces=team-a,team-b"], resources).ok(),
        "resources: 1, errors: 0",
    );
}
