//! `plan`, `approve`, `history` and `undo`, against a real external-dns.

use std::process::{Command, Stdio};

use harness::{
    Json, NAMESPACE, api, assert_contains,
    chart::merged,
    dns::{self, Server, await_address},
    eventually,
    names::command,
    node,
    operand::{V022, ingress, install},
    process::{Output, Process, attempt, json_of, run, shell},
    resources::{self, CONFIRM},
    route53::Route53,
    until, until_equal,
};
use serde_json::{Value, json};

use crate::runner::Need::{Dialect, Program};

tests![
    a_hold_is_read_approved_and_undone,
    a_preview_writes_nothing_and_leaves_nothing,
    two_zones_answer_as_one: [Dialect(V022), Program("moto_server")],
];

/// It fails with one line, which has this in it.
#[track_caller]
fn assert_refused(output: &Output, fix: &str) {
    assert_eq!((output.code, output.stdout.as_str(), output.stderr.lines().count()), (2, "", 1), "{output:?}");
    assert_contains(&output.stderr, fix);
}

fn spec(server: &Server, namespace: &str, changes: &Value) -> Value {
    merged(json!({"provider": server.provider, "source": {"type": "Ingress", "namespaces": [namespace]}}), changes)
}

fn publish(namespace: &str, label: &str, address: &str) {
    api::apply(&ingress(namespace, label, &format!("{label}.example.com"), address));
}

fn withdraw(namespace: &str, label: &str) {
    api::delete(&api::path_of(&ingress(namespace, label, "", "")));
}

fn address(label: &str) -> String {
    dns::query(&format!("{label}.example.com"), "A")
}

#[track_caller]
fn await_plan(name: &str, changes: usize) -> Value {
    eventually("a plan", || {
        let output = command(&format!("plan {name} -o json"));
        let plan: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
        if output.code == 1 && plan["changes"].items().len() == changes { Ok(plan) } else { Err(output) }
    })
}

fn a_hold_is_read_approved_and_undone() {
    let server = Server::bind();
    install(&json!({}));
    api::namespaces(&["shop"]);
    publish("shop", "a", "192.0.2.1");
    publish("shop", "b", "192.0.2.2");
    resources::create("held", &spec(&server, "shop", &json!({"safety": {"maxDeletions": 0}})));
    await_address("b", "192.0.2.2");
    publish("shop", "c", "192.0.2.3");
    await_address("c", "192.0.2.3");
    assert_eq!(command("plan held").ok(), "held holds no changes.\n");
    assert_eq!(json_of(&command("plan held -o json"), 0)["changes"], json!([]));

    withdraw("shop", "a");
    let first = await_plan("held", 1);
    let deletion = &first["changes"][0];
    assert_eq!(
        json!(["action", "name", "type", "before", "after", "source"].map(|field| &deletion[field])),
        json!(["Delete", "a.example.com", "A", ["192.0.2.1"], null, "ingress/shop/a"])
    );
    assert_eq!(first["reason"], "TooManyDeletions");
    let (id, text) = (first["id"].text(), command("plan held"));
    assert!(
        text.code == 1
            && text.stdout.starts_with("- a.example.com  A  192.0.2.1  ingress/shop/a  the object was deleted\n"),
        "{text:?}"
    );
    assert!(text.stdout.ends_with(&format!("  external-dns-operator approve held {id}\n")), "{text:?}");

    // The older id releases only what it listed.
    withdraw("shop", "b");
    await_plan("held", 2);
    resources::confirm("held", "registry.txtPrefix=x,plan=00000000");
    let approved = command(&format!("approve held {id}"));
    assert_contains(&approved.stderr, "waiting for");
    assert_contains(&approved.ok(), &format!("Approved plan {id}: 1 deleted.\nPlan "));
    assert_eq!([address("a"), address("b")], ["", "192.0.2.2"]);
    let annotations = || api::get(&resources::path("held")).unwrap()["metadata"]["annotations"].take();
    assert_eq!(annotations()[CONFIRM], format!("registry.txtPrefix=x,plan={id}"));
    assert_refused(&command(&format!("approve held {id}")), "see: external-dns-operator plan held");

    the_plugin_suggests_a_command_that_works();
    assert_eq!(address("b"), "");

    publish("shop", "c", "192.0.2.33");
    await_address("c", "192.0.2.33");
    until("the result", || json_of(&command("history held -o json"), 0)[0]["result"] == "Applied");
    let history = json_of(&command("history held -o json"), 0);
    let actions: Vec<_> = history.items().iter().map(|entry| entry["changes"][0]["action"].text()).collect();
    assert_eq!(actions, ["Update", "Delete", "Delete", "Create", "Create"]);
    assert_contains(&command("history held").ok(), "192.0.2.3 -> 192.0.2.33");

    let undo = |entry: usize| command(&format!("undo held {}", history[entry]["id"].text())).ok();
    assert_contains(&undo(0), "1 updated");
    assert_contains(&undo(2), "Pinned by an undo: 2 names");
    assert_eq!([address("a"), address("c")], ["192.0.2.1", "192.0.2.3"]);
    assert!(annotations()["externaldns.olm.openshift.io/undo"].is_null());
    assert_refused(&command("undo held 12345678"), "history held");
    let released = json_of(&command("undo held --release -o json"), 0);
    assert_eq!([&released["pins"], &released["held"]["delete"]], [0, 1]);
    assert_eq!([address("a"), address("c")], ["192.0.2.1", "192.0.2.33"]);

    each_missing_right_is_named(released["held"]["id"].text());
    assert_refused(&command("plan hold"), "did you mean held?");
    assert_refused(&command("history ../held?x"), "there is no ExternalDNS");
    assert_refused(&command("plan held --context elsewhere"), "check --kubeconfig and --context");
    resources::create("bare", &spec(&server, "shop", &json!({"suspend": true})));
    for line in ["plan bare", "approve bare 1", "history bare", "undo bare --release"] {
        assert_refused(&command(line), "kubectl patch externaldns bare");
    }
    resources::delete_all();
}

