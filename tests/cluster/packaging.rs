//! The forms that are made from the chart: plain manifests and the OLM bundle.

use std::collections::BTreeMap;

use harness::{Json, NAMESPACE, chart::template, ecosystem::VERSION, process::run, read, repository, yaml_documents};
use serde_json::{Value, json};

tests![an_overlay_changes_the_sidecars_image_too, the_bundle_has_the_charts_rights_roles_and_webhooks];

fn an_overlay_changes_the_sidecars_image_too() {
    // kustomize takes only a relative path.
    let overlay = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let base = run("realpath", &["--relative-to", overlay.path().to_str().unwrap(), "deploy"]);
    let kustomization =
        json!({"resources": [base.trim()], "images": [{"name": NAMESPACE, "newName": "mirror/operator"}]});
    std::fs::write(overlay.path().join("kustomization.yaml"), kustomization.to_string()).unwrap();
    let objects = yaml_documents(&run("kubectl", &["kustomize", overlay.path().to_str().unwrap()]));
    let pod = &of_kind(&objects, "Deployment")[0]["spec"]["template"];
    let images = [&pod["spec"]["containers"][0]["image"], &pod["metadata"]["annotations"]["view-image"]];
    assert_eq!(images.map(Json::text), [&format!("mirror/operator:{VERSION}"); 2]);
    assert_eq!(crds(&objects).into_keys().collect::<Vec<_>>(), ["DNSReport", "ExternalDNS"]);
}

/// Their specs, by kind.
fn crds(objects: &[Value]) -> BTreeMap<&str, &Value> {
    let specs = of_kind(objects, "CustomResourceDefinition").into_iter().map(|crd| &crd["spec"]);
    specs.map(|spec| (spec["names"]["kind"].text(), spec)).collect()
}

fn of_kind<'a>(objects: &'a [Value], kind: &str) -> Vec<&'a Value> {
    objects.iter().filter(|object| object["kind"] == kind).collect()
}

/// Makes the bundle, and returns its manifests.
pub fn bundle(folder: &std::path::Path, image: &str) -> Vec<Value> {
    run(repository("scripts/bundle.sh"), &[image, folder.to_str().unwrap()]);
    let one_object = |file: std::io::Result<std::fs::DirEntry>| {
        let [object] = <[Value; 1]>::try_from(yaml_documents(&read(file.unwrap().path()))).unwrap();
        object
    };
    std::fs::read_dir(folder.join("manifests")).unwrap().map(one_object).collect()
}

fn the_bundle_has_the_charts_rights_roles_and_webhooks() {
    let folder = tempfile::tempdir().unwrap();
    let bundle = bundle(&folder.path().join("bundle"), "mirror/operator");
    let chart = template(&json!({"openshift": true, "webhook": {"certificates": {"mode": "openshift"}}}));
    let csv = &of_kind(&bundle, "ClusterServiceVersion")[0]["spec"];
    assert_eq!(csv["version"], VERSION);

    let install = &csv["install"]["spec"];
    for role in ["Role", "ClusterRole"].into_iter().flat_map(|kind| of_kind(&chart, kind)) {
        let name = &role["metadata"]["name"];
        if chart.iter().any(|binding| binding["roleRef"]["name"] == *name) {
            let scope = if role["metadata"]["namespace"] == NAMESPACE { "permissions" } else { "clusterPermissions" };
            assert!(
                role["rules"].items().iter().all(|rule| install[scope][0]["rules"].items().contains(rule)),
                "{name}"
            );
        } else {
            let is_copy = |copy: &&Value| copy["metadata"]["name"] == *name && copy["rules"] == role["rules"];
            assert!(of_kind(&bundle, role["kind"].text()).iter().any(is_copy), "{name}");
        }
    }
    assert!(!install["clusterPermissions"].to_string().contains("secrets"));

    let paths: Vec<_> =
        chart.iter().filter_map(|object| object.pointer("/webhooks/0/clientConfig/service/path")).collect();
    assert_eq!(csv["webhookdefinitions"].items().iter().map(|hook| &hook["webhookPath"]).collect::<Vec<_>>(), paths);
    assert_eq!(paths.len(), 2);
    assert!(crds(&bundle) == crds(&chart));
}
