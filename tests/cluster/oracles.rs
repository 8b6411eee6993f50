//! Our own judgement, held against the programs that it imitates.

use external_dns_operator::{
    dialect::Dialect,
    syntax::{pattern, selector_text, template},
};
use harness::{
    Json, LEGACY_IMAGE, NAMESPACE, api,
    operator::Operator,
    process::attempt,
    resources::{self, resource},
    setting,
    specs::Specs,
    until,
};
use serde_json::{Value, json};

tests![
    check_gives_the_api_servers_verdict,
    the_api_server_accepts_what_admitted_specs_render,
    patterns_are_judged_as_go_does,
    selectors_are_judged_as_the_api_server_does,
    go_parses_every_admitted_template,
];

fn check_gives_the_api_servers_verdict() {
    let _operator = Operator::with(&json!({"externalDNS": {"image": LEGACY_IMAGE}}));
    let mut all: Vec<Value> =
        resources::recorded()["cases"].items().iter().map(|case| case["resource"].clone()).collect();
    all.extend(resources::examples().into_iter().filter(|object| object["kind"] == "ExternalDNS"));
    all.extend(harness::yaml_documents(&harness::read(harness::repository("examples/invalid.yaml"))));
    let schema_faults = [
        json!({"polcy": "Sync"}),
        json!({"policy": "sync"}),
        json!({"zones": [1]}),
        json!({"source": {"service": {"serviceType": []}}}),
    ];
    all.extend(schema_faults.iter().map(|fault| resource("schema", fault)));
    all.extend(Specs::new(1, "v0.14").take(60).map(|spec| json!({"apiVersion": "externaldns.olm.openshift.io/v1alpha1", "kind": "ExternalDNS", "metadata": {"name": "random"}, "spec": spec})));

    for resource in all {
        let offline = attempt(
            harness::binary(),
            &["check", "-", "--output=json", "--externaldns-image", LEGACY_IMAGE],
            resource.to_string(),
        );
        let report: Value = serde_json::from_str(&offline.stdout).unwrap();
        let live = resources::dry_run(&resource);
        assert_eq!(offline.code == 0, live.is_ok(), "{resource}\n{report}\n{live:?}");
        for cause in live.body["details"]["causes"].items() {
            assert!(
                report["problems"].items().iter().any(|problem| problem["field"] == cause["field"]),
                "{cause} is not in {report}"
            );
        }
    }
}

fn the_api_server_accepts_what_admitted_specs_render() {
    harness::operator::install(&json!({}));
    api::namespaces(&["team-a", "team-b", "infra"]);
    api::namespace("restricted", &json!({"pod-security.kubernetes.io/warn": "restricted"}));
    for (dialect, image) in [("v0.14", LEGACY_IMAGE), ("v0.22", "external-dns:v0.22.0")] {
        let flags = [
            "render",
            "-",
            "--operator-namespace=restricted",
            "--trusted-ca-configmap=ca",
            "--externaldns-image",
            image,
        ];
        // Most specs render the same journal and the same bindings.
        let (mut admitted, mut seen) = (0, std::collections::HashSet::new());
        for spec in Specs::new(setting("SEED", 2), dialect).take(250) {
            let mut random = resource("random", &json!({}));
            random["spec"] = spec;
            for object in harness::yaml_documents(&attempt(harness::binary(), &flags, random.to_string()).stdout) {
                if !seen.insert(object.to_string()) {
                    continue;
                }
                let reply =
                    api::call("APPLY", &format!("{}?fieldManager=test&dryRun=All", api::path_of(&object)), &object);
                assert!(reply.is_ok() && reply.warnings.is_empty(), "{random}\n{reply:?}");
                admitted += usize::from(object["kind"] == "Deployment");
            }
        }
        assert!(admitted > 40, "only {admitted} specs were admitted");
    }
}

/// Seeded strings of `tokens`, which are separated by white space; `_` stands for a space.
fn soup(tokens: &str, longest: usize, count: u64) -> Vec<String> {
    let tokens: Vec<&str> = tokens.split_whitespace().collect();
    let mut random = fastrand::Rng::with_seed(setting("SEED", 3));
    let mut one = || {
        (0..random.usize(1..=longest)).map(|_| *random.choice(&tokens).unwrap()).collect::<String>().replace('_', " ")
    };
    (0..setting("FUZZ_CASES", count)).map(|_| one()).collect()
}

