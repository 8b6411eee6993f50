//! Telling a gated pod where its namespaces are. They are not in the pod, so a change of scope does not restart it.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::PodSpec;
use serde::{Deserialize, Serialize};

use super::{Coverage, VIEW, canonical, digest};
use crate::resource::{Context, sources::Reach};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct ScopeSource {
    pub namespace: String,
    pub deployment: String,
    /// See [`super::EDITION`].
    pub edition: String,
    /// Which of the coverage's lists each resource is read from.
    pub resources: BTreeMap<String, Reach>,
}

/// Gives the view its source, if it is scoped, and returns the pod's edition.
pub(super) fn attach(cx: &Context<'_>, coverage: &Coverage, deployment: &str, pod: &mut PodSpec) -> Option<String> {
    let scoped = cx.access().into_iter().filter(|access| coverage.of(access.reach).is_some());
    let resources: BTreeMap<String, Reach> =
        scoped.flat_map(|access| access.resources.iter().map(move |one| (one.to_string(), access.reach))).collect();
    if resources.is_empty() {
        return None;
    }
    let edition = digest(canonical(&(&*pod, &resources)));
    let (namespace, deployment) = (cx.settings.namespace.clone(), deployment.into());
    let source = ScopeSource { namespace, deployment, edition: edition.clone(), resources };
    let view = pod.init_containers.iter_mut().flatten().find(|container| container.name == VIEW)?;
    view.args.get_or_insert_default().push(format!("--scope-from={}", canonical(&source)));
    Some(edition)
}
