//! `import`: a table of Deployments, the command, and the way there and back.

use external_dns_operator::{
    dialect::flags,
    import::{self, Imported},
    render::{self, Coverage},
    resource::{Report, Settings, Spec, scope},
    rules,
};
use harness::{Json, assert_contains, chart::merged, read, repository, setting, specs::Specs, yaml_documents};
use serde_json::{Value, json};

use crate::{V014, V022, cases, commands::operator, in_context, settings};

const FILE: &str = "tests/data/deployments.yaml";

fn imported(objects: &[Value], settings: &Settings) -> Vec<Imported> {
    import::import(objects, &import::Options { settings, version: None, name: Some("sample") }).unwrap()
}

fn deployment(case: &Value) -> Value {
    let usual = case.get("usual").cloned().unwrap_or(json!(["--provider=cloudflare", "--source=ingress"]));
    let token = json!({"name": "CF_API_TOKEN", "valueFrom": {"secretKeyRef": {"name": "dns", "key": "token"}}});
    let (args, env) = ([usual.items(), case["args"].items()].concat(), [&[token], case["env"].items()].concat());
    let image = format!("external-dns:{}", case["tag"].as_str().unwrap_or("v0.21.0"));
    let over = |base, field: &str| case.get(field).into_iter().fold(base, merged);
    let container = over(json!({"name": "main", "image": image, "args": args, "env": env}), "container");
    let template = over(json!({"spec": over(json!({"containers": [container]}), "pod")}), "template");
    json!({"kind": "Deployment", "metadata": {"name": "old", "namespace": "dns"}, "spec": {"selector": {}, "template": template}})
}

#[test]
fn each_setting_carries_over_or_is_named() {
    for case in cases("imports.yaml") {
        let Imported { resource, notes, steps, .. } =
            imported(&[case["objects"].items(), &[deployment(&case)]].concat(), &settings(V022)).remove(0);
        let all = format!("{resource:#}\n{notes:#?}");
        assert!(!all.contains("hunter2"), "{case}\n{all}");
        for (path, expected) in case["spec"].as_object().into_iter().flatten() {
            let found = resource["spec"].pointer(&format!("/{}", path.replace('.', "/")));
            assert_eq!(found.unwrap_or(&Value::Null), expected, "{path} in {case}\n{all}");
        }
        for (field, changes_records) in [("differs", true), ("remarks", false)] {
            let (parts, notes) =
                (case[field].items(), notes.iter().filter(|note| note.changes_records == changes_records));
            assert_eq!(notes.clone().count(), parts.len(), "{field} in {case}\n{all}");
            assert!(
                parts.iter().all(|part| notes.clone().any(|note| note.text.contains(part.text()))),
                "{case}\n{all}"
            );
        }
        assert_eq!(steps, case["steps"].texts(), "{case}");
        let is_refused = notes.iter().any(|note| note.text.starts_with("would be refused"))
            || resource.to_string().contains("fill-in");
        assert_eq!(operator(&["check", "-"], resource.to_string()).code, i32::from(is_refused), "{case}\n{all}");
    }
}

#[test]
fn a_placeholder_that_is_left_in_is_refused() {
    let check = |spec: Value| operator(&["check", "-"], harness::resources::resource("a", &spec).to_string());
    let provider = json!({"type": "PowerDNS", "aws": null, "powerDNS": {"server": "https://fill-in", "credentials": {"name": "s"}}});
    for (spec, field) in [
        (json!({"registry": {"ownerID": "fill-in"}}), "spec.registry.ownerID"),
        (json!({"source": {"namespaces": ["a", "fill-in"]}}), "spec.source.namespaces[1]"),
        (json!({"provider": provider}), "spec.provider.powerDNS.server"),
    ] {
        let output = check(spec);
        assert_eq!(output.code, 1);
        assert_contains(
            &output.stdout,
            &format!("{field}: is fill-in, which import wrote for a value that it could not tell"),
        );
    }
    check(json!({"source": {"namespaces": ["fill-in-team"]}})).ok();
}

#[test]
fn the_command_prints_resources_that_pass_and_the_steps() {
    let output = operator(&["import", "-f", FILE], "");
    assert_eq!(output.code, 1, "one has a password in its arguments");
    assert_contains(&operator(&["check", "-"], &output.stdout).ok(), "resources: 3, errors: 0");
    insta::assert_snapshot!(output.stdout + &output.stderr);
}

