//! The source for Ingresses.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Access, Kind, Naming, Reach, Source, Traits,
    description::{LOAD_BALANCER, reads, resource},
};
use crate::{
    dialect::Dialect,
    resource::Report,
    syntax::{
        names,
        text::{distinct, narrowed},
    },
};

const KIND: Kind = Kind {
    name: "Ingress",
    label: "ingress",
    resource: resource("networking.k8s.io/v1", "ingresses"),
    hosts: &["spec.rules.host", "spec.tls.hosts"],
    addresses: LOAD_BALANCER,
};
pub(super) const INGRESSES: Access = reads("ingress", Reach::Scope, &[KIND.resource]);
const FIELD: &str = "spec.source.ingress.classes";
const CLASS_ANNOTATION: &str = "kubernetes.io/ingress.class";

pub(super) const TRAITS: Traits = Traits {
    options: ("ingress", |source| !source.ingress_classes().is_empty()),
    own_flags: &["ignore-ingress-*"],
    spec_fields: "IngressClassName DefaultBackend TLS Rules",
    status_fields: "LoadBalancer",
    check,
    configure: |source, args| args.flags("ingress-class", source.ingress_classes()),
    managed_flags: &["ingress-class"],
    filter_flags: &["ignore-ingress-*"],
    dropped: |old, new| vec![(FIELD, narrowed(&old.ingress_classes(), &new.ingress_classes(), "Ingresses of class"))],
    since: Dialect::V014,
    ..Traits::new("ingress", Naming::Hosts, &[KIND], &[INGRESSES])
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
    let Some(classes) = source.ingress.as_ref().and_then(|options| options.classes.as_ref()) else { return };
    if classes.is_empty() {
        report.refuse(FIELD, "is empty, which would publish every class; name one, or leave the field out");
    }
    for (index, class) in classes.iter().map(|class| class.trim()).enumerate() {
        let field = format_args!("{FIELD}[{index}]");
        if class.is_empty() {
            report.refuse(field, "is blank; name a class");
        }
        report.check(field, names::label_value(class));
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
