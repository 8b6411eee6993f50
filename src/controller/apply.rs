//! Writing an operand's objects, when they differ from what is wanted.

use serde_json::{Map, Value, json};

use super::{cause::Stop, pass::Pass};
use crate::{
    api::{self, Context, OPERATOR},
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

/// Makes every field under `section` ours, and returns the object's resource version.
///
/// An apply removes only fields that its own manager set. After this, one apply also removes what the OpenShift
/// operator or a `kubectl edit` added.
pub(super) async fn take_over(pass: &Pass<'_>, path: &str, section: &str) -> kube::Result<Value> {
    #[derive(serde::Deserialize)]
    struct Object {
        metadata: Value,
        #[serde(rename = "apiVersion")]
        api_version: Value,
    }
    let client = &pass.cluster.client;
    let Some(Object { mut metadata, api_version }) = client::get(client, path).await? else { return Ok(Value::Null) };
    let entries = metadata["managedFields"].as_array().cloned().unwrap_or_default();
    if let Some(entries) = reassigned(entries, &api_version, section) {
        let patch = json!({"metadata": {"resourceVersion": metadata["resourceVersion"], "managedFields": entries}});
        metadata = client::merge::<Object>(client, path, &patch).await?.metadata;
    }
    Ok(metadata["resourceVersion"].take())
}

/// The managed fields with others' claims under `section` moved to us, or `None` if they have none.
fn reassigned(entries: Vec<Value>, api_version: &Value, section: &str) -> Option<Vec<Value>> {
    const POD_ANNOTATIONS: &str = "/f:template/f:metadata/f:annotations";
    let (ours, mut others): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| entry["manager"] == OPERATOR && entry["operation"] == "Apply");
    let mut ours = ours.into_iter().next().unwrap_or_else(|| {
        json!({"manager": OPERATOR, "operation": "Apply", "apiVersion": api_version, "fieldsType": "FieldsV1", "fieldsV1": {}})
    });
    let mut changed = false;
    for entry in &mut others {
        let Some(claims) = entry["fieldsV1"].as_object_mut() else { continue };
        let Some(mut taken) = claims.remove(section) else { continue };
        let before = taken.clone();
        // Removing the annotation of `kubectl rollout restart`, or of a reloader, would restart the pod once more.
        if let Some(Value::Object(annotations)) = taken.pointer_mut(POD_ANNOTATIONS) {
            let is_theirs = |key: &str| key != "." && !key.starts_with(&format!("f:{}", api::GROUP));
            let (theirs, rest): (Map<_, _>, _) =
                std::mem::take(annotations).into_iter().partition(|(key, _)| is_theirs(key));
            *annotations = rest;
            if !theirs.is_empty() {
                claims.insert(section.into(), json!({"f:template": {"f:metadata": {"f:annotations": theirs}}}));
            }
        }
        if claims.get(section) != Some(&before) {
            json_patch::merge(&mut ours["fieldsV1"], &json!({section: taken}));
            changed = true;
        }
    }
    others.retain(|entry| entry["fieldsV1"].as_object().is_some_and(|claims| !claims.is_empty()));
    others.push(ours);
    changed.then_some(others)
}
