//! Carrying out a decision. Each answer goes into its cache, so that the next pass does not repeat the write.

use std::collections::{BTreeMap, BTreeSet};

use futures::{FutureExt, StreamExt, TryStreamExt};
use kube::core::PartialObjectMeta;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{Controller, events};
use crate::{
    decide::{Decision, StaleReports, Subject, Write, observed},
    k8s::{client, takeover::take_over, watch},
    render::{self, Binding, BindingObject},
    resource::{
        API_VERSION, GROUP, credentials_name,
        dns_report::{self, RESOURCE_LABEL},
        operand_name,
    },
    syntax::digest,
};

pub(super) enum WriteError {
    /// Namespaces that refused a binding, each with the cause.
    Refused(BTreeMap<String, String>),
    Failed(kube::Error),
}

fn binding_path(name: &str, namespace: Option<&str>) -> String {
    let plural = if namespace.is_some() { "rolebindings" } else { "clusterrolebindings" };
    format!("{}/{name}", watch::path(Binding::API_VERSION, plural, namespace))
}

impl Controller {
    pub(super) async fn write_stages(&self, name: &str, stages: &[Vec<Write>]) -> Result<(), WriteError> {
        for stage in stages {
            let writes = stage.iter().map(|write| self.write(name, write).map(move |outcome| (write, outcome)).boxed());
            let (mut outcomes, mut refusals) = (self.write_limit.run(writes), BTreeMap::new());
            while let Some((write, outcome)) = outcomes.next().await {
                let Err(error) = outcome else { continue };
                let namespace =
                    if let Write::Bind(binding) = write { binding.metadata().namespace.clone() } else { None };
                match namespace.filter(|_| matches!(client::status_code(&error), Some(403 | 404))) {
                    Some(namespace) => refusals.insert(namespace, client::describe(&error)),
                    None => return Err(WriteError::Failed(error)),
                };
            }
            if !refusals.is_empty() {
                return Err(WriteError::Refused(refusals));
            }
        }
        Ok(())
    }

    async fn write(&self, name: &str, write: &Write) -> kube::Result<()> {
        let (cluster, client, operand) = (&self.cluster, &self.cluster.client, operand_name(name));
        let (deployment_path, copy_path) =
            (cluster.deployments.path(&operand), cluster.copies.path(&credentials_name(name)));
        match write {
            Write::RequestCredentials(request) => {
                let name = request.metadata.name.clone().unwrap_or_default();
                let requests =
                    watch::path(request.api_version, "credentialsrequests", request.metadata.namespace.as_deref());
                client::apply::<IgnoredAny>(client, &format!("{requests}/{name}"), request).await?;
                self.requested.lock().insert(name, digest::digest(digest::canonical(request)));
            }
            Write::Bind(binding) => {
                if let BindingObject::ClusterWide(own) = &**binding
                    && self.share(name, own).await?
                {
                    return Ok(());
                }
                let (name, namespace) =
                    (binding.metadata().name.as_deref().unwrap_or_default(), binding.metadata().namespace.as_deref());
                let stored = client::apply(client, &binding_path(name, namespace), binding).await?;
                cluster.bindings(namespace).into_iter().for_each(|cache| cache.absorb(&stored));
            }
            Write::Unbind { key, uid } => {
                let (binding, namespace) = observed::Binding::split_key(key);
                if namespace.is_none() && cluster.wide_bindings.get(key).is_none() {
                    return self.unshare(name, binding).await;
                }
                client::delete(client, &binding_path(binding, namespace), uid).await?;
            }
            Write::ApplyServiceAccount(account) => {
                let accounts = &cluster.service_accounts;
                accounts.absorb(&client::apply(client, &accounts.path(&operand), account).await?);
            }
            Write::ApplyCopy { secret, take_over: others_wrote } => {
                if *others_wrote {
                    take_over(client, &copy_path, "f:data", GROUP).await?;
                }
                cluster.copies.absorb(&client::apply(client, &copy_path, secret).await?);
            }
            Write::DeleteCopy { uid } => client::delete(client, &copy_path, uid).await?,
            Write::DryRunDeployment(deployment) => client::dry_run_apply(client, &deployment_path, deployment).await?,
            Write::ApplyDeployment { deployment, take_over: others_wrote } => {
                let mut deployment = deployment.clone();
                let deployment_path = cluster.deployments.path(deployment.metadata.name.as_deref().unwrap_or_default());
                if *others_wrote {
                    // The apply must not follow another's write that came after this.
                    deployment.metadata.resource_version = take_over(client, &deployment_path, "f:spec", GROUP).await?;
                }
                cluster.deployments.absorb(&client::apply(client, &deployment_path, &deployment).await?);
                tracing::info!("applied the Deployment");
            }
            Write::Scale(state) => {
                let patch = json!({"metadata": {"annotations": {render::STATE: state}}, "spec": {"replicas": state.replicas()}});
                self.patch_deployments(name, &patch).await?;
                tracing::info!(?state, "scaled the Deployment");
            }
            Write::Restart { credentials_digest } => {
                let patch = json!({"spec": {"template": {"metadata": {"annotations": {render::CREDENTIALS_HASH: credentials_digest}}}}});
                self.patch_deployments(name, &patch).await?;
                tracing::info!("restarted the operand for its new credentials");
            }
            Write::DeleteDeployment { name, uid } => {
                client::delete(client, &cluster.deployments.path(name), uid).await?;
            }
            Write::ApplyJournal(object) => {
                let (kind, name) = object.key();
                let cache = cluster.journals.of_kind(kind);
                cache.absorb(&client::apply(client, &cache.path(&name), object).await?);
            }
            Write::DeleteJournal { kind, name, uid } => {
                client::delete(client, &cluster.journals.of_kind(*kind).path(name), uid).await?;
            }
            Write::DeleteResource { uid } => client::delete(client, &cluster.resources.path(name), uid).await?,
            Write::DeletePod { name, uid } => client::delete(client, &cluster.pods.path(name), uid).await?,
        }
        Ok(())
    }

