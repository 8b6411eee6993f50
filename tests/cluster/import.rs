//! Moving a running external-dns here by the steps that `import` prints.

use harness::{
    NAMESPACE, api, assert_contains,
    chart::merged,
    dns::{self, Server, await_address},
    names::{PREFIX, command, service},
    node,
    operand::{self, V022, install},
    process::{bash, shell},
    resources::{self, await_reason},
    route53::Route53,
    until, until_equal,
};
use serde_json::{Value, json};

use crate::runner::Need::{Dialect, Program};

tests![
    a_move_changes_nothing_in_bind: [Dialect(V022), Program("jq")],
    a_move_changes_nothing_in_route_53: [Dialect(V022), Program("moto_server"), Program("jq")],
];

/// Starts the Deployment `external-dns-old`, with three objects for it to publish. The keys of `secret` are its variables.
fn start_old(namespace: &str, args: &str, env: &Value, secret: &Value, target: &str) -> Value {
    api::namespaces(&[namespace]);
    api::apply(
        &json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": namespace, "name": format!("{namespace}-keys")}, "stringData": secret}),
    );
    shell(&format!(
        "kubectl create clusterrolebinding {namespace} --clusterrole=cluster-admin --serviceaccount={namespace}:default"
    ));
    api::apply(&operand::ingress(namespace, "shop", "shop.example.com", target));
    api::apply(&service(namespace, "named", &[("hostname", "named.example.com"), ("target", "192.0.2.2")]));
    let outside = json!({"spec": {"type": "ExternalName", "externalName": "example.org", "ports": null, "allocateLoadBalancerNodePorts": null}});
    api::apply(&merged(service(namespace, "outside", &[("hostname", "outside.example.com")]), &outside));
    let args = format!(
        "--source service --source=ingress --namespace={namespace} --policy=sync --annotation-prefix={PREFIX} {args}"
    );
    let container = json!({
        "name": "external-dns", "image": operand::image(), "args": args.split_whitespace().collect::<Vec<_>>(), "env": env,
        "envFrom": [{"secretRef": {"name": format!("{namespace}-keys")}}],
        "securityContext": {"runAsNonRoot": true, "runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"}},
    });
    let labels = json!({"app": "old"});
    let deployment = json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": namespace, "name": "external-dns-old"},
        "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}}},
    });
    api::apply(&deployment);
    deployment
}

/// Runs the printed commands as they are. `plan -f` fails unless it is empty.
fn follow_the_steps(namespace: &str) {
    let (output, folder) =
        (command(&format!("import --deployment {namespace}/external-dns-old")), tempfile::tempdir().unwrap());
    assert_eq!(output.code, 0, "{output:?}");
    std::fs::write(folder.path().join("old.yaml"), &output.stdout).unwrap();
    let commands: Vec<&str> = output.stderr.lines().filter_map(|line| line.strip_prefix("       ")).collect();
    assert_eq!(commands.len(), 4, "{}", output.stderr);
    let program = harness::binary();
    let (home, name) = (program.parent().unwrap().display(), program.file_name().unwrap().display());
    assert_contains(commands[1], &format!("{name} plan -f old.yaml"));
    bash(&format!("set -eo pipefail; cd {}; PATH={home}:$PATH\n{}", folder.path().display(), commands.join("\n")));
    await_reason("old", "RecordsPublished", "Published");
    assert!(resources::status("old")["records"]["published"].as_u64().unwrap() >= 3);
    assert_eq!(command("history old -o json").ok().trim(), "[]");
}

fn a_move_changes_nothing_in_bind() {
    let _server = Server::bind();
    install(&json!({}));
    let args = format!(
        "--provider=rfc2136 --rfc2136-host={} --rfc2136-port=53 --rfc2136-zone=example.com --rfc2136-axfr --domain-filter=example.com \
         --rfc2136-tsig-keyname=external-dns --rfc2136-tsig-secret-alg=hmac-sha256 --rfc2136-tsig-secret=$(KEY)",
        node::HOST
    );
    let deployment = start_old("was-bind", &args, &json!([]), &json!({"KEY": dns::TSIG_SECRET}), "192.0.2.1");
    until_equal(|| dns::records().len(), &6);
    let serial = dns::serial();
    std::thread::scope(|scope| {
        let mover = scope.spawn(|| follow_the_steps("was-bind"));
        while !mover.is_finished() {
            assert_eq!(dns::query("shop.example.com", "A"), "192.0.2.1");
            harness::pause(200);
        }
    });
    assert_eq!(dns::serial(), serial);
    api::apply(&operand::ingress("was-bind", "shop", "shop.example.com", "192.0.2.9"));
    await_address("shop", "192.0.2.9");

    // The way back.
    api::delete(&resources::path("old"));
    until("the operand to go", || node::pods("old").is_empty());
    let serial = dns::serial();
    api::apply(&operand::ingress("was-bind", "shop", "shop.example.com", "192.0.2.10"));
    shell("kubectl scale --namespace was-bind deployment external-dns-old --replicas=1");
    await_address("shop", "192.0.2.10");
    assert_eq!(dns::serial(), serial + 1);
    api::delete(&api::path_of(&deployment));

    // Its pod never starts, as its Secret is not there.
    let beside = api::apply(&merged(deployment, &json!({"metadata": {"namespace": NAMESPACE, "name": "beside"}})));
    let rival = resources::resource(
        "rival",
        &json!({"registry": {"ownerID": "default"}, "domains": [{"filterType": "Include", "matchType": "Exact", "name": "example.org"}]}),
    );
    let is_warned = || {
        format!("{:?}", resources::dry_run(&rival))
            .contains("external-dns-operator/beside already writes with the owner id")
    };
    until("the warning", is_warned);
    api::patch(&api::path_of(&beside), &json!({"spec": {"replicas": 0}}));
    until("its end", || !is_warned());
    api::delete(&api::path_of(&beside));
}

fn a_move_changes_nothing_in_route_53() {
    let route53 = Route53::start();
    let zone = route53.create_zone("example.com");
    install(&json!({}));
    let mut env = route53.publishing(&json!({}))["workload"]["env"].take();
    env.as_array_mut().unwrap().push(json!({"name": "AWS_DEFAULT_REGION", "value": "us-east-1"}));
    let keys = json!({"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "key"});
    start_old("was-aws", "--provider=aws --txt-owner-id=prod", &env, &keys, "lb-1.us-east-1.elb.amazonaws.com");
    until("the records", || route53.records(&zone).iter().any(|line| line.starts_with("shop.")));
    let before = route53.listing(&zone);
    follow_the_steps("was-aws");
    assert_eq!(route53.listing(&zone), before);
}
