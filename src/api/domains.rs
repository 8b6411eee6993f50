//! Domain filters.
//!
//! external-dns takes plain names or one pair of patterns, and silently drops the names when given both. So a mix is
//! folded into patterns, or refused where the dialect would misread those.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Context, Dialect, Report, Spec, distinct,
    launch::Launch,
    report::{listed, quoted},
    syntax::{names, pattern},
};

/// A rule on the names that are managed. An exclusion wins over an inclusion.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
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
        let of = |kind| spec.domains.iter().filter(move |d| d.filter_type == side && d.match_type == kind);
        Self {
            names: distinct(of(MatchType::Exact).filter_map(|d| d.name.as_deref()).map(names::normal_domain)),
            patterns: distinct(of(MatchType::Pattern).filter_map(|d| d.pattern.as_deref())),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.patterns.is_empty()
    }

    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str).chain(self.patterns.iter().copied())
    }

    fn folded(&self) -> Option<String> {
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

pub fn configure(cx: &Context<'_>, launch: &mut Launch) {
    let (mut include, exclude) = (Side::of(cx.spec, FilterType::Include), Side::of(cx.spec, FilterType::Exclude));
    if include.is_empty() {
        // A name outside the provider's zones would be sent all the same, and its refusal fails the whole sync.
        include.names = cx.spec.provider.block().served_zones();
    }
    if include.patterns.is_empty() && exclude.patterns.is_empty() {
        launch.flags("domain-filter", &include.names);
        launch.flags("exclude-domains", &exclude.names);
    } else {
        // v0.14 reads the exclusion only when there is an inclusion too.
        let everything = (cx.dialect() == Dialect::V014).then(|| ".*".to_owned());
        launch.flags("regex-domain-filter", include.folded().or(everything));
        launch.flags("regex-domain-exclusion", exclude.folded());
    }
}

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let errors = report.errors.len();
    for (index, domain) in cx.spec.domains.iter().enumerate() {
        let unused = match domain.match_type {
            MatchType::Exact => {
                check_name(cx, index, domain, report);
                domain.pattern.as_ref().map(|_| "pattern")
            }
            MatchType::Pattern => {
                check_pattern(cx, index, domain, report);
                domain.name.as_ref().map(|_| "name")
            }
        };
        if let Some(unused) = unused {
            let message = format!("is not used with matchType {:?}; remove it", domain.match_type);
            report.warn(format_args!("spec.domains[{index}].{unused}"), message);
        }
    }
    if report.errors.len() == errors {
        check_together(cx, report);
    }
}

fn check_name(cx: &Context<'_>, index: usize, domain: &Domain, report: &mut Report) {
    let field = format_args!("spec.domains[{index}].name");
    let name = names::normal_domain(domain.name.as_deref().unwrap_or_default());
    if name.is_empty() {
        return report.refuse(field, "is required with matchType Exact; give a domain such as example.com");
    }
    if let Some(parent) = name.strip_prefix("*.") {
        let message =
            format!("the asterisk is taken literally; write {}, which covers the names below it", quoted(parent));
        return report.refuse(field, message);
    }
    let parent = name.strip_prefix('.');
    report.check(field, names::domain(parent.unwrap_or(&name)));
    if let Some(parent) = parent.filter(|_| domain.filter_type == FilterType::Include) {
        warn_of_missed_zone(cx, field, parent, report);
    }
}

fn check_pattern(cx: &Context<'_>, index: usize, domain: &Domain, report: &mut Report) {
    let field = format_args!("spec.domains[{index}].pattern");
    let text = domain.pattern.as_deref().unwrap_or_default();
    if text.trim().is_empty() {
        return report.refuse(field, r"is required with matchType Pattern; give one such as (^|\.)example\.com$");
    }
    let Some(doubts) = report.check(field, pattern::parse(text)) else { return };
    for doubt in doubts {
        report.warn(field, doubt);
    }
    if let Some(parent) = pattern::excluded_parent(text).filter(|_| domain.filter_type == FilterType::Include) {
        warn_of_missed_zone(cx, field, &parent, report);
    }
}

fn warn_of_missed_zone(cx: &Context<'_>, field: std::fmt::Arguments<'_>, parent: &str, report: &mut Report) {
    if cx.spec.provider.traits().filters_zones_by_domain {
        let message = format!("does not match {parent} itself; if that is the zone, nothing is published in it");
        report.warn(field, message);
    }
}

fn check_together(cx: &Context<'_>, report: &mut Report) {
    const FIELD: &str = "spec.domains";
    let (include, exclude) = (Side::of(cx.spec, FilterType::Include), Side::of(cx.spec, FilterType::Exclude));
    let served = cx.spec.provider.block().served_zones();

    if !include.patterns.is_empty() || !exclude.patterns.is_empty() {
        let includes = !include.is_empty() || !served.is_empty();
        if cx.dialect() == Dialect::V014 && includes && !exclude.is_empty() {
            let message = "once a pattern is used, external-dns v0.14 cannot both include and exclude, and drops one \
                           of the two; use Exact entries only, or inclusions only, or the v0.22 operand";
            report.refuse(FIELD, message);
        }
        if cx.dialect() == Dialect::V022 && include.names.iter().chain(&exclude.names).any(|n| n.contains("xn--")) {
            report.refuse(FIELD, "an xn-- name cannot be mixed with patterns; write it as a pattern, in Unicode");
        }
        for folded in [include.folded(), exclude.folded()].into_iter().flatten() {
            report.check(FIELD, pattern::parse(&folded).map_err(|cause| format!("joined into one pattern, {cause}")));
        }
    }

    let cancelled: Vec<_> = include.names.iter().filter(|n| exclude.names.iter().any(|e| covers(e, n))).collect();
    if !cancelled.is_empty() {
        let message = format!("{} is both included and excluded, so nothing is published there", listed(&cancelled));
        if cancelled.len() == include.entries().count() {
            report.refuse(FIELD, message + "; remove one of the entries");
        } else {
            report.warn(FIELD, message);
        }
    }
    for name in include.names.iter().filter(|name| !served.is_empty() && !served.iter().any(|zone| covers(zone, name)))
    {
        let message =
            format!("{name} is not inside the provider's zones ({}); add its zone or remove it", listed(&served));
        report.refuse(FIELD, message);
    }
    if include.patterns.is_empty() && !include.names.is_empty() {
        for zone in cx.spec.zones.iter().filter_map(|id| cx.spec.provider.block().zone_name(id.trim())) {
            if !include.names.iter().any(|name| covers(name, &zone)) {
                report.warn(FIELD, format!("no entry matches the zone {zone} itself, so nothing is published in it"));
            }
        }
    }
}
