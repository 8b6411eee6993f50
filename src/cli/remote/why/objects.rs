//! Finding the objects that could ask for a name, with the caller's rights.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::judge::Witness;
use crate::{
    cli::remote::{
        cluster::Cluster,
        error::{Error, Right},
        terminal::tell,
    },
    k8s::{client, watch},
    resource::sources::{Kind, SourceType},
    syntax::text::listed,
};

/// These are searched even if no resource reads them, since that is a common mistake.
const COMMON: [SourceType; 5] = [
    SourceType::Ingress,
    SourceType::Service,
    SourceType::GatewayHTTPRoute,
    SourceType::OpenShiftRoute,
    SourceType::CRD,
];

pub(super) struct Found {
    pub source: SourceType,
    pub kind: &'static Kind,
    pub object: Value,
}

#[derive(Deserialize)]
struct Page {
    metadata: BTreeMap<String, Value>,
    items: Vec<Value>,
}

/// An API that is not served has no objects.
async fn list(cluster: &Cluster, kind: &Kind, namespace: Option<&str>) -> kube::Result<Vec<Value>> {
    let (path, mut items, mut token) =
        (watch::path(kind.resource.api_version, kind.resource.plural, namespace), Vec::new(), String::new());
    loop {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("limit", "500"), ("continue", &token)])
            .finish();
        let Some(Page { metadata, items: mut page }) = client::get(&cluster.client, &format!("{path}?{query}")).await?
        else {
            return Ok(items);
        };
        page.iter_mut()
            .filter_map(|item| item.get_mut("metadata")?.as_object_mut())
            .for_each(|meta| drop(meta.remove("managedFields")));
        items.extend(page);
        match metadata.get("continue").and_then(Value::as_str).filter(|next| !next.is_empty()) {
            Some(next) => token = next.into(),
            None => return Ok(items),
        }
    }
}

pub(super) async fn find(
    cluster: &Cluster,
    witnesses: &[Witness],
    namespace: Option<&str>,
) -> Result<Vec<Found>, Error> {
    let read: BTreeSet<SourceType> = witnesses.iter().flat_map(|witness| witness.spec.source.types()).collect();
    let (mut found, mut forbidden) = (Vec::new(), BTreeSet::new());
    for source in read.iter().chain(&COMMON).collect::<BTreeSet<_>>() {
        let mut seen = BTreeSet::new();
        for kind in source.traits().kinds {
            let within = namespace.filter(|_| *source != SourceType::Node);
            let items = match list(cluster, kind, within).await {
                Err(error) if client::status_code(&error) == Some(403) => {
                    forbidden.extend(read.contains(source).then_some(kind.name));
                    list(cluster, kind, Some(cluster.client.default_namespace())).await.unwrap_or_default()
                }
                outcome => outcome.map_err(|error| Right::Read.explain(&error))?,
            };
            // One object may be served in two versions.
            let items = items.into_iter().filter(|object| seen.insert(object["metadata"]["uid"].to_string()));
            found.extend(items.map(|object| Found { source: *source, kind, object }));
        }
    }
    if !forbidden.is_empty() {
        let (kinds, own) = (listed(forbidden), cluster.client.default_namespace());
        tell(&format!("warning: you may not list every {kinds}, so only {own} was tried; choose a namespace with -n"));
    }
    Ok(found)
}
