//! Adopting a real external-dns that OpenShift's operator started.

use harness::{
    NAMESPACE, api,
    chart::merged,
    dns::{self, Server, await_address},
    node,
    operand::{self, install, publishing, service},
    process::shell,
    resources, until,
};
use serde_json::json;

tests![a_takeover_changes_no_record];

/// The OpenShift operator has no provider that can be run locally, so its Deployment is made here, for RFC2136.
fn a_takeover_changes_no_record() {
    let server = Server::bind();
    install(&json!({}));
    shell(&format!("helm uninstall {NAMESPACE} --namespace {NAMESPACE} --wait"));
    until("the operator to go", || node::pods(NAMESPACE).is_empty());
    api::namespaces(&["legacy"]);
    let address = service("legacy", "inherited");
    shell(&format!(
        "kubectl create clusterrolebinding theirs --clusterrole=cluster-admin --serviceaccount={NAMESPACE}:external-dns-legacy"
    ));
    let args = format!(
        "--provider=rfc2136 --rfc2136-host={} --rfc2136-port=53 --rfc2136-zone=example.com --rfc2136-tsig-axfr \
         --rfc2136-tsig-keyname=external-dns --rfc2136-tsig-secret-alg=hmac-sha256 --source=service --label-filter=dns=yes \
         --service-type-filter=ClusterIP --publish-internal-services --ignore-hostname-annotation \
         --fqdn-template={{{{.Name}}}}.example.com --policy=sync --registry=txt --txt-owner-id=external-dns-legacy --txt-prefix=external-dns-",
        node::HOST
    );
    let pod = json!({
        "serviceAccountName": "external-dns-legacy",
        "securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [{
            "name": "external-dns-n56fh6dh59ch5fcq", "image": operand::image(), "args": args.split_whitespace().collect::<Vec<_>>(),
            "env": [{"name": "EXTERNAL_DNS_RFC2136_TSIG_SECRET", "valueFrom": {"secretKeyRef": {"name": "tsig", "key": "tsigSecret"}}}],
            "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}},
        }],
    });
    let resource = resources::resource("legacy", &publishing(&server, &json!({})));
    let resource = merged(resource, &json!({"spec": {"extraArgs": null, "safety": null}}));
    crate::compatibility::leave_behind(&resource, &pod, &json!({}));
    await_address("inherited", &address);
    let serial = dns::query("example.com", "SOA");

    install(&json!({"clusterName": "blue"}));
    until("the adopted operand to sync", || {
        assert!(
            node::pods("legacy").iter().filter(|pod| pod["status"]["phase"] == "Running").count() <= 1,
            "two operands at once"
        );
        resources::condition(&resources::status("legacy"), "Synced")["status"] == "True"
    });
    resources::await_reason("legacy", "RecordsPublished", "Published");
    assert_eq!(dns::query("example.com", "SOA"), serial);
    resources::edit("legacy", &json!({"safety": {"deletionDelaySeconds": 0}}));
    api::delete("/api/v1/namespaces/legacy/services/inherited");
    await_address("inherited", "");
}
