//! The stored states of a gate's names. They are a report: a gate that loses them only repeats its Events.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};

use kube::Client;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::value::{RawValue, to_raw_value};

use super::store::{JournalError, decode, encode, fetch, path};
use crate::{
    k8s::client,
    resource::{
        NameState,
        gate::{SHARDS, shard_name},
    },
};

/// What a ConfigMap holds, less room for its metadata.
const MOST_BYTES: usize = 1_000_000;

#[derive(Deserialize, Serialize)]
pub struct Shard<T = NameState> {
    pub states: Vec<T>,
    /// How many did not fit.
    #[serde(default)]
    pub omitted: usize,
}

impl<T> Default for Shard<T> {
    fn default() -> Self {
        Self { states: Vec::new(), omitted: 0 }
    }
}

pub async fn read_shard(client: &Client, namespace: &str, ledger: &str, shard: usize) -> Result<Shard, JournalError> {
    decode(&fetch(client, namespace, &shard_name(ledger, shard)).await?)
}

/// Whether it is published, and its JSON.
type Encoded = (bool, Box<RawValue>);

/// The states of one sync, as they are collected.
#[derive(Default)]
pub struct Draft {
    shards: [(Vec<Encoded>, DefaultHasher); SHARDS],
}

impl Draft {
    pub fn add(&mut self, state: &NameState) {
        let spread = BuildHasherDefault::<DefaultHasher>::default().hash_one(&state.name).to_le_bytes()[0];
        let (states, hasher) = &mut self.shards[usize::from(spread) % SHARDS];
        state.hash(hasher);
        states.extend(to_raw_value(state).map(|json| (state.published, json)));
    }

    /// Writes the shards that differ from `stored`, which holds a digest of each.
    pub async fn save(
        self,
        client: &Client,
        (namespace, ledger): (&str, &str),
        stored: &mut [Option<u64>; SHARDS],
    ) -> Result<(), JournalError> {
        for (index, (mut states, hasher)) in self.shards.into_iter().enumerate() {
            if stored[index] == Some(hasher.finish()) {
                continue;
            }
            // Where not all fit, the problems are kept.
            states.sort_by_key(|(published, _)| *published);
            let (name, mut shard) = (
                shard_name(ledger, index),
                Shard { states: states.into_iter().map(|(_, json)| json).collect(), omitted: 0 },
            );
            let mut patch = encode(&name, &shard)?;
            while patch.binary_data.iter().flatten().any(|(_, bytes)| bytes.0.len() > MOST_BYTES) {
                shard.omitted += shard.states.drain(shard.states.len() * 3 / 4..).count();
                patch = encode(&name, &shard)?;
            }
            client::merge::<IgnoredAny>(client, &path(namespace, &name), &patch).await?;
            stored[index] = Some(hasher.finish());
        }
        Ok(())
    }
}
