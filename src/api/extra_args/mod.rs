//! `extraArgs`: any flag of the dialect, short of those that get round a guard or make external-dns exit.

mod record_types;
mod tables;

use std::{collections::BTreeSet, net::Ipv6Addr};

use self::tables::{FILTERS, FORBIDDEN, MANAGED, POSITIVE, UNUSED, matches};
use super::{
    Context, Report, flags,
    launch::{TRUSTED_CA_DIR, TRUSTED_CA_FILE},
    providers::ProviderType,
    report::{listed, quoted},
    sources::{self, HostnameAnnotation, SourceType},
    syntax::{host_template, selector_text},
};

const LONG_LABEL: &str = "one object that makes a label of this template over 63 characters crashes external-dns for \
                          all; give each value a label of its own, as in {{.Name}}.{{.Namespace}}.example.com";

/// The flag's name without dashes or negation.
fn bare_name(argument: &str) -> &str {
    let name = flags::split(argument.trim()).0.trim_start_matches('-');
    name.strip_prefix("no-").unwrap_or(name)
}

pub(super) fn changed_filters<'a>(old: &'a [String], new: &'a [String]) -> BTreeSet<String> {
    let (old, new): (BTreeSet<_>, BTreeSet<_>) = (old.iter().collect(), new.iter().collect());
    let changed = old.symmetric_difference(&new).map(|argument| bare_name(argument));
    changed.filter(|name| matches(FILTERS, name)).map(|name| format!("--{name}")).collect()
}

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let (mut seen, errors) = (BTreeSet::new(), report.errors.len());
    for (index, argument) in cx.spec.extra_args.iter().enumerate() {
        let field = format_args!("spec.extraArgs[{index}]");
        let (name, value) = flags::split(argument.trim());
        let bare = bare_name(argument);
        if report.check(field, check_form(name, argument).and_then(|()| check_allowed(cx, bare))).is_none() {
            continue;
        }
        match flags::find(cx.dialect(), name) {
            Ok(flag) if !seen.insert(flag.name) && !flag.is_repeatable() => {
                report.refuse(field, format!("{} is given twice, which makes external-dns exit; keep one", flag.name));
            }
            Ok(flag) => {
                let text = value.unwrap_or_default();
                report.check(field, flag.accepts(value).and_then(|()| check_value(cx, name, text)));
                if name.ends_with("target-template")
                    && let Some(analysis) = sources::check_template(cx, text, &[], field, report)
                    && bare == "fqdn-target-template"
                    && host_template::may_overflow_a_label(&analysis.tree)
                {
                    report.warn(field, LONG_LABEL);
                }
                let mut unlimited = cx.spec.source.types();
                unlimited.retain(|kind| !matches(kind.traits().own_flags, bare));
                if bare.starts_with("gateway-") && !unlimited.is_empty() {
                    report.warn(field, format!("{name} does not limit the source {}", listed(unlimited)));
                }
            }
            Err(unknown) if cx.image().newer_than_table => {
                report.warn(field, format!("{unknown} (it is passed on, as the operand is newer and may have it)"));
            }
            Err(unknown) => report.refuse(field, unknown),
        }
    }
    if !seen.is_empty() && report.errors.len() == errors {
        record_types::check(cx, report);
    }
}

/// Never quotes the value, which may be a secret put here by mistake.
fn check_form(name: &str, argument: &str) -> Result<(), String> {
    let word = name.strip_prefix("--").unwrap_or_default();
    if word.is_empty() || word.starts_with('-') || !word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    {
        return Err("is not a flag; write --name or --name=value as one item".into());
    }
    if argument.trim().contains(char::is_control) || argument.len() > 4096 {
        return Err(format!("the value of {name} must be one line of at most 4096 bytes"));
    }
    Ok(())
}

fn check_allowed(cx: &Context<'_>, flag: &str) -> Result<(), String> {
    let reason_in = |table: &[(&'static str, &[&str])]| table.iter().find(|row| matches(row.1, flag)).map(|row| row.0);
    if let Some(field) = reason_in(MANAGED) {
        return Err(format!("--{flag} is managed by the operator; use {field}"));
    }
    if let Some(reason) = reason_in(FORBIDDEN) {
        return Err(format!("--{flag} {reason}; remove it"));
    }
    let of_provider = ProviderType::ALL.iter().find(|provider| flag.starts_with(provider.traits().flag_prefix));
    let types = cx.spec.source.types();
    let claimants: Vec<_> = SourceType::ALL.iter().filter(|kind| matches(kind.traits().own_flags, flag)).collect();
    if matches(UNUSED, flag)
        || of_provider.is_some_and(|provider| *provider != cx.spec.provider.kind)
        || (!claimants.is_empty() && !claimants.iter().any(|kind| types.contains(kind)))
    {
        return Err(format!("--{flag} is ignored by this provider and these sources; remove it"));
    }
    Ok(())
}

/// What external-dns checks after it has parsed its flags.
fn check_value(cx: &Context<'_>, name: &str, value: &str) -> Result<(), String> {
    let trusted_ca = format!("{TRUSTED_CA_DIR}/{TRUSTED_CA_FILE}");
    let has = |argument: &str| cx.spec.has_extra_switch(argument);
    let is_nat64 = |net: &str| net.strip_suffix("/96").is_some_and(|address| address.parse::<Ipv6Addr>().is_ok());
    let expected = match &name[2..] {
        flag if matches(POSITIVE, flag) && !value.parse().is_ok_and(|n: i32| n > 0) => "a number above 0",
        "nat64-networks" if !is_nat64(value) => "an IPv6 /96 network",
        "target-net-filter" | "exclude-target-net" if value.parse::<ipnet::IpNet>().is_err() => {
            "a network such as 10.0.0.0/8"
        }
        "tls-ca" if cx.settings.trusted_ca.is_none() || value != trusted_ca => {
            return Err(format!(
                "--tls-ca can name only {trusted_ca}, which the operator's --trusted-ca-configmap provides"
            ));
        }
        "ignore-ingress-rules-spec"
            if has("--ignore-ingress-tls-spec")
                && cx.spec.source.fqdn_template.is_empty()
                && cx.spec.source.hostname_annotation == HostnameAnnotation::Ignore =>
        {
            return Err(
                "with --ignore-ingress-tls-spec, Ingresses get no name; keep one of the two, or give a template".into(),
            );
        }
        "create-ptr" if !has("--managed-record-types=PTR") => {
            return Err("--create-ptr makes external-dns exit without --managed-record-types=PTR; add that too".into());
        }
        "gateway-label-filter" if value.contains("!=") => "a selector with notin in place of !=",
        "gateway-label-filter" => return selector_text::parse(value).map(drop),
        "managed-record-types" | "exclude-record-types"
            if value.is_empty() || !value.bytes().all(|byte| byte.is_ascii_uppercase()) =>
        {
            "one record type in capitals, with the flag repeated for each"
        }
        // A record goes in one batch with its ownership record, or is skipped.
        "aws-batch-change-size" | "aws-batch-change-size-values" if value.parse().is_ok_and(|n: i32| n < 10) => {
            "at least 10"
        }
        "aws-batch-change-size-bytes" if value.parse().is_ok_and(|n: i32| n < 1000) => "at least 1000",
        _ => return Ok(()),
    };
    Err(format!("{name} takes {expected}, not {}", quoted(value)))
}
