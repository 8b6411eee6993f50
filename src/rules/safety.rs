//! The rules of `spec.safety`.

use crate::{
    resource::{Context, Limit, Policy, Report, gate},
    syntax::names,
};

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let Some(safety) = &cx.spec.safety else { return };
    for (field, limit) in [("maxDeletions", &safety.max_deletions), ("maxUpdates", &safety.max_updates)] {
        if let Some(written) = limit {
            report.check(format_args!("spec.safety.{field}"), Limit::parse(written));
        }
    }
    for (index, entry) in safety.protect.iter().enumerate() {
        let name = names::normal_domain(entry);
        report.check(
            format_args!("spec.safety.protect[{index}]"),
            names::domain(name.strip_prefix("*.").unwrap_or(&name)),
        );
    }
    if cx.spec.is_purging() && cx.spec.suspend == Some(true) {
        report.warn("spec.safety.purge", "nothing is deleted while the resource is suspended");
    }
    if cx.spec.is_purging() && cx.spec.policy() != Policy::Sync {
        report.warn("spec.safety.purge", "it deletes records whatever spec.policy says");
    }
    for (index, argument) in cx.spec.extra_args.iter().enumerate().filter(|(_, argument)| gate::is_pacing(argument)) {
        let message = format!("{} is not used with spec.safety, as the gate sets the pace; remove it", argument.trim());
        report.warn(format_args!("spec.extraArgs[{index}]"), message);
    }
}
