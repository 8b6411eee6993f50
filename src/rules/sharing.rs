//! The rules of `spec.sharing`.

use super::safety::check_names;
use crate::resource::{Context, Policy, RegistryType, Report};

const FIELD: &str = "spec.sharing";

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let (spec, Some(sharing)) = (cx.spec, &cx.spec.sharing) else { return };
    check_names("spec.sharing.names", &sharing.names, report);
    if sharing.names.is_empty() {
        if sharing.drain == Some(true) {
            report.warn("spec.sharing.drain", "it has no effect, as sharing.names is empty");
        }
    } else if !spec.has_gate() {
        report.refuse(FIELD, "needs the gate; remove safety.enabled, and use the registry TXT");
    } else if spec.registry_kind() == RegistryType::None {
        report.refuse(FIELD, "needs ownership records, which tell who holds a name; use the registry TXT");
    } else if spec.policy() == Policy::CreateOnly {
        report.refuse(FIELD, "needs to update records, which the policy CreateOnly forbids; use Sync");
    } else if spec.policy() == Policy::UpsertOnly {
        report.warn(FIELD, "under UpsertOnly, this resource's addresses stay in a name when their object goes");
    }
}
