//! Encrypted ownership records. The text is the base64 of a nonce and the sealed gzip of the labels.

use std::io::{Read, read_to_string};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{
    Compression,
    read::{GzDecoder, GzEncoder},
};
use ring::{
    aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey},
    hmac,
};

const LONGEST_TEXT: u64 = 65_536;

fn cipher(key: &[u8; 32]) -> Option<LessSafeKey> {
    Some(LessSafeKey::new(UnboundKey::new(&AES_256_GCM, key).ok()?))
}

pub(super) fn decrypt(key: &[u8; 32], text: &str) -> Option<String> {
    let mut bytes = BASE64_STANDARD.decode(text).ok()?;
    let (nonce, sealed) = bytes.split_at_mut_checked(NONCE_LEN)?;
    let packed =
        cipher(key)?.open_in_place(Nonce::try_assume_unique_for_key(nonce).ok()?, Aad::empty(), sealed).ok()?;
    read_to_string(GzDecoder::new(&*packed).take(LONGEST_TEXT)).ok()
}

/// The nonce is a keyed digest of the name and the content. So a write that is tried again has the same text, where a
/// random nonce would add a second value, and two different contents never share a nonce.
pub(super) fn encrypt(key: &[u8; 32], name: &str, labels: &str) -> Option<String> {
    let mut packed = Vec::new();
    GzEncoder::new(labels.as_bytes(), Compression::best()).read_to_end(&mut packed).ok()?;
    let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), &[name.as_bytes(), b"\0", &packed].concat());
    let nonce: [u8; NONCE_LEN] = *tag.as_ref().first_chunk()?;
    cipher(key)?.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut packed).ok()?;
    Some(BASE64_STANDARD.encode([&nonce[..], &packed].concat()))
}

/// Whether a text could be an ownership record under some key.
pub fn looks_encrypted(text: &str) -> bool {
    BASE64_STANDARD.decode(text.trim_matches('"')).is_ok_and(|bytes| bytes.len() > NONCE_LEN + AES_256_GCM.tag_len())
}
