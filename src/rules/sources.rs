//! The rules that hold across sources.

use super::selector;
use crate::{
    dialect::Dialect,
    resource::{
        Context, Report, Rule,
        scope::Scope,
        sources::{DEFAULT_ANNOTATION_PREFIX, Reach, SourceType},
    },
    syntax::{
        names,
        text::{distinct, listed, quoted},
    },
};

pub(crate) fn check(cx: &Context<'_>, report: &mut Report) {
    let source = &cx.spec.source;
    let types = source.types();
    for kind in &types {
        (kind.traits().check)(source, report);
        if kind.traits().since == Dialect::V022 && cx.dialect() == Dialect::V014 {
            let field = if *kind == source.kind { "spec.source.type" } else { "spec.source.additionalTypes" };
            let message =
                format!("{kind} needs the v0.22 operand, and this resource runs v0.14; use another source or image");
            report.refuse(field, message);
        }
    }
    let present = SourceType::ALL.iter().map(|kind| kind.traits().options).filter(|(_, is_set)| is_set(source));
    for options in distinct(present.map(|(field, _)| field)) {
        let field = format_args!("spec.source.{options}");
        let others: Vec<_> = types.iter().filter(|kind| kind.traits().options.0 != options).collect();
        if others.len() == types.len() {
            report.refuse_as(Rule::Ignored, field, format!("is ignored by the source {}; remove it", listed(&types)));
        } else if !others.is_empty() && !["service", "gateway"].contains(&options) {
            // Those two could not be taken for a filter on other sources.
            report.warn(field, format!("does not limit the source {}", listed(others)));
        }
    }
    if let Some(filter) = &source.label_filter {
        selector::check(filter, "spec.source.labelFilter", report);
    }
    if let Some(filter) = &source.annotation_filter {
        selector::check(filter, "spec.source.annotationFilter", report);
    }
    check_annotation_prefix(source.annotation_prefix(), cx.dialect(), report);
    for (index, alias) in source.annotation_prefix_aliases.iter().enumerate() {
        if let Some(fault) = prefix_fault(&alias.trim().to_lowercase()) {
            report.refuse(format_args!("spec.source.annotationPrefixAliases[{index}]"), fault);
        }
    }
    check_reach(cx, report);
}

/// The view presents one list of each resource, so it cannot be read from two sets of namespaces.
fn check_reach(cx: &Context<'_>, report: &mut Report) {
    let source = &cx.spec.source;
    if source.gateway_namespaces().is_some() {
        let access = source.access(cx.dialect());
        let within =
            |reach| access.iter().filter(move |access| access.reach == reach).flat_map(|access| access.resources);
        let both = distinct(within(Reach::Gateways).filter(|shared| within(Reach::Scope).any(|own| own == *shared)));
        if !both.is_empty() {
            let message = format!(
                "would publish the {} there too; add these namespaces to the source's own, or use a resource for each source",
                listed(both.iter().map(|resource| resource.plural))
            );
            report.refuse("spec.source.gateway.namespaces", message);
        }
    }
    if source.types().contains(&SourceType::GlooProxy)
        && let Some(list) = Scope::of(source).and_then(|scope| scope.list)
    {
        let mut homes: Vec<&str> = cx.spec.extra_values("--gloo-namespace").collect();
        homes.extend(homes.is_empty().then_some("gloo-system"));
        if !homes.iter().any(|home| list.contains(*home)) {
            let message = format!(
                "lacks {}, where Proxies are read; add it, or name Gloo's namespace with --gloo-namespace in extraArgs",
                listed(homes)
            );
            report.refuse("spec.source.namespaces", message);
        }
    }
    if source.types().contains(&SourceType::Node) && Scope::of(source).is_some() {
        report.warn("spec.source.namespaces", "does not limit the source Node, as Nodes have no namespace");
    }
}

fn prefix_fault(prefix: &str) -> Option<String> {
    let is_wrong = prefix.strip_suffix('/').is_none_or(|domain| names::object_name(domain).is_err());
    is_wrong.then(|| format!("{} is not a domain and a slash; give one like dns.example.com/", quoted(prefix)))
}

fn check_annotation_prefix(prefix: &str, dialect: Dialect, report: &mut Report) {
    const FIELD: &str = "spec.source.annotationPrefix";
    if prefix == DEFAULT_ANNOTATION_PREFIX {
        return;
    }
    if let Some(fault) = prefix_fault(prefix) {
        report.refuse(FIELD, fault);
    } else if dialect == Dialect::V014 {
        report.refuse(
            FIELD,
            format!("external-dns v0.14 reads only {DEFAULT_ANNOTATION_PREFIX}; use that, or the v0.22 operand"),
        );
    }
}
