//! What is kept of the objects of a gate's journal. A resource has 16 or more, so these are smaller than a `Child`.

use std::{collections::BTreeMap, sync::Arc};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use smol_str::SmolStr;
use uuid::Uuid;

use super::OnlyMeta;
use crate::{
    render::{APPLIED, INSTANCE_LABEL, MANAGED_BY_LABEL, NAME_LABEL},
    resource::gate::{GateReport, JOURNAL_LABEL, LEDGER, ORDERS, REPORT},
    syntax::hash::hash,
};

/// Those that the operator sets. Others may add their own.
const LABELS: [&str; 4] = [NAME_LABEL, INSTANCE_LABEL, MANAGED_BY_LABEL, JOURNAL_LABEL];
const ANNOTATIONS: [&str; 2] = [APPLIED, ORDERS];

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(from = "OnlyMeta")]
pub struct JournalPart {
    pub uid: Uuid,
    pub resource: SmolStr,
    /// A hash of the uid of the `ExternalDNS` among its owners.
    owner: u64,
    /// A hash of the values of `LABELS` and `ANNOTATIONS`.
    marks: u64,
    /// A ledger has one.
    pub report: Option<Arc<GateReport>>,
}

fn marks(labels: Option<&BTreeMap<String, String>>, annotations: Option<&BTreeMap<String, String>>) -> u64 {
    hash((LABELS.map(|key| labels?.get(key)), ANNOTATIONS.map(|key| annotations?.get(key))))
}

impl JournalPart {
    pub fn is_owned_by(&self, uid: &str) -> bool {
        self.owner == hash(Some(uid))
    }

    pub fn has_metadata_of(&self, wanted: &ObjectMeta) -> bool {
        self.marks == marks(wanted.labels.as_ref(), wanted.annotations.as_ref())
    }
}

impl From<OnlyMeta> for JournalPart {
    fn from(OnlyMeta { metadata }: OnlyMeta) -> Self {
        let report = metadata.annotations.get(REPORT).and_then(|json| serde_json::from_str(json).ok());
        let is_ledger = metadata.labels.get(JOURNAL_LABEL).is_some_and(|part| part == LEDGER);
        Self {
            resource: metadata.labels.get(INSTANCE_LABEL).map(SmolStr::new).unwrap_or_default(),
            owner: hash(metadata.owner().map(|owner| &*owner.uid)),
            marks: marks(Some(&metadata.labels), Some(&metadata.annotations)),
            uid: metadata.uid.parse().unwrap_or_default(),
            report: is_ledger.then(|| report.unwrap_or_default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{render, resource::gate::Orders};

    const UID: &str = "0f8fad5b-d9cb-469f-a165-70867728950e";

    #[test]
    fn only_what_the_operator_sets_counts_as_an_edit() {
        let ledger = render::ledger(("a", "owner"), "operator", "ledger".into(), &Orders::default());
        let stored_with = |field: &str, key: &str, value: Value| {
            let mut object = json!(ledger);
            json_patch::merge(&mut object, &json!({"metadata": {"uid": UID, field: {key: value}}}));
            JournalPart::deserialize(object).unwrap()
        };
        let wanted = json!(ledger.metadata());
        for field in ["labels", "annotations"] {
            let kept = stored_with(field, "team", json!("dns"));
            assert!(kept.has_metadata_of(ledger.metadata()) && kept.is_owned_by("owner") && !kept.is_owned_by("other"));
            assert_eq!((kept.uid.to_string(), &*kept.resource), (UID.into(), "a"));
            for key in wanted[field].as_object().unwrap().keys() {
                for value in [json!("edited"), Value::Null] {
                    assert!(!stored_with(field, key, value).has_metadata_of(ledger.metadata()), "{key}");
                }
            }
        }
    }
}
