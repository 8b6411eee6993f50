//! Which namespaces a resource chooses.

use std::collections::{BTreeMap, BTreeSet};

use kube::core::{Expression, Selector, SelectorExt};

use super::{
    Context, Report, Rule,
    report::listed,
    sources::Source,
    syntax::{names, selector},
};

pub const MOST_NAMESPACES: usize = 500;

pub type Names = BTreeSet<String>;

/// Spaces, letter case, repeats and comma-joined entries make no difference. Blank entries are left out.
pub fn normalise(entries: &[impl AsRef<str>]) -> Names {
    entries.iter().flat_map(|entry| pieces(entry.as_ref())).filter(|name| !name.is_empty()).collect()
}

fn pieces(entry: &str) -> impl Iterator<Item = String> {
    entry.split(',').map(|name| name.trim().to_ascii_lowercase())
}

/// Reads the operator's own list. A stray comma is skipped, but a list of nothing never means all.
pub fn parse_ceiling(entries: &[String]) -> Result<Names, String> {
    let ceiling = normalise(entries);
    if ceiling.is_empty() {
        return Err("it names no namespace; list some, or leave the flag out to allow all".into());
    }
    ceiling.iter().try_for_each(|name| names::namespace(name))?;
    Ok(ceiling)
}

/// A list, a selector, or both. A source that has neither reads all namespaces and has no `Scope`.
pub struct Scope {
    pub list: Option<Names>,
    selector: Option<Selector>,
}

impl Scope {
    pub fn of(source: &Source) -> Option<Self> {
        let list = source.namespaces.as_deref().map(normalise);
        match source.namespace_selector.as_ref().map(selector::compile) {
            Some(Some(selector)) => Some(Self { list, selector: Some(selector) }),
            // A selector that makes no sense must not widen the scope.
            Some(None) => Some(Self::listing(Names::new())),
            None => list.map(Self::listing),
        }
    }

    /// Where Gateways are read, if that differs from the source's scope.
    pub fn of_gateways(source: &Source) -> Option<Self> {
        source.gateway_namespaces().map(normalise).map(Self::listing)
    }

    fn listing(list: Names) -> Self {
        Self { list: Some(list), selector: None }
    }

    /// Whether its selector can reject a namespace. Every namespace has the label with its name.
    pub fn selects_by_label(&self) -> bool {
        let is_vacuous = |term: Expression| term == Expression::Exists("kubernetes.io/metadata.name".into());
        self.selector.clone().into_iter().flatten().any(|term| !is_vacuous(term))
    }

    /// Whether it can leave out a namespace of the ceiling, or without one, any namespace.
    pub fn is_narrower_than(&self, ceiling: Option<&Names>) -> bool {
        self.selects_by_label()
            || self.list.as_ref().is_some_and(|list| ceiling.is_none_or(|ceiling| !list.is_superset(ceiling)))
    }

    pub fn chooses(&self, name: &str, labels: &BTreeMap<String, String>, ceiling: Option<&Names>) -> bool {
        [self.list.as_ref(), ceiling].into_iter().flatten().all(|names| names.contains(name))
            && self.selector.as_ref().is_none_or(|selector| selector.matches(labels))
    }
}

pub(super) fn check(cx: &Context<'_>, report: &mut Report) {
    let source = &cx.spec.source;
    if let Some(list) = &source.namespaces {
        check_list(cx, "spec.source.namespaces", list, report);
    }
    if let Some(list) = source.gateway_namespaces() {
        check_list(cx, "spec.source.gateway.namespaces", list, report);
    }
    if let Some(selector) = &source.namespace_selector {
        selector::check(selector, "spec.source.namespaceSelector", report);
    } else if let (None, Some(ceiling)) = (&source.namespaces, &cx.settings.ceiling) {
        let message = format!(
            "without it every namespace is read, but the operator manages only {}; \
             list some of those, or set namespaceSelector: {{}} to follow the operator's list",
            listed(ceiling)
        );
        report.refuse_as(Rule::Ceiling, "spec.source.namespaces", message);
    }
}

fn check_list(cx: &Context<'_>, field: &str, list: &[String], report: &mut Report) {
    if list.is_empty() {
        return report.refuse(field, "is empty, which never means all; name a namespace, or leave the field out");
    }
    let count = normalise(list).len();
    if count > MOST_NAMESPACES {
        let message = format!("has {count} entries, over the limit of {MOST_NAMESPACES}; use namespaceSelector");
        return report.refuse(field, message);
    }
    for (index, entry) in list.iter().enumerate() {
        let field = format_args!("{field}[{index}]");
        for name in pieces(entry) {
            if name.is_empty() {
                report.refuse(field, "has a blank name, which never means all; remove it");
            } else if report.check(field, names::namespace(&name)).is_some()
                && let Some(ceiling) = cx.settings.ceiling.as_ref().filter(|ceiling| !ceiling.contains(&name))
            {
                let message = format!(
                    "{name} is not one of the operator's namespaces ({}); remove it, or add it to managedNamespaces",
                    listed(ceiling)
                );
                report.refuse_as(Rule::Ceiling, field, message);
            }
        }
    }
}
