//! The namespaces of a gated operand, which it reads from its Deployment so that they can change without a restart.

use std::{collections::BTreeMap, convert::Infallible};

use kube::Client;
use tokio::sync::watch;

use super::Scope;
use crate::{
    decide::observed::OnlyMeta,
    k8s::watch::{Change, Collection},
    render::{COVERAGE, Coverage, EDITION, ScopeSource},
};

/// Nothing is announced while the Deployment cannot be read, so the scope then stays as it is.
pub async fn follow(client: &Client, source: &ScopeSource, scopes: watch::Sender<Scope>) -> Infallible {
    let deployment = Collection::new("apps/v1", "deployments", Some(&source.namespace)).named(&source.deployment);
    let sink = |change| match change {
        Change::Put(object) => {
            let found = serde_json::from_str(object.json.get()).ok();
            if let Some(scope) = found.and_then(|OnlyMeta { metadata }| scope_of(source, &metadata.annotations)) {
                scopes.send_replace(scope);
            }
        }
        Change::Failed(cause) => tracing::warn!(cause, "cannot read the Deployment, which names the namespaces"),
        _ => {}
    };
    deployment.metadata_only().follow(client, sink).await
}

/// A scope that comes with another pod is not for this one.
fn scope_of(source: &ScopeSource, annotations: &BTreeMap<String, String>) -> Option<Scope> {
    annotations.get(EDITION).filter(|edition| **edition == source.edition)?;
    let coverage: Coverage = serde_json::from_str(annotations.get(COVERAGE)?).ok()?;
    let namespaces = |reach| coverage.of(reach).cloned();
    source.resources.iter().map(|(resource, reach)| Some((resource.clone(), namespaces(*reach)?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resource::sources::Reach;

    #[test]
    fn only_a_whole_scope_for_this_pod_is_taken() {
        let resources = [("routes".into(), Reach::Scope), ("gateways".into(), Reach::Gateways)].into();
        let source = ScopeSource { edition: "one".into(), resources, ..ScopeSource::default() };
        let read = |edition: &str, coverage: &str| {
            scope_of(&source, &[(EDITION.into(), edition.into()), (COVERAGE.into(), coverage.into())].into())
        };
        let scope = read("one", r#"{"sources":["a"],"gateways":["b"]}"#).unwrap();
        assert_eq!(serde_json::to_string(&scope).unwrap(), r#"{"gateways":["b"],"routes":["a"]}"#);
        assert!(read("one", r#"{"sources":[]}"#).unwrap().values().all(std::collections::BTreeSet::is_empty));
        assert_eq!(read("two", r#"{"sources":["a"]}"#), None);
        for coverage in ["{}", "["] {
            assert_eq!(read("one", coverage), None, "{coverage}");
        }
    }
}
