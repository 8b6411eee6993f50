//! Label selectors as a spec holds them.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Expression, Selector};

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
