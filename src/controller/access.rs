//! Granting an operand its namespaces.
//!
//! A namespace joins only once its bindings exist. It leaves only when it is gone, terminating or no longer chosen:
//! never because something failed, since external-dns would delete its records.

use std::collections::{BTreeMap, BTreeSet};

use futures::{FutureExt, StreamExt, TryStreamExt};

use super::{
    apply::Wanted,
    cause::{Cause, Reason, Stop},
    pass::Pass,
};
use crate::{
    api::{self, Context, OPERATOR, report::listed, scope::Scope, sources::Reach},
    client,
    cluster::{Cluster, cache::Health, summaries},
    render::{self, Binding, Coverage},
    watch,
};

const WRITES_AT_ONCE: usize = 8;

pub(super) struct Grant {
    pub coverage: Coverage,
    /// Whether that holds a namespace which the operand may be unable to read.
    partly_blocked: bool,
    pub bindings: Vec<Binding>,
    /// Why it does not read all that the resource asks for.
    pub problem: Option<Cause>,
    pub retry: bool,
}

impl Grant {
    /// A new pod would wait for the blocked namespace, while the running one still syncs the others.
    pub fn check_restart(&self, pass: &Pass<'_>, wanted: &Wanted) -> Result<(), Cause> {
        let would_restart = pass.deployment().is_some_and(|present| present.wanted > 0 && !wanted.is_met_by(&present));
        self.problem.clone().filter(|_| self.partly_blocked && would_restart).map_or(Ok(()), Err)
    }
}

pub(super) async fn grant(pass: &Pass<'_>, cx: &Context<'_>) -> Result<Grant, Stop> {
    let source = &cx.spec.source;
    let reads_gateways = source.access(cx.dialect()).iter().any(|access| access.reach == Reach::Gateways);
    let scopes = [Scope::of(source), Scope::of_gateways(source).filter(|_| reads_gateways)];
    let [sources, gateways] =
        scopes.each_ref().map(|scope| scope.as_ref().map(|scope| pass.cluster.choose(Some(scope))));
    let chosen = Coverage { sources, gateways };
    let bindings = render::bindings(cx, &chosen);

    let attempts: Vec<_> = bindings.iter().map(|binding| bind(pass, cx, binding).boxed()).collect();
    let refusals: Vec<_> = futures::stream::iter(attempts).buffer_unordered(WRITES_AT_ONCE).try_collect().await?;
    let blocked: BTreeMap<String, String> = refusals.into_iter().flatten().collect();

    let listed_names = scopes.iter().flatten().flat_map(|scope| scope.list.iter().flatten());
    let missing: BTreeSet<_> =
        listed_names.filter(|name| pass.cluster.namespaces.get(name).is_none_or(|found| found.terminating)).collect();
    let forbidden = blocked.values().next().map(|first| {
        Reason::NamespaceForbidden.because(format!("cannot give access to {}: {first}", listed(blocked.keys())))
    });
    let not_found = (!missing.is_empty())
        .then(|| Reason::NamespaceNotFound.because(format!("missing or terminating: {}", listed(missing))));

    let previous = previous_coverage(pass, &chosen);
    let coverage = joined(chosen, &blocked, previous.as_ref());
    let partly_blocked =
        [&coverage.sources, &coverage.gateways].into_iter().flatten().flatten().any(|name| blocked.contains_key(name));
    let details: Vec<&str> = forbidden.iter().chain(&not_found).map(|cause| cause.message.as_str()).collect();
    let problem = if coverage.is_empty() {
        let message =
            ["there is no namespace to read, so external-dns is stopped and its records stay"].iter().chain(&details);
        Some(Reason::NoNamespaces.because(message.copied().collect::<Vec<_>>().join("; ")))
    } else {
        forbidden.as_ref().or(not_found.as_ref()).map(|first| first.reason.because(details.join("; ")))
    };
    Ok(Grant { coverage, partly_blocked, bindings, problem, retry: !blocked.is_empty() })
}

fn previous_coverage(pass: &Pass<'_>, chosen: &Coverage) -> Option<Coverage> {
    pass.deployment().map(|deployment| deployment.coverage.clone()).or_else(|| {
        let sources = pass.resource.status().namespaces?.into_iter().collect();
        // The status does not tell where Gateways were read, so any of those may have joined.
        Some(Coverage { sources: Some(sources), gateways: chosen.gateways.clone() })
    })
}

/// The chosen namespaces less those that are blocked and have never been read.
fn joined(mut chosen: Coverage, blocked: &BTreeMap<String, String>, previous: Option<&Coverage>) -> Coverage {
    for (reach, names) in [(Reach::Scope, &mut chosen.sources), (Reach::Gateways, &mut chosen.gateways)] {
        let was_read = |name: &String| {
            previous.is_some_and(|previous| previous.of(reach).is_none_or(|before| before.contains(name)))
        };
        if let Some(names) = names {
            names.retain(|name| !blocked.contains_key(name) || was_read(name));
        }
    }
    chosen
}

