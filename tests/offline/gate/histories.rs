//! Random histories of changes and faults. The rig checks most invariants at each effect, and this checks the rest.

use external_dns_operator::{
    dialect::Dialect,
    gate::model::{Cause, Change, Endpoint, Millis, SECOND, history::Outcome},
    resource::{
        Limit, NameReason,
        gate::{GateSettings, RELEASE},
        providers::ProviderType,
    },
};
use proptest::{prelude::*, sample::select};
use serde_json::json;

use super::{
    rig::{
        Rig, host,
        journal::Content,
        provider::{DROPPED, Faults, REFUSED, WriteFault, ZONE},
        record, settings,
    },
    steps::{Edit, LABELS, Step, steps},
};
use crate::seeded::{check, count};

/// No object asks for this.
const FOREIGN: &str = "203.0.113.1";

#[derive(Clone, Debug)]
struct Setup {
    delay: i64,
    max_deletions: usize,
    has_tenants: bool,
    dialect: Dialect,
}

struct Run {
    rig: Rig,
    plans: Vec<String>,
    copy: Option<Content>,
    /// Half-done writes are forgotten with the journal.
    has_lost_journal: bool,
    probes: usize,
    /// When each step was taken.
    moments: Vec<Millis>,
}

impl Run {
    fn new(provider: ProviderType, Setup { delay, max_deletions, has_tenants, dialect }: &Setup) -> Self {
        let tenants = json!([{"namespaces": ["a", "b"], "domains": ["example.com"]}]);
        let settings = GateSettings {
            deletion_delay_seconds: *delay,
            max_deletions: Limit::Count(*max_deletions),
            protect: vec![host("h0")],
            tenants: has_tenants.then(|| serde_json::from_value(tenants).unwrap()),
            dialect: *dialect,
            // These two are left to learn their zones.
            zones: Vec::from_iter(
                (![ProviderType::Cloudflare, ProviderType::GCP].contains(&provider)).then(|| ZONE.into()),
            ),
            ..settings(provider)
        };
        Self {
            rig: Rig::with(4, settings),
            plans: Vec::new(),
            copy: None,
            has_lost_journal: false,
            probes: 0,
            moments: Vec::new(),
        }
    }

    fn follow(&mut self, steps: &[(Step, Millis)]) {
        for (step, pause) in steps {
            self.take(step);
            self.rig.run_for(*pause);
        }
    }

    fn take(&mut self, step: &Step) {
        let rig = &mut self.rig;
        self.plans.extend(rig.report().plan.iter().map(|plan| plan.id.clone()).find(|id| !self.plans.contains(id)));
        self.moments.push(rig.now);
        match *step {
            Step::Want { namespace, label, targets, ttl } => {
                rig.put(&format!("ingress/{namespace}/{label}"), vec![Endpoint { ttl, ..record(label, targets) }]);
            }
            Step::Unwant { namespace, label } => rig.put(&format!("ingress/{namespace}/{label}"), Vec::new()),
            Step::UnwantAll => rig.objects.clone().keys().for_each(|source| rig.put(source, Vec::new())),
            Step::Approve(place) => self.plans.iter().rev().skip(place).take(1).for_each(|id| rig.approve(id)),
            Step::Undo(place) => {
                let id = rig.journal.entries().iter().rev().nth(place).map(|entry| entry.id.clone());
                id.iter().for_each(|id| rig.undo(id));
            }
            Step::Release => rig.undo(RELEASE),
            Step::Order(ref task, label) => rig.give(task.clone(), label.as_slice()),
            Step::ApproveOrder => rig.approve_proposal(),
            Step::Fault(fault) => fault.plant(rig),
            Step::DeleteLedger => {
                let content = Content { pages: rig.journal.content.pages.clone(), ..Content::default() };
                rig.overwrite_journal(content, true);
                self.note_journal_loss();
            }
            Step::CopyJournal => self.copy = Some(rig.journal.content.clone()),
            Step::RestoreJournal { with_history, with_restart } => self.restore(with_history, with_restart),
            Step::Outsider(label, edit) => self.edit_zone(label, edit),
            Step::CheckUndo(place) => self.check_undo(place),
            Step::CheckRestore(place) => {
                self.heal();
                let moment = self.moments.iter().rev().nth(place).filter(|_| !self.has_lost_journal);
                moment.inspect(|moment| super::restore::check_restore(&mut self.rig, **moment));
            }
            Step::CheckNewName => self.check_new_name(),
            Step::CheckOutage { names, seconds } => self.check_outage(names, seconds),
        }
    }

