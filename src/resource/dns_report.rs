//! `DNSReport`: the states of one namespace's names, for a team that can read only its own namespace.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Condition, ConditionStatus, NameReason, NameState};
use crate::syntax::text::printable;

pub const KIND: &str = "DNSReport";
pub const PLURAL: &str = "dnsreports";
/// The labels that name the resource of a report, and which of its gates wrote it.
pub const RESOURCE_LABEL: &str = "externaldns.olm.openshift.io/resource";
pub const GATE_LABEL: &str = "externaldns.olm.openshift.io/gate";

/// What became of the names that this namespace asks one ExternalDNS for. Many names are spread over several reports.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(default)]
pub struct ReportStatus {
    /// The name of the ExternalDNS.
    pub resource: String,
    /// Ready is true while every record is published. Names that the ExternalDNS filters out do not count.
    pub conditions: Vec<Condition>,
    /// Published and wanted records, such as 3/4.
    pub summary: String,
    /// The state of each record.
    pub records: Vec<NameState>,
    /// By source, the version of the object that the records describe. It is absent just after a change.
    pub objects: BTreeMap<String, Observed>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq, Hash)]
pub struct Observed {
    /// A digest of the object's spec, labels, annotations and addresses.
    pub revision: String,
    /// How many records it has in all reports of this gate.
    pub records: u32,
}

impl ReportStatus {
    /// The condition has no time yet.
    pub fn new(resource: &str, records: Vec<NameState>, objects: BTreeMap<String, Observed>) -> Self {
        let is_counted = |state: &&NameState| {
            (state.wanted && state.reason != NameReason::OutsideDomains) || state.reason == NameReason::NoTarget
        };
        let counted = || records.iter().filter(is_counted);
        let worst = counted().filter(|state| !state.is_done()).min_by_key(|state| state.reason);
        let ready = Condition {
            kind: "Ready".into(),
            status: if worst.is_some() { ConditionStatus::False } else { ConditionStatus::True },
            reason: format!("{:?}", worst.map_or(NameReason::Published, |state| state.reason)),
            message: worst.map_or_else(
                || "every record is published".into(),
                |state| printable(&format!("{}: {}", state.name, state.message)),
            ),
            last_transition_time: String::new(),
            observed_generation: None,
        };
        let summary = format!("{}/{}", counted().filter(|state| state.published).count(), counted().count());
        Self { resource: resource.into(), conditions: vec![ready], summary, records, objects }
    }
}

/// A report, as it is read.
#[derive(Deserialize)]
pub struct DnsReport {
    pub metadata: k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta,
    #[serde(default)]
    pub status: ReportStatus,
}

impl DnsReport {
    pub fn gate(&self) -> Option<&str> {
        self.metadata.labels.as_ref()?.get(GATE_LABEL).map(String::as_str)
    }
}
