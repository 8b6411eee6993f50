//! The API server, as its administrator.

use std::{
    io::{Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::LazyLock,
};

use axum::http::{Request, header};
use kube::{
    Client, Config,
    config::{KubeConfigOptions, Kubeconfig},
};
use serde_json::{Value, json};

use crate::{Json, NAMESPACE, RUNTIME, assert_contains, cluster_file, eventually, process::run, read, until};

static ADMIN: LazyLock<Client> = LazyLock::new(|| client(&cluster_file("kubeconfig")));

pub fn client(kubeconfig: &Path) -> Client {
    RUNTIME.block_on(async {
        let kubeconfig = Kubeconfig::read_from(kubeconfig).unwrap();
        let mut config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await.unwrap();
        (config.proxy_url, config.default_retry) = (None, false);
        Client::try_from(config).unwrap()
    })
}

#[derive(Debug)]
pub struct Reply {
    /// 0 when there was no answer.
    pub code: u16,
    pub body: Value,
    pub warnings: Vec<String>,
}

impl Reply {
    pub fn is_ok(&self) -> bool {
        (200..300).contains(&self.code)
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.is_ok(), "{self:?}");
        self.body
    }

    #[track_caller]
    pub fn warns(&self, part: &str) -> &Self {
        assert!(self.is_ok(), "{self:?}");
        assert_contains(&self.warnings.join("\n"), part);
        self
    }

    #[track_caller]
    pub fn refuses(&self, field: &str, message: &str) -> &Self {
        assert_eq!(self.code, 422, "{self:?}");
        let causes = self.body["details"]["causes"].items();
        assert!(causes.iter().any(|c| c["field"] == field && c["message"].text().contains(message)), "{self:?}");
        self
    }
}

pub fn call_as(client: &Client, method: &str, path: &str, body: &Value) -> Reply {
    let (method, media_type) = match method {
        "APPLY" => ("PATCH", "application/apply-patch+yaml"),
        "PATCH" => ("PATCH", "application/merge-patch+json"),
        other => (other, "application/json"),
    };
    let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
    let request = Request::builder().method(method).uri(path).header(header::CONTENT_TYPE, media_type);
    let exchange = async {
        let (head, body) = client.send(request.body(body.into()).unwrap()).await?.into_parts();
        let text = String::from_utf8_lossy(&body.collect_bytes().await?).into_owned();
        let warnings =
            head.headers.get_all(header::WARNING).iter().map(|w| String::from_utf8_lossy(w.as_bytes()).into());
        let body = serde_json::from_str(&text).unwrap_or(Value::String(text));
        Ok(Reply { code: head.status.as_u16(), body, warnings: warnings.collect() })
    };
    let no_answer = |error: kube::Error| Reply { code: 0, body: error.to_string().into(), warnings: Vec::new() };
    RUNTIME.block_on(exchange).unwrap_or_else(no_answer)
}

/// `method` may also be APPLY, for a server-side apply.
pub fn call(method: &str, path: &str, body: &Value) -> Reply {
    call_as(&ADMIN, method, path, body)
}

#[track_caller]
pub fn get(path: &str) -> Option<Value> {
    Some(call("GET", path, &Value::Null)).filter(|reply| reply.code != 404).map(Reply::ok)
}

#[track_caller]
pub fn list(path: &str) -> Vec<Value> {
    get(path).map(|list| list["items"].items().to_vec()).unwrap_or_default()
}

#[track_caller]
pub fn patch(path: &str, patch: &Value) -> Value {
    call("PATCH", path, patch).ok()
}

#[track_caller]
pub fn delete(path: &str) {
    let reply = call("DELETE", path, &Value::Null);
    assert!(reply.is_ok() || reply.code == 404, "{reply:?}");
}

pub fn plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    match kind.strip_suffix('y').filter(|stem| !stem.ends_with('a')) {
        Some(stem) => format!("{stem}ies"),
        None if kind.ends_with('s') => kind + "es",
        None => kind + "s",
    }
}

pub fn collection_of(object: &Value) -> String {
    let (api_version, plural) = (object["apiVersion"].text(), plural(object["kind"].text()));
    let root = if api_version.contains('/') { "apis" } else { "api" };
    let scope = object["metadata"]["namespace"].as_str().map(|name| format!("/namespaces/{name}")).unwrap_or_default();
    format!("/{root}/{api_version}{scope}/{plural}")
}

