//! One namespace of the operator's list. It has its own watches, so its troubles are its own.

use std::{convert::Infallible, time::Duration};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Cluster, bindings_in};
use crate::{
    decide::{
        self,
        observed::{Binding, Versioned},
    },
    k8s::{
        cache::{Cache, Health},
        watch::Collection,
    },
    render,
    resource::OPERATOR,
};

/// How long the API server's authoriser gets to notice a changed Role.
const AUTHORISER_LAG: Duration = Duration::from_secs(1);

pub struct Managed {
    pub bindings: Cache<Binding>,
    /// The chart's Role.
    pub role: Cache<Versioned>,
    /// The uid of a Role that has just gone. The right to write may outlast it by a moment, and a binding that got
    /// another owner then would never be removed.
    last_role: Mutex<Option<Box<str>>>,
    namespace_changed: Notify,
    access_changed: Notify,
}

impl Managed {
    pub(super) fn new(namespace: &str) -> Self {
        let role = Collection::new(render::Binding::API_VERSION, "roles", Some(namespace)).named(OPERATOR);
        Self {
            bindings: bindings_in("rolebindings", Some(namespace)),
            role: Cache::new(role.metadata_only().revocable()),
            last_role: Mutex::default(),
            namespace_changed: Notify::new(),
            access_changed: Notify::new(),
        }
    }

    pub fn health(&self) -> Health {
        let bindings = self.bindings.health().borrow().clone();
        if bindings == Health::Synced { self.role.health().borrow().clone() } else { bindings }
    }

    pub fn standing(&self) -> decide::Managed {
        match self.health() {
            Health::Pending => decide::Managed::NotReadYet,
            Health::Failed(cause) => decide::Managed::Forbidden(cause),
            Health::Synced => decide::Managed::Readable(
                self.role.get(OPERATOR).map(|role| role.uid.clone()).or_else(|| self.last_role.lock().clone()),
            ),
        }
    }

    /// Returns once it is known whether the namespace can be read.
    pub async fn settled(&self) {
        for health in [self.bindings.health(), self.role.health()] {
            let _ = health.subscribe().wait_for(|health| *health != Health::Pending).await;
        }
    }

    pub(super) fn namespace_changed(&self) {
        self.namespace_changed.notify_one();
    }

    /// Open watches outlive their permission, so they are started again to learn whether it still holds.
    pub(super) fn access_changed(&self, role: &Versioned) {
        *self.last_role.lock() = Some(role.uid.clone());
        self.access_changed.notify_one();
    }

    pub(super) async fn run(&self, name: &str, cluster: &Cluster) -> Infallible {
        let until_exists = async |wanted: bool| {
            while cluster.namespaces.get(name).is_some() != wanted {
                self.namespace_changed.notified().await;
            }
        };
        let announce_health = async || {
            let (mut bindings, mut role) = (self.bindings.health().subscribe(), self.role.health().subscribe());
            loop {
                tokio::select! { _ = bindings.changed() => {}, _ = role.changed() => {} }
                cluster.namespace_changed(name);
            }
        };
        loop {
            until_exists(true).await;
            tokio::select! {
                never = self.bindings.run(&cluster.client) => match never {},
                never = self.role.run(&cluster.client) => match never {},
                () = announce_health() => {}
                () = async { self.access_changed.notified().await; tokio::time::sleep(AUTHORISER_LAG).await } => {}
                () = until_exists(false) => {
                    self.bindings.clear();
                    self.role.clear();
                }
            }
            *self.last_role.lock() = None;
        }
    }
}
