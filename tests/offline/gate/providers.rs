//! What the gate makes of one provider's ways: its zones, its options, and what it cannot keep.

use external_dns_operator::{
    gate::model::{Endpoint, ProviderOption},
    resource::{
        NameReason::{NotApplied, Published},
        gate::{GateSettings, Position},
        providers::ProviderType::{AWS, Azure, Cloudflare, PowerDNS, RFC2136, Webhook},
    },
};

use super::rig::{Rig, provider::WriteFault, record, settings};

fn with_options(record: Endpoint, options: &[(&str, &str)]) -> Vec<Endpoint> {
    let options = options.iter().map(|&(name, value)| ProviderOption { name: name.into(), value: value.into() });
    vec![Endpoint { options: options.collect(), ..record }]
}

fn warning(rig: &Rig) -> &str {
    rig.journal.states[0].warning.as_deref().unwrap_or_default()
}

#[test]
fn an_option_that_the_provider_ignores_is_no_difference() {
    for provider in [RFC2136, PowerDNS, Azure, Cloudflare] {
        let mut rig = Rig::new(settings(provider));
        rig.put(
            "ingress/a/h0",
            with_options(record("h0", "lb.example.net"), &[("alias", "true"), ("aws/weight", "1")]),
        );
        rig.run(100);
        rig.restart();
        rig.run(200);
        assert_eq!((rig.state("h0"), rig.provider.calls), (Some(Published), 1), "{provider:?}");
    }
}

#[test]
fn a_weight_that_cannot_be_read_leaves_the_live_one_and_the_object_is_told() {
    let mut rig = Rig::new(settings(AWS));
    for (typed, address, weight) in [("ten", "192.0.2.1", "0"), ("010", "192.0.2.1", "10"), ("2O", "192.0.2.2", "10")] {
        let set = Endpoint { set_identifier: "blue".into(), ..record("h0", address) };
        rig.put("ingress/a/h0", with_options(set, &[("aws/weight", typed)]));
        rig.run(30);
        let live = rig.provider.records().values().find(|record| record.record_type == "A").unwrap();
        assert_eq!(
            (&*live.targets[0], live.option("aws/weight"), rig.state("h0")),
            (address, Some(weight), Some(Published))
        );
    }
    assert_eq!(warning(&rig), r#"the option aws/weight is ignored, as "2O" is not a whole number; correct it"#);
}

#[test]
fn an_alias_with_several_targets_keeps_its_live_one() {
    let mut rig = Rig::new(settings(Azure));
    for targets in ["c.example.net,b.example.net", "a.example.net,b.example.net"] {
        rig.want("h0", targets);
        rig.run(100);
        assert_eq!((rig.dig("h0"), rig.state("h0")), ("CNAME b.example.net".into(), Some(Published)));
    }
    assert_eq!(warning(&rig), "only one of its targets is used, as an alias can have no more; keep one");
}

#[test]
fn a_provider_of_which_nothing_is_known_shows_once_that_it_has_no_sets() {
    let mut rig = Rig::new(settings(Webhook));
    rig.put("ingress/a/h0", vec![Endpoint { set_identifier: "blue".into(), ..record("h0", "192.0.2.1") }]);
    rig.run(3000);
    assert_eq!((rig.dig("h0"), rig.state("h0"), rig.provider.calls), ("A 192.0.2.1".into(), Some(Published), 1));
    assert_eq!(warning(&rig), "the set identifier is ignored, as this provider has no sets");
}

#[test]
fn a_wildcard_gets_an_owner_where_an_inner_asterisk_is_refused() {
    let mut rig = Rig::new(GateSettings { deletion_delay_seconds: 0, ..settings(PowerDNS) });
    rig.want("*.apps", "192.0.2.1");
    rig.run(10);
    assert!(rig.dig("a._wildcard.external-dns.apps").contains("owner=us"));
    rig.unwant("*.apps");
    rig.run(10);
    assert_eq!(rig.provider.records().len(), 1);
}

#[test]
fn an_apex_gets_an_owner_where_the_zones_are_not_known() {
    let mut rig = Rig::new(GateSettings { zones: Vec::new(), ..settings(Cloudflare) });
    for address in ["192.0.2.1", "192.0.2.2"] {
        rig.put("crd/a/apex", vec![Endpoint::new("example.com", "A", address)]);
        rig.run(40);
        rig.restart();
    }
    rig.run(200);
    let names: Vec<_> =
        rig.provider.records().values().map(|record| (&*record.dns_name, &record.targets[0][..9])).collect();
    assert_eq!(names, [("a.external-dns.example.com", "\"heritage"), ("example.com", "192.0.2.2")]);
    assert_eq!((rig.journal.states[0].reason, rig.provider.calls), (Published, 3));
}

#[test]
fn a_gate_that_cannot_name_its_zones_speaks_only_for_names_that_may_be_its_own() {
    for (position, expected) in [
        (Position::First, &["example.com Published", "example.org NoZone"][..]),
        (Position::Further, &["example.com Published"]),
    ] {
        let mut rig = Rig::new(GateSettings { position, zones: Vec::new(), ..settings(Cloudflare) });
        rig.journal.orders.zones = Some(vec!["example.com".into(), "example.net".into()]);
        let records = ["com", "net", "org"].map(|end| Endpoint::new(&format!("h.example.{end}"), "A", "192.0.2.1"));
        rig.put("crd/a/all", records.into());
        rig.run(200);
        let states: Vec<String> =
            rig.journal.states.iter().map(|state| format!("{} {:?}", &state.name[2..], state.reason)).collect();
        assert_eq!(
            (states, rig.report().zones.clone().unwrap()),
            (expected.iter().map(ToString::to_string).collect(), vec!["example.com".to_owned()])
        );
    }
}

#[test]
fn a_change_of_options_that_azure_drops_is_never_given_up() {
    let mut rig = Rig::with(1, settings(Azure));
    rig.provider.faults.write = Some((WriteFault::Refused, usize::MAX));
    rig.put("ingress/a/h0", with_options(record("h0", "192.0.2.1"), &[("azure/metadata-keys", "b,a")]));
    rig.run(600);
    assert_eq!(rig.state("h0"), Some(NotApplied));
    rig.provider.faults.write = None;
    rig.run(125);
    let calls = rig.provider.calls;
    rig.run(600);
    assert_eq!((rig.state("h0"), rig.provider.calls), (Some(Published), calls));
}
