//! The binary's offline commands, and its start-up errors.

use harness::{
    Json, assert_contains,
    process::{Output, attempt},
    resources::resource,
};
use serde_json::{Value, json};

pub fn operator(args: &[&str], input: impl AsRef<[u8]>) -> Output {
    attempt(env!("CARGO_BIN_EXE_external-dns-operator"), args, input)
}

const CLEAN: &str = "\
apiVersion: externaldns.olm.openshift.io/v1beta1
kind: ExternalDNS
metadata:
  name: one
spec:
  provider: {type: AWS, aws: {credentials: {name: one}}}
  source:
    type: Ingress
    namespaces: [a, b]
";

#[test]
fn the_examples_pass_and_the_invalid_one_does_not() {
    assert_contains(
        &operator(&["check", "examples/providers", "examples/sources", "examples/gitops"], "").ok(),
        "errors: 0, warnings: 0",
    );
    let refusal = operator(&["check", "examples/invalid.yaml"], "");
    assert_eq!(refusal.code, 1);
    insta::assert_snapshot!(refusal.stdout);
    assert_eq!(operator(&["render", "examples"], "").stdout, "", "one bad resource stops all output");
}

#[test]
fn misspellings_get_a_suggestion_and_a_line() {
    let text =
        CLEAN.replace("namespaces", "namespace").replace("Ingress", "ingress").replace("ExternalDNS", "ExternalDns")
            + "  zones: [7]\n";
    let report: Value = serde_json::from_str(&operator(&["check", "-", "--output", "json"], text).stdout).unwrap();
    let problems = report["problems"].as_array().unwrap().iter();
    let found: Vec<_> =
        problems.map(|p| json!([p["line"], p["field"], p["message"].as_str().unwrap().rsplit("; ").next()])).collect();
    let expected = json!([
        [2, "kind", "did you mean ExternalDNS?"],
        [8, "spec.source.type", "did you mean Ingress?"],
        [9, "spec.source.namespace", "did you mean namespaces?"],
        [10, "spec.zones[0]", "put it in quotes"],
    ]);
    assert_eq!((json!(found), &report["errors"]), (expected, &json!(4)));
}

fn problems(changes: &Value, severity: &str) -> Vec<String> {
    let report = operator(&["check", "-", "--output=json"], resource("one", changes).to_string()).stdout;
    let report: Value = serde_json::from_str(&report).unwrap();
    let found = report["problems"].items().iter().filter(|problem| problem["severity"] == severity);
    found.map(|problem| format!("{}: {}", problem["field"].text(), problem["message"].text())).collect()
}

#[test]
fn a_schema_error_hides_no_rule_error_and_invents_none() {
    for (fault, first) in [
        (json!({"policy": "sync"}), "spec.policy: \"sync\" is not one of"),
        (json!({"zones": [7, "Z1"]}), "spec.zones[0]: must be of type string"),
        (json!({"provider": {"type": "Route53"}}), "spec.provider.type: \"Route53\" is not one of"),
        (
            json!({"provider": {"aws": {"credentials": {"name": null}}}}),
            "spec.provider.aws.credentials.name: is required",
        ),
        (
            json!({"source": {"fqdnTemplate": "{{.Name}}.example.com"}}),
            "spec.source.fqdnTemplate: must be of type array",
        ),
        (json!({"source": null}), "spec.source: is required"),
    ] {
        let errors = problems(&harness::chart::merged(fault, &json!({"registry": {"ownerID": "a,b"}})), "error");
        let expected = [first, "spec.registry.ownerID: external-dns would not recognise"];
        assert!(
            errors.len() == 2 && errors.iter().zip(expected).all(|(found, start)| found.starts_with(start)),
            "{errors:#?}"
        );
    }
}

#[test]
fn taking_over_an_owner_id_warns_of_the_defaults_that_differ_from_the_charts() {
    let chart = json!({"registry": {"ownerID": "default", "txtPrefix": ""}, "source": {"type": "Ingress"}});
    let [warning] = &problems(&chart, "warning")[..] else { panic!("one warning") };
    for part in [
        "spec.registry.ownerID: ",
        "policy: Sync",
        "annotationPrefix: external-dns.alpha",
        "hostnameAnnotation: Ignore",
    ] {
        assert_contains(warning, part);
    }
    let spelled_out = json!({"policy": "Sync", "source": {"annotationPrefix": "external-dns.kubernetes.io/"}});
    assert_eq!(problems(&harness::chart::merged(chart, &spelled_out), "warning"), [""; 0]);
    assert_eq!(problems(&json!({"registry": {"ownerID": "external-dns-one_blue"}}), "warning"), [""; 0]);
}

