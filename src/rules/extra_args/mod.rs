//! `extraArgs` and a Builtin provider's `args`: any flag of the dialect, short of those that get round a guard or make external-dns exit.

mod record_types;
mod tables;

use std::{collections::BTreeSet, net::Ipv6Addr};

use self::tables::{FORBIDDEN, POSITIVE, UNUSED, matches};
use super::templates;
use crate::{
    dialect::flags,
    resource::{
        Context, RegistryType, Report,
        launch::{TRUSTED_CA_DIR, TRUSTED_CA_FILE},
        providers::ProviderType,
        sources::{HostnameAnnotation, SourceType},
    },
    syntax::{selector_text, template::hosts, text::listed},
};

const EXTRA_ARGS: &str = "spec.extraArgs";
const BUILTIN_ARGS: &str = "spec.provider.builtin.args";
const LONG_LABEL: &str = "one object that makes a label of this template over 63 characters crashes external-dns for \
                          all; give each value a label of its own, as in {{.Name}}.{{.Namespace}}.example.com";

/// Why an item of `extraArgs` is refused.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
enum ArgumentError {
    #[error("is not a flag; write --name or --name=value as one item")]
    NotAFlag,
    #[error("with --ignore-ingress-tls-spec, Ingresses get no name; keep one of the two, or give a template")]
    NoIngressNames,
    #[error(
        "--create-ptr makes external-dns exit without PTR in spec.recordTypes, or --managed-record-types=PTR; add one"
    )]
    PtrNotManaged,
    #[error("the value of {0} must be one line of at most 4096 bytes")]
    NotOneLine(String),
    #[error("--{0} is managed by the operator; use {1}")]
    Managed(String, &'static str),
    #[error("--{0} {1}; remove it")]
    Forbidden(String, &'static str),
    #[error("--{0} is ignored by this provider and these sources; remove it")]
    Ignored(String),
    #[error(
        "{0} names a file that the operand does not have; mount it with spec.workload.volumeMounts, or for a CA, \
         use {TRUSTED_CA_DIR}/{TRUSTED_CA_FILE} from the operator's --trusted-ca-configmap"
    )]
    NoSuchFile(String),
    #[error("--{} is a secret, and anyone who sees the pod sees its arguments; put it in the provider's Secret as {}", .0, flags::variable(.0))]
    Secret(String),
    #[error(
        "{0} has a password in its URL, and anyone who sees the pod sees its arguments; put it in the provider's Secret"
    )]
    SecretInUrl(String),
    #[error("--{0} is not a flag of the provider {1}; put it in spec.extraArgs")]
    NotProviders(String, String),
    #[error(transparent)]
    Flag(#[from] flags::FlagError),
    #[error(transparent)]
    Selector(#[from] selector_text::SelectorError),
}

/// The flag's name without dashes or negation.
fn bare_name(argument: &str) -> &str {
    let name = flags::split(argument.trim()).0.trim_start_matches('-');
    name.strip_prefix("no-").unwrap_or(name)
}

pub(super) fn changed_filters(old: &[String], new: &[String]) -> BTreeSet<String> {
    let (old, new): (BTreeSet<_>, BTreeSet<_>) = (old.iter().collect(), new.iter().collect());
    let changed = old.symmetric_difference(&new).map(|argument| bare_name(argument));
    changed.filter(|name| tables::is_filter(name)).map(|name| format!("--{name}")).collect()
}

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let (mut seen, errors) = (BTreeSet::new(), report.errors.len());
    let builtin = cx.spec.provider.builtin_block();
    let providers = builtin.iter().flat_map(|builtin| builtin.args.iter().enumerate()).map(|item| (BUILTIN_ARGS, item));
    for (list, (index, argument)) in
        providers.chain(cx.spec.extra_args.iter().enumerate().map(|item| (EXTRA_ARGS, item)))
    {
        let field = format_args!("{list}[{index}]");
        let (name, value) = flags::split(argument.trim());
        let bare = bare_name(argument);
        let allowed = || match builtin {
            Some(builtin) if builtin.entry().takes(bare) => check_no_secret(bare, value),
            Some(builtin) if list == BUILTIN_ARGS => {
                check_allowed(cx, bare).and_then(|()| Err(ArgumentError::NotProviders(bare.into(), builtin.name())))
            }
            _ => check_allowed(cx, bare),
        };
        if report.check(field, check_form(name, argument).and_then(|()| allowed())).is_none() {
            continue;
        }
        match flags::find(cx.dialect(), name) {
            Ok(flag) if !seen.insert(flag.name) && !flag.is_repeatable() => {
                report.refuse(field, format!("{} is given twice, which makes external-dns exit; keep one", flag.name));
            }
            Ok(flag) => {
                let text = value.unwrap_or_default();
                report.check(
                    field,
                    flag.accepts(value).map_err(ArgumentError::from).and_then(|()| check_value(cx, name, text)),
                );
                if name.ends_with("target-template")
                    && let Some(analysis) = templates::check_template(cx, text, &[], field, report)
                    && bare == "fqdn-target-template"
                    && !cx.spec.has_gate()
                    && hosts::may_overflow_a_label(&analysis.tree)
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
            Err(unknown) => report.refuse(field, unknown.to_string()),
        }
    }
    if report.errors.len() == errors {
        record_types::check(cx, report);
    }
}

/// Never quotes the value, which may be a secret put here by mistake.
fn check_form(name: &str, argument: &str) -> Result<(), ArgumentError> {
    let word = name.strip_prefix("--").unwrap_or_default();
    if word.is_empty() || word.starts_with('-') || !word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    {
        return Err(ArgumentError::NotAFlag);
    }
    if argument.trim().contains(char::is_control) || argument.len() > 4096 {
        return Err(ArgumentError::NotOneLine(name.into()));
    }
    Ok(())
}

fn check_no_secret(flag: &str, value: Option<&str>) -> Result<(), ArgumentError> {
    let authority = value.and_then(|url| url.split_once("://")?.1.split('/').next());
    if flags::holds_secret(flag) {
        Err(ArgumentError::Secret(flag.into()))
    } else if authority.is_some_and(|authority| authority.contains('@')) {
        Err(ArgumentError::SecretInUrl(format!("--{flag}")))
    } else {
        Ok(())
    }
}

fn check_allowed(cx: &Context<'_>, flag: &str) -> Result<(), ArgumentError> {
    let spec = cx.spec;
    if flag.starts_with("dynamodb-") && spec.registry_kind() == RegistryType::DynamoDB {
        return Ok(());
    }
    if cx.default_ttl().is_some() && cx.ttl_flag() == Some(flag) {
        return Err(ArgumentError::Managed(flag.into(), "spec.defaultTTLSeconds alone"));
    }
    if !spec.record_types.is_empty() && flag == "managed-record-types" {
        return Err(ArgumentError::Managed(flag.into(), "spec.recordTypes alone"));
    }
    if let Some((field, _)) = tables::managed().find(|row| matches(row.1, flag)) {
        return Err(ArgumentError::Managed(flag.into(), field));
    }
    if let Some((reason, _)) = FORBIDDEN.iter().find(|row| matches(row.1, flag)) {
        return Err(ArgumentError::Forbidden(flag.into(), reason));
    }
    if is_idle_flag(cx, flag) { Err(ArgumentError::Ignored(flag.into())) } else { Ok(()) }
}

/// Whether a flag belongs to another provider or source.
pub fn is_idle_flag(cx: &Context<'_>, flag: &str) -> bool {
    let (flag, types) = (bare_name(flag), cx.spec.source.types());
    let of_provider = ProviderType::ALL.iter().find(|provider| flag.starts_with(provider.traits().flag_prefix));
    let claims =
        |kind: &&SourceType| matches(kind.traits().own_flags, flag) || matches(kind.traits().managed_flags, flag);
    let claimants: Vec<_> = SourceType::ALL.iter().filter(claims).collect();
    let is_builtins = cx.spec.provider.builtin_block().is_some_and(|builtin| builtin.entry().takes(flag));
    !is_builtins
        && ((matches(UNUSED, flag) && of_provider.is_none() && claimants.is_empty())
            || of_provider.is_some_and(|provider| *provider != cx.spec.provider.kind)
            || (!claimants.is_empty() && !claimants.iter().any(|kind| types.contains(kind))))
}

/// What external-dns checks after it has parsed its flags.
fn check_value(cx: &Context<'_>, name: &str, value: &str) -> Result<(), ArgumentError> {
    let trusted_ca = format!("{TRUSTED_CA_DIR}/{TRUSTED_CA_FILE}");
    let has = |argument: &str| cx.spec.has_extra_switch(argument);
    let is_nat64 = |net: &str| net.strip_suffix("/96").is_some_and(|address| address.parse::<Ipv6Addr>().is_ok());
    let expected = match &name[2..] {
        flag if matches(POSITIVE, flag) && !value.parse().is_ok_and(|n: i32| n > 0) => "a number above 0",
        "nat64-networks" if !is_nat64(value) => "an IPv6 /96 network",
        "target-net-filter" | "exclude-target-net" if value.parse::<ipnet::IpNet>().is_err() => {
            "a network such as 10.0.0.0/8"
        }
        "tls-ca" if cx.settings.trusted_ca.is_some() && value == trusted_ca => return Ok(()),
        "tls-ca" | "tls-client-cert" | "tls-client-cert-key" if !cx.spec.workload().mounts(value) => {
            return Err(ArgumentError::NoSuchFile(name.into()));
        }
        "ignore-ingress-rules-spec"
            if has("--ignore-ingress-tls-spec")
                && cx.spec.source.fqdn_template.is_empty()
                && cx.spec.source.hostname_annotation == HostnameAnnotation::Ignore =>
        {
            return Err(ArgumentError::NoIngressNames);
        }
        "create-ptr" if !cx.spec.record_types().contains(&"PTR") => {
            return Err(ArgumentError::PtrNotManaged);
        }
        "gateway-label-filter" if value.contains("!=") => "a selector with notin in place of !=",
        "gateway-label-filter" => return Ok(selector_text::parse(value).map(drop)?),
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
    Err(flags::FlagError::Value { name: name.into(), expected: expected.into(), value: value.into() }.into())
}
