//! The gate with several zones, and with a provider that is slow, failing or rate-limited.

use harness::{
    Json, NAMESPACE, api, assert_contains,
    chart::merged,
    gate::{approve, await_no_plan, await_plan, gated, hosts, ingresses_of},
    node,
    operand::{self, V022, install},
    process::bash,
    resources::{self, await_reason, confirm, create, edit},
    route53::Route53,
    stand_ins, until, until_equal,
    valve::{Flow, Valve},
};
use serde_json::{Value, json};

use crate::runner::Need::{Dialect, Program};

tests![
    turning_the_gate_on_and_off_changes_no_record: [Dialect(V022), Program("moto_server")],
    a_batch_survives_a_bad_provider_and_any_death: [Dialect(V022), Program("moto_server")],
];

const JOURNAL: &str = "externaldns.olm.openshift.io/journal";

fn journal(resource: &str) -> String {
    let pages = format!("-n {NAMESPACE} -l {JOURNAL}=page,app.kubernetes.io/instance={resource}");
    bash(&format!(
        r"kubectl get configmaps {pages} -o jsonpath='{{.items[*].binaryData.content\.json\.gz}}' | base64 -d | gunzip"
    ))
}

/// The spec, with the emulator behind a valve.
fn through_valve(route53: &Route53, source: &Value) -> (Value, Valve) {
    let mut spec = route53.publishing(source);
    let valve = Valve::before(spec["workload"]["env"][0]["value"].text());
    spec["workload"]["env"][0]["value"] = valve.url.clone().into();
    (spec, valve)
}

fn turning_the_gate_on_and_off_changes_no_record() {
    const NAME: &str = "weights";
    let route53 = Route53::start();
    let zones = ["one", "two"].map(|name| route53.create_zone(&format!("{name}.test")));
    install(&json!({}));
    api::namespaces(&[NAME]);
    let weighted = |name: &str, weight: &str| {
        let mut ingress = operand::ingress(NAME, name, &format!("{name}.two.test"), "lb-1.us-east-1.elb.amazonaws.com");
        let annotations = &mut ingress["metadata"]["annotations"];
        annotations["external-dns.alpha.kubernetes.io/set-identifier"] = "blue".into();
        annotations["external-dns.alpha.kubernetes.io/aws-weight"] = weight.into();
        api::apply(&ingress);
    };
    weighted("weighted", "37");
    let paths = [hosts(NAME, "one.test", 1..6), hosts(NAME, "two.test", 6..11)].concat();
    let source = json!({"type": "Ingress", "additionalTypes": ["CRD"], "hostnameAnnotation": "Allow"});
    stand_ins::serve_sources();
    let (spec, valve) = through_valve(&route53, &source);
    create(
        NAME,
        &merged(
            spec,
            &json!({"zones": zones, "domains": [{"filterType": "Include", "matchType": "Pattern", "pattern": "test$"}]}),
        ),
    );
    let counts = || zones.each_ref().map(|zone| route53.records(zone).len());
    until_equal(counts, &[10, 14]);
    operand::await_sync(NAME);
    let writes = valve.writes();

    // Until `pods` are all that run, no pod of the other kind may exist beside one of them.
    let await_turn = |is_gated: bool, pods: usize| {
        until("the new pods", || {
            let mut alive = node::pods(NAME);
            alive.retain(|pod| pod["status"]["phase"] != "Succeeded" && pod["status"]["phase"] != "Failed");
            let kinds: Vec<bool> = alive.iter().map(|pod| pod["spec"]["initContainers"].is_array()).collect();
            assert!(kinds.windows(2).all(|pair| pair[0] == pair[1]), "two writers overlap");
            kinds == vec![is_gated; pods]
        });
        await_reason(NAME, "Ready", "Running");
    };
    edit(NAME, &gated(json!({}), &json!({"deletionDelaySeconds": 600})));
    await_turn(true, 2);
    harness::pause(3000);
    assert_eq!((valve.writes(), resources::status(NAME)["plan"].clone()), (writes, Value::Null));
    weighted("second", "73");
    until("the weight", || route53.listing(&zones[1]).contains("<Weight>73</Weight>"));
    let options = json!([{"name": "aws/weight", "value": "11"}]);
    let record = json!({"dnsName": "crd.two.test", "recordType": "A", "targets": ["192.0.2.1"], "setIdentifier": "a", "providerSpecific": options});
    let endpoint = api::apply(&stand_ins::DNS_ENDPOINT.object(NAME, "crd", &json!({"spec": {"endpoints": [record]}})));
    until("the DNSEndpoint's weight", || route53.listing(&zones[1]).contains("<Weight>11</Weight>"));
    let stored = || api::get(&api::path_of(&endpoint)).unwrap();
    until_equal(|| stored()["status"]["observedGeneration"].clone(), &json!(1));
    assert_eq!(stored()["spec"], endpoint["spec"]);

    paths.iter().for_each(|path| api::delete(path));
    let id = await_plan(NAME, "TooManyDeletions", 10);
    assert_eq!(counts(), [10, 20]);
    approve(NAME, &id);
    until_equal(counts, &[0, 10]);
    await_no_plan(NAME);

    let writes = valve.writes();
    confirm(NAME, "safety=off");
    edit(NAME, &json!({"safety": {"enabled": false}}));
    await_turn(false, 1);
    operand::await_sync(NAME);
    assert_eq!(valve.writes(), writes);
}

