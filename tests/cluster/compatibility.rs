//! Standing in for the OpenShift operator.

use std::collections::BTreeSet;

use harness::{
    Json, LEGACY_IMAGE, NAMESPACE, api, assert_contains,
    chart::merged,
    operator::{self, Launch, Operator, without_webhooks},
    process::attempt,
    resources::{self, await_reason, create, deployment, recorded, template},
    stand_ins, until,
};
use serde_json::{Value, json};

tests![
    recorded_cases_hold_on_plain_kubernetes,
    recorded_cases_hold_on_openshift,
    what_the_openshift_operator_left_is_adopted,
    an_older_crd_changes_no_operand_and_loses_no_field,
];

/// The flags that decide which records are touched, free of order and of equal spellings.
fn meaning(container: &Value) -> BTreeSet<String> {
    let normal = |argument: String| match argument.strip_prefix("--label-filter=") {
        Some(terms) => {
            format!("{:?}", terms.split([' ', ',', '(', ')']).filter(|term| !term.is_empty()).collect::<BTreeSet<_>>())
        }
        None => argument.replace("(?:", "("),
    };
    container["args"]
        .texts()
        .into_iter()
        .filter(|a| !a.starts_with("--log-") && !a.starts_with("--metrics-"))
        .map(normal)
        .collect()
}

fn assert_same_operand(name: &str, theirs: &Value) {
    let ours = deployment(name);
    let pod = &ours["spec"]["template"]["spec"];
    assert_eq!(ours["spec"]["selector"]["matchLabels"], theirs["selector"]);
    assert_eq!(pod["serviceAccountName"], theirs["serviceAccountName"]);
    let meanings = |pod: &Value| pod["containers"].items().iter().map(meaning).collect::<Vec<_>>();
    assert_eq!(meanings(pod), meanings(theirs), "{name}");
    for list in ["env", "volumeMounts"] {
        for item in theirs["containers"][0][list].items() {
            assert!(pod["containers"][0][list].items().contains(item), "{name} lacks {item}");
        }
    }
    let copy = api::get(&api::own("secrets", &format!("external-dns-credentials-{name}"))).unwrap();
    let content = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| json!(text.trim()));
    for (key, value) in theirs["credentials"].as_object().unwrap().iter().filter(|(key, _)| !key.starts_with("aws_")) {
        let ours = attempt("base64", &["-d"], copy["data"][key].text()).ok();
        assert_eq!(content(&ours), content(value.text()), "{name}: {key}");
    }
}

/// Only then is the pod laid out as theirs. takeover.rs adopts one behind the gate.
fn without_gate(case: &Value) -> Value {
    merged(case["resource"].clone(), &json!({"spec": {"safety": {"enabled": false}}}))
}

fn assert_case_holds(case: &Value) {
    let (resource, expected) = (&without_gate(case), &case["expected"]);
    let name = resource["metadata"]["name"].text();
    let reply = api::call("POST", &api::collection_of(resource), resource);
    if expected["admitted"] == false {
        let names_field = |cause: &Value| {
            cause["field"].text().starts_with(expected["field"].text()) && cause["message"].text().len() > 10
        };
        assert!(reply.body["details"]["causes"].items().iter().any(names_field), "{name}: {reply:?}");
        return;
    }
    reply.ok();
    match expected["containers"].as_u64() {
        Some(count) => assert_eq!(template(name)["spec"]["containers"].items().len() as u64, count),
        None => assert_same_operand(name, &case["reference"]["operand"]),
    }
}

fn recorded_cases_hold_on_plain_kubernetes() {
    stand_ins::ROUTE.serve();
    let _operator = Operator::with(&json!({"externalDNS": {"image": LEGACY_IMAGE}}));
    let recorded = recorded();
    recorded["secrets"].as_object().unwrap().iter().for_each(|(name, data)| api::secret(name, data));
    recorded["cases"].items().iter().filter(|case| case["platform"].is_null()).for_each(assert_case_holds);
}

fn recorded_cases_hold_on_openshift() {
    [stand_ins::ROUTE, stand_ins::OPENSHIFT, stand_ins::INFRASTRUCTURE, stand_ins::CREDENTIALS_REQUEST]
        .iter()
        .for_each(stand_ins::StandIn::serve);
    api::namespaces(&["openshift-cloud-credential-operator"]);
    operator::install(&json!({"externalDNS": {"image": LEGACY_IMAGE}, "openshift": true}));
    let pose_as = |platform: &Value| {
        api::apply(&stand_ins::INFRASTRUCTURE.object("", "cluster", &json!({"status": {"platformStatus": platform}})));
        let operator = Launch::with(&["--enable-platform-detection"]).start();
        resources::await_admission();
        operator
    };
    for case in recorded()["cases"].items().iter().filter(|case| !case["platform"].is_null()) {
        api::secret("externaldns-cloud-credentials", &case["minted"]);
        let _operator = pose_as(&case["platform"]);
        assert_case_holds(case);
        let (name, wanted) = (case["resource"]["metadata"]["name"].text(), &case["reference"]["credentialsRequest"]);
        let request =
            stand_ins::CREDENTIALS_REQUEST.object(wanted["namespace"].text(), wanted["name"].text(), &json!({}));
        assert_eq!(api::get(&api::path_of(&request)).unwrap()["spec"], wanted["spec"]);
        assert_eq!(template(name)["spec"]["securityContext"]["runAsUser"], Value::Null, "OpenShift picks the user");
        resources::delete_all();
    }

    api::secret("externaldns-cloud-credentials", &json!({"service_account.json": "{}"}));
    let _operator = pose_as(&json!({"type": "GCP", "gcp": {"projectID": "cluster-project"}}));
    create("explicit", &json!({"provider": {"type": "GCP", "gcp": {"project": "mine"}}}));
    resources::await_argument("explicit", "--google-project=mine");
}

