//! The ConfigMaps of a resource's gates, and the right to write those and to watch their own Deployments.

use itertools::Itertools;
use k8s_openapi::{
    api::{
        core::v1::ConfigMap,
        rbac::v1::{PolicyRule, Role, RoleBinding, RoleRef},
    },
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use serde::Serialize;

use super::{APPLIED, Strings, bindings, canonical, digest, gate::slots, metadata, strings, zone_prefix};
use crate::resource::{
    Context,
    gate::{self, JOURNAL_LABEL, KNOWN, LEDGER, NAMES, ORDERS, Orders, PAGE, PAGES, SHARDS},
    operand_name,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum JournalKind {
    ConfigMap,
    Role,
    RoleBinding,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum JournalObject {
    ConfigMap(ConfigMap),
    Role(Role),
    RoleBinding(RoleBinding),
}

impl JournalObject {
    pub fn metadata(&self) -> &ObjectMeta {
        match self {
            Self::ConfigMap(object) => &object.metadata,
            Self::Role(object) => &object.metadata,
            Self::RoleBinding(object) => &object.metadata,
        }
    }

    pub fn key(&self) -> (JournalKind, String) {
        let kind = match self {
            Self::ConfigMap(_) => JournalKind::ConfigMap,
            Self::Role(_) => JournalKind::Role,
            Self::RoleBinding(_) => JournalKind::RoleBinding,
        };
        (kind, self.metadata().name.clone().unwrap_or_default())
    }
}

fn labelled(mut metadata: ObjectMeta, part: &str) -> ObjectMeta {
    metadata.labels.get_or_insert_default().insert(JOURNAL_LABEL.into(), part.into());
    metadata
}

/// It names no data, which is the gate's.
pub fn ledger((resource, uid): (&str, &str), namespace: &str, name: String, orders: &Orders) -> JournalObject {
    let metadata = labelled(metadata(resource, uid, namespace, name, strings([(ORDERS, canonical(orders))])), LEDGER);
    JournalObject::ConfigMap(ConfigMap { metadata, ..ConfigMap::default() })
}

/// There is nothing without a gate.
pub fn journal(cx: &Context<'_>, uid: &str, orders: &Orders) -> Vec<JournalObject> {
    let (namespace, mut objects) = (&cx.settings.namespace, Vec::new());
    for name in slots(cx).iter().map(|slot| slot.ledger(cx.name)) {
        objects.push(ledger((cx.name, uid), namespace, name.clone(), orders));
        let pages = (0..PAGES).map(|page| (gate::page_name(&name, page), PAGE));
        let shards = [NAMES, KNOWN].into_iter().cartesian_product(0..SHARDS);
        objects.extend(pages.chain(shards.map(|(part, shard)| (gate::shard_name(&name, part, shard), part))).map(
            |(name, part)| {
                let metadata = labelled(metadata(cx.name, uid, namespace, name, Strings::new()), part);
                JournalObject::ConfigMap(ConfigMap { metadata, ..ConfigMap::default() })
            },
        ));
    }
    if objects.is_empty() {
        return objects;
    }
    let rule = PolicyRule {
        api_groups: Some(vec![String::new()]),
        resources: Some(vec!["configmaps".into()]),
        resource_names: Some(objects.iter().map(|object| object.key().1).collect()),
        verbs: ["get", "list", "watch", "patch"].map(String::from).into(),
        non_resource_urls: None,
    };
    let further = slots(cx).into_iter().skip(1).map(|slot| zone_prefix(cx.name) + &slot.id);
    let own_deployments = PolicyRule {
        api_groups: Some(vec!["apps".into()]),
        resources: Some(vec!["deployments".into()]),
        resource_names: Some([operand_name(cx.name)].into_iter().chain(further).collect()),
        verbs: ["list", "watch"].map(String::from).into(),
        non_resource_urls: None,
    };
    let previewed = orders.preview_of.as_ref().map(|resource| {
        let ledgers = slots(cx).into_iter().map(|slot| gate::same_zones_ledger(&slot.ledger(cx.name), resource));
        let with_shards = |name: String| {
            (0..SHARDS).map(|shard| gate::shard_name(&name, KNOWN, shard)).chain([name.clone()]).collect_vec()
        };
        PolicyRule {
            resource_names: Some(ledgers.flat_map(with_shards).collect()),
            verbs: vec!["get".into()],
            ..rule.clone()
        }
    });
    let (name, rules) =
        (gate::journal_prefix(cx.name), [rule, own_deployments].into_iter().chain(previewed).collect_vec());
    let annotations = strings([(APPLIED, digest(canonical(&rules)))]);
    let mut metadata = labelled(metadata(cx.name, uid, namespace, name.clone(), annotations), "access");
    let role_ref = RoleRef { api_group: bindings::RBAC.into(), kind: "Role".into(), name };
    objects.push(JournalObject::Role(Role { metadata: metadata.clone(), rules: Some(rules) }));
    if let Some(account) = cx.spec.workload().existing_account() {
        metadata.annotations = Some(strings([(APPLIED, digest(account))]));
    }
    objects.push(JournalObject::RoleBinding(RoleBinding {
        metadata,
        role_ref,
        subjects: Some(bindings::subjects(cx)),
    }));
    objects
}
