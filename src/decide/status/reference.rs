//! The OpenShift operator's conditions on the Deployment and its pods, with its reasons.

use super::{Answer, answer};
use crate::{
    decide::observed::{Deployment, Pod, Trouble},
    resource::ConditionStatus::{False, True, Unknown},
};

pub(super) fn conditions(deployment: Option<&Deployment>, pod: Option<&Pod>) -> [(&'static str, Answer); 4] {
    let choose = |holds: Option<bool>, [yes, no, unknown]: [&str; 3], message: String| match holds {
        Some(true) => answer(True, yes, message),
        Some(false) => answer(False, no, message),
        None => answer(Unknown, unknown, message),
    };
    let count = deployment
        .map_or("there is no Deployment".into(), |d| format!("{} of {} available", d.available_pods, d.wanted));
    let enough = deployment.map(|deployment| deployment.available_pods >= deployment.wanted);
    let (scheduled, placement) = match pod {
        Some(Pod { trouble: Some(Trouble::Unschedulable(message)), .. }) => (Some(false), message.clone()),
        Some(Pod { scheduled: true, .. }) => (Some(true), "the pod has a node".into()),
        Some(_) => (Some(false), "the pod has no node yet".into()),
        None => (None, "there is no pod".into()),
    };
    let available = ["DeploymentAvailable", "DeploymentUnavailable", "DeploymentAvailabilityUnknown"];
    let minimum = ["DeploymentMinimumReplicasMet", "DeploymentMinimumReplicasNotMet", "NoDeployment"];
    let all = ["DeploymentReplicasAvailable", "DeploymentReplicasNotAvailable", "NoDeployment"];
    [
        (
            "DeploymentAvailable",
            choose(deployment.and_then(|deployment| deployment.available), available, count.clone()),
        ),
        ("DeploymentReplicasMinAvailable", choose(enough, minimum, count.clone())),
        ("DeploymentReplicasAllAvailable", choose(enough, all, count)),
        (
            "PodsScheduled",
            choose(scheduled, ["AllPodsScheduled", "PodsNotScheduled", "NoLabelMatchingPods"], placement),
        ),
    ]
}
