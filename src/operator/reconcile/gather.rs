//! Gathering the facts of one resource: from the caches, and by the few reads that no cache can answer.

use std::sync::Arc;

use futures::{FutureExt, StreamExt};
use k8s_openapi::{
    api::authorization::v1::{ResourceAttributes, SubjectAccessReviewSpec},
    jiff::Timestamp,
};

use super::{Controller, crash};
use crate::{
    decide::{self, Facts, Rival, Subject, SyncState},
    k8s::authorize,
    render::{self, Binding},
    resource::{
        Context, Spec, credentials_name, operand_name,
        providers::Credentials,
        scope::{Names, Scope},
        sources::Reach,
    },
    rules::ownership::Claim,
};

const REVIEWS_AT_ONCE: usize = 8;

impl Controller {
    /// What exists under a resource's name, even after the resource has gone.
    pub(super) fn gather_objects(&self, name: &str) -> Facts {
        let (cluster, operand, copy) = (&self.cluster, operand_name(name), credentials_name(name));
        let prefix = Binding::prefix(name);
        Facts {
            deployment: cluster.deployments.get(&operand),
            zone_deployments: cluster.zone_deployments(name).collect(),
            journal: cluster.journals.of_resource(name).collect(),
            service_account: cluster.service_accounts.get(&operand),
            copy: cluster.copies.get(&copy),
            unlabelled_copy: cluster.secrets.get(&copy),
            pods: cluster.pods_of(name).collect(),
            bindings: self.shares(name).chain(cluster.all_bindings().flat_map(|cache| cache.scan(&prefix))).collect(),
            managed: cluster.managed.iter().map(|(name, managed)| (name.clone(), managed.standing())).collect(),
            ..Facts::default()
        }
    }

    pub(super) async fn gather(&self, subject: &Subject<'_>) -> kube::Result<Facts> {
        let (cluster, name, platform) = (&self.cluster, subject.name, self.cluster.platform());
        let has_gate = subject.spec.as_ref().is_ok_and(Spec::has_gate)
            || cluster.deployments.get(&operand_name(name)).is_some_and(|found| found.layout.is_some());
        let failure = if has_gate { cluster.journals.require().await.err() } else { None };
        let mut facts = Facts {
            failure: failure.map(|failure| failure.to_string()),
            now: Timestamp::now(),
            platform: platform.clone(),
            hidden_field: cluster.apis.hidden_field(),
            trusted_ca_digest: cluster.trusted_ca_digest(),
            announced: self.announced.lock().get(name).copied(),
            ..self.gather_objects(name)
        };
        let elsewhere = subject.resource.operand_namespace.as_deref();
        let unread = subject.reports(&facts).flat_map(|(_, report)| &report.unread_namespaces).map(String::as_str);
        facts.namespaces =
            unread.chain(elsewhere).filter_map(|name| Some((name.into(), cluster.namespaces.get(name)?))).collect();
        if let Some(claim) = subject
            .deployment(&facts)
            .filter(|found| found.wanted == 0)
            .and_then(|found| serde_json::from_str(found.claim.as_ref()?).ok())
        {
            facts.deployment_rivals = self.rivals(name, &claim);
        }
        if let Ok(spec) = subject.spec {
            let cx = Context { name, spec, settings: subject.settings, platform: &platform };
            self.gather_for_spec(&cx, &mut facts);
            facts.still_readable = self.still_readable(&cx, decide::outside_ceiling(subject, &facts)).await;
        } else {
            facts.still_readable = subject.resource.status().leftover_access.into_iter().flatten().collect();
        }

        let secrets = decide::secret_names(subject, &facts).into_iter();
        facts.secrets = secrets.filter_map(|name| cluster.secrets.get(&name).map(|secret| (name, secret))).collect();
        facts.external_secrets = cluster.apis.external_secrets().iter().flat_map(|cache| cache.scan("")).collect();
        for name in decide::secrets_to_read(subject, &facts) {
            facts.contents.extend(self.secrets.read(cluster, &name).await?.map(|content| (name, content)));
        }
        facts.sync = facts
            .live_pods()
            .map(|pod| self.monitor.state_of(pod))
            .reduce(|a, b| match (a, b) {
                // One pod that has not been read keeps the others from passing for all.
                (None, Some(SyncState::Synced)) | (Some(SyncState::Synced), None) => None,
                (a, b) => a.max(b),
            })
            .flatten();
        facts.provider_errors = super::provider_log::errors(&self.cluster, subject, &facts).await?;
        facts.crash = crash::message(self, subject, &facts).await?;
        Ok(facts)
    }

