//! The records under `_share.` of a shared name: each member's claims, and evictions. docs/sharing.md has their format.
//!
//! In the zone a claim is a TXT record. To the planner it is the member's own A or AAAA record of the name, in a set of
//! its own, so that holds, limits, pins and the history apply to it as to any record.

use std::net::IpAddr;

use itertools::Itertools;

use super::{Endpoint, ProviderOption, Request, SOURCE, Zone, value};
use crate::syntax::digest::digest;

/// The source in the ownership record of a shared name's record, which copies claims.
pub const UNION: &str = "shared";
pub const MOST_BYTES: usize = 2000;
const SET: &str = "share:";
const DRAINED: &str = "share/drained";
const LABEL: &str = "_share.";
const WILDCARD: &str = "_wildcard.";
const VERSION: &str = "external-dns-share=1";
const EVICTED: &str = "evicted";

/// For a name under `_share.`, its first labels and the shared name.
pub fn split(name: &str) -> Option<(&str, String)> {
    let (head, rest) = name.split_once(LABEL).filter(|(head, _)| head.is_empty() || head.ends_with('.'))?;
    Some(head.strip_suffix(WILDCARD).map_or_else(|| (head, rest.into()), |head| (head, format!("*.{rest}"))))
}

fn member_label(owner: &str) -> String {
    digest(owner)[..10].to_owned()
}

fn name_of(kind: &str, owner: &str, name: &str) -> String {
    let (wildcard, rest) = name.strip_prefix("*.").map_or(("", name), |parent| (WILDCARD, parent));
    format!("{}-{}.{wildcard}{LABEL}{rest}", kind.to_ascii_lowercase(), member_label(owner))
}

/// Whether a record under `_share.` stands where one of this member's would.
pub fn is_at_place_of(record: &Endpoint, owner: &str) -> bool {
    split(&record.name()).is_some_and(|(head, _)| head.contains(&member_label(owner)))
}

pub fn eviction(name: &str, owner: &str) -> Endpoint {
    Endpoint::new(&name_of(EVICTED, owner, name), "TXT", &format!("{VERSION},{EVICTED}={owner}"))
}

fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.split(',').find_map(|field| field.strip_prefix(key)?.strip_prefix('='))
}

/// The member that this record evicts.
pub fn evicted_by(record: &Endpoint) -> Option<String> {
    let text = value::canonical("TXT", record.targets.first()?);
    let owner = field(&text, EVICTED)?;
    let sound = eviction(&split(&record.name())?.1, owner);
    (sound.key() == record.key() && sound.has_targets_of(record)).then(|| owner.into())
}

impl Endpoint {
    /// The owner id, if this is a claim.
    pub fn member(&self) -> Option<&str> {
        self.set_identifier.strip_prefix(SET)
    }

    /// The set identifier that its object asks for.
    pub fn asked_set(&self) -> &str {
        if self.member().is_some() { "" } else { &self.set_identifier }
    }

    /// Whether it is of the kind that members add up.
    pub fn is_plain_address(&self) -> bool {
        ["A", "AAAA"].contains(&self.record_type.as_str()) && self.set_identifier.is_empty() && !self.is_alias()
    }

    pub fn is_drained(&self) -> bool {
        self.option(DRAINED).is_some()
    }

    pub fn as_claim(&self, owner: &str, is_drained: bool) -> Self {
        let options = is_drained.then(|| ProviderOption { name: DRAINED.into(), value: "true".into() });
        Self { set_identifier: format!("{SET}{owner}"), options: Vec::from_iter(options), ..self.clone() }
    }
}

