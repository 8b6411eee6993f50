//! Ordinary accidents, with a real external-dns behind the gate, and BIND.

use harness::{
    Json, NAMESPACE, api, assert_contains,
    chart::merged,
    dns::{self, Server, await_address, update_zone},
    gate::{addresses, approve, await_no_plan, await_plan, gated, hosts, ingresses_of},
    names::{await_state, command},
    node,
    operand::{self, install, publishing},
    process::{bash, shell},
    resources::{self, await_reason, confirm, create, edit, try_edit},
    until, until_equal,
};
use serde_json::{Value, json};

tests![
    each_accident_is_held_and_ends_with_its_cause,
    limits_approvals_and_purge,
    a_listing_that_cannot_be_true_writes_nothing,
    a_move_from_the_helm_chart_is_held,
    power_dns_takes_a_dry_run_and_a_hold,
];

/// Its name, why it is held, the deletions that it causes, how it happens and how it is put right.
type Accident<'a> = (&'a str, &'a str, u64, &'a dyn Fn(), &'a dyn Fn());

fn each_accident_is_held_and_ends_with_its_cause() {
    const NAME: &str = "accidents";
    let server = Server::bind();
    install(&json!({}));
    let public = json!({"dns": "accidents"});
    ["acc-main", "acc-other"].iter().for_each(|name| api::namespace(name, &public));
    let paths = hosts("acc-main", "example.com", 1..9);
    let status = json!({"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.99"}]}}});
    let mut balanced = operand::ingress("acc-main", "h9", "h9.example.com", "");
    balanced["metadata"]["annotations"] = json!({});
    let balanced = format!("{}/status", api::path_of(&api::apply(&balanced)));
    api::patch(&balanced, &status);
    let source =
        json!({"type": "Ingress", "namespaceSelector": {"matchLabels": public}, "hostnameAnnotation": "Allow"});
    let plain = publishing(&server, &source);
    create(NAME, &plain);
    until_equal(addresses, &9);
    let serial = dns::serial();

    let safety = json!({"deletionDelaySeconds": 8});
    edit(NAME, &gated(json!({}), &safety));
    await_reason(NAME, "Ready", "Running");
    let ledger = || {
        api::list(&format!(
            "{}?labelSelector=externaldns.olm.openshift.io/journal%3Dledger",
            api::own("configmaps", "")
        ))
    };
    let report = || {
        let text = ledger()
            .first()
            .map(|found| found["metadata"]["annotations"]["externaldns.olm.openshift.io/report"].clone());
        serde_json::from_str::<Value>(text.unwrap_or_default().as_str().unwrap_or("{}")).unwrap()
    };
    until("the first plan", || report()["planned"] == true);

    let filter = |filter: Value| drop(edit(NAME, &json!({"source": {"labelFilter": filter}})));
    let accidents: [Accident<'_>; 4] = [
        ("a prune", "TooManyDeletions", 8, &|| paths.iter().for_each(|path| api::delete(path)), &|| {
            drop(hosts("acc-main", "example.com", 1..9));
        }),
        ("a typo in a filter", "ResourceEdited", 9, &|| filter(json!({"matchLabels": {"tpyo": "x"}})), &|| {
            filter(Value::Null);
        }),
        ("a label taken off", "ResourceEdited", 9, &|| api::namespace("acc-main", &json!({})), &|| {
            api::namespace("acc-main", &public);
        }),
        (
            "annotations under another prefix",
            "AddressLost",
            8,
            &|| drop(shell("kubectl annotate ingress -n acc-main --all external-dns.alpha.kubernetes.io/target-")),
            &|| drop(hosts("acc-main", "example.com", 1..9)),
        ),
    ];
    for (accident, reason, deletions, happen, put_right) in accidents {
        happen();
        await_plan(NAME, reason, deletions);
        assert_contains(&await_reason(NAME, "ChangesHeld", reason), "approve accidents");
        await_reason(NAME, "Ready", "Running");
        put_right();
        await_no_plan(NAME);
        assert_eq!((addresses(), dns::serial()), (9, serial), "after {accident}");
    }

    api::patch(&balanced, &json!({"status": {"loadBalancer": {"ingress": null}}}));
    await_plan(NAME, "AddressLost", 1);
    assert_contains(&command("why h9.example.com").stdout, "the object lost its address");
    api::patch(&balanced, &status);
    await_no_plan(NAME);

    // A restore in which the resource comes before its Ingresses, and has lost the settings that found them.
    api::delete(&resources::path(NAME));
    paths[..2].iter().for_each(|path| api::delete(path));
    create(NAME, &gated(plain, &json!({"deletionDelaySeconds": 0})));
    await_plan(NAME, "FirstContact", 2);

    let off = json!({"safety": {"enabled": false}});
    try_edit(NAME, &off).refuses("spec.safety", "confirm: \"safety=off\"");
    confirm(NAME, "safety=off");
    edit(NAME, &off);
    assert_contains(&await_reason(NAME, "Ready", "ChangesPending"), "put their objects back or approve the plan");
    assert_eq!(command(&format!("plan {NAME}")).code, 1);
    hosts("acc-main", "example.com", 1..3);
    until("the journal to go", || ledger().is_empty());
    operand::await_sync(NAME);
    assert_eq!((addresses(), dns::serial()), (9, serial));
}

