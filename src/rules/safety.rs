//! The rules of `spec.safety`.

use crate::{
    resource::{Context, Limit, Policy, Report, gate},
    syntax::names,
};

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let safety = cx.spec.safety();
    if safety.enabled == Some(false) && safety.purge == Some(true) {
        report.refuse("spec.safety.purge", "only the gate can purge; remove safety.enabled");
    } else if safety.enabled == Some(false) && safety.is_tuned() {
        report.warn("spec.safety", "its other fields have no effect while enabled is false");
    }
    for (field, limit) in [("maxDeletions", &safety.max_deletions), ("maxUpdates", &safety.max_updates)] {
        if let Some(written) = limit {
            report.check(format_args!("spec.safety.{field}"), Limit::parse(written));
        }
    }
    check_names("spec.safety.protect", &safety.protect, report);
    check_names("spec.safety.transient", &safety.transient, report);
    if cx.spec.is_purging() && cx.spec.suspend == Some(true) {
        report.warn("spec.safety.purge", "nothing is deleted while the resource is suspended");
    }
    if cx.spec.is_purging() && cx.spec.policy() != Policy::Sync {
        report.warn("spec.safety.purge", "it deletes records whatever spec.policy says");
    }
    let is_dropped = |argument: &str| cx.spec.has_gate() && gate::is_pacing(argument);
    for (index, argument) in cx.spec.extra_args.iter().enumerate().filter(|(_, argument)| is_dropped(argument)) {
        let message = format!("{} is not used, as the gate sets the pace; remove it", argument.trim());
        report.warn(format_args!("spec.extraArgs[{index}]"), message);
    }
}

pub(super) fn check_names(field: &str, entries: &[String], report: &mut Report) {
    for (index, name) in entries.iter().map(|entry| names::normal_domain(entry)).enumerate() {
        report.check(format_args!("{field}[{index}]"), names::domain(name.strip_prefix("*.").unwrap_or(&name)));
    }
}
