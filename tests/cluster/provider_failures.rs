//! What the status says while a real external-dns cannot write.

use harness::{
    api,
    dns::{Server, await_address},
    operand::{self, install, publishing, service},
    resources::{self, await_reason, create},
    until,
};
use serde_json::json;

tests![a_wrong_key_and_a_stopped_server_show_and_heal];

fn a_wrong_key_and_a_stopped_server_show_and_heal() {
    let mut server = Server::bind();
    install(&json!({}));
    api::namespaces(&["health"]);
    service("health", "first");
    create("health", &publishing(&server, &json!({"namespaces": ["health"]})));
    // v0.14 exits on such errors. Later versions go on, and count them.
    let await_failure = |cause: &str| match operand::dialect() {
        operand::V014 => until(cause, || await_reason("health", "Ready", "OperandCrashing").contains(cause)),
        _ => drop(await_reason("health", "Ready", "SyncFailing")),
    };
    await_reason("health", "Ready", "Running");
    Server::set_tsig_secret("d3Jvbmc=");
    await_failure("RFC2136");
    assert_eq!(resources::condition(&resources::status("health"), "Synced")["status"], "False");
    Server::restore_tsig_secret();
    await_reason("health", "Ready", "Running");

    server.process.kill();
    let address = service("health", "second");
    await_failure("connection refused");
    server.process.restart();
    await_reason("health", "Ready", "Running");
    await_address("second", &address);
}
