//! What the gate writes for records that plain external-dns gets wrong, and for each form of ownership.

use external_dns_operator::{
    dialect::Dialect,
    gate::model::{Endpoint, ProviderOption},
    resource::{
        NameReason::{OwnedByOther, Published, Unowned, Unverified},
        gate::GateSettings,
        providers::ProviderType::{AWS, Azure, RFC2136},
    },
};

use super::rig::{Rig, host, record, settings};

fn every_type(settings: GateSettings) -> GateSettings {
    GateSettings {
        record_types: ["A", "CNAME", "TXT", "MX"].map(String::from).into(),
        deletion_delay_seconds: 0,
        ..settings
    }
}

fn names(rig: &Rig) -> Vec<String> {
    rig.provider.records().keys().filter(|key| key.1 != "NS").map(|key| key.0.replace("example.com", "@")).collect()
}

fn option(name: &str, value: &str) -> Vec<ProviderOption> {
    vec![ProviderOption { name: name.into(), value: value.into() }]
}

#[test]
fn a_text_is_kept_as_typed_and_is_replaced_and_deleted() {
    let mut rig = Rig::new(every_type(settings(RFC2136)));
    for (typed, served) in [("v=spf1 -all", "v=spf1 -all"), (r#""v=DMARC1; " "p=none""#, "v=DMARC1; p=none")] {
        rig.put("crd/a/text", vec![Endpoint::new(&host("text"), "TXT", typed)]);
        rig.run(30);
        assert_eq!((rig.dig("text"), rig.state("text")), (format!("TXT {served}"), Some(Published)));
    }
    rig.put("crd/a/text", Vec::new());
    rig.run(30);
    assert_eq!((names(&rig), rig.provider.calls), (vec![], 3));
}

#[test]
fn a_type_that_is_never_listed_is_created_once() {
    let mut rig = Rig::new(every_type(settings(RFC2136)));
    rig.put("crd/a/mail", vec![Endpoint::new(&host("mail"), "MX", "10 mx.example.net")]);
    rig.run(100);
    rig.restart();
    rig.run(200);
    assert_eq!(
        (rig.dig("mail"), rig.state("mail"), rig.provider.calls),
        ("MX 10 mx.example.net".into(), Some(Unverified), 1)
    );
}

#[test]
fn the_apex_and_a_long_label_get_an_owner() {
    let (mut rig, long) = (Rig::new(every_type(settings(RFC2136))), "x".repeat(62));
    for address in ["192.0.2.1", "192.0.2.2"] {
        rig.put("crd/a/both", vec![Endpoint::new("example.com", "A", address), record(&long, address)]);
        rig.run(30);
    }
    assert_eq!(
        names(&rig),
        ["a.external-dns.@".into(), format!("a.external-dns.{long}.@"), "@".into(), format!("{long}.@")]
    );
    assert_eq!(rig.dig(&long), "A 192.0.2.2");
    rig.put("crd/a/both", Vec::new());
    rig.run(30);
    rig.approve_plan();
    rig.run(30);
    assert_eq!(names(&rig), [""; 0]);
}

#[test]
fn an_international_name_is_written_in_its_ascii_form() {
    let mut rig = Rig::new(settings(RFC2136));
    rig.want("Bücher", "192.0.2.1");
    rig.run(10);
    assert_eq!(names(&rig), ["p-a-xn--bcher-kva.@", "xn--bcher-kva.@"]);
}

#[test]
fn older_forms_of_ownership_are_read_completed_and_deleted() {
    let mut rig = Rig::new(every_type(settings(RFC2136)));
    let untyped =
        Endpoint { dns_name: host("p-old"), ..rig.ownership(&record("old", "192.0.2.1"), "us", "ingress/a/old") };
    rig.edit_zone(&host("old"), &[], &[untyped, record("old", "192.0.2.1"), record("a-new", "203.0.113.1")]);
    ["old", "new", "a-new"].iter().for_each(|label| rig.want(label, "192.0.2.1"));
    rig.run(30);
    assert_eq!(names(&rig), ["a-new.@", "new.@", "old.@", "p-a-new.@", "p-a-old.@", "p-old.@"]);
    assert_eq!(rig.state("a-new"), Some(Unowned), "p-a-new stands for new, and not for a-new");
    rig.unwant("old");
    rig.run(30);
    assert_eq!(names(&rig), ["a-new.@", "new.@", "p-a-new.@"]);
}

#[test]
fn v0_14_writes_two_forms_and_one_if_they_are_encrypted() {
    for (key, expected) in [(None, &["h0.@", "p-a-h0.@", "p-h0.@"][..]), (Some([7; 32]), &["h0.@", "p-a-h0.@"])] {
        let rig = Rig::with(1, GateSettings { dialect: Dialect::V014, key, ..settings(RFC2136) });
        assert_eq!(
            (names(&rig), rig.state("h0")),
            (expected.iter().map(ToString::to_string).collect(), Some(Published))
        );
        assert_eq!(rig.dig("p-a-h0").contains("heritage"), key.is_none());
    }
}

#[test]
fn a_live_record_is_not_given_up_for_one_that_cannot_be_made() {
    let mut rig = Rig::with(2, settings(RFC2136));
    rig.edit_zone(&host("h0"), &[], &[Endpoint::new(&host("h0"), "TXT", "by-hand")]);
    rig.edit_zone(&host("h1"), &[], &[rig.ownership(&record("h1", "lb.example.net"), "them", "ingress/c/other")]);
    ["h0", "h1"].iter().for_each(|label| rig.want(label, "lb.example.net"));
    rig.run(300);
    assert_eq!((rig.provider.calls, rig.state("h0"), rig.state("h1")), (1, Some(Unowned), Some(OwnedByOther)));
}

#[test]
fn a_renamed_set_that_cannot_stand_beside_the_old_one_replaces_it() {
    for (policy, value, records) in [("aws/region", "eu-west-1", 1), ("aws/weight", "10", 2)] {
        let mut rig = Rig::new(settings(AWS));
        for set in ["blue", "green"] {
            let set =
                Endpoint { set_identifier: set.into(), options: option(policy, value), ..record("h0", "192.0.2.1") };
            rig.put("ingress/a/h0", vec![set]);
            rig.run(30);
        }
        assert_eq!((rig.count(), rig.provider.calls), (records, 2), "{policy}");
    }
}

#[test]
fn a_set_identifier_is_ignored_where_there_are_no_sets() {
    let mut rig = Rig::with(1, settings(Azure));
    rig.put("ingress/a/h0", vec![Endpoint { set_identifier: "blue".into(), ..record("h0", "192.0.2.1") }]);
    rig.run(300);
    assert_eq!((rig.provider.calls, rig.state("h0")), (1, Some(Published)));
}

#[test]
fn a_default_ttl_fills_in_and_is_no_lower_bound() {
    let mut rig = Rig::new(GateSettings { dialect: Dialect::V014, default_ttl: Some(300), ..settings(RFC2136) });
    rig.put("crd/a/both", vec![record("h0", "192.0.2.1"), Endpoint { ttl: Some(60), ..record("h1", "192.0.2.1") }]);
    rig.run(200);
    let addresses = rig.provider.records().values().filter(|record| record.record_type == "A");
    assert_eq!((addresses.map(|record| record.ttl).collect(), rig.provider.calls), (vec![Some(300), Some(60)], 1));
}
