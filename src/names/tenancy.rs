//! Whose a name is, under `spec.tenants`.

use std::collections::{BTreeMap, HashMap};

use kube::core::{Selector, SelectorExt};

use super::ancestry;
use crate::{
    resource::{NAMESPACE_PLACEHOLDER, Tenant, domains::covers, scope::Names},
    syntax::{selector, text::listed},
};

/// Gives the labels of a namespace, if it exists.
pub type Labels<'a> = &'a dyn Fn(&str) -> Option<BTreeMap<String, String>>;

pub struct Tenancy {
    entries: Vec<Entry>,
    /// By domain, the indices of the entries that have it.
    fixed: HashMap<String, Vec<usize>>,
    /// What stands before and after the placeholder, and the entry.
    templated: Vec<(String, String, usize)>,
}

struct Entry {
    list: Option<Names>,
    selector: Option<Selector>,
    domains: Vec<String>,
}

impl Entry {
    fn of(tenant: &Tenant) -> Self {
        let selector = tenant.namespace_selector.as_ref().and_then(selector::compile);
        // An entry that makes no sense must not stand for everyone.
        let is_void = selector.is_none() && (tenant.namespace_selector.is_some() || tenant.namespaces.is_none());
        Self {
            list: if is_void { Some(Names::new()) } else { tenant.listed() },
            selector,
            domains: tenant.plain_domains(),
        }
    }

    fn has(&self, namespace: &str, labels: Labels<'_>) -> bool {
        self.list.as_ref().is_none_or(|list| list.contains(namespace))
            && self.selector.as_ref().is_none_or(|selector| labels(namespace).is_some_and(|set| selector.matches(&set)))
    }
}

impl Tenancy {
    pub fn new(tenants: &[Tenant]) -> Self {
        let entries: Vec<Entry> = tenants.iter().map(Entry::of).collect();
        let (mut fixed, mut templated) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (index, domain) in entries.iter().enumerate().flat_map(|(i, e)| e.domains.iter().map(move |d| (i, d))) {
            match domain.split_once(NAMESPACE_PLACEHOLDER) {
                Some((before, after)) => templated.push((before.into(), after.into(), index)),
                None => fixed.entry(domain.clone()).or_default().push(index),
            }
        }
        Self { entries, fixed, templated }
    }

    /// Whether this very domain is the namespace's, or `None` if it is nobody's.
    fn gives(&self, domain: &str, namespace: &str, labels: Labels<'_>) -> Option<bool> {
        let fixed =
            self.fixed.get(domain).into_iter().flatten().map(|entry| self.entries[*entry].has(namespace, labels));
        let templated = self.templated.iter().filter_map(|(before, after, entry)| {
            let named = domain.strip_prefix(before)?.strip_suffix(after).filter(|named| !named.contains('.'))?;
            self.entries[*entry].has(named, labels).then_some(named == namespace)
        });
        fixed.chain(templated).max()
    }

    /// The entry whose limits a record counts toward. A namespace that has gone has no labels, so the longest domain
    /// decides, and the namespace only among the entries that have that domain.
    pub fn entry_of(&self, name: &str, namespace: Option<&str>, labels: Labels<'_>) -> Option<usize> {
        let namespace = namespace.unwrap_or_default();
        ancestry(name).find_map(|domain| {
            let is_filled = |(before, after, _): &&(String, String, usize)| {
                domain.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)) == Some(namespace)
            };
            let templated = self.templated.iter().filter(is_filled).map(|(.., entry)| entry);
            let all: Vec<usize> = self.fixed.get(domain).into_iter().flatten().chain(templated).copied().collect();
            let rank = |index: &usize| {
                let entry = &self.entries[*index];
                (all.len() > 1 && !entry.has(namespace, labels), entry.selector.is_none())
            };
            all.iter().copied().min_by_key(rank)
        })
    }

    /// Whether a domain that is not the namespace's alone lies below the name.
    fn has_others_below(&self, name: &str, namespace: &str, labels: Labels<'_>) -> bool {
        let is_others = |domain: &String| covers(name, domain) && self.gives(domain, namespace, labels) == Some(false);
        self.fixed.keys().any(is_others) || self.templated.iter().any(|(_, after, _)| covers(name, after))
    }

    /// Why the namespace may not have this record, and the fix.
    pub fn refusal(&self, namespace: &str, name: &str, record_type: &str, labels: Labels<'_>) -> Option<String> {
        let verdict = ancestry(name).find_map(|domain| self.gives(domain, namespace, labels));
        if verdict == Some(true) {
            let takes_over = ["NS", "DNAME"].contains(&record_type) && self.has_others_below(name, namespace, labels);
            return takes_over
                .then(|| format!("{record_type} there would take over another tenant's domain; remove it"));
        }
        let own = self.entries.iter().filter(|entry| entry.has(namespace, labels)).flat_map(|entry| &entry.domains);
        let own: Names = own.map(|domain| domain.replace(NAMESPACE_PLACEHOLDER, namespace)).collect();
        Some(if own.is_empty() {
            format!("the namespace {namespace} is in no entry of spec.tenants; ask to have it added")
        } else if own.iter().any(|domain| covers(domain, name)) {
            "spec.tenants gives that part of the domain to another tenant; use another name".into()
        } else {
            format!("spec.tenants gives the namespace {namespace} only {}; use a name there", listed(own))
        })
    }
}
