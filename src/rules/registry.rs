//! The rules for ownership records.

use crate::{
    dialect::Dialect,
    resource::{Context, Report},
    syntax::{names, text::quoted},
};

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let Some(registry) = &cx.spec.registry else { return };
    if let Some(owner) = &registry.owner_id {
        check_owner_id(owner, report);
    }
    match registry.txt_prefix.as_deref() {
        // Only v0.14 also writes an ownership record without the type in its name.
        Some("") if cx.dialect() == Dialect::V014 && cx.spec.record_types().contains(&"CNAME") => {
            report.warn("spec.registry.txtPrefix", "without a prefix, an ownership record can clash with a CNAME");
        }
        Some(prefix) if names::domain(&format!("{}x", prefix.replace("%{record_type}", "cname"))).is_err() => {
            let message = "cannot begin a DNS name; use letters, digits, hyphens, underscores, dots and %{record_type}";
            report.refuse("spec.registry.txtPrefix", format!("{} {message}", quoted(prefix)));
        }
        Some(prefix) if prefix.rsplit('.').next().is_some_and(|label| label.len() > 32) => {
            report.warn(
                "spec.registry.txtPrefix",
                "shares 63 characters with each name's first label; a name that does not fit is not owned",
            );
        }
        _ => {}
    }
    let replacement = cx.spec.wildcard_replacement();
    if !replacement.is_empty() && (replacement.contains('.') || names::domain(replacement).is_err()) {
        let message = format!("{} is not one DNS label; use a word such as any", quoted(replacement));
        report.refuse("spec.registry.wildcardReplacement", message);
    }
}

/// external-dns escapes nothing in the record, and one TXT string holds 255 bytes with the object's name.
fn check_owner_id(owner: &str, report: &mut Report) {
    let allowed = |c: char| c.is_ascii_graphic() && !",=\"\\;".contains(c);
    if (1..=160).contains(&owner.len()) && owner.chars().all(allowed) {
        return;
    }
    report.refuse(
        "spec.registry.ownerID",
        format!(
            "external-dns would not recognise its own records with the id {}; \
         use 1 to 160 ASCII characters without spaces, quotes, backslashes, commas, semicolons or =",
            quoted(owner)
        ),
    );
}
