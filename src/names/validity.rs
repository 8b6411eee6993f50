//! Whether a name and its targets can be a record. What only some providers refuse passes.

use std::net::{Ipv4Addr, Ipv6Addr};

use serde_json::Value;

use crate::syntax::{names::LABEL_LENGTH, text::quoted};

const NAME_LENGTH: usize = 253;

/// external-dns drops such a name, and in some sources panics on it.
pub fn has_long_label(name: &str) -> bool {
    name.split('.').any(|label| label.len() > LABEL_LENGTH)
}

/// What is wrong with a name that has no final dot, and the fix.
pub fn name_fault(name: &str) -> Option<String> {
    let rest = name.strip_prefix("*.").unwrap_or(name);
    // A slash is for the reverse zone of part of a network.
    let is_allowed =
        |c: char| c.is_alphanumeric() || "-_.".contains(c) || (c == '/' && name.rsplit('.').next() == Some("arpa"));
    if has_long_label(name) {
        Some(format!("a label is over {LABEL_LENGTH} characters; shorten it"))
    } else if name.len() > NAME_LENGTH {
        Some(format!("it is over {NAME_LENGTH} characters; shorten it"))
    } else if rest.split('.').any(str::is_empty) {
        Some("a label is empty; remove the extra dot, or fill in what is missing".into())
    } else {
        let stray = rest.chars().find(|c| !is_allowed(*c))?;
        Some(format!("{} cannot be part of a DNS name; remove it", quoted(&stray.to_string())))
    }
}

fn is_host(target: &str) -> bool {
    let host = target.strip_suffix('.').unwrap_or(target);
    // A mistyped address would otherwise pass for a name.
    name_fault(host).is_none() && !host.rsplit('.').take(2).all(|label| label.starts_with(|c: char| c.is_ascii_digit()))
}

/// Whether it is so many 16-bit numbers, and then a host or a lone dot.
fn is_numbered_host(target: &str, numbers: usize) -> bool {
    let words: Vec<&str> = target.split_whitespace().collect();
    words.split_last().is_some_and(|(host, before)| {
        before.len() == numbers
            && before.iter().all(|word| word.parse::<u16>().is_ok())
            && (*host == "." || is_host(host))
    })
}

/// What is wrong with the targets, and the fix. An alias has a host in place of an address.
pub fn target_fault(record_type: &str, targets: &[String], is_alias: bool) -> Option<String> {
    let (is_sound, form): (fn(&str) -> bool, &str) = match record_type {
        "A" | "AAAA" if is_alias => (|target| !target.ends_with('.') && !target.is_empty(), "a name with no final dot"),
        "A" => (|target| target.parse::<Ipv4Addr>().is_ok(), "an IPv4 address"),
        "AAAA" => (|target| target.parse::<Ipv6Addr>().is_ok(), "an IPv6 address"),
        "CNAME" | "DNAME" | "NS" | "PTR" => (is_host, "an address or a host name"),
        "MX" => (|target| is_numbered_host(target, 1), "like 10 mail.example.com"),
        "SRV" => (|target| is_numbered_host(target, 3) && target.ends_with('.'), "like 10 5 443 host.example.com."),
        "NAPTR" => (|target| target.ends_with('.'), "a rule that ends with a dot"),
        _ => (|target| !target.contains(['\n', '\r']), "on one line"),
    };
    if targets.is_empty() {
        return Some("it has no target; give one".into());
    }
    let wrong = targets.iter().find(|target| !is_sound(target))?;
    Some(format!("the target {} is not {form}; correct it", quoted(wrong)))
}

/// The same for an entry of a DNSEndpoint. One without targets may yet get default ones.
pub(super) fn endpoint_fault(endpoint: &Value) -> Option<String> {
    let targets: Vec<String> = serde_json::from_value(endpoint["targets"].clone()).unwrap_or_default();
    let mut options = endpoint["providerSpecific"].as_array().into_iter().flatten();
    let is_alias = options.any(|option| option["name"] == "alias" && option["value"] == "true");
    target_fault(endpoint["recordType"].as_str()?, &targets, is_alias).filter(|_| !targets.is_empty())
}
