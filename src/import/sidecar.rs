//! A webhook provider's sidecar.

use k8s_openapi::api::core::v1::{Container, Probe, ResourceRequirements};
use serde_json::{Value, json};

use super::{
    draft::Draft,
    environment,
    variables::{Given, Variables, has_password, looks_secret},
};
use crate::rules::placeholder::PLACEHOLDER;
use crate::{dialect::flags, resource::gate::PROVIDER_PORT};

pub(super) fn block(draft: &mut Draft<'_>) -> Value {
    let url = draft.text("webhook-provider-url").and_then(|url| url.parse::<axum::http::Uri>().ok());
    let is_local = url.as_ref().is_none_or(|url| matches!(url.host(), Some("localhost" | "127.0.0.1" | "[::1]")));
    let port = url.and_then(|url| url.port_u16()).filter(|port| *port != PROVIDER_PORT);
    let Some(sidecar) = is_local.then(|| draft.pod.take_sidecar()).flatten() else {
        draft.differs(format!(
            "the webhook provider does not run in this pod; replace {PLACEHOLDER} with its image, and add its settings"
        ));
        return json!({"image": PLACEHOLDER});
    };
    if sidecar.command.is_some() {
        draft.differs("the webhook provider's command is left out; its image's entrypoint is run");
    }
    let mut variables = Variables::of(&sidecar, draft.around);
    json!({
        "image": sidecar.image,
        "port": port,
        "args": arguments(draft, &sidecar, &mut variables),
        "credentials": environment::credentials(draft, Some(&mut variables)),
        "env": environment::list(draft, variables),
        "livenessProbe": sidecar.liveness_probe.as_ref().map(|written| probe(written, &sidecar)),
        "readinessProbe": sidecar.readiness_probe.as_ref().map(|written| probe(written, &sidecar)),
        "resources": sidecar.resources.as_ref().filter(|resources| **resources != ResourceRequirements::default()),
        "volumeMounts": draft.pod.keep_mounts(sidecar.volume_mounts.as_deref().unwrap_or_default()),
    })
}

fn arguments(draft: &mut Draft<'_>, sidecar: &Container, variables: &mut Variables) -> Vec<String> {
    let (mut args, mut words) = (Vec::new(), sidecar.args.iter().flatten().peekable());
    while let Some(word) = words.next() {
        let (name, value) = flags::split(word);
        let name = if name.starts_with('-') { name } else { "an argument" };
        let is_secret = looks_secret(name.trim_start_matches('-'))
            && (value.is_some() || words.next_if(|next| !next.starts_with("--")).is_some());
        match variables.expand(word) {
            Given::Text(text) if !is_secret && !has_password(&text) => args.push(text),
            _ => draft.differs(format!(
                "{name} of the webhook provider is left out, as it may hold a secret; give it as a variable"
            )),
        }
    }
    args
}

/// With a number in place of a port's name.
fn probe(written: &Probe, container: &Container) -> Value {
    let mut probe = json!(written);
    for action in ["/httpGet/port", "/tcpSocket/port"] {
        let named = |port: &Value| {
            container
                .ports
                .iter()
                .flatten()
                .find(|known| known.name.is_some() && known.name.as_deref() == port.as_str())
        };
        if let Some(port) = probe.pointer_mut(action)
            && let Some(known) = named(port)
        {
            *port = known.container_port.into();
        }
    }
    // Headers may hold a token.
    probe.get_mut("httpGet").and_then(Value::as_object_mut).and_then(|request| request.remove("httpHeaders"));
    probe
}
