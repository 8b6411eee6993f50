//! Merging the records of several objects for one name, as external-dns does when they carry no stamps.

use std::collections::BTreeSet;

use super::Notes;
use crate::{dialect::Dialect, gate::endpoint::Endpoint, names::namespace_of};

/// The part of a source's label that stands for its kind of source. Traefik's has three kinds of object.
fn family(record: &Endpoint) -> Option<&str> {
    let kind = record.source()?.split('/').next()?;
    Some(if kind.starts_with("ingressroute") { "ingressroute" } else { kind })
}

fn joins(dialect: Dialect, first: &Endpoint, second: &Endpoint) -> bool {
    if first.record_type != second.record_type || first.set() != second.set() {
        return false;
    }
    let adds_targets = family(first) == family(second) && !["CNAME", "DNAME"].contains(&first.record_type.as_str());
    first.targets == second.targets
        || (adds_targets && (family(first) == Some("service") || (dialect == Dialect::V022 && first.ttl == second.ttl)))
}

/// `asks` are all for `name`. The first of those that are merged gives its source to the record.
pub(super) fn merge(dialect: Dialect, name: &str, asks: Vec<Endpoint>, notes: &mut Notes) -> Vec<Endpoint> {
    if asks.len() < 2 {
        return asks;
    }
    if asks.iter().filter_map(|ask| namespace_of(ask.source()?)).collect::<BTreeSet<_>>().len() > 1 {
        notes.shared.insert(name.into());
    }
    let mut records = Vec::<Endpoint>::new();
    for ask in asks {
        let Some(record) = records.iter_mut().find(|record| joins(dialect, record, &ask)) else {
            records.push(ask);
            continue;
        };
        if let Some((first, second)) = record.source().zip(ask.source()).filter(|(first, second)| first != second) {
            let others = notes.merged.entry((name.into(), first.into())).or_default();
            others.extend((others.last().is_none_or(|last| last != second)).then(|| second.to_owned()));
        }
        let targets: BTreeSet<String> = record.targets.take().into_iter().chain(ask.targets).flatten().collect();
        record.targets = Some(targets.into_iter().collect());
    }
    records
}
