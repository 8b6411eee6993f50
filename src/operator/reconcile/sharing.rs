//! Cluster-wide bindings once there are many: an operand then gets a place in a shared one. To a decision, that place
//! looks like a binding of its own.

use std::sync::Arc;

use k8s_openapi::api::rbac::v1::ClusterRoleBinding;

use super::Controller;
use crate::{
    decide::observed,
    k8s::client,
    render::{Binding, shared_binding},
    resource::operand_name,
};

impl Controller {
    /// The key of each shared binding of a role that has the resource as a member.
    fn places(&self, resource: &str, role: &str) -> Vec<Arc<str>> {
        let mut keys = self.cluster.places.of(resource);
        keys.retain(|key| shared_binding::role_of(key) == Some(role));
        keys
    }

    /// By the key that a binding of its own would have.
    pub(super) fn shares(&self, resource: &str) -> impl Iterator<Item = (Arc<str>, Arc<observed::Binding>)> {
        self.cluster.places.of(resource).into_iter().filter_map(|key| {
            let shared = self.cluster.wide_bindings.get(&key)?;
            let name = Binding::prefix(resource) + shared_binding::role_of(&key)?;
            Some((observed::Binding::key_of(&name, None).into(), shared.share(resource).into()))
        })
    }

    /// Gives the operand a place in a shared binding in place of `own`, if that is right for it. Returns whether it was.
    pub(super) async fn share(&self, resource: &str, own: &ClusterRoleBinding) -> kube::Result<bool> {
        let (bindings, name) = (&self.cluster.wide_bindings, own.metadata.name.as_deref().unwrap_or_default());
        let (role, key) = (name.rsplit(':').next().unwrap_or_default(), observed::Binding::key_of(name, None));
        // A subject is all that tells whose place it is, so an account of the user's cannot have one.
        let has_own_account = own.subjects.iter().flatten().all(|subject| subject.name == operand_name(resource));
        if !has_own_account || bindings.get(&key).is_some() {
            return self.unshare(resource, name).await.map(|()| false);
        }
        let _turn = self.sharing.lock().await;
        let key = match self.places(resource, role).into_iter().next() {
            Some(present) => present,
            None if bindings.count() < shared_binding::THRESHOLD => return Ok(false),
            None => self.vacancy(role),
        };
        let uid = own.metadata.owner_references.iter().flatten().next().map(|owner| owner.uid.as_str());
        self.rewrite_shared(&key, resource, uid).await.map(|()| true)
    }

    /// The key of a shared binding of this role that has room, or else of a new one.
    fn vacancy(&self, role: &str) -> Arc<str> {
        let bindings = &self.cluster.wide_bindings;
        let mut present = bindings.scan(&format!("{}{role}:", shared_binding::PREFIX)).into_iter();
        if let Some((key, _)) = present.find(|(_, shared)| shared.members.len() < shared_binding::MOST_MEMBERS) {
            return key;
        }
        let mut keys = (0..=usize::MAX).map(|n| observed::Binding::key_of(&shared_binding::name(role, n), None));
        keys.find(|key| bindings.get(key).is_none()).unwrap_or_default().into()
    }

    /// Takes the operand out of the shared binding that stands in for its binding `name`.
    pub(super) async fn unshare(&self, resource: &str, name: &str) -> kube::Result<()> {
        for key in self.places(resource, name.rsplit(':').next().unwrap_or_default()) {
            let _turn = self.sharing.lock().await;
            self.rewrite_shared(&key, resource, None).await?;
        }
        Ok(())
    }

    /// With `uid` the resource is then a member, and without it is not. Subjects that are no members are dropped.
    async fn rewrite_shared(&self, key: &str, resource: &str, uid: Option<&str>) -> kube::Result<()> {
        let (cluster, name) = (&self.cluster, observed::Binding::split_key(key).0);
        let (bindings, present) = (&cluster.wide_bindings, cluster.wide_bindings.get_versioned(key));
        let others = present.iter().flat_map(|(_, shared)| {
            let uid_of = |member: &str| Some(&*shared.owners.iter().find(|owner| *owner.name == *member)?.uid);
            shared.members.iter().filter(|member| ***member != *resource).map(move |member| (&**member, uid_of(member)))
        });
        let members = others.chain(uid.map(|uid| (resource, Some(uid))));
        let role_ref = Binding::role_ref(shared_binding::role_of(name).unwrap_or_default());
        let mut object = shared_binding::object(name, role_ref, &cluster.settings.namespace, members);
        let stored = match &present {
            None if uid.is_none() => return Ok(()),
            None => client::create(&cluster.client, bindings.path("").trim_end_matches('/'), &object).await?,
            Some((version, _)) => {
                // The garbage collector writes it too.
                object.metadata.resource_version = Some(version.to_string());
                client::merge(&cluster.client, &bindings.path(name), &object).await?
            }
        };
        bindings.absorb(&stored);
        if let Some((_, emptied)) = present.filter(|_| object.subjects.iter().all(Vec::is_empty)) {
            client::delete(&cluster.client, &bindings.path(name), &emptied.uid).await?;
        }
        Ok(())
    }
}
