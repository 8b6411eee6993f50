//! A gated resource whose selector chooses many namespaces, as others join and leave.

use std::time::Instant;

use harness::{api, dns::Server, node, pause};
use serde_json::json;

use crate::{
    Figures,
    gated::{self, NAME, PORT, publish, time_to_dns},
    median, number,
    subject::side_by_side,
};

/// Milliseconds from one change to another, which then meets each stage of the first one's sync.
const LAGS: [u64; 5] = [50, 100, 150, 200, 250];

pub fn measure(namespaces: u32) -> Figures {
    gated::install();
    let (server, chosen) = (Server::bind(), json!({"dns": "yes"}));
    side_by_side(0..namespaces, |index| {
        api::namespace(&format!("team-{index}"), &chosen);
        publish(&format!("team-{index}"), &format!("h{index}"));
    });
    // Without the delay, a namespace that leaves shows in DNS.
    let safety = json!({"deletionDelaySeconds": 0, "transient": ["*.example.com"]});
    gated::create(
        NAME,
        &server.provider,
        &json!({"safety": safety, "source": {"namespaceSelector": {"matchLabels": chosen}}}),
    );
    gated::await_published(namespaces);
    let first_run = node::run_of(NAME);

    let at_rest = median((0..5).map(|index| {
        pause(5000);
        time_to_dns(publish("team-0", &format!("alone-{index}")), PORT, &format!("alone-{index}"), true)
    }));
    let beside_ingress = median(LAGS.into_iter().map(|lag| {
        pause(5000);
        publish("team-1", &format!("first-{lag}"));
        pause(lag);
        time_to_dns(publish("team-0", &format!("second-{lag}")), PORT, &format!("second-{lag}"), true)
    }));
    let round = |(index, lag): (usize, u64)| {
        let name = format!("visitor-{index}");
        api::namespaces(&[&name]);
        publish(&name, &name);
        [true, false].map(|joins| {
            pause(5000);
            api::namespace(&name, &if joins { chosen.clone() } else { json!({}) });
            let (started, other) = (Instant::now(), format!("other-{index}-{joins}"));
            let beside = std::thread::spawn(move || {
                pause(lag);
                time_to_dns(publish("team-0", &other), PORT, &other, true)
            });
            [time_to_dns(started, PORT, &name, joins), beside.join().unwrap()]
        })
    };
    let times: Vec<_> = [0; 5].into_iter().chain(LAGS).enumerate().map(round).collect();
    let (at_once, lagging) = times.split_at(5);
    let middle = |step: usize, name: usize| median(at_once.iter().map(|round| round[step][name]));
    let figures = [
        ("From a namespace's joining to DNS, s", middle(0, 0)),
        ("From its leaving to DNS, s", middle(1, 0)),
        ("From a new Ingress to DNS, s", at_rest),
        ("The same while another namespace joins, s", middle(0, 1)),
        ("The same while one leaves, s", middle(1, 1)),
        ("The same soon after one joins or leaves, s", median(lagging.iter().flatten().map(|[_, other]| *other))),
        ("The same as soon after another Ingress, s", beside_ingress),
        ("Restarts", f64::from(node::run_of(NAME) != first_run)),
        ("Connections to the API server", number(gated::sidecar().connections(443))),
        ("The sidecar's peak memory, MiB", gated::sidecar().mebibytes("VmHWM")),
    ];
    figures.map(|(name, value)| (name.into(), value)).into()
}
