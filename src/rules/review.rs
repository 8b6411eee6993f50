//! The verdict on a create or an update. The webhook and `check` both come here.

use std::{collections::BTreeSet, sync::Arc};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    account::{self, AccountError, AccountUse},
    changes,
    ownership::Claim,
    validate,
};
use crate::{
    resource::{
        Confirmations, Context, Problem, Report, Rule, Spec,
        scope::{Names, Scope},
        sources::ApiResource,
    },
    syntax::text::{listed, quoted},
};

/// What is known of the cluster. Whatever cannot be known counts as present, and so earns no warning.
pub trait Facts {
    /// The oldest other resource that `claim` overlaps.
    fn first_rival(&self, name: &str, claim: &Claim) -> Option<Arc<str>>;

    /// Whether that resource deletes the records of every owner.
    fn sweeps(&self, _resource: &str) -> bool {
        false
    }

    /// A Deployment that belongs to no resource, and writes records with this owner id.
    fn foreign_writer(&self, _owner: &str) -> Option<String> {
        None
    }

    fn has_account(&self, _name: &str) -> bool {
        true
    }

    fn account_obstacle(&self, _resource: &str, _account: &AccountUse) -> Option<AccountError> {
        None
    }

    fn has_secret(&self, _name: &str) -> bool {
        true
    }

    /// Whether the Secret holds a ServiceAccount's token.
    fn is_token(&self, _secret: &str) -> bool {
        false
    }

    fn has_namespace(&self, _name: &str) -> bool {
        true
    }

    fn serves(&self, _resource: &ApiResource) -> bool {
        true
    }

    /// The existing namespaces that a scope chooses; with no scope, all of them.
    fn chosen(&self, _scope: Option<&Scope>) -> Option<Names> {
        None
    }
}

pub fn create(cx: &Context<'_>, facts: &dyn Facts) -> Report {
    let mut report = judge(cx, facts);
    let has_owner = cx.spec.registry.as_ref().is_some_and(|registry| registry.owner_id.is_some());
    if cx.settings.cluster_name.is_some() && !has_owner {
        let message = "cannot be made from the cluster's name without metadata.name; set one of the two";
        report.refuse_as(Rule::Registry, "spec.registry.ownerID", message);
    }
    report
}

/// An update is refused only for a problem that it brings.
pub fn update(cx: &Context<'_>, stored: &Spec, confirmed: Confirmations<'_>, facts: &dyn Facts) -> Report {
    let before = Context { spec: stored, ..*cx };
    let mut report = judge(cx, facts);
    if !report.errors.is_empty() {
        let known: BTreeSet<_> = judge(&before, facts).errors.iter().map(identity).collect();
        let (old, new) = report.errors.into_iter().partition(|problem| known.contains(&identity(problem)));
        report.errors = new;
        report.warnings.extend::<Vec<Problem>>(old);
    }
    changes::check(&before, cx, confirmed, facts, &mut report);
    report
}

/// An update of a spec that does not decode. Its operand may be running, so the guards still apply.
pub fn repair(cx: &Context<'_>, stored: &str, confirmed: Confirmations<'_>, facts: &dyn Facts) -> Report {
    fn read<T: DeserializeOwned>(value: &Value) -> Option<T> {
        T::deserialize(value).ok()
    }
    let stored: Value = serde_json::from_str(stored).unwrap_or_default();
    let mut before = Spec { registry: read(&stored["registry"]), ..cx.spec.clone() };
    before.safety = read(&stored["safety"]);
    before.source.annotation_prefix = read(&stored["source"]["annotationPrefix"]);
    before.source.namespaces = read(&stored["source"]["namespaces"]);
    before.source.namespace_selector = read(&stored["source"]["namespaceSelector"]);
    let mut report = judge(cx, facts);
    changes::check(&Context { spec: &before, ..*cx }, cx, confirmed, facts, &mut report);
    report
}

/// A problem stays the same one when its list item moves.
fn identity(problem: &Problem) -> (String, String) {
    (problem.field.replace(|c: char| c.is_ascii_digit(), ""), problem.message.clone())
}