/// The TXT record of a claim.
pub fn encode(claim: &Endpoint, with_source: bool) -> Endpoint {
    let owner = claim.member().unwrap_or_default();
    let fields = [
        Some(format!("{VERSION},owner={owner},addresses={}", claim.values().iter().join("+"))),
        claim.is_drained().then(|| "drained=true".into()),
        claim.source().filter(|_| with_source).map(|source| format!("{SOURCE}={source}")),
    ];
    let name = name_of(&claim.record_type, owner, &claim.name());
    Endpoint { ttl: claim.ttl, ..Endpoint::new(&name, "TXT", &fields.into_iter().flatten().join(",")) }
}

/// Only what [`encode`] makes is a claim. Anything else may mean something that this release does not know.
pub fn decode(record: &Endpoint) -> Option<Endpoint> {
    let ([text], (_, name)) = (&*record.targets, split(&record.name())?) else { return None };
    let text = Some(value::canonical("TXT", text)).filter(|text| text.len() <= MOST_BYTES)?;
    let addresses: Vec<IpAddr> = field(&text, "addresses")?.split('+').map(str::parse).try_collect().ok()?;
    let record_type = if addresses.iter().map(IpAddr::is_ipv4).all_equal_value().ok()? { "A" } else { "AAAA" };
    let targets = addresses.iter().map(IpAddr::to_string).collect();
    let plain = Endpoint { targets, ttl: record.ttl, ..Endpoint::new(&name, record_type, "") };
    let claim = plain.as_claim(field(&text, "owner")?, field(&text, "drained").is_some());
    let claim = field(&text, SOURCE).into_iter().fold(claim, |claim, source| claim.with_label(SOURCE, source));
    let sound = encode(&claim, true);
    (sound.key() == record.key() && sound.has_targets_of(record)).then_some(claim)
}

impl Request {
    /// With each claim as its TXT record. A new one takes the place of a damaged one.
    pub fn with_claims_encoded(mut self, zone: &Zone, with_source: bool) -> Self {
        let is_claim = |record: &&mut Endpoint| record.member().is_some();
        for old in self.update_old.iter_mut().chain(&mut self.delete).filter(is_claim) {
            let stored = zone.find(old).and_then(|row| row.stored.as_deref()).cloned();
            *old = stored.unwrap_or_else(|| encode(old, with_source));
        }
        self.update_new.iter_mut().filter(is_claim).for_each(|new| *new = encode(new, with_source));
        for new in self.create.extract_if(.., |record| record.member().is_some()).collect_vec() {
            let new = encode(&new, with_source);
            match zone.find(&new) {
                Some(damaged) => self.update(damaged.record.clone(), new),
                None => self.create.push(new),
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_format() {
        let record = Endpoint {
            targets: ["192.0.2.2".into(), "192.0.2.1".into()].into(),
            ..Endpoint::new("*.example.com", "A", "")
        };
        let stored = encode(&record.with_label(SOURCE, "ingress/a/b").as_claim("blue", true), true);
        assert_eq!(stored.dns_name, "a-16477688c0._wildcard._share.example.com");
        let text = "external-dns-share=1,owner=blue,addresses=192.0.2.1+192.0.2.2,drained=true,resource=ingress/a/b";
        assert_eq!(*stored.targets, [text]);
        let claim = decode(&Endpoint { targets: [format!("\"{text}\"")].into(), ..stored.clone() }).unwrap();
        assert_eq!((claim.name().as_str(), claim.member(), claim.is_drained()), ("*.example.com", Some("blue"), true));
        for (sound, damaged) in
            [("=1,", "=2,"), ("blue", "green"), ("192.0.2.2", "::1"), (",drained", ",more=1,drained")]
        {
            assert_eq!(decode(&Endpoint { targets: [text.replace(sound, damaged)].into(), ..stored.clone() }), None);
        }
        let evicted = eviction("app.example.com", "blue");
        assert_eq!(evicted.dns_name, "evicted-16477688c0._share.app.example.com");
        assert_eq!(
            (evicted.value().as_str(), evicted_by(&evicted)),
            ("TXT external-dns-share=1,evicted=blue", Some("blue".into()))
        );
    }
}
