//! Label selectors, as objects and as text.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use kube::core::{Expression, Selector};

use super::names;
use crate::api::{
    Report,
    report::{nearest, quoted},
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
        _ => {
            let hint = nearest(operator, OPERATORS);
            let message = format!("{} is not one of {}{hint}", quoted(operator), OPERATORS.join(", "));
            report.refuse(format_args!("{field}.operator"), message);
        }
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

/// Reads the text form, short of its `<` and `>`.
pub fn parse(text: &str) -> Result<Selector, String> {
    if text.trim().is_empty() {
        return Ok(Selector::default());
    }
    let mut in_set = false;
    let terms = text.split(move |c| {
        in_set = (in_set || c == '(') && c != ')';
        c == ',' && !in_set
    });
    terms
        .map(|term| parse_term(term.trim()))
        .collect::<Result<_, _>>()
        .map_err(|cause| format!("in the selector, {cause}"))
}

fn parse_term(term: &str) -> Result<Expression, String> {
    let key = |text: &str| names::label_key(text.trim()).map(|()| text.trim().to_owned());
    let value = |text: &str| names::label_value(text.trim()).map(|()| text.trim().to_owned());
    if let Some((head, values)) = term.strip_suffix(')').and_then(|term| term.split_once('(')) {
        let values = values.split(',').map(value).collect::<Result<_, _>>()?;
        return match head.trim_end().rsplit_once(char::is_whitespace) {
            Some((name, "in")) => Ok(Expression::In(key(name)?, values)),
            Some((name, "notin")) => Ok(Expression::NotIn(key(name)?, values)),
            _ => Err(format!("{} needs in or notin before its set", quoted(term))),
        };
    }
    if let Some((name, text)) = term.split_once("!=") {
        return Ok(Expression::NotEqual(key(name)?, value(text)?));
    }
    if let Some((name, text)) = term.split_once("==").or_else(|| term.split_once('=')) {
        return Ok(Expression::Equal(key(name)?, value(text)?));
    }
    match term.strip_prefix('!') {
        Some(name) => Ok(Expression::DoesNotExist(key(name)?)),
        None => Ok(Expression::Exists(key(term)?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_parses_to_its_terms() {
        let parsed = parse(" a == b,c!=d, e in (x, y),f notin(z),g,!h.io/i,j=").unwrap();
        assert_eq!(parsed.to_string(), "a=b,c!=d,e in (x,y),f notin (z),g,!h.io/i,j=");
    }

    #[test]
    fn malformed_text_is_an_error() {
        for text in ["a,", "a in (b", "a on (b)", "a=b=c", "a>1", "=b", "!", "a b"] {
            assert!(parse(text).unwrap_err().starts_with("in the selector, "), "{text}");
        }
    }
}
