//! JSON that is kept for long and seldom read, compressed.

use serde::{Serialize, de::DeserializeOwned};

#[derive(Debug, PartialEq)]
pub struct Packed {
    json_bytes: usize,
    compressed: Box<[u8]>,
}

impl Packed {
    pub fn of(value: &impl Serialize) -> Self {
        let json = serde_json::to_vec(value).unwrap_or_default();
        // A copy, since shrinking the buffer would leave a hole behind it.
        Self { json_bytes: json.len(), compressed: lz4_flex::block::compress(&json).as_slice().into() }
    }

    /// The default, if it does not decode as a `T`.
    pub fn unpack<T: DeserializeOwned + Default>(&self) -> T {
        let json = lz4_flex::block::decompress(&self.compressed, self.json_bytes).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }
}
