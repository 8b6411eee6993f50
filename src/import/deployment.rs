//! Finding each external-dns in a Deployment.

use std::collections::BTreeSet;

use k8s_openapi::api::{
    apps::v1::Deployment,
    core::v1::{Container, PodSpec},
};

use super::{
    Surroundings,
    invocation::{Flag, Invocation},
    pod::Pod,
    variables::Given,
};
use crate::{
    render::{self, Coverage},
    resource::{OPERATOR, gate::GateSettings},
};

/// In these, the containers of one installation differ.
const PER_ZONE: [&str; 2] = ["zone-id-filter", "metrics-address"];

fn is_per_zone(flag: &Flag) -> bool {
    let is_azure = flag.value.as_ref().and_then(Given::text).is_some_and(|name| name.starts_with("azure"));
    PER_ZONE.contains(&flag.name.as_str()) || (flag.name == "provider" && is_azure)
}

/// The owner ids that a pod writes records with, as far as its own spec tells.
pub fn owner_ids(containers: &[Container]) -> Vec<String> {
    let invocations =
        containers.iter().map(|container| (Invocation::of(container, &Surroundings::default()), container));
    invocations
        .filter(|(old, container)| old.plans(container))
        .filter_map(|(old, _)| old.owner_id().map(str::to_owned))
        .collect()
}

/// Containers that differ only in their zone count as one.
pub(super) fn installations(deployment: &Deployment, around: &Surroundings<'_>) -> Vec<(Invocation, Pod)> {
    let Some(written) = &deployment.spec else { return Vec::new() };
    let (metadata, spec) = (written.template.metadata.clone().unwrap_or_default(), written.template.spec.clone());
    let spec: PodSpec = spec.unwrap_or_default();
    let (mut found, mut others) = (Vec::<(Invocation, Container)>::new(), Vec::new());
    for container in &spec.containers {
        let old = Invocation::of(container, around);
        let shared = |old: &Invocation| old.flags.iter().filter(|flag| !is_per_zone(flag)).cloned().collect::<Vec<_>>();
        let is_alike = |(first, its): &&mut (Invocation, Container)| {
            shared(first) == shared(&old) && its.env == container.env && first.has(PER_ZONE[0]) == old.has(PER_ZONE[0])
        };
        if !old.plans(container) {
            others.push(container.clone());
        } else if let Some((first, _)) = found.iter_mut().find(is_alike) {
            first.flags.extend(old.flags.iter().filter(|flag| is_per_zone(flag) && flag.name != PER_ZONE[1]).cloned());
        } else {
            found.push((old, container.clone()));
        }
    }
    others.extend(spec.init_containers.iter().flatten().cloned());
    let mut labels = metadata.labels.unwrap_or_default();
    let is_operand = deployment
        .metadata
        .labels
        .iter()
        .flatten()
        .any(|(key, value)| key == render::MANAGED_BY_LABEL && value == OPERATOR);
    labels.retain(|key, _| written.selector.match_labels.as_ref().is_none_or(|selector| !selector.contains_key(key)));
    let annotations = metadata.annotations.unwrap_or_default();
    let with_pod = |(mut old, main)| {
        let (spec, others, labels, annotations) = (spec.clone(), others.clone(), labels.clone(), annotations.clone());
        let mut pod = Pod { spec, main, others, labels, annotations, is_operand, kept_volumes: BTreeSet::new() };
        if is_operand {
            see_through_sidecars(&mut old, &mut pod, deployment, around);
        }
        (old, pod)
    };
    found.into_iter().map(with_pod).collect()
}

/// Puts together again what this operator has spread over the view, the gate, the collector and the provider.
fn see_through_sidecars(old: &mut Invocation, pod: &mut Pod, deployment: &Deployment, around: &Surroundings<'_>) {
    let annotation = deployment.metadata.annotations.as_ref().and_then(|all| all.get(render::COVERAGE));
    let coverage: Coverage = annotation.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    old.take("kubeconfig");
    for (flag, names) in [("namespace", coverage.sources), ("gateway-namespace", coverage.gateways)] {
        names.into_iter().flatten().for_each(|name| old.add(flag, Some(Given::Text(name))));
    }
    let view = pod.others.iter().find(|other| other.name == render::VIEW);
    let own_image = view.map(|view| view.image.clone());
    view.into_iter().for_each(|view| take_registry_from_gate(old, view, around));
    pod.others.retain(|other| Some(&other.image) != own_image.as_ref());
    let Some(index) = pod.others.iter().position(|other| other.name == render::PROVIDER) else { return };
    pod.main = pod.others.remove(index);
    let mut provider = Invocation::of(&pod.main, around);
    let is_wiring = |flag: &Flag| flag.name.starts_with("webhook-") || flag.name == "metrics-address";
    old.flags.retain(|flag| !is_wiring(flag) && !["provider", "interval"].contains(&flag.name.as_str()));
    provider.flags.retain(|flag| !is_wiring(flag) && !old.has(&flag.name));
    old.flags.splice(0..0, provider.flags);
    old.variables = provider.variables;
}

/// Behind a gate, the collector keeps no registry.
fn take_registry_from_gate(old: &mut Invocation, view: &Container, around: &Surroundings<'_>) {
    let mut view = Invocation::of(view, around);
    let Some(gate) = view.text("gate").and_then(|json| serde_json::from_str::<GateSettings>(json).ok()) else { return };
    old.take("registry");
    for (flag, text) in [
        ("registry", gate.registry.argument().into()),
        ("txt-owner-id", gate.owner),
        ("txt-prefix", gate.txt_prefix),
        ("txt-suffix", gate.txt_suffix),
        ("txt-wildcard-replacement", gate.wildcard_replacement),
    ] {
        if !text.is_empty() {
            old.add(flag, Some(Given::Text(text)));
        }
    }
    for key in view.take("txt-encrypt-aes-key") {
        old.add("txt-encrypt-enabled", None);
        old.add("txt-encrypt-aes-key", Some(key));
    }
}
