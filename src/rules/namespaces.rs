//! The rules for lists and selectors of namespaces.

use super::selector;
use crate::{
    resource::{
        Context, Report, Rule,
        scope::{MOST_NAMESPACES, normalise, pieces},
    },
    syntax::{names, text::listed},
};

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
