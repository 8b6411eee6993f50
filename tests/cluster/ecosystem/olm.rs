//! The bundle, with the Operator Framework's validator and OLM's own installer.

use harness::{
    Json, NAMESPACE, api,
    dns::{Server, await_address},
    ecosystem::{self, Tool, start},
    eventually, gate,
    operand::{self, V022},
    process::{attempt, run},
    resources::{self, await_admission, await_reason, create},
};
use serde_json::{Value, json};

use crate::{packaging::bundle, runner::Need};

const OLM: Tool = Tool { name: "olm", programs: &["olm"] };

tests![
    the_validator_accepts_the_bundle: [Need::Program("operator-verify")],
    olm_installs_it_in_any_namespace: [Need::Tool(&OLM), Need::Dialect(V022)],
];

const IMAGE: &str = "registry.example.com/operator";

fn the_validator_accepts_the_bundle() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path().join("bundle");
    bundle(&folder, IMAGE);
    // It exits 0 whatever it finds.
    let verify = || attempt("operator-verify", &["manifests", folder.to_str().unwrap(), "--object_validate"], "");
    let verdict = verify();
    assert_eq!((verdict.code, verdict.stderr.as_str()), (0, ""));

    let csv = folder.join("manifests/external-dns-operator.clusterserviceversion.yaml");
    std::fs::write(&csv, harness::read(&csv).replace("version: v1alpha1", "version: v9")).unwrap();
    harness::assert_contains(&verify().stderr, "level=error");
}

/// The work of OLM's catalog operator, which would unpack the bundle's image from a registry.
fn unpack(namespace: &str, mut objects: Vec<Value>) {
    let csv = objects.iter().find(|object| object["kind"] == "ClusterServiceVersion").unwrap();
    let (install, metadata) = (csv["spec"]["install"]["spec"].clone(), json!({"name": NAMESPACE}));
    let owner =
        json!({"olm.owner": csv["metadata"]["name"], "olm.owner.namespace": namespace, "olm.owner.kind": csv["kind"]});
    objects.push(json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}));
    let (group, api_version) = ("rbac.authorization.k8s.io", "rbac.authorization.k8s.io/v1");
    for (kind, scope) in [("Role", "permissions"), ("ClusterRole", "clusterPermissions")] {
        let metadata = json!({"name": NAMESPACE, "labels": owner});
        objects.push(
            json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "rules": install[scope][0]["rules"]}),
        );
        objects.push(json!({
            "apiVersion": api_version, "kind": format!("{kind}Binding"), "metadata": metadata,
            "roleRef": {"apiGroup": group, "kind": kind, "name": NAMESPACE},
            "subjects": [{"kind": "ServiceAccount", "namespace": namespace, "name": NAMESPACE}],
        }));
    }
    objects.iter_mut().for_each(|object| object["metadata"]["labels"]["olm.managed"] = "true".into());
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    attempt("kubectl", &["apply", "--server-side", "--namespace", namespace, "--filename=-"], list.to_string()).ok();
}

fn olm_installs_it_in_any_namespace() {
    let (namespace, server) = ("dns", Server::bind());
    OLM.install_crds();
    ecosystem::provide_images(IMAGE);
    api::namespaces(&["olm", "shop"]);
    api::namespace(namespace, &json!({"pod-security.kubernetes.io/enforce": "restricted"}));
    let key = format!("--from-literal=tsigSecret={}", harness::dns::TSIG_SECRET);
    run("kubectl", &["create", "secret", "generic", "tsig", "--namespace", namespace, &key]);
    api::apply(&json!({
        "apiVersion": "operators.coreos.com/v1",
        "kind": "OperatorGroup",
        "metadata": {"namespace": namespace, "name": "own"},
        "spec": {"targetNamespaces": [namespace]},
    }));
    let folder = tempfile::tempdir().unwrap();
    unpack(namespace, bundle(&folder.path().join("bundle"), IMAGE));
    let _olm = start("olm --namespace=olm --writeStatusName=");
    eventually("the installation", || {
        let path = format!("/apis/operators.coreos.com/v1alpha1/namespaces/{namespace}/clusterserviceversions");
        let status = api::list(&path)[0]["status"].take();
        if status["phase"] == "Succeeded" { Ok(()) } else { Err(status.to_string()) }
    });

    await_admission();
    let hosts = gate::hosts("shop", "example.com", 1..2);
    let spec = operand::publishing(&server, &gate::ingresses_of(&["shop"]));
    create("public", &gate::gated(spec, &json!({"maxDeletions": 0})));
    await_address("h1", "192.0.2.1");
    await_reason("public", "Ready", "Running");
    assert_eq!(resources::status("public")["operandNamespace"].text(), namespace);
    // Under OLM the webhooks also see edits that leave the spec alone, such as an approval.
    api::delete(&hosts[0]);
    let id = eventually("a plan", || resources::status("public")["plan"]["id"].as_str().map(str::to_owned).ok_or(()));
    gate::approve("public", &id);
    await_address("h1", "");
}
