//! The source for Nodes.

use super::{HostnameAnnotation, Kind, Naming, Reads, Source, Traits, service::NODES};
use crate::resource::Report;

const KIND: Kind = Kind {
    name: "Node",
    label: "node",
    resource: NODES.resources[0],
    hosts: &["metadata.name"],
    addresses: Some(&["status.addresses.address"]),
};

pub(super) const TRAITS: Traits = Traits {
    filter_flags: &["exclude-unschedulable"],
    reads: Reads { hostname_annotation: false, templates: true },
    traceable: false,
    check,
    ..Traits::new("node", Naming::Hosts, &[KIND], &[NODES])
};

fn check(source: &Source, report: &mut Report) {
    // Ignoring the annotation takes a template, and with any template a Node's own name is not used.
    let is_annotated = source.types().iter().any(|kind| kind.traits().reads.hostname_annotation);
    if is_annotated && source.hostname_annotation == HostnameAnnotation::Ignore && source.fqdn_template.is_empty() {
        let message = "is required, or Nodes get no name; give one, or set hostnameAnnotation to Allow";
        report.refuse("spec.source.fqdnTemplate", message);
    }
}
