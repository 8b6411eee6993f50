//! The validating webhook under load.

use harness::{
    cluster_file,
    process::{Process, run, shell},
};
use serde_json::json;

use crate::{
    Figures, median,
    subject::{self, sample},
};

/// Each is the median of three runs of wrk.
pub struct Reviews {
    pub rate: f64,
    pub p99_ms: f64,
    /// The operator's own, in the kernel and out of it.
    pub cpu_microseconds: f64,
}

pub fn under_load(operator: &Process) -> Reviews {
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
         function done(all, latency)\n print(all.errors.status, all.requests / all.duration * 1e6, latency:percentile(99) / 1e3, all.requests)\nend\n"
    );
    std::fs::write(cluster_file("review.lua"), script).unwrap();
    let runs = [(); 3].map(|()| {
        let cpu = operator.cpu_seconds();
        let output = shell(&format!("wrk -t1 -c16 -d4s -s {} {url}", cluster_file("review.lua").display()));
        let numbers: Vec<f64> = output.lines().last().unwrap().split_whitespace().map(|n| n.parse().unwrap()).collect();
        assert!(numbers[0] < 1.0, "{output}");
        [numbers[1], numbers[2], (operator.cpu_seconds() - cpu) * 1e6 / numbers[3]]
    });
    let [rate, p99_ms, cpu_microseconds] = [0, 1, 2].map(|figure| median(runs.iter().map(|run| run[figure])));
    Reviews { rate, p99_ms, cpu_microseconds }
}

pub fn measure() -> Figures {
    subject::prepare();
    let operator = subject::start(&[]);
    subject::register_webhooks();
    let Reviews { rate, p99_ms, cpu_microseconds } = under_load(&operator);
    vec![
        ("Reviews a second".into(), rate),
        ("Review p99, ms".into(), p99_ms),
        ("CPU for a review, µs".into(), cpu_microseconds),
    ]
}
