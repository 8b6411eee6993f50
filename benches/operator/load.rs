//! Convergence, memory and restart, with many resources or many Secrets.

use std::time::Instant;

use harness::{
    Json,
    api::{self, Audit},
    resources,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Figures, median, number, reviews,
    subject::{self, sample, time_until},
};

const SINGLES: u32 = 15;

fn create(index: u32) {
    api::call("POST", resources::COLLECTION, &sample(index)).ok();
}

/// Seconds until each of `count` resources has a Deployment and a current status. It polls one resource at a time:
/// listing thousands again and again would take the cores that it is timing.
fn time_to_converge(started: Instant, count: u32) -> f64 {
    let is_current = |resource: &Value| resource["status"]["observedGeneration"] == 1;
    let mut awaited = format!("bench-{}", count - 1);
    loop {
        let seconds = time_until(started, 250, || api::get(&resources::path(&awaited)).is_some_and(|r| is_current(&r)));
        let page = api::get(&format!("{}?limit=1", api::own("deployments", ""))).unwrap();
        match api::list(resources::COLLECTION).iter().rfind(|resource| !is_current(resource)) {
            Some(behind) => behind["metadata"]["name"].text().clone_into(&mut awaited),
            None if page["metadata"]["remainingItemCount"] == count - 1 => return seconds,
            None => {}
        }
    }
}

/// Deployments a second in the first and the last fifth. Within one run, the machine's speed changes less than between two.
fn pace() -> [f64; 2] {
    let made = |object: &Value| Time::deserialize(&object["metadata"]["creationTimestamp"]).unwrap().0.as_second();
    let mut times: Vec<i64> = api::list(&api::own("deployments", "")).iter().map(made).collect();
    times.sort_unstable();
    let times = &times[SINGLES as usize..];
    let fifth = times.len() / 5;
    [&times[..fifth], &times[times.len() - fifth..]]
        .map(|part| number(fifth) / number(usize::try_from(part[fifth - 1] - part[0]).unwrap().max(1)))
}

/// Waits until the operator has made no request for two seconds.
fn settle() {
    loop {
        let audit = Audit::from_now();
        harness::pause(2000);
        if audit.requests().is_empty() {
            return;
        }
    }
}

pub fn resources(count: u32) -> Figures {
    subject::prepare();
    let operator = subject::start(&[]);
    subject::register_webhooks();
    let idle = operator.mebibytes("VmRSS");
    let reviews = reviews::under_load(&operator);
    let to_deployment = median((0..SINGLES).map(|index| {
        harness::pause(500);
        let started = Instant::now();
        create(index);
        time_until(started, 1, || api::get(&resources::deployment_path(&format!("bench-{index}"))).is_some())
    }));
    settle();

    let (audit, cpu, started) = (Audit::from_now(), operator.cpu_seconds(), Instant::now());
    (SINGLES..SINGLES + count).for_each(create);
    let converge = time_to_converge(started, SINGLES + count);
    settle();
    let (calls, cpu, peak) = (audit.requests().len(), operator.cpu_seconds() - cpu, operator.mebibytes("VmHWM"));
    let full_rate = reviews::under_load(&operator).rate;
    drop(operator);

    let [early, late] = pace();
    let audit = Audit::from_now();
    let restarted = subject::start(&[]);
    settle();
    let figures = [
        ("Reviews a second", reviews.rate),
        ("With the resources stored, reviews a second", full_rate),
        ("Review p99, ms", reviews.p99_ms),
        ("CPU for a review, µs", reviews.cpu_microseconds),
        ("Idle memory, MiB", idle),
        ("Peak memory, MiB", peak),
        ("Peak memory after a restart, MiB", restarted.mebibytes("VmHWM")),
        ("Convergence, s", converge),
        ("CPU for that, s", cpu),
        ("In its first fifth, Deployments a second", early),
        ("In its last fifth, Deployments a second", late),
        ("API calls for each new resource", number(calls) / f64::from(count)),
        ("API calls on restart", number(audit.requests().len())),
        ("Writes on restart", number(audit.writes().len())),
        ("Apply to Deployment, ms", to_deployment * 1000.0),
    ];
    figures.map(|(name, value)| (name.into(), value)).into()
}

pub fn unrelated_secrets(count: u32) -> Figures {
    subject::prepare();
    let operator = subject::start(&[]);
    settle();
    let before = operator.mebibytes("VmHWM");
    let data = json!({"release": "x".repeat(100 * 1024)});
    for index in 0..count {
        let secret = json!({"metadata": {"name": format!("unrelated-{index}"), "labels": {"owner": "helm"}}, "stringData": data});
        assert!(!api::call("POST", &api::own("secrets", ""), &secret).ok()["metadata"]["uid"].text().is_empty());
    }
    settle();
    let watching = operator.mebibytes("VmHWM");
    drop(operator);
    let restarted = subject::start(&[]);
    settle();
    vec![
        ("Added peak memory as they arrive, MiB".into(), watching - before),
        ("Added peak memory after a restart, MiB".into(), restarted.mebibytes("VmHWM") - before),
    ]
}

/// One process through rounds of the same work, so that a leak shows as growth.
pub fn churn(count: u32) -> Figures {
    subject::prepare();
    let operator = subject::start(&["--enable-webhook=false"]);
    let round = |number: u32| {
        (0..count).for_each(create);
        time_to_converge(Instant::now(), count);
        resources::delete_all();
        api::delete(
            "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings?labelSelector=app.kubernetes.io/name%3Dexternal-dns",
        );
        settle();
        (format!("Memory after round {number}, MiB"), operator.mebibytes("VmRSS"))
    };
    (1..=5).map(round).collect()
}
