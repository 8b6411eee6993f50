//! The chart's `externalSecrets` and `createNamespaces`, with External Secrets.

use harness::{
    NAMESPACE, api, assert_contains,
    dns::{Server, TSIG_SECRET, await_address},
    ecosystem::{EXTERNAL_SECRETS, start_external_secrets, store_token},
    eventually, gate, operand,
    resources::{await_reason, create},
};
use serde_json::{Value, json};

use crate::runner::Need;

tests![any_order_works_and_a_rotated_key_reaches_dns: [Need::Tool(&EXTERNAL_SECRETS)]];

fn values(secrets: &[&str]) -> Value {
    let secret = |name: &&str| {
        let data = json!([{"secretKey": "token", "remoteRef": {"key": "dns/cloudflare", "property": "token"}}]);
        let spec = json!({
            "refreshInterval": "2s",
            "secretStoreRef": {"kind": "ClusterSecretStore", "name": "vault"},
            "data": data,
            "target": {"template": {"data": {"tsigSecret": "{{ .token }}"}}},
        });
        json!({"name": name, "spec": spec})
    };
    let secrets: Vec<Value> = secrets.iter().map(secret).collect();
    let namespaces = ["theirs", "made"];
    json!({"createNamespaces": [NAMESPACE, "theirs", "made"], "managedNamespaces": namespaces, "externalSecrets": secrets})
}

fn any_order_works_and_a_rotated_key_reaches_dns() {
    let mut server = Server::bind();
    let provider = server.provider.clone();
    let create_for = |name: &str| {
        let mut spec = gate::gated(operand::publishing_to(&provider, &gate::ingresses_of(&[name])), &json!({}));
        spec["provider"]["rfc2136"]["tsig"]["secret"]["name"] = name.into();
        create(name, &spec);
    };
    api::namespace("theirs", &json!({"team": "a"}));
    let theirs = api::get("/api/v1/namespaces/theirs");

    // The operator and a resource come first, then the API, the ExternalSecret, and last the store.
    operand::install(&values(&[]));
    create_for("theirs");
    gate::hosts("theirs", "example.com", 1..2);
    await_reason("theirs", "Ready", "SecretNotFound");
    let _controller = start_external_secrets();
    // With `--wait`, Helm 4 would wait for the ExternalSecret too.
    harness::chart::helm("helm upgrade --reuse-values", &values(&["theirs"])).ok();
    eventually("the ExternalSecret's complaint in the status", || {
        let message = await_reason("theirs", "Ready", "SecretNotFound");
        if message.contains("could not get secret data from provider") { Ok(()) } else { Err(message) }
    });
    store_token(TSIG_SECRET);
    await_address("h1", "192.0.2.1");

    // The reverse.
    operand::install(&values(&["theirs", "made"]));
    harness::until("the Secret", || api::get(&api::own("secrets", "made")).is_some());
    gate::hosts("made", "example.com", 2..3);
    create_for("made");
    await_address("h2", "192.0.2.2");
    assert_eq!(api::get("/api/v1/namespaces/theirs"), theirs);

    let rotated = "dGhlLWtleS1vZi10aGUtdGVzdC1zZXJ2ZXItMDAwMg==";
    server.rotate_key(rotated);
    gate::hosts("theirs", "example.com", 3..4);
    harness::until("the old key to fail", || server.process.log().contains("BADSIG"));
    store_token(rotated);
    await_address("h3", "192.0.2.3");
    await_reason("theirs", "Ready", "Running");

    // An ExternalSecret takes its Secret with it, and the operand keeps its copy.
    operand::install(&values(&["made"]));
    assert_contains(&await_reason("theirs", "Ready", "SecretNotFound"), "theirs");
    gate::hosts("theirs", "example.com", 4..5);
    await_address("h4", "192.0.2.4");
    assert_eq!(server.deletions("h1"), [""; 0]);
}