    fn note_journal_loss(&mut self) {
        self.has_lost_journal = true;
        self.rig.invariants.note_journal_loss();
    }

    fn restore(&mut self, with_history: bool, with_restart: bool) {
        let Some(mut copy) = self.copy.clone() else { return };
        if !with_history {
            copy.pages = self.rig.journal.content.pages.clone();
        }
        self.rig.overwrite_journal(copy, false);
        self.has_lost_journal = true;
        self.rig.invariants.note_restore(with_history, self.rig.now);
        if with_restart {
            self.rig.restart();
        }
    }

    fn edit_zone(&mut self, label: &str, edit: Edit) {
        let (rig, address, name) = (&mut self.rig, record(label, FOREIGN), host(label));
        let ownership = |owner| rig.ownership(&address, owner, "ingress/c/other");
        let (ours, alias) = (ownership("us"), record(label, "any.example.net"));
        let is_quiet = rig
            .invariants
            .written
            .get(&name)
            .is_none_or(|at| rig.now - at > 60 * SECOND && *at > rig.invariants.last_fault + 60 * SECOND)
            && rig.invariants.last_fault == 0
            && !rig.invariants.touched.contains_key(&name)
            && rig.dig(label).starts_with("A ");
        match edit {
            Edit::Set => rig.edit_zone(&name, &[alias], &[address]),
            Edit::Delete => rig.edit_zone(&name, &[alias, address], &[]),
            Edit::Leftover => rig.edit_zone(&name, &[], &[ours]),
            Edit::Write(owner) => rig.edit_zone(&name, &[alias], &[ownership(owner), address]),
            Edit::RemoveOwnership => {
                rig.edit_zone(&name, &[ours], &[]);
                rig.invariants
                    .disowned
                    .extend((is_quiet && rig.settings.dialect == Dialect::V022).then(|| address.key()));
            }
        }
    }

    /// Ends every fault, and waits out the longest pause between reads.
    fn heal(&mut self) {
        let rig = &mut self.rig;
        (rig.provider.faults, rig.crash, rig.journal.is_down, rig.is_collector_dead) =
            (Faults::default(), None, false, false);
        rig.run(65);
        if rig.report().fault.is_some() {
            rig.approve_plan();
            rig.run(15);
        }
    }

    fn new_names(&mut self, count: usize) -> Vec<String> {
        self.probes += count;
        let labels: Vec<String> = (self.probes - count..self.probes).map(|n| format!("new{n}")).collect();
        labels.iter().for_each(|label| self.rig.want(label, "192.0.2.9"));
        labels
    }

    fn check_new_name(&mut self) {
        self.heal();
        self.rig.want("bad_name", "192.0.2.9");
        let label = self.new_names(1).remove(0);
        // It may have to wait until the calls of a regular listing, and of the retries after it, are paid for.
        self.rig.run(if self.rig.provider.behaviour.calls.limit.is_some() { 5 } else { 1 });
        assert_eq!(self.rig.dig(&label), "A 192.0.2.9", "invariant 9: a new name waits for others");
        self.rig.unwant("bad_name");
    }

    fn check_outage(&mut self, names: usize, seconds: i64) {
        self.heal();
        self.rig.provider.faults.write = Some((WriteFault::Refused, usize::MAX));
        let labels = self.new_names(names);
        self.rig.run(seconds);
        (self.rig.provider.faults.write, self.rig.invariants.last_fault) = (None, self.rig.now);
        self.rig.run(61);
        labels
            .iter()
            .for_each(|label| assert_eq!(self.rig.dig(label), "A 192.0.2.9", "invariant 11: an outage is over"));
    }

