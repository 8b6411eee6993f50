//! Admission, convergence and restart, with many resources or many Secrets.

use std::time::Instant;

use harness::{
    Json,
    api::{self, Audit},
    cluster_file,
    process::{run, shell},
    resources,
};
use serde_json::{Value, json};

use crate::{
    Figures,
    subject::{self, time_until},
};

const SINGLES: u32 = 15;

fn sample(index: u32) -> Value {
    let domain = format!("z{index}.example.com");
    let source = json!({"labelFilter": {"matchLabels": {"dns": "public"}}, "hostnameAnnotation": "Ignore", "fqdnTemplate": [format!("{{{{.Name}}}}.{domain}")]});
    let domains = json!([{"filterType": "Include", "matchType": "Exact", "name": domain}]);
    resources::resource(
        &format!("bench-{index}"),
        &json!({"domains": domains, "zones": [format!("Z{index:08}")], "source": source}),
    )
}

fn create(index: u32) {
    api::call("POST", resources::COLLECTION, &sample(index)).ok();
}

/// Reviews a second, and the 99th percentile in milliseconds: each the median of three runs of wrk.
fn admission() -> (f64, f64) {
    let kind = json!({"group": "externaldns.olm.openshift.io", "version": "v1beta1", "kind": "ExternalDNS"});
    let request = json!({"uid": "1", "kind": kind, "name": "bench-999999", "operation": "CREATE", "userInfo": {"username": "admin"}, "object": sample(999_999)});
    let review =
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string();
    let url = format!("{}/validate-externaldns-olm-openshift-io-v1beta1-externaldns", subject::WEBHOOK);
    harness::assert_contains(
        &run("curl", &["-sk", "-H", "Content-Type: application/json", "-d", &review, &url]),
        r#""allowed":true"#,
    );
    let script = format!(
        "wrk.method = 'POST'\nwrk.headers['Content-Type'] = 'application/json'\nwrk.body = [[{review}]]\n\
         function done(all, latency)\n print(all.errors.status, all.requests / all.duration * 1e6, latency:percentile(99) / 1e3)\nend\n"
    );
    std::fs::write(cluster_file("review.lua"), script).unwrap();
    let runs = [(); 3].map(|()| {
        let output = shell(&format!("wrk -t1 -c16 -d4s -s {} {url}", cluster_file("review.lua").display()));
        let numbers: Vec<f64> = output.lines().last().unwrap().split_whitespace().map(|n| n.parse().unwrap()).collect();
        assert!(numbers[0] < 1.0, "{output}");
        (numbers[1], numbers[2])
    });
    (median(runs.iter().map(|run| run.0)), median(runs.iter().map(|run| run.1)))
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn has_converged(count: u32) -> bool {
    let page = api::get(&format!("{}?limit=1", api::own("deployments", ""))).unwrap();
    page["metadata"]["remainingItemCount"].as_u64().unwrap_or_default() + 1 >= count.into()
        && api::list(resources::COLLECTION).iter().all(|resource| resource["status"]["observedGeneration"] == 1)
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

fn number(count: usize) -> f64 {
    u32::try_from(count).unwrap().into()
}

pub fn resources(count: u32) -> Figures {
    subject::prepare();
    let operator = subject::start(&[]);
    subject::register_webhooks();
    let idle = operator.mebibytes("VmRSS");
    let (rate, p99) = admission();
    let to_deployment = median((0..SINGLES).map(|index| {
        harness::pause(500);
        let started = Instant::now();
        create(index);
        time_until(started, 1, || api::get(&resources::deployment_path(&format!("bench-{index}"))).is_some())
    }));
    settle();

    let (audit, cpu, started) = (Audit::from_now(), operator.cpu_seconds(), Instant::now());
    (SINGLES..SINGLES + count).for_each(create);
    let converge = time_until(started, 250, || has_converged(SINGLES + count));
    settle();
    let (calls, cpu, peak) = (audit.requests().len(), operator.cpu_seconds() - cpu, operator.mebibytes("VmHWM"));
    let (full_rate, _) = admission();
    drop(operator);

    let audit = Audit::from_now();
    let restarted = subject::start(&[]);
    settle();
    let figures = [
        ("Reviews a second", rate),
        ("With the resources stored, reviews a second", full_rate),
        ("Review p99, ms", p99),
        ("Idle memory, MiB", idle),
        ("Peak memory, MiB", peak),
        ("Peak memory after a restart, MiB", restarted.mebibytes("VmHWM")),
        ("Convergence, s", converge),
        ("CPU for that, s", cpu),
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
