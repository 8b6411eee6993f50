//! Whether `spec.domains` and the provider's zones take in a name.

use regex_lite::Regex;

use crate::{
    resource::{
        NameReason,
        domains::{Domain, FilterType, Side, covers},
    },
    syntax::text::listed,
};

pub struct Territory {
    included: Matcher,
    excluded: Matcher,
    /// Empty if the provider does not tell.
    pub zones: Vec<String>,
}

struct Matcher {
    names: Vec<String>,
    /// `None` for a pattern that only Go can run.
    patterns: Vec<Option<Regex>>,
}

impl Matcher {
    fn of(domains: &[Domain], side: FilterType) -> Self {
        let Side { names, patterns } = Side::among(domains, side);
        Self { names, patterns: patterns.into_iter().map(|pattern| Regex::new(pattern).ok()).collect() }
    }

    fn matches(&self, name: &str, in_doubt: bool) -> bool {
        self.names.iter().any(|filter| covers(filter, name))
            || self.patterns.iter().any(|pattern| pattern.as_ref().map_or(in_doubt, |pattern| pattern.is_match(name)))
    }
}

impl Territory {
    pub fn new(domains: &[Domain], zones: Vec<String>) -> Self {
        let [included, excluded] = [FilterType::Include, FilterType::Exclude].map(|side| Matcher::of(domains, side));
        Self { included, excluded, zones }
    }

    pub fn has_zone_for(&self, name: &str) -> bool {
        self.zones.is_empty() || self.zones.iter().any(|zone| covers(zone, name))
    }

    /// Why the name lies outside.
    pub fn obstacle(&self, name: &str) -> Option<(NameReason, String)> {
        let Matcher { names, patterns } = &self.included;
        let outside = |cause: &str| {
            Some((NameReason::OutsideDomains, format!("spec.domains {cause}; change the name, or that filter")))
        };
        if self.excluded.matches(name, false) {
            outside("excludes it")
        } else if (names.is_empty() && patterns.is_empty()) || self.included.matches(name, true) {
            let fix = "change the name, or give the resource that zone";
            (!self.has_zone_for(name))
                .then(|| (NameReason::NoZone, format!("it is in none of the zones {}; {fix}", listed(&self.zones))))
        } else if patterns.is_empty() {
            outside(&format!("includes only {}", listed(names)))
        } else {
            outside("does not include it")
        }
    }
}
