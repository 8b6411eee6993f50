//! The ways to mark a record as owned besides a plain TXT record, with a real external-dns.

use harness::{
    Json, NAMESPACE, api, assert_contains,
    chart::merged,
    dns::{self, Server, TSIG_SECRET, await_address},
    dynamodb::Table,
    node::{self, HOST},
    operand::{self, V022, install, publishing},
    process::shell,
    resources::{self, CONFIRM, await_reason, create, try_create, try_edit},
    route53::Route53,
    until_equal,
};
use serde_json::{Value, json};

use crate::runner::Need::{Dialect, Program};

tests![
    an_installation_keeps_its_account_secrets_and_registry,
    dynamodb_and_cloud_map_keep_the_owner: [Dialect(V022), Program("moto_server")],
];

/// Ingresses of the namespace, which is made.
fn ingresses_of(namespace: &str) -> Value {
    api::namespaces(&[namespace]);
    json!({"type": "Ingress", "namespaces": [namespace], "hostnameAnnotation": "Allow"})
}

/// Returns the path of the Ingress.
fn point(namespace: &str, host: &str, target: &str) -> String {
    api::path_of(&api::apply(&operand::ingress(namespace, host.split('.').next().unwrap(), host, target)))
}

/// Two operands side by side, as each sync takes seconds.
fn an_installation_keeps_its_account_secrets_and_registry() {
    let server = Server::bind_holding("stray.swept A 192.0.2.50\nforeign A 192.0.2.51");
    install(&json!({}));
    let ingress = point_at_encrypted(&server);
    start_sweep(&server);

    await_address("sealed", "192.0.2.1");
    let answer = shell(&format!("dig +noall +answer @{HOST} sealed.example.com A"));
    assert_eq!(answer.split_whitespace().nth(1), Some("321"), "{answer}");
    let ownership = dns::query("a-sealed-own.example.com", "TXT");
    assert!(ownership.len() > 50 && !ownership.contains("heritage"), "{:?}", dns::records());
    assert_eq!(dns::query("alias.example.com", "CNAME"), "", "recordTypes leaves it out");
    assert_eq!(node::pods("sealed")[0]["spec"]["serviceAccountName"], "mine");
    assert_eq!(api::get(&api::own("serviceaccounts", "external-dns-sealed")), None);
    try_edit("sealed", &json!({"registry": {"encryption": null}}))
        .refuses("spec.registry.encryption", "registry.encryption=off");
    assert_others_objects_are_closed(&server);

    api::delete(&ingress);
    await_address("web.swept", "192.0.2.2");
    await_address("stray.swept", "");
    until_equal(dns::records, &["foreign A 192.0.2.51", "web.swept A 192.0.2.2"]);
    api::delete(&api::own("serviceaccounts", "mine"));
}

fn point_at_encrypted(server: &Server) -> String {
    let settings = json!({
        "provider": {"rfc2136": {"tsig": {"secret": {"name": "theirs", "keys": {"tsigSecret": "tsig-key"}}}}},
        "domains": [{"filterType": "Exclude", "matchType": "Exact", "name": "swept.example.com"}],
        "registry": {"txtSuffix": "-own", "encryption": {"secret": {"name": "theirs", "keys": {"aesKey": "aes"}}}},
        "recordTypes": ["a"],
        "defaultTTLSeconds": 321,
        "workload": {"serviceAccountName": "mine"},
    });
    api::secret("theirs", &json!({"tsig-key": TSIG_SECRET, "aes": "0123456789abcdef0123456789abcdef"}));
    let spec = merged(publishing(server, &ingresses_of("sealed")), &settings);
    point("sealed", "alias.example.com", "elsewhere.example.org");
    let ingress = point("sealed", "sealed.example.com", "192.0.2.1");
    try_create("sealed", &spec).warns("mine does not exist yet");
    await_reason("sealed", "Ready", "ServiceAccountNotFound");
    api::apply(
        &json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"namespace": NAMESPACE, "name": "mine"}}),
    );
    ingress
}

