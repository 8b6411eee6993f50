//! Which TXT record marks which record as owned.

use std::collections::HashSet;

use super::endpoint::{Endpoint, Key};
use crate::resource::gate::GateSettings;

const TYPE_PLACEHOLDER: &str = "%{record_type}";

/// The name of the ownership record for a name and type. An empty type gives the form from before v0.12.
pub fn txt_name(settings: &GateSettings, name: &str, record_type: &str) -> String {
    let (prefix, record_type) = (settings.txt_prefix.to_lowercase(), record_type.to_lowercase());
    let name = match name.strip_prefix("*.").filter(|_| !settings.wildcard_replacement.is_empty()) {
        Some(parent) => format!("{}.{parent}", settings.wildcard_replacement.to_lowercase()),
        None => name.to_owned(),
    };
    if prefix.contains(TYPE_PLACEHOLDER) || record_type.is_empty() {
        prefix.replace(TYPE_PLACEHOLDER, &record_type) + &name
    } else {
        format!("{prefix}{record_type}-{name}")
    }
}

/// The labels in an ownership record of a listing.
fn marks(record: &Endpoint) -> Option<impl Iterator<Item = &str>> {
    let text = record.targets().first().filter(|_| record.record_type == "TXT")?.trim_matches('"');
    text.split(',').any(|mark| mark == "heritage=external-dns").then(|| text.split(','))
}

/// The records of a listing that are this gate's, less their ownership records.
pub fn owned(settings: &GateSettings, listing: &[Endpoint]) -> HashSet<Key> {
    let ours = format!("external-dns/owner={}", settings.owner);
    let marked = listing.iter().filter(|record| marks(record).is_some_and(|mut marks| marks.any(|mark| mark == ours)));
    let marked: HashSet<_> = marked.map(Endpoint::key).collect();
    let is_owned = |record: &&Endpoint| {
        let (name, record_type, set) = record.key();
        // Before v0.22, a Route 53 alias was marked as a CNAME.
        let older: &[&str] = match record_type.as_str() {
            "A" => &["", "CNAME"],
            "AAAA" => &[],
            _ => &[""],
        };
        let mut types = [record_type.as_str()].into_iter().chain(older.iter().copied());
        types.any(|kind| marked.contains(&(txt_name(settings, &name, kind), "TXT".into(), set.clone())))
    };
    listing.iter().filter(|record| marks(record).is_none()).filter(is_owned).map(Endpoint::key).collect()
}
