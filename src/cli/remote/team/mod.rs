//! What a team can learn with rights in its own namespace alone, which is what its `DNSReport`s say.

mod dns;
pub mod wait;

use std::collections::HashMap;

use serde::Serialize;

use super::{
    cluster::Cluster,
    error::{Error, Right},
};
use crate::{
    gate::io::read_reports,
    resource::{NameReason, NameState, dns_report::DnsReport},
};

/// A state, with the resource that tells it.
#[derive(Clone, Serialize)]
pub struct Told {
    pub resource: String,
    #[serde(flatten)]
    pub state: NameState,
}

pub async fn reports(cluster: &Cluster, namespace: &str) -> Result<Vec<DnsReport>, Error> {
    let reports = read_reports(&cluster.client, namespace).await;
    reports.map_err(|error| Right::ReadNamespace(namespace.into()).explain(&error))?.ok_or(Error::NoReports)
}

/// In the order of their names.
pub fn states(reports: &[DnsReport]) -> Vec<Told> {
    let all = reports
        .iter()
        .flat_map(|report| report.status.records.iter().map(move |state| (&report.status.resource, state)));
    let mut states: Vec<Told> =
        all.map(|(resource, state)| Told { resource: resource.clone(), state: state.clone() }).collect();
    states
        .sort_by_cached_key(|Told { state, .. }| (state.name.clone(), state.record_type.clone(), state.source.clone()));
    states
}

/// How little a resource has to do with a name that has this state. Only the nearest resources are of interest.
pub fn distance(reason: NameReason) -> u8 {
    match reason {
        NameReason::OutsideDomains | NameReason::NoZone => 3,
        NameReason::Filtered | NameReason::OutsideScope => 2,
        other => other.may_be_for_another().into(),
    }
}

/// Takes out what resources say of an object's name that another resource has more to do with.
pub fn drop_bystanders(states: &mut Vec<Told>) {
    let key = |state: &NameState| (state.name.clone(), state.source.clone());
    let mut nearest = HashMap::<_, (u8, String)>::new();
    for Told { resource, state } in states.iter() {
        let own = (distance(state.reason), resource.clone());
        nearest.entry(key(state)).and_modify(|least| *least = own.clone().min(least.clone())).or_insert(own);
    }
    states.retain(|Told { resource, state }| {
        nearest.get(&key(state)).is_some_and(|(least, teller)| distance(state.reason) == *least || teller == resource)
    });
}
