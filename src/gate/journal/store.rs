//! Reading and writing the journal. A write of the ledger names the version that it follows, so of two gates one fails.

use k8s_openapi::api::core::v1::ConfigMap;
use kube::{Client, ResourceExt};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Entry, Page,
    format::{self, FormatError},
};
use crate::{
    gate::{change::Change, decisions::Ledger},
    k8s::{client, watch},
    resource::gate::{GateReport, ORDERS, Orders, PAGES, REPORT, page_name},
};

#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error("the ConfigMap {0} does not exist")]
    Missing(String),
    #[error("the ConfigMap {0} {1}")]
    Format(String, FormatError),
    #[error("{}", client::describe(.0))]
    Api(#[from] kube::Error),
}

impl JournalError {
    /// Whether someone else has written first.
    pub fn is_conflict(&self) -> bool {
        matches!(self, Self::Api(error) if client::status_code(error) == Some(409))
    }
}

/// A ledger's ConfigMap, decoded.
pub struct Opened {
    pub ledger: Ledger,
    pub report: GateReport,
    pub orders: Orders,
}

pub fn open(stored: &ConfigMap) -> Result<Opened, JournalError> {
    fn annotation<T: DeserializeOwned + Default>(stored: &ConfigMap, key: &str) -> T {
        stored.annotations().get(key).and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }
    Ok(Opened { ledger: decode(stored)?, report: annotation(stored, REPORT), orders: annotation(stored, ORDERS) })
}

pub(super) fn decode<T: DeserializeOwned + Default>(stored: &ConfigMap) -> Result<T, JournalError> {
    format::decode(stored).map_err(|error| JournalError::Format(stored.name_any(), error))
}

pub(super) fn path(namespace: &str, name: &str) -> String {
    format!("{}/{name}", watch::path("v1", "configmaps", Some(namespace)))
}

pub(super) async fn fetch(client: &Client, namespace: &str, name: &str) -> Result<ConfigMap, JournalError> {
    client::get(client, &path(namespace, name)).await?.ok_or_else(|| JournalError::Missing(name.into()))
}

async fn read_pages(client: &Client, namespace: &str, ledger: &str) -> Result<Vec<Page>, JournalError> {
    let read = |page| async move { decode::<Page>(&fetch(client, namespace, &page_name(ledger, page)).await?) };
    let mut pages = futures::future::try_join_all((0..PAGES).map(read)).await?;
    pages.sort_by_key(|page| (page.number, page.entries.len()));
    Ok(pages)
}

/// Oldest first.
pub async fn read_entries(client: &Client, namespace: &str, ledger: &str) -> Result<Vec<Entry>, JournalError> {
    Ok(read_pages(client, namespace, ledger).await?.into_iter().flat_map(|page| page.entries).collect())
}

/// The journal as its gate holds it. After an error it may differ from what is stored, and must be loaded again.
pub struct Store {
    client: Client,
    namespace: String,
    name: String,
    version: Option<String>,
    stored: (Ledger, GateReport),
    /// The page being written, once it has been needed.
    page: Option<Page>,
}

impl Store {
    pub async fn load(client: &Client, namespace: &str, name: &str) -> Result<(Self, Ledger, Orders), JournalError> {
        let stored = fetch(client, namespace, name).await?;
        let Opened { ledger, report, orders } = open(&stored)?;
        let store = Self {
            client: client.clone(),
            namespace: namespace.into(),
            name: name.into(),
            version: stored.resource_version(),
            stored: (ledger.clone(), report),
            page: None,
        };
        Ok((store, ledger, orders))
    }

    pub fn report(&self) -> &GateReport {
        &self.stored.1
    }

    /// For a ledger that cannot be loaded.
    pub async fn report_only(client: &Client, namespace: &str, name: &str, report: &GateReport) -> kube::Result<()> {
        let patch = serde_json::json!({"metadata": {"annotations": {REPORT: crate::render::canonical(report)}}});
        client::merge::<serde::de::IgnoredAny>(client, &path(namespace, name), &patch).await.map(drop)
    }

    /// Writes nothing if nothing has changed. A plan with anything to pass on always changes the ledger, unless it is
    /// being tried again.
    pub async fn save(&mut self, ledger: &Ledger, report: GateReport) -> Result<(), JournalError> {
        if (ledger, &report) == (&self.stored.0, &self.stored.1) {
            return Ok(());
        }
        let mut patch = encode(&self.name, ledger)?;
        patch.metadata.resource_version = self.version.clone();
        patch.annotations_mut().insert(REPORT.into(), crate::render::canonical(&report));
        let stored: ConfigMap = client::merge(&self.client, &path(&self.namespace, &self.name), &patch).await?;
        (self.version, self.stored) = (stored.resource_version(), (ledger.clone(), report));
        Ok(())
    }

    /// Returns whether it has taken the place of an earlier try.
    pub async fn append(&mut self, entry: Entry) -> Result<bool, JournalError> {
        if self.page.is_none() {
            self.page = read_pages(&self.client, &self.namespace, &self.name).await?.pop();
        }
        let (page, id) = (self.page.get_or_insert_default(), entry.id.clone());
        page.push(entry);
        let is_repeat = page.entries.last().is_some_and(|entry| entry.id != id);
        self.write_page().await.map(|()| is_repeat)
    }

    /// See [`Page::conclude`].
    pub async fn conclude(&mut self, taken: &[Change], rest: Option<String>) -> Result<(), JournalError> {
        self.page.get_or_insert_default().conclude(taken, rest);
        self.write_page().await
    }

    async fn write_page(&self) -> Result<(), JournalError> {
        let Some(page) = &self.page else { return Ok(()) };
        let name = page_name(&self.name, page.number);
        client::merge::<serde::de::IgnoredAny>(&self.client, &path(&self.namespace, &name), &encode(&name, page)?)
            .await?;
        Ok(())
    }
}

pub(super) fn encode(name: &str, content: &impl Serialize) -> Result<ConfigMap, JournalError> {
    format::encode(content).map_err(|error| JournalError::Format(name.into(), error.into()))
}
