//! The rules of a Builtin provider, but for the form of its `args`, which is that of `extraArgs`.

use super::{Builtin, overrides_spec};
use crate::{
    dialect::{Dialect, flags},
    resource::{Context, Policy, RegistryType, Report, providers::ProviderType},
    syntax::text::{nearest, quoted},
};

const FIELD: &str = "spec.provider.builtin";

pub(super) fn check(builtin: &Builtin, cx: &Context<'_>, report: &mut Report) {
    if let Some(fault) = name_fault(&builtin.name(), cx) {
        return report.refuse(format_args!("{FIELD}.name"), fault);
    }
    let keys = builtin.credentials.iter().flat_map(|secret| secret.keys.keys());
    for variable in keys.filter(|variable| overrides_spec(variable)) {
        let message =
            format!("{variable} would change how external-dns runs; use the matching field, or spec.extraArgs");
        report.refuse(format_args!("{FIELD}.credentials.keys"), message);
    }
    check_needs(builtin, cx, report);
    check_file(builtin, cx, report);
    check_peculiarities(builtin, cx, report);
}

fn name_fault(name: &str, cx: &Context<'_>) -> Option<String> {
    let names = |dialect| flags::find(dialect, "--provider").into_iter().flat_map(flags::Flag::values);
    let own_type = |name: &str| {
        let name = if name.starts_with("azure-") { "azure" } else { name };
        ProviderType::ALL.iter().find(|kind| **kind != ProviderType::Builtin && kind.traits().name == name)
    };
    if let Some(kind) = own_type(name) {
        return Some(format!("{name} has a type of its own; use spec.provider.type: {kind:?}"));
    }
    if names(cx.dialect()).any(|known| known == name) {
        return None;
    }
    Some(if names(Dialect::V014).any(|known| known == name) {
        format!("{name} has left external-dns since v0.14; run it as a provider of type Webhook")
    } else {
        let hint = nearest(name, names(cx.dialect()).filter(|name| own_type(name).is_none()));
        format!("external-dns {} has no provider {}{hint}", cx.dialect(), quoted(name))
    })
}

/// What `args` or `extraArgs` gives a flag.
fn given<'a>(builtin: &'a Builtin, cx: &Context<'a>, flag: &'a str) -> Option<&'a str> {
    let switch = || cx.spec.has_extra_switch(flag).then_some("");
    builtin.value(flag).or_else(|| cx.spec.extra_values(flag).next()).or_else(switch)
}

/// A Secret may hold any variable, unless `keys` lists them.
fn may_have(builtin: &Builtin, cx: &Context<'_>, variable: &str) -> bool {
    builtin.credentials.as_ref().is_some_and(|secret| secret.keys.is_empty() || secret.keys.contains_key(variable))
        || cx.spec.workload().env.iter().any(|own| own.name == variable)
        || flags::of_variable(variable).is_some_and(|flag| given(builtin, cx, &format!("--{flag}")).is_some())
}

fn check_needs(builtin: &Builtin, cx: &Context<'_>, report: &mut Report) {
    let name = builtin.name();
    for choices in builtin.entry().needs.iter().filter(|choices| !choices.iter().any(|v| may_have(builtin, cx, v))) {
        match flags::of_variable(choices[0]).filter(|flag| !flags::holds_secret(flag)) {
            Some(flag) => report.refuse(format_args!("{FIELD}.args"), format!("{name} needs --{flag}; add it")),
            None => report.refuse(
                format_args!("{FIELD}.credentials"),
                format!("{name} needs the variable {}; give it as a key of a Secret", choices.join(" or ")),
            ),
        }
    }
}

fn check_file(builtin: &Builtin, cx: &Context<'_>, report: &mut Report) {
    let Some((flag, default)) = builtin.entry().file else { return };
    let path = given(builtin, cx, flag).unwrap_or(default);
    if given(builtin, cx, "--oci-auth-instance-principal").is_some() {
        if !may_have(builtin, cx, "EXTERNAL_DNS_OCI_COMPARTMENT_OCID") {
            report.refuse(format_args!("{FIELD}.args"), "an instance principal needs --oci-compartment-ocid; add it");
        }
    } else if path.is_empty() {
        report.refuse(format_args!("{FIELD}.args"), format!("{} needs {flag}; add it", builtin.name()));
    } else if !cx.spec.workload().mounts(path) {
        let message =
            format!("{} reads the file {path}; mount a Secret there, or name another with {flag}", builtin.name());
        report.refuse("spec.workload.volumeMounts", message);
    }
}

fn check_peculiarities(builtin: &Builtin, cx: &Context<'_>, report: &mut Report) {
    let (spec, is_legacy) = (cx.spec, cx.dialect() == Dialect::V014);
    match builtin.name().as_str() {
        "alibabacloud"
            if !spec.zones.is_empty() && given(builtin, cx, "--alibaba-cloud-zone-type") != Some("private") =>
        {
            let message = "alibabacloud ignores the ids of public zones and would manage them all; use spec.domains, \
                           or --alibaba-cloud-zone-type=private";
            report.refuse("spec.zones", message);
        }
        "aws-sd" if !matches!(spec.registry_kind(), RegistryType::AWSSD | RegistryType::None) => {
            report.refuse("spec.registry.type", "Cloud Map holds no TXT records; use AWSSD, or None");
        }
        "aws-sd" if !is_legacy && !["AWS_REGION", "AWS_DEFAULT_REGION"].iter().any(|v| may_have(builtin, cx, v)) => {
            report.warn("spec.workload.env", "without AWS_REGION, aws-sd works only where the cluster supplies it");
        }
        "ovh" if is_legacy && spec.is_dry_run() && !spec.has_gate() => {
            report.refuse("spec.dryRun", "ovh has no dry run in v0.14, and would exit; turn the gate on");
        }
        "pihole" if spec.registry_kind() == RegistryType::TXT && spec.policy() != Policy::CreateOnly => {
            let message = "Pi-hole holds no TXT records, so none of its records is ever updated or deleted; use None";
            report.warn("spec.registry.type", message);
        }
        _ => {}
    }
}
