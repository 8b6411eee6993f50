//! The rules for domain filters: each entry, then all of them together.

mod reach;

use crate::{
    dialect::Dialect,
    resource::{
        Context, Report,
        domains::{Domain, FilterType, MatchType, Side, covers},
    },
    syntax::{
        names, pattern,
        text::{listed, quoted},
    },
};

const FIELD: &str = "spec.domains";

pub(crate) fn check(cx: &Context<'_>, report: &mut Report) {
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
        let (include, exclude) = (Side::included(cx.spec), Side::of(cx.spec, FilterType::Exclude));
        check_folding(cx.dialect(), &include, &exclude, report);
        check_cancellation(&include, &exclude, report);
        check_zones(cx, &include, &exclude, report);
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
    let Some(warnings) = report.check(field, pattern::parse(text)) else { return };
    for warning in warnings {
        report.warn(field, warning);
    }
    // With a pattern, that switch lets every zone pass.
    let filters_zones =
        domain.filter_type == FilterType::Include && !cx.spec.has_extra_switch("--aws-zone-match-parent");
    if let Some(parent) = reach::excluded_parent(text).filter(|_| filters_zones) {
        warn_of_missed_zone(cx, field, &parent, report);
    }
}

fn warn_of_missed_zone(cx: &Context<'_>, field: std::fmt::Arguments<'_>, parent: &str, report: &mut Report) {
    if cx.spec.provider.traits().filters_zones_by_domain {
        let message = format!("does not match {parent} itself; if that is the zone, nothing is published in it");
        report.warn(field, message);
    }
}

fn check_folding(dialect: Dialect, include: &Side<'_>, exclude: &Side<'_>, report: &mut Report) {
    if include.patterns.is_empty() && exclude.patterns.is_empty() {
        return;
    }
    if dialect == Dialect::V014 && !include.is_empty() && !exclude.is_empty() {
        let message = "once a pattern is used, external-dns v0.14 cannot both include and exclude, and drops one \
                       of the two; use Exact entries only, or inclusions only, or the v0.22 operand";
        report.refuse(FIELD, message);
    }
    if dialect == Dialect::V022 && include.names.iter().chain(&exclude.names).any(|name| name.contains("xn--")) {
        report.refuse(FIELD, "an xn-- name cannot be mixed with patterns; write it as a pattern, in Unicode");
    }
    for folded in [include.folded(), exclude.folded()].into_iter().flatten() {
        report.check(FIELD, pattern::parse(&folded).map_err(|cause| format!("joined into one pattern, {cause}")));
    }
}

fn check_cancellation(include: &Side<'_>, exclude: &Side<'_>, report: &mut Report) {
    let names = include.names.iter().filter(|name| exclude.names.iter().any(|wider| covers(wider, name)));
    let patterns = include.patterns.iter().copied().filter(|pattern| exclude.patterns.contains(pattern));
    let cancelled: Vec<&str> = names.map(String::as_str).chain(patterns).collect();
    if !cancelled.is_empty() {
        let message = format!("{} is both included and excluded, so nothing is published there", listed(&cancelled));
        if cancelled.len() == include.entries().count() {
            return report.refuse(FIELD, message + "; remove one of the entries");
        }
        report.warn(FIELD, message);
    }
    if exclude.patterns.is_empty() {
        return;
    }
    let excludes = reach::matcher(&exclude.patterns);
    let swallows =
        |name: &str| [name.to_owned(), format!("x7.{name}")].iter().all(|probe| excludes(probe) == Some(true));
    if let Some(name) = include.names.iter().find(|name| swallows(name)) {
        report.warn(
            FIELD,
            format!("an excluded pattern matches {name} and the names below it, so nothing is published there"),
        );
    } else if swallows("") {
        report.warn(FIELD, "an excluded pattern matches any name, so nothing is published");
    }
}

/// Checks the filter against the zones whose names can be told.
fn check_zones(cx: &Context<'_>, include: &Side<'_>, exclude: &Side<'_>, report: &mut Report) {
    let block = cx.spec.provider.block();
    let served = block.served_zones();
    let is_served = |name: &str| served.is_empty() || served.iter().any(|zone| covers(zone, name));
    for name in include.names.iter().filter(|name| !is_served(name)) {
        report.refuse(
            FIELD,
            format!("{name} is not inside the provider's zones ({}); add its zone or remove it", listed(&served)),
        );
    }
    let ending = |text: &str| if text.ends_with('$') { reach::plain_ending(text) } else { String::new() };
    for text in include.patterns.iter().filter(|text| !is_served(&ending(text))) {
        let message = format!(
            "{} can match names outside the provider's zones, and one such name fails every sync",
            quoted(text)
        );
        report.warn(FIELD, message + r"; end it like \.example\.com$");
    }
    let includes = reach::matcher(&include.patterns);
    for zone in cx.spec.zones.iter().filter_map(|id| block.zone_name(id.trim())) {
        let is_covered = |side: &Side<'_>| side.names.iter().any(|name| covers(name, &zone));
        if is_covered(exclude) || !(include.is_empty() || is_covered(include) || includes(&zone) != Some(false)) {
            report.warn(FIELD, format!("the filter rejects the zone {zone} itself, so nothing is published in it"));
        }
    }
}
