//! What a team can do with the role `view` in its namespace, what a pull request can preview, and who the history names.

use harness::{
    Json, NAMESPACE, api, assert_contains,
    chart::merged,
    dns::{self, Server, await_address},
    eventually, gate,
    names::{await_event, await_state, command, events},
    node::HOST,
    operand::{V022, ingress, install},
    process::{Output, attempt, shell},
    resources::{self, CONFIRM, create, resource},
    until, until_equal,
};
use serde_json::{Value, json};

use crate::runner::Need::Dialect;

tests![a_team_helps_itself_and_previews_are_true: [Dialect(V022)]];

const GIVEN_BY: &str = "externaldns.olm.openshift.io/given-by";

fn spec(server: &Server, class: &str) -> Value {
    let source = merged(gate::ingresses_of(&["cart", "news"]), &json!({"ingress": {"classes": [class]}}));
    json!({"provider": server.provider, "source": source, "intervalSeconds": 3600, "safety": {"maxDeletions": 0}})
}

fn ask(namespace: &str, label: &str, class: &str, target: &str) -> String {
    let object = ingress(namespace, label, &format!("{label}.example.com"), target);
    api::path_of(&api::apply(&merged(object, &json!({"spec": {"ingressClassName": class}}))))
}

/// Runs commands as a ServiceAccount, with this input.
fn user(account: &str) -> impl Fn(&str, &str) -> Output {
    let kubeconfig = api::kubeconfig_of(account);
    move |line, input| {
        let line = format!("{line} --kubeconfig {}", kubeconfig.display());
        attempt(harness::binary(), &line.split_whitespace().collect::<Vec<_>>(), input)
    }
}

#[track_caller]
fn assert_says(output: &Output, code: i32, part: &str) {
    assert!(output.code == code && output.stdout.contains(part), "{part:?} with {code} is not {output:?}");
}

fn a_team_helps_itself_and_previews_are_true() {
    let (server, inner) = (Server::bind(), Server::bind_on(5353));
    install(&json!({}));
    api::namespaces(&["cart", "news"]);
    shell(&format!("kubectl -n {NAMESPACE} create serviceaccount team"));
    shell(&format!("kubectl -n cart create rolebinding team --clusterrole=view --serviceaccount={NAMESPACE}:team"));
    ask("news", "secret-launch", "public", "192.0.2.9");
    ask("cart", "admin", "internal", "10.0.0.1");
    ask("cart", "typo", "pubic", "192.0.2.3");
    let mut bare = ingress("cart", "bare", "bare.example.com", "");
    (bare["metadata"]["annotations"], bare["spec"]["ingressClassName"]) = (json!({}), json!("public"));
    api::apply(&bare);
    create("public", &spec(&server, "public"));
    create("internal", &spec(&inner, "internal"));
    await_address("secret-launch", "192.0.2.9");

    the_team_waits_and_asks_why();
    the_team_is_told_of_its_mistakes();
    let plan = the_history_names_the_approver();
    previews_show_the_edit_alone(&server);

    gate::approve("public", &plan);
    await_address("typo", "");
    dns::update_zone("update delete shop.example.com A\nupdate add shop.example.com 60 A 192.0.2.66");
    command("sync public").ok();
    await_address("shop", "192.0.2.2");
    resources::delete_all();
    until("the reports to go", || shell("kubectl get dnsreports --all-namespaces -o name").is_empty());
}

fn the_team_waits_and_asks_why() {
    let team = user("team");
    for address in ["192.0.2.1", "192.0.2.2"] {
        ask("cart", "shop", "public", address);
        assert_says(&team("wait ingress/shop -n cart", ""), 0, "Published: shop.example.com");
        assert_eq!(dns::query("shop.example.com", "A"), address);
    }
    assert_says(&team(&format!("wait shop.example.com -n cart --server {HOST}"), ""), 0, "Published");
    let elsewhere = team(&format!("wait shop.example.com -n cart --server {HOST}:5353 --timeout 1s"), "");
    assert_says(&elsewhere, 1, "answers shop.example.com A with nothing");
    assert_says(&team("wait admin.example.com -n cart", ""), 0, "Published");

    let thief = ask("cart", "secret-launch", "public", "not a target");
    assert_says(&team("wait ingress/secret-launch -n cart --timeout 1h", ""), 1, "secret-launch.example.com is ");
    api::delete(&thief);
    eventually("the team's records alone", || {
        let records = team("records -n cart", "").stdout;
        if records.contains("shop.example.com") && !records.contains("secret") { Ok(()) } else { Err(records) }
    });
    let why = team("why shop.example.com -n cart", "");
    assert_says(&why, 0, "shop.example.com is published.\ningress/cart/shop, by ExternalDNS public");
    assert!(!why.stdout.contains("internal"), "{why:?}");
    assert_says(&team("why secret-launch.example.com -n cart", ""), 1, "No object");
    assert_eq!(team("records -n news", "").code, 2);
    assert_eq!(command("why secret-launch.example.com -n cart").code, 1);
}