#[test]
fn one_owner_id_may_serve_two_servers() {
    let bind = |host: &str, port: u16| json!({"type": "RFC2136", "rfc2136": {"host": host, "port": port, "zones": ["example.com"]}});
    let pdns = |server: &str| json!({"type": "PowerDNS", "powerDNS": {"server": server, "credentials": {"name": "s"}}});
    let gcp = |project: &str| json!({"type": "GCP", "gcp": {"project": project, "credentials": {"name": "s"}}});
    let aws = |account: &str| json!({"aws": {"assumeRole": {"arn": format!("arn:aws:iam::{account}:role/dns")}}});
    for (first, second, clash) in [
        (bind("inside", 53), bind("outside", 53), false),
        (bind("192.0.2.1", 53), bind("192.0.2.1", 5353), false),
        (bind("ns", 53), bind("NS.", 53), true),
        (bind("::1", 53), bind("0::0:1", 53), true),
        (bind("ns", 53), bind("192.0.2.1", 53), true),
        (pdns("https://a"), pdns("https://b"), false),
        (pdns("https://a"), pdns("http://A:8081/"), true),
        (gcp("one"), gcp("two"), false),
        (gcp("one"), gcp("123"), true),
        (aws("111111111111"), aws("222222222222"), false),
        (aws("111111111111"), json!({}), true),
    ] {
        let pair = [("first", first), ("second", second)]
            .map(|(name, provider)| resource(name, &json!({"provider": provider, "registry": {"ownerID": "x"}})));
        let report = operator(&["check", "-"], json!(pair).to_string());
        assert_eq!(
            (report.stdout.contains("already uses the owner id"), report.code),
            (clash, clash.into()),
            "{pair:?}"
        );
    }
}

#[test]
fn aliases_are_limited_for_the_whole_input() {
    let levels = (1..5).map(|n| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", ")));
    let document = format!("---\na0: &a0 [x]\n{}", levels.collect::<String>());
    assert_eq!(operator(&["check", "-"], &document).code, 0);
    assert_contains(&operator(&["check", "-"], document.repeat(30)).stdout, "too large or too complex");
    let long_text = format!("a: &a {}\nb: [{}]", "x".repeat(10_000), vec!["*a"; 2000].join(","));
    assert_contains(&operator(&["check", "-"], long_text).stdout, "too large or too complex");

    let dir = tempfile::tempdir().unwrap();
    (0..30).for_each(|index| std::fs::write(dir.path().join(format!("{index}.yaml")), &document).unwrap());
    assert_contains(&operator(&["check", dir.path().to_str().unwrap()], "").stdout, "too large or too complex");
}

#[test]
fn files_as_people_save_them_give_the_same_objects() {
    let as_json = harness::yaml_documents(CLEAN).remove(0);
    let as_stored = harness::chart::merged(
        as_json.clone(),
        &json!({"metadata": {"uid": "1", "generation": 2, "creationTimestamp": null, "managedFields": [{}]}, "status": {"conditions": []}}),
    );
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        format!(
            "# a comment\n---\n---\nkind: ConfigMap\ndata: {{1: on}}\n---\n- a list\n---\n{CLEAN}  zones:\n...\n---\n"
        ),
        CLEAN.replace("name: one\n", "name: &name one\n").replace("{name: one}", "{<<: {name: *name}}"),
        CLEAN.replace("[a, b]", "[' B , a', A]").replace("v1beta1", "v1alpha1"),
        format!("{}---\n{CLEAN}", CLEAN.replace("[a, b]", "[earlier]")),
        format!("{as_json:#}").replace("  ", "\t"),
        json!({"apiVersion": "v1", "kind": "List", "items": [{"kind": "Secret"}, as_stored]}).to_string(),
    ];
    let expected = operator(&["render", "-"], CLEAN).ok();
    assert_contains(&expected, r#"{\"sources\":[\"a\",\"b\"]}"#);
    for variant in variants.into_iter().map(String::into_bytes).chain([utf16]) {
        assert_eq!(operator(&["render", "-"], &variant).ok(), expected, "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn input_that_is_broken_or_past_a_limit_is_refused() {
    let levels = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", ")));
    for (input, cause) in [
        (vec![b'#'; 17 << 20], "over the limit of 16 MiB"),
        (format!("{}{}", "[".repeat(100), "]".repeat(100)).into(), "depth"),
        (format!("a0: &a0 [x]\n{}", levels.collect::<String>()).into(), "too large or too complex"),
        (format!("{CLEAN}spec: {{}}").into(), "<stdin>:10: error: is not usable YAML or JSON: duplicate"),
        (
            format!("{CLEAN}    fqdnTemplate:\n      - {{{{.Name}}}}.example.com").into(),
            "put a {{ }} template in quotes",
        ),
        (json!([resource("in-array", &json!({"zones": [""]}))]).to_string().into(), "spec.zones[0]: is blank"),
        (b"a: \xff".into(), "is not UTF-8 text"),
    ] {
        let refusal = operator(&["check", "-"], input);
        assert_eq!(refusal.code, 1);
        assert_contains(&refusal.stdout, cause);
    }
    assert_contains(&operator(&["check", "absent.yaml"], "").stdout, "absent.yaml: error: No such file");
}