/// The API server runs Go's own engine for a CEL rule.
fn patterns_are_judged_as_go_does() {
    let pattern = json!({"type": "string", "maxLength": 256, "x-kubernetes-validations": [{"rule": "[''.matches(self)].size() == 1"}]});
    let schema =
        json!({"type": "object", "properties": {"patterns": {"type": "array", "maxItems": 200, "items": pattern}}});
    api::apply(&json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "oracles.example.com"},
        "spec": {"group": "example.com", "scope": "Cluster", "names": {"kind": "Oracle", "plural": "oracles"},
                 "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}]},
    }));
    let ask = |patterns: &[String]| {
        resources::dry_run(
            &json!({"apiVersion": "example.com/v1", "kind": "Oracle", "metadata": {"name": "a"}, "patterns": patterns}),
        )
    };
    until("the oracle", || ask(&[]).is_ok());
    let tokens = r"a z 0 1 7 9 é - . , : ^ $ | * + ? ( ( ) ) (?: (?i (? (?P<n> (?P< > [ [ [^ ] ] [:alpha:] [: :] { } {2} {0} {40} {2,} {1,30}
                   {3,1} \ \ \d \w \b \Q \E \x \x4 \x{ \pL \p{Greek} \0 \1 \z \. _";
    for batch in soup(tokens, 8, 20_000).chunks(200) {
        let reply = ask(batch);
        assert!(reply.is_ok() || reply.code == 422, "{reply:?}");
        for (index, text) in batch.iter().enumerate() {
            let refused = reply.body["details"]["causes"]
                .items()
                .iter()
                .any(|cause| cause["field"] == format!("patterns[{index}]"));
            assert_eq!(pattern::parse(text).is_err(), refused, "{text}: {:?}", pattern::parse(text));
        }
    }
}

fn selectors_are_judged_as_the_api_server_does() {
    let mut accepted = 0;
    for text in soup("a a b.io/c _ , = == != ! _in_ _notin_ ( ) (a,b) in -", 6, 1500) {
        let query = form_urlencoded::Serializer::new(String::new()).append_pair("labelSelector", &text).finish();
        if selector_text::parse(&text).is_ok() {
            let reply = api::call("GET", &format!("/api/v1/namespaces/{NAMESPACE}/limitranges?{query}"), &Value::Null);
            assert!(reply.is_ok(), "{text:?}: {reply:?}");
            accepted += 1;
        }
    }
    assert!(accepted > 50);
}

/// Helm parses a chart's templates with Go's own parser. The branch around each is never taken.
fn go_parses_every_admitted_template() {
    let tokens = r#"{{ {{ {{ }} }} }} {{-_ _-}} _ _ _ .Name .Labels . $ $x $x_:=_ $x_=_ , | ( ) "a" `b` 'c' " 1 -1 0x 1e 1_0 nil true len index
                    printf {{if_.Name}} {{else}} {{else_if_1}} {{end}} {{range_$x_:=_.Labels}} {{with_1}} {{break}} /* */ a
                    {{define_"t"}} {{block_"t"_.}} {{template_"t"}} {{template_"t"_.}} template define block"#;
    let candidates = soup(tokens, 7, 300_000).into_iter().flat_map(|text| [format!("{{{{{text}}}}}"), text]);
    let admitted: std::collections::BTreeSet<String> =
        candidates.filter(|text| text.contains("{{") && template::analyse(text, Dialect::V014).is_ok()).collect();
    assert!(admitted.len() > 500);

    let chart = tempfile::tempdir().unwrap();
    std::fs::create_dir(chart.path().join("templates")).unwrap();
    std::fs::write(chart.path().join("Chart.yaml"), "apiVersion: v2\nname: oracle\nversion: 1.0.0\n").unwrap();
    // A definition cannot stand in a branch. Helm parses a file whose name begins with _, and does not run it.
    let (defining, admitted): (Vec<String>, Vec<String>) =
        admitted.into_iter().partition(|text| text.contains("define") || text.contains("block"));
    assert!(!defining.is_empty());
    for (index, text) in defining.iter().enumerate() {
        std::fs::write(chart.path().join(format!("templates/_{index}.tpl")), text).unwrap();
    }
    let lines: Vec<String> = admitted.iter().map(|text| format!("{{{{if false}}}} {text} {{{{end}}}}")).collect();
    std::fs::write(chart.path().join("templates/all.yaml"), lines.join("\n")).unwrap();
    let parsed = attempt("helm", &["template", chart.path().to_str().unwrap()], "");
    let line =
        parsed.stderr.split("all.yaml:").nth(1).and_then(|rest| rest.split([')', ':']).next()?.parse::<usize>().ok());
    assert_eq!(parsed.code, 0, "{:?}: {}", line.and_then(|line| admitted.get(line - 1)), parsed.stderr);
}
