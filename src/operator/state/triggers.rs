//! Which resources a change in the cluster concerns.

use std::sync::Arc;

use super::Cluster;
use crate::{
    decide::observed::Resource,
    k8s::{
        cache::{Cache, Summary},
        items::Items,
    },
    render::{Binding, shared_binding},
    resource::{self, Spec, providers::MINTED_SECRET},
    rules::ownership::Claim,
};

fn on<T: Summary>(
    cluster: &Arc<Cluster>,
    cache: &Cache<T, impl Items<T>>,
    react: impl Fn(&Cluster, &str, Option<&T>, Option<&T>) + Send + Sync + 'static,
) {
    let cluster = Arc::downgrade(cluster);
    cache.on_change(move |key, old, new| {
        if let Some(cluster) = cluster.upgrade() {
            react(&cluster, key, old, new);
        }
    });
}

pub(super) fn connect(cluster: &Arc<Cluster>) {
    on(cluster, &cluster.resources, Cluster::resource_changed);
    on(cluster, &cluster.deployments, |cluster, name, old, new| {
        match new.filter(|new| !new.foreign_owners.is_empty()) {
            Some(new) => cluster.foreign_owners.write().insert(name.into(), new.foreign_owners.clone()),
            None => cluster.foreign_owners.write().remove(name),
        };
        let Some(resource) = name.strip_prefix(&resource::operand_name("")) else { return };
        let owner = new.or(old).filter(|found| found.layout.is_some()).and_then(|found| found.child.owner.as_ref());
        if let Some(owner) = owner.filter(|owner| *owner.name != *resource) {
            // It serves a further zone, and the first Deployment has the claim.
            return cluster.queue.add(&owner.name);
        }
        let claim = new
            .and_then(|new| new.claim.as_ref())
            .filter(|claim| old.is_none_or(|old| old.claim.as_ref() != Some(claim)));
        if let Some(claim) = claim.and_then(|claim| serde_json::from_str(claim).ok()) {
            cluster.operand_claims.write().insert(resource, 0, claim);
        }
        cluster.operand_changed(resource);
    });
    on(cluster, &cluster.service_accounts, |cluster, name, old, new| {
        cluster.child_changed(name, resource::operand_name);
        // An operand's own is no other resource's to use, so its many changes need no search.
        if old.into_iter().chain(new).any(|account| account.owner.is_none()) {
            cluster.account_changed(name);
        }
    });
    on(cluster, &cluster.copies, |cluster, name, _, _| cluster.child_changed(name, resource::credentials_name));
    on(cluster, &cluster.secrets, |cluster, name, _, _| {
        cluster.child_changed(name, resource::credentials_name);
        cluster.secret_changed(name);
    });
    on(cluster, &cluster.pods, |cluster, _, old, new| {
        old.into_iter().chain(new).for_each(|pod| cluster.operand_changed(&pod.resource));
        if new.is_some_and(|pod| !pod.metrics.is_empty()) {
            cluster.pod_started.notify_one();
        }
    });
    on(cluster, &cluster.namespaces, |cluster, name, _, _| {
        if let Some(managed) = cluster.managed.get(name) {
            managed.namespace_changed();
        }
        cluster.namespace_changed(name);
    });
    for (_, journal) in &cluster.journals.caches {
        on(cluster, journal, |cluster, _, old, new| {
            new.or(old).into_iter().for_each(|part| cluster.queue.add(&part.resource));
        });
    }
    for bindings in cluster.all_bindings() {
        on(cluster, bindings, |cluster, key, old, new| {
            Binding::resource_of(key).into_iter().for_each(|r| cluster.queue.add(r));
            cluster.places.update(key, old, new).into_iter().for_each(|member| cluster.queue.add(member));
        });
    }
    for (name, managed) in &cluster.managed {
        let name = name.clone();
        on(cluster, &managed.role, move |cluster, _, old, _| {
            if let Some(role) = old {
                cluster.managed[&name].access_changed(role);
            }
            cluster.namespace_changed(&name);
        });
    }
    for external_secrets in cluster.apis.external_secrets() {
        on(cluster, external_secrets, |cluster, _, old, new| {
            old.into_iter().chain(new).for_each(|external| cluster.secret_changed(&external.target));
        });
    }
    if let Some(trusted_ca) = &cluster.trusted_ca {
        on(cluster, trusted_ca, |cluster, _, _, _| cluster.enqueue_all());
    }
    if let Some(infrastructure) = &cluster.infrastructure {
        on(cluster, infrastructure, |cluster, _, _, _| cluster.enqueue_all());
    }
}

impl Cluster {
    /// Every resource, and every deleted one that may have left a binding behind.
    pub fn enqueue_all(&self) {
        self.enqueue_where(|_| true);
        for key in self.all_bindings().flat_map(|cache| cache.keys_where(|_, _| true)) {
            Binding::resource_of(&key).into_iter().for_each(|resource| self.queue.add(resource));
        }
        for (_, shared) in self.wide_bindings.scan(shared_binding::PREFIX) {
            shared.members.iter().for_each(|resource| self.queue.add(resource));
        }
    }

    fn enqueue_where(&self, concerned: impl Fn(&Resource) -> bool) {
        self.resources.keys_where(|_, resource| concerned(resource)).iter().for_each(|name| self.queue.add(name));
    }

    pub(super) fn namespace_changed(&self, name: &str) {
        self.enqueue_where(|resource| resource.scoped || resource.operand_namespace.as_deref() == Some(name));
    }

    fn account_changed(&self, name: &str) {
        self.enqueue_where(|resource| resource.account.as_ref().is_some_and(|account| *account.name == *name));
    }

    fn secret_changed(&self, name: &str) {
        self.enqueue_where(|resource| {
            resource.secret.as_deref().unwrap_or(MINTED_SECRET) == name
                || resource.uncopied_secrets.iter().any(|other| **other == *name)
        });
        // A frozen operand goes on using the Secret of an earlier spec.
        for copy in self.copies.keys_where(|_, copy| copy.origin.rsplit('/').next() == Some(name)) {
            self.child_changed(&copy, resource::credentials_name);
        }
    }

    fn operand_changed(&self, resource: &str) {
        if self.deployments.get(&resource::operand_name(resource)).is_none() && !self.is_running(resource) {
            self.operand_claims.write().remove(resource);
        }
        self.queue.add(resource);
    }

    fn child_changed(&self, name: &str, naming: fn(&str) -> String) {
        name.strip_prefix(&naming("")).into_iter().for_each(|resource| self.queue.add(resource));
    }

    fn resource_changed(&self, name: &str, old: Option<&Resource>, new: Option<&Resource>) {
        if old.map(|r| (&r.uid, &r.spec)) != new.map(|r| (&r.uid, &r.spec)) {
            let mut claims = self.claims.write();
            let mut rivals = claims.rivals_of(name);
            match new.map(|new| (new.created, Spec::decode(&new.spec))) {
                Some((created, Ok(spec))) => claims.insert(name, created, Claim::of(name, &spec)),
                // Its operand goes on running, so its last claim stands.
                Some((_, Err(_))) => {}
                None => claims.remove(name),
            }
            rivals.extend(claims.rivals_of(name));
            drop(claims);
            rivals.iter().for_each(|(_, rival)| self.queue.add(rival));
            old.and_then(|old| old.account.as_ref())
                .into_iter()
                .for_each(|account| self.account_changed(&account.name));
        }
        self.queue.add(name);
    }
}
