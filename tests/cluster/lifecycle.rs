//! Install, upgrade, rollback, uninstall and reinstall, with the operator as pods.

use harness::{
    Json, NAMESPACE, api, node,
    process::shell,
    resources::{self, await_reason, bindings, create, deployment_path},
    until, until_equal,
};
use serde_json::json;

tests![
    a_release_lives_and_dies_under_helm_3,
    a_release_lives_and_dies_under_helm_4,
    an_operand_comes_and_goes_with_its_resource
];

fn a_release_lives_and_dies_under_helm_3() {
    lives_and_dies("helm3");
}

fn a_release_lives_and_dies_under_helm_4() {
    lives_and_dies("helm4");
}

fn lives_and_dies(helm: &str) {
    let [kept, dropped] = ["kept", "dropped"].map(|name| format!("{helm}-{name}"));
    let values =
        |managed: &[&str]| json!({"replicaCount": 1, "createNamespaces": managed, "managedNamespaces": managed});
    let release = |verb: &str| shell(&format!("{helm} {verb} {NAMESPACE} --namespace {NAMESPACE} --wait"));
    let has_access = |namespace: &str| bindings("listed").iter().any(|binding| binding.starts_with(namespace));
    node::install(helm, &values(&[&kept, &dropped]));
    create("lasting", &json!({"source": {"namespaces": [kept]}}));
    create("listed", &json!({"suspend": true}));
    await_reason("lasting", "Ready", "Running");
    let (run, access) = (node::run_of("lasting"), bindings("lasting"));

    node::install(helm, &values(&[&kept]));
    await_reason("listed", "Stalled", "OutsideCeiling");
    until("access to be revoked", || !has_access(&dropped));
    release("rollback");
    await_reason("listed", "Ready", "Suspended");
    until("access to return", || has_access(&dropped));

    release("uninstall");
    until("the operator to go", || node::pods(NAMESPACE).is_empty());
    assert_eq!(shell("kubectl get mutatingwebhookconfigurations,validatingwebhookconfigurations -o name"), "");
    assert_eq!(
        shell(&format!(
            "kubectl auth can-i watch services -n {kept} --as system:serviceaccount:{NAMESPACE}:external-dns-lasting"
        )),
        "yes\n"
    );
    assert_eq!(api::get(&format!("/api/v1/namespaces/{dropped}")).unwrap()["status"]["phase"], "Active");
    assert_eq!(bindings("lasting"), access);

    node::install(helm, &values(&[&kept, &dropped]));
    resources::edit("listed", &json!({"suspend": false}));
    await_reason("listed", "Ready", "Running");
    assert_eq!(node::run_of("lasting"), run, "no step restarted it");
}

fn an_operand_comes_and_goes_with_its_resource() {
    let namespaces =
        || api::list("/api/v1/namespaces").iter().map(|n| n["metadata"]["name"].text().to_owned()).collect::<Vec<_>>();
    let before = namespaces();
    node::install("helm", &json!({}));
    let apply = || {
        // The stand-in cannot play both halves of a gated operand.
        harness::process::bash(
            "sed 's/^spec:/&\\n  safety: {enabled: false}/' examples/providers/infoblox.yaml | kubectl apply -f -",
        );
        await_reason("sample-infoblox", "Ready", "Running");
    };
    apply();
    assert_eq!(resources::deployment("sample-infoblox")["status"]["availableReplicas"], 1);
    assert_eq!(namespaces(), before);
    shell("kubectl delete externaldns sample-infoblox --cascade=foreground --timeout=2m");
    assert_eq!(api::get(&deployment_path("sample-infoblox")), None);

    apply();
    create("background", &json!({}));
    shell(&format!("kubectl delete namespace {NAMESPACE} --timeout=3m"));
    assert_eq!(api::list(resources::COLLECTION).len(), 2, "the resources survive");
    shell("kubectl delete externaldns sample-infoblox --cascade=foreground --timeout=2m");
    shell("kubectl delete externaldns background --timeout=2m");
    until_equal(|| [bindings("sample-infoblox"), bindings("background")].concat().len(), &0);
}
