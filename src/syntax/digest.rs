//! Digests and JSON that are the same in every release, for what is stored or compared.

use std::fmt::Write;

use serde::Serialize;

/// A short digest that is the same in every release.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, bytes.as_ref());
    digest.as_ref().iter().take(10).fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// JSON with its keys in order, as annotations hold it and digests are made of it.
pub fn canonical(value: &impl Serialize) -> String {
    serde_json::to_value(value).unwrap_or_default().to_string()
}
