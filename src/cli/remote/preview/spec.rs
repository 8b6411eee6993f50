//! From a file to the spec of its dry run. The API server judges it under its real name, so that the defaults, a
//! stored owner id and the refusals are those that applying it would meet.

use std::path::Path;

use serde_json::{Value, json};

use crate::{
    cli::{
        offline::documents::{self, Document},
        remote::{
            cluster::{self, Cluster, Resource},
            error::{Error, Right},
        },
    },
    k8s::client,
    resource::{API_VERSION, CONFIRM, GROUP, KIND},
    rules::defaults,
    syntax::text::listed,
};

const DRY_RUN: &str = "?dryRun=All&fieldValidation=Strict";

/// The file's one resource, less what only the API server sets.
pub fn read(file: &Path) -> Result<Value, Error> {
    let (documents, unreadable) = documents::load(&[file.into()]);
    if let Some(fault) = unreadable.into_iter().next() {
        let line = fault.line.map(|line| format!(":{line}")).unwrap_or_default();
        return Err(Error::File { place: fault.file + &line, cause: fault.cause });
    }
    let file = if file == Path::new("-") { "standard input".into() } else { file.display().to_string() };
    let document = match &documents[..] {
        [] => return Err(Error::NoDocument(file)),
        [document] => document,
        several => return Err(Error::SeveralDocuments { file, names: listed(several.iter().map(Document::name)) }),
    };
    let written = &document.resource;
    let annotations = &written["metadata"]["annotations"];
    let is_served = written["apiVersion"] == API_VERSION || written["apiVersion"] == format!("{GROUP}/v1alpha1");
    let demands = [
        ("apiVersion", is_served, format!("must be {API_VERSION}")),
        ("kind", written["kind"] == KIND, format!("must be {KIND}")),
        ("metadata.name", !document.name().is_empty(), "is required, as the owner id follows from it".into()),
        ("metadata.annotations", annotations.is_null() || annotations.is_object(), "must be a map".into()),
        ("spec", written["spec"].is_object(), "is required".into()),
    ];
    if let Some((field, _, demand)) = demands.into_iter().find(|(_, is_met, _)| !is_met) {
        let place = format!("{}:{}", document.file, document.line_of(field));
        return Err(Error::File { place, cause: format!("{field} {demand}") });
    }
    let metadata =
        json!({"name": document.name(), "labels": written["metadata"]["labels"], "annotations": annotations});
    Ok(json!({"apiVersion": API_VERSION, "kind": KIND, "metadata": metadata, "spec": written["spec"]}))
}

pub struct Resolved {
    pub name: String,
    /// It plans as the file's would, and cannot write.
    pub spec: Value,
    /// The same for the resource of that name, if there is one.
    pub stored: Option<Value>,
    pub warnings: Vec<String>,
}

pub async fn resolve(cluster: &Cluster, mut resource: Value) -> Result<Resolved, Error> {
    let name = resource["metadata"]["name"].as_str().unwrap_or_default().to_owned();
    let stored = cluster.find(&name).await?;
    for (key, value) in stored.iter().flat_map(|stored| &stored.metadata.annotations).flatten() {
        let written = &mut resource["metadata"]["annotations"][key];
        if written.is_null() {
            *written = value.as_str().into();
        }
    }
    let (spec, warnings) = match dry_run(cluster, &resource, stored.is_some()).await {
        // A guarded change and an ownership clash are what people most want to see first. Neither stops a confirmed
        // dry run, while any other refusal does.
        Err(Error::Api { code: 422, message }) => {
            disarm(&mut resource["spec"]);
            resource["metadata"]["annotations"][CONFIRM] = demanded_confirmation(&message).into();
            let (spec, mut warnings) = dry_run(cluster, &resource, stored.is_some()).await?;
            // Those of the confirmation that was made up here say the same again.
            warnings.retain(|warning| !warning.contains("this confirmed change"));
            warnings.insert(0, format!("applying this would be refused: {message}"));
            (spec, warnings)
        }
        outcome => outcome?,
    };
    let copy = |mut spec: Value| {
        // A resource from the OpenShift operator has no owner id in its spec, and the dry run's name would give another.
        defaults::spell_out(&mut spec, &name);
        defaults::keep_ttl(&mut spec);
        disarm(&mut spec);
        spec
    };
    let (spec, stored) = (copy(spec), stored.map(|stored| copy(stored.spec)));
    Ok(Resolved { name, spec, stored, warnings })
}

/// The spec as it would be stored, and the warnings of admission.
async fn dry_run(cluster: &Cluster, resource: &Value, exists: bool) -> Result<(Value, Vec<String>), Error> {
    let set = |path| json!({"op": "add", "path": path, "value": resource.pointer(path)});
    let (path, content) = if exists {
        (
            cluster::path(resource["metadata"]["name"].as_str().unwrap_or_default()),
            json!([set("/spec"), set("/metadata/annotations")]),
        )
    } else {
        (cluster::collection(), resource.clone())
    };
    match client::with_warnings::<Resource>(&cluster.client, &(path + DRY_RUN), exists, &content).await {
        Ok((stored, warnings)) => Ok((stored.spec, warnings)),
        Err(error) if !exists && client::status_code(&error) == Some(404) => Err(Error::NotInstalled),
        Err(error) => Err(match Right::Preview.explain(&error) {
            Error::Api { code, message } => Error::Api { code, message: without_echo(message) },
            other => other,
        }),
    }
}

/// The refusal of a patch with an unknown field quotes the whole object first.
fn without_echo(message: String) -> String {
    message.rsplit_once("strict decoding error: ").map(|(_, cause)| cause.to_owned()).unwrap_or(message)
}

fn disarm(spec: &mut Value) {
    let Some(fields) = spec.as_object_mut() else { return };
    fields.remove("suspend");
    fields.insert("dryRun".into(), true.into());
    let safety = fields.entry("safety").or_insert(Value::Null);
    if safety.is_null() || safety.is_object() {
        safety["enabled"] = true.into();
    }
}

/// The value that a refusal asks for. Each guard names what all of them need.
fn demanded_confirmation(refusal: &str) -> &str {
    let rest = refusal.split_once(&format!("{CONFIRM}: \"")).map(|(_, rest)| rest);
    rest.and_then(|rest| rest.split('"').next()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_text(text: &str) -> Result<Value, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        read(file.path()).map_err(|error| error.to_string().replace(file.path().to_str().unwrap(), "F"))
    }

    #[test]
    fn a_file_holds_one_resource() {
        let named = |name: &str| {
            format!("apiVersion: {API_VERSION}\nkind: {KIND}\nmetadata: {{name: '{name}', uid: u}}\nspec: {{}}\n")
        };
        let one = read_text(&format!("kind: Secret\n---\n{}", named("a"))).unwrap();
        assert_eq!((&one["metadata"]["name"], &one["metadata"]["uid"]), (&json!("a"), &Value::Null));
        let faults =
            ["kind: Secret".into(), named("a") + "---\n" + &named("b"), named(""), named("a").replace("spec", "spek")];
        insta::assert_snapshot!(faults.map(|text| read_text(&text).unwrap_err()).join("\n"));
    }

    #[test]
    fn the_dry_run_is_gated_and_runs() {
        let [mut bare, mut purging] = [json!({"suspend": true, "dryRun": false}), json!({"safety": {"purge": true}})];
        disarm(&mut bare);
        disarm(&mut purging);
        assert_eq!(bare, json!({"dryRun": true, "safety": {"enabled": true}}));
        assert_eq!(purging, json!({"dryRun": true, "safety": {"enabled": true, "purge": true}}));
    }
}