/// Stores a resource and its operand as the OpenShift operator leaves them: created, not applied, and without labels.
pub fn leave_behind(resource: &Value, pod: &Value, credentials: &Value) {
    let name = resource["metadata"]["name"].text();
    let uid = api::call("POST", resources::COLLECTION, resource).ok()["metadata"]["uid"].take();
    let owner = json!({"apiVersion": resource["apiVersion"], "kind": "ExternalDNS", "name": name, "uid": uid, "controller": true, "blockOwnerDeletion": true});
    let post = |plural: &str, prefix: &str, mut object: Value| {
        object["metadata"] = json!({"name": format!("{prefix}-{name}"), "ownerReferences": [owner]});
        api::call("POST", &format!("{}?fieldManager={NAMESPACE}", api::own(plural, "")), &object).ok();
    };
    let labels = json!({"app.kubernetes.io/name": "external-dns", "app.kubernetes.io/instance": name});
    let annotations = json!({"externaldns.olm.openshift.io/credentials-secret-hash": "a", "externaldns.olm.openshift.io/trusted-ca-configmap-hash": "b"});
    let template = json!({"metadata": {"labels": labels, "annotations": annotations}, "spec": pod});
    post("serviceaccounts", "external-dns", json!({}));
    post("secrets", "external-dns-credentials", json!({"stringData": credentials}));
    post(
        "deployments",
        "external-dns",
        json!({"spec": {"selector": {"matchLabels": labels}, "strategy": {"type": "Recreate"}, "template": template}}),
    );
}

fn what_the_openshift_operator_left_is_adopted() {
    let mut operator = Operator::with(&json!({"externalDNS": {"image": LEGACY_IMAGE}, "clusterName": "blue"}));
    operator.process.kill();
    let recorded = recorded();
    api::secret("aws-keys", &recorded["secrets"]["aws-keys"]);
    let case =
        recorded["cases"].items().iter().find(|case| case["resource"]["metadata"]["name"] == "aws-two-zones").unwrap();
    let theirs = &case["reference"]["operand"];
    let mut pod = json!({"serviceAccountName": theirs["serviceAccountName"], "containers": theirs["containers"], "volumes": theirs["volumes"]});
    pod["containers"].as_array_mut().unwrap().iter_mut().for_each(|container| container["image"] = LEGACY_IMAGE.into());
    without_webhooks(|| leave_behind(&without_gate(case), &pod, &theirs["credentials"]));
    let before = deployment("aws-two-zones");

    operator.restart();
    await_reason("aws-two-zones", "Ready", "Progressing");
    assert_same_operand("aws-two-zones", theirs);
    let adopted = deployment("aws-two-zones");
    assert_eq!(adopted["metadata"]["uid"], before["metadata"]["uid"]);
    assert_eq!(adopted["metadata"]["generation"], 2, "one change, so one restart");
    let copy = api::get(&api::own("secrets", "external-dns-credentials-aws-two-zones")).unwrap();
    assert_eq!(copy["data"].as_object().unwrap().len(), 1);
    api::delete(&resources::deployment_path("aws-two-zones"));
    assert_eq!(deployment("aws-two-zones")["spec"], adopted["spec"], "nothing is left over that a new one lacks");
}

fn an_older_crd_changes_no_operand_and_loses_no_field() {
    let operator = Operator::start();
    create("plain", &json!({}));
    let scoped =
        create("scoped", &json!({"source": {"namespaces": ["default"]}, "registry": {"ownerID": "blue"}}))["spec"]
            .take();
    await_reason("scoped", "PodsScheduled", "PodsNotScheduled");
    operator.settle();
    let operands = || ["plain", "scoped"].map(|name| deployment(name)["metadata"]["generation"].take());
    let before = operands();

    let ours = api::get(resources::CRD).unwrap()["spec"]["versions"].take();
    let mut older = ours.clone();
    for version in older.as_array_mut().unwrap() {
        let root = &mut version["schema"]["openAPIV3Schema"]["properties"];
        let hidden = json!({"policy": null, "registry": null, "source": {"properties": {"namespaces": null, "annotationPrefix": null}}});
        json_patch::merge(
            root,
            &json!({"spec": {"properties": hidden}, "status": {"properties": {"operandNamespace": null, "namespaces": null}}}),
        );
    }
    let serve = |versions: &Value| {
        api::patch(&format!("{}?fieldManager=helm", resources::CRD), &json!({"spec": {"versions": versions}}))
    };
    serve(&older);
    assert_contains(&await_reason("plain", "Stalled", "CRDOutdated"), "the served CRD lacks spec.policy");
    let events = "/api/v1/namespaces/default/events?fieldSelector=involvedObject.name%3Dscoped,reason%3DCRDOutdated";
    until("an Event", || !api::list(events).is_empty());
    operator.settle();
    assert_eq!(operator.metric("crd_outdated"), 1);

    serve(&ours);
    await_reason("plain", "Ready", "Progressing");
    operator.settle();
    assert_eq!(api::get(&resources::path("scoped")).unwrap()["spec"], scoped);
    assert_eq!((operands(), operator.metric("crd_outdated")), (before, 0));
}
