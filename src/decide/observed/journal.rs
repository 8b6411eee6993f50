//! What is kept of the objects of a gate's journal.

use serde::Deserialize;

use super::{Child, OnlyMeta};
use crate::{
    render::INSTANCE_LABEL,
    resource::gate::{GateReport, JOURNAL_LABEL, LEDGER, REPORT},
};

#[derive(Debug, Deserialize, PartialEq)]
#[serde(from = "OnlyMeta")]
pub struct JournalPart {
    pub child: Child,
    pub uid: Box<str>,
    pub resource: Box<str>,
    /// A ledger has one.
    pub report: Option<Box<GateReport>>,
}

impl From<OnlyMeta> for JournalPart {
    fn from(OnlyMeta { mut metadata }: OnlyMeta) -> Self {
        let report = metadata.annotations.remove(REPORT).and_then(|json| serde_json::from_str(&json).ok());
        let is_ledger = metadata.labels.get(JOURNAL_LABEL).is_some_and(|part| part == LEDGER);
        Self {
            child: Child::of(&mut metadata),
            resource: metadata.labels.remove(INSTANCE_LABEL).unwrap_or_default().into(),
            uid: metadata.uid.into(),
            report: is_ledger.then(|| report.unwrap_or_default()),
        }
    }
}
