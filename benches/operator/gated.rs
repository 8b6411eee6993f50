//! What the scenarios with a real external-dns share.

use std::{
    net::UdpSocket,
    time::{Duration, Instant},
};

use harness::{
    api, dns,
    node::HOST,
    operand,
    process::Usage,
    resources::{self, status},
};
use serde_json::{Value, json};

use crate::subject::time_until;

pub const NAME: &str = "gated";
pub const PORT: u16 = 53;
pub const APPS: &str = "apps";
pub const ADDRESS: &str = "192.0.2.1";

/// The chart's defaults, but for the images and one replica.
pub fn install() {
    api::namespaces(&[harness::NAMESPACE, APPS]);
    operand::install(&json!({"extraArgs": []}));
}

/// It publishes every Ingress.
pub fn create(name: &str, provider: &Value, changes: &Value) {
    let spec = json!({"provider": provider, "source": {"type": "Ingress", "hostnameAnnotation": "Allow"}});
    resources::create(name, &harness::chart::merged(spec, changes));
}

pub fn ingress(namespace: &str, label: &str) -> Value {
    operand::ingress(namespace, label, &format!("{label}.example.com"), ADDRESS)
}

/// Returns when it was stored.
pub fn publish(namespace: &str, label: &str) -> Instant {
    api::apply(&ingress(namespace, label));
    Instant::now()
}

pub fn sidecar() -> Usage {
    Usage::of("--gate=")
}

pub fn await_published(count: u32) {
    time_until(Instant::now(), 500, || status(NAME)["records"]["published"] == count);
}

/// dig takes longer to start than the times to be measured, so it only confirms the last answer.
pub fn resolves(port: u16, label: &str) -> bool {
    let mut message = vec![0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0];
    for part in [label, "example", "com", ""] {
        message.push(part.len().try_into().unwrap());
        message.extend(part.bytes());
    }
    message.extend([0, 1, 0, 1]);
    let (socket, mut answer) = (UdpSocket::bind((HOST, 0)).unwrap(), [0; 512]);
    socket.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
    socket.send_to(&message, (HOST, port)).unwrap();
    socket.recv(&mut answer).unwrap();
    answer[7] > 0
}

/// Seconds until the server on this port has the name, or with `is_there` false lacks it.
pub fn time_to_dns(started: Instant, port: u16, label: &str, is_there: bool) -> f64 {
    let seconds = time_until(started, 0, || {
        std::thread::sleep(Duration::from_millis(2) + started.elapsed() / 100);
        resolves(port, label) == is_there
    });
    assert_eq!(dns::query_on(port, &format!("{label}.example.com"), "A"), if is_there { ADDRESS } else { "" });
    seconds
}