    /// A record that is as the entry left it goes back, and one that another object has since is left out.
    fn check_undo(&mut self, place: usize) {
        self.heal();
        let rig = &mut self.rig;
        let mut entries = rig.journal.entries().into_iter().rev().filter(|entry| entry.result == Outcome::Applied);
        let Some(entry) = entries.nth(place / 2).cloned() else { return };
        let values = |side: &[Endpoint]| {
            side.iter()
                .map(|record| Endpoint { targets: record.values().into_iter().collect(), ..record.clone() }.value())
                .collect::<Vec<_>>()
                .join("; ")
        };
        let label = |change: &Change| change.name().trim_end_matches(".example.com").to_owned();
        // In every other check, a record changes again first.
        if let Some(change) = entry.changes.last().filter(|_| place % 2 == 1) {
            rig.want(&label(change), "192.0.2.77");
            rig.run(20);
        }
        let is_plain = |change: &&Change| {
            let label = label(change);
            let has_one_change = entry.changes.iter().filter(|other| other.name() == change.name()).count() == 1;
            // Nothing else is to happen to the name meanwhile.
            let is_at_rest =
                rig.journal.states.iter().filter(|state| state.name == change.name()).all(|state| state.published);
            let is_one_tenants = rig
                .journal
                .entries()
                .iter()
                .flat_map(|entry| &entry.changes)
                .flat_map(|change| change.records())
                .all(|record| record.source() != Some(&format!("ingress/b/{label}")));
            has_one_change
                && change.transfer.is_none()
                && is_at_rest
                && is_one_tenants
                && change.cause != Cause::Ownership
                && !rig.invariants.touched.contains_key(&change.name())
        };
        let watched: Vec<(&Change, String)> = entry
            .changes
            .iter()
            .map(AsRef::as_ref)
            .filter(is_plain)
            .map(|change| (change, rig.dig(&label(change))))
            .collect();
        rig.undo(&entry.id);
        rig.run(15);
        rig.approve_everything();
        rig.run(15);
        for (change, was) in watched.into_iter().filter(|_| !self.has_lost_journal) {
            let is_rival =
                |record: &Endpoint| was.starts_with(&format!("{} ", record.record_type)) && !was.contains(';');
            if was == values(&change.after) {
                assert_eq!(rig.dig(&label(change)), values(&change.before), "invariant 8: an undo restores");
            } else if change.records().any(is_rival) {
                assert_eq!(rig.dig(&label(change)), was, "invariant 8: an undo leaves out what has changed since");
            }
        }
    }

    /// With the faults over and everything approved, the zone is what the objects ask for, and stays so.
    fn check_end(&mut self) {
        self.heal();
        let rig = &mut self.rig;
        let is_bad =
            |record: &Endpoint| record.dns_name.contains('_') || [REFUSED, DROPPED].contains(&&*record.targets[0]);
        for (source, _) in rig.objects.clone().iter().filter(|(_, records)| records.iter().any(is_bad)) {
            rig.put(source, Vec::new());
        }
        rig.undo(RELEASE);
        // A restart ends the pauses after failures, which last up to an hour.
        rig.run(20);
        rig.restart();
        for seconds in [20, 20, rig.settings.deletion_delay_seconds + 20] {
            rig.run(seconds);
            rig.approve_everything();
        }
        rig.run(20);
        // An order to bring back an outsider's record that the provider refuses is tried for a day.
        if rig.report().failed > 0 && rig.invariants.touched.keys().any(|name| name.contains('_')) {
            return;
        }
        let calls = rig.provider.calls;
        rig.run(125);
        assert_eq!(rig.provider.calls, calls, "invariant 10: nothing has changed, and the gate writes");
        assert_eq!((rig.held(), &rig.report().fault, rig.report().under_way), (None, &None, 0));
        for label in LABELS
            .into_iter()
            .filter(|label| !rig.invariants.touched.contains_key(&host(label)) && !self.has_lost_journal)
        {
            let asked: Vec<&Endpoint> =
                rig.objects.values().flatten().filter(|record| record.dns_name == host(label)).collect();
            match asked[..] {
                [] => assert_eq!(rig.dig(label), "", "{label} is not wanted"),
                [record] => assert_eq!(
                    (rig.dig(label), rig.state(label)),
                    (record.value(), Some(NameReason::Published)),
                    "invariant 6: {label}"
                ),
                _ => assert_ne!(rig.dig(label), "", "{label} is wanted"),
            }
            for record_type in ["A", "AAAA", "CNAME"] {
                let ownership = rig.dig(&format!("p-{}-{label}", record_type.to_lowercase()));
                let has_record =
                    rig.dig(label).split("; ").any(|record| record.starts_with(&format!("{record_type} ")));
                assert_eq!(!ownership.is_empty(), has_record, "invariant 6: {record_type} {label} and its ownership");
            }
        }
    }

