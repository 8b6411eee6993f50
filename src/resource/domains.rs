//! Domain filters.
//!
//! external-dns takes plain names or one pair of patterns, and silently drops the names when given both. So a mix is
//! folded into patterns, or refused where the dialect would misread those.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Spec, launch::Arguments};
use crate::{
    dialect::Dialect,
    syntax::{names, text::distinct},
};

/// A rule on the names that are managed. An exclusion wins over an inclusion.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Domain {
    /// Whether matching names are managed or left alone.
    pub filter_type: FilterType,
    /// Exact uses name. Pattern uses pattern.
    pub match_type: MatchType,
    /// A domain such as example.com. It matches that name and every name below it.
    pub name: Option<String>,
    /// A Go regular expression, searched for in the lower-case name without its final dot.
    pub pattern: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
pub enum FilterType {
    Include,
    Exclude,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
pub enum MatchType {
    Exact,
    Pattern,
}

/// The inclusions or the exclusions, normalised.
#[derive(Debug, Default)]
pub struct Side<'a> {
    pub names: Vec<String>,
    pub patterns: Vec<&'a str>,
}

impl<'a> Side<'a> {
    pub fn of(spec: &'a Spec, side: FilterType) -> Self {
        Self::among(&spec.domains, side)
    }

    pub fn among(domains: &'a [Domain], side: FilterType) -> Self {
        let of = |kind| domains.iter().filter(move |d| d.filter_type == side && d.match_type == kind);
        Self {
            names: distinct(of(MatchType::Exact).filter_map(|d| d.name.as_deref()).map(names::normal_domain)),
            patterns: distinct(of(MatchType::Pattern).filter_map(|d| d.pattern.as_deref())),
        }
    }

    /// The inclusions, which without any of the user's are the provider's own zones: a name outside those would be
    /// sent all the same, and its refusal fails the whole sync.
    pub fn included(spec: &'a Spec) -> Self {
        let written = Self::of(spec, FilterType::Include);
        if written.is_empty() { Self { names: spec.provider.block().served_zones(), ..written } } else { written }
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.patterns.is_empty()
    }

    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str).chain(self.patterns.iter().copied())
    }

    pub(crate) fn folded(&self) -> Option<String> {
        let fold = |name: &String| {
            let start = if name.starts_with('.') { "" } else { r"(^|\.)" };
            format!("{start}{}$", name.replace('.', r"\."))
        };
        let mut parts: Vec<String> =
            self.patterns.iter().map(|&p| p.to_owned()).chain(self.names.iter().map(fold)).collect();
        // The groups keep a leading (?i) from leaking into the next alternative.
        if parts.len() > 1 { Some(format!("(?:{})", parts.join(")|(?:"))) } else { parts.pop() }
    }
}

/// Whether the plain filter `filter` matches `name`.
pub fn covers(filter: &str, name: &str) -> bool {
    name.strip_suffix(filter).is_some_and(|rest| filter.starts_with('.') || rest.is_empty() || rest.ends_with('.'))
}

pub fn configure(cx: &Context<'_>, args: &mut Arguments) {
    let (include, exclude) = (Side::included(cx.spec), Side::of(cx.spec, FilterType::Exclude));
    if include.patterns.is_empty() && exclude.patterns.is_empty() {
        args.flags("domain-filter", &include.names);
        args.flags("exclude-domains", &exclude.names);
    } else {
        // v0.14 reads the exclusion only when there is an inclusion too.
        let everything = (cx.dialect() == Dialect::V014).then(|| ".*".to_owned());
        args.flags("regex-domain-filter", include.folded().or(everything));
        args.flags("regex-domain-exclusion", exclude.folded());
    }
}
