//! The rules that hold for every provider.

use crate::resource::{
    Context, Report, credentials_name,
    providers::{Credentials, ProviderType},
};

pub(crate) fn check(cx: &Context<'_>, report: &mut Report) {
    let provider = &cx.spec.provider;
    let (kind, traits) = (provider.kind, provider.traits());
    let block_is_optional = traits.cloud && (cx.platform.openshift || provider.is_keyless());
    if provider.has_block(kind) || block_is_optional {
        check_credentials(cx, report);
        check_keys(cx, report);
        provider.block().check(cx, report);
    } else {
        let message =
            format!("is required with type {kind:?}; see kubectl explain externaldns.spec.provider.{}", kind.field());
        report.refuse(format_args!("spec.provider.{}", kind.field()), message);
    }
    for other in ProviderType::ALL.iter().filter(|other| **other != kind && provider.has_block(**other)) {
        report.warn(
            format_args!("spec.provider.{}", other.field()),
            format!("is not used with type {kind:?}; remove it"),
        );
    }
    if cx.spec.is_dry_run() && !traits.honours_dry_run && !cx.spec.has_gate() {
        let message = format!(
            "{} has no dry run, and would exit or really write; use suspend, or turn the gate on",
            provider.label()
        );
        report.refuse("spec.dryRun", message);
    }
    if cx.default_ttl().is_some() && cx.ttl_flag().is_none() && !cx.spec.has_gate() {
        let message =
            "external-dns v0.14 has a default TTL only for RFC2136; use the ttl annotation, or turn the gate on";
        report.refuse("spec.defaultTTLSeconds", message);
    }
    check_zones(cx, report);
}

fn check_credentials(cx: &Context<'_>, report: &mut Report) {
    let provider = &cx.spec.provider;
    let traits = provider.traits();
    if provider.is_keyless() && !traits.cloud {
        let message = match provider.builtin_block() {
            Some(_) => "is not used with Builtin; without credentials, it signs in as the pod anyway; remove it".into(),
            None => format!("{:?} has no workload identity; use Secret", provider.kind),
        };
        report.refuse("spec.provider.authentication", message);
    }
    let replaced_by_identity = provider.is_keyless() && traits.cloud && !traits.identity_needs_secret;
    let required = traits.secret_required || provider.block().secret().is_some();
    let problem = match provider.credentials(cx.platform) {
        Credentials::Named(_) if replaced_by_identity => {
            "is not used with WorkloadIdentity; remove one of the two".into()
        }
        Credentials::Named(name) if name == credentials_name(cx.name) => {
            format!("{name} is the name of the operator's copy of this Secret; give yours another name")
        }
        Credentials::Named(name) => match cx.settings.check_secret_name(name) {
            Ok(()) => return,
            Err(fault) => fault.to_string(),
        },
        Credentials::None if required && !replaced_by_identity => {
            format!("is required; name a Secret in the namespace {}", cx.settings.namespace)
        }
        Credentials::None | Credentials::Minted => return,
    };
    report.refuse(provider.secret_field(), problem);
}

fn check_keys(cx: &Context<'_>, report: &mut Report) {
    let provider = &cx.spec.provider;
    let Some(secret) = provider.block().secret().filter(|secret| !secret.keys.is_empty()) else { return };
    let field = format!("spec.provider.{}.{}.keys", provider.kind.field(), provider.traits().secret_field);
    if provider.named_secret().is_none() {
        report.refuse(&field, "needs the name of your Secret beside it");
    }
    secret.check_keys(provider.traits().secret_forms, &field, report);
}

fn check_zones(cx: &Context<'_>, report: &mut Report) {
    let provider = &cx.spec.provider;
    if !provider.traits().honours_zone_ids && !cx.spec.zones.is_empty() {
        let message = format!("{} ignores zone ids and would manage every zone; use spec.domains", provider.label());
        return report.refuse("spec.zones", message);
    }
    for (index, zone) in cx.spec.zones.iter().enumerate() {
        let field = format_args!("spec.zones[{index}]");
        let id = zone.trim();
        if id.is_empty() {
            report.refuse(field, "is blank, which would select every zone; give an id or remove the entry");
            continue;
        }
        report.check(field, provider.block().check_zone_id(id));
        if let Some(why) = provider.block().zone_id_warning(id) {
            report.warn(field, format!("probably matches no zone, since {why}"));
        }
        if let Some(longer) =
            cx.spec.zones.iter().map(|other| other.trim()).find(|other| *other != id && other.ends_with(id))
        {
            report.warn(field, format!("ids match by suffix, so this also selects {longer}"));
        }
    }
}