fn judge(cx: &Context<'_>, facts: &dyn Facts) -> Report {
    let mut report = validate(cx);
    // It is not among the rules that stop a stored resource, which may have this text and mean it.
    super::placeholder::check(cx.spec, &mut report);
    let claim = Claim::of(cx.name, cx.spec);
    if let Some(rival) = facts.first_rival(cx.name, &claim) {
        if claim.sweeps() || facts.sweeps(&rival) {
            report.refuse_as(Rule::Ownership, "spec.registry.type", sweep_clash(&rival));
        } else {
            report.refuse_as(Rule::Ownership, "spec.registry.ownerID", clash(&rival, &claim.owner));
        }
    }
    let writes = !cx.spec.is_dry_run() && cx.spec.suspend != Some(true);
    if let Some(deployment) = facts.foreign_writer(&claim.owner).filter(|_| writes) {
        let message = format!(
            "the Deployment {}/{deployment} already writes with the owner id {}; if it reaches the same zones, stop it, \
             or each may delete the other's records",
            cx.settings.namespace,
            quoted(&claim.owner)
        );
        report.warn("spec.registry.ownerID", message);
    }
    if let Some(fault) = AccountUse::of(cx.spec).and_then(|account| facts.account_obstacle(cx.name, &account)) {
        report.refuse_as(Rule::Workload, account::FIELD, fault.to_string());
    }
    for (field, name) in cx.spec.secrets().filter(|(_, name)| facts.is_token(name)) {
        report.refuse_as(Rule::Provider, field.path(cx.spec), token_refusal(name));
    }
    if report.errors.is_empty() {
        warn_of_absences(cx, facts, &mut report);
    }
    report
}

pub fn token_refusal(secret: &str) -> String {
    format!("the Secret {secret} holds a ServiceAccount's token, which no operand may have; name another Secret")
}

pub fn clash(rival: &str, owner: &str) -> String {
    format!(
        "the ExternalDNS {rival} already uses the owner id {} over the same zones or domains, so each would delete \
         the other's records; choose another id, or give the two separate zones or domains",
        quoted(owner)
    )
}

pub fn sweep_clash(rival: &str) -> String {
    format!(
        "the ExternalDNS {rival} reaches the same zones or domains, and with the registry None and the policy Sync, one \
         would delete the other's records; use UpsertOnly, or give the two separate zones or domains"
    )
}

fn warn_of_absences(cx: &Context<'_>, facts: &dyn Facts, report: &mut Report) {
    let (spec, source) = (cx.spec, &cx.spec.source);
    let absent = |kind, name| {
        format!("the {kind} {}/{name} does not exist yet; external-dns waits for it", cx.settings.namespace)
    };
    if let Some(name) = spec.provider.named_secret().filter(|name| !facts.has_secret(name)) {
        report.warn(spec.provider.secret_field(), absent("Secret", name));
    }
    for (field, name) in spec.awaited_secrets().filter(|(_, name)| !facts.has_secret(name)) {
        report.warn(field.path(spec), absent("Secret", name));
    }
    if let Some(name) = spec.workload().existing_account().filter(|name| !facts.has_account(name)) {
        report.warn(account::FIELD, absent("ServiceAccount", name));
    }
    for (field, scope) in
        [("spec.source.namespaces", Scope::of(source)), ("spec.source.gateway.namespaces", Scope::of_gateways(source))]
    {
        let list = scope.and_then(|scope| scope.list).unwrap_or_default();
        let missing: Vec<_> = list.iter().filter(|name| !facts.has_namespace(name)).collect();
        if !missing.is_empty() {
            report
                .warn(field, format!("does not exist yet: {}; a namespace joins when it is created", listed(missing)));
        }
    }
    for resource in source.optional_apis(cx.dialect()).filter(|resource| !facts.serves(resource)) {
        report.warn("spec.source", format!("the cluster does not serve {resource} yet; external-dns waits for it"));
    }
}
