//! The rules for ownership records.

use crate::{
    dialect::Dialect,
    resource::{
        Context, ENCRYPTION_KEY, Registry, RegistryType, Report, Rule,
        providers::{Credentials, ProviderType},
    },
    syntax::{names, text::quoted},
};

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let Some(registry) = &cx.spec.registry else { return };
    if let Some(owner) = &registry.owner_id {
        check_owner_id(owner, report);
    }
    check_kind(cx, report);
    check_suffix(cx, report);
    check_encryption(cx, registry, report);
    match registry.txt_prefix.as_deref() {
        Some("") if !cx.spec.txt_suffix().is_empty() || cx.spec.registry_kind() != RegistryType::TXT => {}
        // Only v0.14 also writes an ownership record without the type in its name.
        Some("")
            if cx.dialect() == Dialect::V014 && !cx.spec.has_gate() && cx.spec.record_types().contains(&"CNAME") =>
        {
            report.warn("spec.registry.txtPrefix", "without a prefix, an ownership record can clash with a CNAME");
        }
        Some(prefix) if names::domain(&format!("{}x", prefix.replace("%{record_type}", "cname"))).is_err() => {
            let message = "cannot begin a DNS name; use letters, digits, hyphens, underscores, dots and %{record_type}";
            report.refuse("spec.registry.txtPrefix", format!("{} {message}", quoted(prefix)));
        }
        Some(prefix) if prefix.rsplit('.').next().is_some_and(|label| label.len() > 32) && !cx.spec.has_gate() => {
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

fn check_kind(cx: &Context<'_>, report: &mut Report) {
    const FIELD: &str = "spec.registry.type";
    let (spec, provider, kind) = (cx.spec, &cx.spec.provider, cx.spec.registry_kind());
    if let Some(reason) = kind.obstacle_to_gate().filter(|_| spec.safety().enabled != Some(false)) {
        if spec.safety().enabled == Some(true) || spec.safety().is_tuned() {
            report.refuse(FIELD, format!("{kind:?} cannot have the gate: {reason}; use TXT, or remove spec.safety"));
        } else {
            let message = "runs without the gate, so nothing delays or holds a deletion; set safety.enabled to false to accept that";
            report.warn(FIELD, format!("{kind:?} {message}"));
        }
    }
    match kind {
        RegistryType::AWSSD if provider.label() != "aws-sd" => {
            let message = "AWSSD keeps owners only for the Builtin provider aws-sd, so no record would ever be updated \
                           or deleted; use TXT";
            report.refuse(FIELD, message);
        }
        RegistryType::DynamoDB if provider.kind != ProviderType::AWS => {
            report.warn(FIELD, "DynamoDB needs AWS credentials and a region, which this provider does not give it");
        }
        RegistryType::DynamoDB if provider.credentials(cx.platform) == Credentials::Minted => {
            report.refuse(FIELD, "minted credentials do not cover DynamoDB; name a Secret, or use WorkloadIdentity");
        }
        RegistryType::None if spec.is_purging() => {
            let message = "with the registry None, this would delete everyone's records; delete yours by hand";
            report.refuse("spec.safety.purge", message);
        }
        RegistryType::None if spec.sweeps() && spec.domains.is_empty() && spec.zones.is_empty() => {
            report.warn("spec.domains", "with the registry None and no filter, every zone within reach is swept");
        }
        _ => {}
    }
}

fn check_suffix(cx: &Context<'_>, report: &mut Report) {
    const FIELD: &str = "spec.registry.txtSuffix";
    let (suffix, kind) = (cx.spec.txt_suffix(), cx.spec.registry_kind());
    if suffix.is_empty() {
        return;
    }
    if !kind.reads_txt_records() {
        report.refuse_as(Rule::Ignored, FIELD, format!("is ignored by the registry {kind:?}; remove it"));
    } else if !cx.spec.txt_prefix().is_empty() {
        report.refuse(FIELD, "with txtPrefix, external-dns exits; keep one of the two");
    } else if names::domain(&format!("x{}", suffix.replace("%{record_type}", "cname"))).is_err() {
        let message = "cannot end a DNS label; use letters, digits, hyphens, underscores, dots and %{record_type}";
        report.refuse(FIELD, format!("{} {message}", quoted(suffix)));
    }
}

fn check_encryption(cx: &Context<'_>, registry: &Registry, report: &mut Report) {
    const FIELD: &str = "spec.registry.encryption";
    let (Some(encryption), kind) = (&registry.encryption, cx.spec.registry_kind()) else { return };
    if !kind.reads_txt_records() {
        return report.refuse_as(Rule::Ignored, FIELD, format!("is ignored by the registry {kind:?}; remove it"));
    }
    let name = cx.settings.check_mounted_secret_name(encryption.secret.name.trim());
    report.check(format_args!("{FIELD}.secret.name"), name);
    encryption.secret.check_keys(&[&[ENCRYPTION_KEY]], &format!("{FIELD}.secret.keys"), report);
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