fn a_batch_survives_a_bad_provider_and_any_death() {
    const NAME: &str = "batches";
    let route53 = Route53::start();
    let zone = route53.create_zone("batch.test");
    install(&json!({}));
    api::namespaces(&[NAME]);
    let paths = hosts(NAME, "batch.test", 1..11);
    let (spec, valve) = through_valve(&route53, &ingresses_of(&[NAME]));
    create(NAME, &gated(spec, &json!({"deletionDelaySeconds": 0, "maxDeletions": 6})));
    let records = || route53.records(&zone).len() / 2;
    until_equal(records, &10);

    let pod = || node::pods(NAME).into_iter().find(|pod| pod["metadata"]["deletionTimestamp"].is_null()).unwrap();
    let deaths: [&dyn Fn(); 5] = [
        &|| node::kill(NAME, "external-dns"),
        &|| node::kill(NAME, "provider"),
        &|| node::kill(NAME, "view"),
        &|| {
            api::delete(&api::own("pods", pod()["metadata"]["name"].text()));
            api::delete(&api::own("pods", node::pods(NAMESPACE)[0]["metadata"]["name"].text()));
        },
        &|| {
            api::restart_api_server(|| {
                valve.set(Flow::Open);
                harness::pause(2000);
            });
        },
    ];
    for ((path, die), left) in paths.iter().zip(deaths).zip((0..10).rev()) {
        let writes = valve.writes();
        valve.set(Flow::WritesStall);
        api::delete(path);
        until("a batch to be under way", || valve.writes() > writes);
        assert_contains(
            &journal(NAME),
            &format!(r#""result":"Unconfirmed","changes":[{{"before":[{{"dnsName":"h{}."#, 10 - left),
        );
        die();
        valve.set(Flow::Open);
        until_equal(records, &left);
    }
    await_reason(NAME, "Ready", "Running");

    valve.set(Flow::WritesThrottled);
    api::delete(&paths[5]);
    resources::await_cause(NAME, "Synced", "SyncFailing", "takes no writes");
    valve.set(Flow::AllDenied);
    until("the provider's own words", || {
        resources::condition(&resources::status(NAME), "Ready")["message"].text().contains("AccessDenied")
    });
    valve.set(Flow::Open);
    until_equal(records, &4);
    await_reason(NAME, "Ready", "Running");

    // Six deletions were made, each counted once however often it was tried.
    api::delete(&paths[6]);
    let id = await_plan(NAME, "TooManyDeletions", 1);
    bash(&format!(
        r#"kubectl get configmaps -n {NAMESPACE} -l {JOURNAL}=ledger -o name | xargs kubectl patch -n {NAMESPACE} -p '{{"data":{{"version":"2"}}}}'"#
    ));
    approve(NAME, &id);
    resources::await_cause(NAME, "Ready", "SyncFailing", "nothing is written without the journal");
    assert_eq!(records(), 4);
}
