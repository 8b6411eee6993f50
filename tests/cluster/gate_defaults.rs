//! A resource that says nothing of safety, with a real external-dns and BIND: what it holds, and what it lets pass.

use harness::{
    Json, api, assert_contains,
    chart::merged,
    dns::{self, Server, await_address},
    gate::{addresses, await_no_plan, await_plan, hosts},
    names::{PREFIX, await_state, command, point},
    node::{self, HOST},
    operand::{V022, ingress, install},
    process::shell,
    resources::{self, CONFIRM, await_reason, create, edit, status},
    until, until_equal,
};
use serde_json::{Value, json};

use crate::runner::Need::Dialect;

tests![the_shortest_resource_keeps_its_zone_and_recovers, ordinary_changes_ask_for_no_approval: [Dialect(V022)]];

fn address(name: &str) -> String {
    dns::query(name, "A")
}

fn the_shortest_resource_keeps_its_zone_and_recovers() {
    const NAME: &str = "shortest";
    let server = Server::bind();
    install(&json!({}));
    api::namespaces(&["short-a", "short-b"]);
    let paths = [hosts("short-a", "example.com", 1..11), hosts("short-b", "example.com", 11..21)].concat();
    let odd = ["example.com".to_owned(), format!("{}.example.com", "x".repeat(60)), "*.apps.example.com".into()];
    let point_odd = |target: &str| {
        odd.iter()
            .zip(["apex", "long", "wild"])
            .map(|(host, name)| api::apply(&ingress("short-a", name, host, target)))
            .collect::<Vec<_>>()
    };
    point_odd("192.0.2.101");
    let source = json!({"type": "Ingress", "namespaces": ["short-a", "short-b"]});
    let spec = json!({"provider": server.provider, "source": source, "safety": null});
    assert_eq!(create(NAME, &spec)["spec"]["safety"], Value::Null);
    until_equal(addresses, &20);
    assert_eq!(shell(&format!("dig +noall +answer @{HOST} h1.example.com")).split_whitespace().nth(1), Some("300"));
    await_reason(NAME, "RecordsPublished", "Published");
    let serial = dns::serial();

    let hide_two = json!({"matchExpressions": [{"key": "typo", "operator": "DoesNotExist"}]});
    for path in &paths[..2] {
        api::patch(path, &json!({"metadata": {"labels": {"typo": "x"}}}));
    }
    edit(NAME, &json!({"source": {"labelFilter": hide_two}}));
    await_plan(NAME, "ResourceEdited", 2);
    assert_contains(
        &command(&format!("plan {NAME}")).stdout,
        "ingress/short-a/h1  the ExternalDNS or its operand changed",
    );
    edit(NAME, &json!({"source": {"labelFilter": null}}));
    await_no_plan(NAME);

    (11..21).for_each(|n| drop(point("short-b", &format!("h{n}"), "10.0.0.7")));
    await_plan(NAME, "TooManyDeletions", 10);
    assert_contains(&command("why h11.example.com").stdout, "its addresses turn from public to private");
    assert_eq!(dns::serial(), serial);

    // The cluster is lost, and comes back from Git with new addresses.
    shell(&format!("kubectl delete externaldns {NAME} --cascade=foreground"));
    (11..21).for_each(|n| drop(point("short-b", &format!("h{n}"), "198.51.100.7")));
    let objects = point_odd("192.0.2.102");
    api::delete(&paths[0]);
    let protected = merged(spec, &json!({"safety": {"protect": ["h2.example.com"]}}));
    let takeover = json!({"metadata": {"annotations": {CONFIRM: format!("takeover=external-dns-{NAME}")}}});
    api::apply(&merged(resources::resource(NAME, &protected), &takeover));
    await_address("h20", "198.51.100.7");
    until_equal(|| odd.each_ref().map(|host| address(&host.replace('*', "any"))), &["192.0.2.102"; 3]);
    await_plan(NAME, "FirstContact", 1);
    await_reason(NAME, "Ready", "Running");

    paths[1..].iter().cloned().chain(objects.iter().map(api::path_of)).for_each(|path| api::delete(&path));
    let id = await_plan(NAME, "FirstContact", 23);
    let approve = |part: &str| command(&format!("approve {NAME} {id} {part}"));
    assert_contains(&approve("h99.example.com").stderr, r#"the plan has no change of "h99.example.com""#);
    assert_contains(&approve("-n short-b").ok(), "10 deleted");
    assert_contains(&approve("Example.COM. h2.example.com").ok(), "1 deleted");
    assert_eq!((addresses(), address("example.com")), (10, String::new()));
    assert_contains(&approve("").ok(), "11 deleted");
    assert_ne!(await_plan(NAME, "Protected", 1), id);
    assert!(dns::records().iter().all(|line| line.contains("h2 ")) && addresses() == 1, "{:?}", dns::records());
}

fn ordinary_changes_ask_for_no_approval() {
    const NAME: &str = "ordinary";
    let server = Server::bind();
    install(&json!({}));
    let chosen = json!({"dns": NAME});
    ["pr-1", "pr-2"].iter().for_each(|name| api::namespace(name, &chosen));
    hosts("pr-1", "preview.example.com", 1..9);
    hosts("pr-2", "preview.example.com", 9..17);
    let slice = headless_service("pr-1", 6);
    let source = json!({
        "type": "Ingress", "additionalTypes": ["Service"], "service": {"serviceType": ["ClusterIP"]},
        "namespaceSelector": {"matchLabels": chosen}, "hostnameAnnotation": "Allow",
    });
    let safety = json!({"deletionDelaySeconds": 1, "transient": ["*.preview.example.com"]});
    create(NAME, &json!({"provider": server.provider, "source": source, "safety": safety}));
    await_state(NAME, "db-5.db.example.com", "service/pr-1/db", "Published");
    until_equal(addresses, &16);

    api::patch(&slice, &json!({"endpoints": []}));
    until("the pods' names to go", || dns::records().iter().all(|line| !line.contains("db")));
    let history = || command(&format!("history {NAME}")).ok();
    assert_contains(&history(), "its nodes or pods have gone");

    // A namespace that is deleted takes its one lasting name along, and the last one leaves the gate running.
    point("pr-2", "lasting", "192.0.2.1");
    await_state(NAME, "lasting.example.com", "ingress/pr-2/lasting", "Published");
    let run = node::run_of(NAME);
    shell("kubectl delete namespace pr-1 pr-2 --wait=false");
    until_equal(dns::records, &[""; 0]);
    await_reason(NAME, "Ready", "NoNamespaces");
    api::namespace("pr-3", &chosen);
    point("pr-3", "next.preview", "192.0.2.1");
    await_address("next.preview", "192.0.2.1");
    let events = api::list(&format!("/api/v1/namespaces/default/events?fieldSelector=involvedObject.name%3D{NAME}"));
    assert!(events.iter().all(|event| !event["message"].text().contains("approval")), "{events:?}");
    assert_eq!((status(NAME)["plan"].take(), node::run_of(NAME)), (Value::Null, run));
}

/// With pods that no node runs. Returns the path of its EndpointSlice.
fn headless_service(namespace: &str, pods: u8) -> String {
    let service = json!({"metadata": {"annotations": {format!("{PREFIX}hostname"): "db.example.com"}}, "spec": {"clusterIP": "None"}});
    api::apply(&merged(api::service(namespace, "db", &json!({})), &service));
    until("the ServiceAccount", || {
        api::get(&format!("/api/v1/namespaces/{namespace}/serviceaccounts/default")).is_some()
    });
    let endpoint = |n: u8| {
        let name = format!("db-{n}");
        let spec =
            json!({"hostname": name, "nodeSelector": {"no": "node"}, "containers": [{"name": "db", "image": "db"}]});
        api::apply(
            &json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": namespace, "name": name}, "spec": spec}),
        );
        let pod = json!({"kind": "Pod", "namespace": namespace, "name": name});
        json!({"addresses": [format!("192.0.2.{}", 200 + n)], "conditions": {"ready": true}, "targetRef": pod})
    };
    api::path_of(&api::apply(&json!({
        "apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "addressType": "IPv4",
        "metadata": {"namespace": namespace, "name": "db", "labels": {"kubernetes.io/service-name": "db"}},
        "endpoints": (0..pods).map(endpoint).collect::<Value>(),
    })))
}
