//! The view, run with the arguments and the ServiceAccount of a real operand, and read by real clients.

use std::{collections::BTreeMap, path::PathBuf};

use futures::StreamExt;
use harness::{
    Json, RUNTIME, api, assert_contains, cluster_file, eventually,
    faults::Proxy,
    operator::Operator,
    process::{Process, attempt, free_port, http_get, shell},
    resources::{self, create},
    setting, stand_ins, until, until_equal,
};
use k8s_openapi::api::core::v1::Service;
use kube::runtime::{reflector, watcher};
use serde_json::{Value, json};

tests![
    kubectl_reads_the_chosen_namespaces_and_nothing_else,
    watches_keep_the_api_servers_contract,
    a_status_update_goes_through,
    an_unreadable_namespace_is_never_shown_as_empty,
    clients_end_with_the_clusters_state_whatever_is_cut,
];

struct View {
    process: Process,
    proxy: Proxy,
    kubeconfig: PathBuf,
    client: kube::Client,
    probes: u16,
}

impl View {
    /// For a new resource over the namespaces NAME-a and NAME-b. NAME-c exists too.
    fn start(name: &str, mut source: Value) -> Self {
        let [a, b, c] = ["a", "b", "c"].map(|letter| format!("{name}-{letter}"));
        api::namespaces(&[&a, &b, &c]);
        source["namespaces"] = json!([a, b]);
        let operator = Operator::start();
        create(name, &json!({"source": source}));
        resources::await_scope(name, &[&a, &b]);
        drop(operator);

        let (kubeconfig, probes) = (cluster_file(&format!("{name}.view")), free_port());
        let mut args = resources::template(name)["spec"]["initContainers"][0]["args"].texts();
        args.push(format!("--write-kubeconfig={}", kubeconfig.display()));
        args.extend([format!("--api-port={}", free_port()), format!("--health-probe-bind-addr=127.0.0.1:{probes}")]);
        let proxy = Proxy::start(&api::kubeconfig_of(&format!("external-dns-{name}")), setting("SEED", 4));
        let process = Process::start(harness::binary(), &args, &[("KUBECONFIG", proxy.kubeconfig.as_os_str())]);
        eventually("the view", || http_get(&format!("http://127.0.0.1:{probes}/readyz")));
        Self { process, proxy, client: api::client(&kubeconfig), kubeconfig, probes }
    }

    fn call(&self, method: &str, path: &str, body: &Value) -> api::Reply {
        api::call_as(&self.client, method, path, body)
    }

    fn get(&self, path: &str) -> api::Reply {
        self.call("GET", path, &Value::Null)
    }

    /// The events of a watch of one second.
    fn watch(&self, query: &str) -> Vec<Value> {
        match self.get(&format!("/api/v1/services?watch=true&timeoutSeconds=1&{query}")).ok() {
            Value::String(lines) => lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect(),
            single => vec![single],
        }
    }

    fn await_services(&self, count: usize) -> String {
        eventually("the view to catch up", || match self.get("/api/v1/services").body {
            list if list["items"].items().len() == count => Ok(list["metadata"]["resourceVersion"].text().to_owned()),
            other => Err(other),
        })
    }

    fn kubectl(&self, command: &str) -> String {
        shell(&format!("kubectl --kubeconfig {} {command}", self.kubeconfig.display()))
    }
}

fn summary(events: &[Value]) -> Vec<String> {
    events
        .iter()
        .map(|event| {
            format!("{} {}", event["type"].text(), event["object"]["metadata"]["name"].text()).trim().to_owned()
        })
        .collect()
}