pub fn path_of(object: &Value) -> String {
    format!("{}/{}", collection_of(object), object["metadata"]["name"].text())
}

pub fn try_apply(object: &Value) -> Reply {
    call("APPLY", &format!("{}?fieldManager=test&force=true", path_of(object)), object)
}

#[track_caller]
pub fn apply(object: &Value) -> Value {
    try_apply(object).ok()
}

/// An object in the operator's namespace.
pub fn own(plural: &str, name: &str) -> String {
    let root = if plural == "deployments" { "/apis/apps/v1" } else { "/api/v1" };
    format!("{root}/namespaces/{NAMESPACE}/{plural}/{name}").trim_end_matches('/').to_owned()
}

/// Makes the namespace, with exactly these labels of ours.
pub fn namespace(name: &str, labels: &Value) {
    apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}));
}

pub fn namespaces(names: &[&str]) {
    names.iter().for_each(|name| namespace(name, &json!({})));
}

/// Makes the Secret hold exactly this.
pub fn secret(name: &str, data: &Value) {
    let secret = json!({"metadata": {"name": name}, "stringData": data});
    if call("PUT", &own("secrets", name), &secret).code == 404 {
        call("POST", &own("secrets", ""), &secret).ok();
    }
}

pub fn service(namespace: &str, name: &str, labels: &Value) -> Value {
    let metadata = json!({"namespace": namespace, "name": name, "labels": labels});
    json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"ports": [{"port": 80}]}})
}

/// Lets nothing more of this kind into the operator's namespace. Returns the path of the quota.
pub fn fill_quota(kind: &str) -> String {
    let metadata = json!({"namespace": NAMESPACE, "name": "full"});
    let quota =
        json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": {kind: "0"}}});
    let path = path_of(&apply(&quota));
    until("the quota to count", || get(&path).unwrap()["status"]["used"].is_object());
    path
}

/// A kubeconfig for a ServiceAccount of the operator's namespace.
pub fn kubeconfig_of(account: &str) -> PathBuf {
    let request = json!({"spec": {"expirationSeconds": 86400}});
    let token = call("POST", &format!("{}/token", own("serviceaccounts", account)), &request).ok();
    let mut config = crate::yaml_documents(&read(cluster_file("kubeconfig"))).remove(0);
    config["users"][0]["user"]["token"] = token["status"]["token"].clone();
    let path = cluster_file(&format!("{account}.kubeconfig"));
    std::fs::write(&path, config.to_string()).unwrap();
    path
}

/// Kills the API server, does something in its absence, and waits for its return.
pub fn restart_api_server(meanwhile: impl FnOnce()) {
    std::fs::write(cluster_file("apiserver.hold"), "").unwrap();
    run("kill", &["-9", read(cluster_file("apiserver.pid")).trim()]);
    until("the API server to stop", || call("GET", "/readyz", &Value::Null).code == 0);
    meanwhile();
    std::fs::remove_file(cluster_file("apiserver.hold")).unwrap();
    eventually("the API server", || {
        Some(call("GET", "/readyz", &Value::Null)).filter(|r| !r.is_ok()).map_or(Ok(()), Err)
    });
    // In a real cluster it would have lost its Lease. Left running, it backs off for minutes.
    run("kill", &["-9", read(cluster_file("controller-manager.pid")).trim()]);
}

/// A place in the audit log.
pub struct Audit(u64);

impl Audit {
    pub fn from_now() -> Self {
        Self(std::fs::metadata(cluster_file("audit.log")).map_or(0, |file| file.len()))
    }

    /// The operator's requests since then, watches and Leases aside.
    pub fn requests(&self) -> Vec<Value> {
        let (mut file, mut text) = (std::fs::File::open(cluster_file("audit.log")).unwrap(), String::new());
        file.seek(SeekFrom::Start(self.0)).and_then(|_| file.read_to_string(&mut text)).unwrap();
        let user = format!("system:serviceaccount:{NAMESPACE}:{NAMESPACE}\"");
        let ours = text.lines().filter(|line| {
            line.contains(&user) && !line.contains(r#""verb":"watch""#) && !line.contains(r#""leases""#)
        });
        ours.filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    pub fn writes(&self) -> Vec<String> {
        let writes = self.requests().into_iter().filter(|request| !["get", "list"].contains(&request["verb"].text()));
        writes.map(|request| format!("{} {}", request["verb"].text(), request["requestURI"].text())).collect()
    }
}
