//! A listing or a collection, as JSON. Most of it is as it was the last time, and that part is never decoded.

use std::ops::Range;

use bytes::Bytes;
use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::Endpoint;
use crate::syntax::hash::hash;

pub struct RecordList {
    json: Bytes,
    /// By the digest of its JSON, where each record is. Identical records count once.
    places: HashMap<u64, Range<usize>>,
}

/// A record's JSON, and its digest. That is taken while the bytes are still in the CPU's cache.
struct Item<'a>(&'a str, u64);

impl<'de> Deserialize<'de> for Item<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(input).map(|json| Self(json.get(), hash(json.get())))
    }
}

impl RecordList {
    pub fn parse(json: Bytes) -> serde_json::Result<Self> {
        let items = serde_json::from_slice::<Option<Vec<Item<'_>>>>(&json)?.unwrap_or_default();
        let place = |Item(item, digest)| {
            let start = item.as_ptr().addr() - json.as_ptr().addr();
            (digest, start..start + item.len())
        };
        Ok(Self { places: items.into_iter().map(place).collect(), json })
    }

    /// Takes out the record with this digest, and returns whether there was one.
    pub fn remove(&mut self, digest: u64) -> bool {
        self.places.remove(&digest).is_some()
    }

    /// Decodes those that are left, and gives each with its digest. The order of their JSON is about that of their
    /// names, so a later walk by name finds them side by side in memory.
    pub fn records(&self) -> impl Iterator<Item = serde_json::Result<(u64, Endpoint)>> {
        let items = self.places.iter().map(|(digest, place)| (&self.json[place.clone()], *digest)).sorted_unstable();
        items.map(|(json, digest)| Ok((digest, serde_json::from_slice(json)?)))
    }
}