fn kubectl_reads_the_chosen_namespaces_and_nothing_else() {
    let view = View::start("read", json!({"service": null}));
    for (namespace, name, tier) in
        [("read-a", "one", "web"), ("read-b", "two", "db"), ("read-b", "three", "web"), ("read-c", "hidden", "web")]
    {
        api::apply(&api::service(namespace, name, &json!({"tier": tier})));
    }
    view.await_services(3);
    assert_eq!(view.kubectl("get services -A -o name --chunk-size=1"), "service/one\nservice/three\nservice/two\n");
    assert_eq!(view.kubectl("get services -A -o name -l tier!=db"), "service/one\nservice/three\n");
    assert_eq!(view.kubectl("get service/two -n read-b -o name"), "service/two\n");
    assert_eq!(view.get("/api/v1/nodes").ok()["kind"], "NodeList");

    let first_page = view.get("/api/v1/services?limit=2").ok();
    api::delete("/api/v1/namespaces/read-b/services/two");
    view.await_services(2);
    let second_page =
        view.get(&format!("/api/v1/services?limit=2&continue={}", first_page["metadata"]["continue"].text())).ok();
    assert_eq!(second_page["items"][0]["metadata"]["name"], "two", "the pages are of one moment");

    for (method, path) in [
        ("GET", "/api/v1/namespaces/read-c/services"),
        ("GET", "/api/v1/secrets"),
        ("GET", "/api/v1/nodes/a/proxy"),
        ("GET", "/api/v1/nodes/../secrets"),
        ("GET", "/openapi/v2"),
        ("POST", "/api/v1/namespaces/read-a/services"),
        ("DELETE", "/api/v1/namespaces/read-a/services/one"),
        ("PUT", "/api/v1/namespaces/read-a/services/one/status"),
    ] {
        let refusal = view.call(method, path, &Value::Null);
        assert_eq!(
            (refusal.code, refusal.body["message"].text()),
            (403, format!("the view does not offer {method} {path}").as_str())
        );
    }
    assert_contains(
        view.get("/api/v1/services?fieldSelector=spec.type%3DNodePort").body["message"].text(),
        "only metadata.name",
    );
    assert!(
        http_get(&format!("http://127.0.0.1:{}/api/v1/services", view.probes)).is_err(),
        "the probe port serves no API"
    );
}

fn watches_keep_the_api_servers_contract() {
    let mut view = View::start("watch", json!({}));
    api::apply(&api::service("watch-a", "old", &json!({"on": "yes"})));
    let start = view.await_services(1);
    for labels in [json!({}), json!({"on": "yes"}), json!({"on": "yes", "more": "x"}), json!({})] {
        api::apply(&api::service("watch-b", "new", &labels));
    }
    api::delete("/api/v1/namespaces/watch-a/services/old");
    let from_start = |query: &str| view.watch(&format!("resourceVersion={start}&{query}"));
    until_equal(|| from_start("").len(), &5);

    assert_eq!(
        summary(&from_start("labelSelector=on&fieldSelector=metadata.name%3Dnew")),
        ["ADDED new", "MODIFIED new", "DELETED new"]
    );
    let all = from_start("allowWatchBookmarks=true");
    let version = |event: &Value| event["object"]["metadata"]["resourceVersion"].text().to_owned();
    assert_eq!((summary(&all[5..]), version(&all[5])), (vec!["BOOKMARK".into()], version(&all[4])));
    assert_eq!(
        view.watch(&format!("resourceVersion={}", version(&all[2]))),
        all[3..5],
        "a resume loses and repeats nothing"
    );

    let streamed = view.watch("sendInitialEvents=true&allowWatchBookmarks=true&resourceVersionMatch=NotOlderThan");
    assert_eq!(summary(&streamed[..2]), ["ADDED new", "BOOKMARK"]);
    assert_eq!(streamed[1]["object"]["metadata"]["annotations"]["k8s.io/initial-events-end"], "true");

    view.process.restart();
    view.await_services(1);
    let stale = &view.watch(&format!("resourceVersion={}", version(&all[4])))[0];
    assert_eq!(
        json!([stale["type"], stale["object"]["code"], stale["object"]["reason"]]),
        json!(["ERROR", 410, "Expired"])
    );
}

fn a_status_update_goes_through() {
    stand_ins::DNS_ENDPOINT.serve();
    let view = View::start("status", json!({"type": "CRD"}));
    let path = api::path_of(&api::apply(&stand_ins::DNS_ENDPOINT.object("status-a", "one", &json!({"spec": {}}))));
    let mut read =
        eventually("the object", || Some(view.get(&path).body).filter(|body| body["kind"] == "DNSEndpoint").ok_or(()));
    read["status"] = json!({"observedGeneration": 1});
    let mut answer = view.call("PUT", &format!("{path}/status"), &read).ok();
    assert_eq!(view.call("PUT", &format!("{path}/status"), &read).code, 409, "that version is out of date now");
    answer["status"]["observedGeneration"] = 2.into();
    view.call("PUT", &format!("{path}/status"), &answer).ok();
    assert_eq!(api::get(&path).unwrap()["status"]["observedGeneration"], 2);
    assert_eq!(view.call("PUT", &path, &answer).code, 403);
}