#[test]
fn a_clash_between_files_is_found() {
    let dir = tempfile::tempdir().unwrap();
    for name in ["first", "second"] {
        std::fs::write(
            dir.path().join(format!("{name}.json")),
            resource(name, &json!({"registry": {"ownerID": "x"}})).to_string(),
        )
        .unwrap();
    }
    let report = operator(&["check", dir.path().to_str().unwrap()], "").stdout;
    assert_contains(
        &report,
        "second.json:1: error: spec.registry.ownerID: the ExternalDNS first already uses the owner id \"x\"",
    );
}

#[test]
fn a_gcp_zone_by_number_may_be_any_zone_by_name() {
    let [by_name, by_number] = ["prod", "123"].map(|zone| {
        let provider = json!({"type": "GCP", "gcp": {"credentials": {"name": "s"}, "project": "p"}});
        resource(zone, &json!({"provider": provider, "zones": [zone], "registry": {"ownerID": "x"}}))
    });
    let report = operator(&["check", "-"], json!([by_name, by_number]).to_string()).stdout;
    assert_contains(&report, "spec.registry.ownerID: the ExternalDNS prod already uses");
}

#[test]
fn every_spelling_of_the_ceiling_gives_the_same_verdict() {
    let verdict = |flags: &[&str]| operator(&[&["check", "-"], flags].concat(), CLEAN);
    let expected = verdict(&["--namespaces=a,c"]).stdout;
    assert_contains(
        &expected,
        "<stdin>:9: error: spec.source.namespaces[1]: b is not one of the operator's namespaces (a, c)",
    );
    assert_eq!(verdict(&["--namespace-list", " C, a,,", "--namespaces", "A"]).stdout, expected);
    let both = verdict(&["--namespaces=a,c", "--namespace=b"]);
    assert_eq!(
        (both.stdout, both.stderr.as_str()),
        (expected, "warning: --namespace is ignored, since --namespaces is given\n")
    );
    assert_contains(&verdict(&["--namespace=a"]).stdout, "the operator's namespaces (a)");
    let from_variable = attempt(
        "env",
        &["EXTERNAL_DNS_OPERATOR_NAMESPACES=a", env!("CARGO_BIN_EXE_external-dns-operator"), "check", "-"],
        CLEAN,
    );
    assert_contains(&from_variable.stdout, "the operator's namespaces (a)");
}

#[test]
fn bad_flags_stop_the_start_with_the_cause() {
    let reference_flags = "--enable-webhook --leader-elect=false --webhook-disable-http2=true --enable-platform-detection=false \
                           --requeue-period=5 --metrics-bind-address=:1 --health-probe-bind-addr=:2 --cert-dir=x --trusted-ca-configmap=";
    for (flags, cause) in [
        (format!("{reference_flags} --operand-namespace=external-dns").as_str(), "docs/migration.md"),
        ("--namespaces=,", "--namespaces: it names no namespace"),
        ("--namespaces=a_b", "\"a_b\" is not a namespace name"),
        ("--externaldns-image=dns:latest", "set --externaldns-version"),
        ("--externaldns-image=dns:v0.19.0", "use v0.14, or v0.22 or later"),
        ("--externaldns-image=registry.redhat.io/edo/external-dns-rhel8@sha256:ab", "holds external-dns v0.13"),
        ("--externaldns-legacy-image=dns:v0.22.0", "is not v0.14"),
        ("--cluster-name=a,b", "--cluster-name: \"a,b\" is not a label value"),
        ("view --merge=v1/services=", "an empty view would delete every record"),
    ] {
        let refusal = operator(&flags.split_whitespace().collect::<Vec<_>>(), "");
        assert_eq!(refusal.code, 2, "{flags}");
        assert_contains(&refusal.stderr, cause);
    }
}

#[test]
fn secure_metrics_need_the_webhooks_certificate() {
    let refusal = operator(&["--metrics-secure", "--enable-webhook=false"], "");
    assert_eq!(refusal.code, 2);
    assert_contains(&refusal.stderr, "--metrics-secure uses the webhook's certificate");
}

#[test]
fn a_newer_image_gets_a_flag_that_the_table_lacks() {
    for (safety, count) in [(json!({"enabled": false}), 1), (json!(null), 2)] {
        let text = resource("one", &json!({"extraArgs": ["--brand-new=1"], "safety": safety})).to_string();
        assert_contains(
            &operator(&["check", "-"], &text).stdout,
            "error: spec.extraArgs[0]: external-dns v0.22 has no flag",
        );
        for image in
            [&["--externaldns-image=dns:v0.23.0"][..], &["--externaldns-image=dns", "--externaldns-version=v0.24"]]
        {
            assert_contains(&operator(&[&["check", "-"], image].concat(), &text).ok(), "errors: 0, warnings: 1");
            let rendered = operator(&[&["render", "-"], image].concat(), &text).ok();
            assert_eq!(rendered.matches("--brand-new=1").count(), count);
        }
    }
}
