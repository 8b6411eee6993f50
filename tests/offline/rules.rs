//! What is refused and what earns a warning, on create.

use external_dns_operator::{
    resource::{Context, Platform, Report},
    rules,
    syntax::pattern,
};
use harness::{Json, assert_contains, chart::merged};
use serde_json::{Value, json};

use crate::{V014, V022, assert_problems, cases, in_context, settings, spec};

#[test]
fn each_case_has_exactly_its_problems() {
    for case in [cases("rules.yaml"), cases("rules-of-other-installations.yaml")].concat() {
        let image = case["operand"].as_str().map_or(V022.into(), |version| format!("external-dns:{version}"));
        let report = in_context(&spec(&case["spec"]), &settings(&image), rules::validate);
        assert_problems(&report.errors, &case["refused"], &case);
        if report.errors.is_empty() {
            assert_problems(&report.warnings, &case["warned"], &case);
        }
    }
}

#[test]
fn a_new_webhook_provider_gets_a_port_and_a_stored_one_keeps_what_it_has() {
    let resource = |provider: Value| json!({"metadata": {"name": "a"}, "spec": harness::resources::spec(&json!({"provider": provider}))});
    let webhook = |port: Value| resource(json!({"type": "Webhook", "webhook": {"image": "a", "port": port}}));
    for (stored, port) in [
        (None, json!(8888)),
        (Some(resource(json!({}))), json!(8888)),
        (Some(webhook(json!(9000))), json!(9000)),
        (Some(webhook(Value::Null)), Value::Null),
    ] {
        let mut written = webhook(Value::Null);
        rules::defaults::apply(&mut written, stored.as_ref(), &settings(V022), &mut Report::default());
        assert_eq!(written["spec"]["provider"]["webhook"]["port"], port, "{stored:?}");
    }
}

#[test]
fn only_a_new_rfc2136_resource_gets_a_ttl_and_it_keeps_that() {
    let resource = |more: Value| {
        let spec = merged(json!({"provider": {"type": "RFC2136"}, "source": {}}), &more);
        json!({"metadata": {"name": "a"}, "spec": spec})
    };
    let (ungated, with_ttl) = (json!({"safety": {"enabled": false}}), |ttl: i32| json!({"defaultTTLSeconds": ttl}));
    for (image, stored, written, ttl) in [
        (V022, None, json!({}), json!(300)),
        (V014, None, json!({}), json!(300)),
        (V022, None, ungated.clone(), json!(300)),
        (V014, None, ungated, Value::Null),
        (V022, None, with_ttl(0), json!(0)),
        (V022, None, json!({"extraArgs": ["--rfc2136-min-ttl=1m"]}), Value::Null),
        (V022, None, json!({"provider": {"type": "AWS"}}), Value::Null),
        (V022, Some(json!({})), json!({}), Value::Null),
        (V022, Some(with_ttl(300)), json!({}), json!(300)),
        (V022, Some(with_ttl(60)), json!({}), Value::Null),
    ] {
        let (mut written, stored) = (resource(written), stored.map(resource));
        rules::defaults::apply(&mut written, stored.as_ref(), &settings(image), &mut Report::default());
        assert_eq!(written["spec"]["defaultTTLSeconds"], ttl, "{written} over {stored:?}");
    }
}

#[test]
fn templates_are_judged_as_go_templates() {
    for case in cases("templates.yaml") {
        let report =
            in_context(&spec(&json!({"source": {"fqdnTemplate": [case[0]]}})), &settings(V022), rules::validate);
        let expected = if case[1].is_null() { Value::Null } else { json!({"source.fqdnTemplate[0]": case[1]}) };
        assert_problems(&report.errors, &expected, &case);
    }
}

#[test]
fn patterns_get_the_verdicts_recorded_from_go() {
    for line in harness::read(harness::repository("tests/data/go-regex-cases.jsonl")).lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let verdict = pattern::parse(case["pattern"].text());
        assert_eq!(verdict.is_ok(), case["go"], "{line}: {verdict:?}");
    }
    assert_contains(
        &pattern::parse(&format!("{}a{}", "(".repeat(1001), ")".repeat(1001))).unwrap_err().to_string(),
        "nests too deeply",
    );
}

#[test]
fn names_that_cannot_work_are_refused() {
    let (spec, settings) = (spec(&json!({})), settings(V022));
    for (name, part) in
        [("a".repeat(64), "at most 63"), ("operator".into(), "the operator's own"), ("A_b".into(), "Kubernetes name")]
    {
        let errors =
            rules::validate(&Context { name: &name, spec: &spec, settings: &settings, platform: &Platform::default() })
                .errors;
        assert_contains(&errors[0].to_string(), "metadata.name: ");
        assert_contains(&errors[0].message, part);
    }
}

#[test]
fn a_list_may_have_500_namespaces() {
    let errors = |count: usize| {
        let names: Vec<String> = (0..count).map(|index| format!("n{index}")).collect();
        in_context(&spec(&json!({"source": {"namespaces": [names.join(","), "N0"]}})), &settings(V022), rules::validate)
            .errors
    };
    assert_eq!(errors(500), []);
    assert_problems(
        &errors(501),
        &json!({"source.namespaces": "has 501 entries, over the limit of 500"}),
        &Value::Null,
    );
}
