//! The objects of `tests/data/sources.yaml`: one of every source.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{Json, api, stand_ins, until};

pub struct Sample {
    /// The value of `source.type`.
    pub source: String,
    pub objects: Vec<Value>,
    /// Each host name, with what `dig` answers for it.
    pub records: Vec<(String, String)>,
}

/// Their names all end in NAMESPACE.example.com.
pub fn of(namespace: &str) -> Vec<Sample> {
    let text = crate::read(crate::repository("tests/data/sources.yaml")).replace("NAMESPACE", namespace);
    let placed = |object: &Value| {
        let mut object = object.clone();
        if object["kind"] != "Node" {
            object["metadata"]["namespace"] = namespace.into();
        }
        object
    };
    let record = |(label, data): (&String, &Value)| (format!("{label}.{namespace}.example.com"), data.text().into());
    let sample = |row: &Value| Sample {
        source: row["source"].text().into(),
        objects: row["objects"].items().iter().map(placed).collect(),
        records: row["publishes"].as_object().unwrap().iter().map(record).collect(),
    };
    crate::yaml_documents(&text)[0].items().iter().map(sample).collect()
}

fn objects(namespace: &str) -> Vec<Value> {
    of(namespace).into_iter().flat_map(|sample| sample.objects).collect()
}

/// Whether a cluster has the object's API without a CRD.
pub fn is_built_in(object: &Value) -> bool {
    ["v1", "networking.k8s.io/v1"].contains(&object["apiVersion"].text())
}

pub fn serve_apis() {
    let objects = objects("any");
    let custom = objects.iter().filter(|object| !is_built_in(object));
    let kinds: BTreeSet<_> = custom.map(|object| (object["apiVersion"].text(), object["kind"].text())).collect();
    stand_ins::serve_kinds(&kinds);
}

/// The `source` and `extraArgs` of a spec that reads them all, in these namespaces if Gloo is to find its own.
pub fn reading_all(namespaces: &[&str]) -> Value {
    let types: Vec<String> = of("any").into_iter().map(|sample| sample.source).collect();
    let source = json!({
        "type": types[0],
        "additionalTypes": types[1..],
        "hostnameAnnotation": "Allow",
        "fqdnTemplate": [],
        "service": {"serviceType": ["LoadBalancer"]},
        "traefik": {"apiGroups": ["traefik.io", "traefik.containo.us"]},
    });
    json!({"source": source, "extraArgs": namespaces.iter().map(|name| format!("--gloo-namespace={name}")).collect::<Vec<_>>()})
}

/// Makes the namespace and the objects, each with its status.
pub fn create(namespace: &str) {
    api::namespaces(&[namespace]);
    let account = format!("/api/v1/namespaces/{namespace}/serviceaccounts/default");
    until("the ServiceAccount that a Pod needs", || api::get(&account).is_some());
    for object in objects(namespace) {
        api::call("POST", &api::collection_of(&object), &object).ok();
        if is_built_in(&object) && object["status"].is_object() {
            api::patch(&format!("{}/status", api::path_of(&object)), &json!({"status": object["status"]}));
        }
    }
}

pub fn delete(namespace: &str) {
    objects(namespace).iter().rev().for_each(|object| api::delete(&api::path_of(object)));
}