fn start_sweep(server: &Server) {
    let domain = |name: &str| json!({"domains": [{"filterType": "Include", "matchType": "Exact", "name": name}]});
    let spec = merged(publishing(server, &ingresses_of("swept")), &json!({"registry": {"type": "None"}}));
    point("swept", "web.swept.example.com", "192.0.2.2");
    try_create("swept", &merged(spec.clone(), &domain("swept.example.com")))
        .refuses("spec.registry.type", "registry.type=None");
    let confirmed = |name: &str| {
        let resource = resources::resource("swept", &merged(spec.clone(), &domain(name)));
        api::try_apply(&merged(resource, &json!({"metadata": {"annotations": {CONFIRM: "registry.type=None"}}})))
    };
    confirmed("example.com").refuses("spec.registry.type", "the ExternalDNS sealed reaches the same zones");
    confirmed("swept.example.com").warns("whoever made it");
}

fn assert_others_objects_are_closed(server: &Server) {
    const FIELD: &str = "spec.workload.serviceAccountName";
    let running_as = |account: &str, more: &Value| {
        let spec = merged(publishing(server, &json!({})), &json!({"workload": {"serviceAccountName": account}}));
        resources::dry_run(&resources::resource("other", &merged(spec, more)))
    };
    resources::deployment("swept");
    running_as(NAMESPACE, &json!({})).refuses(FIELD, "the operator's own");
    running_as("external-dns-swept", &json!({})).refuses(FIELD, "the ServiceAccount of the ExternalDNS swept");
    running_as("mine", &json!({"safety": {}})).refuses(FIELD, "the other's journal");
}

fn dynamodb_and_cloud_map_keep_the_owner() {
    let aws = Route53::start();
    install(&json!({}));

    let zone = aws.create_zone("table.test");
    let table = Table::start("owners");
    aws.change("CREATE", &zone, "foreign.table.test A 192.0.2.50");
    let mut spec =
        merged(aws.publishing(&ingresses_of("table")), &json!({"registry": {"type": "DynamoDB"}, "zones": [zone]}));
    spec["extraArgs"].as_array_mut().unwrap().push("--dynamodb-table=owners".into());
    let endpoint = json!({"name": "AWS_ENDPOINT_URL_DYNAMODB", "value": table.url});
    spec["workload"]["env"].as_array_mut().unwrap().push(endpoint);
    let in_table = point("table", "web.table.test", "192.0.2.1");
    create("table", &spec);

    aws.call_cloud_map("CreatePublicDnsNamespace", &json!({"Name": "map.test"}));
    api::secret("cloud-map", &json!({"id": "id", "key": "key"}));
    let keys = json!({"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "key"});
    let provider =
        json!({"type": "Builtin", "builtin": {"name": "aws-sd", "credentials": {"name": "cloud-map", "keys": keys}}});
    // One call goes to the endpoint's host with data- before it, so the emulator is also the proxy.
    let env = [
        ("AWS_ENDPOINT_URL", "http://cloud-map.test"),
        ("HTTP_PROXY", aws.url.as_str()),
        ("AWS_REGION", "us-east-1"),
        ("AWS_EC2_METADATA_DISABLED", "true"),
    ];
    let settings = json!({"registry": {"type": "AWSSD"}, "workload": {"env": env.map(|(name, value)| json!({"name": name, "value": value}))}});
    api::namespaces(&["map"]);
    let in_map = point("map", "web.map.test", "192.0.2.2");
    create("map", &merged(operand::publishing_to(&provider, &ingresses_of("map")), &settings));

    until_equal(|| aws.records(&zone), &["foreign.table.test A 192.0.2.50", "web.table.test A 192.0.2.1"]);
    assert_eq!(table.rows(), ["web.table.test#A# external-dns-table"]);
    let service = || aws.call_cloud_map("ListServices", &json!({}))["Services"][0].clone();
    harness::until("the service", || service()["Name"] == "web");
    assert_contains(service()["Description"].text(), "external-dns/owner=external-dns-map");
    let instances = || {
        let list = aws.call_cloud_map("ListInstances", &json!({"ServiceId": service()["Id"]}));
        list["Instances"].items().iter().map(|instance| instance["Id"].text().to_owned()).collect::<Vec<_>>()
    };
    until_equal(instances, &["192.0.2.2"]);

    [in_table, in_map].iter().for_each(|path| api::delete(path));
    until_equal(|| aws.records(&zone), &["foreign.table.test A 192.0.2.50"]);
    until_equal(|| table.rows(), &[""; 0]);
    until_equal(instances, &[""; 0]);
}
