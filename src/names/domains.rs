//! Whether `spec.domains` and the provider's own filter take in a name.

use regex::Regex;
use serde::Deserialize;

use super::plain;
use crate::{
    resource::{
        NameReason,
        domains::{Domain, FilterType, Side, covers},
    },
    syntax::{
        pattern,
        text::{distinct, listed},
    },
};

pub struct DomainFilter {
    spec: Filter,
    provider: Filter,
    /// Empty if the provider does not tell.
    pub zones: Vec<String>,
    /// Whether the spec has the zones.
    has_own_zones: bool,
    /// Whether its messages leave out domains and zones, which may be other tenants'.
    pub is_discreet: bool,
}

/// A provider's domain filter, as the webhook protocol carries it. Most providers give their zones in it, or nothing.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase", default)]
pub struct ProviderFilter {
    pub include: Option<Vec<String>>,
    pub exclude: Option<Vec<String>>,
    pub regex_include: Option<String>,
    pub regex_exclude: Option<String>,
}

#[derive(Default)]
struct Filter {
    included: Matcher,
    excluded: Matcher,
}

#[derive(Default)]
struct Matcher {
    names: Vec<String>,
    /// `None` for a pattern that cannot be compiled. It includes nothing and excludes everything.
    patterns: Vec<Option<Regex>>,
}

impl Matcher {
    fn new<'a>(names: &[String], patterns: impl IntoIterator<Item = &'a str>) -> Self {
        let names = names.iter().map(|name| plain(name)).filter(|name| !name.is_empty()).collect();
        let patterns = patterns.into_iter().filter(|text| !text.is_empty());
        Self { names, patterns: patterns.map(|text| pattern::compile(text).ok()).collect() }
    }

    fn is_empty(&self) -> bool {
        self.names.is_empty() && self.patterns.is_empty()
    }

    fn matches(&self, name: &str, if_broken: bool) -> bool {
        // external-dns runs a pattern on the Unicode form.
        let unicode = (!self.patterns.is_empty() && name.contains("xn--")).then(|| idna::domain_to_unicode(name).0);
        let is_match = |pattern: &Regex| pattern.is_match(unicode.as_deref().unwrap_or(name));
        self.names.iter().any(|filter| covers(filter, name))
            || self.patterns.iter().any(|pattern| pattern.as_ref().map_or(if_broken, is_match))
    }
}

impl Filter {
    fn includes(&self, name: &str) -> bool {
        self.included.is_empty() || self.included.matches(name, false)
    }

    fn matches(&self, name: &str) -> bool {
        self.includes(name) && !self.excluded.matches(name, true)
    }
}

impl DomainFilter {
    pub fn new(domains: &[Domain], zones: Vec<String>) -> Self {
        let [included, excluded] = [FilterType::Include, FilterType::Exclude].map(|side| {
            let Side { names, patterns } = Side::among(domains, side);
            Matcher::new(&names, patterns)
        });
        Self {
            spec: Filter { included, excluded },
            provider: Filter::default(),
            has_own_zones: !zones.is_empty(),
            zones,
            is_discreet: false,
        }
    }

    pub fn set_provider(&mut self, told: &ProviderFilter) {
        // A provider that cannot list its zones answers with no filter.
        if *told == ProviderFilter::default() {
            return;
        }
        let [included, excluded] = [(&told.include, &told.regex_include), (&told.exclude, &told.regex_exclude)]
            .map(|(names, pattern)| Matcher::new(names.as_deref().unwrap_or_default(), pattern.as_deref()));
        self.set_zones(distinct(included.names.iter().map(|zone| zone.trim_start_matches('.').to_owned())));
        self.provider = Filter { included, excluded };
    }

    /// For zones that come from the provider. Those of the spec win.
    pub fn set_zones(&mut self, zones: Vec<String>) {
        if !self.has_own_zones {
            self.zones = zones;
        }
    }

    pub fn has_zone_for(&self, name: &str) -> bool {
        self.zones.is_empty() || self.zones.iter().any(|zone| covers(zone, name))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.spec.matches(name) && self.has_zone_for(name) && self.provider.matches(name)
    }

    /// Why the name lies outside.
    pub fn obstacle(&self, name: &str) -> Option<(NameReason, String)> {
        let Matcher { names, patterns } = &self.spec.included;
        let outside = |cause: &str| {
            (NameReason::OutsideDomains, format!("spec.domains {cause}; change the name, or that filter"))
        };
        let no_zone =
            |cause: &str| (NameReason::NoZone, format!("{cause}; change the name, or give the resource that zone"));
        Some(if self.matches(name) {
            return None;
        } else if self.spec.excluded.matches(name, true) {
            outside("excludes it")
        } else if !self.spec.includes(name) && patterns.is_empty() && !self.is_discreet {
            outside(&format!("includes only {}", listed(names)))
        } else if !self.spec.includes(name) {
            outside("does not include it")
        } else if self.has_zone_for(name) {
            no_zone("the provider's own domain filter leaves it out")
        } else {
            // A team reads this, and the server's other zones may be other customers'.
            let is_named = |zone: &&String| {
                !self.is_discreet && self.spec.matches(zone) && (self.has_own_zones || !self.spec.included.is_empty())
            };
            match self.zones.iter().filter(is_named).collect::<Vec<_>>()[..] {
                [] => no_zone("it is in none of the provider's zones"),
                ref own => no_zone(&format!("it is in none of the zones {}", listed(own))),
            }
        })
    }
}
