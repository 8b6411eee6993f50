//! A real external-dns: the one that `EXTERNAL_DNS_BIN` names, or else the one on PATH.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use serde_json::{Value, json};

use crate::{
    Json, api,
    chart::merged,
    dns::Server,
    node,
    process::{attempt, http_get, which},
};

pub const V014: &str = "v0.14";
pub const V022: &str = "v0.22";

static BINARY: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    crate::path_setting("EXTERNAL_DNS_BIN").or_else(|| which("external-dns").map(|path| path.canonicalize().unwrap()))
});

pub fn is_at_hand() -> bool {
    BINARY.is_some()
}

pub fn binary() -> &'static Path {
    BINARY.as_deref().expect("external-dns is on PATH or in EXTERNAL_DNS_BIN")
}

/// `V014` or `V022`. It is told from the flags, because not every build knows its version.
pub fn dialect() -> &'static str {
    static DIALECT: LazyLock<&str> = LazyLock::new(|| {
        let help = attempt(binary(), &["--help"], "");
        let help = help.stdout + &help.stderr;
        crate::assert_contains(&help, "--txt-owner-id");
        if help.contains("annotation-prefix") { V022 } else { V014 }
    });
    &DIALECT
}

/// The image that holds it. The first call loads it into the node.
pub fn image() -> &'static str {
    static IMAGE: LazyLock<String> = LazyLock::new(|| {
        let image = format!("localhost/external-dns:{}.0", dialect());
        node::load_program(&image, binary());
        image
    });
    &IMAGE
}

/// Installs or upgrades the chart, with one replica and this operand.
///
/// With no `values`, the next test may get the same release, so undo any edit of the chart's objects.
#[track_caller]
pub fn install(values: &Value) {
    let usual = json!({"replicaCount": 1, "externalDNS": {"image": image()}});
    if *values == json!({}) { node::install_shared(&usual) } else { node::install("helm", &merged(usual, values)) }
}

/// A spec that syncs on every change, not each minute. A source with no `type` publishes what `service` makes.
pub fn publishing(server: &Server, source: &Value) -> Value {
    publishing_to(&server.provider, source)
}

pub fn publishing_to(provider: &Value, source: &Value) -> Value {
    let services = json!({"type": "Service", "service": {"serviceType": ["ClusterIP"]}, "labelFilter": {"matchLabels": {"dns": "yes"}}});
    let source = if source["type"].is_null() { merged(services, source) } else { source.clone() };
    json!({"provider": provider, "source": source, "extraArgs": ["--events", "--min-event-sync-interval=1s"]})
}

/// Waits until every external-dns process of the resource's only pod has finished a sync, and returns that pod.
#[track_caller]
pub fn await_sync(resource: &str) -> Value {
    crate::eventually(&format!("a sync of {resource}"), || {
        let [pod] = <[Value; 1]>::try_from(node::pods(resource)).map_err(|pods| format!("{} pods", pods.len()))?;
        let address = pod["status"]["podIP"].as_str().ok_or("no address")?;
        for container in pod["spec"]["containers"].items() {
            let metrics = http_get(&format!("http://{address}:{}/metrics", container["ports"][0]["containerPort"]))?;
            let last = metrics
                .lines()
                .find_map(|line| line.strip_prefix("external_dns_controller_last_sync_timestamp_seconds "));
            last.filter(|time| *time != "0").ok_or("no sync yet")?;
        }
        Ok::<_, String>(pod)
    })
}

/// The data of the ownership record that a resource's operand writes for `KIND/NAMESPACE/NAME`.
pub fn ownership(resource: &str, object: &str) -> String {
    format!("\"heritage=external-dns,external-dns/owner=external-dns-{resource},external-dns/resource={object}\"")
}

/// Makes a Service that is published as NAME.example.com, and returns its address.
pub fn service(namespace: &str, name: &str) -> String {
    api::apply(&api::service(namespace, name, &json!({"dns": "yes"})))["spec"]["clusterIP"].text().to_owned()
}

/// An Ingress that points `host` at `target`.
pub fn ingress(namespace: &str, name: &str, host: &str, target: &str) -> Value {
    let annotations = json!({"external-dns.alpha.kubernetes.io/target": target});
    json!({
        "apiVersion": "networking.k8s.io/v1",
        "kind": "Ingress",
        "metadata": {"namespace": namespace, "name": name, "annotations": annotations},
        "spec": {"rules": [{"host": host}]},
    })
}
