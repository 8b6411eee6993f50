//! The rules for a label selector.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

use crate::{
    resource::Report,
    syntax::{
        names,
        text::{not_one_of, quoted},
    },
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
