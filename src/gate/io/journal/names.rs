//! The stored states of a gate's names, and its findings. They are a report: a gate that loses them only repeats its Events.

use k8s_openapi::api::core::v1::ConfigMap;
use kube::Client;
use serde::{Deserialize, Serialize};

use super::{JournalError, encode, read_all};
use crate::resource::{
    Finding, NameState,
    gate::{NAMES, SHARDS, shard_name},
};

/// What a ConfigMap holds, less room for its metadata.
const MOST_BYTES: usize = 1_000_000;

#[derive(Deserialize, Serialize)]
pub struct Shard<State = NameState> {
    pub states: Vec<State>,
    /// How many did not fit.
    #[serde(default)]
    pub omitted: usize,
    #[serde(default)]
    pub findings: Vec<Finding>,
    #[serde(default, rename = "omittedFindings")]
    pub omitted_findings: usize,
}

impl<State> Default for Shard<State> {
    fn default() -> Self {
        Self { states: Vec::new(), omitted: 0, findings: Vec::new(), omitted_findings: 0 }
    }
}

pub async fn read_shards(client: &Client, namespace: &str, ledger: &str) -> Result<Vec<Shard>, JournalError> {
    read_all(client, namespace, (0..SHARDS).map(|shard| shard_name(ledger, NAMES, shard))).await
}

/// The same name always goes to the same shard, so that one change rewrites one ConfigMap.
pub(super) fn shard_of(name_hash: u64) -> usize {
    usize::from(name_hash.to_le_bytes()[0]) % SHARDS
}

/// Where not all fit, the problems and the leftovers are kept.
pub(super) fn encode_shard(name: &str, mut shard: Shard<&NameState>) -> Result<ConfigMap, JournalError> {
    shard.states.sort_by_key(|state| state.published || state.is_uncollected());
    shard.findings.sort_by_key(|found| found.finding);
    loop {
        let stored = encode(name, &shard)?;
        if stored.binary_data.iter().flatten().all(|(_, bytes)| bytes.0.len() <= MOST_BYTES) {
            return Ok(stored);
        }
        if shard.states.len() >= shard.findings.len() {
            shard.omitted += shard.states.drain(shard.states.len() * 3 / 4..).count();
        } else {
            shard.omitted_findings += shard.findings.drain(shard.findings.len() * 3 / 4..).count();
        }
    }
}
