//! How soon the operator acts on an arrival, and on the loss of its leader.

use std::time::Instant;

use harness::{api, resources};
use serde_json::json;

use crate::{
    Figures,
    subject::{self, time_until},
};

const FLAGS: [&str; 2] = ["--leader-elect", "--enable-webhook=false"];

fn is_running(name: &str) -> bool {
    api::get(&resources::deployment_path(name)).is_some_and(|deployment| deployment["spec"]["replicas"] == 1)
}

fn slowest_order() -> f64 {
    let times = resources::arrival_orders().into_iter().map(|(name, order)| {
        let (mut operator, mut last) = (None, Instant::now());
        for step in order {
            harness::pause(200);
            last = Instant::now();
            match step {
                resources::Arrival::Operator => operator = Some(subject::start(&FLAGS[1..])),
                other => other.happen(&name),
            }
        }
        let seconds = time_until(last, 5, || is_running(&name));
        drop(operator);
        seconds
    });
    times.fold(0.0, f64::max)
}

pub fn measure() -> Figures {
    subject::prepare();
    // For five seconds after a CRD is established, the API server delays each create by two.
    harness::pause(5000);
    let mut figures = vec![("From the last arrival to a Deployment, of 24 orders, s".into(), slowest_order())];
    let mut leader = subject::start(&FLAGS);
    for how in ["a clean stop", "a kill"] {
        let times = (0..3).map(|round| {
            let follower = subject::start(&FLAGS);
            harness::pause(3000 + 700 * round);
            let started = Instant::now();
            if how == "a kill" {
                leader.kill();
            } else {
                leader.terminate();
            }
            leader.wait();
            let name = format!("after-{}-{round}", how.replace(' ', "-"));
            resources::create(&name, &json!({}));
            leader = follower;
            time_until(started, 10, || is_running(&name))
        });
        figures.push((format!("Failover after {how}, of 3, s"), times.fold(0.0, f64::max)));
    }
    figures
}
