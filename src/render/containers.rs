//! The containers that run external-dns, and what every container of an operand has.

use k8s_openapi::api::core::v1::{
    Capabilities, ConfigMapKeySelector, Container, ContainerPort, EnvFromSource, EnvVar, EnvVarSource,
    ObjectFieldSelector, ResourceRequirements, SecretEnvSource, SecretKeySelector, SecurityContext,
};

use super::{
    Coverage, OPERAND,
    arguments::{self, FIRST_METRICS_PORT},
    digest, provider_sidecar, sidecars, unless_empty,
    volumes::Volumes,
};
use crate::resource::{
    Context, ENCRYPTION_VARIABLE, credentials_name,
    env::{self, KeyReference},
    launch::{Launch, ProviderLaunch, TRUSTED_CA_DIR, Variable},
    workload::Resources,
};

/// How the names of the metrics ports begin.
pub const METRICS_PORT_NAME: &str = "metrics";

pub(super) struct Parts {
    pub containers: Vec<Container>,
    pub sidecars: Vec<Container>,
    pub volumes: Volumes,
}

/// The kubelet would expand `$(NAME)`, Secret-backed variables included.
pub(super) fn literal(text: &str) -> String {
    text.replace('$', "$$")
}

pub(super) fn container(cx: &Context<'_>, name: &str, image: &str, args: &[String]) -> Container {
    Container {
        name: name.into(),
        image: Some(image.into()),
        args: unless_empty(args.iter().map(|argument| literal(argument)).collect()),
        resources: cx.spec.workload().resources.as_ref().and_then(resources),
        // It puts the last lines of the log into the pod's status, where the cause of a crash is read from.
        termination_message_policy: Some("FallbackToLogsOnError".into()),
        security_context: Some(SecurityContext {
            allow_privilege_escalation: Some(false),
            read_only_root_filesystem: Some(true),
            capabilities: Some(Capabilities { drop: Some(vec!["ALL".into()]), add: None }),
            ..SecurityContext::default()
        }),
        ..Container::default()
    }
}

pub(super) fn resources(written: &Resources) -> Option<ResourceRequirements> {
    let [requests, limits] = [&written.requests, &written.limits].map(|side| (!side.is_empty()).then(|| side.clone()));
    (requests.is_some() || limits.is_some()).then_some(ResourceRequirements { requests, limits, claims: None })
}

pub(super) fn port(name: String, number: u16) -> ContainerPort {
    ContainerPort {
        name: Some(name),
        container_port: number.into(),
        protocol: Some("TCP".into()),
        ..ContainerPort::default()
    }
}

fn text_variable(name: &str, value: &str) -> EnvVar {
    EnvVar { name: name.into(), value: Some(literal(value)), value_from: None }
}

fn secret_variable(name: &str, secret: String, key: &str) -> EnvVar {
    let secret_key_ref = Some(SecretKeySelector { name: secret, key: key.into(), optional: None });
    EnvVar {
        name: name.into(),
        value: None,
        value_from: Some(EnvVarSource { secret_key_ref, ..EnvVarSource::default() }),
    }
}

/// For a process that reads ownership records.
pub(super) fn encryption_key(cx: &Context<'_>) -> Option<EnvVar> {
    cx.spec.encryption_key().map(|(secret, key)| secret_variable(ENCRYPTION_VARIABLE, secret.into(), key))
}

pub(super) fn all_credentials(cx: &Context<'_>) -> Vec<EnvFromSource> {
    let secret_ref = Some(SecretEnvSource { name: credentials_name(cx.name), optional: None });
    vec![EnvFromSource { secret_ref, ..EnvFromSource::default() }]
}

pub(super) fn user_variable(variable: &env::EnvVar) -> EnvVar {
    let value_from = variable.value_from.clone().map(|source| EnvVarSource {
        secret_key_ref: source.secret_key_ref.map(|KeyReference { name, key, optional }| SecretKeySelector {
            key,
            name,
            optional,
        }),
        config_map_key_ref: source
            .config_map_key_ref
            .map(|KeyReference { name, key, optional }| ConfigMapKeySelector { key, name, optional }),
        field_ref: source
            .field_ref
            .map(|field| ObjectFieldSelector { field_path: field.field_path, api_version: None }),
        resource_field_ref: None,
    });
    EnvVar { name: variable.name.clone(), value: variable.value.as_deref().map(literal), value_from }
}

/// The user's variables, then those of the operator's that the user did not set.
pub(super) fn environment(cx: &Context<'_>, own: &[env::EnvVar]) -> Vec<EnvVar> {
    let trusted_ca = cx.settings.trusted_ca.as_ref().map(|_| ("SSL_CERT_DIR", TRUSTED_CA_DIR));
    let inherited = cx.settings.proxy.iter().map(|(name, value)| (*name, value.as_str())).chain(trusted_ca);
    let inherited = inherited.filter(|(name, _)| !own.iter().any(|variable| variable.name.eq_ignore_ascii_case(name)));
    own.iter().map(user_variable).chain(inherited.map(|(name, value)| text_variable(name, value))).collect()
}

/// Of a process that reaches the DNS provider.
pub(super) fn provider_environment(cx: &Context<'_>, launch: &ProviderLaunch) -> Vec<EnvVar> {
    let mut env = environment(cx, &cx.spec.workload().env);
    env.extend(launch.env.iter().map(|&(name, ref variable)| match variable {
        Variable::Text(text) => text_variable(name, text),
        Variable::Credential(key) => secret_variable(name, credentials_name(cx.name), key),
    }));
    env
}

pub(super) fn parts(cx: &Context<'_>, launch: &Launch, coverage: &Coverage) -> Parts {
    let mut volumes = Volumes::default();
    let mut mounts = volumes.for_provider(cx, &launch.provider);
    let mut sidecars = Vec::new();
    if sidecars::has_view(cx, coverage) {
        mounts.push(sidecars::kubeconfig(&mut volumes));
        sidecars.push(sidecars::view(cx, coverage, None, &mut volumes));
    }
    if let Some(webhook) = cx.spec.provider.webhook_block() {
        if sidecars.is_empty() {
            mounts.push(volumes.token());
        }
        sidecars.extend(provider_sidecar::containers(cx, webhook, &mut volumes));
    }

    let processes = cx.spec.provider.block().processes(cx);
    let containers = processes.iter().zip(0..).map(|(process, index): (_, u16)| {
        let name = match process.zone {
            Some(zone) => format!("{OPERAND}-{}", &digest(zone)[..10]),
            None if index == 0 => OPERAND.to_owned(),
            None => format!("{OPERAND}-{}", process.provider),
        };
        let port_name = if index == 0 { METRICS_PORT_NAME.to_owned() } else { format!("{METRICS_PORT_NAME}-{index}") };
        let args = arguments::whole(cx, launch, coverage, process, FIRST_METRICS_PORT + index);
        Container {
            ports: Some(vec![port(port_name, FIRST_METRICS_PORT + index)]),
            env: unless_empty(
                provider_environment(cx, &launch.provider).into_iter().chain(encryption_key(cx)).collect(),
            ),
            env_from: launch.provider.env_from_credentials.then(|| all_credentials(cx)),
            volume_mounts: unless_empty(mounts.clone()),
            ..container(cx, &name, &cx.image().reference, &args.0)
        }
    });
    Parts { containers: containers.collect(), sidecars, volumes }
}