    async fn patch_deployments(&self, resource: &str, patch: &serde_json::Value) -> kube::Result<()> {
        let (cluster, deployments) = (&self.cluster, &self.cluster.deployments);
        let mut names: Vec<String> = cluster.zone_deployments(resource).map(|(name, _)| name.to_string()).collect();
        names.push(operand_name(resource));
        for name in names {
            deployments.absorb(&client::merge(&cluster.client, &deployments.path(&name), patch).await?);
        }
        Ok(())
    }

    async fn remove_reports(&self, resource: &str, stale: &StaleReports) -> kube::Result<()> {
        let (client, ceiling) = (&self.cluster.client, self.cluster.settings.ceiling.as_ref());
        let path = |namespace: Option<&str>| {
            format!(
                "{}?labelSelector={RESOURCE_LABEL}%3D{resource}",
                watch::path(API_VERSION, dns_report::PLURAL, namespace)
            )
        };
        let mut namespaces: BTreeSet<String> = match (stale, ceiling) {
            (StaleReports::In(namespaces), _) => namespaces.iter().cloned().collect(),
            (StaleReports::Everywhere, Some(ceiling)) => ceiling.clone(),
            (StaleReports::Everywhere, None) => {
                let reports: Vec<PartialObjectMeta> = client::list(client, &path(None)).await?.unwrap_or_default();
                reports.into_iter().filter_map(|report| report.metadata.namespace).collect()
            }
        };
        namespaces.retain(|name| ceiling.is_none_or(|ceiling| ceiling.contains(name)));
        let paths: Vec<String> = namespaces.iter().map(|name| path(Some(name))).collect();
        self.write_limit.run(paths.iter().map(|path| client::delete_any(client, path).boxed())).try_collect().await
    }

    /// Writes the status over the `version` that it was decided on, and then the Events.
    pub(super) async fn report(
        &self,
        subject: &Subject<'_>,
        version: u64,
        decision: &mut Decision,
    ) -> kube::Result<()> {
        let resources = &self.cluster.resources;
        if let Some(status) = decision.status.take() {
            // That keeps it off a new resource of the same name, and off one that another leader has seen to.
            let patch = json!({"metadata": {"resourceVersion": version.to_string()}, "status": status});
            match client::merge(&self.cluster.client, &format!("{}/status", resources.path(subject.name)), &patch).await
            {
                Ok(stored) => resources.absorb(&stored),
                Err(error) if matches!(client::status_code(&error), Some(404 | 409)) => {
                    (decision.retry, decision.announced) = (true, None);
                    return Ok(());
                }
                Err(error) => return Err(error),
            }
        }
        if let Some(stale) = &decision.stale_reports
            && let Err(error) = self.remove_reports(subject.name, stale).await
        {
            tracing::warn!(cause = client::describe(&error), "cannot remove an outdated DNSReport");
        }
        for event in &decision.events {
            events::publish(&self.cluster.client, subject, event).await;
        }
        Ok(())
    }
}
