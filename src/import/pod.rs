//! The old pod: its other containers, its files and its settings.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use k8s_openapi::api::core::v1::{Container, PodSpec, ResourceRequirements, Volume, VolumeMount};
use serde_json::{Value, json};

use super::{draft::Draft, environment, variables::Given};
use crate::resource::{
    GROUP,
    launch::{BOUND_TOKEN_DIR, TOKEN_DIR, VIEW_DIR},
};

/// How the labels and annotations begin that describe the old Deployment.
const BOOKKEEPING: [&str; 7] = [
    "app.kubernetes.io/",
    "helm.sh/",
    "meta.helm.sh/",
    "checksum/",
    "kubectl.kubernetes.io/",
    "argocd.argoproj.io/",
    GROUP,
];
/// The pod's fields that a resource has too, or that the operator has its own values for.
const KNOWN: &str = "affinity automountServiceAccountToken containers enableServiceLinks imagePullSecrets initContainers \
                     nodeSelector priorityClassName restartPolicy securityContext serviceAccount serviceAccountName \
                     terminationGracePeriodSeconds tolerations volumes";

#[derive(Clone)]
pub struct Pod {
    pub spec: PodSpec,
    pub main: Container,
    /// Its containers that do not run external-dns.
    pub others: Vec<Container>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    /// Whether this operator made it.
    pub is_operand: bool,
    pub kept_volumes: BTreeSet<String>,
}

impl Pod {
    fn volume(&self, name: &str) -> Option<&Volume> {
        self.spec.volumes.iter().flatten().find(|volume| volume.name == name)
    }

    fn mount_of(&self, path: &str) -> Option<&VolumeMount> {
        let holders =
            self.main.volume_mounts.iter().flatten().filter(|mount| Path::new(path).starts_with(&mount.mount_path));
        holders.max_by_key(|mount| mount.mount_path.len())
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.mount_of(path).is_some()
    }

    /// The key of a Secret that a file comes from. Its mount goes, unless another setting names a file in it.
    pub fn take_file(&mut self, path: &str, other_paths: &[String]) -> Option<Given> {
        let mount = self.mount_of(path)?.clone();
        if !other_paths.iter().any(|other| self.mount_of(other) == Some(&mount)) {
            self.main.volume_mounts.iter_mut().for_each(|mounts| mounts.retain(|other| *other != mount));
        }
        let below = Path::new(path).strip_prefix(&mount.mount_path).ok()?;
        let inside = Path::new(mount.sub_path.as_deref().unwrap_or_default()).join(below);
        let secret = self.volume(&mount.name)?.secret.as_ref()?;
        let key = match secret.items.as_deref().unwrap_or_default() {
            [] => inside.file_name()?.to_str()?.to_owned(),
            items => items.iter().find(|item| Path::new(&item.path) == inside)?.key.clone(),
        };
        Some(Given::Key { secret: secret.secret_name.clone()?, key })
    }

    /// The container that is most likely a webhook provider.
    pub fn take_sidecar(&mut self) -> Option<Container> {
        let is_named = |container: &Container| {
            container.name.contains("webhook")
                || container.image.as_ref().is_some_and(|image| image.contains("webhook"))
        };
        let index = self.others.iter().position(is_named).or_else(|| (!self.others.is_empty()).then_some(0))?;
        Some(self.others.remove(index))
    }

    /// Those that a resource can have, less what the operator mounts itself.
    pub fn keep_mounts(&mut self, mounts: &[VolumeMount]) -> Vec<Value> {
        let is_kept = |mount: &&VolumeMount| {
            let Some(volume) = self.volume(&mount.name).filter(|volume| is_offered(volume)) else { return false };
            let is_scratch = volume.empty_dir.is_some() && Path::new(&mount.mount_path) == Path::new("/tmp");
            !is_scratch && ![TOKEN_DIR, BOUND_TOKEN_DIR, VIEW_DIR].contains(&mount.mount_path.as_str())
        };
        let kept: Vec<&VolumeMount> = mounts.iter().filter(is_kept).collect();
        self.kept_volumes.extend(kept.iter().map(|mount| mount.name.clone()));
        kept.into_iter().map(|mount| json!(mount)).collect()
    }
}

fn is_offered(volume: &Volume) -> bool {
    let sources = volume.projected.iter().flat_map(|projected| projected.sources.iter().flatten());
    let tokens: Vec<bool> = sources
        .map(|source| source.service_account_token.as_ref().is_some_and(|token| token.audience.is_some()))
        .collect();
    volume.secret.is_some()
        || volume.config_map.is_some()
        || volume.empty_dir.is_some()
        || (!tokens.is_empty() && !tokens.contains(&false))
}

