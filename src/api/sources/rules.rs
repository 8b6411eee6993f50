//! The rules that hold across sources.

use super::{DEFAULT_ANNOTATION_PREFIX, SourceType};
use crate::api::{
    Context, Dialect, Report, Rule, distinct,
    report::{listed, quoted},
    syntax::{names, selector},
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
    report.check("spec.source.annotationPrefix", check_annotation_prefix(source.annotation_prefix(), cx.dialect()));
}

fn check_annotation_prefix(prefix: &str, dialect: Dialect) -> Result<(), String> {
    if prefix == DEFAULT_ANNOTATION_PREFIX {
        return Ok(());
    }
    if prefix.strip_suffix('/').is_none_or(|domain| names::object_name(domain).is_err()) {
        return Err(format!("{} is not a domain and a slash; give one like dns.example.com/", quoted(prefix)));
    }
    if dialect == Dialect::V014 {
        return Err(format!(
            "external-dns v0.14 reads only {DEFAULT_ANNOTATION_PREFIX}; use that, or the v0.22 operand"
        ));
    }
    Ok(())
}
