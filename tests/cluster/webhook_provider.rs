//! A provider in a sidecar. external-dns can serve its own providers that way, so it is both ends here.

use harness::{
    NAMESPACE, api,
    dns::{self, Server, TSIG_SECRET, await_address},
    node::{self, HOST},
    operand::{self, install, publishing_to},
    process::{shell, which},
    resources::{await_argument, await_reason, create, edit, status},
    until,
};
use serde_json::json;

tests![a_sidecar_creates_updates_and_deletes_records, external_dns_waits_for_a_slow_provider_on_its_own_port];

/// It insists on a source even as a server, and `fake` needs no token.
fn server_arguments() -> String {
    format!(
        "--webhook-server --source=fake --policy=sync --metrics-address=:8080 --provider=rfc2136 --rfc2136-host={HOST} \
         --rfc2136-port=53 --rfc2136-zone=example.com --rfc2136-tsig-axfr --rfc2136-tsig-keyname=external-dns \
         --rfc2136-tsig-secret-alg=hmac-sha256"
    )
}

fn a_sidecar_creates_updates_and_deletes_records() {
    let _server = Server::bind();
    install(&json!({}));
    api::namespaces(&["sidecar"]);
    api::secret("sidecar", &json!({"EXTERNAL_DNS_RFC2136_TSIG_SECRET": format!("{TSIG_SECRET}\n")}));
    let args = server_arguments();
    let webhook = json!({"image": operand::image(), "args": args.split_whitespace().collect::<Vec<_>>(), "credentials": {"name": "sidecar"}});
    let source = json!({"type": "Ingress", "namespaces": ["sidecar"], "hostnameAnnotation": "Allow"});
    let ingress = |target| operand::ingress("sidecar", "web", "hooked.example.com", target);
    api::apply(&ingress("192.0.2.1"));
    create("sidecar", &publishing_to(&json!({"type": "Webhook", "webhook": webhook}), &source));
    await_address("hooked", "192.0.2.1");
    await_reason("sidecar", "Synced", "Synced");

    edit("sidecar", &json!({"safety": {"enabled": true, "maxDeletions": 0}}));
    await_argument("sidecar", "--interval=100ms");
    await_reason("sidecar", "Ready", "Running");
    let path = api::path_of(&api::apply(&ingress("192.0.2.2")));
    await_address("hooked", "192.0.2.2");
    api::delete(&path);
    let id = harness::eventually("a hold", || status("sidecar")["plan"]["id"].as_str().map(str::to_owned).ok_or(()));
    assert_eq!(dns::records().len(), if operand::dialect() == operand::V022 { 2 } else { 3 });
    harness::gate::approve("sidecar", &id);
    until("the record and its ownership to go", || dns::records().is_empty());
}

/// The provider's script and key come from volumes. It passes its probe at once, and opens its port when told to.
fn external_dns_waits_for_a_slow_provider_on_its_own_port() {
    const IMAGE: &str = "localhost/slow-provider:1";
    let _server = Server::bind();
    install(&json!({}));
    node::load_image(IMAGE, &[&which("busybox").unwrap(), operand::binary()], &["/busybox", "sh"]);
    let script = format!(
        "EXTERNAL_DNS_RFC2136_TSIG_SECRET=$(/busybox cat /keys/tsig) /{} {} &
         until [ -e /scratch/go ]; do /busybox sleep 0.2; done
         /busybox nc -ll -p 9000 -e /busybox nc 127.0.0.1 8888 &
         trap exit TERM; wait",
        operand::binary().file_name().unwrap().display(),
        server_arguments()
    );
    let metadata = json!({"namespace": NAMESPACE, "name": "slow"});
    api::apply(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"run.sh": script}}));
    let mounts = ["script", "keys", "scratch"].map(|name| json!({"name": name, "mountPath": format!("/{name}")}));
    let probe = json!({"httpGet": {"path": "/healthz", "port": 8080}});
    let webhook = json!({
        "image": IMAGE, "args": ["/script/run.sh"], "port": 9000, "livenessProbe": probe, "readinessProbe": probe,
        "resources": {"requests": {"memory": "20Mi"}}, "volumeMounts": mounts,
    });
    let mut spec = publishing_to(
        &json!({"type": "Webhook", "webhook": webhook}),
        &json!({"type": "Ingress", "hostnameAnnotation": "Allow"}),
    );
    spec["workload"]["volumes"] = json!([
        {"name": "script", "configMap": {"name": "slow"}},
        {"name": "keys", "secret": {"secretName": "tsig", "items": [{"key": "tsigSecret", "path": "tsig"}]}},
        {"name": "scratch", "emptyDir": {}},
    ]);
    let ingress = api::path_of(&api::apply(&operand::ingress("default", "slow", "slow.example.com", "192.0.2.1")));
    create("slow", &spec);

    let pod = || node::pods("slow").pop().unwrap_or_default();
    until("the wait to begin", || pod()["status"]["initContainerStatuses"][1]["state"]["running"].is_object());
    assert_eq!(pod()["status"]["containerStatuses"][0]["state"]["waiting"]["reason"], "PodInitializing");
    assert_eq!(pod()["spec"]["initContainers"][0]["resources"]["requests"]["memory"], "20Mi");
    shell(&format!(
        "kubectl exec --namespace {NAMESPACE} deployment/external-dns-slow --container webhook -- /busybox touch /scratch/go"
    ));
    await_address("slow", "192.0.2.1");
    assert_eq!(pod()["status"]["containerStatuses"][0]["restartCount"], 0);
    api::delete(&ingress);
}