fn the_plugin_suggests_a_command_that_works() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(harness::binary(), folder.path().join("kubectl-externaldns")).unwrap();
    let path = format!("PATH={}:{}", folder.path().display(), std::env::var("PATH").unwrap());
    let typed = |line: &str| attempt("env", &[&path, "sh", "-c", line], "");
    assert_contains(&typed("kubectl externaldns").ok(), "Usage: kubectl externaldns");
    let flag = format!("--kubeconfig={}", harness::cluster_file("kubeconfig").display());
    let plan = typed(&format!("kubectl externaldns {flag} plan held"));
    let last = plan.stdout.lines().last().unwrap_or_default().trim();
    assert!(
        plan.code == 1 && last.starts_with("kubectl externaldns approve held ") && last.ends_with(&flag),
        "{plan:?}"
    );
    typed(last).ok();
}

fn each_missing_right_is_named(plan: &str) {
    shell(&format!("kubectl -n {NAMESPACE} create serviceaccount reader"));
    let kubeconfig = api::kubeconfig_of("reader");
    let as_reader = |line: &str| command(&format!("{line} --kubeconfig {}", kubeconfig.display()));
    let grant = |kind: &str| {
        let binding = format!("{kind}binding reader --{kind}=external-dns-viewer --serviceaccount={NAMESPACE}:reader");
        shell(&format!("kubectl -n {NAMESPACE} create {binding}"));
    };
    assert_refused(&as_reader("plan held"), "the ClusterRole external-dns-viewer");
    grant("clusterrole");
    let role = format!("the Role external-dns-viewer in the namespace {NAMESPACE}");
    until("the next right to be named", || as_reader("plan held").stderr.contains(&role));
    grant("role");
    until("the plan to be readable", || as_reader("plan held").code == 1);
    as_reader("history held").ok();
    assert_refused(&as_reader(&format!("approve held {plan}")), "the right to patch externaldnses");
}

fn previews() -> usize {
    api::list(resources::COLLECTION)
        .iter()
        .filter(|found| found["metadata"]["name"].text().starts_with("plan-"))
        .count()
}

