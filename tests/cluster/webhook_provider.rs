//! A provider in a sidecar. external-dns can serve its own providers that way, so it is both ends here.

use harness::{
    api,
    dns::{self, Server, TSIG_SECRET, await_address},
    node::HOST,
    operand::{self, install, publishing_to},
    resources::{await_argument, await_reason, create, edit, status},
    until,
};
use serde_json::json;

tests![a_sidecar_creates_updates_and_deletes_records];

fn a_sidecar_creates_updates_and_deletes_records() {
    let _server = Server::bind();
    install(&json!({}));
    api::namespaces(&["sidecar"]);
    api::secret("sidecar", &json!({"EXTERNAL_DNS_RFC2136_TSIG_SECRET": format!("{TSIG_SECRET}\n")}));
    // It insists on a source even as a server, and `fake` needs no token.
    let args = format!(
        "--webhook-server --source=fake --policy=sync --metrics-address=:8080 --provider=rfc2136 --rfc2136-host={HOST} \
         --rfc2136-port=53 --rfc2136-zone=example.com --rfc2136-tsig-axfr --rfc2136-tsig-keyname=external-dns \
         --rfc2136-tsig-secret-alg=hmac-sha256"
    );
    let webhook = json!({"image": operand::image(), "args": args.split_whitespace().collect::<Vec<_>>(), "credentials": {"name": "sidecar"}});
    let source = json!({"type": "Ingress", "namespaces": ["sidecar"], "hostnameAnnotation": "Allow"});
    let ingress = |target| operand::ingress("sidecar", "web", "hooked.example.com", target);
    api::apply(&ingress("192.0.2.1"));
    create("sidecar", &publishing_to(&json!({"type": "Webhook", "webhook": webhook}), &source));
    await_address("hooked", "192.0.2.1");
    await_reason("sidecar", "Synced", "Synced");

    edit("sidecar", &json!({"safety": {"maxDeletions": 0}}));
    await_argument("sidecar", "--interval=1s");
    await_reason("sidecar", "Ready", "Running");
    let path = api::path_of(&api::apply(&ingress("192.0.2.2")));
    await_address("hooked", "192.0.2.2");
    api::delete(&path);
    let id = harness::eventually("a hold", || status("sidecar")["plan"]["id"].as_str().map(str::to_owned).ok_or(()));
    assert_eq!(dns::records().len(), if operand::dialect() == operand::V022 { 2 } else { 3 });
    harness::gate::approve("sidecar", &id);
    until("the record and its ownership to go", || dns::records().is_empty());
}