fn limits_approvals_and_purge() {
    const NAME: &str = "limits";
    let server = Server::bind();
    install(&json!({}));
    api::namespaces(&[NAME]);
    let paths = hosts(NAME, "example.com", 1..13);
    let spec = merged(publishing(&server, &ingresses_of(&[NAME])), &json!({"extraArgs": []}));
    create(NAME, &gated(spec, &json!({"deletionDelaySeconds": 2, "protect": ["H12.example.com."]})));
    until_equal(addresses, &12);

    let as_gate = format!("-n {NAMESPACE} --as system:serviceaccount:{NAMESPACE}:external-dns-{NAME}");
    for forbidden in ["patch configmap/kube-root-ca.crt", "create configmaps", "get secrets", "list configmaps"] {
        assert_eq!(bash(&format!("kubectl auth can-i {forbidden} {as_gate} || true")).trim(), "no");
    }

    // Spread over many syncs, deletions still add up.
    for (path, left) in paths.iter().zip([11, 10, 9]) {
        api::delete(path);
        until_equal(addresses, &left);
    }
    api::delete(&paths[3]);
    let first = await_plan(NAME, "TooManyDeletions", 1);
    api::delete(&paths[4]);
    let second = await_plan(NAME, "TooManyDeletions", 2);
    assert_ne!(first, second);
    let counts = || {
        let metrics = node::operator_metrics();
        let series = metrics.lines().filter_map(|line| line.strip_prefix("external_dns_operator_"));
        let series = series.filter(|line| line.starts_with("changes_") || line.starts_with("records_"));
        series.map(String::from).collect::<Vec<_>>()
    };
    let expected = [
        r#"changes_applied_total{name="limits",action="create"} 12"#,
        r#"changes_applied_total{name="limits",action="update"} 0"#,
        r#"changes_applied_total{name="limits",action="delete"} 3"#,
        r#"changes_waiting{name="limits"} 0"#,
        r#"changes_held{name="limits"} 2"#,
        r#"records_wanted{name="limits"} 7"#,
        r#"records_published{name="limits"} 7"#,
    ];
    until_equal(counts, &expected);

    let pod = || node::pods(NAME).into_iter().find(|pod| pod["metadata"]["deletionTimestamp"].is_null()).unwrap();
    let assert_held = |after: &str, label: u8| {
        hosts(NAME, "example.com", label..label + 1);
        await_address(&format!("h{label}"), &format!("192.0.2.{label}"));
        assert_eq!(await_plan(NAME, "TooManyDeletions", 2), second, "after {after}");
        assert_eq!([server.deletions("h4"), server.deletions("h5")].concat(), [""; 0], "after {after}");
    };
    for (label, container) in (20..).zip(["provider", "view"]) {
        node::kill(NAME, container);
        assert_held("a sidecar's death", label);
    }
    api::delete(&api::own("pods", pod()["metadata"]["name"].text()));
    api::delete(&api::own("pods", node::pods(NAMESPACE)[0]["metadata"]["name"].text()));
    assert_held("new pods", 22);
    node::kill(NAME, "external-dns");
    api::restart_api_server(|| harness::pause(2000));
    assert_held("the API server's death", 23);
    resources::await_admission();
    let before = pod()["metadata"]["uid"].clone();
    edit(NAME, &json!({"safety": {"maxDeletions": "100%"}}));
    until("the new limit", || node::pods(NAME).iter().all(|pod| pod["metadata"]["uid"] != before));
    assert_held("a looser limit", 24);

    approve(NAME, &first);
    await_address("h4", "");
    assert_eq!(
        (await_plan(NAME, "TooManyDeletions", 1), dns::query("h5.example.com", "A")),
        (second.clone(), "192.0.2.5".into())
    );
    approve(NAME, &second);
    await_address("h5", "");

    // BIND would drop a CNAME beside a record made by hand, so the live address stays.
    update_zone("update add h6.example.com 60 TXT by-hand");
    api::apply(&operand::ingress(NAME, "h6", "h6.example.com", "lb.example.net"));
    await_state(NAME, "h6.example.com", "ingress/limits/h6", "Unowned");
    assert_eq!(server.deletions("h6"), [""; 0]);
    api::apply(&operand::ingress(NAME, "h7", "h7.example.com", "lb.example.net"));
    until_equal(|| dns::query("h7.example.com", "CNAME"), &"lb.example.net.");

    api::apply(&operand::ingress(NAME, "h12", "h12.example.com", "192.0.2.112"));
    await_plan(NAME, "Protected", 1);
    try_edit(NAME, &json!({"safety": {"purge": true}})).refuses("spec.safety.purge", "safety.purge=true");
    confirm(NAME, "safety.purge=true");
    edit(NAME, &json!({"safety": {"purge": true}}));
    await_reason(NAME, "Purged", "Purged");
    let others: Vec<String> = dns::records().into_iter().filter(|line| !line.contains("h12 ")).collect();
    assert_eq!(others, [r#"h6 TXT "by-hand""#]);
    assert_eq!((addresses(), dns::query("h12.example.com", "A")), (1, "192.0.2.12".into()));
    edit(NAME, &json!({"safety": {"purge": null}}));
    try_edit(NAME, &json!({"safety": {"purge": true}})).refuses("spec.safety.purge", "its confirmation has been used");
}

fn a_listing_that_cannot_be_true_writes_nothing() {
    const NAME: &str = "untrue";
    let mut server = Server::bind_refusing_transfers("h1 A 198.51.100.1");
    install(&json!({}));
    api::namespaces(&[NAME]);
    hosts(NAME, "example.com", 1..7);
    create(NAME, &gated(publishing(&server, &ingresses_of(&[NAME])), &json!({"deletionDelaySeconds": 600})));
    assert_contains(&await_reason(NAME, "Ready", "ZoneNotListed"), "nothing is written");
    assert_eq!(dns::serial(), 1);
    server.allow_transfers();
    until_equal(addresses, &5);
    assert_eq!(dns::query("h1.example.com", "A"), "198.51.100.1");
    await_reason(NAME, "Ready", "Running");

    // The gate's last listing is from before this record.
    update_zone("update add h8.example.com 60 A 198.51.100.8");
    hosts(NAME, "example.com", 8..10);
    await_address("h9", "192.0.2.9");
    assert_eq!(dns::query("h8.example.com", "A"), "198.51.100.8");

    await_state(NAME, "h9.example.com", "ingress/untrue/h9", "Published");
    let wipe =
        dns::records().into_iter().map(|line| format!("update delete {}.example.com", line.split(' ').next().unwrap()));
    update_zone(&wipe.collect::<Vec<_>>().join("\n"));
    hosts(NAME, "example.com", 10..11);
    assert_contains(&await_reason(NAME, "Ready", "RecordsLost"), "0 of the 6 records");
    assert_eq!(dns::records(), [""; 0]);
    approve(NAME, &await_plan(NAME, "RecordsLost", 6));
    until_equal(addresses, &9);
    await_reason(NAME, "Ready", "Running");
}

/// The chart read hostname annotations, and this resource does not.
fn a_move_from_the_helm_chart_is_held() {
    let owner = r#""heritage=external-dns,external-dns/owner=default""#;
    let server = Server::bind_holding(&format!("mqtt A 192.0.2.1\na-mqtt TXT {owner}"));
    install(&json!({}));
    api::namespaces(&["moved"]);
    let mut ingress = operand::ingress("moved", "mqtt", "mqtt.example.org", "192.0.2.1");
    ingress["metadata"]["annotations"]["external-dns.kubernetes.io/hostname"] = "mqtt.example.com".into();
    api::apply(&ingress);
    let spec = publishing(&server, &json!({"type": "Ingress", "namespaces": ["moved"]}));
    let spec = merged(spec, &json!({"registry": {"ownerID": "default", "txtPrefix": ""}}));
    create("moved", &gated(spec, &json!({"deletionDelaySeconds": 0})));
    await_plan("moved", "FirstContact", 1);
    assert_eq!(dns::query("mqtt.example.com", "A"), "192.0.2.1");
}

fn power_dns_takes_a_dry_run_and_a_hold() {
    const NAME: &str = "power";
    let server = Server::power_dns();
    install(&json!({}));
    api::namespaces(&[NAME]);
    let paths = hosts(NAME, "example.com", 1..3);
    let spec = merged(publishing(&server, &ingresses_of(&[NAME])), &json!({"dryRun": true}));
    create(NAME, &gated(spec, &json!({"maxDeletions": 0})));
    approve(NAME, &await_plan(NAME, "DryRun", 2));
    harness::pause(3000);
    assert_eq!(dns::query("h1.example.com", "A"), "");
    edit(NAME, &json!({"dryRun": false}));
    await_address("h1", "192.0.2.1");
    harness::pause(3000);
    api::delete(&paths[0]);
    approve(NAME, &await_plan(NAME, "TooManyDeletions", 1));
    await_address("h1", "");
}
