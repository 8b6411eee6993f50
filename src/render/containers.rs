//! The containers of an operand's pod, and the volumes that they mount.

use serde_json::{Value, json};

use super::{Coverage, OPERAND, digest};
use crate::api::{
    self, Context, LogLevel, Policy, domains,
    launch::{CONFIG_DIR, Launch, TRUSTED_CA_DIR, TRUSTED_CA_FILE, Variable},
    providers::{Process, ProviderType},
    workload::env::EnvVar,
};

/// How the names of the metrics ports begin.
pub const METRICS_PORT_NAME: &str = "metrics";
const FIRST_METRICS_PORT: usize = 7979;
const VIEW_HEALTH_PORT: u16 = 7978;
const VIEW_DIR: &str = "/var/run/view";

#[derive(Default)]
pub(super) struct Parts {
    pub containers: Vec<Value>,
    pub sidecars: Vec<Value>,
    pub volumes: Vec<Value>,
    pub labels: Vec<(&'static str, &'static str)>,
}

impl Parts {
    /// Adds a volume, and returns its read-only mount.
    fn volume(&mut self, name: &str, path: &str, mut source: Value) -> Value {
        source["name"] = name.into();
        self.volumes.push(source);
        json!({"name": name, "mountPath": path, "readOnly": true})
    }

