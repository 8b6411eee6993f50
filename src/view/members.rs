//! The watch on each resource in each namespace, kept in step with the scope.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Context;
use kube::Client;
use tokio::{
    sync::{Notify, Semaphore, watch},
    task::JoinHandle,
};

use super::{EVERY_NAMESPACE, Objects, store::Store};
use crate::{
    k8s::{
        connection_pool::ConnectionPool,
        watch::{Change, Collection},
    },
    resource::scope::Names,
};

/// Each list is in memory whole, and all the first ones would come at once.
const FIRST_LISTS_AT_ONCE: usize = 8;

/// By resource, the namespaces to read it from.
pub type Scope = BTreeMap<String, Names>;

pub(super) struct Members {
    client: Arc<Client>,
    pool: Option<ConnectionPool>,
    stores: BTreeMap<String, Arc<Store>>,
    /// By resource and namespace.
    watches: BTreeMap<(String, String), Watch>,
    first_lists: Arc<Semaphore>,
    /// Told whenever a namespace has been read.
    progress: Arc<Notify>,
}

struct Watch(JoinHandle<()>);

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Members {
    pub fn new(client: Client, pool: Option<ConnectionPool>, stores: BTreeMap<String, Arc<Store>>) -> Self {
        let first_lists = Arc::new(Semaphore::new(FIRST_LISTS_AT_ONCE));
        Self { client: client.into(), pool, stores, watches: BTreeMap::new(), first_lists, progress: Arc::default() }
    }

    /// Watches what `scope` names and nothing else.
    pub fn watch(&mut self, scope: &Scope) -> anyhow::Result<()> {
        self.watches.retain(|(resource, namespace), _| scope.get(resource).is_some_and(|all| all.contains(namespace)));
        for (resource, namespace) in scope.iter().flat_map(|(resource, all)| all.iter().map(move |one| (resource, one)))
        {
            let key = (resource.clone(), namespace.clone());
            if !self.watches.contains_key(&key) {
                let watch = self.start(resource, namespace.clone())?;
                self.watches.insert(key, watch);
            }
        }
        Ok(())
    }

    fn start(&mut self, resource: &str, namespace: String) -> anyhow::Result<Watch> {
        let (api_version, plural) = resource.rsplit_once('/').context("a resource is API_VERSION/PLURAL")?;
        let within = Some(namespace.as_str()).filter(|namespace| *namespace != EVERY_NAMESPACE);
        let collection = Collection::new(api_version, plural, within).revocable().page_size(100);
        let client = match self.pool.as_mut().filter(|_| within.is_some()) {
            Some(pool) => pool.take()?,
            None => self.client.clone(),
        };
        let store = self.stores.get(resource).context("the scope names a resource that is not merged")?.clone();
        let (first_lists, progress) = (self.first_lists.clone(), self.progress.clone());
        Ok(Watch(tokio::spawn(async move {
            let mut permit = first_lists.acquire().await.ok();
            let sink = |change| {
                if matches!(change, Change::Synced | Change::Failed(_)) {
                    permit.take();
                    progress.notify_one();
                }
                store.apply(&namespace, change);
            };
            match collection.follow(&client, sink).await {}
        })))
    }

    /// Moves from the scope `present` to each that is announced. The old one is served until the new one has been read.
    pub async fn follow(
        &mut self,
        mut present: Scope,
        mut scopes: watch::Receiver<Scope>,
        objects: &Objects,
    ) -> anyhow::Result<()> {
        let mut guard = None;
        loop {
            let mut wanted = present.clone();
            wanted.extend(scopes.borrow_and_update().clone());
            let parts = || wanted.iter().filter_map(|(resource, names)| Some((self.stores.get(resource)?, names)));
            parts().for_each(|(store, names)| store.prepare(names));
            let is_prepared = || parts().all(|(store, _)| store.is_prepared());
            if let Some(_guard) = guard.take().filter(|_| wanted != present && is_prepared()) {
                // Nothing is awaited between the stores, so no request is answered in between.
                let moved = objects.change_scope(|| parts().map(|(store, names)| store.commit(names)).sum());
                tracing::info!(objects = moved, "changed the namespaces");
                present.clone_from(&wanted);
                objects.settle(moved).await;
            }
            let (is_changing, mut both) = (wanted != present, present.clone());
            wanted.into_iter().for_each(|(resource, names)| both.entry(resource).or_default().extend(names));
            self.watch(&both)?;
            let readiness = async {
                self.await_preparation().await;
                objects.scope_lock.begin_change().await
            };
            tokio::select! {
                outcome = scopes.changed() => outcome?,
                taken = readiness, if is_changing => guard = Some(taken),
            }
        }
    }

    async fn await_preparation(&self) {
        while !self.stores.values().all(|store| store.is_prepared()) {
            self.progress.notified().await;
        }
    }
}