fn the_team_is_told_of_its_mistakes() {
    assert_contains(&await_event("cart", "Ingress/typo Filtered"), "pubic");
    await_event("cart", "Ingress/bare NoTarget");
    let told = events("cart");
    assert!(!told.iter().any(|line| line.starts_with("Ingress/admin") || line.starts_with("Ingress/shop")), "{told:?}");
    ask("cart", "typo", "public", "192.0.2.3");
    until("the end to be told", || {
        shell("kubectl -n cart events --for ingress/typo --types Normal").contains("Published")
    });

    shell("kubectl -n cart delete events --all");
    assert_says(&user("team")("why bare.example.com -n cart", ""), 1, "NoTarget");
    shell("kubectl -n cart delete ingress bare");
    shell("kubectl -n cart wait dnsreport/public --for=condition=Ready --timeout=2m");
}

/// Returns the id of a plan that is still held.
fn the_history_names_the_approver() -> String {
    api::delete(&ask("news", "secret-launch", "public", "192.0.2.9"));
    let plan = gate::await_plan("public", "TooManyDeletions", 1);
    let path = resources::path("public");
    let annotate = |annotations: Value| api::patch(&path, &json!({"metadata": {"annotations": annotations}}));
    let stamp = annotate(json!({CONFIRM: format!("plan={plan}")}))["metadata"]["annotations"][GIVEN_BY].take();
    assert_contains(stamp.text(), "admin");
    for forged in [json!(stamp.text().replace("admin", "mallory")), Value::Null] {
        assert_eq!(annotate(json!({GIVEN_BY: forged}))["metadata"]["annotations"][GIVEN_BY], stamp);
    }
    await_address("secret-launch", "");
    let newest = || {
        let history = command("history public --host secret-launch.example.com --since 10m -o json").ok();
        let history: Value = serde_json::from_str(&history).unwrap();
        json!([history[0]["result"], history[0]["changes"][0]["cause"], history[0]["changes"][0]["approvedBy"]])
    };
    until_equal(newest, &json!(["Applied", "ObjectDeleted", "admin"]));
    assert_says(&command("why secret-launch.example.com"), 1, "secret-launch.example.com was deleted: ");
    until("the end of the hold", || {
        let lines = shell("kubectl events --for externaldns/public --namespace default");
        lines.lines().any(|line| line.contains("HoldEnded") && line.contains("approved"))
    });

    shell("kubectl -n cart delete ingress typo");
    await_state("public", "typo.example.com", "ingress/cart/typo", "Held");
    gate::await_plan("public", "TooManyDeletions", 1)
}

fn previews_show_the_edit_alone(server: &Server) {
    let has_policies = api::get("/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies").is_some();
    let applied = attempt("kubectl", &["apply", "-f", "examples/gitops/preview-rights.yaml"], "");
    let (client, path) = (api::client(&api::kubeconfig_of("dns-preview")), resources::path("public"));
    if has_policies {
        applied.ok();
        let label = json!({"metadata": {"labels": {"edited": "yes"}}});
        until("the policy", || api::call_as(&client, "PATCH", &path, &label).body.to_string().contains("only preview"));
        assert_contains(&api::call_as(&client, "DELETE", &path, &Value::Null).body.to_string(), "only preview");
    } else {
        harness::leave_out("the policy for previews", "it needs Kubernetes 1.30");
    }
    let (pipeline, serial) = (user("dns-preview"), dns::serial());
    let preview = |name: &str, form: &str, changes: Value| {
        let file = resource(name, &merged(spec(server, "public"), &changes));
        pipeline(&format!("plan -f - -o {form}"), &file.to_string())
    };
    let harmless = preview("public", "text", json!({"logLevel": "Debug", "registry": {"ownerID": "renamed"}}));
    assert_contains(&harmless.stderr, "registry.ownerID=renamed");
    assert_says(&harmless, 0, "Preview of public: no record would change; published: 1 -> 1.");
    let domains = json!([{"filterType": "Exclude", "matchType": "Exact", "name": "shop.example.com"}]);
    let typo = preview("public", "markdown", json!({"domains": domains}));
    assert_says(&typo, 1, "published: 1 -> 0.");
    assert_says(&typo, 1, "Would no longer publish 1 name:\n  shop.example.com\n    OutsideDomains: ");
    assert_says(
        &preview("rival", "text", json!({})),
        1,
        "Could not publish 1 name:\n  shop.example.com\n    OwnedByOther",
    );
    assert_eq!(dns::serial(), serial);
}
