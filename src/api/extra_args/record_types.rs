//! The record types that external-dns is told to manage, held against those that the sources yield.

use crate::api::{Context, Report, Spec, report::listed};

const ADDRESS_TYPES: [&str; 3] = ["A", "AAAA", "CNAME"];

impl Spec {
    /// The values of a repeatable flag in `extraArgs`.
    pub fn extra_values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        self.extra_args.iter().filter_map(move |argument| argument.trim().strip_prefix(flag)?.strip_prefix('='))
    }

    pub fn has_extra_switch(&self, flag: &str) -> bool {
        self.extra_args.iter().any(|argument| argument.trim() == flag)
    }

    /// `--managed-record-types` replaces the default list, and does not add to it.
    pub fn record_types(&self) -> Vec<&str> {
        let mut types: Vec<&str> = self.extra_values("--managed-record-types").collect();
        if types.is_empty() {
            types.extend(ADDRESS_TYPES);
        }
        types.retain(|kind| self.extra_values("--exclude-record-types").all(|excluded| excluded != *kind));
        types
    }
}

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