/// Makes sure of one binding. A namespace that refuses it is returned with the cause.
async fn bind(pass: &Pass<'_>, cx: &Context<'_>, binding: &Binding) -> kube::Result<Option<(String, String)>> {
    let namespace = binding.namespace.as_deref();
    let refusal = |cause: String| Ok(namespace.map(|name| (name.to_owned(), cause)));
    let managed = namespace.and_then(|name| pass.cluster.managed.get(name));
    let Some(cache) = pass.cluster.bindings(namespace) else { return refusal("it is not managed".into()) };
    let name = binding.name(pass.name);
    let present = cache.get(&summaries::Binding::key_of(&name, namespace));
    match managed.map(crate::cluster::Managed::health) {
        Some(Health::Failed(cause)) => return refusal(cause),
        Some(Health::Pending) if present.is_some() => return Ok(None),
        Some(Health::Pending) => return refusal("the operator has not read it yet".into()),
        Some(Health::Synced) | None => {}
    }

    let role = managed.and_then(|managed| managed.role.get(OPERATOR));
    let owner_uid = role.as_ref().map_or(&pass.resource.uid, |role| &role.uid);
    let subject = (cx.settings.namespace.as_str().into(), api::operand_name(pass.name).into());
    if present.is_some_and(|present| {
        present.subject == Some(subject) && matches!(&*present.owners, [only] if only.uid == *owner_uid)
    }) {
        return Ok(None);
    }
    let owner =
        if role.is_some() { Binding::role_owner(owner_uid) } else { render::owner_reference(pass.name, owner_uid) };
    match client::apply(&pass.cluster.client, &path(&name, namespace), &binding.object(cx, &owner)).await {
        Ok(stored) => cache.absorb(&stored),
        Err(error) if namespace.is_some() && matches!(client::status_code(&error), Some(403 | 404)) => {
            return refusal(client::describe(&error));
        }
        Err(error) => return Err(error),
    }
    Ok(None)
}

fn path(name: &str, namespace: Option<&str>) -> String {
    let plural = if namespace.is_some() { "rolebindings" } else { "clusterrolebindings" };
    format!("{}/{name}", watch::path(Binding::API_VERSION, plural, namespace))
}

/// Deletes the resource's other bindings. A pod that still uses one keeps what it has read, so no record is lost.
pub(super) async fn prune(pass: &Pass<'_>, wanted: &[Binding]) -> kube::Result<()> {
    let wanted: BTreeSet<String> = wanted
        .iter()
        .map(|binding| summaries::Binding::key_of(&binding.name(pass.name), binding.namespace.as_deref()))
        .collect();
    revoke(pass.cluster, pass.name, |key, _| !wanted.contains(key)).await
}

/// The garbage collector removes the bindings that a resource owned, but not those that the chart's Role owns.
pub(super) async fn revoke_after_deletion(cluster: &Cluster, resource: &str) -> kube::Result<()> {
    let orphaned_on_purpose =
        cluster.deployments.get(&api::operand_name(resource)).is_some_and(|d| d.child.owner.is_none());
    revoke(cluster, resource, |_, binding| !orphaned_on_purpose && binding.owners.iter().any(|o| &*o.kind == "Role"))
        .await
}

async fn revoke(
    cluster: &Cluster,
    resource: &str,
    unwanted: impl Fn(&str, &summaries::Binding) -> bool,
) -> kube::Result<()> {
    let prefix = Binding::prefix(resource);
    let mut deletions = Vec::new();
    for (key, binding) in cluster.all_bindings().filter(|cache| cache.is_synced()).flat_map(|cache| cache.scan(&prefix))
    {
        if unwanted(&key, &binding) {
            let (name, namespace) = summaries::Binding::split_key(&key);
            let path = path(name, namespace);
            deletions.push(async move { client::delete(&cluster.client, &path, &binding.uid).await }.boxed());
        }
    }
    futures::stream::iter(deletions).buffer_unordered(WRITES_AT_ONCE).try_collect().await
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::scope::normalise;

    fn list(names: &str) -> Coverage {
        Coverage { sources: Some(normalise(&[names])), gateways: None }
    }

    #[test]
    fn a_blocked_namespace_neither_joins_nor_leaves() {
        let blocked = BTreeMap::from([("b".to_owned(), String::new())]);
        assert_eq!(joined(list("a,b"), &blocked, None), list("a"));
        assert_eq!(joined(list("a,b"), &blocked, Some(&list("a"))), list("a"));
        assert_eq!(joined(list("a,b"), &blocked, Some(&list("b,c"))), list("a,b"));
        assert_eq!(joined(list("a,b"), &blocked, Some(&Coverage::default())), list("a,b"));
    }
}
