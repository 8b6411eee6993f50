//! From a user's Secret to the operand's copy.

use external_dns_operator::api::providers::{ProviderType, SecretData};
use harness::{Json, assert_contains};
use serde_json::{Value, json};

use crate::{V022, cases, in_context, settings, spec};

#[test]
fn each_secret_gives_its_copy_or_names_its_fault() {
    for case in cases("secrets.yaml") {
        let source: SecretData =
            case["secret"].as_object().unwrap().iter().map(|(key, value)| (key.clone(), value.text().into())).collect();
        let spec = spec(&json!({"provider": case["provider"], "workload": case["workload"]}));
        match in_context(&spec, &settings(V022), |cx| spec.provider.block().credentials(cx, &source)) {
            Ok(copy) => assert_eq!(
                copy.into_iter().map(|(key, bytes)| (key, String::from_utf8(bytes).unwrap())).collect::<Value>(),
                case["copy"]
            ),
            Err(fault) => {
                assert_contains(&fault, case["fault"].as_str().unwrap_or_else(|| panic!("{case}: {fault}")));
                assert!(!fault.contains("hunter2"), "{fault}");
            }
        }
    }
}

#[test]
fn every_provider_has_a_case_and_an_example() {
    let (cases, examples) = (cases("secrets.yaml"), harness::resources::examples());
    for kind in ProviderType::ALL.iter().map(|kind| json!(kind)) {
        assert!(cases.iter().any(|case| case["provider"]["type"] == kind), "{kind} is not in secrets.yaml");
        assert!(examples.iter().any(|example| example["spec"]["provider"]["type"] == kind), "{kind} has no example");
    }
}
