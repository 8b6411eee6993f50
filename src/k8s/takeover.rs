//! Taking over the fields that other managers have set on an object.

use kube::Client;
use serde_json::{Map, Value, json};

use super::{PROGRAM, client};

/// Makes every field under `section` ours, and returns the object's resource version.
///
/// An apply removes only fields that its own manager set. After this, one apply also removes what another
/// operator or a `kubectl edit` added. A pod's annotations stay with their owners, unless they begin with `own_prefix`.
pub async fn take_over(client: &Client, path: &str, section: &str, own_prefix: &str) -> kube::Result<Option<String>> {
    #[derive(serde::Deserialize)]
    struct Object {
        metadata: Value,
        #[serde(rename = "apiVersion")]
        api_version: Value,
    }
    let Some(Object { mut metadata, api_version }) = client::get(client, path).await? else { return Ok(None) };
    let entries = metadata["managedFields"].as_array().cloned().unwrap_or_default();
    if let Some(entries) = reassigned(entries, &api_version, section, own_prefix) {
        let patch = json!({"metadata": {"resourceVersion": metadata["resourceVersion"], "managedFields": entries}});
        metadata = client::merge::<Object>(client, path, &patch).await?.metadata;
    }
    Ok(metadata["resourceVersion"].as_str().map(str::to_owned))
}

/// The managed fields with others' claims under `section` moved to us, or `None` if they have none.
fn reassigned(entries: Vec<Value>, api_version: &Value, section: &str, own_prefix: &str) -> Option<Vec<Value>> {
    const POD_ANNOTATIONS: &str = "/f:template/f:metadata/f:annotations";
    let (ours, mut others): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| entry["manager"] == PROGRAM && entry["operation"] == "Apply");
    let mut ours = ours.into_iter().next().unwrap_or_else(|| {
        json!({"manager": PROGRAM, "operation": "Apply", "apiVersion": api_version, "fieldsType": "FieldsV1", "fieldsV1": {}})
    });
    let mut changed = false;
    for entry in &mut others {
        let Some(claims) = entry["fieldsV1"].as_object_mut() else { continue };
        let Some(mut taken) = claims.remove(section) else { continue };
        let before = taken.clone();
        // Removing the annotation of `kubectl rollout restart`, or of a reloader, would restart the pod once more.
        if let Some(Value::Object(annotations)) = taken.pointer_mut(POD_ANNOTATIONS) {
            let is_theirs = |key: &str| key != "." && !key.starts_with(&format!("f:{own_prefix}"));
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
