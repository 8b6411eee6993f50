//! The providers that have no block of their own.

use base64::{Engine, prelude::BASE64_STANDARD};
use external_dns_operator::{
    dialect::{Dialect, flags},
    resource::providers::{
        ProviderType,
        builtin::{CATALOG, Entry},
    },
};
use harness::{
    Json, api, assert_contains,
    node::HOST,
    operand::{self, V022, install},
    process::{Process, attempt, free_port, http_get},
    resources::{self, create},
    until, until_equal,
};
use serde_json::{Value, json};

tests![external_dns_takes_every_flag_of_every_provider, coredns_records_reach_etcd_through_the_gate];

/// A resource that gives the provider each of its flags but the secret ones.
fn with_every_flag(entry: &Entry, dialect: Dialect) -> Value {
    let own =
        flags::table(dialect).filter(|flag| entry.takes(&flag.name[2..]) && !flags::holds_secret(&flag.name[2..]));
    let argument = |flag: flags::Flag| {
        let values = flag.values().filter(|value| !value.is_empty()).chain(["/etc/kubernetes/a=b", "10", "10s"]);
        let mut values = values.filter(|value| flag.accepts(Some(value)).is_ok());
        values.next().map_or(flag.name.into(), |value| format!("{}={value}", flag.name))
    };
    let block = json!({"name": entry.traits.name, "args": own.map(argument).collect::<Vec<_>>(), "credentials": {"name": "keys"}});
    let spec = json!({
        "provider": {"type": "Builtin", "builtin": block},
        "registry": {"type": if entry.traits.name == "aws-sd" { "AWSSD" } else { "TXT" }},
        "workload": {
            "volumes": [{"name": "files", "secret": {"secretName": "files"}}],
            "volumeMounts": [{"name": "files", "mountPath": "/etc/kubernetes"}],
        },
    });
    resources::resource("builtin", &spec)
}

/// It is made to stop right after reading its flags, so that no provider calls its service.
fn external_dns_takes_every_flag_of_every_provider() {
    let dialect = if operand::dialect() == V022 { Dialect::V022 } else { Dialect::V014 };
    let has_type =
        |name: &str| name.starts_with("azure") || ProviderType::ALL.iter().any(|kind| kind.traits().name == name);
    for name in flags::find(dialect, "--provider").unwrap().values().filter(|name| !has_type(name)) {
        let entry =
            CATALOG.iter().find(|entry| entry.traits.name == name).unwrap_or_else(|| panic!("{name} has no entry"));
        let image = format!("--externaldns-image=external-dns:{}.0", operand::dialect());
        let objects =
            attempt(harness::binary(), &["render", "-", &image], with_every_flag(entry, dialect).to_string()).ok();
        let mut args =
            harness::yaml_documents(&objects).pop().unwrap()["spec"]["template"]["spec"]["containers"][0]["args"]
                .texts();
        args.push("--txt-suffix=beside-the-prefix".into());
        let outcome = attempt(operand::binary(), &args.iter().map(String::as_str).collect::<Vec<_>>(), "");
        assert_contains(&outcome.stderr, "config validation failed");
    }
}

fn coredns_records_reach_etcd_through_the_gate() {
    let (files, url) = (tempfile::tempdir().unwrap(), format!("http://{HOST}:{}", free_port()));
    let args = [
        format!("--data-dir={}", files.path().display()),
        format!("--listen-client-urls={url}"),
        format!("--advertise-client-urls={url}"),
        format!("--listen-peer-urls=http://127.0.0.1:{}", free_port()),
    ];
    let _etcd = Process::start("etcd", &args, &[("ETCD_UNSUPPORTED_ARCH", "arm64".as_ref())]);
    until("etcd", || http_get(&format!("{url}/health")).is_ok());
    let addresses = || {
        let range = json!({"key": BASE64_STANDARD.encode("/dns/"), "range_end": BASE64_STANDARD.encode("/dns0")});
        let args = ["--silent", "--fail", "--noproxy", "*", "--data", "@-", &format!("{url}/v3/kv/range")];
        let answer: Value = serde_json::from_str(&attempt("curl", &args, range.to_string()).ok()).unwrap();
        let host = |entry: &Value| {
            let value: Value = serde_json::from_slice(&BASE64_STANDARD.decode(entry["value"].text()).unwrap()).unwrap();
            value["host"].as_str().map(str::to_owned)
        };
        answer["kvs"].items().iter().filter_map(host).collect::<Vec<_>>()
    };

    install(&json!({}));
    api::namespaces(&["coredns"]);
    api::secret("etcd", &json!({"urls": format!("{url}\n"), "HOME": "not passed on"}));
    let credentials = json!({"name": "etcd", "keys": {"ETCD_URLS": "urls"}});
    let block = json!({"name": "coredns", "args": ["--coredns-prefix=/dns/"], "credentials": credentials});
    let point = |target| api::path_of(&api::apply(&operand::ingress("coredns", "web", "web.example.com", target)));
    point("192.0.2.1");
    let source = harness::gate::ingresses_of(&["coredns"]);
    create(
        "coredns",
        &json!({"provider": {"type": "Builtin", "builtin": block}, "source": source, "safety": {"deletionDelaySeconds": 0}}),
    );
    until_equal(addresses, &["192.0.2.1"]);
    let ingress = point("192.0.2.2");
    until_equal(addresses, &["192.0.2.2"]);
    api::delete(&ingress);
    until_equal(addresses, &[""; 0]);
}