fn own_entries(entries: impl IntoIterator<Item = (String, Value)>) -> Value {
    let own = entries.into_iter().filter(|(key, _)| !BOOKKEEPING.iter().any(|start| key.starts_with(start)));
    Some(own.collect::<serde_json::Map<_, _>>()).filter(|own| !own.is_empty()).map_or(Value::Null, Value::Object)
}

pub(super) fn carry(draft: &mut Draft<'_>) {
    let mut variables = std::mem::take(&mut draft.old.variables);
    // The SDKs read theirs whether or not an argument does.
    let is_read = |name: &str| ["AWS_", "AZURE_", "GOOGLE_"].iter().any(|start| name.starts_with(start));
    variables.named.retain(|name, _| is_read(name) || !variables.expanded.contains(name));
    let env = environment::list(draft, variables);
    draft.set("workload.env", env);

    let own_mounts = draft.pod.main.volume_mounts.clone().unwrap_or_default();
    let mounts = draft.pod.keep_mounts(&own_mounts);
    draft.set("workload.volumeMounts", mounts);
    let Pod { mut spec, main, others, labels, annotations, kept_volumes, .. } = draft.pod.clone();
    let (kept, left): (Vec<_>, Vec<_>) =
        spec.volumes.take().into_iter().flatten().partition(|volume| kept_volumes.contains(&volume.name));
    draft.set("workload.volumes", json!(kept));
    let is_lost = |volume: &&Volume| {
        !is_offered(volume) && own_mounts.iter().any(|mount| mount.name == volume.name && mount.mount_path != TOKEN_DIR)
    };
    for volume in left.iter().filter(is_lost).filter(|_| !draft.pod.is_operand).collect::<Vec<_>>() {
        draft.differs(format!(
            "the volume {} is left out; a resource can mount only Secrets, ConfigMaps, empty folders and tokens",
            volume.name
        ));
    }

    draft.set(
        "workload.resources",
        json!(main.resources.filter(|resources| *resources != ResourceRequirements::default())),
    );
    let selector = spec.node_selector.take().into_iter().flatten().filter(|(key, _)| key != "kubernetes.io/os");
    for (field, entries) in
        [("nodeSelector", selector.collect()), ("podLabels", labels), ("podAnnotations", annotations)]
    {
        draft.set(
            &format!("workload.{field}"),
            own_entries(entries.into_iter().map(|(key, value)| (key, value.into()))),
        );
    }
    let written = json!(spec);
    for field in ["tolerations", "affinity", "priorityClassName", "imagePullSecrets"] {
        draft.set(
            &format!("workload.{field}"),
            Some(written[field].clone()).filter(|value| *value != json!({}) && *value != ""),
        );
    }
    account(draft, spec.service_account_name.or(spec.service_account).as_deref().unwrap_or("default"));
    name_the_rest(draft, &written, &others);
}

fn account(draft: &mut Draft<'_>, name: &str) {
    match draft.around.find("ServiceAccount", name) {
        Some(account) => {
            let annotations = account["metadata"]["annotations"].as_object().cloned().unwrap_or_default();
            draft.set("workload.serviceAccountAnnotations", own_entries(annotations));
        }
        None if draft.spec["provider"]["authentication"].is_null() => {}
        None => draft.steps.push(format!(
            "Copy the annotations of the ServiceAccount {name}, which is not in the input, to spec.workload.serviceAccountAnnotations."
        )),
    }
}

fn name_the_rest(draft: &mut Draft<'_>, written: &Value, others: &[Container]) {
    let is_default = |value: &Value| {
        [json!("ClusterFirst"), json!("default-scheduler"), json!(false), json!([]), json!({})].contains(value)
    };
    for (field, value) in written.as_object().into_iter().flatten() {
        if !KNOWN.split_whitespace().any(|known| known == field) && !is_default(value) {
            let text = format!("the pod's {field} is left out, as a resource has no such field");
            if ["dnsConfig", "dnsPolicy", "hostAliases", "hostNetwork"].contains(&field.as_str()) {
                draft.differs(text + "; check that the provider can be reached without it");
            } else {
                draft.remark(text);
            }
        }
    }
    let settings = json!([draft.spec["provider"], draft.spec["workload"]["env"]]).to_string();
    let needs_neighbour = ["localhost", "127.0.0.1"].iter().any(|host| settings.contains(host));
    for container in others {
        let text = format!("the container {} is left out", container.name);
        if needs_neighbour { draft.differs(text + ", and the provider may need it") } else { draft.remark(text) }
    }
}
