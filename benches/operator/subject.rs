//! Any operator binary as a process, through only the flags that ours shares with the OpenShift operator.

use std::time::{Duration, Instant};

use harness::{
    Json, NAMESPACE, api, chart, cluster_file,
    process::{Process, attempt, free_port, http_get, run, shell},
    resources,
};
use serde_json::{Value, json};

/// The OpenShift operator has no flag for it.
pub const WEBHOOK: &str = "https://127.0.0.1:9443";

/// A resource that either operator accepts. Ours gives it a gate, unless `GATE` is 0.
pub fn sample(index: u32) -> Value {
    let domain = format!("z{index}.example.com");
    let source = json!({"labelFilter": {"matchLabels": {"dns": "public"}}, "hostnameAnnotation": "Ignore", "fqdnTemplate": [format!("{{{{.Name}}}}.{domain}")]});
    let domains = json!([{"filterType": "Include", "matchType": "Exact", "name": domain}]);
    let safety = (harness::setting("GATE", 1) == 0).then(|| json!({"enabled": false}));
    resources::resource(
        &format!("bench-{index}"),
        &json!({"domains": domains, "zones": [format!("Z{index:08}")], "source": source, "safety": safety}),
    )
}

/// Seconds until `done`, which is asked every `step` milliseconds.
pub fn time_until(started: Instant, step: u64, mut done: impl FnMut() -> bool) -> f64 {
    while !done() {
        assert!(started.elapsed() < Duration::from_hours(1), "it never finished");
        harness::pause(step);
    }
    started.elapsed().as_secs_f64()
}

/// Installs the CRD, the source roles, and an account that may do anything, which suits either operator.
pub fn prepare() {
    api::namespaces(&[NAMESPACE]);
    for object in chart::template(&json!({}))
        .iter()
        .filter(|o| ["CustomResourceDefinition", "ServiceAccount", "ClusterRole"].contains(&o["kind"].text()))
    {
        api::apply(object);
    }
    shell(&format!(
        "kubectl create clusterrolebinding bench --clusterrole=cluster-admin --serviceaccount={NAMESPACE}:{NAMESPACE}"
    ));
    api::secret("aws-keys", &json!({"aws_access_key_id": "id", "aws_secret_access_key": "key"}));
    let dir = cluster_file("");
    shell(&format!(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {0}/tls.key -out {0}/tls.crt \
         -subj /CN=webhook -addext subjectAltName=IP:127.0.0.1",
        dir.display()
    ));
    harness::until("the CRD", || api::get(resources::COLLECTION).is_some());
}

pub fn start(flags: &[&str]) -> Process {
    let probes = format!("127.0.0.1:{}", free_port());
    let mut args = vec![
        format!("--cert-dir={}", cluster_file("").display()),
        format!("--operator-namespace={NAMESPACE}"),
        format!("--operand-namespace={NAMESPACE}"),
        format!("--health-probe-bind-addr={probes}"),
        format!("--metrics-bind-address=127.0.0.1:{}", free_port()),
        "--enable-platform-detection=false".into(),
    ];
    args.extend(flags.iter().map(ToString::to_string));
    let process =
        Process::start(harness::binary(), &args, &[("KUBECONFIG", api::kubeconfig_of(NAMESPACE).as_os_str())]);
    harness::eventually("the operator", || http_get(&format!("http://{probes}/readyz")));
    process
}

/// Registers whichever of the two webhooks the running operator serves.
pub fn register_webhooks() {
    let bundle = run("base64", &["-w0", cluster_file("tls.crt").to_str().unwrap()]);
    let objects = chart::template(&json!({"webhook": {"url": WEBHOOK}}));
    for mut configuration in objects.into_iter().filter(|object| object["webhooks"].is_array()) {
        let client = &mut configuration["webhooks"][0]["clientConfig"];
        client["caBundle"] = bundle.as_str().into();
        if !attempt("curl", &["-sik", "-d{}", client["url"].text()], "").ok().contains(" 404") {
            api::apply(&configuration);
        }
    }
    harness::pause(1000);
}

/// Does the work on four threads, as one would leave the API server waiting.
pub fn side_by_side(numbers: std::ops::Range<u32>, work: impl Fn(u32) + Sync) {
    std::thread::scope(|scope| {
        for first in 0..4 {
            let (share, work) = (numbers.clone().skip(first).step_by(4), &work);
            scope.spawn(move || share.for_each(work));
        }
    });
}
