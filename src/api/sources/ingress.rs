use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Access, Naming, Reach, Source, Traits, resource};
use crate::api::{Report, distinct, syntax::names};

const INGRESSES: Access =
    Access { role: "ingress", reach: Reach::Scope, resources: &[resource("networking.k8s.io/v1", "ingresses")] };
const CLASS_ANNOTATION: &str = "kubernetes.io/ingress.class";

pub(super) const TRAITS: Traits = Traits {
    name: "ingress",
    options: ("ingress", |source| !source.ingress_classes().is_empty()),
    own_flags: &["ignore-ingress-*"],
    naming: Naming::Hosts,
    spec_fields: "IngressClassName DefaultBackend TLS Rules",
    status_fields: "LoadBalancer",
    also_yields: |_, _| false,
    access: |_, _| vec![INGRESSES],
    check,
    configure: |source, launch| launch.flags("ingress-class", source.ingress_classes()),
};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[schemars(rename = "IngressOptions")]
pub struct Options {
    /// Publishes only Ingresses of these classes. Default: every class.
    pub classes: Option<Vec<String>>,
}

impl Source {
    /// Empty when there is no filter.
    pub fn ingress_classes(&self) -> Vec<&str> {
        distinct(self.ingress.iter().flat_map(|options| options.classes.iter().flatten()).map(|class| class.trim()))
    }
}

fn check(source: &Source, report: &mut Report) {
    const FIELD: &str = "spec.source.ingress.classes";
    let Some(classes) = source.ingress.as_ref().and_then(|options| options.classes.as_ref()) else { return };
    if classes.is_empty() {
        report.refuse(FIELD, "is empty, which would publish every class; name one, or leave the field out");
    }
    for (index, class) in classes.iter().map(|class| class.trim()).enumerate() {
        let outcome = if class.is_empty() { Err("is blank; name a class".into()) } else { names::label_value(class) };
        report.check(format_args!("{FIELD}[{index}]"), outcome);
    }
    if source.annotation_filter.as_ref().is_some_and(|filter| {
        filter.match_labels.iter().any(|labels| labels.contains_key(CLASS_ANNOTATION))
            || filter.match_expressions.iter().flatten().any(|term| term.key == CLASS_ANNOTATION)
    }) {
        report.refuse(
            FIELD,
            format!("with an annotationFilter on {CLASS_ANNOTATION}, external-dns exits; keep one of the two"),
        );
    }
}
