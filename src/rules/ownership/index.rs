//! Finding the claims that overlap one, without comparing it with all of them.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use super::Claim;
use crate::resource::providers::ProviderType;

impl Claim {
    /// Index keys. Names and ids are reversed, so that of two which overlap, one key is a prefix of the other.
    fn keys(&self, axis: Axis) -> Vec<String> {
        let reversed = |text: &String| text.chars().rev().collect::<String>();
        let tails: Vec<String> = match axis {
            Axis::Names => self.included.iter().map(|name| reversed(name) + ".").collect(),
            Axis::Zones => self.zones.iter().map(reversed).collect(),
        };
        if tails.is_empty() { vec![String::new()] } else { tails }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Axis {
    Names,
    Zones,
}

/// The claims of all resources. A look-up costs what is near the claim, however many resources there are.
#[derive(Debug, Default)]
pub struct Claims {
    /// With each resource's creation time. Boxed, as up to half of a table is spare.
    by_resource: HashMap<Arc<str>, (i64, Box<Claim>)>,
    by_owner: HashMap<String, Holders>,
    /// The few that overlap claims of any owner.
    sweepers: BTreeSet<Arc<str>>,
}

/// Nearly every owner id has one holder, which needs no index.
#[derive(Debug)]
enum Holders {
    One(Arc<str>),
    Many(Box<Index>),
}

#[derive(Debug, Default)]
struct Index {
    entries: BTreeSet<(Axis, String, Arc<str>)>,
    /// How many entries there are of each provider. Zone ids of different providers cannot be compared.
    providers: HashMap<ProviderType, usize>,
}

impl Index {
    fn entries(name: &Arc<str>, claim: &Claim) -> impl Iterator<Item = (Axis, String, Arc<str>)> {
        [Axis::Names, Axis::Zones]
            .into_iter()
            .flat_map(move |axis| claim.keys(axis).into_iter().map(move |key| (axis, key, name.clone())))
    }

    fn add(&mut self, name: &Arc<str>, claim: &Claim) {
        self.entries.extend(Self::entries(name, claim));
        *self.providers.entry(claim.provider).or_default() += 1;
    }

    fn remove(&mut self, name: &Arc<str>, claim: &Claim) {
        for entry in Self::entries(name, claim) {
            self.entries.remove(&entry);
        }
        self.providers.entry(claim.provider).and_modify(|count| *count -= 1);
        self.providers.retain(|_, count| *count > 0);
    }

    /// The holders whose key on `axis` is a prefix of one of the claim's, or has one as its prefix.
    fn near(&self, claim: &Claim, axis: Axis) -> impl Iterator<Item = &Arc<str>> {
        let probes = claim.keys(axis).into_iter().flat_map(|key| {
            let mut probes: Vec<_> = key.char_indices().map(|(end, _)| (key[..end].to_owned(), true)).collect();
            probes.push((key, false));
            probes
        });
        probes.flat_map(move |(probe, whole)| {
            self.entries
                .range((axis, probe.clone(), Arc::from(""))..)
                .take_while(move |(a, key, _)| {
                    *a == axis && if whole { *key == probe } else { key.starts_with(&probe) }
                })
                .map(|(_, _, name)| name)
        })
    }

    /// Each axis yields every overlap and more, so the one that runs out first is enough.
    fn candidates(&self, claim: &Claim) -> Vec<&Arc<str>> {
        let zones_compare =
            claim.builtin.is_none() && self.providers.keys().all(|provider| *provider == claim.provider);
        let mut by_zones = self.near(claim, Axis::Zones);
        let (mut names, mut zones) = (Vec::new(), Vec::new());
        for name in self.near(claim, Axis::Names) {
            names.push(name);
            match by_zones.next() {
                Some(name) => zones.push(name),
                None if zones_compare => return zones,
                None => {}
            }
        }
        names
    }
}

impl Claims {
    pub fn insert(&mut self, name: &str, created: i64, claim: Claim) {
        self.remove(name);
        let name: Arc<str> = name.into();
        let holders = match self.by_owner.remove(&claim.owner) {
            None => Holders::One(name.clone()),
            Some(holders) => {
                let mut index = match holders {
                    Holders::Many(index) => index,
                    Holders::One(first) => {
                        let mut index = Box::<Index>::default();
                        index.add(&first, &self.by_resource[&first].1);
                        index
                    }
                };
                index.add(&name, &claim);
                Holders::Many(index)
            }
        };
        self.by_owner.insert(claim.owner.clone(), holders);
        self.sweepers.extend(claim.sweeps().then(|| name.clone()));
        self.by_resource.insert(name, (created, Box::new(claim)));
    }

    pub fn remove(&mut self, name: &str) {
        let Some((name, (_, claim))) = self.by_resource.remove_entry(name) else { return };
        self.sweepers.remove(&name);
        if let Some(Holders::Many(index)) = self.by_owner.get_mut(&claim.owner) {
            index.remove(&name, &claim);
            if !index.entries.is_empty() {
                return;
            }
        }
        self.by_owner.remove(&claim.owner);
    }

    /// The other resources that `claim` overlaps, oldest first, each with its creation time.
    pub fn rivals(&self, name: &str, claim: &Claim) -> Vec<(i64, Arc<str>)> {
        let candidates = match self.by_owner.get(&claim.owner) {
            _ if claim.sweeps() => self.by_resource.keys().collect(),
            None => Vec::new(),
            Some(Holders::One(only)) => vec![only],
            Some(Holders::Many(index)) => index.candidates(claim),
        };
        let mut rivals: Vec<_> = candidates
            .into_iter()
            .chain(&self.sweepers)
            .filter(|other| other.as_ref() != name)
            .filter_map(|other| self.by_resource.get_key_value(other))
            .filter(|(_, (_, theirs))| theirs.overlaps(claim))
            .map(|(other, (created, _))| (*created, other.clone()))
            .collect();
        rivals.sort();
        rivals.dedup();
        rivals
    }

    pub fn sweeps(&self, name: &str) -> bool {
        self.sweepers.contains(name)
    }

    /// The rivals of a stored resource.
    pub fn rivals_of(&self, name: &str) -> Vec<(i64, Arc<str>)> {
        self.by_resource.get(name).map(|(_, claim)| self.rivals(name, claim)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::{super::tests::claim, *};

    #[test]
    fn the_index_agrees_with_comparing_every_pair() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut claims, mut all) = (Claims::default(), HashMap::new());
        for _ in 0..3000 {
            let mut some =
                |from: &[&'static str]| (0..rng.usize(..3)).map(|_| from[rng.usize(..from.len())]).collect::<Vec<_>>();
            let domains = ["com", "a.com", "b.a.com", "ba.com", "org", "c.org"];
            let (zones, included, excluded) = (some(&["1", "21", "2", "32"]), some(&domains), some(&domains[2..]));
            let provider = if rng.u8(..20) == 0 { ProviderType::Infoblox } else { ProviderType::AWS };
            let (name, mut claim) = (rng.u8(..8).to_string(), claim(provider, &zones, &included, &excluded));
            if rng.u8(..10) == 0 {
                (claim.owner, claim.unmarked) = ("other".into(), Some(super::super::Unmarked::Sweeps));
            }

            let found: BTreeSet<_> = claims.rivals(&name, &claim).iter().map(|(_, name)| name.to_string()).collect();
            let overlapping = all.iter().filter(|(other, theirs)| **other != name && claim.overlaps(theirs));
            assert_eq!(found, overlapping.map(|(other, _)| String::clone(other)).collect());
            if rng.bool() {
                claims.remove(&name);
                all.remove(&name);
            } else {
                claims.insert(&name, 0, claim.clone());
                all.insert(name, claim);
            }
        }
    }

    #[test]
    fn a_look_up_ignores_holders_of_other_zones_or_domains() {
        let mut index = Index::default();
        for i in 0..1000 {
            index.add(
                &format!("r{i}").into(),
                &claim(ProviderType::AWS, &[&format!("Z{i}")], &[&format!("d{i}.com")], &[]),
            );
        }
        assert_eq!(index.candidates(&claim(ProviderType::AWS, &["Z7"], &[], &[])).len(), 1);
        assert_eq!(index.candidates(&claim(ProviderType::AWS, &[], &["x.d7.com"], &[])).len(), 1);
    }
}
