//! From a user's Secret to the operand's copy.

use external_dns_operator::resource::providers::SecretData;
use harness::{Json, assert_contains};
use serde_json::{Value, json};

use crate::{V022, cases, copy_of, in_context, settings, spec};

#[test]
fn each_secret_gives_its_copy_or_names_its_fault() {
    for case in cases("secrets.yaml") {
        let source: SecretData =
            case["secret"].as_object().unwrap().iter().map(|(key, value)| (key.clone(), value.text().into())).collect();
        let spec = spec(&json!({"provider": case["provider"], "workload": case["workload"]}));
        match in_context(&spec, &settings(V022), |cx| copy_of(cx, &source)) {
            Ok(copy) => assert_eq!(
                copy.into_iter().map(|(key, bytes)| (key, String::from_utf8(bytes).unwrap())).collect::<Value>(),
                case["copy"]
            ),
            Err(fault) => {
                let fault = fault.to_string();
                assert_contains(&fault, case["fault"].as_str().unwrap_or_else(|| panic!("{case}: {fault}")));
                assert!(!fault.contains("hunter2"), "{fault}");
            }
        }
    }
}
