//! Taking access back. A pod that still uses a binding keeps what it has read, so no record is lost by it.

use std::collections::BTreeSet;

use super::{Facts, Managed, Pass, Subject, Write, observed};
use crate::{
    render::Binding,
    resource::{
        scope::Names,
        sources::{self, Reach},
    },
};

fn unbind(facts: &Facts, unwanted: impl Fn(&str, &observed::Binding) -> bool) -> Vec<Write> {
    let is_reachable = |key: &str| {
        let managed = observed::Binding::split_key(key).1.and_then(|namespace| facts.managed.get(namespace));
        managed.is_none_or(|managed| matches!(managed, Managed::Readable(_)))
    };
    let gone = facts.bindings.iter().filter(|(key, binding)| unwanted(key, binding) && is_reachable(key));
    gone.map(|(key, binding)| Write::Unbind { key: key.to_string(), uid: binding.uid.to_string() }).collect()
}

/// The garbage collector removes the bindings that a resource owned, but not those that the chart's Role owns, nor its
/// place in a shared one.
pub fn after_deletion(facts: &Facts) -> Vec<Write> {
    let orphaned_on_purpose = facts.deployment.as_ref().is_some_and(|deployment| deployment.child.owner.is_none());
    unbind(facts, |_, binding| {
        !orphaned_on_purpose && (binding.is_share || binding.owners.iter().any(|owner| &*owner.kind == "Role"))
    })
}

/// The namespaces outside the ceiling that the operand has read. The operator cannot see its bindings there.
pub fn outside_ceiling(subject: &Subject<'_>, facts: &Facts) -> Names {
    let Some(ceiling) = &subject.settings.ceiling else { return Names::new() };
    let status = subject.resource.status();
    let covered = subject.deployment(facts).into_iter().flat_map(|deployment| deployment.coverage.names().cloned());
    let remembered = [status.leftover_access, status.namespaces].into_iter().flatten().flatten();
    covered.chain(remembered).filter(|name| !ceiling.contains(name)).collect()
}

impl Pass<'_> {
    pub(super) fn unbind_others(&self, wanted: &[Binding]) -> Vec<Write> {
        let key = |binding: &Binding| {
            observed::Binding::key_of(&binding.name(self.subject.name), binding.namespace.as_deref())
        };
        let wanted: BTreeSet<String> = wanted.iter().map(key).collect();
        unbind(self.facts, |key, _| !wanted.contains(key))
    }

    /// Ends a frozen operand's right to read every namespace, which a ceiling forbids.
    pub(super) fn enforce_ceiling(&mut self) {
        let is_too_wide = |key: &str| match observed::Binding::split_key(key) {
            (name, None) => !sources::roles()
                .any(|access| access.reach == Reach::Cluster && name.rsplit(':').next() == Some(access.role)),
            (_, Some(_)) => false,
        };
        let writes = unbind(self.facts, |key, _| self.subject.settings.ceiling.is_some() && is_too_wide(key));
        if !writes.is_empty() {
            self.decision.then(writes);
            // An open watch outlives its permission. A new pod never gets a first list, so it never syncs.
            self.decision.then(
                self.facts.pods.iter().map(|pod| Write::DeletePod { name: pod.name.clone(), uid: pod.uid.clone() }),
            );
        }
    }
}
