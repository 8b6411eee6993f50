//! Two operands with one owner id over the same names delete each other's records. This finds such pairs.

mod index;

pub use index::Claims;
use serde::{Deserialize, Serialize};

use crate::resource::{
    RegistryType, Spec,
    domains::{FilterType, Side, covers},
    providers::{
        ProviderType, Server,
        builtin::{Builtin, Entry},
    },
};

/// The records that a resource may touch. What cannot be told, such as the reach of a pattern, counts as everything.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq, Eq)]
pub struct Claim {
    pub owner: String,
    provider: ProviderType,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    server: Option<Server>,
    /// Empty for every zone.
    zones: Vec<String>,
    /// `Some(true)` for public zones only.
    public: Option<bool>,
    /// Empty for every name.
    included: Vec<String>,
    excluded: Vec<String>,
    /// A gated dry run touches nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_reads: bool,
    /// The name of a Builtin provider.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    builtin: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unmarked: Option<Unmarked>,
}

/// With the registry None, the owner id means nothing.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq)]
enum Unmarked {
    DeletesNothing,
    Sweeps,
}

impl Claim {
    pub fn of(name: &str, spec: &Spec) -> Self {
        let include = Side::of(spec, FilterType::Include);
        let block = spec.provider.block();
        let included =
            if include.is_empty() || !include.patterns.is_empty() { block.served_zones() } else { include.names };
        let mut zones = spec.zone_ids();
        if zones.iter().any(|id| block.is_zone_alias(id)) {
            zones.clear();
        }
        Self {
            owner: spec.owner_id(name).into_owned(),
            provider: spec.provider.kind,
            server: block.server(),
            zones: zones.into_iter().map(str::to_owned).collect(),
            public: block.public_zones(),
            included: included.iter().map(|name| name.trim_start_matches('.').to_owned()).collect(),
            excluded: Side::of(spec, FilterType::Exclude).names,
            only_reads: spec.cannot_write(),
            builtin: spec.provider.builtin_block().map(Builtin::name),
            unmarked: (spec.registry_kind() == RegistryType::None)
                .then(|| if spec.sweeps() { Unmarked::Sweeps } else { Unmarked::DeletesNothing }),
        }
    }

    /// Whether it deletes the records of every owner.
    pub fn sweeps(&self) -> bool {
        self.unmarked == Some(Unmarked::Sweeps)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let deletes_others = if self.sweeps() || other.sweeps() {
            // No other owner id would get round this refusal, so it takes more than a doubt about the server.
            self.has_provider_of(other) && self.provider != ProviderType::Webhook
        } else {
            self.owner == other.owner && self.unmarked.is_none() && other.unmarked.is_none()
        };
        deletes_others && !self.only_reads && !other.only_reads && self.shares_zones(other) && self.shares_names(other)
    }

    fn has_provider_of(&self, other: &Self) -> bool {
        self.provider == other.provider && self.builtin == other.builtin
    }

    fn is_hosted(&self) -> bool {
        self.builtin.as_deref().map_or(self.provider.traits(), |name| &Entry::named(name).traits).hosted
    }

    fn shares_zones(&self, other: &Self) -> bool {
        if !self.has_provider_of(other) {
            // RFC2136, PowerDNS or a webhook can be a second door to the same server.
            return !(self.is_hosted() && other.is_hosted());
        }
        let related = |a: &String| other.zones.iter().any(|b| a.ends_with(b.as_str()) || b.ends_with(a.as_str()));
        self.server.as_ref().zip(other.server.as_ref()).is_none_or(|(a, b)| a.may_be(b))
            && self.public.zip(other.public).is_none_or(|(a, b)| a == b)
            && (self.zones.is_empty() || other.zones.is_empty() || self.zones.iter().any(related))
    }

    fn shares_names(&self, other: &Self) -> bool {
        let reaches = |claim: &Self, name: &str| {
            (claim.included.is_empty() || claim.included.iter().any(|filter| covers(filter, name)))
                && !claim.excluded.iter().any(|filter| covers(filter, name))
        };
        (self.included.is_empty() && other.included.is_empty())
            || self.included.iter().chain(&other.included).any(|name| reaches(self, name) && reaches(other, name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    pub(super) fn claim(provider: ProviderType, zones: &[&str], included: &[&str], excluded: &[&str]) -> Claim {
        let owned = |items: &[&str]| items.iter().map(|&item| item.to_owned()).collect();
        let (zones, included, excluded) = (owned(zones), owned(included), owned(excluded));
        Claim {
            owner: "shared".into(),
            provider,
            server: None,
            zones,
            public: None,
            included,
            excluded,
            only_reads: false,
            builtin: None,
            unmarked: None,
        }
    }

    #[test]
    fn without_a_registry_only_a_sweep_clashes_and_with_any_owner() {
        use ProviderType::{AWS, Builtin, Webhook};
        let of = |provider, owner: &str, unmarked| Claim {
            owner: owner.into(),
            unmarked,
            ..claim(provider, &[], &["a.com"], &[])
        };
        let named = |name: &str, unmarked| Claim { builtin: Some(name.into()), ..of(Builtin, "a", unmarked) };
        let (sweeps, keeps) = (Some(Unmarked::Sweeps), Some(Unmarked::DeletesNothing));
        for (first, second, overlaps) in [
            (of(AWS, "a", sweeps), of(AWS, "b", None), true),
            (of(AWS, "a", sweeps), of(AWS, "b", keeps), true),
            (of(AWS, "a", sweeps), claim(AWS, &[], &["b.com"], &[]), false),
            (of(AWS, "a", keeps), of(AWS, "a", None), false),
            (of(Webhook, "a", sweeps), of(Webhook, "b", None), false),
            (named("pihole", sweeps), of(AWS, "a", None), false),
            (named("pihole", sweeps), named("pihole", keeps), true),
            (named("linode", None), named("civo", None), false),
            (named("coredns", None), named("skydns", None), true),
        ] {
            assert_eq!(
                (first.overlaps(&second), second.overlaps(&first)),
                (overlaps, overlaps),
                "{first:?} {second:?}"
            );
        }
    }

    #[test]
    fn overlap_follows_zones_names_and_providers() {
        use ProviderType::{AWS, GCP, Webhook};
        let first = claim(GCP, &["prod"], &["example.com"], &["own.example.com"]);
        for (second, overlaps) in [
            (claim(GCP, &[], &[], &[]), true),
            (claim(GCP, &["non-prod"], &["a.example.com"], &[]), true),
            (claim(GCP, &["test"], &["example.com"], &[]), false),
            (claim(GCP, &[], &["notexample.com"], &[]), false),
            (claim(GCP, &[], &["a.own.example.com"], &[]), false),
            (claim(GCP, &[], &[], &["example.com"]), false),
            (claim(AWS, &[], &["example.com"], &[]), false),
            (claim(Webhook, &[], &["com"], &[]), true),
        ] {
            assert_eq!((first.overlaps(&second), second.overlaps(&first)), (overlaps, overlaps), "{second:?}");
        }
    }
}
