//! The API server's rules for where a pod may be placed.

use k8s_openapi::api::core::v1::{
    NodeAffinity, NodeSelectorTerm, PodAffinityTerm, Toleration, WeightedPodAffinityTerm,
};

use super::check_labels;
use crate::{
    resource::{Report, workload::Workload},
    rules::selector,
    syntax::names,
};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub(super) fn check(workload: &Workload, report: &mut Report) {
    check_labels(&workload.node_selector, "spec.workload.nodeSelector", report);
    if let Some(name) = workload.priority_class_name.as_ref().filter(|name| !name.is_empty()) {
        report.check("spec.workload.priorityClassName", names::object_name(name));
    }
    for (index, toleration) in workload.tolerations.iter().flatten().enumerate() {
        report.check(format_args!("spec.workload.tolerations[{index}]"), check_toleration(toleration));
    }
    let Some(affinity) = &workload.affinity else { return };
    if let Some(nodes) = &affinity.node_affinity {
        check_nodes(nodes, report);
    }
    if let Some(near) = &affinity.pod_affinity {
        let required = near.required_during_scheduling_ignored_during_execution.as_deref();
        check_pods(
            "podAffinity",
            required,
            near.preferred_during_scheduling_ignored_during_execution.as_deref(),
            report,
        );
    }
    if let Some(far) = &affinity.pod_anti_affinity {
        let required = far.required_during_scheduling_ignored_during_execution.as_deref();
        check_pods(
            "podAntiAffinity",
            required,
            far.preferred_during_scheduling_ignored_during_execution.as_deref(),
            report,
        );
    }
}

/// Why the API server would refuse a toleration.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
enum TolerationError {
    #[error("the operator Exists takes no value; remove it")]
    ValueWithExists,
    #[error("without a key, the operator must be Exists")]
    NoKey,
    #[error("the operator must be Equal or Exists")]
    Operator,
    #[error("the effect must be NoSchedule, PreferNoSchedule or NoExecute")]
    Effect,
    #[error("tolerationSeconds needs the effect NoExecute")]
    Seconds,
    #[error(transparent)]
    Name(#[from] names::NameError),
}

fn check_toleration(toleration: &Toleration) -> Result<(), TolerationError> {
    let [key, operator, value, effect] = [&toleration.key, &toleration.operator, &toleration.value, &toleration.effect]
        .map(|text| text.as_deref().unwrap_or_default());
    match operator {
        "Exists" if !value.is_empty() => return Err(TolerationError::ValueWithExists),
        "" | "Equal" if key.is_empty() => return Err(TolerationError::NoKey),
        "" | "Equal" | "Exists" => {}
        _ => return Err(TolerationError::Operator),
    }
    if !["", "NoSchedule", "PreferNoSchedule", "NoExecute"].contains(&effect) {
        return Err(TolerationError::Effect);
    }
    if toleration.toleration_seconds.is_some() && effect != "NoExecute" {
        return Err(TolerationError::Seconds);
    }
    if key.is_empty() { Ok(()) } else { Ok(names::label_key(key).and_then(|()| names::label_value(value))?) }
}

fn check_weight(weight: i32, field: &str, report: &mut Report) {
    if !(1..=100).contains(&weight) {
        report.refuse(format_args!("{field}.weight"), "must be 1 to 100");
    }
}

fn check_nodes(affinity: &NodeAffinity, report: &mut Report) {
    const FIELD: &str = "spec.workload.affinity.nodeAffinity";
    if let Some(required) = &affinity.required_during_scheduling_ignored_during_execution {
        let field = format!("{FIELD}.{REQUIRED}.nodeSelectorTerms");
        if required.node_selector_terms.is_empty() {
            report.refuse(&field, "needs at least one term");
        }
        for (index, term) in required.node_selector_terms.iter().enumerate() {
            check_node_term(term, &format!("{field}[{index}]"), report);
        }
    }
    for (index, preferred) in affinity.preferred_during_scheduling_ignored_during_execution.iter().flatten().enumerate()
    {
        let field = format!("{FIELD}.{PREFERRED}[{index}]");
        check_weight(preferred.weight, &field, report);
        check_node_term(&preferred.preference, &format!("{field}.preference"), report);
    }
}

fn check_node_term(term: &NodeSelectorTerm, field: &str, report: &mut Report) {
    for (index, rule) in term.match_expressions.iter().flatten().enumerate() {
        let (field, values) =
            (format!("{field}.matchExpressions[{index}]"), rule.values.as_deref().unwrap_or_default());
        let compares = matches!(rule.operator.as_str(), "Gt" | "Lt");
        if compares && !matches!(values, [number] if number.parse::<i64>().is_ok()) {
            report.refuse(format_args!("{field}.values"), format!("{} needs exactly one whole number", rule.operator));
        } else {
            selector::check_term(&rule.key, if compares { "In" } else { &rule.operator }, values, &field, report);
        }
    }
    for (index, rule) in term.match_fields.iter().flatten().enumerate() {
        let one_name = matches!(rule.values.as_deref(), Some([name]) if names::object_name(name).is_ok());
        if rule.key != "metadata.name" || !matches!(rule.operator.as_str(), "In" | "NotIn") || !one_name {
            report.refuse(
                format_args!("{field}.matchFields[{index}]"),
                "must be metadata.name, In or NotIn, and one node's name",
            );
        }
    }
}

fn check_pods(
    kind: &str,
    required: Option<&[PodAffinityTerm]>,
    preferred: Option<&[WeightedPodAffinityTerm]>,
    report: &mut Report,
) {
    for (index, term) in required.unwrap_or_default().iter().enumerate() {
        check_pod_term(term, &format!("spec.workload.affinity.{kind}.{REQUIRED}[{index}]"), report);
    }
    for (index, weighted) in preferred.unwrap_or_default().iter().enumerate() {
        let field = format!("spec.workload.affinity.{kind}.{PREFERRED}[{index}]");
        check_weight(weighted.weight, &field, report);
        check_pod_term(&weighted.pod_affinity_term, &format!("{field}.podAffinityTerm"), report);
    }
}

fn check_pod_term(term: &PodAffinityTerm, field: &str, report: &mut Report) {
    report.check(format_args!("{field}.topologyKey"), names::label_key(&term.topology_key));
    for (name, chosen) in [("labelSelector", &term.label_selector), ("namespaceSelector", &term.namespace_selector)] {
        if let Some(chosen) = chosen {
            selector::check(chosen, &format!("{field}.{name}"), report);
        }
    }
    for namespace in term.namespaces.iter().flatten() {
        report.check(format_args!("{field}.namespaces"), names::namespace(namespace));
    }
    let mut keys: Vec<&String> = term.match_label_keys.iter().chain(&term.mismatch_label_keys).flatten().collect();
    let selected = term.label_selector.iter().flat_map(|chosen| {
        let terms = chosen.match_expressions.iter().flatten().map(|term| &term.key);
        chosen.match_labels.iter().flat_map(|labels| labels.keys()).chain(terms)
    });
    let selected: Vec<&String> = selected.collect();
    while let Some(key) = keys.pop() {
        report.check(field, names::label_key(key));
        if term.label_selector.is_none() || keys.contains(&key) || selected.contains(&key) {
            report
                .refuse(field, "matchLabelKeys and mismatchLabelKeys need a labelSelector, and keys used nowhere else");
        }
    }
}
