//! Undo, and the pins that it leaves.

use external_dns_operator::{
    gate::model::{Endpoint, ProviderOption},
    resource::{
        NameReason::Pinned,
        gate::{GateSettings, RELEASE},
        providers::ProviderType::{AWS, RFC2136},
    },
};

use super::rig::{Rig, host, provider::PROVIDERS, record, settings};

fn undo_newest(rig: &mut Rig, place: usize) {
    let id = rig.journal.entries().iter().rev().nth(place).unwrap().id.clone();
    rig.undo(&id);
    rig.run(30);
}

#[test]
fn a_pin_lasts_until_the_sources_change_or_it_is_released() {
    let mut rig = Rig::with(10, GateSettings { deletion_delay_seconds: 0, ..settings(RFC2136) });
    let original = rig.provider.records().clone();
    rig.want("h1", "192.0.2.2");
    rig.want("new", "192.0.2.1");
    rig.unwant("h0");
    rig.run(10);
    undo_newest(&mut rig, 0);
    assert_eq!((rig.provider.records(), rig.report().pins, rig.state("h1")), (&original, 3, Some(Pinned)));

    rig.want("h1", "192.0.2.3");
    rig.restart();
    rig.run(10);
    assert_eq!(rig.report().pin_examples, [host("h0"), host("new")]);
    rig.undo(RELEASE);
    rig.run(10);
    assert_eq!(
        (["h0", "h1", "new"].map(|label| rig.dig(label)), rig.report().pins),
        (["", "A 192.0.2.3", "A 192.0.2.1"].map(String::from), 0)
    );
}

#[test]
fn undoing_a_change_of_type_brings_the_old_record_back() {
    for provider in PROVIDERS {
        let mut rig = Rig::with(1, settings(provider));
        let original = rig.provider.records().clone();
        rig.want("h0", "lb.example.net");
        rig.run(30);
        undo_newest(&mut rig, 0);
        assert_eq!(rig.provider.records(), &original, "{provider:?}");
    }
}

#[test]
fn a_pin_outlasts_an_absence_within_the_delay() {
    let mut rig = Rig::with(1, settings(RFC2136));
    rig.want("h0", "192.0.2.2");
    rig.run(10);
    undo_newest(&mut rig, 0);
    rig.unwant("h0");
    rig.run(100);
    rig.want("h0", "192.0.2.2");
    rig.run(200);
    assert_eq!((rig.dig("h0"), rig.report().pins), ("A 192.0.2.1".into(), 1));
    rig.unwant("h0");
    rig.run(125);
    assert_eq!((rig.dig("h0"), rig.report().pins), (String::new(), 0));
}

#[test]
fn an_undo_leaves_out_and_names_what_has_changed_since() {
    for later in ["192.0.2.1", "192.0.2.7", "lb.example.net"] {
        let mut rig = Rig::with(3, GateSettings { deletion_delay_seconds: 0, ..settings(RFC2136) });
        ["h0", "h1"].iter().for_each(|label| rig.unwant(label));
        rig.run(10);
        rig.put("ingress/b/h0", vec![record("h0", later)]);
        rig.run(10);
        undo_newest(&mut rig, 1);
        assert_eq!([rig.dig("h0"), rig.dig("h1")], [record("h0", later).value(), "A 192.0.2.1".into()]);
        assert_eq!(rig.report().undo.as_ref().unwrap().left_out_examples, [host("h0")]);
        assert_eq!(rig.report().pin_examples, [host("h1")]);
    }
}

#[test]
fn an_undo_restores_options_that_are_never_listed() {
    let options = vec![ProviderOption { name: "aws/hosted-zone-id".into(), value: "PRIVATE".into() }];
    let mut rig = Rig::new(settings(AWS));
    for address in ["10.0.0.1", "10.0.0.2"] {
        rig.put("ingress/a/h0", vec![Endpoint { options: options.clone(), ..record("h0", address) }]);
        rig.restart();
        rig.run(30);
    }
    undo_newest(&mut rig, 0);
    let entries = rig.journal.entries();
    let restored = &entries[2].changes[0].after[0];
    assert_eq!((entries.len(), restored.value(), &restored.options), (3, "A 10.0.0.1".into(), &options));
}

#[test]
fn an_undone_handover_stays_undone_until_the_next_tenant_asks_for_something_else() {
    for deletion_delay_seconds in [0, 20] {
        let tenants = serde_json::from_str(r#"[{"namespaces": ["a", "b"], "domains": ["example.com"]}]"#).unwrap();
        let mut rig = Rig::with(4, GateSettings { deletion_delay_seconds, tenants, ..settings(RFC2136) });
        rig.put("ingress/b/h1", vec![record("h1", "192.0.2.2")]);
        rig.unwant("h1");
        rig.run(30);
        assert_eq!(rig.dig("h1"), "A 192.0.2.2");
        undo_newest(&mut rig, 0);
        rig.run(200);
        assert_eq!((rig.dig("h1"), rig.report().pins), ("A 192.0.2.1".into(), 1));
        rig.put("ingress/b/h1", vec![record("h1", "192.0.2.3")]);
        rig.run(60);
        assert_eq!((rig.dig("h1"), rig.report().pins), ("A 192.0.2.3".into(), 0));
    }
}

#[test]
fn a_record_beside_a_pinned_one_keeps_its_deletion_delay() {
    let mut rig = Rig::with(3, settings(RFC2136));
    for address in ["192.0.2.1", "192.0.2.2"] {
        rig.put("ingress/a/both", vec![record("both", address), record("both", "2001:db8::1")]);
        rig.run(10);
    }
    undo_newest(&mut rig, 0);
    rig.unwant("both");
    rig.run(100);
    assert_eq!(rig.dig("both"), "A 192.0.2.1; AAAA 2001:db8::1");
    rig.run(30);
    assert_eq!(rig.dig("both"), "");
}

#[test]
fn undoing_a_creation_does_not_publish_the_cname_that_gave_way_to_it() {
    let mut rig = Rig::with(3, settings(RFC2136));
    rig.want("both", "lb.example.net");
    rig.put("ingress/b/both", vec![record("both", "192.0.2.1")]);
    rig.run(10);
    assert_eq!(rig.dig("both"), "A 192.0.2.1");
    undo_newest(&mut rig, 0);
    assert_eq!((rig.dig("both"), rig.state("both")), (String::new(), Some(Pinned)));
}
