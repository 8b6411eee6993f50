//! The record types that external-dns is told to manage, held against those that the sources yield.

use crate::{
    dialect::Dialect,
    resource::{Context, RECORD_TYPES, Report, providers::ProviderType, sources::ADDRESS_TYPES},
    syntax::text::{listed, not_one_of},
};

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let errors = report.errors.len();
    check_names(cx, report);
    if report.errors.len() == errors {
        check_yield(cx, report);
    }
}

fn check_names(cx: &Context<'_>, report: &mut Report) {
    for (index, written) in cx.spec.record_types.iter().enumerate() {
        let (field, kind) = (format_args!("spec.recordTypes[{index}]"), written.trim().to_ascii_uppercase());
        if !RECORD_TYPES.contains(&kind.as_str()) {
            report.refuse(field, not_one_of(written, &RECORD_TYPES));
        } else if kind == "DNAME" && cx.dialect() == Dialect::V014 {
            report.refuse(field, "DNAME needs the v0.22 operand; remove it");
        } else if ["MX", "SRV", "NAPTR"].contains(&kind.as_str()) && cx.spec.provider.kind == ProviderType::RFC2136 {
            report.warn(field, format!("RFC2136 does not list {kind} records, so it never updates or deletes one"));
        }
    }
}

fn check_yield(cx: &Context<'_>, report: &mut Report) {
    let (field, advice) = if cx.spec.record_types.is_empty() {
        ("spec.extraArgs", "--managed-record-types replaces the default, so repeat it for A, AAAA and CNAME")
    } else {
        ("spec.recordTypes", "this list replaces the default, so add A, AAAA and CNAME")
    };
    let (managed, source) = (cx.spec.record_types(), &cx.spec.source);
    if managed.is_empty() {
        return report.refuse(field, "leaves no record type to manage, so nothing is published; exclude fewer");
    }
    if managed.iter().any(|kind| ADDRESS_TYPES.contains(kind)) || cx.spec.has_extra_switch("--create-ptr") {
        return;
    }
    let (idle, yielding): (Vec<_>, Vec<_>) = source
        .types()
        .into_iter()
        .partition(|kind| !managed.iter().any(|record_type| (kind.traits().also_yields)(source, record_type)));
    let message =
        format!("leaves only {} records, and the source {} yields none; {advice}", listed(&managed), listed(&idle));
    if yielding.is_empty() {
        report.refuse(field, message);
    } else if !idle.is_empty() {
        report.warn(field, message);
    }
}
