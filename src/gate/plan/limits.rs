//! Which limits the pending changes exceed. Under `spec.tenants`, each entry has its own limits and its own count.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use itertools::Itertools;

use super::{Inputs, Known, hour::Hour};
use crate::{
    gate::model::{Action, Change, Row},
    names::namespace_of,
    resource::{Limit, Tenant},
};

pub(super) struct Limits<'a> {
    inputs: Inputs<'a>,
    /// For each entry of `spec.tenants`. It is what the ledger calls the entry, and outlasts most edits of the list.
    keys: Vec<String>,
    labels: RefCell<HashMap<String, Option<BTreeMap<String, String>>>>,
}

impl<'a> Limits<'a> {
    pub fn new(inputs: Inputs<'a>) -> Self {
        let mut seen = HashMap::<String, usize>::new();
        let key = |tenant: &Tenant| {
            let domain = tenant.plain_domains().into_iter().next().unwrap_or_default();
            let earlier = *seen.entry(domain.clone()).and_modify(|count| *count += 1).or_default();
            if earlier == 0 { domain } else { format!("{domain}#{earlier}") }
        };
        let keys = inputs.config.settings.tenants.iter().flatten().map(key).collect();
        Self { inputs, keys, labels: RefCell::default() }
    }

    /// It is empty for a name of no entry.
    pub fn tenant(&self, name: &str, namespace: Option<&str>) -> &str {
        let labels = |namespace: &str| {
            let read = || self.inputs.wanted.objects.inventory.namespace_labels(namespace);
            self.labels.borrow_mut().entry(namespace.into()).or_insert_with(read).clone()
        };
        let entry = self.inputs.config.tenancy.as_ref().and_then(|tenancy| tenancy.entry_of(name, namespace, &labels));
        entry.map_or("", |entry| &self.keys[entry])
    }

    fn limit(&self, tenant: &str, action: Action) -> Option<Limit> {
        let settings = &self.inputs.config.settings;
        let entry = settings.tenants.iter().flatten().zip(&self.keys).find(|(_, key)| *key == tenant);
        match action {
            Action::Delete => entry.and_then(|(entry, _)| entry.max_deletions()).or(Some(settings.max_deletions)),
            _ => settings.max_updates,
        }
    }

    /// By tenant, the records that a share is of. Another cluster's, and transient ones, must not dilute it.
    fn owned(&self, known: &Known) -> HashMap<&str, Vec<&'a Row>> {
        let config = self.inputs.config;
        let rows = self.inputs.zone.owned().filter(|row| {
            known.has_key(row.fingerprint().key)
                && config.settings.manages(&row.record.record_type)
                && !config.settings.is_transient(row.name())
        });
        rows.into_group_map_by(|row| self.tenant(row.name(), row.source().and_then(namespace_of)))
    }

    /// The tenants and actions whose `pending` changes, with those of the last hour, are too many.
    pub fn exceeded(&self, pending: &[&Change], hour: &mut Hour, known: &Known) -> BTreeSet<(String, Action)> {
        let (mut exceeded, owned) =
            (BTreeSet::new(), if pending.is_empty() { HashMap::new() } else { self.owned(known) });
        let groups = pending.iter().into_group_map_by(|change| (change.tenant.as_str(), change.counts_as()));
        for ((tenant, action), changes) in groups {
            let rows = owned.get(tenant).map_or(&[][..], Vec::as_slice);
            let most_owned = hour.note_owned(tenant, rows.len());
            let count = changes.iter().filter(|change| !hour.has(&change.id())).count() + hour.count(tenant, action);
            let leaves_no_name = action == Action::Delete
                && changes.iter().map(|change| change.before.len()).sum::<usize>() >= rows.len()
                && !rows.iter().map(|row| row.name()).all_equal();
            if leaves_no_name || self.limit(tenant, action).is_some_and(|limit| count > limit.allowance(most_owned)) {
                exceeded.insert((tenant.to_owned(), action));
            }
        }
        exceeded
    }
}
