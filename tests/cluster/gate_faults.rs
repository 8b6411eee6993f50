//! The gate with a real external-dns and BIND, under listings that are late or cut short. The simulation has the rest.

use harness::{
    Json, NAMESPACE, api, assert_contains,
    bind_proxy::BindProxy,
    chart::merged,
    dns::{self, Server, await_address, update_zone},
    gate::{addresses, approve, await_no_plan, await_plan, gated, hosts, ingresses_of},
    names::{await_state, command, point, service},
    node,
    operand::{self, V022, install, ownership, publishing, publishing_to},
    process::bash,
    resources::{self, await_reason, confirm, create, edit, status},
    until, until_equal,
};
use serde_json::{Value, json};

use crate::runner::Need::Dialect;

tests![
    late_and_cut_listings_cause_no_wrong_write,
    strangers_records_stay_and_an_undo_harms_none,
    a_collector_that_dies_loses_nothing: [Dialect(V022)],
];

fn history(resource: &str) -> Vec<Value> {
    serde_json::from_str(&command(&format!("history {resource} -o json")).ok()).unwrap()
}

fn address(label: &str) -> String {
    dns::query(&format!("{label}.example.com"), "A")
}

fn late_and_cut_listings_cause_no_wrong_write() {
    const NAME: &str = "late";
    // RFC2136 lists no MX record, so the gate cannot foresee that BIND drops a CNAME beside it.
    let proxy = BindProxy::start("zz-hand A 203.0.113.1\nh20 MX 10 mail.example.net.");
    proxy.set_lag(200);
    install(&json!({}));
    api::namespaces(&[NAME]);
    let paths = hosts(NAME, "example.com", 1..21);
    point(NAME, "zz-kept", "192.0.2.1");
    let safety = json!({"deletionDelaySeconds": 0, "protect": ["zz-kept.example.com"]});
    create(NAME, &gated(publishing_to(&proxy.provider, &ingresses_of(&[NAME])), &safety));
    await_state(NAME, "zz-kept.example.com", "ingress/late/zz-kept", "Published");

    point(NAME, "zz-kept", "192.0.2.2");
    point(NAME, "zz-hand", "192.0.2.2");
    let plan = await_plan(NAME, "Protected", 1);
    // The zz names come last in a transfer.
    proxy.cut_next_transfer(38);
    point(NAME, "fresh", "192.0.2.3");
    await_state(NAME, "fresh.example.com", "ingress/late/fresh", "Published");
    await_state(NAME, "zz-hand.example.com", "ingress/late/zz-hand", "Unowned");
    assert!(proxy.has_cut());
    assert_eq!(
        [address("zz-kept"), address("zz-hand"), await_plan(NAME, "Protected", 1)],
        ["192.0.2.1", "203.0.113.1", &plan]
    );
    point(NAME, "zz-kept", "192.0.2.1");
    await_no_plan(NAME);

    point(NAME, "h20", "lb.example.net");
    until("the replacement", || !proxy.server.deletions("h20").is_empty());
    await_address("h20", "192.0.2.20");

    // 30% of 22 records is 6.
    for (three, left) in paths.chunks(3).zip([17, 14, 14, 14, 14, 14]) {
        three.iter().for_each(|path| api::delete(path));
        until_equal(addresses, &left);
    }
    let plan = await_plan(NAME, "TooManyDeletions", 12);
    until("the read-back", || history(NAME).iter().all(|entry| entry["result"] != "Unconfirmed"));
    assert_contains(&command(&format!("approve {NAME} {plan}")).ok(), "12 deleted.\n");
    assert_eq!((addresses(), &status(NAME)["plan"]["reason"] == "RecordsLost"), (2, false));

    proxy.cut_next_transfer(0);
    confirm(NAME, "safety.purge=true");
    edit(NAME, &json!({"safety": {"purge": true}}));
    await_reason(NAME, "Purged", "Purged");
    let kept = dns::records().into_iter().filter(|line| !line.contains("zz-kept"));
    assert_eq!(kept.collect::<Vec<_>>(), ["h20 MX 10 mail.example.net.", "zz-hand A 203.0.113.1"]);
}

