//! What must hold for any spec. `SEED` picks other ones.

use std::{cell::Cell, collections::BTreeSet};

use external_dns_operator::{
    dialect::flags,
    render::{self, Coverage},
    resource::{Report, Settings, Spec, scope},
    rules::{self, defaults},
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{V014, V022, in_context, seeded, settings};

#[test]
fn every_argument_of_an_admitted_spec_is_in_its_dialects_table() {
    for (dialect, image) in [("v0.14", V014), ("v0.22", V022)] {
        let (settings, admitted) = (settings(image), Cell::new(0));
        seeded::check(8000, seeded::specs(dialect), |spec| {
            let spec = Spec::decode(&spec.to_string()).unwrap();
            if !in_context(&spec, &settings, rules::validate).errors.is_empty() {
                return Ok(());
            }
            admitted.set(admitted.get() + 1);
            let coverage =
                Coverage { sources: spec.source.namespaces.as_deref().map(scope::normalise), gateways: None };
            let (dialect, processes) =
                in_context(&spec, &settings, |cx| (cx.dialect(), render::arguments(cx, &coverage)));
            for arguments in processes {
                let mut seen = BTreeSet::new();
                for (name, value) in arguments.iter().map(|argument| flags::split(argument)) {
                    let flag = flags::find(dialect, name).unwrap();
                    assert_eq!(flag.accepts(value), Ok(()));
                    assert!(seen.insert(flag.name) || flag.is_repeatable(), "{name} twice in {arguments:?}");
                }
                assert!(["--provider", "--source", "--policy"].iter().all(|name| seen.contains(name)));
                // Behind a gate, neither process keeps ownership records.
                assert_eq!(seen.contains("--txt-owner-id"), !spec.has_gate(), "{arguments:?}");
            }
            Ok(())
        });
        assert!(admitted.get() > 1000, "{admitted:?}");
    }
}

#[test]
fn defaults_only_add_outside_lists_and_a_second_pass_adds_nothing() {
    let capped =
        Settings { ceiling: Some(scope::normalise(&["a,b"])), cluster_name: Some("blue".into()), ..settings(V022) };
    let uncapped = settings(V022);
    seeded::check(2000, (seeded::specs("v0.22"), any::<bool>()), |(spec, is_capped)| {
        let settings = if is_capped { &capped } else { &uncapped };
        let defaulted = |resource: &Value, stored: Option<&Value>| {
            let mut resource = resource.clone();
            defaults::apply(&mut resource, stored, settings, &mut Report::default());
            resource
        };
        let written = json!({"metadata": {"name": "sample"}, "spec": spec});
        let once = defaulted(&written, None);
        for operation in json!(json_patch::diff(&written, &once)).as_array().unwrap() {
            let in_list = operation["path"].as_str().unwrap().split('/').any(|part| part.parse::<u8>().is_ok());
            assert!(operation["op"] == "add" && !in_list, "{operation}");
        }
        assert!(once["spec"]["registry"]["ownerID"].is_string() && once["spec"]["policy"].is_string());
        assert_eq!(defaulted(&once, None), once);
        assert_eq!(defaulted(&once, Some(&once)), once);
        assert_eq!(defaulted(&written, Some(&once)), once, "writing the same again keeps what was stored");
        Ok(())
    });
}
