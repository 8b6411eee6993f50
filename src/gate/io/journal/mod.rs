//! The journal in the cluster: a ledger, a ring of pages, and shards of known records and of the names' states.

pub mod format;
pub mod names;
mod store;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::{Client, ResourceExt};
use serde::{Serialize, de::DeserializeOwned};
pub(super) use store::Store;

use self::format::FormatError;
use crate::{
    gate::{
        model::history::{Entry, Page},
        sync::{JournalFailure, StoredLedger},
    },
    k8s::{client, watch},
    resource::gate::{ORDERS, PAGES, REPORT, page_name},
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

impl From<JournalError> for JournalFailure {
    fn from(error: JournalError) -> Self {
        match &error {
            JournalError::Api(error) if client::status_code(error) == Some(409) => Self::Conflict,
            JournalError::Format(..) => Self::Damaged(error.to_string()),
            _ => Self::Unavailable(error.to_string()),
        }
    }
}

/// Decodes a ledger's ConfigMap.
pub fn open(stored: &ConfigMap) -> Result<StoredLedger, JournalError> {
    fn annotation<T: DeserializeOwned + Default>(stored: &ConfigMap, key: &str) -> T {
        stored.annotations().get(key).and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }
    Ok(StoredLedger { ledger: decode(stored)?, report: annotation(stored, REPORT), orders: annotation(stored, ORDERS) })
}

fn decode<T: DeserializeOwned + Default>(stored: &ConfigMap) -> Result<T, JournalError> {
    format::decode(stored).map_err(|error| JournalError::Format(stored.name_any(), error))
}

fn encode(name: &str, content: &impl Serialize) -> Result<ConfigMap, JournalError> {
    format::encode(content).map_err(|error| JournalError::Format(name.into(), error.into()))
}

fn path(namespace: &str, name: &str) -> String {
    format!("{}/{name}", watch::path("v1", "configmaps", Some(namespace)))
}

async fn fetch(client: &Client, namespace: &str, name: &str) -> Result<ConfigMap, JournalError> {
    client::get(client, &path(namespace, name)).await?.ok_or_else(|| JournalError::Missing(name.into()))
}

async fn read_all<T: DeserializeOwned + Default>(
    client: &Client,
    namespace: &str,
    names: impl Iterator<Item = String>,
) -> Result<Vec<T>, JournalError> {
    futures::future::try_join_all(names.map(|name| async move { decode(&fetch(client, namespace, &name).await?) }))
        .await
}

async fn read_pages(client: &Client, namespace: &str, ledger: &str) -> Result<Vec<Page>, JournalError> {
    read_all(client, namespace, (0..PAGES).map(|page| page_name(ledger, page))).await
}

/// Oldest first.
pub async fn read_entries(client: &Client, namespace: &str, ledger: &str) -> Result<Vec<Entry>, JournalError> {
    let mut pages = read_pages(client, namespace, ledger).await?;
    pages.sort_by_key(|page| page.number);
    Ok(pages.into_iter().flat_map(|page| page.entries).collect())
}