fn strangers_records_stay_and_an_undo_harms_none() {
    const NAME: &str = "strangers";
    let text = ownership(NAME, "ingress/strangers/theirs");
    let stranger = |label: &str| format!("{label} A 203.0.113.1\nexternal-dns-a-{label} TXT {text}\n");
    let server = Server::bind_holding(&(stranger("theirs") + &stranger("by-hand")));
    install(&json!({}));
    api::namespaces(&[NAME, "neighbour"]);
    point(NAME, "theirs", "192.0.2.1");
    let [shop, gone] = ["shop", "gone"].map(|label| point(NAME, label, "192.0.2.1"));
    let spec = publishing(&server, &ingresses_of(&[NAME, "neighbour"]));
    create(NAME, &gated(spec, &json!({"deletionDelaySeconds": 20})));
    await_plan(NAME, "FirstContact", 2);
    await_address("shop", "192.0.2.1");

    point(NAME, "shop", "lb.example.net");
    until("the entry", || {
        history(NAME)
            .first()
            .is_some_and(|entry| entry["result"] == "Applied" && entry["changes"][0]["type"] == "CNAME")
    });
    assert_contains(&command(&format!("undo {NAME} {}", history(NAME)[0]["id"].text())).ok(), "1 updated");
    assert_eq!(address("shop"), "192.0.2.1");

    api::delete(&shop);
    api::delete(&gone);
    until("the deletion to wait", || command(&format!("plan {NAME}")).stdout.contains("Waiting out a delay"));
    point(NAME, "shop", "lb.example.net");
    await_address("gone", "");
    point("neighbour", "gone", "192.0.2.7");
    await_address("gone", "192.0.2.7");
    until("the read-back", || history(NAME).iter().all(|entry| entry["result"] != "Unconfirmed"));
    let deletion = history(NAME).into_iter().find(|entry| entry["changes"][0]["action"] == "Delete").unwrap();
    let refused = command(&format!("undo {NAME} {}", deletion["id"].text()));
    assert_contains(&refused.stderr, "has changed since: gone.example.com");
    assert_eq!((refused.code, status(NAME)["pins"]["examples"].clone()), (2, json!(["shop.example.com"])));
    assert_eq!(
        ["shop", "gone", "theirs", "by-hand"].map(address),
        ["192.0.2.1", "192.0.2.7", "203.0.113.1", "203.0.113.1"]
    );

    // A copy of the ledger from before an approval does not bring its plan back.
    let ledger = format!(
        "--namespace {NAMESPACE} -l externaldns.olm.openshift.io/journal=ledger,app.kubernetes.io/instance={NAME}"
    );
    let mut copy: Value = serde_json::from_str(&bash(&format!("kubectl get configmaps {ledger} -o json"))).unwrap();
    approve(NAME, &await_plan(NAME, "FirstContact", 2));
    await_address("by-hand", "");
    // Until it is read back, the approved deletion would be tried again.
    until("the read-back", || history(NAME).iter().all(|entry| entry["result"] != "Unconfirmed"));
    update_zone(&format!(
        "update add by-hand.example.com 60 A 203.0.113.1\nupdate add external-dns-a-by-hand.example.com 60 TXT {text}"
    ));
    let copy = copy["items"][0].take();
    let content = json!({"binaryData": copy["binaryData"]});
    api::patch(&api::own("configmaps", copy["metadata"]["name"].text()), &content);
    node::kill(NAME, "view");
    await_plan(NAME, "FirstContact", 1);
    assert_eq!(address("by-hand"), "203.0.113.1");
}

fn a_collector_that_dies_loses_nothing() {
    const NAME: &str = "dying";
    let server = Server::bind();
    install(&json!({}));
    api::namespaces(&[NAME]);
    let classed = json!({"spec": {"loadBalancerClass": "example.com/public"}});
    let kept = api::path_of(&api::apply(&merged(service(NAME, "kept", &[("target", "192.0.2.1")]), &classed)));
    // The view cannot foresee this, as JSON has no nil pointers.
    let template = "{{.Name}}{{if .Spec.SessionAffinityConfig.ClientIP}}{{end}}.example.com";
    let sticky = json!({"spec": {"sessionAffinity": "ClientIP"}});
    api::patch(&kept, &sticky);
    let source = json!({"type": "Service", "service": {"serviceType": ["LoadBalancer"]}, "namespaces": [NAME], "hostnameAnnotation": "Allow", "fqdnTemplate": [template]});
    create(NAME, &gated(operand::publishing(&server, &source), &json!({"deletionDelaySeconds": 0})));
    await_address("kept", "192.0.2.1");
    let serial = dns::serial();

    let fatal = api::path_of(&api::apply(&service(NAME, "fatal", &[("target", "192.0.2.2")])));
    resources::await_cause(NAME, "Ready", "OperandCrashing", "nil pointer");
    assert_contains(resources::condition(&status(NAME), "Synced")["message"].text(), "nil pointer");
    assert_eq!((address("kept"), dns::serial()), ("192.0.2.1".into(), serial));
    api::patch(&fatal, &sticky);
    await_address("fatal", "192.0.2.2");
    await_reason(NAME, "Ready", "Running");
    assert_eq!(server.deletions(""), [""; 0]);
}