#[test]
fn input_is_taken_as_people_have_it() {
    let text = read(repository(FILE));
    let objects = yaml_documents(&text);
    let clean = operator(&["import", "-f", "-"], &text).stdout;
    for variant in [
        format!("\u{feff}---\n---\n{}---\n", text.replace('\n', "\r\n")),
        json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string(),
        format!("{text}---\n{text}"),
    ] {
        assert_eq!(operator(&["import", "-f", "-"], variant).stdout, clean);
    }
    let as_json = operator(&["import", "-f", "-", "-o", "json", "--name=dns"], objects[1].to_string()).ok();
    assert_eq!(serde_json::from_str::<Value>(&as_json).unwrap()["items"][0]["metadata"]["name"], "dns");
}

#[test]
fn bad_input_gets_its_cause() {
    let many: Vec<String> = (0..501).map(|n| format!("--domain-filter=d{n}.example.com")).collect();
    for (input, cause) in [
        ("provider: aws".to_owned(), "for a chart's values, give the output of helm template"),
        ("a: [".into(), "<stdin>:1: is not usable YAML or JSON"),
        (
            deployment(&json!({"env": [{"name": "A", "value": 123_456}]})).to_string(),
            "env[1].value; check that field's type",
        ),
        (deployment(&json!({"args": many})).to_string(), "500 flags and variables"),
    ] {
        let output = operator(&["import", "-f", "-"], input);
        assert_eq!((output.code, output.stdout.as_str()), (2, ""));
        assert_contains(&output.stderr, cause);
    }
}

#[test]
fn two_deployments_that_would_erase_each_other_are_reported() {
    let first = deployment(&json!({}));
    let second = merged(first.clone(), &json!({"metadata": {"namespace": "other"}}));
    let all = imported(&[first, second], &settings(V022));
    assert_eq!(all[1].resource["metadata"]["name"], "sample-2");
    assert_contains(&all[1].notes[0].text, "the ExternalDNS sample already uses the owner id \"default\"");
}

fn coverage(spec: &Spec) -> Coverage {
    let gateways = spec.source.gateway_namespaces().map(scope::normalise);
    Coverage { sources: spec.source.namespaces.as_deref().map(scope::normalise), gateways }
}

/// Of each process, in order, less those that say what is the default.
fn arguments(spec: &Spec, settings: &Settings) -> Vec<Vec<String>> {
    let plain = |argument: String| match flags::split(&argument) {
        ("--min-ttl", Some(text)) => {
            text.parse::<kube::core::Duration>().map_or(argument.clone(), |time| format!("--min-ttl={time}"))
        }
        ("--interval", Some("60s")) | ("--log-format", Some("text")) | (_, Some("")) => String::new(),
        _ => argument,
    };
    let sorted =
        |process: Vec<String>| harness::dns::sorted(process.into_iter().map(plain).filter(|a| !a.is_empty()).collect());
    in_context(spec, settings, |cx| render::arguments(cx, &coverage(spec))).into_iter().map(sorted).collect()
}

#[test]
fn a_rendered_resource_comes_back_with_the_same_arguments() {
    for (dialect, image) in [("v0.14", V014), ("v0.22", V022)] {
        let settings = settings(image);
        let specs = Specs::new(setting("SEED", 1), dialect).filter_map(|written| {
            let mut resource = json!({"metadata": {"name": "sample"}, "spec": written});
            rules::defaults::apply(&mut resource, None, &settings, &mut Report::default());
            let spec = Spec::decode(&resource["spec"].to_string()).unwrap();
            let is_listed = spec.source.namespace_selector.is_none();
            (is_listed && in_context(&spec, &settings, rules::validate).errors.is_empty()).then_some((written, spec))
        });
        for (written, spec) in specs.take(usize::try_from(setting("IMPORT_CASES", 50)).unwrap()) {
            let metadata =
                json!({"name": "sample", "annotations": {harness::resources::CONFIRM: "registry.type=None"}});
            let resource = json!({"apiVersion": "externaldns.olm.openshift.io/v1beta1", "kind": "ExternalDNS", "metadata": metadata, "spec": written});
            let objects =
                yaml_documents(&operator(&["render", "-", "--externaldns-image", image], resource.to_string()).ok());
            let all = imported(&objects, &settings);
            let back = |imported: &Imported| {
                let mut back = imported.spec.clone().unwrap();
                back.safety.clone_from(&spec.safety);
                back.extra_args.extend(
                    spec.extra_args
                        .iter()
                        .filter(|argument| external_dns_operator::resource::gate::is_pacing(argument))
                        .cloned(),
                );
                arguments(&back, &settings)
            };
            let found: std::collections::BTreeSet<_> = all.iter().flat_map(back).collect();
            let notes: Vec<_> = all.iter().map(|imported| &imported.notes).collect();
            assert_eq!(found, arguments(&spec, &settings).into_iter().collect(), "{written}\n{notes:#?}");
        }
    }
}