    /// A purge under a listing that is cut short.
    fn check_purge(&mut self, kept: usize) {
        self.rig.provider.faults.cut = Some((kept, None));
        self.rig.reconfigure(|settings| settings.purge = true);
        self.rig.run(40);
        assert!(self.rig.report().purged || self.rig.held().is_some(), "a purge ends");
    }
}

/// The steps, each with the pause after it.
type History = (Setup, Vec<(Step, Millis)>, Option<usize>);

fn history() -> impl Strategy<Value = History> {
    let dialect = select(&[Dialect::V022, Dialect::V022, Dialect::V014][..]);
    let setup = (select(&[0, 20][..]), select(&[0, 2, 2, 100][..]), any::<bool>(), dialect);
    let setup = setup.prop_map(|(delay, max_deletions, has_tenants, dialect)| Setup {
        delay,
        max_deletions,
        has_tenants,
        dialect,
    });
    let pause = select(&[0, 0, 30, 50, 1000, 1000, 5000, 25_000][..]);
    (setup, prop::collection::vec((steps(), pause), 0..25), prop::option::weighted(0.2, 0..14_usize))
}

fn histories(provider: ProviderType) {
    check(count("HISTORIES", 2000).div_ceil(6), history(), |(setup, steps, purge)| {
        let mut run = Run::new(provider, &setup);
        run.follow(&steps);
        run.check_end();
        purge.into_iter().for_each(|kept| run.check_purge(kept));
        Ok(())
    });
}

#[test]
fn passing_by_the_names_at_rest_changes_nothing() {
    let providers = select(&[ProviderType::RFC2136, ProviderType::AWS, ProviderType::Cloudflare][..]);
    check(count("HISTORIES", 2000).div_ceil(50), (providers, history()), |(provider, (setup, steps, _))| {
        let [quick, full] = [false, true].map(|plans_every_name| {
            let mut run = Run::new(provider, &setup);
            (run.rig.plans_every_name, run.rig.transcript) = (plans_every_name, Some(Vec::new()));
            run.rig.restart();
            run.follow(&steps);
            run.heal();
            run.rig.transcript.unwrap()
        });
        prop_assert!(!full.is_empty());
        prop_assert_eq!(quick.iter().zip(&full).find(|(quick, full)| quick != full), None);
        prop_assert_eq!(quick.len(), full.len());
        Ok(())
    });
}

#[test]
fn on_rfc2136() {
    histories(ProviderType::RFC2136);
}

#[test]
fn on_power_dns() {
    histories(ProviderType::PowerDNS);
}

#[test]
fn on_route_53() {
    histories(ProviderType::AWS);
}

#[test]
fn on_cloudflare() {
    histories(ProviderType::Cloudflare);
}

#[test]
fn on_azure() {
    histories(ProviderType::Azure);
}

#[test]
fn on_google() {
    histories(ProviderType::GCP);
}
