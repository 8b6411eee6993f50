//! The objects behind the rig's records, as the view would show them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use external_dns_operator::{
    dialect::Dialect,
    gate::model::Endpoint,
    names::{Inventory, Presence, Reader, Reading, Subject, namespace_of},
    resource::sources::SourceType,
};
use harness::chart::merged;
use serde_json::{Value, json};

/// `changes` are laid over a source that reads Ingresses, Services and Nodes.
pub fn reader(changes: &Value) -> Arc<Reader> {
    let source = json!({"type": "Ingress", "additionalTypes": ["Service", "Node"], "hostnameAnnotation": "Allow"});
    Arc::new(Reader::new(Reading::of(&crate::spec(&json!({"source": merged(source, changes)})), Dialect::V022)))
}

pub fn ingress(hosts: &[&str], addresses: &[&str]) -> Value {
    let rules: Vec<Value> = hosts.iter().map(|host| json!({"host": host})).collect();
    let addresses: Vec<Value> = addresses.iter().map(|address| json!({"ip": address})).collect();
    json!({"metadata": {}, "spec": {"rules": rules}, "status": {"loadBalancer": {"ingress": addresses}}})
}

pub struct Snapshot {
    pub reader: Arc<Reader>,
    /// Each is an Ingress that has just these records, unless it is in `described`.
    pub records: BTreeMap<String, Vec<Endpoint>>,
    pub described: BTreeMap<String, Value>,
    pub unread: BTreeSet<String>,
}

fn subject<'a>(source: &str, object: &'a Value) -> Subject<'a> {
    let source = match source.split('/').next() {
        Some("service") => SourceType::Service,
        Some("node") => SourceType::Node,
        _ => SourceType::Ingress,
    };
    Subject { source, kind: &source.traits().kinds[0], object }
}

impl Inventory for Snapshot {
    fn find(&self, source: &str) -> Presence {
        let of_records = || {
            let records = self.records.get(source)?;
            let hosts: Vec<&str> = records.iter().map(|record| record.dns_name.as_str()).collect();
            Some(ingress(
                &hosts,
                &records.iter().flat_map(|record| &record.targets).map(String::as_str).collect::<Vec<_>>(),
            ))
        };
        if namespace_of(source).is_some_and(|namespace| self.unread.contains(namespace)) {
            return Presence::NamespaceUnread;
        }
        self.described.get(source).cloned().or_else(of_records).map_or(Presence::Absent, |object| {
            let Subject { source, kind, .. } = subject(source, &object);
            Presence::Found { source, kind, object }
        })
    }

    fn namespace_labels(&self, namespace: &str) -> Option<BTreeMap<String, String>> {
        namespace.starts_with("app").then(|| [("tier".into(), "app".into())].into())
    }

    fn without_address(&self) -> Vec<(String, Option<String>)> {
        let names = |(source, object): (&String, &Value)| {
            let Subject { source: kind_of_source, kind, .. } = subject(source, object);
            let names = self.reader.present((kind_of_source, kind), &mut object.clone()).without_address;
            let namespace = namespace_of(source).map(String::from);
            names.into_iter().map(move |name| (name, namespace.clone()))
        };
        self.described.iter().flat_map(names).collect()
    }
}
