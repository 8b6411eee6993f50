//! Which namespaces an operand is to read, and the bindings for that.
//!
//! A namespace joins only once its bindings exist. It leaves only when it is gone, terminating or no longer chosen:
//! never because something failed, since external-dns would delete its records.

use std::collections::BTreeMap;

use super::{
    Managed, Pass, Write,
    cause::{Cause, Reason},
    observed,
};
use crate::{
    render::{self, Binding, Coverage, State},
    resource::{
        Context, Policy,
        scope::{Names, Scope},
        sources::Reach,
    },
    syntax::text::listed,
};

pub(super) struct Access {
    pub coverage: Coverage,
    /// See [`render::UNREAD`].
    pub unread: Names,
    /// The chosen namespaces where the operand cannot be bound, each with the cause.
    pub blocked: BTreeMap<String, String>,
    /// Every binding that it is to have, and the writes for those that it lacks.
    pub bindings: Vec<Binding>,
    pub writes: Vec<Write>,
    /// Why it does not read all that the resource asks for.
    pub problem: Option<Cause>,
}

impl Pass<'_> {
    pub(super) fn access(&self, cx: &Context<'_>) -> Access {
        let source = &cx.spec.source;
        let reads_gateways = source.access(cx.dialect()).iter().any(|access| access.reach == Reach::Gateways);
        let scopes = [Scope::of(source), Scope::of_gateways(source).filter(|_| reads_gateways)];
        let [sources, gateways] = scopes.each_ref().map(|scope| scope.as_ref().map(|scope| self.choose(scope)));
        let chosen = Coverage { sources, gateways };

        let bindings = render::bindings(cx, &chosen);
        let (mut writes, mut blocked) = (Vec::new(), BTreeMap::new());
        for binding in &bindings {
            match self.obstacle(binding) {
                Some(cause) => blocked.extend(binding.namespace.clone().map(|name| (name, cause))),
                None => writes.extend(self.bind(cx, binding)),
            }
        }
        let coverage = self.joined(chosen, &blocked);
        // Only an operand that has been running without a namespace is sure to own no records from there.
        // One that this pass stops is judged as the next pass will find it.
        let runs_on = State::of(cx, &coverage) == State::Running;
        let witness = self.deployment().filter(|present| runs_on && present.state == State::Running);
        let unread = blocked.keys().filter(|name| {
            cx.spec.policy() == Policy::Sync
                && coverage.names().all(|read| read != *name)
                && witness.is_none_or(|present| present.unread.contains(*name))
        });
        let unread = unread.cloned().collect();
        let mut access = Access { coverage, unread, blocked, bindings, writes, problem: None };
        access.problem = self.problem(&access, &scopes, cx.spec.has_gate());
        access
    }

    fn choose(&self, scope: &Scope) -> Names {
        let live = self.facts.namespaces.iter().filter(|(_, namespace)| !namespace.terminating);
        let ceiling = self.subject.settings.ceiling.as_ref();
        live.filter(|(name, found)| scope.chooses(name, &found.labels, ceiling))
            .map(|(name, _)| name.to_string())
            .collect()
    }

    fn present(&self, binding: &Binding) -> Option<&observed::Binding> {
        let key = observed::Binding::key_of(&binding.name(self.subject.name), binding.namespace.as_deref());
        self.facts.bindings.get(key.as_str()).map(|found| &**found)
    }

    /// Why a binding cannot be made sure of.
    fn obstacle(&self, binding: &Binding) -> Option<String> {
        let namespace = binding.namespace.as_ref()?;
        match self.facts.managed.get(namespace) {
            Some(Managed::Forbidden(cause)) => Some(cause.clone()),
            Some(Managed::NotReadYet) => {
                self.present(binding).is_none().then(|| "the operator has not read it yet".into())
            }
            Some(Managed::Readable(_)) | None => self.facts.refusals.get(namespace).cloned(),
        }
    }

    fn bind(&self, cx: &Context<'_>, binding: &Binding) -> Option<Write> {
        let owner = match binding.namespace.as_ref().and_then(|name| self.facts.managed.get(name)) {
            Some(Managed::NotReadYet) => return None,
            Some(Managed::Readable(Some(role))) => Binding::role_owner(role),
            _ => render::owner_reference(cx.name, &self.subject.resource.uid),
        };
        let subject = Some((cx.settings.namespace.as_str().into(), cx.service_account().into()));
        let is_right = |present: &observed::Binding| {
            present.subject == subject && matches!(&*present.owners, [only] if *only.uid == owner.uid)
        };
        (!self.present(binding).is_some_and(is_right)).then(|| Write::Bind(binding.object(cx, &owner).into()))
    }

    /// The chosen namespaces less those that are blocked and have never been read.
    fn joined(&self, mut chosen: Coverage, blocked: &BTreeMap<String, String>) -> Coverage {
        if blocked.is_empty() {
            return chosen;
        }
        let previous = self.deployment().map(|deployment| deployment.coverage.clone()).or_else(|| {
            let sources = self.subject.resource.status().namespaces?.into_iter().collect();
            // The status does not tell where Gateways were read, so any of those may have joined.
            Some(Coverage { sources: Some(sources), gateways: chosen.gateways.clone() })
        });
        for (reach, names) in [(Reach::Scope, &mut chosen.sources), (Reach::Gateways, &mut chosen.gateways)] {
            let was_read = |name: &String| {
                previous.as_ref().is_some_and(|previous| previous.of(reach).is_none_or(|before| before.contains(name)))
            };
            if let Some(names) = names {
                names.retain(|name| !blocked.contains_key(name) || was_read(name));
            }
        }
        chosen
    }

    fn problem(&self, access: &Access, scopes: &[Option<Scope>], has_gate: bool) -> Option<Cause> {
        let listed_names = scopes.iter().flatten().flat_map(|scope| scope.list.iter().flatten());
        let is_missing =
            |name: &&String| self.facts.namespaces.get(name.as_str()).is_none_or(|found| found.terminating);
        let missing: Names = listed_names.filter(is_missing).cloned().collect();
        let mut causes = Vec::new();
        if access.coverage.is_empty() {
            let effect = if has_gate {
                "no name is asked for, and the gate decides what becomes of the records"
            } else {
                "external-dns is stopped and its records stay"
            };
            causes.push(Reason::NoNamespaces.because(format!("there is no namespace to read, so {effect}")));
        }
        if let Some(first) = access.blocked.values().next() {
            causes.push(
                Reason::NamespaceForbidden
                    .because(format!("cannot give access to {}: {first}", listed(access.blocked.keys()))),
            );
        }
        if !access.unread.is_empty() && !access.coverage.is_empty() {
            causes.push(
                Reason::NamespaceForbidden.because("records may have come from there, so none is deleted meanwhile"),
            );
        }
        if !missing.is_empty() {
            causes.push(Reason::NamespaceNotFound.because(format!("missing or terminating: {}", listed(missing))));
        }
        let messages: Vec<&str> = causes.iter().map(|cause| cause.message.as_str()).collect();
        Some(causes.first()?.reason.because(messages.join("; ")))
    }
}
