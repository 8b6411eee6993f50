//! The view's memory, and its time to readiness.

use std::time::Instant;

use harness::{
    Json, api, cluster_file,
    process::{Process, free_port, http_get},
};
use serde_json::{Value, json};

use crate::{
    Figures,
    subject::{side_by_side, time_until},
};

const SERVICES_EACH: u32 = 20;

pub fn measure(namespaces: u32) -> Figures {
    let names: Vec<String> = (0..namespaces).map(|index| format!("team-{index}")).collect();
    for name in &names {
        api::namespaces(&[name]);
    }
    side_by_side(0..namespaces * SERVICES_EACH, |index| {
        let (namespace, name) =
            (&names[(index / SERVICES_EACH) as usize], format!("service-{}", index % SERVICES_EACH));
        let mut service = api::service(namespace, &name, &json!({"app": "web", "dns": "public"}));
        // Allocating tens of thousands of addresses would take the API server a quarter of an hour.
        service["spec"]["clusterIP"] = "None".into();
        api::call("POST", &api::collection_of(&service), &service).ok();
    });
    let mut figures = Figures::new();
    for (label, resources) in
        [("Services", &["services"][..]), ("Services, Pods and Endpoints", &["services", "pods", "endpoints"])]
    {
        let (port, probes) = (free_port(), format!("127.0.0.1:{}", free_port()));
        let mut args =
            vec!["view".to_owned(), format!("--api-port={port}"), format!("--health-probe-bind-addr={probes}")];
        args.extend(resources.iter().map(|plural| format!("--merge=v1/{plural}={}", names.join(","))));
        let started = Instant::now();
        let view = Process::start(harness::binary(), &args, &[("KUBECONFIG", cluster_file("kubeconfig").as_os_str())]);
        let ready = time_until(started, 10, || http_get(&format!("http://{probes}/readyz")).is_ok());
        let list: Value =
            serde_json::from_str(&http_get(&format!("http://127.0.0.1:{port}/api/v1/services")).unwrap()).unwrap();
        assert_eq!(list["items"].items().len(), (namespaces * SERVICES_EACH) as usize);
        // Past the first renewal of every watch.
        harness::pause(65_000);
        figures.extend([
            (format!("{label}: ready, s"), ready),
            (format!("{label}: peak memory, MiB"), view.mebibytes("VmHWM")),
        ]);
    }
    figures
}
