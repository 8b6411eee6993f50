//! The record types that external-dns is told to manage, held against those that the sources yield.

use crate::{
    resource::{Context, Report, sources::ADDRESS_TYPES},
    syntax::text::listed,
};

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    const FIELD: &str = "spec.extraArgs";
    let (managed, source) = (cx.spec.record_types(), &cx.spec.source);
    if managed.is_empty() {
        return report.refuse(FIELD, "leaves no record type to manage, so nothing is published; exclude fewer");
    }
    if managed.iter().any(|kind| ADDRESS_TYPES.contains(kind)) || cx.spec.has_extra_switch("--create-ptr") {
        return;
    }
    let (idle, yielding): (Vec<_>, Vec<_>) = source
        .types()
        .into_iter()
        .partition(|kind| !managed.iter().any(|record_type| (kind.traits().also_yields)(source, record_type)));
    let message = format!(
        "leaves only {} records, and the source {} yields none; --managed-record-types replaces the default, \
         so repeat it for A, AAAA and CNAME",
        listed(&managed),
        listed(&idle)
    );
    if yielding.is_empty() {
        report.refuse(FIELD, message);
    } else if !idle.is_empty() {
        report.warn(FIELD, message);
    }
}
