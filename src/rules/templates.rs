//! Whether `fqdnTemplate` suits the sources and the domain filter.

use std::fmt::Arguments;

use crate::{
    dialect::Dialect,
    resource::{
        Context, Report, Rule,
        domains::{Side, covers},
        sources::{ANY_FIELD, HostnameAnnotation, Naming, SourceType},
    },
    syntax::{
        template::{self, Analysis, hosts},
        text::{distinct, listed, nearest},
    },
};

pub(crate) fn check(cx: &Context<'_>, report: &mut Report) {
    const FIELD: &str = "spec.source.fqdnTemplate";
    let source = &cx.spec.source;
    let (readers, others): (Vec<_>, Vec<_>) =
        source.types().into_iter().partition(|kind| kind.traits().reads.templates);
    let needs_names = readers.iter().any(|kind| kind.traits().naming == Naming::Given);

    if source.fqdn_template.is_empty() {
        if readers.contains(&SourceType::Service) && source.hostname_annotation == HostnameAnnotation::Ignore {
            let message = "is required, or Services get no name; give one like {{.Name}}.example.com, \
                           or set hostnameAnnotation to Allow";
            report.refuse(FIELD, message);
        }
        return;
    }
    if readers.is_empty() {
        return report.refuse_as(
            Rule::Ignored,
            FIELD,
            format!("is ignored by the source {}; remove it", listed(others)),
        );
    } else if !others.is_empty() {
        report.warn(FIELD, format!("is ignored by the source {}", listed(others)));
    } else if !needs_names && !readers.contains(&SourceType::Node) {
        report.warn(FIELD, "is used only for objects that have no host name of their own");
    }
    let included = Side::included(cx.spec);
    let entries = distinct(source.fqdn_template.iter().map(|text| text.trim()).filter(|text| text.contains("{{")));
    for (index, text) in source.fqdn_template.iter().enumerate() {
        let field = format_args!("{FIELD}[{index}]");
        let siblings: Vec<&str> = entries.iter().copied().filter(|other| *other != text.trim()).collect();
        let Some(analysis) = check_template(cx, text, &siblings, field, report) else { continue };
        report.check(field, analysis.definitions.iter().try_for_each(hosts::check_characters));
        // v0.22 drops the empty name that such an entry yields.
        if analysis.only_defines && !siblings.is_empty() && cx.dialect() == Dialect::V022 {
            continue;
        }
        let Some(endings) = report.check(field, hosts::endings(&analysis.tree)) else { continue };
        if !hosts::has_actions(&analysis.tree) {
            report.warn(field, "has no {{ }}, so every object gets the same name");
        } else if needs_names && text.chars().filter(|c| *c != ' ').eq(r#"{{""}}"#.chars()) {
            report.warn(field, "gives Services no name");
        }
        let is_outside = |ending: &&String| {
            let related = |name: &String| covers(name.trim_start_matches('.'), ending) || covers(ending, name);
            included.patterns.is_empty() && !included.names.is_empty() && !included.names.iter().any(related)
        };
        for ending in endings.iter().filter(is_outside) {
            report.warn(
                field,
                format!("names in {ending} are outside {}, so they are not published", listed(&included.names)),
            );
        }
    }
}

/// Checks any template that is run on the sources' objects. It is parsed together with its `siblings`.
pub(crate) fn check_template(
    cx: &Context<'_>,
    text: &str,
    siblings: &[&str],
    field: Arguments<'_>,
    report: &mut Report,
) -> Option<Analysis> {
    let analysis = report.check(field, template::analyse_among(text, siblings, cx.dialect().into()))?;
    if analysis.reads_kind && cx.dialect() == Dialect::V014 {
        report.warn(field, "external-dns v0.14 can leave .Kind and .APIVersion empty");
    }
    for path in &analysis.own_fields {
        let (section, name) = path.split_once('.').unwrap_or_default();
        let known = |kind: &SourceType| {
            if section == "Spec" { kind.traits().spec_fields } else { kind.traits().status_fields }.split_whitespace()
        };
        let mut readers = cx.spec.source.types();
        readers.retain(|kind| kind.traits().reads.templates);
        let lacking: Vec<_> =
            readers.iter().filter(|kind| !known(kind).any(|field| field == name || field == ANY_FIELD)).collect();
        let message = format!("{} has no .{path}, and external-dns exits on meeting one", listed(&lacking));
        match lacking.len() {
            0 => {}
            all if all == readers.len() => {
                report.refuse(field, message + &nearest(name, readers.iter().flat_map(known)));
            }
            _ => report.warn(field, message),
        }
    }
    Some(analysis)
}
