//! A new owner id, prefix or key, and previews of a running resource.

use external_dns_operator::{
    dialect::Dialect,
    resource::{HoldReason, NameReason, gate::GateSettings, providers::ProviderType::RFC2136},
};
use proptest::{prelude::*, sample::select};
use serde_json::json;

use super::{
    rig::{
        Rig, cluster,
        provider::{Faults, PROVIDERS},
        settings,
        world::World,
    },
    steps::faults,
};
use crate::seeded::{check, count};

const EDITS: [fn(&mut GateSettings); 7] = [
    |settings| settings.owner += "2",
    |settings| (settings.txt_prefix, settings.txt_suffix) = (format!("{}q-", settings.txt_prefix), String::new()),
    |settings| (settings.txt_prefix, settings.txt_suffix) = (String::new(), "-own".into()),
    |settings| (settings.txt_prefix, settings.txt_suffix) = ("%{record_type}.own.".into(), String::new()),
    |settings| settings.key = Some([settings.key.map_or(1, |key| key[0] + 1); 32]),
    |settings| settings.key = None,
    |settings| settings.wildcard_replacement = "any".into(),
];

fn with_names(settings: GateSettings) -> Rig {
    let mut rig = Rig::new(settings);
    for (label, targets) in
        [("h0", "192.0.2.1"), ("h1", "2001:db8::1"), ("h2", "lb.example.net"), ("*", "192.0.2.1"), ("h4", "192.0.2.1")]
    {
        rig.want(label, targets);
    }
    rig.run(30);
    rig
}

#[test]
fn after_any_edits_and_faults_the_zone_is_as_if_it_had_been_written_so() {
    let steps = prop::collection::vec(
        (0..EDITS.len(), prop::collection::vec(faults(), 0..3), select(&[100, 2100, 5100, 9000, 60_000][..])),
        1..4,
    );
    let setup = (select(&PROVIDERS[..]), select(&[Dialect::V022, Dialect::V014][..]), any::<bool>(), steps);
    check(count("HISTORIES", 2000) / 8, setup, |(provider, dialect, has_key, steps)| {
        let mut rig = with_names(GateSettings { dialect, key: has_key.then_some([9; 32]), ..settings(provider) });
        let (first, count) = (rig.provider.timeline.len(), rig.count());
        for (edit, faults, pause) in steps {
            rig.reconfigure(|settings| {
                EDITS[edit](settings);
                settings.listing_scope = format!("{}{}{}", settings.owner, settings.txt_prefix, settings.txt_suffix);
            });
            faults.into_iter().for_each(|fault| fault.plant(&mut rig));
            rig.run_for(pause);
        }
        (rig.provider.faults, rig.crash, rig.journal.is_down, rig.is_collector_dead) =
            (Faults::default(), None, false, false);
        rig.run(200);
        let fresh = with_names(rig.settings.clone());
        assert_eq!((rig.provider.records(), rig.held()), (fresh.provider.records(), None));
        assert!(rig.journal.states.iter().all(|state| state.published), "{:?}", rig.journal.states);
        for (_, records) in &rig.provider.timeline[first..] {
            assert_eq!(records.keys().filter(|key| !["TXT", "NS"].contains(&key.1.as_str())).count(), count);
        }
        Ok(())
    });
}

#[test]
fn two_resources_with_one_owner_id_part_and_keep_their_records() {
    let mut world = World::new(2, &settings(RFC2136));
    for (gate, labels) in [(0, &["a0", "a1", "a2", "a3", "a4", "a5"][..]), (1, &["b0", "b1"])] {
        world.gates[gate].reconfigure(|settings| settings.owner = "both".into());
        labels.iter().for_each(|label| world.gates[gate].want(label, "192.0.2.1"));
    }
    world.run(130);
    assert_eq!(world.gates[1].held(), Some((HoldReason::FirstContact, 6)));
    world.gates[0].reconfigure(|settings| (settings.owner, settings.listing_scope) = ("first".into(), "new".into()));
    world.run(130);
    let owners = ["a0", "a5", "b0", "b1"].map(|label| world.with(0, |rig| rig.owner_of(label).unwrap()));
    assert_eq!(owners, ["first", "first", "both", "both"]);
    assert!(world.gates.iter().all(|rig| rig.held().is_none() && rig.report().fault.is_none()));
}

#[test]
fn a_preview_starts_from_the_running_resources_pins_and_knowledge() {
    let mut running = Rig::with(3, settings(RFC2136));
    running.want("h0", "192.0.2.2");
    running.run(10);
    running.undo(&running.journal.entries()[1].id.clone());
    running.run(10);
    let copy = GateSettings {
        dry_run: true,
        uid: "copy".into(),
        listing_scope: "copy".into(),
        owner: "new".into(),
        ..settings(RFC2136)
    };
    let mut preview = Rig::new(copy);
    (preview.objects, preview.baseline) = (running.objects.clone(), Some(running.journal.content.clone()));
    preview.journal.orders.preview_of = Some("public".into());
    preview.provider.edit(0, |records| records.clone_from(running.provider.records()));
    let mut unlabelled = cluster::ingress(&["h2.example.com"], &["192.0.2.1"]);
    unlabelled["metadata"]["labels"] = json!({});
    preview.edit_source(&json!({"labelFilter": {"matchLabels": {"dns": "yes"}}}));
    preview.silence("ingress/a/h2", unlabelled);
    preview.run(10);
    let holds: Vec<_> =
        preview.journal.content.ledger.holds.listed().map(|hold| (hold.change.summary(), hold.would_be)).collect();
    assert_eq!(holds, [("Delete h2.example.com A 192.0.2.1".into(), Some(HoldReason::ResourceEdited))]);
    assert_eq!([preview.state("h0"), preview.state("h1")], [Some(NameReason::Pinned), Some(NameReason::Published)]);
}