    /// What Kubernetes would otherwise mount into every container.
    fn token(&mut self) -> Value {
        let namespace =
            json!({"path": "namespace", "fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}});
        let sources = json!([
            {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
            {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
            {"downwardAPI": {"items": [namespace]}},
        ]);
        self.volume(
            "token",
            "/var/run/secrets/kubernetes.io/serviceaccount",
            json!({"projected": {"sources": sources}}),
        )
    }
}

/// The kubelet would expand `$(NAME)`, Secret-backed variables included.
fn literal(text: &str) -> String {
    text.replace('$', "$$")
}

fn has_view(cx: &Context<'_>, coverage: &Coverage) -> bool {
    coverage.is_scoped() || cx.spec.source.view_filter(cx.dialect()).is_some()
}

/// What all of an operand's processes share.
fn launch(cx: &Context<'_>, coverage: &Coverage) -> Launch {
    let spec = cx.spec;
    let mut launch = Launch::default();
    spec.provider.block().configure(cx, &mut launch);
    domains::configure(cx, &mut launch);
    spec.source.configure(cx, &mut launch);
    spec.configure_registry(cx.name, &mut launch);
    let policy = match spec.policy() {
        Policy::Sync => "sync",
        Policy::UpsertOnly => "upsert-only",
        Policy::CreateOnly => "create-only",
    };
    launch.flag("policy", policy);
    launch.flags("interval", spec.interval_seconds.map(|seconds| format!("{seconds}s")));
    let level = match spec.log_level.unwrap_or_default() {
        LogLevel::Debug => "debug",
        LogLevel::Info => "info",
        LogLevel::Warning => "warning",
        LogLevel::Error => "error",
    };
    launch.flag("log-level", level);
    if spec.is_dry_run() {
        launch.switch("dry-run");
    }
    if has_view(cx, coverage) {
        // In a pod, --server alone is ignored.
        launch.flag("kubeconfig", format!("{VIEW_DIR}/kubeconfig"));
    }
    launch.args.extend(spec.extra_args.iter().map(|argument| argument.trim().to_owned()));
    launch
}

fn process_arguments(shared: &Launch, process: &Process<'_>, port: usize) -> Vec<String> {
    let mut own = Launch::default();
    own.flag("provider", process.provider);
    own.flags("zone-id-filter", process.zone);
    own.flag("metrics-address", format!(":{port}"));
    own.args.into_iter().chain(shared.args.iter().cloned()).collect()
}

/// Each process's arguments, as it receives them.
pub fn arguments(cx: &Context<'_>, coverage: &Coverage) -> Vec<Vec<String>> {
    let shared = launch(cx, coverage);
    let processes = cx.spec.provider.block().processes(cx);
    processes
        .iter()
        .zip(FIRST_METRICS_PORT..)
        .map(|(process, port)| process_arguments(&shared, process, port))
        .collect()
}

fn container<T: AsRef<str>>(name: &str, image: &str, args: &[T]) -> Value {
    json!({
        "name": name,
        "image": image,
        "args": args.iter().map(|argument| literal(argument.as_ref())).collect::<Vec<_>>(),
        // It puts the last lines of the log into the pod's status, where the cause of a crash is read from.
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "securityContext": {
            "allowPrivilegeEscalation": false,
            "readOnlyRootFilesystem": true,
            "capabilities": {"drop": ["ALL"]},
        },
    })
}

/// The user's variables, then those of the operator's that the user did not set.
fn environment(cx: &Context<'_>, own: &[EnvVar]) -> Vec<Value> {
    let trusted_ca = cx.settings.trusted_ca.as_ref().map(|_| ("SSL_CERT_DIR", TRUSTED_CA_DIR));
    let inherited = cx.settings.proxy.iter().map(|(name, value)| (*name, value.as_str())).chain(trusted_ca);
    let inherited = inherited.filter(|(name, _)| !own.iter().any(|variable| variable.name.eq_ignore_ascii_case(name)));
    own.iter()
        .map(|variable| json!(EnvVar { value: variable.value.as_deref().map(literal), ..variable.clone() }))
        .chain(inherited.map(|(name, value)| json!({"name": name, "value": literal(value)})))
        .collect()
}

pub(super) fn parts(cx: &Context<'_>, coverage: &Coverage) -> Parts {
    let shared = launch(cx, coverage);
    let credentials = api::credentials_name(cx.name);
    let mut parts = Parts { labels: shared.pod_labels.clone(), ..Parts::default() };

    let trusted_ca = cx.settings.trusted_ca.as_ref().map(|name| {
        let items = json!([{"key": "ca-bundle.crt", "path": TRUSTED_CA_FILE}]);
        parts.volume("trusted-ca", TRUSTED_CA_DIR, json!({"configMap": {"name": name, "items": items}}))
    });
    let mut mounts: Vec<Value> = trusted_ca.iter().cloned().collect();
    if let Some(file) = shared.file {
        let secret = json!({"secretName": credentials, "items": [{"key": file.key, "path": file.name}]});
        mounts.push(parts.volume(file.volume, CONFIG_DIR, json!({"secret": secret})));
    }
    if shared.bound_token {
        let token =
            json!({"serviceAccountToken": {"audience": "openshift", "expirationSeconds": 3600, "path": "token"}});
        let path = "/var/run/secrets/openshift/serviceaccount";
        mounts.push(parts.volume("bound-sa-token", path, json!({"projected": {"sources": [token]}})));
    }
    if has_view(cx, coverage) {
        mounts.push(parts.volume("view", VIEW_DIR, json!({"emptyDir": {}})));
        let token = parts.token();
        parts.sidecars.push(view(cx, coverage, &token));
    }
    if cx.spec.provider.kind == ProviderType::Webhook {
        if parts.sidecars.is_empty() {
            mounts.push(parts.token());
        }
        add_webhook_provider(cx, trusted_ca, &mut parts);
    }

    let mut env = environment(cx, &cx.spec.workload().env);
    env.extend(shared.env.iter().map(|(name, variable)| match variable {
        Variable::Text(text) => json!({"name": name, "value": literal(text)}),
        Variable::Credential(key) => {
            json!({"name": name, "valueFrom": {"secretKeyRef": {"name": credentials, "key": key}}})
        }
    }));
    for (index, process) in cx.spec.provider.block().processes(cx).iter().enumerate() {
        let port = FIRST_METRICS_PORT + index;
        let name = match process.zone {
            Some(zone) => format!("{OPERAND}-{}", &digest(zone)[..10]),
            None if index == 0 => OPERAND.to_owned(),
            None => format!("{OPERAND}-{}", process.provider),
        };
        let port_name = if index == 0 { METRICS_PORT_NAME.to_owned() } else { format!("{METRICS_PORT_NAME}-{index}") };
        let mut container = container(&name, &cx.image().reference, &process_arguments(&shared, process, port));
        container["ports"] = json!([{"name": port_name, "containerPort": port, "protocol": "TCP"}]);
        container["env"] = json!(env);
        container["volumeMounts"] = json!(mounts);
        container["resources"] = resources(cx);
        parts.containers.push(container);
    }
    parts
}

fn resources(cx: &Context<'_>) -> Value {
    cx.spec.workload().resources.as_ref().map_or_else(|| json!({}), |resources| json!(resources))
}

/// As a native sidecar it starts before external-dns, which gives up on it after a few attempts.
fn add_webhook_provider(cx: &Context<'_>, trusted_ca: Option<Value>, parts: &mut Parts) {
    let Some(webhook) = &cx.spec.provider.webhook else { return };
    let mut scratch = parts.volume("webhook-tmp", "/tmp", json!({"emptyDir": {}}));
    scratch["readOnly"] = false.into();
    let mut sidecar = container("webhook", webhook.image.trim(), &webhook.args);
    sidecar["restartPolicy"] = "Always".into();
    sidecar["env"] = environment(cx, &webhook.env).into();
    sidecar["volumeMounts"] = trusted_ca.into_iter().chain([scratch]).collect();
    sidecar["resources"] = resources(cx);
    if webhook.credentials.is_some() {
        sidecar["envFrom"] = json!([{"secretRef": {"name": api::credentials_name(cx.name)}}]);
    }
    parts.sidecars.push(sidecar);
}

/// The namespaces are arguments, so a change of scope is one restart and is never seen half done.
fn view(cx: &Context<'_>, coverage: &Coverage, token: &Value) -> Value {
    let mut launch = Launch { args: vec!["view".into()], ..Launch::default() };
    launch.flag("write-kubeconfig", format!("{VIEW_DIR}/kubeconfig"));
    launch.flag("health-probe-bind-addr", format!(":{VIEW_HEALTH_PORT}"));
    let filter = cx.spec.source.view_filter(cx.dialect());
    launch.flags("annotation-filter", filter.iter().map(|(resource, selector)| format!("{resource}={selector}")));
    for access in cx.spec.source.access(cx.dialect()) {
        for resource in access.resources {
            match coverage.of(access.reach).map(|names| names.iter().map(String::as_str).collect::<Vec<_>>()) {
                // The view refuses to start on this, should anyone scale it up.
                Some(names) if names.is_empty() => launch.flag("merge", format!("{resource}=")),
                // The kernel bounds the length of one argument.
                Some(names) => {
                    launch.flags("merge", names.chunks(500).map(|part| format!("{resource}={}", part.join(","))));
                }
                None if filter.as_ref().is_some_and(|filter| filter.0 == *resource) => launch.flag("mirror", resource),
                None => launch.flag("forward", resource),
            }
            launch.flags("status-updates", Some(resource).filter(|resource| resource.takes_status_updates()));
        }
    }
    let ready = json!({"path": "/readyz", "port": VIEW_HEALTH_PORT});
    let mut view = container("view", &cx.settings.view_image, &launch.args);
    view["restartPolicy"] = "Always".into();
    view["volumeMounts"] = json!([{"name": "view", "mountPath": VIEW_DIR}, token]);
    // external-dns starts only after this passes. Restarting the view would not make a namespace readable.
    view["startupProbe"] = json!({"httpGet": ready, "periodSeconds": 1, "failureThreshold": 86400});
    view["readinessProbe"] = json!({"httpGet": ready, "periodSeconds": 10});
    view["resources"] = json!({"requests": {"cpu": "5m", "memory": "32Mi"}});
    // A ResourceQuota on limits wants one for every container, and the view never holds more than external-dns does.
    if let Some(resources) = &cx.spec.workload().resources {
        view["resources"] = json!(resources);
    }
    view
}
