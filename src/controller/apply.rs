//! Writing an operand's objects, when they differ from what is wanted.

use serde_json::{Value, json};

use super::{cause::Stop, pass::Pass, takeover::take_over};
use crate::{
    api::{self, Context},
    client,
    cluster::workloads::Deployment,
    render::{self, State},
};

pub(super) async fn service_account(pass: &Pass<'_>, cx: &Context<'_>) -> Result<(), Stop> {
    let (cache, name) = (&pass.cluster.service_accounts, api::operand_name(pass.name));
    let wanted = render::service_account(cx, &pass.resource.uid);
    if !cache.get(&name).is_some_and(|present| present.has_metadata_of(&wanted)) {
        cache.absorb(&client::apply(&pass.cluster.client, &cache.path(&name), &wanted).await?);
    }
    Ok(())
}

/// A Deployment as it should be.
pub(super) struct Wanted {
    object: Value,
    digest: String,
}

impl Wanted {
    pub fn new(pass: &Pass<'_>, mut object: Value) -> Self {
        object["metadata"]["annotations"][render::SPEC] = pass.stamp.as_str().into();
        Self { digest: render::digest(serde_json::to_vec(&object).unwrap_or_default()), object }
    }

    pub fn is_met_by(&self, present: &Deployment) -> bool {
        present.applied.as_deref() == Some(&self.digest) && present.child.has_metadata_of(&self.object)
    }
}

pub(super) async fn deployment(pass: &Pass<'_>, wanted: Wanted) -> kube::Result<()> {
    let present = pass.deployment();
    if present.as_ref().is_some_and(|present| wanted.is_met_by(present)) {
        return Ok(());
    }
    let (cache, Wanted { mut object, digest }) = (&pass.cluster.deployments, wanted);
    let path = cache.path(&api::operand_name(pass.name));
    if present.as_ref().is_some_and(|present| present.applied.is_none()) {
        // The apply must not follow another's write that came after this.
        object["metadata"]["resourceVersion"] = take_over(pass, &path, "f:spec").await?;
    }
    object["metadata"]["annotations"][render::APPLIED] =
        Deployment::applied_annotation(&digest, present.as_deref()).into();
    cache.absorb(&client::apply(&pass.cluster.client, &path, &object).await?);
    tracing::info!("applied the Deployment");
    Ok(())
}

/// Changes the replicas and nothing else.
pub(super) async fn scale(pass: &Pass<'_>, state: State) -> kube::Result<()> {
    let cache = &pass.cluster.deployments;
    let patch = json!({"metadata": {"annotations": {render::STATE: state}}, "spec": {"replicas": state.replicas()}});
    cache.absorb(&client::merge(&pass.cluster.client, &cache.path(&api::operand_name(pass.name)), &patch).await?);
    tracing::info!(?state, "scaled the Deployment");
    Ok(())
}
