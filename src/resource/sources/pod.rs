//! The source for Pods.

use super::{
    Access, HostnameAnnotation, Kind, Naming, Reach, Traits,
    description::reads,
    service::{NODES, PODS},
};

const KIND: Kind = Kind { name: "Pod", label: "pod", resource: PODS, hosts: &[], addresses: Some(&["status.podIP"]) };
const ONLY_PODS: Access = reads("pod", Reach::Scope, &[PODS]);

pub(super) const TRAITS: Traits = Traits {
    own_flags: &["compatibility", "ignore-non-host-network-pods", "pod-source-domain"],
    filter_flags: &["compatibility", "ignore-non-host-network-pods", "pod-source-domain"],
    traceable: false,
    check: |source, report| {
        if source.hostname_annotation == HostnameAnnotation::Ignore {
            let message =
                "the source Pod reads the annotation even with Ignore, so any pod can choose a name; set Allow";
            report.refuse("spec.source.hostnameAnnotation", message);
        }
    },
    ..Traits::new("pod", Naming::Given, &[KIND], &[ONLY_PODS, NODES])
};
