//! What is refused and what earns a warning, on update.

use std::{collections::BTreeMap, sync::Arc};

use external_dns_operator::{
    resource::scope::{Names, Scope},
    rules::{
        ownership::Claim,
        review::{self, Facts},
    },
};
use harness::{Json, chart::merged};
use serde_json::json;

use crate::{V022, assert_problems, cases, in_context, settings, spec};

/// The namespaces a, b and c, each with its name as the label `name`.
struct ThreeNamespaces;

impl Facts for ThreeNamespaces {
    fn first_rival(&self, _: &str, _: &Claim) -> Option<Arc<str>> {
        None
    }

    fn chosen(&self, scope: Option<&Scope>) -> Option<Names> {
        let labels = |name: &String| {
            BTreeMap::from(["name", "kubernetes.io/metadata.name"].map(|key| (key.to_owned(), name.clone())))
        };
        let names = ["a", "b", "c"].map(str::to_owned).into_iter();
        Some(names.filter(|name| scope.is_none_or(|scope| scope.chooses(name, &labels(name), None))).collect())
    }
}

#[test]
fn each_edit_has_exactly_its_problems() {
    for case in cases("edits.yaml") {
        let from = if case["from"].is_null() { json!({}) } else { case["from"].clone() };
        let (stored, edited) = (spec(&from), spec(&merged(from, &case["edit"])));
        let report = in_context(&edited, &settings(V022), |cx| {
            review::update(cx, &stored, case["confirm"].text().into(), &ThreeNamespaces)
        });
        assert_problems(&report.errors, &case["refused"], &case);
        assert_problems(&report.warnings, &case["warned"], &case);
    }
}