    fn gather_for_spec(&self, cx: &Context<'_>, facts: &mut Facts) {
        let (cluster, source) = (&self.cluster, &cx.spec.source);
        facts.missing_api = source.optional_apis(cx.dialect()).find(|api| !cluster.apis.serves(api));
        if let Some(account) = cx.spec.workload().existing_account() {
            facts.existing_account = cluster.service_accounts.get(account);
            facts.account_sharers = cluster.running_as(account);
        }
        facts.rivals = self.rivals(cx.name, &Claim::of(cx.name, cx.spec));
        for scope in [Scope::of(source), Scope::of_gateways(source)].into_iter().flatten() {
            match scope.list {
                Some(list) => facts
                    .namespaces
                    .extend(list.iter().filter_map(|name| Some((name.as_str().into(), cluster.namespaces.get(name)?)))),
                None => facts.namespaces.extend(cluster.namespaces.scan("")),
            }
        }
        if cx.spec.provider.credentials(cx.platform) == Credentials::Minted {
            let needy = cluster
                .resources
                .keys_where(|_, resource| resource.needs_extra_permission && resource.secret.is_none());
            let mut specs = needy.iter().filter_map(|name| Spec::decode(&cluster.resources.get(name)?.spec).ok());
            facts.neediest = specs.find(|spec| spec.provider.kind == cx.spec.provider.kind).map(Arc::new);
            facts.requested = render::credentials_request(cx)
                .metadata
                .name
                .and_then(|name| self.requested.lock().get(&name).cloned());
        }
    }

    fn rivals(&self, name: &str, claim: &Claim) -> Vec<Rival> {
        let cluster = &self.cluster;
        let [asking, running] =
            [&cluster.claims, &cluster.operand_claims].map(|claims| claims.read().rivals(name, claim));
        let both = asking
            .into_iter()
            .map(|(created, name)| (Some(created), name))
            .chain(running.into_iter().map(|(_, name)| (None, name)));
        both.map(|(asking_since, name)| {
            let sweeps = cluster.claims.read().sweeps(&name);
            Rival { running: cluster.is_running(&name), sweeps, name, asking_since }
        })
        .collect()
    }

    /// A namespace about which the API server gives no answer counts as readable.
    async fn still_readable(&self, cx: &Context<'_>, namespaces: Names) -> Names {
        let access = cx.spec.source.access(cx.dialect());
        let resources =
            access.iter().filter(|access| access.reach != Reach::Cluster).filter_map(|access| access.resources.first());
        let user = format!("system:serviceaccount:{}:{}", cx.settings.namespace, cx.service_account());
        let mut questions = Vec::new();
        for (namespace, resource) in
            resources.flat_map(|resource| namespaces.iter().map(move |namespace| (namespace, resource)))
        {
            let resource_attributes = Some(ResourceAttributes {
                namespace: Some(namespace.clone()),
                verb: Some("list".into()),
                group: Some(resource.group().into()),
                resource: Some(resource.plural.into()),
                ..ResourceAttributes::default()
            });
            let spec = SubjectAccessReviewSpec {
                user: Some(user.clone()),
                resource_attributes,
                ..SubjectAccessReviewSpec::default()
            };
            let question = async move {
                authorize::is_allowed(&self.cluster.client, spec).await.unwrap_or(true).then(|| namespace.clone())
            };
            questions.push(question.boxed());
        }
        let answers: Vec<_> = futures::stream::iter(questions).buffer_unordered(REVIEWS_AT_ONCE).collect().await;
        answers.into_iter().flatten().collect()
    }
}
