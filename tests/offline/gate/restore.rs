//! `restore`. The random histories check it too.

use external_dns_operator::{
    gate::model::{Cause, Endpoint, Millis, SECOND},
    resource::{
        Limit, NameReason,
        gate::{GateSettings, RELEASE},
        order::Task,
        providers::ProviderType::RFC2136,
    },
};

use super::{
    rig::{
        Rig, host,
        provider::{PROVIDERS, Records, named},
        settings,
    },
    steps::LABELS,
};

fn answers(records: &Records, label: &str) -> Vec<String> {
    named(records, &host(label)).map(Endpoint::value).collect()
}

/// On a healthy provider, each name that only the gate has changed is as it was then, and takes no other value first.
pub fn check_restore(rig: &mut Rig, to: Millis) {
    rig.give(Task::Restore { to }, &[]);
    rig.run(20);
    let Some(proposal) = rig.proposal().cloned() else { panic!("no restore: {:?}", rig.report()) };
    let (then, now, first) =
        (rig.provider.as_of(to).clone(), rig.provider.records().clone(), rig.provider.timeline.len());
    rig.approve_proposal();
    rig.run(20);
    let protected = rig.journal.content.ledger.holds.listed().any(|hold| hold.change.name() == host("h0"));
    rig.report().plan.clone().filter(|_| protected).inspect(|plan| rig.approve(&format!("{} {}", plan.id, host("h0"))));
    rig.run(20);
    for label in LABELS.into_iter().filter(|label| !rig.invariants.touched.contains_key(&host(label))) {
        let is_listed = proposal.items.iter().any(|item| item.change.name() == host(label));
        // A write that was under way then has no one value, and an unchanged name goes on following its sources.
        let was_changing = answers(rig.provider.as_of(to - 100), label) != answers(rig.provider.as_of(to + 100), label);
        let was_half_done = rig.invariants.last_fault > 0 && answers(&then, label).is_empty();
        if was_changing || was_half_done || (!is_listed && answers(&now, label) == answers(&then, label)) {
            continue;
        }
        assert_eq!(
            answers(rig.provider.records(), label),
            answers(&then, label),
            "a restore of {label}: {:?}",
            proposal.left_out_examples
        );
        let ends = [answers(&now, label), answers(&then, label)].concat();
        for (_, records) in &rig.provider.timeline[first..] {
            assert!(
                answers(records, label).iter().all(|value| ends.contains(value)),
                "{label} took a value in between"
            );
        }
    }
}

#[test]
fn a_restore_goes_back_in_one_step_whatever_the_limits() {
    for provider in PROVIDERS {
        let limits = GateSettings { deletion_delay_seconds: 0, max_deletions: Limit::Count(1), ..settings(provider) };
        let mut rig = Rig::with(4, limits);
        let (to, original) = (rig.now, rig.provider.records().clone());
        for targets in ["192.0.2.66", "lb.example.net", "192.0.2.2"] {
            ["h1", "h2", "h4", "h5"].iter().for_each(|label| rig.want(label, targets));
            rig.run(30);
        }
        rig.want("h2", "192.0.2.1");
        rig.unwant("h3");
        rig.run(30);
        let entries = rig.journal.entries().len();
        assert_eq!(
            rig.carry_out_order(Task::Restore { to }, &[]),
            ["Update h1", "Create h3", "Delete h4", "Delete h5"]
        );
        assert_eq!((rig.provider.records(), rig.held(), rig.journal.entries().len()), (&original, None, entries + 1));
        assert!(
            rig.journal.entries()[entries]
                .changes
                .iter()
                .all(|change| change.cause == Cause::Restore && change.approved_by.is_some())
        );
        assert_eq!([rig.state("h1"), rig.state("h4")], [Some(NameReason::Pinned); 2]);
        rig.undo(&format!("{RELEASE}/1 {}", host("h1")));
        rig.run(30);
        assert_eq!((rig.dig("h1"), rig.report().pins), ("A 192.0.2.2".into(), 3));
    }
}

#[test]
fn a_restore_refuses_where_the_journal_does_not_reach() {
    let mut rig = Rig::with(1, settings(RFC2136));
    let refusal = |rig: &mut Rig, to| {
        rig.give(Task::Restore { to }, &[]);
        rig.run(20);
        rig.report().order.clone().unwrap().refusal
    };
    let started = rig.now - 30 * SECOND;
    assert_eq!(
        refusal(&mut rig, started - SECOND).unwrap(),
        "the journal reaches back only to 2027-01-15T08:00:01Z; choose that time or a later one"
    );
    assert_eq!(refusal(&mut rig, started + SECOND), None);
    // As after the ring has come round.
    rig.journal.content.pages.values_mut().for_each(|page| page.number += 5);
    assert!(refusal(&mut rig, started + SECOND).is_some_and(|cause| cause.contains("only to 2027-01-15T08:00:03Z")));
}
