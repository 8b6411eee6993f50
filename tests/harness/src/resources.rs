//! `ExternalDNS` resources, and what the operator makes of them.

use serde_json::{Value, json};

use crate::{
    Json,
    api::{self, Reply},
    chart::merged,
    eventually, until,
};

pub const COLLECTION: &str = "/apis/externaldns.olm.openshift.io/v1beta1/externaldnses";
pub const CRD: &str =
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/externaldnses.externaldns.olm.openshift.io";
pub const CONFIRM: &str = "externaldns.olm.openshift.io/confirm";

/// A valid spec, with `changes` laid over it. Its gate is off unless they name `safety` or `tenants`, and `safety: null`
/// leaves that to the default.
pub fn spec(changes: &Value) -> Value {
    let mut spec = json!({
        "provider": {"type": "AWS", "aws": {"credentials": {"name": "aws-keys"}}},
        "source": {"type": "Service", "service": {"serviceType": ["LoadBalancer"]}, "fqdnTemplate": ["{{.Name}}.example.com"]},
    });
    for (section, base) in [("provider", "AWS"), ("source", "Service")] {
        if changes[section]["type"].as_str().is_some_and(|kind| kind != base) {
            spec[section] = json!({});
        }
    }
    if ["safety", "tenants"].iter().all(|field| changes.get(field).is_none()) {
        spec["safety"] = json!({"enabled": false});
    }
    merged(spec, changes)
}

pub fn resource(name: &str, changes: &Value) -> Value {
    let api_version = "externaldns.olm.openshift.io/v1beta1";
    json!({"apiVersion": api_version, "kind": "ExternalDNS", "metadata": {"name": name}, "spec": spec(changes)})
}

