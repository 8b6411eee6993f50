//! Which zones the provider has, as far as it tells or its listings show, and which names they answer for.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Config, Verdict};
use crate::{
    gate::model::{Endpoint, Registry, Row, Zone},
    names::ancestry,
    resource::{NameReason, domains::covers, providers::Zones},
};

/// The most domains that a gate reports to the others. More are shortened until they are so few.
const MOST_REPORTED: usize = 100;

fn parent(name: &str) -> &str {
    name.split_once('.').map_or("", |(_, parent)| parent)
}

/// Such as `example.net`, for `ns1.example.net`.
fn server_domains(servers: &Endpoint) -> BTreeSet<String> {
    servers.values().iter().map(|server| server.rsplit('.').take(2).join(".")).collect()
}

/// The names with NS records, less those that delegate to other servers than the zone above them has.
fn apexes(zone: &Zone) -> Vec<String> {
    let with_servers = zone.rows().iter().filter(|row| row.record.record_type == "NS");
    let apexes = with_servers.filter(|row| {
        let top = ancestry(row.name()).filter_map(|name| zone.servers(name)).last();
        top.is_none_or(|top| !server_domains(top).is_disjoint(&server_domains(&row.record)))
    });
    apexes.map(|row| row.name().to_owned()).dedup().collect()
}

impl Config {
    /// After a listing that differs from the last.
    pub fn learn_zones(&mut self, zone: &Zone) {
        if self.provider.zones == Zones::ByNameServers {
            let mut apexes = apexes(zone);
            // A filter of the provider's may hide an apex, and then the list would leave its zone out.
            let is_whole = zone.rows().iter().all(|row| apexes.iter().any(|apex| covers(apex, row.name())));
            apexes.retain(|_| is_whole);
            self.filter.set_zones(apexes);
        }
    }

    pub fn lists_own_servers(&self) -> bool {
        !matches!(self.provider.zones, Zones::Unnamed { .. })
    }

    /// For a record that was made while its ownership record was dropped.
    pub fn learn_apex(&mut self, name: &str, zone: &Zone) {
        if self.filter.zones.is_empty() && !zone.shows_zone_of(parent(name)) {
            self.apexes.insert(name.into());
        }
    }

    /// Whether a write of this name may well be dropped, because no zone holds it.
    pub fn may_lack_zone(&self, name: &str, zone: &Zone) -> bool {
        self.filter.zones.is_empty() && !zone.shows_zone_of(name)
    }

    /// Whether a zone would hold an ownership record of this name, for a record that it holds.
    pub(super) fn has_zone_for_ownership(&self, ownership: &str, record: &Endpoint, zone: &Zone) -> bool {
        if !self.filter.zones.is_empty() {
            return self.filter.has_zone_for(ownership);
        }
        let name = record.name();
        let is_top =
            || zone.servers(&name).is_some() && !ancestry(&name).skip(1).any(|above| zone.servers(above).is_some());
        let is_apex = self.apexes.contains(&name)
            || (self.lists_own_servers() && is_top())
            || zone
                .ownership_row(&Registry::fallback_name(&name, &record.record_type), &record.set_identifier)
                .is_some();
        covers(&name, ownership) || !is_apex
    }

    /// What the resource's other gates are told: the zones, or else domains that lie in them.
    pub fn reported_zones(&self, zone: &Zone) -> Vec<String> {
        if !self.filter.zones.is_empty() {
            return self.filter.zones.clone();
        }
        let owned = zone.owned().filter(|_| !self.registry.has_records()).map(Row::name);
        let mut domains: BTreeSet<&str> = zone.domains().chain(owned).collect();
        for labels in (1..8).rev() {
            domains = domains
                .iter()
                .copied()
                .filter(|own| !ancestry(own).skip(1).any(|above| domains.contains(above)))
                .collect();
            if domains.len() <= MOST_REPORTED {
                break;
            }
            domains =
                domains.iter().filter_map(|own| ancestry(own).find(|end| end.split('.').count() <= labels)).collect();
        }
        domains.into_iter().map(String::from).collect()
    }
}

/// The NS and DNAME records that keep a zone from answering for the names below them.
pub(super) struct Cuts<'a> {
    config: &'a Config,
    zone: &'a Zone,
    names: BTreeSet<&'a str>,
}

impl<'a> Cuts<'a> {
    pub fn new(config: &'a Config, zone: &'a Zone) -> Self {
        let is_delegation = |name: &str, servers: &Endpoint| {
            !config.filter.zones.iter().any(|apex| apex == name)
                && match config.provider.zones {
                    Zones::Named | Zones::ByNameServers => !config.filter.zones.is_empty(),
                    Zones::Unnamed { own_servers } => {
                        !servers.values().iter().any(|server| own_servers.iter().any(|own| covers(own, server)))
                    }
                    Zones::Unknown => false,
                }
        };
        let cuts = zone.rows().iter().filter(|row| match row.record.record_type.as_str() {
            "NS" => is_delegation(row.name(), &row.record),
            other => other == "DNAME",
        });
        Self { config, zone, names: cuts.map(Row::name).collect() }
    }

    /// Why DNS will not answer with a record that the zone holds.
    pub fn occlusion(&self, record: &Endpoint) -> Option<Verdict> {
        let name = record.dns_name.as_str();
        let apex = self.config.filter.zones.iter().filter(|apex| covers(apex, name)).map(String::len).max();
        let mut within_zone = ancestry(name).take_while(|above| !self.names.is_empty() && Some(above.len()) >= apex);
        let cause = within_zone.find_map(|above| {
            self.names.get(above)?;
            match self.zone.servers(above).filter(|_| Some(above.len()) != apex) {
                // The address of a delegated server is glue, which the zone does give out.
                Some(servers) if servers.values().contains(name) || (above == name && record.record_type == "NS") => {
                    None
                }
                Some(_) => {
                    Some(format!("{above} is delegated to other servers; publish it there, or use another name"))
                }
                None => (above != name)
                    .then(|| format!("a DNAME at {above} redirects every name below it; use another name")),
            }
        });
        Some((NameReason::Occluded, format!("the zone has it, but DNS will not answer with it, as {}", cause?)))
    }
}
