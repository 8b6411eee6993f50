//! The variables that external-dns itself may not be given.

use crate::{
    dialect::flags,
    resource::{
        Context, Report,
        env::{EnvVar, check},
        launch::ProviderLaunch,
    },
    syntax::quantity,
};

/// The one flag that is meant to be given as a variable, since its value is a secret.
const EXTERNAL_ID: &str = "EXTERNAL_DNS_AWS_ASSUME_ROLE_EXTERNAL_ID";

const AWS_IDENTITY: [&str; 6] = [
    "AWS_PROFILE",
    "AWS_CONFIG_FILE",
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_ROLE_ARN",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
];

pub(super) fn check_for_operand(cx: &Context<'_>, variables: &[EnvVar], report: &mut Report) {
    check(cx, variables, "spec.workload.env", report);
    let mut launch = ProviderLaunch::default();
    cx.spec.provider.block().configure(cx, &mut launch);
    for (index, variable) in variables.iter().enumerate() {
        let name = variable.name.as_str();
        let value = variable.value.as_deref().unwrap_or_default();
        let is_size = |text: &str| {
            let number = text.strip_suffix('B').unwrap_or(text);
            text == "off"
                || (!text.contains('.')
                    && (text.ends_with("iB") || number.parse::<u64>().is_ok())
                    && quantity::parse(number).is_ok())
        };
        let is_providers = cx.spec.provider.builtin_block().is_some_and(|builtin| builtin.takes_variable(name));
        let fault = if is_providers {
            if value.is_empty() || !flags::of_variable(name).is_some_and(|flag| flags::holds_secret(&flag)) {
                continue;
            }
            "is a secret, and anyone who sees the pod sees this value; use valueFrom"
        } else if name.starts_with("EXTERNAL_DNS_") && name != EXTERNAL_ID {
            "sets a flag of external-dns; use the matching field, or spec.extraArgs"
        } else if name.starts_with("KUBERNETES_") || name.starts_with("KUBE_") || ["KUBECONFIG", "HOME"].contains(&name)
        {
            "changes how external-dns reads the cluster; remove it"
        } else if launch.env.iter().any(|(managed, _)| *managed == name) {
            "is set by the operator; use spec.provider"
        } else if AWS_IDENTITY.contains(&name)
            && launch.env.iter().any(|(managed, _)| *managed == "AWS_SHARED_CREDENTIALS_FILE")
        {
            "competes with the provider's Secret; put it there, or use WorkloadIdentity"
        } else if name == "SSL_CERT_DIR" && cx.settings.trusted_ca.is_some() {
            "is set by the operator for its trusted CA bundle; remove it"
        } else if ["AWS_CA_BUNDLE", "GOOGLE_APPLICATION_CREDENTIALS"].contains(&name)
            && !value.starts_with(crate::resource::launch::TRUSTED_CA_DIR)
            && !cx.spec.workload().mounts(value)
        {
            "names a file that the operand does not have; mount it with spec.workload.volumeMounts"
        } else if name == "GOMEMLIMIT" && !value.is_empty() && !is_size(value) {
            "must be a size such as 200MiB, or external-dns exits"
        } else {
            continue;
        };
        report.refuse(format_args!("spec.workload.env[{index}].name"), format!("{name} {fault}"));
    }
}
