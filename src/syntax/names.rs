//! Names, hosts and ports.

use std::net::IpAddr;

use super::text::quoted;

pub const LABEL_LENGTH: usize = 63;
const NAME_LENGTH: usize = 253;

/// What is wrong with a name, and the fix.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum NameError {
    #[error("is required; give a host name or an IP address")]
    NoHost,
    #[error("{} is not {advice}", quoted(text))]
    Not { text: String, advice: &'static str },
    #[error("{0} is not a port; use 1 to 65535")]
    Port(i64),
}

/// Whether `text` is alphanumeric at both ends, and between them alphanumeric or one of `-_.`.
fn is_word(text: &str) -> bool {
    let bytes = text.as_bytes();
    [bytes.first(), bytes.last()].iter().all(|end| end.is_some_and(u8::is_ascii_alphanumeric))
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'))
}

/// Whether `name` is short enough, and made of labels of `allowed` bytes with no hyphen at either end.
fn has_labels(name: &str, longest: usize, allowed: impl Fn(u8) -> bool) -> bool {
    let is_label = |label: &[u8]| {
        !matches!(label, [] | [b'-', ..] | [.., b'-'])
            && label.len() <= longest
            && label.iter().all(|&byte| allowed(byte) || byte == b'-')
    };
    name.len() <= NAME_LENGTH && name.as_bytes().split(|&byte| byte == b'.').all(is_label)
}

fn is_subdomain(text: &str) -> bool {
    has_labels(text, NAME_LENGTH, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
}

pub(crate) fn require(holds: bool, text: &str, advice: &'static str) -> Result<(), NameError> {
    if holds { Ok(()) } else { Err(NameError::Not { text: text.into(), advice }) }
}

pub fn namespace(name: &str) -> Result<(), NameError> {
    let holds = name.len() <= LABEL_LENGTH && !name.contains('.') && is_subdomain(name);
    require(holds, name, "a namespace name; use up to 63 letters, digits and inner hyphens")
}

pub fn object_name(name: &str) -> Result<(), NameError> {
    require(is_subdomain(name), name, "a Kubernetes name; use lower-case letters, digits, and inner hyphens and dots")
}

/// The key of a label or an annotation.
pub fn label_key(key: &str) -> Result<(), NameError> {
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    let holds = prefix.is_none_or(is_subdomain) && name.len() <= LABEL_LENGTH && is_word(name);
    require(holds, key, "a valid key; write NAME or DOMAIN/NAME, with up to 63 letters, digits and inner - _ . in NAME")
}

pub fn label_value(value: &str) -> Result<(), NameError> {
    let holds = value.is_empty() || (value.len() <= LABEL_LENGTH && is_word(value));
    require(holds, value, "a label value; use up to 63 letters, digits and inner - _ .")
}

/// Lower case, without spaces around it or a final dot.
pub fn normal_domain(name: &str) -> String {
    let name = name.trim();
    name.strip_suffix('.').unwrap_or(name).to_ascii_lowercase()
}

/// A DNS name without its final dot.
pub fn domain(name: &str) -> Result<(), NameError> {
    if !name.is_ascii() {
        return require(false, name, "ASCII; write an international name in its xn-- form");
    }
    let holds = has_labels(name, LABEL_LENGTH, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    require(holds, name, "a domain name; give one name such as example.com, with labels of 1 to 63 characters")
}

pub fn host(text: &str) -> Result<(), NameError> {
    if text.trim().is_empty() {
        return Err(NameError::NoHost);
    }
    let holds = text.trim().parse::<IpAddr>().is_ok() || domain(&normal_domain(text)).is_ok();
    require(holds, text, "a host name or an IP address; leave out any scheme, port or path")
}

pub fn port(number: i64) -> Result<(), NameError> {
    if (1..=65535).contains(&number) { Ok(()) } else { Err(NameError::Port(number)) }
}

/// Text made of letters, digits and `others`, which `advice` describes.
pub fn token(text: &str, others: &str, advice: &'static str) -> Result<(), NameError> {
    let holds =
        (1..=2048).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c));
    require(holds, text, advice)
}

/// A key of a Secret or a ConfigMap.
pub fn data_key(key: &str) -> Result<(), NameError> {
    let holds = token(key, "-_.", "").is_ok() && key.len() <= NAME_LENGTH && key != "." && !key.starts_with("..");
    require(holds, key, "a key; use letters, digits and - _ .")
}

/// A path within a volume.
pub fn relative_path(path: &str) -> Result<(), NameError> {
    let holds = (1..=NAME_LENGTH).contains(&path.len())
        && !path.contains(char::is_control)
        && !path.starts_with('/')
        && path.split('/').all(|part| !part.starts_with(".."));
    require(holds, path, "a path within the volume; write one like certs/ca.crt, without ..")
}