fn a_preview_writes_nothing_and_leaves_nothing() {
    let server = Server::bind();
    install(&json!({}));
    api::namespaces(&["blog", "wiki"]);
    publish("blog", "blog", "192.0.2.7");
    publish("wiki", "wiki", "192.0.2.8");
    resources::create("live", &spec(&server, "blog", &json!({})));
    await_address("blog", "192.0.2.7");
    let running = || (dns::serial(), node::pods("live")[0]["metadata"]["uid"].take());
    let before = running();
    let file = |name: &str, namespace: &str, changes: Value| {
        resources::resource(name, &spec(&server, namespace, &changes)).to_string()
    };
    let preview = |file: String| attempt(harness::binary(), &["plan", "-f", "-", "-o", "json"], file);
    let changes = |output: &Output| -> Vec<String> {
        let line = |change: &Value| format!("{} {}", change["action"].text(), change["name"].text());
        json_of(output, 1)["changes"].items().iter().map(line).collect()
    };

    assert_eq!(json_of(&preview(file("live", "blog", json!({}))), 0)["changes"], json!([]));
    let moved = ["Delete blog.example.com", "Create wiki.example.com"];
    assert_eq!(changes(&preview(file("live", "wiki", json!({})))), moved);
    let guarded = preview(file("live", "wiki", json!({"registry": {"ownerID": "other"}})));
    assert_eq!(changes(&guarded), moved[1..]);
    assert_contains(&guarded.stderr, "registry.ownerID=other");
    let clash = preview(file("rival", "wiki", json!({"registry": {"ownerID": "external-dns-live"}})));
    assert_eq!(changes(&clash), moved);
    assert_contains(&clash.stderr, "already uses the owner id");
    for name in ["live", "new"] {
        assert_refused(&preview(file(name, "blog", json!({"safety": {"maxDeletions": "many"}}))), "maxDeletions");
        let unknown = preview(file(name, "blog", json!({"polcy": "Sync"})));
        assert_refused(&unknown, "spec.polcy");
        assert!(unknown.stderr.len() < 200, "{unknown:?}");
    }
    assert_eq!(previews(), 0);

    // Without its Secret, a dry run never plans.
    let stuck = tempfile::NamedTempFile::new().unwrap();
    let secret = json!({"provider": {"rfc2136": {"tsig": {"secret": {"name": "absent"}}}}});
    std::fs::write(&stuck, file("stuck", "blog", secret)).unwrap();
    let arguments = ["plan", "-f", stuck.path().to_str().unwrap()];
    let mut interrupted = Command::new(harness::binary()).args(arguments).stderr(Stdio::null()).spawn().unwrap();
    until("the dry run", || previews() == 1);
    run("kill", &["-INT", &interrupted.id().to_string()]);
    assert_eq!((interrupted.wait().unwrap().code(), previews()), (Some(2), 0));

    let [mut killed, mut failing] = [(); 2].map(|()| Process::start(harness::binary(), &arguments, &[]));
    until("the dry runs", || previews() == 2);
    killed.kill();
    assert_eq!(failing.wait(), 2);
    assert_contains(failing.log().lines().last().unwrap(), "absent");
    until("the operator to delete the dry run", || previews() == 0);
    let kinds = "deployments,pods,configmaps,secrets,serviceaccounts,roles,rolebindings,clusterrolebindings";
    eventually("nothing to be left", || {
        let all = shell(&format!("kubectl get {kinds} --all-namespaces -o name"));
        all.lines().find(|name| name.contains("plan-")).map_or(Ok(()), |name| Err(name.to_owned()))
    });
    assert_eq!(running(), before);
}

fn two_zones_answer_as_one() {
    let route53 = Route53::start();
    let zones = ["one.test", "two.test"].map(|name| route53.create_zone(name));
    install(&json!({}));
    api::namespaces(&["zones"]);
    let point = |name: &str, zone: &str| {
        api::path_of(&api::apply(&ingress("zones", name, &format!("{name}.{zone}.test"), "192.0.2.1")))
    };
    let paths = [("a", "one"), ("b", "two"), ("c", "two"), ("d", "two"), ("e", "two"), ("f", "two")];
    let paths = paths.map(|(name, zone)| point(name, zone));
    let spec = route53.publishing(&json!({"type": "Ingress", "namespaces": ["zones"]}));
    resources::create("zones", &merged(spec, &json!({"zones": zones, "safety": {"maxDeletions": 0}})));
    // Each record has its ownership record.
    let counts = || zones.each_ref().map(|zone| route53.records(zone).len() / 2);
    until_equal(counts, &[1, 5]);

    paths[..2].iter().for_each(|path| api::delete(path));
    let plan = await_plan("zones", 2);
    until_equal(|| resources::status("zones")["plan"]["id"].take(), &plan["id"]);
    assert_contains(&command(&format!("approve zones {}", plan["id"].text())).ok(), "2 deleted");
    assert_eq!(counts(), [0, 4]);

    let history = json_of(&command("history zones -o json"), 0);
    let entry = history.items().iter().find(|entry| entry["changes"][0]["name"] == "a.one.test").unwrap();
    assert_contains(&command(&format!("undo zones {}", entry["id"].text())).ok(), "1 created");
    assert_eq!(counts(), [1, 4]);

    // A gate lists the zone again before a write.
    route53.records(&zones[1]).iter().for_each(|record| route53.change("DELETE", &zones[1], record));
    point("g", "two");
    let plan = await_plan("zones", 0);
    assert_eq!(plan["reason"], "RecordsLost");
    assert_contains(&command(&format!("approve zones {}", plan["id"].text())).ok(), "5 created");
    assert_eq!(counts(), [1, 5]);
}
