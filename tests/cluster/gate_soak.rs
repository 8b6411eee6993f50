//! A gated operand under seeded churn and faults. `make soak` runs it for long.

use std::collections::BTreeMap;

use fastrand::Rng;
use harness::{
    api,
    dns::{self, Server},
    gate::gated,
    node,
    operand::{self, install, publishing},
    resources::create,
    setting, until_equal,
};
use serde_json::json;

tests![the_zone_ends_equal_to_its_sources];

const NAME: &str = "gate-soak";
/// The first is always chosen, and its name `anchor` never changes.
const NAMESPACES: [&str; 4] = ["churn-0", "churn-1", "churn-2", "churn-3"];
const STEPS_BETWEEN_FAULTS: u64 = 60;

fn the_zone_ends_equal_to_its_sources() {
    let (mut random, mut server) = (Rng::with_seed(setting("SEED", 5)), Server::bind());
    install(&json!({}));
    let (label, mut chosen) = (json!({"dns": NAME}), [true; 4]);
    NAMESPACES.iter().for_each(|name| api::namespace(name, &label));
    api::apply(&operand::ingress(NAMESPACES[0], "anchor", "anchor.example.com", "192.0.2.1"));
    let source = json!({"type": "Ingress", "namespaceSelector": {"matchLabels": label}, "hostnameAnnotation": "Allow"});
    create(
        NAME,
        &gated(publishing(&server, &source), &json!({"deletionDelaySeconds": 0, "transient": ["*.example.com"]})),
    );
    dns::await_address("anchor", "192.0.2.1");

    let mut wanted = BTreeMap::from([((0, "anchor".to_owned()), "192.0.2.1".to_owned())]);
    for step in 1..=setting("GATE_SOAK_STEPS", 100) {
        let (place, address) = (random.usize(..4), format!("192.0.2.{}", random.u8(1..)));
        let name = format!("n{place}-{}", random.u8(..8));
        let ingress = operand::ingress(NAMESPACES[place], &name, &format!("{name}.example.com"), &address);
        match random.u8(..10) {
            0 if place > 0 => {
                chosen[place] ^= true;
                api::namespace(NAMESPACES[place], &if chosen[place] { label.clone() } else { json!({}) });
            }
            1..=3 if wanted.remove(&(place, name.clone())).is_some() => api::delete(&api::path_of(&ingress)),
            _ => drop((api::apply(&ingress), wanted.insert((place, name), address))),
        }
        if step % STEPS_BETWEEN_FAULTS == 0 {
            match step / STEPS_BETWEEN_FAULTS % 5 {
                1 => server.process.restart(),
                2 => api::restart_api_server(|| {}),
                // The whole pod each time, since the kubelet waits ever longer to restart a container.
                3 => api::delete(&format!(
                    "{}?gracePeriodSeconds=1",
                    api::own("pods", node::pods(NAME)[0]["metadata"]["name"].as_str().unwrap())
                )),
                4 => node::kill(NAME, "view"),
                _ => node::kill(NAME, "provider"),
            }
        }
        harness::pause(random.u64(..150));
    }

    wanted.retain(|(place, _), _| chosen[*place]);
    let expected = dns::sorted(wanted.iter().map(|((_, name), address)| format!("{name} A {address}")).collect());
    let marks_each = if operand::dialect() == operand::V022 { 1 } else { 2 };
    let zone = || {
        let (addresses, marks): (Vec<_>, Vec<_>) = dns::records().into_iter().partition(|line| line.contains(" A "));
        (addresses, marks.len())
    };
    until_equal(zone, &(expected, wanted.len() * marks_each));
    assert_eq!(server.deletions("anchor"), [""; 0]);
}
