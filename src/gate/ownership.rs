//! Ownership records: their names, and what they say.

use std::io::Read;

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::read::GzDecoder;
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};

use crate::resource::{RECORD_TYPES, gate::GateSettings};

const TYPE_PLACEHOLDER: &str = "%{record_type}";
/// The option by which the planner notes that a listed record lacks an ownership record of today's form.
pub const FORCE_UPDATE: &str = "txt/force-update";
const LONGEST_TEXT: u64 = 65_536;

/// What stands before and after a name's first label. An empty type gives the form from before v0.12.
fn affixes(settings: &GateSettings, record_type: &str) -> (String, String) {
    let (affixes, record_type) = ([&settings.txt_prefix, &settings.txt_suffix], record_type.to_lowercase());
    let [prefix, suffix] = affixes.map(|affix| affix.to_lowercase().replace(TYPE_PLACEHOLDER, &record_type));
    let has_type = record_type.is_empty() || affixes.iter().any(|affix| affix.contains(TYPE_PLACEHOLDER));
    (if has_type { prefix } else { format!("{prefix}{record_type}-") }, suffix)
}

/// The name of the ownership record for a name and type.
pub fn txt_name(settings: &GateSettings, name: &str, record_type: &str) -> String {
    let ((prefix, suffix), (first, rest)) =
        (affixes(settings, record_type), name.split_at(name.find('.').unwrap_or(name.len())));
    let replacement = settings.wildcard_replacement.to_lowercase();
    let first = if first == "*" && !replacement.is_empty() { &replacement } else { first };
    format!("{prefix}{first}{suffix}{rest}")
}

/// Whether some record's ownership record would have this name.
pub fn is_txt_name(settings: &GateSettings, name: &str) -> bool {
    RECORD_TYPES.into_iter().map(|record_type| affixes(settings, record_type)).any(|(prefix, suffix)| {
        let labels = name.split('.').take(1 + prefix.matches('.').count() + suffix.matches('.').count());
        let head = labels.collect::<Vec<_>>().join(".");
        head.starts_with(&prefix) && head.ends_with(&suffix)
    })
}

/// What an ownership record says.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Mark {
    /// `None` if it is this gate's.
    pub other_owner: Option<Box<str>>,
    pub source: Option<Box<str>>,
}

impl Mark {
    pub fn read(settings: &GateSettings, text: &str) -> Option<Self> {
        let text = text.trim_matches('"');
        let decrypted = settings.key.as_ref().and_then(|key| decrypt(key, text));
        let labels = || decrypted.as_deref().unwrap_or(text).split(',');
        let value = |key: &str| labels().filter_map(|label| label.strip_prefix(key)).next_back();
        labels().any(|label| label == "heritage=external-dns").then(|| Self {
            other_owner: Some(value("external-dns/owner=").unwrap_or_default())
                .filter(|owner| *owner != settings.owner)
                .map(Box::from),
            source: value("external-dns/resource=").map(Box::from),
        })
    }
}

/// The text is the base64 of a nonce and the sealed gzip of the labels.
fn decrypt(key: &[u8; 32], text: &str) -> Option<String> {
    // A long TXT record is listed in pieces.
    let mut bytes = BASE64_STANDARD.decode(text.replace(['"', ' '], "")).ok()?;
    let (nonce, sealed) = bytes.split_at_mut_checked(NONCE_LEN)?;
    let key = LessSafeKey::new(UnboundKey::new(&AES_256_GCM, key).ok()?);
    let packed = key.open_in_place(Nonce::try_assume_unique_for_key(nonce).ok()?, Aad::empty(), sealed).ok()?;
    std::io::read_to_string(GzDecoder::new(&*packed).take(LONGEST_TEXT)).ok()
}
