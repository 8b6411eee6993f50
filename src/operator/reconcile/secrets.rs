//! Reading Secrets on demand. A few are remembered, since many resources often share one.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::{decide::observed::SecretContent, k8s::client, operator::state::Cluster};

const REMEMBERED: usize = 16;

/// By name and resource version.
#[derive(Default)]
pub(super) struct SecretReader(Mutex<HashMap<(String, Box<str>), Reading>>);

/// One read, which those who need it at the same time share.
type Reading = Arc<OnceCell<Option<Arc<SecretContent>>>>;

impl SecretReader {
    pub async fn read(&self, cluster: &Cluster, name: &str) -> kube::Result<Option<Arc<SecretContent>>> {
        let Some(seen) = cluster.secrets.get(name) else { return Ok(None) };
        let cell = {
            let (mut cells, key) = (self.0.lock(), (name.to_owned(), seen.versioned.version.clone()));
            if !cells.contains_key(&key) && cells.len() >= REMEMBERED {
                cells.clear();
            }
            cells.entry(key).or_default().clone()
        };
        cell.get_or_try_init(|| fetch(cluster, name)).await.cloned()
    }
}

pub(super) async fn fetch(cluster: &Cluster, name: &str) -> kube::Result<Option<Arc<SecretContent>>> {
    client::get(&cluster.client, &cluster.secrets.path(name)).await
}
