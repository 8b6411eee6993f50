//! Label selectors as a spec holds them.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use kube::core::{Expression, Selector};

use super::names;
use crate::api::{
    Report,
    report::{not_one_of, quoted},
};

const OPERATORS: [&str; 4] = ["In", "NotIn", "Exists", "DoesNotExist"];

pub fn check(selector: &LabelSelector, field: &str, report: &mut Report) {
    for (key, value) in selector.match_labels.iter().flatten() {
        report
            .check(format_args!("{field}.matchLabels"), names::label_key(key).and_then(|()| names::label_value(value)));
    }
    for (index, term) in selector.match_expressions.iter().flatten().enumerate() {
        let values = term.values.as_deref().unwrap_or_default();
        check_term(&term.key, &term.operator, values, &format!("{field}.matchExpressions[{index}]"), report);
    }
    for term in selector.match_expressions.iter().flatten().filter(|term| term.operator != "Exists") {
        let values = term.values.as_deref().unwrap_or_default();
        let exact = selector.match_labels.as_ref().and_then(|labels| labels.get(&term.key));
        let needs_key = |other: &LabelSelectorRequirement| {
            other.key == term.key && ["In", "Exists"].contains(&other.operator.as_str())
        };
        let contradicts = match term.operator.as_str() {
            "DoesNotExist" => exact.is_some() || selector.match_expressions.iter().flatten().any(needs_key),
            operator => exact.is_some_and(|value| values.contains(value) != (operator == "In")),
        };
        if contradicts {
            report.warn(
                field,
                format!("its terms on {} contradict each other, so it selects nothing", quoted(&term.key)),
            );
        }
    }
}

pub fn check_term(key: &str, operator: &str, values: &[String], field: &str, report: &mut Report) {
    report.check(format_args!("{field}.key"), names::label_key(key));
    match (operator, values.is_empty()) {
        ("In" | "NotIn", true) => {
            report.refuse(format_args!("{field}.values"), format!("{operator} needs at least one value"));
        }
        ("Exists" | "DoesNotExist", false) => {
            report.refuse(format_args!("{field}.values"), format!("{operator} takes no values; remove them"));
        }
        _ if OPERATORS.contains(&operator) => {}
        _ => report.refuse(format_args!("{field}.operator"), not_one_of(operator, &OPERATORS)),
    }
    for (index, value) in values.iter().enumerate() {
        report.check(format_args!("{field}.values[{index}]"), names::label_value(value));
    }
}

pub fn compile(selector: &LabelSelector) -> Option<Selector> {
    Selector::try_from(selector.clone()).ok()
}

/// The text of a valid selector, or `None` when it selects everything.
pub fn text(selector: Option<&LabelSelector>) -> Option<String> {
    compile(selector?).filter(|selector| !selector.selects_all()).map(|selector| selector.to_string())
}

/// Whether `new` may reject something that `old` selects.
pub fn adds_terms(old: Option<&LabelSelector>, new: Option<&LabelSelector>) -> bool {
    let terms = |selector: Option<&LabelSelector>| -> Vec<Expression> {
        let as_set = |term| match term {
            Expression::Equal(key, value) => Expression::In(key, BTreeSet::from([value])),
            other => other,
        };
        selector.and_then(compile).into_iter().flatten().map(as_set).collect()
    };
    let implies = |old: &Expression, new: &Expression| match (old, new) {
        (Expression::In(a, fewer), Expression::In(b, more))
        | (Expression::NotIn(a, more), Expression::NotIn(b, fewer)) => a == b && fewer.is_subset(more),
        _ => old == new,
    };
    let old = terms(old);
    terms(new).iter().any(|new| !old.iter().any(|old| implies(old, new)))
}
