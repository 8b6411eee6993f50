//! What an audit finds, and what `clean` deletes of that.

use external_dns_operator::{
    dialect::Dialect,
    gate::model::{Endpoint, ProviderOption},
    resource::{
        Finding, FindingKind, Policy,
        gate::GateSettings,
        order::{OtherOwner, Task},
        providers::ProviderType::{AWS, RFC2136},
    },
};

use super::rig::{Rig, host, provider::PROVIDERS, record, settings};

fn text(label: &str, owner: &str) -> Endpoint {
    Endpoint::new(&host(label), "TXT", &format!("\"heritage=external-dns,external-dns/owner={owner}\""))
}

fn plant(rig: &mut Rig, records: &[Endpoint]) {
    records.iter().for_each(|record| rig.edit_zone(&record.dns_name, &[], std::slice::from_ref(record)));
    rig.run(70);
}

fn findings(rig: &Rig) -> Vec<String> {
    let mut all = rig.journal.findings.clone();
    all.sort();
    let line = |found: &Finding| {
        format!(
            "{:?} {} {}",
            found.finding,
            found.name.replace(".example.com", ""),
            found.owner.as_deref().unwrap_or("-")
        )
    };
    all.iter().map(line).collect()
}

fn of_owner(owner: &str) -> Task {
    Task::Clean { owner: Some(OtherOwner { id: owner.into(), affixes: None }) }
}

#[test]
fn every_kind_of_leftover_is_found_and_only_those_are_cleaned() {
    for provider in PROVIDERS {
        let mut rig = Rig::with(
            6,
            GateSettings { policy: Policy::UpsertOnly, protect: vec![host("kept")], ..settings(provider) },
        );
        (0..5).for_each(|n| rig.unwant(&format!("h{n}")));
        rig.want("wanted", "192.0.2.1");
        rig.edit_zone(&host("wanted"), &[], &[record("wanted", "192.0.2.9"), text("p-a-wanted", "dead")]);
        let owned = |label: &str, owner: &str| [record(label, "192.0.2.9"), text(&format!("p-a-{label}"), owner)];
        let orphans = [
            text("p-a-typed", "us"),
            text("p-untyped", "us"),
            text("a.external-dns.fallback", "us"),
            text("p-cname-theirs", "dead"),
        ];
        let others = [record("hand", "192.0.2.9"), record("broken", &host("nowhere")), record("sound", &host("hand"))];
        plant(
            &mut rig,
            &[
                &orphans[..],
                &others,
                &owned("left", "dead"),
                &owned("kept", "dead"),
                &owned("edited", "dead"),
                &owned("alive", "other"),
            ]
            .concat(),
        );
        let expected = "OrphanedOwnership a.external-dns.fallback us, OrphanedOwnership p-a-typed us, OrphanedOwnership p-cname-theirs dead, \
            OrphanedOwnership p-untyped us, Unwanted h0 us, Unwanted h1 us, Unwanted h2 us, Unwanted h3 us, Unwanted h4 us, Dangling broken -, \
            Unowned broken -, Unowned hand -, Unowned sound -, OwnedByOther alive other, OwnedByOther edited dead, OwnedByOther kept dead, \
            OwnedByOther left dead, OwnedByOther wanted dead";
        assert_eq!(findings(&rig).join(", "), expected, "{provider:?}");
        assert_eq!(rig.report().findings[&FindingKind::Unwanted], 5);

        assert_eq!(rig.propose(Task::Clean { owner: None }, &[]).len(), 8);
        rig.want("h4", "192.0.2.1");
        rig.approve_proposal();
        rig.run(50);
        assert_eq!((rig.dig("h0"), rig.dig("h4"), rig.held()), (String::new(), "A 192.0.2.1".into(), None));

        let before = rig.provider.records().clone();
        let plan = [
            "Delete edited",
            "Delete left",
            "Delete p-cname-theirs",
            "kept: it is in spec.safety.protect",
            "wanted: the resource wants it; adopt it instead",
        ];
        assert_eq!(rig.propose(of_owner("dead"), &[]), plan);
        rig.edit_zone(&host("edited"), &[text("p-a-edited", "dead")], &[]);
        rig.approve_proposal();
        rig.run(50);
        let gone: Vec<&str> =
            before.keys().filter(|key| !rig.provider.records().contains_key(*key)).map(|key| key.0.as_str()).collect();
        assert_eq!(gone, ["left", "p-a-edited", "p-a-left", "p-cname-theirs"].map(host), "{provider:?}");
        assert_eq!(findings(&rig)[0], "Dangling broken -");
        rig.undo(&rig.journal.entries().last().unwrap().id.clone());
        rig.run(50);
        assert_eq!((rig.dig("left"), rig.owner_of("left").as_deref()), ("A 192.0.2.9".into(), Some("dead")));
    }
}

#[test]
fn a_zone_that_is_in_order_has_no_leftover() {
    let option = |name: &str, value: &str| vec![ProviderOption { name: name.into(), value: value.into() }];
    for (provider, dialect) in [(AWS, Dialect::V022), (AWS, Dialect::V014), (RFC2136, Dialect::V022)] {
        let record_types = ["A", "AAAA", "CNAME", "MX"].map(String::from).into();
        let mut rig = Rig::new(GateSettings { dialect, record_types, ..settings(provider) });
        rig.put("crd/a/mail", vec![Endpoint::new(&host("mail"), "MX", "10 mx.example.net")]);
        rig.put("crd/a/apex", vec![Endpoint::new("example.com", "A", "192.0.2.1")]);
        rig.want("*.apps", "192.0.2.1");
        let mut others = vec![
            record("through", &host("x.apps")),
            record("below", &host("x.sub")),
            record("outside", "lb.example.net"),
            Endpoint::new(&host("sub"), "NS", "ns.elsewhere.test"),
            text("p-a-sub", "child"),
            record("*.wild", "192.0.2.1"),
            text("p-a-any.wild", "other"),
        ];
        for (label, ownership) in [
            ("one", "txt-a-one"),
            ("two", "a-two-own"),
            ("three", "a.own.three"),
            ("four", "old-four"),
            ("five", "five"),
        ] {
            others.extend([record(label, "192.0.2.1"), text(ownership, "other")]);
        }
        if provider == AWS {
            let set = |id: &str| Endpoint {
                set_identifier: id.into(),
                options: option("aws/weight", "1"),
                ..record("sets", "192.0.2.1")
            };
            let alias =
                Endpoint { options: option("alias", "true"), ..Endpoint::new(&host("alias"), "A", "lb.example.net") };
            rig.put("crd/a/sets", vec![set("blue"), set("green")]);
            others.extend([
                alias,
                text("p-a-alias", "other"),
                text("p-cname-alias", "other"),
                text("p-alias", "other"),
            ]);
        }
        plant(&mut rig, &others);
        assert!(
            rig.journal.findings.iter().all(|found| !found.finding.is_leftover()),
            "{provider:?}: {:?}",
            findings(&rig)
        );
        assert!(findings(&rig).contains(&"OwnedByOther two other".into()));
    }
}
