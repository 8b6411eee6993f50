//! The rules that hold across sources.

use super::{DEFAULT_ANNOTATION_PREFIX, HostnameAnnotation, Naming, SourceType};
use crate::api::{
    Context, Dialect, Report, Rule, distinct,
    report::{listed, nearest, quoted},
    syntax::{host_template, names, selector, template},
};

pub(in crate::api) fn check(cx: &Context<'_>, report: &mut Report) {
    let source = &cx.spec.source;
    let types = source.types();
    for kind in &types {
        (kind.traits().check)(source, report);
    }
    let present = SourceType::ALL.iter().map(|kind| kind.traits().options).filter(|(_, is_set)| is_set(source));
    for options in distinct(present.map(|(field, _)| field)) {
        let field = format_args!("spec.source.{options}");
        let others: Vec<_> = types.iter().filter(|kind| kind.traits().options.0 != options).collect();
        if others.len() == types.len() {
            report.refuse_as(Rule::Ignored, field, format!("is ignored by the source {}; remove it", listed(&types)));
        } else if !others.is_empty() && options != "service" {
            report.warn(field, format!("does not limit the source {}", listed(others)));
        }
    }
    if let Some(filter) = &source.label_filter {
        selector::check(filter, "spec.source.labelFilter", report);
    }
    if let Some(filter) = &source.annotation_filter {
        selector::check(filter, "spec.source.annotationFilter", report);
    }
    report.check("spec.source.annotationPrefix", check_annotation_prefix(source.annotation_prefix(), cx.dialect()));
}

fn check_annotation_prefix(prefix: &str, dialect: Dialect) -> Result<(), String> {
    if prefix.strip_suffix('/').is_none_or(|domain| names::object_name(domain).is_err()) {
        return Err(format!("{} is not a domain and a slash; give one like dns.example.com/", quoted(prefix)));
    }
    if dialect == Dialect::V014 && prefix != DEFAULT_ANNOTATION_PREFIX {
        return Err(format!(
            "external-dns v0.14 reads only {DEFAULT_ANNOTATION_PREFIX}; use that, or the v0.22 operand"
        ));
    }
    Ok(())
}

pub(in crate::api) fn check_templates(cx: &Context<'_>, report: &mut Report) {
    const FIELD: &str = "spec.source.fqdnTemplate";
    let source = &cx.spec.source;
    let (readers, others): (Vec<_>, Vec<_>) =
        source.types().into_iter().partition(|kind| kind.traits().naming != Naming::Content);
    let needs_names = readers.iter().any(|kind| kind.traits().naming == Naming::Given);

    if source.fqdn_template.is_empty() {
        if needs_names && source.hostname_annotation == HostnameAnnotation::Ignore {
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
    } else if !needs_names {
        report.warn(FIELD, "is used only for objects that have no host name of their own");
    }
    for (index, text) in source.fqdn_template.iter().enumerate() {
        let field = format_args!("{FIELD}[{index}]");
        let Some(analysis) = report.check(field, template::analyse(text, cx.dialect())) else { continue };
        if report.check(field, host_template::check(&analysis.tree)).is_some()
            && !host_template::has_actions(&analysis.tree)
        {
            report.warn(field, "has no {{ }}, so every object gets the same name");
        }
        if analysis.reads_kind && cx.dialect() == Dialect::V014 {
            report.warn(field, "external-dns v0.14 can leave .Kind and .APIVersion empty");
        }
        for name in &analysis.spec_fields {
            let known = |kind: &SourceType| kind.traits().spec_fields.split_whitespace();
            let lacking: Vec<_> = readers.iter().filter(|kind| !known(kind).any(|field| field == name)).collect();
            let message = format!("a {} has no .Spec.{name}, and external-dns exits on meeting one", listed(&lacking));
            if lacking.len() == readers.len() {
                report.refuse(field, message + &nearest(name, readers.iter().flat_map(known)));
            } else if !lacking.is_empty() {
                report.warn(field, message);
            }
        }
    }
}
