//! The validating webhook under load.

use harness::{
    cluster_file,
    process::{run, shell},
};
use serde_json::json;

use crate::{
    Figures, median,
    subject::{self, sample},
};

/// Reviews a second, and the 99th percentile in milliseconds: each the median of three runs of wrk.
pub fn rate_and_p99() -> (f64, f64) {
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

pub fn measure() -> Figures {
    subject::prepare();
    let _operator = subject::start(&[]);
    subject::register_webhooks();
    let (rate, p99) = rate_and_p99();
    vec![("Reviews a second".into(), rate), ("Review p99, ms".into(), p99)]
}