/// From the sample in a provider's description: its block, which then names the Secret `name`, and that Secret.
pub fn sample(yaml: &str, name: &str) -> (Value, Value) {
    let mut sample = crate::yaml_documents(yaml).remove(0);
    let block = sample["block"].to_string().replace(r#"{"name":"s"}"#, &json!({"name": name}).to_string());
    (serde_json::from_str(&block).unwrap(), sample["secret"].take())
}

pub fn path(name: &str) -> String {
    format!("{COLLECTION}/{name}")
}

pub fn try_create(name: &str, changes: &Value) -> Reply {
    api::call("POST", COLLECTION, &resource(name, changes))
}

#[track_caller]
pub fn create(name: &str, changes: &Value) -> Value {
    try_create(name, changes).ok()
}

pub fn dry_run(resource: &Value) -> Reply {
    api::call("POST", &format!("{}?dryRun=All&fieldValidation=Strict", api::collection_of(resource)), resource)
}

pub fn try_edit(name: &str, changes: &Value) -> Reply {
    api::call("PATCH", &path(name), &json!({"spec": changes}))
}

#[track_caller]
pub fn edit(name: &str, changes: &Value) -> Value {
    try_edit(name, changes).ok()
}

pub fn confirm(name: &str, value: &str) {
    api::patch(&path(name), &json!({"metadata": {"annotations": {CONFIRM: value}}}));
}

/// Waits until the API server calls both webhooks.
pub fn await_admission() {
    eventually("admission", || {
        let (good, bad) = (dry_run(&resource("probe", &json!({}))), dry_run(&resource("operator", &json!({}))));
        if good.body["spec"]["policy"] == "Sync" && bad.code == 422 { Ok(()) } else { Err(format!("{good:?} {bad:?}")) }
    });
}

/// Deletes every resource, and at once what the garbage collector would get to later.
pub fn delete_all() {
    api::delete(COLLECTION);
    let ours = "?labelSelector=app.kubernetes.io/name%3Dexternal-dns";
    for plural in ["deployments", "secrets", "serviceaccounts"] {
        api::delete(&(api::own(plural, "") + ours));
    }
}

#[track_caller]
pub fn status(name: &str) -> Value {
    api::get(&path(name)).unwrap()["status"].take()
}

pub fn condition(status: &Value, kind: &str) -> Value {
    status["conditions"].items().iter().find(|condition| condition["type"] == kind).cloned().unwrap_or_default()
}

/// Waits for a condition of the present generation to have this reason, and returns its message.
#[track_caller]
pub fn await_reason(name: &str, kind: &str, reason: &str) -> String {
    eventually(&format!("{kind} of {name} to be {reason}"), || {
        let resource = api::get(&path(name)).unwrap();
        let status = &resource["status"];
        let found = condition(status, kind);
        if status["observedGeneration"] != resource["metadata"]["generation"] || found["reason"] != reason {
            return Err(status.to_string());
        }
        assert_kstatus(status);
        Ok(found["message"].text().to_owned())
    })
}

/// For a cause that comes from a log or a gate's report, and so may reach the message after the reason.
#[track_caller]
pub fn await_cause(name: &str, kind: &str, reason: &str, cause: &str) {
    eventually(&format!("{kind} of {name} to say {cause:?}"), || {
        let message = await_reason(name, kind, reason);
        if message.contains(cause) { Ok(()) } else { Err(message) }
    });
}

/// Ready is always there. Reconciling or Stalled, never both, is there exactly when Ready is false.
#[track_caller]
fn assert_kstatus(status: &Value) {
    let abnormal: Vec<_> =
        ["Reconciling", "Stalled"].map(|kind| condition(status, kind)).into_iter().filter(|c| !c.is_null()).collect();
    let ready = condition(status, "Ready");
    assert_eq!(abnormal.len(), usize::from(ready["status"] != "True"), "{status}");
    assert!(abnormal.iter().all(|c| c["status"] == "True" && c["reason"] == ready["reason"]), "{status}");
    assert!(
        status["conditions"].items().iter().all(|c| c["observedGeneration"] == status["observedGeneration"]),
        "{status}"
    );
}

pub fn deployment_path(name: &str) -> String {
    api::own("deployments", &format!("external-dns-{name}"))
}

/// Waits for the resource's Deployment to exist.
#[track_caller]
pub fn deployment(name: &str) -> Value {
    eventually(&format!("the Deployment of {name}"), || {
        api::get(&deployment_path(name)).ok_or_else(|| status(name).to_string())
    })
}

#[track_caller]
pub fn template(name: &str) -> Value {
    deployment(name)["spec"]["template"].take()
}

#[track_caller]
pub fn await_replicas(name: &str, replicas: u8) {
    crate::until_equal(|| deployment(name)["spec"]["replicas"].take(), &replicas);
}

#[track_caller]
pub fn await_argument(name: &str, argument: &str) {
    until(argument, || template(name)["spec"]["containers"][0]["args"].texts().iter().any(|found| found == argument));
}

/// The namespaces that the Deployment's view merges. `None` when there is no view, so all are read.
pub fn scope_of(deployment: &Value) -> Option<Vec<String>> {
    let args = deployment["spec"]["template"]["spec"]["initContainers"][0]["args"].texts();
    let merge = args.iter().find(|argument| argument.starts_with("--merge="))?;
    Some(merge.rsplit('=').next()?.split(',').filter(|name| !name.is_empty()).map(str::to_owned).collect())
}

/// Waits until both the Deployment and the status have exactly these namespaces.
#[track_caller]
pub fn await_scope(name: &str, namespaces: &[&str]) {
    let read = || json!([scope_of(&deployment(name)), status(name)["namespaces"]]);
    crate::until_equal(read, &json!([namespaces, namespaces]));
}

/// `NAMESPACE/ROLE` for each of the resource's bindings, with `*` for cluster-wide ones.
pub fn bindings(name: &str) -> Vec<String> {
    let query = format!("?labelSelector=app.kubernetes.io/instance%3D{name}");
    let all = ["clusterrolebindings", "rolebindings"]
        .map(|plural| api::list(&format!("/apis/rbac.authorization.k8s.io/v1/{plural}{query}")));
    let describe = |binding: &Value| {
        let role = binding["roleRef"]["name"].text().trim_start_matches("external-dns-source-");
        format!("{}/{role}", binding["metadata"]["namespace"].as_str().unwrap_or("*"))
    };
    all.iter().flatten().map(describe).collect()
}

/// Resources with what the OpenShift operator did with each, and the Secrets that they name.
pub fn recorded() -> Value {
    serde_json::from_str(&crate::read(crate::repository("tests/data/compat-cases.json"))).unwrap()
}

/// Every object in `examples/providers` and `examples/sources`.
pub fn examples() -> Vec<Value> {
    let folders =
        ["examples/providers", "examples/sources"].map(|folder| std::fs::read_dir(crate::repository(folder)).unwrap());
    let mut files: Vec<_> = folders.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files.iter().flat_map(|file| crate::yaml_documents(&crate::read(file))).collect()
}

/// What has to be there before an operand can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    Resource,
    Secret,
    Namespace,
    Operator,
}

impl Arrival {
    /// Makes the object, under a name that all three share. Starting the operator is up to the caller.
    pub fn happen(self, name: &str) {
        let provider = json!({"type": "Cloudflare", "cloudflare": {"credentials": {"name": name}}});
        match self {
            Self::Resource => drop(create(name, &json!({"provider": provider, "source": {"namespaces": [name]}}))),
            Self::Secret => api::secret(name, &json!({"apiToken": "t"})),
            Self::Namespace => api::namespaces(&[name]),
            Self::Operator => {}
        }
    }
}

/// Every order of the four, each with a name of its own.
pub fn arrival_orders() -> Vec<(String, [Arrival; 4])> {
    let all = [Arrival::Resource, Arrival::Secret, Arrival::Namespace, Arrival::Operator];
    let sequences = (0..256_usize).map(|n| (format!("order-{n}"), [0, 2, 4, 6].map(|shift| all[n >> shift & 3])));
    sequences.filter(|(_, order)| all.iter().all(|arrival| order.contains(arrival))).collect()
}