fn an_unreadable_namespace_is_never_shown_as_empty() {
    let mut view = View::start("revoked", json!({}));
    api::apply(&api::service("revoked-b", "kept", &json!({})));
    let version = view.await_services(1);
    api::delete("/apis/rbac.authorization.k8s.io/v1/namespaces/revoked-b/rolebindings/external-dns:revoked:service");
    let await_refusal = |view: &View| {
        until("a refusal", || {
            view.get("/api/v1/services").body["message"].text().contains("namespaces revoked-b: services is forbidden")
        });
        assert_eq!(view.get("/api/v1/services?watch=true&sendInitialEvents=true").code, 503);
        assert!(http_get(&format!("http://127.0.0.1:{}/readyz", view.probes)).is_err());
    };
    await_refusal(&view);
    api::apply(&api::service("revoked-a", "other", &json!({})));
    until_equal(|| summary(&view.watch(&format!("resourceVersion={version}"))), &["ADDED other"]);
    view.process.restart();
    await_refusal(&view);
    let _operator = Operator::start();
    view.await_services(2);
}

fn clients_end_with_the_clusters_state_whatever_is_cut() {
    let mut view = View::start("chaos", json!({}));
    let sentinel = |state: &str| api::apply(&api::service("chaos-b", "sentinel", &json!({"state": state})));
    sentinel("early");
    view.await_services(1);
    // `kubectl wait` runs a client-go informer.
    let mut informers = ["true", "false"].map(|streaming| {
        let args = [
            "wait",
            "-v=6",
            "-n=chaos-b",
            "service/sentinel",
            "--for=jsonpath={.metadata.labels.state}=done",
            "--timeout=10m",
        ];
        let env = [("KUBECONFIG", view.kubeconfig.as_os_str()), ("KUBE_FEATURE_WatchListClient", streaming.as_ref())];
        let informer = Process::start("kubectl", &args, &env);
        until("the informer to watch", || informer.log().contains("watch=true"));
        assert_eq!(informer.log().contains("sendInitialEvents=true"), streaming == "true");
        informer
    });
    let configs = [watcher::Config::default().page_size(2), watcher::Config::default().streaming_lists()];
    let mirrors = configs.map(|config| {
        let (store, writer) = reflector::store::<Service>();
        let events = reflector(writer, watcher(kube::Api::all(view.client.clone()), config.labels("state").timeout(1)));
        let pause_on_error = async |event: Result<_, _>| {
            tokio::time::sleep(std::time::Duration::from_millis(50 * u64::from(event.is_err()))).await;
        };
        (store, RUNTIME.spawn(events.for_each(pause_on_error)))
    });

    let mut random = fastrand::Rng::with_seed(setting("SEED", 4));
    view.proxy.disturb(15, "/services");
    for step in 0..400 {
        let labels = if random.u8(..4) == 0 { json!({}) } else { json!({"state": step.to_string()}) };
        let service = api::service(
            random.choice(["chaos-a", "chaos-b", "chaos-c"]).unwrap(),
            &format!("s{}", random.u8(..8)),
            &labels,
        );
        match random.u8(..100) {
            _ if step == 200 => api::restart_api_server(|| {}),
            0 => view.process.restart(),
            1..30 => api::delete(&api::path_of(&service)),
            _ => drop(api::apply(&service)),
        }
        harness::pause(15);
        let never_lost = |store: &reflector::Store<Service>| {
            store.is_empty() || store.find(|s| s.metadata.name.as_deref() == Some("sentinel")).is_some()
        };
        assert!(mirrors.iter().all(|(store, _)| never_lost(store)), "step {step}");
    }
    view.proxy.disturb(0, "");
    sentinel("done");

    let state = |objects: Vec<Value>| -> BTreeMap<String, Value> {
        objects
            .iter()
            .map(|object| (object["metadata"]["uid"].text().to_owned(), object["metadata"]["labels"].clone()))
            .collect()
    };
    let truth = state(
        ["chaos-a", "chaos-b"]
            .map(|name| api::list(&format!("/api/v1/namespaces/{name}/services?labelSelector=state")))
            .concat(),
    );
    for (store, task) in mirrors {
        until_equal(|| state(store.state().iter().map(|service| json!(service)).collect()), &truth);
        task.abort();
    }
    let listed = || {
        attempt(
            "kubectl",
            &["--kubeconfig", view.kubeconfig.to_str().unwrap(), "get", "services", "-A", "-l=state", "-o=json"],
            "",
        )
    };
    until_equal(
        || state(serde_json::from_str::<Value>(&listed().stdout).unwrap_or_default()["items"].items().to_vec()),
        &truth,
    );
    assert_eq!(informers.each_mut().map(Process::wait), [0, 0]);
}
