//! Merging the records of several objects for one name, as external-dns does when they carry no stamps.

use std::{borrow::Cow, collections::BTreeSet};

use super::wanted::Ask;
use crate::{dialect::Dialect, gate::model::Endpoint};

/// A record that one or more objects ask for.
pub(super) struct Candidate<'a> {
    pub record: Cow<'a, Endpoint>,
    /// The objects besides the one in its label.
    pub other_sources: Vec<&'a str>,
}

/// The part of a source's label that stands for its kind of source. Traefik's has three kinds of object.
fn family(record: &Endpoint) -> Option<&str> {
    let kind = record.source()?.split('/').next()?;
    Some(if kind.starts_with("ingressroute") { "ingressroute" } else { kind })
}

fn joins(dialect: Dialect, first: &Endpoint, second: &Endpoint) -> bool {
    let has_one_target = first.has_one_target() || second.has_one_target();
    let adds_targets = family(first) == family(second)
        && !has_one_target
        && (family(first) == Some("service") || (dialect == Dialect::V022 && first.ttl == second.ttl));
    first.has_key_of(second) && (first.targets == second.targets || adds_targets)
}

/// `asks` are all for one name. The first of those that are merged gives its source to the record.
pub(super) fn merge<'a>(dialect: Dialect, asks: &[&'a Ask]) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::<Candidate<'a>>::with_capacity(1);
    for Ask { record, .. } in asks {
        let Some(candidate) = candidates.iter_mut().find(|candidate| joins(dialect, &candidate.record, record)) else {
            candidates.push(Candidate { record: Cow::Borrowed(record), other_sources: Vec::new() });
            continue;
        };
        let is_new =
            |source: &&str| candidate.record.source() != Some(source) && !candidate.other_sources.contains(source);
        candidate.other_sources.extend(record.source().filter(is_new));
        if candidate.record.targets != record.targets {
            let targets: BTreeSet<String> = candidate.record.targets.iter().chain(&record.targets).cloned().collect();
            candidate.record.to_mut().targets = targets.into_iter().collect();
        }
    }
    candidates
}
